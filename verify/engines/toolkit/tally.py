"""A record of the points that a search has tried."""

from dataclasses import dataclass, field

import numpy as np

from ....numerics.certified.array import Array

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Tally:
    """The admissible points at which the statement was evaluated and held."""

    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    # The least gap: relative to the two sides, or, where they differ in sign, 1000 plus its log.
    margin: float = np.inf
    tightest: dict[str, float] = field(default_factory=dict)
    link: int = 0
    _fingerprints: list[Array] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self._fingerprints)

    @property
    def count(self) -> int:
        """Each point counts once, however often it was drawn."""
        return len(np.unique(np.concatenate([np.zeros(0, np.uint64), *self._fingerprints])))

    def add(self, names: list[str], x: Array, margins: Array) -> None:
        """`margins` has a row for each relation and, like `x`, a column for each point."""
        if not margins.size:
            return
        for name, row in zip(names, x, strict=True):
            lo, hi = self.ranges.get(name, (np.inf, -np.inf))
            self.ranges[name] = min(lo, float(row.min())), max(hi, float(row.max()))
        link, column = np.unravel_index(np.argmin(margins), margins.shape)
        if margins[link, column] < self.margin or not self:
            self.margin, self.link = float(margins[link, column]), int(link)
            self.tightest = dict(zip(names, map(float, x[:, column] + 0.0), strict=True))
        fingerprint = np.zeros(margins.shape[1], np.uint64)
        for row in np.ascontiguousarray(x + 0.0).view(np.uint64) if len(x) else ():
            fingerprint = (fingerprint ^ row ^ (row >> 32)) * _MIXER
        self._fingerprints.append(fingerprint)
