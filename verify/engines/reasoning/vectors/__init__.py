"""Norms, convex sets, and functions with first-order properties."""
