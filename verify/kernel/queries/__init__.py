"""Goals as queries for z3."""
