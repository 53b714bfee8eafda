"""Sections 2 and 3: Bessel potentials, their VC dimension, and radial kernels of bounded variation."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from ....numerics.certified.arb import precision
from ....numerics.certified.enclosure import enclose
from ....numerics.papers.rademacher.radial_kernels import BesselPotential
from ....numerics.papers.rademacher.site_problem import WEIGHT_UNIT, SiteProblem, proof_draws
from ....numerics.search.reference import reference_value
from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import bessel, bounded_variation, vector
from ....theory.papers.rademacher.past_scalars import FORMULAS
from ....theory.terms.term import substitute
from ...checks.kinds import Bound, Cited, CrossCheck, Formula, Growth, Measurement, Reduction, Sampled
from ...checks.kinds.entry import Entry
from ...checks.scaling import mismatches
from ...kernel.goal import Fails
from ..stated_formula import Stated
from . import site_measures, site_strategies, strategies, wrong_constructions
from .measures import DIGITS
from .site_measures import AS_DRAWN
from .site_screens import Potentials, error_screen
from .site_strategies import MAIN_INSTANCES

SHELL_ARGUMENT = (
    "Let lambda be uniform, with mass 1, on the shell 1 <= |t| <= 1 + w, where w = 1/(100 d), and let the profile be "
    "s times (2 - z^2)/w, clipped to [0, 1]. Take n = d - 1. Some unit vector x is orthogonal to every node, and there "
    "the approximant is 0 whatever the signs. But the kernel is s on a cap that holds at least 0.49 of the shell."
)
_GROWING = [4**power for power in range(2, 9)]
SHELL_FACTS = [*bounded_variation.SHELL, bounded_variation.SPHERE_DENSITY]


def _closed_form(integral: Any, point: Mapping[str, Any]) -> Measurement:
    left, right = (substitute(from_sympy(side), point) for side in (integral, bessel.CLOSED_FORM))
    with precision(128):
        value, closed = enclose(left), enclose(right)
    in_mpmath = CrossCheck.to_digits("mpmath", reference_value(right) or 0, closed, DIGITS)
    return Measurement(value, closed, "==", cross_checks=[in_mpmath])


def _alternating_bumps(n: int) -> SiteProblem:
    count = math.isqrt(n)
    potential = BesselPotential(2, Fraction(1, count), tuple((place,) for place in range(count)))
    return SiteProblem(potential, (1,), (WEIGHT_UNIT, -WEIGHT_UNIT), 1, n)


def _potentials() -> list[Entry]:
    theorem = vector.within(bessel.BOUND_3_4)
    return [
        Cited("eq-2.2", "The Fourier transform (2.2) preserves the L2 norm.", bessel.PLANCHEREL_CASE),
        Formula("eq-3.1", bessel.LINE_TRANSFORM, notes=("So for d = 1 and r = 2 the potential is exp(-|t|)/2.",)),
        Sampled(
            "eq-3.1-closed-form",
            f"The Bessel potential at radius rho is {from_sympy(bessel.CLOSED_FORM)}.",
            strategies.bessel_points,
            partial(_closed_form, bessel.CORRECTED),
            instances=12,
            rests_on=("eq-3.5.corrected",),
            spoiled={"use (3.5) as printed": partial(_closed_form, bessel.PRINTED)},
        ),
        Cited("eq-3.2", "The L1 norm of lambda is a norm on the Bessel potential space."),
        Stated(
            "eq-3.5",
            FORMULAS,
            expect="fails",
            notes=(
                "The left side is the function on the line whose transform is (3.1). In d dimensions the printed "
                "value is (2 pi)^(d/2) times too large.",
            ),
        ),
        Reduction(
            "eq-3.5.corrected",
            f"The Bessel potential (3.1) at radius rho is {from_sympy(bessel.CORRECTED)}.",
            "Transform the Gaussian under the integral, one coordinate at a time, by the first obligation. The second "
            "collects the powers of u, and the third, with a = 1 + |s|^2, gives (3.1).",
            bessel.subordination(),
            necessary=True,
            spoiled={"the printed prefactor": bessel.subordination(2 ** (-bessel.d / 2))},
        ),
        Stated(
            "sec-3-decreasing",
            FORMULAS,
            notes=(
                "This is the right side of (3.5), with any positive prefactor c. The paper quotes that form of the "
                "potential.",
            ),
        ),
        Stated(
            "sec-3-peak",
            FORMULAS,
            notes=("The left side is (3.5) with the right prefactor.",),
        ),
        Sampled(
            "thm-3.1",
            f"For a Bessel potential of VC dimension h, some n nodes and signs have {theorem.text}. {AS_DRAWN}",
            site_strategies.bessel_problems,
            Bound(theorem, partial(site_measures.quantities, proof_draws)),
            instances=MAIN_INSTANCES,
            steered=False,
            screen=[error_screen(theorem, Potentials(sites)) for sites in (2, 4, 8)],
            growth=Growth("draws for sqrt(n) bumps of alternating signs", "n", _GROWING, _alternating_bumps, -0.5),
            sizes=site_measures.sizes,
            rests_on=("sec-3-peak", "prop-3.2-exact", "sec-4-symmetrisation", "prop-5.1-unconditional"),
            notes=("C = 1 serves, since R_n is at most the peak.",),
            spoiled={
                "C = 1/5": vector.within(bessel.BOUND_3_4 / 5),
                **vector.faster(bessel.BOUND_3_4),
                **wrong_constructions.spoiled(theorem, site_measures.quantities, wrong_constructions.SCALAR),
            },
        ),
    ]


def _vc_dimension() -> list[Entry]:
    return [
        Stated("eq-3.8", FORMULAS, notes=("So it lies in the span of the functions (3.8).",)),
        Stated(
            "prop-3.2",
            FORMULAS,
            rests_on=("sec-3-decreasing",),
            notes=(
                "So no d + 2 points are shattered, and the VC dimension is at most d + 1, where the paper has d + 2. "
                "The profile beta is any that decreases strictly, as the potential does.",
            ),
        ),
        Stated(
            "prop-3.2-exact",
            FORMULAS,
            rests_on=("sec-3-decreasing",),
            notes=("So the origin and the d unit vectors are shattered, and the VC dimension is exactly d + 1.",),
        ),
        Stated(
            "eq-3.7",
            FORMULAS,
            rests_on=("sec-3-decreasing",),
            notes=("So the VC dimension is at most d + 3, for the potential and for the Gaussian.",),
        ),
        Stated(
            "eq-3.7.injective",
            FORMULAS,
            expect="fails",
            notes=(
                "Gaussians on the line shatter no three points, by Proposition 3.2, and this says that neither does a"
                " one-to-one function of them. Proposition 3.2 stands, as its function is strictly monotone.",
            ),
        ),
        Stated(
            "eq-3.7.injective.corrected",
            FORMULAS,
            notes=(
                "So any two profiles that decrease strictly, such as the potential and the Gaussian, separate the "
                "same subsets, and have the same VC dimension.",
            ),
        ),
    ]


def _bounded_variation() -> list[Entry]:
    return [
        Cited("sec-3-jordan", "A function of bounded variation is a difference of two decreasing functions."),
        Stated("eq-3.10", FORMULAS, notes=("The mean is over a uniform point of X.",)),
        Reduction(
            "prop-3.3",
            "For a radial kernel of bounded variation, some n nodes and signs have "
            f"{bounded_variation.SCALED_3_9.claim.text}.",
            SHELL_ARGUMENT + " So the last obligation would follow, and no constants make it true.",
            [*SHELL_FACTS, Fails(bounded_variation.SHELL_OBEYS_3_9)],
            concludes="refuted",
            witness={"X": "a thin shell", "n": "d - 1", "error": "at least 0.49*tau1, as d and tau1 grow"},
            expect="fails",
            rests_on=("sec-3-jordan", "eq-3.10"),
            notes=tuple(map(str, mismatches(bounded_variation.SCALED_3_9))),
        ),
        Cited(
            "sec-3-chaining",
            "The indicators of a class of VC dimension h have R_n at most s*sqrt(h), for an absolute s.",
        ),
        Reduction(
            "prop-3.3.corrected",
            "For a radial kernel of bounded variation, some n nodes and signs have "
            f"error <= {from_sympy(bounded_variation.CORRECTED_3_9)}.",
            "A decreasing profile bounded by tau is a constant of size at most tau plus a mixture, of weight at most "
            "2 tau, of the indicators of balls. So R_n <= (tau1 + tau2)(1 + 2 s sqrt(d + 1)), and symmetrisation gives "
            "the obligation's left side.",
            [bounded_variation.CHAINING_SUFFICES],
            rests_on=("sec-3-chaining", "prop-3.2", "sec-4-symmetrisation", "eq-3.10"),
        ),
    ]


def entries() -> list[Entry]:
    return [*_potentials(), *_vc_dimension(), *_bounded_variation()]
