"""What the rules for claims past scalars stand on: a linear normal form, definedness, and the way down to scalars."""
