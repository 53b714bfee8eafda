"""Statements as terms: making them, and taking them apart."""

from .relation import Relation
from .sorted_operations import AGGREGATES, QUANTIFIERS, RELATIONS
from .term import Operand, Term, call, is_infinite

TRUE = Term("true")
FALSE = call("not", TRUE)


def _joined(op: str, statements: tuple[Term, ...], empty: Term) -> Term:
    parts = [part for term in statements for part in (term.args if term.op == op else (term,)) if part is not empty]
    return Term(op, tuple(parts)) if len(parts) > 1 else parts[0] if parts else empty


def conjunction(*statements: Term) -> Term:
    return _joined("and", statements, TRUE)


def disjunction(*statements: Term) -> Term:
    return _joined("or", statements, FALSE)


def conjuncts(statement: Term) -> tuple[Term, ...]:
    if statement.op == "and":
        return tuple(part for arg in statement.args for part in conjuncts(arg))
    return () if statement is TRUE else (statement,)


def compare(lhs: Operand, op: str, rhs: Operand) -> Term:
    return call(op, lhs, rhs)


def for_all(body: Term, variable: Term, condition: Term = TRUE) -> Term:
    return call("forall", body, variable, condition)


def between(variable: Term, lower: Term, upper: Term) -> Term:
    bounds = ((lower, variable), (variable, upper))
    return conjunction(*(compare(a, "<=", b) for a, b in bounds if not (is_infinite(a) or is_infinite(b))))


def range_of(binder: Term) -> Term:
    """The condition on the variable of a quantifier, an aggregate, a `Sum` or a `Product`."""
    if binder.op in ("Sum", "Product"):
        return between(*binder.args[1:])
    assert binder.op in QUANTIFIERS + AGGREGATES
    return binder.args[2]


def as_statement(relation: Relation) -> Term:
    return compare(relation.lhs, relation.op, relation.rhs)


def as_relation(statement: Term) -> Relation:
    assert statement.op in RELATIONS
    return Relation(statement.args[0], statement.op, statement.args[1])


def almost_surely(statement: Term) -> Term:
    """What a statement with random terms means outside P[...]: each conjunct holds almost surely, for each value."""
    if not statement.sort.random:
        return statement
    if statement.op == "and":
        return conjunction(*map(almost_surely, statement.args))
    if statement.op == "forall" and not statement.args[2].sort.random:
        return for_all(almost_surely(statement.args[0]), *statement.args[1:])
    return call("surely", statement)
