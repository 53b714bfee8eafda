"""The paper's symbols, and comparisons that SymPy leaves undecided."""

from collections.abc import Callable
from typing import Any

import sympy

from .repaired_bounds import Expression, time_scale

# SymPy's own annotations do not describe its arithmetic, so its constructors are used untyped.
sp: Any = sympy


def reals(names: str, **assumptions: bool) -> Any:
    return sp.symbols(names, real=True, **assumptions)


alpha, m, m_E, m_D, N, d, n = reals("alpha m m_E m_D N d n", integer=True, positive=True)
i, j, k, ell = reals("i j k l", integer=True, nonnegative=True)
beta, gamma, c0, epsilon, C, u, v = reals("beta gamma c0 epsilon C u v", positive=True)
t, s = reals("t s", nonnegative=True)
x, y, r = reals("x y r")
# The L1 distance from the target to the model, and the sums of sigma_n^2 and of sigma_n over N < n <= min(m_E, m_D).
error, tail, root_tail = reals("error tail root_tail", nonnegative=True)

C0 = time_scale(alpha, beta)


def _comparison(kind: Any) -> Callable[[Expression, Expression], Expression]:
    return lambda left, right: kind(left, right, evaluate=False)


eq, le, lt, ge, gt = map(_comparison, (sp.Eq, sp.Le, sp.Lt, sp.Ge, sp.Gt))


def matrix(name: str, rows: int, columns: int) -> Any:
    """A matrix of independent real entries."""
    return sp.Matrix(rows, columns, lambda row, column: reals(f"{name}_{row + 1}{column + 1}"))


def partial(expression: Expression, *orders: tuple[Expression, int]) -> Expression:
    """A mixed derivative, left for the kernel to work out."""
    variables = [variable for variable, order in orders for _ in range(order)]
    return sp.Derivative(expression, *variables) if variables else expression
