"""One pytest item for each claim."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from ...theory.errors import InputError
from ...theory.formula.name_lists import names
from ..inputs.arguments import read_file
from ..records.collection import Collection
from ..records.protocol import Check
from ..records.report import DEFAULT_FAIL_ON, Report
from ..records.result import Result
from ..records.settings import Settings
from ..records.wording import file_and_line
from ..reports.text import result_text
from ..run.premises import with_premises
from ..run.runner import Runner
from .config import defaults


def has_claims(path: Path) -> bool:
    """A .tex file counts only if it is a whole document: its parts are read through it, with its macros."""
    if path.suffix == ".toml":
        return bool(re.search(rb"^\W*\[\[\s*claim\s*\]\]", path.read_bytes(), re.MULTILINE))
    if not re.search(rb"^[^%\n]*\\documentclass", path.read_bytes(), re.MULTILINE):
        return False
    return any(re.search(rb"%\s*check(-all)?\b", part.read_bytes()) for part in path.parent.rglob("*.tex"))


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.options = defaults(self.path.parent)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        found = read_file(self.path)
        self.checks = {check.name: check for check in found.checks}
        self.results: dict[str, Result] = {}
        for error in found.errors:
            yield ClaimItem.from_parent(self, name=f"unreadable-{Path(error.location).name}", subject=error)
        for check in found.checks:
            yield ClaimItem.from_parent(self, name=check.name, subject=check)

    def result_of(self, check: Check) -> Result:
        """The first item to run decides all the selected ones in parallel, unless pytest-xdist shares them out."""
        if check.name not in self.results:
            check.heading()
            items = [] if hasattr(self.config, "workerinput") else self.session.items
            subjects = [item.subject for item in items if isinstance(item, ClaimItem) and item.parent is self]
            batch = [subject for subject in subjects if not isinstance(subject, InputError)] or [check]
            wanted = {
                key: self.options[key]
                for key in ("timeout", "seed", "device", "effort", "certificates")
                if key in self.options
            }
            runner = Runner(Settings(**wanted), self.options.get("jobs"), self.options.get("scheduler"), explain=False)
            report = runner.run(Collection(with_premises(batch, self.checks)))
            if report.unfinished:
                raise KeyboardInterrupt
            self.results |= {result.name: result for result in report.results}
            if check.name not in self.results:
                raise report.errors[0]
        return self.results[check.name]


class ClaimItem(pytest.Item):
    def __init__(self, *, subject: Check | InputError, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.subject = subject

    def runtest(self) -> None:
        assert isinstance(self.parent, ClaimsFile)
        if isinstance(self.subject, InputError):
            raise self.subject
        result = self.parent.result_of(self.subject)
        self.user_properties.append(("verdict", result.verdict))
        fail_on = frozenset(names(self.parent.options.get("fail_on", DEFAULT_FAIL_ON)))
        if Report([], fail_on=fail_on).fails(result):
            pytest.fail(result_text(result), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if excinfo.errisinstance(InputError) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        with suppress(InputError):
            subject = self.subject
            file, line = file_and_line((subject if isinstance(subject, InputError) else subject.heading()).location)
            return Path(file), int(line or 1) - 1, self.name
        return self.path, 0, self.name
