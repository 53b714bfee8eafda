"""A step as it was read, and as it is repaired, with what differs picked out."""

from dataclasses import replace

from markupsafe import Markup

from .....theory.latex.syntax.nodes import Node, Row, latex
from .....theory.latex.syntax.tokens import tokenize
from ..rewriting import shared_ends
from .mathml import CHANGED, formula


def highlighted(row: Row, other: Row) -> Markup:
    return formula(list(tokenize(latex(_sized(_marked(row, other))))), is_display=True)


def _marked(row: Row, other: Row) -> Row:
    head, tail = shared_ends(row, other)
    middle, counterpart = row[head : len(row) - tail], other[head : len(other) - tail]
    if len(middle) == len(counterpart) == 1 and _shape(middle[0]) == _shape(counterpart[0]):
        [node], [twin] = middle, counterpart
        rows = tuple(map(_marked, node.rows, twin.rows))
        middle = (replace(node, rows=rows, sub=_marked(node.sub, twin.sub), sup=_marked(node.sup, twin.sup)),)
    elif middle:
        middle = (Node("command", CHANGED, (middle,)),)
    return (*row[:head], *middle, *row[len(row) - tail :])


def _shape(node: Node) -> tuple[Node, int]:
    return replace(node, rows=(), sub=(), sup=()), len(node.rows)


def _sized(row: Row) -> Row:
    """Nodes have lost the sizes of their brackets."""
    return tuple(map(_sized_node, row))


def _sized_node(node: Node) -> Node:
    node = replace(node, rows=tuple(map(_sized, node.rows)), sub=_sized(node.sub), sup=_sized(node.sup))
    if node.text == "\\sqrt" and len(node.rows) == 2:
        return replace(node, text=f"\\sqrt[{latex(node.rows[1])}]", rows=node.rows[:1])
    if node.kind == "bracket":
        return replace(node, text="\\left" + node.text, closing="\\right" + node.closing)
    return node
