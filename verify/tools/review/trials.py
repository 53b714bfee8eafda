"""Some small models of a step's facts, in floats, on which many statements can be tried."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random

import numpy as np

from ....numerics.certified.array import Array
from ....numerics.search.models.float_conditions import lowest_along
from ....numerics.search.models.gauss_newton import densely, repaired, samples
from ....numerics.search.models.layout import MAX_PARAMETERS, Choices
from ....numerics.search.models.layout_values import Batch
from ....numerics.search.models.traits import Traits
from ....numerics.search.models.violation import FAILURES, Problem
from ....theory.terms.claim import SortedClaim
from ....theory.terms.propositions import FALSE, compare, conjunction
from ....theory.terms.term import Term, all_subterms, symbols_of
from ...kernel.goal import RejectedError
from .grounding import Grounding, Letters
from .instances import instances

# For each grounding: the values from which counts are drawn, and sizes, and the level of its layout.
_DRAWS = (((2, 2, 3), (2,), 2), ((0, 1, 1, 2), (1, 2), 1), ((1, 2, 3, 4), (2, 3), 2))
_FOR_A_TIE = (0, 0, 0.001)  # The last prefers counts that differ.
_ATTEMPTS, _MOST_STATED = 60, 12
_SAMPLES, _GENERIC, _ENOUGH, _MOST_KEPT, _NEWTON_STEPS = 240, 16, 24, 120, 12
_LAYOUT_WORK = 10  # In units of about a millisecond.
CLEARLY = Fraction(1, 100)  # By how much a step is made to fail.
_UNSUITED = (*FAILURES, RejectedError, ValueError, KeyError, TypeError)


@dataclass
class Trial:
    """The models of one layout."""

    grounding: Grounding
    letters: Letters
    batch: Batch
    count: int
    threshold: float

    def values(self, term: Term) -> Array:
        """Of a number, or of a statement's margin, at each model. NaN where it is undefined, or cannot be computed."""
        try:
            with np.errstate(all="ignore"):
                value = self.batch.value(self.letters(self.grounding.written_out(term)), {})
                value = lowest_along(self.batch, value, list(self.batch.axes))
            return np.broadcast_to(np.reshape(value, -1), self.count)
        except _UNSUITED:
            return np.full(self.count, np.nan)

    def failures(self, statement: Term) -> Array:
        return self.values(statement) < -self.threshold


def relation_of(statement: Term) -> Term:
    return relation_of(statement.args[0]) if statement.op == "surely" else statement


def gap_of(statement: Term) -> Term | None:
    """The room that an inequality between numbers has."""
    if statement.op not in ("<=", "<", ">=", ">") or statement.args[0].sort.kind != "real":
        return None
    small, large = statement.args if "<" in statement.op else statement.args[::-1]
    return large - small


def seems_true(statement: Term, seen: Iterable[Trial]) -> bool:
    """Whether it was defined on some model, and failed on none."""
    is_met = False
    for trial in seen:
        values = trial.values(statement)
        if (values < -trial.threshold).any():
            return False
        is_met = is_met or bool(np.isfinite(values).any())
    return is_met


