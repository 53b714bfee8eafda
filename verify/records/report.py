"""The results of a run, and whether they pass."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from ...theory.errors import InputError
from .result import Result, Verdict

PASSED, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
DEFAULT_FAIL_ON = frozenset({"refuted", "undecided"})


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@dataclass(frozen=True)
class Report:
    results: Sequence[Result]
    errors: Sequence[InputError] = ()
    notes: Sequence[str] = ()
    seconds: float = 0.0
    unfinished: int = 0  # Checks that Ctrl-C kept from finishing.
    fail_on: frozenset[str] = DEFAULT_FAIL_ON

    def fails(self, result: Result) -> bool:
        return result.verdict != "refuted" if result.expect == "fails" else result.verdict in self.fail_on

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
    def summary(self) -> str:
        expected = sum(result.expect == "fails" and result.verdict == "refuted" for result in self.results)
        remarks = {"refuted": f" ({expected:,} as expected)" if expected else ""}
        parts = [f"{count:,} {verdict}{remarks.get(verdict, '')}" for verdict, count in self.counts.items() if count]
        parts += [f"{len(self.errors):,} unreadable"] * bool(self.errors)
        parts += [f"{self.unfinished:,} not finished (interrupted)"] * bool(self.unfinished)
        failed = sum(map(self.fails, self.results))
        total = counted(len(self.results) + len(self.errors) + self.unfinished, "claim")
        return f"{total} in {self.seconds:.1f} s: {', '.join(parts)}" + f"; {failed:,} failed" * bool(failed)
