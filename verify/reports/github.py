"""The report as GitHub Actions annotations."""

from collections.abc import Iterable

from ..records.report import Report
from ..records.wording import account, file_and_line
from .terminal import printable


def _escaped(text: str, special: str = "%") -> str:
    return "".join(f"%{ord(c):02X}" if c in special else c for c in printable(text))


def _annotation(level: str, location: str, title: str, lines: Iterable[str]) -> str:
    file, line = file_and_line(location)
    properties = {"file": file, "line": line, "title": title}
    head = ",".join(f"{key}={_escaped(value, '%:,')}" for key, value in properties.items() if value)
    return f"::{level} {head}::" + "%0A".join(map(_escaped, lines))


def render(report: Report) -> str:
    """An error for each failure, and a notice for each other result that is neither a proof nor an expected fault."""
    lines = [_annotation("error", e.location, "unreadable", str(e.at("")).split("\n")) for e in report.errors]
    for result in report.results:
        if report.fails(result):
            lines.append(_annotation("error", result.location, result.name, account(result)))
        elif result.verdict != "proved" and result.expect != "fails":
            level = "warning" if result.shown_false or result.verdict == "undecided" else "notice"
            lines.append(_annotation(level, result.location, result.name, account(result)))
    return "\n".join([*lines, *(f"note: {printable(note)}" for note in report.notes), report.summary])
