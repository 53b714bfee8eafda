"""Which function to differentiate: the gap, or its core over a divisor that makes the derivative simpler."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ....numerics.certified.derivative import NoDerivativeError, derivative
from ....theory.terms.relation import nonnegative
from ....theory.terms.term import ONE, Term
from ...kernel.goal import Goal, RejectedError
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import Form, form_term, monic, ordered
from ...kernel.normal.signs import POSITIVE
from ...kernel.rules.monotonicity import Segment
from ..toolkit.coefficients import grouped, total
from ..toolkit.complexity import outer_atoms, transcendentals
from ..toolkit.open_factors import Core, open_factors
from ..toolkit.samples import observed_signs, points_of

_MAX_DIVISORS = 7
# Functions that a derivative does not remove.
_PERSISTENT = ("exp", "sin", "cos", "gamma", "besseli", "besselj", "besselk")


@dataclass(frozen=True)
class Slope:
    """The goal's gap is `weight` times `function`, whose derivative along the segment is `term`."""

    segment: Segment
    function: Term
    weight: Term
    divisor: Term
    term: Term

    @cached_property
    def signs(self) -> set[int]:
        return observed_signs(self.term, points_of(self.segment.inside))

    @cached_property
    def difficulty(self) -> tuple[int, int]:
        """Of showing the derivative's sign."""
        try:
            factors = [base for base, _ in open_factors(self.segment.inside.showing(nonnegative(self.term)))]
        except RejectedError:
            return 10**6, 0
        atoms, penalty = {node for base in factors for node in _entangled(base)}, 0
        if not context_of(self.segment.inside).signs(self.divisor) <= POSITIVE:
            factors.append(self.divisor)
            penalty = 1 + 2 * len(transcendentals(self.divisor))
        weight = sum(2 if self.segment.variable in node.free else 1 for node in atoms)
        return weight + penalty, sum(base.size for base in factors)


def _entangled(term: Term) -> list[Term]:
    """The functions and bare variables that share a variable, so that the term is no polynomial in unrelated atoms."""
    atoms = outer_atoms(term)
    return [atom for atom in atoms if any(other is not atom and other.free & atom.free for other in atoms)]


def divisors(goal: Goal, summands: tuple[Form, ...], name: str) -> Iterator[Term]:
    """Dividing by what multiplies a logarithm or the like lets a derivative remove it; likewise for any one term."""
    normal = context_of(goal).normal
    bases = [base for part in summands for base, _ in ordered(part.powers) if name in base.free]
    special = [base for base in dict.fromkeys(bases) if base in transcendentals(base, name)]

    def varying(form: Form) -> Term:
        return form_term(monic(frozenset(item for item in form.powers if name in item[0].free)))

    removable = [base for base in special if base.op not in _PERSISTENT] or [b for b in set(bases) if b.op == "sym"]
    for base in sorted(removable if special else (), key=lambda base: -base.size):
        groups = grouped(summands, lambda other, _, base=base: other is base)
        yield varying(normal.sum(groups[max(groups, key=lambda key: sum(n for _, n in key))]))
    yield ONE
    # Terms that share their dependence on the other variables, or their exponentials, go together.
    by_rest = grouped(summands, lambda base, _: name not in base.free)
    by_special = grouped(summands, lambda base, _: base in special)
    by_parameter = grouped(summands, lambda base, _: name not in base.free and bool(transcendentals(base)))
    for groups in (by_parameter, by_special, by_rest):
        for key, group in groups.items() if len(groups) > 1 else ():
            yield varying(monic(key))
            yield varying(normal.product(monic(key), normal.sum(group)))
    yield from map(varying, summands)


@lru_cache(maxsize=1024)
def slopes(segment: Segment, core: Core) -> list[Slope]:
    goal, name = segment.goal, segment.variable
    found: list[Slope] = []

    def offer(function: Term, weight: Term, divisor: Term) -> None:
        with suppress(NoDerivativeError):
            found.append(Slope(segment, function, weight, divisor, derivative(function, name)))

    for divisor in list(dict.fromkeys(divisors(goal, core.summands, name)))[:_MAX_DIVISORS]:
        seen = observed_signs(divisor, points_of(segment.inside))
        if divisor is ONE:
            offer(core.term, core.weight, ONE)
        elif len(seen) == 1:
            divisor = divisor if 1 in seen else -divisor
            offer(_divided(goal, core, divisor), core.weight * divisor, divisor)
    if name in core.weight.free:
        with suppress(RejectedError):
            offer(_divided(goal, core, 1 / core.weight), ONE, ONE)
    return found


def _divided(goal: Goal, core: Core, divisor: Term) -> Term:
    """Term by term, so that the derivative of what is divided out is plainly zero."""
    normal = context_of(goal).normal
    inverse = normal.form(1 / divisor)
    groups = grouped(core.summands, lambda base, _: bool(transcendentals(base)))
    return total(normal.product(monic(key), normal.sum(group), inverse) for key, group in groups.items())
