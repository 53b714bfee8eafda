"""The rule that refutes a claim about vectors, matrices, sequences, functions or chance, by a concrete model."""

from ....theory.terms.claim import Claim, Constant, SortedClaim
from ....theory.terms.relation import FALSE, Relation, positive
from ....theory.terms.term import sym
from ..goal import Fails, Goal, require
from ..models.by_entries import by_entries
from ..models.concrete_model import Model
from ..models.writing_out import written_out
from ..parameters import Sorted, Text
from ..theorem import rule

_TRUSTS = "calculus for convex and Lipschitz formulas, Hoeffding's lemma, and projections onto balls and half-spaces"


def _has_a_point(claim: SortedClaim, model: Model) -> list[Goal | Fails]:
    """Whatever the constants are, the region is not empty: the claim that its last relation never holds is false."""
    *given, last = model.region
    parameters, constants = model.parameters - claim.constant_names, []
    is_defined = {claim.given[number] for number in model.definitions + model.recurrences}
    for constant in (constant for constant in claim.constants if constant.name in model.parameters):
        # A symbol that a hypothesis defines, or a draw, may bring in any parameter.
        names = {name for symbol in constant.parameters for name in model.values[symbol].free}
        is_indirect = any(not fact.free.isdisjoint(constant.parameters) for fact in is_defined)
        constants.append(Constant(constant.name, tuple(sorted(parameters if is_indirect else names))))
    integers, signs = frozenset(model.integers), [positive(sym(constant.name)) for constant in constants]
    return [
        Goal((*signs, *given), FALSE, integers).defined(last.gap),
        Fails(Claim((last.negated(),), tuple(given), integers, tuple(constants))),
    ]


@rule("The claim is written out on this model, where it fails.", method="counterexample", trusts=_TRUSTS)
def on_model(
    goal: Fails,
    values: dict[Text, Sorted],
    link: int,
    draws: tuple[tuple[Sorted, Sorted | None], ...] = (),
    reveals: dict[Text, dict[str, int]] | None = None,
    definitions: tuple[int, ...] = (),
    recurrences: tuple[int, ...] = (),
    picks: tuple[tuple[Text, Sorted], ...] = (),
    window: tuple[int, int] = (0, 0),
    limits: tuple[tuple[Sorted, Sorted], ...] = (),
    region: tuple[Relation, ...] = (),
    integers: tuple[str, ...] = (),
) -> list[Goal | Fails]:
    """The parameters are those of a `Model`, on which `statement[link]` is false or undefined."""
    claim = goal.sorted_claim
    model = Model(values, draws, reveals or {}, definitions, recurrences, picks, window, limits, region, integers)
    goals: list[Goal | Fails] = list(written_out(claim, model, link).cases.goals)
    for number in definitions + recurrences:
        require(claim.given[number].free.isdisjoint(claim.constant_names), "a value may not depend on a constant")
    return goals + _has_a_point(claim, model) if region else goals


@rule("Take every matrix to be diagonal. From here on x[i] is an entry of the vector or of the diagonal x.")
def with_growing_size(goal: Fails, size: Text) -> list[Fails]:
    return [Fails(by_entries(goal.sorted_claim, size))]
