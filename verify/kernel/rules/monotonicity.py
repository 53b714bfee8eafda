"""Rules that move along one variable, by the mean value theorem."""

from dataclasses import dataclass
from typing import Literal

from ....numerics.certified.derivative import derivative
from ....numerics.certified.interval import REALS, Interval
from ....numerics.certified.taylor import taylor_coefficients
from ....theory.terms.relation import Relation, below, equal, positive
from ....theory.terms.term import MINUS_OO, OO, ZERO, Term, fresh_name, is_infinite, substitute, sym
from ..goal import Goal, Regular, require
from ..limits.at_infinity import TRUSTS, limit
from ..normal.context import context_of
from ..theorem import rule

# How a segment ends: "open" leaves the end out; "closed" takes it in; "touching" keeps the variable off it, yet the
# gap extends continuously to it.
End = tuple[Term, Literal["open", "closed", "touching"]]


@dataclass(frozen=True)
class Segment:
    """The line through a point of the goal on which one variable runs between two ends and the others stay put."""

    goal: Goal
    variable: str
    lower: End
    upper: End
    facts: tuple[Relation, ...]  # Consequences of the hypotheses, about the other variables.

    def __post_init__(self) -> None:
        fixed = (self.lower[0], self.upper[0], *self.facts)
        require(not any(self.variable in part.free for part in fixed), "the segment must not move with its variable")
        require(self.lower[0] is not OO and self.upper[0] is not MINUS_OO, "the segment is empty")
        require(all(kind == "open" for end, kind in (self.lower, self.upper) if is_infinite(end)), "oo is no number")

    @property
    def gap(self) -> Term:
        return self.goal.relation.gap

    @property
    def outside(self) -> Goal:
        given = [fact for fact in self.goal.given if self.variable not in fact.free]
        return Goal(tuple(dict.fromkeys((*given, *self.facts))), self.goal.target, self.goal.integers - {self.variable})

    def bounds(self, *included: str) -> list[Relation]:
        x, (low, low_kind), (high, high_kind) = sym(self.variable), self.lower, self.upper
        both = below(low, x, strict=low_kind not in included), below(x, high, strict=high_kind not in included)
        return [bound for bound in both if not any(map(is_infinite, bound.sides))]

    @property
    def inside(self) -> Goal:
        return self.outside.assuming(*self.bounds())

    def is_smooth(self) -> list[Goal]:
        """The point lies on the segment, where the gap is continuous, and differentiable between the ends."""
        goals = self.goal.establish(
            *(fact for fact in (*self.bounds("closed"), *self.facts) if fact not in self.goal.given)
        )
        goals.append(self.inside.showing(Regular(self.gap, "differentiable", self.variable)))
        if {self.lower[1], self.upper[1]} != {"open"}:
            closure = self.outside.assuming(*self.bounds("closed", "touching"))
            goals.append(closure.showing(Regular(self.gap, "continuous", self.variable)))
        return goals

    def at_end(self, way: int, op: str) -> list[Goal]:
        """The gap's value or limit at the lower (`way` 1) or upper (-1) end compares with zero as `op` says."""
        end, kind = self.lower if way == 1 else self.upper
        if kind != "open":
            return [self.outside.showing(Relation(substitute(self.gap, {self.variable: end}), op, ZERO))]
        value = self.limit(way)
        return [] if value is OO and op != "==" else self.outside.establish(Relation(value, op, ZERO))

    def limit(self, way: int) -> Term:
        end = (self.lower if way == 1 else self.upper)[0]
        t = sym(fresh_name("t", self.goal.names | self.outside.names | self.lower[0].free | self.upper[0].free))
        approach = -way * t if is_infinite(end) else end + way / t
        return limit(substitute(self.gap, {self.variable: approach}), t.name, context_of(self.outside))


def _if_open(*ends: End) -> str:
    return TRUSTS if any(kind == "open" for _, kind in ends) else ""


