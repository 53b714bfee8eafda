"""What the runner runs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from .result import Result
from .settings import Settings

if TYPE_CHECKING:
    pass


class Check(Protocol):
    """A formula claim, a step of a manuscript, a reduction, a sampled theorem or a citation. It must pickle.

    It may also have `preload`, the names of slow modules that the runner should import before any clock starts.
    """

    @property
    def name(self) -> str: ...

    def heading(self) -> Result:
        """Its name, statement and place, as `undecided`: cheap, and what is reported if `decide` is cut short."""
        ...

    def decide(self, settings: Settings) -> Result:
        """Should return within `settings.timeout`; the runner ends it soon after."""
        ...


@dataclass(frozen=True)
class Mutant:
    """What a check's `mutants()` method yields. If it is known to be `false`, its survival fails the run."""

    change: str
    check: Check
    false: bool = False
