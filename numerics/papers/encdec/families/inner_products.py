"""Inner products of the transforms of modes on [0, 1], in closed form, in Arb or in mpmath.

The caller sets the precision. The two take different ways to a mode's coordinates in the basis q_n: Arb goes through
the paper's diagonal form, and mpmath through the triangular one.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement
from math import comb, factorial
from typing import Any, NamedTuple

import mpmath
import numpy as np

from ....certified.arb import acb, arb, arb_mat, ball, precision
from ....certified.array import Array
from ..diagonal import change_of_basis, diagonal_bits
from ..model import basis, rounded_width
from .mixture import Mode

# A float64 model may be within 1e-17 of its target, and the square of that distance is still wanted to 30 digits.
_BITS, _DIGITS = 320, 75
_LEAST_TABLE = 64


@contextmanager
def working_precision() -> Iterator[None]:
    with precision(_BITS), mpmath.workdps(_DIGITS):
        yield


class Numbers(NamedTuple):
    real: Callable[[Any], Any]  # From a fraction, a whole number or a float.
    complex: Callable[[Any, Any], Any]
    exp: Callable[[Any], Any]
    sqrt: Callable[[Any], Any]
    coordinates: Callable[[Mode, int, int], Array]  # Of a mode, for alpha, on q_1 to q_width.

    def array(self, values: Array) -> Array:
        return np.frompyfunc(self.real, 1, 1)(values)


def _exponent(mode: Mode, numbers: Numbers) -> tuple[Any, Any]:
    """The mode is the real part of phase * y^power * exp(-z y). Both are real if they can be, which is quicker."""
    if not mode.frequency:
        return numbers.real(mode.rate), numbers.real(1)
    phase = numbers.complex(0, -1) if mode.odd else numbers.complex(1, 0)
    return numbers.complex(numbers.real(mode.rate), numbers.real(-mode.frequency)), phase


def inner_product(a: Mode, b: Mode, alpha: int, numbers: Numbers) -> Any:
    """A product of waves is two waves. The integral starts at the later delay."""
    a, b = sorted((a, b), key=lambda mode: mode.delay)
    (z, phase), (other_z, other_phase) = _exponent(a, numbers), _exponent(b, numbers)
    lead, weight = numbers.real(b.delay - a.delay), numbers.real(Fraction(1, alpha + 1))
    waves = [(other_z, other_phase)]
    if b.frequency:
        waves.append((other_z.conjugate(), other_phase.conjugate()))
    total = sum(
        turn * (lead ** (a.power - j) * (comb(a.power, j) * factorial(j + b.power)))
        / (z + rate - weight) ** (j + b.power + 1)
        for rate, turn in waves
        for j in range(0 if a.delay < b.delay else a.power, a.power + 1)
    )  # fmt: skip
    return (total * phase * numbers.exp(weight * numbers.real(b.delay) - z * lead)).real * weight / len(waves)


def gram(modes: Sequence[Mode], alpha: int, numbers: Numbers) -> Array:
    found = np.empty((len(modes), len(modes)), dtype=object)
    for (i, a), (j, b) in combinations_with_replacement(enumerate(modes), 2):
        found[i, j] = found[j, i] = inner_product(a, b, alpha, numbers)
    return found


def coordinates(modes: Sequence[Mode], alpha: int, width: int, numbers: Numbers) -> Array:
    """One row for each mode."""
    return np.array([numbers.coordinates(mode, alpha, width) for mode in modes])


@lru_cache(maxsize=4)
def _change_matrix(width: int) -> Any:
    return arb_mat(change_of_basis(width).tolist())


@lru_cache(maxsize=256)
def _from_moments(mode: Mode, alpha: int, width: int) -> Array:
    """From the integrals against u, u^2, ..., which cancel."""
    with precision(diagonal_bits(width)):
        (z, phase), scale = _exponent(mode, ARB), alpha + 1
        factor, step = phase * (factorial(mode.power) * scale**mode.power), ball(-mode.delay / scale).exp()
        moments = [(factor / (scale * z + k) ** (mode.power + 1)).real * step**k for k in range(1, width + 1)]
        return np.array((_change_matrix(width) * arb_mat(width, 1, moments)).entries())


@lru_cache(maxsize=256)
def _from_resolvent(mode: Mode, alpha: int, width: int) -> Array:
    """The Laplace transform of exp(W t) is the resolvent of W. One sweep applies it, as W has rank one below."""
    with mpmath.workdps(_DIGITS):
        (z, phase), scale = _exponent(mode, MPMATH), alpha + 1
        values = list(basis(mpmath.exp(_mpf(-mode.delay / scale)), width)) if mode.delay else [1] * width
        pivots = [1 / (scale * z + n) for n in range(1, width + 1)]
        for _ in range(mode.power + 1):
            earlier = 0
            for i, pivot in enumerate(pivots):
                values[i] = (values[i] - earlier) * pivot
                earlier += (2 * i + 3) * values[i]
        factor = factorial(mode.power) * scale**mode.power
        parts = [value.imag if phase.imag else value.real for value in values]
        return np.array([part * factor * _input_weight(n) for n, part in enumerate(parts, 1)])


@lru_cache(maxsize=512)
def _input_weight(n: int) -> Any:
    return mpmath.sqrt(2 * n + 1)


def _mpf(value: Fraction | float) -> Any:
    return mpmath.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else mpmath.mpf(value)


ARB = Numbers(
    ball,
    acb,
    lambda x: x.exp(),
    arb.sqrt,
    lambda mode, alpha, width: _from_moments(mode, alpha, rounded_width(width, _LEAST_TABLE))[:width],
)
MPMATH = Numbers(_mpf, mpmath.mpc, mpmath.exp, mpmath.sqrt, _from_resolvent)
