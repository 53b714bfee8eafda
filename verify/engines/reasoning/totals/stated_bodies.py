"""The target is a quantified hypothesis, added up over a range. That takes no search, so it is tried early."""

from collections.abc import Iterator
from contextlib import suppress

from .....theory.terms.propositions import compare
from .....theory.terms.renaming import with_variable
from .....theory.terms.term import ZERO, Term, all_subterms, replace
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import have
from ....kernel.rules.sequent_totals import aggregate, is_real_relation, pointwise_statement
from ....kernel.sequents.combination import Combination, scaled
from ....kernel.sequents.totals import is_concrete
from ....kernel.theorem import Theorem
from ..chance.deduction import FAILURES, Deduction
from ..pool import closed_parts
from ..reasoner import Reasoner
from .bounded_factors import for_each
from .inside import gap_of, measure_of

_SIGNS = {"<=": ">=", ">=": ">=", "==": "=="}


def _is_pointwise(fact: Term) -> bool:
    return fact.op == "forall" and fact.args[0].op in _SIGNS and is_real_relation(fact.args[0])


def may_add_up(goal: Sequent) -> bool:
    is_fit = goal.target.op in _SIGNS and is_real_relation(goal.target) and not goal.target.sort.random
    has_totals = is_fit and any(node.op in ("Sum", "Integral") for node in all_subterms(goal.target))
    return has_totals and any(map(_is_pointwise, goal.given))


def _is_multiple(a: Combination, b: Combination, is_positive: bool) -> bool:
    key = next(iter(a), None)
    return key is not None and key in b and (a[key] / b[key] > 0 or not is_positive) and scaled(b, a[key] / b[key]) == a


def _candidates(proof: Deduction, target: Term) -> Iterator[tuple[Term, Term]]:
    """A hypothesis, and the total of its gap."""
    totals = (node for node in closed_parts(target, proof.form) if node.op in ("Sum", "Integral"))
    ranges = {measure_of(total): total for total in totals if not is_concrete(total)}
    for fact in filter(_is_pointwise, proof.goal.given):
        for total in ranges.values() if fact.args[0].op == "==" or target.op != "==" else ():
            variable = proof.fresh("i", proof.form.opened(total).args[1], total, fact)
            if variable.sort.fits(fact.args[1].sort):
                body = gap_of(replace(fact.args[0], {fact.args[1]: variable}))
                added = Term(total.op, (body, *with_variable(total, variable).args[1:]))
                if _is_multiple(proof.form(gap_of(target)), proof.form(added), fact.args[0].op != "=="):
                    yield fact, added


def by_stated_bodies(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    proof = Deduction(goal.given, reasoner)
    for fact, total in _candidates(proof, goal.target):
        statement, variable = compare(total, _SIGNS[fact.args[0].op], ZERO), total.args[1]
        instance, pointwise = replace(fact.args[0], {fact.args[1]: variable}), pointwise_statement(statement)

        def at_one_point(case: Deduction, fact: Term = fact, instance: Term = instance, sign: Term = pointwise) -> None:
            case.restated(instance, fact, sign.args[1])
            case.assuming(instance).algebra(sign.args[0], instance)
            case.by(sign.args[0], have, fact=instance)

        with suppress(*FAILURES):
            for_each(proof, pointwise, at_one_point)
            proof.by(statement, aggregate)
            return proof.theorem(proof.algebra(goal.target, statement))
    return None
