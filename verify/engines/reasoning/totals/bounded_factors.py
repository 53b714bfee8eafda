"""Showing that an integral or a series of a product is finite, from bounds on its factors and their squares."""

from collections.abc import Callable
from functools import partial

from .....theory.terms.propositions import FALSE, TRUE, compare, conjuncts
from .....theory.terms.renaming import with_variable
from .....theory.terms.term import ONE, ZERO, Term, add, all_subterms, call, is_infinite, mul
from ....kernel.goal import Sequent, require
from ....kernel.rules.sequent_logic import contradict, introduce, take_cases
from ....kernel.rules.sequent_totals import aggregate, dominate, pointwise_statement
from ....kernel.sequents.domain_conditions import defined, throughout
from ....kernel.sequents.scalarisation import solution
from ....kernel.sequents.totals import is_concrete, is_finite_sum
from ....kernel.theorem import Theorem
from ..chance.deduction import Deduction, first_of
from ..chance.factors import factors_of
from ..pool import is_arithmetic
from ..reasoner import Reasoner
from ..structure import is_given
from .convergence import by_what_is_stated

_AT_MOST_ONE = ("indicator", "sin", "cos")
_MOST_POWER = 4
_DEPTH_FOR_FINITENESS = 3


def _within(term: Term, bound: Term) -> Term:
    return compare(call("abs", term), "<=", bound)


def for_each(proof: Deduction, statement: Term, show: Callable[[Deduction], object]) -> Term:
    """A `for all` whose variable is fresh, from `show` in each case of its condition that can arise."""
    body, variable, condition = statement.args
    inner = proof.assuming(condition)
    for case in map(inner.assuming, condition.args) if condition.op == "or" else [inner]:
        if condition.op == "or" and case.holds(FALSE, 0):
            case.by(body, contradict, fact=TRUE)
        else:
            show(case)
    if condition.op == "or":
        inner.by(body, take_cases, fact=condition)
    return proof.by(statement, introduce, value=variable)


def _stated_bound(proof: Deduction, atom: Term, names: frozenset[str]) -> Term | None:
    """One that a hypothesis gives, and that holds none of these variables."""
    form, sides = proof.form, list[tuple[Term, Term]]()
    for fact, prove in proof.instances(("<=", "<", ">=", ">"), atom):
        small, large = fact.args[:: 1 if "<" in fact.op else -1]
        if form.term(small) is form.term(call("abs", atom)) and large.free.isdisjoint(names) and first_of(prove):
            proof.algebra(_within(atom, large), fact)
            return large
        other = next((b for a, b in ((small, large), (large, small)) if form.term(a) is form.term(atom)), None)
        if other and other.free.isdisjoint(names) and first_of(prove):
            sides.append((fact, other))
    bound = add(*(call("abs", other) for _, other in sides))
    is_shown = len(sides) > 1 and first_of(lambda: proof.algebra(_within(atom, bound), *(fact for fact, _ in sides)))
    return bound if is_shown else None


def _equal_size(proof: Deduction, atom: Term) -> Term | None:
    """The size of what a hypothesis says that the atom is."""
    normal = proof.form.term(atom)
    for fact, prove in proof.instances(("==",), atom):
        other = first_of(partial(solution, proof.form, fact, normal))
        if other and normal not in all_subterms(other) and first_of(prove):
            return proof.algebra(_within(atom, call("abs", other)), fact).args[1]
    return None


def _from_above(y: Term, bound: Term) -> tuple[Term, Term]:
    return compare(bound - y, ">=", ZERO), _within(y, bound)


def _from_below(y: Term, bound: Term) -> tuple[Term, Term]:
    return compare(bound + y, ">=", ZERO), _within(y, bound)


def _total_bound(proof: Deduction, total: Term, names: frozenset[str]) -> Term:
    node = with_variable(total, proof.fresh("j", proof.form.opened(total).args[1], total))
    body, variable = node.args[:2]
    require(all(end.free.isdisjoint(names) for end in node.args[2:]), "the range moves")
    inner = proof.assuming(*conjuncts(pointwise_statement(compare(node, ">=", ZERO)).args[2]))
    larger = majorant(inner, body, names)
    # The total of known functions alone would not be taken term by term.
    bound, signs = proof.form.term(Term(node.op, (larger - body, *node.args[1:])) + total), []
    require(proof.holds(defined(bound), _DEPTH_FOR_FINITENESS), "the bound may be infinite")
    for gap, argument in ((larger - body, _from_above), (larger + body, _from_below)):
        signs.append(compare(Term(node.op, (gap, *node.args[1:])), ">=", ZERO))
        inner.restated(compare(gap, ">=", ZERO), inner.abstractly(argument, body, larger))
        proof.by(pointwise_statement(signs[-1]), introduce, value=variable)
        proof.by(signs[-1], aggregate)
    proof.algebra(_within(total, bound), *signs)
    return bound


