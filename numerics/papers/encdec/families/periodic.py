"""Kernels of infinite rank whose eigenfunctions are known: R(u, v) = weight * B_order(u - v mod 1), in each channel.

B is a Bernoulli polynomial. Across the diagonal R jumps for order 1, and has exactly order - 2 continuous derivatives
otherwise. The eigenfunctions are the sine and the cosine of 2 pi n v, for n = 1, 2, ... in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import factorial
from typing import Any

import mpmath

from ....certified.arb import acb, arb, ball, fmpq_poly
from ....certified.interval import Interval
from .inner_products import ARB, MPMATH, Numbers, working_precision
from .modes import Diagonal, leading


@dataclass(frozen=True)
class Periodic:
    weight: Fraction
    order: int

    def __str__(self) -> str:
        return f"{self.weight}*B_{self.order}(u - v mod 1)"


def _coefficient(polynomial: Any, n: int) -> acb:
    """The integral of the polynomial times exp(-2 pi i n x) over [0, 1], by parts."""
    total, power, turn = acb(0), acb(1), acb(0, 2 * n * arb.pi())
    while polynomial.degree() > 0:
        power /= turn
        total += power * arb(polynomial(0) - polynomial(1))
        polynomial = polynomial.derivative()
    return total


def periodic_truncation_error(channels: Sequence[Periodic], rank: int, diagonal: Diagonal = leading) -> Interval:
    """The left side of (73), from integrals of the polynomials."""
    with working_precision():
        parts = [(ball(channel.weight**2), fmpq_poly.bernoulli_poly(channel.order)) for channel in channels]
        rest, values = sum(square * arb((shape * shape).integral()(1)) for square, shape in parts), []
        for n in range(1, rank // 2 + 2):
            value = sum((square * abs(_coefficient(shape, n)) ** 2 for square, shape in parts), arb(0)).sqrt()
            values += [value, value]
        for value, kept in zip(values, diagonal(values, rank), strict=False):
            rest -= kept * (2 * value - kept)
        return Interval.of(rest)


def _tail(channels: Sequence[Periodic], rank: int, numbers: Numbers, pi: Any, zeta: Any) -> Any:
    """Each eigenvalue (order!/(2 pi n)^order)^2 comes twice."""
    return sum(
        numbers.real(channel.weight * factorial(channel.order)) ** 2
        / (2 * pi) ** (2 * channel.order)
        * sum(zeta(2 * channel.order, kept + 1) for kept in (rank // 2, rank - rank // 2))
        for channel in channels
    )


def periodic_tail(channels: Sequence[Periodic], rank: int) -> tuple[Interval, Any]:
    """The right side of (73), by Hurwitz's zeta function: enclosed, and from mpmath."""
    with working_precision():
        enclosure = _tail(channels, rank, ARB, arb.pi(), lambda power, start: arb(power).zeta(start))
        return Interval.of(enclosure), _tail(channels, rank, MPMATH, mpmath.pi, mpmath.zeta)
