"""Proofs by induction, in which each sum or product is first related to the one before it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from ....theory.terms.relation import Relation, equal, nonnegative
from ....theory.terms.term import ONE, OO, ZERO, Term, binders_in, has_binder, subterms, sym
from ...kernel.goal import Goal, RejectedError
from ...kernel.normal.context import context_of
from ...kernel.rules.induction import induction, stepping
from ...kernel.rules.symbolic_sums import as_index, ends_of, peel, telescope
from ...kernel.scope import Scope
from ...kernel.theorem import Step, Theorem
from ..toolkit.case_splits import assuming
from ..toolkit.complexity import complexity, transcendentals
from ..toolkit.open_factors import prove_core
from ..toolkit.prover import Prover, attempt
from ..toolkit.samples import is_plausible
from ..toolkit.variable_range import end_at, range_of
from .estimate_trials import Move, carry_out, remainder, telescoping
from .hypergeometric import gosper, shifted, term_ratio
from .sum_bounds import slope_in
from .thresholds import threshold

_STEP_WORK = 8
_SHARE = 2 / 3


def _recurrence(goal: Goal, before: Term, after: Term, n: Term, way: int) -> Move | None:
    """The later sum as a multiple of the earlier one and some terms; by Zeilberger's algorithm if the body moves."""
    if after.op == "Product":
        return Move(peel, {"part": after, "inner": before})
    if after.op != "Sum":
        return None
    scope, earlier = Scope(goal, after), Scope(goal, before)
    context, (start, stop) = context_of(earlier.inside()), ends_of(earlier)
    if n.name not in scope.body.free:
        return Move(telescope, telescoping(scope, "==", like=before, first=start, last=stop))
    for shift in (0, -way):  # The body may be a function of n - k.
        other = shifted(earlier.body, scope.x, shift)
        multiple = context.normal.simplified(scope.body / other)
        if scope.x.name not in multiple.free:
            ends = {"first": start - shift, "last": stop if stop is OO else stop - shift}
            return Move(telescope, telescoping(scope, "==", like=before, factor=multiple, shift=shift, **ends))
    ratio, multiple = (term_ratio(earlier.body, own, context) for own in (scope.x, n))
    found = gosper(ratio, multiple, True, scope.x, context) if ratio and multiple and way == 1 else None
    if found is None:
        return None
    ends = {"first": as_index(goal, start + 1), "last": stop}
    return Move(telescope, telescoping(scope, "==", found[0] * earlier.body, like=before, factor=found[1], **ends))


def _unrolled(goal: Goal, parts: list[Term], n: Term, way: int) -> list[Step] | None:
    """Steps that leave only the present sums in a goal about the next ones."""
    steps: list[Step] = []
    for part in parts:
        move = _recurrence(goal, part, shifted(part, n, way), n, way)
        step = move and attempt(goal, move.rule, **move.parameters)
        if step is None:
            return None
        steps, goal = [*steps, step], remainder(step)
    return steps


def _weights(goal: Goal, after: Term, parts: list[Term], n: Term, way: int) -> Iterator[Term]:
    """One that cancels a sum; or 1, and those that cancel an exponential or a factorial."""
    context, gap = context_of(goal), goal.relation.gap
    simplified = context.normal.simplified
    if parts:
        yield simplified(slope_in(parts[0], after, goal) / slope_in(parts[0], gap, goal))
        return
    yield ONE
    for term in subterms(gap, children=lambda node: node.args if node.op in ("add", "neg") else ()):
        growing = [base for base, _ in context.normal.form(term).powers if base.op != "sym" and n.name in base.free]
        if term.op not in ("add", "neg") and any(base.op in ("exp", "gamma", "pow") for base in growing):
            ratio = (way == 1 and term_ratio(term, n, context)) or simplified(shifted(term, n, way) / term)
            if not any(base.op == "add" and transcendentals(base) for base, _ in context.normal.form(ratio).powers):
                yield ratio


@dataclass(frozen=True)
class _Plan:
    name: str
    way: int
    weight: Term
    gain: Goal  # The step, without the sums.


def _start(goal: Goal, name: str, way: int) -> Term | None:
    found = range_of(goal, name)
    end, kind = end_at(found.segment, way) if found else (OO, "open")
    return end if kind == "closed" and context_of(goal).is_integer(end) else None


def _moving_parts(goal: Goal, name: str) -> list[Term]:
    return [part for part in binders_in(goal.relation.gap) if name in part.free]


def _plans(goal: Goal, prover: Prover, name: str, way: int, helps: Callable[[Goal], bool]) -> Iterator[_Plan]:
    start, n, parts = _start(goal, name, way), sym(name), _moving_parts(goal, name)
    if start is None or goal.relation.op == "!=":
        return
    prover.spend(_STEP_WORK if parts else 2)
    ahead, step = stepping(goal, name, start, way)
    if not all(context_of(ahead).shows(fact) or is_plausible(ahead.showing(fact)) for fact in goal.given):
        return
    unrolled = _unrolled(step.showing(nonnegative(shifted(goal.relation.gap, n, way))), parts, n, way)
    if unrolled is None:
        return
    after = remainder(unrolled[-1]).relation.gap if unrolled else shifted(goal.relation.gap, n, way)
    for weight in dict.fromkeys(_weights(step.showing(goal.target), after, parts, n, way)):
        gain = context_of(step).normal.simplified(after - weight * goal.relation.gap)
        rest = step.showing(nonnegative(gain) if goal.relation.is_inequality else equal(gain, ZERO))
        prover.spend_on(gain)
        if has_binder(weight) or set(binders_in(gain)) & set(parts[:1]) or not helps(rest):
            continue
        if not goal.relation.is_inequality or is_plausible(step.showing(nonnegative(weight))):
            yield _Plan(name, way, weight, rest)


def _induct(goal: Goal, prover: Prover, plan: _Plan) -> Theorem | None:
    start, parts = _start(goal, plan.name, plan.way), _moving_parts(goal, plan.name)
    step = start and attempt(goal, induction, variable=plan.name, start=start, way=plan.way, weight=plan.weight)
    if step is None:
        return None
    *sides, last = step.subgoals
    assert isinstance(last, Goal)
    unrolled = _unrolled(last, parts, sym(plan.name), plan.way)
    if unrolled is None or not all(isinstance(side, Goal) and is_plausible(side) for side in sides):
        return None
    main = carry_out(unrolled, prover, lambda rest: prove_core(rest, prover)) if unrolled else prove_core(last, prover)
    return main and prover.finish(step, main)


def inductions(goal: Goal, prover: Prover, names: list[str], helps: Callable[[Goal], bool] = bool) -> Theorem | None:
    """Only a step that `helps` is tried. It may hold only from some value on."""
    plans: list[_Plan] = []
    for name, way in ((name, way) for way in (1, -1) for name in names):
        with suppress(RejectedError):
            plans += _plans(goal, prover, name, way, helps)
    plans.sort(key=lambda plan: complexity(plan.gain))
    promising = ((plan, later) for plan in plans if (later := threshold(plan.gain)) is not None)

    def prove(option: tuple[_Plan, tuple[Relation, ...]]) -> Theorem | None:
        return assuming(goal, prover, option[1], lambda case: _induct(case, prover, option[0]))

    return prover.first_of(islice(promising, prover.tries), prove, _SHARE)
