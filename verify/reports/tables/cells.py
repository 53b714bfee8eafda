"""Cells as LaTeX that cannot overflow their column."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from ....theory.errors import InputError
from ....theory.formula.claim_reader import read_claim
from ....theory.formula.declarations import Declarations
from ....theory.formula.latex_printer import GREEK, Printer
from ....theory.formula.statement_latex import StatementPrinter, claim_latex
from ....theory.terms.claim import Claim, SortedClaim
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term
from .line_breaks import opened, pieces
from .table_record import Cell, Cite, Math, Number

# TeX cannot build a box wider than 16,383 pt, nor carry one row over a page.
MAX_CELL_LENGTH = 1200
# Shrinks its argument, if need be, to the width of the line or column.
FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"

_BREAK_PENALTY = 200  # Within a formula, so that a line ends at a space if it can. It is higher within brackets.
_LONE_SYMBOL, _LONE_PENALTY = 7, 2000
_RELUCTANT_BREAK = rf"\penalty{_BREAK_PENALTY}{{}}"
_LAST_RESORT = r"\penalty900{}"
_BETWEEN_WORDS = re.compile(r"( +|(?<=[^-]-)(?!-))")
_AFTER_A_DOT = re.compile(r"(?<=\.)(?=[A-Za-z])")  # Where a name such as thm-4.2.corrected may break.
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_FRACTION = re.compile(r"\\frac" + _GROUP * 2)
_LETTER_WIDE = GREEK | {"lVert", "rVert", "lvert", "rvert", "langle", "rangle", "frac", "top", "colon", "sqrt", "bar"}
_NARROW = frozenset("abcdefghijklnopqrstuvxyz0123456789 .,:;!?'-_/\\()[]|")
_SPECIAL = {
    **{c: "\\" + c for c in "_%&#${}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}", "`": r"\`{}",
    "[": "{[}", "]": "{]}", "*": "{*}",
}  # fmt: skip
# The translations that compile with amssymb alone, and in any font encoding.
_PORTABLE_LETTER = re.compile(
    r"""\\[`'^"~=.uvcHr]\{?(\\[ij]|[A-Za-z])\}?|\\(ss|o|O|l|L|ae|AE|oe|OE|aa|AA|i)|[A-Za-z]+"""
)
_PORTABLE_SIGN = re.compile("[α-ωΓΔΘΛΞΠΣΥΦΨΩϑϕϵ≤≥≠≈∼≲≳∞→←∑∏∫√∂∇∈∉⊂⊆∩∪×·±−ℝℕℤℚℂℓ–—‘’“”…°§•µ²³½]")


def _character(character: str) -> str:
    if character.isascii() and character.isprintable():
        return _SPECIAL.get(character, character)
    if character.isspace():
        return " "
    code = get_builtin_uni2latex_dict().get(ord(character), "")
    if code and (_PORTABLE_LETTER.fullmatch(code) or _PORTABLE_SIGN.fullmatch(character)):
        return f"{{{code}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _width(character: str) -> float:
    """In average letters, and generously."""
    return 9 if "U+" in _character(character) else 1 if character in _NARROW else 2


def escape(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", "".join(map(_character, unicodedata.normalize("NFC", text))))


def _length(latex: str) -> float:
    """Roughly how many letters of text the formula is as wide as."""
    if r"\cr" in latex:
        return max(map(_length, re.sub(r"\\(begin|end)\S*", "", latex).split(r"\cr")))
    if array := re.search(r"\\begin\{\w+\}((?:(?!\\begin).)*?)\\end\{\w+\}", latex):
        rows = array[1].replace("&", "xx").split("\\\\")
        return _length(latex.replace(array[0], "xx", 1)) + max(map(_length, rows))
    if fractions := _FRACTION.findall(latex):
        return _length(_FRACTION.sub("x", latex)) + sum(max(map(_length, halves)) for halves in fractions)
    visible = re.sub(r"\\(left|right|bigl|bigr|math[a-z]+|operatorname|text)\b", " ", latex.replace("\\ ", "."))
    marks = re.sub(
        r"[{}^_ ]", "", re.sub(r"\\[A-Za-z]+", lambda name: "x" if name[0][1:] in _LETTER_WIDE else "xx", visible)
    )
    return 1.15 * len(marks) + 1.5 * len(re.findall(r"[-+=<>]|\\(le|ge|times|cdot)", visible))


@dataclass(frozen=True)
class _Text:
    text: str

    @property
    def length(self) -> float:
        return sum(map(_width, self.text))

    def latex(self, room: float | None) -> str:
        def breakable(word: str) -> str:
            if room is None or sum(map(_width, word)) <= room:
                return escape(word)
            parts = _AFTER_A_DOT.split(word)
            return _RELUCTANT_BREAK.join(map(breakable, parts)) if parts[1:] else _LAST_RESORT.join(map(escape, word))

        words = _BETWEEN_WORDS.split(unicodedata.normalize("NFC", self.text))
        return "".join(map(breakable, words))


def _break_between(before: str, after: str, depth: int) -> str:
    """Worse within brackets, and where it would part a lone symbol from its relation or sign."""
    is_at_words = after.startswith(r"\text") or before.endswith("\\ ")
    is_lone = not is_at_words and _length(before.rpartition("\\ ")[2]) < _LONE_SYMBOL
    return rf"\penalty{_BREAK_PENALTY * (1 + 2 * max(depth, 0)) + (_LONE_PENALTY if is_lone else 0)}{{}}"


@dataclass(frozen=True)
class _Formula:
    pieces: tuple[str, ...]

    @property
    def length(self) -> float:
        return sum(map(_length, self.pieces))

    def latex(self, room: float | None) -> str:
        if room is None or self.length <= room:
            return f"${' '.join(map(str.strip, self.pieces))}$"
        parts = self.pieces
        for within_brackets in (False, True):
            parts = [cut for p in parts for cut in (pieces(p, within_brackets) if _length(p) > room else [p])]
        boxes = [f"${'{}' if i else ''}{piece}$" for i, piece in enumerate(parts)]
        fitted = [box if _length(box) < 0.8 * room else f"{FIT}{{{box}}}" for box in boxes]
        depths = accumulate(map(opened, parts[:-1]))
        breaks = ["", *map(_break_between, parts, parts[1:], depths)]
        return "".join(map(str.__add__, breaks, fitted)) + (_LAST_RESORT if FIT in fitted[-1] else "")


@dataclass(frozen=True)
class _Citation:
    keys: str
    length: float = 5

    def latex(self, _room: float | None) -> str:
        return rf"~\cite{{{self.keys}}}"


def _parts(cell: Cell, printer: Printer) -> Iterator[_Text | _Formula | _Citation]:
    match cell:
        case tuple():
            yield from (part for item in cell for part in _parts(item, printer))
        case str():
            yield _Text(cell)
        case None:
            yield _Text("–")
        case int():
            yield _Formula((f"{cell:,}".replace(",", "{,}") if abs(cell) > 9999 else str(cell),))
        case Math() if r"\begin" not in cell.latex:
            yield _Formula(tuple(pieces(cell.latex)))
        case Math() | Number():
            yield _Formula((cell.latex,))
        case Cite():
            yield _Citation(cell.keys)
        case Term() if not cell.is_scalar:
            yield _Formula(tuple(pieces(StatementPrinter(printer.symbols, [cell])(cell))))
        case SortedClaim():
            statement, conditions = claim_latex(cell, printer.symbols)
            yield _Formula(tuple(pieces(statement)))
            for i, condition in enumerate(conditions):
                yield from (_Text("; " if i else ", where "), _Formula(tuple(pieces(condition))))
        case Term() | Relation():
            yield _Formula(tuple(printer.pieces(cell if isinstance(cell, Term) else [cell])))
        case Claim():
            yield _Formula(tuple(printer.pieces(cell.statement)))
            for i, relation in enumerate(cell.given):
                yield from _parts((", " if i else " for ", relation), printer)
        case _:
            yield from _parts(_from_sympy(cell), printer)


def _from_sympy(cell: Any) -> Cell:
    from ....theory.formula.sympy_bridge import from_sympy, relations_from_sympy

    if not (cell.is_Relational or cell.is_Boolean):
        return from_sympy(cell)
    try:
        return Claim(relations_from_sympy(cell))
    except InputError:  # It is past scalars, and is set with its declarations.
        return read_claim(cell, Declarations())


class Content:
    """A cell, measured before its column's width is known."""

    def __init__(self, cell: Cell, symbols: Mapping[str, str], longest: float = MAX_CELL_LENGTH) -> None:
        self.is_number = cell is None or isinstance(cell, int | Number)
        self.parts: list[_Text | _Formula | _Citation] = []
        self.length = 0.0
        for part in _parts(cell, Printer(symbols)):
            spare = int(min(longest - self.length, MAX_CELL_LENGTH))
            if part.length > spare:
                self.parts.append(
                    _Text(
                        (part.text[: int(len(part.text) * spare / part.length)] if isinstance(part, _Text) else "")
                        + " … (too long to set)"
                    )
                )
                self.length = longest
                break
            self.parts.append(part)
            self.length += part.length

    @property
    def longest_word(self) -> float:
        words = (word for part in self.parts if isinstance(part, _Text) for word in _BETWEEN_WORDS.split(part.text))
        return max((sum(map(_width, part)) for word in words for part in _AFTER_A_DOT.split(word)), default=0)

    def latex(self, room: float | None = None) -> str:
        """`room` is the width of a wrapping column, in letters."""
        return "".join(part.latex(room) for part in self.parts)
