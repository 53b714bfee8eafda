"""The domain transform (26) and (44), and the derivatives (45)-(51) of the transformed kernel R."""

from sympy.functions.combinatorial.numbers import stirling

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import (
    alpha,
    ell,
    eq,
    gamma,
    k,
    le,
    reals,
    sp,
    u,
    v,
)
from .repaired_bounds import Expression

D_R, double_sum = reals("D_R double_sum")  # A derivative of R at a point, and the sum in (45) there.


def stirling_number(order: int, power: int) -> int:
    """C(k, i) of (45): the unsigned Stirling number [k + 1, i + 1]."""
    return int(stirling(order + 1, power + 1, kind=1))


DERIVATIVE = (-1) ** (k + ell) * double_sum / (u ** (k + 1) * v ** (ell + 1))


def derivative_formula(value: Expression = DERIVATIVE) -> Claim:
    """(45)."""
    return state(eq(D_R, value))


# The C(alpha) of (46) and (51).
DERIVATIVE_CONSTANT = sp.factorial(2 * alpha + 1) / sp.factorial(alpha + 1)


def derivative_bound(factor: Expression = DERIVATIVE_CONSTANT) -> Claim:
    """(46), for k + l <= alpha."""
    return state(le(abs(D_R), factor * gamma))
