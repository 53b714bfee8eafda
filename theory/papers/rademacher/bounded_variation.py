"""Section 3: the rate for radial kernels of bounded variation."""

from typing import Any

from sympy import Max, Min, Rational, Symbol, gamma, pi, sqrt, symbols

from ...formula.scaled_bound import ScaledBound, symmetry
from ...formula.statement import state
from .error_bounds import d, error, mass, n
from .relations import eq, le

along = Symbol("u", real=True)
C, C1, C2, s, tau1, tau2, size = symbols("C C1 C2 s tau1 tau2 rho", positive=True)


def variation_bound() -> Any:
    """(3.9)."""
    return mass * (C1 * sqrt(d + 2) + C2 * (tau1 + tau2)) / sqrt(n)


SCALED_3_9 = ScaledBound(
    state(le(error, variation_bound()), constants=[C1, C2]),
    (
        symmetry("multiply the kernel by s", {"error": 1, "tau1": 1, "tau2": 1}),
        symmetry("multiply lambda by s", {"error": 1, "mass": 1}),
    ),
)
CORRECTED_3_9 = C * mass * (tau1 + tau2) * sqrt((d + 1) / n)
CHAINING_SUFFICES = state(
    le(2 * mass * (tau1 + tau2) * (1 + 2 * s * sqrt(d + 1)) / sqrt(n), CORRECTED_3_9.subs(C, 2 + 4 * s))
)

# The shell 1 <= |t| <= 1 + WIDTH, with a profile that is s up to just below sqrt(2), and 0 from there on.
WIDTH = 1 / (100 * d)
CAP = ((1 + WIDTH) ** 2 - 1 + WIDTH) / 2
MISSED = Rational(49, 100)
_PROFILE = Min(1, Max(0, (2 - (1 + size**2 - 2 * size * along)) / WIDTH, evaluate=False), evaluate=False)
_IN_SHELL = [size >= 1, size <= 1 + WIDTH]
SHELL = [
    state(eq(_PROFILE.subs(along, 0), 0), _IN_SHELL),
    state(eq(_PROFILE, 1), _IN_SHELL, along >= CAP),
    # One coordinate on the sphere has density at most Gamma(d/2)/(sqrt(pi) Gamma((d - 1)/2)) <= sqrt(d/(2 pi)).
    state(le(MISSED, Rational(1, 2) - CAP * sqrt(d / (2 * pi))), d >= 3),
]
SPHERE_DENSITY = state(le(gamma(d / 2) / (sqrt(pi) * gamma((d - 1) / 2)), sqrt(d / (2 * pi))), d >= 3)
SHELL_OBEYS_3_9 = state(
    le(MISSED * s, variation_bound().subs({mass: 1, n: d - 1, tau1: s, tau2: 0})), d >= 3, constants=[C1, C2]
)
