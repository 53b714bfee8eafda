"""Reading a row of nodes as a term: sums, products, scripts and brackets."""

import re
from dataclasses import replace

from ...errors import InputError
from ...formula.reader import read_term
from ...terms.term import OO, PI, ZERO, E, Term, add, call, div, mul, neg, power, sym
from ..syntax.nodes import Factor, Node, Row, adds_a_number, check_depth, latex, letters, split
from ..syntax.symbols import EXTREMA, FUNCTIONS, KNOWN
from . import abstraction, big_operators, functions
from .names import Scalar, family, identity, is_star, plain_name
from .reach import is_variable, summands
from .reader_state import Reader
from .usage import NotScalarError, argument_after

_BRACKETED = {"\\lfloor": "floor", "\\lceil": "ceiling"}
_SPELT_OUT = FUNCTIONS | EXTREMA | {"\\ln", "\\sqrt"}
_LATTICE = {"\\vee": "max", "\\wedge": "min"}


class ScalarReader(Reader):
    """Reads each formula as a real term. What is no formula in real letters becomes an unknown scalar."""

    def term(self, row: Row) -> Term:
        if row in self.named_rows:
            return self.named_rows[row]
        if not row:
            raise InputError("an expression is missing")
        if scripted := [node for node in row if node.is_sign("+", "-", "/", *_LATTICE) and node.has_scripts]:
            raise InputError(f"the scripts of {latex((scripted[0],))} are not read; name its term with `let`")
        for sign, name in _LATTICE.items():
            if len(parts := split(row, [sign])) > 1:
                if any(node.is_sign("+", "-", *set(_LATTICE) - {sign}) for node in row):
                    raise InputError(f"the reach of {sign} in {latex(row)} is unclear; add brackets")
                return call(name, *map(self.term, parts))
        return add(*(self._summand(part) for part in summands(row)))

    def _summand(self, row: Row) -> Term:
        if len(summands(row, merge=False)) > 1:
            return big_operators.overreaching(self, row)
        negative = False
        while row and row[0].is_sign("+", "-") and not row[0].has_scripts:
            negative, row = negative != (row[0].text == "-"), row[1:]
        term = self.product(row)
        return neg(term) if negative else term

    def product(self, row: Row) -> Term:
        first, i = self.factor(row, 0)
        factors, read = [first], [first]
        while i < len(row):
            node = row[i]
            if node.is_sign("/"):
                denominator, i = self._signed_factor(row, i + 1)
                if i < len(row) and not row[i].is_sign("/", "\\cdot", "*"):
                    raise InputError(f"the denominator in {latex(row)} is unclear; add brackets or use \\frac")
                factors = [div(mul(*factors), denominator)]
                check_depth(factors[0].depth)
                continue
            if _is_mixed_number(row[i - 1], node):
                raise InputError(f"{latex(row[i - 1 : i + 1])} may be a mixed number; write + or \\cdot between them")
            is_explicit = node.is_sign("\\cdot", "*") and not node.has_scripts
            factor, i = self._signed_factor(row, i + 1) if is_explicit else self.factor(row, i)
            factors.append(factor)
            read.append(factor)
        if sum(bool(factor.free & self.of_matrices) for factor in factors) > 1:
            raise NotScalarError(
                f"the factors of {latex(row)} may be matrices; if they are numbers, name them with `let`"
            )
        self.sorts.check_product(row, read, self.spellings, counts_capitals=not self.is_probing)
        return mul(*factors)

    def _signed_factor(self, row: Row, i: int) -> Factor:
        if i < len(row) and row[i].is_sign("-"):
            term, end = self.factor(row, i + 1)
            return neg(term), end
        return self.factor(row, i)

    def factor(self, row: Row, i: int) -> Factor:
        if i >= len(row):
            raise InputError(f"{latex(row) or 'a sign'} lacks an operand")
        check_depth(self.depth + 1)
        self.depth += 1
        try:
            term, i = (
                self._named_row(row, i)
                or functions.read(self, row, i)
                or big_operators.read(self, row, i)
                or abstraction.read(self, row, i)
                or (self._atom(row, i), i + 1)
            )
        finally:
            self.depth -= 1
        if i < len(row) and row[i].is_sign("!"):
            if i + 1 < len(row) and row[i + 1].is_sign("!"):
                raise InputError("a double factorial is not read; write it as a product")
            return self.raised(call("factorial", term), row[i]), i + 1
        return term, i

    def _named_row(self, row: Row, i: int) -> Factor | None:
        for named, term in self.named_rows.items():
            end = i + len(named)
            is_closed = end == len(row) or not any(node.kind == "sign" for node in row[i : end + 1])
            is_factor = not any(node.is_sign("+", "-", "/") for node in named)
            if row[i:end] == named and is_closed and is_factor and not argument_after(row, end - 1):
                return term, end
        return None

    def _atom(self, row: Row, i: int) -> Term:
        node = row[i]
        self._check_transpose(row, i)
        if node.is_name:
            _check_not_a_word(row, i)
            self.usage.check_not_an_operator(row, i)
            return self._letter(node)
        for slot in ("sub", "sup"):
            if node.is_bracket("(", "[", "\\{") and latex(getattr(node, slot)) == "+":
                return self.raised(call("max", self.term(node.inside), ZERO), replace(node, **{slot: ()}))
        if node.is_bracket("[", "\\{") and len(node.inside) == 1 and is_variable(node.inside) and not node.has_scripts:
            raise InputError(f"{latex((node,))} may be a set, or an integer or fractional part; use \\lfloor or ( )")
        return self.raised(self._unscripted(node), node)

    def _unscripted(self, node: Node) -> Term:
        if node.kind == "number" and re.fullmatch(r"\d*\.?\d+", node.text):
            return read_term(node.text)
        if node.is_bracket("(", "[", "\\{"):
            return self.term(node.inside)
        if node.is_bracket(*_BRACKETED):
            return call(_BRACKETED[node.text], self.term(node.inside))
        if node.is_sign("\\infty"):
            return OO
        if node.kind == "command":
            return self._command(node)
        if node.is_sign("\\nabla", "\\partial"):
            raise NotScalarError(f"{node.text} is read only inside a norm or an inner product")
        raise InputError(_unreadable(node))

    def _command(self, node: Node) -> Term:
        match node.text, node.rows:
            case "\\frac", (top, bottom) if not node.sup:
                return div(self.term(top), self.term(bottom))
            case "\\binom", (top, bottom):
                return call("binomial", self.term(top), self.term(bottom))
            case "\\sqrt", (radicand,):
                return call("sqrt", self.term(radicand))
            case "\\sqrt", (radicand, degree):
                self.has_odd_root = True
                return power(self.term(radicand), div(1, self.term(degree)))
            case "\\underbraced", (inside,):
                return self.term(inside)
        raise InputError(f"the meaning of {latex((node,))} is unclear; add brackets, or name it with `let`")

    def _check_transpose(self, row: Row, i: int) -> None:
        node = row[i]
        if self.usage.is_transposed(node):
            raise NotScalarError(f"{latex((node,))} is read only in a product of vectors; declare them with `vector`")
        if latex(node.sup) != "T" or node.kind == "number" or (node.text == "e" and not node.sub):
            return
        parts = [part for part in (node, *(node.inside if node.rows else ())) if part.kind in ("letter", "number")]
        is_last = i + 1 == len(row) or row[i + 1].kind not in ("letter", "bracket")
        has_t = "T" in self.usage.compared or self.usage.declared.get("T") == "real" or self.usage.has_plain_t
        is_scalar = adds_a_number(node) or (node.is_name and identity(node) in self.usage.beside_numbers)
        if not (is_scalar or (is_last and has_t) or all(map(self.usage.is_real, parts))):
            name = family(parts[0])
            raise InputError(
                f"{latex((node,))} may be a power or a transpose; declare `real {name}` or `vector {name}`"
            )

    def _letter(self, node: Node) -> Term:
        name = identity(node)
        exponent = () if self.usage.has_index_above(node) else node.sup
        base = replace(node, sup=() if exponent else node.sup)
        if node.token.text == "\\exp" and exponent:
            return call("exp", self.term(exponent))
        if name in self.lets and (not base.sup or is_star(base.sup)):
            term = self.lets[name]
        elif name in ("e_", "pi_") and not base.sup and name not in self.bound and not self.usage.role(node):
            self._check_not_imaginary(exponent)
            if name == "e_" and exponent:
                return call("exp", self.term(exponent))
            term = E if name == "e_" else PI
        elif name not in self.bound and (objection := self.usage.objection(node)):
            raise NotScalarError(objection)
        else:
            if name not in self.bound:
                self.sorts.check_letter(node)
            term = self._symbol(base)
        if exponent:
            self.sorts.check_power(node, term, self.spellings)
        return power(term, self.term(exponent)) if exponent else term

    def _symbol(self, node: Node) -> Term:
        name = plain_name(node)
        if name is None or (node.sup and not is_star(node.sup)):
            return self.scalar((node,), f"{family(node)}_at", node.sub + node.sup)
        if node.kind == "word" and len(node.text) > 1 or "\\mathbb" in node.marks or _may_be_kronecker(node):
            return self.scalar((node,), "the", (node,))
        if self.usage.role(node) in ("sequence", "random"):
            self.scalars[name] = Scalar(name, latex((node,)), letters((node,)))
        elif node.sub:
            self.indexed[name] = node
        self.spellings[name] = (node,)
        return sym(name)

    def _check_not_imaginary(self, exponent: Row) -> None:
        for node in exponent:
            is_unit = node.is_name and identity(node) == "i" and len(exponent) > 1 + exponent[0].is_sign("-")
            if is_unit and "i" not in self.bound and not self.usage.is_real(node):
                raise InputError("complex numbers are not read; if i is not the imaginary unit, declare `real i`")


