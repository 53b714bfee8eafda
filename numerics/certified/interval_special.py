"""The special functions on intervals: by monotonicity where it is known, and by balls elsewhere."""

from collections.abc import Callable

from .arb import INFINITY, Ball, acb, arb
from .interval import UNKNOWN, Interval, UndefinedError
from .interval_functions import ONE, ZERO, exact_integer, exp, maximum, restricted, sin

# Gamma has one minimum on the positive axis, at 1.46163...; these exact numbers lie either side of it.
_BEFORE_MINIMUM, _AFTER_MINIMUM = arb(1.4616321449683), arb(1.4616321449684)
_MAX_FALLING_FACTORS = 10_000
_UNIT = Interval(ONE, ONE)


def _by_balls(function: Callable[..., Ball], *xs: Interval) -> Interval:
    """For a function whose ball is finite only where it is defined and real."""
    if not all(x.is_bounded for x in xs):
        return UNKNOWN
    image = Interval.of(function(*(x.ball for x in xs)))
    return image.with_total(image.total and all(x.total for x in xs))


def _refuse_pole(x: Interval) -> None:
    if x.is_point and x.lo <= 0 and x.lo.is_integer():
        raise UndefinedError("a pole of the gamma function")


def _valley(x: Interval, function: Callable[[Ball], Ball]) -> Interval:
    """Gamma or its logarithm, for x >= 0."""
    if x.is_point or x.hi <= _BEFORE_MINIMUM:
        return x.decreasing(function)
    if x.lo >= _AFTER_MINIMUM:
        return x.increasing(lambda end: function(end) if end.is_finite() else end)
    bottom = Interval.of(function(max(x.lo, _BEFORE_MINIMUM).union(min(x.hi, _AFTER_MINIMUM))))
    top = Interval.of(function(x.lo)).hull(Interval.of(function(x.hi)))
    return Interval(bottom.lo, max(bottom.hi, top.hi), x.total)


def gamma(x: Interval) -> Interval:
    _refuse_pole(x)
    if x.lo < 0:
        return _by_balls(arb.gamma, x)
    return _valley(restricted(x, ZERO, is_open=True), arb.gamma).clamped(arb(0.875), INFINITY)


def loggamma(x: Interval) -> Interval:
    return _valley(restricted(x, ZERO, is_open=True), arb.lgamma)


def real_polygamma(n: int, x: Ball) -> Ball:
    return acb(x).polygamma(n).real if n else x.digamma()


def polygamma(order: Interval, x: Interval) -> Interval:
    _refuse_pole(x)
    n = exact_integer(order)
    if n is None or n < 0:
        return UNKNOWN
    if x.lo < 0:
        return _by_balls(lambda z: real_polygamma(n, z), x)
    x = restricted(x, ZERO, is_open=True)
    monotone = x.decreasing if n % 2 else x.increasing
    return monotone(lambda end: real_polygamma(n, end) if end.is_finite() else ZERO if n else end)


def binomial(n: Interval, k: Interval) -> Interval:
    total, top, count = n.total and k.total, exact_integer(n), exact_integer(k)
    if count is not None:
        if top is not None and top >= 0:
            count = min(count, top - count)
        if count <= 0:
            return Interval.of(int(count == 0)).with_total(total)
        if count <= _MAX_FALLING_FACTORS and n.is_bounded:
            return _by_balls(lambda z: z.bin(count), n.with_total(total))
    whole, part, rest = n + _UNIT, k + _UNIT, n - k + _UNIT
    if whole.lo > 0 and part.lo > 0 and rest.lo > 0:
        return exp(loggamma(whole) - loggamma(part) - loggamma(rest))
    return _by_balls(lambda a, b, c: a.gamma() * b.rgamma() * c.rgamma(), whole, part, rest)


def _has_real_bessel(order: Interval, x: Interval) -> bool:
    return x.lo > 0 or exact_integer(order) is not None or (x.lo >= 0 and order.lo >= 0)


def besselj(order: Interval, x: Interval) -> Interval:
    if not _has_real_bessel(order, x):
        return UNKNOWN
    image = _by_balls(lambda v, z: z.bessel_j(v), order, x).with_total(order.total and x.total)
    return image.clamped(-ONE, ONE) if order.lo >= 0 else image  # DLMF 10.14.1


def _whole_besseli(n: int, x: Ball) -> Ball:
    return x.bessel_i(n) if x.is_finite() else x


def besseli(order: Interval, x: Interval) -> Interval:
    """For a positive order and a wide ball, Arb can fall back on a quadrature that takes half a second."""
    if not _has_real_bessel(order, x):
        return UNKNOWN
    total, n = order.total and x.total, exact_integer(order)
    if n is not None:  # Even in the order, and with the order's parity in x.
        return (x if n % 2 else abs(x)).increasing(lambda end: _whole_besseli(abs(n), end)).with_total(total)
    if order.hi < 0 and (direct := _by_balls(lambda v, z: z.bessel_i(v), order, x)).is_bounded:
        return direct
    if order.lo < 0:  # DLMF 10.27.2
        pi = Interval.of(arb.pi())
        weight = sin(pi * maximum(-order, Interval.of(0))) * Interval.of(2) / pi
        return besseli(abs(order), x) + weight * besselk(order, x)
    # Increasing in x and decreasing in the order (DLMF 10.37).
    return Interval.between(x.lo.bessel_i(order.hi), x.hi.bessel_i(order.lo), total).clamped(ZERO, INFINITY)


def besselk(order: Interval, x: Interval) -> Interval:
    x, order = restricted(x, ZERO, is_open=True), abs(order)
    # Decreasing in x, and even and then increasing in the order (DLMF 10.37).
    image = Interval.between(x.hi.bessel_k(order.lo), x.lo.bessel_k(order.hi), order.total and x.total)
    return image.clamped(ZERO, INFINITY)


def zeta(x: Interval) -> Interval:
    if x.is_point and x.lo == 1:
        raise UndefinedError("the pole of zeta")
    if x.lo < 1:
        return _by_balls(arb.zeta, x) if x.hi < 1 else UNKNOWN
    x = restricted(x, ONE, is_open=True)
    return x.decreasing(lambda end: end.zeta() if end.is_finite() else ONE).clamped(ONE, INFINITY)


def lambert_w(x: Interval) -> Interval:
    branch_point = -1 / arb.const_e()
    inside = restricted(x, branch_point.lower()).with_total(x.total and x.lo >= branch_point)
    return inside.increasing(lambda end: end.lambertw() if end.is_finite() else end).clamped(-ONE, INFINITY)


SPECIAL: dict[str, Callable[..., Interval]] = {
    "gamma": gamma,
    "factorial": lambda x: gamma(x + _UNIT),
    "loggamma": loggamma,
    "polygamma": polygamma,
    "binomial": binomial,
    "besselj": besselj,
    "besseli": besseli,
    "besselk": besselk,
    "zeta": zeta,
    "LambertW": lambert_w,
}
