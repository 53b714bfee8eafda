"""Replaying a folder of certificates through the kernel alone."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...theory.errors import InputError
from ...theory.source import read_source
from ..kernel.citation import citations, names_cited
from ..kernel.goal import Fails, Holds, Reduced, RejectedError, require
from ..kernel.sequents.granted import assumed
from ..records.report import Report, counted
from ..records.result import Reason, Result
from .certificates import file_name, load
from .workers import Failure, perform_all


def certificate_files(paths: Sequence[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError("there is no such folder", str(path))
        files = sorted(path.rglob("[!.]*.json")) if path.is_dir() else [path]
        if not files:
            raise InputError("there are no certificates here; write them with --certificates", str(path))
        found += files
    return found


def _replayed(path: Path) -> Result:
    name, theorem = load(read_source(path))
    require(path.name == file_name(name), f"it was moved: the certificate of {name!r} belongs in {file_name(name)}")
    goal, steps = theorem.goal, counted(sum(1 for _ in theorem.walk()), "step")
    result = Result(
        name, "undecided", "", f"replayed {steps}", str(path), trusted=theorem.trusted, cites=names_cited(theorem)
    )
    if isinstance(goal, Reduced):
        notes = ("its obligations were replayed; no machine has checked the argument from them",)
        return replace(result, verdict="argued", concludes=goal.concludes, statement=goal.statement, notes=notes)
    assert isinstance(goal, Holds | Fails)
    claim = goal.stated
    cites = (
        f"it takes {name} on trust: {'; '.join((lemma.text, *lemma.declarations, *lemma.hypotheses))}"
        for name, lemma in citations(theorem).values()
    )
    return replace(
        result,
        verdict="proved" if isinstance(goal, Holds) else "refuted",
        statement=claim.text,
        declare=claim.declarations,
        given=claim.hypotheses,
        integers=tuple(sorted(claim.integers)),
        notes=(*(f"{constant} is a constant" for constant in claim.constants), *cites),
        assumes=assumed(claim) if isinstance(goal, Holds) else (),
    )


@dataclass(frozen=True)
class _Rechecking:
    files: Sequence[Path]
    timeout: float

    def __len__(self) -> int:
        return len(self.files)

    def preload(self) -> tuple[str, ...]:
        return ()

    def time_limit(self, position: int) -> float:
        return self.timeout

    def perform(self, position: int) -> Result | Failure:
        start = time.perf_counter()
        try:
            return replace(_replayed(self.files[position]), seconds=time.perf_counter() - start)
        except (RejectedError, InputError) as error:
            return Failure("rejected", str(error))


def recheck(files: Sequence[Path], timeout: float, jobs: int | None, progress: Callable[[], object]) -> Report:
    """A certificate that is rejected establishes nothing, so it is `undecided`, and only that fails."""
    start, results = time.perf_counter(), dict[int, Result]()
    with suppress(KeyboardInterrupt), closing(perform_all(_Rechecking(files, timeout), jobs)) as outcomes:
        for i, outcome in outcomes:
            assert not isinstance(outcome, InputError)
            if isinstance(outcome, Failure):
                reason = Reason(outcome.word, outcome.sentence)
                outcome = Result(files[i].stem, "undecided", "", "certificate rejected", str(files[i]), reason=reason)
            results[i] = outcome
            progress()
    rejected = sum(result.verdict == "undecided" for result in results.values())
    note = f"{counted(len(results) - rejected, 'certificate')} accepted" + (
        f", {rejected:,} rejected" if rejected else ""
    )
    seconds, unfinished = time.perf_counter() - start, len(files) - len(results)
    return Report([results[i] for i in sorted(results)], (), [note], seconds, unfinished, frozenset({"undecided"}))
