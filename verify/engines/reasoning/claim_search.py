"""The search for a proof of a whole claim past scalars, in its author's steps and from its author's lemmas."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import product

from ....theory.library.entries import library
from ....theory.terms.claim import AnyClaim, SortedClaim, Use
from ....theory.terms.outline import Move
from ....theory.terms.term import Term, num
from ...kernel.citation import cited
from ...kernel.goal import Holds, Sequent
from ...kernel.rules.sequent_logic import have, sorted_holds
from ...kernel.theorem import Step, Theorem
from ..toolkit.prover import Prover, attempt
from ..toolkit.search import Doubt
from .methods import METHODS, SOURCES
from .outlines import Follower, OutlineError
from .quoting import by_quoting
from .reasoner import Reasoner
from .stored_proofs import lemma_theorem
from .totals.horizon_induction import kept_by_recurrences
from .used_lemmas import UsedLemma

_VALUES = ((1,), (2, 4), (10, "1/2"), (100, "1/10"), (1000, "1/100"))  # For hidden constants, by effort.


class ClaimSearch:
    def __init__(
        self,
        claim: SortedClaim,
        prover: Prover,
        met: Callable[[SortedClaim], Theorem | None] = lambda _: None,
        lemmas: "dict[int, ClaimSearch] | None" = None,
        known: Mapping[AnyClaim, Theorem] | None = None,
    ) -> None:
        """`met` shows that a claim's hypotheses can be met. `lemmas` are shared by all that use one another.
        `known` may have proofs of their sequents."""
        self.claim, self._met, self.reasoner = claim, met, Reasoner(prover, METHODS, SOURCES)
        self.is_proved_but_for_a_model = False
        self.failed_step: int | None = None
        self._lemmas, self._waiting = {} if lemmas is None else lemmas, list(claim.uses)
        self._effort, self._known = -1, known or {}
        self._cited: dict[str, UsedLemma] = {}  # By the names that the outline gives them.
        self._stuck = ""
        self._as_lemma: tuple[SortedClaim, Theorem] | None = None  # With values for its constants.

    @property
    def _chosen_constants(self) -> Move | None:
        first = self.claim.outline[:1]
        return next((x for x in first if x.kind == "choose" and set(x.names) == self.claim.constant_names), None)

    def _constants(self, effort: int) -> Iterator[dict[str, Term]]:
        names = sorted(self.claim.constant_names)
        if chosen := self._chosen_constants:
            return iter([chosen.assigned])
        values = [num(Fraction(value)) for known in _VALUES[: effort + 1] for value in known]
        return (dict(zip(names, choice, strict=True)) for choice in product(values, repeat=len(names)))

    def _gather_lemmas(self, effort: int) -> None:
        for use in list(self._waiting):
            if lemma := self._lemma(use, effort):
                self._waiting.remove(use)
                if use.ground:
                    self._cited[use.ground] = lemma
                else:
                    self.reasoner.sources = [lemma, *self.reasoner.sources]

    def _following(self, effort: int, attempt: Callable[[Follower], Theorem]) -> Theorem | None:
        try:
            return None if self._waiting else attempt(Follower(self.reasoner, effort, self._cited))
        except OutlineError as error:
            self._stuck = str(error)
            return None

    def _proofs(self, effort: int) -> Iterator[tuple[Step, SortedClaim, Theorem]]:
        """For values of the constants: the first step, the claim with them, and the proof of its sequent."""
        self._gather_lemmas(effort)
        for constants in self._constants(effort):
            if step := attempt(Holds(self.claim), sorted_holds, constants=constants):
                fixed, goal = self.claim.with_constants(constants), step.subgoals[-1]
                assert isinstance(goal, Sequent)
                if proof := self.by_its_steps(goal, fixed, effort):
                    yield step, fixed, proof

    def by_its_steps(self, goal: Sequent, claim: SortedClaim, effort: int) -> Theorem | None:
        if not claim.outline:
            return self.in_steps(goal, claim.steps, effort)
        moves = [move for move in claim.outline[bool(self._chosen_constants) :] if move.kind != "example"]
        return self._following(effort, lambda follower: follower.follow(goal, moves, {}))

    def _model(self, claim: SortedClaim, effort: int) -> Theorem | None:
        """Of its hypotheses."""
        for move in (move for move in claim.outline if move.kind == "example"):
            moves = move, Move("have", move.text, grounds=move.grounds)
            return self._following(effort, partial(Follower.refute, claim=claim.vacuity, moves=moves))
        return self._met(claim)

    def lemma_proof(self, effort: int) -> Theorem | None:
        """Of its sequent alone, with no model of its hypotheses."""
        return next((proof for _, _, proof in self._proofs(effort)), None)

    def _lemma(self, use: Use, effort: int) -> UsedLemma | None:
        """Another claim is proved here too, so that the certificate holds its proof."""
        if not isinstance(claim := use.claim, SortedClaim):
            return UsedLemma(use.name, library()[use.name].claim, use.values, partial(lemma_theorem, use.name))
        if (stored := self._known.get(claim)) and isinstance(stored.goal, Sequent):
            return UsedLemma(use.name, claim, use.values, lambda: stored)
        if id(claim) not in self._lemmas:
            self._lemmas[id(claim)] = ClaimSearch(claim, self.reasoner.prover, lemmas=self._lemmas, known=self._known)
        search = self._lemmas[id(claim)]
        if not search._as_lemma and search._effort < effort:
            search._effort = effort
            if found := next(search._proofs(effort), None):
                search._as_lemma = found[1:]
            elif claim.by:
                search._as_lemma = claim, cited(use.name, claim)
        if not search._as_lemma:
            return None
        fixed, proof = search._as_lemma
        return UsedLemma(use.name, fixed, use.values, lambda: proof)

    def round(self, effort: int) -> Theorem | None:
        if self.claim.outline and self.claim.outline[0].kind == "counterexample":
            self._gather_lemmas(effort)
            return self._following(effort, lambda follower: follower.refute(self.claim, self.claim.outline))
        for step, fixed, proof in self._proofs(effort):
            self.is_proved_but_for_a_model, self._stuck = True, ""
            if theorem := self.reasoner.finish(step, proof, self._model(fixed, effort)):
                return theorem
        return None

    def in_steps(self, goal: Sequent, steps: Sequence[Term], effort: int) -> Theorem | None:
        """The author's steps come after the search's own. Each gets a whole round's work."""
        self.reasoner.begin_round(effort)
        # A hypothesis about a total that may converge only as a whole is given under a condition.
        withheld = (fact.args[1] for fact in goal.given if fact.op == "implies" and fact.args[1] in self.claim.given)
        own = [fact for fact in withheld if self.reasoner.prove(goal.showing(fact))]
        own += kept_by_recurrences(goal, self.reasoner)
        return self._from_step(goal, [*own, *steps], effort, 1 - len(own))

    def _from_step(self, goal: Sequent, steps: Sequence[Term], effort: int, number: int) -> Theorem | None:
        self.reasoner.begin_round(effort)
        self.failed_step = number if steps and number > 0 else None
        wanted = goal.showing(steps[0]) if steps else goal
        if not (proof := by_quoting(wanted, self.reasoner)):
            self.reasoner.begin_round(effort)
            proof = self.reasoner.prove(wanted)
        if not steps or not proof:
            return proof
        rest = partial(self._from_step, steps=steps[1:], effort=effort, number=number + 1)
        return self.reasoner.by(goal, have, proof, then=rest, fact=steps[0])

    def evidence(self) -> Doubt | None:
        if self._stuck:
            return Doubt("step", self._stuck)
        if self.is_proved_but_for_a_model:
            return Doubt("no-point", "the statement follows from the hypotheses, but nothing that meets them was found")
        if self._waiting:
            return Doubt("premise", f"it uses what was not proved: {', '.join(use.name for use in self._waiting)}")
        if self.failed_step:
            return Doubt("step", f"step {self.failed_step} was not proved: {self.claim.steps[self.failed_step - 1]}")
        return None
