"""Proofs written forwards. Each step returns its statement, which the reasoner then remembers, or raises."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice, product
from typing import Any, TypeVar

from .....theory.formula.declarations import Declarations
from .....theory.formula.sorted_reader import read_sorted
from .....theory.terms.propositions import FALSE, compare, conjuncts, for_all, range_of
from .....theory.terms.renaming import canonical, with_variable
from .....theory.terms.sort import IllFormedError
from .....theory.terms.sorted_operations import size_term, zero_of
from .....theory.terms.term import Term, all_subterms, call, fresh_name, scope_of, sym, symbols_of
from ....kernel.goal import RejectedError, Sequent, require
from ....kernel.rules.sequent_logic import eliminate_fact, have, introduce, lemma_instance, take_cases, use_lemma
from ....kernel.rules.sequent_totals import aggregate, characterise, normalise
from ....kernel.sequents.characteristic_facts import facts_about
from ....kernel.sequents.consequences import consequences
from ....kernel.sequents.domain_conditions import evident
from ....kernel.sequents.granted import sequent_of
from ....kernel.sequents.linear_form import linear_form
from ....kernel.theorem import Rule, Theorem
from ..instantiation import Clause, clauses
from ..matching import Binding, filled, matches
from ..pool import closed_parts, is_arithmetic
from ..reasoner import Reasoner
from ..stored_proofs import lemma_sequent, lemma_theorem

FAILURES = (RejectedError, IllFormedError)
_SIDE_DEPTH = 2
_MOST_INSTANCES = 12
T = TypeVar("T")


def first_of(*ways: Callable[[], T | None]) -> T | None:
    for way in ways:
        with suppress(*FAILURES):
            if (found := way()) is not None:
                return found
    return None


def with_half_the_work(
    run: Callable[[Sequent, Reasoner], Theorem | None],
) -> Callable[[Sequent, Reasoner], Theorem | None]:
    """For a method that comes early, and must leave something for the others."""

    def limited(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
        kept = max(reasoner.prover.work, 0) // 2
        reasoner.prover.work -= kept
        try:
            return run(goal, reasoner)
        finally:
            reasoner.prover.work += kept

    return limited


@lru_cache(maxsize=256)
def _stated(given: tuple[Term, ...]) -> dict[str, list[tuple[Term, Clause]]]:
    found: dict[str, list[tuple[Term, Clause]]] = {}
    for fact in given:
        for clause in clauses(fact):
            found.setdefault(clause.conclusion.op, []).append((fact, clause))
    return found


@lru_cache(maxsize=16384)
def _bindings(clause: Clause, terms: tuple[Term, ...]) -> tuple[Binding, ...]:
    """Values that the terms suggest for the clause's variables; some may be left without."""
    parts = dict.fromkeys(part for term in terms for part in closed_parts(term, linear_form()))
    pairs = ((trigger, part) for trigger in clause.triggers for part in parts if part.op == trigger.op)
    found = [binding for trigger, part in pairs for binding in matches(trigger, part, {})]
    choices = [
        [(v.name, value) for value in dict.fromkeys(b[v.name] for b in found if v.name in b)] for v in clause.variables
    ]
    return tuple(map(dict, islice(product(*filter(None, choices)), _MOST_INSTANCES)))


@cache
def schema(statement: str, declare: str, given: str = "") -> Sequent:
    """A step that is too plain to be in the library."""
    declared = Declarations(given=[given] if given else (), declare=[declare])
    return sequent_of(read_sorted([statement], declared))


