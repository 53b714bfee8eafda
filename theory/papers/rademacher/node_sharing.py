"""Section 5: the trace bound, and when sharing nodes saves parameters."""

from typing import Any

from sympy import sqrt, symbols

from ...formula.statement import state
from ...terms.claim import Claim
from .error_bounds import R, k, n, scalar_nodes, shared_nodes
from .relations import eq, le

C, trace, peak, eigenvalue = symbols("C trace s_K l_1", positive=True)
a, b = symbols("a b", real=True)

TRACE_BOUND = peak * sqrt(trace)
CROSS_TERMS_CANCEL = state(eq(((a + b) ** 2 + (a - b) ** 2) / 2, a**2 + b**2))


def trace_claim(bound: Any, *given: Any) -> Claim:
    return state(le(R, bound), *given)


EIGENVALUE_CONDITION = le(1 / n, eigenvalue)

SHARED, SEPARATE = shared_nodes(C), k * scalar_nodes(C)
BITS = state(le(SEPARATE, k * SHARED))
