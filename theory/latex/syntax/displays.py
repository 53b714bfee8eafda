"""Finding a manuscript's displays and the comments that belong to each."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from ...errors import InputError
from .command_names import DISPLAYS, SECTIONS
from .foreign import UNSEEN_DISPLAY
from .includes import LimitError
from .macros import Macro
from .preprocessor import ENTER, LEAVE, Expander
from .symbols import RELATIONS, SYNONYMS
from .tokens import Stream, Token

_ENVIRONMENT = re.compile(rf"\\begin\{{({DISPLAYS.pattern})\}}")
# Environments that set a formula apart, to judge by their names, and that are not read.
_OTHER_DISPLAY = re.compile(
    r"\\begin\{(?!subequations|dgroup)(\w*(?:eqn|equation|align|gather|cases|eq\b|mathpar|darray|dseries)\w*\*?)\}"
)
_INLINE = {"$": "$", "\\(": "\\)", "\\begin{math}": "\\end{math}"}
_ONLY_IN_FORMULAS = {
    name for name in (*RELATIONS, *SYNONYMS) if name[0] == "\\" and SYNONYMS.get(name, name) in RELATIONS
}
_SETS_APART = ("\\begin{center}", "\\centering", "\\centerline", "\\hfill", "\\hfil")
_LINES = ("\\begin{aligned}", "\\begin{gathered}", "\\begin{split}", "\\begin{alignedat}")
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


@dataclass
class _Standing:
    comment: Comment
    depth: int  # Of environments.
    level: int  # Of the section that it stands in; a heading at this level or above ends it.
    is_used: bool = False


class _Scanner:
    def __init__(self, expander: Expander, tokens: Iterable[Token]) -> None:
        self.expander, self.stream = expander, Stream(tokens)
        self.standing: list[_Standing] = []
        self.for_all: list[_Standing] = []  # Those that have ended too.
        self.waiting: list[Comment] = []
        self.waiting_depth = 0
        self.spanning: tuple[Comment, int] | None = None  # A comment above the environment at hand, with its depth.
        self.before_sections: Comment | None = None  # A `check-all` that the first heading ended.
        self.depth, self.level = 0, len(SECTIONS)
        self.found: list[Display] = []
        self.last = Token(" ")  # Of the text, apart from spaces, braces and full stops.
        self.inline_end: Token | None = None  # Of the last inline formula that states a relation.

    def displays(self) -> list[Display]:
        for token in self.stream:
            if token.is_comment:
                self._comment(self._arrived(token))
            elif closing := self._closing(token):
                self.found.append(self._display(token, closing))
            elif token.text in _INLINE or (token.text == "\\ensuremath" and self.stream.following() == "{"):
                self._inline(token)
                continue
            else:
                self._prose(token)
            self.last = self.last if token.text in (" ", "{", "}", ".") else token
        self._abandon_waiting()
        for entry in self.for_all:
            if not entry.is_used:
                cause = "this comment covers no display: it ends with its environment or section, so put it inside one"
                self._report(cause, entry.comment.token)
        self.expander.errors += self.expander.marks.errors([(d.opening, d.closing or d.opening) for d in self.found])
        return self.found

    def _report(self, cause: str, at: Token) -> None:
        self.expander.errors.append(InputError(cause, at.place))

    def _arrived(self, token: Token) -> Comment:
        self.expander.marks.settle(token)
        return Comment(token, dict(self.expander.macros))

    def _closing(self, token: Token) -> str:
        if token.text == "$" and self._second_dollar():
            return "$"
        if match := _ENVIRONMENT.fullmatch(token.text) or _OTHER_DISPLAY.fullmatch(token.text):
            return f"\\end{{{match[1]}}}"
        return "\\]" if token.text == "\\[" else ""

    def _second_dollar(self) -> bool:
        following = next(self.stream, None)
        if following and following.text != "$":
            self.stream.push([following])
        return following is not None and following.text == "$"

    def _inline(self, opening: Token) -> None:
        """A formula within a sentence is no display. One that is set apart like a display must not pass for checked."""
        self._abandon_waiting()
        tokens = [opening, *self._inline_tokens(_INLINE.get(opening.text, "}"))]
        states = any(SYNONYMS.get(token.text, token.text) in RELATIONS for token in tokens)
        if states and self.standing and (self.last.text in _SETS_APART or any(t.text in _LINES for t in tokens)):
            self._report_unseen(opening)
        self.last, self.inline_end = tokens[-1], tokens[-1] if states else None

    def _report_unseen(self, token: Token) -> None:
        cause = f"the comment at {self.standing[-1].comment.token.place} covers a formula here that is in no display"
        self._report(f"{cause} that is read; use align or equation, or end the comment's reach before it", token)

    def _inline_tokens(self, closing: str) -> Iterator[Token]:
        """Up to the closing `$`, so that `$a$$b$` opens no display. A stray `$` hides no comment or environment."""
        braces = 0
        for token in self.stream:
            text = token.text
            braces += (text == "{") - (text == "}")
            yield token
            if text == closing and braces <= 0:
                return
            self.depth += (text == ENTER) - (text == LEAVE)
            if token.is_comment or text.startswith(("\\begin{", "\\end{", "\\[", *SECTIONS[1:])):
                if text.endswith(("matrix}", "cases}", "array}", "aligned}")) and not _ENVIRONMENT.match(text):
                    continue
                self.stream.push([token])
                return

    def _comment(self, comment: Comment) -> None:
        on_its_line = [d for d in self.found[-2:] if d.closing and d.closing.place == comment.token.place]
        if comment.is_for_all:
            self.standing.append(_Standing(comment, self.depth, self.level))
            self.for_all.append(self.standing[-1])
        elif self.last is self.inline_end and self.last.place == comment.token.place and not on_its_line:
            cause = "this comment follows an inline formula, which is not checked; display that, or move the comment"
            self._report(f"{cause} to a line of its own", comment.token)
        elif len(on_its_line) > 1:
            self._report("two displays end on this line; put a comment above each", comment.token)
        elif on_its_line:
            [last] = on_its_line
            (last.above if last.opening.place == comment.token.place else last.inside).append(comment)
        else:
            self.waiting_depth = self.waiting_depth if self.waiting else self.depth
            self.waiting.append(comment)

    def _display(self, opening: Token, closing: str) -> Display:
        display = Display(opening, [entry.comment for entry in self.standing], self.waiting)
        for entry in self.standing:
            entry.is_used = True
        if opening.text.startswith("\\begin{") and not _ENVIRONMENT.fullmatch(opening.text):
            fault = f"{opening.text} is not read as a display; use align or equation, or `by` or `skip`"
            display.tokens.append(opening._replace(fault=fault))
        elif "alignat" in closing or "IEEE" in closing:
            self._argument(opening)
        self._fill(display, closing)
        self._check_reach(display)
        self.waiting = []
        return display

    def _fill(self, display: Display, closing: str) -> None:
        braces = 0
        for token in self.stream:
            if token.text == closing and (closing != "$" or (braces == 0 and self._second_dollar())):
                display.closing = token
                return
            if token.text == "\\[" or _ENVIRONMENT.match(token.text):
                # This one was never closed, and its last comment belongs to the next.
                self.stream.push([comment.token for comment in display.inside[-1:]] + [token])
                return
            braces += (token.text == "{") - (token.text == "}")
            if token.is_comment:
                is_first = token.place == display.opening.place and is_only_layout(display.tokens)
                (display.above if is_first else display.inside).append(self._arrived(token))
            elif token.text in (ENTER, LEAVE):
                self.depth += 1 if token.text == ENTER else -1
            else:
                display.tokens.append(token)

    def _check_reach(self, display: Display) -> None:
        """A comment above an environment, or above a line of displays, reaches only the first display."""
        last = self.found[-1] if self.found else None
        shares_a_line = last and last.above and last.opening.place == display.opening.place
        comment = last.above[0] if last and shares_a_line else self.spanning and self.spanning[0]
        if comment and not display.is_marked and (shares_a_line or self.spanning):
            cause = f"this comment does not reach the display at {display.opening.place}"
            self._report(f"{cause}; give that its own, or write '% check-all:' inside the environment", comment.token)
            self.spanning = None
        if self.before_sections and not display.is_marked:
            cause = f"this comment ends at the first heading, and does not reach the display at {display.opening.place}"
            self._report(f"{cause}; repeat it in each section, or put it in an environment", self.before_sections.token)
            self.before_sections = None
        if self.waiting and self.depth > self.waiting_depth:
            self.spanning = (self.waiting[0], self.waiting_depth + 1)

    def _prose(self, token: Token) -> None:
        text = token.text
        if token.fault and self.waiting:
            self._report(token.fault, token)
            self.waiting = []
        elif text == ENTER or text.startswith("\\begin{"):
            self.depth += text != "\\begin{document}"
        elif text == LEAVE or text.startswith("\\end{"):
            self.depth -= 1
            self.standing = [entry for entry in self.standing if entry.depth <= self.depth]
            self.spanning = self.spanning if self.spanning and self.spanning[1] <= self.depth else None
            self._abandon_waiting()
        elif text in SECTIONS:
            if self.level == len(SECTIONS) and self.standing and self.standing[0].is_used:
                self.before_sections = self.standing[0].comment
            self.level = SECTIONS.index(text)
            self.standing = [entry for entry in self.standing if entry.level < self.level]
        elif text in ("\\label", "\\vspace", "\\color"):
            self.stream.take("*")
            self.stream.push([part for part in self._argument(token) if part.is_comment])
        elif self.standing and (text == UNSEEN_DISPLAY or text in _ONLY_IN_FORMULAS):
            self._report_unseen(token)
        elif text.isalnum():
            self._abandon_waiting()

    def _argument(self, command: Token) -> list[Token]:
        """A brace that is never closed is an error, and the displays after it are still found."""
        try:
            return self.stream.argument()
        except LimitError:
            raise
        except InputError as error:
            self._report(f"after {command.text}, {error.cause}", command)
            return []

    def _abandon_waiting(self) -> None:
        for comment in self.waiting:
            cause = "this comment is not just above a display; move it to the line before the display begins"
            self._report(cause, comment.token)
        self.waiting = []


def is_only_layout(tokens: list[Token]) -> bool:
    """Whether these tokens of a display show nothing: labels, spaces and the bounds of `split` or `aligned`."""
    stream = Stream(tokens)
    for token in stream:
        if token.text in ("\\label", "\\tag", "\\begin{alignedat}"):
            stream.take("*")
            with suppress(InputError):
                stream.argument()
        elif not re.fullmatch(r"[ {}]|\\(begin\{|end\{|nonumber|notag|displaystyle|boxed|small).*", token.text):
            return False
    return True


def find_displays(expander: Expander, tokens: Iterable[Token]) -> list[Display]:
    """The displays among the expander's `tokens`. Comments that belong to none are added to its errors."""
    seen: list[Token] = []
    displays = _Scanner(expander, (seen.append(token) or token for token in tokens)).displays()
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
