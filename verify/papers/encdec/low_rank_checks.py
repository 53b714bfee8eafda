"""Appendices D.1 and D.2: the POD operator, Eckart-Young tails, and how singular values move."""

from ....theory.papers.encdec import pod
from ...checks.kinds import Bound, Cited, Formula, Reduction, Sampled
from . import extremal, measures, strategies, theorem_measures
from .stock_arguments import IN_A_PLANE, LATE_TAIL, TORCH, Entries

_IN_COORDINATES = (
    "Both sides are continuous and multilinear in R, R, phi and psi, and products f(u) g(v) span a dense set of "
    "kernels. So each factor may be taken from an orthonormal basis. An integral pairs two of them, and is 0 unless "
    "they agree; so a term that is not 0 has at most two functions of each variable, and is a term of the obligation."
)
_LESS_DISTANCE = {"nine tenths of the distance is enough": pod.perturbation(pod.sp.Rational(9, 10))}
_NO_GAMMA = "gamma is dropped"


def _operator() -> Entries:
    return [
        Reduction(
            "eq-64",
            "The integral operator of R has norm at most the L2 norm of R",
            "Apply Cauchy-Schwarz for each u, and integrate. " + IN_A_PLANE,
            pod.cauchy_schwarz,
        ),
        Reduction(
            "eq-65",
            "The POD operator has norm at most the squared L2 norm of R",
            "Apply (64) to R and to its transpose.",
            pod.bounded_twice,
            rests_on=("eq-64",),
        ),
        Cited("eq-66", "An integral operator with a square-integrable kernel is compact", source="Hilbert and Schmidt"),
        Reduction("eq-68", "The POD operator is self-adjoint", _IN_COORDINATES, pod.self_adjoint, rests_on=("eq-65",)),
        Reduction("eq-69", "<K phi, phi> is the squared norm of R phi", _IN_COORDINATES, pod.quadratic_form),
        Reduction(
            "prop-d.1",
            "The POD operator is linear, bounded, compact, self-adjoint and non-negative",
            "It is a compact linear operator after a bounded one, and its quadratic form is a square.",
            pod.operator_is_nonnegative,
            rests_on=("eq-65", "eq-66", "eq-68", "eq-69"),
        ),
        Cited(
            "eq-70",
            "A compact self-adjoint operator has an orthonormal basis of eigenfunctions",
            source="Hilbert and Schmidt",
        ),
        Formula("eq-72", pod.eigenvalue_is_nonnegative(), rests_on=("eq-69",)),
        Reduction("eq-117", "The POD operator has the kernel (116)", _IN_COORDINATES, pod.operator_kernel),
    ]


def _tails() -> Entries:
    return [
        Reduction(
            "eq-78",
            "Removing a unit mode lowers the squared norm by the square of its coefficient",
            IN_A_PLANE,
            pod.removing_a_mode,
        ),
        Reduction(
            "eq-81",
            "The eigenvalues add up to at most the squared L2 norm of R",
            "Remove the modes one at a time: each takes at most what is left. " + IN_A_PLANE,
            pod.bessel_step,
            rests_on=("eq-69", "eq-78"),
        ),
        Sampled(
            "eq-83",
            "The same for polynomial kernels, whose singular values are prescribed",
            strategies.spectrum_cases,
            Bound(pod.truncation_error(), theorem_measures.polynomial_truncation),
            instances=40,
            spoiled={LATE_TAIL: pod.truncation_error(pod.later_tail)},
        ),
        Reduction(
            "eq-84",
            "For all degrees, the derivatives of a polynomial on the square are bounded as in (84) and (87)",
            "Differentiate one monomial, by induction on the order, and bound its powers by 1.",
            pod.monomial_derivatives,
        ),
        Reduction(
            "lem-d.1",
            "For all m, the POD operator of a polynomial (55) has rank at most m, and its modes are such polynomials",
            "R phi is a combination of powers u^k. The obligation sends each, through each monomial of R, to a "
            "multiple of v^n with 1 <= n <= m. So the range, which holds the eigenfunctions, is in the span of those "
            "m powers.",
            pod.range_is_polynomial,
        ),
    ]


def _perturbation() -> Entries:
    return [
        Cited("thm-d.2", "The eigenvalues of a compact self-adjoint operator obey the min-max principle"),
        Reduction(
            "eq-93",
            "The norm of R_1 phi is at most that of R_2 phi plus the L2 distance of the kernels, for phi of norm 1",
            "The obligation is the triangle inequality, and (64) bounds the norm of (R_1 - R_2) phi.",
            pod.norm_triangle,
            rests_on=("eq-64",),
        ),
        Sampled(
            "lem-d.2",
            "The k-th singular values of two kernels differ by at most their L2 distance",
            strategies.perturbation_cases,
            Bound(pod.perturbation(), measures.perturbation),
            examples=[extremal.rescaled()],
            spoiled=_LESS_DISTANCE,
            rests_on=("thm-d.2", "eq-69", "eq-93"),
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
    small = f"For n <= {pod.SIZE} and R zero on the axes, "
    by_cells = "The obligation writes the integrals as sums over the cells, with their true lengths 0, 1/n, ..., 1/n."
    return [
        Reduction("eq-122", small + "the POD operator of the step kernel is (122)", by_cells, pod.step_operator),
        Reduction(
            "eq-123",
            small + "on step functions it is the grid matrix's transpose times itself",
            by_cells,
            pod.step_matrix,
            rests_on=("eq-122",),
        ),
        Reduction(
            "eq-124",
            small + "its eigenvalues are the squared singular values of the grid matrix",
            "For a singular pair a, b with the value x, the right side of the obligation is 0.",
            pod.singular_vectors_are_eigenvectors,
            rests_on=("eq-123",),
        ),
        Reduction(
            "eq-124.general",
            "For every bounded R, the grid matrix has the singular values of the step kernel",
            "The step kernel is 1, with the singular value 1. The matrix is symmetric, and has the eigenvalue 3/2.",
            pod.constant_kernel_on_the_grid,
            concludes="refuted",
            expect="fails",
            witness={"R": "1", "n": "2"},
            notes=(
                "The matrix gives 3/2 in place of 1.",
                "A missing hypothesis: (122) gives the cell {0} the length 1/n. It is harmless for the R of (44).",
            ),
        ),
        Reduction(
            "eq-125",
            "The step kernel is within 2 C(alpha) gamma/n of R in L2, with the constant of (46)",
            "By the mean value theorem and Cauchy-Schwarz, the squared error at a point is at most the obligation's "
            "left side, with a and b the squared norms of the gradient and of the step to the corner.",
            pod.grid_error,
            rests_on=("eq-51", "eq-64"),
        ),
        Sampled(
            "eq-125-targets",
            "The singular values of the n by n grid matrix are within 2 C(alpha) gamma/n of those of R",
            strategies.approximation_cases,
            Bound(pod.grid_gap(), measures.grid_gap),
            instances=20,
            examples=[extremal.poorly_resolved()],
            spoiled={_NO_GAMMA: pod.grid_gap(1)},
            rests_on=("eq-121", "eq-124", "eq-125"),
            preload=TORCH,
        ),
    ]


def entries() -> Entries:
    return [*_operator(), *_tails(), *_perturbation(), *_grid()]
