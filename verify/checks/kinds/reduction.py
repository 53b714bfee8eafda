"""A statement in words, argued in prose from formula obligations that the kernel certifies."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal

from ....theory.errors import InputError
from ....theory.terms.claim import AnyClaim, Expectation
from ...kernel.goal import Fails, Holds, Reduced
from ...kernel.rules.claims import reduction
from ...kernel.theorem import Theorem
from ...records.protocol import Mutant
from ...records.result import Reason, Result
from ...records.settings import Settings
from ...records.wording import reading
from ..settle import heading_of, result_of
from .entry import Entry

Obligation = AnyClaim | Fails
Obligations = Sequence[Obligation] | Callable[[], Sequence[Obligation]]
_MAX_WIDTH = 200
_CONCLUSIONS: dict[str, Expectation] = {"holds": "holds", "proved": "holds", "fails": "fails", "refuted": "fails"}


def _shortened(claim: AnyClaim) -> str:
    text = reading(heading_of(claim))
    return text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 3] + "..."


def _goal(obligation: Obligation) -> Holds | Fails:
    if isinstance(obligation, Fails):
        return obligation
    return Fails(obligation) if obligation.expect == "fails" else Holds(obligation)


def _listed(theorem: Theorem, number: int) -> str:
    assert isinstance(theorem.goal, Holds | Fails)
    standing = "proved" if isinstance(theorem.goal, Holds) else "refuted"
    return f"Obligation {number}, {standing}: {_shortened(theorem.goal.stated)}"


def conclude(
    heading: Result, concludes: Expectation, argument: str, premises: Sequence[Theorem], settings: Settings
) -> Result:
    """Apply the kernel's reduction rule to theorems about claims. The result is `argued`."""
    goal = Reduced(heading.statement, concludes, argument, tuple(premise.goal for premise in premises))  # type: ignore[arg-type]
    theorem = Theorem(reduction(goal, name=heading.name), tuple(premises))
    listed = (_listed(premise, number) for number, premise in enumerate(premises, 1))
    return result_of(theorem, replace(heading, explanation=(argument, *listed)), settings)


@dataclass(frozen=True)
class Reduction(Entry):
    """`argument` says why the obligations settle `statement`, and `concludes` which way. No machine checks the
    argument, so the best verdict is `argued`.

    An obligation is a claim to prove, or `Fails(claim)` for one to refute. Those that are slow to build may be given as
    a function that returns them. An obligation that is not met leaves the statement undecided, unless `necessary` says
    that the statement implies each of them: then its counterexample argues that the statement fails.
    """

    statement: str
    argument: str
    obligations: Obligations
    _: KW_ONLY
    concludes: Literal["holds", "fails", "proved", "refuted"] = "holds"  # The last two mean the first two.
    necessary: bool = False
    witness: Mapping[str, str] | None = None  # What a refuting argument builds.
    spoiled: Mapping[str, Obligations] = field(default_factory=dict)  # Those of versions known to be false.

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.obligations, Iterator):  # It could be read only once.
            object.__setattr__(self, "obligations", tuple(self.obligations))
        if self.concludes not in _CONCLUSIONS:
            raise InputError(f"concludes is 'holds' or 'fails', not {self.concludes!r}", self.location)

    @property
    def conclusion(self) -> Expectation:
        return _CONCLUSIONS[self.concludes]

    def spoilt(self, change: str) -> "Reduction":
        statement = f"{self.statement} (but {change})"
        return replace(self, statement=statement, obligations=self.spoiled[change], spoiled={})

    def mutants(self) -> list[Mutant]:
        return [Mutant(change, self.spoilt(change), false=True) for change in self.spoiled]

    def goals(self) -> list[Holds | Fails]:
        given = self.obligations() if callable(self.obligations) else self.obligations
        obligations = [given] if isinstance(given, Obligation) else list(given)
        if not all(isinstance(item, Obligation) for item in obligations):
            raise InputError(f"each obligation of {self.name} must be a claim(...) or Fails(claim(...))", self.location)
        if not obligations or not self.argument:
            raise InputError(f"the reduction {self.name} needs an argument and an obligation", self.location)
        return [*map(_goal, obligations)]

    def heading(self) -> Result:
        return self.labelled(Result(self.name, "undecided", self.statement))

    def decide(self, settings: Settings) -> Result:
        deadline = time.monotonic() + settings.timeout
        premises: list[Theorem] = []
        sampled: list[Result] = []
        for goal in self.goals():
            outcome = self.settled(goal.stated, replace(settings, timeout=max(deadline - time.monotonic(), 1e-3)))
            if outcome.theorem is not None and outcome.theorem.goal == goal:
                premises.append(outcome.theorem)
            elif outcome.result.verdict == "supported" and isinstance(goal, Holds) and self.conclusion == "holds":
                sampled.append(outcome.result)
            else:
                return self._unmet(goal, outcome.result, outcome.theorem, settings)
        if sampled:
            notes = tuple(f"supported, not proved: {result.statement}" for result in sampled)
            instances = min(result.instances for result in sampled)
            found = Result(self.name, "supported", self.statement, "reduction", instances=instances, notes=notes)
            return self.labelled(replace(found, explanation=(self.argument,), trusted=(f"the reduction {self.name}",)))
        heading = replace(self.heading(), witness=self.witness)
        return conclude(heading, self.conclusion, self.argument, premises, settings)

    def _unmet(self, goal: Holds | Fails, result: Result, theorem: Theorem | None, settings: Settings) -> Result:
        sentence = f"the obligation {_shortened(goal.stated)} is {result.verdict}"
        heading = self.labelled(Result(self.name, "undecided", self.statement, notes=result.notes))
        if theorem is not None and self.necessary and self.conclusion == "holds":
            heading = replace(heading, witness=result.witness, path=result.path, notes=(sentence, *heading.notes))
            return conclude(heading, "fails", "The statement implies this obligation.", [theorem], settings)
        word = "obligation" if theorem else result.reason.word if result.reason else "unproved"
        at = ", ".join(f"{name} = {value}" for name, value in (result.witness or {}).items())
        return replace(heading, reason=Reason(word, f"{sentence} at {at}" if at else sentence))
