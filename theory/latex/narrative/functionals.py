"""A quantity that is defined for one function, as a Bregman divergence `B_f(u, v)` is, and used for another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..syntax.nodes import Node, Row, rows_within, sides, walk
from .assertions import relation
from .memory import Entry
from .notation import Head, is_plain, symbol


def instances(entries: Sequence[Entry], row: Row) -> Iterator[Entry]:
    """The definitions that the row needs, for the functions that it has in their subscripts."""
    definitions = [entry for entry in entries if entry.kind == "definition" and entry.assertion.head]
    defined = {entry.assertion.subject for entry in definitions}
    for entry in definitions:
        said, head = entry.assertion, entry.assertion.head
        if not head or said.conditions or not _is_of_any_function(head, sides(said.row)[1]):
            continue
        parameters = {node.stem for node in head.parameters}
        for call in dict.fromkeys(node for node in _called(row) if node.without_sub == head.node.without_sub):
            is_a_function = len(call.sub) == 1 and call.sub[0].kind == "letter" and not call.sub[0].primes
            if is_a_function and symbol(call) not in defined and parameters.isdisjoint(call.sub[0].letters):
                own = relation(_with(said.row, head.node.sub[0], call.sub[0])).for_all(parameters)
                yield replace(entry, assertion=own.hedged(said.is_hedged), let="")


def _called(row: Row) -> Iterator[Node]:
    for part in rows_within(row):
        yield from (node for node, after in zip(part, part[1:], strict=False) if node.is_name and after.is_bracket("("))


def _is_of_any_function(head: Head, value: Row) -> bool:
    """Whether the value is made of nothing but the arguments and calls of the letter in the subscript."""
    script, names = head.node.sub, {node for node in walk(value) if node.is_name}
    if len(script) != 1 or not is_plain(script[0]) or not head.parameters or script[0] not in _called(value):
        return False
    return names <= {*script, *head.parameters}


def _with(row: Row, old: Node, new: Node) -> Row:
    def changed(node: Node) -> Node:
        rows = tuple(_with(part, old, new) for part in node.rows)
        return replace(node, rows=rows, sub=_with(node.sub, old, new), sup=_with(node.sup, old, new))

    return tuple(new if node == old else changed(node) for node in row)
