"""Conditions on a formula's letters, as in `\\forall x, y \\in (0, 1]` and `k = 1, \\dots, n`."""

import re
from dataclasses import dataclass, field

from ...errors import InputError
from ...formula.declarations import Declared
from ..syntax.nodes import Node, Row, has_relation, latex, letters, sides, split
from ..syntax.symbols import DEFINITION
from .hints import sizes_of
from .names import identity

_ZERO, _ONE = (Node("number", "0"),), (Node("number", "1"),)
_AT_MOST, _BELOW = (Node("sign", "\\le"),), (Node("sign", "<"),)
_AT_LEAST, _ABOVE = (Node("sign", "\\ge"),), (Node("sign", ">"),)
# The scripts of a set of numbers, and the bound that they stand for.
_HALF_LINES = {"+": _AT_LEAST + _ZERO, "++": _ABOVE + _ZERO, "0": _AT_LEAST + _ZERO}


@dataclass
class Conditions:
    comparisons: list[Row] = field(default_factory=list)
    declared: dict[str, Declared] = field(default_factory=dict)
    memberships: list[Row] = field(default_factory=list)  # In sets that only a declaration can make known.
    subjects: set[str] = field(default_factory=set)  # The letters that they speak of.
    integers: set[str] = field(default_factory=set)
    unread: list[str] = field(default_factory=list)  # Left out, so no counterexample can be trusted.

    def declare(self, name: str, declared: Declared) -> None:
        """Words add up, as in `sequence x; vector x`. Of two kinds of value, the later counts."""
        known = self.declared.get(name, Declared())
        if not known.has_value or not declared.has_value or known.value().kind == declared.value().kind:
            is_plain = "real" in declared.words or "real" in known.words
            kept = known.words - {"function", "set"} if "real" in declared.words else known.words
            words = kept - {"real"} if is_plain and declared.words & {"function", "set"} else kept
            declared = Declared(words | declared.words, declared.sizes or known.sizes)
        self.declared[name] = declared

    def add(self, row: Row) -> None:
        row = tuple(Node("sign", "=") if node.is_sign(DEFINITION) else node for node in row)
        pieces = [piece for piece in split(row, ",;") if piece]
        subjects: list[Row] = []
        while pieces:
            piece = pieces.pop(0)
            if not has_relation(piece):
                if len(piece) != 1 or not piece[0].is_name:
                    raise InputError(f"the condition {latex(piece)} states no relation")
                subjects.append(piece)
                self.subjects.add(identity(piece[0]))
                continue
            if not all(sides(piece)):
                raise InputError(f"the condition {latex(piece)} lacks a side")
            cut = next(i for i, node in enumerate(piece) if node.is_relation)
            if pieces and is_shared_range(piece, pieces[0]):
                raise InputError(f"{latex(row)} may bound both letters or one each; write each range in full")
            last = _last_of_list(piece[cut + 1 :], pieces) if piece[cut].is_sign("=") else None
            self.subjects |= {identity(side[0]) for side in sides(piece)[:-1] if len(side) == 1 and side[0].is_name}
            for subject in (*subjects, piece[:cut]):
                if last:
                    self._integer_range(subject, piece[cut + 1 :], last)
                elif piece[cut].is_sign("\\in"):
                    self._member(subject, piece[cut + 1 :])
                else:
                    self.comparisons.append(subject + piece[cut:])
            subjects = []
        if subjects and has_relation(row):
            raise InputError(f"{latex(subjects[-1])} is left over in {latex(row)}; state each condition in full")

    def _integer_range(self, subject: Row, first: Row, last: Row) -> None:
        self.integers.add(_name(subject))
        self.comparisons.append(first + _AT_MOST + subject + (() if latex(last) == "\\infty" else _AT_MOST + last))

    def _member(self, subject: Row, row: Row) -> None:
        node = row[0] if len(row) == 1 else Node("sign", "")
        parts = split(node.inside, ",") if node.kind == "bracket" and not node.has_scripts else []
        rest = parts[1:]
        if node.marks == ("\\mathbb",) and node.text in "RNZ" and self._numbers(subject, node):
            return
        if len(parts) == 2 and node.text in "([" and node.closing in ")]":
            lower = parts[0] + (_BELOW if node.text == "(" else _AT_MOST) if latex(parts[0]) != "-\\infty" else ()
            upper = (_BELOW if node.closing == ")" else _AT_MOST) + parts[1] if "\\infty" not in latex(parts[1]) else ()
            if lower or upper:
                self.comparisons.append(lower + subject + upper)
        elif len(parts) == 1 and node.is_bracket("["):
            self._integer_range(subject, _ONE, parts[0])
        elif node.is_bracket("\\{") and parts and (last := _last_of_list(parts[0], rest)) and not rest:
            self._integer_range(subject, parts[0], last)
        elif node.is_bracket("\\{") and parts and all(re.fullmatch(r"[-+]?\d+", latex(part)) for part in parts):
            factors = (Node("bracket", "(", ((*subject, Node("sign", "-"), *part),), ")") for part in parts)
            self.comparisons.append((*factors, Node("sign", "="), *_ZERO))
        elif node.marks == ("\\mathbb",) and node.text == "C" and not node.sup:
            raise InputError(f"{latex(subject)} is complex, and complex numbers are not read")
        elif node.sup and latex(node.sup) not in ("+", "*") and len(subject) == 1 and subject[0].is_name:
            if _name(subject) not in self.declared:
                self.declare(
                    _name(subject), Declared(frozenset({"matrix" if subject[0].stem[0].isupper() else "vector"}))
                )
            self.unread.append(latex((*subject, Node("sign", "\\in"), *row)))
        else:
            self.memberships.append((*subject, Node("sign", "\\in"), *row))

    def _numbers(self, subject: Row, node: Node) -> bool:
        script = node.sub or node.sup
        if node.sup and latex(node.sup) not in ("+", "*"):
            word = "matrix" if any(part.is_sign("\\cdot") for part in node.sup) else "vector"
            self.declare(_name(subject), Declared(frozenset({word}), sizes_of(node)))
            return bool(sizes_of(node))
        bound = script if has_relation(script[:1]) else _HALF_LINES.get(latex(script), ())
        if node.text != "R" and (latex(script) in ("+", "*") or (node.text == "N" and not script)):
            bound = _AT_LEAST + _ONE
        if script and not bound:
            return False
        if bound:
            self.comparisons.append(subject + bound)
        self.declare(_name(subject), Declared(frozenset({"real" if node.text == "R" else "integer"})))
        self.integers |= set() if node.text == "R" else {_name(subject)}
        return True


