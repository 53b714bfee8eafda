"""The points that meet some hypotheses, as a sequence of choices: each variable lies between bounds in earlier ones."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import islice, product

import numpy as np

from .....numerics.certified.arb import Ball, ball
from .....numerics.certified.array import Array
from .....numerics.certified.balls import REAL_BALLS, ball_program
from .....numerics.certified.program import Program
from .....numerics.search.noisy import EPSILON, Noisy, noisy_function
from .....theory.terms.relation import Relation, below
from .....theory.terms.term import Term, has_binder, substitute, sym
from ....kernel.goal import RejectedError
from ....kernel.normal.context import Context, context_for
from ..roots import roots
from ..simple_numbers import of_float
from ..variable_bounds import Bound, bounds_on

# An exact point. Each variable, in the region's order, has a term in the earlier ones, so that it can stay on a bound.
Choice = dict[str, Term]
_MAX_IMPLIED = 4
_MAX_MARKS, _MARKED_NEIGHBOURS = 16, 3
_WHOLE_FLOATS = 1e15  # Up to here, floats hold integers exactly.
_MAX_SOLVED_SIZE = 200
_LEAST_SHORTFALL = 1e-30


@dataclass(frozen=True)
class Axis:
    name: str
    whole: bool
    bounds: tuple[Bound, ...] = ()
    solutions: tuple[Term, ...] = ()  # If an equation fixes the variable.
    earlier: tuple[str, ...] = ()  # The symbols that have values by now.
    features: tuple[Term, ...] = ()  # At their zeros something happens: curved boundaries, poles, kinks, ties.
    context: Context = context_for(())

    @cached_property
    def zeros(self) -> list[Term]:
        solvable = (term for term in self.features if self.name in term.free and term.size <= _MAX_SOLVED_SIZE)
        found = dict.fromkeys(root for term in solvable for root in roots(term, self.name, self.context))
        return [root for root in found if root.free <= set(self.earlier) and not has_binder(root)]

    @cached_property
    def marks(self) -> list[Term]:
        """Values that get extra attention."""
        return list(dict.fromkeys([*self.zeros[:_MAX_MARKS], *map(sym, self.earlier[-_MARKED_NEIGHBOURS:])]))

    def ends(self, point: Mapping[str, Ball]) -> dict[int, tuple[Bound, Ball]]:
        """For each way that has a bound, the tightest one at these values of the earlier variables, and its value."""
        found: dict[int, tuple[Bound, Ball]] = {}
        for bound, value in zip(self.bounds, ball_program(*(b.value for b in self.bounds))(point), strict=True):
            if bound.way not in found or (value - found[bound.way][1]) * bound.way > 0:
                found[bound.way] = bound, value
        return found


@dataclass(frozen=True)
class Batch:
    """Arrays with a row for each axis and a column for each point."""

    x: Array
    error: Array
    lo: Array
    hi: Array

    def __len__(self) -> int:
        return self.x.shape[1]

    def __getitem__(self, columns: Array) -> "Batch":
        return Batch(*(array[:, columns] for array in vars(self).values()))

    @property
    def finite(self) -> "Batch":
        return self[np.isfinite(self.x).all(axis=0)]

    def __add__(self, other: "Batch") -> "Batch":
        return Batch(*map(np.hstack, zip(vars(self).values(), vars(other).values(), strict=True)))


# From an axis's number, its bounds and the values of its marks, the values wanted for it.
Chooser = Callable[[int, Array, Array, list[Array]], Array]


class Region:
    def __init__(
        self,
        given: tuple[Relation, ...],
        integers: frozenset[str],
        names: frozenset[str],
        features: Sequence[Term] = (),
        variant: int = 0,
        rank: Callable[[str], int] = lambda name: 0,
    ) -> None:
        """Symbols other than `names` have values from the start. Variables of lower `rank` are chosen earlier.

        The zeros of `features` get extra attention. `variant` changes which variable an equation is solved for.
        """
        self.given = given
        context = context_for(tuple(fact for fact in given if fact.op != "=="), integers)
        outside = frozenset[str]().union(*(fact.free for fact in given)) - names
        solved, rest = _solve_equations(given, {name: rank(name) for name in names}, context, variant)
        order = _choosing_order(rest, integers, (names | outside) - {axis.name for axis in solved})
        order = sorted((name for name in order if name in names), key=rank)
        self.axes = _free_axes(sorted(outside), order, rest, features, context) + solved
        self.names = [axis.name for axis in self.axes]

    def build(self, count: int, choose: Chooser) -> Batch:
        """Points as near to the chooser's wishes as the bounds allow. Other hypotheses may fail: see `shortfall`."""
        batch = Batch(*np.zeros((4, len(self.axes), count)))
        values: dict[str, Noisy] = {}
        with np.errstate(all="ignore"):
            for i, axis in enumerate(self.axes):
                lo, hi, error = _ends(axis, values)
                batch.lo[i], batch.hi[i] = lo, hi
                x = choose(i, batch.lo[i], batch.hi[i], [mark.value for mark in noisy_function(*axis.marks)(values)])
                if axis.solutions:
                    x, error = _nearest(x, noisy_function(*axis.solutions)(values))
                else:
                    x = np.minimum(np.maximum(np.rint(x) if axis.whole else x, lo), hi)
                    error = np.where((x == lo) | (x == hi), error, 0) + EPSILON * abs(x)
                batch.x[i] = np.rint(x) if axis.whole else x
                batch.error[i] = EPSILON * abs(x) * (abs(x) > _WHOLE_FLOATS) if axis.whole else error
                values[axis.name] = Noisy(batch.x[i], batch.error[i])
        return batch

    def values(self, batch: Batch) -> dict[str, Noisy]:
        return dict(zip(self.names, map(Noisy, batch.x, batch.error), strict=True))

    @np.errstate(all="ignore")
    def shortfall(self, batch: Batch) -> Array:
        """Zero where floats say that the hypotheses hold; elsewhere by how much they fail, or NaN."""
        total = 0 * batch.x.sum(axis=0)
        gaps = noisy_function(*(fact.gap for fact in self.given))(self.values(batch))
        for fact, gap in zip(self.given, gaps, strict=True):
            value = margin(fact, gap.value)
            if fact.op == "!=" or fact.is_strict:
                total = total + np.where(value > gap.error, 0, gap.error - value + _LEAST_SHORTFALL)
            else:
                total = total + np.maximum(-gap.error - value, 0) + 0 * gap.error
        return total

    def choices(self, batch: Batch) -> Iterator[Choice]:
        """Exact points for the columns. A value that is a bound, a solution or a mark becomes that term."""
        values, columns = self.values(batch), []
        for axis, x in zip(self.axes, batch.x, strict=True):
            closed = (bound.value for bound in axis.bounds if not bound.strict)
            options = axis.solutions or (() if axis.whole else (*closed, *axis.marks))
            picked = np.full(len(batch), -1)
            for j, option in reversed(list(enumerate(noisy_function(*options)(values)))):
                picked[option.value == x] = j
            columns.append((axis.name, options, picked, x))
        for k in range(len(batch)):
            yield {name: options[j[k]] if j[k] >= 0 else of_float(float(x[k])) for name, options, j, x in columns}

    def admits(self, point: Mapping[str, Ball], slack: float = math.inf) -> bool:
        """Whether Arb finds the hypotheses true, or, where they allow equality, within `slack` of that."""
        gaps = ball_program(*(fact.gap for fact in self.given))(point)
        whole = all(point[axis.name].contains_integer() for axis in self.axes if axis.whole)
        met = (_may_meet(fact, gap, slack) for fact, gap in zip(self.given, gaps, strict=True))
        return whole and all(x.is_finite() for x in point.values()) and all(met)


