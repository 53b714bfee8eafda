"""Cutting a display into one row for each of its steps."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from .....theory.errors import InputError
from .....theory.latex.reading.links import Link
from .....theory.latex.syntax.nodes import tokens_of
from .....theory.latex.syntax.symbols import OTHER_RELATIONS, RELATIONS, SYNONYMS
from .....theory.latex.syntax.tokens import Stream, Token, spelling
from .mathml import nesting

_WRAPPER = re.compile(r"\\(begin|end)\{(split|aligned(at)?|gathered|multlined)\}")
_STACKS = ("\\overset", "\\stackrel", "\\underset")
_REMARKS = ("\\tag", "\\intertext", "\\shortintertext", "\\footnote")
_SIGNS = {*RELATIONS, *OTHER_RELATIONS, *_STACKS}
_SKIP = re.compile(r"\*?\[-?[0-9.]+[a-z]{2}\]")
_PREFIX = re.compile(r"\\([bB]igg?l?|not|math(op|rel)|displaystyle)|[:<>]")  # It belongs with what follows it.

Item = list[Token]  # A token, or a whole group.


@dataclass
class DisplayRow:
    lhs: list[Token] = field(default_factory=list)  # Empty if it goes on from the row above.
    lines: list[list[Token]] = field(default_factory=list)  # The first begins with the relation.
    remarks: list[list[Token]] = field(default_factory=list)  # In text mode.
    labels: list[str] = field(default_factory=list)


def display_rows(tokens: list[Token], links: list[Link]) -> list[DisplayRow] | None:
    """None if some relation lies within a group, which cannot be cut."""
    items = _items(tokens)
    starts: list[int] = []
    signs: list[int] = []
    for link, before in zip(links, [None, *links], strict=False):
        after = signs[-1] + 1 if signs else 0
        sign = _holding(items, link.sign.token, after, link.sign.text)
        if sign is None or not _is_only_a_sign(items[sign]):
            return None
        goes_on = before is not None and before.rhs is link.lhs
        firsts = (_holding(items, token, after) for token in tokens_of(link.lhs[:1]) if not goes_on)
        signs.append(_with_prefix(items, sign, after))
        starts.append(_with_prefix(items, min([sign, *(i for i in firsts if i is not None)]), after) if starts else 0)
    ends = [*starts[1:], len(items)]
    return [_row(items[a:b], items[b:c]) for a, b, c in zip(starts, signs, ends, strict=True)]


def whole_row(tokens: list[Token]) -> DisplayRow:
    return _row([], _items(tokens))


def _unwrapped(stream: Stream) -> Iterator[Token]:
    for token in stream:
        if not _WRAPPER.fullmatch(token.text):
            yield token
        elif token.text == "\\begin{alignedat}":
            with suppress(InputError):
                stream.argument()


def _items(tokens: list[Token]) -> list[Item]:
    items: list[Item] = []
    depth = owed = 0
    for token in _unwrapped(Stream(tokens)):
        if depth or owed:
            items[-1].append(token)
        elif token.text != " ":
            items.append([token])
        depth = max(0, depth + nesting(token.text))
        if not depth and owed and token.text not in (" ", "*"):
            owed -= 1
        elif not depth and not owed:
            owed = 2 if token.text in _STACKS else int(token.text in (*_REMARKS, "\\label"))
    return items


def _holding(items: list[Item], wanted: Token, start: int, sign: str = "") -> int | None:
    """The first item from `start` with this token. A macro's tokens all have one place, so a sign's text counts too."""

    def is_it(token: Token) -> bool:
        is_there = token.file == wanted.file and wanted.start <= token.start and 0 < token.end <= wanted.end
        return is_there and (not sign or SYNONYMS.get(token.text, token.text) in (sign, "="))

    return next((i for i in range(start, len(items)) if any(map(is_it, items[i]))), None)


def _is_only_a_sign(item: Item) -> bool:
    shown = [token.text for token in item if token.text not in (" ", "{", "}")]
    return len(shown) == 1 or shown[0] in _STACKS


def _with_prefix(items: list[Item], position: int, least: int) -> int:
    while position > least and _PREFIX.fullmatch(items[position - 1][0].text):
        position -= 1
    return position


def _row(lhs: list[Item], rest: list[Item]) -> DisplayRow:
    row = DisplayRow()
    row.lhs = [token for line in _lines(lhs, row) for token in line]
    row.lines = _lines(rest, row)
    return row


def _lines(items: list[Item], row: DisplayRow) -> list[list[Token]]:
    """The remarks and labels among the items go to the row."""
    lines: list[list[Item]] = [[]]
    for item in items:
        argument = [token for n, token in enumerate(item) if n > 1 or (n and token.text != "*")]
        if _name(item) in _REMARKS:
            row.remarks.append(argument)
        elif _name(item) == "\\label":
            row.labels.append(spelling(argument).removeprefix("{").removesuffix("}"))
        elif _name(item) == "\\\\":
            lines.append([])
        elif _name(item) not in ("\\nonumber", "\\notag"):
            lines[-1].append(item)
    return [line for line in map(_unaligned, lines) if line]


def _name(item: Item) -> str:
    return SYNONYMS.get(item[0].text, item[0].text)


def _unaligned(line: list[Item]) -> list[Token]:
    """Without the space at its ends, the `&` beside a relation, or the length that `\\\\[2pt]` left at its start."""
    if skip := _SKIP.match("".join(item[0].text for item in line)):
        line = line[len(skip.group()) :]
    names = [_name(item) for item in line]
    shown = [i for i, name in enumerate(names) if name not in ("&", "\\quad", "\\,")]
    kept = range(shown[0], shown[-1] + 1) if shown else ()
    return [token for i in kept if names[i] != "&" or _SIGNS.isdisjoint(names[i - 1 : i + 2]) for token in line[i]]
