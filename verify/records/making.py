"""A record of the claims and checks that a user's script makes, so that none can be lost before it is checked."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Display:
    """The base of what holds claims only to print them."""


class Made(NamedTuple):
    item: object
    lines: list[int]  # Of the script's calls that led to it, the innermost first.


_recording: ContextVar[tuple[str, list[Made]] | None] = ContextVar("recording", default=None)


@contextmanager
def recording(script: str) -> Iterator[list[Made]]:
    made: list[Made] = []
    token = _recording.set((script, made))
    try:
        yield made
    finally:
        _recording.reset(token)


def note_made(item: object) -> None:
    """What another module makes while it is imported is that module's own."""
    if not (current := _recording.get()):
        return
    script, made = current
    lines: list[int] = []
    for frame, line in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_filename == script:
            lines.append(line)
        elif frame.f_code.co_name == "<module>":
            break
    if lines:
        made.append(Made(item, lines))
