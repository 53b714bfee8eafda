"""Changes of variable: by a scaling or shift that leaves the goal alone, or to a compound that occurs in it."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import numpy as np

from ....numerics.certified.derivative import derivative
from ....theory.terms.relation import Relation
from ....theory.terms.term import BINDERS, ZERO, Term, fresh_name, num, substitute, subterms, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for, context_of
from ...kernel.normal.polynomial import Form, form_term, monic
from ...kernel.normal.signs import NEGATIVE, POSITIVE
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import knowing_sign
from ..toolkit.complexity import ALGEBRAIC, transcendentals
from ..toolkit.kinks import open_kink
from ..toolkit.open_factors import core_of, plain_gap, with_gap
from ..toolkit.prover import STEP_WORK, Prover, instance
from ..toolkit.samples import is_plausible, points_of, values
from ..toolkit.variable_bounds import linear_root
from .monotone_elimination import by_concavity, by_monotonicity

_TOLERANCE = 1e-9
_MAX_DENOMINATOR, _MAX_NAMED = 12, 4
_STEEPEST, _LEAST_WEIGHT = 1e4, 1e-6


def _symmetries(goal: Goal, term: Term, names: list[str], scaling: bool) -> Iterator[dict[str, Fraction]]:
    """Weights w with sum of w_i x_i df/dx_i (or w_i df/dx_i, for a shift) a constant multiple of f, numerically."""
    columns = [(sym(name) if scaling else 1) * derivative(term, name) / term for name in names]
    rows = np.array([[float(value) for value in values(column, points_of(goal))] for column in columns]).T
    rows = np.column_stack([rows, np.ones(len(rows))])
    rows = rows[np.isfinite(rows).all(axis=1) & (np.abs(rows).max(axis=1) < _STEEPEST)]
    if len(rows) < 2 * len(names) + 2:
        return
    _, sizes, directions = np.linalg.svd(rows / np.abs(rows).max(axis=1, keepdims=True))
    null = directions[sizes < _TOLERANCE]
    for pivot in range(len(names)):
        if len(null) and np.abs(null[:, pivot]).max() > _LEAST_WEIGHT:
            # Where there are several symmetries, take one that moves few variables.
            order = [pivot, *(i for i in range(len(names)) if i != pivot)][: len(null)]
            mix = np.linalg.lstsq(null[:, order].T, np.eye(len(order))[0], rcond=None)[0]
            weights = [Fraction(w).limit_denominator(_MAX_DENOMINATOR) for w in (mix @ null)[:-1]]
            if weights[pivot] == 1:
                yield {names[pivot]: weights[pivot]} | dict(zip(names, weights, strict=True))


def _without(relation: Relation, pivot: str, known: tuple[Relation, ...]) -> Relation | None:
    """The relation with positive factors taken out, if that frees it of the pivot."""
    context = context_for(known)
    form = context.normal.form(relation.gap)
    kept = frozenset(item for item in form.powers if pivot not in item[0].free)
    factor = context.form_signs(monic(form.powers - kept))
    if factor not in (POSITIVE, NEGATIVE):
        return None
    return with_gap(relation, form_term(Form(form.coefficient * min(factor), kept)))


def _reduced(
    goal: Goal, prover: Prover, relation: Relation, weights: dict[str, Fraction], scaling: bool
) -> Theorem | None:
    (pivot, _), *rest = weights.items()
    context, y = context_of(goal), sym(pivot)
    size = -y if context.signs(y) == NEGATIVE else y
    old, new, taken = {}, {}, set(goal.names)
    for name, weight in rest:
        if weight:
            u = sym(fresh_name("u", taken))
            taken.add(u.name)
            unit = (size if weight == 1 else size ** num(weight)) if scaling else num(weight) * y
            old[name], new[u.name] = (u * unit, sym(name) / unit) if scaling else (u + unit, sym(name) - unit)
    known = (Relation(size, ">", ZERO),) if scaling else ()
    facts = [*goal.given, *(Relation(sym(name), ">", ZERO) for name in old if context.signs(sym(name)) == POSITIVE)]
    moved = (_without(fact.substitute(old), pivot, known) for fact in facts)
    given = tuple(dict.fromkeys(fact for fact in moved if fact and fact.free))
    target = _without(relation.substitute(old), pivot, known + given)
    if target is None or not is_plausible(Goal(given, target)):
        return None
    values = {name: context.normal.simplified(value) for name, value in new.items()}
    integers = frozenset(name for name in goal.integers if not weights.get(name))
    return prover.finish(instance(goal, Goal(given, target, integers), values))


def by_symmetry(goal: Goal, prover: Prover) -> Theorem | None:
    core = core_of(goal)
    if core is None or len(core.term.free) < 2 or goal.relation.op == "==" or open_kink(goal):
        return None
    context, names = context_of(goal), sorted(core.term.free)
    prover.spend(STEP_WORK * len(names))
    for scaling in (True, False):
        found = list(_symmetries(goal, core.term, names, scaling))
        usable = [w for w in found if not scaling or context.signs(sym(next(iter(w)))) in (POSITIVE, NEGATIVE)]
        if usable:
            simplest = min(
                reversed(usable), key=lambda w: sum(abs(weight) + weight.denominator for weight in w.values())
            )
            return _reduced(goal, prover, core.relation, simplest, scaling)
        if found and prover.effort > 1:
            pivot = sym(next(iter(found[0])))
            return knowing_sign(
                goal, prover, pivot, strict=0 in context.signs(pivot) and len(context.signs(pivot)) == 2
            )
    return None


def _compounds(goal: Goal, term: Term) -> list[Term]:
    """Combinations of several variables that the goal seems to be about."""
    normal = context_of(goal).normal
    arguments = [node.args[-1] for node in transcendentals(term)]
    margins = [normal.simplified(fact.gap) for fact in goal.given if fact.is_inequality]
    found = (part for part in (*margins, *arguments) if len(part.free & term.free) > 1)
    return sorted(dict.fromkeys(found), key=lambda part: part.size)


def _trades(goal: Goal, prover: Prover, relation: Relation, part: Term, u: Term) -> Iterator[Goal]:
    """The goal with `u` for the compound, in place of each variable in which that is linear."""
    context, plain = context_of(goal), context_for(()).normal.simplified
    facts = [*goal.given, *filter(context.shows, (Relation(part, op, ZERO) for op in (">", ">=", "<")))]
    for name in sorted(part.free - goal.integers, reverse=True):
        if (line := linear_root(part - u, name)) and 0 not in context.signs(line[0]):
            moved = (with_gap(fact, plain(substitute(fact.gap, {name: line[1]}))) for fact in facts)
            given = tuple(dict.fromkeys(fact for fact in moved if fact.free))
            gap = context_for(given).normal.simplified(substitute(relation.gap, {name: line[1]}))
            prover.spend_on(gap)
            yield Goal(given, with_gap(relation, gap), goal.integers)


def by_naming(goal: Goal, prover: Prover) -> Theorem | None:
    """Give a name to a compound under a power or a function, such as a/A, if that leaves fewer variables."""
    parts = dict.fromkeys(node.args[0] for node in subterms(goal.relation.gap) if _is_function_of_several(node))
    u = sym(fresh_name("u", goal.names))
    for part in islice(parts, _MAX_NAMED) if prover.work > 0 else ():
        for general in _trades(goal, prover, goal.relation, part, u):
            gone = goal.target.free - general.target.free
            general = general.keeping(lambda fact, gone=gone: not fact.free & gone)
            if len(general.target.free) < len(plain_gap(goal).free) and is_plausible(general):
                return prover.finish(instance(goal, general, {u.name: part}))
    return None


def _is_function_of_several(node: Term) -> bool:
    is_function = node.args[1].value is None if node.op == "pow" else node.op not in ALGEBRAIC | BINDERS
    return is_function and bool(node.args) and len(node.args[0].free) > 1


def by_new_variable(goal: Goal, prover: Prover) -> Theorem | None:
    """Trade a variable for a compound that is linear in it, such as y - x, and so open a new direction to move in."""
    core = core_of(goal)
    if core is None or len(core.term.free) < 2 or not transcendentals(core.term) or open_kink(goal):
        return None
    u, parts = sym(fresh_name("u", goal.names)), _compounds(goal, core.term)
    options = [(general, part) for part in parts for general in _trades(goal, prover, core.relation, part, u)]
    for general, part in sorted(options, key=lambda option: option[0].relation.gap.size)[: prover.effort]:
        step = instance(goal, general, {u.name: part})
        if step and is_plausible(general) and (theorem := _moving_on(general, prover)):
            return prover.finish(step, theorem)
    return None


def _moving_on(goal: Goal, prover: Prover) -> Theorem | None:
    """Anything but another change of variable, unless the first has removed one."""
    if len(goal.target.free) == 1:
        return prover.prove(goal)
    return by_monotonicity(goal, prover) or by_concavity(goal, prover)
