"""Ways to get the proof's construction wrong. Each main theorem's generated instances must expose them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ....numerics.certified.array import Array
from ....numerics.papers.rademacher.site_problem import WEIGHT_UNIT, SiteProblem, drawn_counts, proof_draws
from ....theory.terms.claim import Claim
from ...checks.kinds import Bound
from ...checks.kinds.bound import Quantities


def _zero_model(problem: SiteProblem) -> Array:
    return 0 * proof_draws(problem)


def _signs_all_plus(problem: SiteProblem) -> Array:
    return drawn_counts(problem, problem.site_odds, np.full_like(problem.weights, WEIGHT_UNIT))


def _uniform_nodes(problem: SiteProblem) -> Array:
    return drawn_counts(problem, np.ones_like(problem.site_odds), problem.weights)


def _twice_the_scale(problem: SiteProblem) -> Array:
    return 2 * proof_draws(problem)


def _rounded_weights(problem: SiteProblem) -> Array:
    return drawn_counts(problem, problem.site_odds, np.where(problem.weights < 0, -WEIGHT_UNIT, WEIGHT_UNIT))


def _first_signs_for_all(problem: SiteProblem) -> Array:
    return proof_draws(problem)[:, :1].repeat(problem.k, axis=1)


SCALAR = {
    "the zero model": _zero_model,
    "signs that ignore the weights": _signs_all_plus,
    "nodes that ignore the density": _uniform_nodes,
    "twice the scale": _twice_the_scale,
}
SHARED = SCALAR | {"weights rounded to signs": _rounded_weights, "the same signs for all": _first_signs_for_all}


def spoiled(claim: Claim, quantities: Callable[..., Quantities | None], wrong: Mapping[str, Any]) -> dict[str, Bound]:
    return {f"construction: {name}": Bound(claim, partial(quantities, build)) for name, build in wrong.items()}
