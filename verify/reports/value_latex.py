"""A counterexample's values in LaTeX. They are formulas, or tables and words with formulas among them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...theory.errors import InputError
from ...theory.formula.declarations import Declarations
from ...theory.formula.latex_printer import fenced, symbol
from ...theory.formula.sorted_reader import sorted_claim
from ...theory.formula.statement_latex import StatementPrinter
from ...theory.formula.syntax import parse, parse_statement
from ...theory.terms.claim import SortedClaim
from ...theory.terms.term import sym

_SEPARATORS = {"; ": r";\ ", ", ": r",\ ", ": ": r"\colon ", " -> ": r" \mapsto "}
_FENCES = {"(": ("(", ")"), "{": (r"\{", r"\}"), "[": ("[", "]")}
_WORD = r"[a-z]{2,}(-[a-z]+)?"


def _outside_brackets(text: str) -> Iterator[int]:
    depth = 0
    for i, character in enumerate(text):
        depth -= character in ")]}"
        if not depth:
            yield i
        depth += character in "([{"


def _split(text: str, separator: str) -> list[str]:
    cuts = [i for i in _outside_brackets(text) if text.startswith(separator, i)]
    return [text[a:b] for a, b in zip([0, *(i + len(separator) for i in cuts)], [*cuts, len(text)], strict=True)]


class _Value:
    def __init__(self, claim: SortedClaim) -> None:
        self._declarations = claim.declarations

    def formula(self, text: str) -> str:
        """Empty if it is none. The sorts of its letters are not stated, so each likely choice is tried."""
        indexed = sorted(set(re.findall(r"([A-Za-z]\w*)\[", text)))
        letters = sorted(set(re.findall(r"\b[x-z]\d*\b", text)))
        as_sequences = [f"sequence {name}" for name in indexed]
        as_vectors = [
            *(f"vector {x}" for x in letters),
            *(f"sequence {name}" for name in indexed if name not in letters),
        ]
        for declare in (as_sequences, as_vectors, self._declarations):
            with suppress(InputError):
                (term,) = sorted_claim(
                    [parse_statement("0 == 0")], (), Declarations(declare=declare), (), [parse(text)]
                ).steps
                return StatementPrinter(beside=[term])(term)
        return ""

    def __call__(self, text: str) -> str:
        if found := self.formula(text):
            return found
        for separator, latex in _SEPARATORS.items():
            if len(parts := _split(text, separator)) > 1:
                return latex.join(map(self, parts))
        if len(words := _split(text, " ")) > 1:
            return r"\ ".join(self._phrases(words))
        if ends := re.fullmatch(r"(-?\d+)?\.\.(-?\d+)?\.?", text):
            low, high = ends.groups()
            return (
                rf"{low}, \dots, {high}"
                if low and high
                else rf"{{\ge}}{low}"
                if low
                else rf"{{\le}}{high}"
                if high
                else r"\dots"
            )
        marks = [i for i in _outside_brackets(text) if text[i] in "([{)]}"]
        if len(marks) < 2 or (head := text[: marks[0]]) not in ("", "sigma"):
            return r"\text{" + re.sub(r"[^\w ,.;:()+*/=-]|_", " ", text, flags=re.ASCII) + "}"
        latex, rest = fenced(self(text[marks[0] + 1 : marks[1]]), *_FENCES[text[marks[0]]]), text[marks[1] + 1 :]
        index = f"_{{{self(rest[1:-1])}}}" if rest.startswith("[") else self(rest) if rest else ""
        return (symbol(head) if head else "") + latex + index

    def _phrases(self, tokens: list[str]) -> Iterator[str]:
        """Words, and between them each longest run that is a formula."""
        run: list[str] = []
        for token in (*tokens, ""):
            if token and not re.fullmatch(_WORD, token):
                run.append(token)
                continue
            if run:
                yield self.formula(" ".join(run)) or r"\ ".join(map(self, run))
            if token:
                yield symbol(token) if token == "omega" else rf"\text{{{token}}}"
            run = []


def value_latex(name: str, text: str, claim: SortedClaim) -> str:
    """A function or a sequence is given by its value at an argument, as in `f(x) = |x|`."""
    printer, letter = StatementPrinter(beside=claim.parts), claim.symbols.get(name) or sym(name)
    head, sort, arguments = printer.letter(letter), letter.sort, dict[str, list[str]]()
    while sort.argument and (mapped := re.match(r"(?:\S+ )*?(\w+) -> ", text)) and not re.search(r"[{\[]", mapped[0]):
        arguments.setdefault(sort.kind, []).append(symbol(mapped[1]))
        text, sort = text[mapped.end() :], sort.inner
    if indices := arguments.get("sequence"):
        head = printer.subscripted(letter, ",".join(indices))
    head += f"({', '.join(arguments['function'])})" if "function" in arguments else ""
    if name not in claim.symbols and text.startswith("(") and text.endswith(")"):
        return rf"{head}\colon {_Value(claim)(text[1:-1])}".replace(r"^{\top}", "")  # The law of a draw.
    value = _Value(claim)(text)
    is_event = sort.kind == "truth" and re.match(r"[^({]*[<=>]", text)
    return f"{head} = " + (fenced(value, *_FENCES["{"]) if is_event else value)
