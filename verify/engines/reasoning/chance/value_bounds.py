"""Bounds on a term, from the hypotheses and from its form."""

from collections.abc import Iterator
from contextlib import suppress

from .....theory.terms.definitions import length
from .....theory.terms.propositions import compare
from .....theory.terms.term import ONE, ZERO, Term, add, all_subterms, call, mul, num, rebuild
from ....kernel.rules.sequent_logic import take_cases
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.combination import monomial_term, order, summands
from ....kernel.sequents.totals import EXTREMA, is_finite_sum, is_linear_total
from ..totals.inside import gap_of
from .deduction import FAILURES, Deduction, first_of
from .factors import written_sign

RELATIONS = ("<=", ">=", "<", ">", "==")
_RANGES = {"indicator": (0, 1), "sin": (-1, 1), "cos": (-1, 1), "tanh": (-1, 1), "erf": (-1, 1), "atan": (-2, 2)}
_VALUES = {"rademacher": (-1, 1), "bernoulli": (0, 1)}


def two_values(proof: Deduction, term: Term) -> tuple[Term, Term] | None:
    """The law of a term that is 1 or else one other number, with that number."""
    for law, prove in proof.instances(_VALUES, term):
        if law.args[0] is term and first_of(prove):
            return law, num(_VALUES[law.op][0])
    return None


def _gaps(relation: Term) -> Iterator[Term]:
    """Numbers that it shows not to be negative."""
    gap = gap_of(relation)
    yield from (gap, -gap) if relation.op == "==" else (gap,)
    small = relation.args[relation.op in (">=", ">")]
    if small.op == "abs":
        yield from (gap + small + sign * small.args[0] for sign in (1, -1))


def stated_bounds(proof: Deduction, term: Term, way: int) -> Iterator[Term]:
    """Upper bounds, or for -1 lower ones, that one hypothesis gives. Each is without the term's largest atom."""
    form = proof.form
    atoms = [atom for monomial, _ in form(term) for atom, _ in monomial if atom.sort.random or is_linear_total(atom)]
    main = max(atoms, key=lambda atom: (atom.sort.random, order(atom)), default=None)
    own = main and max((key[0] for key in form(term) if main in dict(key[0])), key=len)
    if not main or not own:
        return
    own = frozenset(power for power in own if power[0].sort.random or power[0] is main)

    def weight(whole: Term) -> Term:
        return add(*(monomial_term(m - own, value) for m, _, value in summands(form(whole)) if own <= m))

    for relation, prove in proof.instances(RELATIONS, term):
        for gap in _gaps(relation) if is_real_relation(relation) else ():
            if (theirs := weight(gap)) is not ZERO and written_sign(ratio := weight(term) / theirs) == -way:
                with suppress(*FAILURES):
                    bound = form.term(term - ratio * gap)
                    if not ratio.sort.random and main not in all_subterms(bound):
                        signs = [compare(-way * ratio, ">=", ZERO)] if form.term(ratio).value is None else []
                        proof.algebra(compare(term, "<=" if way == 1 else ">=", bound), prove(), *signs)
                        yield bound


def bounding(term: Term, way: int, bound: Term) -> Term:
    return compare(term, "<=" if way == 1 else ">=", bound)


def _end_of_multiple(proof: Deduction, scale: Term, core: Term, way: int) -> tuple[Term, Term] | None:
    """A bound, and the fact that shows it."""
    sign = written_sign(scale)
    if proof.holds(compare(sign * scale, ">=", ZERO)) and (own := end(proof, core, way * sign)):

        def scaled(c: Term, x: Term, b: Term) -> tuple[Term, ...]:
            return bounding(c * x, way, c * b), bounding(x, way * sign, b), compare(sign * c, ">=", ZERO)

        return scale * own, proof.abstractly(scaled, scale, core, own)
    size = size_bound(proof, scale * core)
    return size and (way * size, _signed(proof, scale * core, way, size))


def _signed(proof: Deduction, term: Term, way: int, size: Term) -> Term:
    return proof.abstractly(lambda x, b: (bounding(x, way, way * b), bounding(length(x), 1, b)), term, size)


def _end_of_sum(proof: Deduction, term: Term, way: int) -> Term | None:
    inner, node = proof.within(term)
    own = end(inner, node.args[0], way)
    if own is None:
        return None
    gap, bound = way * (own - node.args[0]), Term(node.op, (own, *node.args[1:]))
    inner.algebra(compare(gap, ">=", ZERO), bounding(node.args[0], way, own))
    proof.algebra(bounding(term, way, bound), proof.added_up(node, gap))
    return bound


