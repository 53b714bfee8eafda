"""Closed forms of integrals and series, which several engines need."""
