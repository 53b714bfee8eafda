"""Appendices D.1 and D.2, and the grid estimate (121)-(125): the singular values of R."""

from ...formula.statement import state
from ...terms.claim import Claim
from .notation import C0, alpha, beta, eq, gamma, ge, i, j, k, le, lt, m, matrix, n, r, reals, sp, tail, u, v, x, y
from .repaired_bounds import Expression, width_bound
from .transform import DERIVATIVE_CONSTANT

# Squared L2 norms: of R, and of what the first N modes leave of it. The tails start one value later, or earlier.
energy, residual, later_tail, earlier_tail = reals("energy residual later_tail earlier_tail", nonnegative=True)
# Singular value k of two kernels, and their L2 distance.
sigma, other_sigma, distance = reals("sigma other_sigma distance", nonnegative=True)
# <K phi, phi>, and the norm of K phi.
form, image = reals("form image")


def _plane() -> tuple[Expression, Expression]:
    """Two vectors of any inner product space, in coordinates of a plane that holds them."""
    return matrix("a", 2, 1), matrix("b", 2, 1)


def bounded_twice() -> list[Claim]:
    """(65), with x for the norm of R phi, and y for that of phi."""
    return [state(le(image, energy * y), le(image, sp.sqrt(energy) * x), le(x, sp.sqrt(energy) * y))]


def operator_is_nonnegative() -> list[Claim]:
    return [*bounded_twice(), state(ge(form, 0), eq(form, x**2))]


def eigenvalue_is_nonnegative() -> Claim:
    """(72), with x for the eigenvalue and y for the norm of its eigenfunction."""
    return state(ge(x, 0), eq(x * y**2, r**2), eq(y, 1))


def bessel_step() -> list[Claim]:
    a, mode = _plane()
    return [state(le(a.dot(mode) ** 2, a.dot(a)), eq(mode.dot(mode), 1))]


def truncation_error(remaining: Expression = tail) -> Claim:
    """(73)."""
    return state(eq(residual, remaining))


def eckart_young(remaining: Expression = tail) -> Claim:
    """Section 4.3, with `residual` for what any kernel of rank N leaves."""
    return state(le(remaining, residual))


def monomial_derivatives() -> list[Claim]:
    """(84) and (87)."""

    def derivative(order: Expression) -> Expression:
        return sp.factorial(i) / sp.factorial(i - order) * u ** (i - order)

    return [
        state(eq(sp.Derivative(derivative(k), u), derivative(k + 1)), lt(k, i)),
        state(le(u**k * v**j, 1), le(u, 1), le(v, 1)),
    ]


def range_is_polynomial() -> list[Claim]:
    """Lemma D.1: the operator of the monomial r u^m v^n sends every function to a multiple of v^n."""
    return [state(eq(sp.Integral(r * u**m * v**n * u**k, (u, 0, 1)), r * v**n / (m + k + 1)))]


def perturbation(factor: Expression = 1) -> Claim:
    """(91)."""
    return state(le(abs(sigma - other_sigma), factor * distance))


def polynomial_gap(size: Expression = gamma) -> Claim:
    """(95), where the polynomial is the projection of R."""
    width_error = width_bound(alpha, beta, size, m, m)
    return state([*perturbation().statement, le(distance, width_error / C0**2)])


def grid_gap(size: Expression = gamma) -> Claim:
    """After (125)."""
    return state(le(abs(sigma - other_sigma), 2 * DERIVATIVE_CONSTANT * size / n))


def grid_error() -> list[Claim]:
    """(125), with M for the bound on the first derivatives of R."""
    most, slope, step = reals("M a b", nonnegative=True)
    within = le(slope, most**2 + most**2), le(step, 1 / n**2 + 1 / n**2)
    return [state(le(slope * step, (2 * most / n) ** 2), *within)]
