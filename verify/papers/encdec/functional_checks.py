"""Section 3 and appendices A and B: the model, its functionals, and universal approximation."""

from ....theory.papers.encdec import functionals, matrix_sizes, transform
from ...checks.kinds import Bound, Cited, Formula, Reduction, Sampled
from . import measures, strategies
from .stock_arguments import MULTILINEAR, Entries


def _model() -> Entries:
    return [
        Formula(
            "eq-2", matrix_sizes.linear_model(), notes=("These equalities say that the matrices of (2) fit together.",)
        ),
        Reduction(
            "eq-5",
            "For all widths, the output of the system (2) has the kernel c' exp(V t) P Q exp(W s) U",
            "The exponential's series differentiates term by term, so E = exp(-W s) has E' = -E W, and (E h)' = E U x. "
            "Integrate up to 0, and treat the decoder alike. " + MULTILINEAR,
            functionals.integrating_factor,
            rests_on=("eq-2",),
        ),
        Reduction(
            "eq-10",
            "For all widths, the kernel of a model with coding size N is a sum of N products of functions of t and of "
            "s",
            MULTILINEAR,
            functionals.temporal_product,
        ),
        Reduction(
            "sec-3-gaussian",
            "Smoothing with the Gaussian g has the kernel g(t + s), of norm 1/sqrt(2 pi)",
            "The line t + s = r meets the quadrant in a segment whose projection has length r.",
            functionals.gaussian_norm,
        ),
        Reduction(
            "sec-3-rnn",
            "Every linear RNN's kernel c' exp(W (t + s)) U is that of an encoder-decoder",
            "Take V = W and P = Q = I. By the obligation exp(-W t) exp(W (t + s)) is constant in t, so it is exp(W s). "
            + MULTILINEAR,
            functionals.exponential_law,
        ),
        Reduction(
            "rem-3.2",
            "Smoothing with the Gaussian obeys H_t(x) = H_(t+tau)(x shifted right by tau) for every input",
            "The obligations bound the two sides for this input, and they differ.",
            functionals.shift_changes_the_output,
            concludes="refuted",
            expect="fails",
            witness={"x": "exp(s)", "t": "0", "tau": "1"},
            notes=(
                "The left side is over 0.26 and the right side under 0.04.",
                "A missing hypothesis: inputs end at time 0, so the shift drops their last part. No theorem uses it.",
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
        Reduction(
            "eq-14",
            "The norm of a stable model's functional decays exponentially in t",
            "Integrate (13) over s.",
            functionals.norm_decay,
            rests_on=("eq-13",),
        ),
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
            "eq-20",
            "The inputs (19) lie in [0, 1], and their outputs are within 3/n of the mass of the null set",
            "The obligations are these two statements, given the estimates of the three integrals in (20).",
            functionals.null_sets_have_no_mass,
            notes=("For the inputs to tend to 0 the sets K'_n must increase, and to lie in C_0 they need a cut-off.",),
        ),
        Reduction(
            "eq-22",
            "The norm of the functional with an integrable kernel is the kernel's L1 norm",
            "For a continuous kernel, the input of the obligation, cut off far away, comes as near to the L1 norm as "
            "we like; (23) is the converse. Such kernels are dense in L1, and by (24) both sides are continuous there.",
            functionals.norm_is_attained,
            rests_on=("eq-24",),
        ),
        Reduction(
            "eq-24",
            "The distance between two sequences of functionals is at most the L1 distance of their kernels",
            "Sum the obligation over the channels, with inputs of size at most 1, and integrate: that is (23).",
            functionals.holder_step,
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
            rests_on=("lem-b.1.corrected", "lem-b.2", "eq-24", "eq-31", "eq-32"),
        ),
    ]


def entries() -> Entries:
    return [*_model(), *_regularity(), *_representation(), *_density()]
