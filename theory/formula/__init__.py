"""Formula text, LaTeX output and the SymPy bridge."""
