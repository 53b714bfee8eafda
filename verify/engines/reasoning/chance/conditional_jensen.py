"""Jensen's inequality under conditions."""

from collections.abc import Iterator
from contextlib import suppress

from .....theory.library.entries import library
from .....theory.terms.definitions import length
from .....theory.terms.propositions import compare
from .....theory.terms.term import ZERO, Term, all_subterms, call, replace
from ....kernel.goal import require
from ....kernel.rules.sequent_chance import condition
from ....kernel.theorem import Theorem
from ..pool import Pool
from ..reasoner import Fact
from .deduction import FAILURES, Deduction, first_of
from .dependence import plain_origins
from .events import averaged
from .factors import mean, outer_atoms
from .value_bounds import bounding
from .working_out import simplified


def _of_square(proof: Deduction, centre: Term, statement: Term) -> Term:
    """The conditional variance is not negative. That takes the square of the conditional mean to have a mean."""
    spread = mean(length(centre.args[0] - centre) ** 2, *centre.args[1:])
    proof.show(compare(spread.args[0], ">=", ZERO))
    sign = proof.added_up(spread, spread.args[0])
    return proof.algebra(statement, sign, compare(spread, "==", simplified(proof, spread)))


def _of_size(proof: Deduction, centre: Term, statement: Term) -> Term:
    variable, signs = centre.args[0], []
    for way in (1, -1):
        gap = proof.abstractly(lambda x, way=way: (compare(length(x) + way * x, ">=", ZERO),), variable).args[0]
        signs.append(proof.added_up(centre, gap))
    return proof.algebra(statement, *signs)


def jensen(proof: Deduction, centre: Term, context: Term, hole: Term, way: int = 1) -> Term:
    """context[centre] <= E[context[X] | G], where the centre is E[X | G]; or for -1 the reverse."""
    (variable, *conditions), form = centre.args, proof.form
    curved = mean(replace(context, {hole: variable}), *conditions)
    statement = bounding(replace(context, {hole: centre}), way, curved)

    def in_general() -> Term:
        require(len(conditions) == 1, "there is no such lemma")
        given, is_plain = conditions[0], way == 1 and context.op == "apply" and context.args[1] is hole
        values = {"F": given.args[0], "t": given.args[1]} if given.sort.kind == "algebra" else {"Y": given}
        name = "conditional-jensen" + ("" if "F" in values else f"-given-a-{given.sort.kind}")
        function = context.args[0] if is_plain else call("function", way * context, hole)
        require((name := f"{name}-{hole.sort.kind}") in library(), "there is no such lemma")
        proof.show(call("convex", function), 3)
        fact = proof.lemma(name, f=function, X=variable, **values)
        return proof.algebra(statement, proof.pointwise(fact))

    if way == 1 and context is call("abs", hole):
        return _of_size(proof, centre, statement)
    is_square = way == 1 and not form(context - length(hole) ** 2)
    return (is_square and first_of(lambda: _of_square(proof, centre, statement))) or in_general()


def _context(proof: Deduction, term: Term, part: Term) -> tuple[Term, Term] | None:
    """The term as a function of the part, if it is one, and is not linear."""
    hole = proof.fresh("hole", part, term)
    kept = {node: node for node in outer_atoms(term) if node.op == "mean"}
    context = replace(term, kept | {part: hole})
    return (context, hole) if context is not hole and not context.sort.random and not term.sort.size else None


def facts_under_conditions(pool: Pool) -> Iterator[Fact]:
    """For the conditional means of a variable and of a function of it."""
    means = [term for term in pool.of("mean") if term.sort.random and pool.form.term(term) is term]
    if pool.generation > 1 or pool.reasoner.depth < 2 or pool.wanted.isdisjoint(means):
        return
    proof = Deduction.about(pool.goal, pool.reasoner)
    for centre, curved in ((a, b) for a in means for b in means if a.args[1:] == b.args[1:]):
        if centre.args[0] in all_subterms(curved.args[0]) and (
            found := _context(proof, curved.args[0], centre.args[0])
        ):
            for way in (1, -1):
                statement = bounding(replace(found[0], {found[1]: centre}), way, curved)

                def prove(statement: Term = statement, own: tuple = (centre, *found, way)) -> Theorem | None:
                    jensen(proof, *own)
                    return pool.reasoner.recall(pool.goal.showing(statement))

                yield Fact(statement, prove)


def _averaged_out(proof: Deduction, centre: Term, context: Term, hole: Term, way: int) -> Term:
    """The same, with the mean taken of both sides."""
    fact = jensen(proof, centre, context, hole, way)
    (own, curved), body = fact.args, fact.args[1].args[0]
    tower = proof.by(compare(mean(body), "==", mean(curved)), condition, way="tower", term=body, on=curved.args[1:])
    proof.algebra(ordered := bounding(way * own, 1, way * curved), fact)
    return proof.algebra(bounding(mean(own), way, mean(body)), averaged(proof, ordered), tower)


def bounds_by_conditioning(proof: Deduction, atom: Term, way: int) -> Iterator[Term]:
    """A condition is dropped; or, to make a size smaller, all is averaged out but one independent origin."""
    body = atom.args[0]
    for centre in (node for node in outer_atoms(body) if node.op == "mean" and node.sort.random):
        if found := _context(proof, body, centre):
            with suppress(*FAILURES):
                yield _averaged_out(proof, centre, *found, way).args[1]
    parts = plain_origins(proof, body) if way == -1 and body.op in ("abs", "norm") and proof.has("independent") else []
    for part in parts if len(parts) > 1 else ():
        with suppress(*FAILURES):
            hole = proof.fresh("hole", body.args[0], body)
            fact = _averaged_out(proof, mean(body.args[0], part), length(hole), hole, 1)
            yield proof.algebra(bounding(atom, -1, fact.args[0]), fact).args[1]
