"""Families of numbers, vectors, matrices and sets, each given by real parameters.

A family turns an array of parameters, on its last axis, into floats for the search, and a list of exact parameters
into a term for the kernel and for Hypothesis.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from ....theory.terms.definitions import length
from ....theory.terms.propositions import FALSE, TRUE
from ....theory.terms.sort import Sort
from ....theory.terms.term import OO, Term, as_term, call, has_minus_sign, sym
from ...certified.array import Array

Exact = Fraction | Term  # A term is irrational, and is negative only if it is written with a minus sign.


class UnsupportedError(Exception):
    """The search cannot evaluate the claim on such a model."""


class Family(Protocol):
    @property
    def units(self) -> list[float]:
        """The parameters of its plainest member that is not zero."""
        ...

    def floats(self, xp: Any, p: Array) -> Any: ...

    def term(self, p: list[Exact]) -> Term: ...


def magnitude(x: Exact) -> Exact:
    return abs(x) if isinstance(x, Fraction) else -x if has_minus_sign(x) else x


def listed(values: Any) -> Term:
    """A number, a vector or a matrix, from exact entries."""
    return call("list", *map(listed, values)) if isinstance(values, np.ndarray | list) else as_term(values)


def exact_array(p: list[Exact]) -> Array:
    return np.array([*p, None], dtype=object)[:-1]


TensorKind = Literal["any", "nonnegative", "symmetric", "gram", "diagonal", "positive diagonal", "low rank"]


@dataclass(frozen=True)
class Tensors:
    sizes: tuple[int, ...]
    kind: TensorKind = "any"
    rank: int = 1  # Of B in B^T*B, or of a product.

    @property
    def units(self) -> list[float]:
        rows, columns = (*self.sizes, 1, 1)[:2]
        match self.kind:
            case "symmetric":
                return np.eye(rows)[np.triu_indices(rows)].tolist()
            case "gram":
                return np.eye(self.rank, rows).ravel().tolist()
            case "low rank":
                return [*np.eye(rows, self.rank).ravel().tolist(), *np.eye(self.rank, columns).ravel().tolist()]
            case "diagonal" | "positive diagonal":
                return [1.0] * rows
        return np.eye(rows, columns).ravel().tolist()

    def floats(self, xp: Any, p: Array) -> Array:
        """It serves for exact entries too."""
        lead, (rows, columns) = tuple(p.shape[:-1]), (*self.sizes, 1, 1)[:2]
        if self.kind in ("nonnegative", "positive diagonal") and p.dtype != object:
            p = abs(p)
        match self.kind:
            case "symmetric":
                places = np.zeros((rows, rows), dtype=int)
                places[np.triu_indices(rows)] = range(p.shape[-1])
                return p[..., np.maximum(places, places.T).ravel().tolist()].reshape((*lead, rows, rows))
            case "gram":
                factor = p.reshape((*lead, self.rank, rows))
                return factor.swapaxes(-1, -2) @ factor
            case "low rank":
                left, right = p[..., : rows * self.rank], p[..., rows * self.rank :]
                return left.reshape((*lead, rows, self.rank)) @ right.reshape((*lead, self.rank, columns))
            case "diagonal" | "positive diagonal":
                is_diagonal = xp.asarray(np.eye(rows, columns, dtype=bool), device=p.device)
                return xp.where(is_diagonal, p[..., None], 0)
        return p.reshape((*lead, *self.sizes))

    def term(self, p: list[Exact]) -> Term:
        p = [*map(magnitude, p)] if self.kind in ("nonnegative", "positive diagonal") else p
        return listed(self.floats(np, exact_array(p))[()])


@dataclass(frozen=True)
class Integers:
    low: float = -np.inf
    high: float = np.inf
    units = [1.0]  # noqa: RUF012

    def floats(self, xp: Any, p: Array) -> Array:
        return xp.clip(xp.floor((abs(p[..., 0]) if self.low >= 0 else p[..., 0]) + 0.5), self.low, self.high)

    def term(self, p: list[Exact]) -> Term:
        return as_term(int(self.floats(np, np.array([_plain(p[0])]))))


def _plain(x: Exact) -> float:
    return float(x) if isinstance(x, Fraction) else -1.0 if has_minus_sign(x) else 1.0


@dataclass(frozen=True)
class TwoValued:
    """1 where the parameter is positive, and `other` elsewhere. An event's floats are positive where it occurs."""

    other: int
    is_event: bool = False
    units = [1.0]  # noqa: RUF012

    def floats(self, xp: Any, p: Array) -> Array:
        return xp.where(p[..., 0] > 0, xp.ones_like(p[..., 0]), self.other)

    def term(self, p: list[Exact]) -> Term:
        if self.is_event:
            return TRUE if _plain(p[0]) > 0 else FALSE
        return as_term(1 if _plain(p[0]) > 0 else self.other)


