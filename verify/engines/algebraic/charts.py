"""Coordinates in which a goal is homogeneous, and its hypotheses say little more than that no variable is negative."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from math import lcm

from ....numerics.certified.arb import fmpq, fmpq_mat
from ....theory.terms.relation import Relation, equal, nonnegative, positive
from ....theory.terms.term import ONE, ZERO, Term, add, fresh_name, mul, num, subterms, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for, context_of
from ...kernel.normal.polynomial import form_term, rational_term
from ...kernel.normal.signs import NONNEGATIVE, NONZERO, POSITIVE
from ...kernel.rules.algebra import combine, raise_sides
from ...kernel.rules.logic import lemma
from ...kernel.rules.polynomials import reparametrise
from ..toolkit.coefficients import total
from ..toolkit.samples import observed_signs, points_of
from ..toolkit.variable_bounds import linear_root
from .race import Chain
from .recognition import Constraint, constraints, degree_of, is_homogeneous, one_variable_parts, tidy_gap

_MAX_BASES = 300
_MAX_CURVED = 2
_MAX_HYPOTHESES_SIZE = 1500  # After a change of variables. Factoring larger ones can take minutes.


def end_of(chart: Chain, goal: Goal) -> Goal:
    """The goal that is left at the end of the main line."""
    for step in chart:
        if step.goal == goal and isinstance(last := step.subgoals[-1], Goal):
            goal = last
    return goal


def charts(goal: Goal) -> Iterator[Chain]:
    """The most promising first."""
    for straight in straightened(goal):
        chart = _extended(straight, goal, _linear)
        if (powered := _extended(chart, goal, _powers)) != chart:
            yield powered
        yield chart


def _extended(chart: Chain, goal: Goal, change: Callable[[Goal], Chain]) -> Chain:
    chart += change(end_of(chart, goal))
    return chart + sign_lemmas(end_of(chart, goal))


def sign_lemmas(goal: Goal) -> Chain:
    """The signs that the normal form needs in order to take roots, such as that of x^2 - x + 1."""
    steps: Chain = ()
    for node in subterms(tidy_gap(goal)):
        if node.op == "abs" and len(seen := observed_signs(node.args[0], points_of(goal))) == 1:
            steps += (lemma(end_of(steps, goal), fact=nonnegative(min(seen) * node.args[0])),)
    return steps


def straightened(goal: Goal, allowed: int = _MAX_CURVED) -> Iterator[Chain]:
    """Ways to be rid of the hypotheses that are not linear. An inequality may also stay."""
    curved = sorted((c for c in constraints(goal) if c.row() is None), key=lambda c: c.op != "==")
    if curved and allowed:
        first = curved[0]
        ways = (_termwise, _ratios, partial(_ratios, way=-1), _radial, _solved)
        for steps in filter(None, (way(goal, first) for way in ways)):
            end = end_of(steps, goal)
            if sum(fact.gap.size for fact in end.given) <= _MAX_HYPOTHESES_SIZE:
                yield from (steps + rest for rest in straightened(end, allowed - 1))
    if not curved or curved[0].op != "==":
        yield ()


def _variables(goal: Goal) -> list[str]:
    return sorted(tidy_gap(goal).free.union(*(constraint.gap.free for constraint in constraints(goal))))


def _names(goal: Goal, count: int, stem: str = "u") -> list[Term]:
    taken = set(goal.names)
    for _ in range(count):
        taken.add(fresh_name(stem, {stem, *taken}))
    return [sym(name) for name in sorted(taken - goal.names)]


def _changed(goal: Goal, images: dict[str, Term], inverse: dict[Term, Term], *given: Relation) -> Chain:
    return (reparametrise(goal, images=images, inverse={u.name: x for u, x in inverse.items()}, given=given),)


def _signs_of(goal: Goal, values: dict[Term, Term]) -> list[Relation]:
    """What is evident about the signs of the values, said of their new names."""
    signs = {u: context_of(goal).signs(value) for u, value in values.items()}
    return [positive(u, strict=0 not in own) for u, own in signs.items() if own <= NONNEGATIVE]


def _solved(goal: Goal, constraint: Constraint) -> Chain:
    """Solve for a variable that occurs linearly. The slack of an inequality takes its place."""
    (slack,) = _names(goal, 1, "s")
    gap = constraint.gap if constraint.op == "==" else constraint.gap - slack
    for name in sorted(constraint.gap.free, reverse=True):
        line = linear_root(gap, name)
        if line and context_of(goal).signs(line[0]) <= NONZERO:
            if constraint.op == "==":
                return _changed(goal, {name: line[1]}, {})
            return _changed(goal, {name: line[1]}, {slack: constraint.gap}, Relation(slack, constraint.op, ZERO))
    return ()


def _radial(goal: Goal, constraint: Constraint) -> Chain:
    """Where the constraint compares two homogeneous parts, scale each point onto it."""
    degrees = sorted({degree_of(term) for term in constraint.terms}, key=lambda d: d or 0)
    low, high = degrees[0], degrees[-1]
    if len(degrees) != 2 or low is None or high is None:
        return ()
    context = context_of(goal)
    lower, higher = (total(term for term in constraint.terms if degree_of(term) == d) for d in degrees)
    scale = context.normal.simplified((-lower / higher) ** num(1 / (high - low)))
    names = [sym(name) for name in sorted(constraint.gap.free)]
    given = _signs_of(goal, {x: x for x in names})
    if constraint.op == "==":
        unit = equal(scale, ONE)
        return (
            *_changed(goal, {x.name: x * scale for x in names}, {}, *given),
            *(combine(goal.showing(equal(x, x * scale)), parts=((-x, unit),)) for x in names),
            raise_sides(goal.showing(unit), exponent=(high - low).numerator),
        )
    (slack,), outside = _names(goal, 1, "s"), context.signs(higher) <= NONNEGATIVE
    images = {x.name: x * scale * (1 + slack) if outside else x * scale / (1 + slack) for x in names}
    excess = (1 / scale if outside else scale) - 1
    return _changed(goal, images, {slack: excess}, *given, Relation(slack, constraint.op, ZERO))


def _ratios(goal: Goal, constraint: Constraint, way: int = 1) -> Chain:
    """Positive variables with a given product are multiples of u/v, v/w and w/u, in one order or the other."""
    context, names = context_of(goal), [sym(name) for name in sorted(constraint.gap.free)[::way]]
    volume = context.normal.simplified(mul(*names) - constraint.gap / rational_term(constraint.terms[0].coefficient))
    if constraint.op != "==" or volume.free or len(names) < 3 or any(context.signs(x) != POSITIVE for x in names):
        return ()
    mean, new = context.normal.simplified(volume ** num(Fraction(1, len(names)))), _names(goal, len(names))
    scaled = [] if mean is ONE else [mean]
    images = {x.name: mul(*scaled, u) / v for x, u, v in zip(names, new, [*new[1:], new[0]], strict=True)}
    inverse = {u: mul(*scaled * i) / mul(*names[:i]) for i, u in enumerate(new)}
    return _changed(goal, images, inverse, *map(positive, new))


def _termwise(goal: Goal, constraint: Constraint) -> Chain:
    """Where the constraint is a sum of linear fractions, each in one variable, take those as the variables."""
    parts = one_variable_parts(constraint.source.gap)
    if not parts or len(parts) < 2:
        return ()
    normal, images, inverse = context_for(()).normal, {}, {}
    for u, (name, part) in zip(_names(goal, len(parts)), parts.items(), strict=True):
        part = part if context_of(goal).signs(part) <= NONNEGATIVE else -part
        _, top = normal.form(part - u).split(lambda base, _, u=u: u.name in base.free)
        if not (line := linear_root(form_term(top), name)):
            return ()
        images[name], inverse[u] = line[1], part
    return _changed(goal, images, inverse, *_signs_of(goal, inverse))


def _combination(weights: Sequence[Fraction], terms: Sequence[Term]) -> Term:
    parts = (x if w == 1 else num(w) * x for w, x in zip(weights, terms, strict=True) if w)
    return context_for(()).normal.simplified(add(*parts))


def _inverse(rows: Sequence[Sequence[Fraction]]) -> list[list[Fraction]] | None:
    matrix = fmpq_mat([[fmpq(str(entry)) for entry in row] for row in rows])
    return [[Fraction(str(entry)) for entry in row] for row in matrix.inv().tolist()] if matrix.det() else None


def _linear(goal: Goal) -> Chain:
    """Take the margins of linear hypotheses as coordinates, over a common denominator that makes all homogeneous."""
    flat = [(row, c.op) for c in constraints(goal) if (row := c.row())]
    names = _variables(goal)
    if is_homogeneous(goal) and all(sum(map(bool, row.values())) == 1 for row, _ in flat):
        return ()
    basis = [*names, ""]
    equations = [[row.get(x, Fraction(0)) for x in basis] for row, op in flat if op == "=="]
    margins = [(row, op) for row, op in flat if op != "=="] + [({"": Fraction(1)}, ">")]
    options = [([row.get(x, Fraction(0)) for x in basis], op) for row, op in margins]
    options += [([Fraction(x == name) for x in basis], "") for name in names]
    best = None
    for chosen in islice(combinations(options, max(0, len(basis) - len(equations))), _MAX_BASES):
        square = [row for row, _ in chosen] + equations
        if len(square) == len(basis) and (inverse := _inverse(square)):
            columns = list(zip(*inverse, strict=True))[: len(chosen)]
            left = sum(
                any(sum(a * b for a, b in zip(row, column, strict=True)) < 0 for column in columns)
                for row, _ in options[: len(margins)]
            )
            cost = (sum(not op for _, op in chosen), left)
            if best is None or cost < best[0]:
                best = cost, chosen, inverse
            if cost == (0, 0):
                break
    if best is None or not best[1]:
        return ()
    _, chosen, inverse = best
    new = _names(goal, len(chosen))
    *tops, bottom = (_combination(row[: len(new)], new) for row in inverse)
    old = [*map(sym, names), ONE]
    values = {u: _combination(row, old) for u, (row, _) in zip(new, chosen, strict=True)}
    given = [Relation(u, op, ZERO) for u, (_, op) in zip(new, chosen, strict=True) if op]
    images = {name: top / bottom for name, top in zip(names, tops, strict=True)}
    if not context_for(tuple(given)).shows(positive(bottom)):
        given.append(positive(bottom))
    return _changed(goal, images, values, *given)


def _powers(goal: Goal) -> Chain:
    """Write x = t^n where roots of several variables are taken."""
    roots = [node for node in subterms(tidy_gap(goal)) if node.op in ("sqrt", "pow") and node.args[0].op == "sym"]
    degrees = [(node.args[0], 2 if node.op == "sqrt" else (node.args[1].value or 1).denominator) for node in roots]
    if len({x for x, degree in degrees if degree > 1}) < 2:
        return ()
    n, context = lcm(*(degree for _, degree in degrees)), context_of(goal)
    names = list(map(sym, _variables(goal)))
    if not all(context.signs(x) <= NONNEGATIVE for x in names):
        return ()
    new = dict(zip(_names(goal, len(names), "t"), names, strict=True))
    inverse = {t: x ** num(Fraction(1, n)) for t, x in new.items()}
    return _changed(goal, {x.name: t**n for t, x in new.items()}, inverse, *_signs_of(goal, new))
