"""The one doorway to python-flint's balls. Precision is global there, so it is only ever set in a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import TypeVar

import flint
from flint import (
    acb,
    acb_mat,
    acb_poly,
    arb,
    arb_mat,
    arb_poly,
    arb_series,
    fmpq,
    fmpq_mat,
    fmpq_poly,
    fmpz,
    fmpz_mat,
    fmpz_poly,
)

Ball = arb
AnyBall = TypeVar("AnyBall", arb, acb)

NAN: Ball = arb.nan()
INFINITY: Ball = arb.pos_inf()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    previous, flint.ctx.prec = flint.ctx.prec, bits
    try:
        yield
    finally:
        flint.ctx.prec = previous


def current_precision() -> int:
    return flint.ctx.prec


def ball(value: Fraction | int | float) -> Ball:
    """A ball that contains `value`. Integers and floats are exact."""
    if isinstance(value, Fraction):
        return arb(value.numerator) if value.denominator == 1 else arb(value.numerator) / value.denominator
    return arb(value)


def fraction(exact: Ball) -> Fraction:
    """The value of an exact, finite ball, such as a midpoint or an interval's end."""
    mantissa, exponent = exact.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)
