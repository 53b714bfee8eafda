"""Finding models of claims past scalars: counterexamples, and models that meet the hypotheses."""
