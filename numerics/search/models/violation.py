"""A claim on one layout, as a function from parameters to how far the hypotheses hold and the statement fails."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from ....theory.terms.equations import head_and_arguments
from ....theory.terms.propositions import FALSE, TRUE
from ....theory.terms.sort import IllFormedError
from ....theory.terms.sorted_operations import zero_of
from ....theory.terms.term import Term, call
from ...certified.array import Array
from .bound_variables import enumerated, picked
from .families import UnsupportedError
from .float_conditions import TOLERANCE, Row, least, lowest_along
from .layout import Choices, Layout
from .layout_values import Batch, Bound, Value, is_fixed, meaning
from .margins import rows_of
from .traits import Traits

import_module(".float_extrema", __package__)  # For its operations, as the modules above bring theirs.

CLEARLY, _ROUGHLY = 1e-6, 4e-3  # How far the statement must fail, where floats are good and where they are not.
STRICTLY = 1e-7  # The room that a descent leaves in a strict inequality.
_MAX_ROWS, _ROW_FLOATS = 1500, 5
# The cost of one evaluation in milliseconds: for each operation, and for each float that it makes.
_NODE_COST, _FLOAT_COST = 0.012, 1.2e-5
_DEFINED = ("convex", "concave", "strongly_convex", "lipschitz", "smooth", "increasing", "decreasing", "subgradient")


# What a layout that does not suit the claim may raise.
FAILURES = (UnsupportedError, IllFormedError, OverflowError, ZeroDivisionError, RecursionError, np.linalg.LinAlgError)


class InadmissibleError(UnsupportedError):
    """The layout's integers break a hypothesis."""


@dataclass
class Scores:
    rows: Array  # By member of the batch, and by condition.
    gaps: Array  # By member, and by part of the statement. NaN where that is undefined.

    @property
    def gap(self) -> Array:
        return np.nan_to_num(self.gaps, nan=1.0).min(axis=1, initial=1.0)

    def __getitem__(self, index: Any) -> "Scores":
        return Scores(self.rows[index], self.gaps[index])


def _stationarity(fact: Term, traits: Traits) -> Term:
    """A differentiable function has no slope where it is least or greatest."""
    if fact.op == "forall" and fact.args[2] is TRUE and fact.args[0].op in ("<=", ">="):
        sides, z = fact.args[0].args, fact.args[1]
        for own, other in (sides, sides[::-1]):
            is_pair = own.op == other.op == "apply" and own.args[0] is other.args[0] and other.args[1] is z
            name = head_and_arguments(own)[0].name
            if is_pair and z.name not in own.free and traits.orders.get(name) and own.sort.kind == "real":
                return call("==", call("grad", *own.args), zero_of(z.sort))
    return TRUE


