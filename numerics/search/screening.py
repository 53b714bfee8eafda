"""Where a batched torch function is largest on a box: random screening, then projected gradient ascent."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .device import working_size
from .device_owner import on_device
from .draws import uniform_rows

Score = Callable[[torch.Tensor], torch.Tensor]

_CACHED_NUMBERS = 2**18
_PROBE_ROWS = 13  # A prime, which the size of a constant is seldom a multiple of.
_CLIMBERS_EACH, _STEPS, _STEP_SIZE = 4, 25, 0.04


class _Largest(TorchFunctionMode):
    """Notes the largest tensor that is computed with a share for each row, in float64 numbers."""

    size = 0

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        value = func(*args, **(kwargs or {}))
        if isinstance(value, torch.Tensor) and (size := value.untyped_storage().nbytes()) % _PROBE_ROWS == 0:
            self.size = max(self.size, size // 8)
        return value


def batch_rows(score: Score, rows: torch.Tensor) -> int:
    """How many rows like these can be scored at once."""
    probe = rows[:1].repeat(_PROBE_ROWS, 1)
    with torch.no_grad(), _Largest() as seen:
        score(probe)
    return max(1, working_size(rows.device, _CACHED_NUMBERS) * _PROBE_ROWS // max(seen.size, probe.numel()))


def scores(score: Score, points: torch.Tensor) -> torch.Tensor:
    """Each row's score, with minus infinity where it has none."""
    with torch.no_grad():
        return score(points).nan_to_num(nan=-torch.inf, posinf=-torch.inf, neginf=-torch.inf)


@dataclass(frozen=True)
class Box:
    """A score on a box, as a function on the unit cube."""

    score: Score
    lower: Sequence[float]
    upper: Sequence[float]

    def placed(self, device: torch.device) -> tuple[Callable[[torch.Tensor], torch.Tensor], Score]:
        """The map from the cube to the box, and the score after it."""
        low, high = (torch.tensor(ends, dtype=torch.float64, device=device) for ends in (self.lower, self.upper))
        stretch = partial(torch.lerp, low, high)
        return stretch, lambda unit: self.score(stretch(unit))


def leaders(
    box: Box, count: int, keep: int, seed: int, deadline: float, device: torch.device
) -> tuple[list[list[float]], str]:
    """The `keep` best of `count` random points of the unit cube, and where they were scored."""
    _, score = box.placed(device)
    best = uniform_rows(seed, range(1), len(box.lower), device)
    step, best, records = batch_rows(score, best), best[:0], best.new_empty(0)
    for start in range(0, count, step):
        if time.monotonic() > deadline:
            raise TimeoutError
        drawn = uniform_rows(seed, range(start, min(start + step, count)), len(box.lower), device)
        values = torch.cat([records, scores(score, drawn)])
        records, places = values.topk(min(keep, len(values)))
        best = torch.cat([best, drawn])[places]
    return best.tolist(), device.type


def _climb(score: Score, start: torch.Tensor) -> torch.Tensor:
    """The best point that each row meets while it ascends within the unit cube."""
    point, best, record = start, start, torch.full_like(start[:, 0], -torch.inf)
    for step in range(_STEPS + 1):
        point = point.detach().requires_grad_()
        value = score(point)
        better = value.isfinite() & (value > record)
        best, record = torch.where(better[:, None], point.detach(), best), torch.where(better, value.detach(), record)
        if not value.requires_grad:
            break
        (slope,) = torch.autograd.grad(value.sum(), point)
        # Only the signs are used, as the parameters' scales differ widely.
        point = (point + _STEP_SIZE * (1 - step / _STEPS) * slope.nan_to_num().sign()).clamp(0, 1)
    return best


@torch.enable_grad()
def _summits(box: Box, starts: list[list[float]], keep: int, device: torch.device) -> list[tuple[float, list[float]]]:
    stretch, score = box.placed(device)
    climbed = _climb(score, torch.tensor(starts, dtype=torch.float64, device=device))
    records, places = scores(score, climbed).topk(min(keep, len(climbed)))
    found = zip(records.tolist(), stretch(climbed[places]).tolist(), strict=True)
    return [(value, point) for value, point in found if math.isfinite(value)]


def worst_points(
    box: Box, count: int, keep: int, seed: int, choice: str, deadline: float = math.inf
) -> tuple[list[tuple[float, list[float]]], str]:
    """The `keep` highest scores found from `count` random points, each with its point; and where they were screened.

    The draws do not depend on the device. Raises `TimeoutError` if the screening passes the deadline.
    """
    starts, place = on_device(partial(leaders, box, count, _CLIMBERS_EACH * keep, seed, deadline), choice)
    # A dozen rows take longer to send to a GPU, one operation at a time, than to compute here.
    return on_device(partial(_summits, box, starts, keep), "cpu"), place
