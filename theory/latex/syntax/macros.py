"""The author's macros: how each kind of definition is read, and how a call is replaced."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from ...errors import InputError
from .tokens import Stream, Token, spelling

WILDCARD = "\0"  # In a command's name, a part that could not be worked out. No manuscript holds this character.
UNKNOWN = "\\" + WILDCARD


@dataclass(frozen=True)
class Parameter:
    default: tuple[str, ...] | None = None  # It is optional, in square brackets.
    ending: tuple[str, ...] = ()  # It runs up to these tokens, as in `\def\a#1\b{...}`.


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()  # What must follow the name, as in `\def\a(#1){...}`.
    sized: bool = False  # A star or `[\big]` may come first, and changes nothing.
    longer: tuple[tuple[str, ...], ...] = ()  # The bodies for one, two, ... further arguments, if they are in braces.
    primitive: bool = False  # From `\let`: the body is a built-in command, whatever its name means later.
    fault: str = ""  # Why it is unknown.
    versions: tuple["Macro", ...] = ()  # What an unknown macro may be, as far as that was seen.
    robust: bool = field(default=False, compare=False)  # `\edef` leaves it alone.
    tentative: bool = field(default=False, compare=False)  # It is either this or undefined.

    @property
    def is_sure(self) -> bool:
        return not self.fault and not self.tentative

    @property
    def is_undefined(self) -> bool:
        return self.primitive and self.body[0] in ("\\relax", "\\undefined", "\\@undefined")

    @property
    def is_plain(self) -> bool:
        """Whether one step of TeX's expansion gives its body, with no command of LaTeX's in between."""
        has_option = any(part.default is not None for part in self.parameters)
        return not (self.robust or self.sized or self.longer or has_option)

    def arguments(self, stream: Stream) -> list[list[Token]]:
        if self.sized and not stream.take("*"):
            stream.option()
        if self.tentative and (self.sized or self.longer) and re.fullmatch(r"\\[bB]igg?", stream.peek()):
            next(stream)  # As in physics's `\qty\big{...}`.
        for text in self.prefix:
            if not stream.take(text):
                raise InputError(f"{text!r} is missing")
        if self.parameters:
            stream.peek()  # Spaces after the name belong to no argument.
        found: list[list[Token]] = []
        for parameter in self.parameters:
            if parameter.default is None:
                found.append(stream.until(*parameter.ending) if parameter.ending else stream.argument())
            else:
                option = stream.option()
                found.append([Token(text) for text in parameter.default] if option is None else option)
        while len(found) < len(self.parameters) + len(self.longer) and stream.following() == "{":
            found.append(stream.argument())
        return found

    def replacement(self, call: Token, arguments: list[list[Token]]) -> Iterator[Token]:
        """The body takes the place of the call, and arguments keep their own lines."""
        body = iter((self.body, *self.longer)[max(len(arguments) - len(self.parameters), 0)])
        for text in body:
            if text == "#" and (text := next(body, "#")) in "123456789" and int(text) <= len(arguments):
                for token in arguments[int(text) - 1]:
                    yield token if token.line else Token(token.text, call.file, call.line, "", call.start, call.end)
            else:
                yield Token(text, call.file, call.line, "", call.start, call.end)


Definitions = list[tuple[str, Macro]]
# What a definition does to a name that has a meaning: LaTeX refuses a "new" one, and passes over a "provide".
Manner = Literal["new", "provide", "replace"]


def _texts(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def _name(stream: Stream) -> str:
    stream.take("*")
    written = [token for token in stream.argument() if token.text != " "]
    if len(written) > 1 and any(token.is_command for token in written):
        return UNKNOWN
    return spelling(written)


def _count(stream: Stream) -> int:
    digit = spelling(stream.option() or [])
    return int(digit) if re.fullmatch("[0-9]", digit) else 0


def _latex_parameters(stream: Stream) -> tuple[Parameter, ...]:
    count, default = _count(stream), stream.option()
    optional = () if default is None else (Parameter(default=_texts(default)),)
    return optional + (Parameter(),) * (count - len(optional))


def _command(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _latex_parameters(stream)
    return [(name, Macro(_texts(stream.argument()), parameters))]


def _as_environment(opening: Definitions, stream: Stream) -> Definitions:
    [(name, macro)] = opening
    name = WILDCARD if name.startswith("\\") else name
    return [(f"\\{name}", macro), (f"\\end{name}", Macro(_texts(stream.argument())))]


def _robust(definitions: Definitions) -> Definitions:
    return [(name, replace(macro, robust=True)) for name, macro in definitions]


def _def(stream: Stream) -> Definitions:
    name = _name(stream)
    pieces: list[list[str]] = [[]]
    before = name
    for token in stream.until("{"):
        if token.text == "#":
            pieces.append([])
        elif token.text != " " or not re.fullmatch(r"\\[A-Za-z@\0]+| ", before):
            pieces[-1].append(token.text)
        before = token.text
    parameters = tuple(Parameter(ending=tuple(piece[1:])) for piece in pieces[1:])
    macro = Macro(_texts(stream.until("}")), parameters, tuple(text for text in pieces[0] if text != " "))
    if not all(pieces[1:]):
        macro = Macro(fault="its last argument runs up to a brace, which is not read", versions=(macro,))
    return [(name, macro)]


def _document_command(stream: Stream) -> Definitions:
    name, signature, body = _name(stream), Stream(stream.argument()), _texts(stream.argument())
    parameters: list[Parameter] = []
    while signature.peek():
        if signature.take("m"):
            parameters.append(Parameter())
        elif signature.take("O"):
            parameters.append(Parameter(default=_texts(signature.argument())))
        else:
            fault = "it has arguments other than 'm' and 'O', which are not read"
            return [(name, Macro(fault=fault, versions=(Macro(body, tuple(parameters)),)))]
    return [(name, Macro(body, tuple(parameters), robust=True))]


def _operator(stream: Stream) -> Definitions:
    return [(_name(stream), Macro(("\\operatorname", "{", *_texts(stream.argument()), "}"), robust=True))]


def _code_point(stream: Stream) -> Definitions:
    code, body = _name(stream), _texts(stream.argument())
    return [(chr(int(code, 16)), Macro(body))] if re.fullmatch("[0-9A-Fa-f]{1,5}", code) else []


def _delimiters(stream: Stream, extended: bool = False) -> Definitions:
    name, count = _name(stream), _count(stream) if extended else 1
    left, right = _texts(stream.argument()), _texts(stream.argument())
    inside = _texts(stream.argument()) if extended else ("#", "1")
    return [(name, Macro(("\\left", *left, *inside, "\\right", *right), (Parameter(),) * count, sized=True))]


def _forms(verb: str) -> dict[str, Callable[[Stream], Definitions]]:
    return {
        f"\\{verb}command": _command,
        f"\\{verb}robustcmd": lambda stream: _robust(_command(stream)),
        f"\\{verb}environment": lambda stream: _as_environment(_command(stream), stream),
        f"\\{verb.title()}DocumentCommand": _document_command,
        f"\\{verb.title()}DocumentEnvironment": lambda stream: _as_environment(_document_command(stream), stream),
    }


_VERBS: dict[str, Manner] = {"new": "new", "renew": "replace", "provide": "provide", "declare": "replace"}
DEFINERS: dict[str, tuple[Callable[[Stream], Definitions], Manner]] = {
    **dict.fromkeys(["\\def", "\\gdef", "\\edef", "\\xdef"], (_def, "replace")),
    "\\DeclareRobustCommand": (lambda stream: _robust(_command(stream)), "replace"),
    "\\DeclareMathOperator": (_operator, "new"),
    "\\DeclarePairedDelimiter": (_delimiters, "new"),
    "\\DeclarePairedDelimiterX": (lambda stream: _delimiters(stream, extended=True), "new"),
    "\\DeclareUnicodeCharacter": (_code_point, "replace"),
    "\\newunicodechar": (_command, "replace"),
}
DEFINERS |= {name: (read, manner) for verb, manner in _VERBS.items() for name, read in _forms(verb).items()}
