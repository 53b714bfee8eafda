"""The statements that the kernel can establish."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from ...theory.terms.claim import Claim, Expectation
from ...theory.terms.definedness import Grade
from ...theory.terms.relation import Relation
from ...theory.terms.term import Term


class RejectedError(Exception):
    """A rule does not apply. It says nothing about whether the goal is true."""


def require(condition: object, why: str) -> None:
    if not condition:
        raise RejectedError(why)


@dataclass(frozen=True)
class Regular:
    """`term` is defined; or it is also continuous (relative to its domain) or differentiable in `variable`."""

    term: Term
    grade: Grade = "defined"
    variable: str = ""

    @property
    def free(self) -> frozenset[str]:
        return self.term.free | ({self.variable} if self.variable else set())

    def __repr__(self) -> str:
        return f"{self.term} is {self.grade}" + (f" in {self.variable}" if self.variable else "")


@dataclass(frozen=True)
class Undefined:
    """`term` has no real value: it divides by zero, leaves a function's domain, diverges, or has no derivative."""

    term: Term

    @property
    def free(self) -> frozenset[str]:
        return self.term.free

    def __repr__(self) -> str:
        return f"{self.term} is undefined"


Target = Relation | Regular | Undefined


@dataclass(frozen=True)
class Goal:
    """`target` holds at every point where all of `given` are defined and true and all of `integers` are whole.

    A `Relation` as target is only claimed *where it is defined*. So a rule may pass to a target that is defined in more
    places, but before it relies on a relation, or assumes it, it must also ask for its definedness: see `establish`.
    """

    given: tuple[Relation, ...]
    target: Target
    integers: frozenset[str] = frozenset()

    @cached_property
    def free(self) -> frozenset[str]:
        return self.target.free.union(*(relation.free for relation in self.given))

    @property
    def names(self) -> frozenset[str]:
        """What a fresh variable must avoid."""
        return self.free | self.integers

    @property
    def relation(self) -> Relation:
        if not isinstance(self.target, Relation):
            raise RejectedError("the target is not a relation")
        return self.target

    def showing(self, target: Target) -> "Goal":
        return Goal(self.given, target, self.integers)

    def assuming(self, *relations: Relation) -> "Goal":
        return replace(self, given=tuple(dict.fromkeys((*self.given, *relations))))

    def keeping(self, keep: Callable[[Relation], bool]) -> "Goal":
        return replace(self, given=tuple(filter(keep, self.given)))

    def defined(self, term: Term) -> "Goal":
        return self.showing(Regular(term))

    def establish(self, *relations: Relation) -> list["Goal"]:
        """The goals that make each relation defined and true under these hypotheses."""
        return [goal for relation in relations for goal in (self.defined(relation.gap), self.showing(relation))]

    def __repr__(self) -> str:
        return f"{', '.join(map(str, self.given))} |- {self.target}"


@dataclass(frozen=True)
class Holds:
    """The claim is true, and some point meets its hypotheses."""

    claim: Claim


@dataclass(frozen=True)
class Fails:
    """The claim is false, for all positive values of its constants."""

    claim: Claim


@dataclass(frozen=True)
class Reduced:
    """A statement in words, and the claims that the prose of `argument` starts from. Only those are established."""

    statement: str
    concludes: Expectation
    argument: str
    obligations: tuple[Holds | Fails, ...]


Statement = Goal | Holds | Fails | Reduced


def mentions(name: str, items: Iterable[Term | Relation]) -> bool:
    return any(name in item.free for item in items)
