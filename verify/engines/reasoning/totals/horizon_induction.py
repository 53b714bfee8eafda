"""Induction on a horizon."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain, islice

from .....theory.terms.printer import split_range
from .....theory.terms.propositions import between, compare, conjuncts, for_all
from .....theory.terms.sort import INTEGER, IllFormedError
from .....theory.terms.term import ZERO, Term, all_subterms, fresh_name, is_infinite, replace, subterms, sym
from ....kernel.goal import RejectedError, Sequent
from ....kernel.rules.sequent_logic import eliminate_fact, have, induct, substitute_equal, take_cases
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import EXTREMA
from ....kernel.theorem import Theorem
from ...toolkit.prover import attempt
from ..matrices.design_matrices import kept_orders
from ..pool import closed_parts, is_arithmetic
from ..reasoner import Continuation, Fact, Reasoner
from .inside import STEP, gap_of, is_in_induction, is_inside
from .invariants import invariants, is_recurrence, recursive_sequences, side_invariants
from .termwise import with_facts

_MOST_INVARIANTS = (3, 6, 10, 14, 18)  # By effort.
_MOST_ON_THE_SIDE = 4


def _horizons(goal: Sequent) -> list[Term]:
    """Whole symbols at the upper end of a sum, or that index a sequence with a recurrence."""
    nodes, recursive = list(all_subterms(goal.target)), recursive_sequences(goal)
    ends = [node.args[3] for node in nodes if node.op in ("Sum", "Product")]
    ends += (node.args[1] for node in nodes if node.op == "index" and node.args[0] in recursive)
    symbols = (symbol for end in ends for symbol in sorted(end.symbols, key=str) if symbol in goal.target.symbols)
    found = (symbol for symbol in symbols if symbol.sort == INTEGER and symbol.name not in goal.sizes)
    return [symbol for symbol in dict.fromkeys(found) if not symbol.name.startswith(STEP)]


def follows_a_recurrence(goal: Sequent) -> bool:
    """Whether the target is a relation that speaks of a recursive sequence up to a horizon, or of partial sums."""
    if not is_real_relation(goal.target) or is_in_induction(goal) or is_inside(goal):
        return False
    nodes, stepped = list(all_subterms(goal.target)), recursive_sequences(goal)
    bodies = (node.args[0] for node in nodes if node.op == "Sum")
    stepped += (node.args[0] for node in all_subterms(*bodies) if node.op == "index" and node.args[1].op == "add")
    if any(node.op in EXTREMA for node in nodes):
        return False
    places = [node.args[1] for node in nodes if node.op == "index" and node.args[0] in stepped]
    places += (node.args[3] for node in nodes if node.op in ("Sum", "Product"))
    horizons = set(_horizons(goal))
    if any(place.free - goal.target.free for place in places):
        return bool(horizons)
    # A statement about one step has its index nowhere else.
    outside = subterms(*goal.target.args, children=lambda node: () if node.op == "index" else node.args)
    return any(node.op == "index" and node.args[0] in stepped for node in nodes) and not horizons.isdisjoint(outside)


def by_what_is_given(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """An earlier step may have done the induction."""
    sums = {node for node in closed_parts(goal.target, linear_form()) if node.op == "Sum"}
    given = (fact for fact in goal.given if is_real_relation(fact))
    is_stated = any(not sums.isdisjoint(closed_parts(fact, linear_form())) for fact in given)
    return with_facts(goal, reasoner) if is_stated else None


def _start(goal: Sequent, reasoner: Reasoner, horizon: Term, statement: Term) -> Term | None:
    """A lower bound on the horizon: that of the hypotheses, or one at which a range is empty or short."""
    form = linear_form()
    limits = [
        node.args[2:]
        for node in all_subterms(statement)
        if node.op in ("Sum", "Product") and horizon.name in node.args[3].free
    ]
    gaps = [gap_of(fact) for fact in goal.given if is_arithmetic(fact) and fact.op in ("<=", ">=")]
    gaps += (upper - lower + extra for lower, upper in limits if not is_infinite(lower) for extra in (0, 1))
    for start in (form.term(horizon - gap) for gap in (*gaps, horizon - 1, horizon)):
        is_fixed = start.sort.whole and start.free <= goal.names - {horizon.name}
        if is_fixed and reasoner.aside(goal.showing(compare(start, "<=", horizon)), 0):
            return start
    return None


def _past_the_start(goal: Sequent, reasoner: Reasoner) -> Sequent:
    """At first, without the hypotheses about the first terms: each would draw a crowd of instances."""
    stepped, own = recursive_sequences(goal), set(all_subterms(goal.target))

    def is_about_the_start(fact: Term) -> bool:
        terms = (node for node in all_subterms(fact) if node.op == "index" and not node.args[1].free)
        return fact.op != "forall" and any(node.args[0] in stepped and node not in own for node in terms)

    kept = tuple(fact for fact in goal.given if reasoner.effort or not is_about_the_start(fact))
    return Sequent(kept, goal.target)


def _for_each(goal: Sequent, reasoner: Reasoner, general: Term, start: Term) -> Theorem | None:
    def first(case: Sequent) -> Theorem | None:
        if theorem := reasoner.prove(case):
            reasoner.refill()
        return theorem

    def later(case: Sequent, before: Term) -> Theorem | None:
        ranged = Sequent(tuple(fact for fact in case.given if fact not in conjuncts(before)), case.target)
        return reasoner.prove(_past_the_start(ranged, reasoner).assuming(*conjuncts(before)))

    return by_two_cases(goal, reasoner, general, start, first, later)


def by_two_cases(
    goal: Sequent,
    reasoner: Reasoner,
    general: Term,
    start: Term,
    first: Continuation,
    later: Callable[[Sequent, Term], Theorem | None],
) -> Theorem | None:
    """A statement for all whole numbers of a range that begins at `start`. `later` is also given the case before."""
    (statement, n, _), form = general.args, linear_form()
    if not (step := attempt(goal.showing(general), induct, variable=n, start=start)):
        return None
    at_each, hole = step.subgoals[-1], sym(fresh_name("k", goal.names | n.free), INTEGER)
    assert isinstance(at_each, Sequent)
    before, is_first, is_later = replace(statement, {n: n - 1}), compare(n, "==", start), compare(start + 1, "<=", n)
    ranged = Sequent(at_each.given[:-1], at_each.target)
    at_start = first(ranged.assuming(is_first).showing(replace(statement, {n: form.term(start)})))
    if not (at_start and (onward := later(ranged.assuming(is_later, *conjuncts(before)), before))):
        return None
    reasoner.remember(at_start)
    reasoner.remember(onward)

    def from_the_last(case: Sequent) -> Theorem | None:
        earlier = reasoner.fact(case, before, eliminate_fact, fact=at_each.given[-1], values=(n - 1,))

        def with_it(now: Sequent) -> Theorem | None:
            return reasoner.by(now, have, earlier, then=reasoner.recall, fact=before)

        return reasoner.by(case, have, then=with_it, fact=is_later)

    if not (cases := attempt(at_each, take_cases, fact=is_first)):
        return None
    equal, unequal = cases.subgoals[-2:]
    assert isinstance(equal, Sequent) and isinstance(unequal, Sequent)
    change = {"context": replace(statement, {n: hole}), "hole": hole, "old": n, "new": form.term(start)}
    base = reasoner.by(equal, substitute_equal, then=reasoner.recall, **change)
    return reasoner.finish(step, reasoner.finish(cases, base, from_the_last(unequal)))


def _counter(goal: Sequent) -> Term:
    return sym(fresh_name(STEP, goal.names), INTEGER)


def inductively(goal: Sequent, reasoner: Reasoner, statement: Term, horizon: Term, start: Term) -> Fact | None:
    """The statement, by showing it for each value from `start` to the horizon."""
    n = _counter(goal)
    general = for_all(replace(statement, {horizon: n}), n, between(n, start, horizon))
    proof = _for_each(goal, reasoner, general, start)
    return proof and reasoner.fact(goal, statement, eliminate_fact, proof, fact=general, values=(horizon,))


def _suffices(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """The last hypothesis is the target's gap, less a potential."""
    sign = reasoner.conjecture(goal, compare(goal.given[-1].args[1], ">=", ZERO))
    theorem = sign.theorem and with_facts(goal, reasoner, sign)
    return theorem and reasoner.remember(theorem)


