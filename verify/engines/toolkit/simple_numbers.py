"""Simple exact numbers for approximate ones."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import gmpy2

from ....numerics.certified.arb import Ball, arb, ball, fraction
from ....theory.terms.term import PI, E, Term, call, num

_MAX_WRITTEN_ZEROS = 5
_ORDINARY = 1e9  # Larger numbers, and their reciprocals, are not taken for simple ones.
_TEN = num(10)
# Each pair maps a number to what may be rational, and that rational back to a term.
_SHAPES: list[tuple[Callable[[Ball], Ball], Callable[[Term], Term]]] = [
    (lambda x: x, lambda r: r),
    (lambda x: x / arb.pi(), lambda r: r * PI),
    (lambda x: x * x, lambda r: call("sqrt", r)),
    (arb.log, lambda r: call("exp", r)),
    (arb.exp, lambda r: call("log", r)),
    (lambda x: x / arb.const_e(), lambda r: r * E),
    (lambda x: x * arb.const_e(), lambda r: r / E),
    (lambda x: x * arb.pi(), lambda r: r / PI),
    (lambda x: x**3, lambda r: r ** Fraction(1, 3)),
    (lambda x: x**4, lambda r: r ** Fraction(1, 4)),
    (lambda x: x * x / arb.pi(), lambda r: call("sqrt", r * PI)),
    (lambda x: x * arb.const_log2(), lambda r: r / call("log", 2)),
    (arb.log1p, lambda r: call("exp", r) - 1),
    (lambda x: (1 - x).log(), lambda r: 1 - call("exp", r)),
    (lambda x: x * x + x, lambda r: (call("sqrt", 1 + 4 * r) - 1) / 2),
    (lambda x: x * x - x, lambda r: (call("sqrt", 1 + 4 * r) + 1) / 2),
    (lambda x: x * x + 2 * x, lambda r: call("sqrt", 1 + r) - 1),
    (lambda x: x * x - 2 * x, lambda r: call("sqrt", 1 + r) + 1),
    (lambda x: x * x.exp(), lambda r: call("LambertW", r)),
    (lambda x: x.tan() ** 2, lambda r: call("atan", call("sqrt", r))),
]


def scientific(mantissa: int, exponent: int) -> Term:
    """mantissa * 10^exponent, written out unless that takes many zeros."""
    if not mantissa:
        return num(0)
    rest, zeros = gmpy2.remove(mantissa, 10)
    mantissa, exponent = int(rest), exponent + int(zeros)
    if -len(str(rest)) - _MAX_WRITTEN_ZEROS < exponent <= _MAX_WRITTEN_ZEROS:
        return num(mantissa * Fraction(10) ** exponent)
    power = _TEN ** scientific(abs(exponent), 0)
    if exponent < 0:
        return mantissa / power
    return mantissa * power if abs(mantissa) > 1 else power if mantissa > 0 else -power


def rounded(x: Ball, digits: int, rounding: Callable[[Fraction], Any] = round) -> Term:
    """The midpoint of a finite ball, to so many significant digits."""
    mantissa, _, exponent = map(int, x.mid().mid_rad_10exp(digits + 5))
    surplus = max(0, len(str(abs(mantissa))) - digits)
    return scientific(rounding(Fraction(mantissa, 10**surplus)), exponent + surplus)


def of_float(x: float) -> Term:
    """A short fraction or decimal that rounds to the float."""
    if abs(x) < 1e3 and float(simple := Fraction(x).limit_denominator(100)) == x:
        return num(simple)
    mantissa, _, exponent = repr(x).partition("e")
    whole, _, decimals = mantissa.partition(".")
    return scientific(int(whole + decimals), int(exponent or 0) - len(decimals))


def nearest_fraction(x: Ball, denominator: int) -> Fraction | None:
    """None for a number too large or too small to be near a simple fraction other than zero."""
    return fraction(x.mid()).limit_denominator(denominator) if 1 / _ORDINARY < abs(x) < _ORDINARY else None


def closed_form(x: Ball, tolerance: float, denominator: int = 10_000) -> Term | None:
    """What a number that is known to this relative tolerance may be exactly."""
    if abs(x) < tolerance:
        return num(0)
    for forward, back in _SHAPES if abs(x) < _ORDINARY else ():
        image = forward(abs(x))
        ratio = nearest_fraction(image, denominator)
        if ratio and abs(image - ball(ratio)) < tolerance * abs(image):
            return back(num(ratio)) if x > 0 else -back(num(ratio))
    return None
