"""Cited steps that must be able to hold together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ....theory.formula.lemma_names import as_sorted
from ....theory.latex.reading.steps import Reading
from ....theory.terms.claim import AnyClaim, Claim, SortedClaim, free_names
from ....theory.terms.propositions import as_relation, as_statement
from ....theory.terms.renaming import resized
from ....theory.terms.sort import SHARED_SIZE, IllFormedError
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.term import Term
from .earlier_steps import facts_of


def bearing_on(step: Reading, earlier: Sequence[Reading]) -> list[Reading]:
    """The earlier steps that are claimed wherever this one is, and that a chain of shared terms joins to it."""
    plain = [other for other in earlier if _is_exact(other) and _own_hypotheses(other) <= {*map(str, step.claim.given)}]
    pending = [other for other in plain if other.claim.integers & {*step.claim.variables} <= step.claim.integers]
    reached, found = set(free_names(step.claim.statement)), list[Reading]()
    while near := [other for other in pending if free_names(other.claim.statement) & reached]:
        pending = [other for other in pending if not free_names(other.claim.statement) & reached]
        reached = reached.union(*(free_names(other.claim.statement) for other in near))
        found += near
    return [] if step.is_stronger else found


def joined(claim: AnyClaim, others: Sequence[Reading]) -> AnyClaim:
    """The claim, with the others among its hypotheses, but for any in which a letter is of another sort."""
    for other in (reading.claim for reading in others):
        if isinstance(claim, Claim) and isinstance(other, Claim):
            claim = replace(claim, given=tuple(dict.fromkeys((*claim.given, *other.given, *other.statement))))
            continue
        own = as_sorted(claim)
        with suppress(IllFormedError):
            given = _of_one_size((*own.given, *as_sorted(other).parts))
            claim = replace(own, statement=_of_one_size(own.statement), given=given)
    return claim


def denial(claim: AnyClaim) -> SortedClaim | None:
    """That the statement is always false, if it is one relation between numbers past scalars."""
    if not isinstance(claim, SortedClaim) or claim.constants or len(claim.statement) != 1:
        return None
    part = claim.statement[0]
    if part.op not in RELATIONS or part.args[0].sort.kind != "real":
        return None
    return SortedClaim((as_statement(as_relation(part).negated()),), claim.given)


def _of_one_size(parts: Sequence[Term]) -> tuple[Term, ...]:
    """Each step names for itself the sizes that are not stated."""
    unstated = {size: SHARED_SIZE for part in parts for size in part.sizes if size.startswith(SHARED_SIZE)}
    return tuple(dict.fromkeys(resized(part, unstated) for part in parts))


def _is_exact(reading: Reading) -> bool:
    return not (reading.claim.constants or reading.possible_conditions or reading.rival or reading.is_stronger)


def _own_hypotheses(reading: Reading) -> set[str]:
    return {*map(str, reading.claim.given)} - {*map(str, facts_of(reading))}
