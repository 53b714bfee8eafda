"""The claim records."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import groupby
from typing import Literal

from .outline import Move
from .printer import chain, formula, joined
from .propositions import FALSE, conjunction
from .relation import Relation
from .sort import INTEGER, REAL, SHARED_SIZE, IllFormedError
from .term import Term, all_subterms, counting_names, fresh_name, substitute, symbols_of

Expectation = Literal["holds", "fails"]
_CONSTANT_NAMES = ("E", "e", "pi", "Id", "Ones")


@dataclass(frozen=True)
class Constant:
    """A positive value that the claim says exists. It may depend on `parameters` and on nothing else."""

    name: str
    parameters: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})" if self.parameters else self.name


@dataclass(frozen=True)
class Notes:
    """They are no part of what is claimed."""

    _: KW_ONLY
    name: str = field(default="", compare=False)
    location: str = field(default="", compare=False)
    expect: Expectation = field(default="holds", compare=False)
    group: str = field(default="", compare=False)
    source: str = field(default="", compare=False)
    by: str = field(default="", compare=False)  # Where it is cited from, unless it is proved or refuted.


@dataclass(frozen=True, eq=False)
class Use:
    """A lemma that an author names, with values for some of its symbols."""

    name: str
    values: tuple[tuple[str, Term], ...] = ()
    claim: "AnyClaim | None" = None  # Unless it is still to be looked up, or is one of the library's.
    ground: str = ""  # Its name among the grounds of a step, if it serves only there.


class _Quantified:
    """What both kinds of claim say of their free symbols."""

    statement: tuple[Relation, ...] | tuple[Term, ...]
    given: tuple[Relation, ...] | tuple[Term, ...]
    constants: tuple[Constant, ...]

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
        return tuple(sorted(free_names((*self.statement, *self.given)) - self.constant_names))


@dataclass(frozen=True)
class Claim(Notes, _Quantified):
    """Every relation of `statement` is defined and true wherever all of `given` are defined and true."""

    statement: tuple[Relation, ...]  # pyright: ignore[reportIncompatibleVariableOverride]
    given: tuple[Relation, ...] = ()  # pyright: ignore[reportIncompatibleVariableOverride]
    integers: frozenset[str] = frozenset()
    constants: tuple[Constant, ...] = ()

    @property
    def declarations(self) -> tuple[str, ...]:
        """Those that its text needs, beside `integers`."""
        sides = (side for relation in (*self.statement, *self.given) for side in relation.sides)
        reals = sorted(counting_names(*sides) - self.integers)
        return (f"real {', '.join(reals)}",) if reals else ()

    @property
    def hypotheses(self) -> tuple[str, ...]:
        return tuple(map(str, self.given))

    @property
    def text(self) -> str:
        return chain(self.statement)


@dataclass(frozen=True)
class SortedClaim(Notes, _Quantified):
    """A claim past scalars. Each of `statement` is true for all sizes, probability spaces and objects of the symbols'
    sorts that make all of `given` true. docs/language.md says what else is taken for granted."""

    statement: tuple[Term, ...]  # pyright: ignore[reportIncompatibleVariableOverride]
    given: tuple[Term, ...] = ()  # pyright: ignore[reportIncompatibleVariableOverride]
    constants: tuple[Constant, ...] = ()
    steps: tuple[Term, ...] = field(default=(), compare=False)  # The author's way to a proof.
    uses: tuple[Use, ...] = field(default=(), compare=False)
    outline: tuple[Move, ...] = field(default=(), compare=False)  # The same way, if any step has more than a statement.

    def __post_init__(self) -> None:
        if not self.statement or any(part.sort.kind != "truth" or part.sort.random for part in self.parts):
            raise IllFormedError("a claim is made of statements that are not random")
        symbols, constants = self.symbols, self.constant_names
        if len(constants) < len(self.constants) or not constants.isdisjoint(self.parameters):
            raise IllFormedError("each constant is declared once, and depends only on variables")
        for constant in self.constants:
            if constant.name not in symbols or symbols[constant.name].sort != REAL:
                raise IllFormedError(
                    f"the constant {constant.name} must be a real symbol of the claim, and not an index"
                )
            if any(name not in symbols or symbols[name].sort.random for name in constant.parameters):
                raise IllFormedError(f"the constant {constant} may depend only on symbols that are not random")

    @property
    def parts(self) -> tuple[Term, ...]:
        return (*self.statement, *self.given)

    @property
    def symbols(self) -> dict[str, Term]:
        """The free ones, with sizes and constants."""
        return symbols_of(*self.parts)

    @property
    def sizes(self) -> frozenset[str]:
        return frozenset[str]().union(*(part.sizes for part in self.parts))

    @property
    def integers(self) -> frozenset[str]:
        """Other than sizes."""
        return frozenset(name for name, symbol in self.symbols.items() if symbol.sort == INTEGER) - self.sizes

    @property
    def declarations(self) -> tuple[str, ...]:
        """Those that its text needs, beside `integers`."""
        needed, counting = [], counting_names(*self.parts)
        for name, symbol in self.symbols.items():
            if name in counting and symbol.sort == REAL.randomised():
                needed.append(("random real", name))
            elif symbol.sort not in (REAL, INTEGER) or name in _CONSTANT_NAMES:
                needed.append((str(symbol.sort), name))
            elif name in counting and symbol.sort == REAL:
                needed.append(("real", name))
        nodes = list(all_subterms(*self.parts))
        unsized = {node.args[0].name == SHARED_SIZE for node in nodes if node.op in ("Id", "Ones")}
        showing = "(vector|matrix)$" if True in unsized else "vector|matrix"
        if unsized and not any(re.search(showing, sort) for sort, _ in needed):
            # Else those would be variables, or of another size.
            needed.append(("vector", fresh_name("x", (node.name for node in nodes))))
        groups = groupby(sorted(needed), lambda pair: pair[0])
        return tuple(f"{sort} {', '.join(name for _, name in group)}" for sort, group in groups)

    def with_constants(self, values: Mapping[str, Term]) -> "SortedClaim":
        statement, given, steps = (
            tuple(substitute(part, values) for part in parts) for parts in (self.statement, self.given, self.steps)
        )
        kept = tuple(constant for constant in self.constants if constant.name not in values)
        outline = tuple(move.map(lambda term: substitute(term, values)) for move in self.outline)
        return replace(self, statement=statement, given=given, constants=kept, steps=steps, outline=outline)

    @property
    def vacuity(self) -> "SortedClaim":
        """The claim that nothing meets the hypotheses. The statement stays in it for what it takes to be finite."""
        return SortedClaim((FALSE, *self.statement), self.given, self.constants)

    @property
    def hypotheses(self) -> tuple[str, ...]:
        return tuple(joined(self.given))

    @property
    def text(self) -> str:
        return formula(conjunction(*self.statement))


AnyClaim = Claim | SortedClaim


def _uses(claim: AnyClaim) -> list[Use]:
    """Its own, and those of its lemmas as far as they are known."""
    found = list(claim.uses) if isinstance(claim, SortedClaim) else []
    for use in found:
        found += (own for own in use.claim.uses if own not in found) if isinstance(use.claim, SortedClaim) else ()
    return found


def names_used(claim: AnyClaim) -> tuple[str, ...]:
    return tuple(dict.fromkeys(use.name for use in _uses(claim)))


def lemmas_within(claim: AnyClaim) -> list[AnyClaim]:
    return [use.claim for use in _uses(claim) if use.claim]


def free_names(statements: Iterable[Relation | Term]) -> set[str]:
    return {name for statement in statements for name in statement.free}
