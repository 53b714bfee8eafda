"""The proof search: tactics call one another on subgoals, in rounds of rising effort."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ....numerics.certified.arb import precision
from ....numerics.certified.derivative import NoDerivativeError
from ....theory.terms.relation import Relation
from ....theory.terms.sort import IllFormedError
from ....theory.terms.term import Term
from ...kernel.goal import Goal, RejectedError, Statement, Target
from ...kernel.rules.algebra import evident
from ...kernel.rules.logic import generalise
from ...kernel.rules.smt import patience
from ...kernel.theorem import KERNEL_BITS, Rule, Step, Theorem
from .complexity import complexity
from .samples import is_plausible

# For each effort: how deep a proof may go, and how much work a round may do. Counting work rather than seconds makes
# the outcome the same on every machine, until the deadline cuts in. A unit is about a millisecond.
DEPTHS = (3, 5, 7, 9, 12)
WORK = (150, 800, 3_000, 12_000, 10**9)
_TRIES = (1, 2, 3, 4, 6)
MAX_EFFORT = len(DEPTHS) - 1
OVERDRAFT = 600  # Steps that are cheap and certain to end may go on for this long after the round's work is spent.
STEP_WORK, _LEAST_SHARE = 5, 30
_HANG = 10.0
_NODES_PER_UNIT, _MOST_NODES = 20, 1000
# The share of the work that a subgoal gets, by how many times as complex as its parent it is, at most.
_SHARES = ((0.9, 0.8), (1.2, 0.5), (1.8, 0.2), (3, 0.08), (math.inf, 0.02))

Continuation = Callable[[Goal], Theorem | None]
T = TypeVar("T")


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class Tactic:
    run: Callable[[Goal, "Prover"], Theorem | None]
    target: type = Relation  # The kind of target that it is for.
    effort: int = 0  # The first round in which it is tried.
    depth: int = 1  # Taken off the depth left for its subgoals. Only a tactic that always simplifies may take 0.


@dataclass
class _Limits:
    deadline: float
    work: float


class Prover:
    def __init__(self, tactics: Sequence[Tactic], deadline: float = math.inf, most_work: float = math.inf) -> None:
        """The whole search ends at the deadline, or after `most_work`, which is the same on every machine."""
        self.tactics, self._limits = tactics, _Limits(deadline, most_work)
        self.suspects: list[dict[str, Term]] = []  # Points at which a tactic saw one of the claim's goals fail.
        self._memories: dict[type, Any] = {}
        self.effort = 0
        self.depth = DEPTHS[0]
        self.work = WORK[0]
        self.level = 0  # How many tactics that take depth lie above the present goal.
        self._proved: dict[Statement, Theorem] = {}
        self._failed: dict[Goal, tuple[int, int]] = {}
        self._open: set[Goal] = set()
        self._trail: list[tuple[int, Target, int]] = []  # The level, target and complexity of each open relation.

    def with_tactics(self, tactics: Sequence[Tactic]) -> "Prover":
        """A separate search, within the same limits."""
        other = Prover(tactics)
        other._limits = self._limits
        return other

    def memory(self, kind: type[T]) -> T:
        """What a tactic keeps from goal to goal: this prover's one instance of the class."""
        return self._memories.setdefault(kind, kind())

    @property
    def tries(self) -> int:
        """How many of its alternatives a tactic follows up."""
        return _TRIES[self.effort]

    def begin_round(self, effort: int) -> None:
        self.effort, self.depth, self.work, self.level = effort, DEPTHS[effort], WORK[effort], 0

    def spend(self, work: int = STEP_WORK) -> None:
        """Tactics call this in their loops. Past the prover's limits it ends the whole search."""
        self.work -= work
        self._limits.work -= work
        if self._limits.work < 0 or time.monotonic() > self._limits.deadline:
            raise OutOfTimeError

    def spend_on(self, term: Term) -> None:
        """For rewriting a term, or taking its derivative."""
        self.spend(1 + term.size // _NODES_PER_UNIT)

    def patience(self, seconds: float) -> AbstractContextManager[None]:
        """How long z3 may take, as it can overrun its count of resources. With no deadline, only a hang is cut."""
        left = self._limits.deadline - time.monotonic()
        return patience(_HANG if left == math.inf else min(seconds, max(0.0, left / 2)))

    @contextmanager
    def within(self, work: int) -> Iterator[None]:
        """Let the block use at most this much of the round's work."""
        held_back = max(0, self.work - work)
        self.work -= held_back
        try:
            yield
        finally:
            self.work += held_back

    def first_of(self, options: Iterable[T], prove: Callable[[T], Theorem | None], share: float) -> Theorem | None:
        """Each option gets a share of the work that is left, but enough for a first step."""
        for option in options:
            with self.within(max(_LEAST_SHARE, int(self.work * share))):
                if theorem := prove(option):
                    return theorem
        return None

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """For a small general lemma, which is remembered: it gets the first round's depth and work, on the house."""
        saved = self.depth, self.work
        self.depth, self.work = DEPTHS[0] + 1, WORK[0]
        try:
            yield
        finally:
            self.depth, self.work = saved

    def prove(self, goal: Statement) -> Theorem | None:
        if goal in self._proved or not isinstance(goal, Goal):
            return self._proved.get(goal)
        failed_effort, failed_depth = self._failed.get(goal, (-1, 0))
        if goal in self._open or (failed_effort >= self.effort and failed_depth >= self.depth):
            return None
        self._open.add(goal)
        try:
            with precision(KERNEL_BITS):
                theorem = self._search(goal)
        finally:
            self._open.discard(goal)
        if theorem is not None:
            self._proved[goal] = theorem
        elif self.work > 0:
            self._failed[goal] = (self.effort, self.depth)
        return theorem

    def _search(self, goal: Goal) -> Theorem | None:
        self.spend(1)
        if isinstance(goal.target, Relation):
            if theorem := self.by(goal, evident):
                return theorem
            if not is_plausible(goal):
                return None
            self.spend(STEP_WORK + 2 * min(goal.target.gap.size, _MOST_NODES) // _NODES_PER_UNIT)
            return self._by_progress(goal)
        return self._by_tactics(goal)

    def _by_progress(self, goal: Goal) -> Theorem | None:
        """A step that makes the goal no simpler gets a small share of the work, so that it cannot starve the rest."""
        own = complexity(goal)
        level, target, before = self._trail[-1] if self._trail else (self.level, goal.target, own)
        is_step = level < self.level and target != goal.target
        share = next(share for growth, share in _SHARES if own <= growth * before) if is_step else 1
        self._trail.append((self.level, goal.target, own))
        try:
            with self.within(int(self.work * share)):
                return self._by_tactics(goal)
        finally:
            self._trail.pop()

    def _by_tactics(self, goal: Goal) -> Theorem | None:
        for tactic in self.tactics:
            affordable = tactic.depth == 0 or (self.work > 0 and tactic.depth <= self.depth)
            applies = affordable and tactic.effort <= self.effort and isinstance(goal.target, tactic.target)
            if applies and (theorem := self._run(tactic, goal)):
                return theorem
        return None

    def _run(self, tactic: Tactic, goal: Goal) -> Theorem | None:
        self.depth, self.level = self.depth - tactic.depth, self.level + bool(tactic.depth)
        try:
            return tactic.run(goal, self)
        except (RejectedError, NoDerivativeError, IllFormedError):
            return None
        finally:
            self.depth, self.level = self.depth + tactic.depth, self.level - bool(tactic.depth)

    def by(
        self,
        goal: Statement,
        rule: Rule,
        /,
        *known: Theorem | None,
        then: Continuation | None = None,
        **parameters: Any,
    ) -> Theorem | None:
        """Apply a rule, and `finish`."""
        return self.finish(attempt(goal, rule, **parameters), *known, then=then)

    def finish(self, step: Step | None, /, *known: Theorem | None, then: Continuation | None = None) -> Theorem | None:
        """Prove a step's subgoals, using the `known` theorems where they fit, and `then` for the last subgoal."""
        if step is None:
            return None
        self._proved.update({theorem.goal: theorem for theorem in known if theorem})
        if not all(goal in self._proved or not isinstance(goal, Goal) or is_plausible(goal) for goal in step.subgoals):
            return None
        premises = []
        for goal in step.subgoals:
            prove: Any = then if then and goal is step.subgoals[-1] else self.prove
            premise = prove(goal)
            if premise is None:
                return None
            premises.append(premise)
        self._proved[step.goal] = Theorem(step, tuple(premises))
        return self._proved[step.goal]


def first(attempts: Iterable[T | None]) -> T | None:
    """The first that succeeds. Those after it are not made."""
    return next(filter(None, attempts), None)


def attempt(goal: Statement, rule: Rule, /, **parameters: Any) -> Step | None:
    try:
        return rule(goal, **parameters)
    except RejectedError:
        return None


def instance(goal: Goal, general: Goal, values: dict[str, Term]) -> Step | None:
    """The step to the goal from a more general one, used at these values."""
    integers = tuple(sorted(general.integers))
    return attempt(goal, generalise, given=general.given, target=general.target, integers=integers, values=values)
