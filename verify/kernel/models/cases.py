"""Deciding scalar relations while a claim is written out, by cases where they are not evident.

Each variable belongs to a scope. A relation that is not evident is assumed in the innermost scope of its variables,
which is later run again on the opposite assumption. A run that ends badly leaves the goal that its case cannot arise.
So every relation has an answer, and what a run concludes is true wherever its assumptions are.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from ....numerics.certified.arb import fraction
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import UNKNOWN, Interval, UndefinedError
from ....theory.terms.definedness import domain
from ....theory.terms.relation import Relation, below
from ....theory.terms.term import Term, call, fresh_name, num, sym
from ..goal import Goal, Regular, Target, require
from ..normal.context import context_for
from .folding import folded, minus

MAX_WORK = 300_000  # Operations, in all outcomes and cases.
MAX_GOALS, MAX_DEPTH = 200, 40
_CASE_WORK = 150
_MAX_NORMALISED = 3000  # The size of a term past which only its enclosure is consulted.


class NoValueError(Exception):
    """The term is certainly undefined, in the present case and outcome."""


class BreakError(Exception):
    """A relation is not the same all over the range of a sum, an integral or a function's argument."""

    def __init__(self, scope: "Scope", gap: Term) -> None:
        self.scope, self.gap = scope, gap


@dataclass(eq=False)
class Scope:
    variables: list[Term] = field(default_factory=list)
    facts: list[Relation] = field(default_factory=list)
    pending: list[list[Relation]] | None = None  # The cases still to run. None where one formula must serve for all.


