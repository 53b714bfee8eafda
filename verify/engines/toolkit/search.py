"""What every search for a verdict on a whole claim offers: theorems, and failing those, evidence."""

from dataclasses import dataclass, field
from typing import Protocol

from ....theory.terms.claim import Claim
from ....theory.terms.term import Term
from ...kernel.theorem import Theorem
from .tally import Tally

# In this round a search for a counterexample does all that it has left, ahead of the long rounds of the proof search.
CLOSING_EFFORT = 2


@dataclass(frozen=True)
class Doubt:
    """Why the claim is not to be called supported, whatever else was seen."""

    word: str
    sentence: str


@dataclass(frozen=True)
class Survival:
    """A search for a counterexample ran to its end, and the claim held at every point that it tried."""

    claim: Claim  # With these values in place of its constants.
    tally: Tally
    constants: dict[str, Term] = field(default_factory=dict)


@dataclass(frozen=True)
class ModelsTried:
    """The same for a claim past scalars: the models that met its hypotheses."""

    count: int
    ranges: dict[str, tuple[float, float]]
    families: tuple[str, ...]
    constants: dict[str, float] = field(default_factory=dict)


Evidence = Doubt | Survival | ModelsTried


class Search(Protocol):
    def round(self, effort: int) -> Theorem | None:
        """Called with each effort in turn, from 0. `OutOfTimeError` may end it at any point."""

    def evidence(self) -> Evidence | None:
        """Asked for once no search has found a theorem. One that was cut short reports no `Survival`."""
