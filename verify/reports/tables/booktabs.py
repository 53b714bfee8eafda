"""Tables as booktabs fragments, and the document that holds them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import floor, inf
from statistics import fmean

from .cells import FIT, MAX_CELL_LENGTH, Content, escape
from .table_record import CONTINUED, Cell, Section, Table

PACKAGES = "amsmath,amssymb,array,booktabs,graphicx,longtable"
MARK = "% Written by boundcheck."
# Widths are counted in letters of \small text.
_PAGE = 100
_GAP = 2.5
_MOST_SHRINKING = 1.3
_FLOAT_LINES = 36
_LEAST_SHARE = 9
_LEAST_WEIGHT = 0.4  # Of the heaviest column's, so that one which is mostly empty can still hold a word or a matrix.
_LONGEST_WORD = 18  # A longer one may be cut.
_PROSE = 28  # A column no wider than this never wraps in a float.


def slug(name: str) -> str:
    """Safe as a file's name, in \\input and in \\label."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", name).strip("-.")[:100] or "table"


def _shares(lengths: Sequence[float], weights: Sequence[float], words: Sequence[float]) -> list[float]:
    """Narrow columns get what they need, and the others share the rest by weight, without cutting their `words`."""
    spare, claims = max(_PAGE - _GAP * (len(lengths) - 1), len(lengths)), sum(weights)
    widths = list(lengths)
    for i in sorted(range(len(lengths)), key=lambda i: lengths[i] / weights[i]):
        widths[i] = min(lengths[i], spare * weights[i] / claims)
        spare, claims = spare - widths[i], claims - weights[i]
    lacking = sum(max(word - width, 0) for word, width in zip(words, widths, strict=True))
    surplus = sum(max(width - word, 0) for word, width in zip(words, widths, strict=True))
    if not 0 < lacking < surplus:
        return widths
    return [word + max(width - word, 0) * (1 - lacking / surplus) for word, width in zip(words, widths, strict=True)]


def _is_numeric(column: Sequence[Content]) -> bool:
    return 2 * sum(cell.is_number for cell in column) > sum(bool(cell.length) for cell in column)


def _column(width: float | None, numeric: bool) -> str:
    if width is None:
        return "r" if numeric else "l"
    ragged = r"\raggedleft" if numeric else r"\raggedright"
    return rf">{{{ragged}\arraybackslash}}p{{{floor(1000 * width / _PAGE) / 1000}\linewidth}}"


def _space_above(row: Sequence[Cell], previous: str, points: int) -> list[str]:
    """With the line before, after which a heading or an unfinished entry allows no new page."""
    if row[0] is CONTINUED and previous.endswith(r"\\"):
        return [previous + "*[1pt]"]
    return [previous] if previous.endswith("*") else [previous, rf"\addlinespace[{points}pt]"]


