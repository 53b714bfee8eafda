"""Upper bounds on norms of sums and products, built up from the norms that the goal mentions."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, permutations, product

from .....theory.terms.propositions import as_relation, compare
from .....theory.terms.sort import IllFormedError
from .....theory.terms.term import ONE, Term, add, call, mul, signed_terms, subterms
from ....kernel.goal import RejectedError
from ....kernel.rules.sequent_matrices import gap_of
from ....kernel.rules.sequent_totals import is_real_relation, normalise
from ....kernel.sequents.combination import Combination, monomial_term, powers, summands, term_of
from ..instantiation import lemma_fact
from ..lowering import atoms_of
from ..pool import Pool
from ..reasoner import Fact
from ..totals.extrema import is_inequality
from .identities import completion_for, congruent
from .spectral_bounds import multiple_in_target, norm_of_function
from .words import has_matrix, identity, is_symmetric, places, rotations, word_in, written

SIZES = ("norm", "operator_norm", "frobenius")
_MOST_BOUNDS = (4, 6, 8, 10, 12)  # Of one norm, by effort.
_DEPTH, _MOST_FACTORS = 4, 4
# For the norm of a product: the lemma, and the norms of its two factors.
_PRODUCT_RULES = {
    "norm": [("operator-norm", "operator_norm", "norm")],
    "operator_norm": [("submultiplicative", "operator_norm", "operator_norm")],
    "frobenius": [("frobenius-left", "operator_norm", "frobenius"), ("frobenius-right", "frobenius", "operator_norm")],
}
_TRIANGLES = {
    "norm": ("triangle-vector", {"a": ONE, "b": ONE}),
    "operator_norm": ("triangle-operator", {}),
    "frobenius": ("triangle-frobenius", {}),
}


@dataclass(frozen=True)
class Bound:
    value: Term
    facts: tuple[Fact, ...] = ()  # None if the value is the norm itself.


class NormBounds:
    def __init__(self, pool: Pool) -> None:
        self._pool, self._form = pool, pool.form
        facts = [fact for fact in pool.facts if is_real_relation(fact.statement) and fact.statement.op != "!="]
        self._given = [fact for fact in facts if fact.generation <= 1]
        gaps = [gap_of(fact.statement) for fact in self._given if fact.generation == 0]
        sides = [side for fact in self._given for side in fact.statement.args if side.op in SIZES]
        sizes = (term for term in pool.of(*SIZES) if pool.terms[term] == 0 or term in sides)
        self._known = dict.fromkeys(
            atom for size in (*sizes, *gaps) for atom in atoms_of(self._form.term(size)) if atom.op in SIZES
        )
        large = as_relation(pool.goal.target).sides[1:] if is_inequality(pool.goal) else ()
        self._large = {self._form.term(node) for node in subterms(*large) if node.op in SIZES}
        self._found: dict[Term, list[Bound]] = {}

    def _joined(self, size: Term, value: Term, *facts: Fact | None) -> Bound:
        used = tuple(filter(None, facts))
        statements = tuple(fact.statement for fact in used)
        return Bound(value, (self._pool.derived(compare(size, "<=", value), normalise, *used, facts=statements),))

    def of(self, size: Term, depth: int = _DEPTH, hints: tuple[Term, ...] = ()) -> list[Bound]:
        """With the simplest first."""
        if size not in self._found or hints:
            self._found[size], found = list(self._stated(size)), {}
            is_final = self._form.term(size) in self._large and depth < _DEPTH
            self._pool.reasoner.prover.spend(1)
            with suppress(RejectedError, IllFormedError):
                for bound in (
                    *self._found[size],
                    *(self._built(size, depth - 1, hints) if depth and not is_final else ()),
                ):
                    value = self._form.term(bound.value)
                    if not bound.facts or self._form.term(size) not in atoms_of(value):
                        found.setdefault(value, bound)
            self._found[size] = sorted(found.values(), key=lambda bound: bound.value.size)[
                : _MOST_BOUNDS[self._pool.reasoner.effort]
            ]
        return self._found[size]

    def _stated(self, size: Term) -> Iterator[Bound]:
        normal = self._form.term(size)
        for fact in self._given:
            ways = [as_relation(fact.statement).sides, *([fact.statement.args] if fact.statement.op == "==" else [])]
            yield from (
                Bound(large, (fact,))
                for small, large in ways
                if small.op == size.op and self._form.term(small) is normal
            )
        if normal in self._known or (size.op == "frobenius" and size.args[0].op == "Id"):
            yield Bound(size)

    def _built(self, size: Term, depth: int, hints: tuple[Term, ...]) -> Iterator[Bound]:
        op, (inner,) = size.op, size.args
        if (simpler := self._form.term(inner)).size < inner.size and len(self._form(inner)) <= 1:
            yield from (self._joined(size, a.value, *a.facts) for a in self.of(call(op, simpler), depth + 1))
            return
        factors = list(inner.args) if inner.op == "mul" else [inner]
        tensors = [factor for factor in factors if factor.sort.size]
        if inner.op in ("neg", "div") or len(tensors) < len(factors):
            yield from self._scaled(size, depth + 1)
            return
        if (
            op == "operator_norm"
            and inner.op not in ("Id", "transpose", "matrix_power")
            and self._pool.reasoner.depth > 1
        ):
            yield from (Bound(value, (fact,)) for value, fact in norm_of_function(inner, self._pool, list(hints)))
        splits = [(mul(*tensors[:cut]), mul(*tensors[cut:])) for cut in range(len(tensors) - 1, 0, -1)]
        for left, right in (*splits, *(_common_factors(self._form(inner)) if not splits else ())):
            yield from self._of_product(size, left, right, depth + (right.op != "add" and left.op != "add"))
        if inner.op == "add":
            yield from self._of_difference_of_inverses(size, depth)
        for first, second in self._sums(size):
            name, weights = _TRIANGLES[op]
            if lemma := lemma_fact(self._pool, name, u=first, v=second, **weights):
                for a, b in product(self.of(call(op, first), depth), self.of(call(op, second), depth)):
                    yield self._joined(size, a.value + b.value, lemma, *a.facts, *b.facts)
        yield from self._of_special(size, depth)
        yield from self._of_equals(size, depth)

    def _of_equals(self, size: Term, depth: int) -> Iterator[Bound]:
        for fact in (
            fact for fact in self._pool.stating("==") if fact.statement.args[0].sort.shape == size.args[0].sort.shape
        ):
            for old, new in (fact.statement.args, fact.statement.args[::-1]):
                if old.op not in ("add", "mul", "Id", "Zero") and not self._form(old - size.args[0]):
                    same = fact if old is fact.statement.args[0] else self._pool.conjecture(compare(old, "==", new))
                    equation = congruent(self._pool, call(size.op, old), same)
                    yield from (
                        self._joined(size, a.value, equation, *a.facts) for a in self.of(call(size.op, new), depth)
                    )

    def _scaled(self, size: Term, depth: int) -> Iterator[Bound]:
        (inner,) = size.args
        if inner.op == "mul":
            core, scale = (mul(*(arg for arg in inner.args if bool(arg.sort.size) == kept)) for kept in (True, False))
        else:
            core, scale = inner.args[0], ONE if inner.op == "neg" else 1 / inner.args[1]
        for bound in self.of(call(size.op, core), depth):
            yield self._joined(size, bound.value if scale is ONE else call("abs", scale) * bound.value, *bound.facts)

    def _of_product(self, size: Term, left: Term, right: Term, depth: int) -> Iterator[Bound]:
        for name, first, second in _PRODUCT_RULES[size.op]:
            lemma = lemma_fact(self._pool, name, A=left, B=right)
            for b in self.of(call(second, right), depth) if lemma else ():
                hints = tuple(filter(None, [multiple_in_target(b.value, self._pool)]))
                for a in self.of(call(first, left), depth, hints):
                    yield self._joined(size, a.value * b.value, lemma, *a.facts, *b.facts)

    def _sums(self, size: Term) -> Iterator[tuple[Term, Term]]:
        """As it is written; and with a multiple of a known sum taken out."""
        (inner,), form = size.args, self._form
        sums = [atom.args[0] for atom in self._known if atom is not form.term(size) and atom.args[0].op == "add"]
        flipped = (call("transpose", own) for own in sums if own.sort.kind == "matrix" and not is_symmetric(own, form))
        for known in (*sums, *flipped):
            for (monomial, word, value), (own, part, scale) in product(summands(form(inner)), summands(form(known))):
                for left, right in islice(places(part, word), 1) if part else ():
                    sides = [[written(side)] if side else [] for side in (left, right)]
                    if not any(factor.is_row for factor in word):
                        weight = form.term(monomial_term(monomial, value) / monomial_term(own, scale))
                        first = mul(*([] if weight is ONE else [weight]), *sides[0], known, *sides[1])
                        if form(inner - first) and len(form(inner - first)) <= len(form(inner)):
                            yield first, form.term(inner - first)
        if inner.op == "add":
            first, *others = signed_terms(inner)
            yield first, add(*others)

    def _of_difference_of_inverses(self, size: Term, depth: int) -> Iterator[Bound]:
        parts = summands(self._form(size.args[0]))
        if len(parts) == 2 and all(len(word) == 1 and word[0].atom.op == "inv" for _, word, _ in parts):
            a, b = (word[0].atom for _, word, value in sorted(parts, key=lambda part: -part[2]))
            factored = a * self._form.term(b.args[0] - a.args[0]) * b
            if not self._form(size.args[0] - a + b):
                equation = congruent(self._pool, size, self._pool.conjecture(compare(size.args[0], "==", factored)))
                for bound in self.of(call(size.op, factored), depth + 1):
                    yield self._joined(size, bound.value, equation, *bound.facts)

    def _of_special(self, size: Term, depth: int) -> Iterator[Bound]:
        op, (inner,) = size.op, size.args
        if op == "operator_norm" and inner.op == "Sum" and inner.args[2] is ONE:
            terms = call("sequence", *self._form.opened(inner).args[:2])
            if lemma := lemma_fact(self._pool, "norm-of-sum", A=terms, T=inner.args[3]):
                yield Bound(lemma.statement.args[1], (lemma,))
        elif inner.op == "transpose":
            lemma = lemma_fact(self._pool, "norm-of-transpose", A=inner.args[0]) if op == "operator_norm" else None
            yield from (self._joined(size, a.value, lemma, *a.facts) for a in self.of(call(op, *inner.args), depth))
        elif inner.op == "outer":
            lemma = (
                lemma_fact(self._pool, "norm-of-outer", x=inner.args[0], y=inner.args[1]) if op != "frobenius" else None
            )
            for a, b in product(*(self.of(call("norm", arg), depth) for arg in inner.args)):
                yield self._joined(size, a.value * b.value, lemma, *a.facts, *b.facts)
        elif op == "operator_norm" and inner.op == "Id":
            yield self._joined(size, ONE, lemma_fact(self._pool, "norm-of-identity", A=inner))
        elif op == "operator_norm" and inner.op == "matrix_power":
            for a in self.of(base := call(op, inner.args[0]), depth):
                (known,) = self._joined(base, a.value, *a.facts).facts
                if known.theorem and (
                    lemma := lemma_fact(self._pool, "norm-of-power", A=inner.args[0], k=inner.args[1], a=a.value)
                ):
                    yield Bound(a.value ** inner.args[1], (lemma,))
        if op == "operator_norm" and self._form.term(call("frobenius", inner)) in self._known:
            lemma = lemma_fact(self._pool, "norm-below-frobenius", A=inner)
            yield from (self._joined(size, a.value, lemma, *a.facts) for a in self.of(call("frobenius", inner), depth))

    def as_product(self, size: Term) -> Iterator[Fact]:
        """If the equations make it the product of the things whose norms the target multiplies."""
        completion, (inner,) = completion_for(self._pool), size.args
        for monomial, _ in self._form(gap_of(self._pool.goal.target)) if completion else ():
            factors = [atom.args[0] for atom, n in powers(monomial) if atom.op in SIZES and n == 1]
            for way, sign in product(permutations(factors) if 1 < len(factors) <= _MOST_FACTORS else (), (1, -1)):
                with suppress(RejectedError, IllFormedError):
                    value = mul(*way) if sign == 1 else -mul(*way)
                    if completion and not self._form(completion.extended().remainder(inner - value)):
                        equation = congruent(self._pool, size, self._pool.conjecture(compare(inner, "==", value)))
                        for a in self.of(call(size.op, value)):
                            yield from self._joined(size, a.value, equation, *a.facts).facts

    def of_inner_product(self, atom: Term) -> Iterator[Fact]:
        """By the Cauchy-Schwarz inequality."""
        word = word_in(atom, self._form)
        if atom.op == "dot":
            pairs, op = [atom.args] if has_matrix(atom) else [], "norm"
        else:
            cuts = ((way, cut) for way in rotations(word, self._form)[: len(word)] for cut in range(1, len(way)))
            pairs, op = [(call("transpose", written(way[:cut])), written(way[cut:])) for way, cut in cuts], "frobenius"
            pairs += [(identity(atom.args[0].sort), atom.args[0])] if len(word) == 1 else []
        for x, y in pairs:
            x = self._form.term(x)
            lemma = lemma_fact(self._pool, "cauchy-schwarz" if op == "norm" else "cauchy-schwarz-matrix", u=x, v=y)
            sides = list(self._pool.drawn_from(lemma, ())) if lemma else []
            for a, b in product(self.of(call(op, x)), self.of(call(op, y))):
                (bound,) = self._joined(call("abs", atom), a.value * b.value, *sides, *a.facts, *b.facts).facts
                yield bound
                for side in (atom, -atom):
                    yield from self._joined(side, a.value * b.value, bound).facts


def _common_factors(parts: Combination) -> Iterator[tuple[Term, Term]]:
    """Of a sum whose words all start alike, or all end alike."""
    words = [word for _, word in parts]
    if len(words) < 2 or not all(words) or any(factor.is_row for word in words for factor in word):
        return
    with suppress(IllFormedError, IndexError):
        if len({word[0] for word in words}) == 1 and not words[0][0].is_column:
            rest = {(monomial, word[1:]): value for (monomial, word), value in parts.items()}
            yield written(words[0][:1]), term_of(rest, written(max(words, key=len)[1:]).sort)
    with suppress(IllFormedError, IndexError):
        if len({word[-1] for word in words}) == 1:
            rest = {(monomial, word[:-1]): value for (monomial, word), value in parts.items()}
            yield term_of(rest, written(max(words, key=len)[:-1]).sort), written(words[0][-1:])
