"""The domain transform and the derivatives of R: (26), (34)-(36) and (44)-(51)."""

from ....theory.papers.encdec import transform
from ....theory.papers.encdec.notation import u, v
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Sampled
from ..stated_formula import Stated
from . import extremal, measures, strategies
from .stock_arguments import TORCH, Entries

_ORDERS = "Here rho[i, j] is the derivative of the kernel of order i in t and j in s."
_OF_R = "The sum is that of (45), so it is the derivative of R of order (k, l)."


def _proved(name: str, *notes: str, rests_on: tuple[str, ...] = ()) -> Stated:
    return Stated(name, FORMULAS, notes=notes, rests_on=rests_on)


def _hypotheses() -> Entries:
    return [
        _proved(
            "eq-34",
            "Here y[k, l] is the derivative of the step response of order k in t and l in s. A step is not an input in "
            "C_0, so the response is read as the integral of rho from s onward.",
            "The first part says that rho is -y[0, 1] for almost every s. The others are its (34) and (35).",
        ),
        Stated(
            "thm-4.2.step",
            FORMULAS,
            expect="fails",
            notes=(
                "The step has a jump too. The response is read as the integral of rho from s onward, as (34) uses it.",
            ),
        ),
        Stated(
            "eq-34.converse",
            FORMULAS,
            expect="fails",
            notes=(
                "This is the part of (7) that gives the response a continuous t-derivative of order alpha + 1. "
                "The kernel max(t - 1, 0)^2*exp(-2*t - 2*s) has none at t = 1.",
                "A slip of wording: the proof needs only the other direction.",
            ),
        ),
        _proved("eq-36", _ORDERS, "From here on, gamma is the least such constant."),
        _proved(
            "eq-36-printed",
            "The kernel is -y[0, 1]. So (36) holds with beta times the gamma of Theorem 4.2.",
            rests_on=("eq-34",),
        ),
    ]


def _derivatives() -> Entries:
    return [
        _proved("eq-26"),
        _proved("eq-44"),
        _proved(
            "eq-45",
            _ORDERS,
            "The formula is R at order (0, 0), and its derivatives in u and v are the formula at the next orders.",
            "The recurrence defines C[k, i], for both variables, as the unsigned Stirling number [k + 1, i + 1].",
        ),
        Sampled(
            "eq-45-targets",
            "(45), with the Stirling numbers, at points of generated targets",
            strategies.derivative_cases,
            Bound(transform.derivative_formula(), measures.derivative_formula),
            instances=20,
            spoiled={"the factor 1/(u v) is dropped": transform.derivative_formula(u * v * transform.DERIVATIVE)},
            preload=TORCH,
        ),
        _proved("eq-46", _OF_R, rests_on=("eq-45",)),
        Sampled(
            "eq-46-targets",
            "(46), with the constant (2 alpha + 1)!/(alpha + 1)!, at points of generated targets",
            strategies.derivative_cases,
            Bound(transform.derivative_bound(), measures.derivative_size),
            instances=30,
            examples=[extremal.steep_start(1)],
            spoiled={
                "the constant is a tenth smaller": transform.derivative_bound(9 * transform.DERIVATIVE_CONSTANT / 10)
            },
            preload=TORCH,
        ),
    ]


def _axes() -> Entries:
    return [
        *(_proved(f"eq-{n}", "Here rho is any of the derivatives in (35).") for n in (47, 48, 49)),
        _proved(
            "eq-50",
            _OF_R,
            "It tends to 0 at the axes, uniformly, so it extends by 0 to the closed square, as (37) asks.",
            rests_on=("eq-45",),
        ),
        _proved("eq-51", _OF_R, "On the axes it is 0, by (50).", rests_on=("eq-45", "eq-50")),
    ]


def entries() -> Entries:
    return [*_hypotheses(), *_derivatives(), *_axes()]
