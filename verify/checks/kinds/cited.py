"""A theorem that a paper only quotes."""

from dataclasses import dataclass, replace

from ....theory.terms.claim import Claim
from ...records.protocol import Check
from ...records.result import Result
from ...records.settings import Settings
from ..settle import settle
from .entry import Entry


@dataclass(frozen=True)
class Cited(Entry):
    """Taken on trust, unless `case`, a claim or check that the theorem implies, is refuted."""

    statement: str
    case: Claim | Check | None = None

    @property
    def preload(self) -> tuple[str, ...]:
        return getattr(self.case, "preload", ())

    def heading(self) -> Result:
        return self.labelled(Result(self.name, "undecided", self.statement))

    def decide(self, settings: Settings) -> Result:
        cited = Result(self.name, "cited", self.statement, method="quoted")
        if self.case is None:
            return self.labelled(cited)
        tried = settle(self.case, settings).result if isinstance(self.case, Claim) else self.case.decide(settings)
        notes = (*tried.notes, f"the case {tried.statement} is {tried.verdict}")
        if tried.verdict == "refuted":
            return self.labelled(replace(tried, statement=self.statement, given=(), integers=(), notes=notes))
        return self.labelled(replace(cited, notes=notes[-1:], instances=tried.instances, worst_ratio=tried.worst_ratio))
