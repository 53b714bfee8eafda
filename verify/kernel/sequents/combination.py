"""Linear combinations of words in matrices and vectors, with Laurent polynomials in real atoms as coefficients."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ....theory.terms.sort import Sort
from ....theory.terms.sorted_operations import size_term, zero_of
from ....theory.terms.term import ONE, Term, add, call, div, mul, num
from ..goal import require

MAX_TERMS = 5000


class Factor(NamedTuple):
    """A matrix or a column, or its transpose."""

    atom: Term
    transposed: bool = False

    @property
    def is_row(self) -> bool:
        return self.transposed and self.atom.sort.kind == "vector"

    @property
    def is_column(self) -> bool:
        return not self.transposed and self.atom.sort.kind == "vector"


# Exponents are whole, except that of an exponential. An atom may be a sum, which is then never multiplied out.
Monomial = frozenset[tuple[Term, int | Fraction]]
Word = tuple[Factor, ...]  # Empty for a number, and for the identity.
Combination = dict[tuple[Monomial, Word], Fraction]
UNIT: Monomial = frozenset()


@lru_cache(maxsize=65536)
def order(term: Term) -> tuple[int, str, int]:
    """A fixed order of terms."""
    return term.size, term.name or term.op, hash(term)


def word_order(word: Word) -> list[tuple[tuple[int, str, int], bool]]:
    return [(order(factor.atom), factor.transposed) for factor in word]


def powers(monomial: Monomial) -> list[tuple[Term, int | Fraction]]:
    return sorted(monomial, key=lambda power: order(power[0]))


def summands(combination: Combination) -> list[tuple[Monomial, Word, Fraction]]:
    def key(item: tuple[Monomial, Word]) -> object:
        return word_order(item[1]), not item[0], [(order(atom), n) for atom, n in powers(item[0])]

    return [(*item, combination[item]) for item in sorted(combination, key=key)]  # pyright: ignore[reportArgumentType, reportCallIssue]


def constant(value: int | Fraction) -> Combination:
    return {(UNIT, ()): Fraction(value)} if value else {}


def single(atom: Term, exponent: int | Fraction = 1) -> Combination:
    if atom.sort.size:
        return {(UNIT, (Factor(atom),)): Fraction(1)}
    return {(frozenset({(atom, exponent)}), ()): Fraction(1)}


def number_in(combination: Combination) -> Fraction | None:
    return combination.get((UNIT, ()), Fraction(0)) if combination.keys() <= {(UNIT, ())} else None


def total(combinations: Iterable[Combination]) -> Combination:
    found: Combination = {}
    for combination in combinations:
        for key, value in combination.items():
            found[key] = found[key] + value if key in found else value
        require(len(found) <= MAX_TERMS, "a term is too large to expand")
    return {key: value for key, value in found.items() if value}


def monomial_product(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b:
        return a or b
    exponents = dict(a)
    for atom, n in b:
        exponents[atom] = exponents.get(atom, 0) + n
    return frozenset((atom, 1 if atom.op == "indicator" and n > 0 else n) for atom, n in exponents.items() if n)


def scaled(combination: Combination, value: int | Fraction, monomial: Monomial = UNIT) -> Combination:
    if not monomial:
        return {key: own * value for key, own in combination.items()} if value else {}
    return total({(monomial_product(m, monomial), word): own * value} for (m, word), own in combination.items())


def by_word(combination: Combination) -> dict[Word, Combination]:
    """The coefficient of each word."""
    found: dict[Word, Combination] = {}
    for monomial, word, value in summands(combination):
        found.setdefault(word, {})[monomial, ()] = value
    return found


def _raised(atom: Term, n: int | Fraction) -> Term:
    if atom.op == "exp" and n != 1:
        return call("exp", -atom.args[0] if n == -1 else n * atom.args[0])
    return atom if n == 1 else atom**n


def monomial_term(monomial: Monomial, value: int | Fraction = 1, *tensor: Term) -> Term:
    top = [_raised(atom, n) for atom, n in powers(monomial) if n > 0 or atom.op == "exp"]
    bottom = [_raised(atom, -n) for atom, n in powers(monomial) if n < 0 and atom.op != "exp"]
    size = [] if abs(value) == 1 else [num(abs(value))]
    term = mul(*size, *top, *tensor)
    term = div(term, mul(*bottom)) if bottom else term
    return -term if value < 0 else term


def word_term(word: Word, sort: Sort) -> Term:
    for i, factor in enumerate(word):
        if factor.is_row:
            right = word_term(transposed(word[i:]), factor.atom.sort)
            return call("outer", word_term(word[:i], word[i - 1].atom.sort), right)
    if not word:
        return call("Id", size_term(sort.size[0])) if sort.size else ONE
    return mul(*(call("transpose", factor.atom) if factor.transposed else factor.atom for factor in word))


def transposed(word: Word) -> Word:
    return tuple(Factor(factor.atom, not factor.transposed) for factor in reversed(word))


def term_of(combination: Combination, sort: Sort) -> Term:
    parts = [
        monomial_term(monomial, value, *([word_term(word, sort)] if sort.size else []))
        for monomial, word, value in summands(combination)
    ]
    return add(*parts) if parts else zero_of(sort)
