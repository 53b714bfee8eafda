"""The symbols of a formula: which are free, which are indices, and what an equation may define."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from ..reading.names import family, identity, plain_name
from ..reading.reach import loose_letters
from ..syntax.nodes import Node, Row, latex, letters, rows_within, sides, split, walk

COUNTERS = frozenset("ijkt")
POINTS = frozenset("uvwxyz")
INDICES = COUNTERS | {*"smnTK", "tau", "ell"}
_SHIFTED = re.compile(r"\(?[ijkstn][-+]\d\)?")
_OPERATORS = re.compile(r"(Pi|Gamma|E|E_bb|P_bb|R_bb|Var|Cov|tr|O|O_cal|arg.*|proj|Proj|diag|sign|sgn)(_.*)?|e_")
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
    named = {node.stem for node in walk(row) if node.is_name and family(node) not in _NUMBER_SETS}
    in_cases = (node.text for node in walk(row) if node.kind == "sign" and node.text.startswith("\\begin"))
    hidden = {name for text in in_cases for name in re.findall(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])", text)}
    return frozenset(hidden | (named & set[str]().union(*map(loose_letters, sides(row)))))


def index_rows(node: Node) -> list[Row]:
    """The scripts that pick a term of a sequence. `x^k` is taken for one only in the letters that count iterations."""
    below = split(node.sub, ",") if node.sub and letters(node.sub) and letters(node.sub) <= INDICES else []
    is_above = re.fullmatch(r"\(?[kt]([-+]\d)?\)?|\([ijsnT]([-+]\d)?\)", latex(node.sup)) and node.text != "e"
    return [*below, node.sup] if is_above else below


def indices(row: Row) -> frozenset[str]:
    found = (letters(part) for node in walk(row) if node.is_name for part in index_rows(node))
    entries = (
        letters(second.inside)
        for part in rows_within(row)
        for first, second in pairwise(part)
        if first.kind == "letter" and not first.marks and second.is_bracket("[") and letters(second.inside) <= COUNTERS
    )
    return frozenset[str]().union(*found, *entries) & free_letters(row)


def outside_scripts(row: Row) -> Iterator[Node]:
    for node in row:
        yield node
        for part in node.rows:
            yield from outside_scripts(part)


def symbol(node: Node) -> str:
    """One name for all the terms of a sequence, and another for the bare letter."""
    count = len(index_rows(node))
    return family(node) + "[]" * count if count else identity(node)


def symbols(row: Row) -> frozenset[str]:
    free = free_letters(row)
    return frozenset(symbol(node) for node in walk(row) if node.is_name and node.stem in free)


def head_of(row: Row) -> Head | None:
    if not row or not row[0].is_name or row[0].primes and len(row) > 1 or _OPERATORS.fullmatch(identity(row[0])):
        return None
    node = row[0]
    is_power = node.sup and (node.sup[0].kind == "number" or node.sup[0].is_sign("-", "\\top"))
    if is_power and latex(node.sup) != "0":
        return None
    if len(row) == 1:
        return Head(node)
    is_call = len(row) == 2 and row[1].is_bracket("(") and not row[1].has_scripts
    return Head(node, tuple(split(row[1].inside, ",;"))) if is_call else None


def variable(row: Row) -> Node | None:
    """The letter that a condition is about: `x` in `0 < x \\le L` and in `\\|x\\| \\le 1`."""
    parts = [side for side in sides(row) if letters(side)]
    if len(parts) > 1 and len(sides(row)) == 3 and letters(sides(row)[1]):
        parts = [sides(row)[1]]
    side = parts[0] if parts else ()
    side = side[0].inside if len(side) == 1 and side[0].is_bracket("\\lvert", "\\lVert") else side
    return side[0] if len(side) == 1 and side[0].is_name and plain_name(side[0]) and head_of(side) else None
