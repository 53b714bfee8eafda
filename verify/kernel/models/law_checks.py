"""Independence, named laws and measurability."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from ....theory.terms.definitions import definition
from ....theory.terms.symbol_roles import index_count, leaf
from ....theory.terms.term import ONE, ZERO, Term, call, num
from .finite_outcomes import Draw, Space, algebra_of, conditioned, is_revealed, observed
from .folding import folded, minus, plus, square, times, total
from .tensors import Tensor, are_equal
from .world import FACTS, Bound, Value, Wanted, World, at, handles

Law = list[tuple[Term, Tensor]]  # Positive probabilities, and distinct values.


def _support(world: World, value: Callable[[], Value], arguments: list[Any]) -> list[Draw] | None:
    """The draws on which a value depends, for all its arguments. None if it may be undefined."""
    seen: list[Draw] = []

    def is_defined(*xs: Value) -> bool:
        found = at(value(), *xs)
        return isinstance(found, Term | bool) or type(found) is tuple

    return seen if Space(world).always(lambda: world.everywhere(arguments, is_defined), seen) else None


def _indices(term: Term) -> tuple[list[Any], list[Any]]:
    """The sorts of a sequence's indices, and of the arguments of its terms."""
    arguments, count = leaf(term.sort)[0], index_count(term)
    return arguments[:count], arguments[count:]


def _use_separate_draws(world: World, node: Term, bound: Bound) -> bool:
    """Each term of a sequence may use only draws with its own indices, and nothing else may use those sequences."""
    algebras = [algebra_of(world, term, bound) for term in node.args if term.sort.kind == "algebra"]
    used: list[list[tuple[str, tuple[Term, ...] | None]]] = []
    for term in (term for term in node.args if term.sort.kind != "algebra"):
        (indices, arguments), own = _indices(term), []

        def records(*places: Term, term: Term = term, own: list[Any] = own, arguments: list[Any] = arguments) -> bool:
            draws = _support(world, lambda: at(world.value(term, bound), *places), arguments)
            if draws is None or any(is_revealed(world, algebra, draw) for algebra in algebras for draw in draws):
                return False
            own.extend((name, None if places else where) for name, where in draws)
            return not places or all(where == places for _, where in draws)

        if not world.everywhere(indices, records):
            return False
        used.append(own)
    pairs = (pair for i, own in enumerate(used) for other in used[:i] for pair in product(set(own), set(other)))
    return len(algebras) <= 1 and not any(
        a == b and (i is None or j is None or are_equal(world.cases, i, j)) for (a, i), (b, j) in sorted(pairs, key=str)
    )


def _law(world: World, rows: Sequence[tuple[Term, Tensor]]) -> Law:
    law: Law = []
    for chance, value in rows:
        place = next((i for i, (_, other) in enumerate(law) if are_equal(world.cases, value, other)), None)
        if place is None:
            law.append((chance, value))
        else:
            law[place] = plus(law[place][0], chance), value
    return law


def _chance_of(world: World, law: Law, value: Tensor) -> Term:
    return total(chance for chance, other in law if are_equal(world.cases, value, other))


