"""From a claim and a model to the scalar goals that make the model a counterexample."""

from collections.abc import Callable
from importlib import import_module

from ....theory.terms.claim import SortedClaim
from ....theory.terms.equations import Equation, is_well_founded
from ....theory.terms.relation import positive
from ....theory.terms.symbol_roles import leaf
from ....theory.terms.term import ONE, OPERATIONS, all_subterms, num, sym
from ..goal import RejectedError, require
from .cases import BreakError
from .concrete_model import Model, require_well_formed
from .finite_outcomes import Space
from .folding import plus
from .totality import require_granted, require_total
from .world import TRUE, UNTRUE, Value, World

for _module in (".operation_values", ".law_checks"):  # For their operations, as the modules above bring theirs.
    import_module(_module, __package__)


class UnmetError(RejectedError):
    """On this model a hypothesis is plainly not shown to be true, or the statement to fail."""


def _runs_for_ever(world: World, recurrence: Equation) -> bool:
    """Whether each step is defined, whatever the terms before it are."""
    names = [variable.name for variable in recurrence.variables]
    for fixed in (place for place, added in recurrence.places if added is None):
        world.value(fixed, {})  # If it is undefined, so is the hypothesis.

    def is_defined(*values: Value) -> bool:
        bound = dict(zip(names, values, strict=True))
        if not world.condition(recurrence.condition, bound):
            return True
        places = [
            plus(world.value(x, bound), num(added or 0))
            for x, added in recurrence.places[len(recurrence.places) - recurrence.rank :]
        ]
        for place, size in zip(places, world.sizes(leaf(recurrence.symbol.sort)[1]), strict=False):
            if not (world.cases.holds(place, ">=", ONE) and world.cases.holds(place, "<=", num(size))):
                return False
        return Space(world).always(lambda: world.value(recurrence.value, bound) is not None)

    # A random term may stand as one number only where no expectation looks at it.
    averages = any(
        node.args and OPERATIONS[node.op].averages for eq in world.equations for node in all_subterms(eq.value)
    )
    world.unknowns = (False,) if averages else (False, True)
    return world.everywhere([variable.sort for variable in recurrence.variables], is_defined)


def meets_hypotheses(world: World, claim: SortedClaim) -> bool:
    model = world.model
    world.memo, world.unknowns = {}, ()
    require_total(world)
    # These come first, and with no unknowns, so that to evaluate them shows that they are not circular.
    if not all(world.shows(claim.given[number], {}, TRUE) for number in model.definitions):
        return False
    if not all(_runs_for_ever(world, recurrence) for recurrence in world.recurrences):
        return False
    world.memo, world.unknowns = {}, (False,)
    settled = {*model.definitions, *model.recurrences}
    return all(world.shows(fact, {}, TRUE) for number, fact in enumerate(claim.given) if number not in settled)


def run(claim: SortedClaim, model: Model, check: Callable[[World], bool]) -> World:
    """In every case within the model's region, for all positive constants."""
    require_well_formed(model, claim)
    world = World(claim, model)
    require(is_well_founded(world.recurrences), "a recurrence needs a start, and may use only earlier terms")
    start = [*(positive(sym(name)) for name in sorted(claim.constant_names)), *model.region]
    try:
        if not world.cases.always(lambda: check(world), facts=lambda: start):
            raise UnmetError("the model is no counterexample")
    except (BreakError, RecursionError):
        raise RejectedError("the model cannot be written out") from None
    return world


def is_counterexample(world: World, claim: SortedClaim, link: int) -> bool:
    if not meets_hypotheses(world, claim) or not world.shows(claim.statement[link], {}, UNTRUE):
        return False
    require_granted(world, claim)
    return True


def written_out(claim: SortedClaim, model: Model, link: int) -> World:
    """Its `cases.goals` imply that the model meets the hypotheses, and that this part of the statement is not true."""
    require(0 <= link < len(claim.statement), "there is no such part of the statement")
    return run(claim, model, lambda world: is_counterexample(world, claim, link))
