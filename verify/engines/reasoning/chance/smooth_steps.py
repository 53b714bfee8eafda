"""The means of smooth and convex functions at random points, from their values and gradients at others."""

from collections.abc import Iterator

from .....theory.terms.definitions import inner_product, length
from .....theory.terms.propositions import compare
from .....theory.terms.term import ZERO, Term, all_subterms, applied_to, call
from ....kernel.sequents.combination import order, term_of
from ....kernel.theorem import Theorem
from ..pool import Pool
from ..reasoner import Fact
from .deduction import Deduction
from .events import averaged
from .factors import mean
from .value_bounds import bounding
from .working_out import simplified


def start_of_step(proof: Deduction, point: Term) -> Term | None:
    """The plainest term of a sum: the iterate in x - eta*g."""
    parts = proof.form(point)
    plain = [term_of({key: value}, point.sort) for key, value in parts.items() if value == 1]
    return min(plain, key=order) if plain and len(parts) > 1 else None


def growth(proof: Deduction, value: Term, constant: Term, start: Term) -> Term:
    """A sum of squares that has been shown to bound the size of a smooth function's value."""
    function, point = value.args
    before, gradient, step = applied_to(function, start), call("grad", function, start), proof.form.term(point - start)
    slope, square = inner_product(gradient, step), length(step) ** 2
    for way in (1, -1):
        proof.show(bounding(value, way, before + slope + way * constant / 2 * square), 3)
    proof.abstractly(
        lambda a, b: (bounding(length(inner_product(a, b)), 1, length(a) ** 2 + length(b) ** 2),), gradient, step
    )

    def triangle(y: Term, x: Term, s: Term, c: Term, d: Term, g: Term) -> tuple[Term, ...]:
        sides = (bounding(y, way, x + s + way * c / 2 * d) for way in (1, -1))
        return bounding(length(y), 1, length(x) + g + d + c / 2 * d), *sides, bounding(length(s), 1, g + d)

    return proof.abstractly(triangle, value, before, slope, constant, square, length(gradient) ** 2).args[1]


def _parabola(proof: Deduction, function: Term, start: Term, point: Term, curvature: Term) -> Term:
    step = proof.form.term(point - start)
    tangent = applied_to(function, start) + inner_product(call("grad", function, start), step)
    return tangent if curvature is ZERO else tangent + curvature / 2 * length(step) ** 2


def _in_the_mean(proof: Deduction, small: Term, large: Term, like: Term) -> Fact:
    """What the search would show at each outcome, averaged and worked out."""
    gap = mean(large - small, *like.args[1:])
    own = proof.form.term(simplified(proof, gap))

    def prove() -> Theorem | None:
        sign = averaged(proof, proof.show(bounding(small, 1, large), 3), like)
        equations = [] if (value := simplified(proof, gap)) is gap else [compare(gap, "==", value)]
        return proof.theorem(proof.algebra(compare(own, ">=", ZERO), sign, *equations))

    return Fact(compare(own, ">=", ZERO), prove)


def first_order_means(pool: Pool) -> Iterator[Fact]:
    """The descent lemma for a step, and a convex function's tangent at a random point against each fixed one."""
    values = [term for term in pool.fresh if term.op == "mean" and term.args[0].op == "apply"]
    if not values or pool.reasoner.depth < 1 or pool.reasoner.is_aside:
        return
    proof = Deduction.about(pool.goal, pool.reasoner)
    for atom in (term for term in values if proof.form.term(term) is term):
        function, point = (value := atom.args[0]).args
        for fact, _ in proof.instances(("smooth", "convex", "strongly_convex"), atom):
            if fact.args[0] is not function:
                continue
            curvature = ZERO if fact.op == "convex" else fact.args[1]
            if fact.op == "smooth" and (start := start_of_step(proof, point)):
                yield _in_the_mean(proof, value, _parabola(proof, function, start, point, curvature), atom)
            elif fact.op != "smooth" and any(own.op == "grad" for own in all_subterms(*proof.goal.given)):
                for fixed in (own for own in pool.of("apply") if own.args[0] is function and not own.sort.random):
                    yield _in_the_mean(proof, _parabola(proof, function, point, fixed.args[1], curvature), fixed, atom)
