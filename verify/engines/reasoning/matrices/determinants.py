"""Facts about determinants, and why a matrix can be inverted."""

from collections.abc import Iterator
from itertools import permutations

from .....theory.terms.propositions import compare
from .....theory.terms.sort import REAL
from .....theory.terms.sorted_operations import size_term
from .....theory.terms.term import ONE, ZERO, Term, all_subterms, call, signed_terms
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_matrices import factor_determinant, factored
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import by_word, term_of
from ....kernel.theorem import Theorem
from ...toolkit.prover import first
from ..instantiation import lemma_fact
from ..lowering import Lowering, atoms_of
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..totals.termwise import with_facts
from .positive_order import positive, quickly
from .words import identity, is_symmetric, without_identity, written

_OF_LOGARITHMS = ("logarithm-near-one", "logarithm-above-half")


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
            yield lemma_fact(
                pool, "log-determinant-lemma" if pool.of("log") else "determinant-lemma", A=rest, x=x, c=weight
            )
            if pool.of("log") and any(
                inverse.args[0] is not rest for inverse in pool.of("inv") if pool.form.term(inverse) is inverse
            ):
                yield lemma_fact(pool, "leverage-below-logarithm", A=rest, x=x, c=weight)
            growth = pool.form.term(weight * call("dot", x, call("inv", rest) * x))
            yield from (lemma_fact(pool, name, u=growth) for name in _OF_LOGARITHMS if pool.of("log"))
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


def _compared(pool: Pool, a: Term, b: Term) -> Iterator[Fact | None]:
    if not _holds(pool, positive(a, ">")):
        return
    if _holds(pool, positive(b - a)):
        yield lemma_fact(pool, "determinant-is-monotone", A=a, B=b)
        if pool.of("dot") and not pool.of("log"):
            yield lemma_fact(pool, "determinant-ratio-of-inverses" if pool.of("inv") else "determinant-ratio", A=a, B=b)
    if pool.of("log") and _holds(pool, positive(b, ">")):
        yield lemma_fact(pool, "log-determinant-tangent", A=a, B=b)


def _about_determinants(pool: Pool) -> Iterator[Fact | None]:
    for term in pool.fresh:
        if term.op == "det":
            yield from factors(pool, term.args[0])
        elif term.op == "log" and term.args[0].op == "div" and term.args[0].args[0].op == "det":
            yield lemma_fact(pool, "logarithm-of-quotient", a=term.args[0].args[0], b=term.args[0].args[1])
    matrices = [term.args[0] for term in pool.of("det") if pool.form.term(term) is term and pool.terms[term] < 2]
    fresh = [matrix for matrix in matrices if call("det", matrix) in pool.fresh]
    is_narrow = pool.reasoner.is_aside or pool.of("log") or not is_real_relation(pool.goal.target)
    wanted = [matrix for matrix in fresh if call("det", matrix) in pool.wanted or not is_narrow]
    for equation in (fact.statement for fact in pool.stating("==") if fact.generation == 0 and pool.generation == 1):
        if equation.args[0].op == "mul" and equation.args[0].sort.is_square:
            yield from factors(pool, equation.args[0])
    for matrix in fresh:
        name = "positive-determinant" if _holds(pool, positive(matrix, ">")) else "semidefinite-determinant"
        yield lemma_fact(pool, name, A=matrix) if is_symmetric(matrix, pool.form) or matrix.op == "index" else None
    wholes = map(Lowering(pool).scalar.substituted, wanted)
    updates = [fact for whole in wholes for part in signed_terms(whole) for fact in _rank_one_update(pool, whole, part)]
    yield from updates
    for matrix in wanted:
        yield from (*_exchanges(pool, matrix), *_against_multiples(pool, matrix))
    # An exact formula for the change is likely to be all that is needed.
    is_open = not updates or pool.reasoner.effort > 0 or pool.of("trace")
    for a, b in permutations(matrices, 2) if wanted and is_open and not pool.reasoner.is_aside else ():
        yield from _compared(pool, a, b) if a.sort.shape == b.sort.shape else ()


def determinant_facts(pool: Pool) -> Iterator[Fact]:
    if pool.of("det") and pool.generation <= 2 and pool.goal.target.op not in ("symmetric", "defined"):
        yield from filter(None, _about_determinants(pool))


def is_invertibility(goal: Sequent) -> bool:
    return goal.target.op == "!=" and goal.target.args[0].op == "det" and goal.target.args[1] is ZERO


def by_definiteness(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A matrix can be inverted if it is definite, if each of its factors can be, or if it is near one that can."""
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
    others = [size.args[0].args[0] for size in pool.of("operator_norm") if size.args[0].op == "inv"]
    near = [lemma_fact(pool, "near-an-invertible-matrix", A=other, B=matrix) for other in others if other is not matrix]
    near += [lemma_fact(pool, "near-the-identity", A=matrix)] if pool.of("operator_norm") else []
    return first(fact.theorem for fact in near if fact)


def by_injectivity(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    (matrix,) = goal.target.args[0].args
    if reasoner.prove(goal.showing(positive(call("transpose", matrix) * matrix, ">"))):
        return (fact := lemma_fact(Pool(goal, reasoner), "injective-is-invertible", A=matrix)) and fact.theorem
    return None
