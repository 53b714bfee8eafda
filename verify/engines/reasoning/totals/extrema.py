"""Bounds on suprema, infima and absolute values, and splits on whether a range is empty."""

from collections.abc import Iterator
from functools import partial

from .....theory.terms.propositions import as_relation, compare, conjunction
from .....theory.terms.relation import positive
from .....theory.terms.renaming import resorted
from .....theory.terms.sort import REAL
from .....theory.terms.term import ZERO, Term, all_subterms, call, is_infinite, replace, scope_of
from ....kernel.goal import Goal, Sequent
from ....kernel.rules.sequent_logic import eliminate_fact, take_cases
from ....kernel.rules.sequent_totals import dominate, is_real_relation
from ....kernel.sequents.combination import summands, term_of
from ....kernel.sequents.consequences import consequences
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import EXTREMA, has_two_ends
from ....kernel.theorem import Theorem
from ...toolkit.prover import first
from ...toolkit.samples import observed_signs, points_of
from ..instantiation import clauses, meaning_of
from ..matching import unknowns
from ..pool import Pool, closed_parts, is_arithmetic
from ..reasoner import Fact, Reasoner
from ..structure import fresh_variable, is_given, is_named, obtain
from .inside import gap_of
from .invariants import recursive_sequences
from .termwise import with_facts

_ORDERS = ("<=", ">=", "<", ">")
_MOST_BOUNDS = 3


def is_inequality(goal: Sequent) -> bool:
    return goal.target.op in _ORDERS and is_real_relation(goal.target)


def _likely_sign(term: Term, goal: Sequent) -> int:
    if term.value is not None or not is_arithmetic(compare(term, ">", ZERO)):
        return 0
    given = tuple(as_relation(fact).map(resorted) for fact in goal.given if is_arithmetic(fact))
    return sum(observed_signs(resorted(term), points_of(Goal(given, positive(resorted(term)), frozenset()))))


def bounded_atoms(goal: Sequent) -> Iterator[tuple[Term, int, Term]]:
    """Each atom in which the target is linear, whether it is bounded from above (1) or below, and by what.

    That takes the atom's coefficient to have its written sign, which the last step of a proof then has to show."""
    form = linear_form()
    gap = form(gap_of(goal.target))
    # Only an extremum as it is written is known to be finite.
    written = {form.term(node): node for node in reversed(closed_parts(goal.target, form)) if node.op in EXTREMA}
    for monomial, _, value in summands(gap):
        for atom, n in sorted(monomial, key=lambda power: hash(power[0])):
            if n == 1:
                own = {key: weight for key, weight in gap.items() if (atom, 1) in key[0]}
                rest = term_of({key: weight for key, weight in gap.items() if key not in own}, REAL)
                slope = term_of({(key - {(atom, 1)}, ()): -weight for (key, _), weight in own.items()}, REAL)
                if (monomial, ()) == next(iter(own)):
                    way = _likely_sign(slope, goal) or (1 if value < 0 else -1)
                    yield replace(atom, written), way, replace(form.term(rest / slope), written)


def _is_a_fixed_point(extremum: Term, goal: Sequent) -> bool:
    """Whether a hypothesis gives one of its sequences by other terms of that: then it will bound itself."""
    return not {node.args[0] for node in all_subterms(extremum) if node.op == "index"}.isdisjoint(
        recursive_sequences(goal)
    )


def _at_its_place(reasoner: Reasoner, op: str, bound: Term, goal: Sequent) -> Theorem | None:
    """The last hypothesis says that a value is the extremum."""
    statement = compare(goal.given[-1].args[0], op, bound)
    proof = reasoner.prove(goal.showing(statement))
    return proof and with_facts(goal, reasoner, Fact(statement, lambda: proof))


