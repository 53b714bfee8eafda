"""Enclosures of sums, products, integrals and derivatives, in bounded work.

Accuracy and work rise with the precision: about 30 bits at a precision of 64, 48 at 128, and 80 less beyond that.
"""

from contextlib import suppress
from functools import lru_cache
from math import ceil, factorial, floor

from ....theory.terms.definedness import domain
from ....theory.terms.relation import Relation
from ....theory.terms.term import (
    BINDERS,
    Term,
    add,
    binders_in,
    fresh_name,
    mul,
    rebuild,
    replace,
    substitute,
    subterms,
    sym,
)
from ..arb import Ball, arb, current_precision, fmpz, precision
from ..enclosure import BINDER_RANGES, Box, enclose
from ..interval import UNKNOWN, Interval, UndefinedError
from ..taylor import taylor_coefficients
from .quadrature import Integrand
from .ray_expansion import Expander
from .ray_series import CONSTANT, NoExpansionError, Ray
from .summation import enclose_sum, rough_sum
from .tails import width
from .work import INTERVAL_FACTOR, OutOfWorkError, allowance, cost, is_counting, spend

_MAX_UNROLLED = 64
_MAX_WORK = 600_000
_CLOSE = 2**24
_End = tuple[fmpz, fmpz] | float
_LEAST_ACCURACY, _UNBOUNDED_ACCURACY, _FINE_ACCURACY = 30, 4, 20
_GUARD_BITS, _BITS_BEYOND_PARAMETERS = 80, 5
_WORK_PER_SQUARED_BIT, _BITS_PER_UNIT, _ROUGH_THRIFT = 20, 500, 8


def _written_out(node: Term) -> Term | None:
    """A short sum or product with numbers as limits, term by term."""
    first, last = node.args[2].value, node.args[-1].value
    if node.op not in ("Sum", "Product") or first is None or last is None or last - first >= _MAX_UNROLLED:
        return None
    parts = (substitute(node.args[0], {node.args[1].name: k}) for k in range(ceil(first), floor(last) + 1))
    return add(*parts) if node.op == "Sum" else mul(*parts)


def _unrolled(term: Term) -> Term:
    if term.op in BINDERS:
        return _written_out(term) or term
    return rebuild(term, map(_unrolled, term.args))


def _accuracy(box: Box) -> int:
    """No more bits than the parameters have."""
    bits = max(_LEAST_ACCURACY, current_precision() - _GUARD_BITS)
    for x in box.values():
        if not x.is_bounded:
            return _UNBOUNDED_ACCURACY
        if not x.is_point:
            known = (abs(x).hi / width(x)).log() / arb(2).log()
            bits = min(bits, _BITS_BEYOND_PARAMETERS + int(float(known.mid())))
    return bits


def _function_of(body: Term, variable: Term, box: Box) -> Integrand:
    """The body in a variable that no limit mentions, with the binders that do not depend on it as parameters."""
    name = fresh_name(variable.name, box)
    body = _unrolled(substitute(body, {variable.name: sym(name)}))
    accuracy, box = _accuracy(box), dict(box)
    for node in [node for node in binders_in(body) if name not in node.free]:
        with suppress(UndefinedError):
            value = enclose(node, box)
            if value.total:
                parameter = fresh_name("p", {name, *box})
                box[parameter], body = value, replace(body, {node: sym(parameter)})
    return Integrand(body, name, box, accuracy)


def _leaves_domain(term: Term, expand: Expander) -> bool:
    """Whether one of its operations is undefined all along the ray."""

    def fails(fact: Relation) -> bool:
        with suppress(NoExpansionError):
            return expand(fact.gap).sign not in fact.signs | {0}
        return False

    nodes = (node for node in subterms(term) if node.free and node.op not in BINDERS)
    return any(all(any(map(fails, way)) for way in domain(node)) for node in nodes)


