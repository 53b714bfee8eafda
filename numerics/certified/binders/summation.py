"""Enclosures of sums and products: term by term, by Euler-Maclaurin summation when long, and with tails."""

from contextlib import suppress
from dataclasses import replace
from math import isqrt, prod

from ....theory.terms.term import MINUS_OO, ONE, OO, ZERO, Term, call, substitute, subterms, sym
from ....theory.terms.term import replace as replace_terms
from ..arb import Ball, arb, current_precision, fraction, precision
from ..balls import ball_program
from ..derivative import derivative
from ..interval import UNKNOWN, Interval, UndefinedError
from ..interval_functions import exp
from ..taylor import taylor_coefficients
from .quadrature import Integrand, limit_range
from .ray_series import NOTHING, UNIT
from .tails import LEAST_START, Tail, around_zero, width
from .work import cost, spend

_MAX_DIRECT_TERMS = 2000
_SHORT_BLOCK = 48
_MAX_INDEX = arb(2) ** 2000
_SIZE_SAMPLES = 16
_NARROW, _GUARD_BITS = 2**20, 40
_MAX_DEGREE, _BITS_PER_CORRECTION = 40, 16


def _directly(f: Integrand, indices: range, multiply: bool = False) -> Interval:
    if indices and all(x.is_bounded and width(x) <= abs(x).hi / _NARROW for x in f.box.values()):
        spend(len(indices) * cost(f.body))
        program, values = ball_program(f.body), {name: x.ball for name, x in f.box.items()}
        balls = [program({**values, f.name: arb(k)})[0] for k in indices]
        if all(x.is_finite() for x in balls):
            return Interval.of(prod(balls) if multiply else sum(balls))
    parts = (f.over(Interval.of(k)) for k in indices)
    return prod(parts, start=UNIT) if multiply else sum(parts, NOTHING)


