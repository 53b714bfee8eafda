"""Closing a goal from the facts of its pool: as a weighted sum of them, or else with the scalar prover."""

from collections.abc import Callable, Sequence

from ....theory.terms.definitions import inner_product
from ....theory.terms.propositions import FALSE, compare
from ....theory.terms.relation import Relation, equal, nonnegative
from ....theory.terms.term import ZERO, Term, call, sym
from ...kernel.goal import Goal, Sequent
from ...kernel.normal.context import context_for, context_of
from ...kernel.rules.algebra import combine, evident
from ...kernel.rules.logic import lemma, weaken
from ...kernel.rules.sequent_logic import take_cases
from ...kernel.rules.sequent_totals import is_real_relation
from ...kernel.sequents.totals import is_concrete
from ...kernel.theorem import Theorem
from ..toolkit.prover import attempt
from ..toolkit.roots import roots
from .lowering import Lowering, System
from .pool import Pool, is_arithmetic
from .reasoner import Fact, Reasoner
from .weights import Weights, find_weights

_RETRIES = 6  # After a fact that was used turns out to have no proof.
_MOST_SCALAR_FACTS = (8, 12, 16, 20, 24)  # By effort.
_MOST_SCALAR_PRODUCTS = (3, 4, 6, 8, 10)
_SIGN_FACT_SIZE = 20
_DEPTH_FOR_CASES = 2
_GENERATIONS = (3, 3, 4, 4, 5)
_DEPTH_FOR_PARAMETERS = 2  # From which a side condition on them may draw on the other hypotheses.
Closer = Callable[[Lowering], Theorem | None]


def by_numerical_weights(lowering: Lowering) -> Theorem | None:
    """With no parameters in them, so that every product of atoms is one unknown."""
    if not is_real_relation(lowering.goal.target):
        return None
    system = System(lowering, set())
    system.about = [fact for fact in lowering.gaps if is_arithmetic(fact.statement)]  # They show what is defined.
    return _by_weights(lowering, [system])


def by_weights(lowering: Lowering) -> Theorem | None:
    return _by_weights(lowering, lowering.systems)


