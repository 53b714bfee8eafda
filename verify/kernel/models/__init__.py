"""Writing a claim out on one concrete model, as scalar goals. `rules/models.py` is the rule that rests on it."""
