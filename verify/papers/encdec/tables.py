"""The parameter regimes of appendix D.3, and the explicit constants of both papers."""

import math
from fractions import Fraction
from functools import partial

from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval
from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.encdec import rates, regimes, repaired_bounds, transform
from ....theory.papers.encdec.notation import alpha, m, r, reals, sp
from ...checks.kinds import Bound
from ...checks.kinds.screens import worst_instances
from ...records.settings import Settings
from ...reports.tables.table_record import Cell, Math, Section, Table, lower, upper
from .. import paper
from . import extremal, measures, screened_families, theorem_measures

_ALPHAS, _SCREENED = (1, 2, 3), 3000


def _exact(expression: repaired_bounds.Expression) -> Interval:
    return enclose(from_sympy(expression))


def regimes_table(_settings: Settings) -> Table:
    rank, power_rank = reals("N_0", positive=True), m**regimes.RANK_ORDER
    rows: list[list[Cell] | Section] = [
        ["any, at full rank", None, m**regimes.FULL_RANK_ORDER, None, "sec-d.3-full-rank"],
        [Math("n^{-r}"), power_rank, m ** (1 + regimes.RANK_ORDER), r > regimes.CRITICAL_RATE, "sec-d.3-fast-decay"],
        [Math(r"e^{-\omega n}"), regimes.LOG_RANK, m * regimes.LOG_RANK, alpha >= 2, "sec-d.3-log-rank"],
        [("0 after ", rank), rank, m * rank, alpha >= 2, "sec-d.3-finite-rank"],
        Section([alpha, ("Critical ", r), ("Power of ", m, " at full rank"), ("... at twice that ", r), ""]),
    ]
    for value in range(2, 7):
        critical = regimes.CRITICAL_RATE.subs(alpha, value)
        low_rank = (1 + regimes.RANK_ORDER).subs({alpha: value, r: 2 * critical})
        full_rank = regimes.FULL_RANK_ORDER.subs(alpha, value)
        rows.append([value, *(upper(Fraction(str(x)), 4) for x in (critical, full_rank, low_rank)), ""])
    return Table(
        "encdec.regimes",
        ("Parameters for the accuracy ", regimes.ACCURACY, ", by the decay of the eigenvalues (appendix D.3)."),
        [("Eigenvalues ", Math(r"\lambda_n")), "Coding size", "Parameters", "Fewer than at full rank if", "Claim"],
        rows,
        "Sizes and counts are up to constant factors, and count the entries of P and Q, as the paper does.",
    )


def _reached(bound: Bound, case: dict[str, object], constant: Interval) -> Interval:
    """What the constant would be if this case attained the bound."""
    (measurement,) = bound(case)
    return constant * measurement.value / measurement.bound


def _screened(settings: Settings, order: int) -> dict[str, object]:
    width = 2 * order + 4
    family = screened_families.model_screen(
        rates.repaired_width_theorem(), screened_families.Family(order, width, width, width, waves=2)
    )
    return worst_instances([family], _SCREENED, settings, math.inf)[0][0]


def _own_constants(settings: Settings) -> list[list[Cell] | Section]:
    width = Bound(rates.repaired_width_theorem(), theorem_measures.full_rank_error)
    slope = Bound(transform.derivative_bound(), measures.derivative_size)
    rows: list[list[Cell] | Section] = []
    screened = partial(_screened, settings)
    for where, formula, bound, cases, attained in (
        ("Theorem 4.2, repaired", repaired_bounds.constant(alpha), width, screened, "the worst screened target"),
        ("(46)", transform.DERIVATIVE_CONSTANT, slope, extremal.steep_start, "a derivative at the origin"),
    ):
        rows.append([where, formula, "", "", ""])
        for value in _ALPHAS:
            constant = _exact(formula.subs(alpha, value))
            rows.append(
                ["", sp.Eq(alpha, value), upper(constant), lower(_reached(bound, cases(value), constant)), attained]
            )
    return rows


def constants_table(settings: Settings) -> Table:
    return Table(
        "constants",
        "The explicit constants, and the best lower bounds known here.",
        ["Where", "Constant", "Value", "At least", "Reached by"],
        [
            Section(["Li, Jiang and Li"]),
            *_own_constants(settings),
            Section(["Gnecco and Sanguineti"]),
            *paper("rademacher").constant_rows(),
        ],
        "Values are rounded up and lower bounds down. For Theorem 4.2 the lower bound is on the constant of the "
        "projection model; another model may do better.",
    )


TABLES = {"encdec.regimes": regimes_table, "constants": constants_table}
