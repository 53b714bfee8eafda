"""The domain transform (26) and (44), and the derivatives (45)-(51) of the transformed kernel R."""

from sympy.functions.combinatorial.numbers import stirling

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import (
    C0,
    alpha,
    beta,
    c0,
    ell,
    eq,
    gamma,
    ge,
    k,
    le,
    reals,
    sp,
    t,
    u,
    v,
)
from .repaired_bounds import Expression

D_R, double_sum = reals("D_R double_sum")  # A derivative of R at a point, and the sum in (45) there.
T = reals("T", nonnegative=True)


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


def _weight(order: Expression, time: Expression) -> Expression:
    return sp.exp((order - alpha) * beta * time / (alpha + 1))


def weights_at_infinity() -> Claim:
    """(47): 1/u^(k+1) is exp(beta t) times a factor that is at most 1."""
    return state([eq(sp.exp((k + 1) * t / C0), _weight(k, t) * sp.exp(beta * t)), le(_weight(k, t), 1)], le(k, alpha))


def axis_is_far(variable: Expression) -> Claim:
    """(48) and (49): near an axis of the square, t + s is large."""
    times = -c0 * sp.log(u) - c0 * sp.log(v)
    return state(ge(times, T), le(c0 * sp.log(variable), -T), le(u, 1), le(v, 1))
