"""Sums and products."""

import re

from ...errors import InputError
from ...formula.vocabulary import applied
from ...terms.printer import formula
from ...terms.term import Term, add, call, div, has_minus_sign, is_infinite, mul, neg, substitute, sym
from ..syntax.nodes import ANYTHING, Node, Row, latex, letters, split
from ..syntax.symbols import BIG_OPERATORS
from .abstraction import is_nonnegative, probe
from .names import Scalar, identity
from .reach import UNIT, hides, is_variable, read_body
from .reader_state import Reader

_INFINITY: Row = (Node("sign", "\\infty"),)


def _range(node: Node) -> tuple[Node, Row, Row] | None:
    """The variable and its limits, from `_{k=a}^b`, `_{k \\ge a}`, `_{a \\le k \\le b}` or `_{k \\in [n]}`."""
    signs = [part.text for part in node.sub if part.is_relation or part.is_sign(",", ":")]
    sides = split(node.sub, signs)
    is_whole = not any(part.is_sign("/") or part.kind == "command" or "." in part.text for part in node.sub)
    match signs, sides:
        case ["="], [variable, lower] if node.sup:
            found = variable, lower, node.sup
        case ["\\ge"], [variable, lower] if not node.sup and is_whole:
            found = variable, lower, _INFINITY
        case ["\\le", "\\le"], [lower, variable, upper] if not node.sup and is_whole:
            found = variable, lower, upper
        case ["\\le", "<"], [lower, variable, upper] if not node.sup and is_whole:
            found = variable, lower, (*upper, Node("sign", "-"), *UNIT)
        case ["\\in"], [variable, (bracket,)] if bracket.is_bracket("[") and not (bracket.has_scripts or node.sup):
            found = variable, UNIT, bracket.inside if len(split(bracket.inside, ",")) == 1 else ()
        case _:
            return None
    is_pair = signs == ["\\ge"] and letters(found[1])  # \sum_{i \ge j} may run over both.
    return (found[0][0], found[1], found[2]) if is_variable(found[0]) and found[2] and not is_pair else None


def read_series(reader: Reader, node: Node, row: Row) -> Term:
    whole, limits = (node, *row), _range(node)
    if not row:
        raise InputError(f"{latex(whole)} lacks an operand")
    if limits is None:
        return reader.scalar(whole, node.stem, row, nonnegative=is_nonnegative(reader, probe(reader, row)))
    variable, lower, upper = limits[0], reader.term(limits[1]), reader.term(limits[2])
    body, symbol = read_body(reader, row, variable), sym(identity(variable))
    if not hides(reader, body, variable):
        if node.text == "\\prod" and len(row) > 1 and _has_constant_end(row, variable):
            raise InputError(f"the reach of the product in {latex(whole)} is unclear; put its body in brackets")
        return applied("Sum" if node.text == "\\sum" else "Product", [body, (symbol, lower, upper)])
    if node.text == "\\sum" and not is_infinite(lower) and not is_infinite(upper):
        return _Linear(reader, node, variable, lower, upper, row).sum(body)
    return reader.scalar(whole, node.stem, row, nonnegative=is_nonnegative(reader, body))


def _has_constant_end(row: Row, variable: Node) -> bool:
    return (
        variable.stem not in letters(row[-1:])
        and not row[-1].is_sign("!")
        or any(node.is_sign(*BIG_OPERATORS) for node in row)
    )


class _Linear:
    """A finite sum with an unknown part, split at + and with its constant factors outside."""

    def __init__(self, reader: Reader, node: Node, variable: Node, lower: Term, upper: Term, row: Row) -> None:
        self.reader, self.node, self.variable, self.limits, self.row = reader, node, variable, (lower, upper), row
        self.symbol = sym(identity(variable))

    def _varies(self, term: Term) -> bool:
        return self.symbol.name in term.free or hides(self.reader, term, self.variable)

    def sum(self, term: Term) -> Term:
        if not hides(self.reader, term, self.variable):
            return call("Sum", term, self.symbol, *self.limits)
        if term.op == "add":
            return add(*map(self.sum, term.args))
        if has_minus_sign(term):
            return neg(self.sum(neg(term)))
        if term.op == "div" and not self._varies(term.args[1]):
            return div(self.sum(term.args[0]), term.args[1])
        if term.op == "mul" and not all(map(self._varies, term.args)):
            varying = mul(*filter(self._varies, term.args))
            return mul(*(factor for factor in term.args if not self._varies(factor)), self.sum(varying))
        return self._scalar(term)

    def _scalar(self, term: Term) -> Term:
        reader = self.reader
        spelt = {name: self._spelling(name, {}) for name in term.free}
        anonymous = {name: sym(f"<{self._spelling(name, {self.variable.text: '#'})}>") for name in term.free}
        body = formula(substitute(term, anonymous))
        # The variable's name is dropped only if no trace of it can remain.
        hidden = set().union(*map(reader.dependence, (term, *self.limits)))
        if (
            reader.lets
            or self.variable.has_scripts
            or ANYTHING in hidden
            or self.variable.stem in re.findall("[A-Za-z]+", body)
        ):
            body = f"{self.symbol}: {term}"
        name = reader.names.name(f"sum {self.limits} {body}", "sum", (Node("sign", formula(term)),))
        written = formula(substitute(term, {old: sym(new) for old, new in spelt.items()}))
        described = f"{latex((self.node,))} {written}"
        reader.scalars[name] = Scalar(name, described, frozenset(hidden), is_nonnegative(reader, term))
        return sym(name)

    def _spelling(self, name: str, renamed: dict[str, str]) -> str:
        if name == self.symbol.name:
            return latex((self.variable,), renamed)
        row = self.reader.spellings.get(name)
        return latex(row, renamed) if row else self.reader.scalars[name].latex if name in self.reader.scalars else name
