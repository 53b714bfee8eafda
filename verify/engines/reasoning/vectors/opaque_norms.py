"""Closing a goal with the scalar prover, where each norm is a variable and the triangle inequality relates them."""

from .....theory.terms.relation import nonnegative
from .....theory.terms.term import Term, fresh_name, replace, sym
from ....kernel.goal import Goal
from ....kernel.theorem import Theorem
from ...toolkit.prover import instance
from ..lowering import Lowering, atoms_of
from .lengths import Lengths

_MOST_FACTS = (8, 12, 16, 20, 24)  # By effort.


def by_opaque_norms(lowering: Lowering) -> Theorem | None:
    if not lowering.systems:
        return None
    lengths, reasoner = Lengths(lowering), lowering.pool.reasoner
    own = atoms_of(lengths.target)
    if all(atom.op != "norm" for atom in own) or any(atom.op == "dot" for atom in own):
        return None
    wider = lowering.extended(lengths.triangles())
    wider.gaps = {
        fact: gap
        for fact, gap in wider.gaps.items()
        if all(atom.op != "dot" and (atom.op != "norm" or atom in lengths.odd) for atom in atoms_of(gap))
    }

    def prove(goal: Goal) -> Theorem | None:
        values: dict[str, Term] = {}
        for norm in lengths.odd:
            values[fresh_name("r", goal.names | values.keys())] = lowering.scalar(norm)
        images = {root: sym(name) for name, root in values.items()}
        hidden = frozenset[str]().union(*(root.free for root in images))
        given = [fact.map(lambda side: replace(side, images)) for fact in goal.given]
        target = goal.relation.map(lambda side: replace(side, images))
        kept = [fact for fact in given if fact.free.isdisjoint(hidden - target.free)]
        values = {name: root for name, root in values.items() if any(name in part.free for part in (*kept, target))}
        general = Goal((*kept, *(nonnegative(sym(name)) for name in values)), target, goal.integers)
        proof = reasoner.scalar(general)
        return proof and reasoner.finish(instance(goal, general, values), proof)

    return wider.step(wider.near(_MOST_FACTS[reasoner.effort]), prove)
