"""An inequality between totals from one between their bodies, with the constants that make that one true."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, permutations, product

from .....theory.terms.propositions import compare
from .....theory.terms.sort import REAL
from .....theory.terms.term import (
    ONE,
    ZERO,
    Term,
    add,
    all_subterms,
    call,
    fresh_name,
    is_infinite,
    num,
    replace,
    substitute,
    sym,
)
from ....kernel.goal import Sequent
from ....kernel.normal.context import context_for
from ....kernel.rules.sequent_logic import eliminate_fact, have
from ....kernel.rules.sequent_totals import is_real_relation, normalise
from ....kernel.sequents.combination import monomial_term, summands, term_of
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import is_linear_total
from ....kernel.theorem import Theorem
from ...toolkit.roots import roots
from ..closing import by_evidence, by_scalars, by_weights, closed
from ..instantiation import domains
from ..lowering import atoms_of
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from .inside import TOTALS, Inside, gap_of, insides, is_in_induction, real_bodies

_MULTIPLES = (1, -1, 2, -2, Fraction(1, 2), Fraction(-1, 2))
_AVERAGED = (*TOTALS, "Var", "Cov", "probability")
_MOST_TRIED, _MOST_PROVED = 60, 2


def with_facts(goal: Sequent, reasoner: Reasoner, *facts: Fact) -> Theorem | None:
    """Close the goal from its hypotheses and these facts, with no more search."""
    pool = Pool(goal, reasoner)
    for fact in (*facts, *domains(pool)):
        pool.add(fact)
    return closed(pool, [by_evidence, by_weights, by_scalars])


def turned(theorem: Theorem, goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """The goal, from a theorem with its hypotheses and its target's normal form, which also shows it to be defined."""
    assert isinstance(theorem.goal, Sequent)
    if theorem.goal == goal:
        return theorem
    fact = theorem.goal.target
    return reasoner.by(
        goal, have, theorem, then=lambda known: reasoner.by(known, eliminate_fact, fact=fact, values=()), fact=fact
    )


def by_an_equal_total(goal: Sequent, reasoner: Reasoner, total: Term, equation: Fact) -> Theorem | None:
    """Go on with the right side of the equation in place of a total of the target's normal form. Only once."""
    form = linear_form()
    is_known = any(form.term(fact) is form.term(equation.statement) for fact in goal.given if fact.op == "==")
    if is_known or not equation.theorem:
        return None
    op = {"<=": ">=", "<": ">"}.get(goal.target.op, goal.target.op)
    changed = compare(replace(form.term(gap_of(goal.target)), {total: equation.statement.args[1]}), op, ZERO)

    def rewritten(known: Sequent) -> Theorem | None:
        with reasoner.at(reasoner.depth + 1):  # The new target is no deeper than the old.
            proof = reasoner.prove(known.showing(changed))
        return proof and reasoner.by(known, normalise, proof, facts=(changed, equation.statement))

    return reasoner.by(goal, have, equation, then=rewritten, fact=equation.statement)


def _body_of(inside: Inside, atom: Term) -> Term | None:
    """Of a total, or of an inner product with one."""
    if atom in inside.bodies:
        return inside.bodies[atom]
    for vector, other in (atom.args, atom.args[::-1]) if atom.op == "dot" else ():
        if vector in inside.bodies and not inside.varies(other):
            return call("dot", inside.bodies[vector], other)
    return None


def _split(inside: Inside, gap: Term) -> tuple[Term, Term]:
    """The body of the part of the gap that is linear in the totals, and the rest."""
    bodies, rest = [], {}
    for monomial, _, value in summands(inside.form(gap)):
        own = [(atom, body) for atom, n in monomial if n == 1 and (body := _body_of(inside, atom))]
        others = monomial - {(atom, 1) for atom, _ in own}
        if len(own) == 1 and not inside.varies(monomial_term(others)):
            bodies.append(monomial_term(others, value, own[0][1]))
        else:
            rest[monomial, ()] = value
    return add(*bodies), term_of(rest, REAL)


def _unit_masses(inside: Inside, gap: Term) -> Iterator[tuple[Term, list[Fact]]]:
    """Bodies whose totals are 1, each with the facts that show it: first those that a hypothesis gives."""
    pool, in_gap = inside.outer, set(atoms_of(inside.form.term(gap)))
    for fact in pool.stating("=="):
        total, value = sorted(fact.statement.args, key=lambda side: side not in inside.bodies)
        if total in inside.bodies and not total.sort.size and not inside.varies(value) and value is not ZERO:
            yield inside.bodies[total] if value is ONE else inside.bodies[total] / value, [fact]
    count = inside.form.term(inside.total(ONE))
    is_endless, mass = any(map(is_infinite, inside.total(ONE).args[2:])), inside.lifted(ONE, ">")
    if not is_endless and (count is ONE or mass.theorem):
        length = next((arg for arg in count.args if arg is not ZERO), count) if count.op == "max" else count
        yield (ONE, []) if count is ONE else (1 / length, [mass])
    for total, body in inside.bodies.items():
        is_candidate = total in in_gap and body in real_bodies(inside) and inside.sign(body)
        if is_candidate and (mass := inside.lifted(body, ">")).theorem:
            yield body / total, [mass]


