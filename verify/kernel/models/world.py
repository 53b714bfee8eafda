"""The value of a term on a model, and whether a statement is true there.

The other modules of this folder fill `VALUES` and `FACTS`, each for its own operations.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, NamedTuple

from ....theory.terms.claim import SortedClaim
from ....theory.terms.definitions import definition
from ....theory.terms.equations import Equation, equation_of
from ....theory.terms.relation import below
from ....theory.terms.sort import REAL, Size, Sort
from ....theory.terms.symbol_roles import leaf
from ....theory.terms.term import OPERATIONS, ZERO, Term, call, num, sym
from ..goal import RejectedError, require
from .cases import Cases, NoValueError
from .concrete_model import MAX_SIZE, Model
from .folding import minus
from .tensors import Tensor, are_equal, entries, shaped

Value = Any  # A tensor; a Python function, for a function or a sequence; a set; or an algebra.
Bound = Mapping[str, Value]  # The values of bound variables.
_MAX_UNFOLDED = 60


class Wanted(NamedTuple):
    """A truth value. Unless it is wanted strictly, a statement that is undefined will do as well."""

    value: bool
    strictly: bool = True

    @property
    def opposite(self) -> "Wanted":
        return Wanted(not self.value, self.strictly)


TRUE, FALSE, UNTRUE = Wanted(True), Wanted(False), Wanted(False, strictly=False)
VALUES: dict[str, Callable[["World", Term, Bound], Value]] = {}
# Each returns True only if the goals imply that the statement is as wanted. None leaves it to the definition.
FACTS: dict[str, Callable[["World", Term, Bound, Wanted], bool | None]] = {}


def handles(table: dict[str, Any], *ops: str) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        table.update(dict.fromkeys(ops, function))
        return function

    return register


class Algebra(NamedTuple):
    reveals: Mapping[str, int]
    time: Term


@dataclass
class Outcome:
    """Where the present outcome comes from. `chance.py` makes these."""

    draw: Callable[[str, tuple[Term, ...]], Term]
    memo: dict[object, Value] = field(default_factory=dict)


def _no_draw(name: str, _: tuple[Term, ...]) -> Term:
    raise RejectedError(f"{name} is drawn outside any expectation")


def curried(count: int, function: Callable[..., Value], *arguments: Value) -> Value:
    return function(*arguments) if len(arguments) == count else lambda x: curried(count, function, *arguments, x)


def _equations_at(hypotheses: Sequence[Term], numbers: Sequence[int]) -> list[Equation]:
    require(all(0 <= number < len(hypotheses) for number in numbers), "there is no such hypothesis")
    found = [equation for number in numbers if (equation := equation_of(hypotheses[number]))]
    require(len(found) == len(numbers), "the hypothesis does not define a symbol")
    return found


class World:
    def __init__(self, claim: SortedClaim, model: Model) -> None:
        self.model, self.symbols = model, claim.symbols
        self.cases = Cases(model.parameters | claim.constant_names, model.integers)
        self.draws = {draw.name: (draw, law) for draw, law in model.draws}
        self.recurrences = _equations_at(claim.given, model.recurrences)
        self.equations = self.recurrences + _equations_at(claim.given, model.definitions)
        require(all(eq.symbol.name in model.values.keys() - claim.sizes for eq in self.equations), "it is not free")
        self.outcome = Outcome(_no_draw)
        self.memo: dict[object, Value] = {}  # For one run of the outermost scope.
        # Which terms of recurrences may stand as unknown numbers: none, those that are not random, or all.
        self.unknowns: tuple[bool, ...] = ()
        self._unfolding = 0

    def size(self, size: Size) -> int:
        number = size if isinstance(size, int) else int(self.model.values[size].value or 0)
        require(1 <= number <= MAX_SIZE, f"a size is 1 to {MAX_SIZE}")
        return number

    def sizes(self, sort: Sort) -> list[int]:
        return [self.size(size) for size in sort.size]

    def zero(self, sort: Sort) -> Tensor:
        return shaped(self.sizes(sort), [ZERO] * prod(self.sizes(sort)))

    def remembered(self, key: object, inputs: list[Value], random: bool, compute: Callable[[], Value]) -> Value:
        """Only what depends on no inner variable is the same in all inner cases."""
        if not all(isinstance(x, Term | tuple) and _is_tensor(x) and not self.cases.level(*entries(x)) for x in inputs):
            return compute()
        memo, key = self.outcome.memo if random else self.memo, (key, *inputs)
        if key in memo:
            return memo[key]
        promises, value = self.cases.promises, compute()
        # A goal that was left in an inner case says nothing outside it.
        if promises == self.cases.promises or len(self.cases.scopes) == 1:
            memo[key] = value
        return value

    def value(self, term: Term, bound: Bound) -> Value:
        """Raises `NoValueError` only if the term is certainly undefined."""
        if term.op == "sym":
            return bound[term.name] if term.name in bound else self._symbol(term)
        if not term.args and term.op != "true":
            return term
        self.cases.spend()
        if term.op in VALUES:
            return VALUES[term.op](self, term, bound)
        if OPERATIONS[term.op].is_scalar:
            return self.cases.apply(term.op, *self.arguments(term, bound))
        meaning = definition(term) if term.sort.kind != "truth" else None
        if meaning is None:
            raise RejectedError(f"{term.op} cannot be written out here")
        return self.value(meaning, bound)

    def arguments(self, term: Term, bound: Bound) -> list[Value]:
        return [self.value(arg, bound) for arg in term.args]

    def _symbol(self, symbol: Term) -> Value:
        name, count = symbol.name, len(leaf(symbol.sort)[0])
        if name in self.draws:
            return curried(count, lambda *indices: self.outcome.draw(name, indices))
        if name in self.model.reveals:
            return lambda time: Algebra(self.model.reveals[name], time)
        if name not in self.model.values:
            return sym(name)
        return curried(count, lambda *xs: self.remembered(name, [*xs], symbol.sort.random, lambda: self._at(name, xs)))

    def _at(self, name: str, arguments: tuple[Value, ...], place: tuple[Term, ...] = ()) -> Value:
        """The whole value, or with a place, that entry of it. The first equation that applies gives it."""
        own, sort = [eq for eq in self.equations if eq.symbol.name == name], leaf(self.symbols[name].sort)[1]
        if not place and any(equation.rank for equation in own):
            places = product(*([num(k + 1) for k in range(size)] for size in self.sizes(sort)))
            return shaped(self.sizes(sort), (self._at(name, arguments, place) for place in places))
        for equation in own:
            if (bound := self._matched(equation, arguments + place[: equation.rank])) is not None:
                value = self._unfolded(equation, bound, arguments + place[: equation.rank])
                return value if equation.rank else _entry_at(value, place)
        return _entry_at(at(self.value(self.model.values[name], {}), *arguments), place)

    def _matched(self, equation: Equation, arguments: tuple[Value, ...]) -> Bound | None:
        bound = {}
        for (place, added), argument in zip(equation.places, arguments, strict=True):
            if added is not None:
                bound[place.name] = minus(argument, num(added)) if added else argument
            elif not self.condition(call("==", place, place), {}) or not are_equal(
                self.cases, self.value(place, {}), argument
            ):
                return None
        return bound if self.condition(equation.condition, bound) else None

    def _unfolded(self, equation: Equation, bound: Bound, arguments: tuple[Value, ...]) -> Value:
        if equation in self.recurrences and arguments[0].value is None:
            sort = leaf(equation.symbol.sort)[1]
            sort = REAL.randomised(sort.random) if equation.rank else sort
            require(sort.random in self.unknowns, "a term of a recurrence has no formula")
            flat = [entry for argument in arguments for entry in entries(argument)]
            places = range(prod(self.sizes(sort)))
            return shaped(
                self.sizes(sort), (self.cases.unknown((equation.symbol, i), sort.whole, flat) for i in places)
            )
        require(self._unfolding < _MAX_UNFOLDED, f"a definition is circular, or more than {_MAX_UNFOLDED} steps long")
        self._unfolding += 1
        try:
            return self.value(equation.value, bound)
        finally:
            self._unfolding -= 1

    def shows(self, statement: Term, bound: Bound, wanted: Wanted) -> bool:
        """Whether the goals imply that the statement is as wanted."""
        self.cases.spend()
        try:
            answer = FACTS[statement.op](self, statement, bound, wanted) if statement.op in FACTS else None
        except NoValueError:
            answer = None if definition(statement) else not wanted.strictly
        if answer is None and (meaning := definition(statement)):
            return self.shows(meaning, bound, wanted)
        return bool(answer)

    def truth(self, statement: Term, bound: Bound) -> bool:
        for wanted in (FALSE, TRUE):  # To show a quantifier false leaves no goals.
            if self.shows(statement, bound, wanted):
                return wanted.value
        if all(self.shows(statement, bound, Wanted(value, strictly=False)) for value in (False, True)):
            raise NoValueError
        raise RejectedError(f"it is not known whether {statement}")

    def condition(self, statement: Term, bound: Bound) -> bool:
        """On a bound variable. A model on which one is undefined is refused."""
        try:
            return self.truth(statement, bound)
        except NoValueError:
            raise RejectedError(f"the condition {statement} is undefined") from None

    def picks(self, name: str, sort: Sort) -> list[Value]:
        wanted = sort.resized({size: self.size(size) for size in sort.sizes})
        found = [self.value(pick, {}) for own, pick in self.model.picks if own == name and pick.sort.fits(wanted)]
        if sort.whole:
            return found + [num(k) for k in range(self.model.window[0], self.model.window[1] + 1)]
        return [*found, self.zero(sort)] if sort.is_linear else found

    def every(self, sort: Sort, check: Callable[[Value], bool]) -> bool:
        """Whether the check passes for all things of the sort."""
        require(sort.is_linear, f"a quantifier cannot run over every {sort}")
        sizes, always = self.sizes(sort), self.cases.always
        if not sort.whole:
            return always(lambda *xs: check(shaped(sizes, xs)), [False] * prod(sizes))
        low, high = self.model.window
        return (
            all(always(lambda k=k: check(num(k))) for k in range(low, high + 1))
            and always(check, [True], lambda k: [below(num(high + 1), k)])
            and always(check, [True], lambda k: [below(k, num(low - 1))])
        )

    def everywhere(self, sorts: list[Sort], check: Callable[..., bool], *chosen: Value) -> bool:
        if not sorts:
            return check(*chosen)
        return self.every(sorts[0], lambda x: self.everywhere(sorts[1:], check, *chosen, x))


def _entry_at(tensor: Tensor, place: tuple[Term, ...]) -> Tensor:
    return _entry_at(tensor[int(place[0].value or 0) - 1], place[1:]) if place else tensor


def _is_tensor(value: Value) -> bool:
    return isinstance(value, Term) or (type(value) is tuple and all(map(_is_tensor, value)))


def at(function: Value, *arguments: Value) -> Value:
    for argument in arguments:
        function = function(argument)
    return function
