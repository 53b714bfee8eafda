"""Tactics that put closed forms in place of sums, products, integrals and derivatives."""

from collections.abc import Iterator

from ....theory.terms.relation import Relation, below, nonzero
from ....theory.terms.term import Term, binders_in, has_binder, is_infinite, substitute, subterms
from ...kernel.goal import Goal, Regular
from ...kernel.normal.context import context_of
from ...kernel.rules.binders import antiderivative, change_variable, reverse_range
from ...kernel.rules.logic import cases
from ...kernel.scope import Scope
from ...kernel.theorem import Step, Theorem
from ..toolkit.case_splits import is_settled
from ..toolkit.integration.closed_forms import Plan, is_reversed, plan
from ..toolkit.kinks import kinks
from ..toolkit.prover import OVERDRAFT, Prover, attempt
from ..toolkit.samples import observed_signs, points_of
from ..toolkit.variable_range import by_elimination


def subject(goal: Goal) -> Term:
    return goal.target.gap if isinstance(goal.target, Relation) else goal.target.term


def order_test(goal: Goal, part: Term) -> Relation | None:
    """The comparison of an integral's limits, if it goes both ways."""
    if part.op != "Integral" or any(map(is_infinite, part.args[2:])):
        return None
    test = below(part.args[2], part.args[3])
    is_open = not is_settled(goal, test) and len(observed_signs(test.gap, points_of(goal.showing(test)))) == 2
    return test if is_open else None


def orienting(goal: Goal, part: Term) -> Step | None:
    """A step towards an integral whose limits are in order, if one is needed."""
    if test := order_test(goal, part):
        return attempt(goal, cases, test=test)
    return attempt(goal, reverse_range, part=part) if part.op == "Integral" and is_reversed(Scope(goal, part)) else None


def _generic_conditions(goal: Goal, part: Term, found: Plan) -> Iterator[Relation]:
    """What the plan takes for granted, and some values of the parameters may break."""
    context = context_of(goal)
    is_improper = found.rule is antiderivative and not all(found.parameters["closed"])
    is_finite = part.op == "Integral" and not any(map(is_infinite, part.args[2:]))
    if is_finite and (is_improper or found.rule is change_variable):
        yield below(part.args[2], part.args[3], strict=True)
    for node, test, _ in kinks(part.args[0]) if part.op == "Derivative" else ():
        if part.args[1].name in node.free:
            yield nonzero(substitute(test, {part.args[1].name: part.args[2]}))
    for node in subterms(found.parameters["primitive"]) if found.rule is antiderivative else ():
        bases = (base for base, _ in context.normal.form(node.args[1]).powers) if node.op == "div" else ()
        yield from map(nonzero, sorted((b for b in bases if Scope(goal, part).x.name not in b.free), key=str))


def by_evaluation(goal: Goal, prover: Prover) -> Theorem | None:
    term = subject(goal)
    if not has_binder(term) or prover.work < -OVERDRAFT:
        return None
    if isinstance(goal.target, Regular) and (goal.target.grade != "defined" or binders_in(term) != [term]):
        return None
    if theorem := by_elimination(goal, prover):
        return theorem
    for part in binders_in(term):
        prover.spend()
        if test := order_test(goal, part):
            if plan(goal.assuming(test), part):
                return prover.by(goal, cases, test=test)
        elif found := plan(goal, part):
            for test in _generic_conditions(goal, part, found):
                if not is_settled(goal, test) and not prover.prove(goal.showing(test)):
                    return prover.by(goal, cases, test=test)
            return prover.by(goal, found.rule, part=part, **found.parameters)
    return None
