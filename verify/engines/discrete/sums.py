"""The tactic for sums and products whose limits are symbols."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from math import floor

from ....numerics.certified.arb import fraction
from ....numerics.certified.derivative import NoDerivativeError, derivative
from ....theory.terms.relation import Relation, below, nonnegative, positive
from ....theory.terms.term import MINUS_OO, OO, ZERO, Term, binders_in, has_binder, num, replace, subterms, sym
from ...kernel.goal import Goal, Regular, RejectedError, mentions
from ...kernel.normal.context import context_of
from ...kernel.normal.signs import NONZERO
from ...kernel.rules.binders import split_range
from ...kernel.rules.induction import residues
from ...kernel.rules.monotonicity import monotone
from ...kernel.rules.symbolic_sums import ends_of, short_range, sum_of_logarithms
from ...kernel.scope import Scope
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import by_case, split
from ..toolkit.prover import OVERDRAFT, Prover, attempt, first
from ..toolkit.variable_range import end_at, parameters, range_of, touching
from . import classical_sums, sum_bounds
from .antidifferences import discrete_primitive
from .estimate_trials import Move, Trial, by_way_of, finished, trials
from .floors import period_in
from .recurrences import inductions
from .thresholds import SMALL_CASES

_BY_RATIOS = (sum_bounds.geometric, sum_bounds.alternating)
_SHORT, _LONG = 6, SMALL_CASES + 12
_EXACT_SHARE, _ESTIMATE_SHARE = 0.7, 0.5


def _parts(goal: Goal, symbolic: bool) -> list[Term]:
    """The sums and products whose limits hold symbols, or those whose limits do not."""
    found = binders_in(goal.relation.gap) if has_binder(goal.relation.gap) else []
    parts = (part for part in found if part.op in ("Sum", "Product") and part.args[2] is not MINUS_OO)
    return [part for part in parts if bool(part.args[2].free or part.args[3].free) == symbolic]


def _by_length(goal: Goal, prover: Prover, part: Term, most: int) -> Theorem | None:
    """A range that is evidently short is written out, for each length in turn."""
    (start, stop), context = ends_of(Scope(goal, part)), context_of(goal)
    if stop is OO or not context.shows(below(stop + 1, start + most)):
        return None
    count = next(count for count in range(most + 1) if context.shows(below(stop + 1, start + count)))
    full = below(start + count, stop + 1)
    if not count or context.shows(full):
        return prover.by(goal, short_range, part=part, count=count)
    return by_case(goal, prover, full, lambda case: prover.by(case, short_range, part=part, count=count))


def _guarded(*sources: Iterable[Move]) -> Iterator[Move]:
    for source in sources:
        with suppress(RejectedError, NoDerivativeError):
            yield from source


def _exactly(goal: Goal, prover: Prover, moves: Iterable[Move]) -> Theorem | None:
    found = islice(trials(goal, prover, _guarded(moves)), 1)
    return prover.first_of(found, lambda trial: trial.prove(goal, prover), _EXACT_SHARE)


def _simplest_first(goal: Goal, prover: Prover, *sources: Iterable[Move]) -> Theorem | None:
    found: list[Trial] = []
    for trial in trials(goal, prover, _guarded(*sources)) if prover.work > 0 else ():
        found.append(trial)
        if trial.cost <= 1 or len(found) > 2 * prover.tries:
            break
    found.sort(key=lambda trial: trial.cost)
    return prover.first_of(found[: prover.tries], lambda trial: trial.prove(goal, prover), _ESTIMATE_SHARE)


def _unsure_base(scope: Scope) -> Relation | None:
    """The powers z^k have a normal form only once the sign of z is known."""
    body, context = context_of(scope.inside()).normal.simplified(scope.body), context_of(scope.goal)
    powers = (node for node in subterms(body) if node.op == "pow" and scope.x.name in node.args[1].free)
    bases = (node.args[0] for node in powers if node.args[0].free and scope.x.name not in node.args[0].free)
    tests = (positive(base if 1 in context.signs(base) else -base) for base in bases if len(context.signs(base)) > 1)
    return next(tests, None)


def _by_differentiating(goal: Goal, prover: Prover, scope: Scope) -> Theorem | None:
    """A partial sum of a power series, whose derivative has a closed form, as for log and atan."""
    for name in sorted(scope.body.free - goal.integers - {scope.x.name}):
        found = range_of(goal, name)
        if found is None:
            continue
        inside = Scope(found.segment.inside.showing(goal.target), scope.part)
        if not discrete_primitive(derivative(inside.body, name), inside.x, context_of(inside.inside())):
            continue
        if context_of(goal).signs(sym(name)) >= NONZERO:
            return split(goal, prover, positive(sym(name), strict=False))
        for way in (way for way in (1, -1) if end_at(found.segment, way)[0] is ZERO):
            segment = touching(found.segment, way, goal.relation.gap, prover)
            strict = goal.relation.is_strict and end_at(segment, way)[1] != "closed"
            step = attempt(goal, monotone, **parameters(segment), way=way, strict=strict)
            if step and (theorem := finished(step, prover, prover.prove(step.subgoals[-1]))):
                return theorem
    return None


def _by_period(goal: Goal, prover: Prover, scope: Scope) -> Theorem | None:
    """Terms with floors or signs go by whole periods."""
    name = scope.upper.name
    period = period_in(goal.showing(nonnegative(scope.at(scope.upper))), name)
    return prover.by(goal, residues, variable=name, modulus=period) if 1 < period <= _SHORT else None


def _on_both_sides(goal: Goal, prover: Prover, size: Term) -> Theorem | None:
    """A bound on |u| is one on u and one on -u. Neither then has the sign of a sum among its hypotheses."""
    (u,) = size.args

    def with_side(side: Term, case: Goal) -> Theorem | None:
        rest = goal.showing(goal.relation.map(lambda term: replace(term, {size: side})))
        return by_way_of(case, rest, prover, prover.prove)

    return by_case(goal, prover, nonnegative(u), partial(with_side, u), partial(with_side, -u))


def _bounding(goal: Goal, prover: Prover, sums: list[Scope]) -> Iterator[Theorem | None]:
    """Attempts by the bounds that a textbook would reach for first."""
    for scope in sums:
        if op := sum_bounds.needed_bound(goal, scope.part):
            yield _simplest_first(goal, prover, classical_sums.taylor_polynomials(scope))
            yield _by_differentiating(goal, prover, scope)
            usual = (sum_bounds.integrals, classical_sums.chernoff, sum_bounds.signs, *_BY_RATIOS[::-1])
            yield _simplest_first(goal, prover, *(way(scope, op) for way in usual), sum_bounds.completed(scope))


def _bounding_sharply(goal: Goal, prover: Prover, sums: list[Scope]) -> Iterator[Theorem | None]:
    for scope in sums:
        if op := sum_bounds.needed_bound(goal, scope.part):
            heads = (1,) if scope.lower.free else sum_bounds.HEADS
            others = sum_bounds.against_the_bound(scope, op), sum_bounds.majorants(scope, op)
            yield _simplest_first(goal, prover, *others, sum_bounds.integrals(scope, op, (0, 1), (2, 4)))
            tails = (way(scope, op, head) for head in heads for way in _BY_RATIOS)
            yield _simplest_first(goal, prover, *tails, sum_bounds.integrals(scope, op, heads, (1, -1, 2, 4, 6)))


def _attempts(goal: Goal, prover: Prover, parts: list[Term]) -> Iterator[Theorem | None]:
    sums = [Scope(goal, part) for part in parts if part.op == "Sum"]
    yield from (_exactly(goal, prover, classical_sums.binomial_sums(scope)) for scope in sums)
    sizes = [node for node in subterms(goal.relation.gap) if node.op == "abs" and has_binder(node)]
    if sizes and sum_bounds.needed_bound(goal, sizes[-1]) == "<=":
        yield _on_both_sides(goal, prover, sizes[-1])
        return
    if test := first(map(_unsure_base, sums)):
        yield split(goal, prover, test)
        return
    yield from (_exactly(goal, prover, sum_bounds.closed_forms(scope)) for scope in sums)
    yield from _bounding(goal, prover, sums)
    limits = [end for part in parts for end in part.args[2:]]
    yield inductions(goal, prover, [name for name in sorted(goal.integers) if mentions(name, limits)])
    yield from (_exactly(goal, prover, sum_bounds.closed_forms(scope, special=True)) for scope in sums)
    yield from (_exactly(goal, prover, sum_bounds.past_kinks(scope)) for scope in sums)
    yield from (_by_period(goal, prover, scope) for scope in sums if scope.upper.name in goal.integers)
    yield from (prover.by(goal, sum_of_logarithms, part=part) for part in parts if part.op == "Product")
    yield from _bounding_sharply(goal, prover, sums)
    yield from (_by_length(goal, prover, part, _LONG) for part in parts)


def _while_work_lasts(goal: Goal, prover: Prover, parts: list[Term]) -> Theorem | None:
    for theorem in _attempts(goal, prover, parts) if parts and prover.work > 0 else ():
        if theorem or prover.work <= 0:
            return theorem
    return None


def by_summation(goal: Goal, prover: Prover) -> Theorem | None:
    parts = _parts(goal, symbolic=True)
    for part in parts if prover.work > -OVERDRAFT else ():
        prover.spend(1)
        if theorem := _by_length(goal, prover, part, _LONG if len(goal.free) == 1 else _SHORT):
            return theorem
    return _while_work_lasts(goal, prover, parts)


def by_fixed_range(goal: Goal, prover: Prover) -> Theorem | None:
    """The same methods, for a series or a long sum that an enclosure cannot settle."""
    parts = [part for part in _parts(goal, symbolic=False) if part.free or goal.relation.op == "=="]
    return _while_work_lasts(goal, prover, parts)


def by_binomial_terms(goal: Goal, prover: Prover) -> Theorem | None:
    context = context_of(goal)
    parts = [node for node in subterms(goal.relation.gap) if node.op == "binomial"] if goal.integers else []
    if len(parts) != 1 or not all(arg.free and context.is_integer(arg) for arg in parts[0].args):
        return None
    return _simplest_first(goal, prover, classical_sums.binomial_terms(goal, parts[0]))


def by_earlier_start(goal: Goal, prover: Prover) -> Theorem | None:
    """A tail converges if the series from its least possible start does, which may be a classical one."""
    assert isinstance(goal.target, Regular)
    part = goal.target.term
    if part.op != "Sum" or part.args[3] is not OO or not part.args[2].free:
        return None
    least = context_of(goal).range(part.args[2]).lo
    if not least.is_finite():
        return None
    return prover.by(goal, split_range, part=part, at=num(floor(fraction(least))), extend=True)
