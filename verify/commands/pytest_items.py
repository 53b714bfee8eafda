"""One pytest item for each claim."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from ...theory.errors import InputError
from ..inputs.arguments import NothingToCheckError, read_file
from ..records.collection import Collection
from ..records.protocol import Check
from ..records.report import Report, UnsavedError, fails
from ..records.result import Result
from ..records.settings import Settings
from ..records.wording import file_and_line
from ..reports.text import result_text
from ..run.premises import with_premises
from ..run.runner import Runner
from .config import defaults
from .options import failing_verdicts


class ClaimsFile(pytest.File):
    def __init__(self, *, named: bool, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.named = named
        self.included: set[Path] = set()
        self.outcomes: dict[int, Report] = {}  # By the identity of the check, as names may repeat.

    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.options = defaults(self.path.parent)
            self.fail_on = failing_verdicts(self.options.get("fail_on"))
        except InputError as error:
            raise self.CollectError(str(error)) from None
        found = read_file(self.path)
        self.checks, self.included = found.checks, found.included
        for error in found.errors:
            if self.named or not isinstance(error, NothingToCheckError):
                yield ClaimItem.from_parent(self, name=f"unreadable-{Path(error.location).name}", subject=error)
        for check in found.checks:
            yield ClaimItem.from_parent(self, name=check.name, subject=check)

    def _run(self, batch: list[Check]) -> Report:
        keys = ("timeout", "seed", "device", "effort", "certificates")
        settings = Settings(**{key: self.options[key] for key in keys if key in self.options})
        jobs, scheduler, mutate = map(self.options.get, ("jobs", "scheduler", "mutate"))
        checks = with_premises(batch, {check.name: check for check in self.checks})
        report = Runner(settings, jobs, scheduler, explain=False, mutate=bool(mutate)).run(Collection(checks))
        if report.unfinished:
            raise KeyboardInterrupt
        return report

    def results_of(self, check: Check) -> list[Result]:
        """Its result, and any false mutant that it let through.

        The first item to run decides all the selected ones in parallel, unless pytest-xdist shares them out.
        """
        heading = check.heading()
        if id(check) not in self.outcomes:
            items = [] if hasattr(self.config, "workerinput") else self.session.items
            subjects = [item.subject for item in items if isinstance(item, ClaimItem) and item.parent is self]
            batch = [subject for subject in subjects if not isinstance(subject, InputError)] or [check]
            self.outcomes |= dict.fromkeys(map(id, batch), self._run(batch))
        report = self.outcomes[id(check)]
        own = report.by_place.get((heading.name, heading.location), [])
        for error in report.errors:
            if isinstance(error, UnsavedError) or not own:
                raise error
        return [*own, *(mutant for result in own for mutant in result.mutants if mutant.expect == "fails")]


class ClaimItem(pytest.Item):
    def __init__(self, *, subject: Check | InputError, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.subject = subject

    def runtest(self) -> None:
        assert isinstance(self.parent, ClaimsFile)
        if isinstance(self.subject, InputError):
            raise self.subject
        results = self.parent.results_of(self.subject)
        self.user_properties.append(("verdict", results[0].verdict))
        if failed := [result for result in results if fails(result, self.parent.fail_on)]:
            pytest.fail("\n".join(map(result_text, failed)), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if excinfo.errisinstance(InputError) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        with suppress(InputError):
            subject = self.subject
            file, line = file_and_line((subject if isinstance(subject, InputError) else subject.heading()).location)
            return Path(file), int(line or 1) - 1, self.name
        return self.path, 0, self.name
