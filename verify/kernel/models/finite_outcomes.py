"""Expectations. An outcome is built up one draw at a time, as the term asks for them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import Any, NamedTuple

from ....theory.terms.definitions import definition
from ....theory.terms.symbol_roles import leaf
from ....theory.terms.term import MINUS_OO, ONE, OO, ZERO, Term, call, num
from ..goal import RejectedError, require
from .cases import BreakError, NoValueError
from .folding import degree, over, plus, replaced, slope, square, times, total
from .sums_and_integrals import integrated
from .tensors import Tensor, are_equal, each, scaled
from .world import FACTS, VALUES, Algebra, Bound, Outcome, Wanted, World, at, handles

MAX_OUTCOMES = 4096  # Of the draws on which one expectation depends.
_TOO_MANY = f"an expectation runs over at most {MAX_OUTCOMES:,} outcomes"
Draw = tuple[str, tuple[Term, ...]]
Drawn = dict[Draw, Term]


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
        self.level, self._counts = len(world.cases.scopes) - 1, dict[Draw, int]()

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
            require(count <= MAX_OUTCOMES, _TOO_MANY)
            with self._at(Outcome(self._drawing(drawn, chances, pending))):
                value = compute()
            yield Row(chances[0], value, drawn)

    def _drawing(self, drawn: Drawn, chances: list[Term], pending: list[tuple[Term, Drawn]]) -> Callable[..., Term]:
        world, counts = self.world, self._counts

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
            counts[name, indices] = len(options)
            require(prod(counts.get(own, 1) for own in (*drawn, (name, indices))) <= MAX_OUTCOMES, _TOO_MANY)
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


def observed(world: World, term: Term, bound: Bound) -> Tensor:
    require(term.sort.is_linear or term.sort.kind == "truth", f"the values of {term} cannot be compared")
    return world.value(term if term.sort.is_linear else call("indicator", term), bound)


def algebra_of(world: World, term: Term, bound: Bound) -> Algebra:
    require(term.op == "index" and not term.args[1].sort.random, "a filtration is taken at a fixed time")
    return world.value(term, bound)


def conditioned(world: World, conditions: Sequence[Term], bound: Bound) -> tuple[Space, Callable[[], bool] | None]:
    """The space that the algebras leave, and if there are other conditions, a test that they are as at present."""
    space = Space(world, [algebra_of(world, term, bound) for term in conditions if term.sort.kind == "algebra"])
    variables = [term for term in conditions if term.sort.kind != "algebra"]
    try:
        seen = tuple(observed(world, term, bound) for term in variables)
    except NoValueError:
        raise RejectedError("a condition is undefined") from None

    def agrees() -> bool:
        try:
            return are_equal(world.cases, seen, tuple(observed(world, term, bound) for term in variables))
        except NoValueError:
            raise RejectedError("a condition is undefined") from None

    return space, agrees if variables else None


@handles(VALUES, "mean")
def _mean(world: World, node: Term, bound: Bound) -> Tensor:
    if meaning := definition(node):
        return world.value(meaning, bound)

    def compute() -> Tensor:
        space, agrees = conditioned(world, node.args[1:], bound)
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
