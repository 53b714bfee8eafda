"""The tactic that replaces functions by simpler bounds on them."""

import dataclasses
from collections.abc import Iterator
from functools import cache, partial
from itertools import product

from ....theory.formula.claim_reader import make_claim
from ....theory.terms.claim import Claim
from ....theory.terms.relation import Relation, below
from ....theory.terms.term import ONE, ZERO, Term, replace, substitute, sym
from ...kernel.facts.fact_table import FACTS
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.rules.algebra import combine
from ...kernel.rules.classical import quote
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import knowing_sign
from ..toolkit.complexity import outer_atoms, transcendentals
from ..toolkit.kinks import open_kink
from ..toolkit.open_factors import Core, core_of, prove_core, restate
from ..toolkit.prover import STEP_WORK, Prover, attempt, instance
from ..toolkit.samples import is_plausible, observed_signs, points_of
from ..toolkit.variable_bounds import derivative_in

# From crude to sharp. They are proved when they are used, so they are not trusted.
_ELEMENTARY = [
    ("log(x) <= x - 1", "x > 0"),
    ("log(x) >= 1 - 1/x", "x > 0"),
    ("log(x) >= 2*(x - 1)/(x + 1)", "x >= 1"),
    ("log(x) <= 2*(x - 1)/(x + 1)", "0 < x <= 1"),
    ("log(x) <= (x - 1)*(x + 5)/(4*x + 2)", "x > 0"),
    ("log(x) >= (x - 1)*(5*x + 1)/(2*x*(x + 2))", "x > 0"),
    ("exp(x) >= 1 + x", ""),
    ("exp(x) <= 1/(1 - x)", "x < 1"),
    ("exp(x) >= 1 + x + x^2/2 + x^3/6", ""),
    ("sin(x) <= 1", ""),
    ("sin(x) >= -1", ""),
    ("sin(x) <= x", "x >= 0"),
    ("sin(x) >= x - x^3/6", "x >= 0"),
    ("cos(x) <= 1", ""),
    ("cos(x) >= -1", ""),
    ("cos(x) >= 1 - x^2/2", ""),
    ("cos(x) <= 1 - x^2/2 + x^4/24", ""),
    ("atan(x) <= x", "x >= 0"),
    ("atan(x) >= 3*x/(3 + x^2)", "x >= 0"),
    ("atan(x) < pi/2", ""),
]
_MAX_ATOMS = 6
_LEVELS = 8
_STIRLING = ("loggamma", "polygamma")
_SHIFTS = (0, 1, 3)


@dataclasses.dataclass(frozen=True)
class Estimate:
    """One relation of `claim` bounds a function of x, and perhaps of an order v, or that function's magnitude."""

    claim: Claim
    relation: Relation
    function: Term
    bound: Term
    way: int  # 1 if the function is at least the bound, -1 if at most.
    shift: int = 0  # Stirling's series is better further out, and the recurrence brings it back.

    def at(self, atom: Term) -> dict[str, Term]:
        order = {"v": atom.args[0]} if "v" in self.claim.variables else {}
        return {"x": atom.args[-1] + self.shift if self.shift else atom.args[-1], **order}

    def fact(self, atom: Term) -> Relation:
        sides = (self.bound, self.function)[:: self.way]
        return below(*sides, strict=self.relation.is_strict).substitute(self.at(atom))

    def bound_on(self, atom: Term) -> Term:
        return substitute(self.bound, self.at(atom)) + (atom - substitute(self.function, self.at(atom)))


@cache
def _estimates(op: str) -> list[Estimate]:
    claims = [
        make_claim(statement, filter(None, [given])) for statement, given in _ELEMENTARY if statement.startswith(op)
    ]
    claims += [fact.claim for fact in FACTS.values() if f"{op}(" in fact.statement]
    found = [
        Estimate(claim, relation, function, bound, way)
        for claim in claims
        for relation in claim.statement
        if relation.is_inequality and set(claim.variables) <= {"v", "x"} and not claim.integers
        for function, bound, way in _bounds_in(relation)
        if function.op == op and function.args[-1] is sym("x")
    ]
    shifted = [
        (rank + shift / 2, dataclasses.replace(estimate, shift=shift))
        for way, order in product((1, -1), dict.fromkeys(estimate.function for estimate in found))
        for rank, estimate in enumerate(e for e in found if (e.way, e.function) == (way, order))
        for shift in (_SHIFTS if op in _STIRLING else (0,))
    ]
    return [estimate for _, estimate in sorted(shifted, key=lambda item: item[0])]


