"""Hypotheses that define a symbol, or terms of a sequence, from other things."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .propositions import conjunction, conjuncts
from .sort import INTEGER
from .symbol_roles import leaf
from .term import Term, scope_of


def shift(index: Term, variable: Term) -> int | None:
    """k, if the index is written as the variable plus a whole number k."""
    parts = index.args if index.op == "add" else (index,)
    rest = [part.value for part in parts if part is not variable]
    if len(rest) != len(parts) - 1 or any(value is None or value.denominator != 1 for value in rest):
        return None
    return sum(int(value or 0) for value in rest)


def head_and_arguments(term: Term) -> tuple[Term, list[Term]]:
    arguments: list[Term] = []
    while term.op in ("index", "apply"):
        term, argument = term.args
        arguments.insert(0, argument)
    return term, arguments


@dataclass(frozen=True)
class Equation:
    """`symbol[places] == value` for all `variables` that meet `condition`. Each variable is in exactly one place."""

    symbol: Term
    places: tuple[tuple[Term, int | None], ...]  # A variable and what is added to it; or a fixed argument, and None.
    variables: tuple[Term, ...]
    condition: Term
    value: Term
    rank: int = 0  # How many of the last places are those of an entry of a vector or a matrix.


def _solved(side: Term, value: Term, variables: list[Term], condition: Term) -> Equation | None:
    whole, *indices = side.args if side.op == "entry" else (side,)
    symbol, arguments = head_and_arguments(whole)
    names, places, sort = {variable.name for variable in variables}, [], symbol.sort
    is_random = any(x.sort.random for x in (*arguments, *indices))
    if symbol.op != "sym" or symbol.name in names or not side.sort.is_linear or is_random:
        return None
    for argument, wanted in zip((*arguments, *indices), (*leaf(sort)[0], *[INTEGER] * len(indices)), strict=False):
        moving = [variable for variable in variables if variable.name in argument.free]
        if moving and (moving[0].sort != wanted or shift(argument, moving[0]) is None):
            return None
        places.append((moving[0], shift(argument, moving[0])) if moving else (argument, None))
    placed = sorted(place.name for place, added in places if added is not None)
    is_exact = placed == sorted(names) and len(names) == len(variables)
    if not is_exact or not value.sort.fits(side.sort) or condition.sort.random:
        return None
    return Equation(symbol, tuple(places), tuple(variables), condition, value, len(indices))


def equation_of(hypothesis: Term) -> Equation | None:
    """The symbol is on the left, unless only the right side is one."""
    variables, conditions = list[Term](), list[Term]()
    while hypothesis.op in ("forall", "surely"):
        if hypothesis.op == "forall":
            if any(hypothesis.args[1].name in condition.free for condition in conditions):
                return None
            variables.append(hypothesis.args[1])
            conditions.append(hypothesis.args[2])
        hypothesis = hypothesis.args[0]
    if hypothesis.op != "==":
        return None
    (left, right), condition = hypothesis.args, conjunction(*conditions)
    return _solved(left, right, variables, condition) or _solved(right, left, variables, condition)


def uses(term: Term, names: frozenset[str], time: Term) -> Iterator[tuple[str, int | None]]:
    """Each use of these sequences, with how far its first index is ahead of the time."""
    symbol, arguments = head_and_arguments(term)
    if symbol.op == "sym" and symbol.name in names:
        yield symbol.name, shift(arguments[0], time) if arguments else None
    elif scope_of(term) and term.args[1].name == time.name and not term.free.isdisjoint(names):
        yield "", None
    for part in arguments if symbol.op == "sym" else term.args:
        yield from uses(part, names, time)


def _has_start(time: Term, equation: Equation) -> bool:
    names = {variable.name for variable in equation.variables}
    for fact in conjuncts(equation.condition):
        if fact.op in ("<=", "<", ">=", ">"):
            small, large = fact.args if "<" in fact.op else fact.args[::-1]
            if large is time and small.free.isdisjoint(names) and small.op != "neg":
                return True
    return False


def is_well_founded(recurrences: Sequence[Equation]) -> bool:
    """Each starts somewhere, and uses only earlier terms, or the same term of a sequence that is listed earlier."""
    order = [equation.symbol.name for equation in recurrences]
    for place, equation in enumerate(recurrences):
        time, ahead = equation.places[0] if equation.places else (equation.symbol, None)
        if (
            ahead is None
            or len(equation.places) == equation.rank
            or not time.sort.whole
            or not _has_start(time, equation)
        ):
            return False
        fixed = [equation.condition, *(argument for argument, added in equation.places if added is None)]
        if any(not term.free.isdisjoint(order) for term in fixed):
            return False
        for name, offset in uses(equation.value, frozenset(order), time):
            if offset is None or (offset, order.index(name)) >= (ahead, place):
                return False
    return len(set(order)) == len(order)
