"""Discrete primitives: a function F with F(k) - F(k - 1) equal to a given term."""

from functools import lru_cache
from math import factorial

from ....theory.terms.term import ONE, ZERO, Term, add, call, mul
from ...kernel.normal.context import Context
from ...kernel.normal.polynomial import form_term
from ..toolkit.coefficients import coefficients, natural, shape_of, slope, summands
from ..toolkit.integration.partial_fractions import partial_fractions
from .hypergeometric import gosper, rational_part, shifted, term_ratio

_MAX_LAG = 3


def _hypergeometric(rational: Term, rest: Term, x: Term, context: Context) -> Term | None:
    ratio = term_ratio(rest, x, context)
    found = ratio and gosper(ratio, rational, False, x, context)
    return found and found[0] * rest


def _wave(factor: Term, wave: Term, x: Term, context: Context) -> Term | None:
    rate = slope(wave.args[0], x, context) if wave.op in ("sin", "cos") and x.name not in factor.free else None
    if rate is None:
        return None
    angle = wave.args[0] + rate / 2
    return factor * (call("sin", angle) if wave.op == "cos" else -call("cos", angle)) / (2 * call("sin", rate / 2))


def _by_gamma(function: Term, x: Term, context: Context) -> Term | None:
    """For a logarithm or a negative power of a linear function, by the recurrence of the gamma function."""
    shape = shape_of(function, x, context)
    if len(shape.powers) != 1 or shape.rates or shape.step is not ONE:
        return None
    ((base, exponent),) = shape.powers.items()
    is_logarithm = base.op == "log" and exponent is ONE
    line = coefficients(base.args[0] if is_logarithm else base, x, context)
    if not line or len(line) != 2 or not (is_logarithm or natural(-exponent)):
        return None
    way = -1 if 1 not in context.signs(x + line[0] / line[1]) else 1
    z, size = way * (x + line[0] / line[1]) + int(way == 1), way * line[1]
    if is_logarithm:
        return shape.constant * (way * call("loggamma", z) + x * call("log", size))
    m = natural(-exponent) - 1
    return shape.constant * way * (-1) ** m * call("polygamma", m, z) / (factorial(m) * size ** (m + 1))


def _cancelling(parts: list[Term], x: Term, context: Context) -> tuple[list[Term], list[Term]]:
    """A primitive of the pairs that are u(x) - u(x - lag), and the parts that are left."""
    for u in parts:
        for lag in range(1, _MAX_LAG + 1):
            earlier = context.normal.simplified(-shifted(u, x, -lag))
            if earlier in parts:
                found, left = _cancelling([part for part in parts if part not in (u, earlier)], x, context)
                return [*found, *(shifted(u, x, -j) for j in range(lag))], left
    return [], parts


@lru_cache(maxsize=1024)
def discrete_primitive(body: Term, x: Term, context: Context, special: bool = False) -> Term | None:
    """With `special`, it may hold gamma functions that the body does not."""
    normal = context.normal
    if normal.simplified(body) is ZERO:
        return ZERO
    if whole := _hypergeometric(*rational_part(body, x, context), x, context):
        return normal.simplified(whole)
    groups: dict[Term, list[Term]] = {}
    for factor, function in summands(body, x, context):
        rational, rest = rational_part(factor * function, x, context)
        groups.setdefault(rest, []).append(rational)
    found, left = [], []
    for rest, rationals in groups.items():
        rational = normal.simplified(add(*rationals))
        if own := _hypergeometric(rational, rest, x, context) or _wave(rational, rest, x, context):
            found.append(own)
        elif rest is ONE:
            left += partial_fractions(rational, x, context) or [rational]
        else:
            left += map(form_term, normal.terms(normal.form(mul(rational, rest))))
    pairs, left = _cancelling(left, x, context)
    others = [
        _hypergeometric(*rational_part(part, x, context), x, context)
        or (_by_gamma(part, x, context) if special else None)
        for part in left
    ]
    return add(*found, *pairs, *filter(None, others)) if all(others) else None
