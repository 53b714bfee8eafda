"""A statement on batches of floats: scores for the optimiser, points worth a closer look, and a record of what held."""

import numpy as np

from ....numerics.certified.array import Array
from ....numerics.search.noisy import Noisy, noisy_function
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, call, is_infinite, signed_terms, subterms
from ..toolkit.points.random_draws import awkwardness
from ..toolkit.points.region import Batch, Region, margin
from ..toolkit.tally import Tally

_MAX_LURES = 5
_MAX_SUSPECTS = 4
ROWS_PER_LINK = 3
_SAME_SIGN, _OTHER_SIGN = 0.999, 1000  # See `Tally.margin`.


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

    def __init__(self, region: Region, statement: tuple[Relation, ...], tally: Tally) -> None:
        self.region, self.statement, self.tally = region, statement, tally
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
            margins.append(np.where(high / sides < _SAME_SIGN, high / sides, _OTHER_SIGN + np.log(high)))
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
        self.tally.add(self.region.names, batch.x[:, inside & clear], margins[:, inside & clear])


def _slack(relation: Relation, gap: Noisy) -> tuple[Array, Array]:
    """The limits between which the margin lies."""
    value = margin(relation, gap.value)
    return value - gap.error, value + gap.error
