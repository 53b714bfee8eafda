"""Which letters of a display are called, and which take part in arithmetic: what tells `f(x + 1)` from a product."""

from collections.abc import Iterable, Mapping
from typing import Literal

from ...errors import InputError
from ..syntax.nodes import Node, Row, adds_a_number, has_label, has_relation, latex, rows_within, sides, split, walk
from ..syntax.symbols import BIG_OPERATORS, FONTS, FUNCTIONS, GREEK
from .names import family, identity, is_star

Role = Literal["real", "function", "vector", "matrix", "set", "sequence", "random"]
INDEXED_ABOVE = "^"  # Follows the name of a sequence that is declared as `x^k`.
_ARITHMETIC = ("+", "-", "/", "\\cdot", "!", "\\sum", "\\prod", ",", *FUNCTIONS)
# Letters that so often name a function that `f^2(x + 1)` may be the square of a call.
FUNCTION_LETTERS = {*"fghuvwFJQUVW", "ell", "phi", "varphi", "psi", "chi", "Phi", "Psi"}


def is_lone(row: Row) -> bool:
    """Brackets round one letter or number would be needless in a product, so they mark a call."""
    return len(row) == 1 and row[0].kind in ("letter", "number") and (not row[0].sup or is_star(row[0].sup))


def has_separator(row: Row) -> bool:
    return any(node.is_sign(",", ";", "|", "\\|", "\\mid") or node.is_relation for node in row)


def argument_after(row: Row, i: int) -> Node | None:
    after = row[i + 1] if i + 1 < len(row) and row[i + 1].is_bracket("(", "[", "\\{") else None
    is_positive_part = after and row[i].is_name and "+" in (latex(after.sub), latex(after.sup))
    return None if is_positive_part and row[i].kind == "letter" and row[i].text != "E" else after


def is_order(row: Row, i: int) -> bool:
    return row[i].is_name and row[i].text == "O" and argument_after(row, i) is not None


class Usage:
    def __init__(
        self,
        declared: Mapping[str, Role],
        compared: Iterable[str],
        rows: Iterable[Row],
        numbers: Iterable[str] = (),
        guessing: bool = False,
    ) -> None:
        """`compared` names the letters that a hypothesis compares with something, which shows them to be numbers."""
        self.declared, self.compared = declared, set(compared)
        self.known_numbers = set(numbers)  # Declared as integers or constants.
        self.called: set[str] = set()  # Without subscripts: `f_t(x)` makes `f_s(x + 1)` a call too.
        self.functions: set[str] = set()  # With them: `\lambda_1(A)` leaves `\lambda` a number.
        self.unary: set[str] = set()  # Those of them that are somewhere called with one letter.
        self.operands: set[str] = set()
        rows = list(rows)
        if not guessing:
            _check_fonts(rows)
            _check_stars(node for row in rows for node in walk(row))
        parts = [part for row in rows for part in rows_within(row) if part]
        spaces = {node.sub for row in rows for node in walk(row) if node.is_bracket("\\lVert", "\\langle")}
        for part in parts:
            if not spaces or part not in spaces:  # The L of a norm's L^2(mu) is no letter of the display.
                self._note_calls(part)
        self._note_operands(rows)
        self.parts = parts
        nodes = [node for part in parts for node in part]
        # Whether T is anything but a superscript.
        self.has_plain_t = sum(node.text == "T" for node in nodes) > sum(latex(node.sup) == "T" for node in nodes)
        self.beside_numbers = {name for part in parts for name in _beside_numbers(part)}
        self.has_lone_delta = any(
            node.text == "\\Delta" and not node.sub and not may_be_operator(part, i)
            for part in parts
            for i, node in enumerate(part)
        )

    def role(self, node: Node) -> Role | None:
        """A declaration covers the letter with any scripts and accents; only `real` stops at a change of font."""
        role = self.declared.get(identity(node)) or self.declared.get(family(node))
        inherited = self.declared.get(node.stem)
        return role or (None if inherited == "real" and set(node.marks) & set(FONTS) else inherited)

    def has_index_above(self, node: Node) -> bool:
        return has_label(node) or (bool(node.sup) and family(node) + INDEXED_ABOVE in self.declared)

    def is_real(self, node: Node) -> bool:
        return self.role(node) == "real" or (self.role(node) is None and identity(node) in self.compared)

    def is_function(self, node: Node) -> bool:
        return self.role(node) == "function" or (identity(node) in self.functions and "\\mathbf" not in node.marks)

    def check_not_an_operator(self, row: Row, i: int) -> None:
        node = row[i]
        if not may_be_operator(row, i) or self.is_real(node) or (node.text != "E" and self.has_lone_delta):
            return
        meaning, remedy = ("an expectation", "write \\mathbb{E}") if node.text == "E" else ("one symbol", "rename it")
        name = identity(node).rstrip("_")
        raise InputError(f"{latex(row[i : i + 2])} may be a product or {meaning}; declare `real {name}`, or {remedy}")

    def is_call(self, node: Node, argument: Node) -> bool:
        """Whether `f(...)` is a call or a product. Raises if the display and the hypotheses do not settle it."""
        role, name = self.role(node), identity(node)
        if role == "function" or has_separator(argument.inside):
            return True
        if role in ("real", "matrix"):
            return False
        if is_lone(argument.inside):
            return True
        is_function = family(node) in self.called
        is_number = name in self.operands or name in self.compared or role is not None
        if is_function != is_number:
            return is_function
        if not is_function and (argument.spaced or argument.text == "\\{" or is_coefficient(node, argument)):
            return False
        written = latex((node, argument))
        raise InputError(f"{written} may be a product or a call; declare `real {name}` or `function {name}`")

    def _note_calls(self, row: Row) -> None:
        for i, node in enumerate(row):
            argument = argument_after(row, i) if node.is_name and self.role(node) not in ("real", "matrix") else None
            if argument and (
                is_lone(argument.inside) or has_separator(argument.inside) or row[i - 1].is_sign("\\nabla")
            ):
                self.called.add(family(node))
                self.functions.add(identity(node))
                if is_lone(argument.inside):
                    self.unary.add(identity(node))

    def _note_operands(self, rows: list[Row]) -> None:
        """Letters that take part in arithmetic. What is inside `f(...)` counts once that is known to be a product."""
        waiting: dict[str, list[Row]] = {}
        while rows:
            row = rows.pop()
            if any(node.is_sign("\\circ", "\\in") for node in row):
                continue
            for i, node in enumerate(row):
                before = row[i - 1] if i else Node("sign", "+")
                rows += [node.sup, node.sub if node.is_sign("\\sum", "\\prod", "\\int") else ()]
                if node.is_name and (argument := argument_after(row, i)):
                    name = identity(node)
                    waiting.setdefault(name, []).append(argument.inside)
                    inner = argument.inside
                    if not is_lone(inner) and any(
                        _is_operand(part, j, name) for part in _nested(inner) for j in range(len(part))
                    ):
                        self.operands.add(name)
                elif node.is_name and (before.kind != "sign" or before.is_relation or before.text in _ARITHMETIC):
                    if "\\mathbb" not in before.marks:
                        self.operands.add(identity(node))
                elif node.rows and not node.is_bracket("\\lVert", "\\langle"):
                    is_argument = before.is_name and before.text != "e" and argument_after(row, i - 1)
                    rows += [] if is_argument and not has_relation(node.inside) else node.rows
            if not rows:
                rows = [row for name in (self.operands | self.compared) & set(waiting) for row in waiting.pop(name)]