class Cases:
    def __init__(self, parameters: Iterable[str], integers: Iterable[str]) -> None:
        self.scopes: list[Scope] = []
        self.goals: dict[Goal, None] = {}
        self.box: dict[str, Interval] = {}  # Numbers with no formula, such as eigenvalues, each between two bounds.
        self.enclosed: dict[Relation, bool] = {}  # What enclosures decided, for a cross-check.
        self.integers, self._taken = set(integers), frozenset(parameters)
        self._levels: dict[str, int] = {}
        self._names: dict[object, Term] = {}
        self._work = self.promises = 0

    def spend(self, work: int = 1) -> None:
        self._work += work
        require(self._work <= MAX_WORK, f"writing the model out takes more than {MAX_WORK:,} operations")

    def level(self, *terms: Term) -> int:
        """The innermost scope of their variables."""
        return max((self._levels.get(name, 0) for term in terms for name in term.free), default=0)

    def _named(self, key: object, whole: bool) -> Term:
        if (key, whole) not in self._names:
            name = fresh_name(f"{'k' if whole else 'u'}{len(self._names) + 1}", self._taken)
            self._taken |= {name}
            self._names[key, whole] = sym(name)
            if whole:
                self.integers.add(name)
        return self._names[key, whole]

    def unknown(self, key: object, whole: bool, arguments: Sequence[Term]) -> Term:
        """A number that depends on the arguments in some way. The goals are then about all its values."""
        is_ranging = any(self.scopes[self.level(sym(name))].pending is None for x in arguments for name in x.free)
        require(not is_ranging, "a term of a recurrence has no formula")
        variable = self._named((key, *arguments), whole)
        self._levels[variable.name] = self.level(*arguments)
        return variable

    def within(self, key: object, bounds: Interval) -> Term:
        require(bounds.is_bounded, "the number could not be enclosed")
        variable = self._named(key, whole=False)
        self.box.setdefault(variable.name, bounds)
        return variable

    def enclosure(self, term: Term) -> Interval:
        with suppress(UndefinedError):
            if term.free <= self.box.keys():
                return enclose(term, {name: self.box[name] for name in term.free})
        return UNKNOWN

    @contextmanager
    def scope(self, wholes: Sequence[bool]) -> Iterator[Scope]:
        """With a new variable for each entry, which says whether it is whole."""
        level = len(self.scopes)
        require(level < MAX_DEPTH, f"quantifiers and sums are nested more than {MAX_DEPTH} deep")
        scope = Scope([self._named((level, place), whole) for place, whole in enumerate(wholes)])
        self._levels |= {variable.name: level for variable in scope.variables}
        self.scopes.append(scope)
        try:
            yield scope
        finally:
            self.scopes.pop()

    def always(
        self,
        check: Callable[..., bool],
        wholes: Sequence[bool] = (),
        facts: Callable[..., list[Relation]] = lambda *_: [],
    ) -> bool:
        """Whether the goals imply that the check passes for all values of new variables that meet the facts."""
        with self.scope(wholes) as scope:
            start = facts(*scope.variables)
            scope.pending = [list(start)]
            while scope.pending:
                scope.facts, passed = scope.pending.pop(), False
                with suppress(NoValueError):
                    passed = check(*scope.variables)
                if not passed and len(scope.facts) == len(start):
                    return False
                if not passed:
                    self.promise(scope.facts.pop().negated())
        return True

    def _given(self, level: int, free: frozenset[str]) -> tuple[tuple[Relation, ...], frozenset[str]]:
        given = [fact for scope in self.scopes[: level + 1] for fact in scope.facts]
        names = free.union(*(fact.free for fact in given))
        for name in sorted(names & self.box.keys()):
            low, high = (num(fraction(end)) for end in (self.box[name].lo, self.box[name].hi))
            given += [below(low, sym(name)), below(sym(name), high)]
        return tuple(dict.fromkeys(given)), names & self.integers

    def promise(self, target: Target) -> None:
        """Leave it as a goal, in the present case."""
        given, integers = self._given(len(self.scopes), target.free)
        self.goals[Goal(given, target, integers)], self.promises = None, self.promises + 1
        require(len(self.goals) <= MAX_GOALS, f"the model leaves more than {MAX_GOALS} goals")

    def evident(self, relation: Relation) -> bool | None:
        """Its sides must be defined."""
        gap = minus(*relation.sides[::-1])
        if gap.value is not None:
            return (gap.value > 0) - (gap.value < 0) in relation.signs
        self.spend(_CASE_WORK)
        signs = self.enclosure(gap).signs
        if signs <= relation.signs or signs.isdisjoint(relation.signs):
            self.enclosed[relation] = signs <= relation.signs
            return self.enclosed[relation]
        given, integers = self._given(self.level(gap), relation.free)
        if relation in given or relation.negated() in given:
            return relation in given
        if gap.size > _MAX_NORMALISED:
            return None
        context = context_for(given, integers)
        return True if context.shows(relation) else False if context.shows(relation.negated()) else None

    def holds(self, lhs: Term, op: str, rhs: Term) -> bool:
        relation = Relation(lhs, op, rhs)
        if (answer := self.evident(relation)) is not None:
            return answer
        require(relation.gap.size <= 100 * _MAX_NORMALISED, "a goal would be too large")
        scope = self.scopes[self.level(lhs, rhs)]
        if scope.pending is None:
            raise BreakError(scope, minus(lhs, rhs))
        scope.pending.append([*scope.facts, relation.negated()])
        scope.facts.append(relation)
        return True

    def apply(self, op: str, *args: Term) -> Term:
        """A scalar operation, on arguments that are defined."""
        if op not in ("add", "mul", "neg"):
            self._require_domain(op, args)
        if op in ("floor", "ceiling") and context_for((), args[0].free & self.integers).is_integer(args[0]):
            return args[0]
        value = folded(op, *args)
        if op in ("floor", "ceiling") and value.value is None and (bounds := self.enclosure(value)).is_point:
            return num(fraction(bounds.lo))
        return value

    def _require_domain(self, op: str, args: tuple[Term, ...]) -> None:
        node = call(op, *args)
        ways = [[fact.map(_whole_parts) for fact in way] for way in domain(node)]
        if any(all(map(self.evident, way)) for way in ways):
            return
        try:
            if not any(all(self.holds(fact.lhs, fact.op, fact.rhs) for fact in way) for way in ways):
                raise NoValueError
        except BreakError:
            self.promise(Regular(node))


def _whole_parts(side: Term) -> Term:
    return folded("floor", *side.args) if side.op == "floor" else side
