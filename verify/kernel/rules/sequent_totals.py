"""Rules that bring statements about vectors, sums, expectations and extrema down to simpler ones, and to scalars."""

from collections.abc import Iterator

from ....theory.terms.definitions import inner_product, length
from ....theory.terms.propositions import FALSE, TRUE, compare, for_all, range_of
from ....theory.terms.relation import FALSE as ABSURD
from ....theory.terms.relation import Relation, equal, nonnegative
from ....theory.terms.renaming import canonical
from ....theory.terms.sorted_operations import RELATIONS, zero_of
from ....theory.terms.term import MINUS_OO, OO, ZERO, Term, applied_to, call, is_infinite, scope_of
from ..goal import Goal, Regular, Sequent, Statement, require
from ..parameters import Sorted, Text
from ..sequents.characteristic_facts import facts_about
from ..sequents.combination import by_word
from ..sequents.domain_conditions import defined, evident, needing, pieces, strictly_between, throughout
from ..sequents.linear_form import LinearForm, form_under, linear_form
from ..sequents.scalarisation import Scalariser, guards
from ..sequents.totals import is_concrete, is_finite_sum, is_for_calculus, is_linear_total
from .sequent_logic import sequent_rule


def is_real_relation(statement: Term) -> bool:
    return (
        statement.op in RELATIONS
        and statement.args[0].sort.kind == "real"
        and not any(map(is_infinite, statement.args))
    )


def _algebra(squares: tuple[Term, ...] = (), **_: object) -> str:
    listed = ", ".join(f"{length(square)}^2 >= 0" for square in squares)
    return f"Expand, and use {listed}." if squares else "Expand."


def _constant_parts(binder: Term) -> list[Term]:
    """The largest parts of a binder that hold none of its variables."""
    found, pending = [], [(binder, frozenset[str]())]
    for term, bound in pending:
        if term is not binder and term.free.isdisjoint(bound):
            found += [] if is_infinite(term) else [term]
        else:
            pending += (
                (arg, bound | term.args[1].free if i < scope_of(term) else bound) for i, arg in enumerate(term.args)
            )
    return found


@sequent_rule(_algebra)
def normalise(
    goal: Sequent,
    facts: tuple[Sorted, ...],
    squares: tuple[Sorted, ...] = (),
    solved: tuple[tuple[Sorted, Sorted], ...] = (),
) -> list[Statement]:
    """In normal form, with a variable for each atom, the facts give the target. No square has a negative norm.

    The target is a relation between numbers, an equation between vectors or matrices, `FALSE`, or that an integral or
    series of known functions is defined. A fact that orders matrices serves only to show that they are symmetric.
    Each equation of `solved` is used to remove the atom that is given with it.
    """
    target, facts = goal.target, (*facts, *(equation for equation, _ in solved))
    form = form_under((*goal.given, *facts))
    scalar = Scalariser(form, solved)
    given = [scalar.relation(fact) for fact in facts[: len(facts) - len(solved)] if is_real_relation(fact)]
    given += (nonnegative(scalar(inner_product(square, square))) for square in squares)
    needs = [*map(defined, squares), *(guard for fact, _ in solved for guard in _guards_of_sides(fact, form))]
    targets: list[Relation | Regular]
    if target is FALSE:
        targets = [ABSURD]
    elif target.op == "defined" and is_for_calculus(binder := target.args[0]) and is_concrete(binder):
        targets = [Regular(scalar.within(binder, frozenset()))]
        needs += map(defined, _constant_parts(binder))
    elif is_real_relation(target):
        targets = [scalar.relation(target)]
        needs.append(defined(target))
    else:
        require(target.op == "==" and target.args[0].sort.size, "the target is not one that scalars can settle")
        gap = target.args[0] - target.args[1]
        weights = by_word(form(scalar.substituted(gap))).values()
        targets = [equal(scalar.combination(weight), ZERO) for weight in weights]
        needs += (defined(target), *_guards_of_sides(target, form))
    hypotheses = tuple(dict.fromkeys((*given, *scalar.signs(goal.sizes))))
    goals = [Goal(hypotheses, part, frozenset(scalar.integers)) for part in targets]
    return [*needing(goal, *facts), *needing(goal, *needs, *scalar.guards, facts=facts), *goals]


def _guards_of_sides(equation: Term, form: LinearForm) -> Iterator[Term]:
    gap = equation.args[0] - equation.args[1]
    return guards(gap, gap, form)


def pointwise_statement(target: Term) -> Term:
    """For `total >= 0` and its like: the same of the body, throughout."""
    total, zero = target.args
    require(target.op in (">=", ">", "==") and zero is zero_of(total.sort), "the target must compare a total with 0")
    require(is_linear_total(total), "the target must be about a sum, an expectation or an integral")
    node = linear_form().opened(total)
    pointwise = compare(node.args[0], target.op, zero)
    if node.op != "Integral" or target.op == "==":
        return throughout(node, pointwise)
    require(node.args[2] is not OO and node.args[3] is not MINUS_OO, "the limits are the wrong way round")
    return for_all(pointwise, node.args[1], strictly_between(*node.args[1:]))


@sequent_rule("Sum, average or integrate this term by term.", method="termwise")
def aggregate(goal: Sequent) -> list[Sequent]:
    """A sum, an expectation or an integral over ordered limits keeps the sign of its body."""
    target = goal.target
    require(target.op in RELATIONS, "the target is no relation")
    pointwise, node = pointwise_statement(target), linear_form().opened(target.args[0])
    needs = [defined(target.args[0])]
    if node.op == "Integral" and target.op != "==" and not any(map(is_infinite, node.args[2:])):
        needs.append(compare(node.args[3], target.op, node.args[2]))
    elif node.op in ("Sum", "SumOver") and target.op == ">":
        needs.append(call("exists", TRUE, node.args[1], range_of(node)))
    return needing(goal, pointwise, *needs)


@sequent_rule("It is finite by comparison with {bound}.", method="comparison")
def dominate(goal: Sequent, bound: Sorted) -> list[Sequent]:
    """A total of one term is finite if that of a bound on its size is; a supremum is if a number bounds its body.

    The bound is a function of the binder's variable, unless it is for an expectation or a supremum.
    """
    require(goal.target.op == "finite", "the target is not about being finite")
    total = goal.target.args[0]
    node = linear_form().opened(total, bound.free)
    if node.op in ("Sup", "Inf"):
        return needing(goal, throughout(node, compare(node.args[0], "<=" if node.op == "Sup" else ">=", bound)))
    require(is_linear_total(node) and not is_finite_sum(node), "this is about an expectation, an integral or a series")
    require([*map(canonical, pieces(total))] == [canonical(goal.target)], "the total must be a single piece")
    if node.op == "mean":
        return needing(goal, throughout(node, compare(length(node.args[0]), "<=", bound)), defined(call("mean", bound)))
    larger = applied_to(bound, node.args[1])
    bounded = throughout(node, compare(length(node.args[0]), "<=", larger))
    return needing(goal, bounded, defined(Term(node.op, (larger, *node.args[1:]))))


@sequent_rule("By the meaning of {term}.")
def characterise(goal: Sequent, term: Sorted, name: Text) -> list[Sequent]:
    """The target is one of `facts_about` a sum, a product, an extremum or a term with cases."""
    fact = facts_about(term, evident(goal.given)).get(name)
    require(fact is not None and canonical(fact) is canonical(goal.target), "the target is no such fact")
    return needing(goal, defined(term))
