"""Every rule. Importing a module registers its rules in `theorem.RULES`."""

from . import (
    algebra,
    binder_regularity,
    binders,
    boxes,
    claims,
    classical,
    convexity,
    induction,
    logic,
    monotonicity,
    orders,
    paths,
    polynomials,
    regularity,
    smt,
    symbolic_sums,
)

__all__ = [
    "algebra",
    "binder_regularity",
    "binders",
    "boxes",
    "claims",
    "classical",
    "convexity",
    "induction",
    "logic",
    "monotonicity",
    "orders",
    "paths",
    "polynomials",
    "regularity",
    "smt",
    "symbolic_sums",
]
