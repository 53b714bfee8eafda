"""What is common to sums, expectations and integrals: inequalities between totals from those between their bodies."""
