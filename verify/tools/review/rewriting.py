"""An edit of a step, as the smallest change to the author's own LaTeX."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from os.path import commonprefix
from typing import Literal, NamedTuple

from ....theory.latex.syntax.nodes import Node, Row, latex, tokens_of, walk
from ....theory.latex.syntax.symbols import BRACKETS, SYNONYMS
from ....theory.latex.syntax.tokens import Token
from .judgement import Edit
from .quotation import Quotation, Span, unpaired, without_layout

_LEXEME = re.compile(r"\\[A-Za-z]+|\\.|[0-9.]*[0-9]|.", re.DOTALL)
_ONE_TOKEN = re.compile(r"\\[A-Za-z]+|\\?.")
_COMMAND_AT_END = re.compile(r"\\[A-Za-z]+\Z")
_MARKS = {"sub": "_", "sup": "^"}


class Piece(NamedTuple):
    fate: Literal["kept", "removed", "added"]
    text: str


@dataclass(frozen=True)
class Change:
    """In the file, `new` takes the place of `old`."""

    span: Span
    line: int
    old: str
    new: str

    @property
    def location(self) -> str:
        return f"{self.span.file}:{self.line}"


@dataclass(frozen=True)
class Rewritten:
    edit: Edit
    pieces: tuple[Piece, ...]  # Of the step's text.
    changes: tuple[Change, ...] = ()  # Empty if the edit lies in a macro that gives more than one side.

    @property
    def latex(self) -> str:
        return " ".join("".join(piece.text for piece in self.pieces if piece.fate != "removed").split())


def rewritten(step: Quotation, edit: Edit) -> Rewritten:
    rows = tuple(row for row in (edit.lhs, (edit.sign,), edit.rhs) if row)
    changes = _Rewriter(step).changes(rows)
    if changes is None or step.spans is None:
        return Rewritten(edit, (Piece("removed", step.latex), Piece("added", " ".join(map(latex, rows)))))
    pieces: list[Piece] = []
    for span in step.spans:
        text, position = step.sources[span.file], span.start
        for change in (change for change in changes if span.holds(change.span)):
            kept = text[position : change.span.start]
            pieces += [Piece("kept", kept), Piece("removed", change.old), Piece("added", change.new)]
            position = change.span.end
        pieces.append(Piece("kept", text[position : span.end] + " "))
    return Rewritten(edit, tuple(Piece(fate, without_layout(text)) for fate, text in pieces if text), tuple(changes))


def _bare(node: Node) -> Node:
    return replace(node, sub=(), sup=())


def _joined(before: str, after: str) -> str:
    would_merge = _COMMAND_AT_END.search(before) if after[:1].isalpha() else (before[-1:] + after[:1]).isdigit()
    return f"{before} {after}" if would_merge and before and after else before + after


def shared_ends(first: "Row | list[str]", second: "Row | list[str]") -> tuple[int, int]:
    """How many items they begin with alike, and then end with alike."""

    def count(pairs: Iterator[tuple[object, object]]) -> int:
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    head = count(zip(first, second, strict=False))
    return head, count(zip(first[head:][::-1], second[head:][::-1], strict=False))


class _Rewriter:
    def __init__(self, step: Quotation) -> None:
        self.step, self.sources = step, step.sources
        whole = tuple(node for row in step.rows for node in row)
        self.nodes = list(walk(whole))
        self.tokens = [token for token in tokens_of(whole) if token.end]
        self.shown = [token for token in step.scene.display.tokens if token.text != " "]
        self.own = {id(node) for node in self.nodes}

    def changes(self, rows: tuple[Row, ...]) -> list[Change] | None:
        return self._of_rows(self.step.rows, rows, is_argument=False) if len(rows) == len(self.step.rows) else None

    def _of_rows(self, old: tuple[Row, ...], new: tuple[Row, ...], is_argument: bool) -> list[Change] | None:
        found = [self._of_a_row(a, b, is_argument) for a, b in zip(old, new, strict=True) if a != b]
        return None if None in found else sorted((c for part in found for c in part or ()), key=lambda c: c.span)

    def _exact(self, tokens: tuple[Token, ...], mark: str = "") -> Span | None:
        """Their span, if it gives no other part of the step, as a macro's call may, and no `^` or `_` but `mark`."""
        span = self.sources.span(tokens)
        if not span or Counter(token for token in self.tokens if span.holds(token)) - Counter(tokens):
            return None
        first = next((token.text for token in self.shown if span.holds(token)), "")
        return span if (first if first in _MARKS.values() else "") == mark else None

    def _of_a_row(self, old: Row, new: Row, is_argument: bool) -> list[Change] | None:
        if not old or not new:
            return None
        head, tail = shared_ends(old, new)
        if len(old) == len(new) == head + tail + 1 and (inner := self._of_parts(old[head], new[head])):
            return inner
        if head + tail == len(old):  # What is put in needs a neighbour to tell its place.
            head, tail = (head, tail - 1) if tail else (head - 1, tail)
        for before, after in sorted(((a, b) for a in range(head + 1) for b in range(tail + 1)), key=sum, reverse=True):
            if span := self._exact(tokens_of(old[before : len(old) - after])):
                text = self._spelt(new[before : len(new) - after])
                is_bare = self._is_bare_argument(span, is_argument and len(old) == 1)
                return [self._change(span, f"{{{text}}}" if is_bare and not _ONE_TOKEN.fullmatch(text) else text)]
        return None

    def _of_parts(self, old: Node, new: Node) -> list[Change] | None:
        """If only what is inside it, or in its scripts, has changed."""
        if replace(_bare(old), rows=()) != replace(_bare(new), rows=()) or len(old.rows) != len(new.rows):
            return None
        if old.kind == "bracket" and not old.token.end:  # Only braces stand for it.
            return None
        return self._of_rows((*old.rows, old.sub, old.sup), (*new.rows, new.sub, new.sup), is_argument=True)

    def _is_bare_argument(self, span: Span, is_whole_row: bool) -> bool:
        """Whether TeX takes one token here, as after the `^` of `x^2`, or in `\\norm v`."""
        shown = self.shown
        calls = (t for t in shown if t.start < span.start and Span(t.file, t.start, t.end).holds(span))
        call = max(calls, key=lambda token: token.start, default=None)
        if call and _ONE_TOKEN.fullmatch(self.sources.text(span)):
            opened = self.sources.text(Span(span.file, call.start, span.start))
            if not unpaired(opened)[1] and not opened.rstrip().endswith(("[", "(")):
                return True
        before = next((last.text for last, token in zip(shown, shown[1:], strict=False) if span.holds(token)), "{")
        return is_whole_row and SYNONYMS.get(before, before) not in ("{", "|", "\\|", *BRACKETS)

    def _change(self, span: Span, new: str) -> Change:
        text = self.sources[span.file]
        old_parts, new_parts = _LEXEME.findall(self.sources.text(span)), _LEXEME.findall(new)
        head, tail = shared_ends(old_parts, new_parts)
        start = span.start + len("".join(old_parts[:head]))
        old, new = ("".join(parts[head : len(parts) - tail]) for parts in (old_parts, new_parts))
        span = Span(span.file, start, start + len(old))
        before, after = self.sources.before(span), text[span.end : span.end + 1]
        new = _joined(_joined(before, new), after)[len(before) :].removesuffix(after)
        return Change(span, text.count("\n", 0, start) + 1, old, new)

    def _spelt(self, row: Row) -> str:
        text, start = "", 0
        while start < len(row):
            end, part = self._longest_quotation(row, start) or (start + 1, self._spelt_anew(row[start]))
            is_apart = start > 0 and any(node.is_sign("+", "-") for node in row[max(start - 1, 1) : start + 1])
            text = f"{text} {part}" if is_apart or (start and row[start - 1].is_sign(",")) else _joined(text, part)
            start = end
        return text

    def _longest_quotation(self, row: Row, start: int) -> tuple[int, str] | None:
        """Of nodes from here on that the author wrote in this order, with where they end."""
        run = tuple(takewhile(lambda node: id(node) in self.own and node.token.end, row[start:]))
        for length in range(len(run), 0, -1):
            starts = [node.token.start for node in run[:length]]
            if starts == sorted(starts) and (span := self._exact(tokens_of(run[:length]))):
                return start + length, self.sources.text(span)
        return None

    def _spelt_anew(self, node: Node) -> str:
        scripts = sorted(
            self._script(getattr(node, slot), mark) for slot, mark in _MARKS.items() if getattr(node, slot)
        )
        return self._base(_bare(node)) + "".join(text for _, text in scripts)

    def _base(self, node: Node) -> str:
        alike = (other for other in self.nodes if other.token.end and _bare(other) == node)
        for other in sorted(alike, key=lambda other: other.token != node.token):
            if span := self._exact(tokens_of((_bare(other),))):
                return self.sources.text(span)
        if node.kind == "sign" and (span := self._exact(node.own_tokens)):
            spellings = [node.text, *(other for other, name in SYNONYMS.items() if name == node.text)]
            ending = self.sources.text(span)[::-1]  # The author who writes \leq writes \geq.
            return max(spellings, key=lambda spelling: len(commonprefix([spelling[::-1], ending])))
        inner, primes = [self._spelt(row) for row in node.rows], "'" * node.primes
        if node.kind == "bracket":
            return _joined(node.text, inner[0]) + node.closing + primes
        if node.text == "\\sqrt" and len(inner) == 2:
            return f"\\sqrt[{inner[1]}]{{{inner[0]}}}{primes}"
        if inner:
            return node.text.replace("underbraced", "underbrace") + "".join(f"{{{part}}}" for part in inner) + primes
        return latex((node,))

    def _script(self, row: Row, mark: str) -> tuple[float, str]:
        """With its place, so that the author's scripts keep their order and new ones come last."""
        text = self._spelt(row)
        tokens = tokens_of(row) if all(id(node) in self.own for node in row) else ()
        if call := self._exact(tokens, mark):
            return call.start, self.sources.text(call)
        span = self._exact(tokens)
        if span and (opening := re.search(rf"\{mark}\s*(\{{\s*)?\Z", self.sources.before(span))):
            return span.start, opening.group() + text + ("}" if opening[1] else "")
        return float("inf"), mark + (text if _ONE_TOKEN.fullmatch(text) else f"{{{text}}}")
