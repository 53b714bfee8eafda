"""The best value of a constant in a claim past scalars, by deciding the claim at one simple value after another."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from ...numerics.certified.arb import ball, fraction, precision
from ...numerics.certified.enclosure import enclose
from ...theory.terms.claim import Constant, SortedClaim
from ...theory.terms.renaming import canonical
from ...theory.terms.term import OPERATIONS, ZERO, Term, all_subterms, fresh_name, num, sym
from ..engines.toolkit.prover import OutOfTimeError
from ..engines.toolkit.simple_numbers import closed_form
from ..kernel.goal import Fails
from ..kernel.theorem import Theorem
from ..records.result import Result
from ..records.settings import Settings
from .bracket import BITS, Ends, beside, next_trial
from .settle import heading_of, result_of, settle
from .trends import Trends

_TRIAL, _RESERVE = 0.08, 0.2  # Shares of the time-out: for one value, and for the last proofs.
_STREAK = 3  # So many refutations in a row suggest that no more search between the ends is needed.
_RANGE = Fraction(10**9)  # Values are tried between its reciprocal and itself.
_NARROW, _SHORT_DENOMINATOR, _PLAIN_FORM = Fraction(1, 100), 4, 3  # When, and which, closed forms are tried.
_LINEAR = ("neg", "Sum", "SumOver", "Integral", "mean", "trace")
_CONVEX = ("and", "forall", "surely", "<=", "<", ">=", ">", "add")


def _is_linear(term: Term, name: str) -> bool:
    """Of a statement: that it is made of inequalities that are linear in the variable."""
    places = [i for i, arg in enumerate(term.args) if name in arg.free]
    if term.op in _CONVEX:
        is_plain = term.op != "forall" or places in ([], [0])
    else:
        is_plain = (
            len(places) <= 1 if term.op == "mul" else places == [] or (places == [0] and term.op in (*_LINEAR, "div"))
        )
    return is_plain and all(_is_linear(term.args[i], name) for i in places)


def _is_always_defined(term: Term, name: str) -> bool:
    """Whether the variable, if it is positive, cannot decide where the term is defined."""
    nodes = (node for node in all_subterms(term) if name in node.free and node.args and OPERATIONS[node.op].is_scalar)
    return all(
        node.op in ("add", "mul", "neg", "exp") or (node.op == "div" and name not in node.args[1].free)
        for node in nodes
    )


def way_of(claim: SortedClaim, name: str) -> int:
    """1 if large values are the safe ones, and -1 if small ones are.

    It is 0 unless the values for which the claim holds form an interval: only then does one refuted value rule out
    all that lie beyond it. They do if the claim is linear in the constant, or is certainly monotone.
    """
    trends = Trends.of(claim)
    parts = [(canonical(part), 1 if part in claim.statement else -1) for part in claim.parts if name in part.free]
    is_assumed = any(sign < 0 for _, sign in parts)
    if is_assumed and not all(_is_always_defined(part, name) for part, _ in parts):
        return 0
    is_linear = not is_assumed and all(_is_linear(part, name) for part, _ in parts)
    ways = {sign * way for part, sign in parts for way in trends.ways(part, name, certain=not is_linear)}
    return ways.pop() if len(ways) == 1 else 0


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator from the one to the other."""
    whole = -(-low // 1)
    return (
        Fraction(whole) if whole <= high else whole - 1 + 1 / _simplest(1 / (high - whole + 1), 1 / (low - whole + 1))
    )


def _size(value: Term) -> Fraction:
    with precision(BITS):
        return value.value if value.value is not None else fraction(enclose(value).ball.mid())


def _between(low: Fraction | None, high: Fraction | None) -> Term:
    if low is None or high is None or high > 4 * low:
        return num(next_trial(low, high))
    margin = (high - low) / 4
    with precision(BITS):
        tolerance = float(margin / high)
        form = closed_form(ball((low + high) / 2), tolerance, _SHORT_DENOMINATOR) if tolerance < _NARROW else None
    return (
        form
        if form and form.size <= _PLAIN_FORM and low < _size(form) < high
        else num(_simplest(low + margin, high - margin))
    )


class TrialValues(Ends):
    def __init__(self, claim: SortedClaim, name: str, settings: Settings) -> None:
        super().__init__(name, way_of(claim, name), settings)
        self.claim = replace(claim, by="")
        self.standing: tuple[Term, Result] | None = None  # The tightest value that was not refuted.
        self.witness: Mapping[str, str] = {}
        self.no_value: Result | None = None  # The refutation of every value.
        self._refutation: Theorem | None = None

    def _claim_at(self, value: Term) -> SortedClaim:
        claim = self.claim.with_constants({self.name: value})
        return replace(claim, constants=(*claim.constants, *map(Constant, sorted(value.free))))

    def _try(self, value: Term, seconds: float) -> Result:
        outcome = settle(self._claim_at(value), replace(self.settings, timeout=min(seconds, self._seconds(1))))
        result = outcome.result
        if result.verdict == "refuted" and value.free:
            self.no_value = result
        elif result.verdict == "refuted":
            self.unsafe, self._refutation, self.witness = (value, result), outcome.theorem, result.witness or {}
        elif result.verdict == "proved" and not value.free:
            self.safe = value, result
        return result

    def _next_value(self, digits: int) -> Term | None:
        low, high = (end and _size(end[0]) for end in (self.unsafe, self.standing)[:: self.way])
        if low and high and high - low <= low / 10**digits / 2:
            return None
        value = _between(low, high)
        return value if 1 / _RANGE < _size(value) < _RANGE else None

    def close_in(self, digits: int) -> None:
        seconds, streak = _TRIAL * self.settings.timeout, 0
        may_have_none = self.way > 0  # A greatest value may be zero or negative, which is not looked into.
        while self._seconds(1) > _RESERVE * self.settings.timeout and (value := self._next_value(digits)):
            result = self._try(value, seconds)
            streak = streak + 1 if result.verdict == "refuted" else 0
            self.standing = self.standing if streak else (value, result)
            if self.standing and self._is_attained(self.standing[0]):
                break
            if self.standing and streak == _STREAK:
                self._try_just_past(self.standing[0], digits, seconds)
            if may_have_none and self.unsafe and not self.safe and (self.standing or streak == _STREAK):
                may_have_none = False
                if self._try(sym(self.name), _STREAK * seconds).verdict == "refuted":
                    return
        self._finish()

    def _try_just_past(self, value: Term, digits: int, seconds: float) -> None:
        with precision(BITS):
            near = beside(enclose(value).ball, -self.way, digits)
        result = self._try(near, seconds)
        if result.verdict == "proved":
            self.standing = near, result
        elif result.verdict == "refuted":
            self._is_attained(value)

    def _finish(self) -> None:
        """A value that was left open gets more time; failing that, a looser one may be easier to prove."""
        if not self.standing:
            return
        value, result = self.standing
        if result.verdict != "proved":
            self.standing = value, self._try(value, self._seconds(0.6))
            if not self.safe:
                looser = sorted(_size(value) * factor**self.way for factor in (Fraction(3, 2), Fraction(3)))
                self._try(num(_simplest(*looser)), self._seconds(1))
        elif not self.unsafe and self.way > 0 and all(_is_linear(part, self.name) for part in self.claim.statement):
            self._try(ZERO, self._seconds(1))

    def _is_attained(self, value: Term) -> bool:
        """Whether the last counterexample refutes every value that is tighter than this one."""
        if not self._refutation:
            return False
        slack, step = sym(fresh_name("slack", self.claim.names)), self._refutation.step
        claim = self._claim_at(value / (1 + slack) if self.way > 0 else value * (1 + slack))
        with suppress(OutOfTimeError):
            if theorem := self._prover(_TRIAL).by(Fails(claim), step.rule, **step.parameters):
                self.unsafe = value, result_of(theorem, heading_of(claim), self.settings)
                return True
        return False
