"""Gnecco and Sanguineti (2008), on Rademacher complexity and vector-valued approximation: its statements in SymPy."""
