"""Appendix E: the targets and models of the figures."""

from ....theory.papers.encdec import experiments, matrix_sizes
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Formula, Reduction
from .stock_arguments import Entries


def entries() -> Entries:
    return [
        Formula(
            "eq-127",
            FORMULAS["eq-127"],
            notes=("The matrix of (127) is diagonal with these entries, so it has rank 30.",),
        ),
        Reduction(
            "eq-128",
            "At whole times the target (128) has rank exactly 2",
            "Its even terms are constant and its odd terms are multiples of cos(pi t) cos(pi s), with positive totals.",
            experiments.cosines_alternate,
        ),
        Formula(
            "eq-129",
            FORMULAS["eq-129"],
            notes=("So the transform (44) of the target (129) is the R that it was built from.",),
        ),
        Formula(
            "eq-130",
            FORMULAS["eq-130"],
            notes=("The modes are orthonormal, so (130) is a singular value decomposition.",),
        ),
        Reduction(
            "eq-130-slow-decay",
            "With beta = (alpha + 1)/c0, the targets of Figure 2 do not meet (8), for any alpha",
            "Along t = s the weighted kernel is R(u, u)/u^(2 alpha). Every term of R(u, u) is a square, and the first "
            "alone keeps that quotient above 4 sigma_1 as u tends to 0.",
            experiments.sines_decay_too_slowly,
            notes=("The figure illustrates the tails, which do not need (8).",),
        ),
        Reduction(
            "eq-131",
            f"For width 2 and {experiments.SIZE} steps, the recurrence h = W h + U x gives the sum in (131)",
            "The obligation unrolls it.",
            experiments.unrolled_recurrence,
            notes=("(131) counts s back from the newest input, and (126) forward from the oldest.",),
        ),
        Formula("eq-132", FORMULAS["eq-132"], notes=("Here R is the difference of the two kernels.",)),
        Formula(
            "eq-133",
            FORMULAS["eq-133"],
            notes=("With cyclic indices the right side is 0, so the advection in (133) keeps the sum of the squares.",),
        ),
        Formula(
            "eq-134",
            FORMULAS["eq-134"],
            notes=("With cyclic indices the right side is 0, so the advection in (134) keeps the sum of the squares.",),
        ),
        Formula(
            "eq-135",
            matrix_sizes.nonlinear_model(),
            expect="fails",
            notes=("The sizes fit only if K = m = N. Those given for W_O, Q and P are those of their transposes.",),
        ),
    ]
