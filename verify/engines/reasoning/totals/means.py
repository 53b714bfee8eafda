"""The classical inequalities between means, for any sum, expectation or integral. Each is a tangent, added up."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations

from .....numerics.certified.derivative import NoDerivativeError, derivative
from .....theory.terms.definitions import inner_product, length
from .....theory.terms.propositions import as_relation, compare
from .....theory.terms.relation import nonnegative
from .....theory.terms.renaming import resorted
from .....theory.terms.sort import REAL
from .....theory.terms.term import ONE, ZERO, Term, call, fresh_name, replace, substitute, sym
from ....kernel.goal import Goal, Sequent
from ....kernel.rules.sequent_logic import introduce, lemma_instance
from ....kernel.rules.sequent_totals import normalise
from ....kernel.sequents.combination import order, term_of
from ....kernel.sequents.totals import is_finite_sum
from ....kernel.theorem import Theorem
from ...toolkit.samples import is_plausible
from ..instantiation import general_fact, lemma_fact
from ..lowering import atoms_of
from ..pool import Pool, is_arithmetic
from ..reasoner import Fact
from ..stored_proofs import lemma_sequent
from .inside import Inside, gap_of, mean_of, real_bodies
from .termwise import with_facts

_DEPTH_FOR_BODIES = 3
Magnitude = dict[Term, Term]  # The size of a product: each base with its exponent.


def _weights(inside: Inside) -> list[Term]:
    return [ONE, *(body for body in real_bodies(inside) if inside.sign(body))]


def _in_terms_of(inside: Inside, body: Term, variable: Term) -> tuple[Term, Term, dict[str, Term]] | None:
    """The body as a scalar formula in a new symbol for the variable, with symbols for its constants too."""
    z, form = sym(fresh_name("z", body.free | inside.goal.names)), inside.form
    monomials = [monomial for monomial, _ in form(variable)]
    linear = sorted((atom for atom, n in monomials[0] if n == 1), key=order) if len(monomials) == 1 else []
    if not linear:
        return None
    formula = form.term(replace(body, {linear[-1]: z * form.term(linear[-1] / variable)}))
    constants = [atom for atom in atoms_of(formula) if atom is not z]
    if z.name not in formula.free or any(map(inside.varies, constants)):
        return None
    names = {f"{z}_{i}": atom for i, atom in enumerate(constants)}
    return resorted(replace(formula, {atom: sym(name) for name, atom in names.items()})), z, names


def _stated(inside: Inside, statement: Term, *facts: Fact) -> Fact:
    return inside.outer.derived(statement, normalise, *facts, facts=tuple(fact.statement for fact in facts))


def jensen(inside: Inside) -> Iterator[Fact]:
    """For the totals of w, w*u and w*phi(u), where phi is a formula."""
    form, bodies = inside.form, real_bodies(inside)
    for weight in _weights(inside):
        for linear, curved in permutations(bodies, 2):
            u = form.term(linear / weight)
            divides = any(n < 0 for monomial, _ in form(u) for _, n in monomial)
            found = (not divides or inside.sign(weight, ">")) and _in_terms_of(inside, form.term(curved / weight), u)
            if found:
                with suppress(NoDerivativeError):
                    yield from _tangents(inside, weight, u, *found)


def _tangents(inside: Inside, weight: Term, u: Term, phi: Term, z: Term, names: dict[str, Term]) -> Iterator[Fact]:
    centre, slope = mean_of(inside, inside.form.term(weight * u), weight), derivative(phi, z.name)
    if z.name not in slope.free:
        return
    other = sym(fresh_name("centre", inside.goal.names))
    values = {name: atom for name, atom in names.items() if name in phi.free} | {z.name: u, other.name: centre}
    domain = [compare(z, op, ZERO) for op in (">", ">=") if inside.sign(u, op)][:1]
    domain += [compare(other, ">", ZERO)] if domain else []
    own = {atom: sym(name) for name, atom in names.items()}
    about = [fact for fact in inside.outer.goal.given if is_arithmetic(fact) and fact.symbols <= own.keys()]
    given = (*domain, *(replace(fact, own) for fact in about))
    for way in (1, -1):
        gap = way * (phi - substitute(phi, {z.name: other}) - substitute(slope, {z.name: other}) * (z - other))
        if is_plausible(Goal(tuple(map(as_relation, given)), nonnegative(gap), frozenset())):
            general = Sequent(given, compare(gap, ">=", ZERO))
            prove = partial(_above_the_tangent, inside, weight, general, values)
            tangent = inside.lifted(weight * substitute(gap, values), prove=prove)
            mass = [inside.lifted(weight, ">")] if centre.op == "div" else []
            at_centre, at_each = (substitute(phi, names | {z.name: point}) for point in (centre, u))
            sides = at_centre * inside.total(weight), inside.total(weight * at_each)
            yield _stated(inside, compare(sides[0], "<=" if way == 1 else ">=", sides[1]), tangent, *mass)
            return


def _above_the_tangent(
    inside: Inside, weight: Term, general: Sequent, values: dict[str, Term], goal: Sequent
) -> Theorem | None:
    """From the same for any two numbers, which is a far smaller goal."""
    reasoner = inside.reasoner
    with reasoner.at(max(reasoner.depth, _DEPTH_FOR_BODIES), is_aside=False):
        fact = general_fact(Pool(goal, reasoner), "", general, lambda: reasoner.prove(general), values)
        if not (fact and fact.theorem):
            return None
        facts = fact, reasoner.conjecture(goal, compare(weight, ">=", ZERO))
        return reasoner.by(goal, normalise, *facts, facts=tuple(fact.statement for fact in facts))


def magnitude(inside: Inside, term: Term, exponent: Term = ONE) -> Magnitude:
    """Constants and indicators are left out, and an inner product counts as the product of the norms."""
    op, args, form = term.op, term.args, inside.form
    if not inside.varies(term) or op == "indicator":
        return {}
    parts = {"abs": [ONE], "neg": [ONE], "norm": [ONE], "frobenius": [ONE], "sqrt": [ONE / 2], "div": [ONE, -ONE]}.get(
        op
    )
    if op == "dot" or (op == "mul" and not term.sort.size):
        parts = [ONE] * len(args)
    elif op == "pow" and not inside.varies(args[1]):
        parts = [args[1]]
    if parts is None:
        normal = form.term(term)
        if op == "exp":
            return {
                call("exp", inside.form.term(term_of({key: Fraction(1)}, REAL))): exponent * value
                for key, value in form(args[0]).items()
            }
        return {min(normal, form.term(-normal), key=lambda own: (own.op == "neg", hash(own))): exponent}
    found: Magnitude = {}
    for arg, power in zip(args, parts, strict=False):
        for base, own in magnitude(inside, arg, exponent * power).items():
            found[base] = found.get(base, ZERO) + own
    return {base: normal for base, own in found.items() if (normal := form.term(own)) is not ZERO}


def _triples(inside: Inside) -> Iterator[tuple[Term, Term, Term, Term]]:
    """Bodies a, b and c, and the share theta for which c is as large as a^theta*b^(1 - theta)."""
    form = inside.form
    bodies = list(dict.fromkeys((*(body for body in inside.bodies.values() if not body.sort.size), ONE)))
    bodies = list({form.term(body): body for body in reversed(bodies)}.values())
    sizes = {body: magnitude(inside, body) for body in bodies}
    for a, b in combinations(bodies, 2):
        bases = list(dict.fromkeys((*sizes[a], *sizes[b])))
        spans = [form.term(sizes[a].get(base, ZERO) - sizes[b].get(base, ZERO)) for base in bases]
        for c in bodies:
            if c is a or c is b or not sizes[c].keys() <= set(bases) or all(span is ZERO for span in spans):
                continue
            offsets = [sizes[c].get(base, ZERO) - sizes[b].get(base, ZERO) for base in bases]
            theta = next(
                form.term(offset / span) for offset, span in zip(offsets, spans, strict=True) if span is not ZERO
            )
            is_between = theta.value is None or 0 < theta.value < 1
            rests = (form.term(offset - theta * span) for offset, span in zip(offsets, spans, strict=True))
            if is_between and all(_vanishes(inside, rest) for rest in rests):
                yield a, b, c, theta
                yield from [(b, a, c, form.term(1 - theta))] if theta.value is None else []  # It may be 1, but not 0.


def _vanishes(inside: Inside, term: Term) -> bool:
    equation = compare(term, "==", ZERO)
    is_open = term.value is None and is_arithmetic(equation)
    return term is ZERO or (is_open and bool(inside.reasoner.aside(inside.outer.goal.showing(equation), 0)))


def _is_wanted(inside: Inside, *bodies: Term) -> bool:
    wanted = inside.outer.wanted
    return any(
        total in wanted or not wanted.isdisjoint(atoms_of(inside.form.term(total)))
        for total, body in inside.bodies.items()
        if body in bodies
    )


def holder(inside: Inside) -> Iterator[Fact]:
    """With Cauchy and Schwarz's. Each is a lemma about three numbers, whose hypothesis adds up from the bodies."""
    for a, b, c, theta in _triples(inside):
        if _is_wanted(inside, a, b, c) and inside.sign(a) and inside.sign(b):
            totals = {name: inside.total(body) for name, body in zip("ABC", (a, b, c), strict=True)}
            name, share = ("discriminant", {}) if theta.value == 0.5 else ("geometric-mean", {"theta": theta})
            if fact := lemma_fact(inside.outer, name, **totals, **share):
                prepare = partial(_for_every_weight, inside, name, totals | share, (a, b, c, theta))
                bound = Fact(fact.statement, lambda fact=fact, prepare=prepare: prepare() and fact.theorem)
                yield bound
                if share and theta.value and inside.sign(c):
                    (p, q), (A, B, C) = theta.value.as_integer_ratio(), totals.values()
                    signs = map(inside.lifted, (a, b, c))
                    yield _stated(inside, compare(C**q, "<=", A**p * B ** (q - p)), bound, *signs)


