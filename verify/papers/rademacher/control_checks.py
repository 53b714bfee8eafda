"""Section 6: N-stage problems."""

from fractions import Fraction
from functools import partial

from ....numerics.papers.rademacher.linear_quadratic import stages
from ....theory.papers.rademacher import control
from ....theory.papers.rademacher.past_scalars import FORMULAS
from ...checks.kinds import Bound, Cited, Formula, Sampled
from ...checks.kinds.entry import Entry
from ..stated_formula import Stated
from . import measures, strategies


def entries() -> list[Entry]:
    return [
        Stated(
            "eq-6.3",
            FORMULAS,
            notes=("So for a linear-quadratic problem the Riccati recursion gives the values (6.3), at any stage.",),
        ),
        Formula(
            "eq-6.3-square",
            control.is_admissible([stage.gain for stage in stages()], [stage.cost for stage in stages()[1:]]),
            notes=("In our three-stage problem each policy stays in [-1, 1]^2, and each later cost is positive.",),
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
            rests_on=("eq-6.3", "eq-6.3-square", "sec-6-representation"),
            spoiled={"a fiftieth of the bound": control.lost_value(Fraction(1, 50))},
        ),
        Stated(
            "eq-6.4",
            FORMULAS,
            expect="fails",
            notes=("Here D(x, y) >= 0 says that the move from x to y is feasible, and g is the printed maximiser.",),
        ),
        Stated(
            "eq-6.4.corrected",
            FORMULAS,
            notes=("Here D holds the feasible moves from x, and the right side is (6.3) for i = N - 1.",),
        ),
        Cited("sec-6-fixed-point", "A continuous policy on a compact convex set has a stationary point (Brouwer)."),
        Stated(
            "sec-6-lipschitz",
            FORMULAS,
            expect="fails",
            notes=(
                "Here z is the stationary point. However small L is, g(x) stays near z and not near x. The scan may "
                "have lost the subscript of x0.",
            ),
        ),
        Stated(
            "sec-6-lipschitz.corrected",
            FORMULAS,
            notes=("Here z is the stationary point.",),
        ),
    ]
