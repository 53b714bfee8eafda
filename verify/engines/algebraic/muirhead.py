"""Sums of weighted inequalities of the arithmetic and geometric means between monomials, found by linear programming.

Each is an equality where all variables are 1, so this suits polynomials that vanish there, in any number of variables.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from gmpy2 import mpq

from ....theory.terms.relation import Relation, below, nonnegative
from ....theory.terms.term import Term, num, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import Form, form_term, monic, ordered
from ...kernel.normal.signs import NONNEGATIVE
from ...kernel.rules.algebra import combine
from ...kernel.rules.logic import generalise
from ..toolkit.open_factors import core_of
from ..toolkit.prover import STEP_WORK
from .race import Chain, Pausable
from .recognition import fits_floats

_MAX_PAIRS = 3000
_MAX_DENOMINATOR = 1000
_MAX_POWER = 60
_PAIRS_PER_UNIT = 50


def _shares(large: list[Form], small: list[Form]) -> list[list[Fraction]] | None:
    """How much of each large term goes to each small one, so that the small one is their geometric mean."""
    from scipy.optimize import linprog

    bases = list(dict.fromkeys(base for term in large + small for base, _ in ordered(term.powers)))
    upper, lower = (
        np.array([[1, *(float(dict(term.powers).get(base, 0)) for base in bases)] for term in terms])
        for terms in (large, small)
    )
    supply, demand = (np.array([abs(float(term.coefficient)) for term in terms]) for terms in (large, small))
    result = linprog(
        np.zeros(len(large) * len(small)),
        A_ub=np.tile(np.eye(len(large)), len(small)),
        b_ub=supply,
        A_eq=np.kron(np.eye(len(small)), upper.T),
        b_eq=(demand[:, None] * lower).ravel(),
    )
    rows = result.x.reshape(len(small), -1) if result.success else None
    return None if rows is None else [[Fraction(x).limit_denominator(_MAX_DENOMINATOR) for x in row] for row in rows]


def _merges(goal: Goal, shares: list[tuple[Fraction, Form]]) -> Iterator[tuple[Fraction, Fraction, dict[str, Term]]]:
    """Two terms at a time are replaced by their geometric mean: the joint weight, the first's part, and their roots."""
    normal = context_of(goal).normal
    (weight, mean), *rest = shares
    for share, term in rest:
        part, weight = weight / (weight + share), weight + share
        x, y = (normal.power(own, mpq(1, part.denominator)) for own in (mean, term))
        yield weight, part, {"x": form_term(x), "y": form_term(y)}
        mean = normal.product(normal.power(mean, mpq(part)), normal.power(term, mpq(1 - part)))


def _two_means(part: Fraction) -> Relation:
    x, y, p, q = sym("x"), sym("y"), part.numerator, part.denominator
    return below(x**p * y ** (q - p), num(part) * x**q + num(1 - part) * y**q)


def means_of_monomials(goal: Goal) -> Pausable[Chain]:
    core, context = core_of(goal), context_of(goal)
    terms = core.summands if core else ()
    large, small = ([term for term in terms if term.coefficient * way > 0] for way in (1, -1))
    if core is None or not 0 < len(large) * len(small) <= _MAX_PAIRS or sum(term.coefficient for term in terms) < 0:
        return None
    if not fits_floats(*terms) or not all(
        context.base_signs(base) <= NONNEGATIVE for term in terms for base, _ in term.powers
    ):
        return None
    yield 2 * STEP_WORK + len(large) * len(small) // _PAIRS_PER_UNIT
    rows, monomials = _shares(large, small), [monic(term.powers) for term in large]
    groups = [[item for item in zip(row, monomials, strict=True) if item[0]] for row in rows or ()]
    merges = [merge for group in groups if group for merge in _merges(goal, group)]
    if not merges or max(part.denominator for _, part, _ in merges) > _MAX_POWER:
        return None
    given, parts, uses = (nonnegative(sym("x")), nonnegative(sym("y"))), [], []
    for weight, part, values in merges:
        parts.append((num(weight), _two_means(part).substitute(values)))
        wanted = Goal(goal.given, parts[-1][1], goal.integers)
        uses.append(generalise(wanted, given=given, target=_two_means(part), integers=(), values=values))
    first = (combine(goal, parts=((core.weight, core.relation),)),) if core.relation != goal.target else ()
    return *first, combine(goal.showing(core.relation), parts=tuple(parts)), *uses
