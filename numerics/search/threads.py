"""One thread for numerical work. A pool's threads spin while they wait, which on a busy machine costs tenfold."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def one_thread() -> Iterator[None]:
    """For torch and BLAS, as far as they are loaded, unless the user chose a number with `OMP_NUM_THREADS`."""
    with ExitStack() as restore:
        if "OMP_NUM_THREADS" not in os.environ:
            from threadpoolctl import threadpool_limits

            if torch := sys.modules.get("torch"):
                restore.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(1)
            restore.enter_context(threadpool_limits(1, "blas"))
        yield
