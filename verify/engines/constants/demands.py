"""What a claim asks of its constants numerically, for given values of the inner ones."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ....theory.terms.claim import Claim
from ....theory.terms.term import ONE, Term
from ..toolkit.prover import Prover
from .frames import axes_of
from .landscape import Landscape, Peak, Place, explore
from .roles import Demand

_REACH = (60.0, 150.0, 1500.0, 1500.0, 1500.0)
_TRIES = (40, 100, 250, 400, 400)
_LEVEL = 0.02


@dataclass(frozen=True)
class Estimate:
    landscape: Landscape
    peak: Peak | None
    growth: float  # How much higher the peak is than the best within a third of its reach.

    @property
    def height(self) -> float:
        return self.peak.height if self.peak else -math.inf

    @property
    def seems_bounded(self) -> bool:
        return self.peak is not None and self.height < math.inf and self.growth < _LEVEL


class Surveyor:
    """It remembers every point, so that each round builds on the last."""

    def __init__(self, claim: Claim, prover: Prover, seed: int) -> None:
        self.claim, self.prover, self._rng = claim, prover, random.Random(seed)
        self.axes = axes_of(claim)
        self._landscapes: dict[tuple[Demand, tuple[Term, ...]], Landscape] = {}
        self._estimates: dict[tuple[Landscape, int], Estimate] = {}

    def landscape(self, demand: Demand, inner: Mapping[str, Term], shape: Term = ONE) -> Landscape:
        fixed = {constant.name: ONE for constant in self.claim.constants}
        fixed |= {name: value for name, value in inner.items() if not value.free}
        shaped = demand if shape is ONE else replace(demand, supply=shape * demand.supply)
        key = shaped.substitute(inner), tuple(fixed.values())
        if key not in self._landscapes:
            self._landscapes[key] = Landscape(self.axes, self.claim.given, key[0], fixed, self.prover.spend)
        return self._landscapes[key]

    def estimate(self, demand: Demand, inner: Mapping[str, Term], shape: Term = ONE) -> Estimate:
        landscape, effort = self.landscape(demand, inner, shape), self.prover.effort
        if (landscape, effort) not in self._estimates:
            reach = min(_REACH[effort], landscape.farthest)
            near = explore(landscape, self._rng, reach / 3, _TRIES[effort])
            far = explore(landscape, self._rng, reach, _TRIES[effort] // 2)
            self._estimates[landscape, effort] = Estimate(landscape, far, _growth(landscape, near, far, reach))
        return self._estimates[landscape, effort]


def _growth(landscape: Landscape, near: Peak | None, far: Peak | None, reach: float) -> float:
    if far is None or near is None or far.remoteness < reach / 2:
        return 0.0
    pulled_in = landscape(tuple(Place(frame, level * 2 / 3) for frame, level in far.position))
    # The last third of the way counts double, so that a ratio which is levelling off shows little growth.
    gains = (far.height - near.height, math.inf if pulled_in is None else 2 * (far.height - pulled_in))
    return max(0.0, min(gains)) if far.height > near.height else 0.0