@rule(method="monotonicity", trusts=lambda lower, upper, way, **_: _if_open(lower if way == 1 else upper))
def monotone(
    goal: Goal, variable: str, lower: End, upper: End, facts: tuple[Relation, ...], way: Literal[1, -1], strict: bool
) -> list[Goal]:
    """The gap grows away from the lower (`way` 1) or upper (-1) end; strictly, if `strict`. An identity's is flat."""
    segment, op = Segment(goal, variable, lower, upper, facts), goal.relation.op
    require(op != "!=", "monotonicity proves inequalities and identities")
    slope = derivative(segment.gap, variable)
    if op == "==":
        return [*segment.is_smooth(), *segment.at_end(way, op), segment.inside.showing(equal(slope, ZERO))]
    require(not strict or (lower if way == 1 else upper)[1] != "closed", "at the end itself nothing has grown yet")
    start = segment.at_end(way, ">" if goal.relation.is_strict and not strict else ">=")
    return [*segment.is_smooth(), *start, segment.inside.showing(positive(slope if way == 1 else -slope, strict))]


@rule(method="concavity", trusts=lambda lower, upper, **_: _if_open(lower, upper))
def rises_then_falls(
    goal: Goal,
    variable: str,
    lower: End,
    upper: End,
    facts: tuple[Relation, ...],
    slope: Term,
    weight: Term,
    strict: bool,
) -> list[Goal]:
    """The gap's derivative is a positive `weight` times a decreasing `slope`; strictly decreasing, if `strict`."""
    segment = Segment(goal, variable, lower, upper, facts)
    require(goal.relation.is_inequality, "this proves inequalities")
    require(not strict or "closed" not in (lower[1], upper[1]), "at the ends themselves nothing has risen yet")
    inside, op = segment.inside, ">" if goal.relation.is_strict and not strict else ">="
    return [
        *segment.is_smooth(),
        *segment.at_end(1, op),
        *segment.at_end(-1, op),
        *inside.establish(positive(weight), equal(derivative(segment.gap, variable), weight * slope)),
        inside.showing(Regular(slope, "differentiable", variable)),
        inside.showing(positive(-derivative(slope, variable), strict)),
    ]


_TAYLOR_TERMS, _MAX_ORDER = 12, 100


def taylor_sign(term: Term, variable: str, centre: Interval, box: dict[str, Interval], order: int) -> int:
    """The sign on the box of term/(variable - centre)^order, if lower coefficients vanish; 0 if that is unclear."""
    others = {name: box.get(name, REALS).ball for name in term.free}
    span, length = box.get(variable, REALS).hull(centre), order + _TAYLOR_TERMS
    known = taylor_coefficients(term, {**others, variable: [centre.ball, 1]}, length)[order:]
    remainder = taylor_coefficients(term, {**others, variable: [span.ball, 1]}, length + 1)[-1]
    quotient, offset = Interval.of(remainder), span - centre
    for coefficient in reversed(known):
        quotient = quotient * offset + Interval.of(coefficient)
    return min(quotient.signs) if quotient.total and 0 not in quotient.signs else 0


@rule(
    "Expand at {variable} = {centre}: the first {order} terms vanish, and the next outweighs the rest.",
    "Taylor",
    TRUSTS,
)
def taylor(goal: Goal, variable: str, centre: Term, order: int) -> list[Goal]:
    """Taylor's theorem with Lagrange's remainder. An analytic function that is o(h^(k-1)) has k zero coefficients."""
    require(goal.relation.is_inequality and not centre.free and 0 < order <= _MAX_ORDER, "this needs a constant centre")
    gap, context = goal.relation.gap, context_of(goal)
    place = context.range(centre)
    sign = taylor_sign(gap, variable, place, context.box, order) if place.total else 0
    require(sign, "the expansion has no certain sign")
    outside = Goal(goal.given, goal.target, goal.integers - {variable}).keeping(lambda fact: variable not in fact.free)
    t = sym(fresh_name("t", goal.names))
    scaled = substitute(gap, {variable: centre + 1 / t}) * t ** (order - 1)
    vanishing = equal(limit(scaled, t.name, context_of(outside)), ZERO)
    leading = positive(sign * (sym(variable) - centre) ** order, goal.relation.is_strict)
    return [*outside.establish(vanishing), goal.showing(leading)]
