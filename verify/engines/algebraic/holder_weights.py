"""The steps of Cauchy and Schwarz, and of Hölder: a sum of roots or fractions is bounded through weights.

Each term x is compared with its share z of the other side, by the inequality of the means for x and z.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from math import lcm

from gmpy2 import mpq

from ....theory.terms.relation import below, nonnegative, positive
from ....theory.terms.term import ONE, Term, add, mul, sym
from ...kernel.cones import tidied
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for, context_of
from ...kernel.normal.polynomial import Form, Rational, atom, form_term
from ...kernel.normal.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE
from ...kernel.rules.algebra import combine
from ...kernel.rules.logic import generalise
from .race import Chain
from .recognition import addends

_MAX_ROOT = 4
_MAX_KINDS = 3
_EXPONENTS = (0, 1, 2, -1)


@dataclass(frozen=True)
class Weighting:
    """The sum of `terms` is to be at least `bound` (`is_lower`) or at most it; their powers `k` are rational."""

    goal: Goal
    terms: tuple[Term, ...]
    bound: Term
    is_lower: bool
    k: int
    weights: tuple[Term, ...]

    @cached_property
    def rest(self) -> Goal:
        """What is left to show."""
        k, total, simplified = self.k, add(*self.weights), context_of(self.goal).normal.simplified
        pairs, bound = zip(self.terms, self.weights, strict=True), simplified(self.bound**k)
        if self.is_lower:
            scale = [] if bound is ONE else [bound]
            sides = mul(*scale, add(*(simplified(w ** (k + 1) / x**k) for x, w in pairs))), total ** (k + 1)
        else:
            sides = total ** (k - 1) * add(*(simplified(x**k / w ** (k - 1)) for x, w in pairs)), bound
        return self.goal.showing(below(*sides, strict=self.goal.relation.is_strict))

    def steps(self) -> Chain:
        k, x, z, total = self.k, sym("x"), sym("z"), add(*self.weights)
        if self.is_lower:
            given, means = (positive(x), nonnegative(z)), below((k + 1) * z, k * x + z ** (k + 1) / x**k)
            scale = self.bound / total ** (k + 1)
        else:
            given, means = (nonnegative(x), positive(z)), below(k * x, (k - 1) * z + x**k / z ** (k - 1))
            scale = 1 / self.bound ** (k - 1)
        context = context_of(self.goal)
        means, share = means.map(partial(tidied, context_for(given))), context.normal.simplified(self.bound / total)
        points = [
            {"x": term, "z": context.normal.simplified(share * w)}
            for term, w in zip(self.terms, self.weights, strict=True)
        ]
        parts = (*((ONE / k, means.substitute(point)) for point in points), (scale / k, self.rest.relation))
        return combine(self.goal, parts=parts), *(
            generalise(self.goal.showing(means.substitute(at)), given=given, target=means, integers=(), values=at)
            for at in points
        )


def weightings(goal: Goal) -> Iterator[Weighting]:
    """Weights are products of powers of a term's own factors. Factors with the same exponent are treated alike."""
    context, parts = context_of(goal), addends(goal.relation.gap)
    normal = context.normal
    for is_lower, signs in ((True, POSITIVE), (False, NONPOSITIVE)):
        chosen = [part for part in parts if part.free and context.signs(part) <= signs]
        others = add(*(part for part in parts if part not in chosen))
        terms, bound = (chosen, -others) if is_lower else ([-part for part in chosen], others)
        forms = [normal.form(term) for term in terms]
        kinds = sorted({n for form in forms for base, n in form.powers if base.free})
        k = lcm(*(int(n.denominator) for form in forms for _, n in form.powers))
        is_useful = k > 1 or (is_lower and len(terms) > 3 and min(kinds, default=0) < 0)
        if len(terms) < 2 or not is_useful or k > _MAX_ROOT or len(kinds) > _MAX_KINDS:
            continue
        if not context.signs(bound) <= (NONNEGATIVE if is_lower else POSITIVE):
            continue
        scalings = (0, mpq(1, 2), 1) if len({form.coefficient for form in forms}) > 1 else (0,)
        for *exponents, scaling in sorted(
            product(*[_EXPONENTS] * len(kinds), scalings), key=lambda e: sum(map(abs, e))
        ):
            table = dict(zip(kinds, exponents, strict=True))
            weights = tuple(_weight(goal, form, table, scaling) for form in forms)
            if all(context.signs(weight) == POSITIVE for weight in weights):
                yield Weighting(goal, tuple(terms), bound, is_lower, k, weights)


def _weight(goal: Goal, term: Form, exponents: Mapping[Rational, Rational | int], scaling: Rational | int) -> Term:
    normal = context_of(goal).normal
    factors = (atom(base, exponents[n]) for base, n in term.powers if base.free)
    return form_term(normal.product(normal.power(Form(term.coefficient), mpq(scaling)), *factors))
