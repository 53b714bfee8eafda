"""Which steps of a display a comment speaks of."""

import re
from contextlib import suppress

from ....theory.errors import InputError
from ....theory.latex.reading.links import Link
from ....theory.latex.syntax.command_names import MATHEMATICAL
from ....theory.latex.syntax.displays import Comment, Display, is_only_layout
from ....theory.latex.syntax.symbols import IMPLICATIONS, OTHER_RELATIONS, RELATIONS, SYNONYMS
from ....theory.latex.syntax.tokens import Stream

_RELATIONS = {*RELATIONS, *OTHER_RELATIONS, *IMPLICATIONS}
_SIZE = re.compile(r"\\(left|right|[bB]igg?[lr]?|!)")


def addressees(comment: Comment, display: Display, links: list[Link]) -> list[int]:
    """The steps on the comment's line; else the one that its line continues; else, from a line of its own, the next."""
    if comment.is_for_all:
        raise InputError("'% check-all:' cannot stand inside a display; move it above", comment.token.place)
    file, line = comment.token.file, comment.token.line
    lines = [link.sign.token.line if link.sign.token.file == file else 0 for link in links]
    if on_its_line := [k for k, at in enumerate(lines) if at == line]:
        return on_its_line
    before, after = [k for k, at in enumerate(lines) if 0 < at < line], [k for k, at in enumerate(lines) if at > line]
    beside = [token for token in display.tokens if token.place == comment.token.place and token.text != " "]
    if not is_only_layout(beside):
        # After the `\\` of a row that has no relation of its own, or else before the relation of the row it starts.
        earlier = [token.text for token in display.tokens if token.line < line and token.text != " "]
        starts_a_row = earlier[-1:] == ["\\\\"] and beside[0].text not in ("&", "+", "-", "\\quad", "\\qquad")
        goes_on = starts_a_row and all(token.text != "\\\\" for token in beside)
        found = (after[:1] if goes_on else []) or before[-1:] or after[:1]
    elif len(links) == 1:
        found = [0]
    else:
        found = [] if beside else after[:1]
    if not found:
        cause = "this comment may mean one step or the whole display; put it above the display, or after a step"
        raise InputError(cause, comment.token.place)
    return found


def may_state_a_relation(display: Display) -> bool:
    """For a display in which no step was found: whether anything outside its scripts could be a relation."""
    stream = Stream(display.tokens)
    with suppress(InputError):
        for token in stream:
            sign = SYNONYMS.get(token.text, token.text)
            is_plain = sign in MATHEMATICAL or _SIZE.fullmatch(sign) or is_only_layout([token])
            if sign in ("_", "^", "\\label"):
                stream.argument()
            elif sign in _RELATIONS or token.fault or (token.is_command and not is_plain):
                return True
        return False
    return True