def _one_sided(f: Integrand, point: Term, way: int) -> Interval:
    """The limit of the difference quotient from one side."""
    t, expand = sym(f.name), Expander(Ray(_CLOSE, 4), f.name, f.box)
    beside = substitute(f.body, {f.name: point + way / t})
    try:
        found = expand((beside - substitute(f.body, {f.name: point})) * t * way)
    except NoExpansionError:
        if _leaves_domain(beside, expand):
            raise UndefinedError("it has no values on one side") from None
        return UNKNOWN
    if found.sign and not found.rate and found.envelope[0] > CONSTANT:
        raise UndefinedError("the difference quotient is unbounded")
    flat = found.as_remainder({}, found.beneath(CONSTANT)) if found.rate else found
    if flat is None or flat.envelope[0] > CONSTANT or (flat.rest and flat.rest[0] >= CONSTANT):
        return UNKNOWN
    return Interval.of(arb(flat.terms.get(CONSTANT, 0)))


def _derivative(node: Term, box: Box) -> Interval:
    body, variable, point = node.args
    order = 1
    while body.op == "Derivative" and body.args[1:] == (variable, variable):
        body, order = body.args[0], order + 1
    f, x = _function_of(body, variable, box), enclose(point, box)
    f.over(x)  # It raises where the body is undefined.
    spend(INTERVAL_FACTOR * order * cost(body))
    values = {name: y.ball for name, y in f.box.items()} | {f.name: [x.ball, 1]}
    smooth = Interval.of(taylor_coefficients(f.body, values, order + 1)[order] * factorial(order))
    if smooth.total and x.is_bounded:
        return smooth.with_total(x.total)
    if order > 1 or not all(y.is_point for y in box.values()):
        return UNKNOWN
    left, right = _one_sided(f, point, -1), _one_sided(f, point, 1)
    if left.hi < right.lo or right.hi < left.lo:
        raise UndefinedError("the one-sided derivatives differ")
    return left.clamped(right.lo, right.hi).with_total(left.is_point and right.is_point and x.total)


def _enclosed(node: Term, box: Box) -> Interval:
    if node.op == "Derivative":
        return _derivative(node, box)
    f = _function_of(node.args[0], node.args[1], box)
    if node.op == "Integral":
        return f.between(node.args[2], node.args[3])
    return enclose_sum(f, node.args[2], node.args[3], node.op == "Product")


def _roughly(node: Term, box: Box) -> Interval:
    f = Integrand(node.args[0], node.args[1].name, box, 0)
    if node.op == "Integral":
        return f.roughly(*node.args[2:])
    return UNKNOWN if node.op == "Derivative" else rough_sum(f, node.args[2], node.args[3], node.op == "Product")


@lru_cache(maxsize=2048)
def _outermost(node: Term, ends: tuple[tuple[str, _End, _End], ...], bits: int) -> Interval | None:
    """None where it is undefined."""
    box = {name: Interval(arb(lo), arb(hi)) for name, lo, hi in ends}
    work = min(bits * bits * _WORK_PER_SQUARED_BIT, _MAX_WORK) // max(1, bits // _BITS_PER_UNIT)
    work //= 1 if _accuracy(box) > _FINE_ACCURACY else _ROUGH_THRIFT
    with precision(max(bits, _GUARD_BITS)):
        for method, units in ((_enclosed, work), (_roughly, work // _ROUGH_THRIFT)):
            try:
                with allowance(units):
                    return method(node, box)
            except OutOfWorkError:
                continue
            except UndefinedError:
                return None
    return UNKNOWN


def _encoded(end: Ball) -> _End:
    """Hashable, and equal only for equal numbers."""
    return end.man_exp() if end.is_finite() else float(end)


def _enclose_binder(node: Term, box: Box) -> Interval:
    box = {name: box[name] for name in sorted(node.free)}
    if node.free and is_counting():  # An inner binder shares the work of the outer one.
        value = _enclosed(node, {name: x.with_total(True) for name, x in box.items()})
    else:
        ends = tuple((name, _encoded(x.lo), _encoded(x.hi)) for name, x in box.items())
        value = _outermost(node, ends, current_precision())
    if value is None:
        raise UndefinedError(f"{node.op} has no value")
    return value.with_total(value.total and all(x.total for x in box.values()))


BINDER_RANGES.update(dict.fromkeys(BINDERS, _enclose_binder))
