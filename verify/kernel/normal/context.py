"""What is evident from a list of hypotheses: a box, and the signs of terms.

Every answer is about the points where the hypotheses hold and the term in question is defined.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import combinations

from gmpy2 import mpq

from ....numerics.certified.arb import INFINITY, fraction, precision
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import REALS, UNKNOWN, Interval, UndefinedError, lower_end, upper_end
from ....theory.terms.definedness import domain
from ....theory.terms.relation import Relation
from ....theory.terms.term import BINDERS, Term, call, has_binder, subterms
from ..goal import Goal, RejectedError
from ..theorem import KERNEL_BITS
from .atom_signs import atom_signs
from .function_forms import FUNCTION_FORMS
from .normal_form import Normaliser
from .polynomial import Form, Monomial, Polynomial, atom, collected, form_term, ordered, polynomial_term, summands
from .signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    opposite,
    plus,
    raised,
    sign_of,
    times,
)

_CONSTANT_BITS = (KERNEL_BITS, 1024, 8192)
_MAX_COMPARED_TERMS, _PLAIN_FACT_SIZE, _FAR = 12, 5, 2.0**64
_CLOSED_UNDER_INTEGERS = frozenset({"add", "mul", "neg", "abs", "min", "max", "factorial", "binomial"})


class Context:
    def __init__(self, given: tuple[Relation, ...], integers: frozenset[str]) -> None:
        self.integers = integers
        self.normal = Normaliser(self, FUNCTION_FORMS)
        self.box: dict[str, Interval] = {}
        self.contradictory = False
        self._bases: dict[Term, Signs] = {}
        self._products: dict[Monomial, Signs] = {}
        self._cache: dict[Term, Signs] = {}
        facts = sorted(dict.fromkeys([*given, *_implied_by_definedness(given)]), key=lambda fact: fact.gap.size)
        # A later fact can sharpen an earlier one, as y > 0 does x*y > 0.
        for fact in facts + [fact for fact in facts if len(fact.free) > 1 or fact.gap.size > _PLAIN_FACT_SIZE]:
            with suppress(RejectedError):
                self._learn(self.normal.form(fact.gap), fact.signs)
            self._cache.clear()
            self.normal.forms.clear()

    def shows(self, relation: Relation) -> bool:
        if self.contradictory:
            return True
        try:
            signs = self.signs(relation.gap)
        except RejectedError:
            return False
        return signs <= relation.signs or signs & self._written_signs(relation.gap) <= relation.signs

    def signs(self, term: Term) -> Signs:
        return self.form_signs(self.normal.form(term))

    def form_signs(self, form: Form) -> Signs:
        signs = reduce(times, (raised(self.base_signs(base), n) for base, n in form.powers), POSITIVE)
        return times(sign_of(form.coefficient), signs & self._products.get(form.powers, ANY))

    def base_signs(self, base: Term) -> Signs:
        if base not in self._cache:
            signs = self._cache[base] = self._bases.get(base, ANY)  # In case the question leads back to itself.
            if base in self.normal.negations:
                signs &= opposite(self.base_signs(self.normal.negations[base]))
            elif len(signs) > 1 and base in self.normal.polynomials:
                signs &= self._polynomial_signs(self.normal.polynomials[base], base)
            elif len(signs) > 1:
                signs &= atom_signs(self, base)
                signs &= self._range_signs(base) if len(signs) > 1 else ANY
            self._cache[base] = signs
        return self._cache[base]

    def range(self, term: Term, bits: int = KERNEL_BITS) -> Interval:
        with precision(bits), suppress(UndefinedError):
            return enclose(term, {name: self.box.get(name, REALS) for name in term.free})
        return UNKNOWN

    def is_integer(self, term: Term) -> bool:
        if term.value is not None:
            return term.value.denominator == 1
        if term.op == "pow":
            base, exponent = term.args
            whole = self.is_integer(base) and self.is_integer(exponent)
            return whole and (base.value == -1 or self.signs(exponent) <= NONNEGATIVE)
        if term.op in _CLOSED_UNDER_INTEGERS:
            return all(map(self.is_integer, term.args))
        return term.op in ("floor", "ceiling") or (term.op == "sym" and term.name in self.integers)

    def _range_signs(self, term: Term) -> Signs:
        signs = ANY
        plain = not term.free and not has_binder(term)
        for bits in _CONSTANT_BITS if plain else _CONSTANT_BITS[:1]:
            signs &= self.range(term, bits).signs
            if len(signs) <= 1:
                break
        return signs

    def _written_signs(self, term: Term) -> Signs:
        """From the term as it is written, which can show more than its normal form, as for a sum of squares."""
        if term.op in ("add", "mul", "div", "neg"):
            parts = [self.signs(arg) & self._written_signs(arg) for arg in term.args]
            signs = opposite(parts[0]) if term.op == "neg" else reduce(plus if term.op == "add" else times, parts)
            return signs & self.range(term).signs if term.op == "add" and len(signs) > 1 else signs
        return self.range(term).signs if term.op not in BINDERS else ANY

    def _polynomial_signs(self, polynomial: Polynomial, base: Term) -> Signs:
        signs = self._against_facts(polynomial, 0)
        if len(signs) > 1:
            signs &= self._range_signs(base)
        if len(signs) > 1 and len(polynomial) <= _MAX_COMPARED_TERMS:
            signs &= self._against_facts(polynomial, 2)
        if len(signs) > 1 and len(polynomial) <= _MAX_COMPARED_TERMS:
            signs &= self._between_ends(polynomial) & self._by_squares(summands(polynomial))
        if len(signs) > 1 and len(polynomial) == 2:
            signs &= self._by_logarithms(*summands(polynomial))
        return signs

    def _against_facts(self, polynomial: Polynomial, depth: int) -> Signs:
        """Term by term, after taking off multiples of up to `depth` sums whose signs are given."""
        signs = reduce(plus, (self.form_signs(Form(c, powers)) for powers, c in polynomial.items()), NULL)
        for base, known in self._bases.items() if depth else ():
            fact = self.normal.polynomials.get(base, {}) if known != NONZERO else {}
            for ratio in {polynomial[powers] / c for powers, c in fact.items() if powers and powers in polynomial}:
                if len(signs) <= 1:
                    return signs
                rest = collected(
                    [*(Form(c, m) for m, c in polynomial.items()), *(Form(-ratio * c, m) for m, c in fact.items())]
                )
                signs &= plus(times(sign_of(ratio), known), self._against_facts(rest, depth - 1))
        return signs

    def _between_ends(self, polynomial: Polynomial) -> Signs:
        """slope*x + rest lies between what it is for the two ends of the range of x."""
        signs = ANY
        for x, slope, rest in _linear_parts(polynomial):
            side = self.box.get(x.name, REALS)
            if all(end.is_zero() or 1 / _FAR < abs(end) < _FAR for end in (side.lo, side.hi)):
                ends = (
                    collected([*summands(rest), *(part.scaled(mpq(fraction(end))) for part in summands(slope))])
                    for end in (side.lo, side.hi)
                )
                both = frozenset[int]().union(*(self._against_facts(end, 0) for end in ends))
                signs &= ANY if both >= NONZERO else both
        return signs

    def _by_squares(self, parts: list[Form]) -> Signs:
        """Two terms a and c of one sign absorb a third, b, if b^2 is a constant share of 4ac, at most 1."""
        for a, c in combinations(parts, 2):
            outer, product = plus(self.form_signs(a), self.form_signs(c)), self.normal.product(a, c)
            for b in parts if not outer >= NONZERO else ():
                square = self.normal.product(b, b)
                share = square.coefficient / (4 * product.coefficient)  # Both are negative for sqrt(-x)^2 = -x.
                if b not in (a, c) and square.powers == product.powers and 0 < share <= 1:
                    absorbed = outer if share < 1 else outer | NULL
                    return reduce(plus, (self.form_signs(part) for part in parts if part not in (a, b, c)), absorbed)
        return ANY

    def _by_logarithms(self, a: Form, b: Form) -> Signs:
        """The sign of a + b, for exponentials or roots of opposite signs."""
        way = self.form_signs(a)
        has_power = any(base.op == "exp" or n.denominator > 1 for base, n in a.powers | b.powers)
        if not has_power or way not in (POSITIVE, NEGATIVE) or self.form_signs(b) != opposite(way):
            return ANY
        return times(way, self.signs(call("log", -form_term(a) / form_term(b))))

    def _learn(self, form: Form, signs: Signs) -> None:
        signs &= self.form_signs(form)
        if not signs:
            self.contradictory = True
            return
        signs = times(signs, sign_of(form.coefficient))
        if len(form.powers) > 1:
            self._products[form.powers] = signs
        factors = {base: raised(self.base_signs(base), n) for base, n in form.powers}
        for base, n in ordered(form.powers):
            others = reduce(times, (factors[other] for other in factors if other is not base), POSITIVE)
            allowed = frozenset(s for s in ANY if times(raised(frozenset({s}), n), others) & signs)
            if allowed != ANY:
                self._learn_base(base, allowed & self.base_signs(base))

    def _learn_base(self, base: Term, signs: Signs) -> None:
        self._bases[base] = self._cache[base] = signs
        way = 1 if signs <= NONNEGATIVE else -1 if signs <= NONPOSITIVE else 0
        if not way or not signs:
            return
        polynomial = self.normal.polynomials.get(base) or collected([atom(base)])
        for direction in (1, -1) if signs == NULL else (way,):
            self._bound_variables({powers: direction * c for powers, c in polynomial.items()})
        if len(polynomial) > 1:
            parts = [(part, self.form_signs(part.scaled(way))) for part in summands(polynomial)]
            rising = [part for part, own in parts if not own <= NONPOSITIVE]
            if len(rising) == 1:  # The other terms pull down, so this one carries the sum.
                self._learn(rising[0].scaled(way), POSITIVE if 0 not in signs else NONNEGATIVE)
        if 0 not in signs and self.is_integer(base) and not self.signs(way * base - 1) <= NONNEGATIVE:
            self._learn(self.normal.form(way * base - 1), NONNEGATIVE)

    def _bound_variables(self, polynomial: Polynomial) -> None:
        """From slope*x + rest >= 0."""
        for x, linear, rest in _linear_parts(polynomial):
            slope = self.range(polynomial_term(linear))
            if 0 not in slope.signs:
                root = -self.range(polynomial_term(rest)) / slope
                lo, hi = (root.lo, INFINITY) if slope.lo > 0 else (-INFINITY, root.hi)
                if x.name in self.integers:
                    lo, hi = lower_end(lo.ceil()), upper_end(hi.floor())
                narrowed = self.box.get(x.name, REALS).clamped(lo, hi)
                if narrowed.lo > narrowed.hi:
                    self.contradictory = True
                else:
                    self.box[x.name] = narrowed


def _linear_parts(polynomial: Polynomial) -> Iterator[tuple[Term, Polynomial, Polynomial]]:
    """Ways to write it as slope*x + rest for a variable x, on which the other two may depend as well."""
    for x in sorted({base for powers in polynomial for base, n in powers if base.op == "sym" and n == 1}, key=str):
        first = atom(x).powers
        slope = {powers - first: c for powers, c in polynomial.items() if first <= powers}
        yield x, slope, {powers: c for powers, c in polynomial.items() if not first <= powers}


def _implied_by_definedness(given: tuple[Relation, ...]) -> list[Relation]:
    nodes = (node for node in subterms(*(fact.gap for fact in given)) if node.free and node.op not in BINDERS)
    return [fact for options in map(domain, nodes) if len(options) == 1 for fact in options[0]]


@lru_cache(maxsize=512)
def context_for(given: tuple[Relation, ...], integers: frozenset[str] = frozenset()) -> Context:
    with precision(KERNEL_BITS):
        return Context(given, integers)


def context_of(goal: Goal) -> Context:
    return context_for(goal.given, goal.integers)
