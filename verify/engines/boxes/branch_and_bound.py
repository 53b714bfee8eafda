"""The search for a subdivision that the `subdivide` rule accepts."""

from collections import deque
from collections.abc import Iterator
from itertools import islice, product
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import numpy as np

from ....numerics.certified.arb import INFINITY, Ball, arb, ball
from ....numerics.certified.array import Array
from ....numerics.certified.arrays.taylor_model import Model
from ....numerics.certified.balls import ball_program
from ....numerics.certified.interval import Interval
from ....numerics.search.noisy import Noisy, noisy_function
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, has_binder, subterms
from ...kernel.goal import Goal
from ...kernel.rules.boxes import BATCH, BY_ARB, BY_MODELS, MAX_CELLS, Boxes, Cell, Hole
from ..toolkit.points.region import may_hold
from ..toolkit.prover import Prover
from ..toolkit.simple_numbers import closed_form, nearest_fraction, rounded

BITS = 384
_MAX_PROBES = 70
_FAR = arb(2) ** 200
_FEW_CELLS = 24  # Taylor models cost as much for one cell as for this many.
_DEPTHS = (45, 70, 170, 250, 250)  # By effort, how often one variable may be halved.
_ARITHMETIC = frozenset({"add", "mul", "neg", "sym", "pow"})
_BINDER_SIZE = 3000
_MODERATE = 1e30  # Taylor models in floats take no cell that reaches beyond this.
_TOUCHING, _PROBE_RADIUS, _NOISE_MARGIN = 1e-33, 1e-34, 20
_FLOAT_PLACING = 2e-6  # Floats place a minimum to about half their digits.
_LINEAR_URGENCY = 0.02  # Of a linear term, against a curved one.
# Measured work: for a cell in Arb and for each operation there; then for a batch of Taylor models, and a cell of it.
_ARB_CELL, _ARB_OPERATION = 0.15, 1 / 300
_BATCH, _BATCH_OPERATION, _BATCH_FUNCTION = 0.5, 0.04, 0.7
_CELL_VARIABLE, _CELL_PRODUCT, _CELL_FUNCTION = 0.008, 1e-5, 0.05

Probe = tuple[Ball, ...]


class _Task(NamedTuple):
    cell: Cell
    depths: tuple[int, ...]  # How often each variable has been halved.
    moves: str = ""  # Already decided on.


