"""Asymptotic expansions and limits."""
