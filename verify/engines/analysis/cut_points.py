"""Closed-form guesses at where a term vanishes. Nothing rests on their being right."""

from collections.abc import Iterator
from contextlib import suppress

from gmpy2 import mpq

from ....theory.terms.term import PI, ZERO, Term, call
from ...kernel.goal import RejectedError
from ...kernel.normal.context import Context
from ...kernel.normal.polynomial import Form, atom, form_term, monic, ordered, rational_gcd, rational_term
from ..toolkit.inverses import PREIMAGES, Preimages, quadratic_roots
from .core import grouped, total

# Waves are followed for one turn on each side of zero.
_PREIMAGES: Preimages = PREIMAGES | {
    "sin": lambda v: [*PREIMAGES["sin"](v), -PI - call("asin", v)],
    "cos": lambda v: [*PREIMAGES["cos"](v), 2 * PI - call("acos", v), call("acos", v) - 2 * PI],
}
_MAX_NESTING = 4


def roots(term: Term, name: str, context: Context) -> list[Term]:
    found = []
    for root in _roots(term, name, context, _MAX_NESTING):
        with suppress(RejectedError):
            found.append(context.normal.simplified(root))
    return list(dict.fromkeys(found))


def _roots(term: Term, name: str, context: Context, nesting: int) -> Iterator[Term]:
    try:
        powers = ordered(context.normal.form(term).powers) if nesting else []
    except RejectedError:
        return
    for base, _ in powers:
        if name in base.free and 0 in context.base_signs(base):
            for unknown, value in _solved(context.normal.terms(atom(base)), name):
                if unknown.op == "sym":
                    yield value
                elif unknown.op in _PREIMAGES:
                    for inner in _PREIMAGES[unknown.op](value):
                        yield from _roots(unknown.args[0] - inner, name, context, nesting - 1)
                elif unknown.op == "add":
                    yield from _roots(unknown - value, name, context, nesting - 1)


def _solved(summands: list[Form], name: str) -> Iterator[tuple[Term, Term]]:
    """Simpler equations, as pairs of sides, that a vanishing sum leads to."""
    groups = grouped(summands, lambda base, _: name in base.free)
    bases = {base for key in groups for base, _ in key}
    if len(bases) == 1:
        (base,) = bases
        by_degree = {sum((n for _, n in key), mpq(0)): total(group) for key, group in groups.items()}
        unit = rational_gcd(by_degree)
        for value in _low_degree_roots({degree / unit: c for degree, c in by_degree.items()}):
            root = value ** rational_term(1 / unit)
            yield from [(base, root), (base, -root)][: 2 if unit % 2 == 0 else 1]
    elif len(groups) == 2:
        a, b = (form_term(monic(key)) * total(group) for key, group in groups.items())
        if any(base.op == "exp" for base in bases):
            yield call("log", call("abs", a)) - call("log", call("abs", b)), ZERO
        elif any(n.denominator > 1 for key in groups for _, n in key):
            yield a**2 - b**2, ZERO
    elif all(len(key) <= 1 and all(base.op == "log" and n == 1 for base, n in key) for key in groups):
        yield call("exp", total(summands) / total(next(group for key, group in groups.items() if key))) - 1, ZERO


def _low_degree_roots(coefficients: dict[int, Term]) -> list[Term]:
    is_low = max(coefficients) in (1, 2)
    return quadratic_roots(*(coefficients.get(degree, ZERO) for degree in range(3))) if is_low else []
