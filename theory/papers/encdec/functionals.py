"""Section 3 and appendices A and B: the model, its functionals, and their kernels."""

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import eq, error, ge, k, le, n, reals, s, sp, t
from .repaired_bounds import Expression

a, b = reals("a b", positive=True)
z, norm = reals("z norm", positive=True)
SIGN_CHANGING = sp.exp(-a * t - b * s) * (sp.exp(-s) - z * sp.exp(-t))


def norm_of_the_functionals(switching: bool = True) -> Claim:
    """For SIGN_CHANGING the best input is 1 until s = t - log z, and then -1. Without `switching` it stays 1."""
    steady = 1 / (a * (b + 1)) - z / (b * (a + 1))
    gain = 2 * z ** (b + 1) / (b * (b + 1) * (a + b + 1)) if switching else 0
    return state(eq(norm, steady + gain), le(z, 1))


def density(share: Expression = 1) -> Claim:
    """(6), with a width for each epsilon: the `modulus` of an integrable target tends to 0 as the width grows."""
    return state(le(error, share * reals("modulus", nonnegative=True)))


def sweeping_intervals() -> list[Claim]:
    """The lengths 1/(4 k) have no finite sum; and the interpolant, nearer to K_n than to K'_n, is at least 1/2."""
    lengths = sp.Sum(1 / (4 * k), (k, 1, n))
    return [state(ge(lengths, sp.log(n) / 4)), state(ge(a / (s + a), sp.Rational(1, 2)), le(s, a))]
