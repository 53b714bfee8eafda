"""Where a batched torch function is largest on a box: random screening, then projected gradient ascent."""

import math
import time
from collections.abc import Callable, Sequence

import torch

from .draws import uniform_rows

# Rows in one call. They bound the memory, whatever the count; a CPU is also fastest on batches that stay in its cache.
_CHUNK = {"cpu": 1024, "cuda": 16384}
_CLIMBERS_EACH, _STEPS, _STEP_SIZE = 4, 25, 0.04

Score = Callable[[torch.Tensor], torch.Tensor]


def scores(score: Score, points: torch.Tensor) -> torch.Tensor:
    """Each row's score, with minus infinity where it has none."""
    with torch.no_grad():
        values = torch.cat([score(chunk) for chunk in points.split(_CHUNK[points.device.type])])
    return values.nan_to_num(nan=-torch.inf, posinf=-torch.inf, neginf=-torch.inf)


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


def worst_points(
    score: Score,
    lower: Sequence[float],
    upper: Sequence[float],
    count: int,
    keep: int,
    seed: int,
    device: torch.device,
    seconds: float = math.inf,
) -> list[tuple[float, list[float]]]:
    """The `keep` highest scores found from `count` random points, highest first, each with its point.

    The draws do not depend on `device`. Raises `TimeoutError` if the points are not all screened in `seconds`.
    """
    deadline = time.monotonic() + seconds
    low, high = (torch.tensor(ends, dtype=torch.float64, device=device) for ends in (lower, upper))

    def on_cube(unit: torch.Tensor) -> torch.Tensor:
        return score(low + (high - low) * unit)

    leaders, records = low.new_empty(0, len(low)), low.new_empty(0)
    for start in range(0, count, _CHUNK[device.type]):
        if time.monotonic() > deadline:
            raise TimeoutError
        drawn = uniform_rows(seed, range(start, min(start + _CHUNK[device.type], count)), len(low), device)
        values = torch.cat([records, scores(on_cube, drawn)])
        records, places = values.topk(min(_CLIMBERS_EACH * keep, len(values)))
        leaders = torch.cat([leaders, drawn])[places]
    climbed = _climb(on_cube, leaders)
    records, places = scores(on_cube, climbed).topk(min(keep, len(climbed)))
    found = zip(records.tolist(), (low + (high - low) * climbed[places]).tolist(), strict=True)
    return [(value, point) for value, point in found if math.isfinite(value)]
