"""Facts about determinants, and why a matrix can be inverted."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from .....theory.terms.propositions import compare
from .....theory.terms.sort import REAL, IllFormedError
from .....theory.terms.sorted_operations import size_term
from .....theory.terms.term import ONE, ZERO, Term, all_subterms, call, signed_terms
from ....kernel.goal import RejectedError, Sequent
from ....kernel.rules.sequent_matrices import factor_determinant, factored
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import by_word, term_of
from ....kernel.theorem import Theorem
from ..closing import Lowering, atoms_of
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..totals.termwise import with_facts
from .positive_order import positive, quickly
from .words import identity, without_identity, written


def _holds(pool: Pool, statement: Term) -> bool:
    return bool(quickly(pool, statement))


def factors(pool: Pool, matrix: Term) -> Iterator[Fact]:
    if (value := factored(matrix)) is not call("det", matrix):
        yield pool.derived(compare(call("det", matrix), "==", value), factor_determinant)


def _rank_one_update(pool: Pool, matrix: Term, change: Term) -> Iterator[Fact | None]:
    """If the change is a multiple of an outer product."""
    outers = [(change, ONE)] if change.op == "outer" else []
    parts = by_word(pool.form(change))
    outers += [(written(word), term_of(weight, REAL)) for word, weight in parts.items() if word and len(parts) == 1]
    for outer, weight in (pair for pair in outers[:1] if pair[0].op == "outer"):
        (x, y), rest = outer.args, pool.form.term(matrix - change)
        if x is y and _holds(pool, positive(rest, ">")):
            yield lemma_fact(pool, "determinant-lemma", A=rest, x=x, c=weight)
        elif pool.form(rest):
            yield lemma_fact(pool, "general-determinant-lemma", A=rest, x=x, y=weight * y)


def _exchanges(pool: Pool, matrix: Term) -> Iterator[Fact | None]:
    """Sylvester's identity, where it leads to a determinant that is in use."""
    multiple, rest = without_identity(matrix, pool.form)
    parts = by_word(pool.form(rest))
    for word, weight in parts.items() if len(parts) == 1 and multiple is not ZERO else ():
        for cut in (cut for cut in range(1, len(word)) if not any(factor.is_row for factor in word)):
            a, b = term_of(weight, REAL) * written(word[:cut]), written(word[cut:])
            if pool.form.term(call("det", multiple * identity(a.sort) + b * a)) in pool.terms:
                yield lemma_fact(pool, "sylvester", A=a, B=b, c=multiple)


def _against_multiples(pool: Pool, matrix: Term) -> Iterator[Fact | None]:
    """The means inequality for its eigenvalues, against each number that the target might compare them with."""
    size, multiple = size_term(matrix.sort.size[0]), without_identity(matrix, pool.form)[0]
    logarithms = [term.args[0] for term in pool.of("log") if term in pool.wanted]
    powers = [term.args[0] for term in pool.of("pow") if term in pool.wanted and term.args[1] is size]
    for value in dict.fromkeys(map(pool.form.term, (*logarithms, *powers))):
        if "det" not in {node.op for node in all_subterms(value)} and value is not multiple:
            for scale in dict.fromkeys((ONE, multiple if multiple is not ZERO else ONE)):
                name = "determinant-below-power" if powers else "log-determinant-below-mean"
                yield lemma_fact(pool, name, A=matrix, c=value if scale is ONE else scale * value)


def determinant_facts(pool: Pool) -> Iterator[Fact]:
    determinants = pool.of("det")
    if not determinants or pool.generation > 2 or pool.goal.target.op in ("symmetric", "defined"):
        return
    yield from (fact for term in pool.fresh if term.op == "det" for fact in factors(pool, term.args[0]))
    substituted = Lowering(pool).scalar.substituted
    matrices = [term.args[0] for term in determinants if pool.form.term(term) is term and pool.terms[term] < 2]
    fresh = [matrix for matrix in matrices if call("det", matrix) in pool.fresh]
    found: list[Fact | None] = []
    is_wanted = is_real_relation(pool.goal.target) and not pool.wanted.isdisjoint(determinants)
    for matrix in fresh:
        with suppress(RejectedError, IllFormedError):
            is_definite = _holds(pool, positive(matrix, ">"))
            found.append(
                lemma_fact(pool, "positive-determinant" if is_definite else "semidefinite-determinant", A=matrix)
            )
            if call("det", matrix) in pool.wanted:
                for change in signed_terms(whole := substituted(matrix)):
                    found += _rank_one_update(pool, whole, change)
                found += (*_exchanges(pool, matrix), *_against_multiples(pool, matrix))
    for a, b in permutations(matrices, 2):
        if a.sort.shape == b.sort.shape and (a in fresh or b in fresh) and not pool.reasoner.is_aside and is_wanted:
            with suppress(RejectedError, IllFormedError):
                found += _compared(pool, a, b)
    yield from filter(None, found)


def _compared(pool: Pool, a: Term, b: Term) -> Iterator[Fact | None]:
    is_ordered = _holds(pool, positive(b - a))
    if is_ordered and _holds(pool, positive(a, ">")):
        yield lemma_fact(pool, "determinant-is-monotone", A=a, B=b)
        if pool.of("dot") or pool.goal.target.args[0].sort.size:
            yield lemma_fact(pool, "determinant-ratio", A=a, B=b)
    if pool.of("log") and _holds(pool, positive(a, ">")) and _holds(pool, positive(b, ">")):
        yield lemma_fact(pool, "log-determinant-tangent", A=a, B=b)


def is_invertibility(goal: Sequent) -> bool:
    return goal.target.op == "!=" and goal.target.args[0].op == "det" and goal.target.args[1] is ZERO


def by_definiteness(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A matrix can be inverted if it is definite, or if each of its factors can be."""
    pool, (matrix,) = Pool(goal, reasoner), goal.target.args[0].args
    if fact := pool.find(goal.target):
        return with_facts(goal, reasoner, fact)
    for fact in factors(pool, matrix):
        parts = [
            pool.conjecture(compare(part, "!=", ZERO)) for part in atoms_of(fact.statement.args[1]) if part.op == "det"
        ]
        if all(part.theorem for part in parts) and (theorem := with_facts(goal, reasoner, fact, *parts)):
            return theorem
    if reasoner.prove(goal.showing(positive(matrix, ">"))):
        return (fact := lemma_fact(pool, "definite-is-invertible", A=matrix)) and fact.theorem
    return None


def by_injectivity(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    (matrix,) = goal.target.args[0].args
    if reasoner.prove(goal.showing(positive(call("transpose", matrix) * matrix, ">"))):
        return (fact := lemma_fact(Pool(goal, reasoner), "injective-is-invertible", A=matrix)) and fact.theorem
    return None
