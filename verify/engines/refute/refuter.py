"""The search for a counterexample to one claim, in rounds of rising effort."""

from dataclasses import replace

import numpy as np

from ....numerics.certified.arb import Ball, precision
from ....theory.terms.claim import Claim
from ....theory.terms.term import Term
from ...kernel.goal import Fails
from ...kernel.rules.claims import counterexample, undefined_at
from ...kernel.theorem import Theorem
from ..toolkit.points.admissible import witnesses
from ..toolkit.points.region import Choice, balls_of, resolved
from ..toolkit.prover import Prover, first
from ..toolkit.search import CLOSING_EFFORT, Doubt, Evidence, Survival
from ..toolkit.tally import Tally
from .broken_derivatives import seems_broken
from .cross_check import mpmath_disagrees
from .hunt import Hunt
from .inspection import Finding
from .schedule import ROUNDS
from .shrink import shrink

_MODERATE, _SHORT, _ROUNDING = (1e-4, 1e3), 12, 1e-40
_MAX_UNCERTIFIED, _RETRIED = 5, 2
_RULES = {
    "violated": [counterexample, undefined_at],
    "tie": [counterexample],
    "undefined": [undefined_at],
    "unknown": [undefined_at, counterexample],
}


class Refuter:
    def __init__(
        self, claim: Claim, prover: Prover, seed: int = 0, constants: dict[str, Term] | None = None, screen_on: str = ""
    ) -> None:
        """The search uses these values for the claim's constants. What it certifies fails for all their values.

        With a torch device in `screen_on`, one round also screens a hundred times as many points there.
        """
        self.claim, self._prover, self._rng = claim, prover, np.random.default_rng(abs(seed))
        self._constants, self._screen_on = constants or {}, screen_on
        statement, given = (tuple(r.substitute(self._constants) for r in own) for own in (claim.statement, claim.given))
        self._instance = Claim(statement, given, claim.integers) if constants else claim
        self.tally = Tally()
        self.uncertified: list[Finding] = []  # Apparent counterexamples that the kernel has not accepted.
        self._has_ended = False

    def round(self, effort: int) -> Theorem | None:
        """Once its own rounds have ended, it only asks the kernel again about what it saw."""
        own = [effort] if effort < CLOSING_EFFORT else [] if self._has_ended else range(CLOSING_EFFORT, len(ROUNDS))
        self._prover.begin_round(effort)
        self.uncertified = self.uncertified[:_RETRIED]
        if theorem := first(map(self._certified, self.uncertified)):
            return theorem
        for number in own:
            self._prover.begin_round(number)
            self._hunt = Hunt(self._instance, self._prover, self._rng, self.uncertified.append)
            if theorem := first(map(self._judged, self._hunt.findings(self.tally, self._screen_on))):
                return theorem
        self._has_ended = effort >= CLOSING_EFFORT
        return None

    def evidence(self) -> Evidence | None:
        if self.uncertified:
            return _suspicion(self.claim, self.uncertified[0])
        if not self._has_ended:
            return None
        if not any(witnesses(self._instance.given, self.claim.integers)):
            return Doubt("no-point", "no point that meets the hypotheses was found")
        return Survival(self._instance, self.tally, self._constants) if self.tally else None

    def examine_suspects(self) -> Theorem | None:
        """After a round, try the points that the prover suspects. Variables that they leave out get some value."""
        points, self._prover.suspects = self._prover.suspects, []
        return first(self._judged(self._hunt.at(point)) for point in points)

    def _judged(self, finding: Finding) -> Theorem | None:
        if finding.is_failure:
            # It may only have seemed admissible.
            with precision(self._hunt.round.bits if self._hunt.slow else 4 * finding.bits):
                if len(self.uncertified) >= _MAX_UNCERTIFIED or not self._hunt.region.admits(balls_of(finding.choice)):
                    return None
            self.uncertified.append(finding)  # First, as time may run out.
            self.uncertified[-1] = shrink(finding, self._hunt.inspect)
            return self._certified(self.uncertified[-1])
        fails = finding.status == "tie" and 0 not in self._instance.statement[finding.link].signs
        if finding.status in ("holds", "tie") and not fails:
            self._record(finding)
        # Without variables there is nothing else to try, and the two sides may differ by less than Arb can see.
        last_resort = finding.status == "tie" and not finding.choice and self._prover.effort > 1
        is_open = fails or last_resort or finding.status == "unknown"
        if finding.status == "unknown" and len(self.uncertified) < _MAX_UNCERTIFIED and _is_moderate(finding.choice):
            gap = self._instance.statement[finding.link].substitute(resolved(finding.choice)).gap
            if seems_broken(gap):
                self.uncertified.append(replace(finding, status="undefined"))
                return self._certified(self.uncertified[-1])
        if is_open and self._hunt.guesses > 0 and _is_moderate(finding.choice):
            self._hunt.guesses -= 1
            if fails:
                self.uncertified.append(finding)
            return self._certified(finding)
        return None

    def _record(self, finding: Finding) -> None:
        with precision(finding.bits):
            x = np.array([float(value) for value in balls_of(finding.choice).values()]).reshape(-1, 1)
        if np.isfinite(x).all():
            margins = np.full((len(self._instance.statement), 1), np.inf)
            margins[finding.link] = 0 if finding.status == "tie" else np.inf
            self.tally.add(self._hunt.region.names, x, margins)

    def _certified(self, finding: Finding) -> Theorem | None:
        point = resolved(finding.choice)
        relation = self._instance.statement[finding.link].substitute(point)
        if finding.status == "violated" and mpmath_disagrees(relation, finding.bits):
            return None
        for rule in _RULES[finding.status]:
            self._prover.work = self._hunt.round.kernel_work * (1 if point else 5)
            if theorem := self._prover.by(Fails(self.claim), rule, point=point, link=finding.link):
                return theorem
        return None


def _suspicion(claim: Claim, finding: Finding) -> Doubt:
    point = ", ".join(f"{name} = {value}" for name, value in sorted(resolved(finding.choice).items()))
    seen = {"tie": "have equal sides", "undefined": "be undefined"}.get(finding.status, "fail")
    where = f" at {point}" if point else ""
    relation = claim.statement[finding.link]
    return Doubt("uncertified", f"{relation} seems to {seen}{where}, but that could not be certified")


def _is_moderate(choice: Choice) -> bool:
    """Far out, and at long decimals, Arb's doubts mean only that it ran out of precision."""
    with precision(64):
        values = balls_of(choice).values()
        short = all(term.value is None or len(str(term)) < _SHORT for term in choice.values())
        return short and all(_may_be_zero(x) or _MODERATE[0] < abs(x) < _MODERATE[1] for x in values)


def _may_be_zero(x: Ball) -> bool:
    """Up to rounding. A number that underflows has a far smaller ball, and one that overflows has no finite one."""
    return x.is_zero() or (x.contains(0) and _ROUNDING < x.rad() < _MODERATE[0])
