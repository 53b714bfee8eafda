"""The kinds of check that a paper is made of. Importing them loads neither SymPy, Hypothesis nor torch."""

from .bound import Bound, Quantity
from .cited import Cited
from .formula import Formula
from .growing_family import Growth
from .measurement import CrossCheck, Measurement
from .reduction import Reduction
from .sampled import Sampled
from .screens import Screen

__all__ = [
    "Bound",
    "Cited",
    "CrossCheck",
    "Formula",
    "Growth",
    "Measurement",
    "Quantity",
    "Reduction",
    "Sampled",
    "Screen",
]
