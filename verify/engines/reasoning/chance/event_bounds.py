"""Upper bounds on the probability of an event, built up from its form. Each is proved only if it would do."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from .....theory.terms.printer import split_range
from .....theory.terms.propositions import between, compare, for_all
from .....theory.terms.term import ONE, OO, ZERO, Term, add, all_subterms, call, replace, scope_of
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import introduce
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.sequents.consequences import restated
from ....kernel.sequents.totals import EXTREMA, has_two_ends, range_set
from ....kernel.theorem import Theorem
from ..pool import is_arithmetic
from ..reasoner import Reasoner
from ..totals.extrema import is_inequality
from ..totals.inside import gap_of
from .covers import attained, chosen, unless
from .deduction import FAILURES, Deduction, with_half_the_work
from .dependence import are_independent
from .events import chance, inclusion, union
from .factors import coefficient, outer_atoms, sum_over, written_sign
from .markov_bounds import Bound, chernoff_bounds, moment_bounds, rare_event, stated_chances
from .martingales import crossing_bounds
from .value_bounds import bounding
from .working_out import simplified

_MOST_BOUNDS = (6, 12, 20, 30, 40)  # By effort.
_INEQUALITIES = ("<=", "<", ">=", ">")


def _chained(proof: Deduction, event: Term, step: Callable[[], Term], middle: Term, then: Bound) -> Bound:
    """The step bounds the event's probability by the middle term, which `then` bounds."""

    def prove() -> Term:
        step()
        then.prove()
        return proof.abstractly(
            lambda a, b, c: (bounding(a, 1, c), bounding(a, 1, b), bounding(b, 1, c)), chance(event), middle, then.value
        )

    return Bound(then.value, prove)


def _total(proof: Deduction, parts: tuple[Term, ...], bounds: tuple[Bound, ...]) -> Bound:
    value = add(*(bound.value for bound in bounds))

    def prove() -> Term:
        return proof.algebra(bounding(add(*map(chance, parts)), 1, value), *(bound.prove() for bound in bounds))

    return Bound(value, prove)


