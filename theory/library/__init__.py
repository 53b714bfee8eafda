"""The built-in lemmas, each a claim in the language."""
