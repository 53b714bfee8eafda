"""Methods that follow the form of the target, or split on a hypothesis."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ....theory.terms.definitions import fresh_symbols
from ....theory.terms.printer import split_range
from ....theory.terms.propositions import FALSE, TRUE, compare, conjuncts
from ....theory.terms.sort import IllFormedError
from ....theory.terms.sorted_operations import size_term, zero_of
from ....theory.terms.term import ONE, Term, call, fresh_name, replace, sym
from ...kernel.goal import Sequent
from ...kernel.rules.sequent_logic import contradict, eliminate_fact, introduce, substitute_equal, take_cases
from ...kernel.rules.sequent_totals import normalise
from ...kernel.sequents.consequences import restated
from ...kernel.sequents.domain_conditions import evident, is_countable, is_evident
from ...kernel.sequents.totals import is_for_calculus
from ...kernel.theorem import Theorem
from ..toolkit.prover import attempt, first
from .closing import closed
from .instantiation import clauses, hypothesis_instances
from .matching import matches
from .pool import Pool
from .reasoner import Fact, Reasoner
from .used_lemmas import UsedLemma

_WITNESSES = 8


def fresh_variable(goal: Sequent, binder: Term) -> Term:
    variable = binder.args[1]
    is_random = binder.sort.random and not is_countable(binder, evident(goal.given))
    stem = "i" if variable.name.startswith(("v_", "bound_", "?")) else variable.name
    return sym(fresh_name(stem, goal.names | binder.free | {"e", "E", "pi"}), variable.sort.randomised(is_random))


def is_given(goal: Sequent) -> bool:
    return goal.target in goal.given or is_evident(goal.target, evident(goal.given))


def by_assumption(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    return reasoner.by(goal, introduce)


def has_parts(goal: Sequent) -> bool:
    target = goal.target
    is_compound = target.op == "defined" and not is_for_calculus(target.args[0])
    return is_compound or target.op in ("and", "implies", "iff", "surely")


def by_introduction(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    if goal.target.op == "forall":
        return reasoner.each(goal, introduce, value=fresh_variable(goal, goal.target))
    if goal.target.op == "defined":
        with reasoner.at(reasoner.depth + 1):
            return reasoner.by(goal, introduce)
    return reasoner.each(goal, introduce)


def has_two_ranges(goal: Sequent) -> bool:
    """The variable of an integral has just been put between its limits, in either order."""
    last = goal.given[-1] if goal.given else TRUE
    cases = [conjuncts(case) for case in last.args] if last.op == "or" else []
    is_open = not any(set(case) <= set(goal.given) for case in cases)
    return bool(cases) and is_open and all(part.op == "<" for case in cases for part in case)


def by_the_order_of_limits(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Mostly only one of the orders is possible."""
    cases = [goal.assuming(*conjuncts(part)) for part in goal.given[-1].args]
    empty = {case: theorem for case in cases if (theorem := reasoner.aside(case.showing(FALSE), 0))}
    proofs = [reasoner.by(case, contradict, theorem, fact=TRUE) for case, theorem in empty.items()]
    return reasoner.each(goal, take_cases, fact=goal.given[-1]) if all(proofs) else None


