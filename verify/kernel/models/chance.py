"""Expectations and laws. An outcome is built up one draw at a time, as the term asks for them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any, NamedTuple

from ....theory.terms.definitions import definition
from ....theory.terms.symbol_roles import leaf
from ....theory.terms.term import MINUS_OO, ONE, OO, ZERO, Term, call, num
from ..goal import RejectedError, require
from .cases import BreakError, NoValueError
from .folding import degree, folded, minus, over, plus, replaced, slope, square, times, total
from .ranges import integrated
from .tensors import Tensor, are_equal, each, scaled
from .world import FACTS, VALUES, Algebra, Bound, Outcome, Value, Wanted, World, at, handles

MAX_OUTCOMES = 4096  # Of the draws on which one expectation depends.
Draw = tuple[str, tuple[Term, ...]]
Drawn = dict[Draw, Term]
Law = list[tuple[Term, Tensor]]  # Positive probabilities, and distinct values.


class _NormalDrawError(Exception):
    """The term needs a normal draw, and must be evaluated again with a variable for it."""

    def __init__(self, space: "Space", draw: Draw) -> None:
        self.space, self.draw = space, draw


class Row(NamedTuple):
    chance: Term
    value: Any
    drawn: Drawn


class Space:
    """The outcomes that agree with the present one on what the algebras know."""

    def __init__(self, world: World, algebras: Sequence[Algebra] = ()) -> None:
        self.world, self.algebras, self.outer = world, algebras, world.outcome
        self.level = len(world.cases.scopes) - 1

    @contextmanager
    def _at(self, outcome: Outcome) -> Iterator[None]:
        saved, self.world.outcome = self.world.outcome, outcome
        try:
            yield
        finally:
            self.world.outcome = saved

    def rows(self, compute: Callable[[], Any], normals: Drawn | None = None) -> Iterator[Row]:
        """One for each outcome of positive probability, among the finite draws that are asked for."""
        pending, count = [(ONE, dict(normals or {}))], 0
        while pending:
            chance, drawn = pending.pop()
            chances, count = [chance], count + 1
            require(count <= MAX_OUTCOMES, f"an expectation runs over at most {MAX_OUTCOMES:,} outcomes")
            with self._at(Outcome(self._drawing(drawn, chances, pending))):
                value = compute()
            yield Row(chances[0], value, drawn)

    def _drawing(self, drawn: Drawn, chances: list[Term], pending: list[tuple[Term, Drawn]]) -> Callable[..., Term]:
        world = self.world

        def draw(name: str, indices: tuple[Term, ...]) -> Term:
            if (name, indices) in drawn and not world.cases.level(*indices) > self.level:
                return drawn[name, indices]
            if any(is_revealed(world, algebra, (name, indices)) for algebra in self.algebras):
                return self.outer.draw(name, indices)
            require(world.cases.level(*indices) <= self.level, "the term depends on unboundedly many draws")
            for (other, places), value in drawn.items():
                if other == name and are_equal(world.cases, places, indices):
                    return value
            law = world.draws[name][1]
            if law is None:
                raise _NormalDrawError(self, (name, indices))
            weights = world.remembered(
                law, [*indices], False, lambda: at(world.value(law, {}), *indices[: len(leaf(law.sort)[0])])
            )
            options = [(p, num(k + 1)) for k, p in enumerate(weights) if world.cases.holds(p, ">", ZERO)]
            require(options, "a law has no outcome")
            pending.extend((times(chances[0], p), {**drawn, (name, indices): k}) for p, k in options[:0:-1])
            chances[0], drawn[name, indices] = times(chances[0], options[0][0]), options[0][1]
            return options[0][1]

        return draw

    def _retrying(
        self, run: Callable[[Drawn], Any], lift: Callable[[Callable[[Term], Any]], Any], normals: Drawn
    ) -> Any:
        try:
            return run(normals)
        except _NormalDrawError as error:
            if error.space is not self:
                raise
            draw = error.draw
        return lift(lambda x: self._retrying(run, lift, {**normals, draw: x}))

    def average(self, compute: Callable[[], Tensor]) -> Tensor:
        def run(normals: Drawn) -> Tensor:
            return each(plus, *(scaled(row.chance, row.value) for row in self.rows(compute, normals)))

        return self._retrying(run, lambda body: integrated(self.world.cases, body, MINUS_OO, OO, is_normal=True), {})

    def always(self, check: Callable[[], bool], seen: list[Draw] | None = None) -> bool:
        """At every outcome. `seen` gains the draws that are asked for."""

        def run(normals: Drawn) -> bool:
            for row in self.rows(check, normals):
                if seen is not None:
                    seen.extend(draw for draw in row.drawn if draw not in seen)
                if not row.value:
                    return False
            return True

        return self._retrying(run, lambda body: self.world.cases.always(body, [False]), {})

    def finite_rows(self, compute: Callable[[], Any]) -> list[Row] | None:
        """None if a normal draw is asked for."""
        return self._retrying(lambda _: list(self.rows(compute)), lambda _: None, {})

    def normal_law(self, compute: Callable[[], Term]) -> tuple[Term, Term] | None:
        """The mean and variance, if the value is an affine function of normal draws alone."""
        cases = self.world.cases

        def run(normals: Drawn) -> tuple[Term, Term] | None:
            values, variables = {row.value for row in self.rows(compute, normals)}, [*normals.values()]
            value = values.pop()
            if values or degree(value, frozenset(x.name for x in variables)) > 1:
                return None
            origin = dict.fromkeys(variables, ZERO)
            return replaced(value, origin), total(square(replaced(slope(value, x), origin)) for x in variables)

        def lift(body: Callable[[Term], Any]) -> Any:
            with cases.scope([False]) as scope:
                try:
                    return body(scope.variables[0])
                except BreakError as error:
                    if error.scope is not scope:
                        raise
                except NoValueError:
                    raise RejectedError("the variable is undefined") from None
                return None

        return self._retrying(run, lift, {})


def is_revealed(world: World, algebra: Algebra, draw: Draw) -> bool:
    name, indices = draw
    if name not in algebra.reveals:
        return False
    return world.cases.holds(plus(*indices[:1], num(algebra.reveals[name])), "<=", algebra.time)


def _observed(world: World, term: Term, bound: Bound) -> Tensor:
    require(term.sort.is_linear or term.sort.kind == "truth", f"the values of {term} cannot be compared")
    return world.value(term if term.sort.is_linear else call("indicator", term), bound)


def _algebra(world: World, term: Term, bound: Bound) -> Algebra:
    require(term.op == "index" and not term.args[1].sort.random, "a filtration is taken at a fixed time")
    return world.value(term, bound)


def _conditioned(world: World, conditions: Sequence[Term], bound: Bound) -> tuple[Space, Callable[[], bool] | None]:
    """The space that the algebras leave, and if there are other conditions, a test that they are as at present."""
    space = Space(world, [_algebra(world, term, bound) for term in conditions if term.sort.kind == "algebra"])
    variables = [term for term in conditions if term.sort.kind != "algebra"]
    try:
        seen = tuple(_observed(world, term, bound) for term in variables)
    except NoValueError:
        raise RejectedError("a condition is undefined") from None

    def agrees() -> bool:
        try:
            return are_equal(world.cases, seen, tuple(_observed(world, term, bound) for term in variables))
        except NoValueError:
            raise RejectedError("a condition is undefined") from None

    return space, agrees if variables else None


@handles(VALUES, "mean")
def _mean(world: World, node: Term, bound: Bound) -> Tensor:
    if meaning := definition(node):
        return world.value(meaning, bound)

    def compute() -> Tensor:
        space, agrees = _conditioned(world, node.args[1:], bound)
        if agrees is None:
            return space.average(lambda: world.value(node.args[0], bound))
        rows = space.finite_rows(lambda: world.value(node.args[0], bound) if agrees() else None)
        rows = [row for row in rows or () if row.value is not None]
        require(rows, "only finite draws can be conditioned on")
        mass = total(row.chance for row in rows)
        return each(plus, *(scaled(over(row.chance, mass), row.value) for row in rows))

    names = sorted(node.free & bound.keys())
    return world.remembered((node, *names), [bound[name] for name in names], node.sort.random, compute)


@handles(FACTS, "surely")
def _surely(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    def shows() -> bool:
        return world.shows(node.args[0], bound, wanted)

    if wanted.value:
        return Space(world).always(shows)
    if (rows := Space(world).finite_rows(shows)) is not None:
        return any(row.value for row in rows)
    return world.cases.holds(Space(world).average(lambda: ONE if shows() else ZERO), ">", ZERO)


def _support(world: World, value: Callable[[], Value], arguments: list[Any]) -> list[Draw] | None:
    """The draws on which a value depends, for all its arguments. None if it may be undefined."""
    seen: list[Draw] = []

    def is_defined(*xs: Value) -> bool:
        found = at(value(), *xs)
        return isinstance(found, Term | bool) or type(found) is tuple

    return seen if Space(world).always(lambda: world.everywhere(arguments, is_defined), seen) else None


def _indices(term: Term) -> tuple[list[Any], list[Any]]:
    """The sorts of a sequence's indices, and of the arguments of its terms."""
    sort, count = term.sort, 0
    while sort.kind == "sequence":
        sort, count = sort.inner, count + 1
    arguments = leaf(term.sort)[0]
    return arguments[:count], arguments[count:]


