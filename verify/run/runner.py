"""Running a collection of checks."""

import os
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import count

from ...theory.errors import InputError
from ..records.collection import Collection
from ..records.protocol import Check
from ..records.report import Report
from ..records.result import Reason, Result
from ..records.settings import Settings
from .certificates import Store
from .premises import propagate
from .tasks import Deciding
from .workers import Failure, perform_all

# The engines import these on demand. A process that runs again and again imports them once, for all its workers.
_SLOW_IMPORTS = ("z3", "scipy.special")
_runs = count()


def require_device(device: str) -> None:
    # Asked any other way whether there is a GPU, torch starts CUDA in this process, and then no forked worker can.
    os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")
    if device == "cuda":
        from ...numerics.search.device import torch_device

        torch_device(device)


def _cut_short(check: Check, failure: Failure) -> Result | InputError:
    try:
        reason = Reason(failure.word, failure.sentence)
        return replace(check.heading(), verdict="undecided", reason=reason, seconds=failure.seconds)
    except InputError as error:
        return error


def _filed(result: Result, store: Store | None, position: int) -> Result:
    """The result, with its certificate moved to disk."""
    if result.certificate is None:
        return result
    if store and result.verdict in ("proved", "refuted", "argued"):
        store.save(position, result.certificate)
    return replace(result, certificate=None)


@dataclass(frozen=True)
class Runner:
    settings: Settings = field(default_factory=Settings)
    jobs: int | None = None
    scheduler: str | None = None  # The address of a Dask scheduler.
    explain: bool = True
    mutate: bool = False

    def run(self, collection: Collection, progress: Callable[[], object] = lambda: None) -> Report:
        """Results come in the order of the checks. After Ctrl-C, the report has those that were finished."""
        start, checks, folder = time.perf_counter(), collection.checks, self.settings.certificates
        store = Store.open(folder, (check.name for check in checks)) if folder else None
        decided: dict[int, Result] = {}
        errors: dict[int, InputError] = {}
        work = Deciding(checks, self.settings, store, self.explain)
        with suppress(KeyboardInterrupt), closing(self._outcomes(work)) as outcomes:
            for i, value in outcomes:
                outcome = _cut_short(checks[i], value) if isinstance(value, Failure) else value
                if isinstance(outcome, InputError):
                    errors[i] = outcome
                else:
                    # What rests on other results must wait for their verdicts.
                    decided[i] = outcome if outcome.rests_on else _filed(outcome, store, i)
                progress()
        order = sorted(decided)
        results = [_filed(r, store, i) for i, r in zip(order, propagate([decided[i] for i in order]), strict=True)]
        unreadable = collection.errors + [errors[i] for i in sorted(errors)]
        unfinished = len(checks) - len(decided) - len(errors)
        report = Report(results, unreadable, collection.notes, time.perf_counter() - start, unfinished)
        if self.mutate and not unfinished:
            from ..checks.mutation import with_mutants

            return with_mutants(report, [checks[i] for i in order], replace(self, mutate=False).run)
        return report

    def _outcomes(self, work: Deciding) -> Generator[tuple[int, Result | InputError | Failure]]:
        if self.scheduler:
            from .cluster import decide_on_cluster

            return decide_on_cluster(work, self.scheduler)
        require_device(self.settings.device)
        if next(_runs):
            for module in _SLOW_IMPORTS:
                import_module(module)
        return perform_all(work, self.jobs)
