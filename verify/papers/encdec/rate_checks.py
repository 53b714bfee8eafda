"""Theorems 4.2 and 4.3: their faults, and the steps of their repairs."""

from ....theory.papers.encdec import rates
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Reduction
from ...checks.kinds.entry import Entry
from ..stated_formula import Stated

_MODELS = (
    "Here y[k, l] is the derivative of the step response of order k in t and l in s, after any index of a channel. By "
    "(10), every model is such a sum of products, and its g is integrable."
)
_VALUES = "The sigma[n] are the singular values of R, as in Appendix D."
_SMALL_TARGETS = (
    "For epsilon*(7*exp(-2*(t + s)) + 11*exp(-3*(t + s))) and N = 1, the error falls like epsilon, and at large widths "
    "the right side like epsilon^2.",
    "A false result: gamma is taken out of terms that do not hold it.",
)
_OF_KERNELS = ("eq-10", "eq-22")


def _false(name: str, *notes: str, rests_on: tuple[str, ...] = _OF_KERNELS) -> Stated:
    return Stated(name, FORMULAS, expect="fails", notes=notes, rests_on=rests_on)


def _widths() -> list[Entry]:
    return [
        _false(
            "thm-4.2",
            "For beta^2*(exp(-2*beta*(t + s)) + exp(-3*beta*(t + s))), every model of width 1 errs by at least 1/7200, "
            "while the bound falls like 1/beta.",
            "A slip of notation: the proof's gamma is that of (36), which is beta times the printed one. With that "
            "gamma, or with beta in place of beta^2, the rate survives for one channel at full rank.",
            _MODELS,
        ),
        _false(
            "thm-4.2.rank",
            "For exp(-2*(t + s)) + exp(-3*(t + s)), every model with N = 1 errs by at least 1/7200, at any width.",
            "A slip of notation: the theorem's last sentence has N >= min(m_E, m_D).",
            _MODELS,
        ),
        _false(
            "thm-4.2.channels",
            "There are K^2 channels, each a product of two damped waves, and one state fewer. Every model errs by at "
            "least pi^2*exp(-8*pi), while the bound falls like 1/K.",
            "A false result: the channels share the encoder. It survives with floor(m_E/d) in place of m_E.",
            "By (5), channel i of a model is such a sum, at any coding size, with h[n] the entries of "
            "transpose(c)*expm(t*V)*P*Q*expm(s*W). It is integrable in s.",
            rests_on=("eq-5", "eq-22"),
        ),
        _false(
            "thm-4.2.gamma",
            "For y = exp(-4*t - 2*s)*sin(exp(2*t)), exp(t + s) times the second t-derivative is unbounded.",
            "A slip of notation: (8) has l >= 1, and the maximum in gamma should too. gamma depends on the target.",
            rests_on=(),
        ),
    ]


def _small_target(name: str) -> Entry:
    reading = "The polynomial's rank is replaced by m, and its modes by any functions. Both only weaken the statement."
    return _false(name, *_SMALL_TARGETS, reading, _VALUES, rests_on=("eq-10",))


def _ranks() -> list[Entry]:
    return [
        Stated(
            "eq-96-splitting",
            FORMULAS,
            rests_on=("eq-44", "eq-132", "eq-83"),
            notes=(
                "Here a and b are the singular values of R and of the polynomial. The earlier lines of (96) are "
                "(44), the triangle inequality, (132) and (83).",
            ),
        ),
        _small_target("eq-96"),
        Reduction(
            "eq-96.corrected",
            "(96), with gamma on the first term, no gamma on the second, and sqrt(gamma) on the third",
            "Put the bound of (95), the obligation's gap, into the line before the last.",
            rates.least_repair,
            rests_on=("eq-96-splitting", "eq-95"),
        ),
        _small_target("eq-102"),
        _false(
            "thm-4.3",
            _SMALL_TARGETS[0],
            "A false result: the tails already scale with the target. Moving gamma repairs it, and a stronger bound "
            "holds. The faults of Theorem 4.2 carry over.",
            f"There is one channel. {_MODELS} {_VALUES}",
        ),
        _false(
            "thm-4.3.channels",
            "The channels exp(-2*t - 2*s) and exp(-3*t - 2*s) have rank one, so the tails are 0. Every model with "
            "N = 1 errs by at least 1/216, while the bound tends to 0.",
            "A missing definition: the singular values must be those of the row of operators (R_1 ... R_d).",
            _MODELS,
        ),
        Stated(
            "thm-4.3-orthogonality",
            FORMULAS,
            notes=(
                "Here p is the projection of R on the polynomials, and q is its truncation. So their squared "
                "errors add.",
            ),
        ),
        Stated(
            "sec-4.3-singular-values",
            FORMULAS,
            notes=(
                "These are the squares of the one singular value of R, at c0 = 2, and of rho. Section 4.3 "
                "introduces sigma_n informally for rho, and refers to Appendix D, where they are those of R.",
            ),
        ),
    ]


def entries() -> list[Entry]:
    return [*_widths(), *_ranks()]
