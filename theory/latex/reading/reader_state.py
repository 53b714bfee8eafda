"""What the rules for letters, functions and operators share, and how they read a part of their own formula."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace

from ...errors import InputError
from ...formula.declarations import Declared, Definition
from ...formula.syntax import Node as Tree
from ..syntax.nodes import ANYTHING, Node, Row, TooDeepError, latex, letters, rows_within, walk
from .lexicon import Lexicon
from .names import Names, Unknown
from .reach import free_letters
from .sorts import Sorts
from .usage import is_order
from .values import Factor, Kind, NotScalarError, VagueError, Value, called, is_nonnegative, named

_WORDS: dict[Kind, str] = {"vector": "vector", "matrix": "matrix", "truth": "event", "set": "set"}
_DESCRIBED: dict[Kind, str] = {
    "real": "a number", "row": "a transposed vector", "tensor": "a vector or a matrix", "truth": "an event",
}  # fmt: skip


@dataclass(frozen=True)
class Bound:
    """A variable in scope, or the value that stands in its place."""

    value: Value
    is_index: bool = False
    words: frozenset[str] = frozenset()  # Those of its sort that its set or its declaration gives it.
    domain: tuple[Tree, ...] = ()  # Its limits or its set.


class Reader(ABC):
    """The symbols, definitions and unknown terms of one step. A subclass chooses the rules that read its rows."""

    def __init__(self, sorts: Sorts, lexicon: Lexicon, names: Names, constants: Mapping[str, list[str]]) -> None:
        self.sorts, self.usage, self.lexicon, self.names, self.constants = sorts, sorts.usage, lexicon, names, constants
        self.symbols: dict[str, Declared] = {}  # Those that were met.
        self.unknowns: dict[str, Unknown] = {}
        self.indexed: dict[str, Node] = {}  # Plain symbols with a subscript.
        self.doubts: dict[str, str] = {}  # For a symbol: why no counterexample may rest on it.
        self.lets: dict[str, Value] = {}
        self.let_texts: dict[str, tuple[str, frozenset[str]]] = {}  # How each is written, and its letters.
        self.definitions: dict[str, Definition] = {}  # What `let` defines with parameters.
        self.defined_kinds: dict[str, Kind] = {}
        self.unread_lets: dict[str, str] = {}  # With the cause.
        self.named_rows: dict[Row, Value] = {}  # What `let` names and could not be read.
        self.bound: dict[str, Bound] = {}
        self.members: dict[str, frozenset[str]] = {}  # The words for those of each set that is not declared.
        self.entry_indices: set[str] = set()
        self.sequence_indices: set[str] = set()
        self.free_letters: frozenset[str] = frozenset()  # Those that are free somewhere in the step.
        self.at_hand: list[Row] = []  # The sides of the step, or the rows of the fact that is being read.
        self.equations: list[frozenset[str]] = []  # The letters of each hypothesis that is an equation.
        self.equated: set[str] = set()  # The names that stand alone on a side of one.
        self.implied: list[Tree] = []  # Hypotheses that go without saying.
        self.loosely_indexed: set[str] = set()  # The sequences of which a comment names one term, as in `x_i > 0`.
        self.averages: set[str] = set()  # The subscripts of the step's expectations and probabilities.
        self.averaged: set[str] = set()  # The letters that those show to be random.
        self.limits: dict[str, set[tuple[Row, Row]]] = {}  # Those that the step's operators state, for each letter.
        self.has_odd_root = False
        self.ambiguity = ""  # What is unclear, if the step has a second reading.
        self.has_unknown_norm = False
        self.takes_second_reading = False
        self.is_probing = False  # Only the kind and the sign of what is read will be used.
        self.is_claiming = False  # What is read is the step itself, and no hypothesis.
        self.guessing = False  # What is ambiguous gets its usual reading.
        self.is_coarse = False  # What is of the wrong sort becomes an unknown of the right one.
        self.clashes: set[str] = set()  # Each thing that was of the wrong sort.
        self.guesses: dict[str, str] = {}  # Each with the comment's item that would settle it, if there is one.
        self.depth = 0

    def forked(self, lexicon: Lexicon | None = None) -> "Reader":
        """One that goes on from here and leaves this as it is. By default it has its own copy of the lexicon."""
        other = copy(self)
        vars(other).update({name: own.copy() for name, own in vars(self).items() if type(own) in (dict, set, list)})
        other.lexicon = lexicon or self.lexicon.copied()
        return other

    @contextmanager
    def apart(self, rows: Iterable[Row]) -> Iterator[None]:
        """For a fact from elsewhere in the text, which has free letters and guesses of its own."""
        outer = self.at_hand, self.free_letters, self.guesses, self.clashes, self.doubts
        self.at_hand = [*rows]
        self.free_letters = frozenset[str]().union(*map(free_letters, self.at_hand))
        self.guesses, self.clashes, self.doubts = {}, set(), {}
        try:
            yield
        finally:
            self.at_hand, self.free_letters, self.guesses, self.clashes, self.doubts = outer

    @abstractmethod
    def term(self, row: Row) -> Value: ...

    @abstractmethod
    def factor(self, row: Row, i: int) -> Factor: ...

    @abstractmethod
    def scripted(self, base: Value, node: Node) -> Value:
        """`base` with the scripts that `node` carries."""

    @abstractmethod
    def statement(self, row: Row) -> Tree: ...

    def guess(self, cause: str, reading: str, item: str = "") -> None:
        """Where there are two readings: refuses with the `cause`, unless this reader guesses."""
        if not self.guessing:
            raise InputError(cause)
        self.guesses[reading] = item

    def may_pass_over(self, error: InputError) -> bool:
        """Whether the term that has this fault may become an unknown."""
        if isinstance(error, NotScalarError):
            self.clashes.add(error.cause)
            return self.is_coarse
        return self.guessing and not isinstance(error, TooDeepError | VagueError)

    def real(self, row: Row) -> Tree:
        return self.as_kind(self.term(row), "real", row).tree

    def as_kind(self, value: Value, kind: Kind, row: Row) -> Value:
        """The value, which is written as `row`, where something of that kind must stand."""
        if value.kind == kind or value.is_zero:
            return replace(value, kind=kind)
        if "row" not in (kind, value.kind):
            self.lexicon.learn(value.open, kind)
        found, wanted = (_DESCRIBED.get(k, f"a {k}") for k in (value.kind, kind))
        cause = f"{latex(row)} is read as {found}, where {wanted} is needed"
        error = NotScalarError(f"{cause}; declare what its letters are")
        if not self.may_pass_over(error) or not {kind, value.kind} <= {"real", "vector", "row"}:
            raise error
        # As in log(p): what holds for every such change holds entry by entry.
        head = (Node("text", f"{found} as {wanted}"),)
        return Value(self.unknown(head, "vector" if kind == "row" else kind, cause, [value]).tree, kind)

    def symbol(self, name: str, kind: Kind, *words: str, sizes: tuple[int | str, ...] = ()) -> Tree:
        known = self.symbols.get(name) or self.lexicon.declared.get(name) or Declared()
        value = [] if known.has_value or kind not in _WORDS else [_WORDS[kind]]
        self.symbols[name] = Declared(known.words.union(words, value), known.sizes or sizes)
        return named(name)

    @contextmanager
    def binding(self, variables: Mapping[str, Bound]) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, **variables}
        try:
            yield
        finally:
            self.bound = outer

    def letters_of(self, row: Row) -> frozenset[str]:
        """With those that `let` hides."""
        own = letters(row)
        return own.union(*(inner for name, (_, inner) in self.let_texts.items() if name.split("_")[0] in own))

    def unknown(
        self, row: Row, kind: Kind = "real", why: str = "", arguments: Sequence[Value] = (), **known: bool
    ) -> Value:
        """A term that is outside the language: a function of the bound variables that it may depend on.

        With `arguments`, the row is only the name of a function of those.
        """
        if not (self.guessing and self.is_claiming) and any(
            is_order(part, i) for part in rows_within(row) for i in range(len(part))
        ):
            raise InputError(f"O(...) is not read inside {latex(row)}")
        mentioned = self.letters_of(row)
        variables = [name for name in self.bound if {name.split("_")[0], ANYTHING} & mentioned]
        values = {variable: self.bound[variable].value for variable in variables}
        if self.guessing:
            values = self._parameters(row, values, kind != "set" and not known.get("at_most_one"))
        kinds = [value.kind for value in (*(values.values() if self.guessing else ()), *arguments)]
        name = self.names.name(" ".join([self._key(row, [*values], mentioned), *kinds]))
        inputs = [value.tree for value in (*values.values(), *arguments)]
        learnt = self.lexicon.met[name] = self.lexicon.kinds.get(
            name, "real" if self.guessing and kind == "tensor" else kind
        )
        known = known if learnt == "real" else {}
        self.unknowns[name] = Unknown(name, latex(row), mentioned, why, **({} if inputs else known))
        self.symbol(name, learnt, *(["function"] if inputs else []))
        tree = called(name, *inputs) if inputs else named(name)
        if inputs and known.get("nonnegative"):
            tree = called("abs", tree)
        return Value(tree, learnt, () if any(known.values()) or learnt not in ("real", "tensor") else (name,))

    def _parameters(self, row: Row, bound: dict[str, Value], with_free: bool) -> dict[str, Value]:
        """With the free letters that a fact or a sum binds, so that the term is one function there and here."""
        nodes = [node for node in walk(row) if node.is_name]
        varying = (self.lexicon.quantified | self.lexicon.counters | self.limits.keys()) & free_letters(row)
        varying -= {
            node.stem
            for node in nodes
            if node.kind != "letter" or node.marks or node.sub or node.primes or self.lexicon.is_sequence(node.stem)
        }
        found: dict[str, Value] = {}
        for node in nodes:
            if node.stem in bound:
                found[node.stem] = bound[node.stem]
            elif with_free and node.stem in varying - self.usage.called - self.lets.keys() - found.keys():
                value = self.term((node.without_sup,))
                if value.kind in ("real", "vector", "matrix"):
                    found[node.stem] = value
        return found | bound

    def _key(self, row: Row, variables: list[str], mentioned: frozenset[str]) -> str:
        """One name under two definitions makes two terms. A bound letter's name is dropped if no trace can remain."""
        lets = [f"{name} = {text}" for name, (text, _) in self.let_texts.items() if name.split("_")[0] in mentioned]
        nodes = [node for node in walk(row) if node.stem in variables or node.kind == "text"]
        is_plain = all(node.kind == "letter" and not (node.marks or node.sub or node.primes) for node in nodes)
        if is_plain and not lets and ANYTHING not in mentioned and {node.stem for node in nodes} == {*variables}:
            return latex(row, {node.text: f"#{variables.index(node.stem)}" for node in nodes})
        return "; ".join([latex(row), *variables, *lets])

    def or_unknown(self, read: Callable[[], Value], row: Row, **known: bool) -> Value:
        """For a term that is a number, whatever is inside it."""
        try:
            return read()
        except TooDeepError:
            raise
        except InputError as error:
            self.may_pass_over(error)
            return replace(self.unknown(row, "real", error.cause, (), **known), open=())

    def unknown_like(self, whole: Row, body: Row, why: str = "", keeps_sign: bool = True) -> Value:
        """An operator that is not read, and whose value is of its body's kind. Raises if that may be no number."""
        if self.guessing and self.is_probing:  # Else the work would double with each operator inside another.
            return self.unknown(whole, "real", why)
        was_probing, self.is_probing, value = self.is_probing, True, None
        try:
            value = self.term(body)
        except InputError as error:
            if isinstance(error, NotScalarError | TooDeepError):
                raise
        finally:
            self.is_probing = was_probing
        if value is None:
            return self.unknown(whole, "real", why)
        if value.kind == "row":
            raise NotScalarError(f"{latex(whole)} is not read; put the transpose outside it")
        signed = frozenset(name for name, unknown in self.unknowns.items() if unknown.nonnegative)
        known = {"nonnegative": True} if keeps_sign and is_nonnegative(value.tree, signed) else {}
        return replace(self.unknown(whole, value.kind, why, (), **known), suspects=value.suspects)
