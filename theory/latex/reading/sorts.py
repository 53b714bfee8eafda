"""Refusing to take a letter for a real number where the reading would be wrong for what it may well be."""

import re
from collections.abc import Iterator, Mapping, Set
from itertools import combinations, pairwise, product

from ...errors import InputError
from ..syntax.nodes import Node, Row, latex, letters, rows_within, split, walk
from ..syntax.symbols import FUNCTIONS
from .hints import Hint, key
from .names import family, identity, is_star
from .usage import Usage, argument_after
from .values import NotScalarError, Value

_SIZES = ("", "d", "n", "m", "p", "k", "N", "D")  # Subscripts of an identity matrix.
_INDEX = re.compile(r"[ijknt]([-+][0-9])?")


class Sorts:
    def __init__(
        self,
        usage: Usage,
        hints: Mapping[str, Hint],
        rows: list[Row],
        is_inequality: bool,
        stated: Set[str] = frozenset(),
    ) -> None:
        """`stated` has the letters that a comment names in formula syntax."""
        self.usage, self.hints, self.is_inequality = usage, hints, is_inequality
        nodes = [node for row in rows for node in walk(row) if node.kind == "letter"]
        # A number that is raised to the power k is nearly always bounded, or used, somewhere without it.
        self.seen_bare = {identity(node) for node in nodes if not _INDEX.fullmatch(latex(node.sup))} | set(stated)
        self.numbers = {identity(node) for row in rows for node in _shown_as_numbers(row)}
        # In a bound such as D G \sqrt{T}, one capital that is plainly a number speaks for the others.
        # But nobody writes a product of numbers in both orders.
        pairs = {(identity(a), identity(b)) for a, b in pairwise(nodes) if a.stem.isupper() and b.stem.isupper()}
        is_reordered = any(a != b and (b, a) in pairs and not {a, b} & self.numbers for a, b in pairs)
        is_bound = is_inequality and not is_reordered
        self.has_numeric_capitals = is_bound and any(name[0].isupper() for name in self.numbers)

    def _is_settled(self, node: Node) -> bool:
        return self.usage.role(node) == "real" or identity(node) in self.usage.known_numbers

    def _is_unknown(self, node: Node) -> bool:
        is_number = self._is_settled(node) or self.usage.is_real(node) or identity(node) in self.numbers
        return node.kind == "letter" and not node.sup and not is_number and self.hints.get(key(node)) != "real"

    def may_be_identity(self, node: Node) -> bool:
        is_identity = node.stem in ("I", "Id") and (latex(node.sub) in _SIZES or "\\cdot" in latex(node.sub))
        is_number = self._is_settled(node) or (self.usage.is_real(node) and "matrix" not in self.hints.values())
        is_plain = set(node.marks) <= {"\\mathbf", "\\mathbb"} and not node.primes and not is_star(node.sup)
        return is_identity and is_plain and not self.usage.role(node) and not is_number

    def check_letter(self, node: Node) -> None:
        if self._is_settled(node):
            return
        name, role = identity(node), self.usage.role(node)
        if self.hints.get(key(node)) == "complex":
            raise InputError(f"the text suggests that {name} is complex; if it is real, declare `real {name}`")
        is_sequence = role == "sequence" or (not role and self.hints.get(key(node)) == "sequence")
        is_never_bare = _INDEX.fullmatch(latex(node.sup)) and name not in self.seen_bare
        is_index = latex(node.sup) in ("0", "1") or (is_sequence and letters(node.sup)) or is_never_bare
        if is_index and not self.usage.has_index_above(node):
            stem = family(node)
            raise InputError(
                f"the superscript of {latex((node,))} may be an index or a power; declare `sequence {stem}^k` "
                f"for an index, and for a power put brackets round its base, or declare `real {stem}`"
            )

    def check_product(self, row: Row, factors: list[Value], counts_capitals: bool) -> None:
        """Real numbers commute, associate and have no zero divisors. Matrices and dot products differ."""
        is_square = len(row) == 3 and row[1].is_sign("\\cdot") and row[0] == row[2] and factors[0].kind == "real"
        if is_square and self._is_unknown(row[0]):
            name = identity(row[0])
            raise NotScalarError(f"{latex(row)} may be a dot product; if {name} is a number, declare `real {name}`")
        for left, right in combinations([factor.suspects for factor in factors if factor.suspects], 2):
            for (first, why), (second, other) in product(left, right):
                if "value" in (why, other) and why == other:
                    raise NotScalarError(f"the factors of {latex(row)} may be matrices; declare `function {first}`")
                if "value" in (why, other) or (why == other == "capital" and (first == second or not counts_capitals)):
                    continue
                sort = "vectors" if why == other == "vector" else "matrices"
                cause = "they are undeclared capitals" if why == other == "capital" else "the text suggests"
                raise NotScalarError(
                    f"the factors of {latex(row)} may be {sort}, as {cause}; "
                    f"if they are numbers, declare `real {', '.join(dict.fromkeys((first, second)))}`"
                )

    def check_numbers(self, value: Value) -> None:
        """Before a power or single bars. A capital alone does not make those suspect."""
        for name, why in value.suspects:
            if why not in ("capital", "value"):
                raise NotScalarError(f"the text suggests that {name} is a {why}; if it is not, declare `real {name}`")

    def suspects(self, node: Node) -> tuple[tuple[str, str], ...]:
        """For a letter that is read as a number."""
        why = self._suspicion(node) if node.kind == "letter" else ""
        return ((identity(node), why),) if why else ()

    def _suspicion(self, node: Node) -> str:
        if self._is_settled(node):
            return ""
        hint = self.hints.get(key(node))
        if hint in ("matrix", "vector", "set"):
            return hint
        is_number = hint == "real" or identity(node) in self.numbers or self.usage.is_real(node)
        is_capital = node.stem[0].isupper() and not self.usage.role(node) and len(node.sub) < 2
        return "capital" if is_capital and not is_number and not self.has_numeric_capitals else ""


def _shown_as_numbers(side: Row) -> Iterator[Node]:
    """The letters in a denominator, an exponent, a root, a logarithm or a sum's limit, or added to a number."""
    for row in rows_within(side):
        places: list[Row] = [part for part in split(row, "+-") if len(part) == 1]
        if not any(part[0].kind == "number" and not part[0].has_scripts for part in places):
            places = []
        for i, node in enumerate(row):
            if node.kind == "command" and node.text in ("\\frac", "\\sqrt"):
                places.append(node.rows[-1])
            elif node.is_sign("/", *FUNCTIONS - {"\\exp"}) and i + 1 < len(row):
                argument = argument_after(row, i)
                places.append(argument.inside if argument else row[i + 1 : i + 2])
            if node.text != "e":  # Matrices have exponentials.
                places.append(node.sup)
        yield from (node for place in places for node in place if node.kind == "letter")
