"""Looking for models of claims past scalars, in batches of floats. Nothing here is trusted."""
