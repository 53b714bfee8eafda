"""Changes of variable that are not linear, on any range: to meet another integral, or to show that one is finite."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from .....theory.terms.definitions import fresh_symbols
from .....theory.terms.propositions import compare, for_all
from .....theory.terms.renaming import with_variable
from .....theory.terms.sort import REAL, IllFormedError
from .....theory.terms.term import ZERO, Term, all_subterms, call, replace, scope_of, sym
from ....kernel.goal import RejectedError, Sequent
from ....kernel.normal.context import context_for
from ....kernel.rules.gradients import slope_of
from ....kernel.rules.sequent_logic import have
from ....kernel.rules.sequent_measures import substitute_variable
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.domain_conditions import evident, strictly_between
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import head, is_concrete
from ....kernel.theorem import Theorem
from ...toolkit.prover import first
from ...toolkit.roots import roots
from ..lowering import atoms_of
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from .inside import gap_of
from .termwise import by_an_equal_total

_DEPTH_FOR_CONDITIONS = 4
_MOST_SUBSTITUTIONS = 3


def _place(application: Term) -> tuple[Term, int]:
    """The function, and which of its arguments this is."""
    before = application.args[0]
    return head(before), _place(before)[1] + 1 if before.op == "apply" else 0


def _formulas(plain: Term, other: Term, given: tuple[Term, ...], t: Term) -> list[Term]:
    """What the other integral, or a hypothesis, puts where the plain one has its variable: as formulas in t."""
    nodes = all_subterms(plain.args[0])
    places = {_place(node) for node in nodes if node.op == "apply" and node.args[1] is plain.args[1]}
    quantified = (node for node in all_subterms(*given) if node.op == "forall" and node.args[0].op != "finite")
    found = []
    for binder in (other, *quantified):
        variable = binder.args[1]
        bound = {node.args[1].name for node in all_subterms(other, *given) if scope_of(node)} - {variable.name}
        for node in all_subterms(binder.args[0]):
            if node.op == "apply" and _place(node) in places and variable.sort == REAL:
                formula = node.args[1]
                is_fit = formula.args and variable.name in formula.free and formula.sort == REAL
                found += [replace(formula, {variable: t})] if is_fit and formula.free.isdisjoint(bound) else []
    return list(dict.fromkeys(found))


def _inverses(formula: Term, t: Term, x: Term) -> list[Term]:
    symbols = {sym(symbol.name): symbol for symbol in formula.symbols}
    plain = replace(formula, {symbol: name for name, symbol in symbols.items()})
    return [replace(root, symbols) for root in roots(plain - x, t.name, context_for(()))] if plain.is_scalar else []


def _changes(goal: Sequent, reasoner: Reasoner, plain: Term, other: Term) -> Iterator[Fact]:
    """Equations that give the plain integral the other's range."""
    form = linear_form()
    x, t = fresh_symbols("x t", REAL, *all_subterms(goal.target, plain, other, *goal.given))
    inside = strictly_between(t, *other.args[2:])

    def holds(statement: Term) -> bool:
        with reasoner.at(1):
            return reasoner.aside(goal.showing(for_all(statement, t, inside))) is not None

    for formula in _formulas(plain, other, goal.given, t):
        with suppress(RejectedError, IllFormedError):
            slope, _ = slope_of(formula, t)
            way = next((way for way in (1, -1) if holds(compare(way * slope, ">", ZERO))), None)
            if way and holds(strictly_between(formula, *plain.args[2:])):
                body = form.term(way * slope) * with_variable(plain, x).args[0]
                statement = compare(plain, "==", call("Integral", replace(body, {x: formula}), t, *other.args[2:]))
                inverses = [call("function", root, x) for root in _inverses(formula, t, x)]
                yield _change(goal.showing(statement), reasoner, call("function", formula, t), inverses, way == 1)


def _change(goal: Sequent, reasoner: Reasoner, formula: Term, inverses: list[Term], is_increasing: bool) -> Fact:
    def prove() -> Theorem | None:
        with reasoner.at(_DEPTH_FOR_CONDITIONS):
            return reasoner.recall(goal) or first(
                reasoner.by(goal, substitute_variable, formula=formula, inverse=inverse, is_increasing=is_increasing)
                for inverse in inverses
            )

    return Fact(goal.target, prove)


def _integrals(pool: Pool) -> list[Term]:
    return [total for total in pool.of("Integral") if pool.form.term(total) is total and not is_concrete(total)]


def substituted_integrals(pool: Pool) -> Iterator[Fact]:
    """A source: each change of variable that takes one of the goal's integrals to the range of another."""
    is_due = pool.generation == 1 and not pool.reasoner.is_aside
    totals = [total for total in _integrals(pool) if not pool.terms[total]] if is_due else []
    for plain, other in ((a, b) for a in totals for b in totals if a is not b and a in pool.wanted):
        yield from _changes(pool.goal, pool.reasoner, plain, other)


def has_integrals(goal: Sequent) -> bool:
    is_fit = is_real_relation(goal.target) or goal.target.op == "finite"
    return is_fit and any(node.op == "Integral" and not is_concrete(node) for node in all_subterms(goal.target))


def by_substitution(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Go on with one of the target's integrals over the range of another."""
    form = linear_form()
    if goal.target.op == "finite":
        total = form.term(goal.target.args[0])
        known = sorted((fact.args[0] for fact in evident(goal.given) if fact.op == "finite"), key=str)
        alike = (plain for plain in known if plain.op == total.op == "Integral")
        for fact in (fact for plain in alike for fact in _changes(goal, reasoner, plain, total)):
            if total in atoms_of(form.term(fact.statement.args[1])) and fact.theorem:
                return reasoner.by(goal, have, fact, then=reasoner.prove, fact=fact.statement)
        return None
    totals = _integrals(Pool(goal, reasoner))
    own = [total for total in atoms_of(form.term(gap_of(goal.target))) if total in totals]
    changes = ((a, fact) for a in own for b in totals if a is not b for fact in _changes(goal, reasoner, a, b))
    return first(by_an_equal_total(goal, reasoner, *change) for change in islice(changes, _MOST_SUBSTITUTIONS))