def by_meaning(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A property gives way to its definition, a negation moves inward, and a finite total is cut into pieces."""
    target = goal.target
    if target is FALSE or not (target.op in ("not", "finite") or restated(target)):
        return None
    step = attempt(goal, introduce)
    return reasoner.each(goal, introduce) if step and goal not in step.subgoals else None


def by_a_hypothesis(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """For a quantified target, before it is taken apart."""
    with reasoner.at(min(reasoner.depth, 1)):
        pool = Pool(goal, reasoner)
        return closed(pool, []) or (
            closed(pool, []) if goal.target.op == "exists" and not reasoner.is_aside and pool.grow() else None
        )


def by_instance(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """The target is a quantified hypothesis at some values, in just these words."""
    for fact in (fact for fact in goal.given if fact.op == "forall"):
        for clause in clauses(fact):
            for binding in matches(clause.conclusion, goal.target, {}):
                values = tuple(binding.get(variable.name) for variable in clause.variables)
                if all(values) and (theorem := reasoner.by(goal, eliminate_fact, fact=fact, values=values)):
                    return theorem
    return None


def by_alternative(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """One alternative holds; or else the others do where the first fails."""
    parts = goal.target.args
    with reasoner.at(min(reasoner.depth, 2), is_aside=True):
        if theorem := first(reasoner.each(goal, introduce, value=part) for part in parts):
            return theorem
    undecided = [
        part
        for part in parts[:-1]
        if call("not", part) not in goal.given and not set(conjuncts(part)) <= set(goal.given)
    ]
    if undecided:
        return reasoner.each(goal, take_cases, fact=undecided[0])
    return reasoner.each(goal, introduce, value=parts[-1])


def _witnesses(goal: Sequent, reasoner: Reasoner) -> Iterator[Term]:
    variable = goal.target.args[1]
    limits, _ = split_range(*goal.target.args[1:])
    symbols = {symbol for fact in (*goal.given, goal.target) for symbol in fact.symbols}
    terms = sorted(symbols, key=lambda symbol: symbol.name) + list(Pool(goal, reasoner).terms)
    suited = [term for term in dict.fromkeys(terms) if term.sort.randomised(False).fits(variable.sort)]
    ends = limits if len(limits) == 2 else ()
    simple = [zero_of(variable.sort), *([] if variable.sort.size else [ONE])] if variable.sort.is_linear else []
    spheres = (part for part in conjuncts(goal.target.args[2]) if part.op == "==" and part.args[0].op == "norm")
    for sphere in spheres if variable.sort.kind == "vector" else ():
        ones = call("Ones", size_term(variable.sort.size[0]))
        yield sphere.args[1] / call("norm", ones) * ones
    newest = [fact.args[0] for fact in reversed(goal.given) if fact.op == "in" and fact.args[0] in suited]
    yield from dict.fromkeys(
        (*newest, *ends, *suited, *simple)
        if goal.target.args[0].op == "true"
        else (*newest, *suited[::-1], *ends, *simple)
    )


def by_witness(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    with reasoner.at(reasoner.depth, is_aside=True):
        tries = (
            reasoner.each(goal, introduce, value=value) for value in islice(_witnesses(goal, reasoner), _WITNESSES)
        )
        return reasoner.by(goal, introduce) or first(tries)


def by_given_cases(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """On a hypothesis with `or` or `for some`, or one with `implies` whose premise is open."""
    pool = Pool(goal, reasoner)
    for lemma in (source for source in reasoner.sources if isinstance(source, UsedLemma)):
        for fact in lemma(pool):
            pool.add(fact)
    for fact in pool.stating("or", "exists"):
        statement = fact.statement
        if statement.op == "or" and not any(all(map(pool.find, conjuncts(part))) for part in statement.args):
            return reasoner.each(goal, take_cases, fact, fact=statement)
        if statement.op == "exists" and not is_named(statement, pool):
            return obtain(goal, reasoner, fact)
    implications = [fact for fact in reversed(goal.given) if fact.op == "implies"]
    for premise in (fact.args[0] for fact in sorted(implications, key=lambda fact: fact.args[1] is not goal.target)):
        if not all(map(pool.find, conjuncts(premise))) and call("not", premise) not in goal.given:
            return reasoner.each(goal, take_cases, fact=premise)
    return None


def obtain(goal: Sequent, reasoner: Reasoner, fact: Fact) -> Theorem | None:
    """Go on with a name for the value that a `for some` gives."""
    return reasoner.each(goal, take_cases, fact, fact=fact.statement, variable=fresh_variable(goal, fact.statement))


def is_named(statement: Term, pool: Pool) -> bool:
    """Whether the hypotheses already name a value of which a `for some` is true."""
    symbols = {symbol for fact in pool.goal.given for symbol in fact.symbols if symbol.name not in statement.free}
    parts = [*conjuncts(statement.args[0]), *conjuncts(statement.args[2])]
    for symbol in (symbol for symbol in symbols if symbol.sort.randomised(False) == statement.args[1].sort):
        with suppress(IllFormedError):
            if all(replace(part, {statement.args[1]: symbol}) in pool.goal.given for part in parts):
                return True
    return False


def by_equals(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A member is given by an equation, as an iterate is by its recurrence."""
    pool, member = Pool(goal, reasoner), goal.target.args[0]
    pool.grow([hypothesis_instances])
    (hole,) = fresh_symbols("z", member.sort, goal.target, *goal.given)
    normal = pool.form.term(member)
    for fact in (fact for fact in pool.stating("==") if pool.form.term(fact.statement.args[0]) is normal):
        new, context = fact.statement.args[1], call("in", hole, goal.target.args[1])
        equation = pool.derived(compare(member, "==", new), eliminate_fact, fact, fact=fact.statement, values=())
        return reasoner.each(goal, substitute_equal, equation, context=context, hole=hole, old=member, new=new)
    return None


def may_be_absurd(goal: Sequent) -> bool:
    """Only a case, or the premise of an implication, is likely to be. Those are the latest hypotheses."""
    return any(fact.op == "not" or fact.sort.random for fact in goal.given)


def by_contradiction(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """The hypotheses deny one of their own statements, or their arithmetic cannot hold."""
    pool = Pool(goal, reasoner)
    for denial in pool.stating("not"):
        with reasoner.at(min(reasoner.depth, 1), is_aside=True):
            if theorem := reasoner.by(goal, contradict, denial, fact=denial.statement.args[0]):
                return theorem
    if goal.target is FALSE:
        return None
    with reasoner.at(min(reasoner.depth, 2), is_aside=True):
        absurd = reasoner.prove(goal.showing(FALSE))
    return absurd and reasoner.by(goal, contradict, absurd, fact=TRUE)


def by_both_ways(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """An equation between numbers from two inequalities, and an inequation from a strict one."""
    (lhs, rhs), op = goal.target.args, goal.target.op
    ways = [["<=", ">="]] if op == "==" else [[">"], ["<"]]
    for way in ways:
        proofs = [reasoner.prove(goal.showing(compare(lhs, own, rhs))) for own in way[:1]]
        proofs += [reasoner.prove(goal.showing(compare(lhs, own, rhs))) for own in way[1:] if proofs[0]]
        if all(proofs):
            return reasoner.by(goal, normalise, *proofs, facts=tuple(compare(lhs, own, rhs) for own in way))
    return None
