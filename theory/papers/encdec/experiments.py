"""Appendix E: the targets and models of the figures."""

from ...formula.statement import state
from ...terms.claim import Claim
from .functionals import SIZE
from .notation import C0, alpha, beta, c0, entrywise, eq, ge, gt, le, lt, m, matrix, n, r, reals, s, sp, t, u, v, x, y
from .repaired_bounds import Expression, transform

PATH_LENGTH, COSINE_TERMS = 30, 100


def diagonal_is_nonzero() -> list[Claim]:
    """(127)."""
    return [state(gt(sp.Product(sp.cos(n) ** 2, (n, 1, PATH_LENGTH)), 0))]


def cosines_alternate() -> list[Claim]:
    """(128). The symbols are declared whole only to the kernel, or SymPy would do the work."""
    half = (x, 0, COSINE_TERMS // 2 - 1)
    waves = [eq(sp.cos(2 * x * sp.pi * y), 1), eq(sp.cos((2 * x + 1) * sp.pi * y), sp.cos(sp.pi * y))]
    return [
        state(waves, integers=[x, y]),
        state([gt(sp.Sum(1 / (2 * x + 1), half), 0), gt(sp.Sum(1 / (2 * x + 2), half), 0)]),
    ]


def prescribed_transform() -> list[Claim]:
    """(129), with r for the value of R."""
    found = transform(lambda first, second: sp.exp(-first / c0) * sp.exp(-second / c0) * r, u, v, c0)
    return [state(eq(found, r)), state(eq(sp.exp(-t / c0), u), eq(t, -c0 * sp.log(u)))]


def sine_mode(index: Expression) -> Expression:
    return sp.sqrt(2) * sp.sin(index * sp.pi * u)


def sines_are_orthonormal() -> list[Claim]:
    """(130)."""
    return [
        state(eq(sp.Integral(sine_mode(n) ** 2, (u, 0, 1)), 1)),
        state(eq(sp.Integral(sine_mode(m) * sine_mode(n), (u, 0, 1)), 0), lt(m, n)),
    ]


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


def output_tendency(y: Expression, forcing: Expression, mean_hidden: Expression) -> Expression:
    """(133), where y[i] is y_(k+i)."""
    return -y[-1] * (y[-2] - y[1]) - y[0] + forcing - mean_hidden


def hidden_tendency(z: Expression, output: Expression) -> Expression:
    """(134), where z[i] is z_(j+i,k)."""
    return -z[1] * (z[2] - z[-1]) - z[0] + output


def _neighbours(name: str) -> dict[int, Expression]:
    return {offset: reals(f"{name}_{offset + 2}") for offset in range(-2, 3)}


def _flux(values: Expression, centre: int) -> Expression:
    return values[centre - 1] * values[centre] * values[centre + 1]


def output_energy() -> list[Claim]:
    values, mean_hidden = _neighbours("y"), reals("z")
    sources = values[0] * (x - values[0] - mean_hidden)
    advection = _flux(values, 0) - _flux(values, -1)
    return [state(eq(values[0] * output_tendency(values, x, mean_hidden), advection + sources))]


def hidden_energy() -> list[Claim]:
    values = _neighbours("z")
    advection = _flux(values, 0) - _flux(values, 1)
    return [state(eq(values[0] * hidden_tendency(values, y), advection + values[0] * (y - values[0])))]
