"""Identities between matrices, vectors, inner products and traces, by rewriting with the equations in reach."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, product

from .....theory.terms.propositions import compare
from .....theory.terms.sort import IllFormedError
from .....theory.terms.sorted_operations import RELATIONS
from .....theory.terms.term import ONE, ZERO, Term, all_subterms, call, fresh_name, replace, sym
from ....kernel.goal import RejectedError, Sequent
from ....kernel.rules.sequent_logic import forget, substitute_equal
from ....kernel.rules.sequent_matrices import gap_of
from ....kernel.sequents.combination import Word
from ....kernel.sequents.totals import head
from ....kernel.theorem import Theorem
from ..closing import by_evidence, by_scalars, by_weights, closed
from ..instantiation import lemma_fact
from ..lowering import Lowering
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..totals.horizon_induction import inductively
from ..totals.inside import is_in_induction
from .completion import ONE_FORM, Completion, Multiple, is_letter
from .words import TRACES, algebra, has_matrix, places, rotations, turned, word_in, written

_STEPS = (80, 200, 500, 1500, 4000)  # Of the completion, by effort, for a target.
_MOST_REDUCED, _MOST_CROSSED = 40, 8
_OF_A_MATRIX = ("operator_norm", "det", "rank", "eigmin", "eigmax")


class _Completions(dict[tuple[object, ...], Completion]):
    """By hypotheses and equations."""


def _meanings(pool: Pool) -> Iterator[Fact | None]:
    """The equations that make inverses and roots what they are."""
    for atom in (term for term in pool.of("inv", "matrix_sqrt") if pool.form.term(term) is term):
        (matrix,) = atom.args
        if atom.op == "matrix_sqrt":
            yield lemma_fact(pool, "square-of-the-root", A=matrix)
        elif matrix.op == "inv":
            yield lemma_fact(pool, "inverse-is-unique", A=matrix, B=matrix.args[0])
        elif not is_letter(pool.form(matrix)):
            yield from (lemma_fact(pool, name, A=matrix) for name in ("right-inverse", "left-inverse"))
        if atom.op == "matrix_sqrt" and call("inv", matrix) in pool.terms:
            yield lemma_fact(pool, "right-inverse", A=matrix)


def completion_for(pool: Pool) -> Completion | None:
    if not has_matrix(*pool.terms):
        return None
    equations = [fact for fact in pool.stating("==") if fact.statement.args[0].sort.size]
    equations = [fact for fact in equations if pool.form(gap_of(fact.statement))]
    known = pool.reasoner.prover.memory(_Completions)
    atoms = (term for term in pool.of("inv", "matrix_sqrt") if pool.form.term(term) is term)
    key = pool.goal.given, pool.reasoner.effort, frozenset(atoms), frozenset(fact.statement for fact in equations)
    if key not in known:
        equations += filter(None, _meanings(pool))
        if not equations:
            return None
        solved = frozenset(atom for _, atom in Lowering(pool).solved)
        known[key] = Completion(pool.goal, pool.reasoner, pool.form, equations, solved, pool.of("inv"))
    return known[key]


def by_rewriting(lowering: Lowering) -> Theorem | None:
    """For an equation between vectors or matrices. What is left is for each word's coefficient to vanish."""
    pool, target = lowering.pool, lowering.goal.target
    if target.op != "==" or not target.args[0].sort.size or pool.notes.get(by_rewriting) is False:
        return None
    if not (completion := completion_for(pool)):
        return None
    gap, most = completion.polynomial(pool.form(gap_of(target))), _STEPS[pool.reasoner.effort]
    rest, used = completion.reduced(gap)
    while rest and completion.steps < most and pool.reasoner.prover.work > 0:
        count = completion.steps + max(4, completion.steps // 4)
        completion.extended(count)
        rest, more = completion.reduced(rest)
        used += more
        if completion.steps < count:
            break
    if not used or any(not value.powers for value in rest.values()):
        return None

    def by_coefficients(goal: Sequent) -> Theorem | None:
        left = Pool(goal, pool.reasoner)
        left.notes[by_rewriting] = False
        for fact in (*pool.facts, *reductions(left)):
            left.add(fact)
        return closed(left, [by_evidence, by_weights, by_scalars])

    return completion.proof(pool.goal, used, lambda term: term, by_coefficients if rest else algebra(pool.reasoner))


def _ways(atom: Term, pool: Pool) -> Iterator[tuple[Word, Callable[[Term], Term]]]:
    """The atom as a linear function of a word."""
    word = word_in(atom, pool.form)
    if atom.op != "dot":
        yield from ((way, lambda term: call("trace", term)) for way in rotations(word, pool.form))
    elif word:
        for way in (word, turned(word, pool.form)):
            yield way[1:], lambda term, row=way[0].atom: call("dot", row, term)


def _reduction(atom: Term, pool: Pool, completion: Completion) -> Fact | None:
    if atom.op in _OF_A_MATRIX:
        (matrix,) = atom.args
        rest, used = completion.reduced(completion.polynomial(pool.form(matrix)))
        if not used:
            return None
        simpler = completion.term(rest, matrix.sort)
        return congruent(pool, atom, completion.fact(compare(matrix, "==", simpler), used))
    for word, around in _ways(atom, pool):
        rest, used = completion.reduced({word: ONE_FORM})
        if used:
            value = pool.form.term(around(completion.term(rest, written(word).sort)))
            if value is not atom:
                return completion.fact(compare(atom, "==", value), used, around)
    return None


def congruent(pool: Pool, atom: Term, equation: Fact) -> Fact:
    """The same operation on the two sides of an equation."""
    old, new = equation.statement.args
    hole, value = sym(fresh_name("hole", pool.goal.names), old.sort), call(atom.op, new)
    context = compare(call(atom.op, hole), "==", value)
    return pool.derived(
        compare(atom, "==", value), substitute_equal, equation, context=context, hole=hole, old=old, new=new
    )


def inner_products(pool: Pool) -> list[Term]:
    """The inner products and traces that are atoms of the pool's terms, squared norms among them."""
    for size in pool.of("norm", "frobenius"):
        if (inner_products, size) not in pool.notes:
            pool.notes[inner_products, size] = True
            with suppress(RejectedError):
                pool.notice(pool.form.term(size**2))
    return [atom for atom in pool.of("dot", *TRACES) if not atom.sort.size and word_in(atom, pool.form)]


def _undivided(pool: Pool, completion: Completion) -> Iterator[Fact]:
    """Multiples of the equations that could not be solved for a word, where they hold an atom in use."""
    atoms = [atom for atom in inner_products(pool) if pool.terms[atom] <= 2] if completion.undivided else []
    for (word, around), equation in product((way for atom in atoms for way in _ways(atom, pool)), completion.undivided):
        for left, right in (place for part in equation.polynomial if part for place in places(part, word)):
            multiple = Multiple(ONE_FORM, left, equation, right)
            value = pool.form.term(around(completion.value(multiple, written(word).sort)))
            yield completion.fact(compare(value, "==", ZERO), [multiple], around)


def _cross_products(pool: Pool) -> Iterator[Term]:
    """Of the vectors whose squared norms are in use, as completing a square may bring those in."""
    words = [word_in(atom, pool.form) for atom in inner_products(pool) if atom.op == "dot" and pool.terms[atom] <= 1]
    halves = [word[len(word) // 2 :] for word in words if len(word) % 2 == 0 and word == turned(word, pool.form)]
    for x, y in combinations(map(written, halves[:_MOST_CROSSED]), 2):
        if x.sort.shape == y.sort.shape and (atom := pool.form.term(call("dot", x, y))) not in pool.terms:
            yield atom


def reductions(pool: Pool) -> Iterator[Fact]:
    """What the equations make of each inner product, trace, norm and determinant."""
    if not (completion := completion_for(pool)):
        return
    completion.extended()
    yield from _undivided(pool, completion)
    for atom in _cross_products(pool):
        if (reductions, completion, atom) not in pool.notes:
            pool.notes[reductions, completion, atom] = True
            yield from filter(None, [_reduction(atom, pool, completion)])
    for _ in range(_MOST_REDUCED):
        atoms = (*inner_products(pool), *(term for term in pool.of(*_OF_A_MATRIX) if pool.form.term(term) is term))
        pending = [atom for atom in atoms if (reductions, completion, atom) not in pool.notes]
        if not pending:
            return
        for atom in pending:
            pool.notes[reductions, completion, atom] = True
            with suppress(RejectedError, IllFormedError):
                yield from filter(None, [_reduction(atom, pool, completion)])


def _definitions(goal: Sequent) -> Iterator[tuple[Term, Term, Term]]:
    """Each hypothesis that gives a matrix or a vector of the target, with that and its value."""
    equations = [fact for fact in goal.given if fact.op == "==" and fact.args[0].sort.size and has_matrix(fact)]
    nodes = set(all_subterms(goal.target)) if equations else set[Term]()
    for fact in equations:
        for old, new in (fact.args, fact.args[::-1]):
            if old.op in ("sym", "index") and old in nodes and old not in all_subterms(new):
                yield fact, old, new


def _is_sole(goal: Sequent, equation: Term, old: Term) -> bool:
    """Whether nothing else is assumed of it."""
    return all(head(old).name not in fact.free for fact in goal.given if fact is not equation)


def has_sole_definition(goal: Sequent) -> bool:
    return any(_is_sole(goal, equation, old) for equation, old, _ in _definitions(goal))


def by_definition(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Write it out in the target. If it then occurs nowhere else, its equation would only be in the way."""
    found = sorted(_definitions(goal), key=lambda parts: not _is_sole(goal, *parts[:2]))
    if not found:
        return None
    (equation, old, new), hole = found[0], sym(fresh_name("hole", goal.names), found[0][1].sort)

    def go_on(now: Sequent) -> Theorem | None:
        if not _is_sole(goal, equation, old):
            return reasoner.prove(now)
        with reasoner.at(reasoner.depth + 1):
            return reasoner.each(now, forget, kept=tuple(i for i, fact in enumerate(now.given) if fact is not equation))

    context = replace(goal.target, {old: hole})
    return reasoner.by(goal, substitute_equal, then=go_on, context=context, hole=hole, old=old, new=new)


def _exponents(goal: Sequent) -> list[Term]:
    powers = (node for node in all_subterms(goal.target) if node.op == "matrix_power")
    symbols = (symbol for power in powers for symbol in sorted(power.args[1].symbols, key=str))
    return [
        symbol for symbol in dict.fromkeys(symbols) if symbol in goal.target.symbols and symbol.name not in goal.sizes
    ]


def has_powers(goal: Sequent) -> bool:
    return goal.target.op in RELATIONS and bool(_exponents(goal)) and not is_in_induction(goal)


def by_induction_on_powers(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    for exponent, start in product(_exponents(goal)[:1], (ONE, ZERO)):
        if reasoner.aside(goal.showing(compare(start, "<=", exponent)), 0):
            with reasoner.at(reasoner.depth + 1):
                fact = inductively(goal, reasoner, goal.target, exponent, start)
            return fact and fact.theorem
    return None
