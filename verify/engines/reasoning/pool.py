"""The facts that are in reach of one goal, gathered outward from its terms, one generation at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ....theory.terms.sort import IllFormedError
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.term import Term, all_subterms, scope_of
from ...kernel.goal import RejectedError, Sequent
from ...kernel.rules.sequent_logic import eliminate_fact, introduce
from ...kernel.sequents.consequences import consequences
from ...kernel.sequents.linear_form import LinearForm, form_under
from ...kernel.sequents.totals import ABOUT_TERMS
from ...kernel.theorem import Rule, Theorem
from .reasoner import Fact, Reasoner

# It is called once for each generation, and looks mostly at `pool.fresh`. It may raise `RejectedError` at any point.
Source = Callable[["Pool"], Iterable[Fact]]

_MOST_FACTS = (60, 120, 200, 300, 400)  # By effort.
_COMPOUND = ("and", "surely", "implies", "iff")
_ARITHMETIC = ("add", "mul", "div", "neg", "num")


@lru_cache(maxsize=16384)
def closed_parts(term: Term, form: LinearForm) -> tuple[Term, ...]:
    """The subterms that hold no bound variable, as they are written and in normal form."""

    def parts(whole: Term) -> Iterator[Term]:
        bound = {node.args[1].name for node in all_subterms(whole) if scope_of(node)} - whole.free
        return (node for node in all_subterms(whole) if node.free.isdisjoint(bound) and node.op not in _ARITHMETIC)

    found = list(parts(term))
    with suppress(RejectedError):
        sides = term.args if term.op in RELATIONS else (term,)
        found += (part for side in sides for part in parts(form.term(side)))
    return tuple(dict.fromkeys(found))


def is_arithmetic(statement: Term) -> bool:
    """Whether it is a relation between formulas in real symbols, such as a range of an index."""
    return statement.op in RELATIONS and all(
        node.sort.kind == "real" and not node.sort.random and node.op not in ("index", "apply") and not scope_of(node)
        for node in all_subterms(*statement.args)
    )


class Pool:
    def __init__(self, goal: Sequent, reasoner: Reasoner, seeds: Iterable[Term] = ()) -> None:
        self.goal, self.reasoner, self.form = goal, reasoner, form_under(goal.given)
        self.generation = 0
        self.facts: list[Fact] = []
        self.terms: dict[Term, int] = {}  # Each term of interest, with the generation in which it was first seen.
        self.by_operation: dict[str, list[Term]] = {}
        self.notes: dict[object, object] = {}  # For a source to keep what it has tried.
        self._stated: dict[Term, Fact] = {}
        self.notice(goal.target, *seeds)
        self.wanted = frozenset(self.terms)  # Those of the target.
        for statement in goal.given:
            self.add(reasoner.fact(goal, statement, introduce))

    @property
    def fresh(self) -> list[Term]:
        return [term for term, generation in self.terms.items() if generation == self.generation - 1]

    def of(self, *operations: str) -> list[Term]:
        return [term for op in operations for term in self.by_operation.get(op, ())]

    def stating(self, *operations: str) -> list[Fact]:
        return [fact for fact in self.facts if fact.statement.op in operations and not fact.has_failed]

    def find(self, statement: Term) -> Fact | None:
        """A fact with the same normal form."""
        fact = self._stated.get(self.form.term(statement))
        return fact if fact and not fact.has_failed else None

    def restating(self, statement: Term) -> Fact | None:
        """As `find`, in just these words."""
        fact = self.find(statement)
        if fact is None or fact.statement is statement:
            return fact
        return self.derived(statement, eliminate_fact, fact, fact=fact.statement, values=())

    def notice(self, *terms: Term) -> None:
        for part in (part for term in terms for part in closed_parts(term, self.form) if part not in self.terms):
            self.terms[part] = self.generation
            self.by_operation.setdefault(part.op, []).append(part)

    def add(self, fact: Fact) -> None:
        """With its parts."""
        statement = fact.statement
        with suppress(RejectedError, IllFormedError):
            if self.find(statement):
                return
            self._stated[self.form.term(statement)], fact.generation = fact, self.generation
            if statement.op not in _COMPOUND:
                self.facts.append(fact)
            is_known = statement.op in ABOUT_TERMS or statement.op == "forall"
            if not is_known and statement.op not in _COMPOUND:
                self.notice(statement)
            for part in self.drawn_from(fact, ()):
                self.add(part)

    def drawn_from(self, fact: Fact, values: tuple[Term, ...]) -> Iterator[Fact]:
        """Its consequences at these values, but for those whose arithmetic conditions cannot be shown."""
        for statement, needs in consequences(fact.statement, values):
            if statement is not fact.statement and statement.op not in _COMPOUND and self.may_hold(needs):
                conditions = (self._condition(need) for need in needs if need.op == "in")
                yield self.derived(statement, eliminate_fact, fact, *conditions, fact=fact.statement, values=values)

    def _condition(self, statement: Term) -> Fact:
        """From the facts that the pool has by the time that it is needed, or else by a search."""
        searched = self.conjecture(statement)

        def prove() -> Theorem | None:
            fact = self.find(statement)
            found = fact and self.derived(statement, eliminate_fact, fact, fact=fact.statement, values=()).theorem
            return found or searched.theorem

        return Fact(statement, prove)

    def may_hold(self, conditions: Iterable[Term]) -> bool:
        unknown = (need for need in conditions if is_arithmetic(need) and not self.find(need))
        return all(self.reasoner.aside(self.goal.showing(need), 0) for need in unknown)

    def derived(self, statement: Term, rule: Rule, /, *facts: Fact | Theorem, **parameters: Any) -> Fact:
        """As `Reasoner.fact`."""
        return self.reasoner.fact(self.goal, statement, rule, *facts, **parameters)

    def conjecture(self, statement: Term) -> Fact:
        return self.reasoner.conjecture(self.goal, statement)

    def grow(self, sources: Iterable[Source] | None = None) -> bool:
        """One more generation, from all sources by default. False if it brought nothing."""
        self.generation += 1
        count, most = len(self.facts), len(self.goal.given) + _MOST_FACTS[self.reasoner.effort]
        for source in sources or self.reasoner.sources:
            with suppress(RejectedError, IllFormedError):
                for fact in source(self):
                    self.reasoner.prover.spend(1)
                    self.add(fact)
                    if len(self.facts) > most or self.reasoner.prover.work < 0:
                        return len(self.facts) > count
        return len(self.facts) > count
