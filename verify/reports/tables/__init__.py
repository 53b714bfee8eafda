"""LaTeX tables: the record, its cells, and how they are set."""
