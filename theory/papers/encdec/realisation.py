"""Polynomials as models: the diagonal forms (30)-(32) and (56)-(57), their blocks, and the triangular form."""

from collections.abc import Callable

from ...formula.statement import state
from ...terms.claim import Claim
from .functionals import SIZE
from .notation import c0, entrywise, eq, gt, le, m, matrix, n, r, reals, s, sp, t, u, v, x
from .repaired_bounds import Expression, basis_coefficient, coupling, diagonal_rate, input_weight, transform

Rate = Callable[[Expression, Expression], Expression]
k = reals("k", integer=True, positive=True)
CHANNELS = 3


def _term(rate: Rate, scale: Expression, first: Expression = t, second: Expression = s) -> Expression:
    """What entry (m, n) of M adds to the kernel, if its value is r."""
    return sp.exp(rate(m, scale) * first) * r * sp.exp(rate(n, scale) * second)


def sum_of_entries() -> list[Claim]:
    """(56): with c and u all ones and diagonal exponentials D and E, the kernel is the sum of D_i M_ij E_j."""
    left, right, coefficients = matrix("D", SIZE, 1), matrix("E", SIZE, 1), matrix("r", SIZE, SIZE)
    ones = sp.ones(SIZE, 1)
    terms = sum(left[i] * coefficients[i, j] * right[j] for i in range(SIZE) for j in range(SIZE))
    return [state(eq((ones.T * sp.diag(*left) * coefficients * sp.diag(*right) * ones)[0], terms))]


def residual_transform() -> list[Claim]:
    """(59): the transform of rho less a term of the model is R less a monomial; x is the value of rho."""
    residual = transform(lambda *times: x - _term(diagonal_rate, c0, *times), u, v, c0)
    return [state(eq(residual, transform(lambda *_: x, u, v, c0) - r * u**m * v**n))]


def channel_blocks() -> list[Claim]:
    """(31) and (107), with a for the row c' exp(V t) and E for exp(W s) of one channel."""
    row, encoder, weights = matrix("a", 1, SIZE), matrix("E", SIZE, SIZE), matrix("u", SIZE, 1)
    blocks = [matrix(f"M{channel + 1}", SIZE, SIZE) for channel in range(CHANNELS)]
    whole = row * sp.Matrix.hstack(*blocks) * (sp.diag(*[encoder] * CHANNELS) * sp.diag(*[weights] * CHANNELS))
    return [state(entrywise(whole, [(row * block * encoder * weights)[0] for block in blocks]))]


def basis_solves_the_recurrence(coefficient: Rate = basis_coefficient) -> list[Claim]:
    """W B = B D, for D the diagonal of (57) and B[n, k] = b_n coefficient(n, k).

    Entry (n, k) says that the sum of coupling(n, j) B[j, k] over k <= j < n is (D_k - D_n) B[n, k]. Divided by b_n, the
    sum is empty at n = k and gains one term from n to n + 1.
    """

    def needed(row: Expression) -> Expression:
        return (diagonal_rate(k, c0) - diagonal_rate(row, c0)) * coefficient(row, k)

    gained = coupling(n + 1, n, c0) / input_weight(n + 1) * input_weight(n) * coefficient(n, k)
    return [state(eq(needed(n + 1) - needed(n), gained), le(k, n)), state(gt(coefficient(n, n), 0))]


def basis_starts_at_b(coefficient: Rate = basis_coefficient) -> list[Claim]:
    """The coefficients of each row add up to 1: the difference of two rows telescopes in k."""

    def partial_sum(column: Expression) -> Expression:
        return -2 * (n + 1) * (column**2 - 1) * coefficient(n + 1, column) / (n * (n + 2) * (n + column + 1))

    return [
        state(eq(coefficient(n, k), 1), eq(n, 1), eq(k, 1)),
        state(eq(coefficient(n + 1, k) - coefficient(n, k), partial_sum(k + 1) - partial_sum(k)), le(k, n)),
        state(eq(coefficient(n + 1, n + 1), -partial_sum(n + 1))),
    ]


def lyapunov_identity() -> list[Claim]:
    """W + W' = -(I + b b')/c0, on the diagonal."""
    return [
        state(eq(2 * diagonal_rate(n, c0), -(1 + input_weight(n) ** 2) / c0)),
    ]


def two_forms(factor: Expression = 1) -> Claim:
    """One value of a model's kernel, from each of its forms."""
    diagonal, triangular = reals("diagonal triangular")
    return state(eq(factor * diagonal, triangular))
