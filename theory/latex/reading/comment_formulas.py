"""The formula syntax of a comment, brought into line with what the display's own letters turned out to be."""

import re

from ...errors import InputError
from ...formula.declarations import Definition
from ...formula.reader import MAX_SIZE
from ...formula.syntax import Node as Tree
from ...formula.vocabulary import FUNCTION_NAMES
from ..syntax.nodes import Node, Row, TooDeepError, has_relation, latex
from .assembly import kind_of_formula
from .assumptions import Formula
from .lettering import read_letter
from .lexicon import kind_of
from .names import RESERVED
from .reader_state import Bound, Reader
from .values import NotScalarError, Value, bound_in, made, named, number

_POINTS = frozenset("uvwxyz")
_OWN_WORDS = ("Id", "Ones", "otherwise", "oo", *RESERVED)


def spliced(reader: Reader, formula: Formula) -> Tree:
    return _Splicer(reader, formula).tree(formula.tree)


def define(reader: Reader, name: str, formula: Formula, head: Tree | None) -> None:
    """A subexpression that can be read stays what it is. Any other becomes a number on the author's word."""
    row, splicer = formula.rows.get(formula.tree.text), _Splicer(reader, formula)
    written = " ".join([*(node.kind + node.text for node in formula.tree.walk()), *map(latex, formula.rows.values())])
    inner = [reader.let_texts[other] for other in reader.let_texts if other.split("_")[0] in formula.letters]
    text = f"{written} where {hash(tuple(text for text, _ in inner))}" if inner else written
    reader.let_texts[name] = text, formula.letters.union(*(letters for _, letters in inner))
    if head:
        parameters = head.args[1:]
        with reader.binding({own.text: splicer.bound(own, head.kind == "bracket") for own in parameters}):
            value = _defining(reader, row) if row and reader.guessing else None
            body = value.tree if value else splicer.tree(formula.tree)
            reader.definitions[name] = Definition(tuple(map(splicer.variable, parameters)), head.kind, body)
        reader.defined_kinds[name] = value.kind if value else kind_of_formula(reader, named(name))
        return
    if row is None:
        tree = splicer.tree(formula.tree)
        value = Value(tree, kind_of_formula(reader, tree))
    elif reader.guessing:
        value = _defining(reader, row)
    else:
        try:
            value = reader.term(row)
            if value.kind == "tensor" or any(why == "value" for _, why in value.suspects):
                raise NotScalarError("")
        except TooDeepError:
            raise
        except InputError as error:
            value = reader.named_rows[row] = Value(reader.unknown(row, why=error.cause).tree)
    if len(value.tree.walk()) > MAX_SIZE // 10:
        raise InputError(f"the definition of {name} expands to more than {MAX_SIZE // 10:,} operations")
    reader.lets[name] = value


def _defining(reader: Reader, row: Row) -> Value:
    """Where nobody vouches for a definition, one that cannot be read is better left out."""
    value = reader.term(row)
    head = value.tree.args[0] if value.tree.kind == "call" else value.tree
    if value.kind not in ("real", "vector", "matrix") or (
        head.text in reader.unknowns and reader.unknowns[head.text].why
    ):
        raise InputError(f"{latex(row)} is outside the language")
    return value


