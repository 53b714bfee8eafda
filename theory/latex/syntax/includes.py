"""Which files a manuscript reads, and where TeX finds them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError
from ...source import read_source
from .scopes import Doubt
from .tokens import Token

MAX_FILES = 2_000
MAX_INPUT_DEPTH = 30

IMPORTS = re.compile(r"\\(sub)?(import|inputfrom|includefrom)")  # They take a folder and a file.
INPUTS = ("\\input", "\\include", "\\subfile", "\\subfileinclude", "\\InputIfFileExists")
LOADS = re.compile(r"\\(usepackage|usetheme|documentclass|(RequirePackage|LoadClass)(WithOptions)?)")
# Files of the TeX distribution that preambles name, and that leave the author's macros alone.
DISTRIBUTED = re.compile(r"(glyphtounicode|xy(pic)?|epsf|insbox|amssym|supp-pdf)(\.tex)?|.*\.(def|cfg|clo|fd|sty|mkii)")
_WRITTEN = re.compile(r"^[^%\n]*\\begin\{filecontents\*?\}(?:\[[^\]]*\])?\{([^}]*)\}", re.MULTILINE)
# The `comment` and `version` packages let an environment be shown, without making it a group.
_SHOWN = re.compile(r"^[^%\n]*\\(?:include|special|mark)(?:comment|version)\s*\{([^}]*)\}", re.MULTILINE)
_OWN_COMMENT = re.compile(r"^[^%\n]*(?:[eE]nviron(?:ment)?|theorem)\*?(?:\[[^\]]*\])?\s*\{(comment)\}", re.MULTILINE)
_CHARACTER_CODE = re.compile(r"\^\^([2-7][0-9a-f])")


class LimitError(InputError):
    """The manuscript is past a limit, and none of the rest is read."""


def text_of(path: Path) -> str:
    """What the offsets of a file's tokens refer to."""
    return _CHARACTER_CODE.sub(lambda code: chr(int(code[1], 16)), read_source(path, errors="replace"))


@dataclass
class OpenFile:
    path: Path
    folder: Path | None  # Where `\import` has TeX look first while this file is read.
    is_package: bool
    in_preamble: bool = False
    has_class: bool = False
    is_document: bool = False  # It is included, and has a class and a preamble of its own.
    outer_doubts: tuple[Doubt, ...] = ()
    preamble_only: bool = False  # The main file, read for one of its subfiles.
    last_line: int | None = None  # Of `\endinput`.
    preamble: Doubt | None = None  # An included document's own preamble, which TeX may skip.
    rest: Doubt | None = None  # What follows an `\endinput` that TeX may not reach.

    def is_over_at(self, token: Token) -> bool:
        return self.last_line is not None and token.line > self.last_line and token.file == str(self.path)


class Includes:
    def __init__(self) -> None:
        self.read: list[Path] = []
        self.open: list[OpenFile] = []
        self.search_path: list[str] = []  # From `\input@path`.
        self.written: set[str] = set()  # By `filecontents`, which is not read.
        self.ungrouped: set[str] = set()  # Environments whose text may be run as if they were not there.
        self.typeset: set[str] = set()  # Those, and `comment` if the author defines it.

    def enter(self, file: OpenFile) -> str:
        if len(self.read) >= MAX_FILES or len(self.open) >= MAX_INPUT_DEPTH:
            raise LimitError(f"over {MAX_FILES:,} files are read, or they nest over {MAX_INPUT_DEPTH} deep")
        if self.is_open(file.path):
            raise InputError(f"{file.path} includes itself")
        text = text_of(file.path)
        if "\0" in text:
            raise InputError("the file holds null bytes, as UTF-16 does; save it as UTF-8", str(file.path))
        self.written.update(_WRITTEN.findall(text))
        self.ungrouped.update(_SHOWN.findall(text))
        self.typeset.update(self.ungrouped, _OWN_COMMENT.findall(text))
        self.read.append(file.path)
        self.open.append(file)
        return text

    def is_open(self, path: Path) -> bool:
        return any(path.resolve() == file.path.resolve() for file in self.open)

    def imported(self, folder: str, is_relative: bool) -> Path:
        outer = [file.folder for file in self.open if file.folder] if is_relative else []
        return (outer[-1] if outer else self.read[0].parent) / folder

    def _folders(self, follows_imports: bool) -> Iterator[Path]:
        imports = [file.folder for file in reversed(self.open) if file.folder]
        yield from imports if follows_imports else ()
        yield self.read[0].parent
        yield from (self.read[0].parent / folder for folder in self.search_path)
        yield from imports
        yield self.open[-1].path.parent

    def find(self, names: Iterable[str], first: Path | None = None, follows_imports: bool = True) -> Path | None:
        if not self.open:
            return None
        folders = [*([first] if first else []), *self._folders(follows_imports)]
        try:
            return next((folder / name for folder in folders for name in names if (folder / name).is_file()), None)
        except (OSError, ValueError):
            return None
