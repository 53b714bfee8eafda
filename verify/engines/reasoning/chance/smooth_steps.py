"""The mean of a smooth function after a random step, from its value and gradient before."""

from collections.abc import Iterator

from .....theory.terms.definitions import inner_product, length
from .....theory.terms.term import Term, applied_to, call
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


def _descent(proof: Deduction, atom: Term, constant: Term, start: Term) -> Fact:
    (function, point), step = atom.args[0].args, proof.form.term(atom.args[0].args[1] - start)
    slope = inner_product(call("grad", function, start), step)
    parabola = applied_to(function, start) + slope + constant / 2 * length(step) ** 2
    bound = mean(parabola, *atom.args[1:])
    value = simplified(proof, bound)
    statement = bounding(atom, 1, value)

    def prove() -> Theorem | None:
        fact = proof.show(bounding(applied_to(function, point), 1, parabola), 3)
        equations = [] if value is bound else [call("==", bound, value)]
        return proof.theorem(proof.algebra(statement, averaged(proof, *fact.args, fact, atom), *equations))

    return Fact(statement, prove)


def descent_facts(pool: Pool) -> Iterator[Fact]:
    values = [term for term in pool.fresh if term.op == "mean" and term.args[0].op == "apply"]
    if not values or pool.reasoner.depth < 1 or pool.reasoner.is_aside:
        return
    proof = Deduction.about(pool.goal, pool.reasoner)
    for atom in (term for term in values if proof.form.term(term) is term):
        function, point = atom.args[0].args
        for fact, _ in proof.instances(["smooth"], atom):
            if fact.args[0] is function and (start := start_of_step(proof, point)):
                yield _descent(proof, atom, fact.args[1], start)
