"""A target in float64, on a grid that resolves it, as a product of two thin factors."""

import heapq
import math
import operator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ....certified.array import Array
from ....certified.program import OPERATORS, Arithmetic, compiled
from ..evaluators import Operations
from ..far_field import tail_mass
from ..form import Form
from ..proxy import float_values
from ..rectangles import Span, halves, length
from ..target import Target
from .time_axis import TimeAxis, polynomials, unit_rule

MAX_STATES = 64
NOISE = 1e-15
# Nodes on a panel, along t and along s. They differ so that no node lies on a kink along t = s.
_ORDERS = 24, 26
_MAX_SPLITS, _MAX_ROUGH_SPLITS = 80, 24
_MAX_DOUBLINGS = 36
# Panels past the target's reach, on which a model must have died away too.
_SPARE_DOUBLINGS = 2
_FINEST_OCTAVE, _PROBES_PER_OCTAVE = -40, 2
# Shares of the first panel. A fast transient could hide before its first node.
_EARLY = 2.0 ** np.arange(_FINEST_OCTAVE, -8)
_SPARE_COLUMNS = 32
_ELEMENTARY = {"exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos, "tanh": np.tanh, "atan": np.arctan}
_ELEMENTARY |= {"cosh": np.cosh, "sinh": np.sinh, "abs": np.abs, "sign": np.sign, "pow": np.power, "sqrt": np.sqrt}
_FLOATS: Arithmetic[Array] = Arithmetic(
    lambda number: np.longdouble(number.numerator) / np.longdouble(number.denominator),
    Operations({**_ELEMENTARY, **OPERATORS, "pi": lambda: np.arccos(np.longdouble(-1))}, lambda _: lambda *_: np.nan),
    operator.pow,
    lambda *_: np.nan,
)


@np.errstate(all="ignore")
def _values(kernel: Form, t: Array, s: Array) -> Array:
    """By NumPy where it can, which is ten times as quick as Arb."""
    times = {"t": t.astype(np.longdouble)[:, None], "s": s.astype(np.longdouble)}
    values = np.broadcast_to(compiled((kernel.term,), _FLOATS)(times)[0], (len(t), len(s))).astype(float)
    return values if np.isfinite(values).all() else float_values([kernel], t, s)[0]


@dataclass(frozen=True)
class Samples:
    """`values` has a row for each t, and a column for each s and channel. It is close to `left @ right.T`."""

    t: TimeAxis
    s: TimeAxis
    channels: int
    values: Array
    left: Array
    right: Array
    scales: tuple[Array, Array]

    @property
    def weights(self) -> tuple[Array, Array]:
        return self.t.weights, np.repeat(self.s.weights, self.channels)

    def mass(self, values: Array) -> float:
        """The L^1 norm, by quadrature."""
        return float(self.weights[0] @ abs(values) @ self.weights[1])


def _panels(target: Target, axis: int, doublings: int, norm: float) -> list[Span]:
    """Doubling panels, halved where the last Legendre coefficients along the axis are largest."""
    octaves = np.arange(_FINEST_OCTAVE, doublings, 1 / _PROBES_PER_OCTAVE)
    probes, (nodes, _, analysis) = 1.07 * target.unit * 2.0**octaves, unit_rule(_ORDERS[axis])

    def entry(span: Span) -> tuple[float, Span]:
        early = _EARLY[:0] if span[0] else _EARLY
        times, miss = span[0] + length(span) * np.concatenate([nodes, early]), 0.0
        for kernel in target.kernels:
            values = _values(kernel, probes, times).T if axis else _values(kernel, times, probes)
            series = analysis @ values[: len(nodes)]
            unseen = early @ abs(values[len(nodes) :] - polynomials(early, len(nodes)) @ series)
            miss += float((abs(series[-2:]).max(axis=0) + unseen) @ probes)
        return -length(span) * miss / (2 * _PROBES_PER_OCTAVE), span

    ends = [0.0, *(target.unit * 2.0**k for k in range(doublings + _SPARE_DOUBLINGS + 1))]
    waiting = sorted(map(entry, pairwise(ends)))
    is_rough = any(kernel.kinks for kernel in target.kernels)
    most = len(ends) + (_MAX_ROUGH_SPLITS if is_rough else _MAX_SPLITS / math.sqrt(len(target.kernels)))
    while len(waiting) < most and -waiting[0][0] > 4 * NOISE * norm:
        for half in halves(heapq.heappop(waiting)[1]):
            heapq.heappush(waiting, entry(half))
    return sorted(span for _, span in waiting)


def _scales(axis: TimeAxis, masses: Array) -> Array:
    """Factors for the nodes under which a sum of squares weighs early and late times as the L^1 norm does."""
    median = axis.times[np.searchsorted(np.cumsum(masses), masses.sum() / 2)]
    return np.sqrt(axis.weights * (axis.times + median))


@lru_cache(maxsize=2)
def samples_of(target: Target, norm: float) -> Samples:
    """`norm` is roughly the target's, and not zero."""
    doublings = next(
        (
            k
            for k in range(1, _MAX_DOUBLINGS)
            if sum(tail_mass(kernel, target.unit * 2.0**k) for kernel in target.kernels) < NOISE * norm
        ),
        _MAX_DOUBLINGS,
    )
    t, s = (TimeAxis(_panels(target, axis, doublings, norm), _ORDERS[axis]) for axis in (0, 1))
    values, channels = np.stack([_values(k, t.times, s.times) for k in target.kernels], axis=-1), len(target.kernels)
    sizes = abs(values).sum(axis=-1)
    rows = _scales(t, t.weights * (sizes @ s.weights))
    columns = np.repeat(_scales(s, s.weights * (t.weights @ sizes)), channels)
    values = values.reshape(len(rows), -1)
    scaled = rows[:, None] * values * columns
    sketch = np.random.default_rng(0).standard_normal((len(columns), MAX_STATES + _SPARE_COLUMNS))
    basis = np.linalg.qr(scaled.T @ np.linalg.qr(scaled @ sketch)[0])[0]
    _, singular, turn = np.linalg.svd(scaled @ basis, full_matrices=False)
    basis = basis @ turn[singular >= NOISE / 2 * singular[0]].T
    return Samples(t, s, channels, values, (values * columns) @ basis, basis / columns[:, None], (rows, columns))
