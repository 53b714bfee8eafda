"""Points that meet hypotheses. A `Region` reads the hypotheses, and every way of finding a point walks its axes."""
