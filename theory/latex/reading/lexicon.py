"""What each letter of a display stands for: as it is declared, as the text says, or as its uses show.

A letter of which nothing is known is read as a number. When a use shows otherwise, the reading starts again.
"""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace

from ...formula.declarations import Declared
from ...formula.syntax import Node as Tree
from ...terms.sort import Size
from ..syntax.nodes import Node, Row, walk
from .hints import Hints, key
from .names import family, identity, is_star
from .values import Kind, bound_in

TERMS, VALUES = "[]", "()"  # After a letter's name, for the kind of its subscripted forms, and of its values.


class LearntError(Exception):
    """What was read so far took some letter for what it is not."""


@dataclass(frozen=True)
class Meaning:
    kind: Kind = "real"
    is_open: bool = False  # A use may still change it.
    sizes: tuple[Size, ...] = ()
    is_guess: bool = False


def kind_of(declared: Declared, inner: bool = False) -> Kind:
    """With `inner`, that of a set's members."""
    if "set" in declared.words and not inner:
        return "set"
    words = declared.words
    return "vector" if "vector" in words else "matrix" if "matrix" in words else "truth" if "event" in words else "real"


class Lexicon:
    def __init__(self, declared: Mapping[str, Declared], hints: Hints, rows: list[Row], formulas: list[Tree]) -> None:
        self.declared, self.hints = declared, hints
        self.kinds: dict[str, Kind] = {}
        self.guesses: set[str] = set()
        self.counters: set[str] = set()  # Free letters that index a sequence, and so make others sequences too.
        self.functions: dict[str, list[Kind]] = {}  # With the kinds of their arguments.
        self.numbers: set[str] = set()  # What a hypothesis shows to be real.
        trees = [tree for formula in formulas for tree in formula.walk()]
        heads = {tree.args[0] for tree in trees if tree.kind in ("call", "bracket")}
        self.stated = {tree.text for tree in trees if tree.kind == "name" and tree not in heads}
        self.stated_indices = {tree.args[0].text: len(tree.args) - 1 for tree in trees if tree.kind == "bracket"}
        self.indices = dict(self.stated_indices)  # How many each sequence has.
        self.sequences = self.indices.keys() - declared.keys() - {"E", "P", "Var", "Cov", ""}
        self.bare = self.stated | {identity(node) for row in rows for node in walk(row) if is_bare(node)}
        self._plain_stems = {node.stem for row in rows for node in walk(row) if node.is_name and not node.marks}
        self.states_independence = any(head.text == "independent" for head in heads)
        self.ranges = _ranges(trees)
        self.quantified = {variable.text for tree in trees for variable in bound_in(tree)}
        self.waived: set[str] = set()  # The letters of which what the text says does not fit.
        self.indexed_only: set[str] = set()  # Those that keep their names as sequences, though they also stand bare.
        self.may_be_zero: set[str] = set()  # The indices of the sequences that also stand with the index 0.
        self.met: dict[str, Kind] = {}  # The slots whose kinds are not declared, as they were last read.
        self.is_called: dict[str, bool] = {}  # Of each name that may be used both for a function and otherwise.
        self.separators: dict[str, str] = {}  # Those between each function's arguments.
        self.above: dict[str, bool] = {}  # For each sequence of one index, where that is written.

    def copied(self) -> "Lexicon":
        """What the copy learns leaves this as it is."""
        other = copy(self)
        other.kinds, other.guesses, other.counters = {**self.kinds}, {*self.guesses}, {*self.counters}
        other.indices, other.sequences, other.above = {**self.indices}, {*self.sequences}, {**self.above}
        other.is_called, other.separators = {**self.is_called}, {**self.separators}
        other.functions = {name: [*kinds] for name, kinds in self.functions.items()}
        return other

    def declaration(self, node: Node) -> Declared | None:
        """One for a letter covers it with scripts and accents, and in bold unless it is a number."""
        for name in (identity(node), identity(node.without_sub), family(node)):
            if name in self.declared:
                return self.declared[name]
        inherited, fonts = self.declared.get(node.stem), {mark for mark in node.marks if mark.startswith("\\math")}
        return (
            inherited if not fonts or (inherited and fonts == {"\\mathbf"} and kind_of(inherited) != "real") else None
        )

    def as_declared(self, node: Node) -> Node:
        """`filtration F` and `set F` speak of the calligraphic F, if the display has no other."""
        is_only = node.stem not in self._plain_stems and family(node) not in self.declared.keys() | self.stated
        is_meant = node.marks == ("\\mathcal",) and is_only and self.is_declared(node.stem, "filtration", "set")
        return replace(node, marks=()) if is_meant else node

    def meaning(self, node: Node, name: str, slot: str) -> Meaning:
        """Of the symbol `name`, which is written as `node`. What is learnt of it is kept under `slot`."""
        declared = self.declared.get(name)
        if declared and (declared.has_value or not declared.words <= {"sequence", "random", "function"}):
            return Meaning(kind_of(declared), sizes=declared.sizes)
        found = self._undeclared(node, name, slot)
        self.met[slot] = found.kind
        return found

    def _undeclared(self, node: Node, name: str, slot: str) -> Meaning:
        default = self._default(node, name, is_value=slot.endswith(VALUES))
        if slot not in self.kinds or ("\\mathbf" in node.marks and self.kinds[slot] == "real" and not node.sub):
            return default
        kind = self.kinds[slot]
        sizes = default.sizes if kind == default.kind else ()
        return Meaning(kind, kind == "tensor", sizes, slot in self.guesses or (default.kind not in (kind, "real")))

    def _default(self, node: Node, name: str, is_value: bool) -> Meaning:
        inherited = self.declaration(node)
        if name in self.numbers or (inherited and inherited.words & {"real", "integer"} and not is_value):
            return Meaning()
        if inherited and kind_of(inherited) != "real" and ("function" in inherited.words) == is_value:
            may_be_a_part = bool(node.sub) and not is_star(node.sub) and family(node) in self.bare
            return Meaning(kind_of(inherited), True, inherited.sizes, may_be_a_part)
        if "\\mathbf" in node.marks:
            return Meaning("matrix", True, is_guess=True) if node.stem[0].isupper() else Meaning("vector")
        hint, sizes = self.hints.get(key(node)), self.hints.sizes.get(key(node), ())
        hint = None if {name, family(node)} & self.waived else hint
        if hint in ("vector", "matrix") and not is_value and not (inherited and "sequence" in inherited.words):
            return Meaning("vector" if hint == "vector" else "matrix", True, sizes, is_guess=not sizes)
        return Meaning(is_open=True)

    def learn(self, slots: Iterable[str], kind: Kind) -> None:
        """Starts the reading again if this is news. A slot that ends in ? was one of several that would do."""
        news = False
        for written in slots:
            slot = written.rstrip("?")
            known = self.kinds.get(slot)
            if known is None or (known == "tensor" and kind in ("vector", "matrix")):
                self.kinds[slot], news = kind, True
                if slot != written:
                    self.guesses.add(slot)
        if news:
            raise LearntError

    def is_sequence(self, name: str) -> bool:
        return name in self.sequences or self.is_declared(name, "sequence", "filtration")

    def is_declared(self, name: str, *words: str) -> bool:
        return name in self.declared and not self.declared[name].words.isdisjoint(words)

    def sequence_name(self, name: str) -> str:
        """Authors write both `w` and `w_t`, which are two symbols here."""
        is_taken = (
            name in self.bare and name not in self.indexed_only and not self.is_declared(name, "sequence", "filtration")
        )
        return f"{name}_seq" if is_taken else name

    def name_in_use(self, name: str, is_called: bool) -> str:
        """A letter that is both called and not is two symbols. Its declaration, or its first use, keeps the name."""
        declared = self.declared.get(name, Declared())
        is_settled = declared.has_value or declared.words & {"function", "set"}
        is_function = (
            kind_of(declared) != "set" and "function" in declared.words
            if is_settled
            else self.is_called.setdefault(name, is_called)
        )
        return name if is_function == is_called else f"{name}_of" if is_called else f"{name}_value"

    def bare_name(self, name: str) -> str:
        is_taken = self.is_declared(name, "sequence", "filtration") or name in self.indexed_only & self.sequences
        return f"{name}_" if is_taken else name

    @property
    def has_tensors(self) -> bool:
        kinds = (*self.kinds.values(), *(kind_of(declared, True) for declared in self.declared.values()))
        return not {"vector", "matrix"}.isdisjoint(kinds)


def is_bare(node: Node) -> bool:
    return node.is_name and not node.sub and not (node.sup and node.sup[0].is_bracket("("))


def _ranges(trees: list[Tree]) -> dict[str, tuple[Tree, ...]]:
    """The limits or the set of each variable that the comments bind, where they agree."""
    found: dict[str, dict[str, tuple[Tree, ...]]] = {}
    for tree in trees:
        for variable in bound_in(tree):
            part = tree.args[2] if tree.args[2:] else tree
            domain = part.args[1:] if part.kind == "tuple" else part.args if part.kind == "in" else ()
            domain = domain[0].args if domain and domain[0].kind == "range" else domain
            spelt = " ".join(node.kind + node.text for end in domain for node in end.walk())
            found.setdefault(variable.text, {})[spelt] = domain
    return {name: domain for name, domains in found.items() for domain in domains.values() if len(domains) == 1}
