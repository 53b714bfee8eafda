"""Showing that an integral or a series of unknowns converges, and that a supremum over a ball is finite."""

from collections.abc import Iterator

from .....theory.terms.definitions import length
from .....theory.terms.propositions import compare, conjuncts
from .....theory.terms.renaming import canonical, with_variable
from .....theory.terms.term import ONE, OO, Term, add, all_subterms, call, is_infinite, mul
from ....kernel.goal import Sequent, require
from ....kernel.rules.sequent_logic import have
from ....kernel.rules.sequent_measures import finite_as_written, only_piece, partial_sums
from ....kernel.rules.sequent_totals import dominate
from ....kernel.sequents.domain_conditions import evident, is_evident, pieces
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import ABOUT_TERMS, is_concrete, is_linear_total, may_diverge
from ....kernel.theorem import Theorem
from ..instantiation import hypothesis_instances, meaning_of
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..used_lemmas import UsedLemma
from .inside import measure_of
from .termwise import turned


def is_about_convergence(goal: Sequent) -> bool:
    return goal.target.op == "finite" and goal.target.args[0].op in ("Integral", "Sum")


def _known(goal: Sequent) -> Iterator[Term]:
    finite = (fact.args[0] for fact in evident(goal.given) if fact.op == "finite")
    return (total for total in sorted(finite, key=str) if total.op == goal.target.args[0].op)


def _at_its_variables(pool: Pool) -> Iterator[Fact]:
    """A fact on the totals at each value, for a target in which no term shows that value."""
    symbols = sorted(pool.goal.target.symbols, key=str)
    for fact in pool.stating("forall"):
        body, variable, _ = fact.statement.args
        if body.op == "<" and is_infinite(body.args[1]):
            yield from (own for x in symbols if x.sort == variable.sort for own in pool.drawn_from(fact, (x,)))


def has_stated_totals(goal: Sequent) -> bool:
    """The target is that a total of totals is defined, and a quantified relation may have it."""
    total = goal.target.args[0] if goal.target.op == "defined" else ONE
    is_nested = may_diverge(total) and total.op != "mean" and any(map(may_diverge, all_subterms(total.args[0])))
    return is_nested and any(fact.op == "forall" and fact.args[0].op not in ABOUT_TERMS for fact in goal.given)


