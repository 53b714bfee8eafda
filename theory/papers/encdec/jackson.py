"""Polynomial approximation: (40)-(43), (52)-(55), and the steps that give an explicit C(alpha)."""

from collections.abc import Callable

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import (
    C0,
    C,
    alpha,
    beta,
    eq,
    error,
    gamma,
    ge,
    le,
    lt,
    m_D,
    m_E,
    n,
    reals,
    sp,
    u,
    v,
    x,
    y,
)
from .repaired_bounds import Expression, constant, width_bound
from .transform import DERIVATIVE_CONSTANT

# The least sup distance and the least oscillation of f - p, and the sup and oscillation of D^alpha f.
distance, oscillation, top, top_oscillation = reals("distance oscillation sup_D osc_D", nonnegative=True)
CONSTANT, ONE_CHANNEL_BOUND = constant(alpha), width_bound(alpha, beta, gamma, m_E, m_D)


def jackson_constant() -> Expression:
    """For [0, 1]: Jackson's (pi/4)^alpha/((n + 1) n ... (n - alpha + 2)) is at most this over n^alpha."""
    return (sp.pi * alpha / 4) ** alpha / sp.factorial(alpha)


def jackson_in_sup_norm(least_degree: Expression = alpha - 1) -> Claim:
    return state(le(distance, jackson_constant() * top / n**alpha), ge(n, least_degree))


def jackson_in_oscillation() -> Claim:
    return state(le(oscillation, jackson_constant() * top_oscillation / n**alpha), ge(n, alpha))


def oscillation_within_twice_the_sup() -> Claim:
    """(41)."""
    return state(le(abs(x - y), 2 * top), le(abs(x), top), le(abs(y), top))


def every_degree() -> list[Claim]:
    """(52): below degree alpha - 1 the zero polynomial does, with alpha^alpha for Jackson's constant."""
    return [state(le(top, alpha**alpha * top / n**alpha), lt(n, alpha))]


def _vanishing_on_the_axes(p: Callable[..., Expression], first: Expression, second: Expression) -> Expression:
    return p(first, second) - p(first, 0) - p(0, second) + p(0, 0)


def correction_costs_four() -> Claim:
    """(53). R is zero on the axes, so the polynomial is within `error` of zero there."""
    values = {(u, v): reals("p"), (u, 0): reals("p_u"), (0, v): reals("p_v"), (0, 0): reals("p_0")}
    target = reals("R")
    close = [le(abs(value - (target if point == (u, v) else 0)), error) for point, value in values.items()]
    return state(le(abs(target - _vanishing_on_the_axes(lambda *point: values[point], u, v)), 4 * error), *close)


def smaller_width_rate() -> Claim:
    """(54)."""
    return state(le(sp.Min(m_E, m_D, evaluate=False) ** -alpha, m_E**-alpha + m_D**-alpha))


def final_rate() -> Claim:
    """(60)."""
    bound = (alpha + 1) ** 2 * C * gamma / beta**2 * (m_E**-alpha + m_D**-alpha)
    return state(le(C0**2 * C * gamma * sp.Min(m_E, m_D, evaluate=False) ** -alpha, bound))


def constant_value() -> list[Claim]:
    """The factors of the L2 estimate multiply to C(alpha)^2, and the two variables' squared errors add."""
    a = alpha - 1
    beta_integral = sp.factorial(a) ** 2 / sp.factorial(2 * a + 1)
    degrees = 2 * (a**a) ** 2 / sp.factorial(2 * a)
    squared = (alpha + 1) ** 4 * DERIVATIVE_CONSTANT**2 * beta_integral * degrees / 4
    one_variable = [(constant(alpha) * gamma / beta**2) ** 2 * width ** (-2 * alpha) for width in (m_E, m_D)]
    return [
        state(eq(squared, constant(alpha) ** 2)),
        state(eq(width_bound(alpha, beta, gamma, m_E, m_D) ** 2, sum(one_variable))),
    ]
