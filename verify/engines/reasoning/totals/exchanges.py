"""Taking two totals in the other order: to meet another term, to show that one is finite, or to use a symmetry."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from .....theory.terms.definitions import fresh_symbols, length
from .....theory.terms.propositions import compare, conjuncts
from .....theory.terms.renaming import with_variable
from .....theory.terms.sort import IllFormedError
from .....theory.terms.term import ONE, ZERO, Term, add, all_subterms, is_infinite, mul, replace, scope_of
from ....kernel.goal import RejectedError, Sequent
from ....kernel.rules.sequent_logic import have, introduce
from ....kernel.rules.sequent_measures import exchange_totals, sign_throughout
from ....kernel.rules.sequent_totals import aggregate, is_real_relation
from ....kernel.sequents.combination import monomial_term, summands
from ....kernel.sequents.domain_conditions import evident, is_evident, pieces
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import head, is_concrete, is_finite_sum, is_linear_total
from ....kernel.theorem import Theorem
from ..instantiation import clauses
from ..lowering import atoms_of
from ..matching import matches
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from .inside import TOTALS, gap_of, measure_of
from .termwise import by_an_equal_total, turned, with_facts

_DEPTH_FOR_CONDITIONS = 4
_MOST_EXCHANGES = 3


def _around(total: Term, body: Term) -> Term:
    return Term(total.op, (body, *total.args[1:]))


def _square_roots(factor: Term) -> tuple[Term, ...]:
    """The two equal factors of a finite sum's square; or else the factor itself."""
    is_square = factor.op == "pow" and factor.args[1].value == 2 and is_finite_sum(factor.args[0])
    return (factor.args[0], factor.args[0]) if is_square else (factor,)


def nestings(total: Term) -> Iterator[Term]:
    """A total in normal form, as one of totals: with the other factors of its body inside each that is among them."""
    outer = linear_form().opened(total)
    powers = outer.args[0].args if outer.args[0].op == "mul" else outer.args[:1]
    factors = [part for power in powers for part in _square_roots(power)]
    for factor in dict.fromkeys(factors):
        i = factors.index(factor)
        is_plain = is_linear_total(factor) and not (factor.op == "mean" and (factor.args[1:] or total.op == "mean"))
        if is_plain and not is_concrete(total):
            inner = linear_form().opened(factor, outer.args[0].free | total.free)
            yield _around(outer, _around(inner, mul(*factors[:i], inner.args[0], *factors[i + 1 :])))


def exchanged(nested: Term) -> Term | None:
    """Over a rectangle, or over a triangle: one limit of the inner total is the outer variable plus a constant."""
    inner, form = nested.args[0], linear_form()
    x = nested.args[1] if scope_of(nested) else None
    if x is None or all(x.name not in part.free for part in inner.args[2:]):
        return _around(inner, _around(nested, inner.args[0]))
    if nested.op != inner.op or scope_of(nested) != 2:
        return None
    (body, y, c, d), (a, b) = inner.args, nested.args[2:]
    is_upper = x.name in d.free
    shift = form.term((d if is_upper else c) - x)
    if x.name in shift.free | (c if is_upper else d).free:
        return None
    first_y, last_y = (end if is_infinite(end) else form.term(end + shift) for end in (a, b))
    own, other = ((form.term(y - shift), b), (c, last_y)) if is_upper else ((a, form.term(y - shift)), (first_y, d))
    return Term(inner.op, (Term(nested.op, (body, x, *own)), y, *other))


def _may_have_a_sign(term: Term, goal: Sequent) -> bool:
    """Not if it has an odd power of an unknown that no hypothesis compares with anything."""
    if term.sort.size:
        return False
    stated = (clause.conclusion for fact in goal.given for clause in clauses(fact))
    compared = {head(side) for fact in stated if is_real_relation(fact) for side in fact.args}

    def is_open(part: Term) -> bool:
        if is_linear_total(part) or part.op == "mul":
            return any(map(is_open, part.args if part.op == "mul" else part.args[:1]))
        return part.op in ("apply", "index") and head(part) not in compared

    return not is_open(term)


