"""Showing that an expectation is finite, where the claim does not write it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from .....theory.terms.definitions import length
from .....theory.terms.propositions import compare
from .....theory.terms.renaming import canonical
from .....theory.terms.term import ONE, ZERO, Term, add, all_subterms, call, mul, replace
from ....kernel.goal import Sequent, require
from ....kernel.rules.sequent_chance import condition
from ....kernel.rules.sequent_logic import introduce
from ....kernel.rules.sequent_totals import dominate
from ....kernel.sequents.domain_conditions import evident, is_evident, pieces
from ....kernel.sequents.scalarisation import solution
from ....kernel.sequents.totals import is_finite_sum
from ....kernel.theorem import Theorem
from ..reasoner import Reasoner
from . import conditional_jensen, cumulants, working_out
from .deduction import FAILURES, Deduction, first_of
from .dependence import is_known, open_coincidence, plain_origins, relabelled
from .factors import factors_of, mean, product_of, split_by
from .majorants import degrees_of, is_between, majorants
from .product_cuts import conditionings, independent_splits
from .value_bounds import bounding, size_bound

_MOST_STEPS = 5  # From an expectation to those that are known to be finite.
_MOST_DEGREE = 4


class Integrability:
    """Of one product, with no number in it."""

    def __init__(self, proof: Deduction, body: Term, steps: int) -> None:
        self.proof, self.body, self.steps = proof, body, steps
        self.statement, self.factors = call("finite", mean(body)), factors_of(body)

    def show(self) -> Term | None:
        proof = self.proof
        if is_evident(self.statement, evident(proof.goal.given)):
            return proof.by(self.statement, introduce)
        if proof.theorem(self.statement):
            return self.statement
        if fact := proof.vouching_for(self.statement):
            return proof.using(fact, self.statement)
        proof.reasoner.prover.spend(1)
        if (found := first_of(self._stated)) or self.steps == 0 or proof.reasoner.prover.work < 0:
            return found
        ways = (
            *(self._without_signs, self._folded, self._without_bounded, self._rewritten, self._as_exponential),
            *(self._by_independence, self._by_law, self._by_tower, self._between_moments, self._by_majorants),
            *(self._by_squares, self._solved_otherwise, self._by_index_cases),
        )
        return proof.remembered((self.statement, self.steps), lambda: first_of(*ways))

    def _needs(self, body: Term) -> None:
        require(all(finite(self.proof, piece, self.steps - 1) for piece in pieces(mean(body))), "it may be infinite")

    def _below(self, bound: Term, *facts: Term) -> Term:
        """The facts give the bound by algebra; with none, the search is asked."""
        proof, statement = self.proof, bounding(length(self.body), 1, bound)
        if facts and not proof.theorem(statement):
            proof.algebra(statement, *facts)
        proof.throughout(mean(ONE), proof.show(statement))
        return proof.by(self.statement, dominate, bound=bound)

    def _stated(self) -> Term | None:
        wanted = canonical(self.statement)
        for fact, prove in self.proof.instances(("finite", "defined", "subgaussian", "<=", "=="), self.body):
            if fact.op == "finite" and fact.args[0].op == "mean" and fact is not self.statement:
                if wanted in map(canonical, pieces(fact.args[0])) and (found := first_of(prove)):
                    return first_of(lambda found=found: self.proof.using(found, self.statement))
            elif wanted in evident((fact,)) and first_of(prove):
                return self.proof.using(fact, self.statement)
        return None

    def _without_signs(self) -> Term | None:
        subgoals = introduce(self.proof.goal.showing(self.statement)).subgoals
        parts = [goal.target for goal in subgoals if isinstance(goal, Sequent)]
        if self.statement in parts or not all(finite(self.proof, part, self.steps) for part in parts):
            return None
        return self.proof.by(self.statement, introduce)

    def _replacing(self, part: Term, rest: Term, majorant: Term) -> Term:
        """The body is the product of two, and the majorant has been shown to bound the first."""
        bound = majorant if rest is ONE else majorant * length(rest)
        self._needs(bound)
        if rest is ONE:
            return self._below(bound)

        def scaled(x: Term, y: Term, b: Term) -> tuple[Term, ...]:
            return bounding(length(x * y), 1, b * length(y)), bounding(length(x), 1, b)

        return self._below(bound, self.proof.abstractly(scaled, part, rest, majorant))

    def _without_bounded(self) -> Term | None:
        bounded = [power for power in self.factors if size_bound(self.proof, product_of([power]))]
        part = product_of(bounded)
        if not bounded or not (size := size_bound(self.proof, part)):
            return None
        return self._replacing(part, product_of([power for power in self.factors if power not in bounded]), size)

    def _rewritten(self) -> Term | None:
        """By the equations that hold at almost every outcome."""
        other = working_out.simplified(self.proof, self.body)
        if other is self.body:
            return None
        self._needs(length(other))
        return self._below(self.proof.abstractly(_equal_sizes, self.body, other).args[1])

    def _by_index_cases(self) -> Term | None:
        test = open_coincidence(self.proof, self.body)
        cases = (self.proof.assuming(case) for case in (test, call("not", test))) if test else ()
        is_shown = test and all(finite(inner, self.statement, self.steps - 1) for inner in cases)
        return self.proof.cases(test, self.statement) if test and is_shown else None

    def _folded(self) -> Term | None:
        """The body has the right side of an equation in it, and the mean is known with the left."""
        proof, parts = self.proof, set(all_subterms(self.body))
        for equation, prove in proof.instances(["=="], self.body):
            subject, value = map(proof.form.term, equation.args)
            is_mean = subject.op == "mean" and value.sort.random
            if value in parts and (is_mean or (subject.op in ("sym", "index") and value.op == "add")):
                other = replace(self.body, {value: subject})
                if all(finite(proof, piece, self.steps - 1 if is_mean else 0) for piece in pieces(mean(other))):
                    self._needs(length(other))
                    same = proof.algebra(compare(self.body, "==", other), solved=[(prove(), subject)])
                    return self._below(proof.abstractly(_equal_sizes, *same.args).args[1])
        return None

    def _solved_otherwise(self) -> Term | None:
        """An equation is read backwards, as from a later iterate to an earlier one."""
        proof = self.proof
        for origin in plain_origins(proof, self.body) if self.steps >= _MOST_STEPS - 1 else ():
            for equation, prove in proof.instances(["=="], origin):
                if equation.args[0].op in ("sym", "index") and origin in all_subterms(equation.args[1]):
                    with suppress(*FAILURES):
                        back = solution(proof.form, equation, origin)
                        other = replace(self.body, {origin: back})
                        require(all(finite(proof, piece, 2) for piece in pieces(mean(length(other)))), "no better")
                        same = proof.algebra(compare(self.body, "==", other), solved=[(prove(), origin)])
                        return self._below(proof.abstractly(_equal_sizes, *same.args).args[1])
        return None

    def _as_exponential(self) -> Term | None:
        exponent = cumulants.exponent_of(self.body)
        fact = exponent and next(cumulants.generating_bounds(self.proof, exponent), None)
        return fact and self.proof.using(fact, self.statement)

    def _by_independence(self) -> Term | None:
        for split in independent_splits(self.proof, self.body):
            with suppress(*FAILURES):
                self._needs(split.term)
                self._needs(split.factor)
                return self.proof.by(self.statement, condition, way="independent", **split._asdict())
        return None

    def _by_law(self) -> Term | None:
        for other in relabelled(self.proof, self.body, is_any=True):
            if all(finite(self.proof, piece, 0) for piece in pieces(mean(other))):
                return self.proof.by(self.statement, condition, way="law", term=self.body, factor=other)
        return None

    def _by_tower(self) -> Term | None:
        proof = self.proof
        for inner in (node for node in all_subterms(self.body) if node.op == "mean" and node.args[1:]):
            on = inner.args[1:]
            split = split_by(
                self.body, lambda x, own=inner: own not in all_subterms(x) and is_known(proof, x, own.args[1:])
            )
            if split.term is inner:
                with suppress(*FAILURES):
                    self._needs((split := split._replace(term=inner.args[0])).whole)
                    return proof.by(self.statement, condition, way="tower", on=on, **split._asdict())
        for on, split in conditionings(proof, self.body, ()):
            if split.factor is not ONE and not split.term.sort.size and proof.holds(compare(split.term, ">=", ZERO)):
                self._needs(split.term)
                self._needs(split.factor * mean(split.term, *on))
                return proof.by(self.statement, condition, way="tower", on=on, **split._asdict())
        return None

    def _known_moments(self) -> list[Term]:
        stated = (fact.args[0] for fact, _ in self.proof.instances(["finite"], self.body))
        parts = (
            piece.args[0] for total in stated if total.op == "mean" for piece in pieces(total) if piece.op == "finite"
        )
        plain = (fact.args[0] for fact in evident(self.proof.goal.given) if fact.op == "finite")
        bodies = (total.args[0] for total in (*parts, *sorted(plain, key=hash)) if total.op == "mean")
        return [body for body in dict.fromkeys(bodies) if not body.sort.size and body is not self.body]

    def _between_moments(self) -> Term | None:
        """Its powers are an average of those of two known moments and of 1."""
        own = degrees_of(self.body)
        known = [body for body in self._known_moments() if degrees_of(body).keys() <= own.keys()]
        for chosen in (*combinations(known, 1), *combinations(known, 2)):
            if is_between(own, [*map(degrees_of, chosen)]):
                with suppress(*FAILURES):
                    self._needs(bound := add(1, *map(length, chosen)))
                    return self._below(bound)
        return None

    def _by_majorants(self) -> Term | None:
        for power in (power for power in self.factors if power[1] in range(1, _MOST_DEGREE + 1)):
            (atom, n), rest = power, product_of([other for other in self.factors if other is not power])
            for majorant in majorants(self.proof, atom):
                with suppress(*FAILURES):
                    self._needs(majorant**n * length(rest))
                    self.proof.show(bounding(length(atom), 1, majorant), 3)
                    if n > 1:
                        self.proof.abstractly(
                            lambda x, b, n=n: (bounding(length(x**n), 1, b**n), bounding(length(x), 1, b)),
                            atom,
                            majorant,
                        )
                    return self._replacing(product_of([power]), rest, majorant**n if n > 1 else majorant)
        return None

    def _square_bounds(self) -> Iterator[tuple[Term, Term]]:
        """Two terms whose product is the body."""
        for power in self.factors:
            atom, n = power
            rest = product_of([other for other in self.factors if other is not power])
            if atom.op in ("dot", "outer") and n == 1 and (rest is not ONE or atom.args[0] is not atom.args[1]):
                yield mul(rest, atom.args[0]), atom.args[1]
                yield atom.args[0], mul(rest, atom.args[1])
            elif rest is not ONE or (n == 1 and atom.op not in ("dot", "exp")):
                yield product_of([power]), rest

    def _by_squares(self) -> Term | None:
        body = self.body
        for x, y in self._square_bounds():
            with suppress(*FAILURES):
                self._needs(bound := length(x) ** 2 + length(y) ** 2)
                op = "mul" if not (x.sort.size and y.sort.size) else "outer" if body.sort.size else "dot"
                step = self.proof.abstractly(
                    lambda a, b, op=op: (bounding(length(call(op, a, b)), 1, length(a) ** 2 + length(b) ** 2),), x, y
                )
                return self._below(bound, step)
        (atom, n), *others = self.factors
        total = (
            atom.args[0] if atom.op == "dot" and atom.args[0] is atom.args[1] and n == 1 else atom if n == 2 else None
        )
        if others or total is None:
            return None
        if is_finite_sum(total):
            squares = Term(total.op, (length(total.args[0]) ** 2, *total.args[1:]))
            self._needs(squares)
            return self._below(Term(total.op, (ONE, *total.args[1:])) * squares, *_square_of_sum(self.proof, total))
        if total.op == "mean":
            self._needs(length(total.args[0]) ** 2)
            self._needs(bound := mean(length(total.args[0]) ** 2, *total.args[1:]))
            hole = self.proof.fresh("hole", total, total)
            return self._below(bound, conditional_jensen.jensen(self.proof, total, length(hole) ** 2, hole))
        return None


def _equal_sizes(x: Term, y: Term) -> tuple[Term, ...]:
    return bounding(length(x), 1, length(y)), compare(x, "==", y)


def _square_of_sum(proof: Deduction, total: Term) -> Iterator[Term]:
    if total.op == "Sum":
        node = proof.form.opened(total)
        terms = call("sequence", *node.args[:2])
        yield proof.lemma(f"square-of-a-sum-{total.sort.kind}", a=terms, m=node.args[2], n=node.args[3])


def finite(proof: Deduction, statement: Term, steps: int = _MOST_STEPS) -> Term | None:
    """One of the `pieces` of an expectation."""
    if statement.op == "forall":
        inner, node = proof.within(statement)
        found = finite(inner, node.args[0], steps)
        return found and proof.restated(statement, proof.throughout(node, found))
    own = pieces(statement.args[0])
    if statement.op != "finite" or statement.args[0].op != "mean":
        return statement if proof.holds(statement) else None
    if own != [statement]:
        return proof.by(statement, introduce) if all(finite(proof, piece, steps) for piece in own) else None
    return Integrability(proof, statement.args[0].args[0], steps).show()


def is_about_a_mean(goal: Sequent) -> bool:
    return goal.target.op == "finite" and goal.target.args[0].op == "mean"


def by_comparison(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    first_of(lambda: finite(Deduction.about(goal, reasoner), goal.target))
    return reasoner.recall(goal)
