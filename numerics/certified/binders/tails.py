"""The sum or the integral of a term over a ray, from its expansion."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import pairwise

from gmpy2 import mpq

from ....theory.terms.term import ONE, PI, Term, call
from ..arb import INFINITY, Ball, acb, arb, current_precision, precision
from ..enclosure import Box
from ..interval import UNKNOWN, Interval, UndefinedError
from .ray_expansion import Expander, is_whole
from .ray_series import (
    CONSTANT,
    LINEAR,
    LOGARITHMIC,
    NOTHING,
    Expansion,
    NoExpansionError,
    Order,
    Rate,
    Ray,
    gathered,
    real,
)
from .work import OutOfWorkError, spend, work_left

# An amplitude times exp(i * an integer combination of angles), and its complex weight.
Waves = dict[tuple[Term, frozenset[tuple[Term, int]]], complex]

_DOUBLINGS = (0, 1, 2, 3, 5, 7, 9, 13, 21, 29, 61, 125, 253, 509, 1021, 2045, 4093)
_SEARCHED_RAYS = 11
_LEAST_DIVERGENT: Order = (mpq(-1), mpq(-1))  # 1/(t*log(t))
_MAX_WAVES = 600
_MAX_WAVE_POWER = 12
LEAST_START, _MAX_ZETA = 8, 100
_MAX_RAY_TERMS, _BITS_PER_RAY_TERM, _BITS_PER_DIFFERENCE = 12, 24, 6
_GUARD_BITS, _MAX_CANCELLED_BITS = 64, 600
_MONOMIAL_WORK, _WAVE_WORK, _WAVE_PRODUCT_WORK, _AFFORDABLE_SPENDING = 60, 250, 10, 5 / 4


class DivergentError(UndefinedError):
    pass


def width(x: Interval) -> Ball:
    return (x.hi - x.lo).upper() if x.is_bounded else INFINITY


def around_zero(size: Ball) -> Interval:
    return Interval.between(-size, size, size.is_finite())


def _pure_power(rate: Rate, order: Order) -> Ball | None:
    """The s for which a monomial is t^-s."""
    return -(real(order[0]) + rate.get(LOGARITHMIC, 0)) if not order[1] and rate.keys() <= {LOGARITHMIC} else None


def _monomial_tail(ray: Ray, rate: Rate, order: Order, discrete: bool) -> Interval:
    spend(_MONOMIAL_WORK)
    s, first = _pure_power(rate, order), ray.value(rate, order)
    if discrete and s is not None and 1 < s < _MAX_ZETA:
        return Interval.of(s.zeta(ray.start))
    if not rate and order[0] == -1 and order[1] < -1:
        area = Interval.of(first * ray.start * ray.log / -real(order[1] + 1))
    elif (p := _pure_power(rate, (order[0], CONSTANT[1]))) is not None and p > 1 and order[1]:  # DLMF 8.19.3
        q = real(order[1])
        area = Interval.of(ray.log ** (q + 1) * ((p - 1) * ray.log).expint(-q))
        area = area if not discrete or ray.slope(rate, order).hi <= 0 else UNKNOWN
    else:  # The monomial lies between two powers of t that agree with it at the start.
        excess = -ray.slope(rate, order) - Interval.of(1)
        area = Interval.of(first * ray.start) / excess if excess.lo > 0 else UNKNOWN
    return area + Interval.between(arb(0), first) if discrete else area  # The integral test.


def _steady_tail(f: Expansion, discrete: bool) -> Interval:
    ray, (order, _) = f.ray, f.envelope
    if f.sign and (ray.slope(f.rate, order).lo >= -1 or (not f.rate and order >= _LEAST_DIVERGENT)):
        raise DivergentError("it diverges")
    parts = [(own, Interval.of(arb(c))) for own, c in f.terms.items()] + f.slacks
    if not f.rate.keys() <= {LOGARITHMIC}:
        parts = [f.envelope]
    return sum((c * _monomial_tail(ray, f.rate, own, discrete) for own, c in parts), NOTHING)


def _summed_by_parts(s: Ball, z: acb, start: int) -> acb:
    """The sum of z^(k - start) / k^s from `start` on, for |z| = 1. Each difference of k^-s keeps one sign."""
    values = [arb(start + j) ** -s for j in range(current_precision() // _BITS_PER_DIFFERENCE)]
    weight, total, best = 1 / (1 - z), acb(0), acb(arb.nan())
    while values:
        error = arb(0, (2 * abs(weight * values[0])).upper())
        candidate = total + acb(error, error)
        best = best if best.is_finite() and best.rad() < candidate.rad() else candidate
        total, weight = total + weight * values[0], weight * z / (1 - z)
        values = [b - a for a, b in pairwise(values)]
    return best


def _wave_tail(f: Expansion, weight: acb, frequency: Ball, power: Ball, discrete: bool) -> Interval:
    """For the real part of weight * f(t) * exp(i*frequency*t^power)."""
    ray, start = f.ray, arb(f.ray.start) ** power
    turn, z = acb(0, frequency * start).exp(), acb(0, frequency).exp()
    reach = 2 / abs(1 - z if discrete else frequency)  # Bounds every partial sum or integral of the wave alone.
    # In the variable u = t^power, a monomial is divided by power*t^(power - 1).
    growing = ray.slope(f.rate, f.envelope[0]).lo >= power - 1
    if f.sign and growing and (abs((weight * turn).real) > 0 if discrete else abs(weight * frequency) > 0):
        raise DivergentError("it oscillates without dying down")
    total = NOTHING
    for order, c in f.terms.items():
        spend(_WAVE_WORK)
        s = _pure_power(f.rate, order)
        if not reach.is_finite() or not _fades(ray, f.rate, order, power):
            total += around_zero(abs(weight * c)) * _monomial_tail(ray, f.rate, order, discrete)
        elif s is None:  # Dirichlet's test.
            total += around_zero(abs(weight * c) * reach * ray.value(f.rate, order) * ray.start / (power * start))
        elif discrete:
            total += Interval.of((weight * c * turn * _summed_by_parts(s, z, ray.start)).real)
        else:  # DLMF 8.19.3
            s = 1 + (s - 1) / power
            total += Interval.of((weight * c * start ** (1 - s) * acb(0, -frequency * start).expint(s) / power).real)
    for order, slack in f.slacks:
        total += around_zero(abs(weight)) * slack * _monomial_tail(ray, f.rate, order, discrete)
    return total


def _fades(ray: Ray, rate: Rate, order: Order, power: Ball) -> bool:
    """Whether the monomial over t^(power - 1) decreases to zero."""
    return ray.slope(rate, order).hi < power - 1 or (power == 1 and not rate and order[0] == 0 and order[1] < 0)


def _is_angle(term: Term, expand: Expander) -> bool:
    """Whether it is a*t^p + b for a positive p, which must be 1 in a sum."""
    angle = expand(term)
    orders = [order for order in angle.terms if order != CONSTANT]
    simple = len(orders) == 1 and not angle.rate and angle.rest is None
    return simple and (orders[0] == LINEAR or (not expand.discrete and orders[0][0] > 0 and not orders[0][1]))


def _wave_sum(*parts: Waves) -> Waves:
    total: Waves = {}
    for key, weight in (item for part in parts for item in part.items()):
        total[key] = total.get(key, 0) + weight
    spend(4 * len(total))
    parts_of_weights = (x for weight in total.values() for x in (weight.real, weight.imag))
    # Floats multiply and add numbers of so few bits exactly.
    if len(total) > _MAX_WAVES or any(abs(x) > 2**6 or x * 2**14 % 1 for x in parts_of_weights):
        raise NoExpansionError
    return total


def _wave_product(left: Waves, right: Waves) -> Waves:
    def times(a: Term, angles: frozenset[tuple[Term, int]], weight: complex) -> Iterator[Waves]:
        for (b, others), own in right.items():
            counts = Counter(dict(angles))
            counts.update(dict(others))
            amplitude = b if a is ONE else a if b is ONE else a * b
            yield {(amplitude, frozenset(item for item in counts.items() if item[1])): weight * own}

    spend(_WAVE_PRODUCT_WORK * len(left) * len(right))
    return _wave_sum(*(wave for key, weight in left.items() for wave in times(*key, weight)))


def _waves(term: Term, expand: Expander) -> Waves:
    """The term as a sum of waves, with sines, cosines and alternating signs multiplied out."""
    steady: Waves = {(term, frozenset()): 1}
    if expand.name not in term.free or not term.args:
        return steady
    first, last = term.args[0], term.args[-1]
    if term.op in ("sin", "cos") and _is_angle(first, expand):
        return {(ONE, frozenset({(first, way)})): 0.5 if term.op == "cos" else -0.5j * way for way in (1, -1)}
    if term.op == "pow" and expand.discrete and expand.name in last.free and expand(first).sign == -1:
        if is_whole(expand(last)) and _is_angle(last, expand):
            return {(call("abs", first) ** last, frozenset({(PI * last, 1)})): 1}
        return steady
    match term.op:
        case "add":
            found = _wave_sum(*(_waves(arg, expand) for arg in term.args))
        case "neg":
            found = {key: -weight for key, weight in _waves(first, expand).items()}
        case "mul":
            found = reduce(_wave_product, (_waves(arg, expand) for arg in term.args))
        case "div":
            found = _wave_product(_waves(first, expand), {(1 / last, frozenset()): 1})
        case "pow" if last.value in range(1, _MAX_WAVE_POWER + 1):
            found = reduce(_wave_product, [_waves(first, expand)] * int(last.value or 1))
        case _:
            return steady
    return found if any(angles for _, angles in found) else steady


def _one_wave(amplitude: Term, angles: frozenset[tuple[Term, int]], weight: complex, expand: Expander) -> Interval:
    f = expand(amplitude)
    if not angles:
        return _steady_tail(f.scaled(arb(weight.real)), expand.discrete)
    ordered = sorted(angles, key=lambda item: hash(item[0]))
    angle = gathered((order, c * count) for term, count in ordered for order, c in expand(term).terms.items())
    phased = acb(weight) * acb(0, arb(angle.pop(CONSTANT, 0))).exp()
    if not angle:
        return _steady_tail(f.scaled(phased.real), expand.discrete)
    if len(angle) > 1:
        raise NoExpansionError
    ((order, frequency),) = angle.items()
    return _wave_tail(f, phased, arb(frequency), real(order[0]), expand.discrete)


def _oscillating_tail(term: Term, expand: Expander) -> Interval:
    waves: Waves = {}
    for (amplitude, angles), weight in _waves(term, expand).items():
        mirror = amplitude, frozenset((angle, -count) for angle, count in angles)
        if mirror in waves:  # A wave and its conjugate have the same real part.
            waves[mirror] += weight.conjugate()
        else:
            waves[amplitude, angles] = weight
    if not any(angles for _, angles in waves):
        return UNKNOWN
    total, divergent = NOTHING, []
    for (amplitude, angles), weight in waves.items():
        try:
            total += _one_wave(amplitude, angles, complex(weight), expand)
        except DivergentError as error:
            divergent.append(error)
    if len(divergent) == 1 and total.total:  # Two divergent parts could cancel.
        raise divergent[0]
    return UNKNOWN if divergent else total


def tail(term: Term, name: str, box: Box, start: int, accuracy: int, discrete: bool) -> Interval:
    """The sum or integral over `name` >= `start`. Raises `DivergentError` only if it diverges all over the box."""
    expand = Expander(Ray(start, min(4 + accuracy // _BITS_PER_RAY_TERM, _MAX_RAY_TERMS)), name, box, discrete)
    found = [UNKNOWN]
    with suppress(NoExpansionError):
        found.append(_steady_tail(expand(term), discrete))
        if not expand(term).rate.keys() <= {LOGARITHMIC} and found[-1].total:
            return found[-1]
    with suppress(NoExpansionError):
        found.append(_oscillating_tail(term, expand))
    return min((x for x in found if x.total and x.is_bounded), key=width, default=UNKNOWN)


class Tail:
    """A sum or integral from some `start` >= `least` to infinity; `start` is the first at which it can be bounded."""

    def __init__(self, term: Term, name: str, box: Box, least: int, accuracy: int, discrete: bool) -> None:
        self._from: Callable[[int], Interval] = lambda start: tail(term, name, box, start, accuracy, discrete)
        self._starts = [max(least, LEAST_START) << doublings for doublings in _DOUBLINGS]
        self.accuracy, self.start, self.value = accuracy, 0, UNKNOWN
        for start in self._starts[:_SEARCHED_RAYS]:
            self.start, self.value = start, self._from(start)
            if self.value.total:
                break

    def refined(self, head: Interval, between: Callable[[int, int, Ball], Interval]) -> Interval:
        """The tail, made precise relative to `head`. `between(a, b, size)` covers a <= t < b."""
        best = rest = self.value
        done, reached = NOTHING, self.start
        with suppress(OutOfWorkError):
            for start in (start for start in self._starts if start > self.start):
                size = (abs(head) + abs(done) + Interval.of(abs(rest).lo)).hi
                if width(rest) <= size * arb(2) ** -self.accuracy or 4 * width(rest) < width(head + done):
                    break
                before = work_left()
                with precision(self.accuracy + _GUARD_BITS + min(2 * start.bit_length(), _MAX_CANCELLED_BITS)):
                    done, reached = done + between(reached, start, size), start
                if not done.total or width(done) > width(best):
                    break
                rest = self._from(start)
                best = min(best, done + rest, key=width)
                if before > _AFFORDABLE_SPENDING * work_left():  # Each step costs several times the last.
                    break
        return best
