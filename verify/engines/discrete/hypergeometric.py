"""Hypergeometric terms, and Gosper's algorithm with a parameter, as in Petkovsek, Wilf and Zeilberger's A = B.

The kernel's normal form serves as the field of coefficients. Nothing here is trusted.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from ....theory.terms.term import ONE, ZERO, Term, add, call, mul, substitute
from ...kernel.normal.context import Context
from ...kernel.normal.polynomial import form_term, ordered
from ..toolkit.coefficients import coefficients, whole_number

_MAX_DEGREE = 14


def shifted(term: Term, x: Term, by: Term | int = 1) -> Term:
    return substitute(term, {x.name: x + by})


def rational_part(term: Term, x: Term, context: Context) -> tuple[Term, Term]:
    """The factor that is a rational function of x, constants included, and the rest."""
    rational, rest = context.normal.form(term).split(
        lambda base, n: x.name in base.free and (n.denominator > 1 or not coefficients(base, x, context))
    )
    return form_term(rational), form_term(rest)


def _quotient(term: Term, x: Term, context: Context) -> Term:
    """term(x + 1)/term(x), taken formally: whatever the signs of bases, and wherever the poles are."""
    if x.name not in term.free:
        return ONE
    args, last = term.args, term.args[-1] if term.args else term
    change = context.normal.simplified(shifted(last, x) - last)
    match term.op:
        case "mul" | "neg":
            return mul(*(_quotient(arg, x, context) for arg in args))
        case "div":
            return _quotient(args[0], x, context) / _quotient(last, x, context)
        case "pow" if x.name not in args[0].free:
            return args[0] ** change
        case "pow" if last.value is not None:
            return _quotient(args[0], x, context) ** last
        case "binomial":
            gammas = call("gamma", args[0] + 1) / call("gamma", last + 1) / call("gamma", args[0] - last + 1)
            return _quotient(gammas, x, context)
        case "gamma" | "factorial" if (step := whole_number(change, context)) is not None:
            z = last + int(term.op == "factorial")
            return mul(*(z + j for j in range(step))) / mul(*(z + j for j in range(step, 0)))
    return shifted(term, x) / term


@lru_cache(maxsize=1024)
def term_ratio(term: Term, x: Term, context: Context) -> Term | None:
    """term(x + 1)/term(x), if that is a rational function of x."""
    ratio, rest = rational_part(_quotient(term, x, context), x, context)
    return ratio if rest is ONE and ratio is not ZERO else None


def _factors(term: Term, x: Term, context: Context) -> Counter[Term]:
    powers = ordered(context.normal.form(term).powers)
    return Counter({base: int(n) for base, n in powers if x.name in base.free})


def _distance(p: Term, q: Term, x: Term, context: Context) -> int | None:
    """The h >= 0 for which p(x) is a multiple of q(x + h)."""
    a, b = coefficients(p, x, context) or [], coefficients(q, x, context) or []
    if len(a) != len(b) or len(a) < 2:
        return None
    h = whole_number((a[-2] / a[-1] - b[-2] / b[-1]) / (len(a) - 1), context)
    if h is None or h < 0 or x.name in context.normal.simplified(p / shifted(q, x, h)).free:
        return None
    return h


def _gosper_form(ratio: Term, x: Term, context: Context) -> tuple[Term, Term, Term]:
    """Polynomials with ratio = a(x)/b(x) * c(x + 1)/c(x), where no factor of a is a forward shift of one of b."""
    factors = _factors(ratio, x, context)
    bottom, c = list((-factors).elements()), ONE
    for p in factors.elements():
        distances = {q: h for q in bottom if (h := _distance(p, q, x, context)) is not None}
        if distances:
            q = min(distances, key=distances.__getitem__)
            bottom.remove(q)
            c = mul(c, *(shifted(q, x, j) for j in range(distances[q])))
    b = mul(*bottom)
    return context.normal.simplified(ratio * b * c / shifted(c, x)), b, c


def _degree(a: list[Term], b: list[Term], right: int, context: Context) -> int:
    """A bound on the degree of y in a(x)*y(x + 1) - b(x)*y(x) = a polynomial with `right` coefficients."""
    if len(a) != len(b) or context.normal.simplified(a[-1] - b[-1]) is not ZERO:
        return right - max(len(a), len(b))
    special = whole_number((b[-2] - a[-2]) / a[-1], context) if len(a) > 1 else None
    return max(right - len(a) + 1, special or 0)


def _solve(columns: Sequence[list[Term]], context: Context) -> list[Term] | None:
    """Multiples of the other columns that add up to the last one. Earlier columns are preferred."""
    simplified, height = context.normal.simplified, max(map(len, columns))
    rows = [[column[i] if i < len(column) else ZERO for column in columns] for i in range(height)]
    pivots: dict[int, list[Term]] = {}
    for j in range(len(columns) - 1):
        row = min((row for row in rows if row[j] is not ZERO), key=lambda row: row[j].size, default=None)
        if row is None:
            continue
        rows.remove(row)
        unit = [simplified(entry / row[j]) for entry in row]
        for other in (other for other in (*rows, *pivots.values()) if other[j] is not ZERO):
            other[:] = [simplified(entry - other[j] * own) for entry, own in zip(other, unit, strict=True)]
        pivots[j] = unit
    if any(row[-1] is not ZERO for row in rows):
        return None
    return [pivots[j][-1] if j in pivots else ZERO for j in range(len(columns) - 1)]


@lru_cache(maxsize=1024)
def gosper(ratio: Term, wanted: Term, spare: bool, x: Term, context: Context) -> tuple[Term, Term] | None:
    """For a term t with that ratio, a rational R and a constant c with wanted*t = c*t + (R*t)(x) - (R*t)(x - 1).

    `wanted` is a rational function of x. The constant is 0 unless one is to `spare`.
    """
    simplified = context.normal.simplified
    denominator = mul(*(-_factors(wanted, x, context)).elements())
    a, b, c = _gosper_form(simplified(ratio * denominator / shifted(denominator, x)), x, context)
    b = shifted(b, x, -1)
    polynomials = [coefficients(simplified(p), x, context) for p in (a, b, c * denominator, c * denominator * wanted)]
    if not all(polynomials):
        return None
    top, bottom, unit, right = (polynomial or [] for polynomial in polynomials)
    degree = _degree(top, bottom, max(len(right), len(unit) if spare else 0), context)
    if degree > _MAX_DEGREE:
        return None
    images = (simplified(a * (x + 1) ** j - b * x**j) for j in range(degree + 1))
    columns = [[] if image is ZERO else coefficients(image, x, context) or [] for image in images]
    solution = _solve([*columns, unit if spare else [], right], context)
    if solution is None:
        return None
    y = add(*(coefficient * (x + 1) ** j for j, coefficient in enumerate(solution[:-1])))
    return simplified(a * y / (c * denominator)), solution[-1]
