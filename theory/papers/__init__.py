"""What the built-in papers state, in SymPy."""

PAPERS = ("encdec", "rademacher")
