"""The HTML page of a review."""
