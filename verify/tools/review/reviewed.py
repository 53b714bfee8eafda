"""What a review found. The terminal's report, the JSON and the page are renderings of these records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, get_args

from ....theory.errors import InputError
from ....theory.latex.narrative.scenes import Narrative
from ...records.report import BAD_INPUT, FAILED, INTERRUPTED, PASSED, counted
from .judgement import Status
from .rewriting import Rewritten

STATUSES: tuple[Status, ...] = get_args(Status)


class UsedFact(NamedTuple):
    location: str
    statement: str


@dataclass(frozen=True)
class ReviewedStep:
    """A judgement, with the places and the author's text that it is about."""

    location: str  # Of its relation.
    status: Status
    latex: str
    reason: str = ""
    statement: str = ""
    declare: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    facts: tuple[UsedFact, ...] = ()
    needs: tuple[str, ...] = ()
    witness: Mapping[str, str] | None = None
    rewritten: Rewritten | None = field(default=None, repr=False)
    repaired: str = ""  # The statement after the repair.
    weight: float = 0.0
    notes: tuple[str, ...] = ()
    explanation: tuple[str, ...] = ()
    comment: str = ""
    is_cut_short: bool = False
    rests_on: tuple[str, ...] = ()  # The places of the suspects that its proof uses, at first hand or through others.

    @property
    def repair(self) -> str | None:
        return self.rewritten.latex if self.rewritten else None


@dataclass(frozen=True)
class Review:
    """It is true only if the manuscript was read to its end, and no step is suspect."""

    path: str
    steps: Sequence[ReviewedStep]  # One for each scene of the narrative.
    narrative: Narrative = field(repr=False)
    errors: Sequence[InputError] = ()
    seconds: float = 0.0
    reused: int = 0  # Steps whose judgements came from the cache.
    unfinished: int = 0  # Steps that Ctrl-C left open.

    def __bool__(self) -> bool:
        return self.exit_status == PASSED

    @property
    def suspects(self) -> list[ReviewedStep]:
        """The likeliest slip first."""
        return sorted((step for step in self.steps if step.status == "suspect"), key=lambda step: -step.weight)

    @property
    def findings(self) -> list[list[ReviewedStep]]:
        """The suspects by rank, with those together that one change mends: a slip in a chain breaks two links."""
        groups: dict[object, list[ReviewedStep]] = {}
        for step in self.suspects:
            groups.setdefault((step.rewritten and step.rewritten.changes) or id(step), []).append(step)
        return list(groups.values())

    @cached_property
    def _ranks(self) -> dict[int, int]:
        return {id(step): rank for rank, steps in enumerate(self.findings, 1) for step in steps}

    def rank(self, step: ReviewedStep) -> int | None:
        return self._ranks.get(id(step))

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(step.status for step in self.steps)
        return {status: found[status] for status in STATUSES}

    @property
    def exit_status(self) -> int:
        if self.unfinished:
            return INTERRUPTED
        return FAILED if self.suspects else BAD_INPUT if self.errors else PASSED

    @property
    def summary(self) -> str:
        tally = (counted(n, s) if s == "definition" else f"{n:,} {s}" for s, n in self.counts.items() if n)
        reused = f" ({self.reused:,} from the cache)" if self.reused else ""
        return f"{counted(len(self.steps), 'step')} in {self.seconds:.1f} s{reused}: {', '.join(tally) or 'none'}"

    @property
    def caveats(self) -> list[str]:
        """What the absence of suspects does not show."""
        counts, late = self.counts, sum(step.is_cut_short and step.status == "open" for step in self.steps)
        kinds = [f"{counts[status]:,} {status}" for status in ("open", "unread") if counts[status]]
        unchecked, lines = counts["open"] + counts["unread"], []
        if unchecked:
            verdict = "step was not checked, and may be wrong" if unchecked == 1 else "steps were not checked"
            lines.append(f"The {' and '.join(kinds)} {verdict}{'' if unchecked == 1 else ': any may be wrong'}.")
        if resting := sum(bool(step.rests_on) for step in self.steps):
            lines.append(f"A suspect step is among the facts behind {counted(resting, 'proved step')}.")
        if late:
            lines.append(f"Time ran out on {counted(late, 'open step')}; a larger --timeout may settle more.")
        if self.unfinished:
            lines.append(f"The run was interrupted with {counted(self.unfinished, 'step')} still to be judged.")
        return lines
