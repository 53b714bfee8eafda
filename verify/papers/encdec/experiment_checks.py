"""Appendix E: the targets and models of the figures."""

from ....theory.papers.encdec import experiments, matrix_sizes, pod
from ...checks.kinds import Formula, Reduction
from .stock_arguments import Entries

_TELESCOPES = (
    "The obligation writes one variable's share with a difference of neighbours, which cancels round the cycle."
)


def entries() -> Entries:
    return [
        Reduction(
            "eq-127",
            f"The target (127) has rank {experiments.PATH_LENGTH}",
            "Its matrix is diagonal, and the obligation is the square of its determinant.",
            experiments.diagonal_is_nonzero,
        ),
        Reduction(
            "eq-128",
            "At whole times the target (128) has rank exactly 2",
            "Its even terms are constant and its odd terms are multiples of cos(pi t) cos(pi s), with positive totals.",
            experiments.cosines_alternate,
        ),
        Reduction(
            "eq-129",
            "The transform (44) of the target (129) is the R that it was built from",
            "The obligations give the value, and the point at which R is taken.",
            experiments.prescribed_transform,
        ),
        Reduction(
            "eq-130",
            "With the modes sqrt(2) sin(n pi u), the numbers sigma_n in (130) are the singular values of R",
            "The obligations say that the modes are orthonormal.",
            experiments.sines_are_orthonormal,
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
        Reduction(
            "eq-132",
            "On the unit square the L1 norm is at most the L2 norm",
            "Integrate the obligation, with the L2 norm for epsilon.",
            pod.mean_below_root_mean_square,
        ),
        Reduction(
            "eq-133",
            "For all K, the advection in (133) keeps the sum of the y_k^2",
            _TELESCOPES,
            experiments.output_energy,
        ),
        Reduction(
            "eq-134",
            "For all J, the advection in (134) keeps the sum of the z_jk^2",
            _TELESCOPES,
            experiments.hidden_energy,
        ),
        Formula(
            "eq-135",
            matrix_sizes.nonlinear_model(transposed=True),
            expect="fails",
            notes=("A slip of notation: the sizes given for W_O, Q and P are those of their transposes.",),
        ),
        Formula("eq-135.corrected", matrix_sizes.nonlinear_model(transposed=False)),
    ]
