"""Closing a goal about norms to odd powers: with the triangle inequality, Cauchy-Schwarz and Hölder's inequality."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain, combinations, islice, permutations

from .....theory.terms.propositions import as_relation, compare
from .....theory.terms.term import ONE, OO, ZERO, Term, add, all_subterms, call, num, subterms
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import Monomial, by_word
from ....kernel.theorem import Theorem
from ..closing import by_scalars, by_weights
from ..lowering import Lowering, atoms_of
from ..parameter_field import Field, Parameters
from ..pool import Pool, is_arithmetic
from ..quadratic.gram_closer import by_squares
from ..reasoner import Fact, Reasoner
from ..weights import Row, coefficients_of, equations
from .quoting import lemma_once, of_norm

_NORMS = ("norm", "pnorm")
_KINKS = ("abs", "max", "min")
_MOST_NORMS, _MOST_PAIRED = (10, 14, 18, 22, 26), (5, 7, 8, 9, 10)  # By effort.
_BESIDE_EUCLID = {ONE: ("euclidean-below-sum", "sum-by-euclidean"), OO: ("max-below-euclidean", "euclidean-by-max")}
_MOST_SIDES = 4
_MOST_TRIANGLES, _MOST_MULTIPLES = 40, 30
_MOST_ATOMS_FOR_SCALARS = 3


def kinks_in(term: Term) -> list[Term]:
    """Those that no binder or expectation holds."""
    nodes = all_subterms(term)
    hidden = {part for atom in atoms_of(term) if atom.op not in (*_NORMS, "dot") for part in all_subterms(atom)}
    return [node for node in nodes if node.op in _KINKS and len(node.args) <= 2 and node not in hidden]


def _degree(monomial: Monomial) -> float:
    return sum(float(n) for atom, n in monomial if atom.op in _NORMS)


class Lengths:
    def __init__(self, lowering: Lowering) -> None:
        self.lowering, self.pool, self.form = lowering, lowering.pool, lowering.pool.form
        self.effort = self.pool.reasoner.effort
        self.target = self.form.term(lowering.gap(lowering.goal.target))
        self.gaps = {fact: self.form.term(gap) for fact, gap in lowering.gaps.items()}
        self.odd = list(
            dict.fromkeys(
                atom for gap in (self.target, *self.gaps.values()) for atom in atoms_of(gap) if atom.op in _NORMS
            )
        )

    @cached_property
    def norms(self) -> list[Term]:
        """With those that are only squared, and each kind of norm of each vector. The target's come first."""
        pool, lowered = self.pool, self.lowering.scalar.substituted
        written = {term: atoms_of(lowered(term)) for term in pool.of(*_NORMS)}
        own = [atom for term, atoms in written.items() if term in pool.wanted for atom in atoms]
        found = dict.fromkeys((*atoms_of(self.target), *own, *self.odd, *chain(*written.values())))
        norms = [atom for atom in found if atom.op in _NORMS]
        kinds = dict.fromkeys((norm.op, norm.args[1:]) for norm in norms)
        mixed = (self.form.term(call(op, norm.args[0], *order)) for norm in norms for op, order in kinds)
        return list(dict.fromkeys((*norms, *mixed)))[: _MOST_NORMS[self.effort]]

    def kink_bounds(self) -> Iterator[Fact]:
        for kink in dict.fromkeys(kink for gap in (self.target, *self.gaps.values()) for kink in kinks_in(gap)):
            if not is_arithmetic(compare(kink, "==", ZERO)):
                yield from lemma_once(self.pool, f"bounds-of-{kink.op}", **dict(zip("ab", kink.args, strict=False)))

    def _dependencies(self) -> Iterator[tuple[Term, dict[Term, Term]]]:
        """A norm, and others with the weights that make its vector the sum of theirs."""
        scalar = self.lowering.scalar
        rows = {
            norm: Row({word: scalar.combination(c) for word, c in by_word(self.form(norm.args[0])).items()})
            for norm in self.norms
        }
        terms = coefficients_of(*rows.values())
        field = Field(Parameters((), frozenset(), terms), terms)
        for count in range(1, _MOST_SIDES + 1):
            for norm in (
                self.norms if count < _MOST_SIDES - 1 else (n for n in self.norms if n in atoms_of(self.target))
            ):
                alike = [other for other in rows if other is not norm and other.args[1:] == norm.args[1:]]
                for sides in combinations(alike, count):
                    words = [word for own in (norm, *sides) for word in rows[own].coefficients]
                    if all(words.count(word) > 1 for word in words):
                        columns: dict[Hashable, Row] = {side: rows[side] for side in sides}
                        family = equations(rows[norm], columns, field)
                        if family and not family.free and all(family[side] for side in sides):
                            yield norm, {s: self.lowering.restored(field.term(family[s][None])) for s in sides}

    def triangles(self) -> Iterator[Fact]:
        for norm, weights in islice(self._dependencies(), _MOST_TRIANGLES):
            parts = [(weight, side.args[0]) for side, weight in weights.items()]
            for k, (a, u) in enumerate(parts[:-1] or parts):
                rest = parts[k + 1 :] or [(ZERO, u)]
                b, v = rest[0] if len(rest) == 1 else (ONE, add(*(c * w for c, w in rest)))
                yield from of_norm(self.pool, "triangle", norm, a=a, u=u, b=b, v=v)

    def _is_bounded(self, norm: Term) -> bool:
        return any(as_relation(fact.statement).sides[0] is norm for fact in self.gaps)

    def roots_of_bounds(self) -> Iterator[Fact]:
        """Of a fact that bounds a squared norm."""
        for fact in self.gaps:
            small, large = as_relation(fact.statement).sides
            is_square = small.op == "pow" and small.args[0].op == "norm" and small.args[1].value == 2
            if is_square and not self._is_bounded(small.args[0]) and is_arithmetic(compare(large, "==", ZERO)):
                yield from lemma_once(self.pool, "roots-keep-order", a=small.args[0], b=call("sqrt", large))

    def pairings(self) -> Iterator[Fact]:
        """Each inner product that the norms bound."""
        norms = self.norms[: _MOST_PAIRED[self.effort]]
        for a, b in combinations((norm for norm in norms if norm.op == "norm"), 2):
            if a.args[0].sort.size == b.args[0].sort.size:
                yield from lemma_once(self.pool, "cauchy-schwarz", u=a.args[0], v=b.args[0])
        for a, b in permutations((norm for norm in norms if norm.op == "pnorm"), 2):
            (u, p), (v, q) = a.args, b.args
            if p is ONE and q is OO:
                yield from lemma_once(self.pool, "holder-sum-max", u=u, v=v)
            elif OO not in (p, q) and ONE not in (p, q) and str(p) < str(q):
                yield from lemma_once(self.pool, "holder-power", u=u, v=v, p=p, q=q)

    def multiples(self, facts: list[Fact]) -> Iterator[Fact]:
        """Bounds on a norm, times another."""
        paired = self.norms[: _MOST_PAIRED[self.effort]]
        for fact in facts:
            gap = self.form(self.lowering.gap(fact.statement))
            is_linear = all(_degree(m) <= 1 for m, _ in gap)
            atoms = atoms_of(self.lowering.gap(fact.statement))
            if is_linear and len(gap) > 1 and set(atoms) & set(paired) and all(atom.op != "dot" for atom in atoms):
                a, b = as_relation(fact.statement).sides
                for low, high in ((a, b), (b, a)) if fact.statement.op == "==" else ((a, b),):
                    yield from chain(
                        *(lemma_once(self.pool, "multiples-keep-order", a=low, b=high, c=c) for c in paired)
                    )

    def comparisons(self) -> Iterator[Fact]:
        """Of the norms of one vector, if it has one that is not Euclid's."""
        for norm in self.norms:
            u = norm.args[0]
            yield from lemma_once(self.pool, "norm-is-not-negative", u=u) if norm.op == "norm" else ()
            if norm.op == "pnorm":
                p = norm.args[1]
                for name in _BESIDE_EUCLID.get(p, ()):
                    yield from lemma_once(self.pool, name, u=u)
                orders = [other.args[1] for other in self.norms if other.op == "pnorm" and other.args[0] is u]
                for q in (*orders, num(2)) if p not in _BESIDE_EUCLID else ():
                    yield from self._between(u, p, q)

    def _between(self, u: Term, p: Term, q: Term) -> Iterator[Fact]:
        if q is OO:
            yield from lemma_once(self.pool, "max-and-power", u=u, p=p)
        elif q is not p:
            yield from chain(*(lemma_once(self.pool, "order-of-norms", u=u, p=a, q=b) for a, b in ((p, q), (q, p))))


