"""Facts about inner products and traces, from the orders between matrices."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product

from .....theory.terms.propositions import compare
from .....theory.terms.sort import IllFormedError
from .....theory.terms.term import ZERO, Term, call
from ....kernel.goal import RejectedError
from ....kernel.rules.sequent_matrices import congruence, gap_of
from ....kernel.sequents.combination import Factor, Word, order
from ....kernel.sequents.totals import is_linear_total
from ..instantiation import lemma_fact
from ..lowering import atoms_of
from ..pool import Pool
from ..reasoner import Fact
from .identities import inner_products
from .positive_order import Square, from_square, orders, squares_in, words_of
from .words import TRACES, places, rotations, turned, word_in, written

_LATEST = 1  # The last generation whose inner products suggest vectors.
_MOST_VECTORS = (3, 4, 5, 6, 6)  # For one order, by effort.


def _is_new(pool: Pool, *key: object) -> bool:
    return pool.notes.setdefault((_is_new, *key), marker := object()) is marker


def _sign(pool: Pool, square: Square) -> Iterator[Fact]:
    if _is_new(pool, square):
        value = congruence(square.statement, square.factor, True)
        yield from_square(pool, compare(value, ">=", ZERO), square)
        if square.statement.op in ("<", ">") and (square.factor.op == "Id" or _may_be_strict(pool)):
            yield from_square(pool, compare(value, ">", ZERO), square)


def _may_be_strict(pool: Pool) -> bool:
    """Whether something says that a vector is not 0."""
    facts = (fact.statement for fact in pool.stating("!=", ">", "<", "==") if fact.generation == 0)
    return pool.goal.target.op in ("<", ">", "!=") and any(
        side.sort.kind == "vector" or side.op in ("dot", "norm") for fact in facts for side in fact.args
    )


def _vectors(fact: Fact, pool: Pool, atoms: list[Term]) -> Iterator[Term]:
    """Those that stand beside a word of its gap, also where that has cancelled against an inverse."""
    own = words_of(fact, pool)
    if any(len(word) == 1 and is_linear_total(word[0].atom) for word in own):
        # A quadratic form of a total of outer products is a total of squares, with no such word left in it.
        size = fact.statement.args[0].sort.size[:1]
        yield from (s for s in sorted(pool.goal.target.symbols, key=order) if s.sort.size == size and not s.sort.random)
    for word in (word_in(atom, pool.form) for atom in atoms):
        for left, right in (place for part in own for place in places(part, word)):
            if left and right:
                yield from (written(turned(left, pool.form)), written(right))
        for i, factor in enumerate(word):
            if factor.atom.op == "inv" and any(part in own for _, part in pool.form(factor.atom.args[0])):
                yield from (written(word[i:]), written(turned(word[: i + 1], pool.form)))


def _written_vectors(fact: Fact, pool: Pool) -> Iterator[Term]:
    """Sums, which the normal form multiplies out."""
    for term in pool.of("dot"):
        is_sum = term.args[0].op == "add" and term.args[0].sort.size == fact.statement.args[0].sort.size[:1]
        if is_sum and pool.terms[term] == 0 and any(_vectors(fact, pool, atoms_in(term, pool))):
            yield term.args[0]


def atoms_in(term: Term, pool: Pool) -> list[Term]:
    return [atom for atom in atoms_of(pool.form.term(term)) if atom.op == "dot" and word_in(atom, pool.form)]


def _mixed(pool: Pool, fact: Fact, vectors: list[Term]) -> Iterator[Fact]:
    gap = gap_of(fact.statement)
    for x, y in combinations(vectors, 2):
        if any(atom in pool.terms for atom in atoms_in(call("dot", x, gap * y), pool)) and _is_new(pool, fact, x, y):
            yield from filter(None, [lemma_fact(pool, "weighted-cauchy-schwarz", A=gap, x=x, y=y)])
            for vector in (x - y, x + y):
                yield from _sign(pool, Square(fact, vector))


def quadratic_forms(pool: Pool) -> Iterator[Fact]:
    if not pool.generation or not any(term.sort.kind == "matrix" for term in pool.terms):
        return
    for gap in (gap_of(fact.statement) for fact in pool.stating("==") if pool.generation == 1 and fact.generation == 0):
        words = (
            [word for _, word in pool.form(gap) if len(word) == 2] if gap.sort.kind == "vector" and orders(pool) else []
        )
        pool.notice(*(call("dot", word[1].atom, written(word)) for word in words if word[0].atom.sort.is_square))
    atoms = [atom for atom in inner_products(pool) if atom.op == "dot"]
    ours = pool.notes.setdefault(quadratic_forms, set())
    assert isinstance(ours, set)
    known, facts = set(pool.terms), orders(pool)
    for word in (word_in(atom, pool.form) for atom in atoms):
        for square in squares_in(word, pool, facts) if len(word) > 2 else ():
            if not square.fact or square.fact.theorem:
                yield from _sign(pool, square)
    for fact in facts:
        found = dict.fromkeys(
            _vectors(fact, pool, [atom for atom in atoms if atom not in ours and pool.terms[atom] <= _LATEST])
        )
        sums = list(dict.fromkeys(_written_vectors(fact, pool))) if found else []
        # A vector that stands in a sum is likely to be needed only there.
        parts = {word for vector in sums for _, word in pool.form(vector)} if not pool.reasoner.effort else set[Word]()
        apart = [vector for vector in found if not parts.issuperset(word for _, word in pool.form(vector))]
        vectors = [*sums, *sorted(apart if apart or len(sums) > 1 else found, key=order)][
            : _MOST_VECTORS[pool.reasoner.effort]
        ]
        if vectors and fact.theorem:
            for vector in vectors:
                yield from _sign(pool, Square(fact, vector))
            yield from _mixed(pool, fact, vectors)
    ours.update(pool.terms.keys() - known)


def _trace_signs(word: Word, pool: Pool, facts: list[Fact]) -> Iterator[Fact | None]:
    for way in rotations(word, pool.form):
        for square in squares_in(way, pool, facts):
            yield from _sign(pool, square) if not square.fact or square.fact.theorem else ()
        for cut in range(1, len(way)):
            if written(way[:cut]).sort.is_square:
                for first in squares_in(way[:cut], pool, facts):
                    for second in squares_in(way[cut:], pool, facts):
                        yield _trace_of_product(pool, first, second)


def _trace_of_product(pool: Pool, *squares: Square) -> Fact | None:
    if not _is_new(pool, frozenset(squares)) or not all(square.fact.theorem for square in squares if square.fact):
        return None
    a, b = (pool.form.term(congruence(square.statement, square.factor, False)) for square in squares)
    return lemma_fact(pool, "trace-of-positive-product", A=a, B=b)


def traces(pool: Pool) -> Iterator[Fact]:
    """The trace of a positive matrix, or of a product of two, is not negative."""
    facts = orders(pool) if pool.of("frobenius", *TRACES) else []
    for atom in inner_products(pool) if facts else ():
        if atom.op != "dot" and pool.terms[atom] < 3:
            with suppress(RejectedError, IllFormedError):
                yield from filter(None, _trace_signs(word_in(atom, pool.form), pool, facts))


def entries(pool: Pool) -> Iterator[Fact]:
    """The diagonal of a positive matrix is not negative."""
    diagonal = [term for term in pool.of("entry") if term.args[0].sort.is_square and term.args[1] is term.args[2]]
    for entry, fact in product(diagonal, orders(pool) if diagonal else ()):
        if (Factor(entry.args[0]),) in words_of(fact, pool) and _is_new(pool, entry, fact):
            yield from filter(None, [lemma_fact(pool, "diagonal-entry", A=gap_of(fact.statement), i=entry.args[1])])
