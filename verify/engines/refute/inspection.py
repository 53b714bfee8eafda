"""What Arb finds at one exact point, with as much precision as that takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from ....numerics.certified.arb import Ball, precision
from ....numerics.certified.balls import ball_program
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval, UndefinedError
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, binders_in, has_binder
from ..toolkit.points.region import Choice, Region, balls_of

# A `tie` is a gap that no precision tried can tell from zero.
Status = Literal["outside", "holds", "tie", "unknown", "violated", "undefined"]
_PRIORITY: tuple[Status, ...] = ("violated", "undefined", "unknown", "tie", "holds")
_TIE_WIDTH = 1e-7
_EVALUATIONS_PER_BINDER = 600
_OPERATIONS_PER_UNIT = 400
_EVALUATIONS_PER_TERM, _MOST_TERMS, _EVALUATIONS_PER_DERIVATIVE = 5, 10_000, 20
_COST_GROWTH, _POINT_WORK = 1.5, 0.1  # The power of the precision by which cost grows, and the least cost.


@dataclass(frozen=True)
class Finding:
    choice: Choice
    status: Status
    link: int = 0  # Which relation of the statement.
    bits: int = 0

    @property
    def is_failure(self) -> bool:
        return self.status in ("violated", "undefined")


def _cost(term: Term, point: Mapping[str, Ball], bits: int) -> float:
    """Roughly, in the prover's units of work."""
    operations = term.size * (1 + (bits / 512) ** _COST_GROWTH)
    for node in binders_in(term) if has_binder(term) else ():
        count = _EVALUATIONS_PER_BINDER * (bits / 64) ** _COST_GROWTH
        if node.op in ("Sum", "Product") and node.free <= point.keys():
            length = ball_program(node.args[3] - node.args[2])(point)[0]
            count = _EVALUATIONS_PER_TERM * min(abs(float(length)) + 1, _MOST_TERMS) if length.is_finite() else count
        operations += node.args[0].size * (count if node.op != "Derivative" else _EVALUATIONS_PER_DERIVATIVE)
    return operations / _OPERATIONS_PER_UNIT


class Inspector:
    def __init__(self, region: Region, statement: tuple[Relation, ...], spend: Callable[[int], None]) -> None:
        self.region, self.statement, self._spend = region, statement, spend
        self.work = 0.0

    def __call__(self, choice: Choice, most_bits: int) -> Finding:
        bits = 64 if has_binder(*(relation.gap for relation in self.statement)) else 128
        while True:
            with precision(bits):
                point = balls_of(choice)
                self._charge(point, bits)
                relations = self.statement if self.region.admits(point) else ()
                statuses: list[Status] = [status_at(relation, point) for relation in relations]
            status: Status = min(statuses, key=_PRIORITY.index) if statuses else "outside"
            finding = Finding(choice, status, self._link(statuses, status), bits)
            if finding.is_failure or status == "holds" or bits >= most_bits:
                return finding
            bits = min(4 * bits, most_bits)

    def _link(self, statuses: list[Status], status: Status) -> int:
        links = [i for i, found in enumerate(statuses) if found == status]
        return min(links, key=lambda i: 0 in self.statement[i].signs, default=0)

    def _charge(self, point: Mapping[str, Ball], bits: int) -> None:
        before = self.work
        self.work += _POINT_WORK + sum(_cost(r.gap, point, bits) for r in (*self.statement, *self.region.given))
        self._spend(int(self.work) - int(before))


def status_at(relation: Relation, point: Mapping[str, Ball]) -> Status:
    gap = Interval.of(ball_program(relation.gap)(point)[0])
    try:
        # Intervals can still tell the sign after an overflow, and can tell what is undefined.
        gap = gap if gap.total else enclose(relation.gap, {name: Interval.of(x) for name, x in point.items()})
    except UndefinedError:
        return "undefined"
    if not gap.signs & relation.signs:
        return "violated"
    if not gap.total:
        return "unknown"
    if gap.signs <= relation.signs:
        return "holds"
    width = gap.hi - gap.lo
    return "tie" if width < _TIE_WIDTH**2 or width < _TIE_WIDTH * abs(_cheaper_side(relation, point)) else "unknown"


def _cheaper_side(relation: Relation, point: Mapping[str, Ball]) -> Ball:
    """Near a tie, either side says how large the two are."""
    return ball_program(min(relation.sides, key=lambda side: (has_binder(side), side.size)))(point)[0]