class Tails:
    def __init__(self, proof: Deduction, target: Term) -> None:
        """The target's own expectations and probabilities may serve in a bound."""
        self.proof, self.target = proof, target

    def of(self, event: Term) -> Iterator[Bound]:
        self.proof.reasoner.prover.spend(1)
        for way in (self._spoken_of, self._stated, self._by_form, self._by_good_events):
            with suppress(*FAILURES):
                yield from way(event)

    def _spoken_of(self, event: Term) -> Iterator[Bound]:
        """A probability may be its own bound, where the target has others to compare it with."""
        others = [node for node in all_subterms(self.target) if node.op == "probability"]
        if len(others) > 1 and event.op not in ("or", "exists", "not"):
            yield Bound(chance(event), lambda: self.proof.algebra(bounding(chance(event), 1, chance(event))))

    def _stated(self, event: Term) -> Iterator[Bound]:
        for cover, bound in stated_chances(self.proof, event):
            yield from self._covered(event, (cover,), bounds=[bound])

    def _covered(
        self,
        event: Term,
        covers: tuple[Term, ...],
        show: Callable[[Deduction], object] | None = None,
        bounds: list[Bound] | None = None,
    ) -> Iterator[Bound]:
        """Where the event implies one of the covers. By default the search is asked to show that."""
        proof = self.proof

        def step() -> Term:
            inner = proof.assuming(event)
            show(inner) if show else inner.show(call("or", *covers) if covers[1:] else covers[0], 3)
            return inclusion(proof, event, *covers)

        if bounds is None and len(covers) == 1:
            totals = self.of(covers[0])
        else:
            choices = [tuple(bounds)] if bounds else _together([self.of(cover) for cover in covers])
            totals = (_total(proof, covers, own) for own in choices)
        yield from (_chained(proof, event, step, add(*map(chance, covers)), total) for total in totals)

    def _by_form(self, event: Term) -> Iterator[Bound]:
        if event.op == "not" and (meaning := restated(event)):
            yield from self._covered(event, (meaning,), lambda inner: inner.restated(meaning, event))
        elif event.op == "implies":
            yield from self._covered(event, (call("not", event.args[0]), event.args[1]))
        elif event.op == "or":
            yield from self._covered(event, event.args)
        elif event.op == "and":
            yield from chain.from_iterable(self._covered(event, (part,)) for part in event.args if part.sort.random)
        elif event.op == "==" and is_real_relation(event):
            yield from chain.from_iterable(self._covered(event, (call(op, *event.args),)) for op in ("<=", ">="))
        elif event.op == "exists":
            yield from self._of_some(event)
        elif event.op == "forall":
            yield from self._of_all(event)
        elif event.op in _INEQUALITIES and is_real_relation(event):
            ways = [self._of_kink(event), chernoff_bounds(self.proof, event, self.target)]
            moments = moment_bounds(self.proof, event, self.target)
            # With no exponential or logarithm in sight, moments are the likelier.
            is_exponential = any(
                node.op in ("exp", "log") for node in all_subterms(self.target, *self.proof.goal.given)
            )
            is_extreme = any(node.op in EXTREMA for node in outer_atoms(event))
            for way in [*ways, moments] if is_exponential or is_extreme else [moments, *ways]:
                with suppress(*FAILURES):
                    yield from way

    def _of_kink(self, event: Term) -> Iterator[Bound]:
        gap = self.proof.form.term(gap_of(event))
        for kink in (
            atom for atom in outer_atoms(event) if atom.sort.random and atom.op in ("abs", "max", "min", *EXTREMA)
        ):
            hole = self.proof.fresh("hole", ONE / 2, event)
            weight = coefficient(gap_of(replace(event, {kink: hole})), hole)
            if not weight or weight.sort.random or gap is ZERO:
                continue
            is_any = (written_sign(weight) > 0) == (kink.op in ("abs", "max", "Sup", "MaxOver"))
            if kink.op in EXTREMA:
                node = self.proof.within(kink, event)[1]
                each = call("exists" if is_any else "forall", replace(event, {kink: node.args[0]}), *node.args[1:])
                yield from self._covered(
                    event, (each,), (lambda inner, own=(kink, each): attained(inner, *own)) if is_any else None
                )
            elif is_any:
                options = (kink.args[0], -kink.args[0]) if kink.op == "abs" else kink.args
                covers = tuple(replace(event, {kink: option}) for option in options)
                yield from self._covered(event, covers, lambda inner, own=(kink, options, covers): chosen(inner, *own))
            return

    def _of_some(self, event: Term) -> Iterator[Bound]:
        proof = self.proof
        if not (has_two_ends(event) or range_set(event)):
            yield from self._of_ever(event)
            return
        yield from crossing_bounds(proof, event)
        inner, node = proof.within(event, self.target)
        chances = sum_over(node, chance(node.args[0]))
        for bound in Tails(inner, self.target).of(node.args[0]):
            value = sum_over(node, bound.value)

            def prove(bound: Bound = bound, value: Term = value) -> Term:
                inner.algebra(compare(gap := bound.value - chance(node.args[0]), ">=", ZERO), bound.prove())
                proof.throughout(node, compare(gap, ">=", ZERO))
                return proof.algebra(bounding(chances, 1, value), proof.added_up(chances, gap))

            def step() -> Term:
                return proof.restated(bounding(chance(event), 1, chances), union(proof, node))

            yield _chained(proof, event, step, chances, Bound(value, prove))

    def _of_ever(self, event: Term) -> Iterator[Bound]:
        """Over all whole numbers from some start. A bound for every horizon is one for ever."""
        proof, (body, index, condition) = self.proof, event.args
        ends = condition.args[:: 1 if condition.op == "<=" else -1] if condition.op in ("<=", ">=") else ()
        if not index.sort.whole or not ends or ends[1] is not index:
            return
        start, horizon = ends[0], proof.fresh("N", index, event, self.target)
        inner = proof.assuming(compare(horizon, ">=", start))
        early = call("exists", body, index, between(index, start, horizon))
        for bound in Tails(inner, self.target).of(early):
            value = bound.value
            if value.op == "Sum" and value.args[3] is horizon:
                value = call("Sum", *value.args[:3], OO)

            def prove(bound: Bound = bound, value: Term = value) -> Term:
                inner.algebra(
                    each := bounding(chance(early), 1, value),
                    bound.prove(),
                    inner.show(bounding(bound.value, 1, value)),
                )
                proof.by(for_all(each, horizon, compare(horizon, ">=", start)), introduce, value=horizon)
                fact = proof.lemma("continuity-from-below", A=call("sequence", body, index), m=start, c=value)
                return proof.restated(bounding(chance(event), 1, value), fact) if condition.op == ">=" else fact

            if horizon.name not in value.free:
                yield Bound(value, prove)

    def _of_all(self, event: Term) -> Iterator[Bound]:
        proof = self.proof
        inner, node = proof.within(event, self.target)
        (body, index), (ends, rest) = node.args[:2], split_range(*node.args[1:])
        if len(ends) != 2 or rest or not are_independent(proof, events := call("sequence", body, index)):
            return
        exact = simplified(inner, chance(body))
        own = Bound(exact, lambda: inner.show(bounding(chance(body), 1, exact)))
        for bound in chain([own] if exact is not chance(body) else [], Tails(inner, self.target).of(body)):
            if index.name not in bound.value.free:

                def prove(bound: Bound = bound) -> Term:
                    proof.throughout(node, bound.prove())
                    fact = proof.lemma("independent-trials", A=events, m=ends[0], n=ends[1], q=bound.value)
                    return proof.restated(bounding(chance(event), 1, fact.args[1]), fact)

                yield Bound(bound.value ** (ends[1] - ends[0] + 1), prove)

    def _by_good_events(self, event: Term) -> Iterator[Bound]:
        """The target's event cannot happen unless one does of those that the hypotheses make rare."""
        if {chance(event), *map(chance, event.args if event.op == "not" else ())}.isdisjoint(outer_atoms(self.target)):
            return
        rare = list(self.rare_events())
        if rare:
            covers = tuple(cover for cover, _ in rare)
            yield from self._covered(
                event, covers, lambda inner: unless(inner, event, covers), [bound for _, bound in rare]
            )

    def rare_events(self) -> Iterator[tuple[Term, Bound]]:
        proof = self.proof
        for fact in proof.goal.given:
            node = (
                proof.within(fact, self.target)[1]
                if fact.op == "forall" and (has_two_ends(fact) or range_set(fact))
                else fact
            )
            statement = node.args[0] if node is not fact else fact
            if found := rare_event(proof, statement):
                if node is fact:
                    yield found
                else:
                    some = call("exists", found[0], *node.args[1:])
                    yield from ((some, bound) for bound in islice(Tails(proof, ZERO)._of_some(some), 1))