def _with(lowering: Lowering, facts: list[Fact]) -> Theorem | None:
    for _ in range(2):  # One of the facts may turn out to have no proof.
        failures = sum(fact.has_failed for fact in facts)
        wider = lowering.extended(facts)
        theorem = by_weights(wider) or by_squares(wider)
        if theorem or failures == sum(fact.has_failed for fact in facts):
            return theorem
    return None


def by_lengths(lowering: Lowering) -> Theorem | None:
    if not lowering.systems or lowering.goal.target.op == "==":
        return None
    lengths = Lengths(lowering)
    facts = list(lengths.kink_bounds())
    has_product = any(atom.op == "dot" for gap in (lengths.target, *lengths.gaps.values()) for atom in atoms_of(gap))
    if not lengths.odd:
        return _with(lowering, facts) if facts else None
    roots, comparisons = list(lengths.roots_of_bounds()), list(lengths.comparisons())
    facts += (*roots, *comparisons, *lengths.triangles())
    if theorem := _with(lowering, facts):
        return theorem
    if not has_product and all(_degree(monomial) < 2 for monomial, _ in lengths.form(lengths.target)):
        return None
    facts += (*lengths.pairings(), *islice(lengths.multiples([*lengths.gaps, *roots, *comparisons]), _MOST_MULTIPLES))
    return _with(lowering, facts)


def by_few_vectors(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """With the scalar prover, and Cauchy-Schwarz for each pair of vectors. Of two vectors, that is all that holds."""
    pool = Pool(goal, reasoner)
    if any(term in pool.wanted for term in pool.of("apply", "proj")):
        pool.grow()
    lowering = Lowering(pool)
    atoms = lowering.atoms_under_norms(lowering.gap(goal.target))
    vectors = list(dict.fromkeys(vector for atom in atoms if atom.op == "dot" for vector in atom.args))
    if not 0 < len(vectors) <= _MOST_ATOMS_FOR_SCALARS:
        return None
    pairs = ((u, v) for u, v in combinations(vectors, 2) if u.sort.size == v.sort.size)
    facts = [fact for u, v in pairs for fact in lemma_once(pool, "cauchy-schwarz-squared", u=u, v=v)]
    return by_scalars(lowering.extended(facts))


def has_vectors(goal: Sequent) -> bool:
    return is_real_relation(goal.target) and any(node.op in ("dot", "norm") for node in subterms(goal.target))
