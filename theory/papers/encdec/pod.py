"""Appendices D.1 and D.2, and the grid estimate (121)-(125): the singular values of R."""

from ...formula.statement import state
from ...terms.claim import Claim
from .functionals import SIZE
from .notation import (
    C0,
    alpha,
    beta,
    entrywise,
    epsilon,
    eq,
    gamma,
    ge,
    i,
    j,
    k,
    le,
    lt,
    m,
    matrix,
    n,
    r,
    reals,
    sp,
    tail,
    u,
    v,
    x,
    y,
)
from .repaired_bounds import Expression, width_bound
from .transform import derivative_constant

# Squared L2 norms: of R, and of what the first N modes leave of it. The tails start one value later, or earlier.
energy, residual, later_tail, earlier_tail = reals("energy residual later_tail earlier_tail", nonnegative=True)
# Singular value k of two kernels, and their L2 distance.
sigma, other_sigma, distance = reals("sigma other_sigma distance", nonnegative=True)
# <K phi, phi>, and the norm of K phi.
form, image = reals("form image")


def _plane() -> tuple[Expression, Expression]:
    """Two vectors of any inner product space, in coordinates of a plane that holds them."""
    return matrix("a", 2, 1), matrix("b", 2, 1)


def cauchy_schwarz() -> list[Claim]:
    a, b = _plane()
    return [state(le(a.dot(b) ** 2, a.dot(a) * b.dot(b)))]


def bounded_twice() -> list[Claim]:
    """(65), with x for the norm of R phi, and y for that of phi."""
    return [state(le(image, energy * y), le(image, sp.sqrt(energy) * x), le(x, sp.sqrt(energy) * y))]


def _operator() -> tuple[Expression, Expression, Expression]:
    return matrix("R", SIZE, SIZE), matrix("phi", SIZE, 1), matrix("psi", SIZE, 1)


def self_adjoint() -> list[Claim]:
    kernel, phi, psi = _operator()
    return [state(eq((kernel.T * (kernel * phi)).dot(psi), phi.dot(kernel.T * (kernel * psi))))]


def quadratic_form() -> list[Claim]:
    kernel, phi, _ = _operator()
    return [state(eq((kernel.T * (kernel * phi)).dot(phi), (kernel * phi).dot(kernel * phi)))]


def operator_kernel() -> list[Claim]:
    """(116)-(117)."""
    kernel, phi, _ = _operator()
    return [state(entrywise(kernel.T * (kernel * phi), (kernel.T * kernel) * phi))]


def operator_is_nonnegative() -> list[Claim]:
    return [*bounded_twice(), state(ge(form, 0), eq(form, x**2))]


def eigenvalue_is_nonnegative() -> Claim:
    """(72), with x for the eigenvalue and y for the norm of its eigenfunction."""
    return state(ge(x, 0), eq(x * y**2, r**2), eq(y, 1))


def removing_a_mode() -> list[Claim]:
    """(78) and (81)."""
    a, mode = _plane()
    rest = a - a.dot(mode) * mode
    return [state(eq(rest.dot(rest), a.dot(a) - a.dot(mode) ** 2), eq(mode.dot(mode), 1))]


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


def norm_triangle() -> list[Claim]:
    """(93) and (94), in squares: x and y are the norms of two vectors, and r is their inner product."""
    return [state(le(sp.sqrt(x**2 + 2 * r + y**2), x + y), ge(x, 0), ge(y, 0), le(r**2, x**2 * y**2))]


def perturbation(factor: Expression = 1) -> Claim:
    """(91)."""
    return state(le(abs(sigma - other_sigma), factor * distance))


def polynomial_gap(size: Expression = gamma) -> Claim:
    """(95), where the polynomial is the projection of R."""
    width_error = width_bound(alpha, beta, size, m, m)
    return state([*perturbation().statement, le(distance, width_error / C0**2)])


def grid_gap(size: Expression = gamma) -> Claim:
    """After (125)."""
    return state(le(abs(sigma - other_sigma), 2 * derivative_constant() * size / n))


def mean_below_root_mean_square() -> list[Claim]:
    """(132): integrate this over the unit square with epsilon the L2 norm."""
    return [state(le(abs(x), (epsilon + x**2 / epsilon) / 2))]


def tail_splitting() -> list[Claim]:
    """The lines of (96) before the last, for one index and for the sums."""
    gap = abs(other_sigma - sigma)
    a, b, c = reals("a b c", nonnegative=True)
    return [
        state(le(other_sigma**2, abs(other_sigma**2 - sigma**2) + sigma**2)),
        state(le(abs(other_sigma**2 - sigma**2), gap**2 + 2 * sigma * gap)),
        state(le(sp.sqrt(a + b + 2 * c), sp.sqrt(a) + sp.sqrt(b) + sp.sqrt(2) * sp.sqrt(c))),
    ]


def orthogonal_errors() -> list[Claim]:
    """The squared errors of projecting and of truncating add."""
    a, b = _plane()
    return [state(eq((a + b).dot(a + b), a.dot(a) + b.dot(b)), eq(a.dot(b), 0))]


def _grid(cells: int, axes: bool) -> tuple[Expression, Expression]:
    """The values R(i/n, j/n), and the lengths of the cells I_0 = {0}, I_1, ..., I_n."""
    values = matrix("R", cells + 1, cells + 1)
    if not axes:
        values[0, :], values[:, 0] = sp.zeros(1, cells + 1), sp.zeros(cells + 1, 1)
    return values, sp.diag(0, *[sp.Rational(1, cells)] * cells)


def step_operator() -> list[Claim]:
    """(122), with the integrals of phi over the cells as a vector."""
    claims = []
    for cells in range(1, SIZE + 1):
        (values, lengths), integrals = _grid(cells, axes=False), matrix("phi", cells + 1, 1)
        claims += entrywise(values.T * (lengths * (values * integrals)), (values.T * values) * integrals / cells)
    return [state(claims)]


def step_matrix(axes: bool = False) -> list[Claim]:
    """(123): on step functions the operator is the square of the grid matrix."""
    claims = []
    for cells in range(1, SIZE + 1):
        values, lengths = _grid(cells, axes)
        claims += entrywise(values.T * lengths * values * lengths, (values / cells).T * (values / cells))
    return [state(claims)]


def singular_vectors_are_eigenvectors() -> list[Claim]:
    """(124)."""
    grid, left, right = matrix("R", SIZE, SIZE), matrix("a", SIZE, 1), matrix("b", SIZE, 1)
    # Each residual is a combination of those of the two equations that define a singular pair.
    combined = grid.T * (grid * right - x * left) + x * (grid.T * left - x * right)
    return [state(entrywise((grid.T * grid) * right - x**2 * right, combined))]


def constant_kernel_on_the_grid() -> list[Claim]:
    """For R = 1 and n = 2, the grid matrix sends the vector of ones to 3/2 times itself, while R has norm 1."""
    return [state([eq(sp.Sum(sp.Rational(1, 2), (j, 0, 2)), sp.Rational(3, 2)), eq(sp.Integral(1, (u, 0, 1)), 1)])]


def grid_error() -> list[Claim]:
    """(125), with M for the bound on the first derivatives of R."""
    most, slope, step = reals("M a b", nonnegative=True)
    within = le(slope, most**2 + most**2), le(step, 1 / n**2 + 1 / n**2)
    return [state(le(slope * step, (2 * most / n) ** 2), *within)]
