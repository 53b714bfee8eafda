"""The linear normal form: products multiplied out, and sums, expectations and integrals taken term by term.

Give each undefined operation some value. Then a term that is defined equals its normal form, which may itself be
undefined: in an empty sum, a constant is never evaluated. An expectation, integral or series of unknowns counts as
defined only if each of its `pieces` is finite, absolutely. That is what the language takes for granted of written ones.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce

from ....theory.terms.definitions import definition
from ....theory.terms.propositions import conjunction, conjuncts
from ....theory.terms.renaming import canonical, height, with_variable
from ....theory.terms.sort import INTEGER, REAL
from ....theory.terms.sorted_operations import RELATIONS, TABULATED, size_term
from ....theory.terms.term import (
    ONE,
    ZERO,
    Term,
    applied_to,
    call,
    fresh_name,
    is_infinite,
    rebuild,
    replace,
    scope_of,
    sym,
)
from ..goal import require
from .combination import (
    MAX_TERMS,
    UNIT,
    Combination,
    Factor,
    Monomial,
    Word,
    constant,
    monomial_product,
    monomial_term,
    number_in,
    order,
    powers,
    scaled,
    single,
    summands,
    term_of,
    total,
    transposed,
    word_order,
    word_term,
)
from .totals import ABOUT_TERMS, has_two_ends, is_concrete, is_finite_sum, is_linear_total, is_total

_MAX_POWER = 12
_WRITTEN_OUT = 3
_DERIVED = ("Var", "Cov", "probability", "sign", "xlogy")
_NONNEGATIVE = ("abs", "norm", "frobenius", "operator_norm", "pnorm", "exp", "sqrt", "indicator")
_FLIPPED = {"<=": ">=", "<": ">"}


class LinearForm:
    def __init__(self, symmetric: frozenset[Term]) -> None:
        """`symmetric` holds matrix atoms that are known to be."""
        self._symmetric = symmetric
        self._reserved = frozenset[str]().union(*(atom.free for atom in symmetric))
        self._forms: dict[Term, Combination] = {}
        self._terms: dict[Term, Term] = {}

    def __call__(self, term: Term) -> Combination:
        """Of a number, a vector or a matrix."""
        if term not in self._forms:
            self._forms[term] = self._form(term)
        return self._forms[term]

    def term(self, term: Term) -> Term:
        """The normal form of a term of any sort, as a term."""
        if term not in self._terms:
            is_linear = term.sort.is_linear and not is_infinite(term)
            found = term_of(self(term), term.sort) if is_linear else self._inside(term)
            self._terms[term] = call("floor", found) if term.sort.whole and not found.sort.whole else found
        return self._terms[term]

    def _form(self, term: Term) -> Combination:
        if term.value is not None:
            return constant(term.value)
        op, args = term.op, term.args
        if (op in _DERIVED or op == "mean") and (meaning := definition(term)):
            return self(meaning)
        if op in ("Sum", "Product") and (indices := self._few_indices(term)) is not None:
            terms = [self(replace(args[0], {args[1]: index})) for index in indices]
            return total(terms) if op == "Sum" else self.product(constant(1), *terms)
        if is_linear_total(term):
            is_length = term.op == "Integral" and term.args[0] is ONE
            is_kept = is_concrete(term) and not is_finite_sum(term) and not is_length
            return single(canonical(term)) if is_kept else self._total(term)
        match op:
            case "add":
                return total(map(self, args))
            case "neg":
                return scaled(self(args[0]), -1)
            case "mul":
                return self.product(*map(self, args))
            case "div":
                return self.product(self(args[0]), self._power(args[1], -1))
            case "pow" if (n := number_in(self(args[1]))) is not None and n.denominator == 1 and abs(n) <= _MAX_POWER:
                return self._power(args[0], int(n))
            case "matrix_power" if (n := number_in(self(args[1]))) is not None and 0 <= n <= _MAX_POWER:
                return self.product(*[self(args[0])] * int(n))
            case "exp":
                parts = self(args[0]).items()
                return {(frozenset((call("exp", monomial_term(m)), n) for (m, _), n in parts), ()): Fraction(1)}
            case "pnorm" if args[1].value == 2:
                return self(call("norm", args[0]))
            case "abs" | "norm" | "frobenius" | "operator_norm" | "pnorm":
                return self._size(term)
            case "indicator":
                return self._indicator(args[0])
            case "Piecewise" if len(args) == 3 and args[1].sort.random and is_total(term):
                return self(call("indicator", args[1]) * (args[0] - args[2]) + args[2])
            case "dim":
                return self(size_term(args[0].sort.size[0]))
            case "Zero":
                return {}
            case "Id":
                return constant(1)
            case "transpose":
                return self.transpose(self(args[0]))
            case "dot":
                return self.product(self.transpose(self(args[0])), self(args[1]))
            case "outer":
                return self.product(self(args[0]), self.transpose(self(args[1])))
            case "trace":
                return self._each(args[0], lambda word: self._trace(word, args[0]))
            case "entry":
                return self._each(args[0], lambda word: self._entry(word, args[0], *map(self.term, args[1:])))
        return single(self._inside(term))

    def _few_indices(self, node: Term) -> list[Term] | None:
        """Those of a range that is plainly empty, or short enough to write out."""
        lower, upper = node.args[2:]
        is_plain = lower.sort.whole and upper.sort.whole and (node.op == "Sum" or not node.sort.size)
        span = self.term(upper - lower).value if is_plain and has_two_ends(node) else None
        return [lower + i for i in range(int(span) + 1)] if span is not None and span < _WRITTEN_OUT else None

    def _each(self, tensor: Term, linear: Callable[[Word], Combination]) -> Combination:
        return total(scaled(linear(word), value, monomial) for (monomial, word), value in self(tensor).items())

    def _inside(self, term: Term) -> Term:
        """The same operation on normal forms."""
        if term.op in ABOUT_TERMS or term.op == "Derivative" or not term.args:
            return canonical(term)
        if scope_of(term):
            return self._closed(self.opened(term))
        if term.op in RELATIONS and term.args[0].sort.kind == "real" and not any(map(is_infinite, term.args)):
            return self._comparison(term)
        args = list(map(self.term, term.args))
        return rebuild(term, sorted(set(args), key=order) if term.op in ("min", "max") else args)

    def _comparison(self, relation: Term) -> Term:
        """As a gap whose first coefficient is 1 or -1, against 0."""
        (lhs, rhs), op = relation.args[:: -1 if relation.op in _FLIPPED else 1], _FLIPPED.get(relation.op, relation.op)
        gap = self(lhs - rhs)
        lead = summands(gap)[0][2] if gap else Fraction(1)
        return call(op, term_of(scaled(gap, 1 / (lead if op in ("==", "!=") else abs(lead))), REAL), ZERO)

    def _indicator(self, event: Term) -> Combination:
        def complement(form: Combination) -> Combination:
            return total([constant(1), scaled(form, -1)])

        match event.op:
            case "true":
                return constant(1)
            case "not":
                return complement(self._indicator(event.args[0]))
            case "and":
                return self.product(*map(self._indicator, event.args))
            case "or":
                return complement(self.product(*(complement(self._indicator(arg)) for arg in event.args)))
            case ">" | "<" | "!=" if event.args[0].sort.kind == "real" and not any(map(is_infinite, event.args)):
                return complement(self._indicator(call({">": "<=", "<": ">=", "!=": "=="}[event.op], *event.args)))
        return single(call("indicator", self.term(event)))

    def _power(self, base: Term, n: int) -> Combination:
        if base.op in ("norm", "frobenius", "abs", "sqrt") and n >= 2:
            (x,) = base.args
            squares = {"norm": lambda: call("dot", x, x), "frobenius": lambda: call("trace", call("transpose", x) * x)}
            square = self(squares[base.op]() if base.op in squares else x * x if base.op == "abs" else x)
            return self.product(*[square] * (n // 2), *[self(base)] * (n % 2))
        if n < 0 and base.op == "pow" and base.args[1].value in range(1, _MAX_POWER + 1):
            return self._power(base.args[0], n * int(base.args[1].value or 1))
        form = self(base)
        if n >= 0:
            return self.product(*[form] * n)
        require(form, "a term divides by zero")
        monomial, _, lead = summands(form)[0]
        if len(form) > 1:
            return scaled(single(term_of(scaled(form, 1 / lead), REAL), n), lead**n)
        return {(frozenset((atom, own * n) for atom, own in monomial), ()): lead**n}

    def _size(self, term: Term) -> Combination:
        """A norm, with what can be taken out of it."""
        inner, rest = term.args[0], list(map(self.term, term.args[1:]))
        parts = summands(self(inner))
        if not parts:
            return {}
        shared = frozenset.intersection(*(monomial for monomial, _, _ in parts))
        core = total({(monomial - shared, word): value / parts[0][2]} for monomial, word, value in parts)
        is_one = not inner.sort.size and number_in(core) == 1
        sizes = frozenset((atom if atom.op in _NONNEGATIVE else call("abs", atom), n) for atom, n in shared)
        size = constant(1) if is_one else single(call(term.op, term_of(core, inner.sort), *rest))
        if len(sizes) < len(shared):  # Two factors have one size.
            return single(call(term.op, self.term(inner), *rest))
        return scaled(size, abs(parts[0][2]), sizes)

    def product(self, *forms: Combination) -> Combination:
        def times(a: Combination, b: Combination) -> Combination:
            require(len(a) * len(b) <= 4 * MAX_TERMS, "a product is too large to expand")
            return total(
                scaled(self._joined(u, v), x * y, monomial_product(m, n))
                if u and v
                else {(monomial_product(m, n), u or v): x * y}
                for (m, u), x in a.items()
                for (n, v), y in b.items()
            )

        return reduce(times, forms) if forms else constant(1)

    def _turned(self, word: Word) -> Word:
        return tuple(map(self._upright, transposed(word)))

    def _upright(self, factor: Factor) -> Factor:
        """A transposed matrix as an atom of its own, where there is one."""
        atom = factor.atom
        if not factor.transposed or atom.sort.kind != "matrix":
            return factor
        if atom in self._symmetric or atom.op in ("diag", "matrix_exp", "matrix_sqrt", "matrix_log"):
            return Factor(atom)
        if atom.op in ("inv", "matrix_power", "expm") or is_linear_total(atom):
            form = self(rebuild(atom, (call("transpose", atom.args[0]), *atom.args[1:])))
            ((monomial, word), value), *others = form.items() or [((UNIT, ()), 0)]
            if not others and not monomial and value == 1 and len(word) == 1:
                return word[0]
        return factor

    def transpose(self, form: Combination) -> Combination:
        return total({(monomial, self._turned(word)): value} for (monomial, word), value in form.items())

    def _joined(self, left: Word, right: Word) -> Combination:
        while left and right and self._are_inverse(left[-1], right[0]):
            left, right = left[:-1], right[1:]
        word = left + right
        row = max((i for i, factor in enumerate(left) if factor.is_row), default=None)
        column = next((i for i in range(len(left), len(word)) if word[i].is_column), None)
        if row is None or column is None or any(factor.is_column for factor in word[row:column]):
            return {(UNIT, word): Fraction(1)}
        rest = {(UNIT, word[:row] + word[column + 1 :]): Fraction(1)}
        return self.product(self._inner(word[row : column + 1]), rest)

    def _are_inverse(self, a: Factor, b: Factor) -> bool:
        return any(
            x.atom.op == "inv" and not x.transposed and self(x.atom.args[0]) == {(UNIT, (y,)): 1}
            for x, y in ((a, b), (b, a))
        )

    def _inner(self, word: Word) -> Combination:
        """A row, any matrices, and a column."""
        word = min(word, self._turned(word), key=word_order)

        def written(factors: Word) -> Term:
            return call("dot", factors[0].atom, word_term(factors[1:], factors[-1].atom.sort))

        if len(word) == 2 and word[0].atom.op == word[1].atom.op == "Ones":
            return self(word[0].atom.args[0])
        for i, factor in enumerate(word):
            if self._is_entangled(factor.atom) and (pushed := self._pushed_in(word, i, written)) is not None:
                return pushed
        return single(written(word))

    def _trace(self, word: Word, matrix: Term) -> Combination:
        for i, factor in enumerate(word):
            if factor.is_row:
                return self._joined(word[i:], word[:i])
        while len(word) > 1 and self._are_inverse(word[-1], word[0]):
            word = word[1:-1]
        if not word:
            return self(size_term(matrix.sort.size[0]))
        word = min((w[i:] + w[:i] for w in (word, self._turned(word)) for i in range(len(w))), key=word_order)

        def written(factors: Word) -> Term:
            return call("trace", word_term(factors, matrix.sort))

        for i, factor in enumerate(word):
            is_alone = len(word) == 1 and is_linear_total(factor.atom)
            if (is_alone or self._is_entangled(factor.atom)) and (
                pushed := self._pushed_in(word, i, written)
            ) is not None:
                return pushed
        return single(written(word))

    def _entry(self, word: Word, tensor: Term, *indices: Term) -> Combination:
        def written(factors: Word) -> Term:
            return call("entry", word_term(factors, tensor.sort), *indices)

        whole = word_term(word, tensor.sort)
        if whole.op == "Id":
            return constant(1) if indices[0] is indices[1] else self._indicator(call("==", *indices))
        if whole.op == "Ones":
            return constant(1)
        if whole.op == "entrywise":
            return self.product(*(self(call("entry", arg, *indices)) for arg in whole.args))
        if whole.op == "outer":
            return self.product(*(self(call("entry", *pair)) for pair in zip(whole.args, indices, strict=True)))
        if whole.op == "transpose":
            return self(call("entry", whole.args[0], *indices[::-1]))
        if word[1:] and word[0].atom.op == "diag":
            rest = call("entry", word_term(word[1:], tensor.sort), *indices)
            return self.product(self(call("entry", *word[0].atom.args, indices[0])), self(rest))
        if whole.op == "diag":
            return self.product(self._indicator(call("==", *indices)), self(call("entry", *whole.args, indices[0])))
        if whole.op in TABULATED:
            return self(applied_to(whole.args[-1], *indices))
        if whole.op == "list" and indices[0].value in range(1, len(whole.args) + 1):
            item = whole.args[int(indices[0].value or 1) - 1]
            return self(call("entry", item, indices[1]) if indices[1:] else item)
        if is_linear_total(whole) and (pushed := self._pushed_in(word, 0, written)) is not None:
            return pushed
        return single(call("entry", whole, *(sorted(indices, key=order) if whole in self._symmetric else indices)))

    def _is_entangled(self, atom: Term) -> bool:
        """A total of outer products, or of multiples of inner products, which a product with it must enter."""
        if not is_linear_total(atom):
            return False
        return any(
            any(factor.is_row for factor in word) or any(self._loose_end(atom, power) for power, _ in monomial)
            for monomial, word in self(atom.args[0])
        )

    def _pushed_in(self, word: Word, i: int, written: Callable[[Word], Term]) -> Combination | None:
        """A linear function of a total is the total of that function, if nothing else in it varies."""
        whole = written(word)
        node = self.opened(word[i].atom, whole.free)
        others = [factor.atom for factor in word[:i] + word[i + 1 :]] + list(
            whole.args[1:] if whole.op == "entry" else ()
        )
        if node.op == "mean" and any(other.sort.random for other in others):
            return None
        body = written((*word[:i], Factor(node.args[0], word[i].transposed), *word[i + 1 :]))
        return self(rebuild(node, (body, *node.args[1:])))

    def opened(self, binder: Term, avoid: Iterable[str] = ()) -> Term:
        """With a variable that nothing else is named after, and that is whole if it is summed over."""
        if not scope_of(binder):
            return binder
        old = binder.args[1]
        name = fresh_name(old.name, self._reserved.union(binder.free, avoid))
        if name != old.name:
            name = fresh_name(old.name, self._reserved.union(binder.free, avoid, *(arg.free for arg in binder.args)))
        return with_variable(binder, sym(name, INTEGER if binder.op in ("Sum", "Product") else old.sort))

    def _closed(self, binder: Term) -> Term:
        """Its parts in normal form. Their order depends on its variable's name, which its depth then fixes."""

        def tidy(node: Term) -> Term:
            body, variable, *rest = node.args
            if scope_of(node) == 3:  # Where a condition is undefined it is not met, and its normal form might be.
                rest = [
                    conjunction(
                        *(self._sides(fact) if is_total(fact) else canonical(fact) for fact in conjuncts(rest[0]))
                    )
                ]
            else:
                rest = list(map(self.term, rest))
            return Term(node.op, (canonical(body) if node.op == "set" else self.term(body), variable, *rest))

        node = tidy(binder)
        taken = self._reserved.union(*(arg.free for arg in node.args[: scope_of(node)])) - {node.args[1].name}
        name = fresh_name(f"v_{height(node)}_", taken)
        return node if name == node.args[1].name else tidy(with_variable(node, sym(name, node.args[1].sort)))

    def _sides(self, condition: Term) -> Term:
        """A relation keeps its shape, which shows the ends of a range."""
        return rebuild(condition, map(self.term, condition.args)) if condition.op in RELATIONS else self.term(condition)

    def _varies(self, node: Term, term: Term) -> bool:
        return term.sort.random if node.op == "mean" else node.args[1].name in term.free

    def _loose_end(self, node: Term, atom: Term) -> Word | None:
        """For an inner product that varies, but not at one end: its word, starting from that end."""
        if atom.op != "dot" or not self._varies(node, atom):
            return None
        (((_, word), _),) = self(atom.args[1]).items()
        word = (Factor(atom.args[0], True), *word)
        return next((way for way in (word, self._turned(word)) if not self._varies(node, way[0].atom)), None)

    def _total(self, node: Term) -> Combination:
        return total(part for part, _ in self.expansion(node))

    def expansion(self, node: Term) -> list[tuple[Combination, Term]]:
        """For each term of the body: what it adds to the total, and the total of the part of it that varies."""
        node, found = self.opened(node), []
        for monomial, word, value in summands(self(node.args[0])):
            varying = frozenset(power for power in monomial if self._varies(node, power[0]))
            fixed = monomial - varying
            loose = [(atom, n, way) for atom, n in powers(varying) if (way := self._loose_end(node, atom))]
            if not word and not node.sort.size and len(loose) == 1 and loose[0][1] == 1:
                varying, word = varying - {loose[0][:2]}, loose[0][2]
            moving = [i for i, factor in enumerate(word) if self._varies(node, factor.atom)]
            start, stop = (moving[0], moving[-1] + 1) if moving else (0, 0)
            inner, piece = self._core(node, varying, word[start:stop])
            before, after = ({(UNIT, part): Fraction(1)} for part in (word[:start], word[stop:]))
            found.append((scaled(self.product(before, inner, after), value, fixed), piece))
        return found

    def _core(self, node: Term, monomial: Monomial, word: Word) -> tuple[Combination, Term]:
        """The total of a product in which all varies, but for matrices between those that do."""
        if word and word[0].is_row:
            form, piece = self._core(node, monomial, self._turned(word))
            return self.transpose(form), piece
        tensor = [word_term(word, word[0].atom.sort)] if word else []
        body = monomial_term(monomial, 1, *tensor)
        piece = Term(node.op, (body, *node.args[1:]))
        if body is ONE and (count := self._count(node)) is not None:
            return count, piece
        if node.op == "mean" and is_finite_sum(body) and not any(arg.sort.random for arg in body.args[1:]):
            outer = self.opened(body, node.free)
            piece = Term(outer.op, (Term("mean", (outer.args[0], *node.args[1:])), *outer.args[1:]))
            return self(piece), piece
        atom = self._closed(piece) if scope_of(piece) else Term("mean", (body, *map(self.term, node.args[1:])))
        return single(atom), atom

    def _count(self, node: Term) -> Combination | None:
        """The total of 1."""
        if node.op == "mean":
            return constant(1)
        if node.op == "SumOver":
            variable, condition = node.args[1:]
            is_plain = (
                condition.op == "in" and condition.args[0] is variable and variable.name not in condition.args[1].free
            )
            return (
                self(call("card", condition.args[1]))
                if is_plain and variable.sort == condition.args[1].sort.of
                else None
            )
        lower, upper = node.args[2:]
        if is_infinite(lower) or is_infinite(upper):
            return None
        if node.op == "Integral":
            return self(upper - lower)
        return self(call("max", upper - lower + 1, 0)) if lower.sort.whole and upper.sort.whole else None


@lru_cache(maxsize=16)
def linear_form(symmetric: frozenset[Term] = frozenset()) -> LinearForm:
    return LinearForm(symmetric)


def form_under(facts: Iterable[Term]) -> LinearForm:
    """It knows each matrix to be symmetric that is so by one of these true statements."""
    plain, atoms = linear_form(), set()
    for fact in facts:
        is_order = fact.op in ("<=", "<", ">=", ">") and fact.args[0].sort.size
        for matrix in fact.args if is_order or fact.op == "symmetric" else ():
            atom = plain.term(matrix)
            # Under an expectation, being so at one outcome would not be enough.
            if plain(matrix) == single(atom) and not atom.sort.random:
                atoms.add(atom)
    return linear_form(frozenset(atoms))
