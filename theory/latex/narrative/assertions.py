"""Things that a text says, and their spelling as items of a `% check:` comment."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from ..reading.names import family, identity
from ..syntax.nodes import Node, Row, latex, sides, split
from ..syntax.symbols import DEFINITION, RELATIONS
from .notation import Head, free_letters, head_of, index_rows, indices, symbol, symbols, variable, written

_READ = {*RELATIONS, "\\in", "\\notin", "\\preceq", "\\succeq", "\\prec", "\\succ"} - {"\\lesssim", "\\gtrsim"}
_EQUALS = Node("sign", "=")


@dataclass(frozen=True)
class Assertion:
    body: str  # In the syntax of a comment, or in words for a gap.
    form: Literal["sort", "relation", "property", "gap"]
    letters: frozenset[str] = frozenset()  # The stems of those that are free.
    symbols: frozenset[str] = frozenset()
    subject: str = ""  # The symbol that it is about.
    row: Row = ()  # Of a relation, or the domain of a function.
    indices: frozenset[str] = frozenset()  # The free letters that pick terms of sequences.
    general: tuple[str, ...] = ()  # It holds for all values of these,
    conditions: "tuple[Assertion, ...]" = ()  # where these hold.
    is_hedged: bool = field(default=False, compare=False)  # The text may mean less.

    @cached_property
    def item(self) -> str:
        quantifier = f" for all {', '.join(self.general)}" if self.general else ""
        if self.form == "gap" or not self.conditions:
            is_membership = self.form == "relation" and not quantifier and any(n.is_sign("\\in") for n in self.row)
            # Alone, a membership is read only if its set is declared.
            return f"({self.body})" if is_membership else self.body + quantifier
        parts = [f"({own.item})" if own.general or own.conditions else own.body for own in self.conditions]
        if quantifier and all(own.form == "relation" for own in self.conditions):
            return f"{self.body}{quantifier} with {' and '.join(parts)}"
        return f"({' and '.join(parts)}) implies {self.body}{quantifier}"

    @cached_property
    def head(self) -> Head | None:
        """What it would define, if it is an equation that could be a definition."""
        signs = [node for node in self.row if node.is_relation]
        is_optimum = signs and signs[0].text == "\\in" and "arg" in latex(sides(self.row)[1][:1])
        if self.form != "relation" or len(signs) != 1 or not (signs[0].text == "=" or is_optimum):
            return None
        name, value = sides(self.row)
        head = head_of(name)
        is_circular = head and not index_rows(head.node) and symbol(head.node) in symbols(value)
        return None if is_circular else head

    @property
    def is_range(self) -> bool:
        """Whether it only says where its subject lies."""
        return self.form == "relation" and bool(self.subject) and not (self.head or self.indices or self.general)

    def given(self, conditions: Iterable["Assertion"]) -> "Assertion":
        """A condition that is not read makes the whole a gap."""
        new = tuple(own for own in conditions if own.form != "sort" and own not in self.conditions)
        if not new or self.form == "sort":
            return self
        if any(own.form == "gap" for own in new):
            return self.as_gap()
        bound = {name.split("_")[0] for name in self.general}
        return replace(
            self,
            conditions=new + self.conditions,
            letters=self.letters.union(*(own.letters - bound for own in new)),
            symbols=self.symbols.union(*(own.symbols - {*self.general} for own in new)),
        )

    def for_all(self, names: Iterable[str], ranges: Iterable["Assertion"] = ()) -> "Assertion":
        """Over those of the names that it has, with the ranges that speak of them."""
        own, waiting, kept = {*names} & self.symbols, list(ranges), list[Assertion]()
        if self.form in ("sort", "gap"):
            return self
        while near := [other for other in waiting if other.symbols & own]:
            kept, waiting = kept + near, [other for other in waiting if other not in near]
            own |= {name for other in near for name in other.symbols} & {*names}
        whole, stems = self.given(kept), {name.split("_")[0] for name in own}
        if whole.form == "gap":
            return whole
        others = {name.split("_")[0].removesuffix("[]") for name in whole.symbols - own}
        return replace(
            whole,
            general=(*sorted(own), *self.general),
            letters=whole.letters - (stems - others),
            symbols=whole.symbols - own,
            indices=whole.indices - stems,
        )

    def hedged(self, is_so: bool = True) -> "Assertion":
        return replace(self, is_hedged=True) if is_so and self.form != "sort" else self

    def as_gap(self) -> "Assertion":
        return Assertion(self.item, "gap", self.letters, self.symbols, self.subject)


def relation(row: Row) -> Assertion:
    row = tuple(_EQUALS if node.is_sign(DEFINITION) else node for node in row)
    is_read = all(node.text in _READ and not node.has_scripts for node in row if node.is_relation) and all(sides(row))
    has_words = any(node.kind == "text" or node.is_sign("\\exists") for node in row)
    is_read &= not any(
        first.stem in ("Omega", "Theta", "o") and not first.sub and second.is_bracket("(")
        for first, second in pairwise(row)
    )
    found = Assertion(written(row), "relation", free_letters(row), symbols(row), "", row, indices(row))
    node = found.head.node if found.head else variable(row)
    found = replace(found, subject=symbol(node)) if node else found
    return found if is_read and not has_words else found.as_gap()


def gap(text: str, row: Row = ()) -> Assertion:
    head = head_of(row)
    return Assertion(text, "gap", free_letters(row), symbols(row), symbol(head.node) if head else "")


def sort(words: str, node: Node) -> Assertion:
    """`x_1` and `x_t` are terms of one sequence, which the declaration is about."""
    is_numbered = latex(node.sub).isdigit() or latex(node.sup).strip("()") in ("0", "1")
    is_term = is_numbered or bool(index_rows(node))
    name = family(node) if is_term else identity(node)
    if not name.replace("_", "").isalnum() or name[0].isdigit() or (name in "ijk" and (is_term or words != "integer")):
        return gap(f"{words} {written((node,))}", (node,))
    words = words.split("(")[0] if is_numbered else words  # Layers W_1 and W_2 need not be of one size.
    prefix = "sequence " if is_term and not words.startswith("sequence") else ""
    return Assertion(f"{prefix}{words} {name}", "sort", frozenset({node.stem}), frozenset({symbol(node)}), name)


def merged_sort(old: Assertion, new: Assertion, is_near: bool) -> Assertion:
    """`random X` adds to `vector X`, and `vector x` keeps a known size. Any other word replaces the old ones."""
    if old.body == new.body:
        return new
    before, after = (own.body.removesuffix(f" {own.subject}").replace(", ", ",").split() for own in (old, new))
    values = [[word for word in words if word not in ("sequence", "random")] for words in (before, after)]
    agrees = not values[0] or not values[1] or [word.split("(")[0] for word in values[0]] == values[1]
    if not agrees and [word.split("(")[0] for word in values[1]] != values[0]:
        return new
    before = before if is_near or not values[1] else []
    kept = [word for word in ("sequence", "random") if word in before + after]
    value = values[0] if agrees and values[0] else values[1]
    return replace(new, body=" ".join([*kept, *value, new.subject]))


def as_let(definition: Assertion) -> str:
    """The `let` for a function or a sequence that is defined outright, which a prover can write out; or nothing."""
    head = definition.head
    if not head or any(node.is_sign("\\in") for node in definition.row) or not head.node.stem.isalpha():
        return ""
    value, rows = split(definition.row, "=")[-1], index_rows(head.node)
    is_recursive = family(head.node) in {name.split("[")[0] for name in symbols(value)}
    if is_recursive and (symbol(head.node) in symbols(value) or not rows) or "arg" in latex(value):
        return ""
    is_tuple = (
        len(value) == 1
        and value[0].kind == "bracket"
        and value[0].text in "([\\{"
        and len(split(value[0].inside, ",")) > 1
    )
    if is_tuple or any(node.text.startswith("\\begin") for node in value):
        return ""
    if head.parameters and not rows and identity(head.node).replace("_", "").isalnum():
        is_labelled = head.node.sup and latex(head.node.sup) != "*"
        return "" if is_labelled else f"let {identity(head.node)}({_names(head.parameters)}) = {written(value)}"
    counters = [row[0] for row in rows if len(row) == 1 and row[0].kind == "letter" and not row[0].has_scripts]
    if counters and len(counters) == len(rows) and not head.arguments and not head.node.sup and not head.node.primes:
        return f"let {family(head.node)}[{_names(counters)}] = {written(value)}"
    return ""


def _names(nodes: list[Node]) -> str:
    return ", ".join(map(identity, nodes))