def _together(choices: list[Iterator[Bound]]) -> Iterator[tuple[Bound, ...]]:
    """The first of each, then the second of each, and so on, as the parts of an event are mostly alike."""
    last: list[Bound | None] = [None] * len(choices)
    while True:
        new = [next(own, None) for own in choices]
        last = [bound or before for bound, before in zip(new, last, strict=True)]
        if not any(new) or not all(last):
            return
        yield tuple(bound for bound in last if bound)


def bounded_chances(goal: Sequent, proof: Deduction) -> Iterator[tuple[Term, Term, int]]:
    """Each probability in which the target is linear, its event, and whether it is bounded from above (1) or below."""
    for node in outer_atoms(goal.target):
        is_indicator = node.op == "mean" and node.args[0].op == "indicator"
        if (node.op == "probability" or is_indicator) and not node.args[1:]:
            hole = proof.fresh("hole", ONE / 2, goal.target)
            weight = coefficient(gap_of(replace(goal.target, {node: hole})), hole)
            if weight and not any(part.op == "indicator" for part in all_subterms(weight)):
                yield node, node.args[0].args[0] if is_indicator else node.args[0], -written_sign(weight)


def has_chances(goal: Sequent) -> bool:
    target = goal.target
    return is_inequality(goal) and any(node.op in ("probability", "mean") for node in outer_atoms(target))


@with_half_the_work
def by_tail_bound(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    proof, here, target = Deduction.about(goal, reasoner), Deduction(goal.given, reasoner), goal.target
    options = sorted(bounded_chances(goal, proof), key=lambda option: -option[1].size)
    for node, event, way in options[:1]:
        seen = {chance(event), chance(call("not", event))}
        for bound in islice(
            Tails(proof, target).of(event if way == 1 else call("not", event)), _MOST_BOUNDS[reasoner.effort]
        ):
            if reasoner.prover.work < 0:
                break
            value = bound.value if way == 1 else 1 - bound.value
            if bound.value in seen or not proof.form(value - node):
                continue
            with suppress(*FAILURES):
                rest = replace(target, {node: value})
                has_totals = any(
                    part.op in ("mean", "Var", "probability") or scope_of(part)
                    for part in all_subterms(proof.form.term(gap_of(rest)))
                )
                here.show(rest, reasoner.depth + 1 if has_totals else 1)
                fact = proof.algebra(bounding(node, way, value), bound.prove())
                return here.theorem(
                    here.algebra(target, rest, fact, *(own for own in goal.given if is_arithmetic(own)))
                )
    return None
