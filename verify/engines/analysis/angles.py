"""Tactics for trigonometric goals."""

from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, subterms
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.normal.polynomial import Form, Monomial, Rational, form_term, rational_gcd
from ...kernel.rules.algebra import add_angles, apply_increasing
from ...kernel.theorem import Theorem
from ..toolkit.coefficients import total
from ..toolkit.open_factors import by_restating, core_of, restate
from ..toolkit.prover import Prover

_MAX_ANGLES = 8


def _expansion(goal: Goal, term: Term) -> tuple[Term, tuple[Term, ...]] | None:
    """A sine or cosine whose argument is made of simpler angles, with those angles."""
    normal = context_of(goal).normal
    waves = {node: normal.terms(normal.form(node.args[0])) for node in subterms(term) if node.op in ("sin", "cos")}
    units: dict[Monomial, Rational] = {}
    for part in (part for parts in waves.values() for part in parts):
        units[part.powers] = rational_gcd((units.get(part.powers, 0), part.coefficient))
    for wave, parts in waves.items():
        angles: list[Term] = []
        for coefficient, powers in parts:
            is_inverse = any(base.op in ("atan", "asin") for base, _ in powers)
            unit = units[powers] if any(base.free for base, _ in powers) else 1 if is_inverse else abs(coefficient)
            count = coefficient / unit
            if count.denominator != 1 or abs(count) > _MAX_ANGLES:
                return None
            angles += [form_term(Form(coefficient / abs(count), powers))] * int(abs(count))
        if 1 < len(angles) <= _MAX_ANGLES:
            return wave, tuple(angles)
    return None


def by_addition_formulas(goal: Goal, prover: Prover) -> Theorem | None:
    core = core_of(goal)
    found = core and _expansion(goal, core.term)
    if not core or not found or (goal.relation.is_inequality and prover.effort < 2):
        return None
    return by_restating(goal, prover, core.relation, core.weight, add_angles, wave=found[0], angles=found[1])


def by_sines(goal: Goal, prover: Prover) -> Theorem | None:
    """A constant combination of inverse sines and tangents that is zero, such as Machin's, has a zero sine."""
    core = core_of(goal)
    if core is None or goal.relation.op != "==" or core.term.free:
        return None
    if not any(node.op in ("atan", "asin") for node in subterms(core.term)):
        return None
    scale = rational_gcd(c for c, powers in core.summands if any(base.op != "pi" for base, _ in powers))
    angle = Relation(total(part.scaled(1 / scale) for part in core.summands), "==", core.relation.rhs)
    weight = core.weight * form_term(Form(scale))
    return restate(goal, prover, angle, weight, lambda restated: prover.by(restated, apply_increasing, function="sin"))
