"""How much a repair says against a step. A true step that rests on something unseen also has counterexamples."""

from .questions import Question
from .repairs import Repair
from .trials import relation_of

ENOUGH = 1.0  # For a step to be suspect.
_BY_KIND = {
    "direction": 1.2, "sign": 1.0, "constant": 1.0, "exponent": 0.9, "order": 0.9, "shift": 0.8, "index": 0.7,
    "factor": 0.7, "letter": 0.6,
}  # fmt: skip


def weight(repair: Repair, question: Question, is_explained: bool, has_unmet_facts: bool) -> float:
    is_equation = relation_of(repair.claim.statement[0]).op == "=="
    fit = {"exact": 0.8 if is_equation else 0.1, "tight": 0.5, "slack": -0.2}[repair.fit]
    total = _BY_KIND[repair.edit.kind] + (0 if repair.edit.kind == "direction" else fit) + 0.6 * repair.neighbour
    return total - 0.6 * is_explained - 0.3 * has_unmet_facts - 0.1 * any(gap.is_cited for gap in question.gaps)
