"""Section 3 and appendices A and B: the model, its functionals, and universal approximation."""

from ....theory.papers.encdec import functionals
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Cited, Reduction, Sampled
from ..stated_formula import Stated
from . import measures, strategies
from .stock_arguments import Entries

_RATES = "The matrices are stable exactly if some a and b meet the hypotheses."
_NULL_SET = "The limits may fail where z is not 0, which is any null set."


def _model() -> Entries:
    return [
        Stated(
            "eq-5",
            FORMULAS,
            notes=(
                "The output of the system (2) is the functional (5). The input and the encoder's state need only be "
                "bounded, as they are if they vanish at -oo.",
            ),
        ),
        Stated(
            "eq-10",
            FORMULAS,
            notes=("In each product, the first factor depends on t alone and the second on s alone.",),
        ),
        Stated(
            "sec-3-gaussian",
            FORMULAS,
            notes=("This is the norm of smoothing with the Gaussian g, whose kernel is g(t + s).",),
        ),
        Stated("sec-3-rnn", FORMULAS, notes=("So every linear RNN is an encoder-decoder.",)),
        Stated(
            "rem-3.2",
            FORMULAS,
            expect="fails",
            notes=(
                "These are H_0(x) and H_1 of x shifted by 1, for the input x = exp(s). No theorem uses the identity.",
            ),
        ),
        Stated(
            "rem-3.2.corrected",
            FORMULAS,
            notes=("Smoothing with any g obeys the shift identity, for inputs that vanish on [-tau, 0].",),
        ),
    ]


def _regularity() -> Entries:
    return [
        Stated("eq-13", FORMULAS, notes=(_RATES,)),
        Stated(
            "eq-14",
            FORMULAS,
            notes=(_RATES, "The x[n] are any inputs of norm at most 1, so this bounds the functional's norm."),
        ),
        Stated(
            "dominated-convergence",
            FORMULAS,
            notes=("This is Lebesgue's theorem on the half-line.", _NULL_SET),
        ),
        Stated(
            "prop-3.1",
            FORMULAS,
            expect="fails",
            notes=(
                "This is regularity at width 1, on inputs that vanish at infinity and tend to 0 everywhere. "
                "The outputs n^2/(n + 1)^2 tend to 1.",
                "A missing hypothesis: Definition 3.1 must ask for uniformly bounded inputs, or only H = 0 is regular. "
                "Linearity, continuity and decay survive, and the later claims read 'regular' in the repaired sense.",
            ),
        ),
        Stated(
            "prop-3.1.corrected",
            FORMULAS,
            rests_on=("eq-14",),
            notes=(
                "Every stable model is linear, and regular for uniformly bounded inputs. Its norm decays by (14).",
                _NULL_SET,
            ),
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
        Stated(
            "rem-b.1",
            FORMULAS,
            notes=(
                "A finite signed measure has a density f against some probability, and the A[i] are any partition. So "
                "no partition has a larger sum than that by the sign of f, whose sum is the L1 norm of the density.",
            ),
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
        Stated(
            "eq-19.nested.corrected",
            FORMULAS,
            notes=(
                "K[n] is the closed set K'_n, and x[n] vanishes on the union of the first n, which is closed too.",
                "P has the density exp(s) on s <= 0. It is below Lebesgue's measure, and has the same null sets.",
            ),
        ),
        Stated(
            "eq-20",
            FORMULAS,
            notes=(
                "Here mu is mass times P, and a and b are the distances to the closed sets K and L. So the input "
                "(19) lies in [0, 1], and its output is within 3/n of mu(A).",
                "To lie in C_0 the inputs also need a cut-off, far enough out to change the outputs little.",
            ),
        ),
        Stated(
            "lusin",
            FORMULAS,
            notes=(
                "Against a finite measure, a function bounded by 1 is near in the mean to a continuous one of bounded "
                "support that is bounded by 1.",
            ),
        ),
        Stated(
            "eq-22",
            FORMULAS,
            notes=(
                "No input w of norm at most 1 exceeds the L1 norm of the kernel, and inputs x in C_0 come as near to "
                "it as one likes. So it is the norm of the functional at each time t, for any integrable kernel.",
            ),
        ),
        Stated(
            "eq-24",
            FORMULAS,
            notes=(
                "Here rho is the difference of the two kernels, and x is any choice of an input for each t. So "
                "this bounds the supremum in (23).",
            ),
        ),
        Stated(
            "lem-b.1",
            FORMULAS,
            expect="fails",
            notes=(
                "By the hypothesis, rho gives a linear, continuous and regular functional for each t. Its kernel is "
                "unique almost everywhere, so the lemma says that rho is integrable.",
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
            rests_on=(
                "thm-b.1",
                "thm-b.2",
                "prop-b.1",
                "thm-b.3",
                "rem-b.1",
                "eq-19.nested.corrected",
                "eq-20",
                "eq-22",
            ),
            notes=(f"The kernels are {functionals.SIGN_CHANGING}.".replace("**", "^"),),
        ),
    ]


def _density() -> Entries:
    return [
        Stated(
            "continuous-density",
            FORMULAS,
            notes=("Bounded continuous functions are dense in L1 of the unit square.",),
        ),
        Stated(
            "weierstrass",
            FORMULAS,
            notes=("Polynomials are dense in the continuous functions on the square.",),
        ),
        Stated(
            "eq-27",
            FORMULAS,
            notes=("Here S is the continuous function of the proof, and q may be any function.",),
        ),
        Stated("lem-b.2", FORMULAS, notes=("The double sum is a polynomial in exp(-t) and exp(-s).",)),
        Reduction(
            "thm-4.1-assembly",
            "Encoder-decoders are dense among the sequences of linear, continuous and regular functionals of finite "
            "norm",
            "Approximate each channel's kernel by Lemma B.2. By the obligation, zero coefficients give all the "
            "polynomials one degree. Realise them by (31) and (32), and add the errors by (109).",
            [FORMULAS["thm-4.1-degree"]],
            rests_on=("lem-b.1.corrected", "lem-b.2", "eq-24", "eq-31", "eq-32", "eq-109"),
        ),
    ]


def entries() -> Entries:
    return [*_model(), *_regularity(), *_representation(), *_density()]
