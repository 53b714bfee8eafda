"""A theorem about every member of a class, tried on generated instances."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from ....theory.errors import InputError
from ....theory.terms.claim import Claim
from ...records.protocol import Mutant
from ...records.result import Reason, Result
from ...records.settings import Settings
from ..settle import settle
from .bound import Bound
from .entry import Entry
from .measurement import Measurement
from .reduction import conclude

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# The rest of the time-out is for the last measurement and for the certificate.
_SEARCH_SHARE = 0.8
_SHRINK_SHARE = 2  # Measurements for shrinking a failure, over those for finding one.
# What `--effort thorough` multiplies the number of instances by: those screened in torch, or else those certified.
_SCREENED, _UNSCREENED = 100, 10
_WORST_FEW = 3
_TIGHTENINGS = 3  # Each costs as much as the check itself.

Measure = Callable[[Any], Measurement | Sequence[Measurement]]


@dataclass(frozen=True)
class Screen:
    """A family of instances with real parameters in a box, on which torch can estimate value/bound in batches."""

    lower: Sequence[float]
    upper: Sequence[float]
    ratio: Callable[[Any], Any]  # From a float64 tensor with one row for each instance to their ratios.
    instance: Callable[[Sequence[float]], Any]  # From one row to an instance that meets the theorem's hypotheses.

    def worst(self, count: int, keep: int, settings: Settings) -> list[Any]:
        """The instances with the largest estimated ratios, after screening `count` and climbing from the best."""
        from ....numerics.search.device import torch_device
        from ....numerics.search.screening import worst_points

        device = torch_device(settings.device)
        points = worst_points(self.ratio, self.lower, self.upper, count, keep, settings.seed, device)
        return [self.instance(point) for point in points]


class _FaultError(Exception):
    """Tells Hypothesis to shrink this instance."""


class _Spent(BaseException):
    """Ends the search. Hypothesis would take an ordinary exception for another failure."""


@dataclass
class _Trials:
    """Everything measured so far, by the instance's `repr`."""

    measure: Measure
    deadline: float
    shrinks_left: int
    seen: dict[str, tuple[Any, Sequence[Measurement]]] = field(default_factory=dict)
    fault: tuple[Any, Measurement] | None = None

    @property
    def exhausted(self) -> bool:
        return self.shrinks_left <= 0 or time.monotonic() > self.deadline

    def attempt(self, instance: Any) -> float | None:
        """The instance's largest ratio. Raises `_FaultError` for a violation or a disagreement."""
        key = repr(instance)
        if key not in self.seen:
            if self.exhausted:
                raise _Spent
            self.shrinks_left -= self.fault is not None
            found = self.measure(instance)
            self.seen[key] = instance, [found] if isinstance(found, Measurement) else found
        measurements = self.seen[key][1]
        disagreeing = [m for m in measurements if not all(check.agrees for check in m.cross_checks)]
        if faulty := disagreeing or [m for m in measurements if m.violation]:
            self.fault = instance, faulty[0]
            raise _FaultError
        return max((m.ratio for m in measurements if m.ratio is not None), default=None)


def _generate(strategy: "SearchStrategy[Any]", trials: _Trials, count: int, seed: int) -> None:
    from unittest.mock import patch

    import hypothesis
    from hypothesis.internal.conjecture.providers import HypothesisProvider

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),  # pyright: ignore[reportArgumentType]
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def search(instance: Any) -> None:
        if (ratio := trials.attempt(instance)) is not None:
            hypothesis.target(ratio)

    # Hypothesis also draws literals from whichever modules are loaded, and then a seed would not fix the instances.
    no_literals = patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None, create=True)
    with no_literals, suppress(hypothesis.errors.Unsatisfiable):
        search()


def _text(value: Any) -> str:
    """Lists would print their fractions as `Fraction(1, 2)`."""
    return f"[{', '.join(map(_text, value))}]" if type(value) in (list, tuple) else str(value)


def _described(instance: Any) -> dict[str, str]:
    if isinstance(instance, Mapping):
        return {str(name): _text(value) for name, value in instance.items()}
    return instance.describe() if hasattr(instance, "describe") else {"instance": _text(instance)}