@lru_cache(maxsize=512)
def region_of(given: tuple[Relation, ...], integers: frozenset[str], names: frozenset[str], variant: int = 0) -> Region:
    """With an axis for each of `names`, and for each variable of the hypotheses."""
    return Region(given, integers, names.union(*(fact.free for fact in given)), variant=variant)


def may_hold(relation: Relation, gap: Ball) -> bool:
    if relation.op == "==":
        return not (gap > 0 or gap < 0)
    return not gap.is_zero() if relation.op == "!=" else not (gap <= 0 if relation.is_strict else gap < 0)


def margin(relation: Relation, gap: Array) -> Array:
    """Positive where the relation holds with room, and negative where it fails."""
    return abs(gap) if relation.op == "!=" else -abs(gap) if relation.op == "==" else gap


def _may_meet(fact: Relation, gap: Ball, slack: float) -> bool:
    if 0 not in fact.signs:
        return gap > 0 or (fact.op == "!=" and gap < 0)
    return gap.is_finite() and may_hold(fact, gap) and (gap >= 0 or gap.rad() < slack)


def balls_of(choice: Mapping[str, Term | Ball]) -> dict[str, Ball]:
    """At the current precision."""
    point: dict[str, Ball] = {}
    for name, term in choice.items():
        if not isinstance(term, Term):
            point[name] = term
        elif term.value is not None:
            point[name] = ball(term.value)
        else:
            (point[name],) = (ball_program(term) if term.free else Program([term], REAL_BALLS))(point)
    return point


