"""The author's macros: how each kind of definition is read, and how a call is replaced."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .tokens import Stream, Token, spelling, tokenize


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
    primitive: bool = False  # From `\let`: the body is a built-in command, whatever its name means later.
    fault: str = ""  # Why it cannot be expanded.

    def arguments(self, stream: Stream) -> list[list[Token]]:
        if self.sized and not stream.take("*"):
            stream.option()
        for text in self.prefix:
            stream.take(text)
        found: list[list[Token]] = []
        for parameter in self.parameters:
            if parameter.default is None:
                found.append(stream.until(*parameter.ending) if parameter.ending else stream.argument())
            else:
                option = stream.option()
                found.append([Token(text) for text in parameter.default] if option is None else option)
        return found

    def replacement(self, call: Token, arguments: list[list[Token]]) -> Iterator[Token]:
        """The body takes the place of the call, and arguments keep their own lines."""
        body = iter(self.body)
        for text in body:
            if text == "#" and (text := next(body, "#")) in "123456789" and int(text) <= len(arguments):
                for token in arguments[int(text) - 1]:
                    yield token if token.line else Token(token.text, call.file, call.line)
            else:
                yield Token(text, call.file, call.line)


Definitions = list[tuple[str, Macro]]


def _texts(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def _source(text: str) -> tuple[str, ...]:
    return _texts(list(tokenize(text)))


def _name(stream: Stream) -> str:
    stream.take("*")
    return spelling(stream.argument())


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


def _environment(stream: Stream) -> Definitions:
    [(name, opening)] = _command(stream)
    return [(f"begin {name}", opening), (f"end {name}", Macro(_texts(stream.argument())))]


def _def(stream: Stream) -> Definitions:
    name = spelling(stream.argument())
    pieces: list[list[str]] = [[]]
    for token in stream.until("{"):
        if token.text == "#":
            pieces.append([])
        elif token.text != " ":
            pieces[-1].append(token.text)
    parameters = tuple(Parameter(ending=tuple(piece[1:])) for piece in pieces[1:])
    return [(name, Macro(_texts(stream.until("}")), parameters, tuple(pieces[0])))]


def _document_command(stream: Stream) -> Definitions:
    name, signature, body = _name(stream), Stream(stream.argument()), _texts(stream.argument())
    parameters: list[Parameter] = []
    while signature.peek():
        if signature.take("m"):
            parameters.append(Parameter())
        elif signature.take("O"):
            parameters.append(Parameter(default=_texts(signature.argument())))
        else:
            return [(name, Macro(fault=f"{name} has arguments other than 'm' and 'O', which are not read"))]
    return [(name, Macro(body, tuple(parameters)))]


def _operator(stream: Stream) -> Definitions:
    return [(_name(stream), Macro(("\\operatorname", "{", *_texts(stream.argument()), "}")))]


def _delimiters(stream: Stream, extended: bool = False) -> Definitions:
    name, count = _name(stream), _count(stream) if extended else 1
    left, right = _texts(stream.argument()), _texts(stream.argument())
    inside = _texts(stream.argument()) if extended else ("#", "1")
    return [(name, Macro(("\\left", *left, *inside, "\\right", *right), (Parameter(),) * count, sized=True))]


DEFINERS = {
    **dict.fromkeys(["\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand"], _command),
    **dict.fromkeys(["\\newenvironment", "\\renewenvironment"], _environment),
    **dict.fromkeys(["\\def", "\\gdef", "\\edef", "\\xdef"], _def),
    **dict.fromkeys([f"\\{verb}DocumentCommand" for verb in ("New", "Renew", "Declare")], _document_command),
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": _delimiters,
    "\\DeclarePairedDelimiterX": lambda stream: _delimiters(stream, extended=True),
}

# What the physics and commath packages define, for manuscripts that load one of them.
PACKAGE_MACROS = dict.fromkeys(
    ["physics", "commath"],
    {
        "\\abs": Macro(_source(r"\left|#1\right|"), (Parameter(),), sized=True),
        "\\norm": Macro(_source(r"\left\|#1\right\|"), (Parameter(),), sized=True),
    },
)
