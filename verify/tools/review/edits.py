"""Each way to change one small thing in a step, as it is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from ....theory.latex.narrative.scenes import Scene
from ....theory.latex.syntax.nodes import Node, Row, has_label, walk
from ....theory.latex.syntax.symbols import BIG_OPERATORS, IMPLICATIONS
from .judgement import Edit

Change = tuple[str, Row]

KINDS = (
    "direction",
    "sign",
    "constant",
    "exponent",
    "order",
    "lost sign",
    "lost constant",
    "shift",
    "index",
    "factor",
    "letter",
)  # Likeliest first.
_PAIRS = (("\\le", "\\ge"), ("<", ">"), ("\\lesssim", "\\gtrsim"), ("\\preceq", "\\succeq"), ("\\prec", "\\succ"))
REVERSED = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
_OPPOSITES = {"+": "-", "-": "+", "\\max": "\\min", "\\min": "\\max", "\\sup": "\\inf", "\\inf": "\\sup"}
_PLUS, _MINUS, _ONE, _TWO = Node("sign", "+"), Node("sign", "-"), Node("number", "1"), Node("number", "2")
_HALF = Node("command", "\\frac", ((_ONE,), (_TWO,)))
_MOST_LETTERS = 8  # That are tried in place of another, or as a lost factor.


def edits(scene: Scene) -> list[Edit]:
    """In an order that depends on the step alone."""
    lhs, sign, rhs = scene.link.lhs, scene.link.sign, scene.link.rhs
    editor = _Editor((*lhs, *rhs))
    found = [Edit("direction", lhs, replace(sign, text=REVERSED[sign.text]), rhs)] if sign.text in REVERSED else []
    found += (Edit(kind, lhs, sign, row) for kind, row in editor.changes(rhs))
    if sign.text not in IMPLICATIONS:  # Any statement follows from a premise that is made false.
        found += (Edit(kind, row, sign, rhs) for kind, row in editor.changes(lhs))
    return found


def _summands(row: Row) -> Iterator[tuple[int, int]]:
    """Where each starts, after its sign, and ends."""
    cuts = [i for i, node in enumerate(row) if node.is_sign("+", "-", ",", "|", "\\mid") or node.is_relation]
    return ((start + 1, end) for start, end in zip([-1, *cuts], [*cuts, len(row)], strict=True) if start + 1 < end)


def _is_called(row: Row, i: int) -> bool:
    return any(node.is_bracket("(", "[") for node in row[i + 1 : i + 2])


def _is_letter(node: Node) -> bool:
    return node.kind == "letter" and "\\mathbb" not in node.marks


def _name(node: Node) -> Node:
    """Without its exponent."""
    return node if has_label(node) else replace(node, sup=())


def _other_numbers(text: str, beside: Sequence[str], is_index: bool) -> Iterator[str]:
    if text.isdigit():
        n = int(text)
        near = (n + 1, n - 1, 2 * n, Fraction(n, 2), 4 * n, Fraction(n, 4), n + 2, n - 2, n * n)
        yield from (
            str(other) for other in near[: 2 if is_index else None] if other >= (not is_index) and other % 1 == 0
        )
    yield from (other for other in beside if other != "0")


class _Editor:
    def __init__(self, whole: Row) -> None:
        outside = list(_outside_subscripts(whole))
        self.letters = list(dict.fromkeys(_name(node) for node in outside if _is_letter(node)))[:_MOST_LETTERS]
        self.factors = [node for node in self.letters if not node.sup and not _is_ever_called(node, whole)]
        below = (part for node in walk(whole) for part in walk(node.sub) if _is_letter(part))
        self.indices = list(dict.fromkeys(replace(node, sub=(), sup=()) for node in below))[:_MOST_LETTERS]
        self.numbers = list(dict.fromkeys(node.text for node in outside if node.kind == "number"))

    def changes(self, row: Row, is_index: bool = False) -> Iterator[Change]:
        for i, node in enumerate(row):
            for kind, nodes in (*self._of_a_node(node, row, i, is_index), *self._inside(node, is_index)):
                if nodes or len(row) > 1:
                    yield kind, (*row[:i], *nodes, *row[i + 1 :])
        spans = list(_summands(row))
        for start, end in spans:
            yield from self._of_a_summand(row, start, end, is_index)
        for (start, middle), (after, end) in zip(spans, spans[1:], strict=False):
            if row[middle].is_sign(*("," if is_index else "-,")) and after == middle + 1:
                yield "order", (*row[:start], *row[after:end], row[middle], *row[start:middle], *row[end:])

    def _inside(self, node: Node, is_index: bool) -> Iterator[Change]:
        for k, part in enumerate(node.rows):
            is_awkward = node.text == "\\sqrt" or (node.text == "\\frac" and k == 1)
            for kind, row in self.changes(part, is_index):
                if not (row[0] is _MINUS and is_awkward) and not (row[0] is _HALF and node.text == "\\frac"):
                    yield kind, (replace(node, rows=(*node.rows[:k], row, *node.rows[k + 1 :])),)
        if node.kind != "bracket":
            yield from ((kind, (replace(node, sub=row),)) for kind, row in self.changes(node.sub, is_index=True))
        is_limit = node.is_sign(*BIG_OPERATORS) or has_label(node)
        for kind, row in self.changes(node.sup, is_index or is_limit):
            is_exponent = kind in ("constant", "shift") and not is_limit and node.text != "e"
            yield "exponent" if is_exponent else kind, (replace(node, sup=row),)

    def _of_a_node(self, node: Node, row: Row, i: int, is_index: bool) -> Iterator[Change]:
        if node.kind == "sign" and node.text in _OPPOSITES:
            is_leading = node.text == "-" and (i == 0 or row[i - 1].is_sign(",") or row[i - 1].is_relation)
            yield "sign", () if is_leading else (replace(node, text=_OPPOSITES[node.text]),)
        elif node.is_relation and node.text in REVERSED and not is_index:
            yield "direction", (replace(node, text=REVERSED[node.text]),)
        elif node.kind == "number":
            others = dict.fromkeys(_other_numbers(node.text, () if is_index else self.numbers, is_index))
            kind = "index" if is_index else "constant"
            idle = (node.text, "0") if i and row[i - 1].is_sign("+", "-") else (node.text,)
            yield from ((kind, (replace(node, text=text),)) for text in others if text not in idle)
        elif _is_letter(node):
            yield from self._of_a_letter(node, row, i, is_index)
        if is_index:
            return
        if node.text == "\\frac":
            yield "order", (replace(node, rows=node.rows[::-1]),)
        elif node.text == "\\sqrt" and len(node.rows) == 1:
            yield "exponent", (replace(node, kind="bracket", text="(", closing=")"),)
        if node.sup and node.kind != "sign" and node.text != "e" and not has_label(node):
            yield "exponent", (replace(node, sup=()),)
        elif not node.sup and (
            node.is_bracket("(", "\\lVert", "\\lvert") or (_is_letter(node) and not _is_called(row, i))
        ):
            yield "exponent", (replace(node, sup=(_TWO,)),)
            if node.kind == "letter":
                yield "exponent", (Node("command", "\\sqrt", ((node,),)),)

    def _of_a_letter(self, node: Node, row: Row, i: int, is_index: bool) -> Iterator[Change]:
        if any(part.is_sign("=", "\\in") for part in row[i + 1 : i + 2]) and is_index:
            return  # It is bound here.
        if is_index:
            others = (replace(node, text=other.text, marks=other.marks) for other in self.indices)
            yield from (("index", (other,)) for other in others if other != node)
            return
        for other in self.letters:
            if other != _name(node) and (other in self.factors) == (_name(node) in self.factors):
                kept = other.sup or (() if has_label(node) else node.sup)
                parts = {"text": other.text, "marks": other.marks, "sub": other.sub, "primes": other.primes}
                yield "letter", (replace(node, **parts, sup=kept),)
        beside = (*row[max(i - 1, 0) : i], *row[i + 1 : i + 2])
        if _name(node) in self.factors and any(part.kind != "sign" for part in beside):
            yield "factor", ()

    def _of_a_summand(self, row: Row, start: int, end: int, is_index: bool) -> Iterator[Change]:
        before, own, after = row[:start], row[start:end], row[end:]
        shift = "index" if is_index else "shift"
        if own == (_ONE,) and start > 1 and before[-1].is_sign("+", "-"):
            yield shift, (*before[:-1], *after)
        is_alone = not any(node.is_sign("+", "-", "=", "\\in") for node in (*before[-1:], *after[:1]))
        if len(own) == 1 and _is_letter(own[0]) and not own[0].has_scripts and is_alone:
            yield from ((shift, (*before, *own, sign, _ONE, *after)) for sign in (_PLUS, _MINUS))
        if is_index or (len(row) == 1 and has_label(Node("letter", "x", sup=row)) and row[0].kind == "sign"):
            return
        if not before or not before[-1].is_sign("+", "-"):
            yield "lost sign", (*before, _MINUS, *own, *after)
        if own[0].kind != "number" and own[0].text != "\\frac":
            yield from (("lost constant", (*before, factor, *own, *after)) for factor in (_TWO, _HALF))
        elif own[0].kind == "number" and len(own) > 1 and not own[0].sup and own[1].text not in ("\\cdot", "/"):
            yield "constant", (*before, *own[1:], *after)
        if row[start].text != "\\frac":
            kept = own[1:] if row[start] == _ONE else own
            present = {_name(node) for node in own}
            yield from (("factor", (*before, x, *kept, *after)) for x in self.factors if x not in present)


def _outside_subscripts(row: Row) -> Iterator[Node]:
    for node in row:
        yield node
        for part in (*node.rows, () if has_label(node) else node.sup):
            yield from _outside_subscripts(part)


def _is_ever_called(letter: Node, row: Row) -> bool:
    """Greek letters before a bracket are most often factors."""
    return not letter.text.startswith("\\") and any(
        (_name(node) == letter and _is_called(row, i)) or any(_is_ever_called(letter, part) for part in node.rows)
        for i, node in enumerate(row)
    )
