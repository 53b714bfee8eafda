"""Terms as functions of a single matrix, which may itself be a sum or a product."""

from collections.abc import Iterator
from contextlib import suppress

from .....theory.terms.definitions import inner_product
from .....theory.terms.sort import INTEGER, REAL, IllFormedError
from .....theory.terms.term import ONE, OPERATIONS, Term, add, all_subterms, call, fresh_name, rebuild, scope_of, sym
from ....kernel.goal import RejectedError, require
from ....kernel.rules.sequent_matrices import factored
from ....kernel.sequents.combination import Combination, Factor, Word, by_word, scaled, term_of, total
from ....kernel.sequents.linear_form import LinearForm
from ....kernel.sequents.totals import has_two_ends, is_linear_total
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Fact
from .determinants import factors
from .words import form_of, has_matrix, identity, places, rotations, turned, without_identity, word_in, written

_FUNCTIONS = ("inv", "matrix_exp", "expm", "matrix_sqrt", "matrix_log", "matrix_power")
SPECTRAL = ("trace", "det", "rank", "operator_norm", "frobenius", "eigmin", "eigmax", "eigenvalue", "singular")


class Renaming:
    """Terms as functions of one matrix, which gets a name. So does each other number that is no plain symbol."""

    def __init__(self, pool: Pool, base: Term) -> None:
        self._form, self._taken = pool.form, {node.name for node in all_subterms(*pool.terms)} | pool.goal.names
        self.matrix = sym(fresh_name("H", self._taken), base.sort.shape)
        self.values, self._pool = {self.matrix: base}, pool
        self.links: dict[Term, list[Fact]] = {}  # What relates a renamed term to the term that stands for it.
        self._names: dict[Term, Term] = {}
        parts = by_word(self._form(base))
        self._lead = max(parts, key=len)
        others = (factor.atom for word in parts if word != self._lead for factor in word)
        require(all(atom.op not in _FUNCTIONS for atom in others), "the lead might be defined by itself")
        self._inside = set(all_subterms(self._form.term(base)))
        slope = term_of(parts[self._lead], REAL)
        self._solution = self._form((self.matrix - base) / slope + written(self._lead))

    def _substituted(self, word: Word) -> Combination:
        for left, right in places(self._lead, word):
            return self._form.product(form_of(left), self._solution, self._substituted(right))
        return form_of(word)

    def function(self, matrix: Term) -> Term:
        """It raises `RejectedError` if the matrix is no function of ours."""
        require(matrix.sort.shape == self.matrix.sort, "it has another size")
        with suppress(RejectedError):
            if matrix.op in ("add", "neg", "mul", "div"):  # Factors are worth keeping.
                return rebuild(
                    matrix, (self.function(arg) if arg.sort.size else self.number(arg) for arg in matrix.args)
                )
        if matrix.op in _FUNCTIONS:
            return call(matrix.op, self.function(matrix.args[0]), *map(self.number, matrix.args[1:]))
        if matrix.op == "Sum" and has_two_ends(matrix) and self._lead != (Factor(matrix),):
            with suppress(RejectedError):
                self._taken.add(matrix.args[1].name)
                return call("Sum", self.function(matrix.args[0]), matrix.args[1], *map(self.number, matrix.args[2:]))
        parts = self._form(matrix).items()
        rest = total(scaled(self._substituted(word), value, monomial) for (monomial, word), value in parts)
        weights = ((term_of(weight, REAL), self._product(word)) for word, weight in by_word(rest).items())
        summed = [product if weight is ONE else self.number(weight) * product for weight, product in weights]
        return add(*summed) if summed else term_of({}, matrix.sort)

    def _product(self, word: Word) -> Term:
        product = identity(self.matrix.sort)
        for factor in word:
            atom = factor.atom
            require(
                atom is self.matrix
                or atom.op in _FUNCTIONS
                or (atom.op == "Sum" and len(self._lead) == 1 and atom.args[0].op == "matrix_power"),
                "it is another matrix",
            )
            image = atom if atom is self.matrix else self.function(atom)
            product = image if product.op == "Id" else product * image
        return product

    def _of_a_function(self, atom: Term) -> Term | None:
        word = word_in(atom, self._form) if atom.op == "trace" else ()
        for matrix in [written(way) for way in rotations(word, self._form)] if word else atom.args[:1]:
            with suppress(RejectedError, IllFormedError):
                if self.matrix.name in (image := self.function(matrix)).free:
                    return call(atom.op, image, *map(self.number, atom.args[1:]))
        return None

    def _spectral(self, atom: Term) -> Term | None:
        if atom.op != "singular" and (found := self._of_a_function(atom)):
            return found
        if atom.op == "frobenius":
            return call("sqrt", self.number(self._form.term(inner_product(*atom.args, *atom.args))))
        if atom.op == "trace" and (normal := self._form.term(atom)) is not atom:
            return self.number(normal)
        if atom.op == "det" and not any(word for _, word in self._form(atom.args[0])):
            self.links[atom] = list(factors(self._pool, atom.args[0]))
            return self.number(factored(atom.args[0])) if self.links[atom] else None
        for names, value in through_squares(atom):
            if found := self._of_a_function(value):
                given = dict(zip("Ak", atom.args, strict=False))
                self.links[atom] = list(filter(None, (lemma_fact(self._pool, name, **given) for name in names)))
                return found if atom.op == "rank" else call("sqrt", found)
        return None

    def number(self, term: Term) -> Term:
        if term.op in ("Sum", "Product") and any(node.op in ("eigenvalue", "singular") for node in all_subterms(term)):
            self._taken.add(term.args[1].name)
            return Term(term.op, (self.number(term.args[0]), term.args[1], *map(self.number, term.args[2:])))
        if word := total_as_trace(term, self._form):
            return self._of_a_function(call("trace", written(word))) or self.opaque(term)
        if term.op == "dim":
            return self._form.term(term)
        if term.args and OPERATIONS[term.op].is_scalar and not scope_of(term):
            return rebuild(term, map(self.number, term.args))
        is_spectral = term.op in SPECTRAL and self._form.term(term) not in self._inside
        return (self._spectral(term) if is_spectral else None) or self.opaque(term)

    def opaque(self, term: Term) -> Term:
        if not term.sort.random and not has_matrix(term):
            return term
        normal = self._form.term(term)
        if normal not in self._names:
            name = fresh_name("c", self._taken.union(symbol.name for symbol in self.values))
            self._names[normal] = sym(name, INTEGER if term.sort.whole else REAL)
            self.values[self._names[normal]] = term
        return self._names[normal]

    def statement(self, relation: Term) -> Term:
        return rebuild(
            relation, (self.function(side) if side.sort.size else self.number(side) for side in relation.args)
        )


