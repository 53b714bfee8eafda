"""Guesses at orders and norms of functions of one matrix, which its eigenvalues then confirm."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from .....theory.terms.definitions import length
from .....theory.terms.propositions import compare
from .....theory.terms.sort import INTEGER, REAL, IllFormedError
from .....theory.terms.sorted_operations import size_term
from .....theory.terms.term import ONE, ZERO, Term, add, all_subterms, call, replace, sym
from ....kernel.goal import RejectedError
from ....kernel.rules.sequent_matrices import EIGENVALUES, Spectrum, gap_of
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import Word, by_word, monomial_product, powers, term_of
from ..pool import Pool
from ..reasoner import Fact
from .diagonalisation import by_eigenvalues
from .identities import inner_products
from .one_matrix import Renaming, bases_of
from .positive_order import orders, positive, quickly
from .words import identity, rotations, turned, without_identity, word_in, written


def confirmed(pool: Pool, statement: Term) -> Fact | None:
    reasoner, goal = pool.reasoner, pool.goal.showing(statement)
    if (confirmed, statement) not in pool.notes and statement is not pool.goal.target:
        with reasoner.at(reasoner.depth - 1):
            theorem = reasoner.recall(goal) or by_eigenvalues(goal, reasoner, is_mixed=True)
        pool.notes[confirmed, statement] = theorem and Fact(statement, lambda: theorem)
    found = pool.notes.get((confirmed, statement))
    return found if isinstance(found, Fact) else None


def ends(base: Term, pool: Pool) -> Iterator[Term]:
    """The numbers c for which a hypothesis compares the matrix with c*Id."""
    parts = by_word(pool.form(base))
    lead = next(iter(parts))
    for fact in (fact for fact in orders(pool) if fact.generation == 0 or fact.statement.args[0].op == "index"):
        multiple, rest = without_identity(gap_of(fact.statement), pool.form)
        if rest.sort.shape == base.sort.shape and (own := by_word(pool.form(rest)).get(lead)):
            slope = term_of(own, REAL) / term_of(parts[lead], REAL)
            if not pool.form(rest - slope * base):
                yield pool.form.term(-multiple / slope)


def values_at_the_ends(matrix: Term, pool: Pool) -> list[Term]:
    """Of a function of one matrix. With no hypothesis on that matrix, its value at 0."""
    for base in bases_of(matrix, pool):
        with suppress(RejectedError, IllFormedError):
            renaming = Renaming(pool, base)
            spectrum = Spectrum(renaming.matrix, sym("?l", EIGENVALUES), sym("?i", INTEGER))
            entry, found = spectrum.entry(renaming.function(matrix)), []
            for end in dict.fromkeys(ends(base, pool)) or [ZERO] if entry else ():
                with suppress(RejectedError):
                    value = replace(entry or ZERO, {spectrum.value: end, **renaming.values})
                    found += [value] if pool.form(value) else []
            return found
    return []


def multiple_in_target(size: Term, pool: Pool) -> Term | None:
    """The coefficient with which a product stands in the gap of the target."""
    parts = pool.form(size)
    if len(parts) != 1 or not is_real_relation(pool.goal.target):
        return None
    (((own, _), scale),) = parts.items()
    inverse = frozenset((atom, -n) for atom, n in own)
    gap = pool.form(gap_of(pool.goal.target))
    found = {(monomial_product(m, inverse), ()): value / scale for (m, _), value in gap.items() if own and own <= m}
    return term_of(found, REAL) if found else None


def _as_forms(atom: Term, pool: Pool) -> list[tuple[Term, Word]]:
    """Each vector or matrix that stands on both sides of a word, with that word."""
    word = word_in(atom, pool.form) if atom.op in ("dot", "trace") else ()
    ways = [way for way in ([word] if atom.op == "dot" else rotations(word, pool.form)) if len(way) > 1]
    return list({written(way[-1:]): way[1:-1] for way in ways if way[:1] == turned(way[-1:], pool.form)}.items())


def _forms_in_target(pool: Pool) -> Iterator[Term]:
    """For each vector, the matrix of the target's quadratic form in it. A bound on its norm counts as that norm."""
    terms: dict[Term, list[Term]] = {}
    for (monomial, _), value in pool.form(pool.form.term(gap_of(pool.goal.target))).items():
        forms = [(atom, form) for atom, n in powers(monomial) if n == 1 for form in _as_forms(atom, pool)]
        for atom, (outer, middle) in forms:
            matrix = written(middle) if middle else call("Id", size_term(outer.sort.size[0]))
            weight = term_of({(monomial - {(atom, 1)}, ()): value}, REAL)
            terms.setdefault(outer, []).append(weight * (matrix + call("transpose", matrix)) / 2)
    bounds = [fact.statement.args for fact in pool.stating("<=", "<", "==") if fact.generation == 0]
    for outer, parts in terms.items():
        squares = [large**2 for small, large in bounds if small is length(outer)]
        squares += (large for small, large in bounds if small is length(outer) ** 2)
        multiples = filter(None, (multiple_in_target(square, pool) for square in squares))
        yield pool.form.term(add(*parts, *(multiple * identity(parts[0].sort) for multiple in multiples)))