def resolved(choice: Choice) -> dict[str, Term]:
    """Constant values, in alphabetical order."""
    point: dict[str, Term] = {}
    for name, term in choice.items():
        point[name] = substitute(term, point)
        with suppress(RejectedError):
            point[name] = min(point[name], context_for(()).normal.simplified(point[name]), key=lambda t: len(str(t)))
    return dict(sorted(point.items()))


def _ends(axis: Axis, values: Mapping[str, Noisy]) -> tuple[Array, Array, Array]:
    lo, hi, error = -np.inf, np.inf, 0.0
    for bound, end in zip(axis.bounds, noisy_function(*(b.value for b in axis.bounds))(values), strict=True):
        inward = bound.way * end.value
        if axis.whole:
            slack = np.minimum(end.error, 0.25)
            inward = np.floor(inward + slack) + 1 if bound.strict else np.ceil(inward - slack)
        lo, hi = (np.fmax(lo, inward), hi) if bound.way > 0 else (lo, np.fmin(hi, -inward))
        error = np.fmax(error, end.error * (1 if bound.value.free else 0))
    return lo, hi, error


def _nearest(wanted: Array, solutions: list[Noisy]) -> tuple[Array, Array]:
    def nearer(a: Noisy, b: Noisy) -> Noisy:
        second = (abs(b.value - wanted) < abs(a.value - wanted)) | np.isnan(a.value)
        return Noisy(np.where(second, b.value, a.value), np.where(second, b.error, a.error))

    best = reduce(nearer, solutions)
    return best.value, best.error


def _solve_equations(
    given: tuple[Relation, ...], ranks: Mapping[str, int], context: Context, variant: int
) -> tuple[list[Axis], tuple[Relation, ...]]:
    """The variables that equations fix, and the hypotheses that are left on the others."""
    options, integers = [], context.integers
    for fact in (fact for fact in given if fact.op == "=="):
        names = sorted(fact.free & ranks.keys(), reverse=True)
        for turn, name in enumerate(names):
            written = [b for a, b in (fact.sides, fact.sides[::-1]) if a is sym(name) and name not in b.free]
            if found := written or roots(fact.gap, name, context):
                fractional = name in integers and not all(map(context.is_integer, found))
                merit = (-ranks[name], fractional, name in integers, len(found), (turn - variant) % len(names))
                options.append((merit, name, found, fact))
    if not options:
        return [], tuple(fact for fact in given if fact.op != "==")
    # Real variables are solved for first, and those with the fewest solutions.
    _, name, found, equation = min(options, key=lambda option: option[0])
    others = [fact for fact in given if fact is not equation]
    if len(found) == 1 or any(fact.op == "==" and name in fact.free for fact in others):
        found = [found[variant % len(found)]]
        others = [fact.substitute({name: found[0]}) for fact in others]
    solved, rest = _solve_equations(tuple(f for f in others if name not in f.free), ranks, context, variant)
    return [*solved, Axis(name, name in integers, solutions=tuple(found))], rest


def _choosing_order(given: tuple[Relation, ...], integers: frozenset[str], names: frozenset[str]) -> list[str]:
    """Last comes a real variable in which the hypotheses are linear, so that the others bound it; and so on."""
    left, order = set(names), list[str]()
    bounding = {name: [bound.source.free for bound in bounds_on(name, given, integers)] for name in names}
    holding = {name: [fact.free for fact in given if name in fact.free] for name in names}

    def merit(name: str) -> tuple[bool, int, int]:
        bounds, facts = (sum(free <= left for free in table[name]) for table in (bounding, holding))
        return name not in integers, bounds - facts, -bounds

    while left:
        order.append(max(sorted(left, reverse=True), key=merit))
        left.remove(order[-1])
    return order[::-1]


def _free_axes(
    outside: list[str], order: list[str], given: tuple[Relation, ...], features: Sequence[Term], context: Context
) -> list[Axis]:
    """From the last variable to the first, passing on what each one's bounds imply for those before it."""
    axes = []
    for i, name in reversed(list(enumerate(order))):
        earlier = (*outside, *order[:i])
        bounds = tuple(b for b in bounds_on(name, given, context.integers) if b.source.free <= {name, *earlier})
        curved = (fact.gap for fact in given if all(fact != bound.source for bound in bounds))
        axes.append(Axis(name, name in context.integers, bounds, (), earlier, (*curved, *features), context))
        pairs = ((a, b) for a, b in product(bounds, bounds) if a.way > b.way and a.value.free | b.value.free)
        given += tuple(below(a.value, b.value, a.strict or b.strict) for a, b in islice(pairs, _MAX_IMPLIED))
    return axes[::-1]