def _admitted(problem: Problem, rng: np.random.Generator) -> Array:
    """Generic points are moved on to the hypotheses, as those that meet them by chance are mostly degenerate."""
    count = int(np.clip(_LAYOUT_WORK / (problem.cost(1000) / 1000), _ENOUGH, _SAMPLES))
    x = samples(problem, count if problem.size else 1, rng)
    generic = rng.uniform(0.1, 1, (_GENERIC, problem.size)) * rng.choice([0.3, 1, 1, 3], (_GENERIC, problem.size))
    generic[_GENERIC // 2 :] *= rng.choice([-1, 1, 1], (_GENERIC // 2, problem.size))
    x = np.vstack([generic, x])
    is_met = problem.admits(problem(x))
    found = x[is_met]
    if is_met[:_GENERIC].mean() < 0.25 and problem.size:
        mended, scores = repaired(problem, generic[::-1], np.ones(generic.shape, dtype=bool), steps=_NEWTON_STEPS)
        found = np.vstack([mended[problem.admits(scores)], found])
    found = found[:_MOST_KEPT]
    if problem.is_probed and len(found):
        with densely(problem):
            return found[:_GENERIC][problem.admits(problem(found[:_GENERIC]))]
    return found


def _integers(parts: Sequence[Term], given: Sequence[Term], draw: int, random: Random) -> dict[Term, int]:
    """Values that break as few as possible of the facts that are about them alone."""
    symbols = [x for x in symbols_of(*parts).values() if x.sort.whole and not x.sort.random]
    sizes = frozenset[str]().union(*(part.sizes for part in parts))
    ranges = [fact for fact in given if fact.symbols <= set(symbols) and not fact.sizes]
    stated = [int(x.value) + 1 for x in all_subterms(*ranges) if x.value and 2 < x.value <= _MOST_STATED]
    counts, lengths, _ = _DRAWS[draw]
    best, least = dict[Term, int](), np.inf
    for attempt in range(_ATTEMPTS):
        more = (1, 3, 4, 5, *stated) if attempt > _ATTEMPTS // 3 else ()
        values = {x: random.choice((*(lengths if x.name in sizes else counts), *more)) for x in symbols}
        grounding = Grounding(values, frozenset())
        broken = sum(1 / (k + 1) for k, fact in enumerate(ranges) if grounding.written_out(fact) is FALSE)
        chosen = [n for x, n in values.items() if x.name not in sizes]
        broken += _FOR_A_TIE[draw] * (len(chosen) - len(set(chosen)))
        best, least = (values, broken) if broken < least else (best, least)
        if not broken:
            break
    return best


class Bench:
    """A few groundings of one step, each with the instances of the facts that bear on it."""

    def __init__(
        self, step: SortedClaim, given: Sequence[Term], seed: int, keep_time: Callable[[], None], is_coarse: bool
    ) -> None:
        self._is_coarse = is_coarse
        self._step, self._seed, self._keep_time = step, abs(seed), keep_time
        self._given = [*step.given, *given]
        self._grounds: dict[int, tuple[Grounding, Term, dict[Term, list[Term]]] | None] = {}
        self._trials: dict[tuple[int, frozenset[Term]], Trial | None] = {}

    def _ground(self, draw: int) -> tuple[Grounding, Term, dict[Term, list[Term]]] | None:
        if draw not in self._grounds:
            self._grounds[draw], parts = None, [*self._step.statement, *self._given]
            with suppress(*_UNSUITED):
                values = _integers(parts, self._given, draw, Random(self._seed + draw))
                sizes = frozenset[str]().union(*(part.sizes for part in parts))
                grounding = Grounding(values, sizes, self._is_coarse)
                grounding.take_as_known(conjunction(*self._step.statement))
                statement = grounding.written_out(conjunction(*self._step.statement))
                self._grounds[draw] = grounding, statement, instances(statement, self._given, grounding)
        return self._grounds[draw]

    def bears(self, fact: Term) -> bool:
        ground = self._ground(0)
        return not ground or fact in ground[2]

    def _trial(self, draw: int, given: Sequence[Term]) -> Trial | None:
        if not (ground := self._ground(draw)):
            return None
        grounding, statement, found = ground
        chosen = [x for fact in (*self._step.given, *given) for x in found.get(fact, ())]
        chosen += (grounding.written_out(fact) for fact in given if fact not in self._given)
        if (key := (draw, frozenset(chosen))) not in self._trials:
            self._keep_time()
            self._trials[key] = None
            with suppress(*_UNSUITED):
                letters = Letters(chosen)
                claim = SortedClaim((letters(statement),), tuple(map(letters, chosen)))
                rng = np.random.default_rng(self._seed + draw)
                problem = Problem(Traits(claim), Choices(self._seed + draw, _DRAWS[draw][2]))
                problem.on_call = self._keep_time
                if len(points := _admitted(problem, rng)):
                    # Other statements may have letters that this one lacks.
                    spare = rng.uniform(0.1, 1, (len(points), MAX_PARAMETERS - problem.size))
                    problem.layout.is_frozen = False
                    batch = Batch(problem.layout, np.hstack([points, spare]))
                    self._trials[key] = Trial(grounding, letters, batch, len(points), problem.threshold)
        return self._trials[key]

    def can_meet(self, given: Sequence[Term]) -> bool:
        return self._trial(0, given) is not None

    def where(self, given: Sequence[Term], *conditions: Term) -> list[Trial]:
        """Models that Newton's method brings to meet further conditions, as few would by chance."""
        found = self._trial(0, [*given, *conditions])
        return [found] if found else []

    def breaking(self, given: Sequence[Term], statement: Term) -> list[Trial]:
        gap = gap_of(statement)
        found = [] if gap is None else self.where(given, compare(gap, "<=", -CLEARLY))
        return [trial for trial in found if trial.failures(statement).any()]

    def holds(self, given: Sequence[Term], statement: Term) -> bool:
        return seems_true(statement, self.trials(given)) and not self.breaking(given, statement)

    def trials(self, given: Sequence[Term]) -> Iterator[Trial]:
        return filter(None, (self._trial(draw, given) for draw in range(len(_DRAWS))))
