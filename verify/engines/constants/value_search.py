"""The search for values of the constants with which a claim can be proved."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product

from ....numerics.certified.arb import arb
from ....theory.terms.term import ONE, Term, fresh_name, has_binder, num, substitute, sym
from ...kernel.goal import Goal, RejectedError
from ...kernel.normal.context import context_for
from ...kernel.theorem import Theorem
from ..toolkit.claim_proof import prove_claim
from ..toolkit.points.admissible import admissible_points
from ..toolkit.prover import Prover, Tactic
from ..toolkit.simple_numbers import rounded
from ..toolkit.variable_bounds import linear_root
from .demands import Surveyor
from .landscape import Position
from .parameter_growth import shapes
from .power_laws import prove_by_orders, sufficient_looseness
from .roles import Demand, Roles

Values = dict[str, Term]

_INNER_LADDER = (1, 2, 4, 10, 100, 1000, 10**5, 10**9)
_SLACKS = ((2, 1), (2, 1, 10), (1, 2, 10, 1000))
_DOUBTFUL_GROWTH = 0.3
_HIGHEST = 10**6
_SHAPE_EXCESS = 7.0
_SHAPE_TRIALS = 12
_LOWEST, _ROUNDING, _LEVEL = -50.0, 1e-7, 1e-9  # Heights, which are logarithms.
_MOST_WORK = 6000  # For one guess.


def round_up(height: float, slack: int = 1) -> Term:
    """A whole number of one significant digit that is at least `slack*exp(height)`, give or take rounding."""
    return rounded(max(arb(1), slack * arb(max(height, _LOWEST) - _ROUNDING).exp()), 1, math.ceil)


def _groups(demands: Sequence[Demand]) -> list[list[Demand]]:
    """Relations that share a factor must be proved with one value of it."""
    groups: list[list[Demand]] = []
    for demand in demands:
        joined = [group for group in groups if any(other.factors & demand.factors for other in group)]
        groups = [group for group in groups if group not in joined] + [[*sum(joined, []), demand]]
    return groups


class ValueSearch:
    def __init__(self, roles: Roles, surveyor: Surveyor, prover: Prover, slack_tactics: Sequence[Tactic]) -> None:
        self._slack_tactics = slack_tactics
        self.roles, self.claim, self.surveyor, self.prover = roles, roles.claim, surveyor, prover
        self._parameters = {constant.name: frozenset(constant.parameters) for constant in self.claim.constants}
        self._settled: dict[tuple[Demand, tuple[Term, ...]], Values] = {}

    def plausible(self) -> Values | None:
        """Values with which no point has been seen to fail."""
        for inner in self._inner_trials():
            guesses = [next(self._guesses(group, inner), None) for group in _groups(self.roles.demands)]
            if None not in guesses:
                values = inner | {name: value for guess in guesses for name, value in (guess or {}).items()}
                return {name: values[name] for name in self.roles.ways}
        return None

    def search(self) -> Theorem | None:
        for inner in self._inner_trials():
            values = dict(inner)
            for group in _groups(self.roles.demands):
                key = group[0], tuple(inner.values())
                found = self._settled[key] if key in self._settled else self._settle(group, inner)
                if found is None:
                    break
                self._settled[key] = found
                values |= found
            else:
                self.prover.begin_round(self.prover.effort)
                if theorem := prove_claim(self.claim, self.prover, {name: values[name] for name in self.roles.ways}):
                    return theorem
        return None

    def _inner_trials(self) -> Iterator[Values]:
        return islice(self._inner_choices(), 2 + min(self.prover.effort, 2))

    def _inner_choices(self) -> Iterator[Values]:
        """From the tightest values that look sufficient on to looser ones."""
        if not self.roles.inner:
            yield {}
            return
        forced = self._forced()
        for looseness in self._inner_loosenesses():
            inner = self.roles.inner_values(looseness) | forced
            if all(
                next(self._guesses(group, inner, doubtful=True), None) is not None
                for group in _groups(self.roles.demands)
            ):
                yield inner
            if forced.keys() == inner.keys():
                return

    def _inner_loosenesses(self) -> Iterator[Term]:
        shared = frozenset.intersection(*(self._parameters[name] for name in self.roles.inner))
        if any(name in fact.free for name in self.roles.inner for fact in self.claim.given):
            shared = frozenset[str]()
        yield from map(num, _INNER_LADDER[:4])
        for shape in shapes(Demand(0, ONE, ONE), shared, self.claim.given, self.claim.integers)[1:_SHAPE_TRIALS]:
            yield from (shape, 4 * shape)
        yield from map(num, _INNER_LADDER[4:])
        if any(self.roles.ways[name] == 0 for name in self.roles.inner):
            yield from (ONE / rung for rung in _INNER_LADDER[1:5])

    def _forced(self) -> Values:
        """The values that equations leave no choice of, as seen at one point."""
        forced: Values = {}
        equations = (relation for relation in self.claim.statement if relation.op == "==")
        for relation, name in product(equations, self._parameters):
            if line := linear_root(relation.gap, name):
                others = line[1].free - self._parameters[name]
                for point in islice(admissible_points(self.claim.given, self.claim.integers, others), 3):
                    value = substitute(line[1], {other: point[other] for other in others})
                    with suppress(RejectedError):
                        forced.setdefault(name, context_for(()).normal.simplified(value))
        return forced

    def _values(self, group: list[Demand], looseness: Term) -> Values:
        values = {name: self.roles.value(name, looseness) for demand in group for name in demand.factors}
        tidy = context_for(self.claim.given, self.claim.integers).normal.simplified
        return {name: min(x, tidy(x), key=lambda term: term.size) if x.free else x for name, x in values.items()}

    def _shapes(self, group: list[Demand], inner: Values, doubtful: bool) -> Iterator[tuple[Term, float]]:
        """Dependences on the parameters that seem to be enough, each with the logarithm of the multiple needed."""
        names = [name for demand in group for name in demand.factors]
        shared = frozenset.intersection(*(self._parameters[name] for name in names)) if names else frozenset[str]()
        stock = shapes(group[0].substitute(inner), shared, self.claim.given, self.claim.integers) if shared else []
        hard: list[tuple[Demand, Position, float]] = []  # The peaks of earlier shapes, and how high each may now be.

        def may_do(shape: Term) -> bool:
            heights = ((self.surveyor.landscape(demand, inner, shape)(at), most) for demand, at, most in hard)
            return all(height is None or height < most for height, most in heights)

        for shape in islice(filter(may_do, [ONE, *stock]), _SHAPE_TRIALS):
            estimates = [self.surveyor.estimate(demand, inner, shape) for demand in group]
            growth, height = max(e.growth for e in estimates), max(e.height for e in estimates)
            level = (
                all(e.seems_bounded for e in estimates)
                or (shape is not ONE and height < _LEVEL)
                or (doubtful and not shared and growth < _DOUBTFUL_GROWTH)
            )
            if level and height < (_HIGHEST if names else _LEVEL):
                yield shape, height
            peaks = ((demand, e.peak) for demand, e in zip(group, estimates, strict=True) if e.peak)
            hard += ((demand, peak.position, max(0.0, min(_SHAPE_EXCESS, peak.height - 1))) for demand, peak in peaks)

    def _guesses(self, group: list[Demand], inner: Values, doubtful: bool = False) -> Iterator[Values]:
        effort = self.prover.effort
        for shape, height in islice(self._shapes(group, inner, doubtful), 1 + effort):
            multiples = dict.fromkeys(round_up(height, slack) for slack in _SLACKS[min(effort, 2)])
            for multiple in multiples if group[0].factors else [ONE]:
                yield self._values(group, multiple if shape is ONE else shape if multiple is ONE else multiple * shape)

    def _goals(self, group: list[Demand], values: Mapping[str, Term]) -> list[Goal]:
        given = tuple(fact.substitute(values) for fact in self.claim.given)
        links = dict.fromkeys(demand.link for demand in group)
        return [Goal(given, self.claim.statement[link].substitute(values), self.claim.integers) for link in links]

    def _proves(self, group: list[Demand], values: Values) -> bool:
        self.prover.begin_round(self.prover.effort)
        self.prover.work = min(self.prover.work, _MOST_WORK)
        return all(map(self.prover.prove, self._goals(group, values)))

    def _proves_with_slack(self, group: list[Demand], values: Values) -> bool:
        goals = self._goals(group, values)
        if self.prover.effort > 1 or any(len(goal.target.free) != 1 or has_binder(goal.relation.gap) for goal in goals):
            return False
        prover = self.prover.with_tactics(self._slack_tactics)
        prover.begin_round(self.prover.effort + 1)
        return self._learnt(map(prover.prove, goals))

    def _learnt(self, theorems: Iterable[Theorem | None]) -> bool:
        """Whether all are there. The prover remembers them."""
        return all(theorem and self.prover.finish(theorem.step, theorem, *theorem.premises) for theorem in theorems)

    def _by_orders(self, group: list[Demand], inner: Values) -> Values | None:
        k = sym(fresh_name("k", self.claim.names))
        names = [name for demand in group for name in demand.factors]
        varying = any(self._parameters[name] for name in names)
        found = islice(self._shapes(group, inner, True), 2) if varying else [(ONE, 0.0)]
        for shape, _ in found:
            goals = self._goals(group, inner | self._values(group, k if shape is ONE else k * shape))
            needs = [sufficient_looseness(goal, k, self.prover) for goal in goals]
            if None not in needs:
                most = max(filter(None, needs), key=lambda need: context_for(()).range(need).hi)
                values = self._values(group, most if shape is ONE else most * shape)
                if self._learnt(prove_by_orders(goal, self.prover) for goal in self._goals(group, inner | values)):
                    return values
        return None

    def _settle(self, group: list[Demand], inner: Values) -> Values | None:
        """Values for the group's factors with which the prover has proved, and now remembers, its relations."""
        by_orders = self._by_orders(group, inner)
        if by_orders is not None:
            return by_orders
        for number, guess in enumerate(self._guesses(group, inner, True)):
            if self._proves(group, inner | guess) or (not number and self._proves_with_slack(group, inner | guess)):
                return guess
        return None
