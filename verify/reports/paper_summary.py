"""The built-in papers on one screen."""

from collections.abc import Iterator, Mapping, Sequence

from ..records.highlights import Overview
from ..records.report import Report, counted, verdict_words
from ..records.result import Result
from .terminal import printable
from .text import closing_lines, result_text


def _status(result: Result | None) -> str:
    return verdict_words(result) if result else "not checked"


def _kind_of_evidence(result: Result | None) -> str:
    if result is None or result.verdict == "cited":
        return ""
    if result.verdict == "undecided":
        return result.reason.word if result.reason else ""
    if result.verdict == "supported":
        return f"{counted(result.instances, 'instance')}, {result.method}" if result.instances else "from sampled steps"
    if result.verdict == "argued":
        return "prose, from certified formulas"
    cited = len(result.cites) if result.verdict == "proved" else 0
    return f"a certificate, from {counted(cited, 'cited lemma')}" if cited else result.method


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return (printable("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)


def _paper(prefix: str, overview: Overview, results: Mapping[str, Result]) -> Iterator[str]:
    def row(label: str, words: str, name: str) -> list[str]:
        result = results.get(f"{prefix}.{name}")
        return [label, words, _status(result), _kind_of_evidence(result)]

    theorems = [["Main theorem", "", "As printed", "Evidence"]]
    for theorem in overview.theorems:
        theorems.append(row(theorem.name, theorem.about, theorem.name))
        if theorem.repair:
            theorems.append(row("  repaired", theorem.repair, f"{theorem.name}.corrected"))
    yield f"{prefix}: {overview.title}"
    yield from _aligned(theorems)
    if overview.faults:
        faults = [[name, _status(results.get(f"{prefix}.{name}")), words] for name, words in overview.faults.items()]
        yield from _aligned([["Substantive fault", "", ""], *faults])
    yield ""


def render(report: Report, overviews: Mapping[str, Overview]) -> str:
    """Each paper's main theorems and faults, then every failure in full, then the totals."""
    results = {result.name: result for result in report.results}
    lines = [line for prefix, overview in overviews.items() for line in _paper(prefix, overview, results)]
    if failures := [result_text(result, failed=True) for result in report.results if report.fails(result)]:
        lines += [*failures, ""]
    lines.append("`argued` rests on prose that no machine has checked; `supported` held on every instance tried.")
    lines.append("`boundcheck verify --all` prints every result, and `boundcheck show PAPER.NAME` explains one.")
    return "\n".join([*lines, *closing_lines(report)])
