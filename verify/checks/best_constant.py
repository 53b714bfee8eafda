"""The best value of a constant, between a value that is proved to be enough and one that is proved not to be."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ...numerics.certified.arb import INFINITY, ball, precision
from ...numerics.certified.enclosure import enclose
from ...numerics.certified.interval import Interval
from ...numerics.certified.rounding import outward
from ...theory.errors import InputError
from ...theory.terms.claim import AnyClaim, Constant, SortedClaim
from ...theory.terms.term import OO, ZERO, Term, sym
from ..engines.constants.routes import Tracer
from ..engines.toolkit.simple_numbers import rounded
from ..records.result import Result
from ..records.settings import Settings
from .bracket import BITS, TINY, Bracket
from .trial_values import TrialValues

MAX_DIGITS = 100
_LONGEST = 24  # Characters in a coordinate that is printed exactly.


@dataclass(frozen=True)
class Best:
    """The best value lies in `value`. The claim is proved at its safe end, and fails everywhere past the other."""

    constant: str
    statement: str
    least: bool  # Whether large values are the safe ones, so that the best is the least.
    value: Interval
    digits: int
    exact: str = ""  # If both ends are certified at one closed form.
    at: dict[str, str] = field(default_factory=dict)  # Where the bound is tightest: a point, or a path.
    parameter: str = ""  # For a path: what tends to infinity.
    results: tuple[Result, ...] = ()  # The verdicts that the ends rest on.
    supported: str = ""  # The tightest value, short of the safe end, at which a search found no counterexample.
    undecided: str = ""  # Otherwise, why that value was left open.

    @property
    def enclosure(self) -> tuple[str, str]:
        """The ends as decimal text, rounded outward."""
        with precision(BITS):
            return outward(self.value, self.digits + 3)

    @property
    def is_sharp(self) -> bool:
        """Whether the enclosure has the digits that were asked for."""
        with precision(BITS):
            size = max(abs(self.value).lo, TINY)
            return self.value.is_bounded and self.value.hi - self.value.lo <= size * ball(Fraction(1, 10**self.digits))

    @property
    def exists(self) -> bool:
        """False if it is certified that no value is enough."""
        return not (self.value.is_point and not self.value.is_bounded)

    def _lines(self) -> Iterator[str]:
        at = ", ".join(f"{name} = {x}" for name, x in self.at.items())
        path = f"along {at} as {self.parameter} -> oo" if self.parameter else ""
        if not self.exists:
            yield f"no value of {self.constant} makes {self.statement} true"
            if at:
                yield f"it fails {path or f'at {at}'}"
            yield from (note for result in self.results if result.declare for note in result.notes)
            return
        which = "least" if self.least else "greatest"
        yield f"the {which} {self.constant} in {self.statement} lies in [{', '.join(self.enclosure)}]"
        if self.exact:
            yield f"it is exactly {self.exact}"
        if at:
            yield f"approached {path}" if path else f"attained at {at}" if self.exact else f"tightest near {at}"
        if self.supported:
            yield f"at {self.supported} it is supported: no counterexample was found, and no proof"
        if self.undecided:
            yield self.undecided
        if assumes := dict.fromkeys(item for result in self.results for item in result.assumes):
            yield f"assumes: {'; '.join(assumes)}"
        if not self.is_sharp:
            yield f"the {self.digits} digits asked for were not certified"

    def __str__(self) -> str:
        return "\n    ".join(self._lines())


def _no_value(bracket: Bracket) -> Result | None:
    """The refutation of every value. A constant is positive, but a greatest value may well be zero or negative."""
    constant = sym(bracket.name)
    result = bracket.settled(constant)
    if result.verdict == "refuted" and bracket.way < 0:
        bracket.unsafe = bracket.unsafe or (ZERO, result)
        result = bracket.settled(ZERO)
        result = bracket.settled(-constant) if result.verdict == "refuted" else result
    return result if result.verdict == "refuted" else None


def _by_trial(claim: SortedClaim, name: str, digits: int, settings: Settings) -> Best:
    trials = TrialValues(claim, name, settings)
    if not trials.way:
        raise InputError(
            f"the claim is neither linear in {name} nor plainly monotone in it; give the signs of its factors"
        )
    trials.close_in(digits)
    best = Best(name, claim.text, trials.way > 0, trials.interval, digits, trials.exact, dict(trials.witness))
    if result := trials.no_value:
        end = trials.way * INFINITY
        return replace(best, value=Interval(end, end), at=dict(result.witness or {}), results=(result,))
    best = replace(best, results=trials.results)
    if trials.standing:
        value, result = trials.standing
        if result.verdict == "supported":
            return replace(best, supported=str(value))
        if result.verdict == "undecided" and result.reason:
            return replace(best, undecided=f"at {value} it is undecided: {result.reason.sentence}")
    return best


def best_of(claim: AnyClaim, name: str, digits: int = 6, settings: Settings | None = None) -> Best:
    """`name` is one of the claim's constants."""
    if not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"the number of digits must be from 1 to {MAX_DIGITS}")
    if Constant(name) not in claim.constants:
        raise InputError(f"{name} depends on other symbols; give those values, and ask for its best value there")
    if isinstance(claim, SortedClaim):
        return _by_trial(claim, name, digits, settings or Settings())
    bracket = Bracket(claim, name, settings or Settings())
    if not bracket.way or not all(r.is_inequality for r in claim.statement if name in r.free):
        raise InputError(f"{name} has no best value: neither raising it nor lowering it always weakens the claim")
    found = bracket.extreme()
    heading = Best(name, claim.text, bracket.way > 0, bracket.interval, digits)
    place, parameter = (found.place, found.parameter) if found else ({}, "")
    if found and found.need is not OO:
        bracket.close_in(found, digits)
    if bracket.safe is None:
        if result := _no_value(bracket):
            end, at = bracket.way * INFINITY, dict(result.path or result.witness or {})
            parameter = Tracer(claim).t.name if result.path else ""
            return replace(heading, value=Interval(end, end), at=at, parameter=parameter, results=(result,))
        if bracket.way > 0 or not bracket.interval.hi <= 0:
            place, parameter = bracket.bisect(digits), ""
    return replace(
        heading,
        value=bracket.interval,
        exact=bracket.exact,
        at={variable: _readable(x, digits) for variable, x in sorted(place.items())},
        parameter=parameter,
        results=bracket.results,
    )


def _readable(x: Term, digits: int) -> str:
    with precision(BITS):
        return str(x if x.free or len(str(x)) <= _LONGEST else rounded(enclose(x).ball, digits + 1))