def _bounds_in(relation: Relation) -> list[tuple[Term, Term, int]]:
    small, large = relation.sides
    if small.op == "abs":
        return [(small.args[0], large, -1), (small.args[0], -large, 1)]
    return [(large, small, 1), (small, large, -1)]


def _applicable(goal: Goal, term: Term, atom: Term) -> list[Estimate]:
    seen = observed_signs(derivative_in(atom, term), points_of(goal))
    return [
        estimate
        for estimate in _estimates(atom.op)
        if seen == {estimate.way}
        and substitute(estimate.function, estimate.at(atom)).args[:-1] == atom.args[:-1]
        and all(is_plausible(goal.showing(fact.substitute(estimate.at(atom)))) for fact in estimate.claim.given)
    ]


def _plans(goal: Goal, prover: Prover, core: Core) -> Iterator[dict[Term, Estimate]]:
    """Bound every function of one kind, or else a single one, as crudely as still seems to be enough."""
    simplified = context_of(goal).normal.simplified
    atoms = [node for node in transcendentals(core.term) if _estimates(node.op)][:_MAX_ATOMS]
    linear = [atom for atom in atoms if atom not in transcendentals(simplified(derivative_in(atom, core.term)))]
    options = {atom: found for atom in linear if (found := _applicable(goal, core.term, atom))}
    ops = sorted(dict.fromkeys(atom.op for atom in reversed(options)), key=lambda op: op not in _STIRLING)
    kinds = [[atom for atom in options if atom.op == op] for op in ops]
    singles = [[atom] for kind in kinds if len(kind) > 1 and kind[0].op not in _STIRLING for atom in kind]
    # In several variables a sharp estimate is seldom worth its size, and can fool the samples near a line of equality.
    levels = _LEVELS if len(core.term.free) == 1 else 3
    for group in kinds + singles:
        for level in range(min(levels, max(len(options[atom]) for atom in group))):
            plan = {atom: options[atom][min(level, len(options[atom]) - 1)] for atom in group}
            images = {atom: estimate.bound_on(atom) for atom, estimate in plan.items()}
            prover.spend_on(core.term)
            if is_plausible(goal.showing(Relation(replace(core.term, images), ">=", ZERO))):
                yield plan
                break


def _quoted(goal: Goal, prover: Prover, estimate: Estimate, atom: Term) -> Theorem | None:
    claim, values = estimate.claim, estimate.at(atom)
    wanted = goal.showing(estimate.fact(atom))
    if claim.name:
        return prover.by(wanted, quote, fact=claim.name, values=values)
    general = Goal(claim.given, estimate.relation)
    with prover.afresh():
        proved = prover.prove(general)
    return proved and prover.finish(instance(wanted, general, values))


def _carry_out(goal: Goal, prover: Prover, term: Term, plan: list[tuple[Term, Estimate]]) -> Theorem | None:
    if not plan:
        return prove_core(goal, prover)
    (atom, estimate), context = plan[0], context_of(goal)
    weight = context.normal.simplified(estimate.way * derivative_in(atom, term))
    if -1 in context.signs(weight):
        return knowing_sign(goal, prover, weight, False, lambda known: _carry_out(known, prover, term, plan))
    fact = estimate.fact(atom)
    rest = replace(term, {atom: context.normal.simplified(estimate.bound_on(atom))})
    for op in (">=", ">"):
        step = attempt(goal, combine, parts=((weight, fact), (ONE, Relation(rest, op, ZERO))))
        if step:
            bounded = _quoted(goal, prover, estimate, atom)
            return bounded and prover.finish(step, bounded, then=lambda g: _carry_out(g, prover, rest, plan[1:]))
    return None


def by_estimates(goal: Goal, prover: Prover) -> Theorem | None:
    core = core_of(goal)
    if core is None or not goal.relation.is_inequality or open_kink(goal):
        return None
    prover.spend(STEP_WORK * len(transcendentals(core.term)))
    for _, plan in zip(range(1 + prover.effort), _plans(goal, prover, core), strict=False):
        steps = sorted(plan.items(), key=lambda item: -item[0].size)
        carry_out = partial(_carry_out, prover=prover, term=core.term, plan=steps)
        if theorem := restate(goal, prover, core.relation, core.weight, carry_out):
            return theorem
    return None


def by_classical_bounds(goal: Goal, prover: Prover) -> Theorem | None:
    """Differentiating never removes a gamma or Bessel function, so its estimates come first."""
    core = core_of(goal)
    is_special = core and any(atom.op in _STIRLING or atom.op.startswith("bessel") for atom in outer_atoms(core.term))
    return by_estimates(goal, prover) if is_special else None
