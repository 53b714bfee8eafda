"""Tactics for integer variables, in goals that need not hold for real numbers."""

from collections.abc import Callable, Iterator

from ....numerics.certified.arb import fraction
from ....theory.terms.relation import Relation, below, nonnegative, positive
from ....theory.terms.term import ZERO, has_binder, num, subterms, sym
from ...kernel.goal import Goal, mentions
from ...kernel.normal.context import context_of
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import by_case, is_settled, split
from ..toolkit.coefficients import total
from ..toolkit.open_factors import core_of, open_factors, plain_gap, restate
from ..toolkit.prover import OVERDRAFT, Prover
from ..toolkit.samples import is_plausible, observed_signs, points_of
from .floors import floors_in, whole_names
from .recurrences import inductions
from .thresholds import SMALL_CASES, last_failure, least_value

_FEW = 4
_BETWEEN = [offset + part for offset in range(SMALL_CASES // 2) for part in (0.05, 0.5, 0.95)]


def _edges(goal: Goal) -> Iterator[Relation]:
    """Tests that decide whether a binomial coefficient or a power of zero vanishes."""
    context = context_of(goal)
    for node in subterms(plain_gap(goal)):
        if node.op == "binomial" and all(map(context.is_integer, node.args)):
            yield from (nonnegative(node.args[1]), below(node.args[1], node.args[0]))
        elif node.op == "pow" and node.args[0] is ZERO:
            yield positive(node.args[1])


def by_edges(goal: Goal, prover: Prover) -> Theorem | None:
    test = next((test for test in _edges(goal) if not is_settled(goal, test)), None) if goal.integers else None
    return test and split(goal, prover, test)


def by_enumeration(goal: Goal, prover: Prover) -> Theorem | None:
    """An integer with few values takes them one by one, from the top."""
    for name in whole_names(goal) if prover.work > -OVERDRAFT else ():
        side = context_of(goal).box.get(name)
        most = SMALL_CASES if len(goal.free) == 1 or prover.effort > 1 else _FEW
        if side is not None and side.is_bounded and 0 < side.hi - side.lo <= most:
            return by_case(goal, prover, below(num(fraction(side.hi)), sym(name)), prover.prove)
    return None


def by_small_cases(goal: Goal, prover: Prover) -> Theorem | None:
    """The first few values are split off if the goal is false between them."""
    if not goal.integers or prover.work <= 0 or has_binder(goal.relation.gap) or floors_in(plain_gap(goal)):
        return None
    for name in whole_names(goal):
        least = least_value(goal, name)
        last = None if least is None else last_failure(goal, name, _BETWEEN)
        if least is not None and last is not None and last < _BETWEEN[-3]:
            return split(goal, prover, below(num(least + int(last) + 1), sym(name)))
    return None


def by_first_value(goal: Goal, prover: Prover) -> Theorem | None:
    """Stirling's bounds are strict, so a first value at which the sides are equal is split off."""
    for name in whole_names(goal) if goal.relation.is_inequality and goal.integers and _obstacles(goal)[0] else ():
        least = least_value(goal, name)
        first = None if least is None else goal.assuming(below(sym(name), num(least)))
        if least is not None and first and points_of(first) and not observed_signs(goal.relation.gap, points_of(first)):
            return split(goal, prover, below(num(least + 1), sym(name)))
    return None


def by_dropping(goal: Goal, prover: Prover) -> Theorem | None:
    """Of three exponential terms, let go of a helpful one, so that logarithms can compare the other two."""
    core = core_of(goal) if goal.integers and goal.relation.is_inequality else None
    if core is None or len(core.summands) != 3 or _obstacles(goal)[1] < 2:
        return None
    for spare in reversed(core.summands):
        rest = Relation(total(part for part in core.summands if part is not spare), core.relation.op, ZERO)
        if -1 not in context_of(goal).form_signs(spare) and is_plausible(goal.showing(rest)):
            return restate(goal, prover, rest, core.weight)
    return None


def _obstacles(goal: Goal) -> tuple[int, int]:
    """How many factorials, and how many exponentials, stand between the goal and algebra."""
    nodes = [node for node in subterms(*(base for base, _ in open_factors(goal))) if node.free & goal.integers]
    powers = sum(node.op == "exp" or (node.op == "pow" and bool(node.args[1].free)) for node in nodes)
    return sum(node.op in ("gamma", "binomial") for node in nodes), powers


def by_induction(goal: Goal, prover: Prover, cut: Callable[[Goal, Prover], Theorem | None]) -> Theorem | None:
    """When the step is free of the goal's factorials or powers of unsure sign; and for multiple angles.

    With factorials in several variables, the tactic `cut` may supply a start.
    """
    if not goal.integers or has_binder(goal.relation.gap):
        return None
    nodes = [node for node in subterms(plain_gap(goal)) if node.free & goal.integers]
    waves = [node for node in nodes if node.op in ("sin", "cos") and len(node.free) > 1]
    if waves and prover.level == 1:
        return inductions(goal, prover, [name for name in whole_names(goal) if mentions(name, waves)])
    if _obstacles(goal)[0]:
        theorem = inductions(goal, prover, whole_names(goal), lambda step: not _obstacles(step)[0])
        return theorem or (cut(goal, prover) if len(whole_names(goal)) > 1 else None)
    is_unsure = any(node.op == "pow" and node.args[1].free for node in nodes)
    return by_geometric_induction(goal, prover) if is_unsure else None


def by_geometric_induction(goal: Goal, prover: Prover) -> Theorem | None:
    """When the step is free of the goal's exponentials."""
    if not goal.integers or has_binder(goal.relation.gap) or _obstacles(goal)[0] or not _obstacles(goal)[1]:
        return None
    return inductions(goal, prover, whole_names(goal), lambda step: not any(_obstacles(step)))


def by_any_induction(goal: Goal, prover: Prover) -> Theorem | None:
    if prover.level > 1 or goal.relation.op == "!=" or has_binder(goal.relation.gap) or not any(_obstacles(goal)):
        return None
    return inductions(goal, prover, whole_names(goal))
