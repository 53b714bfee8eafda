"""What a user says of a claim's symbols, beside its statement."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError, did_you_mean
from ..terms.sort import REAL, SHARED_SIZE, TRUTH, Size, Sort
from .reader import placed_at
from .syntax import SORT_WORDS, Node, Parser

_VALUES = ("vector", "matrix", "event", "filtration", "integer", "real")
_CLASHES = (
    ("set", "random"), ("set", "event"), ("function", "event"),
    *(("filtration", word) for word in ("sequence", "random", "set", "function")),
)  # fmt: skip


@dataclass(frozen=True)
class Declarations:
    """As the options and the keys of these names."""

    given: Sequence[Any] = ()  # Text; from Python also relations, and SymPy's statements.
    integers: Sequence[str] = ()
    constants: Sequence[str] = ()
    declare: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any((self.given, self.integers, self.constants, self.declare))


@dataclass(frozen=True)
class Declared:
    """The words of one declaration. Use settles the rest: the number of indices and arguments, and their sorts."""

    words: frozenset[str] = frozenset()
    sizes: tuple[Size, ...] = ()

    @property
    def has_value(self) -> bool:
        return not self.words.isdisjoint(_VALUES)

    def value(self, shared: str = SHARED_SIZE) -> Sort:
        if "vector" in self.words:
            return Sort("vector", self.sizes or (shared,))
        if "matrix" in self.words:
            return Sort("matrix", (self.sizes * 2)[:2] or (shared, shared))
        return TRUTH if "event" in self.words else Sort("algebra") if "filtration" in self.words else REAL


def declared_by(words: Sequence[Node]) -> Declared:
    spelt = [word.text for word in words]
    values = [word for word in spelt if word in _VALUES]
    clashes = [values[:2]] if values[1:] else [pair for pair in _CLASHES if set(pair) <= set(spelt)]
    if clashes or len(set(spelt)) < len(spelt):
        cause = "'{}' and '{}' do not go together".format(*clashes[0]) if clashes else "a word is repeated"
        raise words[-1].error(f"{cause} in a declaration")
    order = [word for word in spelt if word in ("sequence", "set", "function", *_VALUES)]
    if order != sorted(order, key=SORT_WORDS.index):
        raise words[0].error(f"write the words in this order: {' '.join(sorted(spelt, key=SORT_WORDS.index))}")
    sizes = tuple(_size(size) for word in words for size in word.args)
    if len(sizes) > (2 if "matrix" in spelt else 1):
        raise words[-1].error("a vector has one size and a matrix two, as in vector(n) x and matrix(m, n) A")
    declared = Declared(frozenset(spelt), sizes)
    with placed_at(words[-1]):
        declared.value()
    return declared


def _size(node: Node) -> Size:
    if node.value is not None and node.value.denominator != 1:
        raise node.error("a size is a whole number, or the name of one")
    return node.text if node.value is None else int(node.value)


@dataclass(frozen=True)
class Definition:
    """`let NAME(parameters) = body`, or with square brackets for a sequence."""

    parameters: tuple[Node, ...]
    brackets: str  # "call", "bracket", or "" if it has no parameters
    body: Node


@dataclass
class Glossary:
    symbols: dict[str, Declared] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)

    def is_real(self, name: str) -> bool:
        """Whether it is declared a plain number, which settles any doubt about it."""
        return name in self.symbols and self.symbols[name].words <= {"real", "integer"}

    def __contains__(self, name: str) -> bool:
        return name in self.symbols or name in self.definitions

    def _require_new(self, name: Node) -> None:
        if name.text == "oo":
            raise name.error("oo cannot be declared")
        if name.text in self:
            raise name.error(f"{name.text} is declared twice; put all its words together, as in 'random vector X'")

    def read(self, text: str) -> None:
        parser = Parser(text)
        first = parser.peek()
        if first.text == "let" and parser.peek(1).kind == "name":
            parser.skip("let")
            self._define(parser)
            return
        names = parser.variables() if first.text in SORT_WORDS else []
        if not names or not names[0].args:
            known = (*SORT_WORDS, "let")
            hint = "" if first.text in known else did_you_mean(first.text, known)
            if first.text in ("vector", "matrix") and parser.peek().kind == "(":
                hint = "; a size is one name or number, and a hypothesis such as m == n + 1 can relate two"
            parser.fail(f"a declaration is like 'vector x, y', 'matrix(m, n) A' or 'let S = ...'{hint}", first.column)
        if parser.peek().kind != "end":
            hint = did_you_mean(names[-1].text, SORT_WORDS) if parser.peek().kind == "name" else ""
            example = "as in 'sequence vector x, y'; arguments and indices are left out, and facts are hypotheses"
            parser.fail(f"expected only names, with commas between{hint or f', {example}'}")
        for name in names:
            self._require_new(name)
            self.symbols[name.text] = declared_by(name.args)

    def _define(self, parser: Parser) -> None:
        head = parser.operand()
        name, *parameters = head.args if head.kind in ("call", "bracket") else (head,)
        if any(node.kind != "name" for node in (name, *parameters)) or not parser.skip("=="):
            parser.fail("write a definition as 'let S = ...' or 'let D(x, y) = ...'")
        if len({parameter.text for parameter in parameters}) < len(parameters):
            raise head.error("two parameters have one name")
        self._require_new(name)
        self.definitions[name.text] = Definition(tuple(parameters), head.kind if parameters else "", parser.whole())


def read_glossary(texts: Iterable[str]) -> Glossary:
    glossary = Glossary()
    for part in filter(None, map(str.strip, ";".join(texts).split(";"))):
        glossary.read(part)
    sizes = {size for declared in glossary.symbols.values() for size in declared.sizes if isinstance(size, str)}
    for size in sorted(sizes):
        if size in glossary and glossary.symbols.get(size, Declared()).words != {"integer"}:
            raise InputError(f"{size} is a size, so it cannot be declared as anything but an integer")
        glossary.symbols[size] = Declared(frozenset({"integer"}))
    return glossary
