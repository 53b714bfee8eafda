"""A rough measure of how far a goal is from being evident."""

from functools import lru_cache

from ....theory.terms.term import Term, subterms
from ...kernel.goal import Goal, RejectedError
from ...kernel.normal.context import context_of
from ...kernel.normal.signs import NONZERO

_RADICAL = frozenset({"num", "sym", "add", "mul", "div", "neg", "pow", "sqrt"})
ALGEBRAIC = _RADICAL | {"pi", "E", "abs", "min", "max"}
_VARIABLE, _ROOT, _FUNCTION, _SPECIAL_FUNCTION = 25, 10, 25, 50
_ELEMENTARY = frozenset({"exp", "log", "sin", "cos", "atan", "asin", "polygamma"})


@lru_cache(maxsize=8192)
def is_algebraic(term: Term) -> bool:
    """Whether it is made by arithmetic and fixed powers alone."""
    return all(node.op in _RADICAL and (node.op != "pow" or node.args[1].value is not None) for node in subterms(term))


def transcendentals(term: Term, name: str | None = None) -> list[Term]:
    """The non-algebraic subterms that depend on `name`, or on any variable."""
    return [node for node in subterms(term) if node.op not in ALGEBRAIC and (name in node.free if name else node.free)]


def outer_atoms(term: Term) -> list[Term]:
    """The variables and functions of which the term is an algebraic function."""
    nodes = subterms(term, children=lambda node: node.args if node.op in ALGEBRAIC else ())
    return [node for node in nodes if node.op == "sym" or (node.free and node.op not in ALGEBRAIC)]


def _weight(node: Term) -> int:
    if node.op in ALGEBRAIC:
        return _VARIABLE if node.op == "sym" else _ROOT if node.op == "sqrt" else 0
    return _FUNCTION if node.op in _ELEMENTARY else _SPECIAL_FUNCTION


def complexity(goal: Goal) -> int:
    """Of the factors of the gap whose sign is not evident."""
    context = context_of(goal)
    try:
        powers = context.normal.form(goal.relation.gap).powers
    except RejectedError:
        return 1
    bases = [base for base, _ in powers if context.base_signs(base) >= NONZERO]
    return 1 + sum(base.size for base in bases) // 3 + sum(_weight(node) for node in subterms(*bases) if node.free)
