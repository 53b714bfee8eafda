"""Keeping a fault in a display's tokens to the part of the line that has it."""

import re
from contextlib import suppress

from ...errors import InputError
from .cleaning import cleaned
from .layout_grammar import laid_out
from .symbols import BRACKETS, RELATIONS, SYNONYMS
from .tokens import Stream, Token, spelling

UNREADABLE = "\\unreadable"  # Stands for a part that cannot be laid out.
_PLAIN_BARS = {"\\lvert": "|", "\\rvert": "|", "\\lVert": "\\|", "\\rVert": "\\|"}
_SIZE = re.compile(r"\\(left|right|[bB]igg?[lr])")
_WHOLE = re.compile(r"\\(begin|end)\{\w*(matrix|cases|array)\*?\}")
_GAPS = (" ", "&", "\\quad", "\\,")
_MAX_LINES_IN_A_BRACKET = 6
_NAMED_BRACKET = re.compile(
    r"\\(?:[bB]igg?|lr|auto)?(?:(?P<round>paren(?:s|th|thes[ei]s)?|prn|rbr|pqty)|(?P<square>brackets?|bracks|sbr|bqty)"
    r"|(?P<curly>braces|curly|cbr)|(?P<abs>abs)|(?P<norm>norm)|(?P<floor>floor)|(?P<ceil>ceil))",
    re.IGNORECASE,
)
_OPENINGS = {
    "round": "(", "square": "[", "curly": "\\{", "abs": "\\lvert", "norm": "\\lVert", "floor": "\\lfloor",
    "ceil": "\\lceil",
}  # fmt: skip


def mended(tokens: list[Token]) -> list[Token]:
    """Tokens that can be laid out. A macro whose value is in doubt has its usual one, if there is any."""
    kept = [token._replace(fault="") for token in tokens if not (token.fault and token.text.startswith("\\begin{"))]
    kept = _with_cases(_with_angles(_with_named_brackets(kept)))
    if _is_sound(kept):
        return kept
    breaks = [i + 1 for i in _outermost(kept) if kept[i].text == "\\\\"]
    lines = [kept[start:end] for start, end in zip([0, *breaks], [*breaks, len(kept)], strict=True)]
    result: list[Token] = []
    while lines:
        spans = ([token for line in lines[:n] for token in line] for n in range(1, _MAX_LINES_IN_A_BRACKET + 1))
        count, span = next(((n, span) for n, span in enumerate(spans, 1) if _is_sound(span)), (1, None))
        result += _salvaged(lines[0]) if span is None else span
        del lines[:count]
    return result


def _is_sound(tokens: list[Token]) -> bool:
    try:
        laid_out(cleaned(tokens)[0])
    except InputError:
        return False
    return True


def _is_relation(token: Token) -> bool:
    return SYNONYMS.get(token.text, token.text) in RELATIONS


def _outermost(tokens: list[Token]) -> list[int]:
    """The positions outside braces, matrices and cases."""
    depth, found = 0, list[int]()
    for i, token in enumerate(tokens):
        bound = _WHOLE.fullmatch(token.text)
        depth += (token.text == "{") - (token.text == "}") + (0 if not bound else 1 if bound[1] == "begin" else -1)
        if depth == 0:
            found.append(i)
    return found


def _with_named_brackets(tokens: list[Token]) -> list[Token]:
    """A command that was never defined, and whose name is that of a bracket, is one if it has one argument."""
    stream, result = Stream(tokens), list[Token]()
    for token in stream:
        named = _NAMED_BRACKET.fullmatch(token.text)
        if named and _has_one_argument(stream):
            stream.take("*")
            opening, inside = _OPENINGS[named.lastgroup or ""], stream.argument()
            stream.push([*inside, stream.last._replace(text=BRACKETS[opening])])
            token = token._replace(text=opening)
        result.append(token)
    return result


def _has_one_argument(stream: Stream) -> bool:
    with stream.looking_ahead(), suppress(InputError):
        stream.take("*")
        return stream.peek() == "{" and bool(stream.argument()) and stream.peek() != "{"
    return False


def _with_angles(tokens: list[Token]) -> list[Token]:
    """`<x, y>` is an inner product where no relation can start."""
    shown = [i for i, token in enumerate(tokens) if token.text != " "]
    result = [*tokens]
    for k, i in enumerate(shown):
        if k and tokens[i].text == "<" and (_is_relation(tokens[shown[k - 1]]) or tokens[shown[k - 1]].text in "+-("):
            end = next((j for j in shown[k + 1 :] if _is_relation(tokens[j])), i)
            if tokens[end].text == ">" and any(token.text == "," for token in tokens[i:end]):
                result[i], result[end] = tokens[i]._replace(text="\\langle"), tokens[end]._replace(text="\\rangle")
    return result


def _with_cases(tokens: list[Token]) -> list[Token]:
    """An array behind a lone brace is a list of cases."""
    stream, result = Stream(tokens), list[Token]()
    for token in stream:
        if token.text == "\\begin{array}" and spelling(result[-4:]).replace(" ", "").endswith("\\left\\{"):
            with suppress(InputError):
                stream.argument()
                inside = stream.until("\\end{array}")
                if stream.take("\\right") and stream.take("."):
                    del result[max(i for i, own in enumerate(result) if own.text == "\\left") :]
                    result += [
                        token._replace(text="\\begin{cases}"),
                        *inside,
                        stream.last._replace(text="\\end{cases}"),
                    ]
                    continue
            return tokens
        result.append(token)
    return result


def _with_plain_bars(line: list[Token]) -> list[Token]:
    """Authors write `\\lvert` for a bar that sets a condition apart, and for one that closes."""
    bars = {i for i, token in enumerate(line) if token.text in (*_PLAIN_BARS, "|", "\\|")}
    sizes = {i for i, token in enumerate(line) if _SIZE.fullmatch(token.text) and bars & {i + 1}}
    return [
        token._replace(text=_PLAIN_BARS.get(token.text, token.text)) for i, token in enumerate(line) if i not in sizes
    ]


def _salvaged(line: list[Token]) -> list[Token]:
    """The line with as much as possible kept, on either side of its first relation."""
    if _is_sound(plain := _with_plain_bars(line)):
        return plain
    body, ending = (line[:-1], line[-1:]) if line[-1].text == "\\\\" else (line, [])
    cut = next((i for i in _outermost(body) if _is_relation(body[i])), len(body))
    return [*_or_unreadable(body[:cut]), *body[cut : cut + 1], *_or_unreadable(body[cut + 1 :]), *ending]


def _or_unreadable(part: list[Token]) -> list[Token]:
    """A sign at its start is kept, since that joins it to the line before."""
    if _is_sound(part):
        return part
    first = next((token for token in part if SYNONYMS.get(token.text, token.text) not in _GAPS), part[0])
    whole = first.through(part[-1])._replace(text=UNREADABLE)
    return [first, whole] if first.text in ("+", "-", "\\cdot", "\\times") else [whole]
