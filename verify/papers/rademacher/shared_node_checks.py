"""Section 4, from Lemma 4.6 on: nodes shared by all components."""

from dataclasses import replace
from functools import partial

from sympy import Rational, sqrt

from ....numerics.papers.rademacher.finite import Finite
from ....numerics.papers.rademacher.site_problem import proof_draws
from ....theory.formula.sympy_bridge import from_sympy
from ....theory.papers.rademacher import error_bounds, vector
from ....theory.papers.rademacher.past_scalars import FORMULAS
from ...checks.kinds import Bound, Formula, Sampled
from ...checks.kinds.bound import Quantities
from ...checks.kinds.entry import Entry
from ..stated_formula import Stated
from . import measures, site_measures, site_strategies, strategies, wrong_constructions
from .instances import Digits, Triple
from .proved_theorems import proved
from .scalar_checks import DIP, SCATTERED, THINLY_SCATTERED
from .site_measures import AS_DRAWN
from .site_screens import Places, Points, accuracy_screen, error_screen
from .site_strategies import GAUSSIAN, LAPLACE, MAIN_INSTANCES

OURS = "ours; not in the paper"
# Kernels with orthogonal sections, which leave signs the least room to cancel: the identity and Hadamard's matrix.
_ORTHOGONAL = (
    tuple(tuple(int(x == t) for t in range(4)) for x in range(4)),
    tuple(tuple((-1) ** (x & t).bit_count() for t in range(4)) for x in range(4)),
)


def _every_weight(problem: Finite) -> Quantities:
    return measures.least_error(measures.with_every_weight(problem) if len(problem.odds) <= 5 else problem)


def _lemma() -> list[Entry]:
    lemma = vector.within(vector.LEMMA_4_6)
    return [
        Stated(
            "eq-4.12",
            FORMULAS,
            notes=(
                "By uniform continuity each eta has such a delta, and a compact set splits into finitely many "
                "cells A, B of diameter delta.",
            ),
        ),
        Stated("eq-4.13", FORMULAS, notes=("Here w is the weight, and c its signs.",)),
        Stated("eq-4.14", FORMULAS),
        Stated(
            "eq-4.15",
            FORMULAS,
            expect="fails",
            notes=(
                "The mean is over a uniform point of X, and the events are the cells P_i and P_j. The scan may have "
                "misread the subscript.",
            ),
        ),
        Stated(
            "eq-4.15.corrected",
            FORMULAS,
            notes=("The mean is over a uniform point of X, and B is the cell P_j.",),
        ),
        Stated(
            "eq-4.16",
            FORMULAS,
            notes=("The signs are those of lambda on A, and the opposite on the rest of B.",),
        ),
        Stated(
            "eq-4.17",
            FORMULAS,
            notes=("This is at any one x. Over all the cells, the last sum is ||lambda||.",),
        ),
        Stated(
            "eq-4.19.continuity",
            FORMULAS,
            expect="fails",
            notes=(
                "For K = 1, (4.19) applies Theorem 4.5 to the signs c of Lemma 4.6, which take both values. Theorem "
                "4.7 stands, as the proof of Theorem 4.5 needs only bounded measurable functions.",
            ),
        ),
        Sampled(
            "lem-4.6",
            f"On cells where K varies by at most eta, a weight in [-1, 1] can be replaced by signs with {lemma.text}.",
            partial(strategies.triples, most_components=1, most_nodes=5),
            Bound(lemma, partial(measures.continuous, "binarised")),
            instances=8,
            examples=[Triple("t", "1", ("0",), 1)],
            preload=measures.WITH_TORCH,
            rests_on=("eq-4.12", "eq-4.17"),
            notes=("The lemma's construction is carried out on n equal cells. As eta -> 0, density follows.",),
            spoiled={"eta/5 in place of 2*eta": vector.within(vector.LEMMA_4_6 / 10)},
        ),
    ]


