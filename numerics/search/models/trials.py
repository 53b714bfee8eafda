"""Some small models of a claim's hypotheses, in floats, on which many other statements can be tried."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ....theory.terms.claim import SortedClaim
from ....theory.terms.term import Term
from ...certified.array import Array
from .float_conditions import lowest_along
from .gauss_newton import densely, repaired, samples
from .layout import MAX_PARAMETERS, Choices
from .layout_values import Batch
from .traits import Traits
from .violation import FAILURES, Problem

_LEVELS = (1, 2, 1, 2, 2, 3)
_MOST_DRAWS, _SAMPLES, _ENOUGH, _REPAIRED, _MOST_KEPT = 40, 300, 12, 12, 120
_LAYOUT_WORK = 12  # In units of about a millisecond.


@dataclass
class Trial:
    """The models of one layout."""

    problem: Problem
    points: Array
    batch: Batch

    def values(self, term: Term) -> Array:
        """Of a number, or of a statement's margin, at each model. NaN where it is undefined, or cannot be computed."""
        try:
            with np.errstate(all="ignore"):
                value = lowest_along(self.batch, self.batch.value(term, {}), list(self.batch.axes))
            return np.broadcast_to(np.reshape(value, -1), len(self.points))
        except (*FAILURES, ValueError, KeyError):
            return np.full(len(self.points), np.nan)

    def failures(self, statement: Term) -> Array:
        return self.values(statement) < -self.problem.threshold


def _admitted(problem: Problem, rng: np.random.Generator) -> Array:
    count = int(np.clip(_LAYOUT_WORK / (problem.cost(1000) / 1000), _ENOUGH, _SAMPLES))
    x = samples(problem, count if problem.size else 1, rng)
    found = x[problem.admits(problem(x))]
    if len(found) < _ENOUGH and problem.size:
        starts = np.vstack([rng.uniform(0.1, 1, (_REPAIRED // 2, problem.size)), x[-_REPAIRED // 2 :]])
        mended, scores = repaired(problem, starts, np.ones(starts.shape, dtype=bool), steps=9)
        found = np.vstack([found, mended[problem.admits(scores)]])
    found = found[:_MOST_KEPT]
    if problem.is_probed and len(found):
        with densely(problem):
            return found[:_ENOUGH][problem.admits(problem(found[:_ENOUGH]))]
    return found


def trials(claim: SortedClaim, seed: int, spend: Callable[[int], None]) -> Iterator[Trial]:
    """One for each of a few layouts, the smallest first. `spend` is told of the work, and may end it by raising."""
    traits, rng, seen, turn = Traits(claim), np.random.default_rng(abs(seed)), set[object](), 0
    for draw in range(_MOST_DRAWS):
        with suppress(*FAILURES):
            spend(1)
            problem = Problem(traits, Choices(int(rng.integers(2**31)), _LEVELS[turn] + draw // 25))
            if (key := tuple(problem.layout.choose.made.items())) in seen and turn > 1:
                return
            seen.add(key)
            turn += 1
            points = _admitted(problem, rng)
            spend(int(problem.work))
            if len(points):
                # Other statements may ask for terms of a sequence that the claim never looks at.
                spare = rng.uniform(0.1, 1, (len(points), MAX_PARAMETERS - problem.size))
                problem.layout.is_frozen = False
                yield Trial(problem, points, Batch(problem.layout, np.hstack([points, spare])))
        if turn == len(_LEVELS):
            return
