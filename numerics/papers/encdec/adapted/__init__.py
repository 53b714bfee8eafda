"""Models whose poles are fitted to the target. Floats propose them, and `semigroup` lets `l1` certify them."""
