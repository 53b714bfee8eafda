"""Enclosures as decimal text, rounded outward."""

from .arb import Ball
from .interval import Interval


def _decimal(end: Ball, digits: int, upward: bool) -> str:
    if not end.is_finite():
        return "inf" if end > 0 else "-inf"
    if end.is_zero():
        return "0"
    middle, radius, exponent = map(int, end.mid_rad_10exp(digits + 3))
    mantissa = middle + radius if upward else middle - radius
    surplus = max(0, len(str(abs(mantissa))) - digits)
    mantissa = -(-mantissa // 10**surplus) if upward else mantissa // 10**surplus
    sign, figures = "-" if mantissa < 0 else "", str(abs(mantissa))
    point = len(figures) + exponent + surplus
    figures = figures.rstrip("0")
    if not -4 < point <= max(digits, 6):
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{point - 1}"
    if point <= 0:
        return f"{sign}0.{'0' * -point}{figures}"
    return f"{sign}{figures[:point].ljust(point, '0')}.{figures[point:]}".rstrip(".")


def outward(interval: Interval, digits: int = 17) -> tuple[str, str]:
    """The ends to `digits` significant digits, as JSON and tables print them."""
    return _decimal(interval.lo, digits, upward=False), _decimal(interval.hi, digits, upward=True)
