"""The report for GitHub Actions: annotations, and a job summary."""

import os
from collections.abc import Iterable
from pathlib import Path

from ...theory.errors import InputError
from ..records.report import Report, UnsavedError
from ..records.result import Result
from ..records.wording import account, file_and_line
from .markdown import escaped
from .terminal import printable

# GitHub drops a job summary of more than 1 MiB, to which other commands of the step may add.
_MAX_SUMMARY_BYTES = 500_000
_LEVELS = ("error", "warning", "notice")

Entry = tuple[str, str, str, list[str]]  # The level, place, title and lines of an annotation.


def _in_repository(file: str) -> str:
    """GitHub finds a file from the repository's root, whatever the working directory is."""
    path = Path(os.path.abspath(file))
    workspace = os.environ.get("GITHUB_WORKSPACE")
    # The .git of a submodule is a file, as is that of a worktree.
    roots = [folder for folder in path.parents if os.path.isdir(folder / ".git")]
    roots += [folder for folder in path.parents if workspace and folder == Path(workspace)]
    roots = sorted(roots, reverse=True) or [folder for folder in path.parents if os.path.exists(folder / ".git")]
    return path.relative_to(roots[0]).as_posix() if file and roots else file


def _escaped(text: str, special: str = "%") -> str:
    return "".join(f"%{ord(c):02X}" if c in special else c for c in printable(text))


def annotation(level: str, location: str, title: str, lines: Iterable[str]) -> str:
    file, line = file_and_line(location)
    properties = {"file": _in_repository(file), "line": line, "title": title}
    head = ",".join(f"{key}={_escaped(value, '%:,')}" for key, value in properties.items() if value)
    return f"::{level} {head}::" + "%0A".join(map(_escaped, lines))


def _level(report: Report, result: Result) -> str:
    """Empty for a proof or an expected fault, which need no remark."""
    if report.fails(result):
        return "error"
    if result.verdict == "proved" or result.expect == "fails":
        return ""
    return "warning" if result.shown_false or result.verdict == "undecided" else "notice"


def _remarkable(report: Report) -> list[tuple[str, Result]]:
    """The gravest first, as GitHub shows only ten annotations of each level."""
    levelled = [(level, result) for result in report.results if (level := _level(report, result))]
    return sorted(levelled, key=lambda entry: (_LEVELS.index(entry[0]), not entry[1].shown_false))


def error_entry(error: InputError) -> Entry:
    title = "not saved" if isinstance(error, UnsavedError) else "unreadable"
    return "error", error.location, title, str(error.at("")).split("\n")


def entries_of(report: Report) -> list[Entry]:
    """What is false comes before what could not be read."""
    ranked = _remarkable(report)
    entries = [(level, result.location, result.name, account(result)) for level, result in ranked]
    false = sum(level == "error" and result.shown_false for level, result in ranked)
    return [*entries[:false], *map(error_entry, report.errors), *entries[false:]]


def render(report: Report) -> str:
    lines = [annotation(*entry) for entry in entries_of(report)]
    return "\n".join([*lines, *(f"note: {printable(note)}" for note in report.notes), report.summary])


def job_summary(totals: str, entries: list[Entry]) -> str:
    """In Markdown: the totals, and a row for each annotation."""
    rows: list[str] = []
    size = 0
    for level, location, title, lines in entries:
        file, line = file_and_line(location)
        cells = [[level], [_in_repository(file) + (f":{line}" if line else "")], [title], lines]
        row = "| " + " | ".join("<br>".join(escaped(printable(text)) for text in cell) for cell in cells) + " |"
        size += len(row.encode())
        if size > _MAX_SUMMARY_BYTES:
            rows += ["", f"{len(entries) - len(rows):,} more are in the log."]
            break
        rows.append(row)
    table = ["| level | place | claim | result |", "|---|---|---|---|", *rows, ""] if rows else []
    return "\n".join(["### boundcheck", "", totals, "", *table, ""])


def append_job_summary(totals: str, entries: list[Entry]) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(job_summary(totals, entries))
        except OSError as error:
            raise UnsavedError(f"cannot write the job summary: {error.strerror}", path) from None