def _use_separate_draws(world: World, node: Term, bound: Bound) -> bool:
    """Each term of a sequence may use only draws with its own indices, and nothing else may use those sequences."""
    algebras = [_algebra(world, term, bound) for term in node.args if term.sort.kind == "algebra"]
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
    rows = Space(world).finite_rows(lambda: tuple(_observed(world, term, bound) for term in terms))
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
    answer = _have_one_law(world, lambda: _observed(world, first, bound), lambda: _observed(world, second, bound))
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
    algebras = [_algebra(world, condition, bound) for condition in conditions if condition.sort.kind == "algebra"]
    draws = _support(world, lambda: world.value(term, bound), leaf(term.sort)[0]) if wanted.value else None
    if draws is not None and all(any(is_revealed(world, algebra, draw) for algebra in algebras) for draw in draws):
        return True

    def is_determined() -> bool | None:
        value, (space, agrees) = _observed(world, term, bound), _conditioned(world, conditions, bound)

        def is_same() -> bool:
            return bool(agrees and not agrees()) or are_equal(world.cases, value, _observed(world, term, bound))

        rows = space.finite_rows(is_same)
        return None if rows is None else all(row.value for row in rows)

    answers = {row.value for row in Space(world).finite_rows(is_determined) or ()}
    return answers == {True} if wanted.value else False in answers
