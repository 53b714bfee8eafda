"""Goals about functions of one symmetric matrix: name that matrix, and prove the goal of its eigenvalues."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from .....theory.terms.propositions import as_relation, compare
from .....theory.terms.renaming import resorted
from .....theory.terms.sort import IllFormedError
from .....theory.terms.sorted_operations import RELATIONS
from .....theory.terms.term import (
    ONE,
    OPERATIONS,
    ZERO,
    Term,
    all_subterms,
    call,
    fresh_name,
    rebuild,
    scope_of,
    subterms,
    sym,
    symbols_of,
)
from ....kernel.goal import Goal, RejectedError, Sequent
from ....kernel.rules.sequent_logic import eliminate_fact, lemma_instance, take_cases, use_lemma
from ....kernel.rules.sequent_matrices import EIGENVALUES, gap_of, is_matrix_order, spectral
from ....kernel.rules.sequent_totals import is_real_relation, normalise
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import EXTREMA
from ....kernel.theorem import Theorem
from ...toolkit.samples import is_plausible
from ..closing import by_evidence, by_weights, closed, directly
from ..instantiation import hypothesis_instances, lemma_instances, meaning_of
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..structure import fresh_variable, is_named
from ..totals.products import by_logarithms, has_products
from ..totals.termwise import by_termwise, has_totals, with_facts
from ..used_lemmas import UsedLemma
from .one_matrix import SPECTRAL, Renaming, bases_of, through_squares, total_as_trace
from .one_update import without_sums
from .positive_order import Square, from_square, positive, quickly
from .words import has_matrix, identity, written

_MOST_BASES = 4
_DEPTH = 3
_SHARE = 0.5  # Of the work that is left.


def _hypotheses(renaming: Renaming, target: Term, facts: list[Fact]) -> dict[Term, Fact]:
    """Renamed: those about the matrix alone, and those that link its numbers with the target's."""
    renamed: dict[Term, Fact] = {}
    for fact in (fact for fact in facts if fact.statement.op in RELATIONS and fact.statement.args[0].sort.is_linear):
        with suppress(RejectedError, IllFormedError):
            renamed.setdefault(renaming.statement(fact.statement), fact)
    sizes = renaming.matrix.sizes
    names, chosen = set(target.free) | renaming.matrix.free, {}
    for _ in range(3):
        chosen = {own: fact for own, fact in renamed.items() if own.free & names - sizes or own.free <= names}
        names = names.union(*(own.free for own in chosen))
    return {own: fact for own, fact in chosen.items() if fact.theorem}


