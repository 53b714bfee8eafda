"""Checks as work for the worker processes."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..records.protocol import Check
from ..records.result import Result
from ..records.settings import Settings
from .certificates import recall
from .store import Store

# A saved certificate is replayed on its own allowance, so that reusing it does not depend on the time-out.
REPLAY_SECONDS = 120


def with_grace(timeout: float) -> float:
    """A task is expected to stop by itself. A little later, it is stopped."""
    return timeout + min(0.5 + timeout / 10, 5)


@dataclass(frozen=True)
class Deciding:
    checks: Sequence[Check]
    settings: Settings
    saved: Store | Sequence[str | None] | None  # The text of each check's saved certificate.
    explain: bool  # Whether results keep their explanations, which are most of their size.

    def __len__(self) -> int:
        return len(self.checks)

    def preload(self) -> Iterator[str]:
        return (module for check in self.checks for module in getattr(check, "preload", ()))

    @property
    def may_use_torch(self) -> bool:
        return self.settings.device == "cuda" or self.settings.effort == "thorough" or "torch" in self.preload()

    def certificate(self, position: int) -> str | None:
        return None if self.saved is None else self.saved[position]

    def time_limit(self, position: int) -> float:
        return with_grace(self.settings.timeout) + (REPLAY_SECONDS if self.certificate(position) else 0)

    def perform(self, position: int) -> Result:
        start, saved = time.perf_counter(), self.certificate(position)
        result = self.checks[position].decide(replace(self.settings, known=recall(saved) if saved else {}))
        explanation = result.explanation if self.explain else ()
        return replace(result, explanation=explanation, seconds=time.perf_counter() - start)

    def part(self, positions: Sequence[int]) -> "Deciding":
        """These checks alone, with all that another machine needs to decide them."""
        return replace(self, checks=[self.checks[i] for i in positions], saved=[*map(self.certificate, positions)])
