"""The elementary functions on intervals, by monotonicity."""

from collections.abc import Callable

from .arb import INFINITY, Ball, arb
from .interval import UNKNOWN, Interval, UndefinedError

ZERO, ONE = arb(0), arb(1)
# Arb gives up on exponentials of numbers beyond about 2^precision; monotonicity still bounds them from one side.
_LARGE = arb(2) ** 60
_MAX_EXPONENT_BITS = 64


def restricted(x: Interval, lo: Ball, hi: Ball = INFINITY, is_open: bool = False) -> Interval:
    """The part of `x` inside a function's domain, whose exact ends are `lo` (left out if `is_open`) and `hi`."""
    if x.hi < lo or x.lo > hi or (is_open and x.hi <= lo):
        raise UndefinedError("outside the domain")
    inside = (x.lo > lo if is_open else x.lo >= lo) and x.hi <= hi
    return x.clamped(lo, hi).with_total(x.total and inside)


def exp(x: Interval) -> Interval:
    image = x.increasing(arb.exp)
    if x.lo > _LARGE:
        return image.clamped(_LARGE.exp().lower(), INFINITY)
    return image.clamped(ZERO, INFINITY)


def log(x: Interval) -> Interval:
    return restricted(x, ZERO, is_open=True).increasing(lambda end: end.log() if end.is_finite() else end)


def sqrt(x: Interval) -> Interval:
    return restricted(x, ZERO).increasing(lambda end: end.sqrt() if end.is_finite() else end)


def exact_integer(x: Interval) -> int | None:
    """The integer that `x` is, if it is one of moderate size."""
    small = x.is_point and x.lo.is_integer() and abs(x.lo) < 2**_MAX_EXPONENT_BITS
    return int(x.lo.fmpz()) if small else None


def contains_integer(x: Interval) -> bool:
    return not x.is_bounded or x.ball.contains_integer()


def power(base: Interval, exponent: Interval) -> Interval:
    total = base.total and exponent.total
    n = exact_integer(exponent)
    if n is not None:
        return (base.with_total(total)) ** n
    if base.lo < 0 and contains_integer(exponent):
        magnitude = power(abs(base), exponent)
        return magnitude.hull(-magnitude).with_total(False)
    base = restricted(base.with_total(total), ZERO)
    if base.hi.is_zero():
        exponent = restricted(exponent.with_total(base.total), ZERO)
        return Interval(ZERO, ZERO if exponent.lo > 0 else ONE, exponent.total)
    image = exp(exponent * log(base))
    if base.lo.is_zero() and exponent.hi >= 0:
        image = image.hull(Interval(ZERO, ZERO) if exponent.hi > 0 else Interval(ONE, ONE))
    return image.with_total(base.total and (base.lo > 0 or exponent.lo >= 0))


def _wave(x: Interval, function: Callable[[Ball], Ball], peak: float) -> Interval:
    """Sine or cosine, whose maxima are at (`peak` + 2k) pi."""
    if not x.is_bounded:
        return Interval(-ONE, ONE, x.total)
    image = Interval.of(function(x.lo))
    if not x.is_point:
        image = image.hull(Interval.of(function(x.hi)))
        for extreme, phase in ((ONE, peak), (-ONE, peak + 1)):
            turns = Interval.between((x.lo / arb.pi() - phase) / 2, (x.hi / arb.pi() - phase) / 2)
            if not turns.lo.ceil() > turns.hi:
                image = image.hull(Interval(extreme, extreme))
    return image.clamped(-ONE, ONE).with_total(x.total)


def sin(x: Interval) -> Interval:
    return _wave(x, arb.sin, 0.5)


def cos(x: Interval) -> Interval:
    return _wave(x, arb.cos, 0)


def tan(x: Interval) -> Interval:
    return UNKNOWN if 0 in cos(x).signs else x.increasing(arb.tan)


def _saturating(function: Callable[[Ball], Ball]) -> Callable[[Interval], Interval]:
    """An odd, increasing function with limits -1 and 1."""
    return lambda x: x.increasing(lambda end: function(end) if end.is_finite() else end.sgn()).clamped(-ONE, ONE)


def _unbounded(function: Callable[[Ball], Ball]) -> Callable[[Interval], Interval]:
    """An increasing function that tends to infinity with its argument."""
    return lambda x: x.increasing(lambda end: function(end) if end.is_finite() else end)


def minimum(*xs: Interval) -> Interval:
    return Interval(min(x.lo for x in xs), min(x.hi for x in xs), all(x.total for x in xs))


def maximum(*xs: Interval) -> Interval:
    return -minimum(*(-x for x in xs))


ELEMENTARY: dict[str, Callable[..., Interval]] = {
    "pi": lambda: Interval.of(arb.pi()),
    "E": lambda: Interval.of(arb.const_e()),
    "oo": lambda: UNKNOWN,
    "pow": power,
    "exp": exp,
    "log": log,
    "sqrt": sqrt,
    "sin": sin,
    "cos": cos,
    "tan": tan,
    "asin": lambda x: restricted(x, -ONE, ONE).increasing(arb.asin),
    "acos": lambda x: restricted(x, -ONE, ONE).decreasing(arb.acos),
    "atan": lambda x: x.increasing(arb.atan),
    "sinh": _unbounded(arb.sinh),
    "cosh": lambda x: _unbounded(arb.cosh)(abs(x)).clamped(ONE, INFINITY),
    "tanh": _saturating(arb.tanh),
    "erf": _saturating(arb.erf),
    "erfc": lambda x: x.decreasing(lambda end: end.erfc() if end.is_finite() else 1 - end.sgn()).clamped(ZERO, arb(2)),
    "abs": abs,
    "min": minimum,
    "max": maximum,
    "floor": _unbounded(arb.floor),
    "ceiling": _unbounded(arb.ceil),
}
