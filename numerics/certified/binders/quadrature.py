"""Enclosures of integrals: Arb's Gauss-Legendre quadrature where the integrand is bounded, and tails elsewhere."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from ....theory.terms.term import MINUS_OO, OO, Term, call, is_infinite, num, substitute, sym
from ..arb import INFINITY, Ball, acb, arb, fraction
from ..enclosure import Box, enclose
from ..interval import UNKNOWN, Interval, UndefinedError
from ..program import compiled
from .holomorphic import complex_arithmetic, quadrature
from .ray_series import NOTHING, UP_TO_ONE
from .tails import Tail, width
from .work import INTERVAL_FACTOR, cost, spend, work_left

_MAX_BREAKS = 6
_SCAN_DEPTH = 36
_ROUGH_DEPTH = 3
_MIN_QUADRATURE_BITS = 8
_MAX_QUADRATURE_BITS = 400  # Beyond this, finding the nodes takes longer than using them.
_SIZE_SAMPLES = 7
_SAMPLE_OFFSET = 0.4  # Off the middle, where zeros and poles like to be.
_DENOMINATORS = (1, 12, 1000, 10**6)
_SLIVER, _FARTHEST_CUT, _WIDE_RATIO = 2**-500, 2**2000, 8


class _SingularityError(ArithmeticError):
    def __init__(self, place: Interval) -> None:
        self.place = place


def limit_range(limit: Term, box: Box) -> Interval:
    end = INFINITY if limit is OO else -INFINITY
    return Interval(end, end) if is_infinite(limit) else enclose(limit, box)


def _simplest(place: Interval) -> Fraction | None:
    middle = fraction(place.ball.mid())
    candidates = (middle.limit_denominator(bound) for bound in _DENOMINATORS)
    return next((x for x in candidates if fraction(place.lo) <= x <= fraction(place.hi)), None)


@dataclass(frozen=True)
class Integrand:
    """`body` as a function of `name`, to be integrated to about `accuracy` bits for all parameters in `box`."""

    body: Term
    name: str
    box: Box
    accuracy: int

    def over(self, x: Interval) -> Interval:
        spend(INTERVAL_FACTOR * cost(self.body))
        return enclose(self.body, {**self.box, self.name: x})

    def over_or_unknown(self, x: Interval) -> Interval:
        """For a range that the integral need not visit."""
        with suppress(UndefinedError):
            return self.over(x)
        return UNKNOWN

    def _is_analytic_at(self, x: Interval) -> bool:
        spend(2 * cost(self.body))
        values = {name: acb(y.ball) for name, y in self.box.items()} | {self.name: acb(x.ball + arb(0, _SLIVER))}
        return compiled((self.body,), complex_arithmetic(True))(values)[0].is_finite()

    def changed(self, image: Term, slope: Term) -> "Integrand":
        return replace(self, body=substitute(self.body, {self.name: image}) * slope)

    def gauss(self, a: Ball, b: Ball, size: Ball) -> Interval:
        """Right wherever the real integral exists. `size` is that of the result which this is part of."""
        programs = [compiled((self.body,), complex_arithmetic(analytic)) for analytic in (False, True)]
        values, price = {name: acb(x.ball) for name, x in self.box.items()}, 2 * cost(self.body)

        def integrand(z: acb, analytic: bool) -> acb:
            spend(price)
            values[self.name] = z
            return programs[analytic](values)[0]

        for j in range(_SIZE_SAMPLES):
            place = acb(a + (b - a) * (j + _SAMPLE_OFFSET) / _SIZE_SAMPLES)
            sample = abs(integrand(place, False)) * (b - a) / _SIZE_SAMPLES
            size = max(size, sample.upper()) if sample.is_finite() else size
        goal, limit = arb(2) ** -min(self.accuracy, _MAX_QUADRATURE_BITS), max(work_left() // (2 * price), 1)
        options = {"eval_limit": limit, "depth_limit": limit, "use_heap": True}
        return Interval.of(quadrature(integrand, a, b, rel_tol=goal, abs_tol=goal * size, **options).real)

    def far(self, a: int, b: int, size: Ball) -> Interval:
        """Between positive numbers, where the integrand is known to be defined."""
        if b <= _WIDE_RATIO * a:
            return self.gauss(arb(a), arb(b), size)
        t = call("exp", sym(self.name))
        return self.changed(t, t).gauss(arb(a).log(), arb(b).log(), size)

    def _riemann(self, a: Ball, b: Ball, least: int, depth: int) -> Interval:
        """Bisect at least `least` times, and up to `depth` times until the integrand is defined and bounded."""
        if least <= 0:
            values = self.over(Interval(a, b))
            if values.total and values.is_bounded:
                return values * Interval.of(b - a)
        middle = ((a + b) / 2).mid()
        if depth == 0 or not a < middle < b:
            raise _SingularityError(Interval(a, b))
        return self._riemann(a, middle, least - 1, depth - 1) + self._riemann(middle, b, least - 1, depth - 1)

    def _proper(self, low: Interval, high: Interval, breaks: int) -> Interval:
        """For bounded ends with low.hi < high.lo."""
        a, b, rough = low.hi, high.lo, self.accuracy < _MIN_QUADRATURE_BITS
        total = NOTHING
        for end in (low, high):
            if not end.is_point:
                total += self._on_hull(end) * Interval.of(width(end)) * UP_TO_ONE
        try:
            coarse = self._riemann(a, b, _ROUGH_DEPTH if rough else 0, min(2 * self.accuracy, _SCAN_DEPTH))
        except _SingularityError as error:
            point = _simplest(error.place)
            if breaks and not rough and point is not None and fraction(a) < point < fraction(b):
                halves = (num(fraction(a)), num(point)), (num(point), num(fraction(b)))
                return sum((self.between(*ends, breaks - 1) for ends in halves), total)
            coarse = self.over(Interval(a, b)).with_total(False) * Interval.of(b - a)
            rough = rough or not coarse.is_bounded
        fine = UNKNOWN if rough else self.gauss(a, b, arb(0))
        return total + coarse.clamped(fine.lo, fine.hi)

    def _on_hull(self, x: Interval) -> Interval:
        values = self.over_or_unknown(x)
        return values.with_total(values.total and values.is_bounded)

    def _end(self, end: Term, way: int, low: Interval, high: Interval) -> "tuple[Term, Tail, Integrand] | None":
        """For an improper end, which lies on the side `way`: where to cut it off, and the part beyond as a tail."""
        t = sym(self.name)
        if is_infinite(end):
            other = abs(low if way == 1 else high).hi
            least, stretched = 2 * other if other.is_finite() else arb(0), self.changed(way * t, num(1))
        elif self._is_analytic_at(high if way == 1 else low):
            return None
        else:
            least, stretched = 4 / (high.lo - low.hi), self.changed(end - way / t, 1 / t**2)
        if not least < _FARTHEST_CUT:
            return None
        start = 1 << int(fraction(least.upper())).bit_length()
        tail = Tail(stretched.body, self.name, self.box, start, self.accuracy, discrete=False)
        cut = num(way * tail.start) if is_infinite(end) else end - Fraction(way, tail.start)
        return (cut, tail, stretched) if tail.value.total else None

    def between(self, lower: Term, upper: Term, breaks: int = _MAX_BREAKS) -> Interval:
        """The limits must not mention `name`."""
        low, high = limit_range(lower, self.box), limit_range(upper, self.box)
        defined = Interval.of(0).with_total(low.total and high.total)
        if low.lo > high.hi:
            return -self.between(upper, lower, breaks)
        if lower is upper or (low.is_point and high.is_point and low.lo == high.lo):
            return defined
        vague = any(not x.is_bounded and not is_infinite(limit) for x, limit in ((low, lower), (high, upper)))
        if vague or not low.hi < high.lo:
            return self.roughly(lower, upper)
        ends = self._end(lower, -1, low, high), self._end(upper, 1, low, high)
        cuts = [end[0] if end else limit for end, limit in zip(ends, (lower, upper), strict=True)]
        low, high = (limit_range(cut, self.box) for cut in cuts)
        if any(map(is_infinite, cuts)) or not low.hi < high.lo:
            return self.roughly(lower, upper)
        total = self._proper(low, high, breaks)
        for _, tail, stretched in filter(None, ends):
            total += tail.refined(total, stretched.far) if self.accuracy >= _MIN_QUADRATURE_BITS else tail.value
        return total + defined

    def roughly(self, lower: Term, upper: Term) -> Interval:
        """The length of the range times the range of the integrand."""
        low, high = limit_range(lower, self.box), limit_range(upper, self.box)
        if lower is OO or upper is MINUS_OO:
            return -self.roughly(upper, lower)
        improper = is_infinite(lower) or is_infinite(upper)
        return self._on_hull(low.hull(high)) * (Interval(arb(0), INFINITY, False) if improper else high - low)
