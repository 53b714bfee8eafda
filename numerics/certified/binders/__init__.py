"""Enclosures of sums, products, integrals and derivatives."""
