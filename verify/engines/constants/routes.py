"""Routes: for each variable a frame, and how its distance from the anchor moves as a whole number t grows."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product

from ....theory.terms.claim import Claim
from ....theory.terms.relation import below
from ....theory.terms.term import ONE, PI, ZERO, Term, call, fresh_name, num, substitute, subterms, sym
from ...kernel.normal.context import context_for
from ...kernel.normal.polynomial import collected, polynomial_term
from ...kernel.normal.signs import NEGATIVE
from ..toolkit.variable_bounds import linear_root
from .frames import Frame, FramedAxis
from .landscape import Landscape, Peak, Place
from .roles import positivity


@dataclass(frozen=True)
class Pace:
    """The size `factor * t^power * log(t)^logs * exp(t)^exps`."""

    power: int = 0
    logs: int = 0
    exps: int = 0
    factor: Fraction = Fraction(1)

    @property
    def trend(self) -> int:
        """1 if it grows, -1 if it shrinks, 0 if it stays put."""
        first = self.exps or self.power or self.logs
        return (first > 0) - (first < 0)

    def level(self, log_t: float) -> float:
        """A stand-in for the logarithm of the size, which keeps exp(t) within reach."""
        change = self.power * log_t + self.logs * math.log(log_t) + self.exps * 4 * log_t**2
        return math.log(self.factor) + change if self.factor else -math.inf

    def term(self, t: Term) -> Term:
        return num(self.factor) * t**self.power * call("log", t) ** self.logs * call("exp", t) ** self.exps


Move = tuple[Frame, Pace]
Route = tuple[Move, ...]
Options = Sequence[list[tuple[int, Move]]]  # For each variable its moves, each with a cost, the cheapest first.

_STILL = [Pace(factor=Fraction(x)) for x in ("0", "1", "1/2", "2", "4", "1/10", "20")]
# The simplest first.
_PACES = [
    *(Pace(1), _STILL[0], _STILL[1], Pace(-1), _STILL[2], Pace(2), Pace(-2), _STILL[3], Pace(exps=1)),
    *(Pace(exps=-1), Pace(logs=1), Pace(logs=-1), Pace(1, logs=1), Pace(3), Pace(-3), *_STILL[4:]),
]
_DENOMINATORS = (1, 2, 3, 4, 5, 6, 8, 12)
_LOG_T, _LEAST_LOG_T, _HIGHEST_STILL_LEVEL = 7.0, 2.2, 30


def moves(axis: FramedAxis, held: bool = False) -> list[tuple[int, Move]]:
    """A variable that a constant depends on is `held` still."""

    def is_possible(frame: Frame, pace: Pace) -> bool:
        shrinks, grows = (pace.trend, pace.factor) < (0, 1), (pace.trend, pace.factor) > (0, 1)
        if frame.unit is ZERO:
            return not pace.factor
        too_fine = axis.whole and shrinks and pace.factor and not frame.unit.free
        return not (held and pace.trend) and not (frame.is_short and grows) and not too_fine

    found = (
        (min(i, 3) + (j + 1) // 2, (frame, pace))
        for i, frame in enumerate(axis.frames)
        for j, pace in enumerate(_PACES)
        if is_possible(frame, pace) and (pace.factor or frame.anchor not in (f.anchor for f in axis.frames[:i]))
    )
    return sorted(found, key=lambda move: move[0])


def cheapest_first(options: Options) -> Iterator[Route]:
    pending = [(0, (0,) * len(options), 0)] if all(options) else []
    while pending:
        _, picks, last = heapq.heappop(pending)
        yield tuple(own[i][1] for own, i in zip(options, picks, strict=True))
        for k in range(last, len(options)):
            if picks[k] + 1 < len(options[k]):
                later = (*picks[:k], picks[k] + 1, *picks[k + 1 :])
                heapq.heappush(pending, (sum(own[i][0] for own, i in zip(options, later, strict=True)), later, k))


def periodic(axis: FramedAxis, terms: Sequence[Term]) -> list[tuple[int, Move]]:
    """Progressions on which an oscillation in the variable stands still."""
    found: list[Frame] = []
    for node in (node for node in subterms(*terms) if axis.name in node.free and node.args):
        if axis.whole and (node.op == "floor" or (node.op == "pow" and node.args[0].value == -1)):
            found += [Frame(ZERO, num(2)), Frame(ONE, num(2))]
        elif (
            node.op in ("sin", "cos", "besselj") and not axis.whole and (line := linear_root(node.args[-1], axis.name))
        ):
            phases = (line[1] + eighths * PI / (4 * line[0]) for eighths in (0, 2, 4, 6, 1, 3))
            found += (
                Frame(phase, 2 * PI / call("abs", line[0])) for phase in phases if line[0].free | line[1].free == set()
            )
    return [(1, (frame, Pace(1))) for frame in dict.fromkeys(found)]


def towards(peak: Peak, precise: bool = False) -> Iterator[Route]:
    """Powers of t in about the proportions of the peak's levels. What stays put has a round or a precise size."""
    for denominator in _DENOMINATORS if peak.remoteness else ():
        powers = [
            round(level / peak.remoteness * denominator) if level > -math.inf else 0 for _, level in peak.position
        ]
        options = []
        for (frame, level), power in zip(peak.position, powers, strict=True):
            size = Fraction(math.exp(min(level, _HIGHEST_STILL_LEVEL))).limit_denominator(10**6)
            still = Pace(factor=size) if precise else min(_STILL, key=lambda pace: abs(pace.factor - size))
            slow = [still, Pace(logs=1 if level > 0 else -1)] if 2 < abs(level) < math.inf else [still]
            options.append([(frame, pace) for pace in ([Pace(power // math.gcd(*powers))] if power else slow)])
        yield from islice(product(*options), 4)


def height_along(landscape: Landscape, route: Route, stretch: float) -> float | None:
    """The height at a point of the route: moderately far out for `stretch` 1, and twice as far for 2."""
    steepest = max((pace.level(2) - pace.level(1) for _, pace in route if pace.factor), key=abs, default=0)
    log_t = min(_LOG_T, max(_LEAST_LOG_T, landscape.farthest / 2 / max(1, abs(steepest))))
    return landscape(tuple(Place(frame, pace.level(stretch * log_t)) for frame, pace in route))


class Tracer:
    """Turns routes into exact paths."""

    def __init__(self, claim: Claim) -> None:
        names = claim.names
        self.t = sym(next((name for name in "ntk" if name not in names), None) or fresh_name("n", names))
        self.context = context_for((below(ONE, self.t), *positivity(claim)), self.t.free)

    def tidy(self, term: Term) -> Term:
        """Factored or multiplied out, whichever is shorter."""
        normal = self.context.normal
        expanded = polynomial_term(collected(normal.expanded(normal.form(term))))
        return min(expanded, normal.simplified(term), key=lambda written: written.size)

    def path(self, axes: Sequence[FramedAxis], route: Route) -> dict[str, Term]:
        path: dict[str, Term] = {}
        for axis, (frame, pace) in zip(axes, route, strict=True):
            value = self.tidy(substitute(frame.anchor + frame.unit * pace.term(self.t), path))
            if axis.whole and not self.context.is_integer(value):
                downwards = self.context.signs(substitute(frame.unit, path)) == NEGATIVE
                rounded = call("floor" if downwards else "ceiling", value)
                value = rounded if value.free else self.tidy(rounded)
            path[axis.name] = value
        return dict(sorted(path.items()))
