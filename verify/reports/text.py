"""The report for people."""

from ..records.report import Report
from ..records.result import Result
from ..records.wording import evidence, findings, reading_lines, standing
from .terminal import coloured, columns, printable, wrapped

_COLOURS = {"proved": "green", "refuted": "green", "undecided": "yellow"}


def verdict_line(result: Result, failed: bool = False) -> str:
    unexpected = failed or (result.shown_false and result.expect != "fails")
    colour = "red" if unexpected and result.verdict != "undecided" else _COLOURS.get(result.verdict, "cyan")
    how = f" ({printable(evidence(result))})" if evidence(result) else ""
    return coloured(standing(result), colour) + how


def result_text(result: Result, failed: bool = False, explain: bool = True) -> str:
    # A formula with no name of its own is called by its statement.
    labels = [result.location, "" if result.name == result.statement else result.name]
    lines = [": ".join([*map(printable, filter(None, dict.fromkeys(labels))), verdict_line(result, failed)])]
    # A premise's conclusion is among the hypotheses shown, which would look circular without its name.
    premises = [f"rests on: {', '.join(result.rests_on)}"] if result.rests_on and result.given else []
    width = columns()
    lines += wrapped([*reading_lines(result, width - 4), *premises, *findings(result)], "    ", width)
    if explain:
        lines += wrapped((line for step in result.explanation for line in step.split("\n")), "      ", width)
    return "\n".join(lines)


def closing_lines(report: Report) -> list[str]:
    return [*map(printable, report.notes), report.summary]


def render(report: Report) -> str:
    blocks = [result_text(result, report.fails(result)) for result in report.results]
    return "\n".join([*blocks, "", *closing_lines(report)]).lstrip() if report.results or report.unfinished else ""
