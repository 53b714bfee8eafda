"""Deciding a claim with constants, in rounds of rising effort."""

from contextlib import suppress

from ....theory.terms.claim import Claim
from ....theory.terms.term import num
from ...kernel.goal import RejectedError
from ...kernel.theorem import Theorem
from ..refute.refuter import Refuter
from ..toolkit.prover import Prover
from .demands import Estimate, Surveyor
from .path_search import PathSearch
from .roles import roles_of
from .values import ValueSearch

_LOOSE_INNER = num(10)
_VERY_LOOSE = num(10) ** 30


class ConstantSearch:
    def __init__(self, claim: Claim, prover: Prover, seed: int = 0) -> None:
        self.claim, self.prover, self.seed = claim, prover, seed
        self.roles = roles_of(claim)
        self.surveyor = Surveyor(claim, prover, seed)
        self.paths = PathSearch(claim, prover)
        self.values = ValueSearch(self.roles, self.surveyor, prover)
        self.refuter: Refuter | None = None
        self.sampled: dict[str, str] = {}
        self.growing: Estimate | None = None

    def round(self, effort: int) -> Theorem | None:
        self.prover.begin_round(effort)
        inner = self.roles.inner_values(_LOOSE_INNER)
        estimates = [self.surveyor.estimate(demand, inner) for demand in self.roles.demands]
        suspects = [estimate for estimate in estimates if _seems_to_fail(estimate)]
        self.growing = next((e for e in suspects if e.peak and not self.claim.parameters), None)
        others = [estimate for estimate in estimates if estimate not in suspects]
        # The first rounds' paths are cheap, and they see slow growth that a climb can miss.
        early, late = (suspects + others, []) if effort < 2 else (suspects, others)
        for stage in (lambda: self._path(early), self.values.search, self._point, lambda: self._path(late)):
            with suppress(RejectedError):  # A statement that is nowhere defined has no normal form.
                if theorem := stage():
                    return theorem
        return None

    def _path(self, estimates: list[Estimate]) -> Theorem | None:
        return next(filter(None, (self.paths.search(e.landscape, e.peak) for e in estimates)), None)

    def _point(self) -> Theorem | None:
        """A point where the statement is undefined or a constant is of no help. It samples the plausible values."""
        plausible = self.values.plausible
        values = plausible or {
            name: self.roles.value(name, _VERY_LOOSE if name in self.roles.factors else _LOOSE_INNER)
            for name in self.roles.ways
        }
        printed = {name: str(values[name]) for name in self.roles.ways} if plausible else {}
        if self.refuter is None or printed != self.sampled:
            self.refuter, self.sampled = Refuter(self.claim, self.seed, values), printed
        self.prover.begin_round(self.prover.effort)
        return self.refuter.search(self.prover) if plausible or self.prover.effort < 2 else None


def _seems_to_fail(estimate: Estimate) -> bool:
    return not estimate.seems_bounded if estimate.landscape.demand.factors else estimate.height > 0
