"""One layout at a batch of parameters: the values of its symbols, and of terms.

A number is an array whose last axis is the batch; a vector or a matrix has one or two more axes after that. Each
draw, and each variable of a quantifier or an integral, has an axis of its own to the left, so that a value takes room
only for what it depends on. What the layout fixes is a Python number. Undefined values are NaN.

A statement's value is its margin, which is positive if it is true, and negative if it is false.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np

from ....theory.terms.definitions import definition
from ....theory.terms.equations import Equation
from ....theory.terms.symbol_roles import index_count, is_filtration, leaf
from ....theory.terms.term import Term
from ...certified.array import Array
from .families import Listed, UnsupportedError, widened
from .layout import COURSES, DECAYS, Cell, Draw, Layout

Value = Any
Bound = Mapping[str, Value]
VALUES: dict[str, Callable[["Batch", Term, Bound], Value]] = {}
_MAX_AXES, _MAX_UNFOLDED, _MAX_NODES, _MAX_ROOM, _MAX_BRANCHES = 20, 60, 30_000, 40_000, 40
_NORMAL_NODES = 16
# How many passes over its result an operation costs, roughly.
_EFFORTS = {
    "index": 0,
    "sym": 0,
    "apply": 12,
    "grad": 12,
    "hessian": 12,
    "proj": 8,
    "pow": 2,
    "mean": 4,
    "inv": 15,
    "det": 40,
}
_EFFORTS |= dict.fromkeys(("matrix_exp", "matrix_sqrt", "matrix_log", "expm", "abscissa", "spectral_radius"), 40)
meaning = cache(definition)


def evaluates(*ops: str) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        VALUES.update((op, function) for op in ops)
        return function

    return register


def is_fixed(x: Value) -> bool:
    return isinstance(x, int | float)


def _curried(count: int, function: Callable[..., Value], *taken: Value) -> Value:
    return function(*taken) if len(taken) == count else lambda x: _curried(count, function, *taken, x)


class Batch:
    def __init__(self, layout: Layout, parameters: Array | None, xp: Any = np) -> None:
        """With no parameters, it lays the model out, at its plainest member."""
        self.layout, self.parameters, self.xp = layout, parameters, xp
        self.limits: dict[Term, Value] = {}  # Of suprema that are approached far out, and NaN where they are attained.
        self.device = "cpu" if parameters is None else parameters.device
        self.axes: dict[Hashable, int] = {}
        self.needs: list[Array] = []  # Each must be at least 0, for the values to be right.
        self.nodes, self.room, self.probes, self.depth, self.softness = 0, 0, 1, 0, 0.0
        self.is_rough = self.is_probed = False  # Whether a value is only approximate, or a quantifier only sampled.
        self._memo: dict[Hashable, Value] = {}
        self._unfolding = 0

    def array(self, x: Any) -> Array:
        return self.xp.asarray([x] if is_fixed(x) else x, dtype=float, device=self.device)

    def axis(self, key: Hashable) -> int:
        """Counted leftwards from the batch, which is 0."""
        if key not in self.axes:
            if len(self.axes) >= _MAX_AXES:
                raise UnsupportedError("there are too many draws")
            self.axes[key] = len(self.axes) + 1
        return self.axes[key]

    def along(self, key: Hashable, values: Any) -> Array:
        """The first axis of the values becomes the key's. Any others stay last, after the batch's."""
        values = self.array(values)
        return values.reshape((len(values), *[1] * self.axis(key), *values.shape[1:]))

    def varies(self, x: Value, key: Hashable, rank: int = 0) -> bool:
        return not is_fixed(x) and key in self.axes and x.ndim > (n := self.axes[key] + rank) and x.shape[-1 - n] > 1

    def draws_of(self, x: Value, rank: int = 0) -> list[Draw]:
        return [key for key in self.axes if isinstance(key, Draw) and self.varies(x, key, rank)]

    def block(self, cell: Cell) -> Array:
        """Its parameters, by row of its table, by member of the batch, and in order."""
        if cell.fixed or self.parameters is None:
            values = self.array(cell.fixed or self.layout.units[cell.start : cell.end])[None]
        else:
            values = self.parameters[:, cell.start : cell.end]
        return values.reshape((len(values), cell.rows, -1)).swapaxes(0, 1)

    def member(self, cell: Cell) -> Value:
        return cell.family.floats(self.xp, self.block(cell)[0])

    def _normal_rule(self) -> tuple[Array, Array]:
        """Gauss-Hermite nodes are exact for moments, and useless for events."""
        self.is_rough = True
        if not self.layout.traits.ops & {"probability", "indicator", "abs", "max", "MaxOver", "Piecewise"}:
            nodes, weights = np.polynomial.hermite_e.hermegauss(_NORMAL_NODES // 2)
        else:
            nodes = np.linspace(-5, 5, 250 if len(self.layout.traits.laws) == 1 and not self.layout.integers else 30)
            weights = np.exp(-(nodes**2) / 2)
        weights = weights / weights.sum()
        return nodes / np.sqrt(weights @ nodes**2), weights

    def chances(self, draw: Draw) -> Array:
        """Along the draw's axis."""
        if (key := ("chances", draw)) not in self._memo:
            kind = self.layout.sources[draw.source].kind
            p = self.array(self._normal_rule()[1])[None] if kind == "normal" else self.member(self.layout.law(draw))
            if kind == "coin":
                self.needs += [p, 1 - p]
                p = self.xp.stack([p, 1 - p], axis=-1)
            self._memo[key] = p.swapaxes(0, 1).reshape((p.shape[1], *[1] * (self.axis(draw) - 1), len(p)))
        return self._memo[key]

    def _stored(self, symbol: Term, indices: tuple[int, ...]) -> Value:
        layout = self.layout
        if symbol.name in layout.formulas:
            return reduce(lambda value, k: value(k), indices, self.value(layout.formulas[symbol.name], {}))
        part = layout.part(symbol, layout.clamped(symbol, indices))
        draws = [Draw(part.draws[0].source, indices)] if part.is_own else part.draws
        block = self.block(part.cell)
        if draws and layout.sources[draws[0].source].kind == "normal":
            return block[0, :, 0] + block[0, :, 1] * self.along(draws[0], self._normal_rule()[0])
        row = np.zeros((), dtype=int)
        for draw in draws:
            count = layout.sources[draw.source].count
            layout.law(draw)
            if count > 1:
                own = np.arange(count).reshape(-1, *[1] * (self.axis(draw) - 1))
                row = (row + own) % 2 if part.is_parity else row * count + own
        return part.cell.family.floats(
            self.xp, block[self.xp.asarray(row, device=self.device)] if row.ndim else block[0]
        )

    def _decayed(self, symbol: Term, value: Value, time: Value) -> Value:
        sort, start, decay = leaf(symbol.sort)[1], self.layout.horizon + 1, self.layout.decay
        if not self.layout.decays(symbol) or (is_fixed(time) and time <= start):
            return value
        time = time if is_fixed(time) else self.xp.clip(time, start, None)
        return value * widened(DECAYS[decay](time, start), len(sort.size))

    def _selected(self, symbol: Term, indices: tuple[Value, ...]) -> Value:
        """At indices that differ across the batch or the outcomes."""
        place, sort = next(i for i, k in enumerate(indices) if not is_fixed(k)), leaf(symbol.sort)[1]
        index, layout, xp = indices[place], self.layout, self.xp
        is_ruled = symbol.sort.random or symbol in layout.coursing or any(eq.symbol is symbol for eq in self._equations)
        near = index if is_ruled else xp.clip(index, layout.first, layout.horizon + 1)
        options = [int(k) for k in xp.unique(xp.nan_to_num(near)).tolist()[:_MAX_BRANCHES]]
        if self.parameters is None:  # Other members of the batch will ask for these.
            options = sorted({*options, *range(0, 2 + min(layout.horizon, max([2, *layout.counts])))})
        if len(leaf(symbol.sort)[0]) > len(indices):
            pieces = [(k, self._term(symbol, (*indices[:place], k, *indices[place + 1 :]), True)) for k in options]
            return lambda x: self._merged(near, [(k, f and f(x)) for k, f in pieces], len(sort.size))
        pieces = [(k, self._term(symbol, (*indices[:place], k, *indices[place + 1 :]), True)) for k in options]
        value = self._merged(near, pieces, len(sort.size))
        return value if is_ruled or place else self._decayed(symbol, value, index)

    def _merged(self, index: Array, pieces: list[tuple[int, Value]], rank: int) -> Array:
        value = widened(index * np.nan, rank)
        for k, piece in pieces:
            if piece is not None:
                if not is_fixed(piece) and not hasattr(piece, "shape"):
                    raise UnsupportedError("such terms cannot be chosen at random")
                self.require_room((value, piece), (rank, rank))
                value = self.xp.where(widened(index == k, rank), piece, value)
        return value

    @property
    def _equations(self) -> list[Equation]:
        return [*self.layout.recurrences.values(), *self.layout.definitions.values()]

    def _term(self, symbol: Term, indices: tuple[Value, ...], is_optional: bool = False) -> Value:
        if not all(map(is_fixed, indices)):
            return self._selected(symbol, indices)
        if any(k != int(k) for k in indices):
            raise UnsupportedError("an index is not whole")
        key = symbol, tuple(map(int, indices))
        if key not in self._memo:
            try:
                self._memo[key] = self._defined(*key)
            except UnsupportedError:
                if not is_optional:
                    raise
                return None
        return self._memo[key]

    def _defined(self, symbol: Term, indices: tuple[int, ...], entry: tuple[int, ...] = ()) -> Value:
        own = [equation for equation in self._equations if equation.symbol is symbol]
        if not entry and any(equation.rank for equation in own):
            return self._by_entries(symbol, indices, (), self.layout.sized(leaf(symbol.sort)[1]).size)
        at_entry = (..., *(k - 1 for k in entry))
        for equation in own:
            places = list(zip(equation.places, indices + entry, strict=False))
            bound = {place.name: k - added for (place, added), k in places if added is not None}
            if all(added is not None or self.fixed(place, {}) == k for (place, added), k in places):
                rest = equation.places[len(places) :]
                if rest and not any(added for _, added in rest):
                    return self._formula(equation, bound, self._stored(symbol, indices))
                if not rest and self.fixed(equation.condition, bound) > 0:
                    value = self._unfolded(equation.value, bound)
                    return value[at_entry] if entry and not equation.rank else value
        if self.layout.traits.is_index_set(symbol):
            return Listed(list(self.layout.index_set(symbol.name)), self.layout.is_endless(symbol.name))
        if symbol in self.layout.coursing:
            value = self._stored(symbol, (0,)) + float(COURSES[self.layout.course](indices[0])) * self._stored(
                symbol, (1,)
            )
        else:
            value = self._stored(symbol, indices)
            value = self._decayed(symbol, value, indices[0]) if indices else value
        return value[at_entry] if entry else value

    def _by_entries(self, symbol: Term, indices: tuple[int, ...], entry: tuple[int, ...], sizes: Any) -> Value:
        if not sizes:
            return self._defined(symbol, indices, entry)
        parts = [self._by_entries(symbol, indices, (*entry, k + 1), sizes[1:]) for k in range(sizes[0])]
        return self.stacked(parts, -len(sizes))

    def stacked(self, parts: list[Value], axis: int) -> Array:
        arrays = [self.array(part) if is_fixed(part) else part for part in parts]
        shape = np.broadcast_shapes(*(part.shape for part in arrays))
        if self.parameters is None and len(arrays) * math.prod(shape) > _MAX_ROOM:
            raise UnsupportedError("the model is too large")
        return self.xp.stack([self.xp.broadcast_to(part, shape) for part in arrays], axis=axis)

    def _formula(self, equation: Equation, bound: Bound, stored: Value) -> Value:
        """A function that a hypothesis defines, wherever its condition holds."""
        names = [place.name for place, _ in equation.places[index_count(equation.symbol) :]]

        def function(*xs: Value) -> Value:
            inner = {**bound, **dict(zip(names, xs, strict=True))}
            margin, other = self.value(equation.condition, inner), reduce(lambda f, x: f(x), xs, stored)
            if is_fixed(margin):
                return self.value(equation.value, inner) if margin > 0 else other
            return self.xp.where(
                widened(margin > 0, len(equation.value.sort.size)), self.value(equation.value, inner), other
            )

        return _curried(len(names), function)

    def _unfolded(self, term: Term, bound: Bound) -> Value:
        self._unfolding += 1
        if self._unfolding > _MAX_UNFOLDED:
            raise UnsupportedError("the definitions are circular")
        value = self.value(term, bound)
        self._unfolding -= 1
        return value

    def fixed(self, term: Term, bound: Bound) -> float:
        value = self.value(term, bound)
        if not is_fixed(value):
            raise UnsupportedError(f"{term} is not fixed")
        return value

    def _symbol(self, symbol: Term) -> Value:
        layout = self.layout
        if symbol.name in layout.integers:
            return layout.integers[symbol.name]
        if symbol.name in layout.constants:
            return layout.constants[symbol.name]
        if symbol.name in layout.traits.claim.constant_names:
            return 1.0
        if is_filtration(symbol):
            return lambda time: time
        return _curried(index_count(symbol), lambda *indices: self._term(symbol, indices))

    def touch(self, symbol: Term) -> None:
        traits = self.layout.traits
        is_given = symbol.name in self.layout.integers or symbol.name in traits.claim.constant_names
        if not is_given and not is_filtration(symbol) and not traits.is_index_set(symbol):
            self._stored(symbol, (1,) * index_count(symbol))

    def value(self, term: Term, bound: Bound) -> Value:
        if term.op == "sym" and term.name in bound:
            return bound[term.name]
        is_closed = term.free.isdisjoint(bound)
        if is_closed and term in self._memo:
            return self._memo[term]
        self.nodes += 1
        if term.value is not None:
            value = int(term.value) if term.value.denominator == 1 and abs(term.value) < 2**53 else _float(term)
        elif term.op == "sym":
            value = self._symbol(term)
        elif term.op in VALUES:
            value = VALUES[term.op](self, term, bound)
        elif other := meaning(term):
            value = self.value(other, bound)
        else:
            raise UnsupportedError(f"{term.op} has no floats")
        if self.parameters is None:
            size = getattr(value, "size", 0)
            self.room += size * _EFFORTS.get(term.op, 1)
            self.nodes += _EFFORTS.get(term.op, 1) // 3
            if self.nodes > _MAX_NODES or size > _MAX_ROOM:
                raise UnsupportedError("the model is too large")
        if is_closed:
            self._memo[term] = value
        return value

    def values(self, term: Term, bound: Bound) -> list[Value]:
        values = [self.value(arg, bound) for arg in term.args]
        if self.parameters is None and len(values) > 1:
            self.require_room(values, [len(arg.sort.size) for arg in term.args])
        return values

    def require_room(self, values: Sequence[Value], ranks: Iterable[int]) -> None:
        """Before values are combined, while the model is laid out: together they depend on all their draws."""
        if self.parameters is None and len(self.axes) > 2:
            shapes = [x.shape[: x.ndim - rank] for x, rank in zip(values, ranks, strict=False) if hasattr(x, "ndim")]
            if math.prod(reduce(np.broadcast_shapes, shapes, ())) > _MAX_ROOM:
                raise UnsupportedError("the model is too large")


def _float(number: Term) -> float:
    value = number.value or 0
    return float(value) if abs(value) < 1e300 else math.inf if value > 0 else -math.inf
