"""What the text round a display suggests that its letters are."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from ...errors import InputError
from ...terms.sort import Size
from ..syntax.layout_grammar import formula_row
from ..syntax.nodes import Node, Row, latex, sides, split
from ..syntax.tokens import Token, tokenize
from .names import family, identity, plain_name

Hint = Literal["matrix", "vector", "set", "complex", "sequence", "real"]

_NOUNS: dict[Hint, str] = {
    "matrix": "matri(?:x|ces)|(?:linear )?operators?|hessians?|jacobians?|tensors?|(?:semi-?)?definite|psd|symmetric"
    "|invertible|covariances?",
    "vector": "(?:eigen)?vectors?|(?:sub)?gradients?",
    "set": "sets|subsets?|events?",
    "complex": "complex(?: numbers?)?",
    "sequence": "iterates?|sequences?",
    "real": "(?<!complex )(?:scalars?|(?:real )?numbers?|reals?|constants?|integers?)",
}
_NOUN = "|".join(f"(?P<{hint}>{pattern})" for hint, pattern in _NOUNS.items())
# Each formula of the text is replaced by its number between dollars.
_LIST = r"(?P<list>\$\d+\$(?:(?:,| and|, and) \$\d+\$)*)"
_ADJECTIVES = r"(?:(?!(?:of|in|for|with|and|the|that|to|by|if|then)\b)[\w$-]+,? ){0,5}"
_PHRASES = [
    re.compile(rf"\b(?:{_NOUN}) (?:are )?{_LIST}", re.IGNORECASE),
    re.compile(rf"{_LIST} (?:be|is|are|denotes?|an?) (?:the )?{_ADJECTIVES}(?:{_NOUN})\b", re.IGNORECASE),
]
_SIZED = re.compile(rf"{_LIST} (?:be|is|are) \$(?P<size>\d+)\$")
_ORTHOGONAL = re.compile(rf"{_LIST} (?:be|is|are) orthogonal")
_INLINE = re.compile(r"\$\$.*?\$\$|\$([^$]+)\$|\\[(\[](.*?)[.,]? *\\[)\]]", re.DOTALL)
# An update rule, as in x^{k+1} = x^k - ..., in a formula of any kind.
_UPDATE = re.compile(r"([A-Za-z]+)\^\{([a-z])\+1\}&?(?::?=|\\gets|\\leftarrow)&?[^=$]{0,30}?\1\^\{?\2\}?[-+]")
_RULE = re.compile(r"([A-Za-z]+)[_^]\{\(?[a-z]\+1\)?\}&?(?::?=|\\gets|\\leftarrow)")
_ADJECTIVE = r"(?:convex|concave|smooth|Lipschitz|(?:in|de)creasing|monotone|bounded)"
_PROPERTY = re.compile(rf"\$(\d+)\$ (?:be|is|are) {_ADJECTIVES}[\w$-]*{_ADJECTIVE}|{_ADJECTIVE} (?:\w+ )?\$(\d+)\$")
_CALLED = re.compile(
    r"(?:\\([A-Za-z]+) |(?<![_^])([A-Za-z]))\}*(?:_(?:\w|\\\w+ |\{[^{}]*\}))?"
    r"(?:\((?:\w|\\\w+ )(?:_\w)?[,;)]|(?::|\\colon )[^$=]{1,40}\\(?:to|rightarrow) )"
)
_OTHER_NORM = re.compile(r"\b(arbitrary|any|general|some|be a|is a|dual) norms?\b")
_NAMED_NORM = re.compile(r"\b(?:denotes?|be|is|for) the \W(\d+)\W[- ]norm\b")
_VECTOR_SPACES = frozenset("BEHKVWX")  # In calligraphic capitals.
_MATRIX_SPACES = re.compile(r"(\\math[a-z]+\{)?(S|M|\\mathrm\{(Sym|PSD|GL|SO)\})\}?[_^(].*")


class Hints(dict[str, Hint]):
    """By each letter's `key`."""

    def __init__(self) -> None:
        super().__init__()
        self.sizes: dict[str, tuple[Size, ...]] = {}  # Where the text names the space.
        self.described: set[str] = set()  # The functions and sequences of which it states a property or a rule.
        self.has_other_norm = False
        self.text = ""  # With no spaces, and no sizes of brackets.

    @cached_property
    def called(self) -> set[str]:
        """The stems of the letters that the text applies to one letter, or gives a domain."""
        return {match[1] or match[2] for match in _CALLED.finditer(self.text)}

    def note(self, nodes: Sequence[Node], hint: Hint, sizes: tuple[Size, ...] = ()) -> None:
        for name in map(key, nodes):
            if sizes or self.get(name) != hint:
                self.sizes[name] = sizes
            self[name] = hint


