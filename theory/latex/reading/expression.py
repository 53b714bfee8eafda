"""Reading a row of nodes as a term: sums, products, scripts and brackets."""

import re
from dataclasses import replace
from itertools import pairwise

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, adds_a_number, check_depth, has_label, latex, split, walk
from ..syntax.symbols import EXTREMA, FUNCTIONS, KNOWN, SET_OPERATIONS
from . import big_operators, calculus, calls, chance, functions, linear_algebra, norms, statements
from .ellipses import written_as_sum
from .indices import entry
from .lettering import is_transpose, read_letter
from .names import family, identity
from .reach import SIGNS, is_d, is_expectation, is_variable, summands
from .reader_state import Reader
from .usage import argument_after
from .values import Factor, Kind, NotScalarError, Value, called, is_an_order, made, named, number, quotient

_BRACKETED = {"\\lfloor": "floor", "\\lceil": "ceiling"}
_SPELT_OUT = FUNCTIONS | EXTREMA | {"\\ln", "\\sqrt"}
_LATTICE = {"\\vee": "max", "\\wedge": "min"}
_OPTIMA = ("argmin", "argmax")
_RULES = (functions.read, big_operators.read, calculus.read, chance.read, norms.read, calls.read)


class FormulaReader(Reader):
    def statement(self, row: Row) -> Tree:
        return statements.statement(self, row)

    def term(self, row: Row) -> Value:
        if self.named_rows and row in self.named_rows:
            return self.named_rows[row]
        if not row:
            raise InputError("an expression is missing")
        if len(row) == 1 and row[0].kind in ("letter", "number"):
            return self.factor(row, 0)[0]
        if scripted := [node for node in row if node.is_sign(*SIGNS, "/", *_LATTICE) and node.has_scripts]:
            raise InputError(f"the scripts of {latex((scripted[0],))} are not read; name its term with `let`")
        if self.guessing and (loose := _loosest(row)):
            raise InputError(_unreadable(loose))
        for sign, name in _LATTICE.items():
            if len(parts := split(row, [sign])) > 1:
                if any(node.is_sign("+", "-", *set(_LATTICE) - {sign}) for node in row):
                    raise InputError(f"the reach of {sign} in {latex(row)} is unclear; add brackets")
                return Value(called(name, *map(self.real, parts)))
        parts = summands(written_as_sum(self._with_increments(row)))
        if self.guessing:  # An optimum reaches to the end.
            last = next(
                (k for k, part in enumerate(parts) if any(node.stem in _OPTIMA for node in part)), len(parts) - 1
            )
            parts[last:] = [tuple(node for part in parts[last:] for node in part)]
        parts = big_operators.reaching(self, parts)
        values = self._alike([self._summand(part) for part in parts], parts)
        opened = tuple(slot for value in values for slot in value.open)
        suspects = tuple(dict.fromkeys(suspect for value in values for suspect in value.suspects))
        is_open = all(value.open or value.is_zero for value in values)
        return Value(
            made("add", *(value.tree for value in values)), values[0].kind, opened if is_open else (), suspects
        )

    def _with_increments(self, row: Row) -> Row:
        """`\\Delta x` is one symbol if a comment names it `Delta_x`."""
        nodes: list[Node] = []
        for node in row:
            name = f"Delta_{node.stem}"
            if (
                nodes
                and latex(tuple(nodes[-1:])) == "\\Delta"
                and name in self.lexicon.declared.keys() | self.lexicon.stated
            ):
                nodes[-1] = replace(node, text=name)
            else:
                nodes.append(node)
        return tuple(nodes)

    def _alike(self, values: list[Value], rows: list[Row]) -> list[Value]:
        kind = statements.common_kind(values)
        if self.guessing and kind == "matrix":
            values = [self._as_multiple_of_identity(value, row) for value, row in zip(values, rows, strict=True)]
        return [
            replace(value, kind=kind) if is_an_order(value.tree) else self.as_kind(value, kind, row)
            for value, row in zip(values, rows, strict=True)
        ]

    def _as_multiple_of_identity(self, value: Value, row: Row) -> Value:
        """As `\\lambda` in `A + \\lambda`."""
        if value.kind != "real" or value.is_zero or is_an_order(value.tree):
            return value
        if any(node.is_name and node.stem not in linear_algebra.SCALARS for node in walk(row) if value.open):
            return value
        self.guesses[f"{latex(row).lstrip('+-')} is read as a multiple of the identity"] = ""
        return Value(made("product", value.tree, named("Id")), "matrix")

    def _summand(self, row: Row) -> Value:
        signs = []
        while row and row[0].is_sign(*SIGNS) and not row[0].has_scripts:
            signs, row = [*signs, row[0].text], row[1:]
        try:
            value = self.product(row)
        except InputError as error:
            if not self.may_pass_over(error) or not row or row[-1].is_sign("\\dots", "\\cdot", "/"):
                raise
            value = self.unknown(row, why=error.cause)
        tree = made("neg", value.tree) if (signs.count("-") + signs.count("\\mp")) % 2 else value.tree
        is_two_signed = {"\\pm", "\\mp"} & {*signs} and not is_an_order(tree)
        return value.like(made(statements.EITHER_SIGN, tree) if is_two_signed else tree)

    def product(self, row: Row) -> Value:
        first, i = self.factor(row, 0)
        factors, read, signs = [first], [first], [""]
        while i < len(row):
            node = row[i]
            if node.is_sign("/"):
                (bottom, end), top = self._signed_factor(row, i + 1), linear_algebra.product(self, factors, signs, row)
                if end < len(row) and not row[end].is_sign("/", "\\cdot", "*"):
                    cause = f"the denominator in {latex(row)} is unclear; add brackets or use \\frac"
                    self.guess(cause, f"in {latex(row)} the denominator is {latex(row[i + 1 : end])}")
                factors = [top.like(quotient(top.tree, self.as_kind(bottom, "real", row[i + 1 : end]).tree))]
                signs, i = [""], end
                check_depth(factors[0].tree.depth // 2)
                continue
            if _is_mixed_number(row[i - 1], node):
                both = latex(row[i - 1 : i + 1])
                cause = f"{both} may be a mixed number; write + or \\cdot between them"
                top, bottom = (int(latex(part)) for part in node.rows)
                if top < bottom and not node.spaced:
                    raise InputError(cause)
                self.guess(cause, f"{both} is a product")
            is_explicit = node.is_sign("\\cdot", "*", "\\odot") and not node.has_scripts
            factor, i = self._signed_factor(row, i + 1) if is_explicit else self.factor(row, i)
            factors.append(factor)
            read.append(factor)
            signs.append(node.token.text if is_explicit else "")
        value = linear_algebra.product(self, factors, signs, row)
        if self.guessing:
            linear_algebra.guess_matrices(self, read)
        else:
            self.sorts.check_product(row, read, counts_capitals=not self.is_probing)
        return value

    def _signed_factor(self, row: Row, i: int) -> Factor:
        if i < len(row) and row[i].is_sign("-"):
            value, end = self.factor(row, i + 1)
            return value.like(made("neg", value.tree)), end
        return self.factor(row, i)

    def factor(self, row: Row, i: int) -> Factor:
        if i >= len(row):
            raise InputError(f"{latex(row) or 'a sign'} lacks an operand")
        check_depth(self.depth + 1)
        self.depth += 1
        try:
            is_plain = row[i].kind == "number" or (len(row) == 1 and row[i].kind == "letter" and not row[i].marks)
            rules = () if is_plain and row[i].text not in "1EI" else _RULES
            found = self._named_row(row, i) or next(filter(None, (rule(self, row, i) for rule in rules)), None)
            value, i = found or (self._atom(row, i), i + 1)
        except InputError as error:
            if not self.may_pass_over(error) or not (found := self._unread_factor(row, i, error.cause)):
                raise
            value, i = found
        finally:
            self.depth -= 1
        if i < len(row) and row[i].is_sign("!"):
            if i + 1 < len(row) and row[i + 1].is_sign("!"):
                raise InputError("a double factorial is not read; write it as a product")
            return self.scripted(Value(made("factorial", value.tree)), row[i]), i + 1
        return value, i

    def _unread_factor(self, row: Row, i: int, why: str) -> Factor | None:
        """Nothing for a sign or an operator, whose reach is not known."""
        node = row[i]
        if node.text.startswith("\\begin{"):
            kind: Kind = "real" if "cases" in node.text[:16] else "matrix" if "&" in node.text else "vector"
            return self.unknown((node,), kind, why), i + 1
        if node.kind == "sign" or is_expectation(row, i) or (node.kind == "word" and not argument_after(row, i)):
            return None
        end = i + 2 if node.kind != "bracket" and argument_after(row, i) else i + 1
        is_operator = node.kind == "command" and any(
            part.is_sign("\\partial") or is_d(part) for part in node.rows[0][:1]
        )
        return None if is_operator else (self.unknown(row[i:end], why=why), end)

    def _named_row(self, row: Row, i: int) -> Factor | None:
        for written, value in self.named_rows.items():
            end = i + len(written)
            is_closed = end == len(row) or not any(node.kind == "sign" for node in row[i : end + 1])
            is_factor = not any(node.is_sign("+", "-", "/") for node in written)
            if row[i:end] == written and is_closed and is_factor and not argument_after(row, end - 1):
                return value, end
        return None

    def scripted(self, base: Value, node: Node) -> Value:
        if node.sub and not node.primes:
            base, node = entry(self, base, node), node.without_sub
        if not node.has_scripts:
            return base
        if is_transpose(node.sup) or (latex(node.sup) == "T" and base.kind != "real"):
            return linear_algebra.transposed(self, base, node)
        if latex(node.sup) == "\\odot 2":
            vector = self.as_kind(base, "vector", (node.without_sup,))
            return vector.like(called("entrywise", vector.tree, vector.tree))
        if node.primes or has_label(node):
            raise InputError(f"the scripts of {latex((node,))} are not read; name it with `let`")
        exponent = self.real(node.sup)
        if base.kind in ("matrix", "tensor"):
            return linear_algebra.matrix_power(self.as_kind(base, "matrix", (node,)), exponent)
        if self.guessing and base.kind == "vector":
            if base.open or latex(node.sup) != "2":
                raise NotScalarError(f"{latex((node,))} is a power of a vector")
            self.guesses["the square of a vector is read entry by entry"] = ""
            return base.like(called("entrywise", base.tree, base.tree))
        base = self.as_kind(base, "real", (node.without_sup,))
        if not self.guessing:
            self.sorts.check_numbers(base)
        may_be_inverse = self.guessing and latex(node.sup) == "-1" and all(slot[0].isupper() for slot in base.open)
        return Value(made("pow", base.tree, exponent), "real", base.open if may_be_inverse else (), base.suspects)

    def _atom(self, row: Row, i: int) -> Value:
        node = row[i]
        if (
            node.text == "\\sqrt" and node.sub and is_variable(node.inside) and not node.inside[0].sub
        ):  # The root of x_i.
            node = replace(node, rows=((replace(node.inside[0], sub=node.sub),), *node.rows[1:]), sub=())
        if node.is_name and self.guessing:
            base, rest = read_letter(self, node)
        elif node.is_name:
            _check_not_a_word(row, i)
            self.usage.check_not_an_operator(row, i)
            base, rest = read_letter(self, node)
        else:
            for slot in ("sub", "sup"):
                if node.is_bracket("(", "[", "\\{") and latex(getattr(node, slot)) == "+":
                    part = Value(called("max", self.real(node.inside), number(0)))
                    return self.scripted(part, replace(node, **{slot: ()}))
            if node.is_bracket("[", "\\{") and is_variable(node.inside) and not node.has_scripts:
                raise InputError(
                    f"{latex((node,))} may be a set, or an integer or fractional part; use \\lfloor or ( )"
                )
            base, rest = self._unscripted(node), node
        if base.kind == "real" and rest.sup and not self.guessing:
            self._check_not_a_transpose(row, i)
        return self.scripted(base, rest)

    def _unscripted(self, node: Node) -> Value:
        if node.kind == "number" and re.fullmatch(r"\d*\.?\d+", node.text):
            return Value(number(node.text))
        if node.is_bracket("(", "[", "\\{"):
            return self.term(node.inside)
        if node.is_bracket(*_BRACKETED):
            return Value(called(_BRACKETED[node.text], self.real(node.inside)))
        if node.is_sign("\\infty"):
            return Value(named("oo"))
        if node.kind == "command":
            return self._command(node)
        raise InputError(_unreadable(node))

    def _command(self, node: Node) -> Value:
        match node.text, node.rows:
            case "\\frac", (top, bottom) if not node.sup:
                value = self.term(top)
                return value.like(quotient(value.tree, self.real(bottom)))
            case "\\binom", (top, bottom):
                return Value(called("binomial", self.real(top), self.real(bottom)))
            case "\\sqrt", (radicand,):
                value = self.term(radicand)
                kind: Kind = "matrix" if value.kind == "matrix" else "real"
                return Value(called("sqrt", self.as_kind(value, kind, radicand).tree), kind)
            case "\\sqrt", (radicand, degree):
                self.has_odd_root = True
                return Value(made("pow", self.real(radicand), quotient(number(1), self.real(degree))))
            case "\\underbraced", (inside,):
                return self.term(inside)
        raise InputError(f"the meaning of {latex((node,))} is unclear; add brackets, or name it with `let`")

    def _check_not_a_transpose(self, row: Row, i: int) -> None:
        """For something that is read as a number, and may have a plain T above it."""
        node = row[i]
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


def _loosest(row: Row) -> Node | None:
    """A sign that may bind more loosely than + does, so that the row cannot be split into summands."""
    infix = (node for before, node in pairwise(row) if node.kind == "sign" and before.kind != "sign")
    unknown = (node for node in infix if node.text.startswith("\\") and node.text not in KNOWN)
    loose = (node for node in row if node.is_relation or node.is_sign(",", ";", ":", "|", "\\mid", *SET_OPERATIONS))
    return next(loose, None) or next((node for node in unknown if not node.text.startswith("\\begin{")), None)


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
