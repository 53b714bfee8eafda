"""The names that letters, and terms that are not read, have in formula syntax."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import TypeVar

from ..syntax.nodes import Node, Row, latex
from ..syntax.symbols import FONTS

_SUFFIXES = {"star", "prime", "hat", "bar", "tilde", "check", "dot", "at", "of", *FONTS.values()}
T = TypeVar("T")
RESERVED = ("E", "e", "pi")  # Formula syntax keeps these for numbers.


def is_star(row: Row) -> bool:
    return len(row) == 1 and row[0].is_sign("*")


def kept_on_the_node(compute: Callable[[Node], T]) -> Callable[[Node], T]:
    slot = compute.__name__

    @wraps(compute)
    def kept(node: Node) -> T:
        known = vars(node)
        if slot not in known:
            known[slot] = compute(node)
        return known[slot]

    return kept


@kept_on_the_node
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


@kept_on_the_node
def plain_name(node: Node) -> str | None:
    """`x_hat_1_prime` for `\\hat{x}_1'`. A superscript is part of the name only if it is a star."""
    subscript = _subscript(node.sub) if node.sub else ""
    if subscript is None:
        return None
    parts = [family(node), subscript, "star" if is_star(node.sup) else "", *["prime"] * node.primes]
    name = "_".join(filter(None, parts)).replace("-", "_")
    return f"{name}_" if name in RESERVED else name


@kept_on_the_node
def identity(node: Node) -> str:
    """Tells one named thing from another, whether or not it has a plain name."""
    return plain_name(node) or latex((replace(node, sup=node.sup if is_star(node.sup) else ()),))


@dataclass(frozen=True)
class Unknown:
    """A term that is outside the language."""

    name: str
    latex: str
    letters: frozenset[str]  # It may depend on any of these.
    why: str = ""  # What kept it from being read, if a declaration or brackets may mend that.
    nonnegative: bool = False
    at_most_one: bool = False
    whole: bool = False


class Names:
    """Numbers the distinct unknown terms of a manuscript."""

    def __init__(self) -> None:
        self._by_key: dict[str, str] = {}

    def name(self, key: str) -> str:
        return self._by_key.setdefault(key, f"unknown{len(self._by_key) + 1}")
