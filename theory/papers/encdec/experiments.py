"""Appendix E: the targets and models of the figures."""

from ...formula.statement import state
from ...terms.claim import Claim
from .functionals import SIZE
from .notation import C0, alpha, beta, entrywise, eq, ge, gt, le, matrix, s, sp, t, u, x, y
from .repaired_bounds import Expression

COSINE_TERMS = 100


def cosines_alternate() -> list[Claim]:
    """(128). The symbols are declared whole only to the kernel, or SymPy would do the work."""
    half = (x, 0, COSINE_TERMS // 2 - 1)
    waves = [eq(sp.cos(2 * x * sp.pi * y), 1), eq(sp.cos((2 * x + 1) * sp.pi * y), sp.cos(sp.pi * y))]
    return [
        state(waves, integers=[x, y]),
        state([gt(sp.Sum(1 / (2 * x + 1), half), 0), gt(sp.Sum(1 / (2 * x + 2), half), 0)]),
    ]


def sine_mode(index: Expression) -> Expression:
    return sp.sqrt(2) * sp.sin(index * sp.pi * u)


def sines_decay_too_slowly() -> list[Claim]:
    """Along t = s, exp(beta (t + s)) rho is R(u, u)/u^(2 alpha), and the first mode alone keeps that from 0."""
    weighted = sp.exp(beta * (t + s)) * sp.exp(-t / C0) * sp.exp(-s / C0)
    return [
        state(eq(weighted, sp.exp(-t / C0) ** (-2 * alpha)), eq(s, t)),
        state(ge(sine_mode(1), 2 * u), le(u, sp.Rational(1, 2))),
        state(le(u**alpha, u), le(u, 1)),
    ]


def unrolled_recurrence() -> list[Claim]:
    """(131): the encoder's state after SIZE inputs, the newest of which is x_1."""
    w, weights, inputs = matrix("W", 2, 2), matrix("U", 2, 1), matrix("x", SIZE, 1)
    hidden = sp.zeros(2, 1)
    for signal in reversed(inputs):
        hidden = w * hidden + weights * signal
    unrolled = sum((w**age * weights * inputs[age] for age in range(SIZE)), sp.zeros(2, 1))
    return [state(entrywise(hidden, unrolled))]
