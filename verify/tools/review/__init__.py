"""Reviewing a manuscript that has no comments."""
