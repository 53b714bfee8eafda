"""Section 5: the trace bound, and when sharing nodes saves parameters."""

from typing import Any

from sympy import Abs, Matrix, Min, Sum, Symbol, binomial, sqrt, symbols

from ...formula.statement import state
from ...terms.claim import Claim
from .error_bounds import R, k, n, scalar_nodes, shared_nodes
from .relations import eq, le, lt

C, trace, peak, eigenvalue = symbols("C trace s_K l_1", positive=True)
a, b, c, K = symbols("a b c K", real=True)
j = Symbol("j", integer=True)
_POINTS, _WEIGHTS = symbols("x1:4", real=True), symbols("w1:4", real=True)


def quadratic_form(kernel: Any) -> Any:
    weights = Matrix(_WEIGHTS)
    return (weights.T * Matrix(3, 3, lambda row, column: kernel(_POINTS[row], _POINTS[column])) * weights)[0]


REPEATED_POINT_CANCELS = state(eq(a**2 * K + 2 * a * b * K + b**2 * K, 0), eq(a, 1), eq(b, -1))
_STEPS = zip((0, *_POINTS), _POINTS, range(3), strict=False)
_RISING = [_POINTS[0] > 0, _POINTS[0] < _POINTS[1], _POINTS[1] < _POINTS[2]]
MINIMUM_IS_DEFINITE = [
    state(eq(quadratic_form(Min), sum((high - low) * sum(_WEIGHTS[i:]) ** 2 for low, high, i in _STEPS)), _RISING),
    state(lt(0, a * b**2 + c), a > 0, b**2 > 0, c >= 0),
]

TRACE_BOUND = peak * sqrt(trace)
CROSS_TERMS_CANCEL = state(eq(((a + b) ** 2 + (a - b) ** 2) / 2, a**2 + b**2))


def trace_claim(bound: Any, *given: Any) -> Claim:
    return state(le(R, bound), *given)


EIGENVALUE_CONDITION = le(1 / n, eigenvalue)
# K = min(x, t) on [1/100, 1] with mu at 1/100. Under the uniform law, R_100 is at least E t times the walk's mean.
_WALK: Any = Sum(binomial(100, j) * Abs(2 * j - 100) / 2**100, (j, 0, 100))

SHARED, SEPARATE = shared_nodes(C), k * scalar_nodes(C)
BITS = state(le(SEPARATE, k * SHARED))
