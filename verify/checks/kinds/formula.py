"""A statement that one claim expresses in full."""

from dataclasses import dataclass

from ....theory.terms.claim import AnyClaim, names_used
from ...records.result import Result
from ...records.settings import Settings
from ..settle import heading_of
from .entry import Entry


class FormulaEntry(Entry):
    claim: AnyClaim

    @property
    def uses(self) -> tuple[str, ...]:
        return names_used(self.claim)

    def heading(self) -> Result:
        return self.labelled(heading_of(self.claim))

    def decide(self, settings: Settings) -> Result:
        return self.labelled(self.settled(self.claim, settings).result)


@dataclass(frozen=True)
class Formula(FormulaEntry):
    claim: AnyClaim
