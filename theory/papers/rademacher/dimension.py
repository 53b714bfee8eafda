"""Section 3: the VC dimension of radial kernels, and the rate for radial kernels of bounded variation."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from sympy import Abs, Max, Min, Rational, gamma, pi, sqrt, symbols

from ...formula.scaled_bound import ScaledBound, symmetry
from ...formula.statement import state
from ...terms.claim import Claim
from .error_bounds import d, error, mass, n
from .relations import eq, le, lt

x, t, alpha, a, q, c, z, along = symbols("x t alpha a q c z u", real=True)
C, C1, C2, s, tau1, tau2, size = symbols("C C1 C2 s tau1 tau2 rho", positive=True)

RADON = [
    state(eq(a * ((x - t) ** 2 - alpha), a * t**2 - 2 * x * (a * t) + (x**2 - alpha) * a)),
    state(le(a * q, 0), a >= 0, q <= 0),
    state(lt(a * q, 0), a < 0, q > 0),
]
# The ball with coordinates x = 2 or -2 and squared radius 4d + c. Its centre's squared distances are these.
_TO_ORIGIN, _TO_UNIT = 4 * d, 4 * (d - 1) + (x - 1) ** 2
SHATTERING = [
    state([le(_TO_UNIT.subs(x, 2), 4 * d + c), lt(4 * d + c, _TO_UNIT.subs(x, -2)), lt(0, 4 * d + c)], c**2 <= 1),
    state([le(_TO_ORIGIN, 4 * d + 1), lt(4 * d - 1, _TO_ORIGIN)]),
]
WITHIN_3_7 = state(le(d + 2, d + 3))

FOLDED_POINTS = (Fraction(0), Fraction(1, 2), Fraction(1))


def folded(distance: Fraction) -> Fraction:
    """One-to-one but not monotone."""
    return distance if distance <= 1 else -distance


def separation(centre: Fraction, level: Fraction, inside: Sequence[bool]) -> Claim:
    """That `level` separates the points `inside` from the others, with the branch of `folded` that applies to each."""
    relations = []
    for point, chosen in zip(FOLDED_POINTS, inside, strict=True):
        distance, near = Abs(x - Rational(point)), abs(centre - point) <= 1
        value = distance if near else -distance
        relations += [le(distance, 1) if near else lt(1, distance)]
        relations += [lt(Rational(level), value) if chosen else lt(value, Rational(level))]
    return state(relations, eq(x, Rational(centre)))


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
SPLIT_3_10 = state(eq((a - q) * z, a * z - q * z))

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
