"""SymPy's objects as the trees that the grammar makes of text, exactly as they stand."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from ..errors import InputError
from .reader import CONSTANTS
from .syntax import Node, latin_name, parse
from .vocabulary import SCALAR_NAMES

_CONSTANTS: dict[Any, str] = {sympy.pi: "pi", sympy.E: "E", sympy.oo: "oo"}
_CONNECTIVES = {"And": "and", "Or": "or", "Not": "not", "Implies": "implies"}
_Shaped = tuple[str, Node]  # number, column, row or matrix. The node of a row is the column that it transposes.


def number(value: Any) -> Node:
    return Node("number", value=Fraction(value))


def named(name: str) -> Node:
    return Node("name", text=name)


def related(lhs: Node, op: str, rhs: Node) -> Node:
    return Node("chain", (lhs, rhs), op)


def _product(*factors: Node) -> Node:
    return Node("product", factors) if factors[1:] else factors[0] if factors else number(1)


@lru_cache(maxsize=1024)
def name_of(thing: Any) -> str:
    """The name that a formula would give it, since hypotheses and certificates may be text."""
    is_symbol = isinstance(thing, sympy.Symbol | sympy.Idx)
    if is_symbol and not thing.is_commutative:
        raise InputError(f"the SymPy symbol {thing} does not commute, so it is no real number; use a MatrixSymbol")
    name = latin_name(re.sub(r"[\\{}]", "", thing.name))
    with suppress(InputError):
        node = parse(name)
        if (node.kind, node.text, node.args) == ("name", name, ()) and not (is_symbol and name in CONSTANTS):
            return name
    raise InputError(f"a formula would not read {thing.name!r} as a variable; give the SymPy symbol another name")


def shape_of(expression: Any) -> str:
    rows, columns = (size != 1 for size in expression.shape)
    return "matrix" if rows and columns else "column" if rows else "row" if columns else "number"


def _is_matrix(expression: Any) -> bool:
    return isinstance(expression, sympy.MatrixExpr | sympy.MatrixBase)


class Translator:
    """It notes the free symbols that it meets, and which of the language's own names it uses."""

    def __init__(self) -> None:
        self.free: dict[str, Any] = {}
        self.arities: dict[str, int] = {}
        self.built_in: set[str] = set()
        self._bound: dict[str, Any] = {}
        self._shifted: set[Any] = set()  # Indices that count entries from 1, where SymPy counts from 0.

    def statement(self, statement: Any) -> Node:
        kind = type(statement).__name__
        if getattr(statement, "is_Relational", False):
            sides = [side for side in statement.args if _is_matrix(side)]
            if {"row", "column"} <= set(map(shape_of, sides)):
                raise InputError(f"{statement} compares a row with a column")
            return related(self(statement.lhs), statement.rel_op, self(statement.rhs))
        if kind in _CONNECTIVES:
            return Node(_CONNECTIVES[kind], tuple(map(self.statement, statement.args)))
        if kind == "Equivalent":
            first, *rest = map(self.statement, statement.args)
            return Node("and", tuple(Node("iff", (first, other)) for other in rest))
        raise InputError(
            f"expected a SymPy relation, not {statement!r}; where SymPy decides a comparison as it builds it, "
            "pass evaluate=False, as in Le(a, b, evaluate=False), and write equations with Eq"
        )

    def __call__(self, expression: Any) -> Node:
        if _is_matrix(expression):
            return self._matrix(expression)
        if expression in _CONSTANTS:
            return self._own(_CONSTANTS[expression])
        if expression == -sympy.oo:
            return Node("neg", (named("oo"),))
        if isinstance(expression, sympy.Symbol | sympy.Idx):
            symbol = self._symbol(expression)
            return Node("add", (symbol, number(-1))) if expression in self._shifted else symbol
        if expression.is_Rational or expression.is_Float:
            return number(str(expression) if expression.is_Float else Fraction(int(expression.p), int(expression.q)))
        if expression.is_Add:
            return Node("add", tuple(map(self, expression.as_ordered_terms())))
        if expression.is_Mul or expression.is_Pow:
            return self._quotient(sympy.Mul.make_args(expression))
        return self._application(expression)

    def _own(self, name: str) -> Node:
        self.built_in.add(name)
        return named(name)

    def _call(self, name: str, *args: Node) -> Node:
        return Node("call", (self._own(name), *args))

    def _symbol(self, thing: Any) -> Node:
        name = name_of(thing)
        if (self._bound[name] if name in self._bound else self.free.setdefault(name, thing)) != thing:
            raise InputError(f"two different SymPy symbols share the name {name}")
        return named(name)

    def _quotient(self, factors: tuple[Any, ...]) -> Node:
        """SymPy's product of powers, written as a fraction."""
        top: list[Node] = []
        bottom: list[Node] = []
        for factor in factors:
            if factor.is_Rational:
                top += [number(int(factor.p))] if factor.p != 1 else []
                bottom += [number(int(factor.q))] if factor.q != 1 else []
            elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                bottom.append(self._raised(factor.base, -factor.exp))
            else:
                top.append(self._raised(factor.base, factor.exp) if factor.is_Pow else self(factor))
        numerator = Node("neg", (_product(*top[1:]),)) if top and top[0].value == -1 else _product(*top)
        return _product(numerator, Node("over", (_product(*bottom),))) if bottom else numerator

    def _raised(self, base: Any, exponent: Any) -> Node:
        if exponent == 1:
            return self(base)
        return self._call("sqrt", self(base)) if exponent == sympy.S.Half else Node("pow", (self(base), self(exponent)))

    def _application(self, expression: Any) -> Node:
        kind, args = type(expression).__name__, expression.args
        if isinstance(expression, AppliedUndef | sympy.Indexed):
            is_call = isinstance(expression, AppliedUndef)
            head, items = (self._symbol(expression.func), args) if is_call else (self._symbol(args[0]), args[1:])
            self.arities[head.text] = len(items)
            return Node("call" if is_call else "bracket", (head, *map(self, items)))
        match kind:
            case "Sum" | "Product" | "Integral":
                return self._ranged(kind, args[0], args[1:])
            case "Derivative" if not any(map(_is_matrix, expression.variables)):
                return self._call(kind, self(expression.expr), *map(self, expression.variables))
            case "Subs" if isinstance(args[0], sympy.Derivative) and set(args[1]) == {args[0].variables[-1]}:
                *earlier, variable = args[0].variables
                body = self._within(variable, sympy.Derivative(args[0].expr, *earlier) if earlier else args[0].expr)
                return self._call("DerivativeAt", body, named(name_of(variable)), self(args[2][0]))
            case "MatrixElement":
                return self._entry(*args)
            case "Trace" | "Determinant":
                name = "trace" if kind == "Trace" else "det"
                return self(args[0]) if shape_of(args[0]) == "number" else self._call(name, self(args[0]))
            case "DotProduct":
                return self._call("dot", *map(self, args))
            case "KroneckerDelta":
                return self._call("indicator", related(self(args[0]), "==", self(args[1])))
            case "Piecewise":
                cases = ((self(v), named("otherwise") if c is sympy.true else self.statement(c)) for v, c in args)
                return self._call(kind, *(Node("tuple", case) for case in cases))
            case _ if args and (kind in SCALAR_NAMES - {"Derivative"} or kind == "sign"):
                return self._call(kind.lower() if kind in ("Max", "Min") else kind, *map(self, args))
        raise InputError(f"the SymPy expression {expression} has no meaning as a real formula; write it as text")

    def _within(self, variable: Any, body: Any, ranges: Sequence[Any] = (), kind: str = "", shift: int = 0) -> Node:
        outer = self._bound, self._shifted
        self._bound = {**self._bound, name_of(variable): variable}
        self._shifted = self._shifted | {variable} if shift else self._shifted - {variable}
        node = self._ranged(kind, body, ranges)
        self._bound, self._shifted = outer
        return node

    def _ranged(self, kind: str, body: Any, ranges: Sequence[Any]) -> Node:
        if not ranges:
            return self(body)
        variable, *limits = ranges[-1]
        if len(limits) != 2:
            raise InputError(f"write {kind}(expression, (variable, lower, upper))")
        entries = body.atoms(MatrixElement) if kind != "Integral" else ()
        shift = int(any(variable in entry.args[1:] for entry in entries))
        inner = self._within(variable, body, ranges[:-1], kind, shift)
        ends = (self._from_one(limit) if shift else self(limit) for limit in limits)
        return self._call(kind, inner, Node("tuple", (named(name_of(variable)), *ends)))

    def _from_one(self, index: Any) -> Node:
        shifted, self._shifted = self._shifted, set()
        node = self(index.xreplace({variable: variable - 1 for variable in shifted}) + 1)
        self._shifted = shifted
        return node

    def _entry(self, tensor: Any, row: Any, column: Any) -> Node:
        indices = [index for index, size in zip((row, column), tensor.shape, strict=True) if size != 1 or index != 0]
        if any(index.is_negative for index in indices):
            raise InputError(f"an entry of {tensor} is counted from the end; count it from 0")
        return Node("bracket", (self(tensor), *map(self._from_one, indices))) if indices else self(tensor)

    def _matrix(self, expression: Any) -> Node:
        """A 1 by 1 matrix is a number, and a row or a column is a vector."""
        kind, shape = type(expression).__name__, shape_of(expression)
        sizes = [self(sympy.sympify(size)) for size in expression.shape if size != 1]
        if isinstance(expression, sympy.MatrixBase):
            rows = [Node("list", tuple(map(self, row))) for row in expression.tolist()] if shape == "matrix" else []
            entries = rows or [self(entry) for row in expression.tolist() for entry in row]
            return entries[0] if shape == "number" else Node("list", tuple(entries))
        args = expression.args
        match kind:
            case "MatrixSymbol":
                return self._symbol(expression)
            case "Identity":
                return self._call("Id", sizes[0]) if sizes else number(1)
            case "ZeroMatrix":
                return self._call("Zero", *sizes) if sizes else number(0)
            case "OneMatrix":
                ones = [self._call("Ones", size) for size in sizes]
                return self._call("outer", *ones) if shape == "matrix" else _product(*ones)
            case "Transpose" | "Adjoint":
                return self._call("transpose", self(args[0])) if shape == "matrix" else self(args[0])
            case "MatAdd" if all(arg.shape == expression.shape for arg in args):
                return Node("add", tuple(map(self, args)))
            case "MatMul":
                return self._matrix_product(expression)
            case "Inverse" | "MatPow" if shape == "number":
                return self._raised(args[0], expression.exp)
            case "Inverse":
                return self._call("inv", self(args[0]))
            case "MatPow":
                is_inverse_root = args[1] == -sympy.S.Half
                return self._call("inv", self._raised(args[0], -args[1])) if is_inverse_root else self._raised(*args)
            case "HadamardProduct":
                first, *rest = map(self, args)
                for other in rest:
                    first = self._call("entrywise", first, other)
                return first
            case "DiagMatrix" if shape == "matrix":
                return self._call("diag", self(args[0]))
        raise InputError(f"the SymPy expression {expression} has no counterpart in a formula; write it as text")

    def _matrix_product(self, expression: Any) -> Node:
        """From the right, so that x.T*A*y is dot(x, A*y)."""
        scalar, (*others, last) = expression.as_coeff_matrices()
        found: _Shaped = shape_of(last), self(last)
        for factor in reversed(others):
            found = self._times((shape_of(factor), self(factor)), found)
        if scalar == -1:
            return Node("neg", (found[1],))
        return found[1] if scalar == 1 else _product(self(scalar), found[1])

    def _times(self, left: _Shaped, right: _Shaped) -> _Shaped:
        match left[0], right[0]:
            case "row", "column":
                return "number", self._call("dot", left[1], right[1])
            case "column", "row":
                return "matrix", self._call("outer", left[1], right[1])
            case "row", "matrix":
                return "row", _product(self._call("transpose", right[1]), left[1])
            case ("matrix", "matrix" | "column") | ("number", _):
                return right[0], _product(left[1], right[1])
            case _, "number":
                return left[0], _product(right[1], left[1])
        raise InputError(f"a {left[0]} cannot multiply a {right[0]}; a transpose may be missing")
