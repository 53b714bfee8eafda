"""Appendices D.1 and D.2: the POD operator, Eckart-Young tails, and how singular values move."""

from ....theory.papers.encdec import pod
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Cited, Formula, Reduction, Sampled
from . import extremal, measures, strategies, theorem_measures
from .stock_arguments import IN_A_PLANE, LATE_TAIL, TORCH, Entries

_LESS_DISTANCE = {"nine tenths of the distance is enough": pod.perturbation(pod.sp.Rational(9, 10))}
_NO_GAMMA = "gamma is dropped"


def _operator() -> Entries:
    return [
        Formula(
            "eq-64", FORMULAS["eq-64"], notes=("So the integral operator of R has norm at most the L2 norm of R.",)
        ),
        Formula(
            "eq-65",
            FORMULAS["eq-65"],
            rests_on=("eq-64",),
            notes=("Here A is R phi, whose norm (64) bounds, and the left side is the squared norm of K phi.",),
        ),
        Cited("eq-66", "An integral operator with a square-integrable kernel is compact", source="Hilbert and Schmidt"),
        Cited("fubini", "An absolutely convergent double integral may be taken in either order", source="Fubini"),
        Reduction(
            "eq-68",
            "The POD operator is self-adjoint",
            "R is bounded and the functions are square-integrable, so Fubini's theorem exchanges the two "
            "outer integrals. With A and B the images of phi and psi, the obligation leaves the integral of A "
            "B, which is symmetric in them.",
            [FORMULAS["eq-68-inner"]],
            rests_on=("eq-65", "fubini"),
        ),
        Reduction(
            "eq-69",
            "The inner product of K phi and phi is the squared norm of R phi",
            "R is bounded and the functions are square-integrable, so Fubini's theorem exchanges the two "
            "outer integrals. The obligation does the rest.",
            [FORMULAS["eq-69-inner"]],
            rests_on=("fubini",),
        ),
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
        Reduction(
            "eq-117",
            "The POD operator has the kernel (116)",
            "The obligation writes its value as a double integral. R is bounded and phi is integrable, so "
            "Fubini's theorem applies.",
            [FORMULAS["eq-117-inner"]],
            rests_on=("fubini",),
        ),
        Formula(
            "eq-74",
            FORMULAS["eq-74"],
            rests_on=("eq-69",),
            notes=(
                "Here K is the image of phi under the POD operator. By (69), the left side is the integral in (74).",
            ),
        ),
        Formula(
            "eq-75",
            FORMULAS["eq-75"],
            rests_on=("eq-69",),
            notes=(
                "Here K is the image of psi under the POD operator. By (69), the left side is the integral in (75).",
            ),
        ),
        Formula("eq-76", FORMULAS["eq-76"], notes=("So g, which is the left side of (76), is 0 almost everywhere.",)),
        Reduction(
            "eq-77",
            "For almost every u, the squared norm of R(u, .) is the sum of the squares of its coefficients on "
            "the eigenfunctions",
            "Expand it in the basis (70), and remove one mode at a time by the obligation. Countably many "
            "basis functions have the eigenvalue 0, and by (76) their coefficients vanish for almost every u.",
            [FORMULAS["eq-78"]],
            rests_on=("eq-70", "eq-75", "eq-76"),
        ),
    ]


def _tails() -> Entries:
    return [
        Formula(
            "eq-78", FORMULAS["eq-78"], notes=("Here f is R(u, .) less the modes removed so far, and phi is the next.",)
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
            "For all degrees, the derivatives of a polynomial on the square are bounded as in (84)",
            "Differentiate one monomial, by induction on the order, and bound its powers by 1.",
            pod.monomial_derivatives,
        ),
        Formula(
            "eq-85",
            FORMULAS["eq-85"],
            notes=(
                "Here D is a derivative of the polynomial at one u, and the hypothesis is (84). The right side is "
                "finite, by (132).",
            ),
        ),
        Reduction(
            "eq-86",
            "The mode in u of a polynomial (55) is a polynomial, and its derivatives may be taken under the integral",
            "By the obligation, the integral of each monomial is a constant times its power of u. A finite "
            "sum of those differentiates term by term.",
            [FORMULAS["eq-86-monomial"]],
        ),
        Reduction(
            "eq-87",
            "The derivatives in v of a polynomial on the square are bounded as in (87)",
            "This is (84) with the two variables exchanged.",
            pod.monomial_derivatives,
            rests_on=("eq-84",),
        ),
        Formula(
            "eq-88",
            FORMULAS["eq-88"],
            notes=("Here D is a derivative of the polynomial at a point, and R is its section at one u.",),
        ),
        Reduction(
            "eq-89",
            "An eigenfunction of a polynomial's POD operator is a polynomial, and its derivatives may be "
            "taken under the integral",
            "It is its own image over its eigenvalue, which is positive. Apply the obligation to each "
            "monomial, with the two variables exchanged.",
            [FORMULAS["eq-86-monomial"]],
            rests_on=("eq-86",),
            notes=("The eigenvalue is that of the polynomial kernel; the scan may have lost its tilde.",),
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
            "eq-92",
            "The k-th eigenvalue is the largest, over subspaces of dimension k, of the least squared norm of "
            "R phi on their unit spheres",
            "Apply Theorem D.2 to the POD operator, whose quadratic form is (69).",
            [FORMULAS["eq-69-inner"]],
            rests_on=("thm-d.2", "prop-d.1", "eq-69"),
        ),
        Formula(
            "eq-93",
            FORMULAS["eq-93"],
            rests_on=("eq-64",),
            notes=(
                "Here f and g are the images of a unit vector under the two kernels, and (64) bounds the norm of "
                "f - g.",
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
        Formula(
            "eq-122",
            FORMULAS["eq-122"],
            notes=(
                "Here R[i, j] is R(i/n, j/n), which is 0 on the axes by (44), and a[j] is the integral of phi "
                "over cell j. The left side is the POD operator of the step kernel, as the cell {0} has length 0.",
            ),
        ),
        Formula(
            "eq-123",
            FORMULAS["eq-123"],
            notes=(
                "Here R[i, j] is R(i/n, j/n), which is 0 on the axes by (44). The left side integrates over the "
                "cells, of which {0} has length 0. The right side is entry k of the grid matrix's transpose times "
                "itself times V.",
            ),
        ),
        Formula(
            "eq-124",
            FORMULAS["eq-124"],
            notes=(
                "Here R is the grid matrix, of any size. By (123) the left side is the POD operator of the step "
                "kernel.",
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
            rests_on=("eq-121", "eq-122", "eq-123", "eq-124", "eq-125"),
            preload=TORCH,
        ),
    ]


def entries() -> Entries:
    return [*_operator(), *_tails(), *_perturbation(), *_grid()]
