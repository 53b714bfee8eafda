"""A formula as it is laid out on the page, before anything is known of its meaning."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar

from ...errors import InputError
from .symbols import BRACKETS, KNOWN, OTHER_RELATIONS, RELATIONS
from .tokens import Token

MAX_NESTING = 40
T = TypeVar("T")

Kind = Literal["letter", "number", "word", "text", "sign", "bracket", "command", "group"]
ANYTHING = "?"  # Stands among a term's letters when it may depend on any variable.


class remembered(Generic[T]):  # noqa: N801
    """As `cached_property`, which takes a lock in Python 3.11. Readers ask a node the same things many times."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, owner: object, _: type | None = None) -> T:
        value = vars(owner)[self.compute.__name__] = self.compute(owner)
        return value


@dataclass(frozen=True)
class Node:
    """A `sign` is any lone symbol or command; a `command` has arguments; a `bracket` is named by its opening."""

    kind: Kind
    text: str
    rows: "tuple[Row, ...]" = ()
    closing: str = ""
    marks: tuple[str, ...] = ()  # Fonts and accents of a letter or word, innermost first.
    sub: "Row" = ()
    sup: "Row" = ()
    primes: int = 0
    spaced: bool = field(default=False, compare=False)  # A thin space comes before it.
    token: Token = field(default=Token(" "), compare=False)
    # Its other tokens that no part of it holds: a closing bracket, the letter under an accent, more digits, primes.
    companions: tuple[Token, ...] = field(default=(), compare=False, repr=False)

    @property
    def own_tokens(self) -> tuple[Token, ...]:
        return (self.token, *self.companions)

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts

    def is_bracket(self, *openings: str) -> bool:
        return self.kind == "bracket" and self.text in openings and BRACKETS[self.text] == self.closing

    @remembered
    def is_relation(self) -> bool:
        return self.kind == "sign" and (self.text in RELATIONS or self.text in OTHER_RELATIONS)

    @remembered
    def is_name(self) -> bool:
        return self.kind in ("letter", "word")

    @property
    def has_scripts(self) -> bool:
        return bool(self.sub or self.sup or self.primes)

    @remembered
    def stem(self) -> str:
        return self.text.lstrip("\\")

    @property
    def inside(self) -> "Row":
        return self.rows[0]

    @remembered
    def parts(self) -> "Row":
        """All the nodes within it."""
        return tuple(own for row in (*self.rows, self.sub, self.sup) for node in row for own in (node, *node.parts))

    @remembered
    def spelling(self) -> str:
        return _spelt(self, None)

    @remembered
    def letters(self) -> frozenset[str]:
        if self.is_name:
            own = [self.stem]
        elif self.kind == "text":
            own = re.findall("[A-Za-z]+", self.text)
        else:
            own = [ANYTHING] if self.kind == "sign" and self.text.startswith("\\") and self.text not in KNOWN else []
        return frozenset(own).union(*map(letters, (*self.rows, self.sub, self.sup)))

    @remembered
    def without_sub(self) -> "Node":
        return replace(self, sub=())

    @remembered
    def without_sup(self) -> "Node":
        return replace(self, sup=())


Row = tuple[Node, ...]


class TooDeepError(InputError):
    """Refuses the whole formula, even inside a term that need not be read."""


def check_depth(depth: int, place: str = "") -> None:
    if depth > MAX_NESTING:
        raise TooDeepError(f"the formula is nested more than {MAX_NESTING} deep", place)


def walk(row: Row) -> Iterator[Node]:
    for node in row:
        yield node
        yield from node.parts


def tokens_of(row: Row) -> tuple[Token, ...]:
    return tuple(token for node in walk(row) for token in node.own_tokens)


def rows_within(row: Row) -> list[Row]:
    return [row, *(part for node in walk(row) for part in (*node.rows, node.sub, node.sup))]


def has_label(node: Node) -> bool:
    """Whether the superscript tells which thing is meant, as in `x^*`, `x^{(k)}` or `V^\\pi`, and is no exponent."""
    if len(node.sup) != 1:
        return False
    script = node.sup[0]
    if script.kind in ("sign", "word", "text"):
        return True
    if node.kind == "number" or (node.text == "e" and not node.sub):
        return False
    if adds_a_number(node) and not letters(node.inside) & set("txz"):  # Those may be differentiated.
        return False
    if script.is_bracket("(") and not script.has_scripts:
        # An index is written k + 1, and an exponent 1 - a.
        first, second, *_ = *script.inside, script, script
        return not (first.kind == "number" and second.is_sign("+", "-"))
    return script.text == "\\pi" and node.is_name


def adds_a_number(node: Node) -> bool:
    """As `(1 - x)` does, which shows it to be a number itself."""
    parts = split(node.inside, "+-") if node.is_bracket("(", "[") else []
    return any(len(part) == 1 and part[0].kind == "number" for part in parts)


def letters(row: Row) -> frozenset[str]:
    """Every letter that occurs, in scripts and in text too."""
    return frozenset[str]().union(*(node.letters for node in row))


def split(row: Row, separators: Collection[str]) -> list[Row]:
    signs = {*separators}
    cuts = [i for i, node in enumerate(row) if node.kind == "sign" and node.text in signs]
    if not cuts:
        return [row]
    return [row[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(row)], strict=True)]


def sides(row: Row) -> list[Row]:
    return split(row, {node.text for node in row if node.is_relation})


def has_relation(row: Row) -> bool:
    return any(node.is_relation for node in row)


def latex(row: Row, renamed: Mapping[str, str] | None = None) -> str:
    """One spelling for rows that look alike, and different spellings for all others."""
    if renamed:
        return _joined([_spelt(node, renamed) for node in row])
    return "" if not row else row[0].spelling if len(row) == 1 else _joined([node.spelling for node in row])


def _spelt(node: Node, renamed: Mapping[str, str] | None) -> str:
    inner = [latex(part, renamed) for part in node.rows]
    if node.kind == "bracket":
        bar = {"\\lvert": "|", "\\lVert": "\\|"}.get(node.text) if "|" not in inner[0] else None
        text = _joined([bar or node.text, inner[0], bar or node.closing])
    elif node.kind in ("word", "text"):
        text = f"\\{'mathrm' if node.kind == 'word' else 'text'}{{{node.text}}}"
    else:
        text = (renamed or {}).get(node.text, node.text) + "".join(f"{{{part}}}" for part in inner)
    for mark in node.marks:
        text = f"{mark}{{{text}}}"
    scripts = [(sign, latex(part, renamed)) for sign, part in (("_", node.sub), ("^", node.sup)) if part]
    return text + "'" * node.primes + "".join(sign + (s if len(s) == 1 else f"{{{s}}}") for sign, s in scripts)


def _joined(parts: list[str]) -> str:
    def needs_space(before: str, after: str) -> bool:
        return before[-1:].isalnum() and after[:1].isalnum()

    return "".join(f" {b}" if needs_space(a, b) else b for a, b in zip(["", *parts], parts, strict=False))
