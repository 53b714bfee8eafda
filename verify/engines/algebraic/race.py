"""Searches that can be paused, and a fair race between them that goes on from one round to the next."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeVar

from ...kernel.goal import RejectedError
from ...kernel.theorem import Step, Theorem
from ..toolkit.prover import Prover

Found = TypeVar("Found")
Pausable = Generator[int, None, Found | None]  # It yields the work that it is about to do, and returns what it found.
Chain = tuple[Step, ...]  # Each step but the first applies to a subgoal of an earlier one.


@dataclass
class _Entry:
    search: Pausable[Chain]
    spent: int
    asked: int = 0


class Race:
    def __init__(self) -> None:
        self._entries: list[_Entry] = []

    def enter(self, search: Pausable[Chain], delay: int = 0) -> None:
        """It starts when the others have each had `delay` units of work."""
        self._entries.append(_Entry(search, delay))

    def run(self, prover: Prover, allowance: int) -> Theorem | None:
        """The search that has had the least work goes next, until the allowance is used up."""
        while affordable := [entry for entry in self._entries if entry.asked < allowance]:
            entry = min(affordable, key=lambda entry: entry.spent + entry.asked)
            prover.spend(entry.asked)
            allowance -= entry.asked
            entry.spent += entry.asked
            try:
                entry.asked = next(entry.search)
            except (StopIteration, RejectedError) as end:
                self._entries.remove(entry)
                if theorem := _completed(getattr(end, "value", None) or (), prover):
                    return theorem
        return None


def _completed(chain: Chain, prover: Prover) -> Theorem | None:
    """The side conditions are routine, and are proved only once the main line has succeeded."""
    theorem = None
    for step in reversed(chain):
        with prover.afresh():
            if not (theorem := prover.finish(step, theorem)):
                break
    return theorem
