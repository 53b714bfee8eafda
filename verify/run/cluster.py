"""Deciding checks on a Dask cluster.

Dask cannot stop a task, and its workers may not start a pool. So each task starts this module as a program, which
decides a batch in the same way, and under the same time-outs, as a local run.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Any

from ...theory.errors import InputError
from ..records.result import Result
from .tasks import Deciding
from .workers import Failure, perform_all

Outcomes = list[tuple[int, Result | InputError | Failure]]

MAX_BATCH = 500
# A batch hands back what is left of it after this long. That spreads slow claims, and ends an abandoned run.
SLICE_SECONDS = 15
CONNECT_SECONDS = 10


def _decide_batch(pickled: bytes) -> Outcomes:
    environment = {"OMP_NUM_THREADS": "1", **os.environ}
    command = [sys.executable, "-m", __name__]
    return pickle.loads(
        subprocess.run(command, input=pickled, stdout=subprocess.PIPE, env=environment, check=True).stdout
    )


def _serve() -> None:
    work, outcomes = pickle.load(sys.stdin.buffer), []
    deadline = time.monotonic() + SLICE_SECONDS
    with closing(perform_all(work, jobs=1)) as stream:
        for outcome in stream:
            outcomes.append(outcome)
            if time.monotonic() > deadline:
                break
    pickle.dump(outcomes, sys.stdout.buffer)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'boundcheck[dask]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    if not client.nthreads():
        print(f"waiting for a worker to join {address}", file=sys.stderr)
    return client


def _batches(positions: Sequence[int], count: int) -> list[Sequence[int]]:
    count = min(len(positions), max(count, -(-len(positions) // MAX_BATCH)))
    return [positions[i::count] for i in range(count)]


def decide_on_cluster(work: Deciding, address: str) -> Generator[tuple[int, Result | InputError | Failure]]:
    with _connect(address) as client:
        import cloudpickle
        from distributed import as_completed

        batches: dict[Any, Sequence[int]] = {}
        finished = as_completed(loop=client.loop)

        def submit(positions: Sequence[int], count: int) -> None:
            for batch in _batches(positions, count):
                future = client.submit(_decide_batch, cloudpickle.dumps(work.part(batch)), pure=False)
                batches[future] = batch
                finished.add(future)

        submit(range(len(work)), 2 * max(1, sum(client.nthreads().values())))
        for future in finished:
            batch = batches.pop(future)
            try:
                outcomes = dict(future.result())
            except Exception as error:
                failure = Failure("crash", f"the cluster lost it ({type(error).__name__}: {error})")
                outcomes = {0: failure} if len(batch) == 1 else {}
            yield from ((batch[i], outcome) for i, outcome in outcomes.items())
            submit([position for i, position in enumerate(batch) if i not in outcomes], 2)


if __name__ == "__main__":
    _serve()