def _name(subject: Row) -> str:
    if len(subject) != 1 or not subject[0].is_name:
        raise InputError(f"only a letter can be declared, not {latex(subject)}")
    return identity(subject[0])


def _last_of_list(first: Row, pieces: list[Row]) -> Row | None:
    """Takes `2, \\dots, n` or `\\dots, n` from the front. A list that does not count up by one is left alone."""
    spelt = [latex(piece) for piece in pieces[:4]]
    dots = spelt.index("\\dots") if "\\dots" in spelt else None
    counted = [latex(first), *spelt[:dots]]
    if dots is None or (dots > 0 and "".join(counted) not in ("01", "012", "12", "123", "23", "234")):
        return None
    last = pieces[dots + 1] if dots + 1 < len(pieces) else (Node("sign", "\\infty"),)
    del pieces[: dots + 2]
    return last


def is_shared_range(piece: Row, following: Row) -> bool:
    """As in `0 < x, y < 1`."""
    is_open = len(piece) > 2 and piece[-2].is_relation and not letters(piece[:-2]) and piece[-1].is_name
    return is_open and len(following) > 2 and following[0].is_name and following[1].is_sign("<", "\\le")


def is_simple(row: Row) -> bool:
    """Whether it only says where letters lie, as `0 < |x| \\le 1` does."""

    def is_letter(side: Row) -> bool:
        node = side[0] if len(side) == 1 else Node("sign", "")
        return is_letter(node.inside) if node.is_bracket("\\lvert") else node.kind == "letter" and not node.sup

    is_membership = any(node.is_sign("\\in") for node in row)
    return is_membership or all(is_letter(side) or letters(side) <= {"pi", "e"} for side in sides(row))