@dataclass(frozen=True)
class Chances:
    """Positive weights, scaled to add up to 1. A weight of 0 counts as 1."""

    count: int

    @property
    def units(self) -> list[float]:
        return [1.0] * self.count

    def floats(self, xp: Any, p: Array) -> Array:
        weights = xp.where(p == 0, p + 1, abs(p))
        return weights / weights.sum(axis=-1, keepdims=True)

    def term(self, p: list[Exact]) -> Term:
        weights = [magnitude(x) or Fraction(1) for x in p]
        return listed([weight / sum(weights[1:], weights[0]) for weight in weights])


def squared(xp: Any, x: Array, rank: int) -> Array:
    """The sum of the squares of the entries."""
    return (x * x).sum(axis=tuple(range(-rank, 0))) if rank else x * x


def widened(x: Any, rank: int) -> Any:
    """A number, ready to multiply a vector or a matrix."""
    return x if isinstance(x, int | float) else x[(..., *[None] * rank)]


class Listed(NamedTuple):
    members: list[Any]
    goes_on: bool = False  # Whether it holds all larger numbers too.


SetKind = Literal["ball", "cube", "half-space", "hyperplane"]


@dataclass
class ConvexSet:
    xp: Any
    kind: SetKind
    rank: int
    point: Array  # The centre, or the normal.
    level: Array

    def _along(self, x: Array) -> Array:
        return (self.point * x).sum(axis=-1) if self.rank else self.point * x

    def room(self, x: Array) -> Array:
        """At least 0 inside the set."""
        if self.kind == "ball":
            return self.level - self.xp.sqrt(squared(self.xp, x - self.point, self.rank))
        if self.kind == "cube":
            return self.level - self.xp.amax(abs(x - self.point), axis=-1)
        distance = (self.level - self._along(x)) / self.xp.sqrt(squared(self.xp, self.point, self.rank))
        return distance if self.kind == "half-space" else -abs(distance)

    def projection(self, x: Array) -> Array:
        xp, level = self.xp, widened(self.level, self.rank)
        if self.kind == "cube":
            return xp.minimum(xp.maximum(x, self.point - level), self.point + level)
        if self.kind == "ball":
            distance = widened(xp.sqrt(squared(xp, x - self.point, self.rank)), self.rank)
            return xp.where(distance <= level, x, self.point + level / distance * (x - self.point))
        step = (self.level - self._along(x)) / squared(xp, self.point, self.rank)
        return x + widened(step if self.kind == "hyperplane" else xp.clip(step, None, 0), self.rank) * self.point


@dataclass(frozen=True)
class ConvexSets:
    sort: Sort  # Of a member, with numbers for sizes.
    kind: SetKind

    @property
    def _points(self) -> Tensors:
        return Tensors(tuple(int(size) for size in self.sort.size))

    @property
    def units(self) -> list[float]:
        return [*self._points.units, 1.0]

    def floats(self, xp: Any, p: Array) -> ConvexSet:
        point, level = self._points.floats(xp, p[..., :-1]), p[..., -1]
        if self.kind in ("ball", "cube"):
            return ConvexSet(xp, self.kind, len(self.sort.size), point, abs(level))
        if self.sort.size:  # A normal of zero counts as one of ones.
            point = xp.where(squared(xp, point, 1)[..., None] == 0, 1, point)
        else:
            point = xp.where(point > 0, xp.ones_like(point), -1)
        return ConvexSet(xp, self.kind, len(self.sort.size), point, level)

    def term(self, p: list[Exact]) -> Term:
        z, point = sym("z", self.sort), self._points.term(p[:-1])
        if self.kind in ("ball", "cube"):
            offset = z - point if any(p[:-1]) else z
            size = length(offset) if self.kind == "ball" else call("pnorm", offset, OO)
            return call("set", call("<=", size, magnitude(p[-1])), z)
        if not self.sort.size:
            return call("set", call("<=", z, p[-1]) if _plain(p[0]) > 0 else call(">=", z, -p[-1]), z)
        point = point if any(p[:-1]) else self._points.term([Fraction(1)] * (len(p) - 1))
        return call("set", call("<=" if self.kind == "half-space" else "==", call("dot", point, z), p[-1]), z)


@dataclass(frozen=True)
class FiniteSets:
    member: Family
    count: int

    @property
    def units(self) -> list[float]:
        return [unit * (k + 1) for k in range(self.count) for unit in self.member.units]

    def floats(self, xp: Any, p: Array) -> Listed:
        size = len(self.member.units)
        return Listed([self.member.floats(xp, p[..., k * size : (k + 1) * size]) for k in range(self.count)])

    def term(self, p: list[Exact]) -> Term:
        size = len(self.member.units)
        return call("members", *(self.member.term(p[k * size : (k + 1) * size]) for k in range(self.count)))


def count_of(sort: Sort) -> int:
    return prod(int(size) for size in sort.size)
