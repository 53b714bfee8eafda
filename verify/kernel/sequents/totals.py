"""Kinds of sum, expectation, integral and extremum, as far as their form shows."""

from functools import lru_cache

from ....theory.terms.printer import split_range
from ....theory.terms.term import OPERATIONS, Term, all_subterms, is_infinite, scope_of

EXTREMA = ("Sup", "Inf", "MaxOver", "MinOver")
ABOUT_TERMS = ("defined", "finite", "differentiable")  # Each is true or false of any term.
# Defined wherever their arguments are, though they have no domain in the table.
_STRICT_STATEMENTS = ("and", "or", "implies", "iff", "forall", "exists", "surely", "convex_set", "set")
_LAWS = ("independent", "same_law", "iid", "rademacher", "bernoulli", "normal", "known")
_OF_FUNCTIONS = ("convex", "concave", "strongly_convex", "subgradient", "lipschitz", "increasing", "decreasing")
FOLLOW_ARGUMENTS = frozenset({*_STRICT_STATEMENTS, *_LAWS, *_OF_FUNCTIONS, "continuous", "function", "sequence"})


def is_linear_total(term: Term) -> bool:
    if term.op == "mean":
        return all(arg.sort.kind != "truth" for arg in term.args[1:])
    return term.op in ("Sum", "SumOver", "Integral")


def has_two_ends(binder: Term) -> bool:
    """Whether its variable is whole, and lies between two numbers."""
    if binder.op in ("Sum", "Product"):
        return not any(map(is_infinite, binder.args[2:]))
    return scope_of(binder) == 3 and binder.args[1].sort.whole and len(split_range(*binder.args[1:])[0]) == 2


def range_set(binder: Term) -> Term | None:
    limits = split_range(*binder.args[1:])[0] if scope_of(binder) == 3 else ()
    return limits[0] if len(limits) == 1 else None


def is_finite_sum(term: Term) -> bool:
    """A sum over a set is defined only if the set is finite."""
    return term.op in ("Sum", "SumOver") and (has_two_ends(term) or range_set(term) is not None)


@lru_cache(maxsize=65536)
def is_concrete(binder: Term) -> bool:
    """Whether the rules for scalars know all that depends on its variable."""
    if not scope_of(binder) or not OPERATIONS[binder.op].is_scalar or binder.sort.size:
        return False

    def is_known(term: Term, bound: frozenset[str]) -> bool:
        if term.free.isdisjoint(bound) or not term.args:
            return True
        if not OPERATIONS[term.op].is_scalar:
            return False
        inner = bound | {term.args[1].name} if scope_of(term) else bound
        return all(is_known(arg, inner if i < scope_of(term) else bound) for i, arg in enumerate(term.args))

    return is_known(binder.args[0], frozenset({binder.args[1].name}))


def head(term: Term) -> Term:
    """The function or sequence of which it is a value."""
    while term.op in ("index", "apply"):
        term = term.args[0]
    return term


def is_of_unknowns(total: Term) -> bool:
    """Whether what it adds up or compares comes from a declared function, sequence or set, or from chance."""
    return not scope_of(total) or any(
        total.args[1].name in node.free and head(node.args[-1] if node.op == "in" else node.args[0]).op == "sym"
        for node in all_subterms(*total.args[: scope_of(total)])
        if node.op in ("apply", "index", "grad", "hessian", "in")
    )


def may_diverge(term: Term) -> bool:
    """Whether it is an expectation, or an integral or series that the rules for scalars cannot take."""
    return is_linear_total(term) and not is_finite_sum(term) and not is_concrete(term)


def is_for_calculus(term: Term) -> bool:
    """Whether only the rules for derivatives, integrals and series can show it to be defined."""
    return term.op == "Derivative" or (is_concrete(term) and (term.op == "Integral" or not has_two_ends(term)))


@lru_cache(maxsize=65536)
def is_total(term: Term) -> bool:
    """Whether it is defined whatever its symbols stand for."""
    if not term.args or term.op in ABOUT_TERMS:
        return True
    if not all(map(is_total, term.args)):
        return False
    operation = OPERATIONS[term.op]
    if term.op == "div":
        return bool(term.args[1].value)
    if operation.domain:
        return any(not way for way in operation.domain(*term.args))
    is_complete = term.op == "Piecewise" and len(term.args) == 3
    is_finite = term.op in ("Sum", "Product", "SumOver", "ProductOver") and has_two_ends(term)
    return term.op in FOLLOW_ARGUMENTS or is_complete or is_finite or (term.op == "probability" and not term.args[1:])
