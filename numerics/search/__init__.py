"""What only proposes or cross-checks: floats, torch and mpmath."""
