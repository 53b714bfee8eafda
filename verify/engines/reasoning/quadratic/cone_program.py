"""Multipliers at one value of the parameters, in floats: a semidefinite program."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from types import SimpleNamespace
from typing import Any, NamedTuple

import clarabel
import numpy as np

from .....numerics.certified.array import Array

Line = Mapping[Hashable, float]  # It adds up to 0. The constant is under None.

# A tight claim leaves no room inside the cones, so they are widened, at this price against that of the multipliers.
_PRICE_OF_SLACK, _MOST_SLACK = 1e5, 2e-7
_LATER_ROW_PRICE = 0.5
_ITERATIONS = 50
# It turns the semidefinite cone of order 2 into a second-order cone.
_ROTATION = np.array([[1, 0, 1], [0, 2**0.5, 0], [1, 0, -1]]) / 2**0.5


class Cell(NamedTuple):
    """An entry of a block's matrix, with i <= j."""

    block: int
    i: int
    j: int


@dataclass(frozen=True)
class Cones:
    """The unknowns: a multiplier for each row, and a positive semidefinite matrix on each block's elements."""

    rows: tuple[int, ...]
    unsigned: frozenset[int]  # The rows that are equations.
    blocks: tuple[tuple[int, ...], ...]

    def cells(self, block: int) -> list[Cell]:
        """The upper triangle by columns, as the solver orders it."""
        pairs = combinations_with_replacement(self.blocks[block], 2)
        return [Cell(block, i, j) for i, j in sorted(pairs, key=lambda pair: pair[::-1])]

    @property
    def unknowns(self) -> list[Hashable]:
        return [*(cell for block in range(len(self.blocks)) for cell in self.cells(block)), *self.rows]

    def without(self, gone: set[Hashable]) -> "Cones":
        """An element goes with its diagonal cell."""
        blocks = (tuple(i for i in block if Cell(b, i, i) not in gone) for b, block in enumerate(self.blocks))
        return Cones(tuple(row for row in self.rows if row not in gone), self.unsigned, tuple(blocks))

    def is_signed(self, unknown: Hashable) -> bool:
        return unknown.i == unknown.j if isinstance(unknown, Cell) else unknown not in self.unsigned


def narrowed(cones: Cones, lines: Sequence[Line]) -> Cones | None:
    """Without what a line shows to be 0 by its signs alone. None if one cannot be met."""
    while True:
        alive, gone = set(cones.unknowns), set[Hashable]()
        for line in lines:
            own = {unknown: c for unknown, c in line.items() if unknown in alive and c}
            signs, constant = {c > 0 for c in own.values()}, line.get(None, 0)
            if len(own) == 1 and not constant and own.keys() <= cones.unsigned:
                gone |= own.keys()
            elif len(signs) < 2 and all(map(cones.is_signed, own)):
                if constant and (constant < 0) not in signs:
                    return None
                gone |= set() if constant else own.keys()
        if not gone:
            return cones
        cones = cones.without(gone)


class Solution(NamedTuple):
    values: dict[Hashable, float]
    shares: dict[int, float]  # How much each row adds, on one scale.


def _by_columns(matrix: Array) -> SimpleNamespace:
    """What Clarabel reads of a `scipy.sparse.csc_matrix`. Importing SciPy takes longer than most proofs."""
    columns, rows = np.nonzero(matrix.T)
    starts = np.searchsorted(columns, np.arange(matrix.shape[1] + 1))
    entries = {"data": matrix[rows, columns].tolist(), "indices": rows.tolist(), "indptr": starts.tolist()}
    return SimpleNamespace(**entries, shape=matrix.shape, has_canonical_format=True)


def _block_cones(cones: Cones, bounds: Array) -> list[Any]:
    """It may rotate the rows of `bounds`. Clarabel imports SciPy's LAPACK only for a semidefinite cone."""
    solver: Any = clarabel
    found, start = [], 0
    for order in filter(None, map(len, cones.blocks)):
        if order == 1:
            found.append(solver.NonnegativeConeT(1))
        elif order == 2:
            bounds[start : start + 3] = _ROTATION @ bounds[start : start + 3]
            found.append(solver.SecondOrderConeT(3))
        else:
            found.append(solver.PSDTriangleConeT(order))
        start += order * (order + 1) // 2
    return found


def solve(cones: Cones, lines: Sequence[Line]) -> Solution | None:
    """With few rows, and the earlier ones if there is a choice."""
    unknowns = cones.unknowns
    table = np.array([[line.get(unknown, 0.0) for unknown in (*unknowns, None)] for line in lines])
    table = table[table.any(axis=1)]
    if not np.isfinite(table).all():
        return None
    table /= abs(table[:, :-1]).max(axis=1, keepdims=True, initial=1e-300)
    count, whole = len(unknowns) - len(cones.rows), np.linalg.norm(table[:, -1]) or 1.0
    cells: Any = unknowns[:count]
    scales = np.maximum(np.linalg.norm(table[:, count:-1], axis=0), 1e-12)
    # An equation has a column for each sign.
    origins = [*range(len(cones.rows)), *(k for k, row in enumerate(cones.rows) if row in cones.unsigned)]
    signs = np.where(np.arange(len(origins)) < len(cones.rows), 1, -1)
    equations = np.column_stack([table[:, :count], (table[:, count:-1] / scales)[:, origins] * signs, 0 * table[:, -1]])
    bounds = np.diag([-1.0 if cell.i == cell.j else -(2**0.5) for cell in cells] + [-1.0] * (len(origins) + 1))
    bounds[:count, -1] = [-1.0 if cell.i == cell.j else 0 for cell in cells]
    block_cones = _block_cones(cones, bounds)
    prices = np.linspace(1, 1 + _LATER_ROW_PRICE, len(cones.rows))[origins]
    solver: Any = clarabel
    settings = solver.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, _ITERATIONS, 1
    result = solver.DefaultSolver(
        _by_columns(np.zeros(bounds.shape)),
        np.concatenate([np.zeros(count), prices, [_PRICE_OF_SLACK]]),
        _by_columns(np.vstack([equations, bounds])),
        np.concatenate([-table[:, -1] / whole, np.zeros(len(bounds))]),
        [solver.ZeroConeT(len(table)), *block_cones, solver.NonnegativeConeT(len(origins) + 1)],
        settings,
    ).solve()
    x = np.array(result.x)
    if not (x[-1] < _MOST_SLACK and abs(equations @ x + table[:, -1] / whole).max(initial=0) < _MOST_SLACK):
        return None
    shares = np.bincount(np.array(origins, int), x[count:-1] * signs, len(cones.rows))
    found = np.concatenate([x[:count], shares / scales]) * whole
    return Solution(dict(zip(unknowns, found, strict=True)), dict(zip(cones.rows, abs(shares), strict=True)))
