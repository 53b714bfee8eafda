"""Derivatives at a point of formulas in unknown functions, from the hypotheses on their partial derivatives."""

from collections.abc import Iterator

from .....theory.terms.propositions import compare
from .....theory.terms.sort import REAL
from .....theory.terms.term import ZERO, Term, all_subterms, replace
from ....kernel.goal import Sequent
from ....kernel.rules.chain_rule import differentiate_at, slope_at, smoothed_kink
from ....kernel.rules.sequent_logic import introduce
from ....kernel.sequents.totals import is_concrete
from ....kernel.theorem import Theorem
from ..instantiation import clauses
from ..matching import filled, matches, unknowns
from ..reasoner import Reasoner
from ..rewriting import rewriting
from ..structure import by_instance, fresh_variable


def _is_past_scalars(derivative: Term) -> bool:
    return not is_concrete(derivative) or any(map(smoothed_kink, all_subterms(derivative)))


def _derivatives(target: Term) -> list[Term]:
    """Those that the rules for scalars cannot take, with no bound variable in them."""
    nodes = (node for node in all_subterms(target) if node.op == "Derivative" and node.sort == REAL)
    return [node for node in nodes if _is_past_scalars(node) and replace(target, {node: ZERO}) is not target]


def has_partial_derivative(goal: Sequent) -> bool:
    target = goal.target
    is_about_one = target.op == "defined" and target.args[0].op == "Derivative"
    return (is_about_one or target.op in ("==", "<=", "<", ">=", ">")) and bool(_derivatives(target))


def _stated(goal: Sequent, partial: Term) -> Iterator[Term]:
    for clause in (clause for fact in goal.given for clause in clauses(fact)):
        if clause.conclusion.op == "==" and clause.conclusion.args[0].op == "Derivative":
            pattern, value = clause.conclusion.args
            yield from (filled(value, x) for x in matches(pattern, partial, {}) if unknowns(value) <= x.keys())


def _as_stated(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    if goal.target.op == "forall":
        variable = fresh_variable(goal, goal.target)
        return reasoner.by(goal, introduce, value=variable, then=lambda inner: _as_stated(inner, reasoner))
    return by_instance(goal, reasoner) if goal.target.op == "==" else None


def _by_the_rule(goal: Sequent, reasoner: Reasoner, known: dict[Term, Term]) -> Theorem | None:
    step, proofs = differentiate_at(goal, known=tuple(known.items())), []
    for part in step.subgoals:
        assert isinstance(part, Sequent)
        if not (proof := _as_stated(part, reasoner) or reasoner.prove(part)):
            return None
        proofs.append(proof)
    return reasoner.finish(step, *proofs)


def by_chain_rule(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Write out the innermost derivative in the target."""
    target, known = goal.target, dict[Term, Term]()
    derivative = _derivatives(target)[0]

    def recorded(partial: Term) -> Term | None:
        for value in _stated(goal, partial):
            return known.setdefault(partial, value)
        return None

    slope, _ = slope_at(derivative, recorded)
    if not known and any(node.op == "Derivative" for node in all_subterms(slope)):
        return None
    if target.op in ("==", "defined") and target.args[0] is derivative:
        return _by_the_rule(goal, reasoner, known)
    proof = _by_the_rule(goal.showing(compare(derivative, "==", slope)), reasoner, known)
    return proof and reasoner.finish(rewriting(goal, derivative, slope), proof, then=reasoner.prove)
