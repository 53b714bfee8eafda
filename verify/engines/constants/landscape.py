"""How much a claim asks of its constants, point by point, and a climb to where it asks most.

Arb evaluates it, because the peak may lie where floats overflow or cancel.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....numerics.certified.arb import Ball, arb, precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, all_subterms, has_binder
from ..toolkit.points.region import may_hold
from ..toolkit.samples import SLOW_FAR_OUT
from .frames import Frame, FramedAxis
from .roles import Demand

_BITS = (128, 640, 4096)
_BINDER_BITS, _SPECIAL_BITS = (64,), (128, 320)
_ACCURATE_BITS = 36
_OPERATIONS_PER_UNIT = 300
_OPERATIONS_PER_POINT, _OPERATIONS_PER_BINDER = 20, 2000
_SMALLEST_STEP = 1e-4
_BINDER_REACH, _SPECIAL_REACH = 9.0, 40.0  # The farthest levels at which Arb is still quick.
_HIGHEST, _LEAST_GAIN = 1e300, 1e-12
# The shares of random places that lie on their anchor, and on it or at a level within about this spread.
_ON_ANCHOR, _NEAR_ANCHOR, _NEAR_SPREAD = 0.1, 0.6, 1.5
_SLOW_THINNING, _SLOW_ACCURATE_BITS = 6, 10


class Place(NamedTuple):
    frame: Frame
    level: float  # The logarithm of the size.


Position = tuple[Place, ...]


@dataclass(frozen=True)
class Peak:
    height: float  # The logarithm of the looseness that is needed; infinite if none is enough.
    position: Position

    @property
    def remoteness(self) -> float:
        return max((abs(level) for _, level in self.position if level > -math.inf), default=0.0)


class _ImpreciseError(Exception):
    pass


class Landscape:
    def __init__(
        self,
        axes: Sequence[FramedAxis],
        given: tuple[Relation, ...],
        demand: Demand,
        fixed: Mapping[str, Term],
        spend: Callable[[int], None],
    ) -> None:
        """`fixed` gives values to the symbols that have no axis."""
        self.axes, self.given, self.demand, self._fixed, self._spend = axes, given, demand, fixed, spend
        terms = (demand.need, demand.supply, *(fact.gap for fact in given))
        self.slow = has_binder(*terms)
        special = any(node.op in SLOW_FAR_OUT for node in all_subterms(*terms))
        self.farthest = _BINDER_REACH if self.slow else _SPECIAL_REACH if special else math.inf
        self._bits = _BINDER_BITS if self.slow else _SPECIAL_BITS if special else _BITS
        overhead = _OPERATIONS_PER_BINDER if self.slow else _OPERATIONS_PER_POINT
        self._cost = (overhead + sum(term.size for term in terms)) / _OPERATIONS_PER_UNIT
        self._owed = 0.0
        self.seen: dict[Position, float | None] = {}

    def point(self, position: Position) -> dict[str, Ball]:
        """At the current precision."""
        point = dict(zip(self._fixed, ball_program(*self._fixed.values())({}), strict=True))
        for axis, (frame, level) in zip(self.axes, position, strict=True):
            anchor, unit = ball_program(frame.anchor, frame.unit)(point)
            offset = unit * arb(level).exp().mid() if level > -math.inf else arb(0)
            x = anchor + offset
            if not offset.is_zero() and not abs(offset) > x.rad() * 2**_ACCURATE_BITS:
                raise _ImpreciseError
            point[axis.name] = (x.mid() + 0.5).floor().mid() if axis.whole else x
        return point

    def _height(self, position: Position) -> float | None:
        point = self.point(position)
        for fact, gap in zip(self.given, ball_program(*(fact.gap for fact in self.given))(point), strict=True):
            if not may_hold(fact, gap):
                return None
            if not gap.is_finite() or (0 not in fact.signs and gap.contains(0)):
                raise _ImpreciseError
        need, supply = ball_program(self.demand.need, self.demand.supply)(point)
        if (need <= 0 and supply >= 0) or (need < 0 and supply < 0 and need < supply):
            return -math.inf
        if (need > 0 and supply <= 0) or (need >= 0 and supply < 0):
            return math.inf
        ratio = need / supply
        if not ratio.rel_accuracy_bits() > (_SLOW_ACCURATE_BITS if self.slow else _ACCURATE_BITS):
            raise _ImpreciseError
        return max(-_HIGHEST, min(_HIGHEST, float(ratio.log()))) if supply > 0 else None

    def __call__(self, position: Position) -> float | None:
        """None outside the hypotheses, and where Arb cannot tell."""
        if position not in self.seen:
            self.seen[position] = None
            for bits in self._bits:
                self._owed += self._cost * (1 + bits / 1024)
                self._spend(int(self._owed))
                self._owed %= 1
                try:
                    with precision(bits):
                        self.seen[position] = self._height(position)
                    break
                except _ImpreciseError:
                    continue
        return self.seen[position]

    def peaks(self) -> list[Peak]:
        """Every point seen that meets the hypotheses, the highest first."""
        found = (Peak(height, position) for position, height in self.seen.items() if height is not None)
        return sorted(found, key=lambda peak: (-round(peak.height, 9), peak.remoteness))


def _random_place(axis: FramedAxis, rng: random.Random, reach: float) -> Place:
    frame, kind = rng.choice(axis.frames), rng.random()
    if kind < _ON_ANCHOR:
        return Place(frame, -math.inf)
    level = rng.gauss(0, _NEAR_SPREAD) if kind < _NEAR_ANCHOR else rng.uniform(-1, 1) * reach ** rng.random()
    return Place(frame, -abs(level) if frame.is_short else abs(level) if axis.whole else level)


def _neighbours(
    axes: Sequence[FramedAxis], position: Position, step: float, rng: random.Random, reach: float
) -> Iterator[Position]:
    def moved(changes: Sequence[float]) -> Position:
        levels = (level + change for (_, level), change in zip(position, changes, strict=True))
        return tuple(
            Place(place.frame, level if level == -math.inf else max(-reach, min(reach, level)))
            for place, level in zip(position, levels, strict=True)
        )

    count = len(position)
    for i in rng.sample(range(count), count):
        yield from (moved([way * step * (i == j) for j in range(count)]) for way in (1, -1))
    if count > 1:
        yield moved([level * min(step, 1) if level > -math.inf else 0 for _, level in position])
        for _ in range(count):
            yield moved([rng.choice((-2, -1, -1, 0, 1, 1, 2)) * step * rng.choice((1, 1, 0.5)) for _ in position])
    i = rng.randrange(count)
    yield (*position[:i], _random_place(axes[i], rng, reach), *position[i + 1 :])


def climb(landscape: Landscape, start: Peak, rng: random.Random, reach: float, tries: int) -> Peak:
    best, step = start, 1.0
    while tries > 0 and step > _SMALLEST_STEP and best.height < math.inf and best.position:
        for position in _neighbours(landscape.axes, best.position, step, rng, reach):
            tries -= 1
            height = landscape(position)
            if height is not None and height > best.height + _LEAST_GAIN:
                best, step = Peak(height, position), min(reach, step * 2)
                break
        else:
            step /= 3
    return best


def explore(landscape: Landscape, rng: random.Random, reach: float, tries: int) -> Peak | None:
    """The highest point found with no level beyond `reach`, in about so many tries for each axis."""
    reach, count = min(reach, landscape.farthest), len(landscape.axes)
    tries = max(1, tries * count // (_SLOW_THINNING if landscape.slow else 1))
    for _ in range(1 + tries // 2):
        landscape(tuple(_random_place(axis, rng, reach) for axis in landscape.axes))
    near = [peak for peak in landscape.peaks() if peak.remoteness <= reach]
    starts = near[:1] + rng.sample(near[1 : 2 + len(near) // 4], min(1, len(near[1:])))
    climbed = (climb(landscape, start, rng, reach, tries // 2) for start in starts)
    return max(climbed, key=lambda peak: peak.height, default=None)
