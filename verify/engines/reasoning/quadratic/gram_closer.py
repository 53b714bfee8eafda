"""Closing a goal with squares: the inner products of any numbers, vectors or matrices form a semidefinite matrix."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import cast

from .....theory.terms.definitions import inner_product
from .....theory.terms.sort import IllFormedError, Sort
from .....theory.terms.term import ONE, Term, add
from ....kernel.goal import RejectedError
from ....kernel.sequents.combination import Factor, Monomial, Word, monomial_term, order, transposed, word_term
from ....kernel.sequents.linear_form import LinearForm
from ....kernel.theorem import Theorem
from ..closing import close_with, suggest_cases
from ..lowering import Lowering, System
from ..parameter_field import Parameters
from ..weights import CONSTANT, Row, coefficients_of, usable
from .multipliers import Block, MultiplierSearch

_MOST_ELEMENTS = (12, 16, 20, 24, 28)  # In one block, by effort.
_SIZES = ("norm", "frobenius", "abs")


def _word(term: Term, form: LinearForm) -> Word:
    return next(iter(form(term)))[1]


def _roots(atom: Term, form: LinearForm) -> Iterator[Term]:
    """The vectors or matrices of which an inner product or a trace is the squared length."""
    if atom.op == "dot":
        word = (Factor(atom.args[0], True), *_word(atom.args[1], form))
        turns = [word]
    else:
        word = _word(atom.args[0], form)
        turns = [way[i:] + way[:i] for way in (word, transposed(word)) for i in range(len(word))]
    for turn in turns if len(word) % 2 == 0 else ():
        with suppress(IllFormedError):
            root = form.term(word_term(turn[len(word) // 2 :], atom.args[0].sort))
            if form.term(inner_product(root, root)) is atom:
                yield root


def _elements(keys: list[Monomial], form: LinearForm) -> Iterator[Term]:
    """Each whose square is a key or holds only parameters, and each norm that stands alone."""
    yield ONE
    for key in keys:
        odd = [(atom, n) for atom, n in key if n % 2 and atom.op != "exp"]
        half = frozenset((atom, Fraction(n) / 2 if atom.op == "exp" else n // 2) for atom, n in key if n != 1)
        if not odd and all(n != 1 for _, n in key):
            yield monomial_term(half)
        elif len(odd) == 1 and odd[0][0].op in ("dot", "trace"):
            yield from (monomial_term(half, 1, root) for root in _roots(odd[0][0], form))
        for atom, _ in sorted(key, key=lambda power: order(power[0])):
            if atom.op in _SIZES:
                yield atom
            elif atom.op == "dot":
                yield from (arg for arg in atom.args if arg.op == "Ones")
            elif atom.op == "trace" and len(key) == 1 and len(_word(atom.args[0], form)) == 1:
                yield word_term((), atom.args[0].sort)


def blocks_for(rows: Iterable[Row], system: System) -> list[Block]:
    """Elements share a block if the rows hold their inner products, one with the next."""
    lowering = system.lowering
    keys = cast(list[Monomial], list(dict.fromkeys((CONSTANT, *(key for row in rows for key in row.coefficients)))))
    by_shape: dict[Sort, list[Term]] = {}
    paired = (arg for atom in sorted(system.parameters, key=order) if atom.op == "dot" for arg in atom.args)
    for element in dict.fromkeys((*_elements(keys, lowering.pool.form), *paired)):
        by_shape.setdefault(element.sort.shape, []).append(element)

    def product(a: Term, b: Term) -> Row:
        return system.row(lowering.pool.form.term(inner_product(a, b) * (1 if a is b else 2)))

    blocks, present = [], set[Hashable](keys)
    for left in by_shape.values():
        while left:
            group = [left.pop(0)]
            for a in group:
                group += (b for b in left if present.intersection(product(a, b).coefficients))
                left = [b for b in left if b not in group]
            group = group[: _MOST_ELEMENTS[lowering.pool.reasoner.effort]]
            pairs = combinations_with_replacement(range(len(group)), 2)
            blocks.append(Block(tuple(group), {(i, j): product(group[i], group[j]) for i, j in pairs}))
    return blocks


def _cells(blocks: list[Block]) -> list[Row]:
    return [row for block in blocks for row in block.products.values()]


def _usable(system: System, rows: dict[int, Row]) -> tuple[dict[int, Row], list[Block]]:
    blocks = blocks_for((system.target, *rows.values()), system)
    spare, numbered = {key for row in _cells(blocks) for key in row.coefficients}, list(rows.items())
    return dict(numbered[i] for i in usable(system.target, list(rows.values()), spare)), blocks


def _decomposed(system: System) -> Theorem | None:
    lowering, target = system.lowering, system.target
    rows, blocks = _usable(system, dict(enumerate(system.rows)))
    if len(rows) < len(system.rows):  # Fewer rows leave fewer elements, and those fewer rows.
        rows, blocks = _usable(system, rows)
    cells = _cells(blocks)
    keys = {key for row in (*cells, *rows.values()) for key in row.coefficients}
    if len(cells) == 1 or not target.coefficients.keys() <= keys or not system.is_new("gram", rows):
        return None
    parameters = Parameters(system.given, system.integers, coefficients_of(target, *rows.values(), *cells))
    reasoner = lowering.pool.reasoner
    # Samples of norms and inner products need not be those of any vectors, so weights in them are seldom found.
    is_thorough = reasoner.prover.work > 0 and (system is lowering.systems[0] or reasoner.effort > 0)
    found = MultiplierSearch(target, rows, blocks, parameters, reasoner.prover.spend).run(is_thorough)
    if found and found.case:
        suggest_cases(lowering, found.case)
    if found is None or found.case:
        return None
    squares = [
        (add(*(element if c is ONE else lowering.restored(c) * element for c, element in square.parts)), square.weight)
        for square in found.squares
    ]
    return close_with(lowering, system.facts, system.about, found.weights, squares)


def by_squares(lowering: Lowering) -> Theorem | None:
    for system in lowering.systems if lowering.goal.target.op != "==" else ():
        with suppress(RejectedError, IllFormedError):
            if theorem := _decomposed(system):
                return theorem
    return None
