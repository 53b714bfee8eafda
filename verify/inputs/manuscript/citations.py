"""Cited steps that must be able to hold together."""

from collections.abc import Sequence
from dataclasses import replace

from ....theory.latex.reading.steps import Reading
from ....theory.terms.claim import Claim, free_names


def bearing_on(step: Reading, earlier: Sequence[Reading]) -> list[Reading]:
    """The earlier steps that are claimed wherever this one is, and that a chain of shared terms joins to it."""
    plain = [other for other in earlier if _is_exact(other) and _own_hypotheses(other) <= {*step.claim.given}]
    pending = [other for other in plain if other.claim.integers & {*step.claim.variables} <= step.claim.integers]
    reached, found = set(free_names(step.claim.statement)), list[Reading]()
    while near := [other for other in pending if free_names(other.claim.statement) & reached]:
        pending = [other for other in pending if not free_names(other.claim.statement) & reached]
        reached = reached.union(*(free_names(other.claim.statement) for other in near))
        found += near
    return [] if step.is_stronger else found


def joined(claim: Claim, others: Sequence[Reading]) -> Claim:
    """The claim, with the others among its hypotheses."""
    facts = (fact for other in others for fact in (*other.claim.given, *other.claim.statement))
    return replace(claim, given=tuple(dict.fromkeys((*claim.given, *facts))))


def _is_exact(reading: Reading) -> bool:
    return not (reading.claim.constants or reading.possible_conditions or reading.rival or reading.is_stronger)


def _own_hypotheses(reading: Reading) -> set[object]:
    return {*reading.claim.given} - {fact for scalar in reading.scalars for fact in scalar.facts}