def _by_fubini(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """From what is known of the left side of the equation."""
    outer = goal.target.args[0]
    is_finite = is_finite_sum(outer) and is_finite_sum(outer.args[0])
    if not is_finite and _may_have_a_sign(outer, goal) and reasoner.aside(goal.showing(sign_throughout(outer)), 1):
        return reasoner.by(goal, exchange_totals, is_signed=True)
    return reasoner.by(goal, exchange_totals)


def exchange(goal: Sequent, reasoner: Reasoner, nested: Term, swapped: Term) -> Fact:
    """That the two are equal. Either may be the one that is known to converge."""
    statement = compare(nested, "==", swapped)

    def prove() -> Theorem | None:
        with reasoner.at(_DEPTH_FOR_CONDITIONS):
            sides = sorted(((nested, swapped), (swapped, nested)), key=lambda pair: not _is_granted(goal, pair[0]))
            sides.sort(key=lambda pair: not _is_granted(goal, _in_size(pair[0])))
            for equation in (compare(lhs, "==", rhs) for lhs, rhs in sides):
                if theorem := reasoner.recall(goal.showing(equation)) or _by_fubini(goal.showing(equation), reasoner):
                    return turned(theorem, goal.showing(statement), reasoner)
        return None

    return Fact(statement, prove)


def _in_size(nested: Term) -> Term:
    return _around(nested, _around(nested.args[0], length(nested.args[0].args[0])))


def _is_granted(goal: Sequent, total: Term) -> bool:
    return is_finite_sum(total) or all(is_evident(piece, evident(goal.given)) for piece in pieces(total))


def _orders(total: Term) -> Iterator[tuple[Term, Term]]:
    for nested in nestings(total) if is_linear_total(total) else ():
        with suppress(RejectedError, IllFormedError):
            if swapped := exchanged(nested):
                yield nested, swapped


def other_orders(pool: Pool) -> Iterator[Fact]:
    """A source: each exchange that leads to terms of the pool."""
    form = pool.form
    totals = [total for total in pool.of(*TOTALS) if form.term(total) is total]
    for total in totals if len(totals) > 1 else ():
        for nested, swapped in _orders(total):
            others = [atom for atom in atoms_of(form.term(swapped)) if is_linear_total(atom)]
            is_useful = others and total not in others and all(other in pool.terms for other in others)
            if is_useful and (other_orders, nested) not in pool.notes:
                pool.notes[other_orders, nested] = True
                yield exchange(pool.goal, pool.reasoner, nested, swapped)


def _totals_of(goal: Sequent) -> list[Term]:
    return [atom for atom in atoms_of(linear_form().term(gap_of(goal.target))) if is_linear_total(atom)]


def has_nested_totals(goal: Sequent) -> bool:
    if not is_real_relation(goal.target) and goal.target.op != "finite":
        return False
    totals = (node for node in all_subterms(goal.target) if node.op in TOTALS)
    return any(part.op in TOTALS for total in totals for part in all_subterms(total.args[0]))


def _is_promising(goal: Sequent, swapped: Term) -> bool:
    """The new inner total can be worked out, or a hypothesis speaks of it. For convergence: it is known."""
    if goal.target.op == "finite":
        return _is_granted(goal, swapped)
    form, inner, variable = linear_form(), swapped.args[0], swapped.args[1] if scope_of(swapped) else None
    totals = [atom for atom in atoms_of(form.term(inner)) if is_linear_total(atom)]
    stated = (clause for fact in goal.given for clause in clauses(fact) if is_real_relation(clause.conclusion))
    patterns = [side for clause in stated for side in clause.conclusion.args if is_linear_total(side)]
    moving = (total for total in totals if variable is None or variable.name in total.free)
    return all(any(matches(pattern, total, {}) for pattern in patterns) for total in moving)


def by_exchange(goal: Sequent, reasoner: Reasoner, is_choosy: bool = False) -> Theorem | None:
    """Go on with one of the target's totals in the other order."""
    is_finiteness = goal.target.op == "finite"
    totals = [linear_form().term(goal.target.args[0])] if is_finiteness else _totals_of(goal)
    orders = ((total, *order) for total in totals for order in _orders(total))
    chosen = (order for order in orders if _is_promising(goal, order[2]) == is_choosy)
    for total, nested, swapped in islice(chosen, _MOST_EXCHANGES):
        if is_finiteness:
            equation = compare(swapped, "==", nested)
            with reasoner.at(_DEPTH_FOR_CONDITIONS):
                shown = _by_fubini(goal.showing(equation), reasoner)
            theorem = shown and reasoner.by(goal, have, shown, then=reasoner.prove, fact=equation)
        else:
            theorem = by_an_equal_total(goal, reasoner, total, exchange(goal, reasoner, nested, swapped))
        if theorem:
            return theorem
    return None


def _is_square(nested: Term) -> bool:
    return measure_of(nested) is measure_of(nested.args[0])


def _double_body(gap: Term, like: Term, x: Term, y: Term) -> Term | None:
    """A body whose total over both variables is the gap, each term of which has at most two totals like this one."""
    form, bodies = linear_form(), []
    count = form.term(_around(like, ONE))
    count = next((arg for arg in count.args if arg is not ZERO), count) if count.op == "max" else count
    for monomial, _, value in summands(form(gap)):
        own = {(a, n) for a, n in monomial if a.op == like.op and measure_of(a) is measure_of(like) and n in (1, 2)}
        totals = [atom for atom, n in sorted(own, key=str) for _ in range(int(n))]
        nested = next(filter(_is_square, nestings(totals[0])), None) if len(totals) == 1 else None
        if nested:
            parts = [with_variable(with_variable(nested, x).args[0], y).args[0]]
        elif len(totals) <= 2:
            parts = [with_variable(total, index).args[0] for total, index in zip(totals, (x, y), strict=False)]
            parts += [1 / count for _ in range(2 - len(totals))]
        else:
            return None
        bodies.append(monomial_term(monomial - own, value, *parts))
    return add(*bodies)


def _is_double(gap: Term, total: Term) -> bool:
    """Whether it holds two totals over one range, inside one another or in a product."""
    alike = (
        sum(n for atom, n in monomial if atom.op == total.op and measure_of(atom) is measure_of(total))
        for monomial, _ in linear_form()(gap)
    )
    return any(map(_is_square, nestings(total))) or 2 in alike


def by_symmetry(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A total over a square is half that of its body plus its body's mirror image."""
    form, op = linear_form(), {"<=": ">=", "<": ">"}.get(goal.target.op, goal.target.op)
    gap, totals = form.term(gap_of(goal.target)), _totals_of(goal)
    like = next((total for total in totals if scope_of(total) and _is_double(gap, total)), None)
    if like is None or op == "!=" or reasoner.is_aside:
        return None
    x, y = fresh_symbols("i j", like.args[1].sort, *goal.given, *all_subterms(goal.target, gap))
    if (body := _double_body(gap, like, x, y)) is None:
        return None
    both = _around(with_variable(like, x), _around(with_variable(like, y), body + replace(body, {x: y, y: x})))

    def termwise(now: Sequent, layers: int) -> Theorem | None:
        if not layers:
            return reasoner.prove(now)
        step = aggregate(now)
        (pointwise,) = (part for part in step.subgoals[:1] if isinstance(part, Sequent))
        inner = pointwise.assuming(*conjuncts(pointwise.target.args[2])).showing(pointwise.target.args[0])
        proof = termwise(inner, layers - 1)
        return proof and reasoner.finish(step, reasoner.by(pointwise, introduce, proof, value=pointwise.target.args[1]))

    statement = compare(both, op, ZERO)
    signed = Fact(statement, lambda: termwise(goal.showing(statement), 2))
    squares = (nested for total in totals for nested in nestings(total) if _is_square(nested))
    exchanges = [exchange(goal, reasoner, nested, swapped) for nested in squares if (swapped := exchanged(nested))]
    return with_facts(goal, reasoner, signed, *exchanges) if signed.theorem else None
