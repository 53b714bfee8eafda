"""Conditions on a batch of models, and the margin of their conjunction."""

import math
from functools import reduce
from itertools import repeat
from typing import Literal, NamedTuple

from .families import squared
from .layout_values import Batch, Value, is_fixed

TOLERANCE = 1e-10
FLOOR = 1e-3  # Differences are relative to the sides, plus this.


class Row(NamedTuple):
    """`value` must be zero, at least zero, or above zero, in every entry."""

    value: Value
    op: Literal["==", ">=", ">"]
    rank: int = 0


def least(batch: Batch, margins: list[Value]) -> Value:
    """The margin of a conjunction: one that is false outweighs one that is undefined."""
    numbers = [x for x in margins if is_fixed(x)]
    arrays, xp = [x for x in margins if not is_fixed(x)], batch.xp
    fixed = min([x for x in numbers if x < 0] or [x for x in numbers if math.isnan(x)] or numbers or [1.0])
    if not arrays:
        return fixed
    if len(arrays) == 1 and fixed == 1:
        return arrays[0]
    batch.require_room(arrays, repeat(0))
    arrays += [batch.array(fixed)] if fixed != 1 else []
    lowest = reduce(xp.fmin, arrays)
    return xp.where(lowest < 0, lowest, reduce(xp.minimum, arrays))


def lowest_along(batch: Batch, margin: Value, keys: list[object]) -> Value:
    axes, xp = tuple(-1 - batch.axes[key] for key in keys if batch.varies(margin, key)), batch.xp
    if not axes:
        return margin
    lowest = xp.amin(xp.nan_to_num(margin, nan=1.0), axis=axes, keepdims=True)
    return xp.where(lowest < 0, lowest, xp.amin(margin, axis=axes, keepdims=True))


def margin_of(batch: Batch, rows: list[Row]) -> Value:
    margins = []
    for value, op, rank in rows:
        if rank:
            axes = tuple(range(-rank, 0))
            value = batch.xp.amax(abs(value), axis=axes) if op == "==" else batch.xp.amin(value, axis=axes)
        margin = TOLERANCE - abs(value) if op == "==" else value + (TOLERANCE if op == ">=" else -TOLERANCE)
        margins.append(math.copysign(1.0, margin) if is_fixed(margin) and not math.isnan(margin) else margin)
    return least(batch, margins)


def size_of(batch: Batch, x: Value, rank: int) -> Value:
    return batch.xp.sqrt(squared(batch.xp, x, rank)) if rank else abs(x)