class Subdivision:
    """Level by level. Taylor models take the bounded cells until floats run out of digits, and Arb takes the rest."""

    def __init__(self, goal: Goal, constraints: tuple[Relation, ...], holes: tuple[Hole, ...]) -> None:
        self.boxes = Boxes(goal, constraints, holes)
        self.moves: list[str] = []
        self.work = 0.0
        # Three reasons to stop.
        self.violation: dict[str, Term] | None = None
        self.tie: Probe | None = None
        self.is_hopeless = False
        self._pending = deque([_Task(self.boxes.root, (0,) * len(self.boxes.names))])
        self._terms = [relation.gap for relation in (self.boxes.target, *constraints)]
        self._operations = [node.op for node in subterms(*self._terms) if node.free]
        self._slow = has_binder(*self._terms)
        self._floats_suffice = not self._slow
        all(map(self._passes, _usual_points(self.boxes.root)))

    def advance(self, prover: Prover, work: int) -> bool:
        """Whether the subdivision is complete."""
        limit = self.work + work
        while self._pending and not (self.violation or self.tie or self.is_hopeless) and len(self.moves) < MAX_CELLS:
            too_fine = not self._floats_suffice and prover.effort < 1 + bool(prover.level)
            if self.work > limit or too_fine or max(self._pending[0].depths, default=0) > _DEPTHS[prover.effort]:
                return False
            before = self.work
            self._step(BATCH if self._floats_suffice else 1 if self._slow else _FEW_CELLS)
            prover.spend(int(self.work) - int(before))
        return not (self._pending or self.is_hopeless)

    def _step(self, most: int) -> None:
        batch = [self._pending.popleft() for _ in range(min(most, len(self._pending)))]
        batch = [task._replace(moves=BY_ARB) if self.boxes.is_in_hole(task.cell) else task for task in batch]
        modelled = [i for i, task in enumerate(batch) if not task.moves and self._suits_models(task.cell)]
        planned = dict(zip(modelled, self._by_models([batch[i] for i in modelled]), strict=True))
        for i, (cell, depths, moves) in enumerate(batch):
            move, *later = moves or planned.get(i) or self._by_arb(cell, depths)
            self.moves.append(move)
            deeper = tuple(depth + (letter == move) for letter, depth in zip(ascii_lowercase, depths, strict=False))
            self._pending += [_Task(part, deeper, "".join(later)) for part in self.boxes.parts(cell, move)]

    def _suits_models(self, cell: Cell) -> bool:
        """The first few cells go to Arb, which is quicker on an easy goal."""
        moderate = all(side.lo > -_MODERATE and side.hi < _MODERATE for side in cell.sides)
        return self._floats_suffice and moderate and len(self.moves) > 2 and not all(s.is_point for s in cell.sides)

    def _by_arb(self, cell: Cell, depths: tuple[int, ...]) -> str:
        boxes = self.boxes
        size = _BINDER_SIZE if self._slow else len(self._operations)
        self.work += _ARB_CELL + _ARB_OPERATION * size * (4 + len(depths))
        if boxes.settled_by_arb(cell):
            return BY_ARB
        self._look_at_centre(cell)
        moving = [i for i, side in enumerate(cell.sides) if not side.is_point]
        self.is_hopeless |= not moving
        free = all(boxes.signs(fact.gap, cell) <= fact.signs for fact in boxes.constraints if cell.constrained)
        faces = (ascii_uppercase[i] for i in moving if free and not boxes.holes and boxes.worse_face(cell, i))
        return next(faces, ascii_lowercase[min(moving, key=depths.__getitem__)] if moving else BY_ARB)

    def _by_models(self, batch: list[_Task]) -> list[str]:
        if not batch:
            return []
        cells, depths = [task.cell for task in batch], np.array([task.depths for task in batch]).T
        settled, model = self.boxes.settled_by_models(cells)
        size, functions = len(self._operations), sum(op not in _ARITHMETIC for op in self._operations)
        each = (
            _CELL_VARIABLE * len(depths) + _CELL_PRODUCT * size * len(model.basis.degrees) + _CELL_FUNCTION * functions
        )
        self.work += _BATCH + _BATCH_OPERATION * size + _BATCH_FUNCTION * functions + len(cells) * each
        if not settled.all():
            centres = np.where(settled, np.inf, np.nan_to_num(model.coefficients[0], nan=-1e300))
            self._look_at_centre(cells[int(np.argmin(abs(centres) if self.boxes.target.op == "!=" else centres))])
        fixed = np.array([[side.is_point for side in cell.sides] for cell in cells]).T
        crowd = max(1, len(self._pending) + (~settled).sum())
        count = int(np.clip(np.log2(_FEW_CELLS / (1 + functions / 2) / crowd), 1, 3))
        cuts = _cuts(np.where(fixed, 0, _urgency(model, depths)), count)
        return [BY_MODELS if done else own for done, own in zip(settled, cuts, strict=True)]

    def _look_at_centre(self, cell: Cell) -> None:
        """It may violate the target, or show that the gap touches zero or is too small for floats."""
        centre = tuple(map(_middle, cell.sides, self.boxes.whole))
        point = dict(zip(self.boxes.names, centre, strict=True))
        gap, *others = ball_program(*self._terms)(point)
        if not all(g.is_finite() and may_hold(f, g) for f, g in zip(self.boxes.constraints, others, strict=True)):
            return
        if not may_hold(self.boxes.target, gap):
            self.violation = {name: rounded(x, 100) for name, x in point.items()}
        elif all(side.is_bounded for side in cell.sides):
            self._passes(tuple(map(_simple_inside, centre, cell.sides, self.boxes.whole)))
            floats = {name: Noisy(np.float64(float(x))) for name, x in point.items()}
            noise = noisy_function(self._terms[0])(floats)[0].error if self._floats_suffice else 0
            if self._floats_suffice and gap.is_finite() and not abs(gap) > _NOISE_MARGIN * float(noise):
                self._floats_suffice = False
                # Arb's Taylor forms stop at every kink, so those must be split into cases first.
                self.is_hopeless |= not {"abs", "min", "max"}.isdisjoint(self._operations)
                self._passes(tuple(map(_likely_value, centre)))

    def _passes(self, probe: Probe) -> bool:
        """Some cell will hold the probe, and will be no easier than a tiny one around it."""
        boxes, gap = self.boxes, arb.nan()
        if all(x.is_finite() for x in probe) and not self._slow:
            (gap,) = ball_program(boxes.target.gap)(dict(zip(boxes.names, probe, strict=True)))
        if abs(gap) > _TOUCHING and may_hold(boxes.target, gap):
            return True
        tiny = Cell(tuple(map(_around, probe, boxes.root.sides, boxes.whole)))
        if any(side.lo > side.hi for side in tiny.sides) or boxes.settled_by_intervals(tiny):
            return True
        if abs(gap) <= _TOUCHING:
            self.tie = probe
        else:
            self.is_hopeless = True
        return False


