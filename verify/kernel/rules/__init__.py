"""Every rule. Importing a module registers its rules in `theorem.RULES`."""

from . import (  # noqa: F401
    algebra,
    binder_regularity,
    binders,
    boxes,
    claims,
    classical,
    convexity,
    induction,
    lemma_use,
    logic,
    models,
    monotonicity,
    paths,
    polynomials,
    regularity,
    sequent_logic,
    sequent_matrices,
    sequent_totals,
    smt,
    symbolic_sums,
)
