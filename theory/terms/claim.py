"""The claim record."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from .printer import chain
from .relation import Relation

Expectation = Literal["holds", "fails"]


@dataclass(frozen=True)
class Constant:
    """A positive value that the claim says exists. It may depend on `parameters` and on nothing else."""

    name: str
    parameters: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})" if self.parameters else self.name


@dataclass(frozen=True)
class Claim:
    """Every relation of `statement` is defined and true wherever all of `given` are defined and true."""

    statement: tuple[Relation, ...]
    given: tuple[Relation, ...] = ()
    integers: frozenset[str] = frozenset()
    constants: tuple[Constant, ...] = ()
    # Notes. They are no part of what is claimed, and no engine reads them.
    name: str = field(default="", compare=False)
    location: str = field(default="", compare=False)
    expect: Expectation = field(default="holds", compare=False)
    group: str = field(default="", compare=False)
    source: str = field(default="", compare=False)

    @property
    def constant_names(self) -> frozenset[str]:
        return frozenset(constant.name for constant in self.constants)

    @property
    def parameters(self) -> frozenset[str]:
        """The variables on which some constant may depend."""
        return frozenset(name for constant in self.constants for name in constant.parameters)

    @property
    def names(self) -> frozenset[str]:
        """What a fresh variable must avoid."""
        return self.constant_names.union(self.variables)

    @property
    def variables(self) -> tuple[str, ...]:
        """The free symbols other than constants, in alphabetical order."""
        return tuple(sorted(free_names(self.statement + self.given) - self.constant_names))

    @property
    def text(self) -> str:
        return chain(self.statement)


def free_names(relations: Iterable[Relation]) -> set[str]:
    return {name for relation in relations for name in relation.free}
