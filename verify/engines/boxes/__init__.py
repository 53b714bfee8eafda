"""Branch and bound on the box that a goal's hypotheses give."""
