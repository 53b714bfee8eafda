"""One round of the search for a counterexample: floats propose points, and Arb inspects the likely ones."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice, product
from operator import add

import numpy as np

from ....numerics.certified.array import Array
from ....numerics.certified.interval_special import SPECIAL
from ....numerics.search.noisy import noisy_function
from ....theory.terms.claim import Claim
from ....theory.terms.relation import FALSE
from ....theory.terms.term import Term, has_binder, subterms
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for
from ..toolkit.kinks import features
from ..toolkit.points.admissible import admissible_points, natural_points
from ..toolkit.points.descent import WORST, descend, penalised
from ..toolkit.points.newton import coarsened, identified, movable, polish, touches_zero
from ..toolkit.points.random_draws import FLOAT_DECADES, awkwardness, sample
from ..toolkit.points.region import Batch, Choice, Region
from ..toolkit.prover import Prover
from ..toolkit.search import CLOSING_EFFORT
from ..toolkit.tally import Tally
from .float_scores import ROWS_PER_LINK, Survey
from .inspection import Finding, Inspector
from .rotations import resonances
from .schedule import round_for
from .special_points import far_points, long_ranges, ways_to_be_undefined

_SCIPY_FUNCTIONS = frozenset({*SPECIAL, "erf", "erfc"})
_SIMPLIFYING_WALKERS, _SIMPLIFYING_GENERATIONS = 6, 12
_RECENT_BATCHES, _MOST_UNCLEAR, _CHOICE_WORK = 20, 4000, 0.05
_NATURAL_POINTS, _MAX_FEATURES, _MAX_POLISHED, _DOUBT_DIGITS = 24, 12, 32, 12
_LONG_RANGE_BITS = 256


class Hunt:
    def __init__(
        self, claim: Claim, prover: Prover, rng: np.random.Generator, doubt: Callable[[Finding], None]
    ) -> None:
        """At the prover's present effort. `doubt` is told of a tie or a pole that lies at no exact point."""
        self.statement, self.given, self.integers = claim.statement, claim.given, claim.integers
        self._prover, self._rng, self._doubt = prover, rng, doubt
        self._gaps = [relation.gap for relation in self.statement + self.given]
        marked = features(*(relation.gap for relation in self.statement))[:_MAX_FEATURES] if prover.effort else []
        self.round, self.slow = round_for(prover.effort, self._gaps, bool(claim.variables)), has_binder(*self._gaps)
        self.region = Region(self.given, self.integers, frozenset(claim.variables), marked, max(0, prover.effort - 1))
        self.inspect = Inspector(self.region, self.statement, prover.spend)
        self.guesses = self.round.guesses
        self._seen: set[tuple[Term, ...]] = set()

    def at(self, point: dict[str, Term]) -> Finding:
        if len(point) < len(self.region.names):
            rest = tuple(fact.substitute(point) for fact in self.given if not fact.free <= point.keys())
            missing = frozenset(self.region.names).difference(point)
            point = next(admissible_points(rest, self.integers, missing), {}) | point
        if not point.keys() >= set(self.region.names):
            return Finding(point, "outside")
        return self.inspect({name: point[name] for name in self.region.names}, self.round.bits)

    def findings(self, tally: Tally, screen_on: str) -> Iterator[Finding]:
        region, effort = self.region, self._prover.effort
        if not region.axes:
            yield from self._inspected([{}])
            return
        natural = list(islice(natural_points(region, self._rng), _NATURAL_POINTS if effort else 0))
        yield from self._inspected(natural)
        survey = Survey(region, self.statement, tally)
        batch = sample(region, self.round.points, self._rng, self.round.decades)
        if effort == 0 and (self.slow or any(node.op in _SCIPY_FUNCTIONS for node in subterms(*self._gaps))):
            survey.unclear.append(batch)  # Arb is done with a few points before SciPy has loaded.
            yield from self._closer_look(survey)
            return
        if effort == 2 and screen_on and not self.slow:
            batch += self._screened(screen_on)
        survey(batch)
        yield from self._closer_look(survey)
        if 0 < effort < 3:
            yield from self._gaps_in_the_domain(batch)
        generations = descend(region, survey, batch, self._rng, self.round.walkers, self.round.decades)
        leaders = batch
        for generation, _ in islice(generations, 1 + self.round.generations):
            leaders = generation
            self._prover.spend(1)
            yield from self._suspects(survey)
        if effort == 0:
            return
        yield from self._closer_look(survey)
        ends = list(region.choices(leaders.finite)) or natural
        if not self.slow:
            yield from self._inspected(self._polished(survey, leaders))
        farthest = np.inf if self.round.decades == FLOAT_DECADES else self.round.decades + 2
        yield from self._inspected(far_points(region, ends, self._rng, farthest))
        if effort == CLOSING_EFFORT:
            yield from self._far_in_one_variable(ends[0])

    def _far_in_one_variable(self, near: Choice) -> Iterator[Finding]:
        gaps = [relation.gap for relation in self.statement]
        if self.slow:
            yield from (self.inspect(far, _LONG_RANGE_BITS) for far in long_ranges(self.region, near, gaps))
        for gap in () if self.slow else gaps:
            yield from self._inspected(resonances(self.region, gap, near, self._prover.spend))

    def _screened(self, device: str) -> Batch:
        from .screen import screened  # It imports torch.

        kept = []
        for batch in screened(self.region, self.statement, self._rng, self.round.decades, device):
            self._prover.spend(0)
            kept.append(batch)
        return reduce(add, kept)

    def _inspected(self, choices: Iterable[Choice]) -> Iterator[Finding]:
        """As many as the round can afford."""
        limit = self.inspect.work + self.round.arb_work
        for choice in choices:
            if (key := tuple(choice.values())) not in self._seen:
                self._seen.add(key)
                yield self.inspect(choice, self.round.bits)
            self.inspect.work += _CHOICE_WORK
            if self.inspect.work > limit:
                return

    def _suspects(self, survey: Survey) -> Iterator[Finding]:
        if not survey.suspects:
            return
        found = reduce(add, survey.suspects)
        if len(found.x) > 1 and not self.slow and awkwardness(found).min() > len(found.x):
            # Variables that must move together cannot be shrunk one at a time.
            generations = descend(
                self.region, survey.simplicity, found, self._rng, _SIMPLIFYING_WALKERS, self.round.decades
            )
            found += next(islice(generations, _SIMPLIFYING_GENERATIONS, None))[0]
        survey.suspects.clear()
        yield from self._inspected(self.region.choices(found[np.argsort(awkwardness(found), kind="stable")]))

    def _closer_look(self, survey: Survey) -> Iterator[Finding]:
        """Arb on the points where floats could not tell: the simplest ones, in turn with ones taken at random."""
        yield from self._suspects(survey)
        batch = reduce(add, survey.unclear[:1] + survey.unclear[1:][-_RECENT_BATCHES:])
        batch, survey.unclear = batch.finite, []
        simplest = np.argsort(awkwardness(batch), kind="stable")
        order = np.column_stack([simplest, self._rng.permutation(len(batch))]).ravel()
        yield from self._inspected(self.region.choices(batch[order[:_MOST_UNCLEAR]]))

    def _gaps_in_the_domain(self, batch: Batch) -> Iterator[Finding]:
        context, names = context_for(self.given, self.integers), frozenset(self.region.names)
        with self._prover.within(self.round.kernel_work // 2):
            assumed = Goal(self.given, FALSE, self.integers)
            doubted = [(i, r) for i, r in enumerate(self.statement) if not self._prover.prove(assumed.defined(r.gap))]
        ways = {way: link for link, relation in doubted for way in ways_to_be_undefined(relation, context)}
        for way, link in islice(ways.items(), 4 * self._prover.effort):
            self._prover.spend()
            outside = admissible_points((*self.given, way), self.integers, names, self._prover.effort - 1)
            points = list(islice(outside, 2))
            self.guesses += len(points)
            yield from map(self.at, points)
            if not points and way.op == "==" and not self.slow:
                yield from self._inspected(self._zero_of(way.gap, batch, link))

    def _zero_of(self, term: Term, batch: Batch, link: int) -> Iterator[Choice]:
        """For a pole that has no closed form."""

        def size(points: Batch) -> Array:
            return abs(noisy_function(term)(self.region.values(points))[0].value)

        for start in self._best(batch, penalised(self.region, size, batch)[0]):
            yield from self._minimum(term**2, start, movable(self.region, start), Finding({}, "undefined", link))

    def _best(self, batch: Batch, scores: Array) -> Iterator[Choice]:
        return self.region.choices(batch[[np.argmin(scores)] if scores.min() < WORST else []])

    def _polished(self, survey: Survey, leaders: Batch) -> Iterator[Choice]:
        """The best point under each score, refined."""
        scores = penalised(self.region, survey, leaders)[: ROWS_PER_LINK * len(self.statement)]
        starts = {
            (row // ROWS_PER_LINK, *start.values()): start
            for row in range(len(scores))
            for start in self._best(leaders, scores[row])
        }
        for (link, *_), start in starts.items():
            relation, names = self.statement[link], movable(self.region, start)
            gap = relation.gap**2 if relation.op == "!=" else relation.gap
            at_zero = None if 0 in relation.signs else Finding({}, "tie", link)
            if relation.op != "==" and len(names) <= _MAX_POLISHED:
                yield from self._minimum(gap, start, names, at_zero)
                # Equality may hold along a whole curve, which is met by fixing all variables but one.
                for name, digits in product(names[:3], (1, 2)) if at_zero and len(names) > 1 else ():
                    others = [other for other in names if other != name]
                    yield from self._minimum(gap, coarsened(start, others, digits), [name], at_zero)

    def _minimum(self, term: Term, choice: Choice, names: list[str], at_zero: Finding | None) -> Iterator[Choice]:
        """`at_zero` is what it would mean if the term were exactly zero there."""
        choice = polish(self.region, term, choice, names, self._prover.spend)
        yield choice
        if at_zero and (exact := identified(choice, names)):
            self.guesses += 1
            yield exact
        if at_zero and touches_zero(self.region, term, choice, names):
            self._doubt(replace(at_zero, choice=coarsened(choice, names, digits=_DOUBT_DIGITS)))
