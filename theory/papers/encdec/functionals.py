"""Section 3 and appendices A and B: the model, its functionals, and their kernels."""

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import entrywise, epsilon, eq, error, ge, gt, k, le, lt, matrix, n, r, reals, s, sp, t, x, y
from .repaired_bounds import Expression

a, b, K, T, tau = reals("a b K T tau", positive=True)
SIZE = 3  # Of the generic matrices. Smaller ones are these with rows and columns of zeros.


def gaussian(z: Expression) -> Expression:
    return sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)


def over_half_line(integrand: Expression, variable: Expression = s) -> Expression:
    return sp.Integral(integrand, (variable, 0, sp.oo))


def integrating_factor() -> list[Claim]:
    """With E = exp(-W s), the product rule gives (E h)' = -E W h + E h'."""
    factor, w, h, forcing = matrix("E", 2, 2), matrix("W", 2, 2), matrix("h", 2, 2), matrix("f", 2, 2)
    return [
        state(entrywise(-(factor * w) * h + factor * (w * h + forcing), factor * forcing)),
        state(eq(sp.Derivative(x**n / sp.factorial(n), x), x ** (n - 1) / sp.factorial(n - 1)), gt(x, 0)),
    ]


def exponential_law() -> list[Claim]:
    """The t-derivative of exp(-W t) exp(W (t + s)), with E and F for the two factors."""
    first, w, second = (matrix(name, 2, 2) for name in "EWF")
    return [state(entrywise(first * (w * second), (first * w) * second))]


def holder_step() -> list[Claim]:
    """One more term of |sum of x_i y_i| <= (sum of |y_i|) max |x_i|."""
    total, size, most = reals("S A B")
    return [state(le(abs(total + x * y), (size + abs(y)) * most), le(abs(total), size * most), le(abs(x), most))]


def integrand_decays() -> list[Claim]:
    """The second is T^n exp(-a T) <= (2n/(a e))^n exp(-a T/2), in logarithms."""
    return [*holder_step(), state(le(n * sp.log(T) - a * T, n * (sp.log(2 * n / a) - 1) - a * T / 2))]


SPIKE = n**2 * s * sp.exp(-n * s)
DECAYING = sp.exp(-t - s)


def spikes_keep_their_output() -> list[Claim]:
    output = n**2 / (n + 1) ** 2
    return [
        state(le(SPIKE, 6 / (n * s**2)), gt(s**2, 0)),
        state(eq(over_half_line(SPIKE * DECAYING.subs(t, 0)), output)),
        state(ge(output, sp.Rational(1, 4))),
    ]


def bounded_inputs_are_dominated() -> list[Claim]:
    envelope = K * sp.exp(-b * s)
    return [state(le(abs(x * y), a * envelope), le(abs(x), a), le(abs(y), envelope))]


def shift_loses_only_the_newest_input() -> list[Claim]:
    moved = [eq(gaussian(t + tau + s), gaussian(t + r)), ge(r, tau)]
    return [state(moved, eq(r, s + tau)), state(eq(sp.Derivative(s + tau, s), 1))]


def like_signs_merge() -> list[Claim]:
    return [state(eq(abs(x) + abs(y), abs(x + y)), ge(x * y, 0))]


def constant_in_time() -> list[Claim]:
    """The kernel exp(-s): each functional has norm 1, and their norms have no finite integral."""
    return [state(eq(over_half_line(sp.exp(-s)), 1)), state(eq(sp.Integral(1, (t, 0, T)), T))]


def null_sets_have_no_mass() -> list[Claim]:
    """(19)-(20). The interpolant is t/(t + s) at distances t and s from the two closed sets."""
    mass, inner, rest, output = reals("mass inner rest output")
    parts = [eq(output, inner + rest), ge(inner, mass - 1 / n), le(inner, mass), le(abs(rest), 2 / n)]
    return [
        state([ge(t / (t + s), 0), le(t / (t + s), 1)], gt(t + s, 0)),
        state(le(abs(output - mass), 3 / n), *parts),
    ]


z, norm = reals("z norm", positive=True)
SIGN_CHANGING = sp.exp(-a * t - b * s) * (sp.exp(-s) - z * sp.exp(-t))


def norm_of_the_functionals(switching: bool = True) -> Claim:
    """For SIGN_CHANGING the best input is 1 until s = t - log z, and then -1. Without `switching` it stays 1."""
    steady = 1 / (a * (b + 1)) - z / (b * (a + 1))
    return state(eq(norm, steady + switching * 2 * z ** (b + 1) / (b * (b + 1) * (a + b + 1))), le(z, 1))


def triangle() -> list[Claim]:
    return [state(le(abs(r - y), abs(r - x) + abs(x - y)))]


def channel_errors_add() -> list[Claim]:
    """(29) and (109), one channel at a time."""
    return [state(le(x + y, (k + 1) * epsilon), le(x, k * epsilon), le(y, epsilon))]


def density(share: Expression = 1) -> Claim:
    """(6), with a width for each epsilon: the `modulus` of an integrable target tends to 0 as the width grows."""
    return state(le(error, share * reals("modulus", nonnegative=True)))


def sweeping_intervals() -> list[Claim]:
    """The lengths 1/(4 k) have no finite sum; and the interpolant, nearer to K_n than to K'_n, is at least 1/2."""
    lengths = sp.Sum(1 / (4 * k), (k, 1, n))
    return [state(ge(lengths, sp.log(n) / 4)), state(ge(a / (s + a), sp.Rational(1, 2)), le(s, a))]


def small_measures_vanish() -> list[Claim]:
    return [state(lt(1 / n, a), gt(n, 1 / a))]
