"""Certified analysis of a target rho(t, s) on the quadrant, and the encoder-decoder that approximates it."""
