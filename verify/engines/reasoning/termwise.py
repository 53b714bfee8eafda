"""Inequalities between sums, expectations and integrals, from one between their bodies; and bounds on extrema."""

from collections.abc import Iterator

from ....theory.terms.propositions import as_relation, compare
from ....theory.terms.renaming import canonical, with_variable
from ....theory.terms.sort import REAL
from ....theory.terms.sorted_operations import zero_of
from ....theory.terms.term import ONE, Term, add, fresh_name, scope_of, sym
from ...kernel.goal import Sequent
from ...kernel.rules.sequent_logic import eliminate_fact
from ...kernel.rules.sequent_totals import aggregate, is_real_relation, pointwise_statement
from ...kernel.sequents.combination import monomial_term, summands, term_of
from ...kernel.sequents.consequences import consequences
from ...kernel.sequents.linear_form import linear_form
from ...kernel.sequents.totals import EXTREMA, is_linear_total
from ...kernel.theorem import Theorem
from .closing import by_evidence, by_scalars, by_weights, closed
from .instantiation import meaning_of
from .pool import Pool
from .reasoner import Fact, Reasoner


def measure_of(total: Term) -> Term:
    """The total of 1 over the same range, which is the same term for all totals that can be added up termwise."""
    return canonical(Term(total.op, (ONE, *total.args[1:])))


def totals_in(atom: Term) -> Term | None:
    """A real atom as one total: itself, or an inner product with a total of vectors, taken inside."""
    if is_linear_total(atom):
        return atom
    for i, vector in enumerate(atom.args if atom.op == "dot" else ()):
        other = atom.args[1 - i]
        if is_linear_total(vector) and not (vector.op == "mean" and other.sort.random):
            node = linear_form().opened(vector, other.free)
            return Term(node.op, (Term("dot", (node.args[0], other)), *node.args[1:]))
    return None


def as_one_total(gap: Term, measure: Term, names: frozenset[str]) -> Term | None:
    """The gap as a single total, with what is constant spread evenly over the range."""
    form, bodies, rest = linear_form(), [], {}
    variable = sym(fresh_name("i", names | gap.free), measure.args[1].sort) if scope_of(measure) else None
    node = with_variable(measure, variable) if variable else measure
    for monomial, _, value in summands(form(gap)):
        own = [
            (atom, total)
            for atom, n in monomial
            if n == 1 and (total := totals_in(atom)) and measure_of(total) is measure
        ]
        others = monomial - {(atom, 1) for atom, _ in own[:1]}
        if len(own) == 1 and (variable or not monomial_term(others).sort.random):
            total = with_variable(own[0][1], variable) if variable else own[0][1]
            bodies.append(monomial_term(others, value, total.args[0]))
        else:
            rest[monomial, ()] = value
    if rest:
        count = node.args[3] - node.args[2] + 1 if node.op == "Sum" else form.term(node)
        bodies.append(term_of(rest, REAL) / count if count is not ONE else term_of(rest, REAL))
    return Term(node.op, (add(*bodies), *node.args[1:])) if len(bodies) > bool(rest) else None


def aggregated(goal: Sequent, reasoner: Reasoner, total: Term, op: str = ">=") -> Fact | None:
    """That the total has the sign of its body, if the search can show that."""
    statement = compare(total, op, zero_of(total.sort))
    pointwise = reasoner.prove(goal.showing(pointwise_statement(statement)))
    return pointwise and reasoner.fact(goal, statement, aggregate, pointwise)


def with_facts(goal: Sequent, reasoner: Reasoner, *facts: Fact) -> Theorem | None:
    """Close the goal from its hypotheses and these facts, with no more search."""
    pool = Pool(goal, reasoner)
    for fact in facts:
        pool.add(fact)
    return closed(pool, [by_evidence, by_weights, by_scalars])


def by_termwise(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    if goal.target.op == "!=" or not is_real_relation(goal.target):
        return None
    gap = as_relation(goal.target).gap
    totals = (totals_in(atom) for monomial, _ in linear_form()(gap) for atom, _ in monomial)
    op = {"<=": ">=", "<": ">"}.get(goal.target.op, goal.target.op)
    for measure in dict.fromkeys(measure_of(total) for total in totals if total):
        total = as_one_total(gap, measure, goal.names)
        if total and (fact := aggregated(goal, reasoner, total, op)) and (theorem := with_facts(goal, reasoner, fact)):
            return theorem
    return None


def _bounded_extrema(goal: Sequent) -> Iterator[tuple[Term, Term]]:
    """Each supremum that the target bounds from above, or infimum from below, with that bound."""
    form = linear_form()
    gap = form(as_relation(goal.target).gap)
    for monomial, _, value in summands(gap):
        for atom, n in monomial:
            if atom.op in EXTREMA and n == 1 and (value < 0) == (atom.op in ("Sup", "MaxOver")):
                rest = term_of({key: own for key, own in gap.items() if key != (monomial, ())}, REAL)
                yield atom, form.term(rest / monomial_term(monomial - {(atom, 1)}, -value))


def by_least_bound(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    if goal.target.op not in ("<=", ">=") or not is_real_relation(goal.target):
        return None
    for extremum, bound in _bounded_extrema(goal):
        pool = Pool(goal, reasoner)
        for least in meaning_of(extremum, "least", pool):
            for statement, (*_, every) in consequences(least.statement, (bound,)):
                if statement.op != "implies" and (proof := reasoner.prove(goal.showing(every))):
                    fact = pool.derived(statement, eliminate_fact, least, proof, fact=least.statement, values=(bound,))
                    if theorem := with_facts(goal, reasoner, fact):
                        return theorem
    return None
