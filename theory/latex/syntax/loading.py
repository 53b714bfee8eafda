"""The commands that read another file. One that is not followed is an error, or leaves the macros unknown."""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import nullcontext
from pathlib import Path

from ...errors import InputError
from .assignments import Definitions
from .command_names import KERNEL, may_read_a_file, reads_a_file
from .expansion import Expansion
from .includes import DISTRIBUTED, IMPORTS, INPUTS, LOADS, Includes, LimitError, OpenFile
from .macros import UNKNOWN, WILDCARD
from .packages import PACKAGE_MACROS
from .tokens import Stream, Token, spelling, tokenize

_LONGEST_NAME = 255
_DECLARE_ACCENTS = ("fontenc.sty", "hyperref.sty", "babel.sty")


class Loader:
    def __init__(
        self, expansion: Expansion, definitions: Definitions, expand: Callable[[Stream], Iterator[Token]]
    ) -> None:
        self.expansion, self.scopes, self.definitions, self.expand = expansion, expansion.scopes, definitions, expand
        self.includes = Includes()
        self.errors: list[InputError] = []
        self._loaded: dict[Path, bool] = {}  # For each package, whether TeX surely loaded it.
        self._includes_only_some = False
        self.is_rehearsing = False  # The text at hand is a macro's body, whose arguments may not be known.

    def main_file(self, path: Path) -> Iterator[Token]:
        return self._read(OpenFile(path, None, is_package=False))

    def _read(self, file: OpenFile) -> Iterator[Token]:
        text, marks, conditionals = self.includes.enter(file), self.expansion.marks, self.expansion.conditionals
        source = tokenize(text, str(file.path), typeset=self.includes.typeset, is_whole_file=True)
        if not file.preamble_only:
            source = marks.watch(source)
            if not file.is_package:
                marks.look_for_near_misses(text, str(file.path))
        branches, groups, was_package = len(conditionals.branches), len(self.scopes.groups), self.definitions.in_package
        self.definitions.in_package, file.outer_doubts = file.is_package, tuple(self.scopes.doubts)
        yield from self.expand(Stream(source))
        for _ in source:  # The marks in what TeX never reads must be accounted for too.
            pass
        conditionals.abandon(branches)
        while file.is_package and len(self.scopes.groups) > groups:
            self.scopes.abandon()
        for doubt in filter(None, (file.preamble, file.rest)):
            self.scopes.end_doubt(doubt)
        self.definitions.in_package = was_package
        self.includes.open.pop()

    def _nested(self, file: OpenFile, at: Token, doubt: str = "") -> Iterator[Token]:
        file.is_package |= self.definitions.in_package
        file.in_preamble = self.includes.open[-1].in_preamble
        try:
            with self.scopes.doubting(doubt) if doubt else nullcontext():
                yield from self._read(file)
        except LimitError:
            raise
        except InputError as error:
            self.errors.append(error.at(error.location or at.place))
            if not self.includes.is_open(file.path):
                self.scopes.forget(UNKNOWN, f"{file.path} could not be read, and may redefine it")

    def document(self, opens: bool) -> bool:
        """Obeys `\\begin{document}` or its end, and says whether the main file's text begins here."""
        if not self.includes.open:
            return True
        file = self.includes.open[-1]
        affected = [file] if file.is_document or file.preamble_only else self.includes.open
        if opens and file.preamble:
            self.scopes.end_doubt(file.preamble)
            file.preamble = None
        for each in affected:
            each.in_preamble = False
            if file.preamble_only or (not opens and self._is_sure(affected[0])):
                each.last_line = 0
        return opens and affected is self.includes.open

    def follows(self, name: str) -> bool:
        return name in (*INPUTS, "\\endinput", "\\includeonly") or bool(
            IMPORTS.fullmatch(name) or LOADS.fullmatch(name)
        )

    def obey(self, token: Token, stream: Stream) -> Iterator[Token]:
        if not self.includes.open:
            yield token
        elif token.text == "\\endinput":
            self._end_input(token)
        elif token.text == "\\includeonly":
            stream.argument()
            self._includes_only_some = True
        elif LOADS.fullmatch(token.text):
            self._packages(token, stream)
        else:
            yield from self._input(token, stream)

    def _is_sure(self, file: OpenFile) -> bool:
        """Whether TeX runs the text at hand, given that it reads the file."""
        return all(doubt in file.outer_doubts for doubt in self.scopes.doubts)

    def _end_input(self, token: Token) -> None:
        file = self.includes.open[-1]
        if self._is_sure(file) and token.file == str(file.path):
            file.last_line = token.line
        elif not file.rest:
            file.rest = self.scopes.begin_doubt(f"it is defined after \\endinput at {token.place}, which TeX may obey")

    def _name(self, tokens: list[Token]) -> str:
        return self.expansion.spelt(tokens).strip().replace('"', "")

    def _find(self, name: str, first: Path | None = None, follows_imports: bool = True) -> Path | None:
        return self._first_of((f"{name}.tex", name), first, follows_imports)

    def _first_of(self, names: tuple[str, ...], first: Path | None = None, follows_imports: bool = True) -> Path | None:
        search_path = self.scopes.macros.get("\\input@path")
        self.includes.search_path = re.findall(r"\{([^{}]*)\}", "".join(search_path.body)) if search_path else []
        return None if self.includes.written & set(names) else self.includes.find(names, first, follows_imports)

    def _input(self, token: Token, stream: Stream) -> Iterator[Token]:
        command, folder, doubt = token.text, None, ""
        stream.take("*")
        is_braced = stream.peek() == "{"
        name = self._name(stream.argument() if is_braced else _bare_name(stream, self.scopes.macros.keys()))
        if IMPORTS.fullmatch(command):
            folder = self.includes.imported(name, is_relative=command.startswith("\\sub"))
            name = self._name(stream.argument())
        path = self._find(name, folder, follows_imports=is_braced)
        if "subfile" in command:
            folder, doubt = path and path.parent, f"it is defined in the subfile at {token.place}, which may be a group"
        if "include" in command and self._includes_only_some:
            doubt = f"it is defined in the file at {token.place}, which \\includeonly may leave out"
        if command == "\\InputIfFileExists":
            found, missing = stream.argument(), stream.argument()
            again = [token._replace(text=text) for text in ("\\input", "{", *name, "}")]
            stream.push([*found, *again] if path else missing)
            if path or WILDCARD not in name:
                return
        if path:
            yield from self._nested(OpenFile(path, folder, is_package=False), token, doubt)
        else:
            self._missing(name, token)

    def _missing(self, name: str, token: Token) -> None:
        file = self.includes.open[-1]
        if file.is_package or self.is_rehearsing or (file.in_preamble and DISTRIBUTED.fullmatch(name)):
            return
        if file.in_preamble:  # It may be a file of the TeX distribution, and holds no display.
            self.scopes.forget(UNKNOWN, f"the file named at {token.place} was not found, and may redefine it")
        elif WILDCARD not in name:
            self.errors.append(InputError(f"cannot find {name!r}, named by {token.text}", token.place))
        else:
            self.errors.append(
                InputError(f"cannot tell which file {token.text} reads; write its name out", token.place)
            )

    def named_by(self, command: Token, arguments: list[list[Token]]) -> Iterator[Token]:
        """A foreign command that is given the name of a TeX file may read it."""
        is_likely = reads_a_file(command.text)
        if not self.includes.open or self.scopes.in_math or not (is_likely or may_read_a_file(command.text)):
            return
        short = [argument for argument in arguments if 0 < len(argument) < _LONGEST_NAME]
        names = [self._name(argument) if is_likely else spelling(argument) for argument in short]
        joined = ["/".join(names[:2])] if is_likely and len(names) > 1 else []
        paths = [path for name in joined + names if (path := self._find(name)) and path.suffix == ".tex"]
        if paths and not self.includes.is_open(paths[0]):
            doubt = f"it is defined in a file that {command.text} at {command.place} may read"
            yield from self._nested(OpenFile(paths[0], None, is_package=False), command, doubt)
        elif is_likely and not paths and any(WILDCARD in name for name in names):
            self._missing(WILDCARD, command)

    def _packages(self, token: Token, stream: Stream) -> None:
        option, file = spelling(stream.option() or []), self.includes.open[-1]
        names = [name.strip() for name in self._name(stream.argument()).split(",")]
        if token.text == "\\documentclass":
            if any(outer.has_class and not file.preamble_only for outer in self.includes.open[:-1]):
                cause = f"it is defined in the preamble of {file.path}, which TeX may skip"
                file.is_document, file.preamble = True, file.preamble or self.scopes.begin_doubt(cause)
            for outer in [file] if file.is_document else self.includes.open:
                outer.in_preamble = outer.has_class = True
            if names == ["subfiles"] and not file.is_document and (main := self._find(option)):
                self._load(OpenFile(main, main.parent, is_package=True, preamble_only=True), token)
        for name in names:
            for defined, macro in PACKAGE_MACROS.get(name, {}).items():
                if not (macro.tentative and defined in self.scopes.macros):
                    self.definitions.define(defined, macro, token)
            name = f"beamertheme{name}" if token.text == "\\usetheme" else name
            name += ".cls" if "class" in token.text.lower() else ".sty"
            if WILDCARD in name or name in self.includes.written:
                self.scopes.forget(UNKNOWN, f"the package loaded at {token.place} is not read, and may redefine it")
            elif path := self._first_of((name,)):
                self._load(OpenFile(path, None, is_package=True), token)
            else:
                self._installed(name, token)

    def _installed(self, package: str, token: Token) -> None:
        """A package that is not read leaves the author's macros alone, but for accents and names that were freed."""
        for name, macro in list(self.scopes.macros.items()):
            is_accent = len(name) == 2 and name[1].isalpha() and name in KERNEL
            if macro.is_undefined or (is_accent and package in _DECLARE_ACCENTS):
                self.scopes.forget(name, f"{package}, loaded at {token.place}, may define it")

    def _load(self, file: OpenFile, token: Token) -> None:
        was_sure = self._loaded.get(file.path)
        if was_sure or self.includes.is_open(file.path):
            return
        self._loaded[file.path] = not self.scopes.doubts
        doubt = "" if was_sure is None else f"{file.path} may have been loaded before {token.place}"
        for _ in self._nested(file, token, doubt):
            pass


def _bare_name(stream: Stream, macros: Container[str]) -> list[Token]:
    """`\\input name` runs to a space, or to a command that cannot be part of a name."""
    name: list[Token] = []
    for token in stream:
        if token.text in (" ", "}") or token.is_comment or (name and token.is_command and token.text not in macros):
            stream.push([token])
            break
        name.append(token)
    return name
