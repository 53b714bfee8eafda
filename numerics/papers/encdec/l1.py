"""L^1 norms on the quadrant: of the target, and of its difference from a model. Channels add.

The integrand is interpolated at the Gauss nodes of adaptive cells, and the polynomial's absolute value is integrated.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

import numpy as np

from ...certified.arb import arb, precision
from ...certified.array import Array
from ...certified.arrays.polynomial_mass import absolute_integral
from ...certified.interval import Interval
from ...certified.legendre import legendre_rule
from .adapted.dynamics import AdaptedModel
from .adapted.semigroup import AdaptedResponse
from .far_field import no_tail_bound, tail_mass
from .form import Form
from .model import ENTRY_BITS, Model
from .proxy import nodes_on, sampled
from .rectangles import BOUND_BITS, PAD, Cell, approximability, length, local, size_on, too_loose, unbounded
from .response import ROUNDOFF, Response, rounded
from .target import Target, evaluating

# Gauss nodes along each side of a cell. Along a kink the cells are many, and a high order is wasted on the norm.
_ORDER, _KINK_ORDER = 16, 10
# A model that is wavier than this gets cells of a higher order.
_WAVY, _WAVE_ORDER = 4, 32
_MAX_CELLS = 8000
# Past this many cells, each doubling of their number must cut the slack by this factor. A jump along a curve gives 2.
_PATIENCE, _LEAST_GAIN = 500, 1.4
_SHORTEST, _DOUBLINGS = 2.0**-36, 30
# A tail that has a bound is followed further. Past this many scales, a power law is as smooth on ever longer cells.
_MOST_DOUBLINGS, _FAR = 100, 64


def norm(target: Target, rtol: float = 2e-4) -> Interval:
    partitions = [
        _Partition(kernel, None, target.unit, _KINK_ORDER if kernel.kinks else _ORDER) for kernel in target.kernels
    ]
    return _total(partitions, rtol)


def model_error(target: Target, model: Model | AdaptedModel, ratio: float = 1.2) -> Interval:
    """Of the model as it stands in float64. Aims at an upper end within `ratio` of the lower."""
    partitions = []
    for channel, kernel in enumerate(target.kernels):
        if isinstance(model, Model):
            partitions.append(_Partition(kernel, Response(model, channel), target.unit, _ORDER))
            continue
        sides = model.decoder, model.encoder
        order = _WAVE_ORDER if max(side.waviness for side in sides) > _WAVY and not kernel.kinks else _ORDER
        scales = [side.shortest_time for side in sides]
        partitions.append(_Partition(kernel, AdaptedResponse(model, channel, order), target.unit, order, scales))
    return _total(partitions, ratio - 1)


@np.errstate(over="ignore")
def _total(partitions: list["_Partition"], rtol: float) -> Interval:
    with evaluating():
        lows, highs = zip(*(partition.integral(rtol) for partition in partitions), strict=True)
    return Interval(arb(sum(lows) / PAD), arb(sum(highs) * PAD))


@lru_cache(maxsize=2 * _MAX_CELLS)
def _target_values(kernel: Form, cell: Cell, order: int) -> tuple[Array, Array]:
    with precision(ENTRY_BITS):
        return rounded(sampled(local(kernel, cell)[0], *(nodes_on(span, order)[0] for span in cell)))


@dataclass(order=True)
class _Piece:
    """The integrand is within -`priority` in L^1 of its interpolant on the cell, or of zero if `is_negligible`."""

    priority: float
    serial: int
    cell: Cell = field(compare=False)
    axis: int = field(compare=False)
    is_negligible: bool = field(compare=False)
    target_errors: Sequence[float] = field(compare=False)
    samples: tuple[Array, float] | None = field(default=None, compare=False)


class _Partition:
    """`scales` are times in t and in s that count as equally long, when the shape of a cell is judged."""

    def __init__(
        self,
        kernel: Form,
        response: Response | AdaptedResponse | None,
        unit: float,
        order: int,
        scales: Sequence[float] = (),
    ) -> None:
        self.kernel, self.response, self.unit, self.order = kernel, response, unit, order
        self.scales = scales or (unit, unit)
        self.pieces: list[_Piece] = []
        self.serial, self.radius, self.tail = count(), unit, math.inf
        self.checkpoint, self.earlier_slack = _PATIENCE, math.inf
        with precision(BOUND_BITS):
            weights = legendre_rule(order)[1].astype(float)
        self.weights = np.outer(weights, weights)

    def _add(self, cell: Cell, negligible: float = 0.0, inherited: Sequence[float] = (math.inf, math.inf)) -> float:
        """`inherited` holds the target's polynomial errors on a larger cell, which serve while they are small."""
        size, *errors = self.response.bounds(cell, self.order) if self.response else (0.0, 0.0, 0.0)
        slack = whole = (size + size_on(self.kernel, cell)) * cell.area
        sides = [length(span) / max(scale, span[0] / _FAR) for span, scale in zip(cell, self.scales, strict=True)]
        axis, own = int(sides[1] > sides[0]), list(inherited)
        if negligible < whole < math.inf:
            for i in (0, 1):
                if own[i] > max(sum(errors) / 8, negligible / cell.area / 8):
                    own[i] = approximability(self.kernel, cell, i, self.order).errors[-1]
            errors = [a + b for a, b in zip(errors, own, strict=True)]
            slack = min(whole, 2 * sum(errors) * cell.area)  # Erdos and Turan, as for the proxy.
            if errors[1 - axis] > 2 * errors[axis] and sides[axis] < 64 * sides[1 - axis]:
                axis = 1 - axis
        heapq.heappush(self.pieces, _Piece(-slack, -next(self.serial), cell, axis, slack == whole, own))
        return slack

    def _extend(self) -> None:
        if self.radius > 2**_DOUBLINGS * self.unit and tail_mass(self.kernel, self.radius) == math.inf:
            raise no_tail_bound()
        inner, outer = (0.0, self.radius), (self.radius, 2 * self.radius)
        for cell in (Cell(outer, inner), Cell(inner, outer), Cell(outer, outer)):
            self._add(cell)
        self.radius *= 2
        self.tail = tail_mass(self.kernel, self.radius) + (self.response.tail(self.radius) if self.response else 0)

    @property
    def slack(self) -> float:
        return self.tail - sum(piece.priority for piece in self.pieces)

    def _has_stalled(self, slack: float) -> bool:
        """Whether the target varies too quickly for more cells to help. Slack from a wide model may fall later."""
        if len(self.pieces) < self.checkpoint:
            return False
        # A pole would have been found by now, and named with its place.
        radii = (self.radius * 2**k for k in range(_DOUBLINGS))
        if slack == math.inf and all(tail_mass(self.kernel, radius) == math.inf for radius in radii):
            raise no_tail_bound()
        earlier, self.earlier_slack, self.checkpoint = self.earlier_slack, slack, 2 * self.checkpoint
        own = sum(min(-piece.priority, 2 * sum(piece.target_errors) * piece.cell.area) for piece in self.pieces)
        return earlier < _LEAST_GAIN * slack < 2 * own < math.inf

    def _refine(self, goal: float) -> bool:
        """Until the slack is finite and within the goal. False if that cannot be had."""
        slack = self.slack
        while slack > goal or slack == math.inf:
            worst = self.pieces[0]
            if self.tail > -worst.priority:
                if self.radius > 2**_MOST_DOUBLINGS * self.unit:
                    return False
                self._extend()
                slack = self.slack
                continue
            span = worst.cell[worst.axis]
            is_tiny = length(span) < _SHORTEST * max(self.unit, span[0])
            if is_tiny or len(self.pieces) >= _MAX_CELLS or self._has_stalled(slack):
                if slack == math.inf:
                    raise unbounded(worst.cell) if is_tiny else too_loose(worst.cell)
                return False
            heapq.heappop(self.pieces)
            negligible = goal / _MAX_CELLS if goal < math.inf else 0
            added = sum(self._add(part, negligible, worst.target_errors) for part in worst.cell.split(worst.axis))
            slack = slack + worst.priority + added if -worst.priority < 1e6 * goal < math.inf else self.slack
        return True

    def _samples(self, piece: _Piece) -> tuple[Array, float]:
        """The integrand at the nodes, and the L^1 norm of what rounding adds to its interpolant."""
        if piece.samples is None:
            values, errors = _target_values(self.kernel, piece.cell, self.order)
            if self.response:
                model, model_errors = self.response.values(piece.cell, self.order)
                values = (values - model).astype(float)
                errors = errors + model_errors + 2 * ROUNDOFF * abs(values)
            piece.samples = values, piece.cell.area * math.sqrt((self.weights * errors**2).sum())
        return piece.samples

    def integral(self, rtol: float) -> tuple[float, float]:
        if not self.kernel.parts and not self.response:
            return 0.0, 0.0
        self._add(Cell((0.0, self.unit), (0.0, self.unit)))
        can_refine, drift = self._refine(math.inf), self.response.drift if self.response else 0.0
        while True:
            kept = [piece for piece in self.pieces if not piece.is_negligible]
            values = np.array([self._samples(piece)[0] for piece in kept]).reshape(-1, self.order, self.order)
            areas = np.array([piece.cell.area for piece in kept])
            rounding = drift + sum(self._samples(piece)[1] for piece in kept)
            goal = max(rtol / 6 * float(areas @ (abs(values) * self.weights).sum(axis=(1, 2))), rounding / 2, 1e-130)
            if self.slack <= goal or not can_refine:
                break
            # The estimate is only to be trusted so far while the cells are coarse.
            can_refine = self._refine(max(0.8 * goal, self.slack * (1e-4 if len(self.pieces) < 100 else 1e-9)))
        low, high = absolute_integral(values, areas, rtol / 2)
        return max(0.0, low / PAD - (self.slack + rounding) * PAD), high + self.slack + rounding
