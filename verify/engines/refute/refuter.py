"""The search for a counterexample to one claim, in rounds of rising effort."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import islice, product
from operator import add

import numpy as np

from ....numerics.certified.arb import Ball, precision
from ....numerics.certified.array import Array
from ....numerics.certified.interval_special import SPECIAL
from ....numerics.search.noisy import noisy_function
from ....theory.terms.claim import Claim
from ....theory.terms.relation import FALSE
from ....theory.terms.term import Term, has_binder, subterms
from ...kernel.goal import Fails, Goal
from ...kernel.normal.context import context_for
from ...kernel.rules.claims import counterexample, undefined_at
from ...kernel.theorem import Theorem
from ..toolkit.kinks import features
from ..toolkit.points.admissible import admissible_points, natural_points, witnesses
from ..toolkit.points.descent import WORST, descend, penalised
from ..toolkit.points.newton import coarsened, identified, movable, polish, touches_zero
from ..toolkit.points.random_draws import FLOAT_DECADES, awkwardness, sample
from ..toolkit.points.region import Batch, Choice, Region, balls_of, resolved
from ..toolkit.prover import Prover, first
from ..toolkit.search import CLOSING_EFFORT, Doubt, Evidence, Survival
from ..toolkit.tally import Tally
from .cross_check import mpmath_disagrees
from .float_scores import ROWS_PER_LINK, Survey
from .inspection import Finding, Inspector
from .rotations import resonances
from .schedule import ROUNDS, round_for
from .shrink import shrink
from .special_points import far_points, long_ranges, ways_to_be_undefined

_SCIPY_FUNCTIONS = frozenset({*SPECIAL, "erf", "erfc"})
_SIMPLIFYING_WALKERS, _SIMPLIFYING_GENERATIONS = 6, 12
_RECENT_BATCHES, _MOST_UNCLEAR, _CHOICE_WORK = 20, 4000, 0.05
_MODERATE, _SHORT, _ROUNDING = (1e-4, 1e3), 12, 1e-40
_NATURAL_POINTS = 24
_MAX_FEATURES, _MAX_POLISHED, _MAX_UNCERTIFIED, _RETRIED = 12, 32, 5, 2
_RULES = {
    "violated": [counterexample, undefined_at],
    "tie": [counterexample],
    "undefined": [undefined_at],
    "unknown": [undefined_at, counterexample],
}


class Refuter:
    def __init__(
        self, claim: Claim, prover: Prover, seed: int = 0, constants: dict[str, Term] | None = None, screen_on: str = ""
    ) -> None:
        """The search uses these values for the claim's constants. What it certifies fails for all their values.

        With a torch device in `screen_on`, one round also screens a hundred times as many points there.
        """
        self.claim, self._prover, self._rng = claim, prover, np.random.default_rng(abs(seed))
        self._constants, self._screen_on = constants or {}, screen_on
        self.statement = tuple(relation.substitute(self._constants) for relation in claim.statement)
        self.given = tuple(fact.substitute(self._constants) for fact in claim.given)
        self.tally = Tally()
        self.uncertified: list[Finding] = []  # Apparent counterexamples that the kernel has not accepted.
        self._has_ended = False
        self._gaps = [relation.gap for relation in self.statement + self.given]
        self._slow = has_binder(*self._gaps)

    def round(self, effort: int) -> Theorem | None:
        """Once its own rounds have ended, it only asks the kernel again about what it saw."""
        own = [effort] if effort < CLOSING_EFFORT else [] if self._has_ended else range(CLOSING_EFFORT, len(ROUNDS))
        self._prover.begin_round(effort)
        self.uncertified = self.uncertified[:_RETRIED]
        if theorem := first(map(self._certified, self.uncertified)):
            return theorem
        for number in own:
            self._begin(number)
            if theorem := first(map(self._judged, self._findings())):
                return theorem
        self._has_ended = effort >= CLOSING_EFFORT
        return None

    def evidence(self) -> Evidence | None:
        if self.uncertified:
            return _suspicion(self.claim, self.uncertified[0])
        if not self._has_ended:
            return None
        if not any(witnesses(self.given, self.claim.integers)):
            return Doubt("no-point", "no point that meets the hypotheses was found")
        sampled = Claim(self.statement, self.given, self.claim.integers)
        return Survival(sampled, self.tally, self._constants) if self.tally else None

    def examine_suspects(self) -> Theorem | None:
        """After a round, try the points that the prover suspects. Variables that they leave out get some value."""
        points, self._prover.suspects = self._prover.suspects, []
        return first(self._judged(self._at(point)) for point in points)

    def _begin(self, effort: int) -> None:
        self._prover.begin_round(effort)
        names = frozenset(self.claim.variables)
        marked = features(*(relation.gap for relation in self.statement))[:_MAX_FEATURES] if effort else []
        self._round = round_for(effort, self._gaps, bool(names))
        self._region = Region(self.given, self.claim.integers, names, marked, max(0, effort - 1))
        self._inspect = Inspector(self._region, self.statement, self._prover.spend)
        self._guesses = self._round.guesses
        self._seen: set[tuple[Term, ...]] = set()

    def _at(self, point: dict[str, Term]) -> Finding:
        if len(point) < len(self._region.names):
            rest = tuple(fact.substitute(point) for fact in self.given if not fact.free <= point.keys())
            missing = frozenset(self._region.names).difference(point)
            point = next(admissible_points(rest, self.claim.integers, missing), {}) | point
        if not point.keys() >= set(self._region.names):
            return Finding(point, "outside")
        return self._inspect({name: point[name] for name in self._region.names}, self._round.bits)

    def _findings(self) -> Iterator[Finding]:
        region, effort = self._region, self._prover.effort
        if not region.axes:
            yield from self._inspected([{}])
            return
        yield from self._inspected(islice(natural_points(region, self._rng), _NATURAL_POINTS if effort else 0))
        survey = Survey(region, self.statement, self.tally)
        batch = sample(region, self._round.points, self._rng, self._round.decades)
        if effort == 0 and (self._slow or any(node.op in _SCIPY_FUNCTIONS for node in subterms(*self._gaps))):
            survey.unclear.append(batch)  # Arb is done with a few points before SciPy has loaded.
            yield from self._closer_look(survey)
            return
        if effort == 2 and self._screen_on and not self._slow:
            batch += self._screened()
        survey(batch)
        yield from self._closer_look(survey)
        if 0 < effort < 3:
            yield from self._gaps_in_the_domain(batch)
        generations = descend(region, survey, batch, self._rng, self._round.walkers, self._round.decades)
        leaders = batch
        for generation, _ in islice(generations, 1 + self._round.generations):
            leaders = generation
            self._prover.spend(1)
            yield from self._suspects(survey)
        if effort == 0:
            return
        yield from self._closer_look(survey)
        ends = list(region.choices(leaders.finite))
        if not self._slow:
            yield from self._inspected(self._polished(survey, leaders))
        farthest = np.inf if self._round.decades == FLOAT_DECADES else self._round.decades + 2
        yield from self._inspected(far_points(region, ends, self._rng, farthest))
        if effort == CLOSING_EFFORT and ends:
            yield from self._far_in_one_variable(ends[0])

    def _far_in_one_variable(self, near: Choice) -> Iterator[Finding]:
        gaps = [relation.gap for relation in self.statement]
        if self._slow:
            yield from (self._inspect(far, self._round.bits) for far in long_ranges(self._region, near, gaps))
            return
        for gap, axis in product(gaps, (axis for axis in self._region.axes if axis.whole and not axis.solutions)):
            yield from self._inspected(resonances(gap, near, axis.name, self._prover.spend))

    def _screened(self) -> Batch:
        from .screen import screened  # It imports torch.

        kept = []
        for batch in screened(self._region, self.statement, self._rng, self._round.decades, self._screen_on):
            self._prover.spend(0)
            kept.append(batch)
        return reduce(add, kept)

    def _inspected(self, choices: Iterable[Choice]) -> Iterator[Finding]:
        """As many as the round can afford."""
        limit = self._inspect.work + self._round.arb_work
        for choice in choices:
            if (key := tuple(choice.values())) not in self._seen:
                self._seen.add(key)
                yield self._inspect(choice, self._round.bits)
            self._inspect.work += _CHOICE_WORK
            if self._inspect.work > limit:
                return

    def _suspects(self, survey: Survey) -> Iterator[Finding]:
        if not survey.suspects:
            return
        found = reduce(add, survey.suspects)
        if len(found.x) > 1 and not self._slow and awkwardness(found).min() > len(found.x):
            # Variables that must move together cannot be shrunk one at a time.
            generations = descend(
                self._region, survey.simplicity, found, self._rng, _SIMPLIFYING_WALKERS, self._round.decades
            )
            found += next(islice(generations, _SIMPLIFYING_GENERATIONS, None))[0]
        survey.suspects.clear()
        yield from self._inspected(self._region.choices(found[np.argsort(awkwardness(found), kind="stable")]))

    def _closer_look(self, survey: Survey) -> Iterator[Finding]:
        """Arb on the points where floats could not tell: the simplest ones, in turn with ones taken at random."""
        yield from self._suspects(survey)
        batch = reduce(add, survey.unclear[:1] + survey.unclear[1:][-_RECENT_BATCHES:])
        batch, survey.unclear = batch.finite, []
        simplest = np.argsort(awkwardness(batch), kind="stable")
        order = np.column_stack([simplest, self._rng.permutation(len(batch))]).ravel()
        yield from self._inspected(self._region.choices(batch[order[:_MOST_UNCLEAR]]))

    def _gaps_in_the_domain(self, batch: Batch) -> Iterator[Finding]:
        context, names = context_for(self.given, self.claim.integers), frozenset(self._region.names)
        with self._prover.within(self._round.kernel_work // 2):
            assumed = Goal(self.given, FALSE, self.claim.integers)
            doubted = [(i, r) for i, r in enumerate(self.statement) if not self._prover.prove(assumed.defined(r.gap))]
        ways = {way: link for link, relation in doubted for way in ways_to_be_undefined(relation, context)}
        for way, link in islice(ways.items(), 4 * self._prover.effort):
            self._prover.spend()
            outside = admissible_points((*self.given, way), self.claim.integers, names, self._prover.effort - 1)
            points = list(islice(outside, 2))
            self._guesses += len(points)
            yield from map(self._at, points)
            if not points and way.op == "==" and not self._slow:
                yield from self._inspected(self._zero_of(way.gap, batch, link))

    def _zero_of(self, term: Term, batch: Batch, link: int) -> Iterator[Choice]:
        """For a pole that has no closed form."""

        def size(points: Batch) -> Array:
            return abs(noisy_function(term)(self._region.values(points))[0].value)

        for start in self._best(batch, penalised(self._region, size, batch)[0]):
            yield from self._minimum(term**2, start, movable(self._region, start), Finding({}, "undefined", link))

    def _best(self, batch: Batch, scores: Array) -> Iterator[Choice]:
        return self._region.choices(batch[[np.argmin(scores)] if scores.min() < WORST else []])

    def _polished(self, survey: Survey, leaders: Batch) -> Iterator[Choice]:
        """The best point under each score, refined."""
        scores = penalised(self._region, survey, leaders)[: ROWS_PER_LINK * len(self.statement)]
        starts = {
            (row // ROWS_PER_LINK, *start.values()): start
            for row in range(len(scores))
            for start in self._best(leaders, scores[row])
        }
        for (link, *_), start in starts.items():
            relation, names = self.statement[link], movable(self._region, start)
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
        choice = polish(self._region, term, choice, names, self._prover.spend)
        yield choice
        if at_zero and (exact := identified(choice, names)):
            self._guesses += 1
            yield exact
        if at_zero and touches_zero(self._region, term, choice, names):
            self.uncertified.append(replace(at_zero, choice=coarsened(choice, names, digits=_SHORT)))

    def _judged(self, finding: Finding) -> Theorem | None:
        if finding.is_failure:
            with precision(self._round.bits if self._slow else 4 * finding.bits):  # It may only have seemed admissible.
                if len(self.uncertified) >= _MAX_UNCERTIFIED or not self._region.admits(balls_of(finding.choice)):
                    return None
            self.uncertified.append(finding)  # First, as time may run out.
            self.uncertified[-1] = shrink(finding, self._inspect)
            return self._certified(self.uncertified[-1])
        fails = finding.status == "tie" and 0 not in self.statement[finding.link].signs
        if finding.status in ("holds", "tie") and not fails:
            self._record(finding)
        # Without variables there is nothing else to try, and the two sides may differ by less than Arb can see.
        last_resort = finding.status == "tie" and not finding.choice and self._prover.effort > 1
        if (fails or last_resort or finding.status == "unknown") and self._guesses > 0 and _is_moderate(finding.choice):
            self._guesses -= 1
            if fails:
                self.uncertified.append(finding)
            return self._certified(finding)
        return None

    def _record(self, finding: Finding) -> None:
        with precision(finding.bits):
            x = np.array([float(value) for value in balls_of(finding.choice).values()]).reshape(-1, 1)
        if np.isfinite(x).all():
            margins = np.full((len(self.statement), 1), np.inf)
            margins[finding.link] = 0 if finding.status == "tie" else np.inf
            self.tally.add(self._region.names, x, margins)

    def _certified(self, finding: Finding) -> Theorem | None:
        point = resolved(finding.choice)
        relation = self.statement[finding.link].substitute(point)
        if finding.status == "violated" and mpmath_disagrees(relation, finding.bits):
            return None
        for rule in _RULES[finding.status]:
            self._prover.work = self._round.kernel_work * (1 if point else 5)
            if theorem := self._prover.by(Fails(self.claim), rule, point=point, link=finding.link):
                return theorem
        return None


def _suspicion(claim: Claim, finding: Finding) -> Doubt:
    point = ", ".join(f"{name} = {value}" for name, value in sorted(resolved(finding.choice).items()))
    seen = {"tie": "have equal sides", "undefined": "be undefined"}.get(finding.status, "fail")
    where = f" at {point}" if point else ""
    relation = claim.statement[finding.link]
    return Doubt("uncertified", f"{relation} seems to {seen}{where}, but that could not be certified")


def _is_moderate(choice: Choice) -> bool:
    """Far out, and at long decimals, Arb's doubts mean only that it ran out of precision."""
    with precision(64):
        values = balls_of(choice).values()
        short = all(term.value is None or len(str(term)) < _SHORT for term in choice.values())
        return short and all(_may_be_zero(x) or _MODERATE[0] < abs(x) < _MODERATE[1] for x in values)


def _may_be_zero(x: Ball) -> bool:
    """Up to rounding. A number that underflows has a far smaller ball, and one that overflows has no finite one."""
    return x.is_zero() or (x.contains(0) and _ROUNDING < x.rad() < _MODERATE[0])
