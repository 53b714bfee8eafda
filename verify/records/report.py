"""The results of a run, and whether they pass."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

from ...theory.errors import InputError
from .result import Result, Verdict

PASSED, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
DEFAULT_FAIL_ON = frozenset({"refuted", "undecided"})
_TALLY_ORDER = ("proved", "refuted", "argued to hold", "argued to fail", "supported", "undecided", "cited")


class UnsavedError(InputError):
    """An output could not be written. The results stand."""

    found: Any = None  # What was computed, where no report holds it.


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def verdict_words(result: Result) -> str:
    if result.verdict == "argued":
        return "argued to fail" if result.shown_false else "argued to hold"
    return result.verdict


def fails(result: Result, fail_on: frozenset[str] = DEFAULT_FAIL_ON) -> bool:
    """An argument that a statement fails counts as a refutation does. So does a false obligation or citation."""
    if result.verdict == "argued" and "argued" in fail_on:
        return True
    if result.expect == "fails":
        return not result.shown_false
    if result.reason and result.reason.word in ("obligation", "impossible") and "refuted" in fail_on:
        return True
    return ("refuted" if result.shown_false else result.verdict) in fail_on


@dataclass(frozen=True)
class Report:
    results: Sequence[Result]
    errors: Sequence[InputError] = ()
    notes: Sequence[str] = ()
    seconds: float = 0.0
    unfinished: int = 0  # Checks that Ctrl-C kept from finishing.
    fail_on: frozenset[str] = DEFAULT_FAIL_ON

    def fails(self, result: Result) -> bool:
        return fails(result, self.fail_on)

    @property
    def unreadable(self) -> list[InputError]:
        return [error for error in self.errors if not isinstance(error, UnsavedError)]

    @cached_property
    def by_place(self) -> dict[tuple[str, str], list[Result]]:
        """By name and location, which claims that were made in a loop may share."""
        found: dict[tuple[str, str], list[Result]] = {}
        for result in self.results:
            found.setdefault((result.name, result.location), []).append(result)
        return found

    @property
    def status(self) -> int:
        if self.unfinished:
            return INTERRUPTED
        return BAD_INPUT if self.errors else FAILED if any(map(self.fails, self.results)) else PASSED

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(result.verdict for result in self.results)
        return {verdict: found[verdict] for verdict in get_args(Verdict)}

    @property
    def tally(self) -> list[str]:
        """How many results have each verdict, with arguments for a statement apart from those against."""
        totals = Counter(map(verdict_words, self.results))
        expected = Counter(verdict_words(r) for r in self.results if r.expect == "fails" and r.shown_false)
        return [
            f"{totals[words]:,} {words}" + (f" ({expected[words]:,} as expected)" if expected[words] else "")
            for words in _TALLY_ORDER
            if totals[words]
        ]

    @property
    def summary(self) -> str:
        parts = self.tally
        if self.unreadable:
            parts.append(f"{len(self.unreadable):,} unreadable")
        if self.unfinished:
            parts.append(f"{self.unfinished:,} not finished (interrupted)")
        failed = sum(map(self.fails, self.results))
        total = counted(len(self.results) + len(self.unreadable) + self.unfinished, "claim")
        return f"{total} in {self.seconds:.1f} s: {', '.join(parts)}" + (f"; {failed:,} failed" if failed else "")
