"""Section 4: the scalar and shared-node theorems, and the steps of their proofs."""

from typing import Any

from sympy import Abs, Rational, exp, log, pi, sqrt, symbols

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
    tau,
)
from .relations import eq, le, lt

w, K, sign, density = symbols("w K c lambda", real=True)
C, eta = symbols("C eta", positive=True)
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
EQ_4_3 = state(le(scalar_bound(C), epsilon), le(scalar_nodes(C), n))
EQ_4_7 = state(eq(K * w * density / mass, sign * K * w * Abs(density) / mass), eq(sign * Abs(density), density))
SAME_COMPLEXITY = state(eq(weighted, R))
CONTRACTION = state(le(weighted, R))


# With p sqrt(n) = 7/eta - 2, the class has R + tau <= 7/eta, and sqrt(n) times its deviation tends to twice p sqrt(n)
# plus |Z|. So the constant SHARP - eta fails if |Z| exceeds _THRESHOLD with probability above exp(-(7/eta)^2/4).
_THRESHOLD = (SHARP - eta) * 7 / eta - 2 * (7 / eta - 2)
SHARPNESS = [
    state(eq(deviation_bound(C, (R + 1) ** 2 / 4), C * (R + 1) / sqrt(n)), eq(tau, 1)),
    state(lt(0, _THRESHOLD), eta <= _HALF),
    state(lt((_THRESHOLD + 1) ** 2 / 2 + log(pi / 2) / 2, (7 / eta) ** 2 / 4), eta <= _HALF),
]
LIMIT_PRINTED = state(le(deviation_bound(), scalar_bound(C).subs(mass, 1)), delta < 1, constants=[C])
LIMIT_CORRECTED = state(eq(deviation_bound(C), scalar_bound(C).subs(mass, 1)), delta < 1, le(exp(-_HALF / 2), delta))

LEMMA_4_6 = 2 * eta * mass
EQ_4_22 = state(eq(mass * deviation_bound(C), shared_bound(C)), eq(delta, 1 / k))
REMARK_4_9 = state(eq(shared_bound(C), scalar_bound(C)), le(log(k), ((R + tau) / (2 * tau)) ** 2))


def rounding_within(factor: Any = 2) -> Claim:
    return state(le(rounding, factor * empirical))
