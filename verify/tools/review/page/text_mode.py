"""What TeX prints for running text: its words, their styles, its formulas, references and breaks."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Literal, NamedTuple

from pylatexenc.latex2text import LatexNodes2Text

from .....theory.errors import InputError
from .....theory.latex.syntax.tokens import Stream, Token, spelling

Style = Literal["em", "strong", "code", "small"]

REFERENCE = re.compile(r"\\(eq|[cCvV]|auto|page|name)?ref")
_CONVERTER = LatexNodes2Text()
_STYLES: dict[str, Style] = {
    **dict.fromkeys(("\\emph", "\\textit", "\\textsl", "\\em", "\\it", "\\itshape"), "em"),
    **dict.fromkeys(("\\textbf", "\\bf", "\\bfseries", "\\paragraph", "\\subparagraph"), "strong"),
    **dict.fromkeys(("\\texttt", "\\tt"), "code"),
    "\\footnote": "small",
}
_SWITCHES = ("\\em", "\\it", "\\itshape", "\\bf", "\\bfseries", "\\tt")
_ACCENT = re.compile(r"\\['`^\"~=.cuvHk]")
_CITATION = re.compile(r"\\(paren|text|auto)?[cC]ite[a-z]*")
_UNSEEN_ARGUMENT = re.compile(
    r"\\(label|index|[vh]space|(text)?color|includegraphics|hypertarget|hyperlink|bibliography(style)?|(this)?pagestyle"
    r"|setlength|(set|addto|step|refstep)counter|phantom|begin\{(minipage|adjustbox)\})"
)
_PICTURE = re.compile(r"\\begin\{(\w*picture|(wrap)?figure|table|tabular[xy]?|thebibliography)\*?\}")
_BREAKS = ("\\par", "\\\\", "\\newline", "\\end{itemize}", "\\end{enumerate}", "\\State", "\\STATE")
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "'": "’"}
_LIGATURE = re.compile("|".join(_LIGATURES))


class Words(NamedTuple):
    text: str
    styles: tuple[Style, ...] = ()


class Reference(NamedTuple):
    label: str


class Label(NamedTuple):
    name: str


class Break(NamedTuple):
    is_item: bool = False


class Other(NamedTuple):
    """A token that stands for something that is not text, and is handed on."""

    token: Token


Formula = list[Token]
Printed = Words | Reference | Label | Break | Other | Formula
OTHER = "\\?other"


def printed(tokens: Iterable[Token]) -> Iterator[Printed]:
    for styles, run in groupby(_items(Stream(tokens)), lambda item: item.styles if isinstance(item, Words) else None):
        if styles is None:
            yield from run
        else:
            text = "".join(item.text for item in run if isinstance(item, Words))
            yield Words(_LIGATURE.sub(lambda match: _LIGATURES[match.group()], text), styles)


def _symbol(command: str) -> str:
    """One that needs an argument, or is not known, prints nothing itself."""
    if command[1:] in tuple("%&#$_{}"):
        return command[1:]
    known = _CONVERTER.latex_context.get_macro_spec(command[1:])
    text = known and known.simplify_repl
    return text if isinstance(text, str) and not re.search("%.|\n", text) else ""


def _items(stream: Stream) -> Iterator[Printed]:
    groups: list[tuple[Style, ...]] = [()]
    for token in stream:
        text, styles = token.text, groups[-1]
        if text == "{":
            groups.append(styles)
        elif text == "}":
            groups = groups[:-1] or [()]
        elif text in _SWITCHES:
            groups[-1] = (*styles, _STYLES[text])
        elif text in _STYLES:
            if stream.take("{"):
                groups.append((*styles, _STYLES[text]))
                yield Words(" " if text == "\\footnote" else "", styles)
        elif token.is_command or text == "$":
            with suppress(InputError):  # An argument that never ends is printed as text.
                yield from _command(token, stream, styles)
        else:
            yield Words("\N{NO-BREAK SPACE}" if text == "~" else text, styles)


def _command(token: Token, stream: Stream, styles: tuple[Style, ...]) -> Iterator[Printed]:
    text = token.text
    if text == OTHER:
        yield Other(token)
    elif text in ("$", "\\("):
        yield stream.until("$" if text == "$" else "\\)")
    elif text == "\\ensuremath":
        yield stream.argument()
    elif text in _BREAKS or text == "\\item":
        yield Break(text == "\\item")
        if (option := stream.option()) and text == "\\item":
            stream.push([*option, Token(" ")])
    elif REFERENCE.fullmatch(text):
        stream.take("*")
        yield from (Reference(label.strip()) for label in spelling(stream.argument()).split(","))
    elif _CITATION.fullmatch(text):
        notes = [spelling(note).replace("~", " ") for _ in range(2) if (note := stream.option())]
        yield Words(f"[{', '.join([spelling(stream.argument()), *notes])}]", styles)
    elif _UNSEEN_ARGUMENT.fullmatch(text):
        stream.take("*")
        stream.option()
        name = spelling(stream.argument())
        yield Label(name) if text == "\\label" else Words("", styles)
    elif _PICTURE.fullmatch(text):
        stream.until(text.replace("begin", "end", 1))
    elif text in ("\\hyperref", "\\begin{itemize}", "\\begin{enumerate}", "\\begin{algorithmic}"):
        stream.option()
    elif _ACCENT.fullmatch(text):
        letter = re.sub(r"[^\w]", "", spelling(stream.argument()))
        yield Words(_CONVERTER.latex_to_text(f"{text}{{{letter}}}"), styles)
    elif not text.startswith(("\\begin", "\\end")):
        yield Words(_symbol(text), styles)
