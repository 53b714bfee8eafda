"""One term, compiled for any arithmetic."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any, Generic, TypeVar

from ...theory.terms.term import BINDERS, Term, outside_binders
from .arb import current_precision

Value = TypeVar("Value")


def folded(binary: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *values: reduce(binary, values)


OPERATORS: dict[str, Callable[..., Any]] = {
    "add": folded(operator.add),
    "mul": folded(operator.mul),
    "neg": operator.neg,
    "div": operator.truediv,
}


@dataclass(frozen=True, eq=False)
class Arithmetic(Generic[Value]):
    """`operations` has an entry for each `Term.op` but numbers, symbols and binders; constants take no argument."""

    number: Callable[[Fraction], Value]
    operations: Mapping[str, Callable[..., Value]]
    integer_power: Callable[[Value, int], Value]
    binder: Callable[[Term, Mapping[str, Value]], Value]


class Program(Generic[Value]):
    """Straight-line code for several terms at once. Shared subterms are computed once, and constant ones right away."""

    def __init__(self, terms: Sequence[Term], arithmetic: Arithmetic[Value]) -> None:
        nodes = list(outside_binders(*terms))
        slot = {node: i for i, node in enumerate(nodes)}
        self._constants: list[Any] = [None] * len(nodes)
        self._inputs = [(slot[node], node.name) for node in nodes if node.op == "sym"]
        self._outputs = [slot[term] for term in terms]
        self._steps: list[tuple[int, Callable[..., Value], list[int] | None]] = []
        for i, node in enumerate(nodes):
            if node.op == "sym":
                continue
            function, args = _instruction(node, arithmetic)
            slots = None if args is None else [slot[arg] for arg in args]
            if node.free:
                self._steps.append((i, function, slots))
            else:
                self._constants[i] = function({}) if slots is None else function(*(self._constants[j] for j in slots))

    def __call__(self, values: Mapping[str, Value]) -> list[Value]:
        memory = self._constants.copy()
        for i, name in self._inputs:
            memory[i] = values[name]
        for i, function, slots in self._steps:
            memory[i] = function(values) if slots is None else function(*[memory[j] for j in slots])
        return [memory[i] for i in self._outputs]


@lru_cache(maxsize=8192)
def _compiled(terms: tuple[Term, ...], arithmetic: Arithmetic[Value], _bits: int) -> Program[Value]:
    return Program(terms, arithmetic)


def compiled(terms: tuple[Term, ...], arithmetic: Arithmetic[Value]) -> Program[Value]:
    """Kept for each precision, as that is the precision of its constants."""
    return _compiled(terms, arithmetic, current_precision())


def _instruction(node: Term, arithmetic: Arithmetic[Value]) -> tuple[Callable[..., Value], Sequence[Term] | None]:
    """What computes `node`, and from which arguments; a binder takes the variables' values instead."""
    if node.value is not None:
        return partial(arithmetic.number, node.value), ()
    if node.op in BINDERS:
        return partial(arithmetic.binder, node), None
    exponent = node.args[1].value if node.op == "pow" else None
    if exponent is not None and exponent.denominator == 1:
        return lambda base, n=exponent.numerator: arithmetic.integer_power(base, n), node.args[:1]
    if node.op in ("add", "mul") and len(node.args) == 2:
        return getattr(operator, node.op), node.args
    return arithmetic.operations[node.op], node.args
