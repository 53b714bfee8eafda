"""Orders between matrices: as a weighted sum of congruences of known ones."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations

from .....theory.terms.propositions import TRUE, compare
from .....theory.terms.sort import REAL, IllFormedError
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import ONE, ZERO, Term, call, mul, replace, signed_terms
from ....kernel.goal import RejectedError, Sequent
from ....kernel.rules.sequent_logic import take_cases
from ....kernel.rules.sequent_matrices import ORDERS, add_congruences, congruence, gap_of, is_matrix_order
from ....kernel.rules.sequent_totals import aggregate, is_real_relation
from ....kernel.sequents.combination import Factor, Word, by_word, term_of
from ....kernel.sequents.scalarisation import Scalariser
from ....kernel.sequents.totals import is_linear_total
from ....kernel.theorem import Theorem
from ..closing import directly
from ..instantiation import hypothesis_instances, lemma_fact, lemma_instances
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..structure import is_given
from ..weights import Row, find_weights
from .completion import Completion
from .identities import completion_for
from .words import algebra, identity, is_symmetric, turned, written

_MOST_SQUARES = 40
_ROUNDS = 3  # Of looking for squares among the words that earlier ones brought in.
_RETRIES = 3
_QUICK_DEPTH = 2
_MONOTONE = {
    "inv": "inverse-is-decreasing",
    "matrix_sqrt": "root-is-increasing",
    "matrix_log": "logarithm-is-increasing",
    "matrix_exp": "trace-of-exponential-is-increasing",
    "eigenvalue": "eigenvalue-is-increasing",
}


@dataclass(frozen=True)
class Square:
    """A congruence of the gap of a fact, or of Id."""

    fact: Fact | None
    factor: Term

    @property
    def statement(self) -> Term:
        return self.fact.statement if self.fact else TRUE


class _NotQuick(set[tuple[Sequent, int]]):
    """Goals, each with the effort at which it failed."""


def positive(matrix: Term, op: str = ">=") -> Term:
    return compare(matrix, op, zero_of(matrix.sort))


def orders(pool: Pool) -> list[Fact]:
    return [fact for fact in pool.stating(*ORDERS) if is_matrix_order(fact.statement)]


def words_of(fact: Fact, pool: Pool) -> list[Word]:
    """Those of its gap, other than Id."""
    return [word for word in by_word(pool.form(gap_of(fact.statement))) if word]


def from_square(pool: Pool, statement: Term, square: Square, *links: Fact) -> Fact:
    """The gap of the statement is this square, given some equations between numbers."""
    reasoner, depth, parts = pool.reasoner, pool.reasoner.depth, ((ONE, square.statement, square.factor),)

    def prove() -> Theorem | None:
        with reasoner.at(depth):
            goal = pool.goal.showing(statement)
            return reasoner.by(goal, add_congruences, square.fact, then=algebra(reasoner, *links), squares=parts)

    return Fact(statement, prove)


def signs_of_matrices(pool: Pool) -> Iterator[Fact]:
    """Of sums and expectations, and from norms; and that what is ordered is symmetric."""
    for total in (term for term in pool.fresh if is_linear_total(term) and term.sort.is_square):
        if pool.form.term(total) is total:
            yield pool.derived(positive(total), aggregate)
        if total.op == "mean" and total.args[0].op == "outer":
            x, y = total.args[0].args
            if x is y and (centre := Term("mean", (x, *total.args[1:]))) in pool.terms:
                yield pool.derived(
                    positive(Term("mean", (call("outer", x - centre, x - centre), *total.args[1:]))), aggregate
                )
    for (matrix,) in (term.args for term in pool.fresh if term.op == "operator_norm" and pool.terms[term] == 0):
        names = ["gram-matrix-within-the-norm", *(["within-the-norm"] if is_symmetric(matrix, pool.form) else [])]
        yield from filter(None, (lemma_fact(pool, name, A=matrix) for name in names))
    for (matrix,) in (term.args for term in pool.fresh if term.op == "inv" and pool.form.term(term) is term):
        if is_symmetric(matrix, pool.form) or quickly(pool, positive(matrix, ">")):
            yield from filter(None, [lemma_fact(pool, "definite-inverse", A=matrix)])
    for (matrix,) in (term.args for term in pool.fresh if term.op == "trace" and term.args[0].op in ("sym", "index")):
        if call("trace", matrix) in pool.wanted and quickly(pool, positive(matrix)):
            yield from filter(None, [lemma_fact(pool, "below-the-trace", A=matrix)])
    for fact in orders(pool):
        gap = gap_of(fact.statement)
        if fact.generation == pool.generation - 1 and not is_symmetric(gap, pool.form):
            yield from filter(None, [lemma_fact(pool, "ordered-is-symmetric", A=gap)])


def monotone_functions(pool: Pool) -> Iterator[Fact]:
    """For two ordered matrices under one function that keeps their order, or reverses it."""
    for op, name in _MONOTONE.items():
        terms = [term for term in pool.of(op) if pool.form.term(term) is term and pool.terms[term] <= 1]
        for a, b in permutations(terms, 2):
            is_pair = a.args[0].sort.shape == b.args[0].sort.shape and a.args[1:] == b.args[1:]
            if is_pair and (a in pool.fresh or b in pool.fresh) and quickly(pool, positive(b.args[0] - a.args[0])):
                yield from filter(
                    None, [lemma_fact(pool, name, A=a.args[0], B=b.args[0], **dict(zip("k", a.args[1:], strict=False)))]
                )


def inverses_of_multiples(pool: Pool) -> Iterator[Fact]:
    """For a hypothesis that puts one matrix above a multiple of another."""
    inverses = {(Factor(term.args[0]),) for term in pool.fresh if term.op == "inv"}
    for fact in orders(pool) if len(inverses) > 1 else ():
        parts = by_word(pool.form(gap_of(fact.statement)))
        for small, large in permutations(parts, 2) if len(parts) == 2 and parts.keys() <= inverses else ():
            ratio = pool.form.term(-term_of(parts[small], REAL) / term_of(parts[large], REAL))
            if ratio is not ONE and quickly(pool, compare(ratio * written(small), "<=", written(large))):
                yield from filter(
                    None, [lemma_fact(pool, "inverse-of-multiple", A=written(small), B=written(large), c=ratio)]
                )


SIGN_SOURCES = (hypothesis_instances, lemma_instances, signs_of_matrices, monotone_functions, inverses_of_multiples)


def squares_in(word: Word, pool: Pool, facts: list[Fact]) -> Iterator[Square]:
    """The congruences that hold the word."""
    for size in range(len(word) // 2 + 1):
        middle, right = word[size : len(word) - size], word[len(word) - size :]
        if word[:size] != turned(right, pool.form):
            return
        if not middle and right:
            yield Square(None, written(right))
        elif middle and not middle[0].is_row:
            for fact in (fact for fact in facts if middle in words_of(fact, pool)):
                yield Square(fact, written(right) if right else identity(fact.statement.args[0].sort))


def _written_squares(gap: Term, pool: Pool) -> Iterator[Square]:
    """Those whose factors are sums, which the normal form multiplies out."""
    for part in signed_terms(gap):
        while part.op in ("div", "neg"):
            part = part.args[0]
        factors = [arg for arg in part.args if arg.sort.size] if part.op == "mul" else [part]
        if len(factors) == 1 and factors[0].op == "add":
            yield from _written_squares(factors[0], pool)
        elif len(factors) == 1 and (
            factors[0].op == "outer" or (factors[0].op == "matrix_power" and factors[0].args[1].value == 2)
        ):
            yield Square(None, factors[0].args[0])
        elif len(factors) > 1:
            half = len(factors) // 2
            right, middle = mul(*factors[-half:]), factors[half:-half]
            if not pool.form(call("transpose", right) - mul(*factors[:half])):
                for op in (">", ">=") if pool.goal.target.op in ("<", ">") else (">=",):
                    yield Square(pool.conjecture(positive(middle[0], op)) if middle else None, right)


def _unwhitened(facts: list[Fact], pool: Pool) -> Iterator[Square]:
    """The congruences that cancel an inverse on both sides of a word."""
    for fact in facts:
        for word in words_of(fact, pool):
            if len(word) > 2 and word[0] == word[-1] and word[0].atom.op == "inv":
                yield Square(fact, word[0].atom.args[0])


def _candidates(gap: Term, pool: Pool, reduced: Callable[[Term], Term], has_equations: bool) -> dict[Square, Term]:
    facts = sorted(orders(pool), key=lambda fact: fact.statement.op in ("<=", ">="))
    found: dict[Square, Term] = {}
    seen, words = set[Word](), [*by_word(pool.form(gap)), *by_word(pool.form(reduced(gap)))]
    squares = [Square(None, identity(gap.sort)), *_written_squares(gap, pool)]
    if has_equations:
        squares += (Square(None, gap), *(Square(fact, identity(gap.sort)) for fact in facts))
    squares += _unwhitened(facts, pool)
    for _ in range(_ROUNDS):
        squares += (square for word in words for square in squares_in(word, pool, facts))
        seen.update(words)
        for square in (square for square in squares if square not in found and len(found) < _MOST_SQUARES):
            with suppress(RejectedError, IllFormedError):
                if (matrix := congruence(square.statement, square.factor, False)).sort.shape == gap.sort.shape:
                    found[square] = reduced(matrix)
        words = list(dict.fromkeys(word for own in found.values() for _, word in pool.form(own) if word not in seen))
    return found


def _weighted_sum(pool: Pool, gap: Term, squares: dict[Square, Term]) -> list[tuple[Term, Square]] | None:
    scalar = Scalariser(pool.form)

    def row(matrix: Term) -> Row:
        return Row({word: scalar.combination(part) for word, part in by_word(pool.form(matrix)).items()})

    target, rows = row(gap), list(map(row, squares.values()))
    names = {name for own in (target, *rows) for term in own.coefficients.values() for name in term.free}
    about = [scalar.relation(fact.statement) for fact in pool.facts if names and is_real_relation(fact.statement)]
    about += scalar.signs(pool.goal.sizes)
    for _ in about:
        names = names.union(*(fact.free for fact in about if fact.free & names))
    pool.reasoner.prover.spend(1 + len(rows) // 4)
    found = find_weights(target, rows, tuple(fact for fact in about if fact.free & names), frozenset(scalar.integers))
    atoms = {variable: atom for atom, variable in scalar.variables.items()}
    return found and [(replace(weight, atoms), list(squares)[i]) for i, weight in found.of_rows.items()]


def _from_squares(pool: Pool, completion: Completion | None = None) -> Theorem | None:
    goal, reasoner = pool.goal, pool.reasoner
    gap, is_strict = gap_of(goal.target), goal.target.op in ("<", ">")
    reduced = completion.remainder if completion else lambda matrix: matrix
    squares = _candidates(gap, pool, reduced, bool(completion))
    for _ in range(_RETRIES):
        squares = {square: own for square, own in squares.items() if not (square.fact and square.fact.has_failed)}
        if (parts := _weighted_sum(pool, reduced(gap), squares)) is None:
            return None
        if all(square.fact.theorem for _, square in parts if square.fact):
            break
    else:
        return None
    definite = [part for part in parts if part[1].statement.op in ("<", ">", "true") and part[1].factor.sort.is_square]
    if reasoner.is_aside and reasoner.depth <= _QUICK_DEPTH:
        definite = [part for part in definite if part[1].factor.op in ("Id", "inv", "matrix_sqrt")]
    definite.sort(key=lambda part: part[1].factor.size)
    for ordered in (
        ([first, *(part for part in parts if part is not first)] for first in definite) if is_strict else [parts]
    ):
        listed = tuple((weight, square.statement, square.factor) for weight, square in ordered)
        facts = (square.fact for _, square in parts)
        if theorem := reasoner.by(
            goal, add_congruences, *facts, then=reasoner.prove if completion else algebra(reasoner), squares=listed
        ):
            return theorem
    # In a mixture of definite matrices, any one weight may be 0.
    case = compare(definite[0][0], ">", ZERO) if is_strict and len(definite) > 1 else None
    if case and case not in goal.given and call("not", case) not in goal.given:
        return reasoner.each(goal, take_cases, fact=case)
    return None


def by_congruences(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    pool = Pool(goal, reasoner)
    if theorem := _from_squares(pool):
        return theorem
    if pool.grow(SIGN_SOURCES) and (theorem := directly(pool) or _from_squares(pool)):
        return theorem
    completion = completion_for(pool) if reasoner.depth > 0 else None
    return completion and _from_squares(pool, completion.extended())


def quickly(pool: Pool, statement: Term) -> Fact | None:
    """An order between matrices, if it is a sum of congruences."""
    reasoner, goal = pool.reasoner, pool.goal.showing(statement)
    failures = reasoner.prover.memory(_NotQuick)
    if goal == pool.goal or (goal, reasoner.effort) in failures:
        return None
    failures.add((goal, reasoner.effort))
    with reasoner.at(min(reasoner.depth, _QUICK_DEPTH), is_aside=True):
        theorem = reasoner.prove(goal) if is_given(goal) else reasoner.recall(goal) or by_congruences(goal, reasoner)
    if theorem:
        failures.remove((goal, reasoner.effort))
    return theorem and Fact(statement, lambda: theorem)
