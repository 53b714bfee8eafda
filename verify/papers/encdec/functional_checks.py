"""Section 3 and appendices A and B: the model, its functionals, and universal approximation."""

from ....theory.papers.encdec import functionals, transform
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Cited, Formula, Reduction, Sampled
from . import measures, strategies
from .stock_arguments import MULTILINEAR, Entries


def _model() -> Entries:
    return [
        Reduction(
            "eq-5",
            "For all widths, the output of the system (2) has the kernel c' exp(V t) P Q exp(W s) U",
            "The exponential's series differentiates term by term, so E = exp(-W s) has E' = -E W, and (E h)' = E U x. "
            "Integrate up to 0, and treat the decoder alike. " + MULTILINEAR,
            functionals.integrating_factor,
        ),
        Formula(
            "eq-10",
            FORMULAS["eq-10"],
            notes=("Here D is exp(V t) and F is exp(W s), so a depends on t alone and b on s alone.",),
        ),
        Formula(
            "sec-3-gaussian",
            FORMULAS["sec-3-gaussian"],
            notes=("This is the norm of smoothing with the Gaussian g, whose kernel is g(t + s).",),
        ),
        Reduction(
            "sec-3-rnn",
            "Every linear RNN's kernel c' exp(W (t + s)) U is that of an encoder-decoder",
            "Take V = W and P = Q = I. By the obligation exp(-W t) exp(W (t + s)) is constant in t, so it is exp(W s). "
            + MULTILINEAR,
            functionals.exponential_law,
        ),
        Formula(
            "rem-3.2",
            FORMULAS["rem-3.2"],
            expect="fails",
            notes=(
                "These are H_0(x) and H_1 of x shifted by 1, for the input x = exp(s). No theorem uses the identity.",
            ),
        ),
        Reduction(
            "rem-3.2.corrected",
            "Smoothing with the Gaussian obeys the shift identity for inputs that vanish on [-tau, 0]",
            "Substitute r = s + tau on the right. That leaves the left side's integral, less its part over r < tau.",
            functionals.shift_loses_only_the_newest_input,
        ),
    ]


def _regularity() -> Entries:
    return [
        Reduction(
            "eq-13",
            "For all widths, a stable model's integrand is at most K exp(-a t) exp(-b s) sup |x|, for some K, a, b > 0",
            "The first obligation, summed over the entries of each product, gives the norm inequalities. By the Jordan "
            "form, an entry of exp(V T) is a sum of terms of size T^n exp(-a T), which the second bounds.",
            functionals.integrand_decays,
        ),
        Formula("eq-14", FORMULAS["eq-14"], notes=("Here h is the integrand of (12), and the hypothesis is (13).",)),
        Cited(
            "dominated-convergence",
            "The integrals of functions that tend to 0 almost everywhere, under one integrable envelope, tend to 0",
            source="Lebesgue",
        ),
        Reduction(
            "prop-3.1",
            "Every stable model is regular: H_t(x_n) tends to 0 whenever the inputs x_n tend to 0 almost everywhere",
            "These inputs are continuous, vanish at infinity, and tend to 0 everywhere. The model of width 1 with this "
            "kernel answers each of them, at t = 0, with at least 1/4.",
            functionals.spikes_keep_their_output,
            concludes="refuted",
            expect="fails",
            witness={"rho": "exp(-t - s)", "x_n": "n^2*s*exp(-n*s)"},
            rests_on=("eq-13", "eq-14"),
            notes=(
                "The inputs tend to 0 everywhere, but the outputs n^2/(n + 1)^2 tend to 1.",
                "A missing hypothesis: Definition 3.1 must ask for uniformly bounded inputs, or only H = 0 is regular. "
                "Linearity, continuity and decay survive, and the later claims read 'regular' in the repaired sense.",
            ),
        ),
        Reduction(
            "prop-3.1.corrected",
            "Every stable model is linear, has an exponentially decaying norm, and sends uniformly bounded inputs that "
            "tend to 0 almost everywhere to outputs that tend to 0",
            "An integral is linear. With a common bound on the inputs, (13) gives the integrands one envelope.",
            functionals.bounded_inputs_are_dominated,
            rests_on=("eq-5", "eq-13", "eq-14", "dominated-convergence"),
        ),
    ]


