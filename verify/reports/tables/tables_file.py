"""A TOML file of the user's own bounds, tabulated over a grid."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN
from fractions import Fraction

from ....numerics.certified.arb import precision
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval, UndefinedError
from ....numerics.certified.rounding import outward
from ....theory.errors import InputError, did_you_mean
from ....theory.formula.ambiguities import read_formula
from ....theory.formula.latex_printer import GREEK, latex, symbol
from ....theory.formula.reader import read_term
from ....theory.terms.claim import Claim
from ....theory.terms.relation import below
from ....theory.terms.term import Term, num, substitute, sym
from ...checks.settle import settle
from ...inputs.toml_file import Document, Entry
from ...records.settings import Settings
from .table_record import Cell, Cite, Math, Section, Table, lower, rounded, upper

MAX_POINTS = 1000
MAX_DIGITS = 30
_COLUMNS_PER_BLOCK = 6
_PROOF_SECONDS = 0.5
_KEY = r"[\w:./+-]+"
_SYMBOL_COMMANDS = GREEK | set(
    "mathrm mathbf mathcal mathbb mathfrak mathsf mathit mathtt boldsymbol text operatorname bar hat tilde widehat "  # noqa: SIM905
    "widetilde overline underline dot vec prime star ast dagger top perp infty max min sup inf dim deg log lvert rvert "
    "lVert rVert nabla partial cdot circ".split()
)


@dataclass(frozen=True)
class _Row:
    label: Cell
    formula: Term
    note: str
    upward: bool


def _narrow(term: Term, digits: int) -> Interval:
    with precision(256):
        value = enclose(term)
        if (value.hi - value.lo) * 10 ** (digits + 3) <= abs(value.hi):
            return value
    with precision(2048):
        return enclose(term)


def _value_cell(term: Term, digits: int, upward: bool) -> Cell:
    """A dash where the formula is undefined, and a question mark where it could not be enclosed."""
    try:
        value = _narrow(term, digits)
    except UndefinedError:
        return None
    if not (value.lo.is_finite() and value.hi.is_finite()):
        return Math("?")
    safely = upper if upward else lower
    # An enclosure of exactly 0.1 rounds up to 0.101, unless the kernel shows that 0.1 itself is a bound.
    nearest = "0" if value.lo < 0 < value.hi else rounded(value, digits, ROUND_HALF_EVEN)
    texts = (nearest, *outward(value, digits + 20))
    if all(len(text.partition("e")[2]) < 5 for text in texts):
        bound, low, high = map(Fraction, texts)
        if low < bound < high and _proved(term, num(bound), upward):
            return safely(bound, digits)
    return safely(value, digits)


def _proved(term: Term, bound: Term, upward: bool) -> bool:
    relation = below(term, bound) if upward else below(bound, term)
    return settle(Claim((relation,)), Settings(timeout=_PROOF_SECONDS)).result.verdict == "proved"


@dataclass(frozen=True)
class BoundsTable:
    """Read and checked. Calling it computes the values."""

    name: str
    caption: str
    label: str
    digits: int
    symbols: Mapping[str, str]
    legend: Mapping[str, str]
    grid: Mapping[str, Sequence[Term]]
    rows: Sequence[_Row]

    def __call__(self, _settings: Settings) -> Table:
        points = [dict(zip(self.grid, values, strict=True)) for values in itertools.product(*self.grid.values())]
        varying = [name for name, values in self.grid.items() if len(values) > 1] or list(self.grid)
        width = math.ceil(len(points) / math.ceil(len(points) / _COLUMNS_PER_BLOCK))
        remarks = any(row.note for row in self.rows)
        lines: list[Sequence[Cell] | Section] = []
        for block in (points[i : i + width] for i in range(0, len(points), width)):
            padding = [""] * (width - len(block))
            headings = [self._heading(point, varying) for point in block]
            lines.append(Section(["", "Bound", *headings, *padding, *(["Note"] if remarks else [])]))
            for row in self.rows:
                values = [_value_cell(substitute(row.formula, point), self.digits, row.upward) for point in block]
                lines.append([row.label, row.formula, *values, *padding, *([row.note] if remarks else [])])
        header, *body = lines
        assert isinstance(header, Section)
        return Table(self.name, self.caption, header.cells, body, self._note(varying), self.label, self.symbols)

    def _setting(self, name: str, term: Term) -> str:
        value = term.value
        is_short_decimal = (
            value is not None and value.denominator > 1 and 10**4 % value.denominator == 0 and abs(value) < 10**6
        )
        return f"{latex(sym(name), self.symbols)} = {float(value or 0) if is_short_decimal else latex(term)}"

    def _heading(self, point: Mapping[str, Term], names: Sequence[str]) -> Cell:
        values = [self._setting(name, point[name]) for name in names]
        if len(values) < 2:
            return Math(values[0]) if values else "Value"
        return Math(r"\begin{array}[b]{@{}r@{}} " + r" \cr ".join(values) + r" \end{array}")

    def _note(self, varying: Sequence[str]) -> Cell:
        fixed = [
            (Math(self._setting(name, values[0])), ". ") for name, values in self.grid.items() if name not in varying
        ]
        legend = [(sym(name), f": {meaning}. ") for name, meaning in self.legend.items()]
        directions = {row.upward for row in self.rows}
        direction = "up, and lower bounds down," if len(directions) > 1 else "up" if True in directions else "down"
        return (*fixed, *legend, f"Values are rounded {direction} to {self.digits} significant digits.")


def _subtable(entry: Entry, key: str) -> dict[str, object]:
    table = entry.values.get(key, {})
    if not isinstance(table, dict):
        raise entry.error(f"{key!r} must be a table, as in {key} = {{ n = ... }}")
    return {_variable(entry, name): value for name, value in table.items()}


def _variable(entry: Entry, text: str) -> str:
    term = read_term(text)
    if term.op != "sym":
        raise entry.error(f"{text!r} is not the name of a variable")
    return term.name


def _grid(entry: Entry) -> dict[str, list[Term]]:
    grid: dict[str, list[Term]] = {}
    for name, listed in _subtable(entry, "grid").items():
        values = listed if isinstance(listed, list) else [listed]
        grid[name] = [read_formula(str(value)) for value in values if type(value) in (int, float, str)]
        if not values or len(grid[name]) < len(values) or any(term.free or term.op == "oo" for term in grid[name]):
            raise entry.error(f'the grid of {name} must list finite numbers, as in {name} = [10, 0.5, "1/3"]')
    if math.prod(map(len, grid.values())) > MAX_POINTS:
        raise entry.error(f"the grid has more than {MAX_POINTS:,} points")
    return grid


def _key(entry: Entry, field: str, pattern: str) -> str:
    """Labels and citation keys cannot be escaped, so they are restricted."""
    text = entry.text(field, "")
    if text and not re.fullmatch(pattern, text, re.ASCII):
        raise entry.error(f"the {field} {text!r} may hold only letters, digits and : . / + - _")
    return text


def _row(entry: Entry, grid: Mapping[str, object]) -> _Row:
    entry.allow("label", "formula", "cite", "note", "round")
    formula = read_formula(entry.text("formula"), grid)
    for name in sorted(formula.free - set(grid)):
        raise entry.error(f"{formula} has the variable {name}, which is not in the grid{did_you_mean(name, grid)}")
    direction = entry.text("round", "up")
    if direction not in ("up", "down"):
        raise entry.error(f"round is 'up' (for an upper bound) or 'down' (for a lower one), not {direction!r}")
    keys = _key(entry, "cite", rf"{_KEY}(, ?{_KEY})*").replace(" ", "")
    return _Row(
        (entry.text("label", ""), Cite(keys) if keys else ""), formula, entry.text("note", ""), direction == "up"
    )


def _symbols(entry: Entry) -> tuple[dict[str, str], dict[str, str]]:
    """The variables that are given LaTeX, and those that are described in words."""
    symbols: dict[str, str] = {}
    legend: dict[str, str] = {}
    described = Entry(_subtable(entry, "symbols"), entry.location)
    for name in described.values:
        text = described.text(name).strip()
        code = symbol(text) if text in GREEK else text.removeprefix("$").removesuffix("$")
        if code == text and "\\" not in text and re.match(r"[^_^]*[A-Za-z]{3}", text):
            legend[name] = text
            continue
        skeleton = re.sub(r"\\([A-Za-z]+|[|,])", lambda m: " " if m[1] in (*_SYMBOL_COMMANDS, "|", ",") else "\\", code)
        while "{" in skeleton and skeleton != (skeleton := re.sub(r"\{([^{}]*)\}", r"(\1)", skeleton)):
            pass
        if not re.fullmatch(r"[\w ^'*|(),.+/-]+", skeleton, re.ASCII) or "^^" in code:
            raise entry.error(
                f"the symbol {text!r} for {name} must be plain LaTeX for a letter, such as '\\varepsilon_0'"
            )
        symbols[name] = code
    return symbols, legend


def _table(entry: Entry) -> BoundsTable:
    entry.allow("name", "caption", "label", "digits", "symbols", "grid", "rows")
    digits, rows = entry.values.get("digits", 3), entry.values.get("rows")
    if type(digits) is not int or not 1 <= digits <= MAX_DIGITS:
        raise entry.error(f"digits must be a whole number from 1 to {MAX_DIGITS}")
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) for row in rows):
        raise entry.error('rows must list at least one row, as in rows = [{ label = "Ours", formula = "1/n" }]')
    name, grid = entry.text("name"), _grid(entry)
    parsed = [_row(Entry(row, entry.location), grid) for row in rows]
    return BoundsTable(
        name, entry.text("caption", name), _key(entry, "label", _KEY), digits, *_symbols(entry), grid, parsed
    )


def read_tables(document: Document) -> list[BoundsTable]:
    tables = []
    for entry in document.entries("table"):
        try:
            tables.append(_table(entry))
        except InputError as error:
            raise error.at(entry.location) from None
    return tables
