"""Section 4: the scalar and shared-node theorems, and the steps of their proofs."""

from typing import Any

from sympy import Abs, Integral, Rational, exp, log, pi, sqrt, symbols

from ...formula.statement import state
from ...terms.claim import Claim
from .error_bounds import (
    SHARP,
    R,
    delta,
    deviation_bound,
    epsilon,
    error,
    k,
    mass,
    n,
    scalar_bound,
    scalar_nodes,
    shared_bound,
    shared_nodes,
    tau,
)
from .relations import eq, le, lt

a, b, c, f, t, w, K, low, sign, density = symbols("a b c f t w K K_min sign lambda", real=True)
C, eta, width, share = symbols("C eta width theta", positive=True)
weighted, rounding, empirical = symbols("R_m rounding R_hat", real=True)
_HALF = Rational(1, 2)


def within(bound: Any, *given: Any) -> Claim:
    return state(le(error, bound), *given)


def faster(bound: Any) -> dict[str, Claim]:
    """A false version of `error <= bound`, by name."""
    return {"the rate 1/n": within(bound / sqrt(n))}


def enough_nodes(needed: Any, share: Any = 1) -> Claim:
    return state(le(error, share * epsilon), le(needed, n))


MEAN_DEVIATION = 2 * mass * R / sqrt(n)
DROPPING_TAU = state(le(MEAN_DEVIATION, scalar_bound()))
TENT = [
    state(eq(2 * Integral(1 - t / width, (t, 0, width)), width)),
    state(lt(scalar_bound(C).subs({mass: 1, R: 1, tau: 1, n: 1}), 2 - 2 * width), C < 1, eq(width, (1 - C) / 2)),
]
EQ_4_3 = state(le(scalar_bound(C), epsilon), le(scalar_nodes(C), n))
EQ_4_7 = state(eq(K * w * density / mass, sign * K * w * Abs(density) / mass), eq(sign * Abs(density), density))
SAME_COMPLEXITY = state(eq(weighted, R))
CONTRACTION = state(le(weighted, R))


# With p sqrt(n) = 7/eta - 2, the class has R + tau <= 7/eta, and sqrt(n) times its deviation tends to twice p sqrt(n)
# plus |Z|. So the constant SHARP - eta fails if |Z| exceeds _THRESHOLD with probability above exp(-(7/eta)^2/4).
_THRESHOLD = (SHARP - eta) * 7 / eta - 2 * (7 / eta - 2)
SHARPNESS = [
    state(eq(deviation_bound(C, (R + 1) ** 2 / 4).subs(tau, 1) * sqrt(n), C * (R + 1))),
    state(lt(0, _THRESHOLD), eta <= _HALF),
    state(lt((_THRESHOLD + 1) ** 2 / 2 + log(pi / 2) / 2, (7 / eta) ** 2 / 4), eta <= _HALF),
]
LIMIT_PRINTED = state(le(deviation_bound(), scalar_bound(C).subs(mass, 1)), delta < 1, constants=[C])
LIMIT_CORRECTED = state(eq(deviation_bound(C), scalar_bound(C).subs(mass, 1)), delta < 1, le(exp(-_HALF / 2), delta))

LEMMA_4_6 = 2 * eta * mass
_TERMS = [(K - low) * w * density, low * (w - sign) * density, (low - K) * sign * density]
EQ_4_13 = state(eq(K * w * density, sum(_TERMS) + K * sign * density))
EQ_4_14 = state(le(Abs(a + b + c), Abs(a) + Abs(b) + Abs(c)))
# K = t and lambda = 1 on the first half of [0, 1], and 0 on the second, where K is at least 1/2 and varies by 1/2.
PRINTED_4_15 = state(le(Abs(Integral(t - _HALF, (t, 0, _HALF))), _HALF * Integral(0, (t, _HALF, 1))))
EQ_4_16 = state([le(0, a), le(a, mass), eq(c - (a - (mass - a)), 0)], eq(a, (mass + c) / 2), le(Abs(c), mass))
EQ_4_17 = state(le(Abs(a + b + c), epsilon * mass), [le(Abs(x), epsilon / 2 * mass) for x in (a, c)], eq(b, 0))

EQ_4_20 = state(lt(0, 1 - k * delta), lt(delta, 1 / k))
EQ_4_21 = state(le(Abs(f - a), Abs(f - b) + Abs(b - a)))
EQ_4_22 = state(eq(mass * deviation_bound(C), shared_bound(C)), eq(delta, 1 / k))
REMARK_4_9 = state(eq(shared_bound(C), scalar_bound(C)), le(log(k), ((R + tau) / (2 * tau)) ** 2))
EQ_4_24 = [
    state(eq(shared_bound(C) ** 2, epsilon**2 * shared_nodes(C) / n)),
    state(le(a, epsilon), eq(a**2, epsilon**2 * b / n), le(b, n)),
]


def rounding_within(factor: Any = 2) -> Claim:
    return state(le(rounding, factor * empirical))


CONSTANT_SIGN_MISSES = state(eq(Abs(Integral(sign, (t, 0, 1))), 1), eq(sign**2, 1))
