"""TeX tokens that remember where they came from."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...errors import InputError


class Token(NamedTuple):
    """A command, one character, a run of white space as " ", or a whole `% check` comment."""

    text: str
    file: str = ""
    line: int = 0
    fault: str = ""  # Why this macro could not be expanded.

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""

    @property
    def is_comment(self) -> bool:
        return self.text[0] == "%"


_LEXEMES = r"""
    (?P<ignored>\\begin\{(?P<block>verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?)\}
                  (?s:.*?)(?:\\end\{(?P=block)\}|\Z)
              | \\verb\*?(?P<fence>[^A-Za-z\s]).*?(?:(?P=fence)|$)
              | \\(?:url|href)\{[^{}\n]*\}
              | %(?!%*[ \t]*check(?:-all)?[ \t]*(?::|$)).*\n?[ \t]*)
  | %.* | \\[LETTERS]+ | \\. | \s+ | .
"""
_DOCUMENT, _PACKAGE = (
    re.compile(_LEXEMES.replace("LETTERS", letters), re.VERBOSE | re.MULTILINE) for letters in ("A-Za-z", "A-Za-z@")
)


def tokenize(text: str, file: str = "", line: int = 1) -> Iterator[Token]:
    """Verbatim text and ordinary comments are left out. `@` is a letter only where TeX would take it for one."""
    pattern = _PACKAGE if file.endswith((".sty", ".cls")) or "\\makeatletter" in text else _DOCUMENT
    for match in pattern.finditer(text):
        lexeme = match.group()
        if not match["ignored"]:
            yield Token(" " if lexeme.isspace() else lexeme, file, line)
        line += lexeme.count("\n")


def spelling(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens if not token.is_comment).strip()


class Stream:
    """Tokens with push-back, and TeX's ways of taking an argument."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.source = iter(tokens)
        self.pending: list[Token] = []

    def __iter__(self) -> Iterator[Token]:
        return self

    def __next__(self) -> Token:
        return self.pending.pop() if self.pending else next(self.source)

    def push(self, tokens: list[Token]) -> None:
        self.pending += reversed(tokens)

    def peek(self) -> str:
        """The next token that is not a space, which stays in the stream; nothing at the end."""
        for token in self:
            if token.text != " ":
                self.pending.append(token)
                return token.text
        return ""

    def take(self, text: str) -> bool:
        return self.peek() == text and bool(next(self))

    def until(self, *ending: str) -> list[Token]:
        """The tokens before `ending` outside braces. The ending is consumed."""
        taken: list[Token] = []
        depth = 0
        for token in self:
            taken.append(token)
            if depth == 0 and token.text == ending[-1] and tuple(t.text for t in taken[-len(ending) :]) == ending:
                return taken[: -len(ending)]
            depth += (token.text == "{") - (token.text == "}")
        raise InputError(f"{''.join(ending)!r} is missing", taken[0].place if taken else "")

    def argument(self) -> list[Token]:
        """A braced group without its braces, or one token. Comments before it travel with it."""
        comments: list[Token] = []
        while self.peek().startswith("%"):
            comments.append(next(self))
        if self.peek() in ("", "}"):
            return comments
        return comments + (self.until("}") if self.take("{") else [next(self)])

    def option(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None