def _coefficients(f: Integrand, x: Ball, length: int) -> list[Ball]:
    spend((4 + length // 2) * cost(f.body))
    return taylor_coefficients(f.body, {name: y.ball for name, y in f.box.items()} | {f.name: [x, 1]}, length)


def _euler_maclaurin(f: Integrand, a: int, b: int, degree: int, size: Ball) -> Interval:
    """The sum over a <= k < b, less the remainder (DLMF 2.10.1)."""
    left, right = _coefficients(f, arb(a), degree), _coefficients(f, arb(b), degree)
    corrections = (arb.bernoulli(j) / j * (right[j - 1] - left[j - 1]) for j in range(2, degree + 1, 2))
    area = f.far(a, b, size) if a > 0 else f.gauss(arb(a), arb(b), size)
    return area + Interval.of(sum(corrections, (left[0] - right[0]) / 2))


def _signs_of(f: Integrand) -> list[Term]:
    """The powers of -1 whose exponents are linear in the index, with an integer slope."""

    def is_linear(exponent: Term) -> bool:
        if not all(node.op in ("add", "mul", "neg", "sym", "num") for node in subterms(exponent)):
            return False
        slope = derivative(exponent, f.name)
        return slope.value is not None and slope.value.denominator == 1

    powers = (node for node in subterms(f.body) if node.op == "pow" and node.args[0].value == -1)
    return [node for node in powers if f.name in node.free and is_linear(node.args[1])]


def _parity_class(f: Integrand, parity: int) -> Integrand:
    body = replace_terms(f.body, {sign: substitute(sign, {f.name: parity}) for sign in _signs_of(f)})
    return replace(f, body=substitute(body, {f.name: 2 * sym(f.name) + parity}))


def finite_sum(f: Integrand, start: int, stop: int, size: Ball = NOTHING.hi) -> Interval:
    """Over start <= k < stop. `size` is that of the result which this is part of."""
    if stop - start <= _MAX_DIRECT_TERMS:
        return _directly(f, range(start, stop))
    if _signs_of(f):
        classes = (finite_sum(_parity_class(f, r), (start + 1 - r) // 2, (stop + 1 - r) // 2, size) for r in (0, 1))
        return sum(classes, NOTHING)
    with precision(max(current_precision(), f.accuracy + _GUARD_BITS + 2 * max(-start, stop).bit_length())):
        return _long_sum(f, start, stop, size)


def _long_sum(f: Integrand, start: int, stop: int, size: Ball) -> Interval:
    """Split into blocks that are short, negligible, or smooth enough for Euler-Maclaurin summation."""
    for j in range(_SIZE_SAMPLES + 1):
        sample = abs(f.over(Interval.of(start + (stop - 1 - start) * j // _SIZE_SAMPLES))).hi
        size = max(size, sample) if sample.is_finite() else size
    degree = min(2 * (2 + f.accuracy // _BITS_PER_CORRECTION), _MAX_DEGREE)
    total, runs, pending = NOTHING, list[list[int]](), [(start, stop)]
    while pending:
        a, b = pending.pop()
        if b - a <= _SHORT_BLOCK:
            total += _directly(f, range(a, b))
            continue
        rough = f.over(Interval(arb(a), arb(b - 1))) * Interval.of(b - a)
        tolerance = max(size, abs(rough).lo, abs(total).lo) * arb(2) ** -f.accuracy
        if rough.total and width(rough) <= tolerance:
            total += rough
            continue
        error = abs(arb.bernoulli(degree) * _coefficients(f, arb(a).union(b), degree + 1)[degree]) * (b - a)
        if error <= tolerance:
            total += around_zero(error)
            runs.append([runs.pop()[0] if runs and runs[-1][1] == a else a, b])
        else:
            middle = isqrt(a * b) if 0 < 4 * a < b else (a + b) // 2 if a * b > 0 or a < 0 else 1
            pending += [(middle, b), (a, middle)]
    return sum((_euler_maclaurin(f, a, b, degree, size) for a, b in runs), total)


def _logarithm(f: Integrand) -> Integrand:
    return replace(f, body=call("log", f.body))


def _finite_product(f: Integrand, start: int, stop: int) -> Interval:
    middle = min(stop, start + _MAX_DIRECT_TERMS)
    head = _directly(f, range(start, middle), multiply=True)
    with suppress(UndefinedError):  # A factor that has no logarithm may well be defined.
        rest = finite_sum(_logarithm(f), middle, stop, UNIT.hi)
        return head * exp(rest) if rest.total else UNKNOWN
    return UNKNOWN


def _series(f: Integrand, start: int, multiply: bool) -> Interval:
    terms = _logarithm(f) if multiply else f
    try:
        tail = Tail(terms.body, f.name, f.box, start + LEAST_START, f.accuracy, discrete=True)
    except UndefinedError:
        if multiply:  # Some call a product that tends to zero divergent, and some do not.
            return UNKNOWN
        raise
    head = _finite_product(f, start, tail.start) if multiply and tail.value.total else UNKNOWN
    if not tail.value.total:
        _directly(f, range(start, start + _SHORT_BLOCK))  # It may meet a pole.
        return UNKNOWN
    head = head if multiply else finite_sum(f, start, tail.start)
    rest = tail.refined(UNIT if multiply else head, lambda a, b, size: finite_sum(terms, a, b, size))
    return head * exp(rest) if multiply else head + rest


def _perhaps(f: Integrand, first: Ball, last: Ball, multiply: bool) -> Interval:
    """Over an unknown, finite subset of the integers from `first` to `last`."""
    if first > last:
        return UNIT if multiply else NOTHING
    count = Interval.between(arb(0), last - first + 1)
    values = (_logarithm(f) if multiply else f).over_or_unknown(Interval(first, last))
    return count * values if not multiply else exp(count * values) if values.total else UNKNOWN


def index_range(limit: Term, f: Integrand, rounding: str) -> Interval:
    return limit_range(limit if limit in (OO, MINUS_OO) else call(rounding, limit), f.box)


def rough_sum(f: Integrand, lower: Term, upper: Term, multiply: bool) -> Interval:
    first, last = index_range(lower, f, "ceiling"), index_range(upper, f, "floor")
    value = _perhaps(f, first.lo, last.hi, multiply)
    return value.with_total(value.total and first.total and last.total and upper is not OO and lower is not MINUS_OO)


def enclose_sum(f: Integrand, lower: Term, upper: Term, multiply: bool) -> Interval:
    """The sum, or the product, over the integers between two limits."""
    combine = Interval.__mul__ if multiply else Interval.__add__
    if lower is MINUS_OO:
        mirrored = replace(f, body=substitute(f.body, {f.name: -sym(f.name)}))
        if upper is OO:
            return combine(enclose_sum(mirrored, ONE, OO, multiply), enclose_sum(f, ZERO, OO, multiply))
        return enclose_sum(mirrored, -upper, OO, multiply)
    first, last = index_range(lower, f, "ceiling"), index_range(upper, f, "floor")
    if not abs(first.hi) < _MAX_INDEX or not (upper is OO or abs(last.lo) < _MAX_INDEX) or first.hi > last.lo:
        return rough_sum(f, lower, upper, multiply)
    start = int(fraction(first.hi))
    value = _perhaps(f, first.lo, arb(start - 1), multiply)
    if upper is OO:
        value = combine(value, _series(f, start, multiply))
    else:
        stop = int(fraction(last.lo)) + 1
        core = _finite_product(f, start, stop) if multiply else finite_sum(f, start, stop)
        value = combine(combine(value, core), _perhaps(f, arb(stop), last.hi, multiply))
    return value.with_total(value.total and first.total and last.total)
