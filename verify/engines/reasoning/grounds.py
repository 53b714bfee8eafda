"""Proving one step from the grounds that its author names. The search then sees no other facts but side conditions."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ....theory.formula.outline_reader import PREVIOUS
from ....theory.terms import term as terms
from ....theory.terms.outline import Move
from ....theory.terms.printer import split_range
from ....theory.terms.propositions import compare, conjuncts
from ....theory.terms.renaming import canonical, with_variable
from ....theory.terms.sort import IllFormedError
from ....theory.terms.term import Term, substitute, symbols_of
from ...kernel.goal import RejectedError, Sequent, require
from ...kernel.rules.sequent_logic import (
    eliminate_fact,
    have,
    introduce,
    lemma_instance,
    take_cases,
    use_lemma,
)
from ...kernel.sequents.consequences import consequences
from ...kernel.sequents.granted import hidden_pieces
from ...kernel.sequents.linear_form import form_under, linear_form
from ...kernel.sequents.totals import ABOUT_TERMS
from ...kernel.theorem import Step, Theorem
from ..toolkit.prover import attempt
from .closing import by_numerical_weights, closed
from .instantiation import clauses
from .pool import Pool, is_arithmetic
from .reasoner import Continuation, Reasoner
from .rewriting import rewriting
from .structure import by_instance, fresh_variable
from .totals.horizon_induction import by_two_cases
from .used_lemmas import UsedLemma, fitted

Facts = tuple[Term, ...]
_MOST_VALUES = 20
_ORDERS = ("<=", "<", "==", ">=", ">")


class StuckError(Exception):
    """With what was not proved."""


def _is_about_terms(fact: Term) -> bool:
    return fact.op in ABOUT_TERMS or (fact.op == "<" and fact.args[1] is terms.OO)


def _is_side_condition(fact: Term) -> bool:
    if fact.op in ("forall", "implies"):
        return all(_is_about_terms(clause.conclusion) for clause in clauses(fact))
    return _is_about_terms(fact) or is_arithmetic(fact)


def _withholds(fact: Term, target: Term) -> bool:
    return fact.op == "implies" and fact.args[1] is target and any(hidden_pieces(target))


def _by_adding_up(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """A chain of steps, however intricate their terms are."""
    with suppress(RejectedError, IllFormedError):
        return closed(Pool(goal, reasoner), [by_numerical_weights]) if goal.target.op in _ORDERS else None


def _in_goal(term: Term, goal: Sequent) -> Term:
    """A name has the sort that the goal gives it, which the term alone may not have shown."""
    own = symbols_of(goal.target, *goal.given)
    return substitute(term, {name: own[name] for name in term.free - term.sizes if name in own})


@dataclass(frozen=True)
class Grounds:
    """Its methods raise `StuckError` where a search fails, and `RejectedError` where a ground does not fit."""

    reasoner: Reasoner
    effort: int
    lemmas: Mapping[str, UsedLemma]
    labels: Mapping[str, Facts]
    facts: Facts = ()  # Those that have been named so far.
    hidden: Facts = ()  # Steps with a label, which are not seen unless they are named.

    def having(self, *facts: Term) -> "Grounds":
        return replace(self, facts=(*self.facts, *facts))

    def finish(self, step: Step, *known: Theorem, then: Continuation | None = None) -> Theorem:
        """`then` proves the last subgoal."""
        proofs = {theorem.goal: theorem for theorem in known}
        for goal in step.subgoals:
            assert isinstance(goal, Sequent)
            if goal not in proofs:
                theorem = then(goal) if then and goal is step.subgoals[-1] else self.searched(goal)
                assert theorem
                proofs[goal] = theorem
        return self.reasoner.remember(Theorem(step, tuple(proofs[goal] for goal in step.subgoals)))

    def _restated(self, goal: Sequent) -> Theorem | None:
        """The target is one of the goal's facts, up to the normal form."""
        if (step := attempt(goal, introduce)) and not step.subgoals:
            return Theorem(step)
        form, wanted = form_under(goal.given), canonical(goal.target)
        alike = [fact for fact in goal.given if canonical(fact) is wanted]
        for fact in () if alike else reversed(goal.given):
            with suppress(RejectedError, IllFormedError):
                if form.term(fact) is form.term(goal.target):
                    alike.append(fact)
        return self.finish(eliminate_fact(goal, fact=alike[0], values=())) if alike else None

    def _opened(self, goal: Sequent, then: Callable[["Grounds", Sequent], Theorem]) -> Theorem:
        """Within each `for all` and `implies` with which the target begins."""
        if (target := goal.target).op not in ("forall", "implies"):
            return then(self, goal)
        step = introduce(goal, value=fresh_variable(goal, target)) if target.op == "forall" else introduce(goal)
        return self.finish(step, then=lambda inner: self.having(*inner.given[len(goal.given) :])._opened(inner, then))

    def searched(self, goal: Sequent) -> Theorem:
        reasoner = self.reasoner
        if theorem := reasoner.recall(goal) or self._restated(goal):
            return theorem
        if goal.target.op in ("forall", "implies"):
            return self._opened(goal, Grounds.searched)
        if goal.target.op == "and":
            return self.finish(introduce(goal))
        # A hypothesis about a total that may converge only as a whole is given under a condition.
        withheld = [fact for fact in goal.given if _withholds(fact, goal.target)]
        for fact in withheld[:1]:
            return self.finish(eliminate_fact(goal, fact=fact, values=()))
        # A size is known to be at least 1 only while some statement has it as one.
        sizes = goal.target.free & goal.sizes - goal.target.sizes if is_arithmetic(goal.target) else ()
        sized = [next(fact for fact in goal.given if size in fact.sizes) for size in sizes]
        plain = (fact for fact in goal.given if fact not in self.hidden and _is_side_condition(fact))
        seen = {*self.facts, *sized, *plain}
        narrow = Sequent(tuple(fact for fact in goal.given if fact in seen), goal.target)
        for effort in range(self.effort + 1):
            reasoner.begin_round(effort)
            if found := by_instance(narrow, reasoner) or _by_adding_up(narrow, reasoner) or reasoner.prove(narrow):
                reasoner.remember(found)
                theorem = reasoner.recall(goal)
                assert theorem
                return theorem
        raise StuckError(str(goal.target))

    def prove(self, goal: Sequent, grounds: Sequence[Move], then: "Then | None" = None) -> Theorem:
        """`then` goes on from all the grounds, in place of the search."""
        if not grounds:
            return then(self, goal) if then else self.reasoner.recall(goal) or self.searched(goal)
        if place := next((i + 1 for i, ground in enumerate(grounds) if ground.kind == "induction"), 0):
            return self._by_induction(goal, grounds[: place - 1], grounds[place:])
        ground, rest = grounds[0], grounds[1:]
        is_early = not self._names(ground) <= goal.names or ground.kind in ("choose", "each")
        if goal.target.op == "implies" or (is_early and goal.target.op == "forall"):
            return self._opened(goal, lambda inner, opened: inner.prove(opened, grounds, then))
        ground = ground.map(lambda term: _in_goal(term, goal))
        if ground.kind == "choose":
            return self.chosen(goal, ground.values, lambda body: self.prove(body, rest, then))
        if ground.kind == "cases":
            step = take_cases(goal, fact=ground.statement)
            cases = [case for case in step.subgoals[-2:] if isinstance(case, Sequent)]
            return self.finish(step, *(self.having(*c.given[len(goal.given) :]).prove(c, rest) for c in cases))
        if ground.kind == "each":
            variable, first, last = ground.values
            return self._at_each(goal, variable, first, last, rest)
        found = [self._lemma(goal, ground)] if ground.kind == "lemma" else self._instances(goal, ground)
        return self._adding(goal, found, rest, then)

    def _at_each(self, goal: Sequent, variable: Term, first: Term, last: Term, rest: Sequence[Move]) -> Theorem:
        """With each value in place of the variable, in the target and in the later grounds."""
        count = linear_form().term(last - first).value
        require(count in range(_MOST_VALUES), f"'each' takes a range of 1 to {_MOST_VALUES} values")
        is_first = compare(variable, "==", first)

        def at_first(case: Sequent) -> Theorem:
            later = [ground.map(lambda term: terms.replace(term, {variable: first})) for ground in rest]
            return self.finish(rewriting(case, variable, first), then=lambda changed: self.prove(changed, later))

        if not count:
            return self.finish(have(goal, fact=is_first), then=at_first)
        step, second = take_cases(goal, fact=is_first), linear_form().term(first + 1)
        equal, unequal = (case for case in step.subgoals[-2:] if isinstance(case, Sequent))
        onward = have(unequal, fact=compare(second, "<=", variable))
        assert isinstance(bound := onward.subgoals[0], Sequent)
        is_later = self.having(*unequal.given[-1:]).searched(bound)
        others = self.finish(onward, is_later, then=lambda case: self._at_each(case, variable, second, last, rest))
        return self.finish(step, at_first(equal), others)

    def _adding(self, goal: Sequent, found: Sequence[Theorem], rest: Sequence[Move], then: "Then | None") -> Theorem:
        if not found:
            return self.prove(goal, rest, then)
        assert isinstance(proved := found[0].goal, Sequent)
        wider, known = self.having(*conjuncts(proved.target)), self.reasoner.remember(found[0])
        if proved.target in goal.given:
            return wider._adding(goal, found[1:], rest, then)
        step = have(goal, fact=proved.target)
        return self.finish(step, known, then=lambda later: wider._adding(later, found[1:], rest, then))

    def chosen(self, goal: Sequent, values: Sequence[Term], then: Callable[[Sequent], Theorem]) -> Theorem:
        """For the target's `for some`, from the outermost. `then` proves its body."""
        if not values:
            return then(goal)
        require(goal.target.op == "exists", f"there is no value to choose in {goal.target}")
        value = _in_goal(values[0], goal)
        return self.finish(introduce(goal, value=value), then=lambda body: self.chosen(body, values[1:], then))

    def _names(self, ground: Move) -> set[str]:
        terms = (*ground.values, *([ground.statement] if ground.statement else []))
        names = {name for term in terms for name in term.free}
        if ground.kind == "lemma":
            lemma = self.lemmas[ground.label].claim
            names |= lemma.symbols.keys() - lemma.sizes - set(ground.names)
        return names

    def _instances(self, goal: Sequent, ground: Move) -> list[Theorem]:
        """With values, those parts of the fact that take them."""
        facts = conjuncts(ground.statement) if ground.statement else self.labels[ground.label]
        if not ground.values:
            return [self.searched(goal.showing(fact)) for fact in facts]
        found = []
        for fact in facts:
            for statement, _ in list(consequences(fact, ground.values))[:1]:
                found.append(self.finish(eliminate_fact(goal.showing(statement), fact=fact, values=ground.values)))
        require(found, f"{ground.label} has no quantifiers for these values")
        return found

    def _lemma(self, goal: Sequent, ground: Move) -> Theorem:
        """A symbol that is given no value keeps its name."""
        lemma, own = self.lemmas[ground.label], symbols_of(goal.target, *goal.given)
        symbols = lemma.claim.symbols
        require(symbols.keys() >= set(ground.names), f"the symbols of {ground.label} are {', '.join(symbols)}")
        values = {name: own[name] for name in symbols.keys() & own.keys() - lemma.claim.sizes} | ground.assigned
        missing = sorted(symbols.keys() - values.keys() - lemma.claim.sizes)
        require(not missing, f"{ground.label} needs a value for {', '.join(missing)}")
        bindings, proof = fitted(lemma.claim, values), lemma.theorem()
        require(bindings, f"the values do not have the sorts of the symbols of {ground.label}")
        if not proof:
            raise StuckError(ground.label)
        listed = tuple(sorted((name, bindings[0][f"?{name}"]) for name in symbols))
        general = lemma.sequent
        parameters = {"name": lemma.name, "given": general.given, "statement": general.target, "values": listed}
        # That an integral has a derivative is what such a lemma is there to show.
        derivatives = (node for node in terms.all_subterms(general.target) if node.op == "Derivative")
        if any(node.op == "Integral" for node in terms.all_subterms(*derivatives)):
            parameters["is_everywhere"] = True
        instance = lemma_instance(general, listed)[0]
        theorem = self.finish(use_lemma(goal.showing(instance), **parameters), proof)
        if instance.op != "implies" or lemma.claim.statement[0].op == "implies":
            return theorem
        # A cited statement about totals is given under the condition that they converge absolutely.
        return self.finish(eliminate_fact(goal.showing(instance.args[1]), fact=instance, values=()), theorem)

    def _by_induction(self, goal: Sequent, first: Sequence[Move], later: Sequence[Move]) -> Theorem:
        target = goal.target
        is_whole = target.op == "forall" and target.args[1].sort.whole
        require(is_whole, "an induction is on the outermost 'for all', which must be over whole numbers")
        general = with_variable(target, fresh_variable(goal, target))
        limits, conditions = split_range(*general.args[1:])
        lower = (part.args[1] for part in conditions if part.op == ">=" and part.args[0] is general.args[1])
        start = limits[0] if len(limits) == 2 else next(lower, None)
        require(start, "an induction needs a range such as 'k in 0..n' or 'k >= 1'")

        def step(case: Sequent, before: Term) -> Theorem:
            known = replace(self, labels={**self.labels, PREVIOUS: conjuncts(before)})
            return known.prove(case, later)

        assert start
        self.reasoner.begin_round(self.effort)
        if not (proof := by_two_cases(goal, self.reasoner, general, start, lambda case: self.prove(case, first), step)):
            raise StuckError(f"that the range of {target.args[1]} starts at {start}")
        return proof if general is target else self._adding(goal, [proof], (), None)


Then = Callable[[Grounds, Sequent], Theorem]
