"""A statement on batches of floats: scores for the optimiser, points worth a closer look, and a record of what held."""

from dataclasses import dataclass, field

import numpy as np

from ....numerics.certified.array import Array
from ....numerics.search.noisy import Noisy, noisy_function
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, call, is_infinite, signed_terms, subterms
from .region import Batch, Region, margin
from .sampling import awkwardness

_MAX_LURES = 5
_MAX_SUSPECTS = 4
ROWS_PER_LINK = 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class Evidence:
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


def _lures(statement: tuple[Relation, ...]) -> list[Term]:
    """Terms that are least at a needle, at a pole or outside a domain, where the gap itself may give no hint."""
    found = []
    for node in subterms(*(relation.gap for relation in statement)):
        if node.op in ("exp", "log", "sqrt", "div") and node.args[-1].free and node.args[-1].size > 4:
            inner = node.args[-1]
            found.append(-inner if node.op == "exp" else call("abs", inner) if node.op == "div" else inner)
    return list(dict.fromkeys(found))[:_MAX_LURES]


class Survey:
    """An `optimise.Objective` that takes notes."""

    def __init__(self, region: Region, statement: tuple[Relation, ...], evidence: Evidence) -> None:
        self.region, self.statement, self.evidence = region, statement, evidence
        self._lures = _lures(statement)
        self._terms = list(self._lures)
        for relation in statement:
            self._terms += [relation.gap, *relation.sides, *signed_terms(relation.gap)]
        self.suspects: list[Batch] = []  # Where floats show a violation.
        self.unclear: list[Batch] = []  # Where floats cancel, overflow or have no value.

    @np.errstate(all="ignore")
    def __call__(self, batch: Batch) -> Array:
        """For each relation the gap: absolute, relative to the sides, and relative to their terms. Then the lures."""
        values = dict(zip(self._terms, noisy_function(*self._terms)(self.region.values(batch)), strict=True))
        zero = np.zeros(len(batch))
        rows, lows, highs, margins = [], [], [], []
        for relation in self.statement:
            low, high = _slack(relation, values[relation.gap])
            sides = sum((abs(values[side].value) for side in relation.sides if not is_infinite(side)), zero)
            terms = sum((abs(values[part].value) for part in signed_terms(relation.gap)), zero)
            rows += [high + zero, high / sides, high / terms]
            lows.append(low + zero)
            highs.append(high + zero)
            margins.append(np.where(high / sides < 0.999, high / sides, 1000 + np.log(high)))
        inside = self.region.shortfall(batch) == 0
        self._note(batch, inside, np.array(lows), np.array(highs), np.array(margins))
        return np.array(rows + [values[lure].value + zero for lure in self._lures])

    def simplicity(self, batch: Batch) -> Array:
        """Another objective, which is least at the simplest violation."""
        gaps = self(batch)[: ROWS_PER_LINK * len(self.statement) : ROWS_PER_LINK]
        return np.where((gaps < 0).any(axis=0), awkwardness(batch), np.inf)

    def _note(self, batch: Batch, inside: Array, lows: Array, highs: Array, margins: Array) -> None:
        violated = inside & (highs < 0).any(axis=0)
        clear = (lows > 0).all(axis=0)
        if violated.any():
            order = np.argsort(awkwardness(batch[violated]), kind="stable")
            self.suspects.append(batch[violated][order[:_MAX_SUSPECTS]])
        self.unclear.append(batch[inside & ~violated & ~clear])
        self.evidence.add(self.region.names, batch.x[:, inside & clear], margins[:, inside & clear])


def _slack(relation: Relation, gap: Noisy) -> tuple[Array, Array]:
    """The limits between which the margin lies."""
    value = margin(relation, gap.value)
    return value - gap.error, value + gap.error
