"""Where a formula may break across lines."""

import re
from collections.abc import Iterator

_TOKENS = re.compile(
    r"(?P<opener>\{|\\begin\{\w+\})|(?P<closer>\}|\\end\{\w+\})|(?P<fence>\\(?:left|right)\b)"
    r"|(?P<cut>(?<= )(?:[-+=<>]|\\(?:le|ge|ne|preceq|succeq|prec|succ|mid|implies|iff|mapsto))(?= )"
    r"|(?<=\\ )(?=\\text\{)|(?<=,\\ )|(?<=\}\\ ))|\\[A-Za-z]+|\\.|.",
)
_FIXED_SIZE = {r"\left": r"\bigl", r"\right": r"\bigr"}
_BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", r"\lVert": r"\rVert", r"\langle": r"\rangle", r"\lvert": r"\rvert"}
_DEPTHS = dict.fromkeys(_BRACKETS, 1) | dict.fromkeys(_BRACKETS.values(), -1)


def opened(latex: str) -> int:
    """How many more brackets it opens than it closes."""
    return sum(_DEPTHS.get(token[0], 0) for token in _TOKENS.finditer(latex))


def pieces(latex: str, within_brackets: bool = False) -> Iterator[str]:
    """Cut before relations, signs and words. Brackets that hold a cut cannot stretch, so they get a fixed size."""
    piece, groups, brackets = "", 0, 0
    for token in _TOKENS.finditer(latex):
        text, kind = token[0], token.lastgroup
        groups += (kind == "opener") - (kind == "closer")
        if not groups and within_brackets:
            text = _FIXED_SIZE.get(text, text)
        elif not groups:
            brackets += (text == r"\left") - (text == r"\right") + _DEPTHS.get(text, 0)
        if kind == "cut" and piece and not groups and not brackets:
            yield piece
            piece = ""
        piece += text
    yield piece
