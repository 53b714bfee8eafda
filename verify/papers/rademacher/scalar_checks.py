"""Section 4, up to Theorem 4.5: one component at a time."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from sympy import Rational

from ....numerics.papers.rademacher.finite import Finite
from ....numerics.papers.rademacher.site_problem import WEIGHT_UNIT, SiteProblem, proof_draws
from ....numerics.papers.rademacher.whole_kernels import DotProduct
from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import error_bounds, vector
from ....theory.papers.rademacher.past_scalars import FORMULAS
from ...checks.kinds import Bound, Formula, Reduction, Sampled
from ...checks.kinds.bound import Quantities
from ...checks.kinds.entry import Entry
from ..stated_formula import Stated
from . import measures, site_measures, site_strategies, strategies, wrong_constructions
from .instances import Block, Scattered
from .proved_theorems import proved
from .site_measures import AS_DRAWN
from .site_screens import Places, Points, error_screen
from .site_strategies import GAUSSIAN, MAIN_INSTANCES

_DIP = 16
# One node errs by nearly 2, while R and tau are 1.
DIP = Finite(
    tuple(tuple(1 - 2 * (x == t) for t in range(_DIP)) for x in range(_DIP)),
    (1,) * _DIP,
    1,
    ((2,) * _DIP,),
    label=f"-1 on the diagonal of {_DIP} points and 1 off it",
)
# The error is the total variation, and few sites get a node. So draws err by nearly 2, while R is nearly sqrt(n).
SCATTERED = SiteProblem(DotProduct(((1,),), copies=2**14), (1,), (WEIGHT_UNIT,), k=1, n=1024)
THINLY_SCATTERED = Scattered(n=1024, sites=2**20)
NEAR_SHARP = Block(400, Fraction(1, 4), Fraction(1, 200_000))


def _with_signs_plus(instance: Finite | Scattered) -> Quantities:
    return measures.mean_error(measures.with_signs_plus(instance) if isinstance(instance, Finite) else instance)


def _existence() -> list[Entry]:
    theorem, mean = vector.within(error_bounds.SCALAR_BOUND), vector.within(vector.MEAN_DEVIATION)
    needed = error_bounds.scalar_nodes(error_bounds.SCALAR_CONSTANT)
    corollary, count = vector.enough_nodes(needed), from_sympy(needed)
    return [
        Sampled(
            "sec-4-symmetrisation",
            f"With nodes drawn from |lambda|/||lambda|| and the signs of lambda, the mean {mean.text}.",
            strategies.scalar_means,
            Bound(mean, measures.mean_error),
            instances=60,
            examples=[DIP, THINLY_SCATTERED],
            spoiled={"3/2 in place of 2": vector.within(vector.MEAN_DEVIATION * Rational(3, 4))},
        ),
        Formula("thm-4.1-constant", vector.DROPPING_TAU, notes=("So C = 2 serves, even without tau.",)),
        *proved("sec-4-symmetrisation-lemma", "sec-4-contraction", "thm-4.1"),
        Sampled(
            "thm-4.1-targets",
            f"Some n nodes and signs have {theorem.text}. {AS_DRAWN}",
            site_strategies.scalar_problems,
            Bound(theorem, partial(site_measures.quantities, proof_draws)),
            instances=MAIN_INSTANCES,
            steered=False,
            examples=[DIP, SCATTERED],
            screen=[
                error_screen(theorem, Points(3, 2)),
                error_screen(theorem, Points(8, 4)),
                error_screen(theorem, Places(6, GAUSSIAN)),
            ],
            growth=site_measures.bent_family("", 0),
            sizes=site_measures.sizes,
            rests_on=("sec-4-symmetrisation", "thm-4.1-constant"),
            spoiled={
                "C = 9/10": vector.within(error_bounds.scalar_bound(Rational(9, 10))),
                **vector.faster(error_bounds.SCALAR_BOUND),
                **wrong_constructions.spoiled(theorem, site_measures.quantities, wrong_constructions.SCALAR),
            },
        ),
        Stated(
            "thm-4.1-lower",
            FORMULAS,
            notes=(
                "Take lambda = 1 on [0, 1] and n = 1. Then R_n <= tau = 1, so the bound (4.1) is at most 2C, and "
                "every node t errs by more with either sign. No constant below 1 serves.",
            ),
        ),
        Sampled(
            "rem-4.2",
            f"If lambda >= 0, n drawn nodes with every sign +1 have mean {theorem.text}, so some draw has no more.",
            strategies.scalar_means,
            Bound(theorem, _with_signs_plus),
            examples=[DIP, THINLY_SCATTERED],
            rests_on=("rem-4.2-convex",),
            spoiled={"C = 9/10": vector.within(error_bounds.scalar_bound(Rational(9, 10)))},
        ),
        Stated(
            "rem-4.2-convex",
            FORMULAS,
            notes=(
                "With lambda >= 0 every sign is +1, so these are the approximant and f. The mean is over a "
                "uniform point u of X.",
            ),
        ),
        Formula("eq-4.3", vector.EQ_4_3),
        Sampled(
            "cor-4.3",
            f"With n >= {count} nodes of its own, each component can have error <= epsilon. {AS_DRAWN}",
            partial(site_strategies.scalar_accuracies, count),
            Bound(corollary, partial(site_measures.at_some_accuracy, count, proof_draws)),
            examples=[DIP, SCATTERED],
            rests_on=("thm-4.1", "eq-4.3"),
            notes=("R_n is for that component's own law, and at that n.",),
            spoiled={"a third of epsilon": vector.enough_nodes(needed, Rational(1, 3))},
        ),
    ]


def _deviation() -> list[Entry]:
    theorem = vector.within(error_bounds.DEVIATION_BOUND)
    same = Sampled(
        "prop-4.4",
        "Multiplying the kernel by a weight that is 1 or -1 leaves R_n unchanged.",
        strategies.scalar_problems,
        Bound(vector.SAME_COMPLEXITY, measures.weighted_complexity),
        instances=60,
    )
    return [
        Formula("eq-4.7", vector.EQ_4_7),
        replace(same, spoiled={"halve the weight": Bound(vector.SAME_COMPLEXITY, measures.halved_weight)}),
        *proved("sec-4-mcdiarmid"),
        Stated(
            "thm-4.5-constant",
            FORMULAS,
            notes=(
                "With L = log(1/delta), symmetrisation and McDiarmid's inequality give the left side. So (4.10) "
                "holds with C = 2 + 1/sqrt(2).",
            ),
        ),
        *proved("thm-4.5"),
        Sampled(
            "thm-4.5-targets",
            f"With probability 1 - delta or more, the largest deviation of the empirical risk has {theorem.text}.",
            strategies.deviation_problems,
            Bound(theorem, measures.deviation),
            instances=40,
            examples=[NEAR_SHARP, Block(96, Fraction(1, 32), Fraction(1, 2**60))],
            rests_on=("sec-4-symmetrisation", "sec-4-mcdiarmid", "thm-4.5-constant"),
            spoiled={
                "C = 2": vector.within(error_bounds.deviation_bound(2)),
                "drop ln(1/delta)": vector.within(error_bounds.deviation_bound(level=0)),
            },
        ),
        Reduction(
            "thm-4.5-sharp",
            "No constant below 2 + 1/sqrt(2) serves in Theorem 4.5.",
            "Take the functions that are free in [-1, 1] on a block of probability p, and one fair sign function "
            "elsewhere, with p sqrt(n) = 7/eta - 2. Then R + 1 <= 7/eta. With log(1/delta) = (7/eta)^2/4, the first "
            "obligation gives the bound for the constant eta below the sharp one. As n grows, sqrt(n) times the "
            "deviation tends in law to 2 p sqrt(n) + |Z|, by the central limit theorem. It exceeds the bound when |Z| "
            "exceeds the positive threshold z of the second obligation. That has probability at least twice the normal "
            "density at z + 1, which by the third is more than delta.",
            vector.SHARPNESS,
        ),
        Formula(
            "sec-4-limit",
            vector.LIMIT_PRINTED,
            expect="fails",
            notes=(
                "The text says that k = 1 and delta -> 0 give Theorem 4.1. The proof sends delta to 1/k, which is 1.",
            ),
        ),
        Formula("sec-4-limit.corrected", vector.LIMIT_CORRECTED),
    ]


def entries() -> list[Entry]:
    return [*_existence(), *_deviation()]
