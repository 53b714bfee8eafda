"""One range of summation, or the probability space, seen from a single index or outcome."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import count

from .....theory.terms.definitions import definition
from .....theory.terms.propositions import FALSE, as_relation, compare, conjuncts
from .....theory.terms.renaming import with_variable
from .....theory.terms.sort import IllFormedError
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import ONE, ZERO, Term, all_subterms, call, scope_of, sym
from ....kernel.goal import Goal, RejectedError, Sequent
from ....kernel.rules.sequent_totals import aggregate, pointwise_statement
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import is_concrete, is_finite_sum, is_linear_total
from ....kernel.theorem import Theorem
from ...toolkit.samples import is_plausible
from ..lowering import Lowering, atoms_of
from ..pool import Pool
from ..reasoner import Fact

_INDEX, STEP = "i_0", "n_0_"  # How the search names an index, and the variable of an induction.
_GENERATIONS = _LEAST_DEPTH = 2
_FACTS_FOR_SAMPLING = 16
TOTALS = ("Sum", "SumOver", "mean", "Integral")


def is_inside(goal: Sequent) -> int:
    """At how many indices."""
    return sum(name.startswith(_INDEX) for name in goal.names)


def is_in_induction(goal: Sequent) -> bool:
    return any(name.startswith(STEP) for name in goal.names)


def measure_of(total: Term) -> Term:
    """The total of 1 over the same range, which is one term for all totals that can be added up termwise."""
    form = linear_form()
    if not scope_of(total):
        return Term(total.op, (ONE, *map(form.term, total.args[1:])))
    node = with_variable(Term(total.op, (ONE, *total.args[1:])), sym("?", total.args[1].sort))
    return Term(node.op, (*node.args[:2], *(form.term(end) if scope_of(node) == 2 else end for end in node.args[2:])))


def totals_among(terms: Iterable[Term]) -> list[Term]:
    """With those that variances and probabilities stand for."""
    found: list[Term] = []
    for term in terms:
        meaning = definition(term) if term.op in ("Var", "Cov", "probability") else term
        found += [meaning] if meaning and is_linear_total(meaning) else []
    return list(dict.fromkeys(found))


class Inside:
    def __init__(self, outer: Pool, totals: list[Term]) -> None:
        """The totals have one measure."""
        self.outer, self.reasoner, self.form = outer, outer.reasoner, outer.form
        first, goal = totals[0], outer.goal
        if scope_of(first):
            # The same name each time, so that what was proved at one index is remembered.
            names = (f"{_INDEX}{number}_" for number in count())
            name = next(name for name in names if name not in goal.names)
            self.variable: Term | None = sym(name, self.form.opened(first).args[1].sort)
        else:
            self.variable = None
        self._node = self._opened(first)
        self.bodies = {total: self._opened(total).args[0] for total in totals}
        self.goal = self._inner_goal(compare(self.total(ONE), ">=", ZERO))
        self._signs: dict[tuple[Term, str], Theorem | None] = {}

    def _opened(self, total: Term) -> Term:
        return with_variable(total, self.variable) if self.variable else total

    def _inner_goal(self, statement: Term) -> Sequent:
        goal = self.outer.goal
        if not self.variable:
            return Sequent(tuple(fact for fact in goal.given if not fact.sort.random), FALSE)
        condition = pointwise_statement(statement).args[2]
        return goal.assuming(*conjuncts(condition)).showing(FALSE)

    def total(self, body: Term) -> Term:
        return Term(self._node.op, (body, *self._node.args[1:]))

    def varies(self, term: Term) -> bool:
        return self.variable.name in term.free if self.variable else term.sort.random

    @cached_property
    def atoms(self) -> frozenset[Term]:
        """Of the known totals, in normal form."""
        forms = map(self.form, self.bodies)
        return frozenset(node for form in forms for m, w in form for atom, _ in (*m, *w) for node in all_subterms(atom))

    def new_totals(self, body: Term) -> list[Term]:
        """Those in the total of the body that are not known."""
        parts = (piece for _, piece in self.form.expansion(self.total(body)))
        return [piece for piece in parts if piece.args[0] is not ONE and not self._is_known(piece)]

    def _is_known(self, piece: Term) -> bool:
        return piece in self.atoms or (is_finite_sum(piece) and self.form.term(piece) in self.atoms)

    @cached_property
    def pool(self) -> Pool:
        """The facts about the bodies, at one index or outcome."""
        with self.reasoner.at(max(self.reasoner.depth - 1, 1), is_aside=True):
            pool = Pool(self.goal, self.reasoner, self.bodies.values())
            for _ in range(_GENERATIONS):
                pool.grow()
        return pool

    @cached_property
    def lowering(self) -> Lowering:
        return Lowering(self.pool)

    def scalar_goal(self, statement: Term, *extra: Fact) -> Goal:
        """For sampling. It holds the facts that bear on the statement, and perhaps more atoms than were true of it."""
        lowering, scalar = self.lowering, self.lowering.scalar
        target, atoms = scalar.relation(statement), set(atoms_of(lowering.gap(statement)))
        facts = [(fact, set(atoms_of(gap))) for fact, gap in lowering.gaps.items()]
        atoms = atoms.union(*(own for _, own in facts if own & atoms and len(own) <= 3))
        chosen = [fact for fact, own in facts if own <= atoms and not fact.has_failed][:_FACTS_FOR_SAMPLING]
        given = [scalar.relation(fact.statement) for fact in (*chosen, *extra)]
        names = target.free.union(*(fact.free for fact in given))
        given += (sign for sign in scalar.signs(self.goal.sizes) if sign.free <= names)
        return Goal(tuple(dict.fromkeys(given)), target, frozenset(scalar.integers) & names)

    def seems(self, statement: Term, *extra: Fact) -> bool:
        with suppress(RejectedError, IllFormedError):
            self.reasoner.prover.spend(2)
            return is_plausible(self.scalar_goal(statement, *extra))
        return False

    def sign(self, body: Term, op: str = ">=") -> Theorem | None:
        """A proof of the body's sign, if it is quick."""
        if (body, op) not in self._signs:
            statement = compare(body, op, ZERO)
            may_vanish = op == ">" and any(map(_may_vanish, body.args if body.op == "mul" else (body,)))
            is_likely = not may_vanish and self.seems(statement)
            self._signs[body, op] = self.reasoner.aside(self.goal.showing(statement), 1) if is_likely else None
        return self._signs[body, op]

    def lifted(self, body: Term, op: str = ">=", prove: Callable[[Sequent], Theorem | None] | None = None) -> Fact:
        """That the total has the sign of its body. By default the search is asked to show that sign."""
        reasoner, depth = self.reasoner, max(self.reasoner.depth, 0 if is_inside(self.outer.goal) else _LEAST_DEPTH)
        statement = compare(self.total(body), op, zero_of(body.sort))

        def by_aggregation() -> Theorem | None:
            with reasoner.at(depth):
                goal = self._inner_goal(statement).showing(compare(body, op, zero_of(body.sort)))
                pointwise = prove(goal) if prove else reasoner.aside(goal)
                if not pointwise:
                    return None
                reasoner.remember(pointwise)
                return reasoner.by(self.outer.goal.showing(statement), aggregate)

        return Fact(statement, by_aggregation)


