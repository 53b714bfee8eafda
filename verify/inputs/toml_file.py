"""TOML files that hold a list of entries, with each entry's line and checked keys."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...theory.errors import InputError, did_you_mean
from ...theory.source import read_source

# tomllib gives no positions. Matching strings and comments too keeps a header quoted inside one from being counted.
_STRING_OR_COMMENT = r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*'''
# In double quotes TOML reads the start of these as a control character, so `\nu` would become a space and `u`.
_LATEX_COMMANDS = (
    "bar|beta|big|binom|bm|boldsymbol|forall|frac|nabla|neq|nu|rangle|rho|right|rm"
    "|tan|tanh|tau|text[a-z]*|tfrac|theta|tilde|times|top"
)
_BACKSLASH_HINT = "; a backslash stays as it is only within 'single quotes'"
_SYNTAX_HINTS = {
    "[“”‘’]": '; write quotes as " and not as “ ”',
    "\N{NO-BREAK SPACE}": "; retype the no-break space in this line",
    "^```": "; remove the Markdown fence",
    r"\\": _BACKSLASH_HINT,
}
_COMMAND_FOR_KEY = {"claim": "check", "table": "table", "kernel": "kernel"}


def _other_command(keys: Iterable[str]) -> str:
    """A clause to append to a message about a file of another kind."""
    commands = [_COMMAND_FOR_KEY[key] for key in keys if key in _COMMAND_FOR_KEY]
    return f"; this is a file for `boundcheck {commands[0]}`" if commands else ""


@dataclass(frozen=True, slots=True)
class Entry:
    """One table of a TOML file. Its accessors raise `InputError` for a value of the wrong type."""

    values: Mapping[str, Any]
    location: str

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.location)

    def allow(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                hint = did_you_mean(key, keys) or f"; the keys are {', '.join(keys)}"
                raise self.error(f"unknown key {key!r}{hint}")

    def text(self, key: str, default: str | None = None) -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str):
            raise self.error(f"{key!r} is missing" if value is None else f"{key!r} must be text in quotes")
        return value

    def texts(self, key: str) -> list[str]:
        """A list of strings. One string alone counts as a list of one."""
        value = self.values.get(key, [])
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise self.error(f'{key!r} must be a list of texts in quotes, as in {key} = ["..."]')
        return items


@dataclass(frozen=True)
class Document:
    path: Path
    text: str
    data: dict[str, Any]

    def entries(self, header: str) -> list[Entry]:
        """The `[[header]]` tables, which must be all that the file holds."""
        _refuse_eaten_latex(self.path, self.text)
        for key in self.data:
            if key != header:
                elsewhere = "" if header in self.data else _other_command(self.data)
                hint = did_you_mean(key, [header]) or elsewhere or f"; each entry starts with a line [[{header}]]"
                raise InputError(f"unknown top-level key {key!r}{hint}", str(self.path))
        tables = self.data.get(header)
        if not tables:
            raise InputError(f"the file has no [[{header}]] entry", str(self.path))
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            raise InputError(f"start each entry with [[{header}]], in double brackets", str(self.path))
        lines = list(self._lines(rf"""^[ \t]*\[\[[ \t]*["']?{header}["']?[ \t]*\]\]""")) or list(self._lines(r"\{"))
        if len(lines) != len(tables):
            lines = [1] * len(tables)
        return [Entry(table, f"{self.path}:{line}") for table, line in zip(tables, lines, strict=True)]

    def _lines(self, pattern: str) -> Iterator[int]:
        line, position = 1, 0
        for match in re.finditer(f"({pattern})|{_STRING_OR_COMMENT}", self.text, re.MULTILINE | re.DOTALL):
            if match[1]:
                line += self.text.count("\n", position, match.start())
                position = match.start()
                yield line


def _refuse_eaten_latex(path: Path, text: str) -> None:
    for quoted in re.finditer(_STRING_OR_COMMENT, text, re.DOTALL) if "\\" in text else ():
        escapes = re.finditer(rf"\\({_LATEX_COMMANDS})(?![A-Za-z])|\\.", quoted[0]) if quoted[0][0] == '"' else ()
        if found := next((escape for escape in escapes if escape[1]), None):
            line = text.count("\n", 0, quoted.start() + found.start()) + 1
            raise InputError(f"TOML reads {found[0][:2]} in {found[0]} as an escape{_BACKSLASH_HINT}", f"{path}:{line}")


def read_toml(path: Path) -> Document:
    text = read_source(path)
    try:
        return Document(path, text, tomllib.loads(text))
    except RecursionError:
        raise InputError("the file is nested too deeply", str(path)) from None
    except ValueError as error:
        place = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error), re.DOTALL)
        if not place:
            raise InputError(f"not valid TOML: {error}", str(path)) from None
        line = text.split("\n")[int(place[2]) - 1]
        hint = next((hint for pattern, hint in _SYNTAX_HINTS.items() if re.search(pattern, line)), "")
        raise InputError(f"not valid TOML: {place[1]}{hint}", f"{path}:{place[2]}", line, int(place[3]) - 1) from None
