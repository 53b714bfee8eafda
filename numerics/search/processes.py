"""Child processes that start from anywhere: a script with no `__main__` guard, a notebook, or a worker of a pool."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any

from .threads import load_with_one_thread


@contextmanager
def _allowed_children() -> Iterator[None]:
    """A daemon may have no children, lest they outlive it. These end with their parent."""
    current = multiprocessing.current_process()
    was_daemon, current.daemon = current.daemon, False
    try:
        yield
    finally:
        current.daemon = was_daemon


class _Spawned(SpawnProcess):
    def start(self) -> None:
        # The child would run the user's script again. What it needs from there is sent by value.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            with _allowed_children():
                super().start()
        finally:
            sys.modules["__main__"] = main


class _Spawning(SpawnContext):
    Process = _Spawned


SPAWN: Any = _Spawning()
# A forked worker starts in a millisecond, with everything imported. Only Linux forks safely.
QUICKEST: Any = SPAWN
if sys.platform == "linux":
    from multiprocessing.context import ForkContext, ForkProcess

    class _Forked(ForkProcess):
        def start(self) -> None:
            with _allowed_children():
                super().start()

    class _Forking(ForkContext):
        Process = _Forked

    QUICKEST = _Forking()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def become_child() -> None:
    """End with the parent or at its word, keep off its standard output, and keep to one core."""
    load_with_one_thread()
    # A handler written in Python would wait for a long call into C to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # FLINT reports its failures on standard output, which belongs to the report.
    os.dup2(2, 1)
    sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    threading.Thread(target=_exit_with_parent, daemon=True).start()
