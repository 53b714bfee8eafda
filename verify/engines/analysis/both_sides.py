"""Tactics that rearrange a goal into two sides and apply an increasing function to both."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import lcm

from ....theory.terms.relation import Relation, nonnegative, positive
from ....theory.terms.term import ONE, Term, call, subterms
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import Form, Rational, atom, form_term, monic, ordered, rational_gcd, rational_term
from ...kernel.rules.algebra import apply_increasing, raise_sides
from ...kernel.rules.classical import quote
from ...kernel.rules.logic import rewrite, weaken
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import knowing_sign
from ..toolkit.coefficients import grouped, total
from ..toolkit.complexity import outer_atoms, transcendentals
from ..toolkit.kinks import open_kink
from ..toolkit.open_factors import Core, by_restating, core_of, prove_core, restate
from ..toolkit.prover import Prover
from ..toolkit.samples import is_plausible, observed_signs, points_of

_HIGH_DEGREE = 8


def _two_sides(goal: Goal, core: Core, is_key: Callable[[Term, Rational], bool]) -> Relation | None:
    """The core as one group against another, both positive if either is."""
    groups = grouped(core.summands, is_key)
    if len(groups) != 2:
        return None
    normal = context_of(goal).normal
    a, b = (form_term(normal.product(monic(key), normal.sum(group))) for key, group in groups.items())
    of_a, of_b = (observed_signs(side, points_of(goal)) for side in (a, b))
    if of_a != {1} and (-1 not in of_b or 1 not in of_a):
        a, b = b, a
    return Relation(a, core.relation.op, -b)


def _by_sign(summands: Sequence[Form], op: str) -> Relation:
    rising, falling = ([part for part in summands if part.coefficient * way > 0] for way in (1, -1))
    return Relation(total(rising), op, total(part.scaled(-1) for part in falling))


def _is_multiplicative(base: Term, exponent: Rational) -> bool:
    return bool(base.free) and (base.op in ("exp", "gamma") or exponent.denominator > 2)


def _suits_logarithms(goal: Goal, side: Term) -> bool:
    powers = context_of(goal).normal.form(side).powers
    return any(_is_multiplicative(base, n) or (base.free and abs(n) > _HIGH_DEGREE) for base, n in powers)


def _logarithmic_sides(goal: Goal, core: Core) -> Iterator[tuple[Relation, Term]]:
    normal = context_of(goal).normal

    def is_product(side: Term) -> bool:
        return len(normal.form(side).powers) > 1 or all(base.op != "add" for base, _ in normal.form(side).powers)

    if sides := _two_sides(goal, core, _is_multiplicative):
        yield sides, core.weight
    for sides, weight in ((goal.relation, ONE), (_by_sign(core.summands, core.relation.op), core.weight)):
        if any(_suits_logarithms(goal, side) and is_product(side) for side in sides.sides):
            yield sides, weight


def _needs_logarithms(core: Core) -> bool:
    """Polynomials in x and exp(x), and goals with other functions, are better differentiated as they are."""
    atoms = outer_atoms(core.term)
    if any(atom.op not in ("sym", "exp", "gamma") for atom in atoms):
        return False
    is_plain = all(atom.op == "sym" or (atom.op == "exp" and atom.args[0].op == "sym") for atom in atoms)
    powers = [n for part in core.summands for base, n in part.powers if base.op != "exp"]
    return not is_plain or len(core.summands) == 2 or any(n.denominator > 2 or n > _HIGH_DEGREE for n in powers)


def by_logarithms(goal: Goal, prover: Prover) -> Theorem | None:
    core = core_of(goal)
    if core is None or open_kink(goal) or goal.relation.op == "!=":
        return None
    for sides, weight in _logarithmic_sides(goal, core):
        small, large = sides.sides
        if not (small.free or large.free) or observed_signs(large, points_of(goal)) != {1}:
            continue
        if prover.effort < 2 and not _needs_logarithms(core):
            continue
        if prover.effort < 2 and not all(context_of(goal).shows(positive(side)) for side in sides.sides):
            continue
        if not is_plausible(goal.showing(positive(small))):
            return knowing_sign(goal, prover, small, strict=True) if prover.effort > 2 else None
        return by_restating(goal, prover, sides, weight, apply_increasing, function="log")
    return None


def by_exponentials(goal: Goal, prover: Prover) -> Theorem | None:
    """When the logarithms have constant coefficients, and either nothing else is left or they hold an exponential."""
    core = core_of(goal)
    if core is None or open_kink(goal):
        return None
    logs = [
        part
        for part in core.summands
        if len(part.powers) == 1 and all(b.op == "log" and n == 1 for b, n in part.powers)
    ]
    rest = [part for part in core.summands if part not in logs]
    holds_exponential = any(node.op == "exp" for node in subterms(total(logs)))
    if not total(logs).free or (total(rest).free and not holds_exponential):
        return None
    unit = rational_gcd(part.coefficient for part in logs)
    if transcendentals(total(rest)) or max(abs(part.coefficient / unit) for part in logs) > _HIGH_DEGREE:
        return None
    sides = _by_sign([part.scaled(1 / unit) for part in core.summands], core.relation.op)
    with prover.within(0 if total(rest).free and prover.effort < 3 else prover.work):
        return by_restating(goal, prover, sides, core.weight * rational_term(unit), apply_increasing, function="exp")


def _root_sides(goal: Goal, core: Core) -> Iterator[tuple[Relation, int]]:
    indices: dict[Term, int] = {}
    for part in core.summands:
        for base, n in ordered(part.powers):
            if n.denominator > 1 and base.free and base.op not in ("sym", "exp"):
                indices[base] = lcm(indices.get(base, 1), int(n.denominator))
    if len(indices) > 1 and set(indices.values()) == {2}:
        yield (
            _two_sides(goal, core, lambda base, n: bool(base.free) and n.denominator == 2)
            or _by_sign(core.summands, core.relation.op),
            2,
        )
    for base in sorted(indices, key=lambda base: -base.size):
        if sides := _two_sides(goal, core, lambda other, n, base=base: other is base and n.denominator > 1):
            yield sides, indices[base]


def by_powers(goal: Goal, prover: Prover) -> Theorem | None:
    core = core_of(goal)
    if core is None or open_kink(goal) or goal.relation.op == "!=":
        return None
    for sides, exponent in list(_root_sides(goal, core))[: 1 + prover.effort]:
        small, large = sides.sides
        if not is_plausible(goal.showing(nonnegative(large))):
            theorem = knowing_sign(goal, prover, large, strict=False)
        elif not is_plausible(goal.showing(sides.map(lambda side, n=exponent: side**n))):
            theorem = knowing_sign(goal, prover, small, strict=False)
        else:
            theorem = by_restating(goal, prover, sides, core.weight, raise_sides, exponent=exponent)
        if theorem:
            return theorem
    return None


def by_inverting(goal: Goal, prover: Prover) -> Theorem | None:
    """Isolate LambertW and undo it."""
    core = core_of(goal)
    found = [node for node in subterms(core.term) if node.op == "LambertW"] if core else []
    if core is None or not found:
        return None
    lambert = found[-1]
    groups = grouped(core.summands, lambda base, _: base is lambert)
    slope = total(groups.get(atom(lambert).powers, []))
    seen = observed_signs(slope, points_of(goal))
    if len(groups) > 2 or len(seen) != 1:
        return None
    bound = context_of(goal).normal.simplified(lambert - core.term / slope)
    sides = Relation(lambert, core.relation.op, bound) if 1 in seen else Relation(bound, core.relation.op, lambert)
    weight = core.weight * slope * min(seen)

    def forget(plain: Goal) -> Theorem | None:
        return prover.by(plain, weaken, then=partial(prove_core, prover=prover), given=goal.given)

    def undo(image: Goal) -> Theorem | None:
        return prover.by(image, rewrite, then=forget, old=lambert * call("exp", lambert), new=lambert.args[0])

    def invert(quoted: Goal) -> Theorem | None:
        return restate(
            quoted, prover, sides, weight, lambda g: prover.by(g, apply_increasing, then=undo, function="x*exp(x)")
        )

    return prover.by(goal, quote, then=invert, fact="lambert", values={"x": lambert.args[0]})


def by_clearing_roots(goal: Goal, prover: Prover) -> Theorem | None:
    """A root of a transcendental function only grows under differentiation, so it goes first."""
    core = core_of(goal)
    powers = (item for part in core.summands for item in part.powers) if core else ()
    if any(n.denominator > 1 and base.op == "add" and transcendentals(base) for base, n in powers):
        return by_powers(goal, prover)
    return None