def _theorem() -> list[Entry]:
    theorem, mean = vector.within(error_bounds.SHARED_BOUND), vector.within(error_bounds.IID_BOUND)
    needed = error_bounds.SHARED_NODES
    corollary = vector.enough_nodes(needed)
    at_some_accuracy = partial(site_measures.at_some_accuracy, site_measures.SHARED_NODES)
    return [
        Stated("eq-4.20", FORMULAS, notes=("So some draw serves all k components.",)),
        Stated("eq-4.21", FORMULAS),
        Formula("eq-4.22", vector.EQ_4_22, rests_on=("eq-4.20", "eq-4.21")),
        *proved("thm-4.7-signs", "thm-4.7"),
        Sampled(
            "thm-4.7-targets",
            f"Some n shared nodes, with signs for each of k components, have {theorem.text}. {AS_DRAWN}",
            site_strategies.shared_problems,
            Bound(theorem, partial(site_measures.quantities, proof_draws)),
            instances=MAIN_INSTANCES,
            steered=False,
            examples=[DIP, replace(SCATTERED, k=2)],
            screen=[
                error_screen(theorem, Points(6, 4), k=2, share=4),
                error_screen(theorem, Places(6, GAUSSIAN), k=16, share=4),
                error_screen(theorem, Points(6, 2), k=256, share=2),
            ],
            growth=site_measures.bent_family(", with about sqrt(2n) components", 1),
            sizes=site_measures.sizes,
            rests_on=("prop-4.4", "thm-4.5", "lem-4.6", "eq-4.7", "eq-4.22", "thm-4.7-iid", "thm-4.7-constant"),
            spoiled={
                "C = 9/10": vector.within(error_bounds.shared_bound(Rational(9, 10))),
                **vector.faster(error_bounds.SHARED_BOUND),
                **wrong_constructions.spoiled(theorem, site_measures.quantities, wrong_constructions.SHARED),
            },
        ),
        Sampled(
            "thm-4.7-iid",
            f"With nodes drawn from lambda/||lambda||, and signs whose means are the weights, the mean {mean.text}.",
            strategies.mean_problems,
            measures.MonteCarloBound(mean, measures.mean_error),
            instances=30,
            examples=[Digits(64, 8), DIP, THINLY_SCATTERED],
            preload=measures.WITH_TORCH,
            spoiled={"drop ln k": vector.within(error_bounds.IID_BOUND.subs(error_bounds.k, 1))},
        ),
        Stated(
            "thm-4.7-constant",
            FORMULAS,
            notes=("So the bound on the mean error gives (4.18) with C = 2 + 1/sqrt(2).",),
        ),
        Sampled(
            "rem-4.8",
            "Multiplying the kernel by a weight in [-1, 1] may change R_n, but never raises it.",
            partial(strategies.finite_problems, most_components=1),
            Bound(vector.CONTRACTION, measures.weighted_complexity),
            instances=60,
            notes=("The remark says only that the two may not be simply related.",),
            spoiled={"equality": vector.SAME_COMPLEXITY},
        ),
        Formula("rem-4.9", vector.REMARK_4_9),
        Stated(
            "rem-4.9-range",
            FORMULAS,
            notes=("So where R_n <= tau, as for a positive definite kernel, Remark 4.9 applies only to k <= 2.",),
        ),
        Stated("eq-4.24", FORMULAS, notes=("With that many nodes, the bound (4.18) is at most epsilon.",)),
        *proved("cor-4.10"),
        Sampled(
            "cor-4.10-targets",
            f"With n >= {from_sympy(needed)}, some shared nodes and signs have error <= epsilon in all k components. "
            + AS_DRAWN,
            site_strategies.shared_accuracies,
            Bound(corollary, partial(at_some_accuracy, proof_draws)),
            instances=MAIN_INSTANCES,
            steered=False,
            screen=[
                accuracy_screen(theorem, Points(8, 4), k=4, share=2),
                accuracy_screen(theorem, Places(6, LAPLACE), k=64),
            ],
            growth=site_measures.bent_family(", with about sqrt(8n) components", 2),
            sizes=site_measures.sizes,
            rests_on=("thm-4.7", "eq-4.24"),
            notes=("R_n is at that same n; the printed index is unbound, perhaps by the scan.",),
            spoiled={
                "a fifth of epsilon": vector.enough_nodes(needed, Rational(1, 5)),
                "the rate 1/n": vector.enough_nodes(needed, 1 / sqrt(error_bounds.n)),
                **wrong_constructions.spoiled(corollary, at_some_accuracy, wrong_constructions.SHARED),
            },
        ),
    ]


def _without_the_logarithm() -> list[Entry]:
    theorem = vector.within(error_bounds.UNIFORM_BOUND)
    return [
        *proved("ours-one-sign", "ours-fixed-nodes", "ours-contraction", "ours-shortfall"),
        Sampled(
            "ours-rounding",
            "Coefficients in [-1, 1] can be rounded to signs at a cost of twice the nodes' mean largest signed sum.",
            partial(strategies.finite_problems, most_points=6),
            Bound(vector.rounding_within(), measures.rounding),
            instances=60,
            source=OURS,
            examples=[Finite(((1,),), (1,), 1, ((0,),))],
            spoiled={"9/10 in place of 2": vector.rounding_within(Rational(9, 10))},
        ),
        Sampled(
            "ours-no-log",
            f"Ours: for every k, some n shared nodes with signs have {theorem.text}. So Theorem 4.7 needs no log(k).",
            partial(strategies.finite_problems, most_points=5),
            Bound(theorem, _every_weight),
            instances=150,
            examples=[DIP, *(Finite(kernel, (1,) * 4, n) for kernel in _ORTHOGONAL for n in range(1, 7))],
            source=OURS,
            rests_on=("ours-fixed-nodes", "ours-shortfall"),
            notes=(
                "Each instance also has every weight with values in {-1, 0, 1}, and its error is the exact optimum.",
            ),
            spoiled={"3/2 in place of 4": vector.within(error_bounds.UNIFORM_BOUND * Rational(3, 8))},
        ),
    ]


def entries() -> list[Entry]:
    return [*_lemma(), *_theorem(), *_without_the_logarithm()]
