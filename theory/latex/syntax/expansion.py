"""Replacing the author's macros as TeX does, within limits: calls, `\\csname`, `\\expandafter` and `\\edef`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from ...errors import InputError
from .conditionals import ENDINGS, Conditionals
from .includes import LimitError
from .macros import DEFINERS, UNKNOWN, WILDCARD, Macro
from .marks import Marks
from .scopes import Scopes, unknown
from .symbols import GREEK, RELATIONS
from .tokens import Stream, Token

MAX_CALLS = 20_000  # Macro calls that one call in the source may lead to.
MAX_EXPANSION = 200_000  # Tokens that one call in the source may lead to.
MAX_TOTAL_EXPANSION = 3_000_000
MAX_NESTING = 100  # Of arguments, names and files within one another.

MAY_DEFINE = "\\?def"  # Stands for a definition that TeX may or may not make, of the name that follows.
_UNEXPANDABLE = GREEK | RELATIONS.keys() | DEFINERS.keys() | {"\\let", "\\global", "\\relax", "\\endgroup"}


@dataclass
class _Run:
    """The calls since the source last moved on."""

    stream: Stream | None = None
    position: int = 0
    calls: Counter[str] = field(default_factory=Counter)
    count: int = 0
    size: int = 0


def _up_to_endcsname(stream: Stream) -> list[Token]:
    name = stream.until("\\endcsname")
    while sum((token.text == "\\csname") - (token.text == "\\endcsname") for token in name) > 0:
        name += [Token("\\endcsname"), *stream.until("\\endcsname")]
    return name


class Expansion:
    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.scopes, self.marks = Scopes(macros), Marks()
        self.conditionals = Conditionals(self.scopes, self.marks)
        self._run, self._total, self._nesting = _Run(), 0, 0

    def spend(self, tokens: int, at: Token) -> None:
        self._total += tokens
        if self._total > MAX_TOTAL_EXPANSION:
            raise LimitError(f"the macros expand to more than {MAX_TOTAL_EXPANSION:,} tokens", at.place)

    @contextmanager
    def nested(self, at: Token) -> Iterator[None]:
        if self._nesting >= MAX_NESTING:
            raise LimitError(f"commands nest more than {MAX_NESTING} deep", at.place)
        self._nesting += 1
        try:
            yield
        finally:
            self._nesting -= 1

    def resolved(self, token: Token) -> tuple[Token, Macro | None]:
        """The built-in command that a token stands for, or its macro. An unknown one has its fault."""
        macro = self.scopes.meaning(token.text)
        if token.fault:
            return token, macro and unknown(token.fault, macro)
        if macro and macro.fault:
            name = "a command" if WILDCARD in token.text else token.text
            fault = f"{name} is unknown: {macro.fault}; write its value out, or define it once and plainly"
            return token._replace(fault=fault), macro
        if macro and macro.primitive:
            return token._replace(text=macro.body[0]), None
        return token, macro

    def expanded(self, token: Token, macro: Macro | None, stream: Stream) -> bool:
        """Puts what a resolved token expands to in the stream, if it is one that expands and that is known."""
        if token.fault:
            return False
        if macro:
            self._call(macro, token, stream)
        elif token.text == "\\csname":
            stream.peek()
            with self.nested(token):
                stream.push([token._replace(text="\\" + self.spelt(_up_to_endcsname(stream)))])
        elif token.text == "\\expandafter":
            with self.nested(token):
                self._expand_after(stream)
        else:
            return False
        return True

    def _call(self, macro: Macro, token: Token, stream: Stream) -> None:
        if stream is not self._run.stream or stream.position != self._run.position:
            self._run = _Run(stream)
        try:
            stream.last = token
            arguments = macro.arguments(stream)
            replacement = list(islice(macro.replacement(token.through(stream.last), arguments), MAX_EXPANSION + 1))
        except InputError as error:
            self.spend(len(stream.pending), token)
            stream.push([token._replace(fault=f"after {token.text}, {error.cause}")])
            return
        self.spend(len(replacement) + 1, token)
        run = self._run
        run.position = stream.position
        run.calls[token.text] += 1
        # A macro that calls itself under a test that is not decided leaves one more doubt open each time.
        run.count, run.size = run.count + 1 + len(self.scopes.doubts), run.size + len(replacement)
        if run.count <= MAX_CALLS and run.size <= MAX_EXPANSION:
            stream.push(replacement)
            return
        name = run.calls.most_common(1)[0][0]
        cause = f"it calls itself, or expands past {MAX_CALLS:,} calls or {MAX_EXPANSION:,} tokens"
        self.scopes.macros[name], self._run = Macro(fault=cause), _Run()
        stream.push([token._replace(text=name)])

    def _expand_after(self, stream: Stream) -> None:
        if not stream.peek():
            return
        first = next(stream)
        if first.is_command:
            stream.peek()
        if following := next(stream, None):
            second, macro = self.resolved(following)
            if second.text in ENDINGS and not macro:
                if self.conditionals.is_in_doubt:
                    self._leave_doubt(first, second, stream)
                    return
                self.conditionals.end(second.text, stream)
            elif (macro and not macro.is_plain) or not self.expanded(second, macro, stream):
                is_inert = not second.is_command or second.text in _UNEXPANDABLE and not second.fault
                is_stored = first.text in ("{", "}", "\\expandafter")
                stream.push([following._replace(text=UNKNOWN) if is_stored and macro else following])
                if not is_inert and not macro and first.text in (*DEFINERS, "\\let"):
                    stream.push([following._replace(text=UNKNOWN)])
        stream.push([first])

    def _leave_doubt(self, first: Token, ending: Token, stream: Stream) -> None:
        """`\\expandafter\\a\\fi`: whether `\\a` runs is in doubt, and what it acts on lies past the `\\fi`."""
        token, macro = self.resolved(first)
        if macro or token.text in (*DEFINERS, "\\let"):
            self.conditionals.end(ending.text, stream)
            fault = f"whether {token.text} runs depends on a conditional that is not followed"
            stream.push([token._replace(fault=fault) if macro else token._replace(text=MAY_DEFINE)])
        else:
            stream.push([first, ending])

    def fully(self, tokens: list[Token]) -> Iterator[Token]:
        """As `\\edef` leaves them. What could expand further, or differently, has a fault."""
        stream, run = Stream(tokens), self._run
        with suppress(StopIteration):
            for written in stream:
                if written.is_command and written.text[1:2].isalpha():
                    stream.peek()
                token, macro = self.resolved(written)
                if token.text == "\\noexpand":
                    yield next(stream)
                elif token.text == "\\unexpanded" and stream.peek() == "{":
                    yield from stream.argument()
                elif (macro and not macro.is_plain) or not self.expanded(token, macro, stream):
                    stays = not macro and (not token.is_command or token.text in _UNEXPANDABLE)
                    yield written if stays else written._replace(fault=f"\\edef expands {written.text} in it")
        self._run = run

    def spelt(self, tokens: list[Token]) -> str:
        """The name of a file or command. From the first part that is not known, the rest may be anything."""
        name = ""
        for token in self.fully(tokens):
            if token.fault or token.is_command:
                return name + WILDCARD
            name += "" if token.is_comment else token.text
        return name

    def frozen(self, macro: Macro, at: Token) -> Macro:
        """The macro that `\\edef` makes."""
        body = list(self.fully([at._replace(text=text) for text in macro.body]))
        result = replace(macro, body=tuple(token.text for token in body))
        fault = next((token.fault for token in body if token.fault), "")
        return unknown(f"{fault}, at {at.place}", result) if fault else result
