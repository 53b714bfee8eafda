"""The small edits after which a false step seems true, and how strongly each points to a slip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ....theory.latex.narrative.scenes import Scene
from ....theory.latex.reading.links import Link
from ....theory.terms.claim import SortedClaim
from ....theory.terms.propositions import conjunction
from ....theory.terms.renaming import canonical
from ....theory.terms.term import Term
from .edits import REVERSED, edits
from .inquiry import Inquiry
from .judgement import Edit
from .needs import seems_true
from .trials import Trial

# `exact`: the sides become equal. `tight`: they are equal somewhere where the step as printed fails.
Fit = Literal["exact", "tight", "slack"]
_TIGHT, _EQUAL = 0.02, 1e-6  # The gap after the edit, over the amount by which the step fails.


@dataclass(frozen=True)
class Repair:
    position: int  # Among the step's edits.
    edit: Edit
    claim: SortedClaim
    fit: Fit
    neighbour: int  # 1 if it also mends the next or last link of the chain, and -1 if it breaks that.


def relation_of(claim: SortedClaim) -> Term:
    statement = claim.statement[0]
    while statement.op == "surely":
        statement = statement.args[0]
    return statement


def _gap(relation: Term) -> Term | None:
    if relation.op not in ("<=", "<", ">=", ">") or relation.args[0].sort.kind != "real":
        return None
    small, large = relation.args if "<" in relation.op else relation.args[::-1]
    return large - small


def _fit(printed: SortedClaim, edited: SortedClaim, seen: Sequence[Trial]) -> Fit:
    if relation_of(edited).op == "==":
        return "exact"
    before, after = _gap(relation_of(printed)), _gap(relation_of(edited))
    if before is None or after is None:
        return "slack"
    with np.errstate(all="ignore"):
        parts = [(trial.values(after) / -trial.values(before))[trial.failures(printed.statement[0])] for trial in seen]
    ratios = abs(np.concatenate(parts))
    ratios = ratios[np.isfinite(ratios)]
    return "slack" if not (ratios < _TIGHT).any() else "exact" if (ratios < _EQUAL).all() else "tight"


def _is_vacuous(claim: SortedClaim) -> bool:
    sides = relation_of(claim).args
    return len(sides) == 2 and canonical(sides[0]) is canonical(sides[1])


def chain_of(scene: Scene) -> list[Link]:
    links, first, last = scene.links, scene.position, scene.position
    while first and links[first - 1].rhs is links[first].lhs:
        first -= 1
    while last + 1 < len(links) and links[last].rhs is links[last + 1].lhs:
        last += 1
    return links[first : last + 1]


def _effect_on_the_chain(inquiry: Inquiry, scene: Scene, edit: Edit, seen: Sequence[Trial]) -> int:
    link, chain = scene.link, chain_of(scene)
    if edit.sign is not link.sign:
        signs = {other.sign.text for other in chain if other is not link}
        return (REVERSED[link.sign.text] in signs) - (link.sign.text in signs)
    for other in chain:
        if other.lhs is link.rhs is not edit.rhs or other.rhs is link.lhs is not edit.lhs:
            sides = (edit.rhs, other.rhs) if other.lhs is link.rhs else (other.lhs, edit.lhs)
            claims = (inquiry.step.edited(a, other.sign, b) for a, b in ((other.lhs, other.rhs), sides))
            before, after = (bool(claim and seems_true(conjunction(*claim.statement), seen)) for claim in claims)
            return after - before
    return 0


def repairs(inquiry: Inquiry, scene: Scene, seen: Sequence[Trial]) -> Iterator[Repair]:
    """`seen` are models of the facts, on some of which the step fails."""
    printed, tried = inquiry.step.alone, set[Term]()
    seen = sorted(seen, key=lambda trial: -trial.failures(printed.statement[0]).mean())
    for position, edit in enumerate(edits(scene)):
        inquiry.keep_time()
        claim = inquiry.step.edited(edit.lhs, edit.sign, edit.rhs)
        if not claim or (statement := conjunction(*claim.statement)) in tried:
            continue
        tried.add(statement)
        if not _is_vacuous(claim) and seems_true(statement, seen) and _is_defined_at_failures(printed, statement, seen):
            effect = _effect_on_the_chain(inquiry, scene, edit, seen)
            yield Repair(position, edit, claim, _fit(printed, claim, seen), effect)


def _is_defined_at_failures(printed: SortedClaim, statement: Term, seen: Sequence[Trial]) -> bool:
    values = np.concatenate([trial.values(statement)[trial.failures(printed.statement[0])] for trial in seen])
    return bool(len(values)) and np.isfinite(values).mean() > 0.7
