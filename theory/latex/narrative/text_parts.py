"""A manuscript's tokens as text, inline formulas and displays."""

import re

from ..syntax.command_names import SECTIONS
from ..syntax.displays import Display
from ..syntax.preprocessor import ENTER, LEAVE
from ..syntax.tokens import Token, spelling
from .scenes import Inline

Part = Token | Inline | Display
PARAGRAPH = "\\par"

_INLINE = {"$": "$", "\\(": "\\)", "\\begin{math}": "\\end{math}"}
_LONGEST_INLINE = 3000  # Past this, a dollar is taken to have no partner.


def place_of(part: Part) -> str:
    return (part if isinstance(part, Token) else part.tokens[0] if isinstance(part, Inline) else part.opening).place


def plain(parts: list[Part]) -> str:
    text = "".join(f"${spelling(part.tokens)}$" if not isinstance(part, Token) else part.text for part in parts)
    text = re.sub(r"(\\texorpdfstring\{(?:\$.*?\$|[^{}$])*\})\{[^{}]*\}", r"\1", text)
    pieces = re.sub(r"\\hyperref\[[^]]*\]|\\label\{[^}]*\}", "", text).split("$")
    pieces[::2] = [re.sub(r"\\[A-Za-z]+|[{}]", "", piece).replace("~", " ") for piece in pieces[::2]]
    return " ".join("$".join(pieces).split()).rstrip(".:")


def parts_of(tokens: list[Token], displays: list[Display]) -> list[Part]:
    position = {id(token): i for i, token in enumerate(tokens)}
    starts = {position[id(display.opening)]: display for display in displays if id(display.opening) in position}
    parts: list[Part] = []
    i = 0
    while i < len(tokens):
        token = tokens[i]
        if display := starts.get(i):
            parts.append(display)
            # One that is never closed swallows the text up to the next display, which is left as text here.
            i = position.get(id(display.closing), i) + 1
            i += bool(display.closing and token.text == "$")
        elif end := _end_of_inline(tokens, i):
            inside = [own for own in tokens[i + 1 : end] if own.text not in (ENTER, LEAVE) and not own.is_comment]
            parts += [Inline(inside)] if inside else []
            i = end + 1
        else:
            parts += [] if token.is_comment else [token]
            if token.text == " " and _ends_a_paragraph(tokens, i):
                parts.append(token._replace(text=PARAGRAPH))
            i += 1
    return parts


def _ends_a_paragraph(tokens: list[Token], i: int) -> bool:
    space, following = tokens[i], tokens[min(i + 1, len(tokens) - 1)]
    return following.file == space.file and following.line > space.line + 1 and following.start == space.end


def _end_of_inline(tokens: list[Token], start: int) -> int:
    closing = "}" if tokens[start].text == "\\ensuremath" else _INLINE.get(tokens[start].text)
    braces = 0
    for i in range(start + 1, min(start + _LONGEST_INLINE, len(tokens)) if closing else 0):
        text = tokens[i].text
        braces += (text == "{") - (text == "}")
        if text == closing and braces <= 0:
            return i
        if text in (*SECTIONS, "\\[", "\\end{proof}") or (text == " " and _ends_a_paragraph(tokens, i)):
            break
    return 0
