"""A theorem that a paper only quotes."""

from dataclasses import dataclass, replace

from ....theory.terms.claim import AnyClaim
from ...kernel.theorem import Theorem
from ...records.protocol import Check
from ...records.report import verdict_words
from ...records.result import Result
from ...records.settings import Settings
from ..settle import found_nothing, settle
from .entry import Entry
from .reduction import conclude

_IMPLIES_CASE = "The theorem implies this case, which is false."


@dataclass(frozen=True)
class Cited(Entry):
    """Taken on trust, unless `case`, a claim or check that the theorem implies, is false: then it is argued to fail."""

    statement: str
    case: AnyClaim | Check | None = None

    @property
    def preload(self) -> tuple[str, ...]:
        return getattr(self.case, "preload", ())

    def heading(self) -> Result:
        return self.labelled(Result(self.name, "undecided", self.statement))

    def decide(self, settings: Settings) -> Result:
        cited = Result(self.name, "cited", self.statement, method="quoted")
        if self.case is None:
            return self.labelled(cited)
        tried, theorem = self._tried(self.case, settings)
        note = f"the case {tried.statement} is {verdict_words(tried)}"
        # A case is there to be tried. Only a search that ran to its end, and found nothing, is such a trial.
        if tried.verdict == "undecided" and not found_nothing(tried):
            return self.labelled(replace(cited, verdict="undecided", reason=tried.reason, notes=(note,)))
        if not tried.shown_false:
            return self.labelled(
                replace(cited, notes=(note,), instances=tried.instances, worst_ratio=tried.worst_ratio)
            )
        found = {"witness": tried.witness, "path": tried.path, "trusted": tried.trusted, "notes": (*tried.notes, note)}
        heading = self.labelled(replace(cited, **found))
        if theorem:
            return conclude(heading, "fails", _IMPLIES_CASE, [theorem], settings)
        explanation = (_IMPLIES_CASE, *tried.explanation)
        return replace(heading, verdict="argued", concludes="fails", method=tried.method, explanation=explanation)

    @staticmethod
    def _tried(case: AnyClaim | Check, settings: Settings) -> tuple[Result, Theorem | None]:
        if isinstance(case, AnyClaim):
            outcome = settle(case, settings)
            return outcome.result, outcome.theorem
        return case.decide(settings), None
