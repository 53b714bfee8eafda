"""Following an author's outline, one move at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ....theory.terms.claim import SortedClaim
from ....theory.terms.outline import Move
from ....theory.terms.propositions import conjuncts
from ....theory.terms.sort import IllFormedError
from ....theory.terms.term import sym
from ...kernel.goal import Fails, RejectedError, Sequent, require
from ...kernel.rules.sequent_logic import have, introduce, take_cases
from ...kernel.rules.witnesses import at_values, at_witness
from ...kernel.theorem import Theorem
from .grounds import Facts, Grounds, StuckError
from .reasoner import Reasoner
from .used_lemmas import UsedLemma

_END = Move("have", "goal")


class OutlineError(Exception):
    """With the move that failed, and why."""


@dataclass(frozen=True)
class Follower:
    """Its methods raise `OutlineError`."""

    reasoner: Reasoner
    effort: int
    lemmas: Mapping[str, UsedLemma]

    def follow(self, goal: Sequent, moves: Sequence[Move], labels: Mapping[str, Facts], hidden: Facts = ()) -> Theorem:
        move, rest = (moves[0], moves[1:]) if moves else (_END, ())
        named = goal.given if move.grounds is None else ()
        grounds = Grounds(self.reasoner, self.effort, self.lemmas, labels, named, hidden)

        def onward(later: Sequent, facts: Facts) -> Theorem:
            added = later.given[len(goal.given) :] if move.label and move.kind == "have" else ()
            return self.follow(later, rest, {**labels, move.label: facts}, (*hidden, *added))

        try:
            return self._move(goal, move, grounds, onward)
        except StuckError as stuck:
            raise OutlineError(f"the step {move.text!r} was not proved; it needs {stuck}") from None
        except (RejectedError, IllFormedError) as error:
            raise OutlineError(f"the step {move.text!r} does not apply: {error}") from None

    def _move(self, goal: Sequent, move: Move, grounds: Grounds, onward: "_Onward") -> Theorem:
        cited = move.grounds or ()
        if move.kind == "take":
            return _taken(goal, move.names, (), grounds, onward)
        if move.kind == "obtain":
            return grounds.prove(goal, cited, lambda now, later: _obtained(later, move.names, now, onward))
        if move.kind == "choose":
            return grounds.prove(goal, cited, lambda now, at: now.chosen(at, move.values, lambda x: onward(x, ())))
        if not (statement := move.statement):
            return grounds.prove(goal, cited)
        wanted = goal.showing(statement)
        proof = self.reasoner.recall(wanted) or grounds.prove(wanted, cited)
        return grounds.finish(have(goal, fact=statement), proof, then=lambda later: onward(later, conjuncts(statement)))

    def refute(self, claim: SortedClaim, moves: Sequence[Move]) -> Theorem:
        """The first move has the values. Up to a `suppose`, the others show that these meet the hypotheses."""
        first, point = moves[0], moves[0].assigned
        try:
            step = at_witness(Fails(claim), point=point)
            rest = [move.map(lambda term: at_values(term, claim, point)) for move in moves[1:]]
        except (RejectedError, IllFormedError) as error:
            raise OutlineError(f"the step {first.text!r} does not apply: {error}") from None
        met, absurd = step.subgoals
        assert isinstance(met, Sequent) and isinstance(absurd, Sequent)
        turn = next((i for i, move in enumerate(rest) if move.kind == "suppose"), len(rest))
        supposed = tuple(fact for fact in absurd.given if fact not in (*met.given, *conjuncts(met.target)))
        labels = {move.label: supposed for move in rest[turn : turn + 1]}
        return Theorem(step, (self.follow(met, rest[:turn], {}), self.follow(absurd, rest[turn + 1 :], labels)))


_Onward = Callable[[Sequent, Facts], Theorem]


def _taken(goal: Sequent, names: Sequence[str], facts: Facts, grounds: Grounds, onward: _Onward) -> Theorem:
    """The premises between and after the quantifiers are assumed too."""
    target = goal.target
    if target.op != "implies" and not names:
        return onward(goal, facts)
    require(target.op in ("forall", "implies"), f"the goal is {target}, which does not begin with 'for all'")
    is_general = target.op == "forall"
    step = introduce(goal, value=sym(names[0], target.args[1].sort)) if is_general else introduce(goal)

    def within(inner: Sequent) -> Theorem:
        added = inner.given[len(goal.given) :]
        return _taken(inner, names[1:] if is_general else names, (*facts, *added), grounds, onward)

    return grounds.finish(step, then=within)


def _obtained(goal: Sequent, names: Sequence[str], grounds: Grounds, onward: _Onward, facts: Facts = ()) -> Theorem:
    """From the latest `for some` among the grounds."""
    if not names:
        return onward(goal, facts)
    fact = next((fact for fact in reversed(grounds.facts) if fact.op == "exists"), None)
    if fact is None:
        raise RejectedError(f"its grounds give no 'for some' for {names[0]}")
    step = take_cases(goal, fact=fact, variable=sym(names[0], fact.args[1].sort))

    def within(inner: Sequent) -> Theorem:
        added = inner.given[len(goal.given) :]
        return _obtained(inner, names[1:], replace(grounds, facts=added), onward, (*facts, *added))

    return grounds.finish(step, then=within)
