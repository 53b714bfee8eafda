"""Tables of certified measurements: the bound beside the error, and the Eckart-Young tails."""

from fractions import Fraction

from ....numerics.certified.arb import precision
from ....numerics.certified.interval import Interval
from ....numerics.certified.interval_functions import sqrt
from ....numerics.papers.encdec.gamma import gamma
from ....numerics.papers.encdec.l1 import model_error
from ....numerics.papers.encdec.model import build_model
from ....numerics.papers.encdec.model_bound import error_bound
from ....numerics.papers.encdec.spectrum import spectrum
from ....numerics.papers.encdec.target import Target, term_of
from ....theory.papers.encdec.repaired_bounds import width_bound
from ....theory.terms.term import num, sym
from ...records.settings import Settings
from ...reports.tables.table_record import Cell, Math, Section, Table, enclosure, lower, upper
from .pole_table import poles

GAUSSIAN, QUOTIENT, CUBE = "exp(-(t + s)^2/2)/sqrt(2*pi)", "exp(-2*(t + s))/(1 + t + s)", "exp(-2*(t + s))*abs(t - s)^3"
_SETTINGS = {
    GAUSSIAN: [(1, Fraction(1)), (2, Fraction(1)), (2, Fraction(2)), (3, Fraction(2))],
    QUOTIENT: [(1, Fraction(1)), (2, Fraction(1)), (2, Fraction(3, 2))],
    CUBE: [(2, Fraction(1))],
}
_WIDTHS = (4, 8, 16)
_RANKS, _FULL_WIDTH = range(1, 7), 32


def _width_rows(rho: str, alpha: int, beta: Fraction) -> list[list[Cell]]:
    target = Target.of([rho], alpha, beta)
    least, values, rows = gamma(target), spectrum(target, digits=2), []
    for width in _WIDTHS:
        model = build_model(target, width, width, width)
        error, bound = model_error(target, model), error_bound(target.alpha, target.beta, least, values, model)
        setting = [alpha, num(beta), upper(least)] if width == _WIDTHS[0] else [""] * 3
        rows.append([*setting, width, enclosure(error, 2), upper(bound), upper(error / bound, 2)])
    return rows


def widths(_settings: Settings) -> Table:
    rows: list[list[Cell] | Section] = []
    for rho, settings in _SETTINGS.items():
        rows.append(Section([(Math(r"\rho ="), " ", term_of(rho))]))
        rows += [row for setting in settings for row in _width_rows(rho, *setting)]
    statement = width_bound(*map(sym, ("alpha", "beta", "gamma", "m_E", "m_D")))
    return Table(
        "encdec.widths",
        "The repaired bound of Theorem 4.2 beside the certified error of the model",
        [Math(r"\alpha"), Math(r"\beta"), Math(r"\gamma"), "width", "error", "bound", "error / bound"],
        rows,
        note=(
            "The bound is ",
            statement,
            ". Both widths and the rank are equal. The error is the ",
            Math("L^1"),
            " norm.",
        ),
    )


def _rank_rows(rho: str, alpha: int, beta: Fraction) -> list[list[Cell]]:
    target = Target.of([rho], alpha, beta)
    values, rows = spectrum(target, digits=9), []
    for rank in _RANKS:
        error = model_error(target, build_model(target, _FULL_WIDTH, _FULL_WIDTH, rank))
        with precision(64):
            floor = sqrt(values.tail(rank))
            share = error / (floor * Interval.of(target.c0**2))
        rows.append([rank, enclosure(values.values[rank - 1]), lower(floor), enclosure(error, 2), upper(share, 2)])
    return rows


def tails(_settings: Settings) -> Table:
    rows: list[list[Cell] | Section] = []
    for rho, alpha in ((GAUSSIAN, 2), (QUOTIENT, 1), (CUBE, 2)):
        rows.append(Section([(Math(r"\rho ="), " ", term_of(rho), ", ", Math(rf"\alpha = {alpha},\ \beta = 1"))]))
        rows += _rank_rows(rho, alpha, Fraction(1))
    return Table(
        "encdec.tails",
        "Eckart-Young tails by rank, beside the certified error of the model",
        [Math("N"), Math(r"\sigma_N"), ("tail ", Math("T_N")), "error", Math(r"\text{error} / (c_0^2 T_N)")],
        rows,
        note=(
            Math(r"T_N = (\sum_{n > N} \sigma_n^2)^{1/2}"),
            " is the least ",
            Math("L^2"),
            " distance from R of (44) to a kernel of rank N. The error is the ",
            Math("L^1"),
            f" norm for the model of width {_FULL_WIDTH}. As the width grows, the repaired Theorem 4.3 bounds the last "
            "column by 1.",
        ),
    )


TABLES = {"encdec.widths": widths, "encdec.tails": tails, "encdec.poles": poles}
