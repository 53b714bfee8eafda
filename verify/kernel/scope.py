"""The inside of a sum, product or integral, for the rules about them."""

from dataclasses import dataclass
from functools import cached_property

from ...theory.terms.relation import Relation, below
from ...theory.terms.term import MINUS_OO, ONE, OO, Term, call, fresh_name, is_infinite, substitute, sym
from .goal import RANGED, Goal, require
from .limits.at_infinity import limit
from .normal.context import context_of


@dataclass(frozen=True)
class Scope:
    """`part`, with its variable renamed if the goal has one of that name. Rules' parameters use the new name."""

    goal: Goal
    part: Term

    def __post_init__(self) -> None:
        require(self.part.op in RANGED, "this is about sums, products and integrals")

    @cached_property
    def x(self) -> Term:
        return sym(fresh_name(self.part.args[1].name, self.goal.names | self.part.free))

    @cached_property
    def body(self) -> Term:
        return substitute(self.part.args[0], {self.part.args[1].name: self.x})

    @property
    def lower(self) -> Term:
        return self.part.args[2]

    @property
    def upper(self) -> Term:
        return self.part.args[3]

    @property
    def is_integral(self) -> bool:
        return self.part.op == "Integral"

    def at(self, value: Term, term: Term | None = None) -> Term:
        """The body, or another term in the variable, at a value."""
        return substitute(term or self.body, {self.x.name: value})

    def of(self, body: Term, lower: Term | None = None, upper: Term | None = None) -> Term:
        return call(self.part.op, body, self.x, lower or self.lower, upper or self.upper)

    def require_constant(self, *terms: Term) -> None:
        require(not any(self.x.name in term.free for term in terms), f"a constant may not depend on {self.x}")

    def inside(self, closed: tuple[bool, bool] = (False, False)) -> Goal:
        """The variable between the limits. An integral leaves out the ends that are not `closed`."""
        require(self.lower is not OO and self.upper is not MINUS_OO, "the limits are the wrong way round")
        strict = [self.is_integral and not flag for flag in closed]
        bounds = below(self.lower, self.x, strict[0]), below(self.x, self.upper, strict[1])
        finite = (bound for bound in bounds if not any(map(is_infinite, bound.sides)))
        integers = self.goal.integers if self.is_integral else self.goal.integers | {self.x.name}
        return Goal(self.goal.given, self.goal.target, integers).assuming(*finite)

    def limits_are_defined(self) -> list[Goal]:
        return [self.goal.defined(end) for end in self.part.args[2:] if not is_infinite(end) and end.value is None]

    def is_ordered(self, strict: bool = False) -> list[Goal]:
        """What makes `inside` cover the range; if `strict`, the range must not be empty."""
        if any(map(is_infinite, self.part.args[2:])) or not (strict or self.is_integral):
            return self.limits_are_defined()
        lower = self.lower if self.is_integral else call("ceiling", self.lower)
        return self.goal.establish(below(lower, self.upper, strict and self.is_integral))

    def throughout(self, relation: Relation) -> list[Goal]:
        return [*self.is_ordered(), *self.inside().establish(relation)]

    def towards(self, term: Term, end: Term, way: int) -> Term:
        """The term at a point that nears `end` from above (`way` 1) or below (-1) as the variable tends to oo."""
        self.require_constant(end)
        return self.at(-way * self.x if is_infinite(end) else end + way / self.x, term)

    def tail(self, end: Term, way: int) -> Term:
        """The body after the change of variable that moves that end to oo."""
        return self.towards(self.body, end, way) * (ONE if is_infinite(end) else 1 / self.x**2)

    def limit(self, term: Term) -> Term:
        """As the variable tends to oo."""
        return limit(term, self.x.name, context_of(self.goal))