class Problem:
    def __init__(
        self,
        traits: Traits,
        choices: Choices,
        constants: dict[str, Any] | None = None,
        formulas: dict[str, Term] | None = None,
    ) -> None:
        self.layout, self.claim = Layout(traits, choices, constants or {}, formulas or {}), traits.claim
        self.on_call: Callable[[], None] = lambda: None  # It may end the search, by raising.
        self.device: Any = None  # Of torch, if that is to be used.
        self.probes, self.work = 1, 0.0
        self._given = [
            (number in self.layout.definitions, part)
            for number, fact in enumerate(self.claim.given)
            for part in (fact, _stationarity(fact, traits))
            if part is not TRUE and number not in self.layout.recurrences
        ]
        self._given.sort(key=lambda pair: not pair[1].free <= self.layout.integers.keys())
        self.is_vacuity = self.claim.statement[0] is FALSE
        batch = Batch(self.layout, None)
        with np.errstate(all="ignore"):
            rows, _ = self._evaluate(batch)
        self.conditions = sum(np.size(row.value) for row in rows)
        if self.conditions > _MAX_ROWS and not constants:
            raise UnsupportedError("there are too many conditions")
        for symbol in traits.symbols.values():  # Those that this layout never looked at need values too.
            if symbol.name not in self.layout.parts:
                batch.touch(symbol)
        self.layout.is_frozen = True
        self.is_rough, self.is_probed, self.nodes, self.room = batch.is_rough, batch.is_probed, batch.nodes, batch.room
        self.size = len(self.layout.units)
        self.threshold = _ROUGHLY if self.is_rough else CLEARLY

    def cost(self, count: int) -> float:
        return (
            self.nodes * _NODE_COST
            + count
            * ((self.room + _ROW_FLOATS * self.conditions) * self.probes + _ROW_FLOATS * self.size)
            * _FLOAT_COST
            + 0.1
        )

    def _failure(self, batch: Batch, node: Term, bound: Bound, rows: list[Row]) -> Value:
        """The statement's margin. What it takes for it to fail, beside that, is added to the rows."""
        if node.op == "implies" and not node.sort.random:
            rows += rows_of(batch, node.args[0], bound)
            return self._failure(batch, node.args[1], bound, rows)
        if node.op == "forall" and not node.args[2].sort.random and enumerated(batch, node, bound) is None:
            inner = picked(batch, node, bound)
            rows += rows_of(batch, node.args[2], inner)
            return self._failure(batch, node.args[0], inner, rows)
        if node.op == "forall" and not node.sort.random and any(op in self.layout.traits.ops for op in _DEFINED):
            ways = [inner for inner, margin in enumerated(batch, node, bound) or () if is_fixed(margin)]
            if ways:
                inner = ways[self.layout.choose(("instance", node.args[1].name), range(12)) % len(ways)]
                return self._failure(batch, node.args[0], inner, rows)
        if node.op in (*_DEFINED, "iff", "subgaussian") and (other := meaning(node)):
            return self._failure(batch, other, bound, rows)
        if node.op == "and" and not node.sort.random:
            part = node.args[self.layout.choose(("part", str(node)), range(len(node.args)))]
            return self._failure(batch, part, bound, rows)
        if node.op == "or" and not node.sort.random:
            return -least(batch, [-self._failure(batch, part, bound, rows) for part in node.args])
        if node.op == "not":
            rows += rows_of(batch, node.args[0], bound)
            return -1.0
        margin = batch.value(node, bound)
        return lowest_along(batch, margin, list(batch.axes))

    def _evaluate(self, batch: Batch) -> tuple[list[Row], list[Value]]:
        rows: list[Row] = []
        for is_definition, fact in self._given:
            own = rows_of(batch, fact, {})
            rows += [Row(-abs(row.value), ">=", row.rank) for row in own] if is_definition else own
            if any(
                is_fixed(x) and not (abs(x) < TOLERANCE if op == "==" else x >= (op == ">") * TOLERANCE)
                for x, op, _ in own
            ):
                raise InadmissibleError
        gaps = []
        for part in self.claim.statement:
            # Of hypotheses that are only to be met, the statement says just what must be finite.
            if self.is_vacuity and part is not FALSE and not self.layout.traits.ops & {"Sup", "Inf", "Integral", "oo"}:
                continue
            is_chosen = (
                len(self.claim.statement) == 1
                or part.op in ("<=", "<", ">=", ">", "==", "!=", "surely", "not")
                or self.is_vacuity
            )
            is_chosen = is_chosen or self.layout.choose("link", self.claim.statement) is part
            own = [] if self.is_vacuity and part is not FALSE else rows
            gaps.append(self._failure(batch, part, {}, own) if is_chosen else 1.0)
        rows += [Row(need, ">=") for need in batch.needs]
        return [
            row
            for row in rows
            if not is_fixed(row.value)
            or not row.value >= 0
            or (row.op == ">" and row.value == 0)
            or (row.op == "==" and row.value)
        ], gaps[:1] if self.is_vacuity else gaps

    def _columns(self, batch: Batch, value: Value, rank: int, count: int) -> Array:
        value = batch.array(value) if is_fixed(value) else value
        place = value.ndim - 1 - rank
        value = batch.xp.moveaxis(value, place, 0).reshape((value.shape[place], -1))
        return batch.xp.broadcast_to(value, (count, value.shape[1]))

    def __call__(self, x: Array, softness: float = 0.0) -> Scores:
        """It also sets `is_equation` and `is_strict`, for each condition."""
        xp, count = np, len(x)
        self.work += self.cost(count)
        self.on_call()
        if self.device is not None:
            import torch

            xp, x = torch, torch.as_tensor(x, device=self.device)
        batch = Batch(self.layout, x, xp)
        batch.probes, batch.softness = self.probes, softness
        with np.errstate(all="ignore"):
            rows, gaps = self._evaluate(batch)
            columns = [self._columns(batch, row.value, row.rank, count) for row in rows]
            table = xp.concatenate([*columns, *(self._columns(batch, gap, 0, count) for gap in gaps)], axis=1)
        table = table if xp is np else table.cpu().numpy()
        ops = (
            np.repeat([row.op for row in rows], [column.shape[1] for column in columns])
            if rows
            else np.array([], dtype=str)
        )
        self.limits = batch.limits
        self.is_equation, self.is_strict = ops == "==", ops == ">"
        return Scores(table[:, : len(ops)], table[:, len(ops) :])

    @cached_property
    def spheres(self) -> list[tuple[Array, int]]:
        """Groups of parameters whose sizes, or whose squares, must add up to 1, each with that power.

        They are told by the equations that fail at zero, and hold where any one of the group is 1.
        """
        if not self.layout.traits.has_unit_totals or self.size < 2:
            return []
        rows = self(np.vstack([np.zeros(self.size), np.eye(self.size)])).rows[:, self.is_equation]
        found, taken = [], np.zeros(self.size, dtype=bool)
        for row in rows.T[abs(rows[0]) > TOLERANCE]:
            group = abs(row[1 : self.size + 1]) < TOLERANCE
            if group.sum() > 1 and not (taken & group).any():
                taken |= group
                found.append(np.flatnonzero(group))
        owners, marks = self.layout.owners, self.layout.traits.marks
        return [(group, 1 if "nonnegative" in marks[owners[group[0]]] else 2) for group in found]

    def normalised(self, x: Array) -> Array:
        for group, power in self.spheres:
            part = abs(x[..., group]) if power == 1 else x[..., group]
            size = (part**power).sum(axis=-1, keepdims=True) ** (1 / power)
            x[..., group] = part / np.where(size > 0, size, 1)
        return x

    def residuals(self, scores: Scores) -> Array:
        """What a descent must bring to zero, or for an inequality, to at least zero."""
        return np.nan_to_num(scores.rows, nan=-1.0, posinf=1.0, neginf=-1.0) - STRICTLY * self.is_strict

    def violation(self, scores: Scores) -> Array:
        rows = np.nan_to_num(scores.rows, nan=-1.0, posinf=1.0, neginf=-1.0) - 1e-9 * self.is_strict
        with np.errstate(over="ignore"):
            return np.where(self.is_equation, abs(rows), np.clip(-rows, 0, None)).sum(axis=1)

    def admits(self, scores: Scores) -> Array:
        return self.violation(scores) < TOLERANCE

    def fails(self, scores: Scores, on_edge: bool = False) -> Array:
        """Clearly; or also by being undefined, or by equality in a strict inequality."""
        failing = scores.gap < -self.threshold
        if on_edge:
            is_tie = (scores.gap < 0) & (scores.gap > -1.01 * TOLERANCE) & (scores.gap < -0.99 * TOLERANCE)
            failing = failing | is_tie | np.isnan(scores.gaps).any(axis=1)
        return failing & self.admits(scores)
