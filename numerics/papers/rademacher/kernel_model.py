"""A measure given as data: the points and coefficients of a fitted kernel model."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ....theory.errors import InputError
from ...certified.array import Array
from ...certified.arrays.interval_arrays import enclose_arrays
from .problem import MAX_COMPONENTS, MAX_DIMENSION, Formula, Problem, read_domain

MAX_POINTS = 20_000
MAX_NUMBERS = 2**24
_LARGEST = 1e100  # Squares of sums of such numbers still fit in float64.


@dataclass(frozen=True, eq=False, repr=False)
class KernelModel:
    """Output m is f_m(x) = the sum over j of coefficients[j, m] * kernel(x, points[j]).

    `problem` holds the kernel and the box. Its density and weights play no part.
    """

    problem: Problem
    points: Array  # (N, d)
    coefficients: Array  # (N, k)

    @staticmethod
    def of(
        kernel: Formula, points: Any, coefficients: Any, domain: Sequence[Sequence[Formula]] | None = None
    ) -> "KernelModel":
        """Both arrays have a row for each point. The box is the least that holds the points and the `domain`."""
        points, coefficients = paired_tables(points, coefficients, "points")
        if len(points) > MAX_POINTS:
            raise InputError(f"there are {len(points):,} points, and the limit is {MAX_POINTS:,}")
        if not coefficients.any():
            raise InputError("every coefficient is zero")
        return KernelModel(Problem.of(_box(points, domain), kernel), points, coefficients)

    @property
    def mass(self) -> float:
        """||lambda|| in Theorem 4.7, where lambda puts the size of its largest coefficient on each point."""
        return float(abs(self.coefficients).max(axis=1).sum())

    def __repr__(self) -> str:
        (count, d), k = self.points.shape, self.coefficients.shape[1]
        return f"KernelModel({self.problem.kernel}, points: {count} by {d}, coefficients: {count} by {k})"


def paired_tables(points: Any, coefficients: Any, role: str) -> tuple[Array, Array]:
    """As float64 copies with a row for each point. A flat array is one column."""
    points, coefficients = _table(points, role), _table(coefficients, "coefficients")
    if len(points) != len(coefficients):
        hint = "; transpose the coefficients" if coefficients.shape[1] == len(points) else ""
        raise InputError(
            f"the {role} have {len(points):,} rows and the coefficients {len(coefficients):,}, "
            f"but each needs one row for each point{hint}"
        )
    for table, name, most in ((points, role, MAX_DIMENSION), (coefficients, "coefficients", MAX_COMPONENTS)):
        if table.shape[1] > most:
            raise InputError(f"the {name} have {table.shape[1]:,} columns, and the limit is {most:,}")
    return points, coefficients


def _table(values: Any, role: str) -> Array:
    try:
        table = np.asarray(values)
    except (ValueError, TypeError, RuntimeError):
        raise InputError(f"the {role} must be an array of real numbers, with rows of one length") from None
    if table.dtype.kind not in "fiu":
        raise InputError(f"the {role} must be real numbers, not of the type {table.dtype.name}")
    if table.ndim not in (1, 2) or not table.size:
        raise InputError(f"the {role} must have one row for each point, but their shape is {table.shape}")
    if table.size > MAX_NUMBERS:
        raise InputError(f"the {role} hold {table.size:,} numbers, and the limit is {MAX_NUMBERS:,}")
    table = np.array(table, dtype=float, order="C").reshape(len(table), -1)
    if len(wrong := np.argwhere(~(abs(table) < _LARGEST))):
        row, column = wrong[0]
        cause = f"row {row + 1}, column {column + 1} of the {role} is {table[row, column]}"
        raise InputError(f"{cause}, but each must be finite and below {_LARGEST:g} in size")
    return table


def _box(points: Array, domain: Any) -> list[list[Fraction]]:
    lo, hi = points.min(axis=0), points.max(axis=0)
    if domain is not None:
        sides = read_domain(domain)
        if len(sides) != len(lo):
            raise InputError(f"the domain has {len(sides)} dimensions, but the points have {len(lo)} columns")
        lo = np.minimum(lo, [enclose_arrays(side[0], {}).lo for side in sides])
        hi = np.maximum(hi, [enclose_arrays(side[1], {}).hi for side in sides])
    if (lo == hi).any():
        raise InputError(f"column {(lo == hi).argmax() + 1} of the points is constant, so give a domain")
    return [[Fraction(x) for x in side] for side in zip(lo.tolist(), hi.tolist(), strict=True)]
