"""TeX tokens that remember where they came from."""

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...errors import InputError


class Token(NamedTuple):
    """A command, one character, a run of white space as " ", or a whole `% check` comment."""

    text: str
    file: str = ""
    line: int = 0
    fault: str = ""  # Why its meaning is not known.
    # Its offsets in the file, or 0 and 0. What a macro's body gives has those of the whole call.
    start: int = 0
    end: int = 0
    environment: str = ""  # The name of the author's environment that it opens.

    def through(self, last: "Token") -> "Token":
        """This token, with offsets that cover the other as well."""
        if last is self or not (self.end and last.end) or last.file != self.file:
            return self
        return self._replace(start=min(self.start, last.start), end=max(self.end, last.end))

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""

    @property
    def is_comment(self) -> bool:
        return self.text[0] == "%"

    @property
    def is_command(self) -> bool:
        return self.text[0] == "\\" and len(self.text) > 1


REPLACED_BYTE = "\ufffd"
NOT_UTF_8 = "a character here is not UTF-8, so it cannot be read; save the file as UTF-8"

# `@` is always a letter, and a name of expl3 is one command: where TeX disagrees, the formula is refused either way.
LEXEME = re.compile(
    r"""
    (?P<verbatim>\\begin\{(?P<block>verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?)\}
                  (?s:.*?)(?:\\end\{(?P=block)\}|\Z)
              | \\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z@\s\[{]).*?(?:(?P=fence)|$)
              | \\(?:url|href)\{[^{}\n]*\})
  | (?P<remark>%(?!%*[ \t]*check(?:-all)?[ \t]*(?::|$)).*)\n?[ \t]*
  | %.* | \\[a-z]{2,}_[a-z_]{3,}:[NncVvoxefpTFwD]+ | \\[A-Za-z@]+ | \\. | \s+ | .
    """,
    re.VERBOSE | re.MULTILINE,
)


def tokenize(
    text: str, file: str = "", line: int = 1, typeset: Container[str] = (), is_whole_file: bool = False
) -> Iterator[Token]:
    """Verbatim text and ordinary comments are left out, but for the environments that the author has `typeset`."""
    position = 0
    while match := LEXEME.match(text, position):
        is_typeset = match["block"] is not None and match["block"] in typeset
        lexeme = "\\begin" if is_typeset else match.group()
        end = position + len(lexeme)
        if is_typeset or not (match["verbatim"] or match["remark"]):
            shown = " " if lexeme.isspace() else lexeme
            yield Token(shown, file, line, "", position, end) if is_whole_file else Token(shown, file, line)
        line, position = line + lexeme.count("\n"), end


def spelling(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens if not token.is_comment).strip()


class Stream:
    """Tokens with push-back, and TeX's ways of taking an argument."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.source = iter(tokens)
        self.pending: list[Token] = []
        self.position = 0  # How many tokens the source has given.
        self.last = Token(" ")  # That `take`, `until` or `argument` consumed.
        self._borrowed: list[list[Token]] = []

    def __iter__(self) -> Iterator[Token]:
        return self

    def __next__(self) -> Token:
        if self.pending:
            return self.pending.pop()
        token = next(self.source)
        self.position += 1
        for taken in self._borrowed:
            taken.append(token)
        return token

    @contextmanager
    def looking_ahead(self) -> Iterator[None]:
        """Whatever is taken inside is put back."""
        pending = self.pending.copy()
        self._borrowed.append([])
        try:
            yield
        finally:
            self.pending = self._borrowed.pop()[::-1] + pending

    def push(self, tokens: list[Token]) -> None:
        self.pending += reversed(tokens)

    def peek(self) -> str:
        """The next token that is not a space, which stays in the stream; nothing at the end."""
        for token in self:
            if token.text != " ":
                self.pending.append(token)
                return token.text
        return ""

    def following(self) -> str:
        """As `peek`, but the spaces stay too."""
        ahead: list[Token] = []
        for token in self:
            ahead.append(token)
            if token.text != " ":
                break
        self.push(ahead)
        return ahead[-1].text.strip() if ahead else ""

    def take(self, text: str) -> bool:
        if self.peek() != text:
            return False
        self.last = next(self)
        return True

    def until(self, *ending: str) -> list[Token]:
        """The tokens before `ending` outside braces. The ending is consumed; without one, nothing is."""
        taken: list[Token] = []
        depth = 0
        for token in self:
            taken.append(token)
            if depth == 0 and token.text == ending[-1] and tuple(t.text for t in taken[-len(ending) :]) == ending:
                self.last = token
                return taken[: -len(ending)]
            depth += (token.text == "{") - (token.text == "}")
        self.push(taken)
        raise InputError(f"{''.join(ending)!r} is missing", taken[0].place if taken else "")

    def argument(self) -> list[Token]:
        """A braced group without its braces, or one token. Comments before it travel with it."""
        comments: list[Token] = []
        while self.peek().startswith("%"):
            comments.append(next(self))
        if self.peek() in ("", "}"):
            return comments
        if self.take("{"):
            return comments + self.until("}")
        self.last = next(self)
        return [*comments, self.last]

    def option(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None
