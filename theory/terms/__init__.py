"""The term tree, relations and claims."""