def _by_weights(lowering: Lowering, systems: Sequence[System]) -> Theorem | None:
    for system in systems:
        lowering.pool.reasoner.prover.spend(2 + len(system.rows) // 4)
        found = find_weights(system.target, system.rows, system.given, system.integers)
        if found and (theorem := close_with(lowering, system.facts, system.about, found)):
            return theorem
    return None


def suggest_cases(lowering: Lowering, case: Relation) -> None:
    """Weights were found that are good on one side of this relation between the parameters."""
    for name in sorted(case.free - lowering.scalar.integers, reverse=True) if case.op == "==" else ():
        if len(found := roots(case.gap, name, context_for(()))) == 1 and lowering.restored(sym(name)).op == "sym":
            case = equal(sym(name), found[0])
            break
    fact = compare(lowering.restored(case.lhs), case.op, lowering.restored(case.rhs))
    is_simple = is_arithmetic(fact) or (case.op == "==" and len(case.free) == 1)
    if is_simple and fact not in lowering.goal.given and call("not", fact) not in lowering.goal.given:
        lowering.pool.notes.setdefault(suggest_cases, fact)


def by_cases(lowering: Lowering) -> Theorem | None:
    reasoner, goal, fact = lowering.pool.reasoner, lowering.goal, lowering.pool.notes.get(suggest_cases)
    if fact is None or reasoner.depth < _DEPTH_FOR_CASES:
        return None
    with reasoner.at(reasoner.depth - 1):
        return reasoner.each(goal, take_cases, fact=fact)


def close_with(
    lowering: Lowering,
    facts: Sequence[Fact],
    about: Sequence[Fact],
    found: Weights,
    squares: Sequence[tuple[Term, Term]] = (),
) -> Theorem | None:
    """`found` has weights for `facts`, and `squares` for squared norms. `about` bound the parameters."""
    used, reasoner = [facts[i] for i in found.of_rows], lowering.pool.reasoner
    if not all(fact.theorem for fact in used):
        return None

    def prove(goal: Goal) -> Theorem | None:
        scalar = lowering.scalar
        parts = [(found.of_rows[i], scalar.relation(facts[i].statement)) for i in found.of_rows]
        parts += [(weight, nonnegative(scalar(inner_product(vector, vector)))) for vector, weight in squares]
        return _combination(goal, parts, found.rest, reasoner)

    return lowering.step([*used, *about], prove, [vector for vector, _ in squares])


def _combination(goal: Goal, parts: list[tuple[Term, Relation]], rest: Term, reasoner: Reasoner) -> Theorem | None:
    prover = reasoner.prover
    if theorem := prover.by(goal, evident):
        return theorem
    signs = [nonnegative(weight) for weight, fact in parts if fact.op != "=="]
    last = equal(rest, ZERO) if goal.relation.op == "==" else nonnegative(rest)
    unsure = [sign for sign in (*signs, last) if not context_of(goal).shows(sign)]
    plain = tuple(fact for fact in goal.given if all(fact is not part and fact != part for _, part in parts))

    def on_parameters(wanted: Goal) -> Theorem | None:
        step = attempt(wanted, weaken, given=plain)
        return prover.finish(step, then=reasoner.scalar) or reasoner.scalar(wanted)

    def go_on(now: Goal, pending: list[Relation]) -> Theorem | None:
        step = attempt(now, lemma, fact=pending[0]) if pending else attempt(now, combine, parts=tuple(parts))
        proofs = []
        for part in step.subgoals[: -1 if pending else None] if step else ():
            assert isinstance(part, Goal)
            proofs.append(on_parameters(part) if pending else reasoner.scalar(part))
            if proofs[-1] is None:
                return None
        return prover.finish(step, *proofs, then=(lambda last: go_on(last, pending[1:])) if pending else None)

    return go_on(goal, unsure)


def by_scalars(lowering: Lowering) -> Theorem | None:
    reasoner = lowering.pool.reasoner
    facts = lowering.near(_MOST_SCALAR_FACTS[reasoner.effort], _MOST_SCALAR_PRODUCTS[reasoner.effort])
    atoms = {
        atom
        for side in lowering.goal.target.args
        if side.sort.kind == "real"
        for atom in lowering.atoms_under_norms(lowering.scalar.substituted(side))
    }
    if sum(atom.op == "dot" for atom in atoms) > _MOST_SCALAR_PRODUCTS[reasoner.effort]:
        facts = [fact for fact in facts if fact.generation == 0]
    if lowering.goal.target.op == "!=" and is_arithmetic(lowering.goal.target):
        # A fact about a sum that divides by the target's term would ask for the target.
        plain = [fact for fact in facts if is_arithmetic(fact.statement)]
        if plain != facts and (theorem := lowering.step(plain, reasoner.scalar)):
            return theorem
    key = "scalars", tuple(facts), lowering.solved
    if key in lowering.pool.notes:
        return None
    lowering.pool.notes[key] = True
    return lowering.step(facts, reasoner.scalar)


def directly(pool: Pool) -> Theorem | None:
    """The target is a fact."""
    fact = pool.restating(pool.goal.target)
    return fact and fact.theorem


def is_for_scalars(target: Term) -> bool:
    is_tensor_equation = target.op == "==" and bool(target.args[0].sort.size)
    return (
        target is FALSE
        or is_real_relation(target)
        or is_tensor_equation
        or (target.op == "defined" and is_concrete(target.args[0]))
    )


def closed(pool: Pool, closers: Sequence[Closer]) -> Theorem | None:
    """From the facts that the pool has now."""
    for _ in range(_RETRIES):
        failures = sum(fact.has_failed for fact in pool.facts)
        if theorem := directly(pool):
            return theorem
        if is_for_scalars(pool.goal.target):
            lowering = Lowering(pool)
            for close in closers:
                if theorem := close(lowering):
                    return theorem
                if sum(fact.has_failed for fact in pool.facts) > failures:
                    break
        if sum(fact.has_failed for fact in pool.facts) == failures:
            break
    return None


def growing(pool: Pool, closers: Sequence[Closer]) -> Theorem | None:
    """Try the closers on each generation of facts."""
    goal, reasoner = pool.goal, pool.reasoner
    is_scalar = is_arithmetic(goal.target) or goal.target.op == "defined"
    if theorem := closed(pool, [by_scalars] if is_scalar else [by_evidence, *closers]):
        return theorem
    is_hopeless = is_arithmetic(goal.target) and reasoner.is_aside and reasoner.depth < _DEPTH_FOR_PARAMETERS
    for _ in range(0 if is_hopeless else min(reasoner.depth, _GENERATIONS[reasoner.effort])):
        if reasoner.prover.work < 0 or not pool.grow():
            break
        if theorem := closed(pool, [by_evidence, *closers]):
            return theorem
    return None


def from_facts(closers: Sequence[Closer], last: Sequence[Closer]) -> Callable[[Sequent, Reasoner], Theorem | None]:
    """The method that grows a pool until one of `closers` can close the goal. Then come `last`, and the scalars."""

    def run(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
        pool = Pool(goal, reasoner)
        return growing(pool, closers) or closed(
            pool, [by_scalars] if is_arithmetic(goal.target) else [*last, by_cases, by_scalars]
        )

    return run


def by_evidence(lowering: Lowering) -> Theorem | None:
    """Algebra, and the signs of factors."""
    facts = [fact for fact in lowering.near(_MOST_SCALAR_FACTS[0]) if lowering.gaps[fact].size <= _SIGN_FACT_SIZE]
    if not lowering.is_evident_from(facts):
        return None
    for gone in (facts, *([fact] for fact in reversed(facts))):
        fewer = [fact for fact in facts if fact not in gone]
        facts = fewer if len(fewer) < len(facts) and lowering.is_evident_from(fewer) else facts
    return lowering.step(facts, lambda goal: lowering.pool.reasoner.prover.by(goal, evident))
