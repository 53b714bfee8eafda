"""Running a manuscript as TeX would, as far as that is certain.

A command is either followed exactly, or left to `foreign`, which makes unknown whatever it might have changed.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ...errors import InputError
from .assignments import ASSIGNMENTS, PREFIXES, Definitions
from .command_names import ALIGNMENTS, DISPLAYS, STANDARD
from .conditionals import ENDINGS
from .expansion import Expansion
from .foreign import Foreign
from .includes import LimitError
from .internals import is_program
from .loading import Loader
from .macros import Macro
from .scopes import Doubt
from .tokens import NOT_UTF_8, REPLACED_BYTE, Stream, Token, tokenize

ENTER, LEAVE = "\\begin", "\\end"  # The bounds of an environment of the author's.
_OPENINGS = {"{": "{", "\\bgroup": "{", "\\begingroup": "\\begingroup", "\\left": "\\left", "\\[": "\\[", "\\(": "\\("}
_CLOSINGS = {"}": "{", "\\egroup": "{", "\\endgroup": "\\begingroup", "\\right": "\\left", "\\]": "\\[", "\\)": "\\("}
_AFTER_END = "\\?end "  # With an environment's name: its closing code has run.


class Expander:
    """Yields tokens with definitions absorbed, calls replaced and files spliced in."""

    def __init__(self, macros: Mapping[str, Macro] | None = None) -> None:
        self.expansion = Expansion(macros or {})
        self.scopes, self.marks = self.expansion.scopes, self.expansion.marks
        self.conditionals = self.expansion.conditionals
        self.definitions = Definitions(self.expansion, lambda macro, at: self.foreign.may_run_later(macro, at))
        self.loader = Loader(self.expansion, self.definitions, self.expand)
        self.foreign: Foreign = Foreign(self.expansion, self.definitions, self.loader, self.expand)
        self.macros, self.errors, self.files = self.scopes.macros, self.loader.errors, self.loader.includes.read
        self._at_begin_document: list[Token] | None = []
        self._versions: list[Doubt] = []  # For the open environments that are no groups.

    def file(self, path: Path) -> Iterator[Token]:
        return self.loader.main_file(path)

    def expand(self, stream: Stream) -> Iterator[Token]:
        files = self.loader.includes.open
        for written in stream:
            if files and files[-1].is_over_at(written):
                return
            token, macro = self.expansion.resolved(written)
            try:
                if macro and not token.fault and is_program(macro) and not self.scopes.in_math:
                    yield from self._not_followed(token, macro, stream)
                    continue
                if self.expansion.expanded(token, macro, stream):
                    continue
                if token.is_command or token.fault:
                    yield from self._command(token, macro, stream)
                else:
                    yield from self._character(token, stream)
            except LimitError as error:
                raise LimitError(error.cause, error.location or token.place) from None
            except InputError as error:
                self.expansion.spend(len(stream.pending), token)
                yield token._replace(fault=f"after {token.text}, {error.cause}")

    def _character(self, token: Token, stream: Stream) -> Iterator[Token]:
        text = token.text
        if text != " ":
            self.definitions.drop_prefixes()
        yield token._replace(fault=NOT_UTF_8) if text == REPLACED_BYTE else token
        if text == "$":
            yield from self._dollar(stream)
        else:
            self._group(text)

    def _dollar(self, stream: Stream) -> Iterator[Token]:
        kind = self.scopes.groups[-1].kind if self.scopes.groups else ""
        second = next(stream, None) if kind != "$" else None
        if second and second.text != "$":
            stream.push([second])
            second = None
        dollars = "$$" if second else "$"
        if kind == dollars:
            self.scopes.close(kind)
        else:
            self.scopes.open(dollars, is_math=True)
        if second:
            yield second

    def _group(self, text: str) -> None:
        if text in _OPENINGS:
            self.scopes.open(_OPENINGS[text], is_math=text in ("\\[", "\\("))
        elif text in _CLOSINGS:
            self.scopes.close(_CLOSINGS[text])
        elif text in ("&", "\\\\", "\\cr") and self.scopes.groups and ALIGNMENTS.search(self.scopes.groups[-1].kind):
            self.scopes.end_cell()

    def _command(self, token: Token, macro: Macro | None, stream: Stream) -> Iterator[Token]:
        name = "" if token.fault else token.text
        if name == "\\relax":
            return
        if name in PREFIXES:
            self.definitions.prefixes.add(name)
            return
        if name in (*ENDINGS, "\\repeat", "\\unless") or self._opens_a_conditional(token, stream):
            yield from self._conditional(token, stream)
            return
        if name in ASSIGNMENTS:
            self.definitions.obey(token, stream)
        self.definitions.drop_prefixes()
        if name in ASSIGNMENTS:
            return
        if name in ("\\begin", "\\end"):
            written = stream.argument()
            whole = token.through(stream.last) if written else token
            yield from self._environment(whole, self.expansion.spelt(written), stream)
        elif name.startswith(_AFTER_END):
            self.scopes.close(name.removeprefix(_AFTER_END))
            yield token._replace(text=LEAVE)
        elif DISPLAYS.fullmatch(bare := name[1:].removeprefix("end")):
            yield from self._boundary(token._replace(text="\\begin" if name[1:] == bare else "\\end"), bare)
        elif self.loader.follows(name):
            yield from self.loader.obey(token, stream)
        elif name == "\\AtBeginDocument" and self._at_begin_document is not None and not self.scopes.doubts:
            self._at_begin_document += stream.argument()
        elif name in ("\\string", "\\meaning", "\\show", "\\noexpand"):
            yield token
            yield next(stream) if stream.peek() else token
        elif name in _OPENINGS or name in _CLOSINGS:
            yield token
            self._group(name)
        else:
            yield from self._not_followed(token, macro, stream)

    def _not_followed(self, token: Token, macro: Macro | None, stream: Stream) -> Iterator[Token]:
        self.definitions.drop_prefixes()
        yield from self.foreign.command(token, macro, stream)
        self._group(token.text)  # Whatever a class makes of `\[` or `\\`, it still bounds a group.

    def _opens_a_conditional(self, token: Token, stream: Stream) -> bool:
        if not self.conditionals.is_test(token.text):
            return False
        if token.text in STANDARD or token.text in self.macros or stream.following() != "{":
            return True
        with stream.looking_ahead():  # A package's test with two braced branches has no `\fi`.
            stream.argument()
            return stream.peek() != "{"

    def _conditional(self, token: Token, stream: Stream) -> Iterator[Token]:
        if token.text == "\\unless" and stream.peek():
            is_known = self.conditionals.begin(self.expansion.resolved(next(stream))[0], stream, negated=True)
        elif token.text in (*ENDINGS, "\\repeat"):
            is_known = self.conditionals.end(token.text.replace("repeat", "fi"), stream)
            self.definitions.prefix_is_in_doubt |= bool(self.definitions.prefixes) and not is_known
        else:
            is_known = self.conditionals.begin(token, stream)
        if not is_known:
            yield token._replace(fault=f"the conditional at {token.text} is not followed; write out one branch")

    def _environment(self, token: Token, name: str, stream: Stream) -> Iterator[Token]:
        opens = token.text == "\\begin"
        code = token._replace(text=f"\\{name}" if opens else f"\\end{name}")
        macro = self.scopes.meaning(f"\\{name}")
        if name == "document":
            if self.loader.document(opens):
                yield token._replace(text=f"{token.text}{{document}}")
                stream.push(self._at_begin_document or [])
                self._at_begin_document = None
        elif macro is None or (DISPLAYS.fullmatch(name) and (macro.fault or is_program(macro))):
            yield from self._boundary(token, name)
        elif opens:
            self.scopes.open(name)
            yield token._replace(text=ENTER, environment=name)
            stream.push([code])
        else:
            has_code = code.text in self.macros
            stream.push([*([code] if has_code else []), token._replace(text=_AFTER_END + name)])

    def _boundary(self, token: Token, name: str) -> Iterator[Token]:
        yield token._replace(text=f"{token.text}{{{name}}}")
        if name in self.loader.includes.ungrouped:
            if token.text != "\\end":
                cause = f"it is defined in the environment {name} at {token.place}, which may be left out"
                self._versions.append(self.scopes.begin_doubt(cause))
            elif self._versions:
                self.scopes.end_doubt(self._versions.pop())
        elif token.text == "\\end":
            self.scopes.close(name)
        else:
            hides = f"it is defined in the environment {name} at {token.place}, which may hide its content"
            is_math = bool(DISPLAYS.fullmatch(name)) or name == "math"
            self.scopes.open(name, is_math, hides="" if f"\\end{name}".rstrip("*") in STANDARD else hides)


def expand_text(text: str, macros: Mapping[str, Macro], at: Token) -> list[Token]:
    """The tokens of a formula that stands in a comment."""
    expander = Expander(macros)
    expander.scopes.open("$", is_math=True)
    tokens = expander.expand(Stream(tokenize(text, at.file, at.line)))
    return [token for token in tokens if token.text not in (ENTER, LEAVE)]
