"""Appendix E: the targets and models of the figures."""

from ....theory.papers.encdec import matrix_sizes
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Formula
from ..stated_formula import Stated
from .stock_arguments import Entries


def entries() -> Entries:
    return [
        Stated("eq-127", FORMULAS, notes=("This is the target (127) on the 30 steps of Figure 1.",)),
        Stated(
            "eq-128",
            FORMULAS,
            notes=("This is the target (128) at whole times. The paper says only that its rank is low.",),
        ),
        Stated(
            "eq-129",
            FORMULAS,
            notes=("So the transform (44) of the target (129) is the R that it was built from.",),
        ),
        Stated(
            "eq-130",
            FORMULAS,
            notes=("R is symmetric and its modes are orthonormal, so its singular values are the |sigma_n|.",),
        ),
        Stated(
            "eq-130-slow-decay",
            FORMULAS,
            notes=(
                "By (8) the left side would tend to 0. So the targets of Figure 2 do not meet (8), for any alpha.",
                "The figure illustrates the tails, which do not need (8).",
            ),
        ),
        Stated(
            "eq-131",
            FORMULAS,
            notes=("(131) counts s back from the newest input, and (126) forward from the oldest.",),
        ),
        Stated("eq-132", FORMULAS, notes=("Here R is the difference of the two kernels.",)),
        Stated(
            "eq-133",
            FORMULAS,
            notes=("With cyclic indices the right side is 0, so the advection in (133) keeps the sum of the squares.",),
        ),
        Stated(
            "eq-134",
            FORMULAS,
            notes=("With cyclic indices the right side is 0, so the advection in (134) keeps the sum of the squares.",),
        ),
        Formula(
            "eq-135",
            matrix_sizes.nonlinear_model(),
            expect="fails",
            notes=("The sizes fit only if K = m = N. Those given for W_O, Q and P are those of their transposes.",),
        ),
    ]
