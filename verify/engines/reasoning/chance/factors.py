"""The parts of a random term in normal form."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from .....theory.terms.definitions import definition
from .....theory.terms.printer import split_range
from .....theory.terms.sort import REAL
from .....theory.terms.term import ONE, OPERATIONS, Term, call, mul, subterms
from ....kernel.goal import require
from ....kernel.rules.sequent_chance import Product
from ....kernel.sequents.combination import monomial_term, powers, summands, term_of, word_term
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import is_linear_total


class Split(NamedTuple):
    """A body as `factor` times `term`, in the words of the rule `condition`."""

    term: Term
    factor: Term = ONE
    product: Product = "mul"
    is_first: bool = False

    @property
    def whole(self) -> Term:
        return call(self.product, *((self.term, self.factor) if self.is_first else (self.factor, self.term)))


def factors_of(body: Term) -> list[tuple[Term, int | Fraction]]:
    """Of a product with no number in it. A vector or a matrix comes last."""
    require(len(form := linear_form()(body)) == 1, "that is no product")
    ((monomial, word),) = form
    return [*powers(monomial), *([(word_term(word, body.sort), 1)] if word else [])]


def product_of(factors: list[tuple[Term, int | Fraction]]) -> Term:
    return monomial_term(
        frozenset(power for power in factors if not power[0].sort.size),
        1,
        *(atom for atom, _ in factors if atom.sort.size),
    )


def split_by(body: Term, is_outside: Callable[[Term], bool]) -> Split:
    """With as many factors as may be in `factor`, and the others in `term`. An inner product is cut in two."""
    outside, inside = [], []
    for power in factors_of(body):
        (outside if is_outside(power[0]) else inside).append(power)
    for atom, n in inside:
        for is_first in (False, True) if atom.op in ("dot", "outer") and n == 1 else ():
            end, rest = atom.args[:: -1 if is_first else 1]
            if is_outside(end):
                others = product_of([power for power in inside if power[0] is not atom])
                term, factor = (linear_form().term(mul(*pair)) for pair in ((others, rest), (product_of(outside), end)))
                return Split(term, factor, "dot" if atom.op == "dot" else "outer", is_first)
    return Split(product_of(inside), product_of(outside))


def random_part(term: Term) -> tuple[Term, Term]:
    """Of a number; and the constant that is left."""
    form = linear_form()(term)
    random = {key: value for key, value in form.items() if any(atom.sort.random for atom, _ in key[0])}
    return term_of(random, REAL), term_of({key: value for key, value in form.items() if key not in random}, REAL)


def coefficient(term: Term, atom: Term) -> Term | None:
    """Of an atom in which the number is linear."""
    own = {key: value for key, value in linear_form()(term).items() if (atom, 1) in key[0]}
    return term_of({(monomial - {(atom, 1)}, ()): value for (monomial, _), value in own.items()}, REAL) if own else None


def written_sign(term: Term) -> int:
    """The sign that a number would have if its atoms were positive, and its first term the largest."""
    parts = summands(linear_form()(term))
    constants = [value for monomial, _, value in parts if not monomial]
    return 0 if not parts else 1 if (constants or [parts[0][2]])[0] > 0 else -1


def outer_atoms(term: Term) -> list[Term]:
    """The parts that are under no binder and in no average, innermost first."""
    return list(subterms(term, children=lambda node: () if _is_closed(node) else node.args))


def _is_closed(node: Term) -> bool:
    return not node.args or OPERATIONS[node.op].averages or bool(OPERATIONS[node.op].scope)


def as_mean(node: Term) -> Term | None:
    """An expectation, or the one that a variance or a probability stands for, unless it is on an event."""
    meaning = definition(node) if node.op in ("Var", "Cov", "probability") else node
    return meaning if meaning and meaning.op == "mean" and is_linear_total(meaning) else None


def mean(body: Term, *conditions: Term) -> Term:
    return call("mean", body, *conditions)


def sum_over(binder: Term, body: Term) -> Term:
    """Over the values of the binder's variable."""
    ends, rest = split_range(*binder.args[1:])
    is_range = len(ends) == 2 and not rest and binder.args[1].sort.whole
    return call("Sum", body, binder.args[1], *ends) if is_range else call("SumOver", body, *binder.args[1:])
