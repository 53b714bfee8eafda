"""Batches of floats that carry an estimate of their rounding error, so that a search does not chase noise.

The estimate is no bound. It is NaN or infinite wherever some operation was undefined or overflowed.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ...theory.terms.term import Term
from ..certified.array import Array
from ..certified.program import Arithmetic, Program, folded
from .floats import NUMPY, to_float

EPSILON = 2.0**-52
_UNDERFLOW = 1e-300
# Library functions are good to a few units in the last place; sums and integrals to far fewer.
_FUNCTION_ERROR, _BINDER_ERROR = 16 * EPSILON, 1e-9


class Noisy:
    __slots__ = ("error", "value")

    def __init__(self, value: Array, error: Array = 0.0) -> None:
        self.value, self.error = value, error

    def __neg__(self) -> "Noisy":
        return Noisy(-self.value, self.error)

    def __add__(self, other: "Noisy") -> "Noisy":
        value = self.value + other.value
        return Noisy(value, self.error + other.error + EPSILON * abs(value))

    def __mul__(self, other: "Noisy") -> "Noisy":
        value = self.value * other.value
        carried = self.error * (abs(other.value) + other.error) + other.error * abs(self.value)
        return Noisy(value, carried + (EPSILON * abs(value) + _UNDERFLOW))

    def __truediv__(self, other: "Noisy") -> "Noisy":
        value = self.value / other.value
        room = np.maximum(abs(other.value) - other.error, 0)
        return Noisy(value, (self.error + other.error * abs(value)) / room + (EPSILON * abs(value) + _UNDERFLOW))


def _number(value: Fraction) -> Noisy:
    nearest = np.float64(to_float(value))
    return Noisy(nearest, 0.0 if float(nearest) == value else EPSILON * abs(nearest) + _UNDERFLOW)


def _perturbed(function: Callable[..., Array], way: int = 1) -> Callable[..., Noisy]:
    """The error is what moving each argument by its own error does to the value."""

    def apply(*xs: Noisy) -> Noisy:
        values = [x.value for x in xs]
        value = function(*values)
        error = _FUNCTION_ERROR * abs(value) + _UNDERFLOW
        for i, x in enumerate(xs):
            if np.ndim(x.error) or x.error:
                error = error + abs(function(*values[:i], x.value + 2 * way * x.error, *values[i + 1 :]) - value)
        return Noisy(value, error)

    return apply


def _power(base: Noisy, exponent: Noisy) -> Noisy:
    magnitude = _perturbed(np.power)(Noisy(abs(base.value), base.error), exponent)
    sign = np.where(base.value < 0, (-1.0) ** exponent.value, 1)
    # NaN^0 and 1^NaN are 1, so the errors must carry the NaN.
    return Noisy(sign * magnitude.value, sign**2 * magnitude.error + 0 * (base.error + exponent.error))


def _integer_power(x: Noisy, n: int) -> Noisy:
    return x * x if n == 2 else _power(x, _number(Fraction(n)))


def _binder(node: Term, values: Mapping[str, Noisy]) -> Noisy:
    value = NUMPY.binder(node, {name: x.value for name, x in values.items()})
    return Noisy(value, _BINDER_ERROR * abs(value) + _UNDERFLOW)


_NOISY: Arithmetic[Noisy] = Arithmetic(
    _number,
    {op: _perturbed(function, -1 if op == "ceiling" else 1) for op, function in NUMPY.operations.items()}
    | {"add": folded(Noisy.__add__), "mul": folded(Noisy.__mul__), "div": Noisy.__truediv__}
    | {"neg": Noisy.__neg__, "pow": _power},
    _integer_power,
    _binder,
)


@lru_cache(maxsize=1024)
def noisy_function(*terms: Term) -> Callable[[Mapping[str, Noisy]], list[Noisy]]:
    """As `floats.numpy_function`."""
    quiet = np.errstate(all="ignore")
    return quiet(quiet(Program)(terms, _NOISY).__call__)