def _usual_points(root: Cell) -> Iterator[Probe]:
    """Where points of equality usually lie: at 0 and 1, in corners and at infinity."""
    options = [[side.lo, side.hi, *(arb(x) for x in (0, 1) if side.lo < x < side.hi)] for side in root.sides]
    yield from islice(product(*options), _MAX_PROBES)
    yield from (tuple(arb(x) if x in side else side.lo for side in root.sides) for x in (0, 1))


def _around(x: Ball, side: Interval, whole: bool) -> Interval:
    if not x.is_finite():
        return Interval(_FAR, INFINITY) if x > 0 else Interval(-INFINITY, -_FAR)
    radius = 0 if whole else _PROBE_RADIUS * (1 + abs(x))
    return Interval.between(x - radius, x + radius).clamped(side.lo, side.hi)


def _middle(side: Interval, whole: bool) -> Ball:
    ends = [end for end in (side.lo, side.hi) if end.is_finite()] or [arb(0)]
    middle = arb(sum(ends) / len(ends)).mid()
    return middle.floor() if whole else middle


def _simple_inside(x: Ball, side: Interval, whole: bool) -> Ball:
    options = (ball(nearest_fraction(x, most) or 0) for most in (1, 4, 12, 100))
    return x if whole else next((z for z in options if side.lo <= z <= side.hi), x)


def _likely_value(x: Ball) -> Ball:
    form = closed_form(x, _FLOAT_PLACING, denominator=60)
    return ball_program(form)({})[0] if form else x


@np.errstate(all="ignore")
def _urgency(model: Model, depths: Array) -> Array:
    """For each variable and cell, how much a cut promises: its share of the curvature, and of what is unexplained."""
    basis = model.basis
    sizes = np.nan_to_num(abs(model.padded(len(basis.degrees), depths.shape[1])), posinf=0)
    top = (basis.exponents * (basis.degrees == basis.order)) @ sizes
    curved = (basis.exponents * np.where(basis.degrees > 1, 1, _LINEAR_URGENCY)) @ sizes
    remainder = np.clip(model.remainder, 1e-200, 1e200)
    # The remainder is put down to the highest terms, as far as their size can account for it.
    blamed = top * np.fmin(2, 3 * remainder / top.sum(axis=0))
    return curved + blamed + remainder * 2.0 ** (depths.min(axis=0) - depths)


def _cuts(urgency: Array, count: int) -> list[str]:
    """For each column, its next few moves."""
    rows = []
    for _ in range(count):
        rows.append(np.argmax(urgency, axis=0))
        urgency[rows[-1], np.arange(urgency.shape[1])] /= 3
    return ["".join(ascii_lowercase[i] for i in column) for column in np.array(rows).T]