def _with_extremes_named(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Go on with names for the places where the largest and least values are taken."""
    pool = Pool(goal, reasoner)
    for extremum in {pool.form.term(term): term for term in pool.of(*EXTREMA)}.values():
        for fact in meaning_of(pool.form.term(extremum), "attained", pool):
            if not is_named(fact.statement, pool):
                step = {"fact": fact.statement, "variable": fresh_variable(goal, fact.statement)}
                return reasoner.by(
                    goal, take_cases, fact, then=partial(_with_extremes_named, reasoner=reasoner), **step
                )
    return _about_eigenvalues(goal, reasoner)


def _squared(side: Term) -> Term:
    if side.op in ("mul", "div"):
        return rebuild(side, map(_squared, side.args))
    return side.args[0] if side.op == "sqrt" else side**2


def _about_eigenvalues(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """The steps that such a goal is likeliest to need come before the general search."""
    target = goal.target
    if target.op in ("<=", ">=") and as_relation(target).sides[0].op == "sqrt":
        small, large = as_relation(target).sides
        squared = compare(_squared(small), "<=", _squared(large))
        if proof := _about_eigenvalues(goal.showing(squared), reasoner):
            fact = Fact(squared, lambda: proof)
            signs = (
                reasoner.conjecture(goal, compare(node.args[0], ">=", ZERO))
                for node in subterms(target)
                if node.op == "sqrt"
            )
            if theorem := with_facts(goal, reasoner, fact, *signs):
                return theorem
    if has_products(goal) and (
        theorem := by_logarithms(goal, reasoner, partial(_about_eigenvalues, reasoner=reasoner))
    ):
        return theorem
    with without_sums(reasoner):
        theorem = by_termwise(goal, reasoner) if has_totals(goal) else None
    return theorem or reasoner.prove(goal)


def _with_one_eigenvalue(term: Term, values: Term, sizes: frozenset[str]) -> Term:
    if term.op == "index" and term.args[0] is values:
        return sym(values.name)
    is_whole = scope_of(term) == 3 or (scope_of(term) and term.args[2] is ONE and term.args[3].name in sizes)
    if is_whole and any(node.op == "index" and node.args[1] is term.args[1] for node in all_subterms(term)):
        return _with_one_eigenvalue(term.args[0], values, sizes)
    return rebuild(term, (_with_one_eigenvalue(arg, values, sizes) for arg in term.args))


def _seems_true(goal: Sequent, values: Term) -> bool:
    """By samples of a single eigenvalue, where that can be told."""
    statements = [part for part in (goal.target, *goal.given) if part.op not in ("symmetric", "decreasing")]
    integers = frozenset(s.name for part in statements for s in part.symbols if s.sort.whole) - goal.sizes
    with suppress(RejectedError, IllFormedError):
        parts = [resorted(_with_one_eigenvalue(part, values, goal.sizes)) for part in statements]
        if all(part.op in RELATIONS for part in parts):
            target, *given = (as_relation(part).substitute(dict.fromkeys(goal.sizes, 1)) for part in parts)
            return is_plausible(Goal(tuple(given), target, integers))
    return True


def _on_the_spectrum(general: Sequent, matrix: Term, reasoner: Reasoner) -> Theorem | None:
    names = general.names.union(node.name for node in all_subterms(general.target, *general.given))
    values = sym(fresh_name("l", names), EIGENVALUES)

    def prove(goal: Sequent) -> Theorem | None:
        return _with_extremes_named(goal, reasoner) if _seems_true(goal, values) else None

    with reasoner.at(max(reasoner.depth, _DEPTH)), reasoner.prover.within(int(reasoner.prover.work * _SHARE)):
        return reasoner.recall(general) or reasoner.by(general, spectral, then=prove, matrix=matrix, values=values)


def _of_the_base(renaming: Renaming, pool: Pool) -> Iterator[tuple[Term, Fact | None]]:
    """What its form shows. An outer product has only one eigenvalue other than 0."""
    matrix = renaming.matrix
    base = pool.form.term(renaming.values[matrix])
    if sign := quickly(pool, positive(base, ">")) or quickly(pool, positive(base)):
        yield positive(matrix, sign.statement.op), sign
    if base.op == "outer":
        length = renaming.opaque(pool.form.term(call("trace", base)))
        yield compare(matrix * matrix, "==", length * matrix), None
        yield compare(call("trace", matrix), "==", length), None
        yield compare(length, ">=", ZERO), None


def _as_function_of(base: Term, pool: Pool, is_mixed: bool) -> Theorem | None:
    renaming = Renaming(pool, base)
    target, name = renaming.statement(pool.goal.target), renaming.matrix.name
    hypotheses: dict[Term, Fact | None] = {**_hypotheses(renaming, target, pool.facts)}
    linked = (own for own in hypotheses if is_real_relation(own) and own.free & target.free - own.sizes)
    if not any(name in part.free for part in (target, *linked)):
        return None
    # Of a number that is neither a function of the base nor in a hypothesis, nothing would be known.
    unknown = target.free.intersection(symbol.name for symbol in renaming.values) - {name}
    if base.op == "outer":
        unknown -= renaming.opaque(pool.form.term(call("trace", base))).free
    if unknown.difference(*(own.free for own in hypotheses)) or (unknown and not is_mixed):
        return None
    if not pool.reasoner.aside(pool.goal.showing(call("symmetric", base)), 1):
        return None
    hypotheses |= dict(_of_the_base(renaming, pool))
    general = Sequent((call("symmetric", renaming.matrix), *hypotheses), target)
    if not (theorem := _on_the_spectrum(general, renaming.matrix, pool.reasoner)):
        return None
    values = tuple((own, renaming.values.get(s, s)) for own, s in symbols_of(target, *general.given).items())
    statement, needs = lemma_instance(general, values)
    pairs = zip(needs[len(needs) - len(hypotheses) :], hypotheses.values(), strict=True)
    links = [fact for facts in renaming.links.values() for fact in facts]
    restated = [restatement(pool, need, fact, links) for need, fact in pairs if fact]
    parameters = {"name": "", "given": general.given, "statement": target, "values": values}
    instance = pool.derived(statement, use_lemma, theorem, *restated, **parameters)
    return restatement(pool, pool.goal.target, instance, links).theorem


def restatement(pool: Pool, statement: Term, fact: Fact, links: list[Fact]) -> Fact:
    """A relation whose gap has the normal form of the fact's, or would have by the links."""
    if statement is fact.statement:
        return fact
    if is_matrix_order(statement):
        return from_square(pool, statement, Square(fact, identity(statement.args[0].sort)), *links)
    if is_real_relation(statement):
        return pool.derived(statement, normalise, fact, *links, facts=tuple(part.statement for part in (fact, *links)))
    return pool.derived(statement, eliminate_fact, fact, fact=fact.statement, values=())


def _outside_chance(term: Term) -> tuple[Term, ...]:
    return () if term.args and OPERATIONS[term.op].averages else term.args


def is_spectral(goal: Sequent) -> bool:
    target = goal.target
    if target.op not in RELATIONS or target.op == "!=" or target.args[0].sort.kind == "vector":
        return False
    if target.args[0].sort.size:
        return target.args[0].sort.is_square
    nodes = list(subterms(target, children=_outside_chance)) if is_real_relation(target) else []
    return any(
        node.op in SPECTRAL or (node.op == "Sum" and has_matrix(node) and total_as_trace(node, linear_form()))
        for node in nodes
    )


def by_eigenvalues(goal: Sequent, reasoner: Reasoner, is_mixed: bool = False) -> Theorem | None:
    """If `is_mixed`, the target may also have numbers that come from other matrices."""
    pool = Pool(goal, reasoner)
    pool.grow([hypothesis_instances, *(source for source in reasoner.sources if isinstance(source, UsedLemma))])
    quoted = Pool(goal, reasoner)
    if theorem := closed(pool, [by_evidence, by_weights]) or (
        directly(quoted) if quoted.grow([lemma_instances]) else None
    ):
        return theorem
    numbers = [term for term in all_subterms(goal.target) if term.op in SPECTRAL]
    squares = (square for term in numbers for _, square in through_squares(term))
    matrices = [term.args[0] for term in (*numbers, *squares)]
    matrices += (call("transpose", term.args[0]) * term.args[0] for term in numbers if term.op == "frobenius")
    words = (total_as_trace(term, pool.form) for term in subterms(goal.target))
    matrices += (written(word[-1:]) for word in words if word)
    if goal.target.args[0].sort.size:
        matrices.insert(0, gap_of(goal.target))
    bases = dict.fromkeys(pool.form.term(base) for matrix in matrices for base in bases_of(matrix, pool))
    for base in islice((base for base in bases if base.sort.is_square), _MOST_BASES):
        with suppress(RejectedError, IllFormedError):
            if theorem := _as_function_of(base, pool, is_mixed):
                return theorem
    return None
