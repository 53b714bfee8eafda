"""The names that letters, and terms read as scalars, have in formula syntax."""

import re
from dataclasses import dataclass, replace

from ...terms.relation import Relation, below, nonnegative
from ...terms.term import ONE, fresh_name, sym
from ..syntax.nodes import Node, Row, latex
from ..syntax.symbols import FONTS

_SUFFIXES = {"star", "prime", "hat", "bar", "tilde", "check", "dot", "at", "of", *FONTS.values()}
_RESERVED = ("E", "e", "pi")  # Formula syntax keeps these for numbers.
_IN_WORDS = {"+": "plus", "-": "minus", "*": "star", "'": "prime", "/": "over"}
_MAX_NAME_WORDS = 9


def is_star(row: Row) -> bool:
    return len(row) == 1 and row[0].is_sign("*")


def family(node: Node) -> str:
    """The name without scripts: `w_hat` for `\\hat{w}_t`."""
    return "_".join([node.stem, *(FONTS.get(mark, mark[1:]) for mark in node.marks)])


def _subscript(row: Row) -> str | None:
    """`i_j` for `i,j`. An expression such as `t+1` has no plain spelling."""
    if is_star(row):
        return "star"
    if any(node.has_scripts or node.rows or set(node.marks) - {"\\mathcal"} for node in row):
        return None
    text = "".join("_" if node.is_sign(",") else family(node).replace("_", "") for node in row)
    return text if re.fullmatch(r"\w+", text, re.ASCII) and not _SUFFIXES & set(text.split("_")) else None


def plain_name(node: Node) -> str | None:
    """`x_hat_1_prime` for `\\hat{x}_1'`. A superscript is part of the name only if it is a star."""
    subscript = _subscript(node.sub) if node.sub else ""
    if subscript is None:
        return None
    parts = [family(node), subscript, "star" if is_star(node.sup) else "", *["prime"] * node.primes]
    name = "_".join(filter(None, parts)).replace("-", "_")
    return f"{name}_" if name in _RESERVED else name


def identity(node: Node) -> str:
    """Tells one named thing from another, whether or not it has a plain name."""
    return plain_name(node) or latex((replace(node, sup=node.sup if is_star(node.sup) else ()),))


@dataclass(frozen=True)
class Scalar:
    """A term that is read as one unknown real number."""

    name: str
    latex: str
    letters: frozenset[str]  # It may depend on any of these.
    nonnegative: bool = False
    at_most_one: bool = False
    whole: bool = False

    @property
    def facts(self) -> list[Relation]:
        bounds = ((nonnegative(sym(self.name)), self.nonnegative), (below(sym(self.name), ONE), self.at_most_one))
        return [bound for bound, is_known in bounds if is_known]


class Names:
    """Gives each distinct term of a manuscript one name, made from its own letters."""

    def __init__(self) -> None:
        self._by_key: dict[str, str] = {}
        self._taken: set[str] = set()

    def name(self, key: str, prefix: str, row: Row) -> str:
        if key not in self._by_key:
            spelling = re.sub(r"\\(math[a-z]+|text|[lr][vV]ert|[lr]angle|frac)", " ", latex(row))
            words = [_IN_WORDS.get(word) or word for word in re.findall(r"[A-Za-z0-9]+|[-+*'/]", spelling)]
            stem = "_".join([prefix, *words[:_MAX_NAME_WORDS]])
            stem = re.sub("_(plus|minus|over)$", "", stem) if len(words) > _MAX_NAME_WORDS else stem
            self._by_key[key] = stem if stem not in self._taken else fresh_name(f"{stem}_v", self._taken)
            self._taken.add(self._by_key[key])
        return self._by_key[key]