def majorant(proof: Deduction, term: Term, names: frozenset[str]) -> Term:
    """A bound on the size of a real term, which has been shown. It depends on these variables as little as it can."""

    def joined(op: str, parts: list[Term]) -> Term:
        join, rest = add if op == "add" else mul, call(op, *parts[1:]) if parts[2:] else parts[1]
        bounds = majorant(proof, parts[0], names), majorant(proof, rest, names)
        values = parts[0], rest, *bounds
        fact = proof.abstractly(
            lambda y, z, b, c: (_within(join(y, z), join(b, c)), _within(y, b), _within(z, c)), *values
        )
        return proof.restated(_within(term, join(*bounds)), fact).args[1]

    def smaller() -> Term | None:
        if term.op in ("add", "mul"):
            return joined(term.op, list(term.args))
        if term.op == "pow" and (n := term.args[1].value) in range(2, _MOST_POWER + 1):
            return joined("mul", [term.args[0]] * int(n or 0))
        if term.op == "abs" and term.args[0].op == "add" and (found := _equal_size(proof, term)):
            return found
        if term.op in ("abs", "neg"):
            bound = majorant(proof, term.args[0], names)
            return proof.algebra(_within(term, bound), _within(term.args[0], bound)).args[1]
        if term.op in _AT_MOST_ONE or is_arithmetic(_within(term, ONE)):
            return ONE if proof.holds(_within(term, ONE)) else None
        stated = _stated_bound(proof, term, names) or _stated_bound(proof, term, frozenset())
        if found := stated or _equal_size(proof, term):
            return found
        return _total_bound(proof, term, names) if term.op in ("Integral", "Sum") and not is_concrete(term) else None

    is_kept = term.free.isdisjoint(names) and term.op not in _AT_MOST_ONE
    found = None if is_kept else proof.remembered((majorant, term, names), smaller)
    if found is None:
        proof.abstractly(lambda y: (_within(y, call("abs", y)),), term)
    return found or call("abs", term)


def _unbounded(body: Term, variable: Term) -> list[Term]:
    factors = (atom for atom, n in factors_of(body) for _ in range(int(n) if n > 0 else 1))
    return [atom for atom in factors if variable.name in atom.free]


def by_bounded_factors(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Each factor that has a bound gives way to it. Of two that have none, the squares are asked to be finite."""
    proof, total = Deduction(goal.given, reasoner), goal.target.args[0]
    require(not total.sort.size and not is_finite_sum(total) and not is_concrete(total), "this needs a real total")
    node = with_variable(total, proof.fresh("i", proof.form.opened(total).args[1], total))
    body, variable = node.args[:2]
    inner = proof.assuming(pointwise_statement(compare(node, ">=", ZERO)).args[2])
    names, has_ends = frozenset({variable.name}), not any(map(is_infinite, node.args[2:]))

    def below(bound: Term, show: Callable[[Deduction], object]) -> Theorem | None:
        require(proof.holds(defined(Term(node.op, (bound, *node.args[1:]))), _DEPTH_FOR_FINITENESS), "it may diverge")
        for_each(proof, throughout(node, _within(body, bound)), show)
        formula = call("sequence" if node.op == "Sum" else "function", bound, variable)
        statement = call("finite", node)
        proof.by(statement, dominate, bound=formula)
        return proof.theorem(proof.restated(goal.target, statement))

    def by_bounds() -> Theorem | None:
        bound = majorant(inner, body, names)
        is_other = proof.form.term(bound) is not proof.form.term(call("abs", body))
        return below(bound, lambda case: majorant(case, body, names)) if is_other else None

    def by_squares() -> Theorem | None:
        factors = _unbounded(body, variable)
        require(proof.form.term(mul(*factors)) is proof.form.term(body), "a factor has another power")
        require(len(set(factors)) == len(factors) <= 2, "this needs one factor or two")
        for factor in factors:
            square = goal.showing(call("finite", proof.form.term(Term(node.op, (factor**2, *node.args[1:])))))
            is_stated = is_given(square) or by_what_is_stated(square, reasoner)
            require(is_stated or is_concrete(square.target.args[0]), "a square may not be finite")
        if len(factors) == 1 and has_ends:
            return below(1 + body**2, lambda case: case.abstractly(lambda y: (_within(y, 1 + y**2),), body))
        require(len(factors) == 2, "the range has no end")
        bound = factors[0] ** 2 + factors[1] ** 2
        return below(bound, lambda case: case.restated(_within(body, bound), case.abstractly(_squares, *factors)))

    return first_of(by_bounds, by_squares)


def _squares(y: Term, z: Term) -> tuple[Term]:
    return (_within(y * z, y**2 + z**2),)
