"""The search for a proof of a whole claim past scalars."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product

from ....theory.terms.claim import SortedClaim
from ....theory.terms.term import Term, num
from ...kernel.goal import Holds, Sequent
from ...kernel.rules.sequent_logic import have, sorted_holds
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, attempt
from ..toolkit.search import Doubt
from .methods import METHODS, SOURCES
from .reasoner import Reasoner

_VALUES = ((1,), (2, 4), (10, "1/2"), (100, "1/10"), (1000, "1/100"))  # For hidden constants, by effort.


class ClaimSearch:
    def __init__(self, claim: SortedClaim, prover: Prover, met: Callable[[SortedClaim], Theorem | None]) -> None:
        """`met` shows that a claim's hypotheses can be met."""
        self.claim, self._met, self.reasoner = claim, met, Reasoner(prover, METHODS, SOURCES)
        self.is_proved_but_for_a_model = False
        self.failed_step: int | None = None

    def _constants(self, effort: int) -> Iterator[dict[str, Term]]:
        names = sorted(self.claim.constant_names)
        values = [num(Fraction(value)) for known in _VALUES[: effort + 1] for value in known]
        return (dict(zip(names, choice, strict=True)) for choice in product(values, repeat=len(names)))

    def round(self, effort: int) -> Theorem | None:
        for constants in self._constants(effort):
            self.reasoner.begin_round(effort)
            if not (step := attempt(Holds(self.claim), sorted_holds, constants=constants)):
                continue
            fixed, goal = self.claim.with_constants(constants), step.subgoals[-1]
            assert isinstance(goal, Sequent)
            if proof := self.in_steps(goal, fixed.steps, effort):
                self.is_proved_but_for_a_model = True
                if theorem := self.reasoner.finish(step, proof, self._met(fixed)):
                    return theorem
        return None

    def in_steps(self, goal: Sequent, steps: Sequence[Term], effort: int, number: int = 1) -> Theorem | None:
        """Each step gets a whole round's work."""
        self.reasoner.begin_round(effort)
        proof = self.reasoner.prove(goal.showing(steps[0]) if steps else goal)
        self.failed_step = number if steps and not proof else None
        if not steps or not proof:
            return proof
        rest = partial(self.in_steps, steps=steps[1:], effort=effort, number=number + 1)
        return self.reasoner.by(goal, have, proof, then=rest, fact=steps[0])

    def evidence(self) -> Doubt | None:
        if self.is_proved_but_for_a_model:
            return Doubt("no-point", "the statement follows from the hypotheses, but nothing that meets them was found")
        if self.failed_step:
            return Doubt("step", f"step {self.failed_step} was not proved: {self.claim.steps[self.failed_step - 1]}")
        return None
