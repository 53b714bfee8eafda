"""How much a repair says against a step. A true step that rests on something unseen also has counterexamples."""

from collections.abc import Sequence

from ....theory.terms.term import Term
from .conditions import is_simple
from .questions import Question
from .repairs import COPYING_SLIPS, Repair
from .trials import relation_of

ENOUGH = 1.0  # For a step to be suspect.
_BY_KIND = {
    "direction": 1.55, "sign": 1.0, "constant": 1.0, "exponent": 0.9, "order": 0.9, "shift": 0.7, "index": 0.7,
    "factor": 0.7, "lost sign": 0.8, "lost constant": 0.8, "letter": 0.6,
}  # fmt: skip
# An inequality that becomes an identity more likely uses a bound that was not found.
_BY_FIT = {"equation": 0.8, "exact": 0.1, "tight": 0.5, "slack": 0.1}
_IF_PARTIAL = {"equation": 0.3, "inequality": 0.15, "direction": -0.8}
_FOR_THE_CHAIN, _FOR_A_CONDITION, _FOR_UNMET_FACTS, _FOR_A_CITED_GAP = 0.6, 0.6, 0.3, 0.15
# In a step of so few nodes, a letter that differs is most often the whole point.
_OF_LETTERS, _SHORT, _FOR_A_SHORT_STEP = ("letter", "index", "shift"), 12, 0.6


def weight(repair: Repair, question: Question, is_explained: bool, has_unmet_facts: bool) -> float:
    """`is_explained` if a condition that often goes unsaid would also make the step true."""
    total = _BY_KIND[repair.edit.kind] + _FOR_THE_CHAIN * repair.neighbour
    if repair.fit == "partial":
        is_reversal = repair.edit.kind == "direction"
        total += _IF_PARTIAL["equation" if is_equation(repair) else "direction" if is_reversal else "inequality"]
    elif repair.edit.kind != "direction":
        total += _BY_FIT["equation" if is_equation(repair) else repair.fit]
    doubts = (
        (is_explained, _FOR_A_CONDITION),
        (has_unmet_facts, _FOR_UNMET_FACTS),
        (repair.edit.kind in _OF_LETTERS and repair.claim.statement[0].size < _SHORT, _FOR_A_SHORT_STEP),
        (any(gap.is_cited for gap in question.gaps), _FOR_A_CITED_GAP),
    )
    return total - sum(cost for applies, cost in doubts if applies)


def is_equation(repair: Repair) -> bool:
    return relation_of(repair.claim.statement[0]).op == "=="


def stands_without_proof(repair: Repair, meets_all_facts: bool) -> bool:
    """An inequality that floats cannot break may just be hard to break, and two letters may be equal only in them."""
    if repair.edit.kind in ("letter", "index") and not repair.neighbour:
        return False
    is_close = repair.fit == "tight" and repair.edit.kind in COPYING_SLIPS and meets_all_facts
    return is_equation(repair) or repair.fit == "exact" or repair.neighbour > 0 or is_close


def is_only_weaker(repair: Repair, needed: Sequence[Term]) -> bool:
    """A change that leaves room, and that no fact calls for, would mend many a true step too."""
    return repair.fit == "slack" and repair.edit.kind != "direction" and repair.neighbour <= 0 and not needed


def has_stray_letters(repair: Repair, needed: Sequence[Term], facts: Sequence[Term]) -> bool:
    """Whether its right side has a letter that it does not account for, as an unseen fact would."""
    relation = relation_of(repair.claim.statement[0])
    if is_equation(repair) or len(relation.args) != 2:
        return False
    left, right = (side.free - side.sizes for side in relation.args)
    known = frozenset[str]().union(*(term.free for term in (*needed, *repair.claim.given)))
    ranges = [fact.free for fact in facts if is_simple(fact)]
    reached = left | known | relation.sizes
    return not right <= reached.union(*(names for names in ranges if names & reached))
