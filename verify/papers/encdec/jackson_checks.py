"""Jackson's theorem, its use in (52)-(55), and the steps to an explicit C(alpha)."""

from ....theory.papers.encdec import jackson
from ....theory.papers.encdec.past_scalars import FORMULAS
from ...checks.kinds import Bound, Cited, Formula, Reduction, Sampled
from ..stated_formula import Stated
from . import measures, strategies
from .stock_arguments import Entries

_SURVIVES = "A missing hypothesis: n must be large enough for alpha. Theorem 4.2 survives, as (52) shows."
_SQUARE_CASE = {"chebyshev": [3, 4, 1], "n": 1, "alpha": 3}


def _jackson() -> Entries:
    on_an_interval = Sampled(
        "thm-c.1-interval",
        "of [0, 1] and mu = 0, with the constant (pi alpha/4)^alpha/alpha!,",
        strategies.polynomial_cases,
        Bound(jackson.jackson_in_oscillation(), measures.polynomial_approximation),
        instances=60,
    )
    return [
        Stated(
            "thm-c.1",
            FORMULAS,
            expect="fails",
            notes=(
                "This is (40) on the interval, where f[k] is the k-th derivative and H bounds the seminorm (39). For "
                "x^2 at alpha = 2 the right side is 0, and no line fits.",
                _SURVIVES,
            ),
        ),
        Cited("thm-c.1.corrected", "Jackson's theorem (40), for n >= alpha", on_an_interval, source="Schultz (1969)"),
        Formula("eq-41", jackson.oscillation_within_twice_the_sup()),
        Stated(
            "eq-42",
            FORMULAS,
            notes=("Here z is the x_0 of the text, and the right side is the oscillation of f - p.",),
        ),
        Stated(
            "cor-c.1",
            FORMULAS,
            expect="fails",
            notes=("This is (43) on the interval. For x^2 at alpha = 3 the right side is 0.", _SURVIVES),
        ),
        Sampled(
            "cor-c.1.corrected",
            "(43) for n >= alpha - 1; tried on [0, 1], with the constant (pi alpha/4)^alpha/alpha!",
            strategies.polynomial_cases,
            Bound(jackson.jackson_in_sup_norm(), measures.polynomial_approximation),
            instances=100,
            examples=[_SQUARE_CASE],
            spoiled={"n >= alpha - 2 is enough": jackson.jackson_in_sup_norm(jackson.alpha - 2)},
            rests_on=("thm-c.1.corrected", "eq-41", "eq-42"),
        ),
    ]


def _polynomials() -> Entries:
    return [
        Reduction(
            "eq-52",
            "For every n >= 1, some polynomial of degree n is within C(alpha) gamma/n^alpha of R",
            "From degree alpha on, apply the corollary to (51). Below it, (51) bounds R itself, so take 0.",
            jackson.every_degree,
            rests_on=("cor-c.1.corrected", "eq-51"),
        ),
        Formula("eq-53", jackson.correction_costs_four()),
        Formula("eq-54", jackson.smaller_width_rate()),
        Stated(
            "eq-55",
            FORMULAS,
            notes=(
                "Every polynomial has this form, for polynomials f, g and h. So only the monomials u^i v^j with "
                "i, j >= 1 are left.",
            ),
        ),
        Formula("eq-60", jackson.final_rate()),
    ]


def _explicit_constant() -> Entries:
    return [
        Stated(
            "legendre",
            FORMULAS,
            notes=(
                "Here f[k] is the k-th derivative, and c[j] are the coefficients of f[1] in the orthonormal Legendre "
                "polynomials on [0, 1]. The polynomial is the integral of that series, cut before degree m.",
            ),
        ),
        Stated(
            "constant-projection",
            FORMULAS,
            notes=("This bounds the squared L2 distance from f[0] to the span of u, ..., u^m.",),
        ),
        Stated("constant-factorials", FORMULAS),
        Stated(
            "constant-small-width",
            FORMULAS,
            notes=("So where a width is below alpha, the zero model is within the repaired bound.",),
        ),
        Reduction(
            "constant-value",
            "For every alpha, these estimates give C(alpha) = (alpha + 1)(2 alpha + 1)(alpha - 1)^(alpha - 1) "
            "sqrt(4 alpha - 2)",
            "Apply the projection estimate to R in each variable, with (51); the squared errors of the two projections "
            "add up to a bound for their product. Multiply by c0^4.",
            jackson.constant_value,
            rests_on=("constant-projection", "constant-factorials", "eq-51"),
        ),
    ]


def entries() -> Entries:
    return [*_jackson(), *_polynomials(), *_explicit_constant()]