def by_what_is_stated(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A hypothesis or an author's lemma speaks of the total at these values, which shows that it converges."""
    pool, wanted = Pool(goal, reasoner), canonical(goal.target)
    lemmas = [source for source in reasoner.sources if isinstance(source, UsedLemma)]
    for sources in filter(None, ([hypothesis_instances], lemmas, [_at_its_variables])):
        pool.grow(sources)
        for fact in pool.facts:
            if wanted in evident((fact.statement,)) and fact.theorem:
                return reasoner.by(goal, have, fact, then=reasoner.prove, fact=fact.statement)
            piece = only_piece(fact.statement.args[0]) if fact.statement.op == "finite" else None
            if piece and canonical(piece) is wanted and fact.theorem:
                return reasoner.by(goal, finite_as_written, fact, total=fact.statement.args[0])
    return None


def by_a_longer_range(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    pool = Pool(goal, reasoner)
    part = pool.form.term(goal.target.args[0])
    require(part.op == goal.target.args[0].op, "the total is not a single piece")
    wholes = [whole for whole in map(pool.form.term, _known(goal)) if whole.args[:2] == part.args[:2]]
    (lower, upper), before = part.args[2:], ONE if part.op == "Sum" else 0
    # A range that shares no end with the known one takes two cuts.
    for whole in sorted(wholes, key=lambda whole: lower is not whole.args[2] and upper is not whole.args[3]):
        if is_infinite(lower if upper is whole.args[3] else upper):
            continue
        cut = lower - before if upper is whole.args[3] else upper
        for every in meaning_of(whole, "split", pool):
            for fact in pool.drawn_from(every, (cut,)):
                if fact.theorem:
                    return reasoner.by(goal, have, fact, then=reasoner.prove, fact=fact.statement)
    return None


def by_known_bodies(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Such as abs(f) <= 1 + f^2, and abs(f*g) <= f^2 + g^2."""
    total = goal.target.args[0]
    variable, is_bounded = total.args[1], not any(map(is_infinite, total.args[2:]))
    alike = (own for own in _known(goal) if measure_of(own) is measure_of(total))
    bodies = [with_variable(own, variable).args[0] for own in alike]
    # Another total in a body could only cancel against the same.
    inner = set(filter(is_linear_total, all_subterms(canonical(total.args[0]))))
    sizes = [length(body) for body in bodies if inner == set(filter(is_linear_total, all_subterms(canonical(body))))]
    if not sizes:
        return None
    bound = call("sequence" if total.op == "Sum" else "function", add(*sizes, int(is_bounded)), variable)
    return reasoner.each(goal, dominate, bound=bound)


def bounds_a_series(goal: Sequent) -> bool:
    target = goal.target
    series = target.args[target.op == ">="] if target.op in ("<=", ">=") else None
    return series is not None and series.op == "Sum" and series.args[3] is OO and not is_concrete(series)


def has_bounded_partial_sums(goal: Sequent) -> bool:
    """A hypothesis bounds sums of every length."""
    bounds = (fact for fact in goal.given if fact.op == "forall" and fact.args[0].op in ("<=", ">="))
    return bounds_a_series(goal) and any(
        side.op == "Sum" and side.args[3] is fact.args[1] for fact in bounds for side in fact.args[0].args
    )


def by_partial_sums(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    series, bound = goal.target.args[:: 1 if goal.target.op == "<=" else -1]
    statement = compare(series, "<=", bound)
    is_known = all(is_evident(piece, evident(goal.given)) for piece in pieces(series))
    with reasoner.at(reasoner.depth + 1):
        theorem = reasoner.by(goal.showing(statement), partial_sums, then=reasoner.prove, is_signed=not is_known)
    return theorem and turned(theorem, goal, reasoner)


def radius_of(binder: Term) -> Term | None:
    """Of the ball or sphere over which its variable runs."""
    size = length(binder.args[1]) if binder.args[1].sort.is_linear else None
    bounds = (part for part in conjuncts(binder.args[2]) if part.op in ("<=", "<", "=="))
    return next((part.args[1] for part in bounds if part.args[0] is size), None)


def is_about_a_ball(goal: Sequent) -> bool:
    target = goal.target
    return target.op == "finite" and target.args[0].op in ("Sup", "Inf") and radius_of(target.args[0]) is not None


def _size(term: Term, variable: Term, radius: Term) -> Term:
    """A bound on a polynomial in the variable, from those on its factors."""
    if variable.name not in term.free:
        return call("operator_norm", term) if term.sort.kind == "matrix" else length(term)
    if term is variable:
        return radius
    if term.op == "pow" and term.args[1].value and term.args[1].value > 0:
        return _size(term.args[0], variable, radius) ** term.args[1]
    require(term.op in ("add", "max", "min", "mul", "div", "dot", "neg", "abs", "norm"), "this is no polynomial")
    sizes = [_size(arg, variable, radius) for arg in term.args]
    if term.op == "div" and variable.name not in term.args[1].free:
        return sizes[0] / sizes[1]
    require(term.op != "div", "this is no polynomial")
    return add(*sizes) if term.op in ("add", "max", "min") else mul(*sizes)


def by_the_radius(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    node = linear_form().opened(goal.target.args[0])
    size = _size(linear_form().term(node.args[0]), node.args[1], radius_of(node) or ONE)
    with reasoner.at(reasoner.depth + 1, is_aside=False):
        return reasoner.each(goal, dominate, bound=size if node.op == "Sup" else -size)
