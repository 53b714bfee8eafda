"""The domain transform and the derivatives of R: (26), (34)-(36) and (44)-(51)."""

from functools import partial

from ....theory.papers.encdec import rates, transform
from ....theory.papers.encdec.notation import c0, u, v
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Formula, Reduction, Sampled
from . import extremal, measures, strategies
from .stock_arguments import TORCH, Entries

_NO_JACOBIAN = "the factor 1/(u v) is dropped"
_SUBSTITUTION = (
    "The substitution maps the square one to one onto the quadrant, and the first obligation says that the two "
    "integrands, with their Jacobians, are equal at a point where rho has the value r."
)
_BY_SYMBOL = (
    "Both sides apply a linear differential operator with constant coefficients to rho, and such an operator is "
    "determined by what it does to the kernels exp(x t + y s)."
)


def _hypotheses() -> Entries:
    return [
        Reduction(
            "eq-34",
            "The kernel is minus the s-derivative of the step response, so (7) and (8) imply (34) and (35)",
            "The step response is the integral of rho from s onward, so the fundamental theorem of calculus gives the "
            "formula; the obligation confirms its sign on an exponential. A derivative of rho of order (k, l) is then "
            "minus that of the response of order (k, l + 1), which is what (7) and (8) speak of.",
            transform.derivative_of_response,
            notes=("A step is not an input in C_0, so the response is read as that integral.",),
        ),
        Formula(
            "thm-4.2.step",
            FORMULAS["thm-4.2.step"],
            expect="fails",
            notes=(
                "The step has a jump too. The response is read as the integral of rho from s onward, as (34) uses it.",
            ),
        ),
        Reduction(
            "eq-34.converse",
            "(34) and (35) imply (7), as the word 'equivalent' says",
            "The kernel is smooth away from t = 1, and decays at twice the rate needed. Its first derivative tends to "
            "0 from both sides of t = 1, so (34) holds. The response is rho/2, whose second derivative is unbounded.",
            rates.cusp_is_not_smoother,
            concludes="refuted",
            expect="fails",
            witness={"rho": "abs(t - 1)^(3/2)*exp(-2*t - 2*s)", "alpha": "1", "beta": "1"},
            notes=(
                "The response has no second derivative in t.",
                "A slip of wording: the proof needs only the other direction.",
            ),
        ),
        Formula(
            "eq-36",
            FORMULAS["eq-36"],
            rests_on=("eq-34",),
            notes=(
                "Here y is a derivative of the step response of order (k, l + 1). So (36) holds with beta times "
                "the gamma of Theorem 4.2. From here on, gamma is the least constant in (36).",
            ),
        ),
    ]


def _derivatives() -> Entries:
    orders = transform.WRITTEN_ORDER, transform.STIRLING_ORDER
    return [
        Reduction(
            "eq-26",
            "The L1 norm of rho on the quadrant is that of R(u, v) = rho(-log u, -log v)/(u v) on the unit square",
            _SUBSTITUTION,
            partial(transform.norm_identity, 1),
            necessary=True,
            spoiled={_NO_JACOBIAN: partial(transform.norm_identity, 1, transform.without_jacobian)},
        ),
        Reduction(
            "eq-44",
            "The L1 norm of rho is c0^2 times that of R(u, v) = rho(-c0 log u, -c0 log v)/(u v)",
            _SUBSTITUTION,
            partial(transform.norm_identity, c0),
            necessary=True,
            spoiled={_NO_JACOBIAN: partial(transform.norm_identity, c0, transform.without_jacobian)},
        ),
        Reduction(
            "eq-45",
            "For all k and l, the (k, l) derivative of R is (-1)^(k+l)/(u^(k+1) v^(l+1)) times "
            "(1 + c0 d/dt)...(k + c0 d/dt) (1 + c0 d/ds)...(l + c0 d/ds) rho",
            _BY_SYMBOL + " On those, the obligations are the start and the two steps of an induction.",
            transform.derivative_induction,
            necessary=True,
            spoiled={_NO_JACOBIAN: partial(transform.derivative_induction, transform.without_jacobian)},
        ),
        Reduction(
            "eq-45-stirling",
            "C(k, i) in (45) is the unsigned Stirling number [k + 1, i + 1], for k <= {1}; and (45) as written, for "
            "k + l <= {0}".format(*orders),
            _BY_SYMBOL,
            transform.stirling_coefficients,
            rests_on=("eq-45",),
        ),
        Sampled(
            "eq-45-targets",
            "(45), with the Stirling numbers, at points of generated targets",
            strategies.derivative_cases,
            Bound(transform.derivative_formula(), measures.derivative_formula),
            instances=20,
            spoiled={_NO_JACOBIAN: transform.derivative_formula(u * v * transform.DERIVATIVE)},
            preload=TORCH,
        ),
        Reduction(
            "eq-46",
            "For every alpha, the derivatives of R up to order alpha are at most gamma (2 alpha + 1)!/(alpha + 1)!",
            "In (45), 1/u^(k+1) is at most exp(beta t), and each c0 d/dt costs a factor alpha + 1. So the factors in t "
            "give G(k) = (alpha + 1 + k)!/(alpha + 1)!, and by induction on l, G(k) G(l) <= G(k + l) <= G(alpha).",
            transform.derivative_estimate,
            rests_on=("eq-45", "eq-36"),
        ),
        Sampled(
            "eq-46-targets",
            "(46), with the constant (2 alpha + 1)!/(alpha + 1)!, at points of generated targets",
            strategies.derivative_cases,
            Bound(transform.derivative_bound(), measures.derivative_size),
            instances=30,
            examples=[extremal.steep_start(1)],
            spoiled={
                "the constant is a tenth smaller": transform.derivative_bound(9 * transform.derivative_constant() / 10)
            },
            preload=TORCH,
        ),
    ]


def _axes() -> Entries:
    return [
        Formula("eq-47", transform.weights_at_infinity()),
        Formula("eq-48", transform.axis_is_far(v)),
        Formula("eq-49", transform.axis_is_far(u)),
        Reduction(
            "eq-50",
            "R and its derivatives up to order alpha tend to 0 on the axes",
            "Near an axis t + s is large, so by (35) each weighted derivative r is small. By (47) a term of (45) is r "
            "times two weights that are at most 1.",
            transform.terms_vanish,
            rests_on=("eq-45", "eq-47", "eq-48", "eq-49"),
        ),
        Reduction(
            "eq-51",
            "The bound (46) holds on the closed square",
            "Off the axes this is (46), whose constant grows with the order. On them the derivatives are 0.",
            transform.maximum_on_the_square,
            rests_on=("eq-46", "eq-50"),
        ),
    ]


def entries() -> Entries:
    return [*_hypotheses(), *_derivatives(), *_axes()]
