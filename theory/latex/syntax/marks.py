"""Accounting for every `% check` comment, and for comments that were likely meant as one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from ...errors import InputError
from .tokens import LEXEME, Token

_NEAR_SPELLING = 0.72  # One wrong, missing or swapped letter in "check".
_OPENING = re.compile(
    r"(?P<lead>[\W\d_]*)(?P<word>[A-Za-z]+)(?P<all>[\W_]{0,3}(?:all|al|every|each)\b)?(?P<colon>\s*[:：;])?(?P<rest>.*)",
    re.IGNORECASE,
)
_RELATION = re.compile(r"[<>=≤≥≠∈]|\\([lgn]eq?|in)\b")
_KEYWORD = re.compile(
    r"\W*(integer|constant|function|real|vector|matrix|set|sequence|random|let|use|by|skip|expect)s?\b"
)
_PROSE = re.compile(
    r"\b(that|this|these|if|whether|the|for|why|how|is|are|was|we|it|here|holds?|later|to|of)\b|\?", re.I
)
_SYNONYMS = ("verify", "prove", "assert", "test")
# As in `% TODO check:` and `% check-next: skip`: a colon, and then nothing or an item.
_REWORDED = re.compile(rf"\W*(\w+\W+check(-all)?|check[-_ ]\w+) *:(\s*$|(?={_KEYWORD.pattern})(?!.* the ))", re.I)
_TYPESET = re.compile(r"^[ \t]*(?:\\%|\\?#|//)?[ \t]*check(?:-all)?:(.*)")
_REMEDY = "write '% check:' or '% check-all:' on a line of its own, or reword it if it is only a note"


@dataclass(frozen=True)
class Suspect:
    """A comment that looks like a mark."""

    token: Token
    next_line: int  # The first line after it that is not blank or a comment.
    is_plain: bool  # It can hardly be prose, wherever it stands.
    cause: str

    @property
    def error(self) -> InputError:
        return InputError(self.cause, self.token.place)


def _states_items(text: str) -> bool:
    return bool(_RELATION.search(text)) and not _PROSE.search(text)


def _resemblance(comment: str) -> bool | None:
    """True if it is a mark in all but its spelling, False if it is so only beside a display, and else None."""
    opening = _OPENING.match(comment)
    word = opening["word"].lower().removeprefix("bound") if opening else ""
    if opening and get_close_matches(word, ("check", "checkall"), 1, _NEAR_SPELLING):
        rest, is_decorated = opening["rest"].strip(), bool(opening["lead"].strip("% \t")) or "% %" in opening["lead"]
        if word in ("checked", "checking", "checker"):
            return False if opening["colon"] and _states_items(rest) else None
        is_for_all = word.endswith("all") or (opening["all"] and (opening["colon"] or opening["all"][0] != " "))
        if is_for_all or _states_items(rest) or (opening["colon"] and not rest):
            return not is_decorated
        if opening["colon"] or not rest.strip(".!-") or _RELATION.search(rest) or _KEYWORD.match(rest):
            return False
    if opening and word in _SYNONYMS and opening["colon"] and _states_items(opening["rest"]):
        return False
    if _REWORDED.match(comment):
        return False
    # After a remark on the same line. A row that is commented out takes its mark with it.
    later = re.match(r"[^&\\]*?(%\s*check(?:-all)?\s*:|\bcheck(?:-all)?\s*:(?=.*[<>=]))", comment, re.IGNORECASE)
    return False if later else None


def _suspects(text: str, file: str) -> Iterator[Suspect]:
    lines = text.split("\n")

    def suspect(number: int, written: str, is_plain: bool, cause: str = "") -> Suspect:
        later = (k + 1 for k in range(number, len(lines)) if lines[k].strip()[:1] not in ("", "%"))
        cause = cause or f"{written.strip()!r} is not read as a mark; {_REMEDY}"
        return Suspect(Token(written, file, number), next(later, 0), is_plain, cause)

    number, position, mark, mark_line = 1, 0, "", -1
    for match in LEXEME.finditer(text):
        start = match.start()
        is_unclosed = match["block"] and not match.group().endswith(f"\\end{{{match['block']}}}")
        if is_unclosed and re.search(r"%\s*check", match.group()):
            cause = f"this {match['block']} environment is never closed, and hides the comments after it"
            yield suspect(text.count("\n", 0, start) + 1, match["block"], True, cause)
        if text[start] != "%":
            continue
        number, position = number + text.count("\n", position, start), start
        if not (remark := match["remark"]):
            mark, mark_line = match.group().rstrip(), number
        elif (is_plain := _resemblance(remark)) is not None:
            yield suspect(number, remark, is_plain)
        elif number == mark_line + 1 and lines[number - 1].strip() == remark.strip():
            goes_on = mark.endswith((";", ",", " and")) and (_RELATION.search(remark) or _KEYWORD.match(remark))
            if goes_on or re.fullmatch(r"[%\s]*(and )?\w+ *[<>]=? *[-\w.]+[;\s]*", remark):
                yield suspect(number, remark, False, "a mark ends with its line; start this one with '% check:' too")
    for number, line in enumerate(lines, 1):
        if (typeset := _TYPESET.match(line)) and (_states_items(typeset[1]) or not typeset[1].strip()):
            yield suspect(number, line, False)


class Marks:
    """A mark is known by the identity of its text, which lasts through a macro's body."""

    def __init__(self) -> None:
        self.is_met = False  # Whether any mark, or near miss, was found outside hidden text.
        self.hidden = 0  # Marks in text that `\iffalse` or a switch leaves out.
        self._outstanding: dict[int, Token] = {}
        self._suspects: list[Suspect] = []
        self._hidden_lines: list[tuple[Token, Token]] = []

    def watch(self, tokens: Iterable[Token]) -> Iterator[Token]:
        for token in tokens:
            if token.is_comment:
                self._outstanding[id(token.text)] = token
            yield token

    def look_for_near_misses(self, text: str, file: str) -> None:
        self._suspects += _suspects(text, file)

    def settle(self, mark: Token) -> None:
        self.is_met = True
        self._outstanding.pop(id(mark.text), None)

    def hide(self, tokens: list[Token]) -> None:
        self._hidden_lines += [(tokens[0], tokens[-1])] if tokens else []
        self.hidden += sum(bool(self._outstanding.pop(id(t.text), None)) for t in tokens if t.is_comment)

    def errors(self, displays: list[tuple[Token, Token]]) -> Iterator[InputError]:
        """For the marks that never arrived, and the near misses. `displays` has each one's first and last token."""
        for mark in self._outstanding.values():
            self.is_met = True
            cause = "this comment is in text that is never typeset, or in a macro that is not expanded"
            yield InputError(f"{cause}; move it, or put that text between \\iffalse and \\fi", mark.place)
        for suspect in self._suspects:
            file, line = suspect.token.file, suspect.token.line
            if any(first.file == file and first.line <= line < last.line for first, last in self._hidden_lines):
                continue
            if suspect.is_plain or any(
                first.file == file and (first.line <= line <= last.line or 0 <= first.line - suspect.next_line <= 1)
                for first, last in displays
            ):
                self.is_met = True
                yield suspect.error