def by_least_bound(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    for extremum, way, bound in bounded_atoms(goal) if goal.target.op in ("<=", ">=") else ():
        if extremum.op in EXTREMA and (way == 1) == (extremum.op in ("Sup", "MaxOver")):
            pool = Pool(goal, reasoner)
            for attained in meaning_of(extremum, "attained", pool) if _is_a_fixed_point(extremum, goal) else ():
                if not is_named(attained.statement, pool):
                    then = partial(_at_its_place, reasoner, "<=" if way == 1 else ">=", bound)
                    variable = fresh_variable(goal, attained.statement)
                    return reasoner.by(
                        goal, take_cases, attained, then=then, fact=attained.statement, variable=variable
                    )
            (least,) = meaning_of(extremum, "least", pool)
            for statement, (*_, every) in consequences(least.statement, (bound,)):
                if statement.op != "implies" and (proof := reasoner.prove(goal.showing(every))):
                    if extremum.op in ("Sup", "Inf"):  # The language does not take that of a formula to be finite.
                        for own in (
                            extremum,
                            *(term for term in pool.of(extremum.op) if pool.form.term(term) is extremum),
                        ):
                            finite = goal.showing(call("finite", own))
                            if not is_given(finite):
                                reasoner.by(finite, dominate, then=reasoner.prove, bound=bound)
                    fact = pool.derived(statement, eliminate_fact, least, proof, fact=least.statement, values=(bound,))
                    if theorem := with_facts(goal, reasoner, fact):
                        return theorem
    return None


def by_attained_value(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Name the place where a maximum or a minimum is taken."""
    pool = Pool(goal, reasoner)
    for extremum in {pool.form.term(term): term for term in pool.of(*EXTREMA)[::-1] if term in pool.wanted}.values():
        for fact in meaning_of(extremum, "attained", pool):
            if not is_named(fact.statement, pool):
                return obtain(goal, reasoner, fact)
    return None


def by_both_signs(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """An absolute value or a maximum of totals is small if each of the things that it chooses from is."""
    for kink, way, bound in bounded_atoms(goal):
        is_convex = kink.op in ("abs", "max") if way == 1 else kink.op == "min"
        averaged = ("mean", "apply") if any(node.op == "grad" for node in all_subterms(*goal.given)) else ("mean",)
        if is_convex and any(scope_of(node) or node.op in averaged for node in all_subterms(kink)):
            op = {1: "<=", -1: ">="}[way].rstrip("=" if goal.target.op in ("<", ">") else "")
            options = (kink.args[0], -kink.args[0]) if kink.op == "abs" else kink.args
            parts = conjunction(*(compare(option, op, bound) for option in options))
            proof = reasoner.prove(goal.showing(parts))
            if proof and (theorem := with_facts(goal, reasoner, Fact(parts, lambda proof=proof: proof))):
                return theorem
    return None


def by_empty_range(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Where the hypotheses leave it open whether a range is empty."""
    form = linear_form()
    for total in (
        term for term in closed_parts(goal.target, form) if term.op in ("Sum", "Product") and has_two_ends(term)
    ):
        test = compare(total.args[2], "<=", total.args[3])
        if not any(reasoner.aside(goal.showing(way), 0) for way in (test, compare(total.args[2], ">", total.args[3]))):
            with reasoner.at(reasoner.depth + 1):
                return reasoner.each(goal, take_cases, fact=test)
    return None


class _BeingBounded(list[Term]):
    pass


def is_finite_extremum(goal: Sequent) -> bool:
    return goal.target.op == "finite" and goal.target.args[0].op in ("Sup", "Inf")


def by_a_stated_bound(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A supremum is finite if a hypothesis bounds all its terms by one number. If it has a value, that is one."""
    node = goal.target.args[0]
    general = (clause.conclusion for fact in reversed(goal.given) if fact.op == "forall" for clause in clauses(fact))
    sides = (fact.args if fact.op[0] == "<" else fact.args[::-1] for fact in general if fact.op in _ORDERS)
    bounds = [node] if is_given(goal.showing(call("defined", node))) else []
    for low, high in sides:
        term, bound = (low, high) if node.op == "Sup" or low.op == "abs" else (high, low)
        if unknowns(term) and not unknowns(bound) and bound.sort.kind == "real" and not is_infinite(bound):
            bounds.append(-bound if node.op == "Inf" and low.op == "abs" else bound)
    if within := reasoner.prover.memory(_BeingBounded):  # Its side conditions would ask for it again, without end.
        return None
    within.append(node)
    try:
        with reasoner.at(reasoner.depth + 1):
            return first(reasoner.each(goal, dominate, bound=x) for x in [*dict.fromkeys(bounds)][:_MOST_BOUNDS])
    finally:
        within.pop()
