"""Events and their indicators: cases, inclusion and union bounds."""

from collections.abc import Iterator
from itertools import product

from .....theory.terms.propositions import FALSE, TRUE, as_relation, compare, conjunction, conjuncts
from .....theory.terms.term import ONE, ZERO, Term, add, call
from ....kernel.goal import Sequent, require
from ....kernel.rules.sequent_logic import contradict, introduce, take_cases
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.consequences import negation
from ....kernel.sequents.scalarisation import Scalariser
from ....kernel.theorem import Theorem
from ..lowering import atoms_of
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..totals.inside import gap_of
from .deduction import Deduction, first_of
from .factors import factors_of, mean, outer_atoms, sum_over

_MOST_INDICATORS = 6
_MOST_CELL_EVENTS = 4
_PLAIN_MEAN = mean(ONE)


def indicator(event: Term) -> Term:
    return call("indicator", event)


def chance(event: Term) -> Term:
    return call("probability", event)


def _indicators(proof: Deduction, term: Term) -> list[Term]:
    atoms = atoms_of(proof.form.term(term))
    return [atom for atom in atoms if atom.op == "indicator" and atom in outer_atoms(proof.form.term(term))]


def _is_absurd(proof: Deduction, cases: list[Term]) -> bool:
    """One case may be denied from the others, which suits the closers that want a target."""
    if proof.holds(FALSE, 2):
        return True
    for case in cases:
        denial = case.args[0] if case.op == "not" else negation(case)
        others = Deduction(tuple(fact for fact in proof.goal.given if fact not in conjuncts(case)), proof.reasoner)
        if denial.op != "not" and others.holds(denial, 3):
            opposite = case if case.op == "not" else call("not", case)
            if opposite is not case:
                proof.by(opposite, introduce)
            return bool(proof.by(FALSE, contradict, fact=opposite.args[0]))
    return False


def _in_each_case(proof: Deduction, target: Term, solved: list[tuple[Term, Term]], cases: list[Term]) -> Term:
    gap = Scalariser(proof.form, solved).substituted(gap_of(target))
    left = compare(gap, {"<=": ">=", "<": ">"}.get(target.op, target.op), ZERO)
    if pending := _indicators(proof, gap):
        atom, event = pending[0], pending[0].args[0]
        for name, case in (("true", event), ("false", call("not", event))):
            inner = proof.assuming(case)
            equation = inner.meaning(atom, name)
            _in_each_case(inner.assuming(equation), target, [*solved, (equation, atom)], [*cases, case])
            inner.using(equation, target)
        return proof.cases(event, target)
    if gap.value is not None:
        is_true = (gap.value > 0) - (gap.value < 0) in as_relation(left).signs
        if is_true:
            return proof.algebra(target, solved=solved)
    elif first_of(lambda: proof.show(left, proof.reasoner.depth)):
        return proof.algebra(target, left, solved=solved)
    require(_is_absurd(proof, cases), "a case is left")
    return proof.by(target, contradict, fact=TRUE)


def has_indicators(goal: Sequent) -> bool:
    return is_real_relation(goal.target) and any(node.op == "indicator" for node in outer_atoms(goal.target))