def _may_be_kronecker(node: Node) -> bool:
    return node.text == "\\delta" and bool(re.fullmatch("[i-n][ ,][i-n]", latex(node.sub)))


def _is_mixed_number(before: Node, node: Node) -> bool:
    is_numeric = node.text == "\\frac" and all(latex(part).isdigit() for part in node.rows)
    return is_numeric and before.kind == "number" and not before.has_scripts


def _check_not_a_word(row: Row, i: int) -> None:
    word = ""
    for node in row[i : i + 8]:
        if node.kind != "letter" or len(node.text) > 1 or (word and node.spaced):
            break
        word += node.text
        if "\\" + word in _SPELT_OUT or re.fullmatch("[A-Z][a-z]{4}|Var|Reg|poly|sign|sgn|diam|rank|const", word):
            raise InputError(f"'{word}' reads as a product of letters; write it as a command or with \\operatorname")
        if node.has_scripts:
            break


def _unreadable(node: Node) -> str:
    if node.text.startswith("\\begin{"):
        return f"{node.text.partition('}')[0]}}} is not read; use `by` or `skip` on this step"
    if node.kind == "group":
        return f"braces do not show, so the page does not group {latex(node.inside)}; use brackets"
    if node.kind == "sign" and re.fullmatch(r"\\[A-Za-z@]+", node.text) and node.text not in KNOWN:
        return f"unknown command {node.text}; define it in the manuscript, or name its term with `let`"
    return f"{latex((node,))} is not read here; name its term with `let`, or `skip` the step"
