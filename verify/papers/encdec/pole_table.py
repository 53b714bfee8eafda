"""Certified error against width, for the paper's poles and adapted ones, beside the Eckart-Young floor."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from ....numerics.certified.arb import precision
from ....numerics.certified.interval import Interval
from ....numerics.certified.interval_functions import sqrt
from ....numerics.papers.encdec.l1 import model_error, norm
from ....numerics.papers.encdec.model import build_model
from ....numerics.papers.encdec.rectangles import BOUND_BITS
from ....numerics.papers.encdec.spectrum import spectrum
from ....numerics.papers.encdec.target import Target, term_of
from ...records.settings import Settings
from ...reports.tables.table_record import Cell, Math, Section, Table, enclosure, lower

ALPHA, BETA = 2, Fraction(3, 4)
# Two kernels of t + s, whose singular values fall quickly, and one whose rank is the obstacle.
TARGETS = ("exp(-t - s)/(1 + t + s)", "exp(-(t + s)^2/2)", "exp(-t - s - (t - s)^2)")
_WIDTHS = (4, 8, 12)
_DIGITS, _SPARE_VALUES = 18, 2


class Errors(NamedTuple):
    """`floor` is the least value, at this rank, of c0^2 times the L^2 distance from R, which bounds the L^1 error."""

    width: int
    paper: Interval
    adapted: Interval
    floor: Interval


def errors_by_width(rho: str, widths: Sequence[int]) -> list[Errors]:
    from ....numerics.papers.encdec.adapted.selection import Selection

    target = Target.of([rho], ALPHA, BETA)
    selection, values = (
        Selection(target, norm(target, rtol=0.1)),
        spectrum(target, _DIGITS, max(widths) + _SPARE_VALUES),
    )
    with precision(BOUND_BITS):
        floors = [sqrt(values.tail(width)) * Interval.of(target.c0**2) for width in widths]
    return [
        Errors(m, model_error(target, build_model(target, m, m, m)), selection.at_sizes((m, m, m))[1], floor)
        for m, floor in zip(widths, floors, strict=True)
    ]


def poles(_settings: Settings) -> Table:
    rows: list[list[Cell] | Section] = []
    for rho in TARGETS:
        rows.append(Section([(Math(r"\rho ="), " ", term_of(rho))]))
        for row in errors_by_width(rho, _WIDTHS):
            gain = lower(row.paper / row.adapted, 2)
            rows.append([row.width, enclosure(row.paper, 2), enclosure(row.adapted, 2), gain, lower(row.floor, 2)])
    return Table(
        "encdec.poles",
        "The certified error with the paper's poles and with adapted ones, beside the Eckart-Young floor",
        ["width", "paper's poles", "adapted poles", "gain", "floor"],
        rows,
        note=(
            "Both widths and the rank are ",
            Math("m"),
            ", with ",
            Math(rf"\alpha = {ALPHA},\ \beta = {BETA}"),
            ". The errors are ",
            Math("L^1"),
            " norms. The floor is ",
            Math(r"c_0^2 (\sum_{n > m} \sigma_n^2)^{1/2}"),
            ": no model of that rank comes closer in the weighted ",
            Math("L^2"),
            " norm by which Theorem 4.3 bounds the error. The error itself may lie below it.",
        ),
    )
