"""The built-in papers as tables: their main theorems on one page, their errata, and all their verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ....theory.formula.latex_printer import GREEK
from ...records.highlights import MainTheorem, Overview
from ...records.report import Report, counted, verdict_words
from ...records.result import Result
from .inline_math import with_math
from .table_record import Cell, Math, Section, Table
from .verdicts import conclusion_cell, counterexample_cell, statement_cell, verdict_table

Overviews = Mapping[str, Overview]
Rows = list[Sequence[Cell] | Section]

_RESTATED = "The statements are ours, and are not quotations. "
_VERDICTS = (
    "‘Proved’ and ‘refuted’ are the kernel's verdicts. ‘Argued’ rests on prose that no machine has checked, "
    "‘supported’ held on every instance tried, and ‘cited’ is taken on trust."
)


def _results(prefix: str, report: Report) -> dict[str, Result]:
    """One paper's, without its prefix."""
    own = (result for result in report.results if result.name.startswith(f"{prefix}."))
    return {result.name.removeprefix(f"{prefix}."): result for result in own}


def _symbols(overviews: Overviews) -> dict[str, str]:
    return {name: latex for overview in overviews.values() for name, latex in overview.symbols.items()}


def _place(name: str, result: Result) -> str:
    """Such as Theorem 4.2, which follows the citation in its source."""
    return result.source.partition("), ")[2] or name


def _standing(result: Result) -> str:
    if result.verdict == "supported" and result.instances:
        return f"supported by {counted(result.instances, 'instance')}"
    return verdict_words(result)


def _theorem_row(theorem: MainTheorem, results: Mapping[str, Result]) -> Sequence[Cell]:
    if (result := results.get(theorem.name)) is None:
        return [theorem.name, None, None, "not checked"]
    repaired = results.get(f"{theorem.name}.corrected") if theorem.repair else None
    verdicts = [f"as printed, {_standing(result)}", f"repaired, {_standing(repaired)}"] if repaired else []
    if targets := results.get(f"{theorem.name}-targets"):
        verdicts = [*(verdicts or [_standing(result)]), f"its targets, {_standing(targets)}"]
    change = ("Repair: ", with_math(theorem.repair), ". ") if repaired else ""
    return [
        f"{_place(theorem.name, result)}: {theorem.about}",
        Math(theorem.printed) if theorem.printed else None,
        (change, conclusion_cell(repaired or result)),
        "; ".join(verdicts) or _standing(result),
    ]


def summary_table(overviews: Overviews, report: Report) -> Table:
    rows: Rows = []
    for prefix, overview in overviews.items():
        results = _results(prefix, report)
        rows += [Section([with_math(overview.title)]), *(_theorem_row(item, results) for item in overview.theorems)]
    header = ["Theorem", "As printed", "As checked", "Evidence"]
    note = (
        "Each formula is a conclusion, and ‘error’ is the distance from the target to the model. "
        f"The table of verdicts has the hypotheses. {_VERDICTS}"
    )
    return Table("summary", "The main theorems.", header, rows, note, symbols=_symbols(overviews))


def _repair(name: str, results: Mapping[str, Result]) -> Result | None:
    """`NAME.corrected`, or else `NAME`, also repairs a further fault `NAME.WORD`."""
    parent = name.rpartition(".")[0]
    found = (results.get(other) for other in (f"{name}.corrected", f"{parent}.corrected", parent))
    return next((result for result in found if result and result.expect == "holds"), None)


def _sentence(words: str) -> Cell:
    """With a capital, unless it starts with a symbol."""
    first = words.partition(" ")[0]
    is_word = first == "a" or (first[1:].isalpha() and first not in GREEK)
    return with_math(words[0].upper() + words[1:] if is_word else words)


def _errata(faults: Mapping[str, str], overview: Overview, results: Mapping[str, Result]) -> Iterator[Sequence[Cell]]:
    for name in (name for name in faults if name in results):
        result, repair = results[name], _repair(name, results)
        others = [other for other, first in overview.repeats.items() if first == name]
        fault = (_sentence(faults[name]), ". ", counterexample_cell(result))
        corrected: Cell = None
        if repair and any(repair.name.endswith(f".{item.name}.corrected") for item in overview.theorems):
            corrected = f"{repair.name.partition('.')[2]}, among the main theorems ({verdict_words(repair)})"
        elif repair:
            corrected = (statement_cell(repair), f" ({verdict_words(repair)})")
        printed = next((item.printed for item in overview.theorems if item.name == name), "")
        yield [", ".join([name, *others]), Math(printed) if printed else statement_cell(result), fault, corrected]


def errata_table(overviews: Overviews, report: Report) -> Table:
    rows: Rows = []
    for prefix, overview in overviews.items():
        for kind, faults in overview.errata.items():
            if found := [*_errata(faults, overview, _results(prefix, report))]:
                rows += [Section([f"{prefix}: {kind}"]), *found]
    header = ["Claim", "Statement tested", "Fault and counterexample", "What holds"]
    note = _RESTATED + "The papers were read from scans, so a slip too may be the scan's."
    return Table(
        "errata", "Statements that fail, with each fault once.", header, rows, note, symbols=_symbols(overviews)
    )


def verdicts_table(overviews: Overviews, report: Report) -> Table:
    rows: Rows = []
    for prefix, overview in overviews.items():
        # The counterexamples are among the errata.
        results = [
            replace(result, name=name, witness=None, path={}) for name, result in _results(prefix, report).items()
        ]
        rows += [Section([(f"{prefix}: ", with_math(overview.title))]), *verdict_table(Report(results)).rows]
    whole = verdict_table(replace(report, results=[]))
    return replace(whole, rows=rows, note=f"{_RESTATED}{', '.join(report.tally)}.", symbols=_symbols(overviews))
