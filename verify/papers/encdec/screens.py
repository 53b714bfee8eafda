"""The families of targets that `--effort thorough` screens in torch."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ....numerics.papers.encdec.families.mixture import LOWER, UPPER, nearest_mixture
from ....numerics.search.floats import torch_function
from ....theory.terms.claim import Claim
from ....theory.terms.term import Term, substitute
from ...checks.kinds import Screen
from .strategies import Case

_PRODUCTS = 2


def _ratio(bound: Term, alpha: int, width: int, rank: int, rows: Any) -> Any:
    from ....numerics.papers.encdec.families.batch import SCREENING_NODES, Estimates

    estimates = Estimates(rows.unflatten(1, (_PRODUCTS, -1)), alpha, width, max(SCREENING_NODES, 3 * width))
    values = {"gamma": estimates.gamma()}
    if "tail" in bound.free:
        values["tail"] = estimates.singular_values()[:, rank:width].square().sum(1)
    return estimates.error(width, width, rank) / torch_function(bound, device=rows.device)(values)[0]


def _case(alpha: int, width: int, rank: int, row: Sequence[float]) -> Case:
    return {"rho": nearest_mixture(row, alpha), "m_E": width, "m_D": width, "N": rank}


def screen(theorem: Claim, alpha: int, width: int, rank: int) -> Screen:
    """One channel with beta = 1, since the repaired bounds do not change with the time scale."""
    sizes = {"alpha": alpha, "beta": 1, "d": 1, "m_E": width, "m_D": width}
    bound = substitute(theorem.statement[0].rhs, sizes)
    ratio, case = partial(_ratio, bound, alpha, width, rank), partial(_case, alpha, width, rank)
    return Screen(LOWER * _PRODUCTS, UPPER * _PRODUCTS, ratio, case)
