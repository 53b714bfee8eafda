"""Sums with dots, as in `a_1 + a_2 + \\dots + a_n`."""

from collections import Counter
from dataclasses import replace

from ...errors import InputError
from ..syntax.nodes import Node, Row, latex, letters
from .reach import summands

_Form = tuple[frozenset[tuple[Node, int]], int]  # Letters with their coefficients, and a number.
_PLUS, _MINUS = Node("sign", "+"), Node("sign", "-")


def written_as_sum(row: Row) -> Row:
    """The row with a sum sign in place of its dots, if the terms round them differ only by one counting index."""
    if not any(node.is_sign("\\dots") for node in row):
        return row
    parts = summands(row, merge=False)
    at = next((k for k, part in enumerate(parts) if latex(part) == "+\\dots"), 0)
    terms = [part[1:] if part[0].is_sign("+") else part for part in parts]
    name = next(letter for letter in "kjlmuvw" + "?" if letter not in letters(row))
    pattern = _Pattern(Node("letter", name))
    if not 0 < at < len(parts) - 1 or name == "?" or not (general := pattern.general(terms[at - 1], terms[at + 1])):
        raise InputError(f"the pattern of {latex(row)} is not read; write it with \\sum")
    first, last = at - 1, at + 1
    step = pattern.direction(terms[first - 1] if first else ())
    while first and pattern.offset(terms[first - 1], 0) == (first - at) * step:
        first -= 1
    while last + 1 < len(terms) and pattern.offset(terms[last + 1], 1) == (last - at) * step:
        last += 1
    ends = [_row(pattern.ends[0], (first - at + 1) * step), _row(pattern.ends[1], (last - at - 1) * step)][::step]
    sign = Node("sign", "\\sum", sub=(pattern.index, Node("sign", "="), *ends[0]), sup=ends[1])
    total = Node("bracket", "(", ((sign, Node("bracket", "(", (general,), ")")),), ")")
    return tuple(node for part in (*parts[:first], (_PLUS, total), *parts[last + 1 :]) for node in part)


def _form(row: Row) -> _Form | None:
    found, constant = Counter[Node](), 0
    for part in summands(row, merge=False) if row else [()]:
        sign, nodes = -1 if latex(part[:1]) == "-" else 1, part[1:] if latex(part[:1]) in ("+", "-") else part
        if len(nodes) != 1 or nodes[0].has_scripts or not (nodes[0].kind == "letter" or nodes[0].text.isdigit()):
            return None
        if nodes[0].kind == "letter":
            found[nodes[0]] += sign
        else:
            constant += sign * int(nodes[0].text)
    return frozenset(found.items()), constant


def _row(form: _Form, shift: int) -> Row:
    nodes = [node for letter, n in sorted(form[0], key=str) for node in (_PLUS if n > 0 else _MINUS, letter) * abs(n)]
    if (constant := form[1] + shift) or not nodes:
        nodes += [_PLUS if constant >= 0 else _MINUS, Node("number", str(abs(constant)))]
    return tuple(nodes[1:] if nodes[0] is _PLUS else nodes)


class _Pattern:
    def __init__(self, index: Node) -> None:
        self.index = index
        self.ends: list[_Form] = []  # The index in the terms before and after the dots.
        self.terms: tuple[Row, Row] = ((), ())

    def general(self, first: Row, last: Row) -> Row | None:
        self.terms = first, last
        found = self._general(first, last)
        return found if self.ends and self.ends[0][0] != self.ends[1][0] else None

    def _general(self, first: Row, last: Row) -> Row | None:
        if first == last:
            return first
        if (a := _form(first)) and (b := _form(last)):
            self.ends = self.ends or [a, b]
            shifts = {own[1] - end[1] if own[0] == end[0] else None for own, end in zip((a, b), self.ends, strict=True)}
            shift = shifts.pop()
            return None if shifts or shift is None else _row((frozenset({(self.index, 1)}), 0), shift)
        if len(first) != len(last):
            return None
        nodes = [self._node(*pair) for pair in zip(first, last, strict=True)]
        return tuple(filter(None, nodes)) if all(nodes) else None

    def _node(self, first: Node, last: Node) -> Node | None:
        if replace(first, rows=(), sub=(), sup=()) != replace(last, rows=(), sub=(), sup=()):
            bases = [(node.without_sup,) for node in (first, last)]
            base = self._general(*bases) if first.sup == last.sup and first.sup and not first.rows + first.sub else None
            return Node("bracket", "(", (base,), ")", sup=first.sup) if base else None
        pairs = zip((first.sub, first.sup, *first.rows), (last.sub, last.sup, *last.rows), strict=False)
        rows = [self._general(*pair) for pair in pairs]
        sub, sup, *inner = (row or () for row in rows)
        return None if None in rows else replace(first, sub=sub, sup=sup, rows=tuple(inner))

    def offset(self, term: Row, end: int) -> int | None:
        """By how much the index of another term exceeds that of the term next to the dots."""
        other = _Pattern(self.index)
        pair = (term, self.terms[1]) if end == 0 else (self.terms[0], term)
        is_alike = other.general(*pair) == _Pattern(self.index).general(*self.terms)
        is_near = is_alike and other.ends[end][0] == self.ends[end][0] and other.ends[1 - end] == self.ends[1 - end]
        return other.ends[end][1] - self.ends[end][1] if is_near else None

    def direction(self, before: Row) -> int:
        """1 if the index counts up, and -1 if it counts down."""
        offset = self.offset(before, 0) if before else None
        if (
            offset is None
            and not self.ends[0][0] < self.ends[1][0]
            and not self.ends[1][0] < self.ends[0][0]
            or offset not in (None, 1, -1)
        ):
            raise InputError("the step between the terms round the dots is unclear; write it with \\sum")
        return -offset if offset else 1 if self.ends[0][0] < self.ends[1][0] else -1
