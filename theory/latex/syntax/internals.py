"""Macros that are programs, built on LaTeX's internals. They are not run: their text shows what they may assign to."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import takewhile

from .assignments import ASSIGNMENTS
from .command_names import defines, reads_a_file, target_prefix
from .macros import WILDCARD, Macro

_PASSED_OVER = (" ", "{", "*", "\\expandafter", "\\noexpand")
_CACHED_BODIES = 4096


@lru_cache(_CACHED_BODIES)
def _is_program(body: tuple[str, ...]) -> bool:
    commands = [text for text in body if text[0] == "\\"]
    sets_a_switch = len(body) == 3 and body[0] == "\\let"
    may_bring_marks = any(text[0] == "%" for text in body) or any(map(reads_a_file, commands))
    return any("@" in text[1:] and len(text) > 2 for text in commands) and not sets_a_switch and not may_bring_marks


def is_program(macro: Macro) -> bool:
    return not macro.fault and _is_program(macro.body)


def _spelt(parts: tuple[str, ...]) -> str:
    """A name that stands in a body, in which an argument or a macro may be anything."""
    text = "".join(WILDCARD if part[0] == "\\" else part.strip() for part in parts)
    return re.sub(rf"(#+[0-9]|{WILDCARD})+", WILDCARD, text)


@lru_cache(_CACHED_BODIES)
def _outline(body: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """The names that a body assigns to, and the commands that it mentions."""
    targets: set[str] = set()
    for k, text in enumerate(body):
        if text[0] != "\\" or not (text in ASSIGNMENTS or defines(text)):
            continue
        start = next((i for i in range(k + 1, len(body)) if body[i] not in _PASSED_OVER), None)
        if start is None:
            targets.add("\\" + WILDCARD)
        elif (prefix := target_prefix(text)) or body[start] == "\\csname":
            rest = body[start + (body[start] == "\\csname") :]
            targets.add(
                (prefix or "\\") + _spelt(tuple(takewhile(lambda part: part not in ("}", "\\endcsname"), rest)))
            )
        elif body[start][0] in "\\#":
            targets.add(body[start] if body[start] != "#" else "\\" + WILDCARD)
    return frozenset(targets), frozenset(text for text in body if text[0] == "\\")


def possible_targets(macro: Macro, macros: Mapping[str, Macro]) -> set[str]:
    """The names that it, or any macro that it leads to, assigns to."""
    targets: set[str] = set()
    seen: set[str] = set()
    pending = [macro]
    while pending:
        found = pending.pop()
        for version in found.versions if found.fault else (found,):
            assigned, mentioned = _outline(version.body)
            targets |= assigned
            pending += (macros[name] for name in mentioned - seen if name in macros)
            seen |= mentioned
    return targets
