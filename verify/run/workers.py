"""Running tasks in worker processes, so that a time-out, a crash or a lack of memory costs one task."""

import gc
import os
import pickle
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol, TypeVar

import pebble

from ...numerics.search import device_owner
from ...numerics.search.processes import QUICKEST, become_child
from ...numerics.search.threads import one_thread
from ...theory.errors import InputError

Value = TypeVar("Value", covariant=True)

_CONTEXT = QUICKEST
# Pebble polls at this interval, which is then the least time that starting and stopping a pool takes.
pebble.CONSTS.sleep_unit = 0.01
# Long runs send tasks in batches, as sending one costs a fifth of an easy proof. A batch that is slow ends early.
_MAX_BATCH = 20
_BATCH_SECONDS = 0.2
# The engines' caches fill as they work, so a worker is replaced after about this many quick tasks.
_TASKS_PER_WORKER = 1000
# The search and the replay nest a few calls for each step of a proof, and the readers for each level of a formula.
_MOST_FRAMES = 4000


@dataclass(frozen=True)
class Failure:
    word: str  # timeout, memory or crash
    sentence: str
    seconds: float = 0.0


class Work(Protocol[Value]):
    """Numbered tasks. Each worker gets the whole object once, and then only numbers."""

    def __len__(self) -> int: ...

    def preload(self) -> Iterable[str]:
        """Modules to import before any clock starts."""
        ...

    def time_limit(self, position: int) -> float: ...

    def perform(self, position: int) -> Value: ...


_work: Work[Any]
_started: Any  # A flag for each task, in shared memory: it tells which task of a batch took its process down.


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _preload(work: Work[Any]) -> None:
    for module in dict.fromkeys(work.preload()):
        import_module(module)


def _packed(work: Work[Any]) -> Work[Any] | bytes:
    """A spawned worker cannot import what a script or a notebook defined, so that goes by value."""
    if _CONTEXT.get_start_method() == "fork":
        _preload(work)
        return work
    import cloudpickle

    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        raise InputError(f"on this system a check is sent to its worker by pickling, which failed: {error}") from None


def _start_worker(work: Work[Any] | bytes, started: Any, link: device_owner.Link | None) -> None:
    global _work, _started
    become_child()
    sys.setrecursionlimit(max(_MOST_FRAMES, sys.getrecursionlimit()))
    _work, _started, device_owner.link = pickle.loads(work) if isinstance(work, bytes) else work, started, link
    _preload(_work)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # OpenMP's threads do not survive a fork.
    gc.freeze()


def failure_from(error: BaseException) -> Failure:
    if isinstance(error, MemoryError):
        return Failure("memory", "it ran out of memory")
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return Failure("crash", f"it failed with {type(error).__name__}: {error} ({place})")


def _perform(position: int) -> object:
    try:
        return _work.perform(position)
    except InputError as error:
        return error
    except BaseException as error:
        return failure_from(error)


def _perform_batch(batch: list[int]) -> dict[int, object]:
    values, deadline = {}, time.monotonic() + _BATCH_SECONDS
    for position in batch:
        _started[position] = True
        values[position] = _perform(position)
        if time.monotonic() > deadline:
            break
    return values


def _values(future: Future[dict[int, Any]]) -> dict[int, Any] | Failure:
    try:
        return future.result()
    except TimeoutError as error:
        return Failure("timeout", "it ran out of time; a larger --timeout may help", error.args[1])
    except pebble.ProcessExpired as error:
        cause = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"exit status {error.exitcode}"
        return Failure("crash", f"its process ended ({cause}), perhaps for lack of memory")
    except BrokenProcessPool:
        raise
    except Exception as error:
        return Failure("crash", f"its result could not be sent back ({error})")


def _run_pool(work: Work[Any], packed: object, jobs: int, waiting: deque[int]) -> Generator[tuple[int, Any]]:
    """Empty `waiting`. If the pool breaks, what was unfinished is put back."""
    size = max(1, min(_MAX_BATCH, len(waiting) // (100 * jobs)))
    started = _CONTEXT.RawArray("b", len(work))
    running: dict[Future[Any], list[int]] = {}
    pool = pebble.ProcessPool(
        min(jobs, len(waiting)),
        _TASKS_PER_WORKER // size,
        _start_worker,
        [packed, started, device_owner.link],
        _CONTEXT,
    )
    try:
        while waiting or running:
            # A short queue keeps the workers busy, and memory flat.
            while waiting and len(running) < 4 * jobs:
                batch = list(islice(waiting, size))
                limit = max(map(work.time_limit, batch)) + (_BATCH_SECONDS if size > 1 else 0)
                running[pool.schedule(_perform_batch, [batch], timeout=limit)] = [waiting.popleft() for _ in batch]
            for future in sorted(wait(running, return_when=FIRST_COMPLETED).done, key=running.__getitem__):
                values, batch = _values(future), running.pop(future)
                if isinstance(values, Failure):
                    values = {next((i for i in reversed(batch) if started[i]), batch[0]): values}
                for position in reversed(batch):
                    if position not in values:
                        started[position] = False
                        waiting.appendleft(position)
                yield from values.items()
    finally:
        waiting.extendleft(sorted(chain(*running.values()), reverse=True))
        pool.stop()
        pool.join()


def perform_all(work: Work[Value], jobs: int | None = None) -> Generator[tuple[int, Value | InputError | Failure]]:
    """Each task's number and outcome, as they finish. Closing the iterator ends every worker."""
    packed, waiting = _packed(work), deque(range(len(work)))
    # Forked workers inherit the limit. Setting it takes longer than an easy proof, which needs none.
    with one_thread() if any(work.preload()) else nullcontext():
        while waiting:
            try:
                yield from _run_pool(work, packed, jobs or available_cores(), waiting)
            except RuntimeError:
                # A worker that dies at the wrong instant breaks the pool. The oldest task, alone, tells if it did.
                alone = deque([waiting.popleft()])
                try:
                    yield from _run_pool(work, packed, 1, alone)
                except RuntimeError:
                    yield alone[0], Failure("crash", "its process ended at once")
