"""The table record. A `str` is always text, and is escaped; formulas and numbers have types of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

from ....numerics.certified.interval import Interval
from ....numerics.certified.rounding import outward
from ....theory.terms.claim import AnyClaim
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term
from ...records.making import Display

if TYPE_CHECKING:
    from sympy import Basic

Value = Interval | Fraction | float | int
_GUARD_DIGITS = 10  # So that rounding outward first does not move the nearest value.


@dataclass(frozen=True)
class Math:
    """LaTeX for mathematics, without the dollars. It is written as it is, so it must not come from a user's text."""

    latex: str


@dataclass(frozen=True)
class Number:
    """Made by `upper`, `lower` and `about`."""

    latex: str


@dataclass(frozen=True)
class Cite:
    keys: str


# A tuple is its parts side by side, as in ("at ", x, " only"). None is a dash.
Cell: TypeAlias = "str | int | None | Math | Number | Cite | Term | Relation | AnyClaim | Basic | tuple[Cell, ...]"
CONTINUED: tuple[()] = ()  # As a row's first cell: the row continues the one above, and stays on its page.


@dataclass(frozen=True)
class Section:
    """A rule, and then a heading: either one cell across the table, or a new header for each column."""

    cells: Sequence[Cell] = ()
    symbols: Mapping[str, str] = field(default_factory=dict)  # Beside the table's, up to the next section.


@dataclass(frozen=True)
class Table(Display):
    """Columns of numbers are aligned right. Widths and page breaks are worked out from the content."""

    name: str  # Of its file, and by default of its label.
    caption: Cell
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell] | Section]
    note: Cell = ""  # Set beneath the table.
    label: str = ""
    symbols: Mapping[str, str] = field(default_factory=dict)  # The LaTeX for variables, where the default will not do.
    widths: Sequence[float] = ()  # Of the columns, in proportion, where those that are worked out will not do.


def rounded(value: Value, digits: int, mode: str) -> str:
    """Decimal text for the end of `value` that `mode` rounds away from it."""
    if isinstance(value, Interval):
        low, high = outward(value, digits + _GUARD_DIGITS if mode == ROUND_HALF_EVEN else digits)
        text = low if mode == ROUND_FLOOR else high
        mantissa, _, exponent = text.partition("e")
        if "inf" in text or len(exponent) > 5:  # Past the range of `Decimal`.
            return text if mode != ROUND_HALF_EVEN or not exponent else f"{float(mantissa):.{digits}g}e{exponent}"
        value = Fraction(text)
    context = Context(prec=digits, rounding=mode)
    if isinstance(value, float):
        decimal = context.create_decimal_from_float(value)
    else:
        decimal = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    if not decimal.is_finite() or not decimal:
        return f"{float(decimal) + 0:g}"
    if decimal == value and decimal == int(decimal) and abs(decimal) < 10**6:
        return str(int(decimal))
    if -4 < decimal.adjusted() < max(digits, 4):
        return f"{decimal:.{max(0, digits - 1 - decimal.adjusted())}f}"
    return f"{decimal:.{digits - 1}e}"


def _set(text: str) -> Number:
    mantissa, _, exponent = text.partition("e")
    mantissa = mantissa.replace("inf", r"\infty").replace("nan", r"\text{--}")
    return Number(rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa)


def upper(value: Value, digits: int = 3) -> Number:
    """At or above the value: for an upper bound, or an error."""
    return _set(rounded(value, digits, ROUND_CEILING))


def lower(value: Value, digits: int = 3) -> Number:
    """At or below the value: for a lower bound."""
    return _set(rounded(value, digits, ROUND_FLOOR))


def about(value: Value, digits: int = 3) -> Number:
    """To the nearest: for a measurement that no verdict rests on."""
    return _set(rounded(value, digits, ROUND_HALF_EVEN))


def enclosure(value: Value, digits: int = 3) -> Number:
    """Both ends, rounded outward."""
    return Number(rf"[{lower(value, digits).latex},\ {upper(value, digits).latex}]")
