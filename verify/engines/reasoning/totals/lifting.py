"""A source of facts about totals: their signs, and what the facts about their bodies add up to."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice

from .....theory.terms.propositions import compare
from .....theory.terms.sort import IllFormedError
from .....theory.terms.term import ONE, ZERO, Term, add, all_subterms, call, mul
from ....kernel.goal import RejectedError, Sequent
from ....kernel.rules.sequent_totals import is_real_relation, normalise
from ....kernel.sequents.combination import monomial_product, monomial_term
from ....kernel.sequents.totals import is_concrete, is_finite_sum
from ....kernel.theorem import Theorem
from ..instantiation import lemma_fact, meaning_of
from ..matching import as_pattern, matches, unknowns
from ..pool import Pool, is_arithmetic
from ..reasoner import Fact
from .inside import Inside, gap_of, insides, is_in_induction, is_inside, real_bodies
from .means import holder, jensen, triangle

_MOST_LIFTED = 24
_LATEST_GENERATION = 2
_MOST_MULTIPLIED = 6
_MOST_INDICES = 3
_E = call("exp", ONE)


def _signs(inside: Inside) -> Iterator[Fact]:
    for body in (body for body in inside.bodies.values() if not body.sort.size):
        if inside.sign(body):
            yield inside.lifted(body)
            if inside.sign(body, ">") and (strict := inside.lifted(body, ">")).theorem:
                yield strict
            elif inside.outer.goal.target.op in ("<", ">", "!="):
                yield from _with_positive_mass(inside, body)
        elif inside.sign(-body):
            yield inside.lifted(-body)


def _with_positive_mass(inside: Inside, body: Term) -> Iterator[Fact]:
    """A total of w*u is positive if u is, and the weights' total is not 0: Cauchy and Schwarz bound that by it."""
    pool = inside.outer
    for mass in (fact for fact in pool.stating("==", ">") if fact.generation == 0):
        total = mass.statement.args[0]
        weight = inside.bodies.get(total)
        if weight and weight is not body and is_finite_sum(total) and not weight.sort.size:
            factor = inside.form.term(body / weight)
            if inside.sign(factor, ">") and inside.sign(weight):
                own, other = inside.total(body), inside.total(weight / factor)
                if bound := lemma_fact(pool, "discriminant", A=own, B=other, C=total):
                    facts = bound, mass, inside.lifted(body)
                    statements = tuple(fact.statement for fact in facts)
                    yield pool.derived(compare(own, ">", ZERO), normalise, *facts, facts=statements)


def _linear_bounds(inside: Inside) -> Iterator[tuple[Term, str, tuple[Fact, ...]]]:
    """Gaps that have a sign throughout, each with the facts that show it."""
    for fact in inside.pool.facts:
        statement = fact.statement
        is_bound = is_real_relation(statement) and statement.op != "!=" and not is_arithmetic(statement)
        if is_bound and inside.varies(statement) and not fact.has_failed:
            gap, op = gap_of(statement), "==" if statement.op == "==" else ">="
            yield gap, op, (fact,)
            small = statement.args[statement.op in (">=", ">")]
            if op != "==" and small.op == "abs":
                yield from ((gap + small + sign * small.args[0], op, (fact,)) for sign in (1, -1))
    for body in real_bodies(inside):
        for kink in body.args if body.op == "mul" else (body,):
            if kink.op in ("abs", "max", "min"):
                options = (kink.args[0], -kink.args[0]) if kink.op == "abs" else kink.args
                yield from ((option - kink if kink.op == "min" else kink - option, ">=", ()) for option in options)
            elif kink.op == "indicator":
                yield 1 - kink, ">=", ()


def _weights(inside: Inside, gap: Term) -> list[Term]:
    """What turns a term of the gap into a known body."""
    form, found = inside.form, [ONE]
    own = [frozenset(power for power in monomial if inside.varies(power[0])) for monomial, _ in form(gap)]
    for body in real_bodies(inside):
        for (monomial, _), part in ((key, part) for key in form(body) for part in own if part):
            if {atom for atom, _ in part} <= {atom for atom, _ in monomial}:
                found.append(monomial_term(monomial_product(monomial, frozenset((atom, -n) for atom, n in part))))
    return list(dict.fromkeys(found))


def _is_relevant(inside: Inside, body: Term) -> bool:
    """Most of its totals are known. An unknown expectation would have to be shown finite."""
    new = [total for total in inside.new_totals(body) if not is_concrete(total)]
    count = len(inside.form.expansion(inside.total(body)))
    return not new or (all(map(is_finite_sum, new)) and len(new) < count and len(new) <= 2)


def _product(inside: Inside, body: Term, op: str, facts: tuple[Fact, ...], *signs: Theorem) -> Fact:
    def prove(goal: Sequent) -> Theorem | None:
        statements = [fact.statement for fact in facts] + [
            sign.goal.target for sign in signs if isinstance(sign.goal, Sequent)
        ]
        return inside.reasoner.by(goal, normalise, *facts, *signs, facts=tuple(statements))

    return inside.lifted(body, op, prove)


