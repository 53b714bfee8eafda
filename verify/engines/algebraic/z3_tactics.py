"""The tactics that hand a goal to z3."""

from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, fresh_name, has_binder, replace, substitute, subterms, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.rules.smt import QUICK_RESOURCES, real_arithmetic
from ...kernel.theorem import Theorem
from ..toolkit.complexity import outer_atoms, transcendentals
from ..toolkit.open_factors import plain_gap
from ..toolkit.points.region import may_hold
from ..toolkit.prover import Prover
from ..toolkit.samples import points_of, values
from .certificate_tactics import has_raced, is_main_line, is_several_variable_algebra

_MAX_ABSTRACTED_SIZE = 120
_MAX_GLANCED_SIZE = 60
_GLANCE_RESOURCES, _GLANCE_SECONDS = 30_000, 0.05
_RESOURCES_PER_UNIT = 4000  # What z3 gets through in a millisecond.
_RESOURCES = (30_000, 200_000, 600_000, 1_500_000, 5_000_000)
_MAIN_LINE_RESOURCES = (500_000, 2_000_000, 5_000_000, 15_000_000, 50_000_000)
_LEAST_SECONDS, _SECONDS_PER_RESOURCE = 0.2, 4e-7


class _Asked(set[tuple[Goal, int]]):
    """The goals that one prover has put to z3, each with the resources that it gave."""


def _ask(goal: Goal, prover: Prover, resources: int, seconds: float) -> Theorem | None:
    tried = prover.memory(_Asked)
    if (goal, resources) in tried:
        return None
    tried.add((goal, resources))
    with prover.patience(seconds):
        theorem = prover.by(goal, real_arithmetic, resources=resources)
    prover.spend(3 if theorem else 6 + min(resources, _RESOURCES[prover.effort]) // _RESOURCES_PER_UNIT)
    return theorem


def _is_exact(gap: Term) -> bool:
    return all(node.op == "floor" for node in transcendentals(gap))


def by_z3_at_a_glance(goal: Goal, prover: Prover) -> Theorem | None:
    """Small goals in several variables, which z3 either settles in milliseconds or labours over."""
    if not is_several_variable_algebra(goal) or plain_gap(goal).size > _MAX_GLANCED_SIZE:
        return None
    return _ask(goal, prover, QUICK_RESOURCES if prover.level else _GLANCE_RESOURCES, _GLANCE_SECONDS)


def _holds_for_loose_atoms(goal: Goal) -> bool:
    """z3 takes exp(x) for a variable of its own. Is the goal plausible when such atoms come from other points?"""
    simplified = context_of(goal).normal.simplified
    gaps = [simplified(relation.gap) for relation in (goal.relation, *goal.given)]
    atoms = [atom for gap in gaps for atom in outer_atoms(gap) if atom.op not in ("sym", "floor")]
    if has_binder(*gaps):
        return True
    points, images = points_of(goal), {}
    mixed = [dict(point) for point in points]
    families = list(dict.fromkeys((atom.op.replace("cos", "sin"), atom.args) for atom in atoms))
    for atom in dict.fromkeys(atoms):
        shift, others = 1 + families.index((atom.op.replace("cos", "sin"), atom.args)), {}
        for name in sorted(atom.free) if points else ():
            others[name] = sym(fresh_name(name, mixed[0]))
            for i, point in enumerate(mixed):
                point[others[name].name] = points[(i + shift) % len(points)][name]
        images[atom] = substitute(atom, others)
    if any(node.op == "floor" and transcendentals(node.args[0]) for node in subterms(*gaps)):
        return True

    def holds(relation: Relation, gap: Term) -> list[bool]:
        return [may_hold(relation, value) for value in values(replace(gap, images), mixed)]

    rows = zip(*map(holds, (goal.relation, *goal.given), gaps), strict=True)
    return all(target or not all(given) for target, *given in rows)


def by_z3(goal: Goal, prover: Prover) -> Theorem | None:
    """With transcendental atoms the query is usually satisfiable, so it only gets a quick try."""
    gap = plain_gap(goal)
    if _is_exact(gap):
        if is_several_variable_algebra(goal) and not prover.effort and not has_raced(goal, prover):
            return None
        resources = (_MAIN_LINE_RESOURCES if is_main_line(goal, prover) else _RESOURCES)[prover.effort]
    else:
        has_roots = any(node.op == "sqrt" and node.free for node in subterms(gap))
        if has_roots or gap.size > _MAX_ABSTRACTED_SIZE or not prover.effort or not _holds_for_loose_atoms(goal):
            return None
        resources = 2 * QUICK_RESOURCES
    return _ask(goal, prover, resources, _LEAST_SECONDS + resources * _SECONDS_PER_RESOURCE)
