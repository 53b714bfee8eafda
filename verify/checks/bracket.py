"""Two certified ends for the best value of a constant: one that is enough, and one past which nothing is."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ...numerics.certified.arb import INFINITY, Ball, ball, precision
from ...numerics.certified.enclosure import enclose
from ...numerics.certified.interval import Interval
from ...theory.formula.reader import read_term
from ...theory.terms.claim import Claim, Constant
from ...theory.terms.term import Term, fresh_name, num, sym
from ..engines.constants.extreme import Extreme, extreme
from ..engines.constants.roles import roles_of
from ..engines.tactics import TACTICS
from ..engines.toolkit.prover import OutOfTimeError, Prover
from ..engines.toolkit.simple_numbers import rounded
from ..kernel.goal import Fails, RejectedError
from ..kernel.rules.claims import counterexample
from ..kernel.rules.paths import along_path
from ..records.result import Result
from ..records.settings import Settings
from .settle import heading_of, result_of, settle

BITS = 640
TINY = 1e-30  # Below this size, a value is enclosed absolutely.
# Shares of the time that is left.
_SEARCH, _EXACT, _CLOSE, _STEP = 0.3, 0.1, 0.5, 0.1


def beside(centre: Ball, way: int, digits: int) -> Term:
    """A short decimal that lies within a relative 10^-digits/2 of the centre, to one side."""
    with precision(BITS):
        margin = abs(centre).max(TINY) * ball(Fraction(1, 4 * 10**digits))
        return rounded(centre + way * margin, digits + 2, math.ceil if way > 0 else math.floor)


def next_trial(low: Fraction | None, high: Fraction | None) -> Fraction:
    """Ever longer strides until both ends are known, and then a short decimal between them."""
    if high is None:
        return Fraction(1) if low is None else max(4 * low, low**2)
    if low is None:
        return min(high / 4, high**2)
    middle = Fraction(math.sqrt(low * high)) if high > 4 * low else (low + high) / 2
    with precision(BITS):
        return rounded(ball(middle), 2 + max(0, int(math.log10(middle / (high - low))))).value or middle


class Ends:
    """Large values are the safe ones if `way` is 1, and small ones if it is -1."""

    def __init__(self, name: str, way: int, settings: Settings) -> None:
        self.name, self.way, self.settings = name, way, settings
        self._deadline = time.monotonic() + settings.timeout
        self.safe: tuple[Term, Result] | None = None
        self.unsafe: tuple[Term, Result] | None = None

    @property
    def interval(self) -> Interval:
        low, high = (self.unsafe, self.safe)[:: self.way]
        with precision(BITS):
            return Interval(enclose(low[0]).lo if low else -INFINITY, enclose(high[0]).hi if high else INFINITY)

    @property
    def results(self) -> tuple[Result, ...]:
        return tuple(end[1] for end in (self.safe, self.unsafe) if end)

    @property
    def exact(self) -> str:
        return str(self.safe[0]) if self.safe and self.unsafe and self.safe[0] is self.unsafe[0] else ""

    def _seconds(self, share: float) -> float:
        return share * max(self._deadline - time.monotonic(), 0)

    def _prover(self, share: float) -> Prover:
        prover = Prover(TACTICS, time.monotonic() + self._seconds(share))
        prover.begin_round(1)
        return prover


class Bracket(Ends):
    """For a scalar claim."""

    def __init__(self, claim: Claim, name: str, settings: Settings) -> None:
        roles = roles_of(claim)
        super().__init__(name, roles.ways[name], settings)
        self.claim, self._is_factor = claim, name in roles.factors

    def _claim_at(self, value: Term) -> Claim:
        """The symbols of `value` are constants."""
        claim, change = self.claim, {self.name: value}
        constants = (*(c for c in claim.constants if c.name != self.name), *map(Constant, sorted(value.free)))
        statement = tuple(relation.substitute(change) for relation in claim.statement)
        return Claim(statement, tuple(fact.substitute(change) for fact in claim.given), claim.integers, constants)

    def settled(self, value: Term, share: float = _CLOSE) -> Result:
        result = settle(self._claim_at(value), replace(self.settings, timeout=self._seconds(share))).result
        if result.verdict == "proved" and not value.free:
            self.safe = value, result
        return result

    def _refute(self, value: Term, place: dict[str, Term], parameter: str = "") -> bool:
        """Show that every tighter value fails at a point or on a path; or at least every tighter positive one."""
        slack = sym(fresh_name("slack", self.claim.names))
        with precision(BITS):
            shrinks = self.way > 0 and not self._is_factor and enclose(value).lo > 0
        claim = self._claim_at(value / (1 + slack) if shrinks else value - self.way * slack)
        where: dict[str, Any] = (
            {"path": place, "parameter": parameter, "bound": None} if parameter else {"point": place}
        )
        prover = self._prover(_SEARCH)
        with suppress(OutOfTimeError):
            for link in range(len(claim.statement)):
                if theorem := prover.by(Fails(claim), along_path if parameter else counterexample, link=link, **where):
                    self.unsafe = value, result_of(theorem, heading_of(claim), self.settings)
                    return True
        return False

    def extreme(self) -> Extreme | None:
        """None if the constant is entangled with others, or the statement cannot be solved for it."""
        claim, name = self.claim, self.name
        own = tuple(relation for relation in claim.statement if name in relation.free)
        others = claim.constant_names - {name}
        if not any(relation.free & others for relation in (*own, *claim.given)):
            with suppress(OutOfTimeError, RejectedError):
                alone = Claim(own, claim.given, claim.integers, (Constant(name),))
                return extreme(alone, name, self._prover(_SEARCH), self.settings.seed)
        return None

    def close_in(self, found: Extreme, digits: int) -> None:
        """First the closed form, then the digits asked for, and failing those a wider enclosure."""
        exact, centre = found.closed_form, found.ball if self.way > 0 else found.ball.neg(exact=True)
        widths = sorted({digits, min(digits, 6), min(digits, 3), 0}, reverse=True)
        for value in filter(None, (exact, *(beside(centre, -self.way, width) for width in widths))):
            if self._refute(value, found.place, found.parameter):
                break
        if exact and self.settled(exact, _EXACT).verdict == "proved":
            return
        for width in widths:
            if self.settled(beside(centre, self.way, width)).verdict in ("proved", "refuted"):
                return

    def bisect(self, digits: int) -> dict[str, Term]:
        """Over positive values, when there is no extreme to go by. Returns the last counterexample."""
        witness: dict[str, Term] = {}
        ends: dict[int, Fraction | None] = {1: None, -1: None}
        while self._seconds(1) > _STEP * self.settings.timeout:
            low, high = ends[-1], ends[1]
            value = next_trial(low, high)
            if (low and high and high - low <= low / 10**digits / 2) or not TINY < value < 1 / TINY:
                break
            result = self.settled(num(value), _STEP)
            if result.verdict == "undecided":
                break
            ends[-self.way if result.verdict == "refuted" else self.way] = value
            witness = {name: read_term(x) for name, x in result.witness.items()} if result.witness else witness
        if (failing := ends[-self.way]) is not None:
            self._refute(num(failing), witness)
        return witness
