"""Section 5: the trace bound, and shared against separate nodes."""

from functools import partial

from sympy import Rational

from ....numerics.papers.rademacher.finite import Finite
from ....theory.papers.rademacher import node_sharing
from ....theory.papers.rademacher.error_bounds import n
from ....theory.papers.rademacher.past_scalars import FORMULAS
from ...checks.kinds import Bound, Formula, Growth, Sampled
from ...checks.kinds.entry import Entry
from ..stated_formula import Stated
from . import measures, site_strategies, strategies, trace_measures, wrong_constructions
from .proved_theorems import proved
from .site_screens import Points, trace_screen
from .site_strategies import MAIN_INSTANCES

_GROWING = [4**power for power in range(2, 7)]
_SMALLER = node_sharing.TRACE_BOUND * Rational(9, 10)


def _trace() -> list[Entry]:
    theorem = node_sharing.trace_claim(node_sharing.TRACE_BOUND, node_sharing.EIGENVALUE_CONDITION)
    unconditional = node_sharing.trace_claim(node_sharing.TRACE_BOUND)
    return [
        Stated("sec-5-dot-product", FORMULAS, notes=("So the dot product is a kernel.",)),
        Formula(
            "prop-5.1-moments",
            node_sharing.CROSS_TERMS_CANCEL,
            notes=("So the mean squared norm of a signed sum is n times the trace. No eigenvalue enters.",),
        ),
        *proved("sec-5-gram", "sec-5-reproducing", "prop-5.1"),
        Sampled(
            "prop-5.1-targets",
            f"For a positive definite Mercer kernel with l_1 >= 1/n, under mu, {theorem.text}.",
            site_strategies.trace_problems,
            Bound(theorem, partial(trace_measures.quantities, trace_measures.as_defined)),
            instances=MAIN_INSTANCES,
            steered=False,
            screen=[trace_screen(theorem, Points(*shape)) for shape in ((3, 2), (6, 4), (8, 6))],
            growth=Growth("R_n on the ball in n dimensions", "n", _GROWING, trace_measures.OnABall, 0),
            sizes=trace_measures.sizes,
            rests_on=("prop-5.1-moments",),
            spoiled={
                "99/100 of the bound": node_sharing.trace_claim(node_sharing.TRACE_BOUND * Rational(99, 100)),
                "the rate n^(-1/10)": node_sharing.trace_claim(node_sharing.TRACE_BOUND / n ** Rational(1, 10)),
                **wrong_constructions.spoiled(theorem, trace_measures.quantities, trace_measures.WRONG),
            },
        ),
        Sampled(
            "prop-5.1-unconditional",
            f"For any continuous positive semidefinite kernel and any n, under mu, {unconditional.text}.",
            strategies.trace_problems,
            measures.MonteCarloBound(unconditional, measures.trace),
            instances=24,
            examples=[Finite(((1,),), (1,), 1, unit=4)],
            preload=measures.WITH_TORCH,
            rests_on=("prop-5.1-moments",),
            spoiled={"9/10 of the bound": node_sharing.trace_claim(_SMALLER)},
        ),
        Stated(
            "prop-5.1.repeated",
            FORMULAS,
            expect="fails",
            notes=(
                "The definition allows x = y. With the weights 1 and -1 the form is then 0 for every kernel, so as "
                "printed Proposition 5.1 would be about none.",
            ),
        ),
        Stated(
            "prop-5.1.repeated.corrected",
            FORMULAS,
            notes=("So with distinct points some kernel is positive definite.",),
        ),
    ]


def _counts() -> list[Entry]:
    return [
        Stated(
            "sec-5-counts",
            FORMULAS,
            rests_on=("prop-5.1", "cor-4.3", "cor-4.10"),
            notes=(
                "Both counts grow with R_n, so (i) and (ii) suffice, with B the bound of Proposition 5.1. They "
                "are not lower bounds on what is needed.",
            ),
        ),
        Stated(
            "sec-5-sharing",
            FORMULAS,
            notes=(
                "The two sides are the counts of nodes that suffice, shared and separate, for equal norms and "
                "without their common factor. Neither is a lower bound on what is needed.",
            ),
        ),
        Stated(
            "sec-5-many-components",
            FORMULAS,
            notes=(
                "These are the counts of nodes that suffice, shared and separate, for equal norms. Neither is a "
                "lower bound on what is needed. The last relation shows that k = 8 is not always enough.",
            ),
        ),
        Stated(
            "sec-5-rich-kernel",
            FORMULAS,
            notes=(
                "These are the counts of nodes that suffice, shared and separate, for equal norms. Neither is a "
                "lower bound on what is needed. The last relation shows that 0.2102 is not enough.",
            ),
        ),
        Formula("sec-5-bits", node_sharing.BITS, notes=("So the shared count of bits is never the lower.",)),
        Stated(
            "sec-5-unequal-norms",
            FORMULAS,
            notes=(
                "Here 16 components have disjoint supports of mass 1/16. The count that suffices for shared nodes "
                "is then over 44 times that for separate ones. This does not say that so many are needed.",
            ),
        ),
    ]


def entries() -> list[Entry]:
    return [*_trace(), *_counts()]