def by_indicator_cases(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    proof = Deduction(goal.given, reasoner)
    if 0 < len(_indicators(proof, gap_of(goal.target))) <= _MOST_INDICATORS:
        return proof.theorem(_in_each_case(proof, goal.target, [], []))
    return None


def averaged(proof: Deduction, fact: Term, like: Term = _PLAIN_MEAN) -> Term:
    """The mean of the gap of a true `<=` is not negative, under the conditions of `like`."""
    proof.abstractly(lambda x, y: (compare(y - x, ">=", ZERO), compare(x, "<=", y)), *fact.args)
    return proof.added_up(like, fact.args[1] - fact.args[0])


def inclusion(proof: Deduction, event: Term, *covers: Term) -> Term:
    """P[event] is at most the sum of the covers', as one of them has been shown to follow from it."""

    def pointwise(a: Term, *others: Term) -> tuple[Term, ...]:
        return compare(indicator(a), "<=", add(*map(indicator, others))), call(
            "implies", a, call("or", *others) if others[1:] else others[0]
        )

    implied = call("implies", event, call("or", *covers) if covers[1:] else covers[0])
    proof.by(implied, introduce)
    fact = proof.abstractly(pointwise, event, *covers)
    return proof.restated(compare(chance(event), "<=", add(*map(chance, covers))), averaged(proof, fact))


def term_below_sum(proof: Deduction, total: Term, index: Term) -> Term:
    """Where the search can show that no term is negative."""
    cut = proof.meaning(total, "term", index)
    *own, others = cut.args[1].args
    inner, rest = proof.within(others)
    inner.show(compare(rest.args[0], ">=", ZERO))
    sign = proof.restated(compare(others, ">=", ZERO), proof.added_up(rest, rest.args[0]))
    return proof.abstractly(
        lambda s, a, b: (compare(a, "<=", s), compare(s, "==", a + b), compare(b, ">=", ZERO)),
        total,
        add(*own),
        sign.args[0],
    )


def named(proof: Deduction, fact: Term, *avoid: Term) -> tuple[Deduction, Term]:
    """With a name for the value that a true `for some` gives."""
    inner, node = proof.within(fact, *avoid)
    return inner.assuming(node.args[0]), node.args[1]


def union(proof: Deduction, event: Term) -> Term:
    """P[A[i] for some i] <= Sum(P[A[i]])."""
    count, flag = sum_over(event, indicator(event.args[0])), indicator(event)
    statement = compare(flag, "<=", count)
    happens, fails = proof.assuming(event), proof.assuming(call("not", event))
    inner, index = named(happens, event)
    least = term_below_sum(inner, count, index)
    inner.meaning(flag, "true")
    inner.meaning(least.args[0], "true")
    inner.abstractly(
        lambda a, b, s: (compare(a, "<=", s), compare(a, "==", 1), compare(b, "==", 1), compare(b, "<=", s)),
        flag,
        *least.args,
    )
    happens.by(statement, take_cases, fact=event, variable=index)
    each, node = proof.within(count)
    each.abstractly(lambda a: (compare(indicator(a), ">=", ZERO),), node.args[0].args[0])
    proof.restated(compare(count, ">=", ZERO), proof.added_up(node, node.args[0]))
    fails.meaning(flag, "false")
    fails.abstractly(lambda a, s: (compare(a, "<=", s), compare(a, "==", ZERO), compare(s, ">=", ZERO)), flag, count)
    fact = averaged(proof, proof.cases(event, statement))
    return proof.restated(compare(chance(event), "<=", sum_over(event, chance(event.args[0]))), fact)


def chances_of_cells(pool: Pool) -> Iterator[Fact]:
    """Each way in which a few events can turn out has a probability, which is not negative."""
    if pool.generation > 1 or not any(term.op == "probability" for term in pool.wanted):
        return
    bodies = (term.args[0] for term in pool.of("mean") if not term.args[1:] and pool.form.term(term) is term)
    flags = [[atom for atom, _ in factors_of(body)] for body in bodies]
    events = list(dict.fromkeys(atom for own in flags if all(atom.op == "indicator" for atom in own) for atom in own))
    proof = Deduction.about(pool.goal, pool.reasoner)
    for signs in product((True, False), repeat=len(events)) if 0 < len(events) <= _MOST_CELL_EVENTS else ():
        cell = conjunction(
            *(own.args[0] if sign else call("not", own.args[0]) for own, sign in zip(events, signs, strict=True))
        )

        def prove(cell: Term = cell) -> Theorem | None:
            proof.abstractly(lambda a: (compare(indicator(a), ">=", ZERO),), cell)
            return pool.reasoner.recall(pool.goal.showing(proof.added_up(mean(ONE), indicator(cell))))

        yield Fact(compare(mean(indicator(cell)), ">=", ZERO), prove)
