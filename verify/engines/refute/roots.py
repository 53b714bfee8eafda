"""Closed forms for where a term vanishes. They are proposals: some may be spurious, and some may be missing."""

from collections.abc import Iterator
from contextlib import suppress

from ....numerics.certified.arb import arb
from ....theory.terms.term import ONE, PI, ZERO, Term
from ...kernel.goal import RejectedError
from ...kernel.normal.context import Context
from ...kernel.normal.polynomial import Polynomial, polynomial_term, rational_term
from ..toolkit.inverses import PREIMAGES, Preimages, quadratic_roots

_MAX_ROOTS = 8
_MAX_NESTING = 4
_PREIMAGES: Preimages = PREIMAGES | {
    "floor": lambda v: [v],
    "min": lambda v: [v],
    "max": lambda v: [v],
    "erfc": lambda v: [ZERO] * (v is ONE),
    "gamma": lambda v: [ONE, ONE + ONE] * (v is ONE),
    "loggamma": lambda v: [ONE, ONE + ONE] * (v is ZERO),
}


def roots(term: Term, name: str, context: Context) -> list[Term]:
    """Values of `name`, in terms of the other variables."""
    found: dict[Term, None] = {}
    with suppress(RejectedError):
        for root in _roots(term, name, context, _MAX_NESTING):
            with suppress(RejectedError):
                simple = context.normal.simplified(root)
                if name not in simple.free and (simple.free or context.range(root).total or simple is not root):
                    found[simple] = None
            if len(found) == _MAX_ROOTS:
                break
    return list(found)


def _roots(term: Term, name: str, context: Context, nesting: int) -> Iterator[Term]:
    try:
        factors = sorted((base for base, n in context.normal.form(term).powers if n > 0 and name in base.free), key=str)
    except RejectedError:
        return
    for base in factors if nesting else ():
        polynomial = context.normal.polynomials.get(base)
        for atom, value in [(base, ZERO)] if polynomial is None else _solved(polynomial, name):
            yield from _inverted(atom, value, name, context, nesting - 1)


def _solved(polynomial: Polynomial, name: str) -> Iterator[tuple[Term, Term]]:
    """The one base that holds the variable, and its values, if the polynomial is at most quadratic in a power of it."""
    atoms = {base for powers in polynomial for base, _ in powers if name in base.free}
    if len(atoms) != 1:
        return
    (atom,) = atoms
    by_degree: dict[object, Polynomial] = {}
    for powers, coefficient in polynomial.items():
        rest = frozenset(item for item in powers if item[0] is not atom)
        by_degree.setdefault(dict(powers).get(atom, 0), {})[rest] = coefficient
    unit = min(n for powers in polynomial for base, n in powers if base is atom)
    if not by_degree.keys() <= {0, unit, 2 * unit}:
        return
    for value in quadratic_roots(*(polynomial_term(by_degree.get(k * unit, {})) for k in range(3))):
        if unit == 1:
            yield atom, value
            continue
        yield atom, value ** rational_term(1 / unit)
        if unit.denominator == 1:
            yield atom, -((-value if unit % 2 else value) ** rational_term(1 / unit))


def _inverted(atom: Term, value: Term, name: str, context: Context, nesting: int) -> Iterator[Term]:
    if atom.op == "sym":
        yield value
    elif atom in context.normal.polynomials:
        yield from _roots(atom - value, name, context, nesting)
    elif atom.op in _PREIMAGES:
        for argument in (argument for argument in atom.args if name in argument.free):
            for shift in _periods(argument, context) if atom.op in ("sin", "cos") else [ZERO]:
                for preimage in _PREIMAGES[atom.op](value):
                    yield from _roots(argument - preimage - shift, name, context, nesting)


def _periods(angle: Term, context: Context) -> list[Term]:
    """Whole turns near the part of the angle's range that is closest to zero."""
    span = context.range(angle)
    nearest = span.lo if span.lo > 0 else span.hi if span.hi < 0 else arb(0)
    turn = int((nearest / (2 * arb.pi()) + 0.5).mid().floor().unique_fmpz()) if abs(nearest) < 1e30 else 0
    return [2 * (turn + k) * PI for k in (0, 1, -1)]
