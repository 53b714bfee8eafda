"""The tactics of this package. They decide quickly whether a goal is of their kind, and only then load a search."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial, wraps

from ....theory.terms.relation import Relation, nonnegative
from ....theory.terms.term import Term, subterms, sym
from ...kernel.cones import numerator
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.signs import NONZERO
from ...kernel.rules.algebra import raise_sides
from ...kernel.rules.logic import weaken
from ...kernel.theorem import Theorem
from ..toolkit.complexity import is_algebraic
from ..toolkit.prover import Prover, Tactic
from ..toolkit.samples import is_plausible
from .charts import charts, end_of, sign_lemmas
from .holder_weights import weightings
from .muirhead import means_of_monomials
from .race import Chain, Pausable, Race
from .recognition import is_root, tidy_gap

_SMALL = 60
_MAX_EXPANDED_TERMS = 300
_MANY_VARIABLES = 5
_MAX_CHARTS = 6
_CHART_DELAY = 25
_MAX_WEIGHTINGS = 3
_MEANS_DELAY = 30
_SOLVER_DELAY = 80  # Importing SciPy's solvers takes longer than most searches do.
_SHARE = 0.7
_MAIN_LINE_FACTOR = 4  # Algebra gets this many times the round's work where it is the best hope.
_NARROW_MEANS_DELAY = 640  # With few variables, the other searches usually win.


class _Races(dict[Goal, Race]):
    """Where one prover's searches left off."""


@lru_cache(maxsize=4096)
def is_several_variable_algebra(goal: Goal) -> bool:
    """Where z3's effort is hard to foresee. It is quick with one variable, or two in a small rational goal."""
    gap = goal.relation.gap
    if not goal.relation.is_inequality or len(gap.free) < 2 or not is_algebraic(gap):
        return False
    return len(gap.free) + len(_roots(goal)) > 2 or gap.size > _SMALL


def is_main_line(goal: Goal, prover: Prover) -> bool:
    """Whether algebra is the best hope for the whole claim. In a box, subdivision is."""
    if prover.level or not isinstance(goal.target, Relation) or goal.integers & goal.target.free:
        return False
    if not is_several_variable_algebra(goal):
        return False
    is_bounded = all(context_of(goal).range(sym(name)).is_bounded for name in goal.target.free)
    return any(len(fact.free) > 1 for fact in goal.given) or not is_bounded


def _roots(goal: Goal) -> list[Term]:
    return [node for node in subterms(tidy_gap(goal)) if is_root(node) and node.free]


def _relevant(goal: Goal) -> tuple[Relation, ...]:
    """The algebraic hypotheses that are linked to the target by their variables."""
    facts, names = [fact for fact in goal.given if is_algebraic(fact.gap)], goal.target.free
    for _ in facts:
        names = names.union(*(fact.free for fact in facts if fact.free & names))
    return tuple(fact for fact in facts if fact.free & names)


def _after(before: Callable[[], Chain], search: Pausable[Chain]) -> Pausable[Chain]:
    """The steps before are built only if they are needed."""
    steps = yield from search
    return steps and before() + steps


def _squares(goal: Goal) -> Pausable[Chain]:
    from .squares import squares

    return (yield from squares(goal))


def _if_small(goal: Goal, search: Callable[[Goal], Pausable[Chain]]) -> Pausable[Chain]:
    """For searches that start from the normal form of the whole gap."""
    return (yield from search(goal)) if len(numerator(goal)[1]) <= _MAX_EXPANDED_TERMS else None


def _entering_charts(race: Race, goal: Goal, before: Callable[[], Chain], count: int) -> Pausable[Chain]:
    from .differences import differences

    for i, chart in zip(range(count), charts(goal), strict=False):
        end, steps = end_of(chart, goal), partial(lambda chosen: before() + chosen, chart)
        race.enter(_after(steps, differences(end)), delay=i * _CHART_DELAY)
        if not i:
            is_wide = len(end.target.free) >= _MANY_VARIABLES
            race.enter(
                _after(steps, _if_small(end, means_of_monomials)),
                delay=_SOLVER_DELAY if is_wide else _NARROW_MEANS_DELAY,
            )
        if chart and not i:
            race.enter(_after(steps, _if_small(end, _squares)), delay=2 * _SOLVER_DELAY)
        yield _CHART_DELAY
    return None


def _entering_means(race: Race, goal: Goal, start: Chain) -> Pausable[Chain]:
    entered = 0
    for weighting in weightings(goal):
        yield 2
        if is_plausible(weighting.rest):
            steps = partial(lambda chosen: start + chosen.steps(), weighting)
            race.enter(_entering_charts(race, weighting.rest, steps, 2), delay=entered * _MEANS_DELAY)
            if (entered := entered + 1) == _MAX_WEIGHTINGS:
                break
    return None


def _squaring_sides(goal: Goal) -> Pausable[Chain]:
    """As for the inequality of Cauchy and Schwarz, whose variables have no signs to make use of."""
    step = raise_sides(goal, exponent=2)
    squared = end_of((step,), goal)
    if _roots(squared) or not context_of(goal).shows(nonnegative(goal.relation.sides[1])):
        return None
    return (yield from _after(lambda: (step,), _squares(squared)))


def _race(goal: Goal) -> Race:
    race, given, context = Race(), _relevant(goal), context_of(goal)
    start = () if given == goal.given else (weaken(goal, given=given),)
    start += sign_lemmas(end_of(start, goal))
    goal = end_of(start, goal)
    unsigned = sum(context.signs(sym(name)) >= NONZERO for name in goal.target.free)
    charts_delay, squares_delay = (_SOLVER_DELAY, 0) if unsigned > 3 else (0, _SOLVER_DELAY)
    race.enter(_entering_charts(race, goal, lambda: start, _MAX_CHARTS), delay=charts_delay)
    race.enter(_entering_means(race, goal, start), delay=_MEANS_DELAY)
    race.enter(_after(lambda: start, _squares(goal)), delay=squares_delay)
    if _roots(goal):
        race.enter(_after(lambda: start, _squaring_sides(goal)), delay=squares_delay)
    return race


def second_to_algebra(tactic: Tactic) -> Tactic:
    """The same tactic, but it leaves the first round to algebra where that is the best hope."""

    @wraps(tactic.run)
    def run(goal: Goal, prover: Prover) -> Theorem | None:
        return None if not prover.effort and is_main_line(goal, prover) else tactic.run(goal, prover)

    return replace(tactic, run=run)


def has_raced(goal: Goal, prover: Prover) -> bool:
    return goal in prover.memory(_Races)


def by_certificate(goal: Goal, prover: Prover) -> Theorem | None:
    """Look for an identity that makes the sign plain, in several ways at once."""
    if prover.work <= 0 or not goal.relation.is_inequality or not goal.target.free:
        return None
    if not is_algebraic(goal.relation.gap) or not (prover.effort or is_several_variable_algebra(goal)):
        return None
    races = prover.memory(_Races)
    if goal not in races:
        races[goal] = _race(goal)
    if not is_main_line(goal, prover):
        return races[goal].run(prover, int(prover.work * _SHARE))
    allowance = int(prover.work * _MAIN_LINE_FACTOR)
    with prover.afresh():
        theorem = races[goal].run(prover, allowance)
    if not theorem:
        prover.spend(int(prover.work * _SHARE))
    return theorem
