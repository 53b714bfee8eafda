"""The entries of the triangular form, for `triangular.toml`, and its comparison with the diagonal form (56)-(57)."""

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import c0, eq, n, reals
from .repaired_bounds import Expression, basis_coefficient, coupling, diagonal_rate, input_weight

k = reals("k", integer=True, positive=True)
DIAGONAL_RATE, INPUT_WEIGHT = diagonal_rate(n, c0), input_weight(n)
COUPLING, COEFFICIENT = coupling(n, k, c0), basis_coefficient(n, k)


def two_forms(factor: Expression = 1) -> Claim:
    """One value of a model's kernel, from each of its forms."""
    diagonal, triangular = reals("diagonal triangular")
    return state(eq(factor * diagonal, triangular))
