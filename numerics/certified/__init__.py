"""What a verdict may rest on."""
