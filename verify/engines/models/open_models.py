"""Models with open parameters, which leave a scalar claim for the scalar engines to refute."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ....numerics.certified.arb import precision
from ....numerics.search.models.families import Chances, Exact, Tensors
from ....numerics.search.models.ridge_functions import Functions
from ....numerics.search.models.violation import FAILURES, Problem
from ....theory.terms.claim import Claim, SortedClaim
from ....theory.terms.relation import Relation, positive
from ....theory.terms.sort import INTEGER, REAL
from ....theory.terms.term import Term, fresh_name, substitute, sym
from ...kernel.goal import Fails, RejectedError
from ...kernel.models.cases import NoValueError
from ...kernel.models.concrete_model import Model
from ...kernel.models.world import World
from ...kernel.models.writing_out import is_counterexample, run
from ...kernel.rules.paths import along_path
from ...kernel.theorem import KERNEL_BITS, Theorem
from ..refute.refuter import Refuter
from ..tactics import SLACK_TACTICS
from ..toolkit.prover import Prover, first
from ..toolkit.samples import is_plausible
from .certification import certify, step_for
from .exact_model import exact_model

_MAX_RUNS, _MAX_REGIONS, _MAX_OPEN = 40, 6, 4


def _regions(claim: SortedClaim, model: Model, link: int) -> list[tuple[Relation, ...]]:
    """The cases, within the model's region, in which it is a counterexample."""
    found, runs = list[tuple[Relation, ...]](), iter(range(_MAX_RUNS))

    def record(world: World) -> bool:
        if next(runs, None) is None:
            raise RejectedError("there are too many cases")
        with suppress(RejectedError, NoValueError):
            if is_counterexample(world, claim, link):
                facts = world.cases.scopes[0].facts[len(claim.constants) :]
                needed = [f for f in facts if f.lhs is not f.rhs or sum(f.free <= other.free for other in facts) == 1]
                found.append(tuple(sorted(needed, key=lambda fact: not fact.free.isdisjoint(claim.constant_names))))
        return True

    with precision(KERNEL_BITS), suppress(RejectedError):
        run(claim, model, record)
    return found[:_MAX_REGIONS]


def _scalar_refutation(claim: Claim, prover: Prover, seed: int, efforts: range) -> Theorem | None:
    own = prover.with_tactics(prover.tactics)
    if not claim.constants:
        return first(map(Refuter(claim, own, seed).round, efforts))
    from ..constants.constant_search import ConstantSearch

    if len(names := claim.variables) == 1:
        path = {names[0]: sym(names[0])}
        if theorem := own.by(Fails(claim), along_path, path=path, parameter=names[0], link=0, bound=None):
            return theorem
    search = ConstantSearch(claim, own, seed, partial(Refuter, claim, own, seed), SLACK_TACTICS)
    for effort in efforts:
        own.begin_round(effort)
        if theorem := search.round(effort):
            return theorem if isinstance(theorem.goal, Fails) else None
    return None


def _refutations(
    claim: SortedClaim, model: Model, prover: Prover, seed: int, efforts: range
) -> Iterator[Theorem | None]:
    for link in range(len(claim.statement)):
        for region in _regions(claim, model, link):
            prover.spend(0)
            narrowed = replace(model, region=region)
            try:
                *goals, scalar = step_for(claim, narrowed, link).subgoals
            except RejectedError:
                continue
            assert isinstance(scalar, Fails)
            inner = all(map(is_plausible, goals)) and _scalar_refutation(scalar.claim, prover, seed, efforts)  # pyright: ignore
            if inner and not claim.constants:
                point = inner.step.parameters["point"]
                values = {name: substitute(value, point) for name, value in model.values.items()}
                yield certify(claim, replace(model, values=values, region=(), integers=()), link, prover).theorem
            elif inner:
                yield certify(claim, narrowed, link, prover, inner).theorem


def through_scalars(claim: SortedClaim, model: Model, prover: Prover, seed: int, efforts: range) -> Theorem | None:
    """The model's region says which parameters are open. `u == u` leaves one wholly free."""
    return first(_refutations(claim, model, prover, seed, efforts))


def wholly_open(claim: SortedClaim) -> Model | None:
    """For a claim whose symbols are all numbers."""
    symbols = {name: symbol for name, symbol in claim.symbols.items() if name not in claim.constant_names}
    if claim.sizes or not symbols or any(symbol.sort not in (REAL, INTEGER) for symbol in symbols.values()):
        return None
    taken, values = set(claim.symbols), {}
    for name, symbol in symbols.items():
        values[name] = sym(fresh_name(name.rstrip("0123456789"), taken), symbol.sort)
        taken.add(values[name].name)
    region = tuple(Relation(sym(value.name), "==", sym(value.name)) for value in values.values())
    return Model(values, region=region, integers=tuple(value.name for value in values.values() if value.sort.whole))


def opened(problem: Problem, parameters: list[Exact]) -> Model | None:
    """The model with a positive parameter in place of the size of each number that is not plain."""
    cells = [cell for cell in problem.layout.cells.values() if isinstance(cell.family, Tensors | Chances | Functions)]
    places = [k for cell in cells for k in range(cell.start, cell.end) if isinstance(parameters[k], Fraction)]
    sizes = sorted({abs(Fraction(str(parameters[k]))) for k in places} - {0, 1})
    if not 0 < len(sizes) <= _MAX_OPEN:
        return None
    taken, variables = {node.name for node in problem.layout.traits.nodes} | set("xyzuvtijkln"), dict[Exact, Term]()
    for size in sizes:
        variables[size] = sym(fresh_name("s", taken))
        variables[-size] = -variables[size]
        taken.add(variables[size].name)
    with suppress(*FAILURES):
        model = exact_model(problem, [variables.get(x, x) if k in places else x for k, x in enumerate(parameters)])
        return replace(model, region=tuple(positive(variables[size]) for size in sizes))
    return None
