"""Sections 2 and 3: the Fourier transform and the Bessel potentials."""

from typing import Any

from sympy import Integral, Symbol, besselk, cos, exp, gamma, oo, pi, sqrt, symbols

from ...formula.statement import state
from .error_bounds import d, mass, n
from .relations import eq

r = Symbol("r", integer=True, positive=True)
radius = Symbol("rho", nonnegative=True)
u, a = symbols("u a", positive=True)
s, t = symbols("s t", real=True)

PLANCHEREL_CASE = state(
    eq(Integral(exp(-2 * a * t**2), (t, -oo, oo)), Integral(exp(-(s**2) / (2 * a)) / (2 * a), (s, -oo, oo)))
)

TRANSFORM = (2 * pi) ** (-d / 2) * (1 + s**2) ** (-r / 2)  # (3.1), at the frequency's length s.
INTEGRAND = u ** ((r - d) / 2 - 1) * exp(-(radius**2) / (4 * u) - u)
INTEGRAL = Integral(INTEGRAND, (u, 0, oo))
PRINTED = 2 ** (-d / 2) / gamma(r / 2) * INTEGRAL  # (3.5)
PREFACTOR = (4 * pi) ** (-d / 2)
CORRECTED = PREFACTOR / gamma(r / 2) * INTEGRAL
CLOSED_FORM = 2 * PREFACTOR / gamma(r / 2) * (radius / 2) ** ((r - d) / 2) * besselk((r - d) / 2, radius)
PEAK = PREFACTOR * gamma((r - d) / 2) / gamma(r / 2)  # The value at the origin.

LINE_CASE = {d: 1, r: 2}
ON_THE_LINE = exp(-radius) / 2
LINE_TRANSFORM = state(
    eq(Integral(2 * ON_THE_LINE * cos(s * radius), (radius, 0, oo)) / sqrt(2 * pi), TRANSFORM.subs(LINE_CASE))
)


def subordination(prefactor: Any = PREFACTOR) -> list[Any]:
    """What makes the transform of (3.5), with this prefactor, equal to (3.1)."""
    return [
        state(eq(Integral(exp(-(t**2) / (4 * u)) * cos(s * t), (t, -oo, oo)), sqrt(4 * pi * u) * exp(-u * s**2))),
        state(eq(prefactor * u ** ((r - d) / 2 - 1) * (4 * pi * u) ** (d / 2), u ** (r / 2 - 1))),
        state(eq(Integral(u ** (r / 2 - 1) * exp(-a * u), (u, 0, oo)), gamma(r / 2) * a ** (-r / 2))),
    ]


h = Symbol("h", integer=True, positive=True)
BOUND_3_4 = mass * sqrt(h / n)
