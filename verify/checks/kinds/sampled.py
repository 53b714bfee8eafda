"""A theorem about every member of a class, tried on generated instances."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from .growing_family import Growth
from .measurement import Measurement
from .reduction import conclude
from .screens import Screen, worst_instances
from .trials import FaultError, Measure, Spent, Trials

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# The rest of the time-out is for the last measurement and for the certificate.
_SEARCH_SHARE = 0.8
_SHRINK_SHARE, _MAX_SHRINKS = 2, 60  # Measurements for shrinking a failure: over those for finding one, and at most.
_THOROUGH = 10  # What `--effort thorough` multiplies the certified instances by, where there is no screen.
_TIGHTENINGS = 3  # Each costs as much as the check itself.
CONSTRUCTION = "construction:"  # How the name of a spoiled version starts, if it changes the model and not the bound.


def _text(value: Any) -> str:
    """Lists would print their fractions as `Fraction(1, 2)`."""
    return f"[{', '.join(map(_text, value))}]" if type(value) in (list, tuple) else str(value)


def _described(instance: Any) -> dict[str, str]:
    if isinstance(instance, Mapping):
        return {str(name): _text(value) for name, value in instance.items()}
    return instance.describe() if hasattr(instance, "describe") else {"instance": _text(instance)}


def _whole_entries(instance: Any) -> Mapping[str, float]:
    items = instance.items() if isinstance(instance, Mapping) else ()
    return {str(name): value for name, value in items if type(value) is int}


def _ranges(sizes: Iterable[Mapping[str, float]]) -> dict[str, tuple[float, float]]:
    values = defaultdict(list)
    for entries in sizes:
        for name, value in entries.items():
            values[name].append(value if isinstance(value, int) else float(value))
    return {name: (min(found), max(found)) for name, found in values.items()}


@dataclass(frozen=True)
class Sampled(Entry):
    """`supported` if every instance obeys the statement, and `refuted` by one that certainly does not.

    `strategy` is a Hypothesis strategy, or a function that returns one, for instances that meet the hypotheses. Its
    search is steered toward the largest value/bound, and a failure is shrunk. An instance is printed through its items
    if it is a mapping, or else through its `describe()` method if it has one; distinct instances need distinct `repr`s.
    No measurements at all mean that the instance is outside the hypotheses.

    `spoiled` describes versions that are known to be false, which `--mutate` must refute: each is another `measure`, or
    another claim for a `Bound`. One whose name starts with `construction:` gets the generated instances alone.
    """

    statement: str
    strategy: "SearchStrategy[Any] | Callable[[], SearchStrategy[Any]]"
    measure: Measure
    _: KW_ONLY
    given: tuple[str, ...] = ()  # Conditions and definitions to print with the statement.
    instances: int = 30  # Distinct generated ones to certify. Examples, screens and families add theirs.
    steered: bool = True  # If not, each instance is drawn afresh, so that they spread over the theorem.
    examples: Sequence[Any] = ()  # Always tried, first: those that come nearest to the bound.
    screen: Screen | Sequence[Screen] | None = None
    screened: int = 100_000  # Targets, over all the screens.
    growth: Growth | Sequence[Growth] = ()
    sizes: Callable[[Any], Mapping[str, float]] = _whole_entries  # What the result gives the ranges of.
    spoiled: Mapping[str, Measure | Claim] = field(default_factory=dict)
    preload: tuple[str, ...] = ("hypothesis",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.instances < 0 or self.screened < 0:
            raise InputError(f"{self.name} cannot try a negative number of instances", self.location)
        if self.screens and "torch" not in self.preload:
            object.__setattr__(self, "preload", (*self.preload, "torch"))

    @property
    def screens(self) -> Sequence[Screen]:
        return [self.screen] if isinstance(self.screen, Screen) else self.screen or []

    def heading(self) -> Result:
        return self.labelled(self._stated())

    def _stated(self) -> Result:
        return Result(self.name, "undecided", self.statement, given=self.given)

    def decide(self, settings: Settings) -> Result:
        deadline = time.monotonic() + _SEARCH_SHARE * settings.timeout
        trials = Trials(self.measure, deadline, min(_SHRINK_SHARE * self.instances, _MAX_SHRINKS), self.steered)
        try:
            found = self._searched(trials, settings)
        except (FaultError, Spent, TimeoutError):
            sentence = f"the search was cut short after {len(trials.held)} instances; a larger --timeout may help"
            found = replace(self._stated(), reason=Reason("timeout", sentence))
        if trials.fault:
            return self._faulted(*trials.fault, settings)
        return self.labelled(found if found.reason else self._summary(found, trials))

    def _searched(self, trials: Trials, settings: Settings) -> Result:
        """The cheap stages come first, as a false statement ends the search."""
        found, count = self._stated(), self.instances
        if settings.effort == "thorough" and not self.screens:
            count *= _THOROUGH
        for instance in self.examples:
            trials.attempt(instance)
        strategy = self.strategy() if callable(self.strategy) else self.strategy
        if missing := trials.generate(strategy, count, settings.seed):
            found = replace(found, notes=(f"the strategy gave {count - missing} of the {count} instances asked for",))
        for family in [self.growth] if isinstance(self.growth, Growth) else self.growth:
            measured = [trials.attempt(family.instance(size)) for size in family.sizes]
            if not (all(measured) and (exponent := family.fit([first for first, *_ in measured]))):
                sentence = f"no exponent fits {family.family}: a value is missing, or not certainly positive"
                return replace(found, reason=Reason("inconclusive", sentence))
            found = replace(found, exponents=(*found.exponents, exponent))
        if self.screens and self.screened:
            proposed, screened = worst_instances(self.screens, self.screened, settings, trials.deadline)
            for instance in proposed:
                trials.attempt(instance)
            if not screened:
                return replace(found, reason=Reason("inconclusive", "a screen gave no finite ratio"))
            found = replace(found, screened=screened)
        return found

    def _changed(self, change: str, measure: Measure) -> "Sampled":
        changed = replace(self, statement=f"{self.statement} (but {change})", measure=measure, spoiled={})
        return replace(changed, examples=(), screen=None, growth=()) if change.startswith(CONSTRUCTION) else changed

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

    def _summary(self, found: Result, trials: Trials) -> Result:
        held, notes = trials.held, []
        if not held:
            reason = Reason("inconclusive", "no instance was enclosed tightly enough to count")
            return replace(self._stated(), reason=reason)
        rated = [
            (ratio, instance, m) for instance, measured in held for m in measured if (ratio := m.ratio) is not None
        ]
        if rated:
            worst, instance, measurement = max(rated, key=lambda entry: entry[0])
            # It held, so anything above 1 is the width of the enclosures.
            found = replace(found, worst_ratio=min(worst, 1.0))
            values = ", ".join(f"{name} = {value}" for name, value in _described(instance).items())
            notes.append(f"tightest: {values}; {measurement}")
        if ranges := _ranges(self.sizes(instance) for instance, _ in held):
            notes.append(
                "ranges: " + ", ".join(f"{name} {low:.10g} to {high:.10g}" for name, (low, high) in ranges.items())
            )
        notes += [str(part) for part in (found.screened, *found.exponents) if part]
        measurements = [m for _, measured in held for m in measured]
        if digits := [check.digits for m in measurements for check in m.cross_checks if check.digits]:
            notes.append(f"{len(digits):,} cross-checks agree with Arb to {min(digits)} digits")
        if unclear := sum(bool(measured) for _, measured in trials.seen.values()) - len(held):
            notes.append(f"on {unclear} more the enclosures were too wide to tell")
        method = "certified enclosures" if all(m.certain for m in measurements) else "confidence intervals"
        found = replace(found, verdict="supported", method=method, instances=len(held), ranges=ranges)
        return replace(found, notes=(*notes, *found.notes))
