"""Tactics that remove one variable at a time, by monotonicity or concavity."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile

from ....theory.terms.relation import Relation, nonnegative, positive
from ....theory.terms.term import is_infinite, substitute, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.signs import POSITIVE
from ...kernel.rules.monotonicity import Segment, monotone, rises_then_falls
from ...kernel.theorem import Rule, Theorem
from ..toolkit.case_splits import knowing_sign, split
from ..toolkit.kinks import open_kink
from ..toolkit.open_factors import core_of, prove_core, restate, with_gap
from ..toolkit.prover import Continuation, Prover, attempt, first
from ..toolkit.samples import is_plausible, observed_signs, points_of, values
from ..toolkit.variable_range import end_at, parameters, range_of, touching
from .slopes import Slope, slopes

_TRIES = (2, 3, 4, 6, 8)
_MAX_SIZES = (150, 200, 300, 500, 800)


def _charged(found: list[Slope], prover: Prover) -> Iterator[Slope]:
    for slope in found:
        prover.spend_on(slope.function)
        yield slope


def all_slopes(goal: Goal, prover: Prover) -> Iterator[Slope]:
    core = core_of(goal)
    if core is None or core.term.size > _MAX_SIZES[prover.effort] or open_kink(goal):
        return
    for name in sorted(core.term.free):
        found = range_of(goal, name)
        yield from _charged(slopes(found.segment, core), prover) if found else ()


def along(slope: Slope, prover: Prover, then: Continuation, retry: Continuation) -> Theorem | None:
    """Restate the goal about the slope's function, once its divisor is positive and it is continuous."""
    segment = slope.segment
    goal = segment.goal
    relation = with_gap(goal.relation, slope.function)
    if context_of(goal).signs(slope.divisor) == POSITIVE:
        return restate(goal, prover, relation, slope.weight, then)

    def vanishes(way: int) -> bool:
        end = end_at(segment, way)[0]
        at_end = substitute(slope.divisor, {segment.variable: end})
        return not is_infinite(end) and not all(value > 0 for value in values(at_end, points_of(goal)))

    closed = [way for way in (1, -1) if end_at(segment, way)[1] == "closed" and vanishes(way)]
    if closed:  # Settle that end by itself, so that what vanishes there may be divided by.
        inside = Relation(sym(segment.variable), ">" if closed[0] == 1 else "<", end_at(segment, closed[0])[0])
        return split(goal, prover, inside, retry, prover.prove)
    return knowing_sign(
        goal, prover, slope.divisor, True, lambda known: restate(known, prover, relation, slope.weight, then)
    )


def _apply(goal: Goal, prover: Prover, rule: Rule, segment: Segment, **others: object) -> Theorem | None:
    """A strict goal needs a strict derivative or a strict value at the end; the first is seldom any harder."""
    for strict in (True, False) if goal.relation.is_strict else (False,):
        step = attempt(goal, rule, **parameters(segment), **others, strict=strict)
        goals = [part for part in step.subgoals if isinstance(part, Goal)] if step else []
        if step is None or not all(map(is_plausible, goals)) or any(map(_is_tight, goals[:-1])):
            continue
        premises = list(takewhile(bool, (prove_core(part, prover) for part in goals)))
        if len(premises) == len(goals):
            return prover.finish(step, *premises)
        if len(premises) < len(goals) - 1:
            break
    return None


def _is_tight(goal: Goal) -> bool:
    """Whether a strict inequality seems to be an equation."""
    target = goal.target
    if not isinstance(target, Relation) or not target.is_strict or context_of(goal).shows(target):
        return False
    return not observed_signs(target.gap, points_of(goal))


def _from_end(slope: Slope, prover: Prover, way: int) -> Theorem | None:
    def move(goal: Goal) -> Theorem | None:
        segment = touching(replace(slope.segment, goal=goal), way, slope.function, prover)
        return _apply(goal, prover, monotone, segment, way=way)

    return along(slope, prover, move, lambda goal: by_monotonicity(goal, prover))


def _starts_well(slope: Slope, way: int) -> bool:
    segment = slope.segment
    end = end_at(segment, way)[0]
    start = nonnegative(substitute(slope.function, {segment.variable: end}))
    return is_infinite(end) or is_plausible(segment.outside.showing(start))


def by_monotonicity(goal: Goal, prover: Prover) -> Theorem | None:
    if not goal.relation.is_inequality:
        return None
    candidates = []
    for slope in all_slopes(goal, prover):
        if len(slope.signs) == 1 and _starts_well(slope, min(slope.signs)):
            if slope.difficulty != (0, 0) or len(goal.free) > 1:
                candidates.append(slope)
            elif theorem := _from_end(slope, prover, min(slope.signs)):
                return theorem
    candidates.sort(key=lambda slope: slope.difficulty)
    return first(_from_end(slope, prover, min(slope.signs)) for slope in candidates[: _TRIES[prover.effort]])


def by_zero_derivative(goal: Goal, prover: Prover) -> Theorem | None:
    """An identity: the derivative vanishes, and so does one value."""
    if goal.relation.op != "==":
        return None
    candidates = sorted(all_slopes(goal, prover), key=lambda slope: slope.difficulty)
    return first(
        _from_end(slope, prover, way)
        for slope in candidates[: _TRIES[prover.effort]]
        for way in sorted((1, -1), key=lambda way: is_infinite(end_at(slope.segment, way)[0]))
    )


def _turns(slope: Slope, prover: Prover) -> Iterator[Slope]:
    """Positive multiples of the derivative that seem to decrease."""
    rising = slope.segment.inside.showing(positive(slope.term))
    core = core_of(rising)
    if core is None or core.term.size > _MAX_SIZES[prover.effort]:
        return
    for turn in _charged(slopes(replace(slope.segment, goal=rising), core), prover):
        if turn.signs == {-1}:
            yield turn


def by_concavity(goal: Goal, prover: Prover) -> Theorem | None:
    if not goal.relation.is_inequality:
        return None
    humps = [
        slope
        for slope in all_slopes(goal, prover)
        if len(slope.signs) == 2 and _starts_well(slope, 1) and _starts_well(slope, -1)
    ]
    humps.sort(key=lambda slope: slope.difficulty)
    pairs = [(slope, turn) for slope in humps[: 1 + prover.effort] for turn in _turns(slope, prover)]
    pairs.sort(key=lambda pair: pair[1].difficulty)

    def move(slope: Slope, turn: Slope, restated: Goal) -> Theorem | None:
        segment = replace(slope.segment, goal=restated)
        for way in (1, -1):
            segment = touching(segment, way, slope.function, prover)
        return _apply(restated, prover, rises_then_falls, segment, slope=turn.function, weight=turn.weight)

    retry = partial(by_concavity, prover=prover)
    return first(along(pair[0], prover, partial(move, *pair), retry) for pair in pairs[: _TRIES[prover.effort]])
