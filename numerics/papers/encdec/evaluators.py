"""The evaluators, taught the two operations that forms add to terms: signs, and functions made regular at 0."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ....theory.terms.term import Term
from ...certified.arb import NAN, Ball, acb, arb
from ...certified.array import Array
from ...certified.balls import REAL_BALLS, complex_balls
from ...certified.enclosure import INTERVALS, Box
from ...certified.interval import UNKNOWN, Interval, UndefinedError
from ...certified.program import OPERATORS, compiled
from .regular import Regular

_QUICK = ("exp", "log", "sin", "cos", "tanh", "atan", "erf", "erfc")


class Operations(dict[str, Callable[..., Any]]):
    """Operations by name, where those that are not listed are made on demand."""

    def __init__(self, listed: Mapping[str, Callable[..., Any]], other: Callable[[Any], Callable[..., Any]]) -> None:
        super().__init__(listed)
        self._other = other

    def __missing__(self, op: Regular) -> Callable[..., Any]:
        return self._other(op)


def _interval_sign(x: Interval) -> Interval:
    return Interval(arb(1 if x.lo > 0 else -1), arb(-1 if x.hi < 0 else 1), x.total)


def _real_square(x: Ball) -> Ball:
    return (x.abs_lower() ** 2).union(x.abs_upper() ** 2)


def _complex_square(z: acb) -> acb:
    """By parts, which keeps 1 + z^2 away from zero on a wide, flat box."""
    return acb(_real_square(z.real) - _real_square(z.imag), 2 * z.real * z.imag) if z.is_finite() else z


def _by_squaring(square: Callable[[Any], Any]) -> Callable[[Any, int], Any]:
    """Positive powers, which are all that the term of a form has."""

    def power(x: Any, n: int) -> Any:
        return x if n == 1 else x * power(x, n - 1) if n % 2 else square(power(x, n // 2))

    return power


def _root(x: Ball, exponent: Ball) -> Ball:
    """Rounding may carry a base that is zero just below it."""
    if x > 0 or (x < 0 and exponent.is_integer()):
        return x**exponent
    return NAN if x < 0 or not x.is_finite() else arb(0).union(x.upper() ** exponent)


def _directly(op: str) -> Callable[[Array], Array]:
    """Arb's own method, which is much the quicker, unless there is a NaN that it might hide."""
    method, strict = np.frompyfunc(getattr(arb, op), 1, 1), _elementwise(REAL_BALLS.operations[op])
    return lambda x: method(x) if np.ravel(np.asarray(x, dtype=object)).sum().is_finite() else strict(x)


def _elementwise(function: Callable[..., Ball]) -> Callable[..., Array]:
    return lambda *xs: np.frompyfunc(function, len(xs), 1)(*xs) if xs else function()


FORM_INTERVALS = replace(
    INTERVALS, operations=Operations({**INTERVALS.operations, "sign": _interval_sign}, lambda op: op.on_interval)
)
_BALLS = {**REAL_BALLS.operations, "pow": _root, "sign": lambda x: x.sgn() if x.is_finite() else x}
_GRIDS = replace(
    REAL_BALLS,
    operations=Operations(
        {op: _directly(op) if op in _QUICK else _elementwise(function) for op, function in _BALLS.items()} | OPERATORS,
        lambda op: lambda x: op.on_balls(x, lambda term, balls: on_grid(term, x=balls)),
    ),
    integer_power=_by_squaring(lambda x: x * x),
)
_COMPLEX = replace(
    complex_balls(),
    operations=Operations({**complex_balls().operations, "sign": lambda _: acb(NAN)}, lambda op: op.on_complex),
    integer_power=_by_squaring(_complex_square),
)


def enclose_all_on(terms: tuple[Term, ...], box: Box) -> list[Interval]:
    return compiled(terms, FORM_INTERVALS)(box)


def enclose_on(term: Term, box: Box) -> Interval:
    return enclose_all_on((term,), box)[0]


def value_at(term: Term, point: Sequence[float]) -> Interval:
    """At the point (t, s). It says nothing where the term is undefined."""
    try:
        return enclose_on(term, dict(zip("ts", map(Interval.of, point), strict=True)))
    except UndefinedError:
        return UNKNOWN


def on_complex(term: Term, values: Mapping[str, acb]) -> acb:
    """Finite only if the term is holomorphic on the balls."""
    return compiled((term,), _COMPLEX)(values)[0]


def on_grid(term: Term, **values: Any) -> Array:
    """Balls, on arrays of balls that broadcast together."""
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    return np.broadcast_to(np.asarray(compiled((term,), _GRIDS)(values)[0], dtype=object), shape)
