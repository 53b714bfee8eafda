"""Following `\\input` and expanding the author's macros, within limits."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from ...errors import InputError
from ...source import read_source
from .macros import DEFINERS, PACKAGE_MACROS, Macro
from .tokens import Stream, Token, spelling, tokenize

MAX_CALLS = 20_000  # Macro calls that one call in the source may lead to.
MAX_EXPANSION = 200_000  # Tokens that one call in the source may lead to.
MAX_TOTAL_EXPANSION = 3_000_000
MAX_FILES = 2_000
MAX_INPUT_DEPTH = 30

SECTIONS = ("\\part", "\\chapter", "\\section", "\\subsection", "\\subsubsection")
# Style files redefine these for their looks, and their meaning stays.
_PROTECTED = {*SECTIONS, "\\begin", "\\end", "\\label", "\\left", "\\right", "\\input", "\\include", "\\\\", "\\eqref"}
_PROTECTED |= {f"{side} {name}" for side in ("begin", "end") for name in ("document", "equation", "align", "eqnarray")}
_TESTS = {
    "\\if",
    "\\ifx",
    "\\ifnum",
    "\\ifdim",
    "\\ifodd",
    "\\ifcase",
    "\\ifcat",
    "\\ifdefined",
    "\\ifcsname",
    "\\ifpdf",
}


class Expander:
    """Yields tokens with definitions absorbed, calls replaced and files spliced in."""

    def __init__(self, macros: Mapping[str, Macro] | None = None) -> None:
        self.macros = dict(macros or {})
        self.errors: list[InputError] = []
        self.files: list[Path] = []
        self._open: list[Path] = []
        self._groups: list[list[tuple[str, Macro | None]]] = []  # What to restore as each group ends.
        self._switches = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": True}
        self._branches: list[bool] = []  # For each open conditional, whether its outcome is known.
        self._in_preamble = False
        self._total = 0

    def file(self, path: Path) -> Iterator[Token]:
        text = read_source(path)
        self.files.append(path)
        self._open.append(path.resolve())
        try:
            yield from self.expand(Stream(tokenize(text, str(path))), path.suffix in (".sty", ".cls"))
        finally:
            self._open.pop()

    def expand(self, stream: Stream, definitions_only: bool = False) -> Iterator[Token]:
        calls: Counter[str] = Counter()
        count = size = 0
        for token in stream:
            name = token.text
            if name in ("\\begin", "\\end"):
                environment = stream.argument()
                name = f"{name[1:]} {spelling(environment)}"
                self._in_preamble &= name != "begin document"
                self._group(opens=token.text == "\\begin")
                if name not in self.macros:
                    yield token._replace(text=f"{token.text}{{{spelling(environment)}}}")
                    continue
            macro = None if definitions_only else self.macros.get(name)
            if macro is None:
                yield from self._built_in(token, stream)
            elif macro.fault or macro.primitive:
                yield token._replace(text=macro.body[0] if macro.primitive else token.text, fault=macro.fault)
            else:
                if not stream.pending:
                    calls, count, size = Counter(), 0, 0
                calls[name] += 1
                count, size = count + 1, size + self._call(macro, token, stream)
                if count > MAX_CALLS or size > MAX_EXPANSION:
                    yield self._runaway(calls.most_common(1)[0][0], token)
                    calls, count, size = Counter(), 0, 0

    def _call(self, macro: Macro, token: Token, stream: Stream) -> int:
        replacement = list(islice(macro.replacement(token, macro.arguments(stream)), MAX_EXPANSION + 1))
        # The \relax keeps the stream busy, so that a macro that calls itself last is still seen as one call.
        stream.push(replacement if stream.pending else [*replacement, token._replace(text="\\relax")])
        self._total += len(replacement) + 1
        if self._total > MAX_TOTAL_EXPANSION:
            raise InputError(f"the macros expand to more than {MAX_TOTAL_EXPANSION:,} tokens", token.place)
        return len(replacement)

    def _runaway(self, name: str, token: Token) -> Token:
        fault = f"{name} calls itself, or expands past {MAX_CALLS:,} calls or {MAX_EXPANSION:,} tokens"
        self.macros[name] = Macro(fault=fault)
        return token._replace(fault=fault)

    def _built_in(self, token: Token, stream: Stream) -> Iterator[Token]:
        name = token.text
        if name[0] != "\\":
            if name in "{}":
                self._group(opens=name == "{")
            yield token
        elif name in DEFINERS:
            for defined, macro in DEFINERS[name](stream):
                if name != "\\providecommand" or defined not in self.macros:
                    self._define(defined, macro, name in ("\\gdef", "\\xdef"))
        elif name == "\\let":
            alias, _, original = spelling(stream.argument()), stream.take("="), spelling(stream.argument())
            self._define(alias, self.macros.get(original) or Macro((original or "\\relax",), primitive=True))
        elif name in ("\\input", "\\include", "\\subfile", "\\import", "\\subimport"):
            yield from self._input(token, stream)
        elif name in ("\\usepackage", "\\RequirePackage", "\\documentclass"):
            self._packages(token, stream)
        elif name == "\\endinput":
            stream.source = iter(())
        elif name != "\\relax" and not self._conditional(name, stream):
            yield token

    def _group(self, opens: bool) -> None:
        if opens:
            self._groups.append([])
        elif self._groups:
            for name, macro in reversed(self._groups.pop()):
                if macro is None:
                    self.macros.pop(name, None)
                else:
                    self.macros[name] = macro

    def _define(self, name: str, macro: Macro, everywhere: bool = False) -> None:
        if name in _PROTECTED or len(name) < 2:
            return
        previous = self.macros.get(name)
        if previous not in (None, macro) and not all(self._branches):
            macro = Macro(fault=f"{name} has two definitions, and a TeX conditional chooses between them")
        if self._groups and not everywhere:
            self._groups[-1].append((name, previous))
        self.macros[name] = macro

    def _conditional(self, name: str, stream: Stream) -> bool:
        """Follows `\\iffalse` and `\\newif` switches. Other tests stay, so a formula that has one is refused."""
        switch = "\\if" + name[1:].removesuffix("true").removesuffix("false")
        if name == "\\newif":
            self._switches[spelling(stream.argument())] = False
        elif name in self._switches:
            if self._switches[name] or self._skip(stream, "\\else", "\\fi") == "\\else":
                self._branches.append(True)
        elif name.endswith(("true", "false")) and switch in self._switches:
            self._switches[switch] = name.endswith("true")
        elif name in ("\\else", "\\fi") and self._branches[-1:] == [True]:
            self._branches.pop()
            if name == "\\else":
                self._skip(stream, "\\fi")
        else:
            if name in _TESTS or name.startswith("\\if@"):
                self._branches.append(False)
            elif name == "\\fi" and self._branches:
                self._branches.pop()
            return False
        return True

    def _skip(self, stream: Stream, *endings: str) -> str:
        depth = 0
        for token in stream:
            if depth == 0 and token.text in endings:
                return token.text
            depth += (token.text in _TESTS or token.text in self._switches) - (token.text == "\\fi")
        return ""

    def _find(self, token: Token, *names: str) -> Path | None:
        folders = [path.parent for path in self.files[:1]] + [Path(token.file).parent] * bool(self.files)
        try:
            return next((folder / name for folder in folders for name in names if (folder / name).is_file()), None)
        except OSError:
            return None

    def _input(self, token: Token, stream: Stream) -> Iterator[Token]:
        written = stream.argument() if stream.peek() == "{" else stream.until(" ")
        if token.text.endswith("import"):
            written += [token._replace(text="/"), *stream.argument()]
        name = spelling(part for old in written for part in self._plain(old))
        path = self._find(token, f"{name}.tex", name)
        if path:
            yield from self._nested(path, token)
        elif not self._in_preamble:  # A preamble may name files of the TeX distribution.
            self.errors.append(InputError(f"cannot find {name!r}, named by {token.text}", token.place))

    def _plain(self, token: Token) -> list[Token]:
        return list(self.macros[token.text].replacement(token, [])) if token.text in self.macros else [token]

    def _nested(self, path: Path, token: Token) -> Iterator[Token]:
        if len(self.files) >= MAX_FILES or len(self._open) >= MAX_INPUT_DEPTH:
            raise InputError(
                f"over {MAX_FILES:,} files are read, or they nest over {MAX_INPUT_DEPTH} deep", token.place
            )
        try:
            if path.resolve() in self._open:
                raise InputError(f"{path} includes itself")
            yield from self.file(path)
        except InputError as error:
            if len(self.files) >= MAX_FILES or self._total > MAX_TOTAL_EXPANSION:
                raise
            self.errors.append(error.at(error.location or token.place))

    def _packages(self, token: Token, stream: Stream) -> None:
        stream.option()
        is_class = token.text == "\\documentclass"
        self._in_preamble |= is_class
        for name in map(str.strip, spelling(stream.argument()).split(",")):
            self.macros = PACKAGE_MACROS.get(name, {}) | self.macros
            path = self._find(token, name + (".cls" if is_class else ".sty"))
            if path and path not in self.files:
                # Packages are full of TeX that is not followed here; none of it may leak into the manuscript.
                groups, branches, errors = len(self._groups), len(self._branches), len(self.errors)
                for _ in self._nested(path, token):
                    pass
                del self._groups[groups:], self._branches[branches:], self.errors[errors:]


def expand_text(text: str, macros: Mapping[str, Macro], at: Token) -> list[Token]:
    """The tokens of a formula that stands in a comment."""
    return list(Expander(macros).expand(Stream(tokenize(text, at.file, at.line))))
