"""Finding a manuscript's displays and the comments that belong to each."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from ...errors import InputError
from .macros import Macro
from .preprocessor import SECTIONS, Expander
from .tokens import Stream, Token

_ENVIRONMENT = re.compile(
    r"\\begin\{((?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray)\*?)\}"
)
_BEFORE, _AFTER = 3000, 300  # Tokens of text that count as near a display: about a page, and a sentence or two.


@dataclass(frozen=True, eq=False)
class Comment:
    token: Token
    macros: Mapping[str, Macro]  # Those in force, for the formulas in it.

    @property
    def text(self) -> str:
        return self.token.text.partition(":")[2].strip()

    @property
    def is_for_all(self) -> bool:
        return self.token.text.lstrip("% \t").startswith("check-all")


@dataclass
class Display:
    opening: Token
    standing: list[Comment]  # The `check-all` comments in force.
    above: list[Comment]
    inside: list[Comment] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    closing: Token | None = None
    nearby: list[Token] = field(default_factory=list)  # The text round it, which may say what its letters are.

    @property
    def is_marked(self) -> bool:
        return bool(self.standing or self.above or self.inside)


@dataclass(frozen=True)
class _Standing:
    comment: Comment
    depth: int  # Of environments.
    level: int  # Of the section that it stands in; a heading at this level or above ends it.


class _Scanner:
    def __init__(self, expander: Expander, tokens: Iterable[Token]) -> None:
        self.expander, self.stream = expander, Stream(tokens)
        self.standing: list[_Standing] = []
        self.waiting: list[Comment] = []
        self.depth, self.level = 0, len(SECTIONS)
        self.last: Display | None = None

    def displays(self) -> Iterator[Display]:
        for token in self.stream:
            if token.is_comment:
                self._comment(Comment(token, dict(self.expander.macros)))
            elif closing := self._closing(token):
                self.last = self._display(token, closing)
                yield self.last
            else:
                self._prose(token)
        self._abandon_waiting()

    def _closing(self, token: Token) -> str:
        if token.text == "$":
            if self._second_dollar():
                return "$"
            self._abandon_waiting()
            self._skip_inline()
        if match := _ENVIRONMENT.fullmatch(token.text):
            return f"\\end{{{match[1]}}}"
        return "\\]" if token.text == "\\[" else ""

    def _second_dollar(self) -> bool:
        following = next(self.stream, None)
        if following and following.text != "$":
            self.stream.push([following])
        return following is not None and following.text == "$"

    def _skip_inline(self) -> None:
        """Up to the closing `$`, so that `$a$$b$` opens no display. A stray `$` hides no comment or environment."""
        for token in self.stream:
            if token.is_comment or token.text.startswith(("\\begin{", "\\end{", "\\[", *SECTIONS[1:])):
                if token.text.endswith(("matrix}", "cases}", "array}")) and not _ENVIRONMENT.match(token.text):
                    continue
                self.stream.push([token])
                return
            if token.text == "$":
                return

    def _comment(self, comment: Comment) -> None:
        if comment.is_for_all:
            self.standing.append(_Standing(comment, self.depth, self.level))
        elif self.last and self.last.closing and self.last.closing.place == comment.token.place:
            on_one_line = self.last.opening.place == comment.token.place
            (self.last.above if on_one_line else self.last.inside).append(comment)
        else:
            self.waiting.append(comment)

    def _display(self, opening: Token, closing: str) -> Display:
        display = Display(opening, [entry.comment for entry in self.standing], self.waiting)
        self.waiting = []
        if "alignat" in closing or "IEEE" in closing:
            self.stream.argument()
        depth = 0
        for token in self.stream:
            if token.text == closing and (closing != "$" or (depth == 0 and self._second_dollar())):
                display.closing = token
                break
            if token.text == "\\[" or _ENVIRONMENT.match(token.text):
                # This one was never closed, and its last comment belongs to the next.
                self.stream.push([comment.token for comment in display.inside[-1:]] + [token])
                break
            depth += (token.text == "{") - (token.text == "}")
            if token.is_comment:
                is_first = token.place == opening.place and all(t.text == " " for t in display.tokens)
                (display.above if is_first else display.inside).append(Comment(token, dict(self.expander.macros)))
            else:
                display.tokens.append(token)
        return display

    def _prose(self, token: Token) -> None:
        text = token.text
        if token.fault and self.waiting:
            self.expander.errors.append(InputError(token.fault, token.place))
            self.waiting = []
        elif text.startswith("\\begin{"):
            self.depth += 1
        elif text.startswith("\\end{"):
            self.depth -= 1
            self.standing = [entry for entry in self.standing if entry.depth <= self.depth]
            self._abandon_waiting()
            if text == "\\end{document}" and self.depth <= 0:
                self.stream.source = iter(())
        elif text in SECTIONS:
            self.level = SECTIONS.index(text)
            self.standing = [entry for entry in self.standing if entry.level < self.level]
        elif text in ("\\label", "\\vspace", "\\color"):
            self.stream.take("*")
            self.stream.argument()
        elif text.isalnum():
            self._abandon_waiting()

    def _abandon_waiting(self) -> None:
        for comment in self.waiting:
            cause = "this comment is not just above a display; move it to the line before the display begins"
            self.expander.errors.append(InputError(cause, comment.token.place))
        self.waiting = []


def find_displays(expander: Expander, tokens: Iterable[Token]) -> list[Display]:
    """The displays among the expander's `tokens`. Comments that belong to none are added to its errors."""
    seen: list[Token] = []
    displays = list(_Scanner(expander, (seen.append(token) or token for token in tokens)).displays())
    position = {id(token): i for i, token in enumerate(seen)}
    for display in displays:
        start = position.get(id(display.opening), 0)
        end = position.get(id(display.closing), start) + 1
        earlier = reversed(seen[max(start - _BEFORE, 0) : start])
        before = takewhile(lambda token: token.text not in SECTIONS[: SECTIONS.index("\\subsection")], earlier)
        after = takewhile(lambda token: not token.is_comment and token.text not in SECTIONS, seen[end : end + _AFTER])
        display.nearby = _from_a_word(list(before)[::-1]) + list(after)
    return displays


def _from_a_word(text: list[Token]) -> list[Token]:
    """Leaves out the end of a formula whose start was cut off."""
    dollars = [i for i, token in enumerate(text) if token.text == "$"]
    return text[dollars[0] + 1 :] if len(dollars) % 2 else text
