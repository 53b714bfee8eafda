"""Gröbner bases of equations between words in matrices and vectors, with rational functions as coefficients.

The normal form already cancels `A*inv(A)` and makes a number of a row times a column. Overlaps with those are followed
too, which is how the Sherman-Morrison formula comes out of the definition of an inverse.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from gmpy2 import mpq

from .....theory.terms.propositions import compare
from .....theory.terms.sort import Sort
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import ZERO, Term, add, all_subterms, fresh_name, replace, sym
from ....kernel.goal import Sequent
from ....kernel.normal.context import context_for
from ....kernel.normal.polynomial import Form, form_term
from ....kernel.rules.sequent_matrices import add_congruences, gap_of
from ....kernel.sequents.combination import Combination, Factor, Word, by_word, word_order, word_term
from ....kernel.sequents.linear_form import LinearForm
from ....kernel.sequents.scalarisation import Scalariser
from ....kernel.theorem import Theorem
from ..reasoner import Continuation, Fact, Reasoner
from .words import algebra, form_of, places, turned, written

Polynomial = dict[Word, Form]
ONE_FORM = Form(mpq(1))
_STEPS = (30, 60, 120, 200, 300)  # By effort.
_LONGEST_OVERLAP = 8
_MOST_REDUCTIONS = 200
_SIDE_DEPTH, _SIDE_WORK = 3, 100  # For showing that a coefficient is not zero, and that an inverse exists.


@dataclass(frozen=True, eq=False)
class Equation:
    """The polynomial is the gap of the fact, or its transpose."""

    polynomial: Polynomial
    fact: Fact
    is_turned: bool = False


@dataclass(frozen=True)
class Multiple:
    coefficient: Form
    left: Word
    equation: Equation
    right: Word


class Completion:
    def __init__(
        self,
        goal: Sequent,
        reasoner: Reasoner,
        form: LinearForm,
        facts: Iterable[Fact],
        solved: frozenset[Term],
        inverses: Iterable[Term],
    ) -> None:
        """The atoms of `solved` are removed first, and then the inverses of compound matrices."""
        self._goal, self._reasoner, self.form, self._solved = goal, reasoner, form, solved
        self._scalar, self._normal = Scalariser(form), context_for((), frozenset()).normal
        self.rules: dict[Word, Equation] = {}  # By the leading word, whose coefficient is 1.
        self.undivided: list[Equation] = []  # The coefficient of its leading word may be 0.
        self._queue: list[tuple[object, int, list[Multiple]]] = []
        self._numbers, self.steps = count(), 0
        equations = [Equation(self.polynomial(form(gap_of(fact.statement))), fact) for fact in facts]
        self._inverses: dict[Factor, Factor] = {}
        for atom in inverses:
            if form.term(atom) is atom and is_letter(self.form(atom.args[0])):
                ((_, word),) = form(atom.args[0])
                for (a,), (b,) in (((Factor(atom),), word), (turned((Factor(atom),), form), turned(word, form))):
                    self._inverses |= {a: b, b: a}
        for equation in (equation for equation in equations if equation.polynomial):
            self._push(max(equation.polynomial, key=self.rank), [Multiple(ONE_FORM, (), equation, ())])

    def _is_heavy(self, atom: Term) -> bool:
        return atom.op == "inv" and (atom.args[0] in self._solved or not is_letter(self.form(atom.args[0])))

    def rank(self, word: Word) -> tuple[object, ...]:
        solved = sum(factor.atom in self._solved for factor in word)
        matrices = sum(factor.atom.sort.kind == "matrix" for factor in word)
        return solved, sum(self._is_heavy(factor.atom) for factor in word), matrices, len(word), word_order(word)

    def polynomial(self, combination: Combination) -> Polynomial:
        parts = by_word(combination).items()
        found = {word: self._normal.form(self._scalar.combination(part)) for word, part in parts}
        return {word: value for word, value in found.items() if value.coefficient}

    def number(self, value: Form) -> Term:
        return replace(form_term(value), {variable: atom for atom, variable in self._scalar.variables.items()})

    def term(self, polynomial: Polynomial, sort: Sort) -> Term:
        parts = [
            self._times(value, written(word) if word else word_term(word, sort)) for word, value in polynomial.items()
        ]
        return add(*parts) if parts else zero_of(sort)

    def _times(self, value: Form, term: Term) -> Term:
        return term if value == ONE_FORM else self.number(value) * term

    def _add(self, total: Polynomial, multiple: Multiple, sign: int = 1) -> None:
        left, right = form_of(multiple.left), form_of(multiple.right)
        for word, value in multiple.equation.polynomial.items():
            product = self.form.product(left, form_of(word), right)
            whole = multiple.left + word + multiple.right
            for new, factor in ({whole: ONE_FORM} if product == form_of(whole) else self.polynomial(product)).items():
                part = self._normal.product(multiple.coefficient.scaled(sign), value, factor)
                total[new] = self._normal.sum([total[new], part]) if new in total else part
                if not total[new].coefficient:
                    del total[new]

    def _reduction(self, polynomial: Polynomial) -> Multiple | None:
        for word in sorted(polynomial, key=self.rank, reverse=True):
            for lead, rule in self.rules.items():
                for left, right in places(lead, word) if len(lead) <= len(word) else ():
                    return Multiple(polynomial[word], left, rule, right)
        return None

    def reduced(self, polynomial: Polynomial) -> tuple[Polynomial, list[Multiple]]:
        """It is the sum of a remainder and of some multiples of the rules."""
        rest, used = dict(polynomial), []
        while len(used) < _MOST_REDUCTIONS and (multiple := self._reduction(rest)):
            self._add(rest, multiple, -1)
            used.append(multiple)
        self._reasoner.prover.spend(len(used) // 3)
        return rest, used

    def _push(self, word: Word, multiples: list[Multiple]) -> None:
        heappush(self._queue, (len(word), next(self._numbers), multiples))

    def remainder(self, term: Term) -> Term:
        return self.term(self.reduced(self.polynomial(self.form(term)))[0], term.sort)

    def extended(self, steps: int | None = None) -> "Completion":
        """Until it has followed so many overlaps in all, or none is left."""
        while self._queue and self.steps < (steps or _STEPS[self._reasoner.effort]):
            self._advance()
        return self

    def _advance(self) -> None:
        self.steps += 1
        self._reasoner.prover.spend(1)
        multiples, total = heappop(self._queue)[-1], {}
        for multiple in multiples:
            self._add(total, multiple)
        rest, used = self.reduced(total)
        lead = max(rest, key=self.rank, default=())
        if not lead or self._is_circular(rest):
            return
        if not self._is_nonzero(rest[lead]):
            self.undivided.append(
                self._equation(lead, rest, [*multiples, *(self._scaled(part, ONE_FORM.scaled(-1)) for part in used)])
            )
        else:
            scale = self._normal.power(rest[lead], mpq(-1))
            parts = [self._scaled(part, scale) for part in multiples]
            parts += (self._scaled(part, scale.scaled(-1)) for part in used)
            self._adopt(lead, {word: self._normal.product(value, scale) for word, value in rest.items()}, parts)

    def _scaled(self, multiple: Multiple, scale: Form) -> Multiple:
        return Multiple(
            self._normal.product(multiple.coefficient, scale), multiple.left, multiple.equation, multiple.right
        )

    def _is_nonzero(self, value: Form) -> bool:
        with self._reasoner.at(_SIDE_DEPTH), self._reasoner.prover.within(_SIDE_WORK * (1 + self._reasoner.effort)):
            bases = (self.number(Form(mpq(1), frozenset({(base, mpq(1))}))) for base, n in value.powers if n > 0)
            return all(self._reasoner.aside(self._goal.showing(compare(base, "!=", ZERO))) for base in bases)

    def _is_circular(self, polynomial: Polynomial) -> bool:
        """Whether a coefficient holds an inverse that the rules are meant to remove."""
        numbers = (self.number(value) for value in polynomial.values() if value.powers)
        return any(map(self._is_heavy, all_subterms(*numbers)))

    def _equation(self, lead: Word, polynomial: Polynomial, parts: list[Multiple]) -> Equation:
        sort = written(lead).sort
        statement = compare(self.term(polynomial, sort), "==", zero_of(sort))
        return Equation(polynomial, self.fact(statement, parts), lead[0].is_row)

    def value(self, multiple: Multiple, sort: Sort) -> Term:
        total: Polynomial = {}
        self._add(total, multiple)
        return self.term(total, sort)

    def _adopt(self, lead: Word, polynomial: Polynomial, parts: list[Multiple]) -> None:
        rule = self._equation(lead, polynomial, parts)
        for old in [old for old in self.rules if any(places(lead, old))]:
            self._push(old, [Multiple(ONE_FORM, (), self.rules.pop(old), ())])
        self.rules[lead] = rule
        flipped = {turned(word, self.form): value for word, value in polynomial.items()}
        self._push(lead, [Multiple(ONE_FORM, (), Equation(flipped, rule.fact, not rule.is_turned), ())])
        for word, multiples in self._overlaps(lead, rule):
            if len(word) <= _LONGEST_OVERLAP:
                self._push(word, multiples)

    def _overlaps(self, lead: Word, rule: Equation) -> Iterator[tuple[Word, list[Multiple]]]:
        if inverse := self._inverses.get(lead[-1]):
            yield lead, [Multiple(ONE_FORM, (), rule, (inverse,))]
        if inverse := self._inverses.get(lead[0]):
            yield lead, [Multiple(ONE_FORM, (inverse,), rule, ())]
        if any(factor.is_row for factor in lead[1:]):
            for column in dict.fromkeys(factor for word in rule.polynomial for factor in word if factor.is_column):
                if column.atom.sort.size == written(lead).sort.size[1:]:
                    yield lead, [Multiple(ONE_FORM, (), rule, (column,))]
        for other in list(self.rules):
            for first, second in dict.fromkeys(((lead, other), (other, lead))):
                for shared in range(1, min(len(first), len(second))):
                    word = first + second[shared:]
                    if first[-shared:] == second[:shared] and not _holds_a_number(word):
                        ours = Multiple(ONE_FORM, (), self.rules[first], second[shared:])
                        yield word, [ours, Multiple(ONE_FORM.scaled(-1), first[:-shared], self.rules[second], ())]

    def fact(
        self, statement: Term, multiples: list[Multiple], around: Callable[[Term], Term] = lambda term: term
    ) -> Fact:
        def prove() -> Theorem | None:
            with self._reasoner.at(_SIDE_DEPTH):
                return self.proof(self._goal.showing(statement), multiples, around, algebra(self._reasoner))

        return Fact(statement, prove)

    def proof(
        self, goal: Sequent, multiples: list[Multiple], around: Callable[[Term], Term], then: Continuation
    ) -> Theorem | None:
        """The gap of the target is `around` the sum of the multiples, by an identity that `then` proves."""
        name, contexts = fresh_name("hole", goal.names), dict[Fact, list[Term]]()
        holes: dict[Fact, Term] = {}
        for multiple in multiples:
            fact = multiple.equation.fact
            hole = holes.setdefault(fact, sym(f"{name}_{len(holes)}", fact.statement.args[0].sort.shape))
            word = (*multiple.left, Factor(hole, multiple.equation.is_turned), *multiple.right)
            contexts.setdefault(fact, []).append(self._times(multiple.coefficient, written(word)))
        if not all(fact.theorem for fact in contexts):
            return None
        zeros = tuple((fact.statement, holes[fact], around(add(*parts))) for fact, parts in contexts.items())
        return self._reasoner.by(goal, add_congruences, *contexts, then=then, zeros=zeros)


def _holds_a_number(word: Word) -> bool:
    row = next((i for i, factor in enumerate(word) if factor.is_row), len(word))
    return any(factor.is_column for factor in word[row:])


def is_letter(combination: Combination) -> bool:
    """Whether it is a single atom or its transpose, whose inverse the normal form cancels."""
    words = [word for _, word in combination]
    return len(words) == 1 and len(words[0]) == 1 and combination == form_of(words[0]) and words[0][0].atom.op != "inv"
