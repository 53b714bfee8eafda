"""Writing a polynomial as a weighted sum of squares: a semidefinite program, rounded to exact rationals."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ....numerics.certified.arb import fmpq, fmpq_mat
from ....numerics.certified.array import Array
from ..toolkit.prover import STEP_WORK
from .race import Pausable

Poly = Any  # An `fmpq_mpoly`.
Square = tuple[Any, Poly]  # A positive rational, and what is squared.

_REDUCTIONS = 5
_FEASIBLE = 2e-6
_NULL_EIGENVALUE = 1e-5
_FACE_TOLERANCE = 2e-3
_GRIDS = (2, 12, 120, 5040, 10**6)
_ENTRIES_PER_UNIT, _PRODUCTS_PER_UNIT, _ITERATIONS = 6, 10**6, 60


@dataclass(frozen=True)
class Block:
    """`weight` times a sum of squares of combinations of `basis`."""

    weight: Poly
    basis: list[Poly]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The upper triangle by columns, as the solver orders it."""
        return [(i, j) for j in range(len(self.basis)) for i in range(j + 1)]


def cost(blocks: list[Block]) -> int:
    sizes = [len(block.pairs) for block in blocks]
    return STEP_WORK + sum(sizes) // _ENTRIES_PER_UNIT + sum(size**3 for size in sizes) // _PRODUCTS_PER_UNIT


def decompose(target: Poly, blocks: list[Block], free: list[Poly]) -> Pausable[tuple[list[list[Square]], list[Any]]]:
    """Squares for each block, and a rational for each of `free`, that add up to the target.

    Where the target has zeros, every solution is singular and cannot be rounded. So the bases are cut down to the
    range of the numerical solution until it is definite: facial reduction.
    """
    for _ in range(_REDUCTIONS):
        yield cost(blocks)
        columns = [b.weight * b.basis[i] * b.basis[j] * (1 + (i != j)) for b in blocks for i, j in b.pairs] + free
        system = _system([*columns, target])
        margin, solution = _most_definite(np.array([[float(x) for x in row] for row in system]), blocks)
        if not margin > -_FEASIBLE:
            return None
        if margin > _FEASIBLE or not any(block.basis for block in blocks):
            for exact in _rounded(system, solution):
                squares = [_squares(block, gram) for block, gram in zip(blocks, _grams(blocks, exact), strict=True)]
                if all(own is not None for own in squares):
                    return [own or [] for own in squares], exact[len(exact) - len(free) :]
            return None
        grams = [np.array(gram, dtype=float) for gram in _grams(blocks, list(solution))]
        blocks = [Block(block.weight, _face(block.basis, gram)) for block, gram in zip(blocks, grams, strict=True)]
    return None


def _system(columns: list[Poly]) -> list[list[Any]]:
    """A row for each monomial."""
    rows: dict[tuple[int, ...], list[Any]] = {}
    for k, column in enumerate(columns):
        for monomial, c in column.terms():
            if monomial not in rows:
                rows[monomial] = [0] * len(columns)
            rows[monomial][k] = c
    return list(rows.values())


def _most_definite(system: Array, blocks: list[Block]) -> tuple[float, Array]:
    """The greatest t <= 1 for which some solution has no eigenvalue below t, and that solution."""
    import clarabel
    from scipy import sparse

    solver: Any = clarabel
    count = system.shape[1]  # The last unknown is t.
    pairs = [pair for block in blocks for pair in block.pairs]
    bounds = np.zeros((len(pairs) + 1, count))
    bounds[range(len(pairs)), range(len(pairs))] = [-1 if i == j else -(2**0.5) for i, j in pairs]
    bounds[:, -1] = [i == j for i, j in pairs] + [1]
    scaled = system / np.abs(system).max(axis=1, keepdims=True)
    equations = np.column_stack([scaled[:, :-1], np.zeros(len(system))])
    matrix = sparse.csc_matrix(np.vstack([equations, bounds]))
    cones = [solver.PSDTriangleConeT(len(block.basis)) for block in blocks if block.basis]
    settings = solver.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, _ITERATIONS, 1
    result = solver.DefaultSolver(
        sparse.csc_matrix((count, count)),
        -np.eye(1, count, count - 1)[0],
        matrix,
        np.concatenate([scaled[:, -1], np.zeros(len(pairs)), [1]]),
        [solver.ZeroConeT(len(system)), *cones, solver.NonnegativeConeT(1)],
        settings,
    ).solve()
    found = np.array(result.x)
    return -1 if "Infeasible" in str(result.status) else found[-1], found[:-1]


def _grams(blocks: list[Block], entries: list[Any]) -> Iterator[list[list[Any]]]:
    remaining = iter(entries)
    for block in blocks:
        upper, size = dict(zip(block.pairs, remaining, strict=False)), range(len(block.basis))
        yield [[upper[min(i, j), max(i, j)] for j in size] for i in size]


def _simple(value: float) -> Any:
    near = (Fraction(value).limit_denominator(limit) for limit in (1, 4, 16, 64, 256, 1024))
    best = next(option for option in near if abs(option - value) < _FACE_TOLERANCE)
    return fmpq(best.numerator, best.denominator)


def _face(basis: list[Poly], gram: Array) -> list[Poly]:
    """A rational basis of the matrix's range, from its reduced echelon form."""
    from scipy.linalg import qr

    sizes, vectors = np.linalg.eigh(gram.reshape(len(basis), len(basis)))
    span = vectors[:, sizes > _NULL_EIGENVALUE].T
    if not len(span):
        return []
    pivots = sorted(qr(span, pivoting=True)[-1][: len(span)])
    echelon = np.linalg.solve(span[:, pivots], span)
    return [sum(_simple(c) * poly for c, poly in zip(row, basis, strict=True)) for row in echelon]


def _rounded(system: list[list[Any]], solution: Array) -> Iterator[list[Any]]:
    """Exact solutions ever closer to the numerical one: free unknowns are rounded, and the rest solved for."""
    echelon, rank = fmpq_mat(system).rref()
    pivots = [next(k for k, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]
    for grid in _GRIDS if len(solution) not in pivots else ():
        exact = [fmpq(round(value * grid), grid) for value in solution]
        excess = echelon * fmpq_mat([[value] for value in (*exact, -1)])
        for row, pivot in enumerate(pivots):
            exact[pivot] -= excess[row, 0]
        yield exact


def _squares(block: Block, gram: list[list[Any]]) -> list[Square] | None:
    """By completing squares, if the matrix is positive semidefinite."""
    found = []
    for k, row in enumerate(gram):
        if row[k] < 0 or (not row[k] and any(row[k:])):
            return None
        if row[k]:
            found.append((row[k], sum(c / row[k] * poly for c, poly in zip(row[k:], block.basis[k:], strict=True))))
            for i in range(k + 1, len(gram)):
                gram[i] = [entry - row[i] * c / row[k] for entry, c in zip(gram[i], row, strict=True)]
    return found
