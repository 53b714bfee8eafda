"""Bounds E[exp(l*Y)] <= exp(psi), built up from the hypotheses, from ranges, and over sums."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, get_args

from .....theory.terms.propositions import compare, conjuncts
from .....theory.terms.renaming import with_variable
from .....theory.terms.term import ONE, ZERO, Term, add, all_subterms, call, replace
from ....kernel.goal import require
from ....kernel.rules.sequent_chance import condition
from ....kernel.sequents.combination import monomial_term, summands
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import has_two_ends, is_finite_sum, is_linear_total
from ..matching import filled
from ..totals.inside import measure_of
from . import working_out
from .deduction import FAILURES, Deduction, first_of
from .dependence import are_independent
from .factors import coefficient, factors_of, mean, outer_atoms, random_part, written_sign
from .product_cuts import conditions_for
from .value_bounds import bounding, end, stated_bounds

# Which of the library's lemmas bounds a variable of which only the range and two moments are known.
Shape = Literal["hoeffding", "poisson", "bernstein", "uncentred", "bennett", "binomial"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
_MOST_CONSTRAINTS = 3


class _ConstraintError(Exception):
    """The bound holds only for rates that meet the statement in its argument."""


def generating(variable: Term, rate: Term, psi: Term, under: tuple[Term, ...] = ()) -> Term:
    return compare(mean(call("exp", rate * variable), *under), "<=", call("exp", psi))


def exponent_of(body: Term) -> Term | None:
    factors = factors_of(body)
    return add(*(n * atom.args[0] for atom, n in factors)) if all(atom.op == "exp" for atom, _ in factors) else None


@dataclass(frozen=True)
class Cumulants:
    """Each method returns a psi for which `generating` has been shown."""

    proof: Deduction
    shape: Shape
    under: tuple[Term, ...] = ()
    free_rate: Term | None = None  # A symbol whose range may still be narrowed.

    def of(self, variable: Term, rate: Term) -> Term | None:
        self.proof.reasoner.prover.spend(1)
        random, constant = random_part(variable)
        if random is ZERO:
            return None
        if constant is not ZERO:
            psi = self.of(random, rate)
            return psi and self._from(variable, rate, psi + rate * constant, generating(random, rate, psi, self.under))
        (monomial, _, value), *others = summands(self.proof.form(variable))
        shared = frozenset.intersection(monomial, *(own for own, _, _ in others))
        scale = monomial_term(frozenset(power for power in shared if not power[0].sort.random), abs(value))
        if scale is not ONE:
            core, larger = self.proof.form.term(variable / scale), self.proof.form.term(rate * scale)
            psi = self.of(core, larger)
            return psi and self._from(variable, rate, psi, generating(core, larger, psi, self.under))
        ways = (self._stated, self._normal, self._of_sums, self._of_independent_parts, self._of_bounded)
        psi = first_of(*(lambda way=way: way(variable, rate) for way in ways))
        return psi and self._relaxed(variable, rate, psi)

    def _from(self, variable: Term, rate: Term, psi: Term, *facts: Term) -> Term:
        statement, form = generating(variable, rate, psi, self.under), self.proof.form
        if len(facts) == 1 and form.term(facts[0]) is form.term(statement):
            self.proof.restated(statement, facts[0])
        self.proof.algebra(statement, *facts)
        return psi

    def _need(self, constraint: Term) -> None:
        if not self.proof.holds(constraint):
            require(self.free_rate and self.free_rate.name in constraint.free, "the rate is out of range")
            raise _ConstraintError(constraint)

    def _relaxed(self, variable: Term, rate: Term, psi: Term) -> Term:
        """With the values that the hypotheses give to its means, and their bounds on all but first moments."""
        proof = self.proof
        new = working_out.simplified(proof, psi)
        equations = [] if new is psi else [compare(psi, "==", new)]
        for atom in outer_atoms(proof.form.term(new)):
            if is_linear_total(atom) and (atom.sort.random or not _is_first_moment(atom)):
                weight = coefficient(new, atom)
                bound = weight and next(stated_bounds(proof, atom, 1), None)
                if weight and bound and proof.holds(compare(weight, ">=", ZERO)):
                    larger = proof.form.term(replace(proof.form.term(new), {atom: bound}))
                    facts = bounding(atom, 1, bound), compare(weight, ">=", ZERO)
                    equations.append(proof.algebra(bounding(new, 1, larger), *facts))
                    new = larger
        if new is not psi:
            proof.algebra(bounding(psi, 1, new), *equations)
            total = generating(variable, rate, psi, self.under).args[0]
            proof.abstractly(_weaker, total, psi, new)
        return new

    def _stated(self, variable: Term, rate: Term) -> Term | None:
        proof, form = self.proof, self.proof.form
        for fact, clause, binding in proof.patterns(("<=", "=="), variable):
            total, bound = clause.conclusion.args
            missing = [own for own in clause.variables if own.name not in binding]
            if total.op != "mean" or total.args[0].op != "exp" or len(missing) > 1:
                continue
            with suppress(*FAILURES):
                trial = filled(total, {**binding, **{own.name: ONE for own in missing}})
                random, _ = random_part(trial.args[0].args[0])
                if (
                    tuple(map(form.term, trial.args[1:])) != self.under
                    or (ratio := constant_ratio(variable, random)) is None
                ):
                    continue
                binding = {**binding, **{own.name: form.term(rate * ratio) for own in missing}}
                for constraint in (part for own in clause.conditions for part in conjuncts(own)):
                    self._need(filled(constraint, binding))
                exponent, bound = (filled(part, binding) for part in (total.args[0].args[0], bound))
                if not (shift := form.term(rate * variable - exponent)).sort.random:
                    psi = shift + (bound.args[0] if bound.op == "exp" else call("log", bound))
                    return self._from(variable, rate, psi, proof.at(fact, clause, binding))
        return None

    def _normal(self, variable: Term, rate: Term) -> Term | None:
        for law, prove in () if self.under else self.proof.instances(["normal"], variable):
            own, centre, variance = law.args
            if own.sort.is_linear and (ratio := constant_ratio(variable, random_part(own)[0])):
                prove()
                fact = self.proof.lemma(
                    "normal-generating-function", X=own, m=centre, v=variance, l=(t := rate * ratio)
                )
                psi = t * (centre - random_part(own)[1]) + t**2 * variance / 2
                return self._from(variable, rate, psi, self.proof.restated(fact.args[-1], fact))
        return None

    def _of_sums(self, variable: Term, rate: Term) -> Term | None:
        proof, parts = self.proof, summands(self.proof.form(variable))
        totals = [next(atom for atom, _ in monomial if atom.sort.random) for monomial, _, _ in parts]
        if self.under or not all(total.op == "Sum" and has_two_ends(total) for total in totals):
            return None
        if len(set(map(measure_of, totals))) > 1:
            return None
        inner, node = proof.within(totals[0], variable, rate)
        index, lower, upper = node.args[1:]
        body = add(*(coefficient(variable, total) * with_variable(total, index).args[0] for total in totals))  # pyright: ignore
        body = proof.form.term(body)
        terms = call("sequence", body, index)
        options: list[tuple[Term, ...]] = [()] if are_independent(proof, terms) else []
        options += (on for on in conditions_for(inner, body) if len(on) == 1 and on[0].sort.kind == "algebra")
        for under in options:
            psi = Cumulants(inner, self.shape, under, self.free_rate).of(body, rate)
            if psi and not psi.sort.random:
                values = {"X": terms, "c": call("sequence", psi, index), "l": rate, "m": lower, "n": upper}
                if under:
                    values |= {"F": under[0].args[0], "k": proof.form.term(under[0].args[1] - index)}
                    bound = generating(body, rate, psi, (call("index", values["F"], index + values["k"]),))
                    inner.restated(bound, generating(body, rate, psi, under))
                    each = inner.throughout(mean(ONE), bound)
                proof.throughout(node, each if under else generating(body, rate, psi))  # pyright: ignore
                name = "adapted-sum" if under else "independent-sum"
                proof.lemma(f"{name}-has-generating-function", **values)
                fact = proof.lemma(f"generating-function-of-{name}", **values)
                return self._from(variable, rate, fact.args[1].args[0], fact)
        return None

    def _of_independent_parts(self, variable: Term, rate: Term) -> Term | None:
        proof = self.proof
        first, *others = (monomial_term(monomial, value) for monomial, _, value in summands(proof.form(variable)))
        if self.under or not others or not are_independent(proof, first, rest := add(*others)):
            return None
        if not ((a := self.of(first, rate)) and (b := self.of(rest, rate))):
            return None
        x, y = (call("exp", rate * part) for part in (first, rest))
        fact = proof.by(compare(mean(y * x), "==", mean(y) * mean(x)), condition, way="independent", term=x, factor=y)

        def multiplied(whole: Term, u: Term, v: Term, p: Term, q: Term) -> tuple[Term, ...]:
            bounds = bounding(u, 1, call("exp", p)), bounding(v, 1, call("exp", q)), compare(u, ">=", ZERO)
            return bounding(whole, 1, call("exp", p + q)), compare(whole, "==", v * u), *bounds

        proof.algebra(compare(mean(x), ">=", ZERO), proof.added_up(mean(x), proof.show(compare(x, ">=", ZERO)).args[0]))
        return self._from(variable, rate, a + b, proof.abstractly(multiplied, fact.args[0], mean(x), mean(y), a, b))

    def _of_bounded(self, variable: Term, rate: Term) -> Term | None:
        proof, shape = self.proof, self.shape
        require(all(own.sort.kind == "algebra" for own in self.under) and not self.under[1:], "there is no such lemma")
        values = {"F": self.under[0].args[0], "t": self.under[0].args[1]} if self.under else {}
        own, signed, centre = variable, rate, ZERO
        if shape in ("poisson", "binomial") and written_sign(variable) < 0:
            own, signed = proof.form.term(-variable), -rate
        if any(map(is_finite_sum, outer_atoms(own))) or not (high := end(proof, own, 1)):
            return None
        if shape in ("bernstein", "uncentred", "bennett"):
            if shape != "uncentred" and not self.under:
                centre = working_out.simplified(proof, mean(own))
            own, values["b"] = variable - centre, proof.form.term(high - centre)
            # Papers state it with the width of the range, which does not depend on the mean.
            low = any(node.op == "mean" for node in outer_atoms(values["b"])) and end(proof, variable, -1)
            floor = [bounding(centre, -1, low)] if low and proof.holds(bounding(centre, -1, low), 2) else []
            values["b"] = proof.form.term(high - low) if low and floor else values["b"]
            proof.algebra(bounding(own, 1, values["b"]), bounding(variable, 1, high), *floor)
            self._need(compare(rate, ">=", ZERO))
            require(shape != "bennett" or not self.under, "there is no such lemma")
            if shape != "bennett":
                self._need(compare(rate * values["b"], "<", 3))
        elif not (low := end(proof, own, -1)):
            return None
        elif shape == "hoeffding":
            values |= {"a": low, "b": high}
            proof.algebra(compare(low, "<=", own), bounding(own, -1, low))
        else:
            require(not self.under, "there is no such lemma")
            proof.algebra(compare(ZERO, "<=", own), bounding(own, -1, low), bounding(low, -1, ZERO))
            proof.algebra(bounding(own, 1, ONE), bounding(own, 1, high), bounding(high, 1, ONE))
        name = {"uncentred": "bernstein"}.get(shape, shape) + "-lemma"
        fact = proof.lemma(f"conditional-{name}" if self.under else name, X=own, l=signed, **values)
        fact = proof.pointwise(fact)
        bound = fact.args[1]
        return self._from(
            variable, rate, rate * centre + (bound.args[0] if bound.op == "exp" else call("log", bound)), fact
        )


def _weaker(total: Term, a: Term, b: Term) -> tuple[Term, ...]:
    return bounding(total, 1, call("exp", b)), bounding(total, 1, call("exp", a)), bounding(a, 1, b)


def _is_first_moment(total: Term) -> bool:
    means = [node for node in all_subterms(total) if node.op == "mean"]
    return bool(means) and all(node.args[0].op in ("sym", "index", "apply") for node in means)


def constant_ratio(a: Term, b: Term) -> Term | None:
    """The constant that a is of b."""
    form = linear_form()
    (ours, _, x), (theirs, _, y) = (summands(form(term))[0] if form(term) else (None, (), 0) for term in (a, b))
    if ours is None or theirs is None:
        return None
    ratio = form.term(monomial_term(ours, x) / monomial_term(theirs, y))
    return ratio if not ratio.sort.random and not form(a - ratio * b) else None


def for_all_rates(proof: Deduction, variable: Term, shape: Shape, rate: Term) -> tuple[Term, list[Term]] | None:
    """A psi, and what the rate must meet. `generating` has been shown on the assumption of that."""
    constraints = [compare(rate, ">=", ZERO)]
    for _ in range(_MOST_CONSTRAINTS):
        try:
            psi = Cumulants(proof.assuming(*constraints), shape, free_rate=rate).of(variable, rate)
        except _ConstraintError as error:
            if not error.args[0].free <= proof.goal.names | variable.free | rate.free:
                return None
            constraints.append(error.args[0])
        except FAILURES:
            return None
        else:
            return psi and (psi, constraints)
    return None


def generating_bounds(proof: Deduction, exponent: Term, under: tuple[Term, ...] = ()) -> Iterator[Term]:
    """Statements that have been shown, one for each shape that gives another."""
    seen = set()
    for shape in SHAPES:
        psi = first_of(lambda shape=shape: Cumulants(proof, shape, under).of(exponent, ONE))
        if psi and psi not in seen:
            seen.add(psi)
            yield generating(exponent, ONE, psi, under)
