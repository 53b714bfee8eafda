"""An equation between vectors or matrices, one entry at a time, where formulas give the entries."""

from .....theory.terms.sorted_operations import TABULATED
from .....theory.terms.term import all_subterms
from ....kernel.goal import Sequent
from ....kernel.theorem import Theorem
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Reasoner

_BY_ENTRIES = (*TABULATED, "diag", "entrywise")
_DEPTH_FOR_ENTRIES = 4


def has_known_entries(goal: Sequent) -> bool:
    target = goal.target
    if target.op != "==" or not target.args[0].sort.size or target.sort.random:
        return False
    quantified = all_subterms(*(fact for fact in goal.given if fact.op == "forall"))
    described = {node.args[0] for node in quantified if node.op == "entry"}
    return any(node.op in _BY_ENTRIES or node in described for node in all_subterms(target))


def by_entries(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    x, y = goal.target.args
    with reasoner.deepened(_DEPTH_FOR_ENTRIES):
        fact = lemma_fact(Pool(goal, reasoner), f"equal-entries-{x.sort.kind}", x=x, y=y)
        return fact and fact.theorem