class _Layout:
    def __init__(self, table: Table, breakable: bool) -> None:
        self.table = table
        self.header, self.rows, symbols = (
            self._contents(table.header, table.symbols),
            list[list[Content]](),
            table.symbols,
        )
        for row in table.rows:
            symbols = {**table.symbols, **row.symbols} if isinstance(row, Section) else symbols
            self.rows.append(self._contents(row.cells if isinstance(row, Section) else row, symbols))
        body = [cells for cells, row in zip(self.rows, table.rows, strict=True) if not isinstance(row, Section)]
        columns = list(zip(self.header, *body, strict=True))
        self.numeric = [_is_numeric(column[1:]) for column in columns]
        lengths = [max(cell.length for cell in column) + 2 for column in columns]
        weights = [(4 + fmean(cell.length for cell in column)) ** 0.6 for column in columns]
        words = [min(max(cell.longest_word for cell in column), _LONGEST_WORD) for column in columns]
        shares = _shares(lengths, [max(weight, _LEAST_WEIGHT * max(weights)) for weight in weights], words)
        if table.widths:
            shares = [width / sum(table.widths) * (_PAGE - _GAP * (len(lengths) - 1)) for width in table.widths]
        # A float is shrunk to fit as a whole, so only its long cells need to wrap. A longtable cannot be shrunk.
        wraps = sum(lengths) + _GAP * len(lengths) > _PAGE * _MOST_SHRINKING
        self.widths = [
            max(share, _PROSE) if wraps and length > max(share, _PROSE) and not numeric else None
            for share, length, numeric in zip(shares, lengths, self.numeric, strict=True)
        ]
        if table.widths:
            self.widths = [*shares]
        heights = (max(1 + c.length // (w or inf) for c, w in zip(row, self.widths, strict=True)) for row in body)
        self.is_long = sum(heights) + len(self.rows) - len(body) > _FLOAT_LINES and breakable
        self.is_spaced = any(self.widths)
        self.is_crowded = not table.widths and any(
            share < min(length, _LEAST_SHARE) for share, length in zip(shares, lengths, strict=True)
        )
        if self.is_long:
            self.widths = [*shares]

    def _contents(self, cells: Iterable[Cell], symbols: Mapping[str, str]) -> list[Content]:
        widest = _PAGE * max(self.table.widths) / sum(self.table.widths) if self.table.widths else 0
        return [Content(cell, symbols, max(MAX_CELL_LENGTH, _FLOAT_LINES * widest)) for cell in cells]

    def prose(self, cell: Cell) -> str:
        return Content(cell, self.table.symbols).latex(_PAGE / 2)

    @property
    def columns(self) -> str:
        return "@{}" + "".join(map(_column, self.widths, self.numeric)) + "@{}"

    def line(self, cells: Sequence[Content]) -> str:
        return " & ".join(cell.latex(room) for cell, room in zip(cells, self.widths, strict=True)) + r" \\"

    def head(self) -> list[str]:
        return [r"\toprule", self.line(self.header), r"\midrule"]

    def body(self) -> list[str]:
        lines: list[str] = []
        has_entries = any(not isinstance(row, Section) and row[0] is CONTINUED for row in self.table.rows)
        points = 2 if has_entries or not self.is_long else 4  # An entry of several rows stands out by its first cell.
        for row, cells in zip(self.table.rows, self.rows, strict=True):
            if not isinstance(row, Section):
                if self.is_spaced and lines:
                    lines += _space_above(row, lines.pop(), points)
                lines.append(self.line(cells))
                continue
            if lines:  # A rule could end a page, just above the one that closes it.
                lines.append(r"\addlinespace[8pt]" if self.is_long and len(cells) == 1 else r"\midrule")
            if len(cells) == 1:
                shape = r"@{}>{\raggedright\arraybackslash}p{.9\linewidth}@{}" if any(self.widths) else "@{}l"
                lines.append(
                    rf"\multicolumn{{{len(self.header)}}}{{{shape}}}{{\itshape {cells[0].latex(_PAGE / 2)}}} \\*"
                )
            elif cells:
                lines += [self.line(cells), r"\midrule"]
        return lines

    def tabular(self) -> str:
        opening = rf"\begin{{tabular}}{{{self.columns}}}"
        return "\n".join([opening, *self.head(), *self.body(), r"\bottomrule", r"\end{tabular}"])


def _caption(text: str) -> str:
    """A caption is copied to the list of tables, and a box that measures itself does not survive the copying."""
    if FIT not in text:
        return rf"\caption{{{text}}}"
    return rf"\caption[{{{text.replace(FIT, '')}}}]{{\raggedright {text}}}"


def _environment(layout: _Layout) -> str:
    table = layout.table
    caption = rf"{_caption(layout.prose(table.caption))}\label{{{table.label}}}"
    alignment = r"\raggedright" if Content(table.note, table.symbols).length > _PAGE else r"\centering"
    note = [rf"\par\smallskip{{\footnotesize{alignment} {layout.prose(table.note)}\par}}"] if table.note != "" else []
    # The two lengths keep tall formulas on neighbouring lines of a cell apart.
    style = (
        r"\small\renewcommand{\arraystretch}{1.2}\setlength{\normallineskip}{3pt}\setlength{\normallineskiplimit}{2pt}"
    )
    if table.widths:  # Wide columns can do without TeX's own breaks in a formula.
        style += r"\relpenalty=9000\binoppenalty=9000\relax"
    if not layout.is_long:
        opening = [r"\begin{table}[htbp]", rf"\centering{style}", caption, r"\smallskip"]
        return "\n".join([*opening, FIT + "{%", layout.tabular() + "}", *note, r"\end{table}"])
    lengths = rf"\setlength{{\LTcapwidth}}{{\linewidth}}\setlength{{\tabcolsep}}{{{_GAP / 2 / _PAGE}\linewidth}}"
    opening = [rf"\begingroup{style}{lengths}", rf"\begin{{longtable}}{{{layout.columns}}}", caption + r" \\"]
    repeated = [*layout.head(), r"\endfirsthead", *layout.head(), r"\endhead", r"\bottomrule", r"\endfoot"]
    return "\n".join([*opening, *repeated, *layout.body(), r"\end{longtable}", *note, r"\endgroup"])


def _pages(table: Table) -> Iterator[Table]:
    count = _FLOAT_LINES * 2 // 3
    yield replace(table, rows=table.rows[:count])
    for i in range(count, len(table.rows), count):
        continued = (table.caption, " (continued)")
        yield replace(table, rows=table.rows[i : i + count], caption=continued, label=f"{table.label}-{i // count + 1}")


def fragment(table: Table, bare: bool = False) -> str:
    """Ready for \\input: a float, or a longtable where one page will not do. `bare` gives the tabular alone."""
    table = replace(table, label=table.label or f"tab:{slug(table.name)}")
    layout = _Layout(table, breakable=not bare)
    if bare:
        return layout.tabular() + "\n"
    # With too many columns for a longtable, each page becomes a float of its own.
    parts = [_Layout(page, False) for page in _pages(table)] if layout.is_long and layout.is_crowded else [layout]
    return "\n".join([rf"{MARK} Needs \usepackage{{{PACKAGES}}}.", *map(_environment, parts)]) + "\n"


def document(title: str, stems: Iterable[str], bare: bool = False) -> str:
    """A document that inputs the fragments of these names, which lie beside it."""
    inputs = (rf"\input{{{stem}.tex}}" for stem in stems)
    # A longtable would run over any float still waiting for its place, so floats are set where they stand.
    in_place = r"\makeatletter\renewenvironment{table}[1][]{\par\bigskip\noindent\minipage{\linewidth}"
    in_place += r"\def\@captype{table}}{\endminipage\par\bigskip}\makeatother"
    lines = [
        MARK,
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        rf"\usepackage{{{PACKAGES}}}",
        in_place,
        r"\begin{document}",
        rf"\section*{{{escape(title)}}}",
        *(rf"\begin{{center}}\small{FIT}{{{line}\unskip}}\end{{center}}" if bare else line for line in inputs),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
