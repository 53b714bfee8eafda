"""A part of a term, treated as a variable."""

from ....numerics.certified.derivative import derivative
from ....theory.terms.term import Term, fresh_name, replace, substitute, sym


def in_place_of(part: Term, term: Term) -> tuple[Term, Term]:
    """The term with a new variable for the part, and that variable."""
    s = sym(fresh_name("z", term.free | part.free))
    return replace(term, {part: s}), s


def derivative_in(part: Term, term: Term) -> Term:
    general, s = in_place_of(part, term)
    return substitute(derivative(general, s.name), {s.name: part})
