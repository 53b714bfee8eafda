"""What a check found. Every report is a rendering of this record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from ...theory.terms.claim import Expectation
from .sampling import FittedExponent, Screened

Verdict = Literal["proved", "refuted", "argued", "supported", "undecided", "cited"]
_VERDICTS = get_args(Verdict)


@dataclass(frozen=True)
class Reason:
    word: str  # Fixed, for scripts: timeout, undefined, contradictory, abstraction, crash, ...
    sentence: str


@dataclass(frozen=True)
class Result:
    """Plain data, so that it crosses processes. Formulas and exact values are in formula syntax."""

    name: str
    verdict: Verdict
    statement: str
    method: str = ""  # How the verdict was reached, in a few words.
    location: str = ""
    source: str = ""
    expect: Expectation = "holds"
    given: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    witness: Mapping[str, str] | None = None
    constants: Mapping[str, str] = field(default_factory=dict)
    path: Mapping[str, str] = field(default_factory=dict)
    instances: int = 0
    worst_ratio: float | None = None  # The largest value over its bound, among the instances.
    reason: Reason | None = None
    notes: tuple[str, ...] = ()  # Always shown: both sides at a counterexample, the tightest instance.
    explanation: tuple[str, ...] = ()  # Shown on request: the proof or the argument, in words.
    rests_on: tuple[str, ...] = ()  # Names of other checks.
    trusted: tuple[str, ...] = ()
    certificate: Mapping[str, Any] | None = None  # From `kernel.certificate.encode`, if the settings ask for it.
    seconds: float = 0.0
    mutants: "tuple[Result, ...]" = ()  # With `--mutate`: what became of tighter versions of the claim.
    change: str = ""  # For a mutant: how it differs from the claim.
    concludes: Expectation | None = None  # Which way an `argued` result goes.
    declare: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()  # The finiteness and differentiability that a proof took for granted.
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # Of the certified instances' sizes.
    screened: Screened | None = None
    exponents: tuple[FittedExponent, ...] = ()
    cites: tuple[str, ...] = ()  # Names of the cited claims and library theorems among what is trusted.

    def __post_init__(self) -> None:
        """A user's own check builds these too, and a verdict that nothing knows would fail no run."""
        if self.verdict not in _VERDICTS or (self.verdict == "argued" and self.concludes not in ("holds", "fails")):
            raise ValueError(f"a verdict is one of {', '.join(_VERDICTS)}, and an argued one says what it concludes")

    @property
    def cut_short(self) -> bool:
        """It was left undecided by the machine, and not by the mathematics."""
        return self.verdict == "undecided" and bool(self.reason and self.reason.word in ("timeout", "crash", "memory"))

    @property
    def shown_true(self) -> bool:
        """By the kernel, or by a written argument."""
        return self.verdict == "proved" or (self.verdict == "argued" and self.concludes == "holds")

    @property
    def shown_false(self) -> bool:
        return self.verdict == "refuted" or (self.verdict == "argued" and self.concludes == "fails")
