"""SymPy's scalar expressions as terms, and terms in SymPy."""

from collections.abc import Callable
from typing import Any

import sympy

from ..errors import InputError
from ..terms.operations import FUNCTIONS
from ..terms.relation import Relation
from ..terms.term import Term
from .reader import check_term, relations_of, term_of
from .sympy_trees import Translator
from .syntax import Node

_SYMPY_NAMES = {"abs": "Abs", "min": "Min", "max": "Max"}


def _scalar_tree(translate: Callable[[Translator, Any], Node], expression: Any) -> Node:
    tree = translate(translator := Translator(), expression)
    if not all(isinstance(thing, sympy.Symbol | sympy.Idx) for thing in translator.free.values()):
        raise InputError(f"the SymPy expression {expression} has no meaning as a real formula")
    return tree


def from_sympy(expression: Any) -> Term:
    return check_term(term_of(_scalar_tree(Translator.__call__, sympy.sympify(expression, strict=True))))


def relations_from_sympy(statement: Any) -> tuple[Relation, ...]:
    """A SymPy relation between real formulas, or an `And` of them."""
    return relations_of(_scalar_tree(Translator.statement, statement))


def to_sympy(term: Term, symbols: dict[str, Any] | None = None) -> Any:
    """SymPy rewrites as it builds, so the result is a hint and never a basis for a verdict."""
    if term.value is not None:
        return sympy.Rational(term.value.numerator, term.value.denominator)
    args = [to_sympy(arg, symbols) for arg in term.args]
    match term.op:
        case "sym":
            return (symbols or {}).get(term.name, sympy.Symbol(term.name, real=True))
        case "pi" | "E" | "oo":
            return getattr(sympy, term.op)
        case "add":
            return sympy.Add(*args)
        case "mul":
            return sympy.Mul(*args)
        case "neg":
            return -args[0]
        case "div":
            return args[0] / args[1]
        case "pow":
            return args[0] ** args[1]
        case "Derivative":
            return sympy.diff(args[0], args[1]).subs(args[1], args[2])
    function = getattr(sympy, _SYMPY_NAMES.get(term.op, term.op))
    return function(*args) if term.op in FUNCTIONS else function(args[0], tuple(args[1:]))
