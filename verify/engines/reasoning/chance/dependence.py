"""Showing that terms are known, independent or of one law, from their form and the hypotheses."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from .....theory.terms.propositions import FALSE, compare
from .....theory.terms.term import ONE, OPERATIONS, Term, all_subterms, call, replace, sym
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_chance import trace_origins, transfer_law
from ....kernel.rules.sequent_logic import substitute_equal
from ....kernel.sequents.combination import order
from ....kernel.sequents.randomness import origins
from ....kernel.theorem import Theorem
from ...toolkit.prover import attempt
from ..matching import filled, matches
from ..reasoner import Reasoner
from .deduction import FAILURES, Deduction, first_of
from .factors import coefficient


def _traced(proof: Deduction, statement: Term, **parameters: object) -> Term | None:
    """Unless that is plainly hopeless, or leads in a circle."""
    goal = proof.goal.showing(statement)
    step = attempt(goal, trace_origins, **parameters)
    is_futile = step is None or goal in step.subgoals or goal.showing(FALSE) in step.subgoals
    return None if is_futile else proof.by(statement, trace_origins, **parameters)


def _through_equation(proof: Deduction, statement: Term) -> Term | None:
    """Where a hypothesis says what one of its arguments is."""
    for equation, prove in proof.instances(["=="], *statement.args):
        old, new = equation.args
        if old.sort.random and old.op in ("sym", "index") and old in statement.args and old not in all_subterms(new):
            hole = sym(proof.fresh("hole", old, statement).name, old.sort.shape.randomised())
            proof.throughout(call("mean", ONE), prove())
            context = call(statement.op, *(hole if arg is old else arg for arg in statement.args))
            return proof.by(statement, substitute_equal, context=context, hole=hole, old=old, new=new)
    return None


def _through_multiple(proof: Deduction, statement: Term, whole: Term) -> Term | None:
    """Where the hypothesis is about a multiple of the term and a constant, such as the indicator of the complement."""
    term = statement.args[0]
    weight = whole.sort.kind == term.sort.kind == "real" and coefficient(whole, term)
    if not weight or weight.value is None or (rest := proof.form.term(whole - weight * term)).sort.random:
        return None
    rewritten = call("known", (whole - rest) / weight, *statement.args[1:])
    return proof.restated(statement, proof.by(rewritten, trace_origins, parts=(whole,)))


def _known(proof: Deduction, statement: Term) -> Term | None:
    term, parts = statement.args[0], []
    for fact, prove in proof.instances(["known"], term):
        if proof.form.term(fact.args[0]) is not proof.form.term(term):
            parts.append(fact.args[0])
            if found := first_of(lambda whole=fact.args[0]: _through_multiple(proof, statement, whole)):
                return found
        elif found := first_of(lambda prove=prove: _traced(proof, statement, fact=prove())):
            return found
    return _traced(proof, statement, parts=tuple(part for part in parts if part.op not in ("sym", "index")))


def _independent(proof: Deduction, statement: Term) -> Term | None:
    if found := _traced(proof, statement):
        return found
    for fact, prove in proof.instances(["independent"], *statement.args):
        histories = [i for i, arg in enumerate(fact.args) if arg.sort.kind == "algebra"]
        for rest in histories or [None]:
            if attempt(proof.goal.showing(statement), trace_origins, fact=fact, rest=rest):
                with suppress(*FAILURES):
                    if found := _traced(proof, statement, fact=prove(), rest=rest):
                        return found
    return None


def plain_origins(proof: Deduction, term: Term) -> list[Term]:
    """None, if they cannot all be listed."""
    found = list(origins(term, (), proof.goal))
    is_listed = all(origin.term.free <= term.free and origin.term.sort.is_linear for origin in found)
    return list(dict.fromkeys(origin.term for origin in found)) if is_listed else []


def open_coincidence(proof: Deduction, term: Term) -> Term | None:
    """That two of its terms of an independent sequence have one index, where the hypotheses leave that open."""
    terms = [own for own in plain_origins(proof, term) if own.op == "index"] if proof.has("independent") else []
    for a, b in (pair for pair in combinations(terms, 2) if pair[0].args[0] is pair[1].args[0]):
        i, j = sorted((a.args[1], b.args[1]), key=order)
        if i.op == "sym" and not any(proof.holds(compare(i, op, j)) for op in ("!=", "==")):
            return compare(i, "==", j)
    return None


def with_holes(proof: Deduction, term: Term, parts: list[Term]) -> tuple[Term, list[Term]]:
    """Averages keep what is in them."""
    holes: list[Term] = []
    for part in parts:
        holes.append(proof.fresh("hole", part, term, *holes))
    kept = {node: node for node in all_subterms(term) if node.args and OPERATIONS[node.op].averages}
    return replace(term, kept | dict(zip(parts, holes, strict=True))), holes


def _alike(proof: Deduction, origin: Term) -> Iterator[Term]:
    """What a hypothesis gives the origin's law. Of a sequence of one law, the first term stands for all."""
    for fact, clause, _ in proof.patterns(["same_law"]):
        sides = clause.conclusion.args
        for own, other in (sides, sides[::-1]):
            for found in matches(own, origin, {}):
                binding = {variable.name: ONE for variable in clause.variables} | dict(found)
                with suppress(*FAILURES):
                    law = proof.at(fact, clause, binding)
                    if own is not sides[0] and law not in proof.goal.given:
                        proof.assuming(law).by(call("same_law", *law.args[::-1]), transfer_law, **_identity(proof, law))
                        proof.using(law, call("same_law", *law.args[::-1]))
                    yield filled(other, binding)


