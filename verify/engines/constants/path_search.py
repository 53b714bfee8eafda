"""The search for a path, or a point, that defeats every value of the constants."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice

from ....theory.terms.claim import Claim
from ....theory.terms.relation import below
from ....theory.terms.term import ONE, ZERO, Term, binders_in, num, replace
from ...kernel.goal import Fails, Goal, RejectedError
from ...kernel.rules.claims import counterexample
from ...kernel.rules.paths import along_path
from ...kernel.theorem import Theorem
from ..toolkit.integration.closed_forms import plan
from ..toolkit.prover import OutOfTimeError, Prover
from .frames import Frame
from .landscape import Landscape, Peak
from .power_laws import divergent_exponents
from .roles import positivity
from .routes import Options, Pace, Route, Tracer, cheapest_first, height_along, moves, periodic, towards

_ROUTES = (80, 600, 4000, 15_000, 30_000)
_KERNEL_CALLS = (6, 25, 150, 400, 800)
_FACTORS = ((0, "1"), (1, "2"), (1, "1/2"), (2, "10"), (2, "1/10"))
_GROWTH = 0.01
_STEADY = 0.65
_TIDYING_CALLS = 6
_TIDYING_MOVES, _CLOSED_FORM_WORK = 30, 50
_SLOW_THINNING = 3  # With sums and integrals, that many times fewer routes are tried.


class PathSearch:
    def __init__(self, claim: Claim, prover: Prover) -> None:
        self.claim, self.prover, self._tracer = claim, prover, Tracer(claim)
        self._held = claim.parameters
        self._tried: set[tuple[int, tuple[Term, ...]]] = set()

    def search(self, landscape: Landscape, peak: Peak | None) -> Theorem | None:
        effort, options = self.prover.effort, [moves(axis, axis.name in self._held) for axis in landscape.axes]
        listed, count = cheapest_first(options), _ROUTES[effort] // (2 * _SLOW_THINNING if landscape.slow else 2)
        likely = (
            islice(listed, count),
            self._power_laws(landscape),
            towards(peak) if peak else (),
            islice(listed, count),
        )
        sources = [(route for route in source if _is_promising(landscape, route, not effort)) for source in likely]
        # With sums and integrals, an expansion is cheaper than a trial point.
        blind = islice(cheapest_first(options), 4 * len(options) if landscape.slow else 0)
        for source in (blind, *sources, self._unseen(landscape, options) if effort else ()):
            for route in islice(source, _KERNEL_CALLS[effort]):
                if theorem := self._certified(landscape, route):
                    return self._tidied(landscape, route, theorem)
        return None

    def _unseen(self, landscape: Landscape, options: Options) -> Iterator[Route]:
        """Routes that no trial point can vouch for: in step with an oscillation, or led by a very slow scale."""
        terms = landscape.demand.need, landscape.demand.supply
        for i, axis in enumerate(landscape.axes):
            if axis.name not in self._held and (steps := periodic(axis, terms)):
                yield from islice(cheapest_first([*options[:i], steps, *options[i + 1 :]]), 2 * len(steps))
        outward = (
            route
            for route in cheapest_first(options)
            if all(abs(pace.power) < 2 and not pace.exps for _, pace in route)
        )
        far = (route for route in islice(outward, 3 * len(options) + 3) if any(pace.trend for _, pace in route))
        yield from (route for route in far if height_along(landscape, route, 2) not in (None, -math.inf))

    def _tidied(self, landscape: Landscape, route: Route, theorem: Theorem) -> Theorem:
        """One variable at a time takes the simplest move that still works."""
        with suppress(OutOfTimeError):
            for i, axis in enumerate(landscape.axes if _length(theorem) > 3 * len(route) else ()):
                options = [move for _, move in moves(axis, axis.name in self._held)]
                simpler = options[: options.index(route[i])] if route[i] in options else options
                others = (
                    (*route[:i], move, *route[i + 1 :])
                    for move in [*simpler[:_TIDYING_MOVES], (axis.frames[0], route[i][1])]
                )
                for other in islice((other for other in others if _is_promising(landscape, other)), _TIDYING_CALLS):
                    if (found := self._certified(landscape, other)) and _length(found) < _length(theorem):
                        route, theorem = other, found
                        break
        return theorem

    def _power_laws(self, landscape: Landscape) -> Iterator[Route]:
        """Linear programming gives the exponents. A hypothesis that is tight along them may need a factor."""
        if len(landscape.axes) < 2 or landscape.slow or not landscape.demand.factors:
            return
        if powers := divergent_exponents(self.claim, landscape.demand, self._held, self.prover):
            options = [
                [
                    (cost, (Frame(ZERO, num(way)), Pace(powers[axis.name], factor=Fraction(factor))))
                    for cost, factor in _FACTORS
                    for way in (1, -1)
                    if way == 1 or Frame(ZERO, num(way)) in axis.frames
                ]
                for axis in landscape.axes
            ]
            yield from islice(cheapest_first(options), _ROUTES[self.prover.effort] // 2)

    def _certified(self, landscape: Landscape, route: Route) -> Theorem | None:
        goal, link = Fails(self.claim), landscape.demand.link
        with suppress(RejectedError):
            path = self._tracer.path(landscape.axes, route)
            if (key := (link, tuple(path.values()))) not in self._tried:
                self._tried.add(key)
                self.prover.spend()
                if any(value.free for value in path.values()):
                    along = partial(
                        self.prover.by, goal, along_path, path=path, parameter=self._tracer.t.name, link=link
                    )
                    if (theorem := along(bound=None)) or not landscape.slow:
                        return theorem
                    bound = self._closed_form(path, link) if _is_promising(landscape, route) else None
                    return bound and along(bound=bound)
                with self.prover.afresh():
                    return self.prover.by(goal, counterexample, point=path, link=link)
        return None

    def _closed_form(self, path: dict[str, Term], link: int) -> Term | None:
        """Of the gap, with its sums and integrals worked out."""
        relation, t = self.claim.statement[link].substitute(path), self._tracer.t
        given = (below(ONE, t), *positivity(self.claim), *(fact.substitute(path) for fact in self.claim.given))
        self.prover.spend(_CLOSED_FORM_WORK)
        plans = {part: plan(Goal(given, relation, t.free), part) for part in binders_in(relation.gap)}
        values = {part: found.value for part, found in plans.items() if found}
        return replace(relation.gap, values) if values else None


def _length(theorem: Theorem) -> int:
    parameters = theorem.step.parameters
    return sum(value.size for value in (parameters.get("path") or parameters["point"]).values())


def _is_promising(landscape: Landscape, route: Route, strictly: bool = False) -> bool:
    far = height_along(landscape, route, 2)
    if far is None or far == -math.inf:
        return False
    if far == math.inf or not landscape.demand.factors:
        return far > 0
    near = height_along(landscape, route, 1)
    if near is None or not strictly:
        return near is None or far > near + _GROWTH
    # A ratio that converges, even like 1/log(t), halves its gains.
    nearer = height_along(landscape, route, 0.5)
    return far > near + _GROWTH and (nearer is None or far - near > _STEADY * (near - nearer))
