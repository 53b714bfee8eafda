"""Branch and bound: a relation holds on a box because it holds on each cell of a subdivision.

A subdivision is a string with one character for each cell, level by level. With the variables in alphabetical order:
`a`, `b`, ... cut the cell in two across that variable; `A`, `B`, ... pass to its worse face, as the gap is monotone in
that variable; `.` says that Arb's enclosures settle the cell, and `*` that Taylor models do.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import numpy as np

from ....numerics.certified.arb import Ball, arb, precision
from ....numerics.certified.array import Array
from ....numerics.certified.arrays.interval_arrays import Intervals
from ....numerics.certified.arrays.model_functions import taylor_models
from ....numerics.certified.arrays.taylor_model import Model, basis_for
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import REALS, Interval, UndefinedError
from ....numerics.certified.taylor import taylor_coefficients
from ....theory.terms.relation import Relation, below
from ....theory.terms.term import Term, sym
from ..goal import Goal, require
from ..normal.context import context_of
from ..normal.signs import ANY, Signs
from ..parameters import Text
from ..theorem import KERNEL_BITS, rule

MAX_VARIABLES, MAX_CELLS, MAX_BITS, BATCH = 10, 2_000_000, 8192, 512
BY_ARB, BY_MODELS = ".", "*"
_MODEL_ORDERS = (0, 8, 5, 4, 3, 3, 3, 2, 2, 2, 2)  # By the number of variables.
_SERIES_ORDER, _WIDE_RATIO = 12, 64

# A range for each variable. The target is proved there in some other way.
Hole = dict[str, tuple[Term, Term]]


class Cell(NamedTuple):
    sides: tuple[Interval, ...]
    constrained: bool = True  # False on a face: it stands for other points, so the hypotheses cannot excuse it.


def _cut(side: Interval) -> Ball:
    """An exact point: the middle, or on a range of many orders of magnitude, the middle one of those."""
    lo, hi = side.lo, side.hi
    if side.is_bounded and hi - lo <= _WIDE_RATIO * max(1, min(abs(lo), abs(hi))):
        return ((lo + hi) / 2).mid()
    if lo < 0:
        return arb(0) if hi > 0 else -_cut(-side)
    return (((lo + 1) * hi).sqrt() if hi.is_finite() else lo * lo / 4 + 2 * lo + 1).mid()


class Boxes:
    """The tests that settle a cell, at the current precision."""

    def __init__(self, goal: Goal, constraints: tuple[Relation, ...], holes: tuple[Hole, ...]) -> None:
        self.target, self.constraints = goal.relation, constraints
        self.names = sorted(self.target.free.union(*(fact.free for fact in constraints)))
        require(len(self.names) <= MAX_VARIABLES, "there are too many variables")
        require(set(constraints) <= set(goal.given), "the constraints must be hypotheses")
        self.whole = [name in goal.integers for name in self.names]
        self.root = Cell(tuple(context_of(goal).box.get(name, REALS) for name in self.names))
        require(all(sorted(hole) == self.names for hole in holes), "a hole needs a range for each variable")
        self.holes = [[_within(*hole[name]) for name in self.names] for hole in holes]

    def parts(self, cell: Cell, move: str) -> list[Cell]:
        """What is left to do after a move; nothing if it is not a cut or a passage to a face."""
        if move in ascii_lowercase[: len(self.names)]:
            return self._halves(cell, ascii_lowercase.index(move))
        if move in ascii_uppercase[: len(self.names)] and (face := self.worse_face(cell, ascii_uppercase.index(move))):
            return [face]
        return []

    def is_in_hole(self, cell: Cell) -> bool:
        pairs = (zip(hole, cell.sides, strict=True) for hole in self.holes if cell.constrained)
        return any(all(lo <= side.lo and side.hi <= hi for (lo, hi), side in pair) for pair in pairs)

    def _halves(self, cell: Cell, i: int) -> list[Cell]:
        side = cell.sides[i]
        left = right = min(max(_cut(side), side.lo), side.hi)
        require(left.is_finite() and left.is_exact(), "the cell cannot be cut")
        if self.whole[i] and (floor := left.floor()).is_exact() and (floor + 1).is_exact():
            left, right = max(floor, side.lo), min(floor + 1, side.hi)
        return [_with_side(cell, i, part) for part in (Interval(side.lo, left), Interval(right, side.hi))]

    def worse_face(self, cell: Cell, i: int) -> Cell | None:
        """None unless the gap is monotone in that variable throughout the cell."""
        slope, side = self.slope(cell, i), cell.sides[i]
        if not (self.target.is_inequality and (slope >= 0 or slope <= 0)):
            return None
        end = side.lo if slope >= 0 else side.hi
        return Cell(_with_side(cell, i, Interval(end, end)).sides, constrained=False)

    def slope(self, cell: Cell, i: int) -> Ball:
        """If it is finite, the gap is defined on the cell and analytic in that variable."""
        if not all(side.is_bounded for side in cell.sides):
            return arb.nan()
        balls = {name: side.ball for name, side in zip(self.names, cell.sides, strict=True)}
        return taylor_coefficients(self.target.gap, balls | {self.names[i]: [cell.sides[i].ball, 1]}, 2)[1]

    def signs(self, term: Term, cell: Cell) -> frozenset[int]:
        try:
            return enclose(term, dict(zip(self.names, cell.sides, strict=True))).signs
        except UndefinedError:
            return frozenset()

    def settled_by_intervals(self, cell: Cell) -> bool:
        excused = (not self.signs(fact.gap, cell) & fact.signs for fact in self.constraints if cell.constrained)
        return self.is_in_hole(cell) or any(excused) or self.signs(self.target.gap, cell) <= self.target.signs

    def settled_by_arb(self, cell: Cell) -> bool:
        return self.settled_by_intervals(cell) or Interval.of(self._taylor_form(cell)).signs <= self.target.signs

    def _taylor_form(self, cell: Cell) -> Ball:
        """Of high order if one variable moves, and otherwise the mean value form."""
        moving = [i for i, side in enumerate(cell.sides) if not side.is_point]
        if not moving or not all(side.is_bounded for side in cell.sides):
            return arb.nan()
        gap = self.target.gap
        centre = {name: side.ball.mid() for name, side in zip(self.names, cell.sides, strict=True)}
        offsets = {i: cell.sides[i].ball - centre[self.names[i]] for i in moving}
        if len(moving) > 1:
            return taylor_coefficients(gap, centre, 1)[0] + sum(self.slope(cell, i) * offsets[i] for i in moving)
        name, side = self.names[moving[0]], cell.sides[moving[0]]
        total = taylor_coefficients(gap, centre | {name: [side.ball, 1]}, _SERIES_ORDER + 1)[-1]
        for coefficient in reversed(taylor_coefficients(gap, centre | {name: [centre[name], 1]}, _SERIES_ORDER)):
            total = total * offsets[moving[0]] + coefficient
        return total

    @np.errstate(all="ignore")
    def settled_by_models(self, cells: Sequence[Cell]) -> tuple[Array, Model]:
        """Which cells are settled, and the model that was tested."""
        ends = np.array([[(float(side.lo), float(side.hi)) for side in cell.sides] for cell in cells]).T
        boxes = dict(zip(self.names, map(Intervals.rounded, *ends), strict=True))
        basis = basis_for(len(self.names), _MODEL_ORDERS[len(self.names)])
        gap, *others = taylor_models([relation.gap for relation in (self.target, *self.constraints)], boxes, basis)
        settled = np.zeros(len(cells), dtype=bool) | _has_sign(gap, self.target.signs)
        constrained = np.array([cell.constrained for cell in cells])
        for fact, model in zip(self.constraints, others, strict=True):
            settled |= constrained & _has_sign(model, ANY - fact.signs)
            if self.target.is_inequality and fact.op != "!=":
                gap = _lagrangian(gap, model, len(cells), either_sign=fact.op == "==")
                settled |= constrained & _has_sign(gap, self.target.signs)
        return settled, gap


def _within(lo: Term, hi: Term) -> tuple[Ball, Ball]:
    """Exact ends that lie between two constants."""
    require(not lo.free | hi.free, "the ends of a hole must be constants")
    low, high = enclose(lo), enclose(hi)
    require(low.total and high.total, "the ends of a hole must be defined")
    return low.hi, high.lo


def _with_side(cell: Cell, i: int, side: Interval) -> Cell:
    return Cell((*cell.sides[:i], side, *cell.sides[i + 1 :]), cell.constrained)


def _has_sign(model: Model, signs: Signs) -> Array:
    return (1 in signs and model.is_positive()) | (-1 in signs and (-model).is_positive())


def _lagrangian(gap: Model, constraint: Model, count: int, either_sign: bool) -> Model:
    """The gap less a multiple of the constraint's. Any multiple of the right sign is sound; this one flattens it."""
    f, g = (model.padded(len(gap.basis.degrees), count)[: 1 + gap.basis.dimension] for model in (gap, constraint))
    ratios = np.nan_to_num(np.vstack([np.zeros(count), f[1:] / g[1:]]), nan=0, posinf=0, neginf=0)
    ratios = ratios if either_sign else np.maximum(ratios, 0)
    merits = -ratios * g[0] - abs(f[1:] - ratios[:, None] * g[1:]).sum(axis=1) - abs(ratios) * constraint.remainder
    best = ratios[np.argmax(np.nan_to_num(merits, nan=-np.inf), axis=0), np.arange(count)]
    return gap.where(best == 0, gap - Model.constant(gap.basis, Intervals(best, best)) * constraint)