def is_coefficient(node: Node, argument: Node) -> bool:
    """A letter raised to a power, as in `\\sigma^2(1 + x)`, is used as a number. In `\\sigma^2(t + 1)`, t is a time."""
    is_power = bool(node.sup) and not has_label(node) and latex(node.sup) != "-1"
    is_index = len(node.sup) == 1 and node.sup[0].kind == "letter"
    is_point = latex(argument.inside[:1]) in tuple("ktxXYZ-") or len(argument.inside) == 1
    is_arithmetic = argument.sup or adds_a_number(argument) or any(map(_is_numeric_operation, argument.inside))
    is_plain = node.kind == "letter" and not node.primes and node.stem not in FUNCTION_LETTERS
    return is_power and is_plain and bool(is_arithmetic) and not is_index and not is_point


def _is_numeric_operation(node: Node) -> bool:
    return node.kind == "command" or node.is_sign("/", *FUNCTIONS) or latex(node.sup) == "2"


def _beside_numbers(row: Row) -> list[str]:
    """The Greek letters that are added to a number, as in `1 - \\gamma`, and so are no vectors."""
    found: list[str] = []
    for side in sides(row) if any(node.kind == "number" for node in row) else ():
        lone = [part[0] for part in split(side, "+-") if len(part) == 1]
        if any(node.kind == "number" for node in lone):
            found += [identity(node) for node in lone if node.text in GREEK]
    return found


def may_be_operator(row: Row, i: int) -> bool:
    """As in `E X` and `\\Delta x`."""
    node = row[i]
    if i + 1 == len(row) or node.kind != "letter" or node.marks or node.sup:
        return False
    after = row[i + 1]
    if node.text == "E":
        is_random = after.kind == "letter" and after.stem in ("X", "Y", "Z", "W", "S", "f", "e", "xi")
        return is_random or after.is_bracket("\\lvert", "\\lVert", "\\langle") or after.is_sign(*BIG_OPERATORS)
    return node.text == "\\Delta" and not node.sub and after.kind == "letter" and not after.spaced


def _check_fonts(rows: list[Row]) -> None:
    """An upright letter has the name of the italic one, so a display must not have both."""
    kinds: dict[str, str] = {}
    pending = [node for row in rows for node in row]
    for node in pending:
        pending += [part for row in node.rows for part in row]
        is_letter = node.is_name and len(node.text) == 1 and node.text not in "dEP"
        if is_letter and kinds.setdefault(identity(node), node.kind) != node.kind:
            raise InputError(f"{identity(node)} is now upright and now italic; write it one way, or rename one")


def _nested(row: Row) -> list[Row]:
    return [row, *(part for node in walk(row) if not node.is_bracket("\\lVert", "\\langle") for part in node.rows)]


def _is_operand(row: Row, i: int, name: str) -> bool:
    return row[i].is_name and identity(row[i]) == name and not argument_after(row, i)


def _check_stars(nodes: Iterable[Node]) -> None:
    places: dict[str, bool] = {}
    for node in nodes:
        if (
            node.is_name
            and "_star" in (name := identity(node))
            and places.setdefault(name, is_star(node.sub)) != is_star(node.sub)
        ):
            raise InputError(f"{name} has its star now above and now below; write it one way, or rename one")
