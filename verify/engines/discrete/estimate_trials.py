"""Trying out a way to estimate a sum: what it needs, what it leaves to prove, and then the proof."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ....theory.terms.relation import Relation, nonzero
from ....theory.terms.term import ONE, OO, ZERO, Term, binders_in, subterms
from ...kernel.goal import Goal, Regular, RejectedError
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import ordered
from ...kernel.rules.algebra import combine
from ...kernel.rules.logic import weaken
from ...kernel.rules.symbolic_sums import as_index, ends_of, telescope
from ...kernel.scope import Scope
from ...kernel.theorem import Rule, Step, Theorem
from ..toolkit.case_splits import assuming
from ..toolkit.complexity import complexity
from ..toolkit.open_factors import prove_core
from ..toolkit.prover import Continuation, Prover, attempt
from .thresholds import threshold

_MAX_CHAINS = 24
_MOVE_WORK = 3
_SMALL_CASES_COST = 40


@dataclass(frozen=True, eq=False)
class Move:
    """A rule that estimates a sum. `tidy` offers moves for each sum that this one brings in."""

    rule: Rule
    parameters: Mapping[str, Any]
    needs: tuple[Relation, ...] = ()
    tidy: "Callable[[Goal, Term], Iterable[Move]] | None" = field(default=None, kw_only=True)


def telescoping(
    scope: Scope, op: str, primitive: Term = ZERO, kept: tuple[int, int] = (0, 0), /, **others: Any
) -> dict[str, Any]:
    """Parameters for `telescope`, with that many terms `kept` out at each end."""
    return {"primitive": primitive, "like": None, "factor": ONE, "shift": 0, **span(scope, op, kept), **others}


def span(scope: Scope, op: str, kept: tuple[int, int]) -> dict[str, Any]:
    start, stop = ends_of(scope)
    first = as_index(scope.goal, start + kept[0]) if kept[0] else start
    last = as_index(scope.goal, stop - kept[1]) if kept[1] and stop is not OO else stop
    return {"part": scope.part, "op": op, "first": first, "last": last}


def by_terms(scope: Scope, op: str, primitive: Term = ZERO, kept: tuple[int, int] = (0, 0)) -> Move:
    return Move(telescope, telescoping(scope, op, primitive, kept))


def _goals(step: Step) -> list[Goal]:
    return [goal for goal in step.subgoals if isinstance(goal, Goal)]


def remainder(step: Step) -> Goal:
    """What is left to prove, with the bound in the place of the sum."""
    goal, last = step.goal, _goals(step)[-1]
    assert isinstance(goal, Goal)
    if last.given == goal.given:
        return last
    bound, relation = last.given[-1], last.relation
    op = relation.op[0] + "=" if bound.is_strict and relation.is_strict else relation.op
    return goal.showing(Relation(relation.lhs, op, relation.rhs).substitute({bound.lhs.name: bound.rhs}))


def value_of(step: Step) -> Term:
    defined = _goals(step)[-2].target
    assert isinstance(defined, Regular)
    return defined.term


def _conditions(step: Step) -> Iterator[Relation]:
    """What the step takes for granted about the parameters: the order of its limits, and its denominators."""
    goal = step.goal
    assert isinstance(goal, Goal)
    yield from (
        own.relation for own in _goals(step)[:-1] if own.given == goal.given and isinstance(own.target, Relation)
    )
    for term in (step.parameters.get(key, ZERO) for key in ("primitive", "factor")):
        for node in (node for node in subterms(term) if node.op == "div"):
            bases = (base for base, _ in ordered(context_of(goal).normal.form(node.args[1]).powers))
            yield from (nonzero(base) for base in bases if base.free <= goal.free)


def open_tests(goal: Goal, conditions: Iterable[Relation]) -> list[Relation] | None:
    """The conditions that need a split into cases. None if one is evidently false."""
    tests: list[Relation] = []
    for condition in conditions:
        context = context_of(goal.assuming(*tests))
        if context.shows(condition.negated()) or condition.negated() in goal.given:
            return None
        if not context.shows(condition) and condition not in (*goal.given, *tests):
            tests.append(condition)
    return tests


def _has_value(step: Step) -> bool:
    """Whether the terms at the ends are free of evident poles."""
    with suppress(RejectedError):
        return bool(context_of(_goals(step)[-2]).normal.form(value_of(step)))
    return False


def _sides(chain: list[Step]) -> list[Goal]:
    sides = (side for step in chain for side in _goals(step)[:-1] if isinstance(side.target, Relation))
    return [side for side in sides if not context_of(side).shows(side.relation)]


def _chains(goal: Goal, move: Move) -> Iterator[list[Step]]:
    step = attempt(goal, move.rule, **move.parameters)
    if step and _has_value(step):
        old = set(binders_in(goal.relation.gap)) - {move.parameters.get("part")}
        new = [part for part in binders_in(value_of(step)) if part not in old]
        yield from _tidied([step], new, move)


def _tidied(steps: list[Step], parts: list[Term], move: Move) -> Iterator[list[Step]]:
    if not parts or move.tidy is None:
        yield steps
        return
    rest = remainder(steps[-1])
    options = list(move.tidy(rest, parts[0]))
    for option in options:
        for chain in _chains(rest, option):
            yield from _tidied(steps + chain, parts[1:], move)
    if not options and parts[0].args[3] is OO:
        yield from _tidied(steps, parts[1:], move)


def by_way_of(last: Goal, rest: Goal, prover: Prover, then: Continuation) -> Theorem | None:
    """Prove `rest`, which has fewer hypotheses. With them all, its gap is evidently at most that of `last`."""
    step = attempt(last, combine, parts=((ONE, rest.relation),))
    if step is None:
        return prover.prove(last)
    proved = then(rest)
    return proved and finished(step, prover, prover.by(last.showing(rest.relation), weaken, proved, given=rest.given))


def finished(step: Step, prover: Prover, last: Theorem | None) -> Theorem | None:
    """The other subgoals go to the prover, restated in normal form where they have hypotheses of their own."""
    goal = step.goal
    assert isinstance(goal, Goal)
    sides = (prover.prove(side) if side.given == goal.given else prove_core(side, prover) for side in _goals(step)[:-1])
    return prover.finish(step, last) if last and all(sides) else None


def carry_out(steps: list[Step], prover: Prover, then: Continuation | None = None) -> Theorem | None:
    step, rest = steps[0], remainder(steps[0])

    def go_on(goal: Goal) -> Theorem | None:
        return carry_out(steps[1:], prover, then) if steps[1:] else (then or prover.prove)(goal)

    last = _goals(step)[-1]
    return finished(step, prover, go_on(rest) if last == rest else by_way_of(last, rest, prover, go_on))


@dataclass(frozen=True)
class Trial:
    """A move whose `index`-th chain seems to prove the goal, in the case where the tests hold."""

    move: Move
    tests: tuple[Relation, ...]
    index: int
    cost: int

    def prove(self, goal: Goal, prover: Prover) -> Theorem | None:
        def main(case: Goal) -> Theorem | None:
            chain = next(islice(_chains(case, self.move), self.index, None), None)
            return carry_out(chain, prover) if chain else None

        return assuming(goal, prover, self.tests, main)


def needed_tests(goal: Goal, move: Move) -> list[Relation] | None:
    tests = open_tests(goal, move.needs)
    step = None if tests is None else attempt(goal.assuming(*tests), move.rule, **move.parameters)
    return open_tests(goal, (*move.needs, *_conditions(step))) if step else None


def _trial(goal: Goal, move: Move) -> Trial | None:
    tests = needed_tests(goal, move)
    chains = () if tests is None else _chains(goal.assuming(*tests), move)
    for index, chain in enumerate(islice(chains, _MAX_CHAINS)):
        rest = remainder(chain[-1])
        is_exact = len(chain) == 1 and _goals(chain[0])[-1] == rest
        later = () if is_exact or context_of(rest).shows(rest.relation) else threshold(rest)
        if later is not None and all(threshold(side) == () for side in _sides(chain)):
            cost = complexity(rest) + sum(map(complexity, _sides(chain))) // 2 + _SMALL_CASES_COST * len(later)
            return Trial(move, (*(tests or ()), *later), index, cost)
    return None


def trials(goal: Goal, prover: Prover, moves: Iterable[Move]) -> Iterator[Trial]:
    for move in moves:
        prover.spend(_MOVE_WORK)
        with suppress(RejectedError):
            yield from filter(None, [_trial(goal, move)])
