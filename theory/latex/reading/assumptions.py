"""What a step may assume: what its comments say, and those of its clauses that are surely conditions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ...formula.vocabulary import FUNCTION_NAMES
from ..syntax.nodes import Row, latex, letters
from ..syntax.symbols import DEFINITION
from .clauses import Clause
from .conditions import Conditions
from .links import Link
from .names import identity
from .usage import INDEXED_ABOVE, Role
from .values import bound_in, free_names

_ROLES: dict[str, Role] = {
    "set": "set", "function": "function", "matrix": "matrix", "vector": "vector", "real": "real", "integer": "real",
    "sequence": "sequence", "filtration": "sequence", "random": "random", "event": "random",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Formula:
    """A part of a comment in formula syntax. Some of its names stand for the LaTeX that was between dollars."""

    tree: Tree
    rows: Mapping[str, Row] = field(default_factory=dict)
    is_standing: bool = False

    @cached_property
    def letters(self) -> frozenset[str]:
        """Those that are free in it, and the functions and sequences that it speaks of."""
        names = {name.split("_")[0] for name in free_names(self.tree) if name not in self.rows}
        bound = {variable.text for tree in self.tree.walk() for variable in bound_in(tree)}
        return frozenset(names).union(
            *(letters(row) - bound for row in self.rows.values())
        ) - FUNCTION_NAMES.difference(_LETTERS)


_LETTERS = ("gamma", "Gamma", "zeta")


@dataclass
class Setting(Conditions):
    """All that is assumed for a step."""

    formulas: list[Formula] = field(default_factory=list)  # Hypotheses.
    constants: dict[str, list[str]] = field(default_factory=dict)  # With what each may depend on.
    lets: dict[str, Formula] = field(default_factory=dict)
    heads: dict[str, Tree] = field(default_factory=dict)  # Of the `let`s that have parameters.
    indexed_above: set[str] = field(default_factory=set)
    general: set[str] = field(default_factory=set)  # The letters for all values of which the step is stated.
    facts: list[Formula] = field(default_factory=list)  # What `use` offers, which is read beside the step.
    standing: list[Row] = field(default_factory=list)  # Comparisons that count only where they bear on the step.

    @property
    def roles(self) -> dict[str, Role]:
        found: dict[str, Role] = {name + INDEXED_ABOVE: "sequence" for name in self.indexed_above}
        found |= {name: "function" if head.kind == "call" else "sequence" for name, head in self.heads.items()}
        for name, declared in self.declared.items():
            found[name] = next(role for word, role in _ROLES.items() if word in declared.words)
        return found

    def obey(self, link: Link, mentioned: frozenset[str], definitions: list[Row], guessing: bool = False) -> list[Row]:
        """Takes in the link's conditions. Returns the relations beside it that must be shown, and not assumed."""
        if refusal := next((clause for clause in link.clauses if clause.kind == "refusal"), None):
            raise InputError(refusal.text)
        if guessing:
            link = replace(link, clauses=[_as_usually_meant(clause) for clause in link.clauses])
        offered, ranges = Conditions(), Conditions()
        for clause in link.clauses:
            if clause.kind == "range" and not letters(clause.row) & mentioned:
                raise InputError(f"{latex(clause.row)} has no letter of the formula; put \\text{{for}} before it")
            if clause.kind == "doubt":
                self.unread.append(clause.text)
            elif target := {"reason": offered, "range": ranges, "condition": self}.get(clause.kind):
                target.add(clause.row)
        conditions = Conditions()
        for clause in (clause for clause in link.clauses if clause.kind in ("condition", "range")):
            conditions.add(clause.row)
        self.general |= conditions.subjects
        self.unread += (
            [*map(latex, offered.memberships)]
            + offered.unread
            + [f"that {name} is whole" for name in sorted(offered.integers - self.integers)]
        )
        if (link.sign.text == DEFINITION or link.is_by_definition) and letters(link.lhs) != letters(link.rhs):
            self.unread.append("the definition that it rests on")
        return offered.comparisons + self._take_ranges(ranges, mentioned, definitions)

    def _take_ranges(self, ranges: Conditions, mentioned: frozenset[str], definitions: list[Row]) -> list[Row]:
        """A bare range is a condition if it is the first word on some letter. Any other may be a second conclusion."""
        known = {"pi_", "e_"}.union(self.lets, *(free_names(formula.tree) for formula in self.formulas))
        known = known.union(*map(_names, self.comparisons + self.standing), *(_names(row[:1]) for row in definitions))
        concluded = [row for row in ranges.comparisons if _names(row) <= known - ranges.integers]
        for row in ranges.comparisons:
            news = {name.split("_")[0] for name in _names(row) - known}
            if row not in concluded and not news & mentioned and not _names(row) & ranges.integers:
                raise InputError(
                    f"{latex(row)} may be a condition or a claim; put \\text{{for}} or \\text{{and}} before it"
                )
        self.comparisons += [row for row in ranges.comparisons if row not in concluded]
        for name, declared in ranges.declared.items():
            self.declare(name, declared)
        self.memberships += ranges.memberships
        self.integers |= ranges.integers
        self.unread += ranges.unread
        return concluded


def _as_usually_meant(clause: Clause) -> Clause:
    """A bare range is a condition. What cannot be read as one is left out."""
    if clause.kind not in ("reason", "range", "condition"):
        return clause
    try:
        Conditions().add(clause.row)
    except InputError:
        return Clause("doubt", text=latex(clause.row))
    return replace(clause, kind="condition") if clause.kind == "range" else clause


def _names(row: Row) -> set[str]:
    """Those in subscripts are left out."""
    return {identity(node) for node in row if node.is_name}.union(*(_names(part) for node in row for part in node.rows))
