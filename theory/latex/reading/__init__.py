"""From a display to claims."""
