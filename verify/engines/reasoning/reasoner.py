"""The proof search over sequents: methods call one another on subgoals, within a depth and the prover's work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ....theory.terms.relation import Relation
from ....theory.terms.sort import IllFormedError
from ....theory.terms.term import Term
from ...kernel.goal import Goal, RejectedError, Sequent, Statement
from ...kernel.rules.sequent_logic import forget
from ...kernel.theorem import Rule, Step, Theorem
from ..toolkit.prover import Prover, attempt

# For each effort: how deep a proof may go, and how much work a round may do.
DEPTHS = (3, 4, 5, 6, 7)
WORK = (1_000, 2_500, 6_000, 20_000, 10**9)
# Definedness is needed at every depth, and may take a few steps of its own.
_DEPTH_FOR_DEFINEDNESS = 3
_SCALAR_WORK = (60, 250, 1_000, 3_000, 10_000)
_SIDE_SCALAR_WORK = 40
_FEW_VARIABLES = 4
_MOST_NESTED = 40  # Methods that take no depth may otherwise feed one another for ever.
# Definedness comes last, so it has work held back for it, this many times in a round.
_RESERVE, _RESERVES = 200, 4

Continuation = Callable[[Sequent], Theorem | None]


@dataclass(frozen=True)
class Method:
    """It meets thousands of goals, so it must return at once on those that are not its kind."""

    run: Callable[[Sequent, "Reasoner"], Theorem | None]
    depth: int = 1  # Taken off the depth left for its subgoals. Only a method that always simplifies may take 0.
    effort: int = 0  # The first round in which it is tried.
    is_final: bool = False  # Whether it loses nothing, so that no other is tried once `applies` is true.
    applies: Callable[[Sequent], object] = lambda _: True


class Fact:
    """A statement that is likely to follow from a goal's hypotheses. It is proved only if a proof comes to use it."""

    def __init__(self, statement: Term, prove: Callable[[], Theorem | None], generation: int = 0) -> None:
        self.statement, self._prove, self.generation = statement, prove, generation

    @cached_property
    def theorem(self) -> Theorem | None:
        # A proof that comes to need its own fact gets none.
        prove, self._prove = self._prove, lambda: None
        try:
            return prove()
        except (RejectedError, IllFormedError):
            return None

    @property
    def has_failed(self) -> bool:
        return vars(self).get("theorem", True) is None

    def __repr__(self) -> str:
        return str(self.statement)


