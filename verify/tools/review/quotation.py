"""Where the nodes of a step stand in the author's files, and the text that is there."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ....theory.latex.narrative.scenes import Scene
from ....theory.latex.syntax.includes import text_of
from ....theory.latex.syntax.nodes import Row, latex, tokens_of
from ....theory.latex.syntax.tokens import Token

_BRACE = re.compile(r"\\.|%.*|([{}])")
# What belongs to a node, and comes before any token that it holds.
_LEAD = re.compile(r"\\([bB]igg?m?|middle|left\s*\.|underset)\s*\Z")
_REACHES_TO_BRACES = re.compile(r"\\(bf|cal|rm|sf)\b|.*\\(over|choose)\b", re.DOTALL)
_LOOK_BACK = 400  # Characters in which an opening brace or a lead is looked for.
_LAYOUT = re.compile(
    r"(?P<kept>\\begin\{(?P<table>\w*(?:matrix|cases|array))\}(?s:.*?)\\end\{(?P=table)\}"
    r"|\\substack\{(?:[^{}]|\{[^{}]*\})*\}|\\[%&])"
    r"|%.*|&|\\\\\*?(?:\[[-\w. ]*\])?|\\label\{[^{}]*\}|\\no(?:number|tag)\b"
)


class Span(NamedTuple):
    file: str
    start: int
    end: int

    def holds(self, token: "Token | Span") -> bool:
        return token.file == self.file and self.start <= token.start and token.end <= self.end


class Sources(dict[str, str]):
    """The text of each file, read when it is first wanted."""

    def __missing__(self, file: str) -> str:
        self[file] = text_of(Path(file))
        return self[file]

    def read(self, paths: Iterable[Path]) -> None:
        self.update((str(path), text_of(path)) for path in paths)

    def text(self, span: Span) -> str:
        return self[span.file][span.start : span.end]

    def before(self, span: Span) -> str:
        return self[span.file][max(span.start - _LOOK_BACK, 0) : span.start]

    def span(self, tokens: Iterable[Token]) -> Span | None:
        """The shortest stretch of one file that holds them, and in which the braces pair."""
        located = [token for token in tokens if token.end]
        if len({token.file for token in located}) != 1:
            return None
        span = Span(located[0].file, min(token.start for token in located), max(token.end for token in located))
        text = self[span.file]
        unopened, unclosed = unpaired(self.text(span))
        openings = _open_braces(self.before(span)) if unopened else []
        if unopened > len(openings):
            return None
        start = span.start - (len(self.before(span)) - openings[-unopened] if unopened else 0)
        end = span.end
        for brace in _braces(text, end) if unclosed else ():
            unclosed, end = unclosed + (1 if brace.group() == "{" else -1), brace.end()
            if not unclosed:
                break
        if _REACHES_TO_BRACES.match(text, start, end) and text[start - 1 : start] + text[end : end + 1] == "{}":
            start, end = start - 1, end + 1
        lead = _LEAD.search(text, max(start - _LOOK_BACK, 0), start)
        return Span(span.file, lead.start() if lead else start, end)


def _braces(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    return (match for match in _BRACE.finditer(text, start) if match[1])


def _open_braces(text: str) -> list[int]:
    opened: list[int] = []
    for brace in _braces(text):
        opened = [*opened, brace.start()] if brace.group() == "{" else opened[:-1]
    return opened


def unpaired(text: str) -> tuple[int, int]:
    """How many braces close without opening, and open without closing."""
    depth = least = 0
    for brace in _braces(text):
        depth += 1 if brace.group() == "{" else -1
        least = min(least, depth)
    return -least, depth - least


def without_layout(text: str) -> str:
    """On one line, with no comment, label, line break or alignment mark."""
    return re.sub(r"\s+", " ", _LAYOUT.sub(lambda match: match["kept"] or " ", text))


class Quotation:
    """One step, as the author wrote it."""

    def __init__(self, scene: Scene, sources: Sources) -> None:
        self.scene, self.sources = scene, sources

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        link = self.scene.link
        return tuple(row for row in (link.lhs, (link.sign,), link.rhs) if row)

    @cached_property
    def spans(self) -> list[Span] | None:
        """Of the sides and the sign, or of the one macro call that gives several of them."""
        merged: list[Span] = []
        for row in self.rows:
            if not (span := self.sources.span(tokens_of(row))):
                return None
            while merged and merged[-1].file == span.file and span.start < merged[-1].end:
                last = merged.pop()
                span = Span(span.file, min(last.start, span.start), max(last.end, span.end))
            merged.append(span)
        return merged

    @property
    def latex(self) -> str:
        if not self.scene.links:
            span = self.sources.span(token for token in self.scene.display.tokens if token.text != " ")
            return " ".join(re.sub(r"(?<!\\)%.*", "", self.sources.text(span)).split()) if span else ""
        if self.spans is None:
            return " ".join(map(latex, self.rows))
        return " ".join(without_layout(self.sources.text(span)).strip() for span in self.spans)
