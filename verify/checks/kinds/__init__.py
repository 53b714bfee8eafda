"""The kinds of check that a paper is made of. Importing them loads neither SymPy, Hypothesis nor torch."""

from .bound import Bound, Quantity
from .cited import Cited
from .formula import Formula
from .measurement import CrossCheck, Measurement
from .reduction import Reduction
from .sampled import Sampled, Screen

__all__ = ["Bound", "Cited", "CrossCheck", "Formula", "Measurement", "Quantity", "Reduction", "Sampled", "Screen"]
