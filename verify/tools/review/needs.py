"""Finding the few facts and the weakest conditions under which a step holds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ....numerics.certified.array import Array
from ....theory.terms.claim import SortedClaim
from ....theory.terms.propositions import conjunction
from ....theory.terms.term import Term
from ...records.result import Result
from .conditions import further_conditions, is_simple, weaker_forms
from .inquiry import PROOF_WORK, SHORT_PROOF_WORK, Inquiry
from .trials import Trial, seems_true

_LEAST_MODELS = 8  # That must meet a condition, for it to count as seen to suffice.
_WORK_FROM_FEWER = 1100  # For a proof that has a second attempt to fall back on.


@dataclass(frozen=True)
class Proof:
    result: Result
    given: tuple[Term, ...]


def _where(conditions: Iterable[Term], trial: Trial) -> Array:
    return np.all([np.ones(trial.count, dtype=bool), *(trial.values(x) > 0 for x in conditions)], axis=0)


def _suffice(conditions: Sequence[Term], seen: Sequence[Trial], faults: Sequence[Array], least_met: int) -> bool:
    """Whether so many models meet them, and none of those has a fault."""
    masks = [_where(conditions, trial) for trial in seen]
    is_met = sum(mask.sum() for mask in masks) >= least_met
    return is_met and not any((mask & fault).any() for mask, fault in zip(masks, faults, strict=True))


def sufficient_conditions(step: SortedClaim, seen: Sequence[Trial]) -> Iterator[tuple[list[Term], bool]]:
    """The rungs of each ladder that seem to make it true, and whether such a condition often goes unsaid."""
    statement = conjunction(*step.statement)
    failures = [trial.failures(statement) for trial in seen]
    for ladder, is_usual in further_conditions(step):
        if rungs := [rung for rung in ladder if _suffice([rung], seen, failures, _LEAST_MODELS)]:
            yield rungs, is_usual


def fewest_facts(inquiry: Inquiry, statement: Term, facts: list[Term], conditions: list[Term]) -> list[Term]:
    """Of those that are more than a range, by leaving out halves, quarters and so on."""
    ranges, kept = [*filter(is_simple, facts)], [fact for fact in facts if not is_simple(fact)]

    def suffices(some: list[Term], is_thorough: bool) -> bool:
        given, bench = [*ranges, *some, *conditions], inquiry.bench
        return bench.holds(given, statement) if is_thorough else seems_true(statement, islice(bench.trials(given), 1))

    for is_thorough in (False, True):  # One grounding most often tells.
        fewer, pending = kept, [kept] if kept else []
        while pending:
            some = pending.pop()
            if suffices(rest := [fact for fact in fewer if fact not in some], is_thorough):
                fewer = rest
            elif len(some) > 1:
                pending += [some[: len(some) // 2], some[len(some) // 2 :]]
        if fewer == kept or suffices(fewer, is_thorough=True):
            return fewer
    return kept


def on_letters_of(terms: Sequence[Term], ranges: list[Term], conditions: list[Term]) -> tuple[list[Term], list[Term]]:
    """The ranges that join those letters, and the conditions on them."""
    free = frozenset[str]().union(*(term.free for term in terms))
    return [fact for fact in ranges if not fact.free.isdisjoint(free)], [
        condition for condition in conditions if condition.free <= free
    ]


def _fewest_ranges(inquiry: Inquiry, statement: Term, kept: list[Term], optional: list[Term], firm: int) -> list[Term]:
    """The first `firm` of the optional ones are facts, which are left out last, and are not weakened."""
    seen, chosen = list(inquiry.bench.trials(kept)), list(optional)
    # Where all of them hold, a value that is missing has only overflowed.
    faults = [~(trial.values(statement) >= -trial.threshold) & ~_where(optional, trial) for trial in seen]
    for k in reversed(range(len(optional))):
        forms = [[], *([form] for form in weaker_forms(optional[k]) if k >= firm)]
        options = ([*chosen[:k], *form, *chosen[k + 1 :]] for form in forms)
        chosen = next((option for option in options if _suffice(option, seen, faults, least_met=1)), chosen)
    return chosen


def lean_proof(
    inquiry: Inquiry, facts: list[Term], conditions: list[Term], edited: SortedClaim | None = None
) -> Proof | None:
    """From as little as floats suggest; failing that, from more, and then without the conditions that it can spare."""
    statement, ranges = conjunction(*(edited or inquiry.step.alone).statement), [*filter(is_simple, facts)]
    kept = fewest_facts(inquiry, statement, facts, conditions)
    ranges, conditions = on_letters_of([*inquiry.step.alone.parts, statement, *kept], ranges, conditions)
    least = [*kept, *_fewest_ranges(inquiry, statement, kept, ranges + conditions, len(ranges))]
    given = [*kept, *ranges, *conditions]
    if result := inquiry.proof(least, PROOF_WORK if len(least) == len(given) else _WORK_FROM_FEWER, edited):
        return Proof(result, tuple(least))
    if given == least or not (result := inquiry.proof(given, PROOF_WORK, edited)):
        return None
    doubtful = [] if edited else [x for x in conditions if x not in least]
    for some in [doubtful, *([x] for x in doubtful[:4] if len(doubtful) > 1)] if doubtful else ():
        rest = [x for x in given if x not in some]
        if rest != given and (shorter := inquiry.proof(rest, SHORT_PROOF_WORK, edited)):
            result, given = shorter, rest
    return Proof(result, tuple(given))
