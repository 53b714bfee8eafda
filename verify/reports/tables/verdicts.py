"""Every claim with its verdict."""

from collections.abc import Iterable, Mapping, Sequence

from ....theory.errors import InputError
from ....theory.formula.reader import read_relations
from ....theory.terms.claim import Claim
from ....theory.terms.propositions import conjunction
from ....theory.terms.term import sym
from ...records.report import Report, verdict_words
from ...records.result import Result
from ...records.wording import evidence, hypotheses, standing
from ..rereading import sorted_claim_of
from ..value_latex import value_latex
from .inline_math import with_math
from .table_record import Cell, Math, Table

_LONGEST_WITNESS = 120  # In characters of formula text.


def formula_cell(text: str) -> Cell:
    """A statement as mathematics. In one that is in words, the formulas are."""
    try:
        relations = read_relations(text)
    except InputError:
        return with_math(text.removesuffix("."))
    return text if any("~" in relation.op for relation in relations) else Claim(relations)


def _joined(opening: str, cells: Iterable[Cell], comma: str = ", ") -> Cell:
    return tuple((comma if i else opening, cell) for i, cell in enumerate(cells))


def _values(opening: str, values: Mapping[str, str], result: Result) -> Cell:
    if values and (claim := sorted_claim_of(result)):
        return _joined(opening, (Math(value_latex(name, text, claim)) for name, text in values.items()), "; ")
    return _joined(opening, (formula_cell(f"{name} = {value}") for name, value in values.items()))


def statement_cell(result: Result) -> Cell:
    if claim := sorted_claim_of(result):
        return claim
    whole = [_joined("integer ", map(sym, result.integers))] if result.integers else []
    conditions = [*map(formula_cell, hypotheses(result)), *whole]
    return formula_cell(result.statement), _joined(" for ", conditions)


def conclusion_cell(result: Result) -> Cell:
    """The statement without its hypotheses, or the first sentence of one in words."""
    if claim := sorted_claim_of(result):
        return conjunction(*claim.statement)
    return formula_cell(result.statement.partition(". ")[0])


def evidence_cell(result: Result) -> Cell:
    reason = result.reason.sentence if result.reason and result.verdict == "undecided" else ""
    words = "; ".join(filter(None, [evidence(result), reason]))
    return (
        words,
        _values(" at ", result.witness or {}, result),
        _values(" along ", result.path, result),
        _values(" with ", result.constants, result),
    )


def verdict_table(report: Report) -> Table:
    rows: list[Sequence[Cell]] = [
        [
            "" if result.name == result.statement else result.name,
            statement_cell(result),
            standing(result),
            evidence_cell(result),
        ]
        for result in report.results
    ]
    rows += [[error.location, "", "unreadable", error.cause] for error in report.unreadable]
    unfinished = f"; {report.unfinished:,} not finished" if report.unfinished else ""
    note = f"{', '.join(report.tally)}{unfinished}." if report.results else ""
    return Table("verdicts", "Claims and their verdicts.", ["Claim", "Statement", "Verdict", "Evidence"], rows, note)


def counterexample_cell(result: Result) -> Cell:
    if not result.shown_false:
        return f"({verdict_words(result)})"
    witness = result.witness or {}
    is_long = sum(map(len, witness.values())) > _LONGEST_WITNESS and result.verdict == "refuted"
    place = "The certificate has the counterexample" if is_long else _values("At ", witness, result)
    values = [place, _values("Along ", result.path, result)]
    sentence = result.notes[0] if result.notes else result.reason.sentence if result.reason else result.method
    if result.witness and sorted_claim_of(result) and sentence.startswith("There "):
        # Such a note would only repeat the statement.
        sentence = next((note for note in result.notes if not note.startswith("There ")), "")
    return *((part, ". ") for part in values if part), with_math(sentence)