def _representation() -> Entries:
    return [
        Cited(
            "thm-b.1", "A continuous linear functional on C_0 is integration against a unique regular signed measure"
        ),
        Cited("thm-b.2", "A signed measure is, in one way only, the difference of two mutually singular measures"),
        Cited("prop-b.1", "A signed measure is absolutely continuous exactly when both of its parts are"),
        Cited("thm-b.3", "An absolutely continuous measure has a density, unique almost everywhere"),
        Reduction(
            "rem-b.1",
            "The total variation of a real measure is the supremum of |mu(A)| + |mu(not A)|",
            "Merging two parts of a partition whose masses have the same sign keeps the sum. Merge until two are left.",
            functionals.like_signs_merge,
        ),
        Reduction(
            "eq-19.nested",
            "For any closed sets K_n and K'_n with the stated measures, the inputs (19) tend to 0 almost everywhere",
            "Let J_n be an interval of length 1/(2 n), and place the middle halves of these end to end, "
            "sweeping [-1, 0] again and again; by the first obligation they never run out. Let mu be "
            "Lebesgue's measure on [-1, 0], A the set of the midpoints, K_n the midpoint of J_n, and K'_n "
            "what J_n and a small open cover of A leave. By the second obligation, the input is at least 1/2 "
            "on the middle half of J_n.",
            functionals.sweeping_intervals,
            concludes="refuted",
            expect="fails",
            witness={"K_n": "the midpoint of an interval that sweeps [-1, 0]"},
            notes=("At each point of [-1, 0], infinitely many of the inputs are at least 1/2.",),
        ),
        Reduction(
            "eq-19.nested.corrected",
            "The sets K'_n can be chosen to increase, and then the inputs (19) tend to 0 almost everywhere",
            "Replace K'_n by the union of the first n, which is closed and leaves out less. The inputs are "
            "then 0 from some n on, except on A and on a set whose measure is at most 1/n for every n. By the "
            "obligation that measure is not positive.",
            functionals.small_measures_vanish,
        ),
        Reduction(
            "eq-20",
            "The inputs (19) lie in [0, 1], and their outputs are within 3/n of the mass of the null set",
            "The obligations are these two statements, given the estimates of the three integrals in (20).",
            functionals.null_sets_have_no_mass,
            rests_on=("eq-19.nested.corrected",),
            notes=("To lie in C_0 the inputs also need a cut-off, far enough out to change the outputs little.",),
        ),
        Cited(
            "lusin",
            "A measurable function bounded by 1 is almost everywhere a limit of continuous "
            "ones of compact support that are bounded by 1",
            source="Rudin (1987), Theorem 2.24 and its corollary",
        ),
        Reduction(
            "eq-22",
            "The norm of the functional with an integrable kernel is the kernel's L1 norm",
            "By the obligation the sign of the kernel attains the L1 norm, whether or not the kernel is "
            "continuous. That sign is almost everywhere a limit of inputs of size at most 1, whose outputs "
            "converge by dominated convergence. (23) is the converse.",
            [FORMULAS["eq-22-sign"]],
            rests_on=("eq-24", "lusin", "dominated-convergence"),
        ),
        Formula(
            "eq-24",
            FORMULAS["eq-24"],
            notes=(
                "Here rho is the difference of the two kernels, and x is any choice of an input for each t. So "
                "this bounds the supremum in (23).",
            ),
        ),
        Reduction(
            "lem-b.1",
            "Every family of linear, continuous and regular functionals has a kernel that is integrable on the "
            "quadrant",
            "This kernel gives one bounded functional for all t, regular by dominated convergence. A kernel is unique "
            "almost everywhere, and this one has the integral T over t < T.",
            functionals.constant_in_time,
            concludes="refuted",
            expect="fails",
            witness={"rho": "exp(-s)"},
            notes=(
                "Each functional has norm 1, so the integral of the norms diverges.",
                "A missing hypothesis: the proof uses that H has a finite norm, which every theorem assumes.",
            ),
        ),
        Sampled(
            "lem-b.1.corrected",
            "If H is also measurable in t and has a finite norm, then its kernel's L1 norm is that norm",
            strategies.sign_changing_cases,
            Bound(functionals.norm_of_the_functionals(), measures.kernel_norm, tolerance=5e-3),
            instances=12,
            spoiled={"the best input never changes sign": functionals.norm_of_the_functionals(switching=False)},
            rests_on=("thm-b.1", "thm-b.2", "prop-b.1", "thm-b.3", "rem-b.1", "eq-20", "eq-22"),
            notes=(f"The kernels are {functionals.SIGN_CHANGING}.".replace("**", "^"),),
        ),
    ]


def _density() -> Entries:
    return [
        Cited("continuous-density", "Continuous functions are dense in L1 of the unit square", source="Rudin (1987)"),
        Cited(
            "weierstrass", "Polynomials are dense in the continuous functions on the square", source="Lorentz (2005)"
        ),
        Reduction(
            "eq-27",
            "With p = u v q, the L1 distance from rho to p(exp(-t), exp(-s)) is that from R to q",
            "The transform (26) is linear and keeps the norm, and it sends each monomial of p to that of q.",
            transform.monomial_transform,
            rests_on=("eq-26",),
        ),
        Reduction(
            "lem-b.2",
            "Polynomials in exp(-t) and exp(-s) that vanish on the axes are dense in L1 of the quadrant",
            "R is within epsilon/2 of a continuous function, and that within epsilon/2 of a polynomial q. Integrate "
            "the obligation over the square, and apply (27).",
            functionals.triangle,
            rests_on=("eq-27", "continuous-density", "weierstrass"),
        ),
        Reduction(
            "thm-4.1-assembly",
            "Encoder-decoders are dense among the sequences of linear, continuous and regular functionals of finite "
            "norm",
            "Approximate each channel's kernel by Lemma B.2, realise the polynomials by (31) and (32), and add the "
            "errors.",
            functionals.channel_errors_add,
            rests_on=("lem-b.1.corrected", "lem-b.2", "eq-24", "eq-31", "eq-32", "eq-56"),
        ),
    ]


def entries() -> Entries:
    return [*_model(), *_regularity(), *_representation(), *_density()]