class _Splicer:
    def __init__(self, reader: Reader, formula: Formula) -> None:
        self.reader, self.lexicon, self.rows = reader, reader.lexicon, formula.rows

    def tree(self, tree: Tree) -> Tree:
        if tree.kind == "name":
            return self._name(tree)
        if not tree.args:
            return tree
        variables = bound_in(tree)
        is_counted = any(part.kind == "range" for part in tree.args[2:] for part in part.args) or tree.kind == "call"
        members = next((part.args[-1] for part in tree.args[2:] if part.kind in ("in", "tuple") and part.args), tree)
        with self.reader.binding({own.text: self.bound(own, is_counted, members.text) for own in variables}):
            is_applied = tree.kind in ("call", "bracket") and tree.args[0].kind == "name"
            head = [self._head(tree.args[0], tree.kind)] if is_applied else []
            args = [self.variable(arg) if arg in variables else self.tree(arg) for arg in tree.args[len(head) :]]
        return tree.like(tree.kind, *head, *args, text=tree.text)

    def bound(self, variable: Tree, is_counted: bool, members: str = "") -> Bound:
        name, lexicon = variable.text, self.lexicon
        words = {word.text for word in variable.args}
        if not words and lexicon.is_declared(members, "set"):
            words = lexicon.declared[members].words - {"set"} or {"integer"}
        if self.reader.guessing and not words and name in self.reader.usage.functions and name in "fgh":
            words = {"function"}
        meaning = lexicon.meaning(Node("letter", name), name, name)
        kind = "vector" if "vector" in words else "matrix" if "matrix" in words else "real" if words else meaning.kind
        is_whole = "integer" in words or (not words and (is_counted or (len(name) == 1 and name not in _POINTS)))
        sizes = {size for declared in lexicon.declared.values() for size in declared.sizes}
        is_taken = self.reader.guessing and (
            lexicon.is_sequence(name) or name in sizes or name in self.reader.definitions
        )
        value = Value(named(f"{name}_" if is_taken else name), kind, (name,) if meaning.is_open and not words else ())
        return Bound(
            value,
            kind == "real" and is_whole,
            frozenset(words | ({"function"} if lexicon.is_declared(name, "function") else set())),
        )

    def variable(self, variable: Tree) -> Tree:
        """With the sort that the display gives to its letter. Sizes are found later, from use."""
        value = self.reader.bound[variable.text].value
        kind, name = value.kind, value.tree.text
        words = [word.text for word in variable.args]
        if self.reader.guessing and not words and "function" in self.reader.bound[variable.text].words:
            return named(name, "function")
        is_inferred = not words and name not in self.lexicon.declared and kind in ("vector", "matrix")
        return named(name, *([kind] if is_inferred else words))

    def _head(self, head: Tree, kind: str) -> Tree:
        reader, name = self.reader, self._own(head.text)
        if name in self.rows or name in reader.lets:
            return self._name(head)
        is_known = name in self.lexicon.declared or name in reader.definitions or name in reader.bound
        if kind == "bracket" and self.lexicon.is_sequence(name) and not is_known:
            sequence = self.lexicon.sequence_name(name)
            return reader.symbol(sequence, self.lexicon.kinds.get(name + "[]", "real"), "sequence")
        is_letter = len(name.split("_")[0]) == 1 or name in reader.usage.functions
        if kind == "call" and not is_known and name not in FUNCTION_NAMES and is_letter:
            return reader.symbol(name, self.lexicon.kinds.get(name + "()", "real"), "function")
        return head.like(
            "name", text=name if kind == "call" or not self.lexicon.is_declared(name, "real") else head.text
        )

    def _own(self, name: str) -> str:
        """`real e` makes `e` the letter."""
        is_letter = name in RESERVED and (f"{name}_" in self.lexicon.declared or f"{name}_" in self.reader.lets)
        return f"{name}_" if is_letter and name not in self.reader.bound else name

    def _name(self, tree: Tree) -> Tree:
        reader, name = self.reader, self._own(tree.text)
        if row := self.rows.get(name):
            if has_relation(row):
                return reader.statement(row)
            value = reader.term(row)
            if value.kind in ("row", "tensor"):
                raise InputError(f"{latex(row)} is read only as a number, a vector or a matrix; declare its letters")
            return value.tree
        if name in reader.bound:
            return self.variable(tree) if tree.args else reader.bound[name].value.tree if reader.guessing else tree
        if name in reader.lets:
            return reader.lets[name].tree
        if name in self.lexicon.declared or name in _OWN_WORDS or name in reader.definitions:
            return tree.like("name", text=name)
        stem, _, script = name.rpartition("_")
        if stem and self.lexicon.is_sequence(stem) and re.fullmatch(r"[A-Za-z]|\d+", script):
            reader.loosely_indexed.add(self.lexicon.sequence_name(stem))
            index = number(script) if script.isdigit() else self._name(named(script))
            return made("bracket", self._head(named(stem), "bracket"), index)
        if script == "star" and stem in self.lexicon.declared and kind_of(self.lexicon.declared[stem]) != "real":
            return read_letter(reader, Node("letter", stem, sup=(Node("sign", "*"),)))[0].tree
        if script in reader.bound and stem:
            raise InputError(
                f"{name} is one variable, which does not change with the bound {script}; write {stem}[{script}]"
            )
        return tree
