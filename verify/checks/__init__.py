"""Deciding one claim; best constants, scaling and mutation; the kinds of check."""