def total_as_trace(term: Term, form: LinearForm) -> Word:
    return (
        word_in(form.term(term), form)
        if is_linear_total(term) and not term.sort.size and is_linear_total(form.term(term))
        else ()
    )


def through_squares(atom: Term) -> list[tuple[tuple[str, ...], Term]]:
    """The rank of any matrix, and the square of its norm or a singular value, by a symmetric one; with the lemmas."""
    matrix, flipped = atom.args[0], call("transpose", atom.args[0])
    match atom.op:
        case "rank":
            return [(("rank",), call("rank", flipped * matrix))]
        case "singular":
            products = {"singular-value": flipped * matrix, "singular-value-from-rows": matrix * flipped}
            return [((name, "singular-sign"), call("eigenvalue", own, atom.args[1])) for name, own in products.items()]
        case "operator_norm":
            products = {"norm-of-gram-matrix": flipped * matrix, "norm-of-outer-gram-matrix": matrix * flipped}
            return [((name,), call(atom.op, product)) for name, product in products.items()]
    return []


def bases_of(matrix: Term, pool: Pool) -> Iterator[Term]:
    """The matrices of which this one may be a function, from the innermost."""
    form, (_, rest) = pool.form, without_identity(matrix, pool.form)
    words = list(by_word(form(rest)))
    for atom in dict.fromkeys(factor.atom for word in words for factor in word):
        if atom.op in _FUNCTIONS or (atom.op == "Sum" and atom.args[0].op == "matrix_power"):
            yield from bases_of(atom.args[0], pool) if atom.op != "Sum" else bases_of(atom.args[0].args[0], pool)
    for word in words:
        if len({factor.atom for factor in word}) == 1 and word[0].atom.op not in _FUNCTIONS:
            pair = (*turned(word[-1:], form), word[-1])
            yield written(word[-1:] if pair[0] == pair[1] else pair)
    if words and matrix.sort.is_square:
        yield written(words[0]) if len(words) == 1 else rest