@handles(FACTS, "independent")
def _independence(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    if wanted.value and _use_separate_draws(world, node, bound):
        return True
    terms, (low, high) = list[Term](), world.model.window
    for term in node.args:
        is_whole = term.sort.kind == "sequence" and term.sort.domain.whole and not wanted.value
        terms += [call("index", term, k) for k in range(low, high + 1)] if is_whole else [term]
    if not all(term.sort.is_linear or term.sort.kind == "truth" for term in terms):
        return False
    rows = Space(world).finite_rows(lambda: tuple(observed(world, term, bound) for term in terms))
    if rows is None:
        return False
    joint = _law(world, [(row.chance, row.value) for row in rows])
    margins = [_law(world, [(chance, value[i]) for chance, value in joint]) for i in range(len(terms))]
    # If the products agree where the joint law has mass, they add up to 1 there, and so agree everywhere.
    return wanted.value == all(
        world.cases.holds(chance, "==", times(*(_chance_of(world, *pair) for pair in zip(margins, value, strict=True))))
        for chance, value in joint
    )


def _have_one_law(world: World, first: Callable[[], Tensor], second: Callable[[], Tensor]) -> bool | None:
    rows = [Space(world).finite_rows(compute) for compute in (first, second)]
    if rows[0] is None or rows[1] is None:
        is_real = all(Space(world).always(lambda f=f: isinstance(f(), Term)) for f in (first, second))
        laws = [Space(world).normal_law(compute) for compute in (first, second)] if is_real else [None]
        return None if None in laws else are_equal(world.cases, *laws)
    a, b = (_law(world, [(row.chance, row.value) for row in side or ()]) for side in rows)
    return all(world.cases.holds(chance, "==", _chance_of(world, b, value)) for chance, value in a)


@handles(FACTS, "same_law")
def _same_law(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    first, second = node.args
    answer = _have_one_law(world, lambda: observed(world, first, bound), lambda: observed(world, second, bound))
    return answer == wanted.value


@handles(FACTS, "iid")
def _identical(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool | None:
    """Each term is compared with one, where the definition compares all pairs."""
    (indices, arguments), sort = _indices(node.args[0]), leaf(node.args[0].sort)[1]
    if not wanted.value or arguments or not sort.is_linear:
        return None

    def term(*places: Term) -> Callable[[], Tensor]:
        return lambda: at(world.value(node.args[0], bound), *places)

    first = term(*(ONE for _ in indices))
    is_independent = world.shows(call("independent", node.args[0]), bound, wanted)
    return is_independent and world.everywhere(indices, lambda *ks: bool(_have_one_law(world, term(*ks), first)))


@handles(FACTS, "normal")
def _normality(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool | None:
    if definition(node):
        return None
    mean, variance = (world.value(arg, bound) for arg in node.args[1:])
    if not world.cases.holds(variance, ">", ZERO):  # Authors differ on whether a constant is normal.
        return False
    if Space(world).finite_rows(lambda: world.value(node.args[0], bound)) is not None:
        return not wanted.value
    law = Space(world).normal_law(lambda: world.value(node.args[0], bound))
    return law is not None and are_equal(world.cases, law, (mean, variance)) == wanted.value


@handles(FACTS, "subgaussian")
def _subgaussian(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool | None:
    """By Hoeffding's lemma, or the generating function of a normal law. Otherwise the definition is left as a goal."""
    if not wanted.value or node.args[0].sort.kind == "sequence":
        return None
    proxy = square(world.value(node.args[1], bound))
    rows = Space(world).finite_rows(lambda: world.value(node.args[0], bound))
    if rows is None:
        law = Space(world).normal_law(lambda: world.value(node.args[0], bound))
        return law and world.cases.holds(law[1], "<=", proxy)
    spread = minus(*(folded(op, *(row.value for row in rows)) for op in ("max", "min")))
    return world.cases.holds(square(spread), "<=", times(num(4), proxy)) or None


@handles(FACTS, "known")
def _measurability(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    term, *conditions = node.args
    algebras = [algebra_of(world, condition, bound) for condition in conditions if condition.sort.kind == "algebra"]
    draws = _support(world, lambda: world.value(term, bound), leaf(term.sort)[0]) if wanted.value else None
    if draws is not None and all(any(is_revealed(world, algebra, draw) for algebra in algebras) for draw in draws):
        return True

    def is_determined() -> bool | None:
        value, (space, agrees) = observed(world, term, bound), conditioned(world, conditions, bound)

        def is_same() -> bool:
            return bool(agrees and not agrees()) or are_equal(world.cases, value, observed(world, term, bound))

        rows = space.finite_rows(is_same)
        return None if rows is None else all(row.value for row in rows)

    answers = {row.value for row in Space(world).finite_rows(is_determined) or ()}
    return answers == {True} if wanted.value else False in answers
