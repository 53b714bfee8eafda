"""What follows from a statement by its form."""

from collections.abc import Iterator

from ....theory.terms.definitions import definition
from ....theory.terms.propositions import FALSE, TRUE, as_relation, as_statement, conjunction, conjuncts, disjunction
from ....theory.terms.sort import FILTRATION
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.term import Term, call, is_infinite, replace
from ..goal import require
from .domain_conditions import defined
from .granted import is_taken_whole, keeps_pieces, require_same_ranges
from .totals import head


def negation(statement: Term) -> Term:
    """`not statement`, moved in by one step where that keeps its meaning."""
    op, args = statement.op, statement.args
    if op in RELATIONS and not any(map(is_infinite, args)) and (op in ("==", "!=") or not args[0].sort.size):
        return as_statement(as_relation(statement).negated())
    if op in ("forall", "exists"):
        return call("exists" if op == "forall" else "forall", call("not", args[0]), *args[1:])
    if op in ("and", "or"):
        return (disjunction if op == "and" else conjunction)(*(call("not", arg) for arg in args))
    if op == "implies":
        return conjunction(args[0], call("not", args[1]))
    return args[0] if op == "not" else FALSE if statement is TRUE else call("not", statement)


def restated(statement: Term) -> Term | None:
    """An equivalent statement that is nearer to relations, if there is one."""
    if statement.op == "not":
        meaning = definition(statement.args[0])
        moved = call("not", meaning) if meaning else negation(statement.args[0])
        return None if moved is statement else moved
    if statement.op in RELATIONS and any(map(is_infinite, statement.args)):
        return defined(next(side for side in statement.args if not is_infinite(side)))
    return definition(statement)


def require_value(variable: Term, value: Term) -> None:
    require(
        value.sort.randomised(False).fits(variable.sort.randomised(False)), f"{value} is not of the sort of {variable}"
    )
    require(not is_infinite(value), "oo is no value")
    is_named = head(value).op == "sym"
    require(is_named or variable.sort.randomised() != FILTRATION, "a formula might not increase")
    require(is_named or "set" not in str(variable.sort).split(), "a set that is written out might be empty")


def instance(binder: Term, value: Term) -> tuple[Term, list[Term]]:
    """The body of a quantifier at a value, and what that asks of the value."""
    body, variable, condition = binder.args
    require_value(variable, value)
    require_same_ranges(binder, variable)
    found = replace(body, {variable: value})
    require(is_taken_whole(found), "the instance compares a compound total with oo")
    needs = [defined(value), *conjuncts(replace(condition, {variable: value}))]
    return found, needs if keeps_pieces(body, variable, value) else [*needs, defined(found)]


def consequences(fact: Term, values: tuple[Term, ...]) -> Iterator[tuple[Term, list[Term]]]:
    """Each statement that is reached with all the values put into quantifiers in turn, and its conditions."""
    if not values:
        yield fact, []
    steps: list[tuple[Term, list[Term]]] = []
    if fact.op == "forall":
        if values and values[0].sort.shape.kind == fact.args[1].sort.kind:
            steps, values = [instance(fact, values[0])], values[1:]
    elif fact.op in ("and", "surely"):
        steps = [(part, []) for part in fact.args]
    elif fact.op == "implies":
        steps = [(fact.args[1], [*conjuncts(fact.args[0])])]
    elif meaning := restated(fact):
        # A sum may be subgaussian while its terms have no mean.
        is_compound = (
            fact.op == "subgaussian"
            and fact.args[0].sort.is_linear
            and fact.args[0].op not in ("sym", "index", "apply")
        )
        steps = [(meaning, [defined(call("mean", fact.args[0]))] if is_compound else [])]
    for part, needs in steps:
        for statement, more in consequences(part, values):
            yield statement, needs + more
