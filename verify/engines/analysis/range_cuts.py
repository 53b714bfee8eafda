"""Tactics that cut a variable's range: at points of equality, where a derivative turns, and short of a hard end."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, takewhile

from ....numerics.certified.arb import Ball, fraction
from ....numerics.certified.derivative import derivative
from ....numerics.certified.interval import Interval
from ....numerics.certified.taylor import taylor_coefficients
from ....theory.terms.relation import Relation, below
from ....theory.terms.term import ONE, PI, ZERO, E, Term, is_infinite, num, substitute, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.rules.monotonicity import Segment, taylor, taylor_sign
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import split
from ..toolkit.kinks import open_kink
from ..toolkit.open_factors import Core, core_of, restate
from ..toolkit.prover import STEP_WORK, Prover
from ..toolkit.roots import sign_changes
from ..toolkit.samples import observed_signs, points_of, values
from ..toolkit.variable_range import end_at, range_of
from .monotone_elimination import all_slopes

_SIMPLE_POINTS = (ZERO, ONE, -ONE, ONE / 2, num(2), E, 1 / E, PI / 4, PI / 2, PI)
_PROBES = 4
_MAX_VARIABLES = 6
_MAX_ORDER = 16
_MAX_ROOT_SIZE = 60
_HALVINGS = 24
_SHARE = 3 / 4  # Of the work, for one cut.


def _is_inside(goal: Goal, name: str, point: Term) -> bool:
    points = points_of(goal)
    return len(observed_signs(sym(name) - point, points)) == 2 and all(v.is_finite() for v in values(point, points))


def _vanishes(goal: Goal, term: Term, name: str, place: Term) -> bool:
    points = points_of(goal)[: _PROBES if len(term.free) > 1 else 1]
    moved = [{**point, name: value} for point, value in zip(points, values(place, points), strict=False)]
    return not observed_signs(term, moved) and any(value.is_finite() for value in values(term, moved))


def _equality_points(goal: Goal, core: Core) -> Iterator[tuple[str, Term]]:
    for name in sorted(core.term.free) if len(core.term.free) <= _MAX_VARIABLES else ():
        others = [sym(other) for other in sorted(core.term.free - {name})]
        for point in (*_SIMPLE_POINTS, *(place for y in others for place in (y, -y, 1 / y))):
            if _vanishes(goal, core.term, name, point) and _is_inside(goal, name, point):
                yield name, point


def _turning_points(goal: Goal, prover: Prover) -> Iterator[tuple[str, Term]]:
    turning = [slope for slope in all_slopes(goal, prover) if len(slope.signs) == 2]
    for slope in sorted(turning, key=lambda slope: slope.difficulty)[: 2 + 2 * prover.effort]:
        name, inside = slope.segment.variable, slope.segment.inside
        prover.spend()
        for root in sign_changes(slope.term, name, context_of(inside)):
            if root.size < _MAX_ROOT_SIZE and _is_inside(goal, name, root):
                yield name, root


def _tests(goal: Goal, prover: Prover, core: Core) -> Iterator[Relation]:
    for name in sorted(core.term.free):
        found = range_of(goal, name)
        yield from found.rivals if found else ()
    yield from (below(sym(name), point) for name, point in _turning_points(goal, prover))
    for point in (ZERO, ONE) if goal.relation.op == "==" else (ZERO,):
        yield from (below(sym(name), point) for name in sorted(core.term.free) if _is_inside(goal, name, point))


def by_points_of_equality(goal: Goal, prover: Prover) -> Theorem | None:
    """The gap cannot be monotone across a place where it vanishes, so make that place an end."""
    core = core_of(goal)
    if core is None or prover.work <= 0 or open_kink(goal) or not observed_signs(core.term, points_of(goal)):
        return None
    tests = (below(sym(name), point) for name, point in _equality_points(goal, core))
    return prover.first_of(islice(tests, 1 + prover.effort // 2), partial(split, goal, prover), _SHARE)


def by_special_points(goal: Goal, prover: Prover) -> Theorem | None:
    core = core_of(goal)
    if core is None or open_kink(goal):
        return None
    tests = takewhile(lambda _: prover.work > 0, _distinct(_tests(goal, prover, core)))
    return prover.first_of(islice(tests, prover.tries), partial(split, goal, prover), _SHARE)


def _distinct(tests: Iterator[Relation]) -> Iterator[Relation]:
    seen: dict[frozenset[Term], Relation] = {}
    return (test for test in tests if seen.setdefault(frozenset(test.sides), test) is test)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """A short number in the middle half of an interval."""
    middle, step = (low + high) / 2, Fraction(2) ** (int(abs(high - low)).bit_length() + 1)
    while abs(round(middle / step) * step - middle) * 4 > abs(high - low):
        step /= 2
    return round(middle / step) * step


def _order_of_zero(term: Term, name: str, centre: Ball) -> int:
    """0 where the term is not analytic, or does not vanish."""
    coefficients = taylor_coefficients(term, {name: [centre, 1]}, _MAX_ORDER)
    return next((k for k, c in enumerate(coefficients) if c > 0 or c < 0), 0)


def _single_variable(goal: Goal) -> tuple[Core, Segment] | None:
    core = core_of(goal)
    if core is None or len(core.term.free) != 1 or not goal.relation.is_inequality or open_kink(goal):
        return None
    found = range_of(goal, min(core.term.free))
    if found is None or found.segment.lower[0].free or found.segment.upper[0].free:
        return None
    return core, found.segment


def by_taylor_expansion(goal: Goal, prover: Prover) -> Theorem | None:
    """Near an end where the two sides meet. The rest of the range goes back to the prover."""
    single = _single_variable(goal)
    if single is None or prover.work <= 0:
        return None
    core, segment = single
    name, context = segment.variable, context_of(goal)
    for way in (1, -1):
        end = end_at(segment, way)[0]
        centre = context.range(end)
        order = 0 if is_infinite(end) else _order_of_zero(core.term, name, centre.ball)
        if not order:
            continue

        def expand(piece: Goal, end: Term = end, order: int = order) -> Theorem | None:
            parameters = {"variable": name, "centre": end, "order": order}
            return restate(piece, prover, core.relation, core.weight, lambda g: prover.by(g, taylor, **parameters))

        prover.spend(2 * STEP_WORK)
        if taylor_sign(core.term, name, centre, context.box, order):
            return expand(goal)
        start = fraction(centre.ball.mid())
        for width in (Fraction(1, 2) ** k for k in range(_HALVINGS)):
            cut = simplest_between(start + way * width / 2, start + way * width)
            if taylor_sign(core.term, name, centre, {name: Interval.of(cut)}, order):
                near = Relation(sym(name), "<=" if way == 1 else ">=", num(cut))
                return split(goal, prover, near, expand, prover.prove)
    return None


def _is_hard(goal: Goal, core: Core, name: str, end: Term) -> bool:
    """Whether subdivision cannot reach the end: it is infinite, or the sides meet there, or one is singular."""
    if is_infinite(end):
        return True
    context = context_of(goal)
    gaps = (context.range(substitute(gap, {name: end})) for gap in (goal.relation.gap, core.term))
    return not any(gap.total and gap.lo > 0 for gap in gaps)


def _cuts_short_of(goal: Goal, prover: Prover, name: str, way: int) -> Iterator[Fraction]:
    """Points between which and the end some derivative keeps its sign, the easiest derivative first."""
    for slope in sorted(all_slopes(goal, prover), key=lambda slope: slope.difficulty):
        points = sorted(points_of(slope.segment.inside), key=lambda point: way * fraction(point[name].mid()))
        if slope.segment.variable != name or len(slope.signs) < 2:
            continue
        stable = len(points)
        for term in (slope.term, derivative(slope.term, name)):
            signs = [(value > 0) - (value < 0) for value in values(term, points)]
            leading = next((sign for sign in signs if sign), 0)
            stable = min(stable, next((i for i, sign in enumerate(signs) if sign == -leading), stable))
        if stable >= 2 and len(points) > 2:
            a, b = (fraction(points[i][name].mid()) for i in (max(0, stable - 3), stable - 1))
            yield simplest_between(min(a, b), max(a, b))


def by_cutting_off_an_end(goal: Goal, prover: Prover) -> Theorem | None:
    single = _single_variable(goal)
    if single is None:
        return None
    core, segment = single
    name = segment.variable
    way = next((way for way in (-1, 1) if _is_hard(goal, core, name, end_at(segment, way)[0])), 0)
    cuts = list(dict.fromkeys(_cuts_short_of(goal, prover, name, way))) if way else []
    tests = (Relation(sym(name), "<=" if way == 1 else ">=", num(cut)) for cut in cuts[: prover.tries])
    return prover.first_of(tests, partial(split, goal, prover), _SHARE)
