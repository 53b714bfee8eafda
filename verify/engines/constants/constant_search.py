"""Deciding a claim with constants, in rounds of rising effort."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from ....numerics.certified.arb import precision
from ....theory.terms.claim import Claim
from ....theory.terms.term import num
from ...kernel.goal import RejectedError
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, Tactic, first
from ..toolkit.search import CLOSING_EFFORT, Doubt, Evidence, Search, Survival
from .demands import Estimate, Surveyor
from .path_search import PathSearch
from .roles import roles_of
from .value_search import Values, ValueSearch

_LOOSE_INNER = num(10)
_VERY_LOOSE = num(10) ** 30


class ConstantSearch:
    def __init__(
        self, claim: Claim, prover: Prover, seed: int, refuter_for: Callable[[Values], Search], slack: Sequence[Tactic]
    ) -> None:
        """`refuter_for` gives the search for a counterexample with these values for the constants.

        The `slack` tactics are for bounds with room to spare.
        """
        self.claim, self.prover, self._refuter_for = claim, prover, refuter_for
        self.roles = roles_of(claim)
        self.surveyor = Surveyor(claim, prover, seed)
        self.paths = PathSearch(claim, prover)
        self.values = ValueSearch(self.roles, self.surveyor, prover, slack)
        self._refuter: Search | None = None
        self._sampled: Values | None = None  # The refuter's values, if they are plausible.
        self._growing: Estimate | None = None

    def round(self, effort: int) -> Theorem | None:
        self.prover.begin_round(effort)
        inner = self.roles.inner_values(_LOOSE_INNER)
        estimates = [self.surveyor.estimate(demand, inner) for demand in self.roles.demands]
        suspects = [estimate for estimate in estimates if _seems_to_fail(estimate)]
        self._growing = next((e for e in suspects if e.peak and not self.claim.parameters), None)
        # Paths can see slow growth that a climb misses. After the closing round, they only follow up suspicions.
        others = [estimate for estimate in estimates if estimate not in suspects and effort <= CLOSING_EFFORT]
        turns = (self.values.search, self._point) if effort < CLOSING_EFFORT else (self._point, self.values.search)
        for stage in (partial(self._path, suspects + others), *turns):
            self.prover.begin_round(effort)
            with suppress(RejectedError):  # A statement that is nowhere defined has no normal form.
                if theorem := stage():
                    return theorem
        return None

    def evidence(self) -> Evidence | None:
        """Samples alone support no claim whose need keeps growing. A point that beats some values is no doubt."""
        if self._growing:
            return _growth(self._growing)
        found = self._refuter.evidence() if self._refuter and self._sampled else None
        return found if isinstance(found, Survival) else None

    def _path(self, estimates: list[Estimate]) -> Theorem | None:
        return first(self.paths.search(e.landscape, e.peak) for e in estimates)

    def _point(self) -> Theorem | None:
        """A point where the statement is undefined or a constant is of no help. It samples the plausible values."""
        effort, plausible = self.prover.effort, self.values.plausible()
        if self._refuter is None or plausible != self._sampled:
            loose = {
                name: self.roles.value(name, _VERY_LOOSE if name in self.roles.factors else _LOOSE_INNER)
                for name in self.roles.ways
            }
            self._refuter, self._sampled = self._refuter_for(plausible or loose), plausible
        return self._refuter.round(effort) if plausible or effort < CLOSING_EFFORT else None


def _growth(estimate: Estimate) -> Doubt:
    assert estimate.peak
    with precision(4096):
        point = estimate.landscape.point(estimate.peak.position)
    place = ", ".join(f"{axis.name} = {point[axis.name].str(6, radius=False)}" for axis in estimate.landscape.axes)
    decades = estimate.height / math.log(10)
    ratio = "no value is enough" if decades == math.inf else f"the ratio of the sides has reached 10^{decades:.3g}"
    return Doubt("unbounded", f"the constants seem not to exist, but no path was certified: {ratio} near {place}")


def _seems_to_fail(estimate: Estimate) -> bool:
    return not estimate.seems_bounded if estimate.landscape.demand.factors else estimate.height > 0
