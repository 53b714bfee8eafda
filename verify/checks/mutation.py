"""Mutation: tighten a claim in small ways and see which changes are refuted."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from typing import Any

from ...theory.formula.claim_reader import make_claim
from ...theory.terms.claim import AnyClaim, Claim, Constant, SortedClaim, free_names
from ...theory.terms.term import Term, call
from ..records.collection import Collection
from ..records.protocol import Check, Mutant
from ..records.report import Report, counted, verdict_words
from ..records.result import Result
from ..records.settings import Settings
from .settle import heading_of, settle
from .tightening import short, stronger_statements, tighter_relations
from .trends import Trends

MAX_MUTANTS = 16  # For each claim.
_TIME_SHARE = 0.3  # Of the time-out, for a mutant that may well be true.


def _restated(claim: AnyClaim, **changes: Any) -> AnyClaim:
    """With these fields changed, and without the declarations of symbols that they remove or the author's notes."""
    statement, given, constants = (changes.get(key, getattr(claim, key)) for key in ("statement", "given", "constants"))
    names = free_names((*statement, *given))
    kept = [Constant(c.name, tuple(p for p in c.parameters if p in names)) for c in constants if c.name in names]
    if isinstance(claim, SortedClaim):
        return SortedClaim(statement, given, tuple(kept))
    return make_claim(statement, given, changes.get("integers", claim.integers), map(str, kept))


def _weaker_property(fact: Term) -> Term | None:
    if fact.op == "strongly_convex":
        return call("convex", fact.args[0], *fact.args[2:])
    if fact.op in (">", ">=") and fact.args[1].op == "Zero":
        return call("symmetric", fact.args[0]) if fact.op == ">=" else call(">=", *fact.args)
    return call("independent", *fact.args) if fact.op == "iid" else None


def _weakenings(claim: AnyClaim) -> Iterator[tuple[str, AnyClaim]]:
    given, constants = claim.given, claim.constants
    for i, fact in enumerate(given):
        yield f"drop the hypothesis {short(fact)}", _restated(claim, given=given[:i] + given[i + 1 :])
    for i, fact in enumerate(given):
        if isinstance(fact, Term) and (weaker := _weaker_property(fact)):
            change = f"weaken {short(fact)} to {short(weaker)}"
            yield change, _restated(claim, given=(*given[:i], weaker, *given[i + 1 :]))
    for name in sorted(claim.integers) if isinstance(claim, Claim) else ():
        yield f"let {name} be real", _restated(claim, integers=claim.integers - {name})
    for i, constant in enumerate(constants):
        absolute = (*constants[:i], Constant(constant.name), *constants[i + 1 :])
        yield f"make {constant} absolute", _restated(claim, constants=absolute)


def mutated_claims(claim: AnyClaim) -> Iterator[tuple[str, AnyClaim]]:
    """Each change in words, with the claim that it gives."""
    trends, constants = Trends.of(claim), claim.constant_names
    stronger: Any = tighter_relations if isinstance(claim, Claim) else stronger_statements
    by_link = (
        [(change, _restated(claim, statement=(new,))) for change, new in stronger(link, trends, constants)]
        for link in claim.statement
    )
    seen = {_restated(claim)}
    for change, mutant in filter(None, chain.from_iterable(zip_longest(*by_link, _weakenings(claim)))):
        if mutant not in seen:
            seen.add(mutant)
            yield change, mutant


@dataclass(frozen=True)
class _Formula:
    claim: AnyClaim
    name: str = "mutant"

    def heading(self) -> Result:
        return heading_of(self.claim)

    def decide(self, settings: Settings) -> Result:
        return settle(self.claim, settings).result


@dataclass(frozen=True)
class MutantCheck:
    """A mutant as a check of its own, for the runner."""

    name: str
    location: str
    mutant: Mutant

    @property
    def preload(self) -> tuple[str, ...]:
        return getattr(self.mutant.check, "preload", ())

    def _labelled(self, result: Result) -> Result:
        expect = "fails" if self.mutant.false else "holds"
        labels = {"name": self.name, "location": self.location, "change": self.mutant.change}
        return replace(result, **labels, expect=expect, rests_on=())

    def heading(self) -> Result:
        return self._labelled(self.mutant.check.heading())

    def decide(self, settings: Settings) -> Result:
        if isinstance(self.mutant.check, _Formula):
            settings = replace(settings, timeout=_TIME_SHARE * (settings.mutant_timeout or settings.timeout))
        return self._labelled(self.mutant.check.decide(settings))


def mutants_of(check: Check, result: Result) -> list[MutantCheck]:
    """None for a claim that is already false or in doubt."""
    if result.shown_false or result.verdict == "undecided":
        return []
    claim, own = getattr(check, "claim", None), getattr(check, "mutants", None)
    automatic = (
        (Mutant(change, _Formula(mutant)) for change, mutant in mutated_claims(claim))
        if isinstance(claim, AnyClaim)
        else ()
    )
    mutants = own() if own else islice(automatic, MAX_MUTANTS)
    return [MutantCheck(f"{result.name}.mutant-{i}", result.location, mutant) for i, mutant in enumerate(mutants, 1)]


def _tally(mutants: Sequence[Result]) -> str:
    fates = Counter(verdict_words(m) if m.shown_true or m.shown_false else "open" for m in mutants)
    argued = [words for words in ("argued to fail", "argued to hold") if fates[words]]
    parts = (f"{fates[words]:,} {words}" for words in ("refuted", "proved", *argued, "open"))
    return f"{counted(len(mutants), 'mutant')}: {', '.join(parts)}"


def with_mutants(report: Report, checks: Sequence[Check], run: Callable[[Collection], Report]) -> Report:
    """`checks` gave the report's results. A false mutant that survives joins them, as a result that fails."""
    families = [mutants_of(check, result) for check, result in zip(checks, report.results, strict=True)]
    second = run(Collection([mutant for family in families for mutant in family]))
    unclaimed = {place: deque(found) for place, found in second.by_place.items()}
    results = []
    for result, family in zip(report.results, families, strict=True):
        mutants = tuple(found.popleft() for m in family if (found := unclaimed.get((m.name, m.location))))
        results.append(replace(result, mutants=mutants))
        survivors = (mutant for mutant in mutants if mutant.expect == "fails" and not mutant.shown_false)
        results += (replace(m, notes=(f"The check did not see this change: {m.change}.", *m.notes)) for m in survivors)
    notes, errors = (*report.notes, _tally(second.results)), (*report.errors, *second.errors)
    return Report(results, errors, notes, report.seconds + second.seconds, second.unfinished)