def _chords(matrix: Term, middles: set[Word], pool: Pool) -> Iterator[Term]:
    """Products of its distances from the ends of its range, if their words are all in use."""
    one, factors = identity(matrix.sort), []
    for fact in (fact for fact in orders(pool) if fact.generation == 0):
        gap = gap_of(fact.statement)
        if (
            gap.sort.shape == matrix.sort.shape
            and by_word(pool.form(gap)).keys() - {()} == by_word(pool.form(matrix)).keys()
        ):
            factors.append(gap)
    for product in (*factors, *(a * b for a, b in combinations((*factors, matrix), 2))):
        for power in (one, call("inv", matrix)):
            words = by_word(pool.form(product * power)).keys()
            if words <= {(), *middles, *by_word(pool.form(matrix))} and words - {(), *by_word(pool.form(matrix))}:
                yield pool.form.term(product * power)


def _beyond(value: Term) -> Iterator[Term]:
    """What is semidefinite if an eigenvalue or a singular value is the least or the largest."""
    matrix, flipped = value.args[0], call("transpose", value.args[0])
    for square in (flipped * matrix, matrix * flipped) if value.op == "singular" else (matrix,):
        gap = square - (value**2 if value.op == "singular" else value) * identity(square.sort)
        yield -gap if value.args[1] is ONE else gap


def orders_of_functions(pool: Pool) -> Iterator[Fact]:
    if pool.generation != 1 or pool.reasoner.depth < 2 or not is_real_relation(pool.goal.target):
        return
    if not any(term.sort.kind == "matrix" for term in pool.wanted):
        return
    middles = {word[1:-1] for atom in inner_products(pool) if atom.op == "dot" if (word := word_in(atom, pool.form))}
    guesses = [form for form in _forms_in_target(pool) if len(pool.form(form)) > 1]
    for atom in dict.fromkeys(
        side for fact in orders(pool) for side in fact.statement.args if side.op in ("sym", "index")
    ):
        guesses += _chords(atom, middles, pool)
    guesses += (
        guess for term in pool.of("singular", "eigenvalue") if middles or pool.of("trace") for guess in _beyond(term)
    )
    for guess in dict.fromkeys(guesses):
        if not pool.find(positive(guess)):
            yield from filter(None, [confirmed(pool, positive(guess)) or quickly(pool, positive(guess))])


def _is_positive(value: Term, pool: Pool) -> bool:
    return bool(pool.reasoner.aside(pool.goal.showing(compare(value, ">=", ZERO)), 0))


def norm_of_function(matrix: Term, pool: Pool, hints: list[Term]) -> Iterator[tuple[Term, Fact]]:
    """The first of the hints that bounds its norm, and the first of its likely maxima."""
    parts = set(all_subterms(matrix))
    is_ordered = any(
        side in parts
        for fact in orders(pool)
        if fact.generation == 0
        for side in all_subterms(*fact.statement.args)
        if side.op in ("sym", "index") and side.sort.size
    )
    if not is_ordered and not any(part.op in ("inv", "matrix_exp") for part in parts):
        return
    sizes = [value if _is_positive(value, pool) else call("abs", value) for value in values_at_the_ends(matrix, pool)]
    for guesses in (hints, [*sizes, *([call("max", *sizes)] if len(sizes) > 1 else []), ONE]):
        for guess in guesses:
            if fact := confirmed(pool, compare(call("operator_norm", matrix), "<=", guess)):
                yield guess, fact
                break
