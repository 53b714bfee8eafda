"""Checking a LaTeX manuscript in place: each relation of a marked display is one check."""
