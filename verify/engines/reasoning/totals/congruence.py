"""Equations among the hypotheses, applied from left to right throughout the target, under sums and integrals too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

from .....theory.terms.definitions import fresh_symbols
from .....theory.terms.propositions import compare
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import OPERATIONS, Term, all_subterms, is_infinite, rebuild, replace, scope_of
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import eliminate_fact, substitute_equal
from ....kernel.rules.sequent_matrices import add_congruences
from ....kernel.rules.sequent_totals import normalise
from ....kernel.sequents.linear_form import form_under, linear_form
from ....kernel.sequents.totals import is_linear_total
from ....kernel.theorem import Theorem
from ...toolkit.prover import attempt
from ..instantiation import Clause, clauses
from ..matching import filled, matches, unknowns
from ..pool import Pool, is_arithmetic
from ..reasoner import Reasoner
from .inside import Inside

_DEPTH_FOR_CONDITIONS = 3
_MOST_EQUATIONS = 8
Equation = tuple[Term, Clause]  # With the hypothesis that has it.


def _equations(goal: Sequent) -> list[Equation]:
    """The latest first. Each has a left side that shows all its variables, and is of a kind that the target has."""
    kinds = {node.op for node in all_subterms(goal.target)}

    def is_usable(clause: Clause) -> bool:
        left = clause.conclusion.args[0] if clause.conclusion.op == "==" else None
        is_whole = left is not None and len(unknowns(left)) >= len(clause.variables)
        return bool(left and is_whole and left.op in kinds and left.sort.is_linear and left.value is None)

    facts = (fact for fact in reversed(goal.given) if fact.op in ("==", "forall") and not fact.sort.random)
    return [(fact, clause) for fact in facts for clause in clauses(fact) if is_usable(clause)][:_MOST_EQUATIONS]


def _is_entered(term: Term) -> bool:
    return is_linear_total(term) if scope_of(term) else not OPERATIONS[term.op].averages


@dataclass(frozen=True)
class _Rewriting:
    equations: Sequence[Equation]
    reasoner: Reasoner
    taken: frozenset[str]

    def _instances(self, term: Term) -> Iterator[tuple[Term, tuple[Term, ...], Term]]:
        """A hypothesis, the values for its variables, and what it then says that the term is."""
        for fact, clause in self.equations:
            left, right = clause.conclusion.args
            for binding in matches(left, term, {}) if left.op == term.op else ():
                yield fact, tuple(binding[variable.name] for variable in clause.variables), filled(right, binding)

    def image(self, term: Term) -> Term:
        if instance := next(self._instances(term), None):
            return instance[2]
        if not term.args or not _is_entered(term):
            return term
        if not scope_of(term):
            return rebuild(term, map(self.image, term.args))
        node = linear_form().opened(term, self.taken)
        body = self.image(node.args[0])
        return term if body is node.args[0] else rebuild(node, (body, *node.args[1:]))

    def equality(self, goal: Sequent, term: Term) -> Theorem | None:
        """That the term is its image."""
        reasoner, image = self.reasoner, self.image(term)
        wanted = goal.showing(compare(term, "==", image))
        if instance := next(self._instances(term), None):
            step = attempt(wanted, eliminate_fact, fact=instance[0], values=instance[1])
            needs = (part for part in step.subgoals if isinstance(part, Sequent)) if step else ()
            # An index that is out of range must not cost a deep search.
            is_in_range = all(reasoner.aside(need, 0) for need in needs if is_arithmetic(need.target))
            return reasoner.finish(step) if is_in_range else None
        if scope_of(term):
            return self._termwise(wanted)
        return self.throughout(wanted, [0])

    def expanded(self, goal: Sequent) -> Theorem | None:
        return self.reasoner.by(goal, normalise, facts=())

    def _sites(self, term: Term) -> Iterator[Term]:
        """The largest parts that an equation changes as a whole, and the totals within which one does."""
        if self.image(term) is term:
            return
        if scope_of(term) or any(self._instances(term)):
            yield term
        else:
            yield from (site for arg in term.args for site in self._sites(arg))

    def throughout(self, goal: Sequent, sides: Sequence[int]) -> Theorem | None:
        """Put its image for each of these sides of the target, which is then an identity."""
        target, holes = goal.target, dict[Term, Term]()
        for site in dict.fromkeys(site for i in sides for site in self._sites(target.args[i])):
            sort = site.sort if self.image(site).sort.whole else site.sort.shape
            (holes[site],) = fresh_symbols("hole", sort, target, *goal.given, *holes.values())
        frame = rebuild(target, (replace(x, holes) if i in sides else x for i, x in enumerate(target.args)))

        def onward(now: Sequent, context: Term, pending: dict[Term, Term]) -> Theorem | None:
            if not pending:
                return self.expanded(now)
            (old, hole), *rest = pending.items()
            new, proof = self.image(old), self.equality(now, old)
            change = {
                "context": replace(context, {own: site for site, own in rest}),
                "hole": hole,
                "old": old,
                "new": new,
            }
            then = partial(onward, context=replace(context, {hole: new}), pending=dict(rest))
            return proof and self.reasoner.by(now, substitute_equal, proof, then=then, **change)

        return onward(goal, frame, holes)

    def _termwise(self, goal: Sequent) -> Theorem | None:
        inside = Inside(Pool(goal, self.reasoner), [goal.target.args[0]])
        (body,) = inside.bodies.values()
        image, zero = self.image(body), zero_of(body.sort)

        def vanishing(now: Sequent, equation: Theorem | None) -> Theorem | None:
            """The target's gap is that of the equation."""
            if equation is None or not isinstance(equation.goal, Sequent):
                return None
            (hole,) = fresh_symbols("hole", zero.sort.shape, now.target, *now.given)
            zeros = ((equation.goal.target, hole, hole),)
            return self.reasoner.by(now, add_congruences, equation, then=self.expanded, zeros=zeros)

        total = inside.lifted(body - image, "==", lambda now: vanishing(now, self.equality(now, body)))
        return vanishing(goal, total.theorem)


def may_be_rewritten(goal: Sequent) -> bool:
    target = goal.target
    is_plain = target.op == "==" and target.args[0].sort.is_linear and not target.sort.random
    return (
        is_plain and not any(map(is_infinite, target.args)) and any(fact.op in ("==", "forall") for fact in goal.given)
    )


def by_congruence(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Only if the two sides then have one normal form, by all the equations or by one, on one side or on both."""
    equations, form, target = _equations(goal), form_under(goal.given), goal.target
    choices = [equations, *([equation] for equation in equations)] if len(equations) > 1 else [equations]

    for choice, sides in product(choices if equations else (), ([0], [0, 1])):
        rewriting = _Rewriting(choice, reasoner, goal.names)
        lhs, rhs = (rewriting.image(side) if i in sides else side for i, side in enumerate(target.args))
        if (lhs, rhs) != target.args and not form(lhs - rhs):
            with reasoner.deepened(_DEPTH_FOR_CONDITIONS):
                if theorem := rewriting.throughout(goal, sides):
                    return theorem
    return None
