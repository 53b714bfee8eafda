"""The paper's tables. Each builder imports torch only when it runs."""

from fractions import Fraction
from functools import partial
from typing import Any

from sympy import Integer

from ....numerics.search.device_owner import on_device
from ....theory.papers.rademacher import error_bounds
from ...records.settings import Settings
from ...reports.tables.table_record import Cell, Math, Section, Table, about, enclosure, upper

_SYMBOLS = {"mass": r"\|\lambda\|", "R": r"\mathcal{R}_n", "trace": r"\operatorname{Tr}"}
_START = (Fraction(1), Fraction(-1, 2))
_CONTROL_DRAWS = 20
_EFFORT = 0.1


def vector_bound(settings: Settings) -> Table:
    return on_device(partial(_vector_bound, settings.seed), settings.device)


def _vector_bound(seed: int, device: Any) -> Table:
    from ....numerics.papers.rademacher.plane_waves import measured

    rows: list[list[Cell] | Section] = []
    for k in (1, 8, 64):
        if rows:
            rows.append(Section())
        for n in (16, 64, 256):
            found = measured(k, n, _EFFORT, seed, device)
            errors = [upper(found.bound), upper(found.iid_bound), about(found.iid_mean), upper(found.error)]
            counts = [found.shared.reals, found.shared.bits, found.separate.reals, found.separate.bits]
            rows.append([k, n, enclosure(found.complexity, 2), *errors, *counts])
    return Table(
        "rademacher.vector",
        "The bound (4.18) of Theorem 4.7 against measured errors, with parameter counts",
        [Math("k"), Math("n"), Math(r"\mathcal{R}_n"), "(4.18)", "i.i.d. bound", "i.i.d. mean", "optimised"]
        + ["shared reals", "shared bits", "separate reals", "separate bits"],
        rows,
        note=(
            "A Gaussian of width 0.2 on the unit square, with density 1 and plane waves as weights. The complexity "
            "and both bounds hold with 99.9% confidence. The optimised error is certified over the whole square. "
            "The bound (4.18) is ",
            error_bounds.SHARED_BOUND,
            ", and the i.i.d. bound is ",
            error_bounds.IID_BOUND,
            ". Separate nodes are counted by (4.3), for an error equal to (4.18), with each component's own norm.",
        ),
        symbols=_SYMBOLS,
    )


def lost_values(settings: Settings) -> Table:
    from ....numerics.papers.rademacher import linear_quadratic
    from .continuous import approximate_gains, policy_error

    rows: list[list[Cell]] = []
    for n in (2, 4, 16, 64, 256):
        drawn = [approximate_gains("iid", n, settings.seed + 10 * draw) for draw in range(_CONTROL_DRAWS)]
        best = approximate_gains("best", n, settings.seed)
        means = [sum(map(policy_error, drawn)), sum(linear_quadratic.lost_value(gains, _START) for gains in drawn)]
        rows.append(
            [n, *(about(Fraction(total) / len(drawn)) for total in means)]
            + [upper(policy_error(best)), upper(linear_quadratic.lost_value(best, _START))]
        )
    return Table(
        "rademacher.control",
        "Value lost in a three-stage linear-quadratic problem, when each policy's two components share their nodes",
        [Math("n"), "i.i.d. policy error", "i.i.d. lost value", "optimised policy error", "optimised lost value"],
        rows,
        note=(
            "From ",
            Math("x_0 = (1, -1/2)"),
            ", where the optimal value is ",
            about(linear_quadratic.optimal_value(_START), 10),
            f". Runs are in exact arithmetic, and the i.i.d. columns are means of {_CONTROL_DRAWS} draws.",
        ),
    )


def constant_rows() -> list[list[Cell]]:
    """Where, the constant, its explicit value, the best known lower bound, and what attains that."""
    c, dip = Math("C"), "one node, and a kernel with a narrow dip"
    return [
        ["Theorem 3.1", c, Integer(1), None, "none known"],
        ["Theorem 4.1", c, error_bounds.SCALAR_CONSTANT, Integer(1), dip],
        ["Theorem 4.5", c, error_bounds.SHARP, error_bounds.SHARP, "functions that are free on a small block"],
        ["Theorem 4.7", c, error_bounds.SHARP, Integer(1), dip],
        ["Theorem 4.7 without ln k (ours)", c, error_bounds.UNIFORM_CONSTANT, Integer(2), dip],
        ["Proposition 5.1", c, Integer(1), Integer(1), "one node, and a constant kernel"],
    ]


TABLES = {"rademacher.vector": vector_bound, "rademacher.control": lost_values}
