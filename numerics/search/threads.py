"""One thread for numerical work. A pool's threads spin while they wait, which on a busy machine costs tenfold.

A user who has set `OMP_NUM_THREADS` gets that many instead.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_CHOICE = "OMP_NUM_THREADS"  # Torch, OpenBLAS and MKL all read it as they load.


def load_with_one_thread() -> None:
    """For a process of our own: it holds for the libraries that are not yet loaded."""
    os.environ.setdefault(_CHOICE, "1")


@contextmanager
def one_thread() -> Iterator[None]:
    """For a call from the user's process: it holds for the libraries that are loaded, until the block ends."""
    with ExitStack() as restore:
        if _CHOICE not in os.environ:
            from threadpoolctl import threadpool_limits

            if torch := sys.modules.get("torch"):
                restore.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(1)
            restore.enter_context(threadpool_limits(1, "blas"))
        yield