def sizes_of(space: Node) -> tuple[Size, ...]:
    """Of `\\mathbb{R}^d` or `\\mathbb{R}^{m \\times n}`; nothing for any other space, or for sizes such as `d + 1`."""
    parts = [part[0] for part in split(space.sup, ["\\cdot"]) if len(part) == 1 and not part[0].sup]
    sizes = [int(part.text) if part.text.isdigit() else plain_name(part) if part.is_name else None for part in parts]
    is_read = space.text == "R" and not space.sub and len(space.sup) == 2 * len(parts) - 1 and len(parts) <= 2
    return tuple(filter(None, sizes)) if is_read and all(sizes) else ()


def hints(text: Sequence[Token]) -> Hints:
    """The last word on a letter counts."""
    formulas: list[str] = []

    def numbered(match: re.Match[str]) -> str:
        formulas.append(match[1] or match[2] or "")
        return f"${len(formulas) - 1}$"

    written = "".join(f"{t.text} " if t.text[1:].isalpha() else t.text for t in text if not t.is_comment)
    prose = " ".join(re.sub(r"\\[a-z]+|[{}]", "", _INLINE.sub(numbered, written)).replace("~", " ").split())
    called: dict[int, Hint] = {}
    for match in (match for phrase in _PHRASES for match in phrase.finditer(prose)):
        for hint in _NOUNS:
            if match[hint]:
                called |= dict.fromkeys(map(int, re.findall(r"\d+", match["list"])), hint)
    for match in _SIZED.finditer(prose):
        if "\\times" in formulas[int(match["size"])]:
            called |= dict.fromkeys(map(int, re.findall(r"\d+", match["list"])), "matrix")
    for match in _ORTHOGONAL.finditer(prose):
        numbers = map(int, re.findall(r"\d+", match["list"]))
        called |= {k: "matrix" for k in numbers if formulas[k].lstrip("\\")[:1].isupper()}
    updated = (match[1] for match in _UPDATE.finditer(re.sub(r"(?<![A-Za-z]) | (?![A-Za-z])", "", written)))
    found = Hints()
    found.text = re.sub(r"(\\[A-Za-z]+ )| ", r"\1", re.sub(r"\\(left|right|[bB]igg?[lr]?) ", "", written))
    found.update((name, "sequence") for name in updated)
    found.described.update(_RULE.findall(written.replace(" ", "")))
    for match in _PROPERTY.finditer(prose):
        found.described.update(re.findall("[A-Za-z]+", formulas[int(match[1] or match[2])].partition(":")[0]))
    found.has_other_norm = bool(_OTHER_NORM.search(prose)) or any(
        "2" not in formulas[int(order)] for order in _NAMED_NORM.findall(prose)
    )
    for k, formula in enumerate(formulas):
        if k in called or re.search(r"\\(in|succ|prec|subset)|∈", formula):
            try:
                _note_subjects(found, formula_row(list(tokenize(formula))), called.get(k))
            except InputError:
                continue  # The text is not marked, so what cannot be read in it is no fault.
    return found


def key(node: Node) -> str:
    """A hint on `x_t` covers `x_s`, and one on `x` does not cover its entry `x_1`."""
    return f"{family(node)}_" if node.sub and node.sub[0].text != "*" else identity(node)


def _note_subjects(found: Hints, row: Row, called: Hint | None) -> None:
    waiting: list[Node] = []
    for part in split(row, ",;"):
        first, *rest = sides(part)
        while len(first) == 1 and first[0].is_bracket("(", "\\{") and called == "sequence":
            first = first[0].inside
        waiting += first if len(first) == 1 and first[0].is_name else ()
        if rest:
            sign = next(node for node in part if node.is_relation)
            if hint := _of_a_relation(sign, rest[0]) or called:
                found.note(waiting, hint, sizes_of(rest[0][0]) if sign.is_sign("\\in") and len(rest[0]) == 1 else ())
            waiting = []
    if called:
        found.note(waiting, called)


def _of_a_relation(sign: Node, other: Row) -> Hint | None:
    if sign.text.startswith(("\\succ", "\\prec")):
        return "matrix"
    if sign.text.startswith("\\subset"):
        return "set"
    if not sign.is_sign("\\in") or not other:
        return None
    space = other[0]
    if latex(other) == "\\mathbb{C}":
        return "complex"
    if _MATRIX_SPACES.fullmatch(latex(other)) and "-" not in latex(space.sup) and (space.sup or len(other) > 1):
        return "matrix"
    if space.sup and latex(space.sup) not in ("+", "*", "1"):
        return "matrix" if any(node.is_sign("\\cdot") for node in space.sup) else "vector"
    if space.marks == ("\\mathcal",) and space.text in _VECTOR_SPACES:
        return "vector"
    return "real" if space.marks == ("\\mathbb",) or space.kind == "bracket" else None
