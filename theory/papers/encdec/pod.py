"""Appendices D.1 and D.2, and the grid estimate (121)-(125): the singular values of R."""

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import C0, alpha, beta, eq, gamma, le, m, n, reals, tail
from .repaired_bounds import Expression, width_bound
from .transform import DERIVATIVE_CONSTANT

# Squared L2 norms: of R, and of what the first N modes leave of it. The tails start one value later, or earlier.
energy, residual, later_tail, earlier_tail = reals("energy residual later_tail earlier_tail", nonnegative=True)
# Singular value k of two kernels, and their L2 distance.
sigma, other_sigma, distance = reals("sigma other_sigma distance", nonnegative=True)
# The right side of (73), for its proof and for its numerical check.
TRUNCATION_ERROR = tail


def truncation_error(remaining: Expression | None = None) -> Claim:
    """(73)."""
    return state(eq(residual, TRUNCATION_ERROR if remaining is None else remaining))


def eckart_young(remaining: Expression = tail) -> Claim:
    """Section 4.3, with `residual` for what any kernel of rank N leaves."""
    return state(le(remaining, residual))


def perturbation(factor: Expression = 1) -> Claim:
    """(91)."""
    return state(le(abs(sigma - other_sigma), factor * distance))


def polynomial_gap(size: Expression = gamma) -> Claim:
    """(95), where the polynomial is the projection of R."""
    width_error = width_bound(alpha, beta, size, m, m)
    return state([*perturbation().statement, le(distance, width_error / C0**2)])


def grid_gap(size: Expression = gamma) -> Claim:
    """After (125)."""
    return state(le(abs(sigma - other_sigma), 2 * DERIVATIVE_CONSTANT * size / n))
