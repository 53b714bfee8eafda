"""Families of targets with closed forms, on which the paper's theorems are tried."""
