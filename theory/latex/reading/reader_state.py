"""What the rules for functions, operators and unknown terms share, and how they read a part of their own formula."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace

from ...errors import InputError
from ...terms.term import Term, power, substitute, sym
from ..syntax.nodes import Factor, Node, Row, has_label, latex, letters, rows_within, walk
from .names import Names, Scalar, identity
from .sorts import Sorts
from .usage import is_order

_MAX_WRITTEN_OUT = 500  # Nodes. Definitions that use each other can double in length at each step.


class Reader(ABC):
    """The letters, definitions and unknown scalars of one step. A subclass chooses the rules that read its rows."""

    def __init__(self, sorts: Sorts, names: Names, constants: Mapping[str, list[str]]) -> None:
        self.sorts, self.usage, self.names, self.constants = sorts, sorts.usage, names, constants
        self.scalars: dict[str, Scalar] = {}
        self.indexed: dict[str, Node] = {}  # Plain symbols with a subscript.
        self.spellings: dict[str, Row] = {}  # Of those and of the scalars.
        self.lets: dict[str, Term] = {}
        self.named_rows: dict[Row, Term] = {}  # What `let` names and could not be read.
        self.bound: list[str] = []
        self.equations: list[frozenset[str]] = []  # The letters of each hypothesis that is an equation.
        self.of_matrices: set[str] = set()  # Values of unknown functions at matrices, which may be matrices too.
        self.has_odd_root = False
        self.has_power_of_mean = False  # As in E[X]^2, which some authors write for E[X^2].
        self.takes_powers_inside = False
        self.is_probing = False  # Only the sign of what is read will be used.
        self.written_lets: dict[str, Row] = {}
        self.depth = 0

    @abstractmethod
    def term(self, row: Row) -> Term: ...

    @abstractmethod
    def factor(self, row: Row, i: int) -> Factor: ...

    def raised(self, base: Term, node: Node) -> Term:
        """`base` to the power that `node` carries."""
        if node.primes or node.sub or has_label(node):
            raise InputError(f"the scripts of {latex((node,))} are not read; name it with `let`")
        if node.sup:
            self.sorts.check_power(node, base, self.spellings)
        return power(base, self.term(node.sup)) if node.sup else base

    def scalar(self, row: Row, prefix: str, content: Row, key: Row = (), **known: bool) -> Term:
        """The unknown scalar that stands for `row`. Its name is made from `prefix` and `content`."""
        if any(is_order(part, i) for part in rows_within(row) for i in range(len(part))):
            raise InputError(f"O(...) is not read inside {latex(row)}")
        name = self.names.name(self._key(key or row), re.sub(r"\W", "_", prefix), content)
        mentioned = letters(row)
        hidden = mentioned.union(
            *(self.dependence(term) for let, term in self.lets.items() if let.split("_")[0] in mentioned)
        )
        self.scalars[name] = Scalar(name, latex(row), hidden, **known)
        self.spellings[name] = row
        return sym(name)

    def _key(self, row: Row) -> str:
        """What a scalar is once `let` is undone, so that one name under two definitions makes two scalars."""
        row = self._written_out(row)
        names = {name for node in walk(row) if node.is_name for name in (identity(node), node.stem)} | letters(row)
        return latex(row) + "".join(f", {name} = {self.lets[name]}" for name in sorted(names & self.lets.keys()))

    def _written_out(self, row: Row) -> Row:
        if not self.written_lets:
            return row
        nodes: list[Node] = []
        for node in row:
            value = self.written_lets.get(identity(node)) if node.is_name and not has_label(node) else None
            sub, sup = self._written_out(node.sub), self._written_out(node.sup)
            if value and len(row) == 1 and not sup:
                return value
            if value:
                nodes.append(Node("bracket", "(", (value,), ")", sup=sup))
            else:
                nodes.append(replace(node, rows=tuple(map(self._written_out, node.rows)), sub=sub, sup=sup))
        return tuple(nodes)

    def hidden_letters(self, term: Term) -> set[str]:
        """The letters on which the term's symbols may depend."""
        inside = [self.scalars[name].letters for name in term.free if name in self.scalars]
        return set().union(*inside, *(letters(self.indexed[name].sub) for name in term.free if name in self.indexed))

    def dependence(self, term: Term) -> set[str]:
        return self.hidden_letters(term) | {name.split("_")[0] for name in term.free}

    def let(self, name: str, row: Row | Term) -> None:
        """A subexpression that can be read stays what it is. Any other becomes a scalar on the author's word."""
        if isinstance(row, Term):
            self.lets[name] = substitute(row, self.lets)
            return
        written = self._written_out(row)
        try:
            self.lets[name] = self.term(row)
            if self.lets[name].name in self.of_matrices:
                self.named_rows[row] = self.lets[name]
                self.of_matrices.remove(self.lets[name].name)
        except InputError:
            self.lets[name] = self.named_rows[row] = self.scalar(row, f"{name}_is", ())
        if sum(1 for _ in walk(written)) <= _MAX_WRITTEN_OUT:
            self.written_lets[name] = written
