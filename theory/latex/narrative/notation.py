"""The symbols of a formula: which are free, which are indices, and what an equation may define."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..reading.names import family, identity, plain_name
from ..reading.reach import loose_letters
from ..syntax.layout_grammar import formula_row
from ..syntax.nodes import Node, Row, latex, letters, sides, split, walk
from ..syntax.preprocessor import expand_text
from ..syntax.symbols import BIG_OPERATORS, GREEK
from ..syntax.tokens import Token, tokenize

COUNTERS = frozenset("ijkt")
POINTS = frozenset("uvwxyz")
INDICES = COUNTERS | {*"smnTK", "tau", "ell"}
_SHIFTED = re.compile(r"\(?[ijkstn][-+]\d\)?")
_OPERATORS = re.compile(r"(Pi|Gamma|E|E_bb|P_bb|R_bb|Var|Cov|tr|O|O_cal|arg.*|proj|Proj|diag|sign|sgn)(_.*)?|e_")
_CACHED_SIDES = 64
_NUMBER_SETS = {f"{letter}_bb" for letter in "RNZEP1"}


@dataclass(frozen=True)
class Head:
    """A name with its indices and arguments, as `F_t(x)`."""

    node: Node
    arguments: tuple[Row, ...] = ()

    @property
    def parameters(self) -> list[Node]:
        """The arguments, if they are plain letters."""
        nodes = [row[0] for row in self.arguments if len(row) == 1 and is_plain(row[0])]
        return nodes if len({*map(identity, nodes)}) == len(self.arguments) else []

    @property
    def is_shifted(self) -> bool:
        return any(_SHIFTED.fullmatch(latex(row)) for row in index_rows(self.node))


def is_plain(node: Node) -> bool:
    return node.kind == "letter" and not node.sub and not node.sup


def row_of(text: str) -> Row:
    return formula_row(expand_text(text, {}, Token(" ")) if "\\begin" in text else list(tokenize(text)))


def written(row: Row) -> str:
    """Between dollars, so that it is laid out as the same row again."""
    return "$" + re.sub(r"\$([^$]*)\$", r"\\(\1\\)", latex(_respelt(row))) + "$"


def _respelt(row: Row) -> Row:
    def respelt(node: Node) -> Node:
        node = replace(node, rows=tuple(map(_respelt, node.rows)), sub=_respelt(node.sub), sup=_respelt(node.sup))
        if node.text == "\\sqrt" and len(node.rows) == 2:
            return replace(node, text=f"\\sqrt[{latex(node.rows[1])}]", rows=node.rows[:1])
        if node.text == "\\underbraced":
            return replace(node, text="\\underbrace")
        if node.kind == "sign" and (name := re.match(r"\\begin(\{[^}]*\})", node.text)):
            return replace(node, text=f"{node.text}\\end{name[1]}")
        return replace(node, text="\\times") if node.token.text == "\\times" else node

    is_special = any(node.text.startswith(("\\sqrt", "\\underbraced", "\\begin", "\\cdot")) for node in walk(row))
    return tuple(map(respelt, row)) if is_special else row


def free_letters(row: Row) -> frozenset[str]:
    return frozenset[str]().union(*(own.letters for own in map(_inventory, sides(row))))


def symbols(row: Row) -> frozenset[str]:
    return frozenset[str]().union(*(own.symbols for own in map(_inventory, sides(row))))


def indices(row: Row) -> frozenset[str]:
    return frozenset[str]().union(*(own.indices for own in map(_inventory, sides(row))))


class _Inventory(NamedTuple):
    letters: frozenset[str]
    symbols: frozenset[str]
    indices: frozenset[str]


@lru_cache(maxsize=_CACHED_SIDES)
def _inventory(side: Row) -> _Inventory:
    """Of what is free in it. A side of a chain stands in two links, and in the chain's conclusion."""
    nodes = [*walk(side)]
    is_binding = any(node.is_sign(*BIG_OPERATORS) or (node.text == "E" and node.sub) for node in nodes)
    loose = loose_letters(side) if is_binding else letters(side)
    names = [node for node in nodes if node.is_name and node.stem in loose and family(node) not in _NUMBER_SETS]
    # A list of cases or a matrix is one sign, whose text has not been laid out.
    blocks = " ".join(node.text for node in nodes if node.kind == "sign" and node.text.startswith("\\begin"))
    hidden, free = letters_in(blocks), frozenset(node.stem for node in names)
    scripts = [row for node in nodes if node.is_name and (node.sub or node.sup) for row in index_rows(node)]
    scripts += [
        second.inside
        for first, second in pairwise(nodes)
        if first.kind == "letter" and not first.marks and second.is_bracket("[") and letters(second.inside) <= COUNTERS
    ]
    return _Inventory(
        free | hidden, frozenset(map(symbol, names)), free & frozenset[str]().union(*map(letters, scripts))
    )


def letters_in(text: str) -> frozenset[str]:
    """Of a formula that cannot be laid out."""
    words = re.findall(r"\\?[A-Za-z]+", re.sub(r"\\(label|tag|text|begin|end) *\{.*?\}", " ", text))
    return frozenset(word.lstrip("\\") for word in words if len(word) == 1 or word in GREEK)


def index_rows(node: Node) -> list[Row]:
    """The scripts that pick a term of a sequence. `x^k` is taken for one only in the letters that count iterations."""
    below = split(node.sub, ",") if node.sub and letters(node.sub) and letters(node.sub) <= INDICES else []
    is_above = re.fullmatch(r"\(?[kt]([-+]\d)?\)?|\([ijsnT]([-+]\d)?\)", latex(node.sup)) and node.text != "e"
    return [*below, node.sup] if is_above else below


def has_shift(row: Row) -> bool:
    """Whether it has an index such as `t + 1`."""
    return any(Head(node).is_shifted for node in walk(row) if node.is_name)


def outside_scripts(row: Row) -> Iterator[Node]:
    for node in row:
        yield node
        for part in node.rows:
            yield from outside_scripts(part)


def symbol(node: Node) -> str:
    """One name for all the terms of a sequence, and another for the bare letter."""
    count = len(index_rows(node))
    return family(node) + "[]" * count if count else identity(node)


def head_of(row: Row) -> Head | None:
    node, *rest = row or [Node("sign", "")]
    if not node.is_name or (node.primes and rest) or _OPERATORS.fullmatch(identity(node)):
        return None
    is_power = node.sup and (node.sup[0].kind == "number" or node.sup[0].is_sign("-", "\\top"))
    if is_power and latex(node.sup) != "0":
        return None
    if not rest:
        return Head(node)
    is_call = len(rest) == 1 and rest[0].is_bracket("(") and not rest[0].has_scripts
    return Head(node, tuple(split(rest[0].inside, ",;"))) if is_call else None


def variable(row: Row) -> Node | None:
    """The letter that a condition is about: `x` in `0 < x \\le L` and in `\\|x\\| \\le 1`."""
    parts = [side for side in sides(row) if letters(side)]
    if len(parts) > 1 and len(sides(row)) == 3 and letters(sides(row)[1]):
        parts = [sides(row)[1]]
    side = parts[0] if parts else ()
    side = side[0].inside if len(side) == 1 and side[0].is_bracket("\\lvert", "\\lVert") else side
    return side[0] if len(side) == 1 and side[0].is_name and plain_name(side[0]) and head_of(side) else None