def _end_of_product(proof: Deduction, term: Term, way: int) -> Term | None:
    if term.op in _RANGES:
        bound = num(_RANGES[term.op][way == 1])
        return proof.abstractly(lambda x: (bounding(call(term.op, x), way, bound),), *term.args).args[1]
    if found := two_values(proof, term):
        law, low = found
        cases = proof.restated(call("or", compare(term, "==", low), compare(term, "==", ONE)), law)
        statement = bounding(term, way, ONE if way == 1 else low)
        for case in cases.args:
            proof.assuming(case).algebra(statement, case)
        return proof.by(statement, take_cases, fact=cases).args[1]
    if is_finite_sum(term) or term.op == "mean":
        return _end_of_sum(proof, term, way)
    if term.op in ("sym", "index", "apply"):
        return next((size * way for size in _stated_sizes(proof, term) if _signed(proof, term, way, size)), None)
    if way == -1 and proof.holds(compare(term, ">=", ZERO)):
        return ZERO
    if term.op in EXTREMA:
        inner, node = proof.within(term)
        own = end(inner, node.args[0], way)
        return proof.show(bounding(term, way, own), 3).args[1] if own and own.free <= proof.goal.names else None
    size = _size_of_operation(proof, term)
    return size and _signed(proof, term, way, size).args[1]


def _end(proof: Deduction, term: Term, way: int) -> Term | None:
    if not term.sort.random:
        return proof.algebra(bounding(term, way, term)).args[1]
    if found := next((bound for bound in stated_bounds(proof, term, way) if not bound.sort.random), None):
        return found
    bounds, facts = [], []
    for monomial, _, value in summands(proof.form(term)):
        random = frozenset(power for power in monomial if power[0].sort.random)
        core, scale = monomial_term(random), monomial_term(monomial - random, value)
        if core is term:
            return _end_of_product(proof, term, way)
        if not (own := (scale,) if core is ONE else _end_of_multiple(proof, scale, core, way)):
            return None
        bounds.append(own[0])
        facts += own[1:]
    return proof.algebra(bounding(term, way, add(*bounds)), *facts).args[1]


def end(proof: Deduction, term: Term, way: int) -> Term | None:
    """A constant that has been shown to bound the number from above, or for -1 from below."""
    return proof.remembered((end, term, way), lambda: _end(proof, term, way))


def _stated_sizes(proof: Deduction, term: Term) -> Iterator[Term]:
    size = length(term)
    yield from (bound for bound in stated_bounds(proof, size, 1) if not bound.sort.random)
    for bound in (bound for bound in stated_bounds(proof, size**2, 1) if not bound.sort.random):
        step = proof.abstractly(lambda x, b: (bounding(x, 1, 1 + b), bounding(x**2, 1, b)), size, bound)
        yield step.args[1]


def _size_of_operation(proof: Deduction, term: Term) -> Term | None:
    op, args = term.op, term.args

    def small(x: Term, b: Term) -> Term:
        return bounding(length(x), 1, b)

    if op == "div" and (low := end(proof, args[1], -1)) and (top := size_bound(proof, args[0])):

        def quotient(x: Term, y: Term, a: Term, b: Term) -> tuple[Term, ...]:
            return small(x / y, a / b), small(x, a), bounding(y, -1, b), compare(b, ">", ZERO)

        return proof.abstractly(quotient, *args, top, low).args[1]
    if op == "exp" and (high := end(proof, args[0], 1)):
        step = proof.abstractly(lambda x, b: (small(call(op, x), call(op, b)), bounding(x, 1, b)), args[0], high)
        return step.args[1]
    if op == "log" and (low := end(proof, args[0], -1)) and (high := end(proof, args[0], 1)):

        def logarithm(x: Term, a: Term, b: Term) -> tuple[Term, ...]:
            return small(call(op, x), b + 1 / a), bounding(x, -1, a), bounding(x, 1, b), compare(a, ">", ZERO)

        return proof.abstractly(logarithm, args[0], low, high).args[1]
    is_power = op == "pow" and args[1].value is not None and args[1].value > 0
    if not is_power and op not in ("add", "mul", "neg", "abs", "sqrt", "max", "min", "dot", "norm"):
        return None
    operands = args[:1] if is_power else args
    sizes = [size for arg in operands if (size := size_bound(proof, arg))]

    def joined(*symbols: Term) -> tuple[Term, ...]:
        xs, bounds = symbols[: len(sizes)], symbols[len(sizes) :]
        whole = xs[0] ** args[1] if is_power else rebuild(term, xs)
        size = bounds[0] ** args[1] if is_power else mul(*bounds) if op in ("mul", "dot") else add(*bounds)
        signs = [compare(xs[0], ">=", ZERO)] if op == "sqrt" or (is_power and not args[1].sort.whole) else []
        return small(whole, 1 + size if op == "sqrt" else size), *map(small, xs, bounds), *signs

    return proof.abstractly(joined, *operands, *sizes).args[1] if len(sizes) == len(operands) else None


def _size(proof: Deduction, term: Term) -> Term | None:
    if not term.sort.random:
        return proof.algebra(bounding(length(term), 1, length(term))).args[1]
    if found := next(_stated_sizes(proof, term), None) or _size_of_operation(proof, term):
        return found
    if term.sort.size or not ((high := end(proof, term, 1)) and (low := end(proof, term, -1))):
        return None
    size = high if low is ZERO or not proof.form(low + high) else call("max", high, -low)
    return proof.algebra(bounding(length(term), 1, size), bounding(term, 1, high), bounding(term, -1, low)).args[1]


def size_bound(proof: Deduction, term: Term) -> Term | None:
    """A constant that has been shown to bound the absolute value or the norm."""
    return proof.remembered((size_bound, term), lambda: _size(proof, term))
