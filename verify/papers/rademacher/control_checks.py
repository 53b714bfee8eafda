"""Section 6: N-stage problems."""

from fractions import Fraction
from functools import partial

from ....numerics.papers.rademacher.linear_quadratic import stages
from ....theory.papers.rademacher import control
from ....theory.papers.rademacher.past_scalars import FORMULAS
from ....theory.terms.claim import Claim
from ...checks.kinds import Bound, Cited, Formula, Reduction, Sampled
from ...checks.kinds.entry import Entry
from ...kernel.goal import Fails
from . import measures, strategies


def _bellman() -> list[Claim]:
    later = [stage.cost for stage in stages()[1:]] + [control.FINAL_COST]
    pairs = zip(stages(), later, strict=True)
    return [claim for stage, cost in pairs for claim in control.bellman(stage.gain, stage.cost, stage.curvature, cost)]


def entries() -> list[Entry]:
    return [
        Reduction(
            "eq-6.3",
            "For a three-stage linear-quadratic problem on [-1, 1]^2, the Riccati recursion gives the values (6.3).",
            "For each stage the obligations complete the square in the move, show that a miss never gains, and keep "
            "the policy within the square. Backward induction from (6.2) does the rest.",
            _bellman,
            necessary=True,
        ),
        Formula(
            "sec-6-representation",
            control.REPRESENTATION,
            notes=("So a linear policy is a kernel integral, for K = <x, t> and a constant density.",),
        ),
        Sampled(
            "sec-6-policies",
            "Run with shared-node approximations of its policies, the problem loses value, at most factor*error^2.",
            strategies.policy_runs,
            Bound(control.lost_value(), partial(measures.continuous, "policy_quantities")),
            instances=16,
            examples=[{"method": "iid", "n": 16, "seed": 0, "x1": Fraction(1), "x2": Fraction(-1, 2)}],
            preload=measures.WITH_TORCH,
            rests_on=("eq-6.3", "sec-6-representation"),
            spoiled={"a fiftieth of the bound": control.lost_value(Fraction(1, 50))},
        ),
        Reduction(
            "eq-6.4",
            "The last policy maximises h(x, y) + beta*h_N(y) over all y in X.",
            "Take X = [0, 1], moves of at most 1/4, h = 0, h_N = y and x = 0. The printed rule picks y = 1, which is "
            "not a feasible move.",
            [control.FINAL_REWARD_PEAKS_AT_ONE, Fails(control.PRINTED_MOVE_IS_FEASIBLE)],
            concludes="refuted",
            witness={"D": "|y - x| <= 1/4", "h": "0", "h_N": "y", "x": "0"},
            expect="fails",
            notes=("The rule picks y = 1, where h is not defined.",),
        ),
        Reduction(
            "eq-6.4.corrected",
            "The last policy maximises h(x, y) + beta*h_N(y) over the y for which (x, y) is in D.",
            "That is (6.3) for i = N - 1, with (6.2). The obligation checks it on the printed rule's counterexample, "
            "where the best feasible move is to 1/4.",
            [control.FEASIBLE_OPTIMUM],
        ),
        Cited("sec-6-fixed-point", "A continuous policy on a compact convex set has a stationary point (Brouwer)."),
        Reduction(
            "sec-6-lipschitz",
            "A policy g with a small Lipschitz constant has g(x) close to x near its stationary point.",
            "For h = -x^2 - y^2 on [-1, 1], g = 0 is optimal by the first obligation. Its Lipschitz constant is "
            "0, yet in no neighbourhood does g(x) get even half way from the stationary point to x.",
            [control.STAYING_AT_ZERO, Fails(control.NEAR_IDENTITY)],
            concludes="refuted",
            witness={"h": "-x^2 - y^2", "g": "0"},
            expect="fails",
            notes=("The scan may have lost the subscript of x0.",),
        ),
        Formula(
            "sec-6-lipschitz.corrected",
            FORMULAS["sec-6-lipschitz.corrected"],
            notes=("Here z is the stationary point.",),
        ),
    ]
