"""Measuring a sampled theorem's instances, and generating them with Hypothesis."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .measurement import Measurement

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# Hypothesis repeats itself, and some instances do not count, so it is started again until there are enough.
_MAX_ROUNDS, _LEAST_ROUND = 20, 30

Measure = Callable[[Any], Measurement | Sequence[Measurement]]


class FaultError(Exception):
    """A violation or a disagreement. It tells Hypothesis to shrink this instance."""


class Spent(BaseException):
    """Ends the search. Hypothesis would take an ordinary exception for another failure."""


class _Enough(BaseException):
    pass


def _identity(instance: Any) -> str:
    """As `repr`, but for the order of a dictionary's keys, which Hypothesis shuffles."""
    if isinstance(instance, Mapping):
        return f"{{{', '.join(sorted(f'{key!r}: {_identity(value)}' for key, value in instance.items()))}}}"
    return f"[{', '.join(map(_identity, instance))}]" if type(instance) in (list, tuple) else repr(instance)


@dataclass
class Trials:
    """Everything measured so far, once each."""

    measure: Measure
    deadline: float
    shrinks_left: int
    steered: bool = True
    seen: dict[str, tuple[Any, Sequence[Measurement]]] = field(default_factory=dict)
    held: list[tuple[Any, Sequence[Measurement]]] = field(default_factory=list)
    fault: tuple[Any, Measurement] | None = None

    def attempt(self, instance: Any) -> Sequence[Measurement]:
        key = _identity(instance)
        if key not in self.seen:
            if time.monotonic() > self.deadline or (self.fault and self.shrinks_left <= 0):
                raise Spent
            if self.fault:
                self.shrinks_left -= 1
            found = self.measure(instance)
            found = [found] if isinstance(found, Measurement) else found
            self.seen[key] = instance, found
            if found and all(m.holds for m in found):
                self.held.append((instance, found))
        measurements = self.seen[key][1]
        disagreeing = [m for m in measurements if not all(check.agrees for check in m.cross_checks)]
        if faulty := disagreeing or [m for m in measurements if m.violation]:
            self.fault = instance, faulty[0]
            raise FaultError
        return measurements

    def generate(self, strategy: "SearchStrategy[Any]", count: int, seed: int) -> int:
        """Certifies `count` more instances, and returns how many are missing if the strategy stops giving new ones."""
        goal = len(self.held) + count
        for number in range(_MAX_ROUNDS):
            if not (missing := goal - len(self.held)):
                break
            draws = max(missing, _LEAST_ROUND) if number else missing
            self._round(strategy, draws, f"{seed}/{number}" if number else seed, goal)
            if number and goal - len(self.held) == missing:
                break
        return goal - len(self.held)

    def _round(self, strategy: "SearchStrategy[Any]", draws: int, seed: int | str, goal: int) -> None:
        from unittest.mock import patch

        import hypothesis
        from hypothesis.internal.conjecture.engine import ConjectureRunner
        from hypothesis.internal.conjecture.providers import HypothesisProvider

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=draws,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),  # pyright: ignore[reportArgumentType]
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(strategy)
        def search(instance: Any) -> None:
            ratios = [ratio for m in self.attempt(instance) if (ratio := m.ratio) is not None]
            if len(self.held) >= goal and not self.fault:
                raise _Enough
            if ratios and self.steered:
                hypothesis.target(max(ratios))

        # Hypothesis also draws literals from whichever modules are loaded, and then a seed would not fix the instances.
        no_literals = patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None, create=True)
        # It also follows each fresh example with six that differ from it in one part.
        no_variations = patch.object(ConjectureRunner, "generate_mutations_from", lambda *_: None, create=True)
        with (
            no_literals,
            nullcontext() if self.steered else no_variations,
            suppress(hypothesis.errors.Unsatisfiable, _Enough),
        ):
            search()
