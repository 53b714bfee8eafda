"""Appendices D.1 and D.2: the POD operator, Eckart-Young tails, and how singular values move."""

from ....theory.papers.encdec import pod
from ....theory.papers.encdec.notation import sp
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Cited, Reduction, Sampled
from ..stated_formula import Stated
from . import extremal, measures, strategies, theorem_measures
from .stock_arguments import LATE_TAIL, TORCH, Entries

_LESS_DISTANCE = {"nine tenths of the distance is enough": pod.perturbation(sp.Rational(9, 10))}
_NO_GAMMA = "gamma is dropped"
_EIGENSYSTEM = (
    "The hypotheses say that R is bounded, and that phi and lambda are the eigenfunctions and eigenvalues of (71), "
    "which is asked only of bounded functions. If there are finitely many, the list goes on with any orthonormal "
    "functions of eigenvalue 0."
)
_ALMOST_EVERYWHERE = "An equation holds almost everywhere if the size of its gap has the integral 0."
_DERIVATIVES = (
    "The polynomial is the case k = 0 of the sum that is differentiated, and so case k is its k-th derivative."
)
_STEP_KERNEL = "R is the step kernel, and G[i, j] its value on a cell. The cell {0} has length 0."


def _operator() -> Entries:
    return [
        Stated("eq-64", FORMULAS, notes=("So the integral operator of R has norm at most the L2 norm of R.",)),
        Stated("eq-65", FORMULAS),
        Cited("eq-66", "An integral operator with a square-integrable kernel is compact", source="Hilbert and Schmidt"),
        Stated("eq-68", FORMULAS),
        Stated("eq-69", FORMULAS),
        Stated(
            "prop-d.1",
            FORMULAS,
            notes=(
                "In turn: linear, bounded, compact, self-adjoint and non-negative. Compactness is shown in the "
                "stronger form that the operator is of Hilbert and Schmidt's class: the squared norms of the images "
                "of any orthonormal functions have a bounded sum.",
            ),
        ),
        Cited(
            "eq-70",
            "A compact self-adjoint operator has an orthonormal basis of eigenfunctions",
            source="Hilbert and Schmidt",
        ),
        Stated("eq-72", FORMULAS),
        Stated("eq-117", FORMULAS),
        Stated("eq-74", FORMULAS),
        Stated("eq-75", FORMULAS),
        Stated("eq-76", FORMULAS, notes=("So the image of psi is 0 almost everywhere.",)),
    ]


def _tails() -> Entries:
    return [
        Stated("eq-77", FORMULAS, notes=(_EIGENSYSTEM, _ALMOST_EVERYWHERE)),
        Stated("eq-78", FORMULAS, notes=(_EIGENSYSTEM, _ALMOST_EVERYWHERE)),
        Stated("eq-81", FORMULAS),
        Stated("thm-d.1", FORMULAS, notes=(_EIGENSYSTEM,)),
        Sampled(
            "eq-83",
            "The same for polynomial kernels, whose singular values are prescribed",
            strategies.spectrum_cases,
            Bound(pod.truncation_error(), theorem_measures.polynomial_truncation),
            instances=40,
            spoiled={LATE_TAIL: pod.truncation_error(pod.later_tail)},
        ),
    ]


def _polynomials() -> Entries:
    return [
        Stated("eq-84", FORMULAS, notes=(_DERIVATIVES,)),
        Stated("eq-85", FORMULAS, notes=(_DERIVATIVES,)),
        Stated("eq-86", FORMULAS, notes=(_DERIVATIVES,)),
        Stated("eq-87", FORMULAS, notes=(_DERIVATIVES,)),
        Stated(
            "eq-88",
            FORMULAS,
            notes=("Here D is a derivative of the polynomial R at a point, and (87) bounds both.",),
        ),
        Stated(
            "eq-89",
            FORMULAS,
            notes=(
                _DERIVATIVES,
                "A is the image of the eigenfunction phi. The eigenvalue is that of the polynomial kernel; the scan "
                "may have lost its tilde.",
            ),
        ),
        Stated(
            "lem-d.1",
            FORMULAS,
            notes=("That is, at most m orthonormal eigenfunctions have an eigenvalue that is not 0.",),
        ),
    ]


def _perturbation() -> Entries:
    return [
        Cited("thm-d.2", "The eigenvalues of a compact self-adjoint operator obey the min-max principle"),
        Reduction(
            "eq-92",
            "The k-th eigenvalue is the largest, over subspaces of dimension k, of the least squared norm of "
            "R phi on their unit spheres",
            "Apply Theorem D.2 to the POD operator, whose quadratic form is (69).",
            [FORMULAS["eq-69"]],
            rests_on=("thm-d.2", "prop-d.1", "eq-69"),
        ),
        Stated(
            "eq-93",
            FORMULAS,
            rests_on=("eq-92",),
            notes=(
                "Here s is a subspace, and phi[s, t] runs over its unit sphere. By (92), the two suprema are the k-th "
                "singular values of R and Q. With the two kernels exchanged, this is (94).",
            ),
        ),
        Sampled(
            "lem-d.2",
            "The k-th singular values of two kernels differ by at most their L2 distance",
            strategies.perturbation_cases,
            Bound(pod.perturbation(), measures.perturbation),
            examples=[extremal.rescaled()],
            spoiled=_LESS_DISTANCE,
            rests_on=("eq-92", "eq-93"),
            preload=TORCH,
        ),
        Sampled(
            "eq-95",
            "The singular values of R and of its projection on degree m differ by at most their L2 distance, which is "
            "at most sqrt(2) C(alpha) gamma/((alpha + 1)^2 m^alpha)",
            strategies.approximation_cases,
            Bound(pod.polynomial_gap(), measures.projection_rate),
            instances=24,
            examples=[extremal.poorly_resolved()],
            spoiled={_NO_GAMMA: pod.polynomial_gap(1)},
            rests_on=("lem-d.2", "constant-value"),
            preload=TORCH,
        ),
        Sampled(
            "eq-121",
            "The singular values of an approximation are within its L2 error of those of R",
            strategies.approximation_cases,
            Bound(pod.perturbation(), measures.projection_gap),
            instances=20,
            examples=[extremal.poorly_resolved()],
            spoiled=_LESS_DISTANCE,
            rests_on=("lem-d.2",),
            preload=TORCH,
        ),
    ]


def _grid() -> Entries:
    return [
        Stated("eq-122", FORMULAS, notes=(_STEP_KERNEL,)),
        Stated(
            "eq-123",
            FORMULAS,
            notes=(
                _STEP_KERNEL,
                "The right side is entry k of the grid matrix's transpose times itself times V.",
            ),
        ),
        Stated(
            "eq-124",
            FORMULAS,
            notes=(
                _STEP_KERNEL,
                "U and V are singular vectors of the grid matrix G/n.",
            ),
        ),
        Stated("eq-125", FORMULAS, notes=("By (46), M may be C(alpha) gamma.",)),
        Sampled(
            "eq-125-targets",
            "The singular values of the n by n grid matrix are within 2 C(alpha) gamma/n of those of R",
            strategies.approximation_cases,
            Bound(pod.grid_gap(), measures.grid_gap),
            instances=20,
            examples=[extremal.poorly_resolved()],
            spoiled={_NO_GAMMA: pod.grid_gap(1)},
            rests_on=("eq-121", "eq-122", "eq-123", "eq-124", "eq-125"),
            preload=TORCH,
        ),
    ]


def entries() -> Entries:
    return [*_operator(), *_tails(), *_polynomials(), *_perturbation(), *_grid()]