def by_induction(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    if reasoner.effort < (2 if is_inside(goal) or is_in_induction(goal) else reasoner.is_aside):
        return None
    for horizon in _horizons(goal)[:2]:
        for statement in islice(invariants(goal, horizon), _MOST_INVARIANTS[reasoner.effort]):
            if reasoner.prover.work < 0 or not (start := _start(goal, reasoner, horizon, statement)):
                break
            with reasoner.at(reasoner.depth + 1):
                if statement is not goal.target and not _suffices(goal.assuming(statement), reasoner):
                    continue
                fact = inductively(goal, reasoner, statement, horizon, start)
            if fact and statement is goal.target:
                return fact.theorem
            if fact:
                return reasoner.by(goal, have, fact, then=reasoner.recall, fact=statement)
    return None


def kept_by_recurrences(goal: Sequent, reasoner: Reasoner) -> list[Term]:
    """What each recursive sequence is shown to keep, as far as its recurrence reaches."""
    n, kept = _counter(goal), []
    ranges = (split_range(*fact.args[1:])[0] for fact in goal.given if is_recurrence(fact))
    ends = [limits[1] for limits in ranges if len(limits) == 2]
    for statement, start in islice(chain(kept_orders(goal, n), side_invariants(goal, n)), _MOST_ON_THE_SIDE):
        reaches = [between(n, start, end) for end in (ends[0] + 1, ends[0])] if ends else [compare(n, ">=", start)]
        with reasoner.at(2, is_aside=True), suppress(RejectedError, IllFormedError):
            found = (for_all(statement, n, reach) for reach in reaches)
            kept += islice((general for general in found if _for_each(goal, reasoner, general, start)), 1)
    return kept
