"""Section 4, up to Theorem 4.5: one component at a time."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from sympy import Rational

from ....numerics.papers.rademacher.finite import Finite
from ....numerics.papers.rademacher.site_problem import WEIGHT_UNIT, SiteProblem, proof_draws
from ....numerics.papers.rademacher.whole_kernels import DotProduct
from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import dimension, error_bounds, vector
from ...checks.kinds import Bound, Cited, Formula, Reduction, Sampled
from ...checks.kinds.bound import Quantities
from ...checks.kinds.entry import Entry
from ...kernel.goal import Fails
from . import measures, site_measures, site_strategies, strategies, wrong_constructions
from .instances import Block, Scattered
from .radial_checks import SHELL_ARGUMENT, SHELL_FACTS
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


def uniform_reading(name: str, label: str) -> Entry:
    """The paper never says for which law R_n is taken."""
    return Reduction(
        f"{name}.uniform",
        f"{label} holds with R_n taken for the uniform law on X.",
        SHELL_ARGUMENT + " Now put s = 1, let X be the ball of radius 2, and multiply the kernel by a trapezoid in |t| "
        "that vanishes off the shell, with lambda on its plateau. A uniform point meets the shell with probability "
        "below (3/5)^d, so R_n <= 1. The last obligation would follow, and no constant makes it true.",
        [*SHELL_FACTS, dimension.SHELL_IS_INSIDE, dimension.SHELL_IS_RARE, Fails(dimension.SHELL_OBEYS[name])],
        concludes="refuted",
        witness={"lambda": "on a thin shell inside X", "n": "d - 1", "error": "at least 0.49, as d grows"},
        expect="fails",
        notes=(f"An ambiguity: {label} holds for the law |lambda|/||lambda||, which its proof uses.",),
    )


def _with_signs_plus(instance: Finite | Scattered) -> Quantities:
    return measures.mean_error(measures.with_signs_plus(instance) if isinstance(instance, Finite) else instance)


def _existence() -> list[Entry]:
    theorem, mean = vector.within(error_bounds.scalar_bound()), vector.within(vector.MEAN_DEVIATION)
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
        Sampled(
            "thm-4.1",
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
                **vector.faster(error_bounds.scalar_bound()),
                **wrong_constructions.spoiled(theorem, site_measures.quantities, wrong_constructions.SCALAR),
            },
        ),
        Reduction(
            "thm-4.1-lower",
            "No constant below 1 serves in Theorem 4.1.",
            "Take n = 1, lambda = 1 on [0, 1], and K = 1 - 2 tent((x - t)/width), so R = tau = 1. By the first "
            "obligation f >= 1 - 2 width, while the approximant is -1 somewhere, whatever its node and sign.",
            vector.TENT,
        ),
        uniform_reading("thm-4.1", "Theorem 4.1"),
        Sampled(
            "rem-4.2",
            f"If lambda >= 0, n drawn nodes with every sign +1 have mean {theorem.text}, so some draw has no more.",
            strategies.scalar_means,
            Bound(theorem, _with_signs_plus),
            examples=[DIP, THINLY_SCATTERED],
            rests_on=("rem-4.2-convex",),
            spoiled={"C = 9/10": vector.within(error_bounds.scalar_bound(Rational(9, 10)))},
        ),
        Reduction(
            "rem-4.2-convex",
            "If X and the kernel's sections are convex, lambda >= 0 and every sign is +1, the approximant is convex, "
            "and so is f.",
            "The obligation is the step of an induction: a convex function plus a positive multiple of one is convex. "
            "For f, pass to the limit of such sums.",
            [vector.CONVEX_SUM],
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
        uniform_reading("cor-4.3", "Corollary 4.3"),
    ]


def _deviation() -> list[Entry]:
    theorem = vector.within(error_bounds.deviation_bound())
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
        Cited(
            "sec-4-mcdiarmid",
            "A deviation exceeds its mean by tau*sqrt(2*log(1/delta)/n) with probability at most delta.",
        ),
        Reduction(
            "thm-4.5-constant",
            "Symmetrisation and McDiarmid's inequality give (4.10) with C = 2 + 1/sqrt(2).",
            "They give the second obligation's left side, with L = log(1/delta). M stands for the root in (4.10).",
            vector.concentration(),
            necessary=True,
            spoiled={"C = 2.7": vector.concentration(Rational(27, 10))},
        ),
        Sampled(
            "thm-4.5",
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
