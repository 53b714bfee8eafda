"""How hard each main theorem was tried."""

from collections.abc import Iterable, Sequence

from ....theory.terms.term import sym
from ...records.report import Report, verdict_words
from ...records.result import Result
from ...records.sampling import FittedExponent
from .table_record import Cell, Math, Table, about, upper

_HEADER = ("Theorem", "Screened", "Certified", "Ranges", "Worst ratio", "Exponent", "Wrong constructions refuted")
_LEQ = Math(r"{}\le{}")


def _listed(cells: Iterable[Cell], separator: str) -> Cell:
    return tuple((separator if i else "", cell) for i, cell in enumerate(cells)) or None


def _range(name: str, low: float, high: float) -> Cell:
    symbol = sym(name) if name.isidentifier() else name
    least, most = (end if isinstance(end, int) else about(end) for end in (low, high))
    return (symbol, Math("{}={}"), least) if low == high else (least, _LEQ, symbol, _LEQ, most)


def _exponents(fits: Sequence[FittedExponent]) -> Cell:
    """One above another, which keeps the column narrow."""
    lines = " ".join(rf"{about(fit.fitted).latex}\ ({fit.stated:g}) \cr" for fit in fits)
    return Math(rf"\begin{{array}}[t]{{@{{}}l@{{}}}} {lines} \end{{array}}") if fits else None


def _construction(mutant: Result) -> str:
    change = mutant.change.partition(":")[2].strip()
    return change if mutant.verdict == "refuted" else f"NOT {change} ({verdict_words(mutant)})"


def _row(result: Result) -> Sequence[Cell]:
    name = result.name if result.verdict == "supported" else f"{result.name} ({verdict_words(result)})"
    return [
        name,
        result.screened.count if result.screened else None,
        result.instances,
        _listed((_range(size, *ends) for size, ends in result.ranges.items()), ", "),
        None if result.worst_ratio is None else upper(result.worst_ratio),
        _exponents(result.exponents),
        _listed(map(_construction, result.mutants), "; "),
    ]


def evidence_table(report: Report) -> Table:
    """A row for each result, whose mutants are its wrong constructions."""
    places = sorted({result.screened.device.upper() for result in report.results if result.screened})
    where = f" ({' and '.join(places)})" if places else ""
    note = (
        f"Targets are screened in torch{where}, and the worst are climbed by "
        "gradient. Those, and the generated instances, are certified in Arb: the ranges and the worst ratio of value "
        "to bound are theirs. An exponent is fitted on a growing family, with the theorem's own in brackets. "
        "Each wrong construction meets the generated instances alone."
    )
    return Table("evidence", "The evidence for the main theorems.", _HEADER, [*map(_row, report.results)], note)
