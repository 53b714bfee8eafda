"""Claims files, Python files and manuscripts, as checks."""
