"""Models that grow with a whole number, so that no hidden constant is enough. Each symbol is a short formula."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

import numpy as np

from ....numerics.search.models.layout import Choices
from ....numerics.search.models.traits import Traits
from ....numerics.search.models.violation import FAILURES, Problem
from ....theory.terms.claim import SortedClaim
from ....theory.terms.definitions import inner_product
from ....theory.terms.propositions import FALSE, TRUE, compare
from ....theory.terms.relation import below
from ....theory.terms.renaming import resized
from ....theory.terms.sort import INTEGER, Sort
from ....theory.terms.symbol_roles import is_filtration
from ....theory.terms.term import ONE, ZERO, Term, call, fresh_name, num, sym
from ...kernel.goal import Fails
from ...kernel.models.concrete_model import Model
from ...kernel.rules.models import with_growing_size
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, attempt
from .open_models import through_scalars

_STAGES = (4, 12, 36)
_CONSTANTS = np.geomspace(1e-4, 1e4, 380)  # A step is 5%.
_LEAST_STEPS, _LEAST_SHARE = 3, 0.45  # By which the needed constant must grow between the last stages.
_MAX_PROMISING, _START = 4, 8


def _numbers(z: Term) -> list[Term]:
    return [ONE, ONE, ZERO, ONE / 2, ONE / z, ONE / call("sqrt", z), z, -ONE, num(2), ONE - ONE / z]


def _terms(t: Term, z: Term) -> list[Term]:
    """For t >= 1."""
    root, logarithm = call("sqrt", t), call("log", t)
    return [
        *(ONE, ONE, ONE / z, ONE / t, ZERO, ONE / root, t, logarithm / (2 * t), ONE / call("sqrt", z), -ONE),
        *(call("indicator", compare(t, "==", ONE)), (-ONE) ** t, logarithm, root, ONE / t**2, (ONE / 2) ** t, t / z),
    ]


class Growth:
    def __init__(self, claim: SortedClaim, seed: int) -> None:
        self.claim, self.traits, self._random = claim, Traits(claim), Random(seed)
        self.z = sym(fresh_name("z", (node.name for node in self.traits.nodes)), INTEGER)
        self.is_suspect = False  # Whether the constant that some model needs was seen to grow.
        self._seen: set[tuple[Term, ...]] = set()

    def _one_of(self, options: list[Term]) -> Term:
        """The plain ones, which come first, more often."""
        return options[int(len(options) * self._random.random() ** 1.7)]

    def _formula(self, sort: Sort, indices: tuple[Term, ...], may_grow: bool) -> Term:
        if sort.kind == "sequence":
            index = sym("tij"[len(indices) % 3], sort.domain)
            return call("sequence", self._formula(sort.inner, (*indices, index), may_grow), index)
        if sort.kind == "function":
            x = sym("x", sort.domain)
            body = self._formula(sort.inner, indices, may_grow)
            shapes = [inner_product(x, x) / 2, inner_product(self._formula(x.sort, (), False), x), ZERO]
            return call("function", self._one_of(shapes) * body if sort.inner.is_linear else body, x)
        if sort.kind == "set":
            return call("members", self._formula(sort.inner, (), may_grow))
        if sort.size:
            inner = Sort("vector", sort.size[1:]) if sort.size[1:] else Sort("real")
            return call("list", *[self._formula(inner, indices, may_grow)] * int(sort.size[0]))
        if sort.kind == "truth" or sort.whole:
            return self._one_of(
                [TRUE, FALSE] if sort.kind == "truth" else [self.z if may_grow else ONE, ONE, num(2), ZERO]
            )
        whole = [index for index in indices if index.sort.whole]
        t = self._random.choice(whole) if whole else ONE
        options = _terms(t, self.z) if whole else _numbers(self.z)
        term = self._one_of([option for option in options if may_grow or self.z.name not in option.free])
        if whole and (term.free - self.z.free) and term is not t:
            return call("Piecewise", ZERO if self._random.random() < 0.5 else ONE, compare(t, "<=", ZERO), term)
        return term

    def _values(self) -> dict[str, Term]:
        claim, sizes = self.claim, dict.fromkeys(self.claim.sizes, 1)
        return {
            name: ONE if name in sizes else self._formula(resized(symbol, sizes).sort, (), name not in claim.parameters)
            for name, symbol in claim.symbols.items()
            if name not in claim.constant_names and not is_filtration(symbol)
        }

    def _failures(self, values: dict[str, Term], stage: int) -> tuple[int, Problem]:
        """For how many of the trial constants the model fails."""
        numbers = {
            name: stage if value is self.z else int(value.value or 0)
            for name, value in values.items()
            if name in (*self.traits.counts, *self.claim.sizes)
        }
        choices = Choices(0, 0, {**numbers, "recur": False})
        constants = dict.fromkeys(self.claim.constant_names, _CONSTANTS)
        problem = Problem(self.traits, choices, {**constants, self.z.name: stage}, values)
        return int(problem.fails(problem(np.zeros((len(_CONSTANTS), 0)))).sum()), problem

    def promising(self, count: int, prover: Prover) -> Iterator[Model]:
        for _ in range(count):
            prover.spend(0)
            with suppress(*FAILURES):
                values, counts = self._values(), list[int]()
                if (key := tuple(values.values())) in self._seen or all(self.z.name not in x.free for x in key):
                    continue
                self._seen.add(key)
                for stage in _STAGES:
                    failures, problem = self._failures(values, stage)
                    if failures <= max(counts, default=0):
                        break
                    counts.append(failures)
                    if len(counts) == len(_STAGES) and failures - counts[1] >= max(
                        _LEAST_STEPS, _LEAST_SHARE * (counts[1] - counts[0])
                    ):
                        reveals = {name: {} for name in self.traits.filtrations}
                        region, definitions = (below(num(_START), sym(self.z.name)),), tuple(problem.layout.definitions)
                        yield Model(
                            values, (), reveals, definitions, window=(0, 3), region=region, integers=(self.z.name,)
                        )

    def refutation(self, count: int, prover: Prover, seed: int) -> Theorem | None:
        for _, model in zip(range(_MAX_PROMISING), self.promising(count, prover), strict=False):
            self.is_suspect = True
            if theorem := through_scalars(self.claim, model, prover, seed, range(2)):
                return theorem
        return None


class GrowthSearch:
    """In the claim's integers, and in each size of its vectors and matrices."""

    def __init__(self, claim: SortedClaim, prover: Prover, seed: int) -> None:
        self.prover, self.seed = prover, seed
        steps = filter(None, (attempt(Fails(claim), with_growing_size, size=size) for size in sorted(claim.sizes)))
        self.ways = [
            (step, Growth(goal.sorted_claim, seed))
            for step in steps
            for goal in step.subgoals
            if isinstance(goal, Fails)
        ]
        self.ways += [(None, Growth(claim, seed))] if claim.integers else []

    def refutation(self, count: int) -> Theorem | None:
        for step, growth in self.ways:
            if theorem := growth.refutation(count, self.prover, self.seed):
                return Theorem(step, (theorem,)) if step else theorem
        return None
