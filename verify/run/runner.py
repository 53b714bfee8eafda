"""Running a collection of checks."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import count

from ...numerics.search.device_owner import device_kind
from ...theory.errors import InputError
from ..records.collection import Collection
from ..records.protocol import Check
from ..records.report import Report, UnsavedError
from ..records.result import Reason, Result
from ..records.settings import Settings
from .premises import lemmas_of, propagate
from .store import Store
from .tasks import Deciding
from .workers import Failure, perform_all

# The engines import these on demand. A process that runs again and again imports them once, for all its workers.
SLOW_IMPORTS = ("z3", "scipy.special")
_runs = count()


def _cut_short(check: Check, failure: Failure) -> Result | InputError:
    try:
        reason = Reason(failure.word, failure.sentence)
        return replace(check.heading(), verdict="undecided", reason=reason, seconds=failure.seconds)
    except InputError as error:
        return error


@dataclass
class _Filing:
    """Keeps a folder of certificates in step with the results."""

    store: Store | None
    checks: Sequence[Check]
    errors: dict[str, InputError] = field(default_factory=dict)

    def filed(self, result: Result, position: int, unlucky: bool) -> Result:
        """The result, with its certificate moved to disk. One that was `unlucky` says nothing against an old one."""
        try:
            if self.store and result.certificate and (result.shown_true or result.shown_false):
                self.store.save(position, result.certificate)
            elif self.store and not (unlucky and self.store.is_about(position, self.checks[position])):
                self.store.discard(position)
        except UnsavedError as error:
            self.errors[error.location] = error
        return replace(result, certificate=None) if result.certificate else result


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
        store = Store.of(folder, (check.name for check in checks)) if folder else None
        filing = _Filing(store, checks)
        decided: dict[int, Result] = {}
        errors: dict[int, InputError] = {}
        settings = replace(self.settings, lemmas={**self.settings.lemmas, **lemmas_of(checks)})
        work = Deciding(checks, settings, store, self.explain)
        with suppress(KeyboardInterrupt), closing(self._outcomes(work)) as outcomes:
            for i, value in outcomes:
                outcome = _cut_short(checks[i], value) if isinstance(value, Failure) else value
                if isinstance(outcome, InputError):
                    errors[i] = outcome
                else:
                    # What rests on other results must wait for their verdicts.
                    decided[i] = outcome if outcome.rests_on else filing.filed(outcome, i, outcome.cut_short)
                progress()
        order = sorted(decided)
        unfinished = len(checks) - len(decided) - len(errors)
        unlucky = bool(unfinished or errors) or any(result.cut_short for result in decided.values())
        results = [
            filing.filed(result, i, unlucky and result.verdict == "undecided") if result.rests_on else result
            for i, result in zip(order, propagate([decided[i] for i in order]), strict=True)
        ]
        faults = [*collection.errors, *(errors[i] for i in sorted(errors)), *filing.errors.values()]
        report = Report(results, faults, collection.notes, time.perf_counter() - start, unfinished)
        if self.mutate and not unfinished:
            from ..checks.mutation import with_mutants

            return with_mutants(report, [checks[i] for i in order], replace(self, mutate=False).run)
        return report

    def _outcomes(self, work: Deciding) -> Generator[tuple[int, Result | InputError | Failure]]:
        if self.scheduler:
            from .cluster import decide_on_cluster

            return decide_on_cluster(work, self.scheduler)
        if work.may_use_torch:
            device_kind(self.settings.device)
        if next(_runs):
            for module in SLOW_IMPORTS:
                import_module(module)
        return perform_all(work, self.jobs)
