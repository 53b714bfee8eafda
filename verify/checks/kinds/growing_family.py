"""A family of instances that grows with one size, to show whether a theorem's rate is attained."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, SupportsFloat

from ....theory.errors import InputError
from ...records.sampling import FittedExponent
from .measurement import Measurement


@dataclass(frozen=True)
class Growth:
    """`instance(size)` is certified for each size, and the exponent of its left side is reported beside `stated`."""

    family: str  # In words.
    variable: str
    sizes: Sequence[int]
    instance: Callable[[int], Any]
    stated: SupportsFloat  # Negative for a rate of decay.
    _: KW_ONLY
    per: str = ""  # A quantity of the `Bound` to divide by, such as a norm that changes along the family.

    def __post_init__(self) -> None:
        if len(set(self.sizes)) < 2 or min(self.sizes) <= 0:
            raise InputError(f"to fit an exponent, {self.family} needs at least two positive sizes")

    def fit(self, measurements: Sequence[Measurement]) -> FittedExponent | None:
        """From one measurement for each size. None unless every value is certainly positive."""
        if self.per and any(self.per not in m.quantities for m in measurements):
            raise InputError(f"nothing was measured for {self.per} on {self.family}")
        values = [m.value / m.quantities[self.per] if self.per else m.value for m in measurements]
        if not all(value.is_bounded and value.lo > 0 for value in values):
            return None
        logs = [float((value.lo.log() + value.hi.log()) / 2) for value in values]
        slope = statistics.linear_regression([*map(math.log, self.sizes)], logs).slope
        return FittedExponent(self.family, self.variable, tuple(self.sizes), slope, float(self.stated))