def _may_vanish(factor: Term) -> bool:
    """At a point that no sample would hit."""
    return factor.op in ("abs", "dot", "norm", "indicator") or (factor.op == "pow" and factor.args[1].value == 2)


def insides(pool: Pool, terms: Iterable[Term]) -> list[Inside]:
    """For each measure among the terms, with all of the pool's totals over it."""
    by_measure: dict[Term, list[Term]] = {}
    for total in totals_among(pool.of(*TOTALS, "Var", "Cov", "probability")):
        # What an earlier generation added up is known by its pieces.
        if not pool.terms.get(total) or (pool.form.term(total) is total and not is_concrete(total)):
            by_measure.setdefault(measure_of(total), []).append(total)
    found = []
    for measure in dict.fromkeys(map(measure_of, totals_among(terms))):
        key = Inside, measure, len(by_measure.get(measure, ()))
        with suppress(RejectedError, IllFormedError, KeyError):
            if key not in pool.notes:
                pool.notes[key] = Inside(pool, by_measure[measure])
            found.append(pool.notes[key])
    return found


def gap_of(relation: Term) -> Term:
    return as_relation(relation).gap


def mean_of(inside: Inside, body: Term, weight: Term) -> Term:
    mass = inside.total(weight)
    return inside.total(body) if inside.form.term(mass) is ONE else call("div", inside.total(body), mass)


def real_bodies(inside: Inside) -> list[Term]:
    """Those of the totals in normal form."""
    return [body for total, body in inside.bodies.items() if not body.sort.size and total in inside.atoms]
