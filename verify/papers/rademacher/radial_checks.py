"""Sections 2 and 3: Bessel potentials, their VC dimension, and radial kernels of bounded variation."""

import itertools
import math
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from ....numerics.certified.arb import precision
from ....numerics.certified.enclosure import enclose
from ....numerics.papers.rademacher.radial_kernels import BesselPotential
from ....numerics.papers.rademacher.shattering import shattering
from ....numerics.papers.rademacher.site_problem import WEIGHT_UNIT, SiteProblem, proof_draws
from ....numerics.search.reference import reference_value
from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import bessel, dimension, vector
from ....theory.papers.rademacher.past_scalars import FORMULAS
from ....theory.terms.claim import Claim
from ....theory.terms.term import substitute
from ...checks.kinds import Bound, Cited, CrossCheck, Formula, Growth, Measurement, Reduction, Sampled
from ...checks.kinds.entry import Entry
from ...checks.scaling import mismatches
from ...kernel.goal import Fails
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
SHELL_FACTS = [*dimension.SHELL, dimension.SPHERE_DENSITY]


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


def _folded_shattering() -> list[Claim]:
    found = shattering(dimension.folded, dimension.FOLDED_POINTS)
    return [dimension.separation(*found[labels], labels) for labels in itertools.product((False, True), repeat=3)]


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
        Reduction(
            "eq-3.5",
            f"The Bessel potential (3.1) at radius rho is {from_sympy(bessel.PRINTED)}.",
            "For d = 1 and r = 2, exp(-|t|)/2 has the transform (3.1), and no other continuous function has. "
            "The printed integral differs from it at |t| = 1.",
            [bessel.LINE_TRANSFORM, Fails(bessel.PRINTED_CASE)],
            concludes="refuted",
            witness={"d": "1", "r": "2", "rho": "1"},
            expect="fails",
            notes=("The printed value is (2 pi)^(d/2) times too large.",),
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
        Reduction(
            "sec-3-decreasing",
            "The Bessel potential decreases strictly with the radius.",
            "The integrand of (3.5) does, for every u.",
            [bessel.INTEGRAND_DECREASES],
            rests_on=("eq-3.5.corrected",),
        ),
        Reduction(
            "sec-3-peak",
            "For integers r > d, the Bessel potential is at most 1/2.",
            "Its largest value, at the origin, is (4 pi)^(-d/2) Gamma((r - d)/2)/Gamma(r/2) by (3.5). That is the "
            "product of the obligation's left sides for a = (r - d)/2, ..., (r - 1)/2.",
            [bessel.PEAK_FACTOR],
            rests_on=("sec-3-decreasing",),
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
        Formula("eq-3.8", FORMULAS["eq-3.8"], notes=("So it lies in the span of the functions (3.8).",)),
        Reduction(
            "prop-3.2",
            "The translates of a Bessel potential have VC dimension at most d + 2; in fact at most d + 1.",
            "The potential decreases strictly, so its threshold sets are balls. Any d + 2 points have an affine "
            "dependence a. By the first obligation, summed over points and coordinates, the sum of a_i (|x - t_i|^2 - "
            "alpha) is the same for every ball. Choose the sign of a so that it is not negative. A ball that held just "
            "the points with a_i >= 0 would make it negative.",
            dimension.RADON,
            rests_on=("sec-3-decreasing", "eq-3.8"),
        ),
        Reduction(
            "prop-3.2-exact",
            "The translates of a Bessel potential have VC dimension exactly d + 1.",
            "Balls shatter the origin and the d unit vectors. Let the centre's coordinate be 2 for each unit vector "
            "that is wanted and -2 for the others. Let the squared radius be 4d + c, with c = 1 if the origin is in "
            "and -1 if not. The obligations compare each point's squared distance with that.",
            dimension.SHATTERING,
            rests_on=("prop-3.2",),
        ),
        Reduction(
            "eq-3.7",
            "The translates of a Bessel potential have VC dimension at most d + 3.",
            "Proposition 3.2 gives less.",
            [dimension.WITHIN_3_7],
            rests_on=("prop-3.2",),
        ),
        Reduction(
            "eq-3.7.injective",
            "Composing a family with a one-to-one function keeps its VC dimension.",
            "Let the profile be z up to 1 and -z beyond, a one-to-one function of exp(-z^2). The obligations give a "
            "centre and a level for each subset of three points, whereas Gaussians on the line shatter only two.",
            _folded_shattering,
            concludes="refuted",
            witness={"points": "0, 1/2, 1", "profile": "z up to 1, and -z beyond"},
            expect="fails",
            notes=("Proposition 3.2 stands, as its function is strictly monotone.",),
        ),
        Reduction(
            "eq-3.7.injective.corrected",
            "The translates of a Bessel potential and those of a Gaussian have the same VC dimension.",
            "By the obligation the potential decreases strictly with the radius, as the Gaussian does. So the two "
            "order any points in the same way, and a level separates the same subsets for both.",
            [bessel.INTEGRAND_DECREASES],
        ),
    ]


def _bounded_variation() -> list[Entry]:
    return [
        Cited("sec-3-jordan", "A function of bounded variation is a difference of two decreasing functions."),
        Formula("eq-3.10", dimension.SPLIT_3_10, notes=("The integrand splits, and so does the integral.",)),
        Reduction(
            "prop-3.3",
            f"For a radial kernel of bounded variation, some n nodes and signs have {dimension.SCALED_3_9.claim.text}.",
            SHELL_ARGUMENT + " So the last obligation would follow, and no constants make it true.",
            [*SHELL_FACTS, Fails(dimension.SHELL_OBEYS_3_9)],
            concludes="refuted",
            witness={"X": "a thin shell", "n": "d - 1", "error": "at least 0.49*tau1, as d and tau1 grow"},
            expect="fails",
            rests_on=("sec-3-jordan", "eq-3.10"),
            notes=tuple(map(str, mismatches(dimension.SCALED_3_9))),
        ),
        Cited(
            "sec-3-chaining",
            "The indicators of a class of VC dimension h have R_n at most s*sqrt(h), for an absolute s.",
        ),
        Reduction(
            "prop-3.3.corrected",
            "For a radial kernel of bounded variation, some n nodes and signs have "
            f"error <= {from_sympy(dimension.CORRECTED_3_9)}.",
            "A decreasing profile bounded by tau is a constant of size at most tau plus a mixture, of weight at most "
            "2 tau, of the indicators of balls. So R_n <= (tau1 + tau2)(1 + 2 s sqrt(d + 1)), and symmetrisation gives "
            "the obligation's left side.",
            [dimension.CHAINING_SUFFICES],
            rests_on=("sec-3-chaining", "prop-3.2", "sec-4-symmetrisation", "eq-3.10"),
        ),
    ]


def entries() -> list[Entry]:
    return [*_potentials(), *_vc_dimension(), *_bounded_variation()]