def _multiples(inside: Inside) -> Iterator[Fact]:
    bounds = list(_linear_bounds(inside))
    for gap, op, facts in bounds:
        for weight in _weights(inside, gap):
            if _is_relevant(inside, body := gap if weight is ONE else mul(weight, gap)):
                if weight is ONE or op == "==":
                    yield _product(inside, body, op, facts)
                elif sign := inside.sign(weight):
                    yield _product(inside, body, op, facts, sign)
    simple = [(gap, facts) for gap, op, facts in bounds if op == ">=" and facts and len(inside.form(gap)) <= 2]
    for (a, first), (b, second) in combinations(simple[:_MOST_MULTIPLIED], 2):
        if not inside.new_totals(a * b):
            yield _product(inside, a * b, ">=", (*first, *second))


def _exponents(inside: Inside, body: Term) -> dict[Term, Term]:
    """Of each base in a product."""
    found: dict[Term, Term] = {}
    for atom, n in (power for monomial, _ in inside.form(body) for power in monomial):
        base, exponent = atom.args if atom.op == "pow" else (_E, *atom.args) if atom.op == "exp" else (atom, ONE)
        found[base] = found.get(base, ZERO) + n * exponent
    return found


def _proportional(inside: Inside) -> Iterator[Fact]:
    """Bodies whose ratio is a constant power, as those of a discounted sum at two horizons are."""
    bodies = [body for body in real_bodies(inside) if any(node.op in ("pow", "exp") for node in all_subterms(body))]
    for a, b in combinations(bodies, 2):
        ours, theirs = _exponents(inside, a), _exponents(inside, b)
        excess = {base: inside.form.term(ours.get(base, ZERO) - theirs.get(base, ZERO)) for base in ours | theirs}
        ratio = mul(*(call("exp", n) if base is _E else base**n for base, n in excess.items() if n is not ZERO))
        if ratio is not ONE and not inside.varies(ratio):
            yield inside.lifted(a - ratio * b, "==")


def _one_term(inside: Inside) -> Iterator[Fact]:
    """A sum of terms that are not negative is at least any one of them."""
    pool = inside.outer
    for total, body in inside.bodies.items():
        if is_finite_sum(total) and inside.variable and not body.sort.size and total in inside.atoms:
            pattern = as_pattern(body, frozenset({inside.variable.name}))
            parts = (part for part in all_subterms(pattern) if part.op in ("index", "entry") and unknowns(part))
            found = (binding for part in parts for term in pool.of(part.op) for binding in matches(part, term, {}))
            for index in (
                dict.fromkeys(value for binding in found for value in binding.values()) if inside.sign(body) else ()
            ):
                yield from _less_one_term(pool, total, index)


def _less_one_term(pool: Pool, total: Term, index: Term) -> Iterator[Fact]:
    for fact in (fact for meaning in meaning_of(total, "term", pool) for fact in pool.drawn_from(meaning, (index,))):
        *own, others = fact.statement.args[1].args
        rest = pool.conjecture(compare(others, ">=", ZERO))
        statement = compare(add(*own), "<=", total)
        yield pool.derived(statement, normalise, fact, rest, facts=(fact.statement, rest.statement))


def facts_about_totals(pool: Pool) -> Iterator[Fact]:
    reasoner = pool.reasoner
    # A side condition under one total may bring in another, and so on without end.
    if pool.generation > _LATEST_GENERATION or is_inside(pool.goal) >= _MOST_INDICES:
        return
    if pool.generation == 1 and is_inside(pool.goal) <= 1 and (reasoner.effort or not is_in_induction(pool.goal)):
        given = [
            side for fact in pool.goal.given if is_real_relation(fact) for side in fact.args if is_finite_sum(side)
        ]
        if given and any(term.op in ("index", "entry") for term in pool.wanted):
            with reasoner.at(max(reasoner.depth, 2)):
                yield from [fact for inside in insides(pool, given) for fact in _one_term(inside)]
    if reasoner.depth < 2:
        return
    wanted = [
        term for term, generation in pool.terms.items() if term in pool.wanted or (generation and not reasoner.is_aside)
    ]
    for inside in insides(pool, list(pool.terms) if is_arithmetic(pool.goal.target) else wanted):
        schemes = [_signs, _proportional]
        if reasoner.effort or not is_in_induction(pool.goal) or not inside.variable:
            schemes += (
                [_one_term, _multiples] if reasoner.is_aside else [_one_term, _multiples, jensen, holder, triangle]
            )
        for scheme in schemes:
            if (scheme, inside) not in pool.notes or scheme is _one_term:
                pool.notes[scheme, inside] = True
                with suppress(RejectedError, IllFormedError):
                    yield from list(islice(scheme(inside), _MOST_LIFTED))