def _for_every_weight(inside: Inside, name: str, values: dict[str, Term], bodies: tuple[Term, ...]) -> Theorem | None:
    """The lemma's first hypothesis, from the same of the bodies."""
    reasoner, (a, b, c, theta) = inside.reasoner, bodies
    need = next(need for need in lemma_instance(lemma_sequent(name), tuple(values.items()))[1] if need.op == "forall")
    weight = sym(fresh_name("l_", inside.goal.names))

    def at_one_index(goal: Sequent) -> Theorem | None:
        if name == "discriminant":
            return reasoner.prove(goal)
        below = reasoner.conjecture(goal, compare(c, "<=", a**theta * b ** (1 - theta)))
        young = lemma_fact(Pool(goal, reasoner), "weighted-young", x=a, y=b, theta=theta, l=weight)
        return young and with_facts(goal, reasoner, below, young)

    def at_one_weight(goal: Sequent) -> Theorem | None:
        totals = [values[key] for key in "ABC"]
        own, gap = Inside(Pool(goal, reasoner), totals), gap_of(goal.target)
        fact = own.lifted(replace(gap, dict(zip(totals, (a, b, c), strict=True))), prove=at_one_index)
        return fact.theorem and reasoner.by(goal, normalise, fact, facts=(fact.statement,))

    with reasoner.at(max(reasoner.depth, _DEPTH_FOR_BODIES), is_aside=False):
        return reasoner.by(inside.outer.goal.showing(need), introduce, then=at_one_weight, value=weight)


def triangle(inside: Inside) -> Iterator[Fact]:
    """For a total of vectors: the triangle inequality, and Jensen's for the squared norm."""
    for total, body in inside.bodies.items():
        if not body.sort.size or total not in inside.outer.wanted:
            continue
        size, whole = length(body), length(total)
        if is_finite_sum(total) and whole in inside.outer.terms or not inside.new_totals(size):
            aligned = inside.lifted(whole * size - inner_product(total, body))
            yield _stated(inside, compare(whole, "<=", inside.total(size)), aligned, inside.lifted(size))
        for weight in _weights(inside):
            vector = inside.form.term(body / weight)
            if not inside.new_totals(square := weight * length(vector) ** 2) and (mass := inside.lifted(weight, ">")):
                spread = inside.lifted(weight * length(inside.total(weight) * vector - total) ** 2)
                yield _stated(
                    inside, compare(whole**2, "<=", inside.total(weight) * inside.total(square)), spread, mass
                )
