"""The small edits after which a false step seems true, and how strongly each points to a slip."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ....numerics.certified.array import Array
from ....theory.latex.narrative.scenes import Scene
from ....theory.latex.reading.beside import StepBeside
from ....theory.latex.reading.links import Link
from ....theory.latex.syntax.nodes import walk
from ....theory.terms.claim import SortedClaim
from ....theory.terms.propositions import compare, conjunction
from ....theory.terms.renaming import canonical
from ....theory.terms.sort import IllFormedError
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.term import ZERO, Term, add, all_subterms, call, signed_terms
from ...kernel.goal import RejectedError
from ...kernel.sequents.combination import Combination
from ...kernel.sequents.linear_form import linear_form
from .edits import KINDS, edits
from .inquiry import Inquiry
from .judgement import Edit
from .trials import CLEARLY, Trial, gap_of, relation_of, seems_true

# `exact`: the sides become equal. `tight`: they are equal somewhere where the step as printed fails.
# `partial`: it still fails, but a term now stands alike on both sides, or its chain now runs one way.
Fit = Literal["exact", "tight", "slack", "partial"]
COPYING_SLIPS = ("sign", "constant", "exponent")
_MOST_EXAMINED, _MOST_GROWTH = 12, 1.7
_TIGHT, _EQUAL = 0.04, 1e-6  # The gap after the edit, over the amount by which the step fails.


@dataclass(frozen=True)
class Repair:
    position: int  # Among the step's edits.
    edit: Edit
    claim: SortedClaim
    fit: Fit
    neighbour: int  # 1 if it also mends the next or last link of the chain, and -1 if it breaks that.


def _fit(inquiry: Inquiry, given: Sequence[Term], edited: Term, seen: Sequence[Trial]) -> Fit:
    printed = conjunction(*inquiry.step.alone.statement)
    if relation_of(edited).op == "==":
        return "exact"
    before, after = gap_of(relation_of(printed)), gap_of(relation_of(edited))
    if before is None or after is None:
        return "slack"

    size = add(*(call("abs", part) for side in relation_of(edited).args for part in signed_terms(side)))

    def ratios(trials: Sequence[Trial]) -> Array:
        """Of the room that is left, to the amount by which the step fails, or to its own terms if those are less."""
        found = [np.empty(0)]
        for trial in trials:
            scale = np.minimum(abs(trial.values(before)), trial.values(size))
            is_counted = trial.failures(printed) & (scale > _EQUAL)
            found.append(abs(trial.values(after)[is_counted]) / scale[is_counted])
        return np.concatenate(found)

    if len(sampled := ratios(seen)) and (sampled < _EQUAL).all():
        return "exact"
    is_tight = (sampled < _TIGHT).any()
    if not is_tight and not before.sort.random and not after.sort.random:
        margin = int(2 / _TIGHT) * after
        near = compare(before, "<=", -CLEARLY), compare(margin, "<=", -before), compare(margin, "<=", size)
        is_tight = (ratios(inquiry.bench.where(given, *near)) < _TIGHT).any()
    return "tight" if is_tight else "slack"


def _cancellations(statement: Term) -> int:
    """How often it relates a term to itself, or subtracts or divides a term by itself."""
    count = 0
    for node in all_subterms(canonical(statement)):
        if node.op == "add":
            parts = signed_terms(node)
            count += sum(-part in parts for part in parts if part is not ZERO)
        count += node.op in ("div", *RELATIONS) and node.args[0] is node.args[1]
    return count


def _is_trivial(printed: SortedClaim, edit: Edit, statement: Term) -> bool:
    """Terms of an equation are often meant to cancel, with the right sign."""
    relation = relation_of(statement)
    if edit.kind == "sign" and relation.op == "==":
        return relation.args[0] is relation.args[1]
    return _cancellations(statement) > _cancellations(conjunction(*printed.statement))


def chain_of(scene: Scene) -> list[Link]:
    links, first, last = scene.links, scene.position, scene.position
    while first and links[first - 1].rhs is links[first].lhs:
        first -= 1
    while last + 1 < len(links) and links[last].rhs is links[last + 1].lhs:
        last += 1
    return links[first : last + 1]


def _neighbour(step: StepBeside, scene: Scene, edit: Edit) -> list[Term]:
    """The link that shares the edited side, as printed and as edited, if both can be read."""
    link = scene.link
    for other in chain_of(scene):
        if other.lhs is link.rhs is not edit.rhs or other.rhs is link.lhs is not edit.lhs:
            sides = (edit.rhs, other.rhs) if other.lhs is link.rhs else (other.lhs, edit.lhs)
            before, after = (step.edited(a, other.sign, b) for a, b in ((other.lhs, other.rhs), sides))
            return [conjunction(*before.statement), conjunction(*after.statement)] if before and after else []
    return []


def _effect_on_the_chain(step: StepBeside, scene: Scene, edit: Edit, seen: Sequence[Trial]) -> int:
    if edit.sign is not scene.link.sign:
        signs = {other.sign.text for other in chain_of(scene) if other is not scene.link}
        return (edit.sign.text in signs) - (scene.link.sign.text in signs)
    if not (pair := _neighbour(step, scene, edit)):
        return 0
    before, after = pair
    by_truth = seems_true(after, seen) - seems_true(before, seen)
    return by_truth or _matches_more(before, after) - _matches_more(after, before)


def _terms_of_sides(statement: Term) -> tuple[Combination, Combination]:
    relation = relation_of(statement)
    with suppress(RejectedError, IllFormedError):
        if relation.op in RELATIONS and relation.args[0].sort.is_linear:
            return linear_form()(relation.args[0]), linear_form()(relation.args[1])
    return {}, {}


def _unmatched(statement: Term) -> set[object]:
    left, right = _terms_of_sides(statement)
    return {term for term in left.keys() | right.keys() if left.get(term) != right.get(term)}


def _matches_more(before: Term, after: Term) -> bool:
    """Whether a term that differed between the sides is now the same on both, and all else is as it was."""
    left, right = _terms_of_sides(after)
    earlier, remaining = _unmatched(before), _unmatched(after)
    return remaining < earlier and any(term in left and term in right for term in earlier - remaining)


class Mender:
    def __init__(self, step: StepBeside, scene: Scene, keep_time: Callable[[], None]) -> None:
        self._step, self._scene, self._keep_time = step, scene, keep_time

    @cached_property
    def _edited(self) -> dict[Term, tuple[int, Edit, SortedClaim]]:
        """By statement, with the least edit that gives it."""
        found: dict[Term, tuple[int, Edit, SortedClaim]] = {}
        parts = (*self._step.alone.parts, *(term for terms in self._step.facts.values() for term in terms))
        known = frozenset[str]().union(*(part.free for part in parts))
        for position, edit in sorted(enumerate(edits(self._scene)), key=lambda pair: _order(pair[1])):
            self._keep_time()
            claim = self._step.edited(edit.lhs, edit.sign, edit.rhs)
            if claim and not claim.symbols.keys() <= known:
                continue  # It lies within an unknown term, and makes another of which nothing is known.
            # One that makes an unknown term readable changes the reading, and not the mathematics.
            if claim and (edit.kind in ("letter", "factor") or _size(claim) <= _MOST_GROWTH * _size(self._step.alone)):
                found.setdefault(conjunction(*claim.statement), (position, edit, claim))
        return found

    def repairs(self, inquiry: Inquiry, given: Sequence[Term], seen: Sequence[Trial]) -> Iterator[Repair]:
        """`seen` are models of what is given, on some of which the step fails."""
        printed = self._step.alone
        seen = sorted(seen, key=lambda trial: -trial.failures(printed.statement[0]).mean())
        examined = 0
        for statement, (position, edit, claim) in self._edited.items():
            inquiry.keep_time()
            if examined < _MOST_EXAMINED and seems_true(statement, seen) and not _is_trivial(printed, edit, statement):
                examined += 1
                if _is_defined_at_failures(printed, statement, seen):
                    fit = "slack" if edit.kind == "direction" else _fit(inquiry, given, statement, seen)
                    yield Repair(
                        position, edit, claim, fit, _effect_on_the_chain(inquiry.step, self._scene, edit, seen)
                    )

    def partial_repairs(self, seen: Sequence[Trial]) -> Iterator[Repair]:
        """Most terms of a long step are copied from the line before, so a slip shows even if a fact is missing."""
        step = self._step
        printed = conjunction(*step.alone.statement)
        left, right = _terms_of_sides(printed)
        has_copies = any(left[term] == right.get(term) for term in left)
        for statement, (position, edit, claim) in self._edited.items():
            self._keep_time()
            is_reversal = edit.sign is not self._scene.link.sign
            if is_reversal or (
                has_copies and edit.kind.removeprefix("lost ") in COPYING_SLIPS and _matches_more(printed, statement)
            ):
                yield Repair(position, edit, claim, "partial", _effect_on_the_chain(step, self._scene, edit, seen))


def _size(claim: SortedClaim) -> int:
    return sum(part.size for part in claim.statement)


def _order(edit: Edit) -> tuple[int, int]:
    return KINDS.index(edit.kind), sum(1 for _ in walk(edit.lhs + edit.rhs))


def _is_defined_at_failures(printed: SortedClaim, statement: Term, seen: Sequence[Trial]) -> bool:
    values = np.concatenate([trial.values(statement)[trial.failures(printed.statement[0])] for trial in seen])
    return bool(len(values)) and np.isfinite(values).mean() > 0.7