def _leaves(boxes: Boxes, cells: str) -> Iterator[tuple[Cell, str]]:
    pending = deque([boxes.root])
    for move in cells:
        require(pending, "the subdivision is too long")
        cell = pending.popleft()
        parts = boxes.parts(cell, move)
        pending += parts
        if not parts:
            yield cell, move
    require(not pending, "the subdivision leaves cells open")


def inside(goal: Goal, hole: Hole) -> Goal:
    bounds = ((below(lo, sym(name)), below(sym(name), hi)) for name, (lo, hi) in sorted(hole.items()))
    return goal.assuming(*chain.from_iterable(bounds))


def _says(cells: str, holes: tuple[Hole, ...], **_: object) -> str:
    count = cells.count(BY_ARB) + cells.count(BY_MODELS)
    tools = "Taylor models" if BY_MODELS in cells else "interval arithmetic"
    tools += "" if cells == cells.lower() else " and monotonicity"
    opening = f"Outside {len(holes)} small box{'es' if len(holes) > 1 else ''}, this" if holes else "This"
    return f"{opening} is checked by {tools}" + (f", on a subdivision into {count:,} boxes." if count > 1 else ".")


@rule(_says, method="boxes", trusts=lambda cells, **_: "IEEE 754 arithmetic in NumPy" if BY_MODELS in cells else "")
def subdivide(
    goal: Goal, constraints: tuple[Relation, ...], holes: tuple[Hole, ...], cells: Text, bits: int
) -> list[Goal]:
    """The box is the one that the hypotheses evidently give. Cells outside a constraint or in a hole need no test."""
    require(KERNEL_BITS <= bits <= MAX_BITS and len(cells) <= MAX_CELLS, "the precision or the size is out of range")
    with precision(bits):
        boxes, modelled = Boxes(goal, constraints, holes), []
        for cell, move in _leaves(boxes, cells):
            if move == BY_MODELS and boxes.names:
                modelled.append(cell)
            else:
                require(move == BY_ARB and boxes.settled_by_arb(cell), "a cell is not settled")
    for first in range(0, len(modelled), BATCH):
        require(boxes.settled_by_models(modelled[first : first + BATCH])[0].all(), "a cell is not settled")
    return [inside(goal, hole) for hole in holes]
