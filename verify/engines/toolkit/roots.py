"""Closed forms for where a term vanishes. They are proposals: some may be spurious, and some may be missing."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from gmpy2 import mpq

from ....numerics.certified.arb import arb
from ....theory.terms.term import ONE, PI, ZERO, Term, call, num
from ...kernel.goal import RejectedError
from ...kernel.normal.context import Context
from ...kernel.normal.polynomial import Form, Rational, atom, form_term, monic, ordered, rational_gcd, rational_term
from .coefficients import grouped, total

_MAX_ROOTS = 8
_MAX_NESTING = 4
_FARTHEST_TURN = 1e30
# The arguments at which a function takes the value v; for a periodic one, those of one period.
_PREIMAGES: dict[str, Callable[[Term], list[Term]]] = {
    "exp": lambda v: [call("log", v)],
    "log": lambda v: [call("exp", v)],
    "abs": lambda v: [v, -v],
    "sin": lambda v: [call("asin", v), PI - call("asin", v)],
    "cos": lambda v: [call("acos", v), -call("acos", v)],
    "asin": lambda v: [call("sin", v)],
    "atan": lambda v: [call("tan", v)],
    "LambertW": lambda v: [v * call("exp", v)],
    **dict.fromkeys(("floor", "min", "max"), lambda v: [v]),
    "erfc": lambda v: [ZERO] if v is ONE else [],
    "gamma": lambda v: [ONE, num(2)] if v is ONE else [],
    "loggamma": lambda v: [ONE, num(2)] if v is ZERO else [],
}
# Whether to solve for a factor, given its base and its exponent.
_Filter = Callable[[Term, Rational], bool]


def roots(term: Term, name: str, context: Context) -> list[Term]:
    """Values of `name`, in terms of the other variables, whether or not the context allows them."""
    return _zeros(term, name, context, lambda _, exponent: exponent > 0)


def sign_changes(term: Term, name: str, context: Context) -> list[Term]:
    """The roots and the poles that the context does not evidently rule out."""
    return _zeros(term, name, context, lambda base, _: 0 in context.base_signs(base))


def _zeros(term: Term, name: str, context: Context, is_wanted: _Filter) -> list[Term]:
    found: dict[Term, None] = {}
    for root in _solutions(term, name, context, is_wanted, _MAX_NESTING):
        with suppress(RejectedError):
            simple = context.normal.simplified(root)
            if name not in simple.free and (simple.free or context.range(root).total or simple is not root):
                found[simple] = None
        if len(found) == _MAX_ROOTS:
            break
    return list(found)


def _solutions(term: Term, name: str, context: Context, is_wanted: _Filter, nesting: int) -> Iterator[Term]:
    with suppress(RejectedError):
        factors = ordered(context.normal.form(term).powers) if nesting else []
        for base in (base for base, exponent in factors if name in base.free and is_wanted(base, exponent)):
            for unknown, value in _isolated(context.normal.terms(atom(base)), name):
                if unknown.op == "sym":
                    yield value
                for simpler in _undone(unknown, value, name, context):
                    yield from _solutions(simpler, name, context, is_wanted, nesting - 1)


def _isolated(summands: list[Form], name: str) -> Iterator[tuple[Term, Term]]:
    """Simpler equations, as pairs of sides, that a vanishing sum leads to."""
    groups = grouped(summands, lambda base, _: name in base.free)
    bases = {base for key in groups for base, _ in key}
    if len(bases) == 1:
        (base,) = bases
        by_degree = {sum((n for _, n in key), mpq(0)): total(group) for key, group in groups.items()}
        unit = rational_gcd(by_degree)
        if by_degree.keys() <= {0, unit, 2 * unit}:
            for value in _quadratic_roots(*(by_degree.get(k * unit, ZERO) for k in range(3))):
                yield base, value if unit == 1 else value ** rational_term(1 / unit)
                if unit.denominator == 1 and unit > 1:
                    yield base, -((-value if unit % 2 else value) ** rational_term(1 / unit))
    elif len(groups) == 2:
        a, b = (form_term(monic(key)) * total(group) for key, group in groups.items())
        if any(base.op == "exp" for base in bases):
            yield call("log", call("abs", a)) - call("log", call("abs", b)), ZERO
        elif any(n.denominator > 1 for key in groups for _, n in key):
            yield a**2 - b**2, ZERO
    elif all(len(key) <= 1 and all(base.op == "log" and n == 1 for base, n in key) for key in groups):
        yield call("exp", total(summands) / total(next(group for key, group in groups.items() if key))) - 1, ZERO


def _quadratic_roots(c: Term, b: Term, a: Term) -> list[Term]:
    """Of c + b*x + a*x^2, where a may be zero."""
    radical = call("sqrt", b**2 - 4 * a * c)
    return [-c / b] if a is ZERO else [(radical - b) / (2 * a), (-radical - b) / (2 * a)]


def _undone(unknown: Term, value: Term, name: str, context: Context) -> Iterator[Term]:
    """Terms that vanish where `unknown` has the value, with its outer function gone."""
    if unknown.op == "add":
        yield unknown - value
    for argument in (argument for argument in unknown.args if name in argument.free and unknown.op in _PREIMAGES):
        for shift in _periods(argument, context) if unknown.op in ("sin", "cos") else [ZERO]:
            yield from (argument - preimage - shift for preimage in _PREIMAGES[unknown.op](value))


def _periods(angle: Term, context: Context) -> list[Term]:
    """Whole turns near the part of the angle's range that is closest to zero."""
    span = context.range(angle)
    nearest = span.lo if span.lo > 0 else span.hi if span.hi < 0 else arb(0)
    turn = int((nearest / (2 * arb.pi()) + 0.5).mid().floor().fmpz()) if abs(nearest) < _FARTHEST_TURN else 0
    return [2 * (turn + k) * PI for k in (0, 1, -1)]