def _linearised(inside: Inside, gap: Term) -> Term | None:
    """A polynomial in expectations is the expectation of its tangent at them, which centres each variance."""
    means = [total for total in inside.bodies if total.op == "mean" and not total.args[1:] and total in inside.atoms]
    step = sym(fresh_name("step", gap.free))
    kept = {atom: atom for monomial, _ in inside.form(gap) for atom, _ in monomial if atom.op != "dot"}
    moved = inside.form(replace(gap, kept | {own: own + step * (inside.bodies[own] - own) for own in means}))
    atoms = {power for monomial, _ in moved for power in monomial if step.name in power[0].free}
    if any(atom is not step for atom, _ in atoms) or (step, 2) not in atoms:
        return None
    linear = {(m - {(step, 1)}, word): value for (m, word), value in moved.items() if (step, 1) in m}
    return inside.form.term(gap + term_of(linear, REAL))


def _candidates(inside: Inside, gap: Term) -> Iterator[tuple[Term, list[Fact]]]:
    """Bodies whose totals are the gap: its constant is spread by a unit mass, and a difference of two may be added."""
    if tangent := _linearised(inside, gap):
        yield tangent, []
    body, rest = _split(inside, gap)
    if body is ZERO:
        return
    if rest is ZERO:
        yield body, []
    masses = list(islice(_unit_masses(inside, gap), 4))
    for weight, facts in masses if rest is not ZERO else ():
        yield body + rest * weight, facts
    scales = dict.fromkeys(
        (ONE, *(monomial_term(frozenset(p for p in m if not inside.varies(p[0]))) for m, _ in inside.form(body)))
    )
    for scale, multiple in product(islice(scales, 2), _MULTIPLES):
        for (weight, facts), (other, more) in permutations(masses, 2):
            yield inside.form.term(body + rest * weight + num(multiple) * scale * (other - weight)), facts + more


def _as_totals(pool: Pool) -> list[Fact]:
    """Equations that give a term of the target, such as an inner product, as a total."""
    atoms = set(atoms_of(pool.form.term(gap_of(pool.goal.target))))
    equations = (fact for fact in pool.stating("==") if fact.generation and is_linear_total(fact.statement.args[1]))
    found = {pool.form.term(fact.statement.args[0]): fact for fact in equations}
    return [fact for atom, fact in found.items() if atom in atoms and not is_linear_total(atom)]


def _linear_gaps(pool: Pool, inside: Inside, equations: list[Fact]) -> Iterator[tuple[Term, list[Fact]]]:
    """What would give the target: its gap; that with a logarithm under its tangent at 1; or solved for a total."""
    totals = {pool.form.term(fact.statement.args[0]): fact.statement.args[1] for fact in equations}
    gap = pool.form.term(replace(pool.form.term(gap_of(pool.goal.target)), totals))
    yield gap, []
    for monomial, _, value in summands(pool.form(gap)):
        for atom, n in monomial:
            if atom.op == "log" and n == 1 and value < 0 and atom.args[0] in inside.bodies:
                yield replace(gap, {atom: atom.args[0] - 1}), [pool.conjecture(compare(atom, "<=", atom.args[0] - 1))]
    atoms = atoms_of(gap)
    own = [atom for atom in atoms if atom in inside.bodies]
    if len(own) == 1 and _split(inside, gap)[0] is ZERO:
        names = {f"x{i}": atom for i, atom in enumerate(atoms)}
        formula = replace(gap, {atom: sym(name) for name, atom in names.items()})
        for root in roots(formula, f"x{atoms.index(own[0])}", context_for(()))[:1] if formula.is_scalar else ():
            yield from ((way * (substitute(root, names) - own[0]), []) for way in (1, -1))


def by_termwise(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    if is_in_induction(goal) and not reasoner.effort:
        return None
    pool, op = Pool(goal, reasoner), {"<=": ">=", "<": ">"}.get(goal.target.op, goal.target.op)
    found = insides(pool, pool.wanted)
    if found and pool.grow():
        found = insides(pool, pool.wanted)
    for inside in found:
        signs = [fact for fact in pool.facts if fact.statement.op == ">" and is_linear_total(fact.statement.args[0])]
        equations = _as_totals(pool)
        options = (
            (body, facts + more)
            for gap, more in _linear_gaps(pool, inside, equations)
            for body, facts in _candidates(inside, gap)
        )
        likely = (
            (body, facts)
            for i, (body, facts) in enumerate(islice(options, _MOST_TRIED))
            if inside.seems(compare(body, op, ZERO), *facts, *signs)
            or (i == 0 or not facts or len(facts) == 1 and i <= 2)
            and _is_opaque(inside, body)
        )
        for body, facts in islice(likely, _MOST_PROVED + reasoner.effort):
            fact = inside.lifted(body, op, reasoner.prove)
            if fact.theorem and (theorem := with_facts(goal, reasoner, fact, *facts, *signs, *equations)):
                return theorem
    return None


def _is_opaque(inside: Inside, body: Term) -> bool:
    """Whether its sign may rest on more than samples of its atoms can show."""
    plain = ("sym", "index", "entry")
    return any(atom.op not in plain for atom in atoms_of(inside.form.term(body)) if inside.varies(atom))


def has_totals(goal: Sequent) -> bool:
    target = goal.target
    return target.op != "!=" and is_real_relation(target) and any(node.op in _AVERAGED for node in all_subterms(target))
