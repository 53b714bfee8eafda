"""Enclosures on many boxes at once, in float64 with outward rounding."""
