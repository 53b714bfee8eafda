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
from .conditional_jensen import bounds_by_conditioning
from .cumulants import exponent_of, generating_bounds
from .deduction import FAILURES, Deduction, with_half_the_work
from .dependence import plain_origins, with_holes
from .events import averaged
from .factors import coefficient, factors_of, mean, outer_atoms, product_of, written_sign
from .maxima import maximal_bounds
from .value_bounds import bounding, stated_bounds

_CURVED = ("apply", "abs", "max", "min", "exp", "log", "sqrt", "tanh")
_SPECIAL = ("exp", "Sup", "MaxOver", "abs", "norm", "mean")


def _through_conditional_mean(proof: Deduction, atom: Term, way: int) -> Iterator[Term]:
    factors = factors_of(atom.args[0])
    for inner in (own for own, n in factors if own.op == "mean" and n == 1 and not atom.args[1:]):
        weight = product_of([power for power in factors if power[0] is not inner])
        for bound in stated_bounds(proof, inner, way) if proof.holds(compare(weight, ">=", ZERO)) else ():

            def weighted(w: Term, x: Term, b: Term) -> tuple[Term, ...]:
                return bounding(way * w * x, 1, way * w * b), bounding(x, way, b), compare(w, ">=", ZERO)

            fact = proof.abstractly(weighted, weight, inner, bound)
            yield proof.algebra(bounding(atom, way, mean(weight * bound)), averaged(proof, fact)).args[1]


def _bounds(proof: Deduction, atom: Term, way: int) -> Iterator[Term]:
    """Each has been shown to bound the atom from above, or for -1 from below."""
    body, conditions = atom.args[0], atom.args[1:]
    yield from _through_conditional_mean(proof, atom, way)
    if not conditions:
        yield from bounds_by_conditioning(proof, atom, way)
    if way == -1:
        return
    if exponent := exponent_of(body):
        for fact in generating_bounds(proof, exponent, conditions):
            yield proof.restated(bounding(atom, 1, fact.args[1]), fact).args[1]
    elif body.op in ("abs", "norm") and not conditions and proof.has("independent", "known", "normal"):
        proof.show(compare(mean(body**2), ">=", ZERO))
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
    return is_inequality(goal) and any(node.op in ("Var", "Cov") for node in outer_atoms(goal.target))


def _centred(proof: Deduction, variable: Term) -> Term | None:
    """A function less its value at the means of its origins."""
    parts = plain_origins(proof, variable)
    context, holes = with_holes(proof, variable, parts)
    if context.sort.random or not any(part.op in _CURVED for part in outer_atoms(context)):
        return None
    return variable - replace(context, {hole: mean(part) for hole, part in zip(holes, parts, strict=True)})


def by_another_centre(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A variance is at most the mean square distance from any centre, and one side of a covariance may have any."""
    proof = Deduction(goal.given, reasoner)
    for node in (node for node in outer_atoms(goal.target) if node.op in ("Var", "Cov") and not node.sort.random):
        for variable, other in dict.fromkeys([(node.args[0], node.args[-1]), (node.args[-1], node.args[0])]):
            with suppress(*FAILURES):
                if centred := _centred(proof, variable):
                    new = mean(centred**2 if node.op == "Var" else centred * (other - mean(other)))
                    rest = proof.show(replace(goal.target, {node: new}), reasoner.depth + 1)
                    link = proof.algebra(compare(node, "<=" if node.op == "Var" else "==", new))
                    return proof.theorem(proof.algebra(goal.target, rest, link))
    return None
