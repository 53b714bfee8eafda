"""The built-in papers as tables: their main theorems on one page, their errata, and all their verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ....theory.formula.latex_printer import GREEK
from ...records.highlights import MainTheorem, Overview
from ...records.report import Report, counted, verdict_words
from ...records.result import Result
from ...records.wording import standing
from .inline_math import with_math
from .table_record import CONTINUED, Cell, Math, Section, Table
from .verdicts import conclusion_cell, counterexample_cell, evidence_cell, statement_cell

Overviews = Mapping[str, Overview]
Rows = list[Sequence[Cell] | Section]

_SUMMARY_WIDTHS, _ERRATA_WIDTHS, _VERDICT_WIDTHS = (13.5, 9, 48.5, 21.5), (16, 8.5, 55.5, 12.5), (17.5, 58, 19.5)
_LONGEST_HYPOTHESES = 200  # Among the errata, in characters of formula text.
_RESTATED = "Unless it is marked as printed, a statement is ours, and is no quotation. "
_VERDICTS = (
    "‘Proved’ and ‘refuted’ are the kernel's verdicts. ‘Argued’ rests on prose that no machine has checked, "
    "‘supported’ held on every instance tried, and ‘cited’ is taken on trust."
)


def _results(prefix: str, report: Report) -> dict[str, Result]:
    """One paper's, without its prefix."""
    own = (result for result in report.results if result.name.startswith(f"{prefix}."))
    return {result.name.removeprefix(f"{prefix}."): result for result in own}


def _place(name: str, result: Result) -> str:
    """Such as Theorem 4.2, which follows the citation in its source."""
    return result.source.partition("), ")[2] or name


def _standing(result: Result) -> str:
    if result.verdict == "supported" and result.instances:
        return f"supported, {counted(result.instances, 'instance')}"
    if result.verdict == "proved" and result.cites:
        return f"proved, citing {counted(len(result.cites), 'lemma')}"
    return verdict_words(result)


def _theorem_rows(theorem: MainTheorem, results: Mapping[str, Result]) -> Iterator[Sequence[Cell]]:
    """What the paper prints, and under it what was checked."""
    printed = Math(theorem.printed) if theorem.printed else None
    if (result := results.get(theorem.name)) is None:
        yield [theorem.name, "Printed", printed, "not checked"]
        return
    name = f"{theorem.name}.corrected" if theorem.repair and f"{theorem.name}.corrected" in results else theorem.name
    checked, targets = results[name], results.get(f"{name}-targets")
    tried = f"targets: {_standing(targets)}" if targets else ""
    if targets and targets.verdict == "supported":
        tried = f"held on {counted(targets.instances, 'target')}"
    yield [_place(theorem.name, result), "Printed", printed, _standing(result)]
    if checked is result:
        yield [CONTINUED, "Checked", conclusion_cell(result), tried]
    else:
        repaired = (conclusion_cell(checked), ". Repair: ", with_math(theorem.repair))
        yield [CONTINUED, "Repaired", repaired, "; ".join(filter(None, (_standing(checked), tried)))]


def summary_table(overviews: Overviews, report: Report) -> Table:
    rows: Rows = []
    for prefix, overview in overviews.items():
        results = _results(prefix, report)
        rows.append(Section([with_math(overview.title)], overview.symbols))
        rows += (row for theorem in overview.theorems for row in _theorem_rows(theorem, results))
    header = ["Theorem", "", "Conclusion", "Evidence"]
    note = (
        f"‘Error’ is the distance from the target to the model. The table of verdicts has the hypotheses. {_VERDICTS}"
    )
    return Table("summary", "The main theorems.", header, rows, note, widths=_SUMMARY_WIDTHS)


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


def _briefly(result: Result) -> Cell:
    if sum(map(len, result.given)) > _LONGEST_HYPOTHESES:
        return conclusion_cell(result), ", under the hypotheses in the table of verdicts"
    return statement_cell(result)


def _errata(faults: Mapping[str, str], overview: Overview, results: Mapping[str, Result]) -> Iterator[Sequence[Cell]]:
    for name in (name for name in faults if name in results):
        result, repair = results[name], _repair(name, results)
        others = [other for other, first in overview.repeats.items() if first == name]
        printed = next((item.printed for item in overview.theorems if item.name == name), "")
        stated = ["Printed", Math(printed)] if printed else ["Tested", _briefly(result)]
        yield [", ".join([name, *others]), *stated, verdict_words(result)]
        yield [CONTINUED, "Fault", (_sentence(faults[name]), ". ", counterexample_cell(result)), ""]
        if repair:
            is_main = any(repair.name.endswith(f".{item.name}.corrected") for item in overview.theorems)
            elsewhere = f"{_place(name, repair)}, as repaired among the main theorems"
            yield [CONTINUED, "Holds", elsewhere if is_main else _briefly(repair), verdict_words(repair)]


def errata_table(overviews: Overviews, report: Report) -> Table:
    rows: Rows = []
    for prefix, overview in overviews.items():
        for kind, faults in overview.errata.items():
            if found := [*_errata(faults, overview, _results(prefix, report))]:
                rows += [Section([f"{prefix}: {kind}"], overview.symbols), *found]
    note = _RESTATED + "The papers were read from scans, so a slip too may be the scan's."
    caption, header = "Statements that fail, with each fault once.", ["Claim", "", "Statement", "Verdict"]
    return Table("errata", caption, header, rows, note, widths=_ERRATA_WIDTHS)


def _verdict_row(prefix: str, name: str, result: Result) -> Sequence[Cell]:
    """Counterexamples are left to the errata, and the paper's own lemmas have their short names."""
    found = replace(result, witness=None, path={}, method=result.method.replace(f"{prefix}.", ""))
    return [name, statement_cell(result), (f"{standing(result)}: ", evidence_cell(found))]


def verdicts_table(overviews: Overviews, report: Report) -> Table:
    rows: Rows = []
    for prefix, overview in overviews.items():
        rows.append(Section([(f"{prefix}: ", with_math(overview.title))], overview.symbols))
        rows += (_verdict_row(prefix, name, result) for name, result in _results(prefix, report).items())
    header, note = ["Claim", "Statement", "Verdict"], f"{_RESTATED}{', '.join(report.tally)}."
    caption = "Claims and their verdicts."
    return Table("verdicts", caption, header, rows, note, widths=_VERDICT_WIDTHS)