class Deduction:
    def __init__(self, given: tuple[Term, ...], reasoner: Reasoner) -> None:
        self.goal, self.reasoner, self.form = Sequent(given, FALSE), reasoner, linear_form()

    @classmethod
    def about(cls, goal: Sequent, reasoner: Reasoner) -> "Deduction":
        """Without the hypotheses about the present outcome, which tell nothing about an average."""
        return cls(tuple(fact for fact in goal.given if not fact.sort.random), reasoner)

    def assuming(self, *facts: Term) -> "Deduction":
        return Deduction(self.goal.assuming(*(part for fact in facts for part in conjuncts(fact))).given, self.reasoner)

    def fresh(self, stem: str, like: Term, *avoid: Term) -> Term:
        taken = self.goal.names.union(node.name for node in all_subterms(like, *avoid))
        return sym(fresh_name(stem, taken), like.sort.randomised(False))

    def theorem(self, statement: Term) -> Theorem | None:
        return self.reasoner.recall(self.goal.showing(statement))

    def holds(self, statement: Term, depth: int = 1) -> bool:
        """Whether the search shows it as a side condition."""
        with self.reasoner.at(0 if is_arithmetic(statement) else depth, is_aside=True):
            return self.reasoner.prove(self.goal.showing(statement)) is not None

    def show(self, statement: Term, depth: int = _SIDE_DEPTH) -> Term:
        """By the search, with the work of a main goal."""
        with self.reasoner.at(depth, is_aside=False):
            require(self.reasoner.prove(self.goal.showing(statement)), "the search found no proof")
        return statement

    def by(self, statement: Term, rule: Rule, /, *proofs: Theorem | None, **parameters: Any) -> Term:
        goal = self.goal.showing(statement)
        if not self.reasoner.recall(goal):
            self.reasoner.prover.spend(1)
            with self.reasoner.at(_SIDE_DEPTH):
                require(self.reasoner.finish(rule(goal, **parameters), *proofs), "a premise has no proof")
        return statement

    def algebra(self, statement: Term, *facts: Term, solved: Iterable[tuple[Term, Term]] = ()) -> Term:
        with self.reasoner.at(self.reasoner.depth, is_aside=False):
            return self.by(statement, normalise, facts=facts, solved=tuple(solved))

    def restated(self, statement: Term, fact: Term, *values: Term) -> Term:
        return self.by(statement, eliminate_fact, fact=fact, values=values)

    def pointwise(self, fact: Term) -> Term:
        return self.restated(fact.args[0], fact) if fact.op == "surely" else fact

    def using(self, fact: Term, statement: Term) -> Term:
        """The statement has been shown given the fact, or is then evident."""
        return self.by(statement, have, fact=fact)

    def cases(self, test: Term, statement: Term) -> Term:
        """The statement has been shown in each case."""
        return self.by(statement, take_cases, fact=test)

    def meaning(self, term: Term, name: str, *values: Term) -> Term:
        """The conclusion of one of the facts that characterise the term."""
        fact = facts_about(term, evident(self.goal.given)).get(name)
        if fact is None:
            raise RejectedError("the term has no such meaning")
        self.by(fact, characterise, term=term, name=name)
        statement = next(part for part, _ in consequences(fact, values) if part.op != "implies")
        return self.restated(statement, fact, *values)

    def within(self, binder: Term, *avoid: Term) -> tuple["Deduction", Term]:
        """At any one value of its variable; and the binder with that variable."""
        if not scope_of(binder):
            return self, binder
        node = with_variable(binder, self.fresh("i", self.form.opened(binder).args[1], binder, *avoid))
        return self.assuming(range_of(node)), node

    def throughout(self, node: Term, statement: Term) -> Term:
        """From the statement, which has been shown `within` the node."""
        if not scope_of(node):
            return self.by(call("surely", statement), introduce) if statement.sort.random else statement
        return self.by(for_all(statement, node.args[1], range_of(node)), introduce, value=node.args[1])

    def added_up(self, node: Term, gap: Term, op: str = ">=") -> Term:
        """From the sign of the gap, which has been shown `within` the node."""
        self.throughout(node, compare(gap, op, zero_of(gap.sort)))
        return self.by(compare(Term(node.op, (gap, *node.args[1:])), op, zero_of(gap.sort)), aggregate)

    def instance(self, general: Sequent, values: dict[str, Term], name: str = "") -> Term:
        """Of a lemma of the library, or of a sequent that the search proves."""
        symbols = symbols_of(general.target, *general.given)
        for own, value in list(values.items()):
            leaves = [symbols[own].sort, value.sort]
            while leaves[0].of and leaves[1].of:
                leaves = [sort.of or sort for sort in leaves]
            sizes = zip(leaves[0].size, leaves[1].size, strict=False)
            values = values | {size: size_term(theirs) for size, theirs in sizes if isinstance(size, str)}
        listed = tuple(sorted(values.items()))
        statement, _ = lemma_instance(general, listed)
        if not name:
            Deduction(general.given, self.reasoner).show(general.target)
        proof = lemma_theorem(name) if name else self.reasoner.recall(general)
        require(proof, "the lemma has no proof")
        parameters = {"name": name, "given": general.given, "statement": general.target, "values": listed}
        return self._noted(self.by(statement, use_lemma, proof, **parameters))

    def _noted(self, fact: Term) -> Term:
        """A true statement shows that its totals are finite, which `vouching_for` may be asked later."""
        for piece in (piece for piece in evident((fact,)) if piece.op == "finite"):
            self.reasoner.notes.setdefault(piece, {})[fact] = None
        return fact

    def vouching_for(self, piece: Term) -> Term | None:
        return next((fact for fact in self.reasoner.notes.get(canonical(piece), ()) if self.theorem(fact)), None)

    def lemma(self, name: str, /, **values: Term) -> Term:
        return self.instance(lemma_sequent(name), values, name)

    def abstractly(self, argument: Callable[..., tuple[Term, ...]], *values: Term) -> Term:
        """`argument` gives a conclusion and its premises. It is proved of plain symbols, and used at the values."""
        symbols = [sym(f"z{i}", value.sort.shape) for i, value in enumerate(values)]
        statement, *facts = argument(*symbols)
        general = Sequent(tuple(facts), statement)
        own = {symbol.name: value for symbol, value in zip(symbols, values, strict=True)}
        return self.instance(general, {name: own[name] for name in own.keys() & general.names})

    def has(self, *operations: str) -> bool:
        """Whether a hypothesis concludes with one of these."""
        return not _stated(self.goal.given).keys().isdisjoint(operations)

    def patterns(self, operations: Iterable[str], *terms: Term) -> Iterator[tuple[Term, Clause, Binding]]:
        """Each hypothesis that concludes with one of the operations, with values that the terms suggest."""
        for fact, clause in (item for op in operations for item in _stated(self.goal.given).get(op, ())):
            yield from ((fact, clause, binding) for binding in _bindings(clause, terms))

    def at(self, fact: Term, clause: Clause, binding: Binding) -> Term:
        """Prove that instance."""
        values = (binding[variable.name] for variable in clause.variables)
        return self._noted(self.restated(filled(clause.conclusion, binding), fact, *values))

    def instances(self, operations: Iterable[str], *terms: Term) -> Iterator[tuple[Term, Callable[[], Term]]]:
        """Those of `patterns` that have all their values, each with the step that would prove it."""
        for fact, clause, binding in self.patterns(operations, *terms):
            if len(binding) == len(clause.variables):
                with suppress(*FAILURES):
                    yield filled(clause.conclusion, binding), lambda own=(fact, clause, binding): self.at(*own)

    def remembered(self, key: object, find: Callable[[], T | None]) -> T | None:
        """Once for each round and each set of hypotheses. While it is being found, it is None."""
        memory, whole = self.reasoner.notes, (key, self.goal.given)
        found, effort = memory.get(whole, (None, -1))
        if found is None and effort < self.reasoner.effort:
            memory[whole] = None, self.reasoner.effort
            found = first_of(find)
            memory[whole] = found, self.reasoner.effort if self.reasoner.prover.work > 0 else -1
        return found
