"""Products of matrices and vectors as words, and back as terms."""

from collections.abc import Iterator
from fractions import Fraction

from .....theory.terms.sort import Sort
from .....theory.terms.sorted_operations import size_term
from .....theory.terms.term import Term, all_subterms, call, scope_of
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_totals import normalise
from ....kernel.sequents.combination import UNIT, Combination, Factor, Word, term_of, transposed, word_term
from ....kernel.sequents.linear_form import LinearForm
from ....kernel.sequents.totals import is_linear_total
from ..reasoner import Continuation, Fact, Reasoner

TRACES = ("trace", "Sum", "SumOver", "mean")  # See `word_in`.


def has_matrix(*terms: Term) -> bool:
    return any(node.sort.kind == "matrix" for node in all_subterms(*(term for term in terms if not term.is_scalar)))


def is_about_matrices(goal: Sequent) -> bool:
    return has_matrix(goal.target)


def identity(sort: Sort) -> Term:
    """The one that can stand on the right of a matrix of this sort."""
    return call("Id", size_term(sort.size[-1]))


def form_of(word: Word) -> Combination:
    return {(UNIT, word): Fraction(1)}


def turned(word: Word, form: LinearForm) -> Word:
    """Its transpose, in normal form."""
    (((_, found), _),) = form.transpose(form_of(word)).items()
    return found


def is_symmetric(matrix: Term, form: LinearForm) -> bool:
    return matrix.sort.is_square and form(matrix) == form.transpose(form(matrix))


def written(word: Word) -> Term:
    """A word that is not empty. One that runs from a row to a column is a number, and a row is written as a column."""
    if word[0].is_row:
        return call("dot", word[0].atom, written(word[1:])) if word[-1].is_column else written(transposed(word))
    return word_term(word, word[0].atom.sort)


def word_in(atom: Term, form: LinearForm) -> Word:
    """Of an inner product or a trace, if it is an atom of the normal form; else the empty word.

    The normal form takes a trace into a total of outer products, so a total of quadratic forms counts as a trace.
    """
    if form.term(atom) is not atom:
        return ()
    if is_linear_total(atom):
        return _outside_the_total(atom, form)
    ((_, word),) = form(atom.args[-1])
    return (Factor(atom.args[0], True), *word) if atom.op == "dot" else word


def _outside_the_total(total: Term, form: LinearForm) -> Word:
    word = word_in(total.args[0], form) if total.args[0].op == "dot" else ()
    if len(word) <= 2 or (scope_of(total) and total.args[1].name in written(word[1:-1]).free):
        return ()
    outers = Term(total.op, (call("outer", word[-1].atom, word[0].atom), *total.args[1:]))
    product = written(word[1:-1]) * outers
    return next(iter(form(product)))[1] if form.term(call("trace", product)) is total else ()


def places(part: Word, word: Word) -> Iterator[tuple[Word, Word]]:
    """What stands left and right of each occurrence."""
    size = len(part)
    return ((word[:i], word[i + size :]) for i in range(len(word) - size + 1) if word[i : i + size] == part)


def rotations(word: Word, form: LinearForm) -> list[Word]:
    """The words that have the same trace."""
    return list(dict.fromkeys(way[i:] + way[:i] for way in (word, turned(word, form)) for i in range(len(way))))


def without_identity(matrix: Term, form: LinearForm) -> tuple[Term, Term]:
    """The coefficient of Id, and the rest."""
    parts = form(matrix)
    multiple = {key: value for key, value in parts.items() if not key[1]}
    rest = {key: value for key, value in parts.items() if key[1]}
    return term_of(multiple, Sort("real")), term_of(rest, matrix.sort)


def algebra(reasoner: Reasoner, *facts: Fact) -> Continuation:
    """For an identity that the normal form shows, with these facts about numbers."""
    return lambda goal: reasoner.by(goal, normalise, *facts, facts=tuple(fact.statement for fact in facts))
