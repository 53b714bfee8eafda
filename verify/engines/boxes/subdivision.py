"""When to search for a subdivision, for how long, and what to do where the gap touches zero."""

from dataclasses import dataclass, field

from ....numerics.certified.arb import precision
from ....theory.terms.relation import FALSE, Relation
from ....theory.terms.term import has_binder
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.rules.boxes import MAX_VARIABLES, Hole, subdivide
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover
from .branch_and_bound import BITS, Subdivision
from .local_convexity import near_equality

# By effort, the work for the claim's own goals and for those that another tactic hopes for.
_CLAIM_WORK = (60, 700, 2500, 10_000, 10**9)
_SUBGOAL_WORK = (15, 60, 300, 1000, 3000)
_MAX_HOLES, _MAX_UNBOUNDED, _MAX_LINKED = 12, 3, 6


@dataclass
class _Memory:
    """Where one prover's searches left off, None for hopeless ones."""

    searches: dict[Goal, Subdivision | None] = field(default_factory=dict)
    local: dict[Goal, list[tuple[Hole, Theorem]]] = field(default_factory=dict)


def by_boxes(goal: Goal, prover: Prover, work: int | None = None) -> Theorem | None:
    """A search that runs out of `work` goes on from there at the next call. A hopeless goal is given up for good."""
    if not _is_suitable(goal, prover):
        return None
    memory = prover.memory(_Memory)
    if work is None:
        work = min(prover.work // _doubt(goal), (_SUBGOAL_WORK if prover.level else _CLAIM_WORK)[prover.effort])
    with precision(BITS):
        search = _finished_search(goal, prover, memory, prover.work - work)
    if search is None:
        return None
    memory.searches[goal] = None
    prover.spend(int(search.work / 3))
    local = memory.local.get(goal, [])
    parameters = {"constraints": search.boxes.constraints, "holes": tuple(hole for hole, _ in local)}
    return prover.by(
        goal, subdivide, *(known for _, known in local), **parameters, cells="".join(search.moves), bits=BITS
    )


def _doubt(goal: Goal) -> int:
    """On an equation or an unbounded range, the gap often nears zero unnoticed: leave work for the other tactics."""
    box = context_of(goal).box
    if any(fact.op == "==" for fact in goal.given):
        return 4
    return 1 if all(name in box and box[name].is_bounded for name in goal.relation.free) else 2


def _is_suitable(goal: Goal, prover: Prover) -> bool:
    target, box = goal.relation, context_of(goal).box
    names = goal.free if target == FALSE else target.free
    unbounded = sum(name not in box or not box[name].is_bounded for name in names)
    too_slow = has_binder(target.gap) and (len(names) > 1 or prover.level > 0)
    return target.op != "==" and 0 < len(names) <= MAX_VARIABLES and unbounded <= _MAX_UNBOUNDED and not too_slow


def _finished_search(goal: Goal, prover: Prover, memory: _Memory, work_to_keep: int) -> Subdivision | None:
    if goal not in memory.searches:
        prover.spend_on(goal.relation.gap)
        memory.searches[goal] = Subdivision(goal, _constraints(goal), ())
    while search := memory.searches[goal]:
        if search.advance(prover, prover.work - work_to_keep):
            return search
        # Proofs by calculus read better, so they get the first round.
        if not (search.violation or search.is_hopeless or (search.tie and prover.effort > prover.level // 2)):
            return None
        memory.searches[goal] = None
        if search.violation and not prover.level:
            prover.suspects.append(search.violation)
        local = memory.local.setdefault(goal, [])
        tie = dict(zip(search.boxes.names, search.tie, strict=True)) if search.tie else None
        if tie and len(local) < _MAX_HOLES and (found := near_equality(goal, tie, prover)):
            local.append(found)
            memory.searches[goal] = Subdivision(goal, search.boxes.constraints, tuple(hole for hole, _ in local))
    return None


def _constraints(goal: Goal) -> tuple[Relation, ...]:
    """The hypotheses that say more about the target's variables than their box does."""
    context = context_of(goal)
    facts = [fact for fact in goal.given if fact.op != "!=" and not has_binder(fact.gap) and not _is_range(fact)]
    facts = [fact for fact in facts if not context.range(fact.gap).signs <= fact.signs | {0}]
    bounded = {name for name, side in context.box.items() if side.is_bounded}
    names = set(goal.free if goal.target == FALSE else goal.relation.free)
    for fact in facts * 2:
        if fact.free & names and fact.free - names <= bounded and len(names | fact.free) <= _MAX_LINKED:
            names |= fact.free
    return tuple(fact for fact in facts if fact.free <= names)


def _is_range(fact: Relation) -> bool:
    return any(a.op == "sym" and not b.free for a, b in (fact.sides, fact.sides[::-1]))
