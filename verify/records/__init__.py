"""Results, settings and the protocol of a check."""
