"""Searching a sampled theorem's targets in torch, for the few that are worth certifying."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ....theory.errors import InputError
from ...records.sampling import Screened
from ...records.settings import Settings

# What `--effort thorough` multiplies the number of screened targets by.
_THOROUGH = {"cpu": 10, "cuda": 100}


@dataclass(frozen=True)
class Screen:
    """A family of instances with real parameters in a box, on which torch can estimate value/bound in batches."""

    lower: Sequence[float]
    upper: Sequence[float]
    ratio: Callable[[Any], Any]  # From a float64 tensor with one row for each instance to their ratios, or NaN.
    instance: Callable[[Sequence[float]], Any]  # From one row to an instance that meets the theorem's hypotheses.
    _: KW_ONLY
    share: float = 1  # Of the targets, in proportion to the shares of the check's other screens.
    keep: int = 3  # How many of the worst are certified.

    def __post_init__(self) -> None:
        widths = [high - low for low, high in zip(*self.ends, strict=False)]
        if not (0 < len(self.lower) == len(self.upper) and all(0 <= width < math.inf for width in widths)):
            raise InputError("a Screen needs a lower and an upper end for each parameter, finite and in that order")
        if self.share <= 0 or self.keep < 1:
            raise InputError("a Screen needs a positive share, and must keep at least one instance")

    @property
    def ends(self) -> tuple[list[float], list[float]]:
        return [*map(float, self.lower)], [*map(float, self.upper)]


def worst_instances(
    screens: Sequence[Screen], count: int, settings: Settings, deadline: float
) -> tuple[list[Any], Screened | None]:
    """The instances with the largest estimated ratios, and an account, or None if some screen gave no ratio at all.

    Raises `TimeoutError` at the deadline.
    """
    from ....numerics.search.device_owner import device_kind
    from ....numerics.search.screening import Box, worst_points

    if settings.effort == "thorough":
        count *= _THOROUGH[device_kind(settings.device)]
    whole = sum(screen.share for screen in screens)
    instances, ratios, places, total = [], [], set(), 0
    for screen in screens:
        box, part = Box(screen.ratio, *screen.ends), math.ceil(count * screen.share / whole)
        found, place = worst_points(box, part, screen.keep, settings.seed, settings.device, deadline)
        if not found:
            return instances, None
        instances += [screen.instance(point) for _, point in found]
        ratios.append(found[0][0])
        places.add(place)
        total += part
    return instances, Screened(total, " and ".join(sorted(places)), max(ratios))
