"""The search for a model on which a claim fails, over layouts of rising size."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import islice, product
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from ....numerics.search.models.gauss_newton import Descent, Found, samples
from ....numerics.search.models.layout import Choices
from ....numerics.search.models.simple_parameters import simplified
from ....numerics.search.models.traits import Traits
from ....numerics.search.models.violation import FAILURES, InadmissibleError, Problem
from ....theory.terms.claim import SortedClaim
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.symbol_roles import leaf
from ....theory.terms.term import Term, all_subterms, is_infinite
from ...kernel.models.concrete_model import MAX_SIZE, Model
from ...kernel.sequents.totals import is_total, range_set
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, first
from ..toolkit.search import CLOSING_EFFORT, Doubt, Evidence, ModelsTried
from .certification import Verdict, certify, mpmath_disagrees
from .exact_model import exact_model, exact_parameters
from .growing_models import GrowthSearch
from .open_models import opened, through_scalars, wholly_open


class Stage(NamedTuple):
    levels: tuple[int, ...]  # Taken in turn.
    work: float  # In all, and
    share: float  # for one layout. A unit is about a millisecond.
    walkers: int = 0
    steps: int = 0


_ROUNDS = (
    (Stage((0, 1, 0, 1, 1, 2), 25, 3),),
    (Stage((0, 1, 1, 2, 2, 1, 2, 3), 350, 40, 6, 4), Stage((1, 2, 3, 4), 80, 8)),
    (
        Stage((2, 1, 2, 3, 2, 3, 4), 2800, 70, 8, 8),
        Stage((2, 3, 2, 4), 500, 10),
        Stage((2, 3, 1, 4), 1200, 200, 12, 20),
    ),
)
_MEETING = (Stage((0,), 12, 0), Stage((0, 1, 0, 1), 60, 2), Stage((0, 1, 1, 2, 2, 3), 900, 40, 6, 2))
_SHRINKING = Stage((), 250, 25, 4, 4)
_MAX_DRAWS, _MAX_REPEATS, _MAX_SAMPLES, _LEAST_SAMPLES = 400, 2, 3000, 6
# For hidden constants: the value that is tried, how its direction is chosen, and how many formulas each round draws.
_EXTREME, _TRIAL_LAYOUTS, _TRIAL_SAMPLES, _FORMULAS, _MAX_OPENED = 1000.0, 8, 60, (0, 60, 400), 2
_MAX_CLEARED, _MAX_UNCERTIFIED, _KERNEL_WORK, _PROVER_WORK = 4, 6, 30, 200
_MAX_QUOTED = 600  # Characters of a model, in a message.


@dataclass
class Suspect:
    model: Model
    why: str


@dataclass
class _Record:
    """Of the models that met the hypotheses."""

    count: int = 0
    least_gap: float = np.inf
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    families: dict[str, None] = field(default_factory=dict)

    def add(self, problem: Problem, descent: Descent) -> None:
        if not descent.admitted:
            return
        layout = problem.layout
        self.count, self.least_gap = self.count + descent.admitted, min(self.least_gap, descent.least)
        sizes = layout.integers | {
            f"card({key[1]})": n for key, n in layout.choose.made.items() if isinstance(key, tuple) and key[0] == "card"
        }
        if counts := [layout.sources[draw.source].count for draw in layout.laws]:
            sizes["outcomes of a draw"] = max(counts)
        for name, size in sizes.items():
            low, high = self.ranges.get(name, (size, size))
            self.ranges[name] = min(low, size), max(high, size)
        self.families |= dict.fromkeys(layout.families)


def _asked_to_be_finite(claim: SortedClaim) -> Term | None:
    """The models have light tails and bounded functions, so that such a statement survives them is no evidence."""
    relations = (node for node in all_subterms(*claim.statement) if node.op in RELATIONS)
    sides = (side for node in relations if any(map(is_infinite, node.args)) for side in node.args)
    return next((side for side in sides if not is_total(side) and not side.is_scalar), None)


def _asked_to_exist(claim: SortedClaim) -> Term | None:
    """A function or a sequence that the statement says there is. No model can show that there is none."""
    part, *others = claim.statement
    while part.op == "exists" and not others:
        if part.args[1].sort.argument and not range_set(part):
            return part.args[1]
        part = part.args[0]
    return None


class ModelSearch:
    def __init__(self, claim: SortedClaim, prover: Prover, seed: int = 0, device: str = "") -> None:
        """With a torch device, the last round also searches there, in much larger batches."""
        self.claim, self.prover, self._device = claim, prover, device
        self.traits, self._rng = Traits(claim), np.random.default_rng(abs(seed))
        self.suspects: list[Suspect] = []  # They seem to be counterexamples, and the kernel could not tell.
        self._record, self._has_ended, self._cleared_edges = _Record(), False, 0
        self._tried: dict[tuple[object, ...], int] = {}
        self._judged: dict[str, Verdict] = {}
        self._unsupported, self._seed, self._constants = "", seed, dict[str, float]()
        self._opened: list[Model | None] = [wholly_open(claim)]  # For the scalar engines.
        sizes = (size for node in self.traits.nodes for size in leaf(node.sort)[1].size)
        self._is_too_large = any(isinstance(size, int) and size > MAX_SIZE for size in sizes)
        self._growth: GrowthSearch | None = None
        self._is_defeated = False  # Whether a model fails for the constants that are tried.

    def _kindest_constants(self) -> dict[str, float]:
        """Each very large or very small, whichever fewer models defeat."""

        def failures(constants: dict[str, float]) -> int:
            self._constants, rng, count = constants, np.random.default_rng(0), 0
            for problem in filter(None, (self.problem(Choices(seed, 1)) for seed in range(_TRIAL_LAYOUTS))):
                with suppress(*FAILURES):
                    count += int((problem(samples(problem, _TRIAL_SAMPLES, rng)).gap < 0).sum())
            return count

        names = sorted(self.claim.constant_names)
        options = islice(product((_EXTREME, 1 / _EXTREME), repeat=len(names)), _TRIAL_LAYOUTS)
        return min((dict(zip(names, values, strict=True)) for values in options), key=failures)

    def _through_scalars(self, effort: int) -> Theorem | None:
        models = [model for model in self._opened if model]
        models.sort(key=lambda model: len(model.region))
        self._opened = self._opened[:1]
        return first(
            through_scalars(self.claim, x, self.prover, self._seed, range(effort + 1)) for x in models[:_MAX_OPENED]
        )

    def round(self, effort: int) -> Theorem | None:
        if self._has_ended or _asked_to_exist(self.claim):
            return None
        if self.claim.constants and not self._growth:
            self._constants, self._growth = self._kindest_constants(), GrowthSearch(self.claim, self.prover, self._seed)
        effort = min(effort, CLOSING_EFFORT)
        if effort and self._growth and (theorem := self._growth.refutation(_FORMULAS[effort])):
            return theorem
        theorem = first(map(self.search, _ROUNDS[effort])) or (self._through_scalars(effort) if effort else None)
        if not theorem and effort == CLOSING_EFFORT and self._device and not self._constants:
            theorem = self._on_device()
        self._has_ended = effort == CLOSING_EFFORT
        return theorem

    def evidence(self) -> Evidence | None:
        if self.suspects:
            values = ", ".join(f"{name} = {value}" for name, value in self.suspects[0].model.values.items())
            values, why = (shorten(text, _MAX_QUOTED, placeholder=" ...") for text in (values, self.suspects[0].why))
            return Doubt("uncertified", f"the model {values} was neither certified nor cleared: {why}")
        if self._growth and (self._is_defeated or any(growth.is_suspect for _, growth in self._growth.ways)):
            return Doubt("uncertified", "the constant that is needed seems to have no bound")
        if unknown := _asked_to_exist(self.claim):
            return Doubt("unproved", f"no proof was found, and no model can show that there is no such {unknown}")
        if not self._has_ended:
            return None
        if not self._record.count:
            reason = f": {self._unsupported}" if self._unsupported else ""
            return Doubt("no-point", f"no model that meets the hypotheses was found{reason}")
        if total := _asked_to_be_finite(self.claim):
            return Doubt("unproved", f"no proof was found, and no model that is tried makes {total} infinite")
        return ModelsTried(self._record.count, self._record.ranges, tuple(self._record.families), self._constants)

    def problem(self, choices: Choices) -> Problem | None:
        if self._is_too_large:
            self._unsupported = f"a model's sizes are at most {MAX_SIZE}, so name the size, as in vector(n)"
            return None
        try:
            problem = Problem(self.traits, choices, dict(self._constants))
            problem.on_call = partial(self.prover.spend, 0)
            return problem
        except InadmissibleError:
            return None
        except FAILURES as error:
            self._unsupported = str(error)
            return None

    def problems(self, stage: Stage) -> Iterator[Problem]:
        """Until the stage's work is spent. A layout that comes up too often gives its turn to a larger one."""
        work, turn, boost = 0.0, 0, 0
        for _ in range(_MAX_DRAWS):
            self.prover.spend(0)
            if work >= stage.work:
                return
            level = min(stage.levels[turn % len(stage.levels)] + boost // 6, max(stage.levels) + 1, 4)
            problem = self.problem(Choices(int(self._rng.integers(2**31)), level))
            work, boost = work + (problem.cost(1) * 2 if problem else 0.15), boost + 1
            key = problem and (stage, *problem.layout.choose.made.items())
            if problem and key and self._tried.get(key, 0) < (_MAX_REPEATS if stage.walkers and level else 1):
                self._tried[key], turn, boost = self._tried.get(key, 0) + 1, turn + 1, 0
                yield problem
                work += problem.work

    def descend(self, problem: Problem, stage: Stage) -> Found | None:
        """With batches that the layout's share of the work can pay for."""
        each = problem.cost(1000) / 1000
        count = int(np.clip(stage.share / (5 if stage.walkers else 1) / each, _LEAST_SAMPLES, _MAX_SAMPLES))
        step = 2 * problem.cost(0) + 0.5
        walkers = int(np.clip((stage.share / max(stage.steps, 1) - step) / (each * (problem.size + 20)), 2, 99))
        walkers = min(walkers, stage.walkers)
        steps = min(stage.steps, int(2 * stage.share / (step + each * walkers * (problem.size + 20))))
        descent = Descent(problem, self._rng, on_edge=self._cleared_edges < _MAX_CLEARED)
        try:
            found = descent.run(count, walkers if steps else 0, steps)
        except FAILURES:
            return None
        self._record.add(problem, descent)
        return found

    def search(self, stage: Stage) -> Theorem | None:
        for problem in self.problems(stage):
            found = self.descend(problem, stage)
            if found and self._constants and len(self._opened) > 2 * _MAX_OPENED:
                return None
            if found and (theorem := self._refutation(problem, found)):
                return theorem
        return None

    def _refutation(self, problem: Problem, found: Found) -> Theorem | None:
        smaller = self._shrunk(problem, found) if not problem.is_vacuity and not self._judged else None
        return (smaller and self.certified(*smaller)) or self.certified(problem, found)

    def _shrunk(self, problem: Problem, found: Found) -> tuple[Problem, Found] | None:
        """A counterexample on a layout with smaller sizes, or plainer families."""
        work, best, failed = 0.0, None, set[object]()
        while work < _SHRINKING.work:
            choices = problem.layout.choose
            changes = [change for change in choices.reductions() if change not in failed]
            if not changes:
                break
            self.prover.spend(0)
            smaller = self.problem(Choices(choices.seed, choices.level, choices.made | dict(changes[:1])))
            other = smaller and self.descend(smaller, _SHRINKING)
            work += smaller.work if smaller else 0.5
            if smaller and other and other.is_on_edge <= found.is_on_edge:
                problem, found = best = smaller, other
            else:
                failed.add(changes[0])
        return best

    def certified(self, problem: Problem, found: Found) -> Theorem | None:
        has_equations, plain = (
            bool(problem.is_equation.any()),
            np.argsort([owner != "" for owner in problem.layout.owners], kind="stable"),
        )
        for order in (plain, plain[::-1], self._rng.permutation(plain))[: 3 if has_equations else 1]:
            if len(self.suspects) >= _MAX_UNCERTIFIED:
                return None
            try:
                is_plain = problem.is_vacuity and not (found.x * 2 % 1).any()
                x = found.x if is_plain else simplified(problem, found, order.tolist())
                exact = exact_parameters(problem, x)
                x = np.array([float(a) if isinstance(a, Fraction) else b for a, b in zip(exact, x, strict=True)])
                gaps = (scores := problem(x[None])).gaps[0]
                if not problem.fails(scores, found.is_on_edge)[0]:  # It was an effect of rounding.
                    continue
                model = exact_model(problem, exact)
            except FAILURES:
                return None
            link = int(np.argmin(np.nan_to_num(gaps, nan=-problem.threshold)))
            if (key := repr(model)) not in self._judged:
                problem.work += _KERNEL_WORK
                verdict = self._judged[key] = certify(self.claim, model, link, self.prover)
                if verdict.word == "uncertified" and model.recurrences:  # Its own values may be a fixed point.
                    explicit = replace(model, recurrences=())
                    if (other := certify(self.claim, explicit, link, self.prover)).theorem:
                        model, verdict = explicit, other
                        self._judged[key] = verdict
                if verdict.theorem and not problem.is_vacuity and mpmath_disagrees(self.claim, model, link):
                    verdict = self._judged[key] = Verdict("uncertified", why="mpmath disagrees with Arb")
                if verdict.word == "uncertified":
                    self.suspects.append(Suspect(model, verdict.why))
                    problem.work += _PROVER_WORK
                if verdict.word == "cleared" and self._constants:
                    self._opened.append(opened(problem, exact))
                    self._is_defeated = True
                self._cleared_edges += found.is_on_edge and not verdict.theorem
            if theorem := self._judged[key].theorem:
                return theorem
        return None

    def _on_device(self) -> Theorem | None:
        from ....numerics.search.models.wide import wide_search  # It imports torch.

        seed = int(self._rng.integers(2**31))
        for choices, found, count in wide_search(self.claim, seed, self._device, self.prover.spend):
            self._record.count += count
            problem = self.problem(choices) if found else None
            is_failing = problem and found and problem.fails(problem(found.x[None]))[0]
            if problem and found and is_failing and (theorem := self._refutation(problem, found)):
                return theorem
        return None


def met(claim: SortedClaim, prover: Prover, seed: int = 0) -> Theorem | None:
    """That `claim.vacuity` fails: some model meets the hypotheses, and has all that is taken for granted."""
    known = prover.memory(_Met)
    if claim not in known:
        search = ModelSearch(claim.vacuity, prover, seed)
        known[claim] = next(filter(None, map(search.search, _MEETING)), None)
    return known[claim]


class _Met(dict[SortedClaim, Theorem | None]):
    pass