class Reasoner:
    def __init__(self, prover: Prover, methods: Sequence[Method], sources: Sequence[Any]) -> None:
        """`sources` propose facts: see `pool.Source`."""
        self.prover, self.methods, self.sources = prover, methods, sources
        self.effort, self.depth, self._reserves = 0, DEPTHS[0], _RESERVES
        self._is_refilled = self._is_deepened = False
        self.is_aside = False  # Whether the present goal is a side condition, which deserves less work.
        self._proved: dict[Term, list[Theorem]] = {}
        self._failed: dict[Sequent, tuple[int, int, bool]] = {}
        self._open: set[Sequent] = set()
        self.notes: dict[object, Any] = {}  # For a method to keep what it has found.

    def begin_round(self, effort: int) -> None:
        self.prover.begin_round(effort)
        self._reserves, self._is_refilled = _RESERVES, False
        self.effort, self.depth, self.prover.work = effort, DEPTHS[effort], WORK[effort]

    def refill(self) -> None:
        """Once in a round, for a goal that is likely to be the heart of the proof."""
        if not self._is_refilled and not self.is_aside:
            self.prover.work, self._is_refilled = WORK[self.effort], True

    @contextmanager
    def at(self, depth: int, is_aside: bool | None = None) -> Iterator[None]:
        saved = self.depth, self.is_aside
        self.depth, self.is_aside = depth, self.is_aside if is_aside is None else is_aside
        try:
            yield
        finally:
            self.depth, self.is_aside = saved

    @contextmanager
    def deepened(self, depth: int) -> Iterator[None]:
        """With at least this depth; but not within another such block, where the search might then never end."""
        was_deepened, self._is_deepened = self._is_deepened, True
        try:
            with self.at(self.depth if was_deepened else max(self.depth, depth)):
                yield
        finally:
            self._is_deepened = was_deepened

    def remember(self, theorem: Theorem) -> Theorem:
        if isinstance(theorem.goal, Sequent) and theorem not in (
            known := self._proved.setdefault(theorem.goal.target, [])
        ):
            known.append(theorem)
        return theorem

    def recall(self, goal: Sequent) -> Theorem | None:
        """A proof that was found under these hypotheses, or under some of them."""
        known = self._proved.get(goal.target, ())
        if exact := next((theorem for theorem in known if theorem.goal == goal), None):
            return exact
        places = {fact: i for i, fact in enumerate(goal.given)} if known else {}
        for theorem in known:
            assert isinstance(theorem.goal, Sequent)
            if all(fact in places for fact in theorem.goal.given):
                step = forget(goal, kept=tuple(places[fact] for fact in theorem.goal.given))
                return self.remember(Theorem(step, (theorem,)))
        return None

    def prove(self, goal: Sequent) -> Theorem | None:
        if theorem := self.recall(goal):
            return theorem
        depth = max(self.depth, _DEPTH_FOR_DEFINEDNESS) if goal.target.op in ("defined", "finite") else self.depth
        if goal.target.op == "defined" and self.prover.work < _RESERVE and self._reserves:
            self.prover.work, self._reserves = _RESERVE, self._reserves - 1
        strength = self.effort, depth, not self.is_aside
        failed = self._failed.get(goal)
        if len(self._open) > _MOST_NESTED:
            return None
        if goal in self._open or (failed and all(before >= now for before, now in zip(failed, strength, strict=True))):
            return None
        self._open.add(goal)
        try:
            with self.at(depth):
                theorem = self._search(goal)
        finally:
            self._open.discard(goal)
        if theorem is None and self.prover.work > 0:
            self._failed[goal] = strength
        return theorem and self.remember(theorem)

    def aside(self, goal: Sequent, depth: int | None = None) -> Theorem | None:
        """Prove a side condition."""
        with self.at(self.depth - 1 if depth is None else min(depth, self.depth - 1), is_aside=True):
            return self.prove(goal)

    def _search(self, goal: Sequent) -> Theorem | None:
        self.prover.spend(1)
        for method in self.methods:
            affordable = method.depth == 0 or (self.prover.work > 0 and method.depth <= self.depth)
            if affordable and method.effort <= self.effort and method.applies(goal):
                try:
                    with self.at(self.depth - method.depth):
                        theorem = method.run(goal, self)
                except (RejectedError, IllFormedError):
                    theorem = None
                if theorem or method.is_final:
                    return theorem
        return None

    def scalar(self, goal: Goal) -> Theorem | None:
        """With the scalar prover, which gets a share of the round's work."""
        is_aside = self.is_aside and isinstance(goal.target, Relation)  # That a series converges takes more.
        work = _SIDE_SCALAR_WORK * (1 + self.effort) if is_aside else _SCALAR_WORK[self.effort]
        before, self.prover.work = self.prover.work, work
        # On its main line, the prover would give algebra many times that share.
        self.prover.level = int(self.is_aside or len(goal.free) > _FEW_VARIABLES)
        try:
            return self.prover.prove(goal)
        finally:
            self.prover.level = 0
            self.prover.work = before - (work - self.prover.work)

    def by(
        self,
        goal: Statement,
        rule: Rule,
        /,
        *facts: Fact | Theorem | None,
        then: Continuation | None = None,
        **parameters: Any,
    ) -> Theorem | None:
        """Apply a rule, and `finish`."""
        return self.finish(attempt(goal, rule, **parameters), *facts, then=then)

    def finish(
        self, step: Step | None, /, *facts: Fact | Theorem | None, then: Continuation | None = None
    ) -> Theorem | None:
        """Prove a step's subgoals: by the facts where they fit, by `then` for the last, or as side conditions."""
        if step is None:
            return None
        offered = {fact.statement: fact for fact in facts if isinstance(fact, Fact)}
        known = {fact.goal: fact for fact in facts if isinstance(fact, Theorem)}
        premises: dict[Statement, Theorem] = {}
        # What is likeliest to fail comes first.
        last = step.subgoals[-1:] if then else ()
        for goal in sorted(step.subgoals, key=lambda part: (part not in last, not isinstance(part, Goal))):
            if goal in known:
                premise = known[goal]
            elif isinstance(goal, Sequent) and then and goal in last:
                premise = then(goal)
            elif isinstance(goal, Sequent):
                if goal.target in offered and not self.recall(goal) and not (offered[goal.target].theorem):
                    return None
                if goal.target in offered and (theorem := offered[goal.target].theorem):
                    self.remember(theorem)
                premise = self.aside(goal)
            else:
                premise = self.scalar(goal) if isinstance(goal, Goal) else None
            if premise is None:
                return None
            premises[goal] = premise
        return self.remember(Theorem(step, tuple(premises[goal] for goal in step.subgoals)))

    def each(self, goal: Sequent, rule: Rule, /, *facts: Fact, **parameters: Any) -> Theorem | None:
        """As `by`, for a rule whose subgoals are all as important as the goal."""
        if not (step := attempt(goal, rule, **parameters)):
            return None
        offered, proofs = {fact.statement for fact in facts}, []
        for part in step.subgoals:
            if isinstance(part, Sequent) and not (part.given == goal.given and part.target in offered):
                if not (theorem := self.prove(part)):
                    return None
                proofs.append(theorem)
        return self.finish(step, *facts, *proofs)

    def fact(self, goal: Sequent, statement: Term, rule: Rule, /, *facts: Fact | Theorem, **parameters: Any) -> Fact:
        """A statement that one rule would give under the goal's hypotheses. Its proof gets the present depth."""
        depth = self.depth

        def prove() -> Theorem | None:
            with self.at(depth):
                wanted = goal.showing(statement)
                return self.recall(wanted) or self.by(wanted, rule, *facts, **parameters)

        return Fact(statement, prove)

    def conjecture(self, goal: Sequent, statement: Term) -> Fact:
        """A statement that the search itself would prove under the goal's hypotheses, as a side condition."""
        depth = self.depth

        def prove() -> Theorem | None:
            with self.at(depth):
                return self.aside(goal.showing(statement))

        return Fact(statement, prove)
