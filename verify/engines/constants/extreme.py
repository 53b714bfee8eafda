"""Where a claim asks most of one constant, and how much: at a point, or in the limit along a path."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from ....numerics.certified.arb import Ball, precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.claim import Claim
from ....theory.terms.term import ONE, OO, ZERO, Term, call, has_binder, is_infinite, substitute
from ...kernel.goal import RejectedError, mentions
from ...kernel.limits.at_infinity import limit
from ...kernel.normal.context import context_for
from ..toolkit.points.newton import POLISH_BITS, identified, movable, polish
from ..toolkit.points.region import Region, balls_of, resolved
from ..toolkit.prover import Prover
from ..toolkit.roots import sign_changes
from ..toolkit.simple_numbers import closed_form, rounded
from .demands import Surveyor
from .landscape import Landscape, Peak, Place, climb
from .parameter_growth import stationary_points
from .roles import Demand, positivity, roles_of
from .routes import Tracer, cheapest_first, height_along, moves, towards

_ROUTES, _SLOW_ROUTES = 150, 25
_LIMITS = 8
_CLIMB, _SLOW_CLIMB, _REACH = 300, 30, 200.0
_EXACT_SIZE = 40
_TIE, _FLOAT_TIE, _SAME_PLACE = 1e-40, 1e-13, 1e-8
_PLAIN = context_for(()).normal.simplified


@dataclass(frozen=True)
class Extreme:
    """The constant must be at least `way*need` (`way` 1) or at most that (-1), at `place`."""

    way: int
    need: Term
    place: dict[str, Term]
    parameter: str = ""  # For a path: what tends to infinity.
    is_exact: bool = True  # Whether the place is thought to be the extreme itself, and not a number near it.

    @property
    def ball(self) -> Ball:
        """Of `need`."""
        with precision(128 if has_binder(self.need) else POLISH_BITS):
            return ball_program(self.need)({})[0]

    @property
    def closed_form(self) -> Term | None:
        """A guess at the best constant."""
        with precision(POLISH_BITS):
            simple = self.is_exact and self.need.size <= _EXACT_SIZE
            guess = self.need if simple else closed_form(self.ball, _FLOAT_TIE)
        return guess and _PLAIN(self.way * guess)


def _simplest(landscape: Landscape, peak: Peak) -> Peak:
    """As high a point, with each variable on an anchor or at unit distance from one if that costs nothing."""
    for i, axis in enumerate(landscape.axes):
        for place in (Place(frame, level) for level in (-math.inf, 0.0) for frame in axis.frames):
            position = (*peak.position[:i], place, *peak.position[i + 1 :])
            if (height := landscape(position)) is not None and height >= peak.height - _FLOAT_TIE:
                peak = Peak(height, position)
                break
    return peak


def _points(
    claim: Claim, need: Term, landscape: Landscape, peak: Peak, prover: Prover
) -> Iterator[tuple[dict[str, Term], bool]]:
    """The peak, polished; and what it may be exactly."""
    region = Region(claim.given, claim.integers, frozenset(claim.variables))
    with precision(4096):
        start = landscape.point(peak.position)
        anchored = {
            axis.name: place.frame.anchor
            for axis, place in zip(landscape.axes, peak.position, strict=True)
            if (place.level == -math.inf or place.frame.unit is ZERO) and not axis.whole
        }
        choice = {axis.name: anchored.get(axis.name) or rounded(start[axis.name], 30) for axis in landscape.axes}
    if list(choice) != region.names:
        choice = {name: resolved(choice)[name] for name in region.names}
    names = [name for name in movable(region, choice) if name not in anchored]
    choice = choice if landscape.slow else polish(region, -need, choice, names, prover.spend)
    yield resolved(choice), not names
    if exact := identified(choice, names):
        yield resolved(exact), True
    elif len(claim.variables) == len(names) == 1:
        stationary = stationary_points(need, names[0], context_for(claim.given))
        with precision(POLISH_BITS):
            x = balls_of(choice)[names[0]]
            near = [point for point in stationary if abs(ball_program(point)({})[0] / x - 1) < _SAME_PLACE]
        yield from (({names[0]: point}, True) for point in near[:1])


def _limits(claim: Claim, need: Term, landscape: Landscape, peak: Peak, prover: Prover) -> Iterator[Extreme]:
    tracer = Tracer(claim)
    routes = chain(
        islice(cheapest_first([*map(moves, landscape.axes)]), _SLOW_ROUTES if landscape.slow else _ROUTES),
        towards(peak, precise=True),
    )
    moving = [route for route in dict.fromkeys(routes) if any(pace.trend for _, pace in route)]
    heights = {route: height for route in moving if (height := height_along(landscape, route, 2)) is not None}
    highest = sorted(heights, key=lambda route: -round(min(heights[route], peak.height), 3))[:_LIMITS]
    for route in (route for route in heights if route in highest):
        prover.spend()
        with suppress(RejectedError):
            path = tracer.path(landscape.axes, route)
            value = limit(substitute(need, path), tracer.t.name, tracer.context)
            exact = all(pace.factor.denominator <= 100 for _, pace in route)
            yield Extreme(1, value, path, tracer.t.name, exact)


def _threshold(claim: Claim, name: str, demand: Demand, way: int) -> Term | None:
    """What `way` times the constant must be at least."""
    if demand.factors:
        return demand.need / demand.supply if way == 1 else -demand.supply / demand.need
    context = context_for((*claim.given, *positivity(claim)), claim.integers)
    return next((way * root for root in sign_changes(claim.statement[demand.link].gap, name, context)), None)


def _candidates(claim: Claim, need: Term, link: int, prover: Prover, seed: int) -> Iterator[Extreme]:
    surveyor = Surveyor(claim, prover, seed)
    # Heights are logarithms, so a need that is nowhere positive is climbed through its reciprocal.
    for demand in (Demand(link, need, ONE), Demand(link, ONE, call("abs", need))):
        estimate = surveyor.estimate(demand, {})
        if estimate.height > -math.inf:
            break
    if estimate.peak is None:
        return
    landscape = estimate.landscape
    reach, tries = min(_REACH, landscape.farthest), _SLOW_CLIMB if landscape.slow else _CLIMB
    peak = _simplest(landscape, climb(landscape, estimate.peak, random.Random(seed), reach, tries))
    for point, exact in _points(claim, need, landscape, peak, prover):
        with suppress(RejectedError):
            value = substitute(need, point)
            if exact:
                value, point = _PLAIN(value), {name: _PLAIN(x) for name, x in point.items()}
            yield Extreme(1, value, point, is_exact=exact)
    yield from _limits(claim, need, landscape, peak, prover)


def _beats(new: Extreme, old: Extreme) -> bool:
    if is_infinite(new.need) or is_infinite(old.need):
        return new.need is OO and old.need is not OO
    with precision(POLISH_BITS):
        gain, tie = new.ball - old.ball, _TIE * abs(new.ball)
        return gain > tie or (not gain < -tie and new.is_exact and not old.is_exact)


def extreme(claim: Claim, name: str, prover: Prover, seed: int = 0) -> Extreme | None:
    """For a claim whose only constant is `name`. None if the statement cannot be solved for it."""
    roles, best = roles_of(claim), None
    way = roles.ways[name]
    for demand in (demand for demand in roles.demands if name in claim.statement[demand.link].free):
        need = _threshold(claim, name, demand, way) if way and not mentions(name, claim.given) else None
        if need is None:
            return None
        for candidate in _candidates(claim, need, demand.link, prover, seed):
            if (candidate.need is OO or candidate.ball.is_finite()) and (best is None or _beats(candidate, best)):
                best = candidate
    return best and replace(best, way=way)
