"""What is particular to chance: independence, laws, conditioning, events and tails."""
