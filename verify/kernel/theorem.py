"""Rules, and the one way to make a theorem: apply a rule and prove everything that it asks for."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

from ...numerics.certified.arb import precision
from ...numerics.certified.derivative import NoDerivativeError
from ...numerics.certified.interval import UndefinedError
from ...theory.errors import InputError
from .goal import RejectedError, Statement, require
from .parameters import typed

# Every rule starts at this precision, so that a replay sees what the search saw.
KERNEL_BITS = 128

Reduce = Callable[..., Sequence[Statement]]
RULES: dict[str, "Rule"] = {}


@dataclass(frozen=True)
class Rule:
    """`reduce(goal, **parameters)` returns statements that together imply the goal, or raises `RejectedError`.

    It must be deterministic, and sound for *any* parameters of the annotated types, as certificates can be edited.
    """

    reduce: Reduce
    says: str | Callable[..., str]  # One sentence for a reader: a format string or a function of the parameters.
    method: str  # A word or two for the result's line; empty for bookkeeping.
    trusts: str | Callable[..., str]  # What it relies on beyond Arb and exact arithmetic.

    @property
    def name(self) -> str:
        return self.reduce.__name__

    @cached_property
    def types(self) -> dict[str, Any]:
        """The annotations, starting with the kind of statement that it applies to."""
        return {
            name: kind for name, kind in get_type_hints(self.reduce, include_extras=True).items() if name != "return"
        }

    def __call__(self, goal: Statement, /, **parameters: Any) -> "Step":
        require(isinstance(goal, next(iter(self.types.values()))), f"{self.name} does not apply to such a statement")
        try:
            parameters = {name: typed(value, self.types[name]) for name, value in parameters.items()}
            with precision(KERNEL_BITS):
                return Step(goal, self, parameters, tuple(self.reduce(goal, **parameters)))
        except (InputError, NoDerivativeError, UndefinedError) as error:
            raise RejectedError(str(error)) from None


def rule(
    says: str | Callable[..., str] = "", method: str = "", trusts: str | Callable[..., str] = ""
) -> Callable[[Reduce], Rule]:
    def register(reduce: Reduce) -> Rule:
        assert reduce.__name__ not in RULES
        RULES[reduce.__name__] = Rule(reduce, says, method, trusts)
        return RULES[reduce.__name__]

    return register


@dataclass(frozen=True, eq=False)
class Step:
    """A rule applied to a goal. Only `Rule.__call__` makes one."""

    goal: Statement
    rule: Rule
    parameters: Mapping[str, Any]
    subgoals: tuple[Statement, ...]


def worded(template: str | Callable[..., str], parameters: Mapping[str, Any]) -> str:
    return template.format(**parameters) if isinstance(template, str) else template(**parameters)


@dataclass(frozen=True, eq=False)
class Theorem:
    step: Step
    premises: tuple["Theorem", ...] = ()

    def __post_init__(self) -> None:
        proved = tuple(premise.goal for premise in self.premises)
        require(proved == self.step.subgoals, f"{self.step.rule.name} asks for other premises")

    @property
    def goal(self) -> Statement:
        return self.step.goal

    def walk(self, stop_at: Container["Theorem"] = ()) -> Iterator["Theorem"]:
        """This theorem and, once each, all that it rests on."""
        seen: set[Theorem] = {self}
        pending: list[Theorem] = [self]
        while pending:
            theorem = pending.pop()
            yield theorem
            premises = () if theorem in stop_at else theorem.premises
            fresh = [premise for premise in dict.fromkeys(premises) if premise not in seen]
            seen.update(fresh)
            pending += reversed(fresh)

    @property
    def trusted(self) -> tuple[str, ...]:
        found = (worded(theorem.step.rule.trusts, theorem.step.parameters) for theorem in self.walk())
        return tuple(filter(None, dict.fromkeys(found)))
