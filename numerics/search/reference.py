"""The independent reference: terms in mpmath. It cross-checks the other evaluators and certifies nothing."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import mpmath
from mpmath.libmp import NoConvergence

from ...theory.terms.term import Term, is_infinite
from ..certified.program import OPERATORS, Arithmetic, Program

Real = Any
_MAX_TERMS = 100_000
_SAME_NAME = (
    "exp log sqrt sin cos tan asin acos atan sinh cosh tanh floor factorial gamma loggamma erf erfc zeta "
    "besseli besselj besselk"
)


class _NoValueError(ArithmeticError):
    pass


def _real(function: Callable[..., Any]) -> Callable[..., Real]:
    def checked(*xs: Real) -> Real:
        value = mpmath.mpmathify(function(*xs))
        if value.imag or not mpmath.isfinite(value):
            raise _NoValueError
        return value.real

    return checked


def _number(value: Fraction) -> Real:
    return mpmath.mpf(value.numerator) / value.denominator


def _binder(node: Term, values: Mapping[str, Real]) -> Real:
    program = Program(node.args[:1], _MPMATH)

    def body(x: Real) -> Real:
        return program({**values, node.args[1].name: mpmath.mpf(x)})[0]

    limits = Program(node.args[2:], _MPMATH)(values)
    if node.op == "Derivative":
        return mpmath.diff(body, limits[0])
    if node.op == "Integral":
        return mpmath.quad(body, limits)
    if any(map(is_infinite, node.args[2:])):
        return (mpmath.nsum if node.op == "Sum" else mpmath.nprod)(body, limits)
    if limits[1] - limits[0] > _MAX_TERMS:
        raise _NoValueError
    indices = range(int(mpmath.ceil(limits[0])), int(mpmath.floor(limits[1])) + 1)
    return (mpmath.fsum if node.op == "Sum" else mpmath.fprod)(map(body, indices))


_FUNCTIONS: dict[str, Callable[..., Any]] = {name: getattr(mpmath, name) for name in _SAME_NAME.split()} | {
    "pi": lambda: +mpmath.pi,
    "E": lambda: +mpmath.e,
    "pow": mpmath.power,
    "abs": abs,
    "min": lambda *xs: min(xs),
    "max": lambda *xs: max(xs),
    "ceiling": mpmath.ceil,
    "binomial": lambda n, k: 0 if k < 0 and mpmath.isint(k) else mpmath.binomial(n, k),
    "polygamma": lambda n, x: mpmath.psi(int(n), x),
    "LambertW": mpmath.lambertw,
}
_MPMATH: Arithmetic[Real] = Arithmetic(
    _number,
    {op: _real(function) for op, function in _FUNCTIONS.items()} | OPERATORS | {"oo": lambda: mpmath.inf},
    lambda x, n: x**n,
    _binder,
)


def reference_value(term: Term, values: Mapping[str, Fraction] | None = None, digits: int = 50) -> Real | None:
    """None where mpmath finds no finite real value. On integrals and series it is an estimate that can be far off."""
    with mpmath.workdps(digits):
        try:
            return Program([term], _MPMATH)({name: _number(value) for name, value in (values or {}).items()})[0]
        except (ArithmeticError, ValueError, NoConvergence):
            return None
