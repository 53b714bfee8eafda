"""Which of the facts that were read can bear on a step."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ....theory.latex.narrative.scenes import Fact
from ....theory.terms.claim import SortedClaim
from ....theory.terms.equations import equation_of
from ....theory.terms.term import Term
from .conditions import is_simple

_MOST_FACTS = 12  # Besides those that only give a range.


@dataclass(frozen=True)
class Premise:
    term: Term
    position: int | None  # Among the question's facts, unless the display itself offers it.


def _names(term: Term) -> frozenset[str]:
    """Counts and sizes join nearly everything, and so show nothing."""
    return frozenset(symbol.name for symbol in term.symbols if not symbol.sort.whole)


def _subject(term: Term) -> str:
    equation = equation_of(term)
    return equation.symbol.name if equation else ""


def bearing(
    step: SortedClaim, reasons: Sequence[Term], read: Mapping[int, tuple[Term, ...]], facts: Sequence[Fact]
) -> list[Premise]:
    """The likeliest to be needed come first. A fact says nothing of the step if it alone mentions some letter."""
    found = {term: Premise(term, None) for term in reasons}
    for k in sorted(read, key=lambda k: not facts[k].is_cited):
        found |= {term: Premise(term, k) for term in read[k] if term not in found and term not in step.given}
    own = frozenset[str]().union(*map(_names, step.parts))
    ranges = [premise for premise in found.values() if is_simple(premise.term)]
    others = [premise for premise in found.values() if not is_simple(premise.term)]
    chosen, known = list[Premise](), own
    while len(chosen) < _MOST_FACTS and (near := _joined(others, known, own)):
        best = min(near, key=lambda premise: _strangeness(premise, known, own, facts))
        chosen.append(best)
        others.remove(best)
        known |= _names(best.term)
    chosen = _without_loose_ends(chosen, own, [premise.term for premise in ranges])
    free = frozenset[str]().union(*(part.free for part in step.parts), *(premise.term.free for premise in chosen))
    bridged = Counter(name for premise in ranges if premise.term.free & free for name in premise.term.free - free)
    free |= {name for name, count in bridged.items() if count > 1}
    return [premise for premise in ranges if premise.term.free <= free] + chosen


def _joined(others: list[Premise], known: frozenset[str], own: frozenset[str]) -> list[Premise]:
    return [premise for premise in others if _names(premise.term) & known or not (own or _names(premise.term))]


def _strangeness(premise: Premise, known: frozenset[str], own: frozenset[str], facts: Sequence[Fact]) -> float:
    names, fact = _names(premise.term), None if premise.position is None else facts[premise.position]
    is_named = not fact or fact.is_cited
    is_defining = _subject(premise.term) in known
    new = len(names - known) * (0.3 if is_defining else 1)
    return new + 0.3 * len(names - own) - 0.5 * len(names & own) ** 0.5 - 3 * is_named - (not fact or fact.is_local)


def _without_loose_ends(chosen: list[Premise], own: frozenset[str], ranges: list[Term]) -> list[Premise]:
    """A definition stays for as long as what it defines is used, since a square or a norm has a sign."""
    while True:
        counts = Counter(name for premise in chosen for name in _names(premise.term))
        used = own.union(name for name, count in counts.items() if count > 1)
        bounded = used.union(*(term.free for term in ranges))
        loose = [
            premise
            for premise in chosen
            if _subject(premise.term) not in used
            and not _names(premise.term) <= (used if premise.term.op == "==" else bounded)
            and premise.position is not None
        ]
        if not loose:
            return chosen
        chosen = [premise for premise in chosen if premise not in loose]