def _identity(proof: Deduction, law: Term) -> dict[str, object]:
    hole = proof.fresh("hole", law.args[0], law)
    return {"context": hole, "places": ((hole, *law.args[::-1]),)}


def relabelled(proof: Deduction, term: Term, is_any: bool = False) -> Iterator[Term]:
    """Terms that have been shown to have the same law. Unless any will do, they come earlier in a fixed order."""
    own = plain_origins(proof, term) if proof.has("same_law") else []

    def rank(candidate: Term, values: list[Term]) -> object:
        return sorted((any(arg.free for arg in value.args[1:]), order(value)) for value in values), order(candidate)

    for origin, other in ((part, like) for part in own for like in dict.fromkeys(_alike(proof, part))):
        values = [{origin: other, other: origin}.get(value, value) for value in own]
        context, holes = with_holes(proof, term, own)
        with suppress(*FAILURES):
            image = replace(context, dict(zip(holes, values, strict=True)))
            if other is not origin and is_any or rank(proof.form.term(image), values) < rank(term, own):  # pyright: ignore[reportOperatorIssue]
                list(_alike(proof, other))
                places = tuple(zip(holes, own, values, strict=True))
                proof.by(call("same_law", term, image), transfer_law, context=context, places=places)
                yield image


def _same_law(proof: Deduction, statement: Term) -> Term | None:
    """The sides are one function of origins that correspond in the order in which they are written."""
    (left, right), own = statement.args, [plain_origins(proof, side) for side in statement.args]
    for origin in own[0]:
        list(_alike(proof, origin))
    context, holes = with_holes(proof, left, own[0])
    if not holes or len(own[0]) != len(own[1]) or (holes == [context] and right is own[1][0]):
        return None
    return proof.by(statement, transfer_law, context=context, places=tuple(zip(holes, *own, strict=True)))


def by_origins(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    proof, target = Deduction.about(goal, reasoner), goal.target
    way = {"known": _known, "independent": _independent, "same_law": _same_law}[target.op]
    first_of(lambda: way(proof, target), lambda: _through_equation(proof, target))
    return reasoner.recall(goal)


def is_known(proof: Deduction, term: Term, conditions: tuple[Term, ...]) -> bool:
    return not term.sort.random or proof.holds(call("known", term, *conditions), 0)


def are_independent(proof: Deduction, *terms: Term) -> bool:
    return proof.has("independent") and proof.holds(call("independent", *terms), 0)