@dataclass(frozen=True)
class Sampled(Entry):
    """`supported` if every instance obeys the statement, and `refuted` by one that certainly does not.

    `strategy` is a Hypothesis strategy, or a function that returns one, for instances that meet the hypotheses. Its
    search is steered toward the largest value/bound, and a failure is shrunk. An instance is printed through its items
    if it is a mapping, or else through its `describe()` method if it has one; distinct instances need distinct `repr`s.
    No measurements at all mean that the instance is outside the hypotheses.

    `spoiled` describes versions that are known to be false, which `--mutate` must refute: each is another `measure`, or
    another claim for a `Bound`.
    """

    statement: str
    strategy: "SearchStrategy[Any] | Callable[[], SearchStrategy[Any]]"
    measure: Measure
    _: KW_ONLY
    given: tuple[str, ...] = ()  # Conditions and definitions to print with the statement.
    instances: int = 30
    examples: Sequence[Any] = ()  # Always tried, first: those that come nearest to the bound.
    screen: Screen | None = None
    spoiled: Mapping[str, Measure | Claim] = field(default_factory=dict)
    preload: tuple[str, ...] = ("hypothesis",)

    def heading(self) -> Result:
        return self.labelled(self._stated())

    def _stated(self) -> Result:
        return Result(self.name, "undecided", self.statement, given=self.given)

    def decide(self, settings: Settings) -> Result:
        trials = _Trials(
            self.measure, time.monotonic() + _SEARCH_SHARE * settings.timeout, _SHRINK_SHARE * self.instances
        )
        thorough = settings.effort == "thorough"
        count = self.instances * (_UNSCREENED if thorough and not self.screen else 1)
        notes: tuple[str, ...] = ()
        with suppress(_FaultError, _Spent):
            for instance in self.examples:
                trials.attempt(instance)
            if thorough and self.screen:
                notes = (self._screen(self.screen, trials, settings),)
            _generate(self.strategy() if callable(self.strategy) else self.strategy, trials, count, settings.seed)
        if trials.fault:
            return self._faulted(*trials.fault, settings)
        return self._summary(trials, notes + ("the time-out cut the sampling short",) * trials.exhausted)

    def _changed(self, change: str, measure: Measure) -> "Sampled":
        return replace(self, statement=f"{self.statement} (but {change})", measure=measure, spoiled={})

    def spoilt(self, change: str) -> "Sampled":
        measure = self.spoiled[change]
        if isinstance(measure, Claim):
            if not isinstance(self.measure, Bound):
                raise InputError(f"to spoil {self.name} with a claim, measure it with a Bound", self.location)
            measure = replace(self.measure, claim=measure)
        return self._changed(change, measure)

    def mutants(self) -> Iterator[Mutant]:
        yield from (Mutant(change, self.spoilt(change), false=True) for change in self.spoiled)
        if isinstance(self.measure, Bound):
            for change, bound in islice(self.measure.tightened(), _TIGHTENINGS):
                yield Mutant(change, self._changed(change, bound))

    def _screen(self, screen: Screen, trials: _Trials, settings: Settings) -> str:
        count = _SCREENED * self.instances
        for instance in screen.worst(count, _WORST_FEW, settings):
            trials.attempt(instance)
        return f"{count} more instances were screened in torch, and the worst {_WORST_FEW} climbed and certified"

    def _faulted(self, instance: Any, measurement: Measurement, settings: Settings) -> Result:
        found = replace(self._stated(), witness=_described(instance), notes=(str(measurement),))
        heading = self.labelled(found)
        if disagreements := [str(check) for check in measurement.cross_checks if not check.agrees]:
            return replace(heading, reason=Reason("disagreement", disagreements[0]))
        if not measurement.certain:
            return replace(heading, reason=Reason("statistical", "an instance violates it, but not with certainty"))
        assert measurement.violation
        theorem = settle(measurement.violation, settings).theorem
        assert theorem
        argument = "The instance meets the hypotheses, and the obligation compares the ends of its two enclosures."
        heading = replace(heading, trusted=(f"the instances and enclosures of {self.name}",))
        # The certificate holds neither the instance nor the code that measured it, so on its own it is only `argued`.
        argued = conclude(heading, "fails", argument, [theorem], settings)
        return replace(argued, verdict="refuted", concludes=None, method="certified instance")

    def _summary(self, trials: _Trials, notes: tuple[str, ...]) -> Result:
        measured = [(instance, found) for instance, found in trials.seen.values() if found]
        held = [(instance, found) for instance, found in measured if all(m.holds for m in found)]
        if not held:
            word = "timeout" if trials.exhausted else "inconclusive"
            return replace(self.heading(), reason=Reason(word, "no instance was enclosed tightly enough to count"))
        if unclear := len(measured) - len(held):
            notes += (f"on {unclear} more the enclosures were too wide to tell",)
        rated = [(m.ratio, instance, m) for instance, found in held for m in found if m.ratio is not None]
        worst = None
        if rated:
            worst, instance, measurement = max(rated, key=lambda entry: entry[0])
            worst = min(worst, 1.0)  # It held, so anything more is the width of the enclosures.
            values = ", ".join(f"{name} = {value}" for name, value in _described(instance).items())
            notes = (f"tightest: {values}; {measurement}", *notes)
        certain = all(m.certain for _, found in held for m in found)
        method = "certified enclosures" if certain else "confidence intervals"
        found = replace(self._stated(), verdict="supported", method=method, instances=len(held), worst_ratio=worst)
        return self.labelled(replace(found, notes=notes))
