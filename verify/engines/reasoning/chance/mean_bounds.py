"""Putting a bound in the place of an expectation: of an exponential, a maximum, a size, or a conditional mean."""

from collections.abc import Iterator
from contextlib import suppress

from .....theory.terms.propositions import compare
from .....theory.terms.term import ZERO, Term, call, replace
from ....kernel.goal import Sequent
from ....kernel.sequents.totals import has_two_ends, range_set
from ....kernel.theorem import Theorem
from ..pool import is_arithmetic
from ..reasoner import Reasoner
from ..totals.extrema import is_inequality
from ..totals.inside import gap_of
from .cumulants import exponent_of, generating_bounds
from .deduction import FAILURES, Deduction, with_half_the_work
from .dependence import plain_origins, with_holes
from .events import averaged
from .factors import coefficient, factors_of, mean, outer_atoms, product_of, written_sign
from .maxima import maximal_bounds
from .value_bounds import bounding, stated_bounds

_SPECIAL = ("exp", "Sup", "MaxOver", "abs", "norm", "mean")


def _through_conditional_mean(proof: Deduction, atom: Term, way: int) -> Iterator[Term]:
    factors = factors_of(atom.args[0])
    for inner in (own for own, n in factors if own.op == "mean" and n == 1 and not atom.args[1:]):
        weight = product_of([power for power in factors if power[0] is not inner])
        for bound in stated_bounds(proof, inner, way) if proof.holds(compare(weight, ">=", ZERO)) else ():

            def weighted(w: Term, x: Term, b: Term) -> tuple[Term, ...]:
                return bounding(way * w * x, 1, way * w * b), bounding(x, way, b), compare(w, ">=", ZERO)

            fact = proof.abstractly(weighted, weight, inner, bound)
            yield proof.algebra(bounding(atom, way, mean(weight * bound)), averaged(proof, *fact.args, fact)).args[1]


def _bounds(proof: Deduction, atom: Term, way: int) -> Iterator[Term]:
    """Each has been shown to bound the atom from above, or for -1 from below."""
    body, conditions = atom.args[0], atom.args[1:]
    yield from _through_conditional_mean(proof, atom, way)
    if way == -1:
        return
    if exponent := exponent_of(body):
        for fact in generating_bounds(proof, exponent, conditions):
            yield proof.restated(bounding(atom, 1, fact.args[1]), fact).args[1]
    elif body.op in ("abs", "norm") and not conditions and proof.has("independent", "known", "normal"):
        yield proof.lemma("mean-below-root-mean-square", X=body).args[1]
    elif body.op in ("Sup", "MaxOver") and not conditions and (has_two_ends(body) or range_set(body)):
        yield from maximal_bounds(proof, body)


def has_special_mean(goal: Sequent) -> bool:
    means = (node for node in outer_atoms(goal.target) if node.op == "mean")
    parts = (part for node in means for part in outer_atoms(node.args[0]))
    return is_inequality(goal) and any(part.op in _SPECIAL and part.sort.random for part in parts)


@with_half_the_work
def by_bounding_a_mean(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    proof, here = Deduction.about(goal, reasoner), Deduction(goal.given, reasoner)
    gap = proof.form.term(gap_of(goal.target))
    for atom in (atom for atom in outer_atoms(gap) if atom.op == "mean" and not atom.sort.size):
        weight = coefficient(gap, atom)
        way = -written_sign(weight) if weight else 1
        with suppress(*FAILURES):
            for bound in _bounds(proof, atom, way):
                with suppress(*FAILURES):
                    sides = (replace(proof.form.term(side), {atom: bound}) for side in goal.target.args)
                    rest = here.show(call(goal.target.op, *sides), reasoner.depth + 1)
                    facts = [rest, bounding(atom, way, bound), *filter(is_arithmetic, goal.given)]
                    signs = (compare(own, ">=", ZERO) for own in (atom, -way * (weight or ZERO)))
                    return here.theorem(
                        here.algebra(goal.target, *facts, *(own for own in signs if here.holds(own, 2)))
                    )
    return None


def has_variance(goal: Sequent) -> bool:
    return is_inequality(goal) and any(node.op == "Var" and not node.args[1:] for node in outer_atoms(goal.target))


def by_another_centre(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """The variance of a function is at most its mean square distance from its value at the mean."""
    proof = Deduction(goal.given, reasoner)
    for node in (node for node in outer_atoms(goal.target) if node.op == "Var" and not node.args[1:]):
        variable, parts = node.args[0], plain_origins(proof, node.args[0])
        context, holes = with_holes(proof, variable, parts)
        centre = replace(context, {hole: mean(part) for hole, part in zip(holes, parts, strict=True)})
        if (
            any(part.op in ("apply", "abs", "max", "min") for part in outer_atoms(context))
            and not centre.sort.random
            and proof.form(centre - mean(variable))
        ):
            with suppress(*FAILURES):
                distance = mean((variable - centre) ** 2)
                rest = proof.show(replace(goal.target, {node: distance}), reasoner.depth + 1)
                return proof.theorem(proof.algebra(goal.target, rest, proof.algebra(bounding(node, 1, distance))))
    return None
