"""Running torch jobs on the GPU from any process: `on_device(job, choice)`.

CUDA cannot start in a forked child of a process that has used it, and each process that starts it takes its own half
a gigabyte. So one spawned process owns the GPU, and takes jobs in turn. A thread of the process that first asked for
it passes them on, and replaces the owner if it dies, or if a job's sender does.
"""

import os
import pickle
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener, wait
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ...theory.errors import InputError
from .processes import SPAWN, become_child
from .threads import one_thread

if TYPE_CHECKING:
    import torch

Value = TypeVar("Value")
_WAITING = 256  # Senders that can queue.


class Link(NamedTuple):
    address: Any
    key: bytes


link: Link | None = None  # To the owner, if there is one. Forked children inherit it, and spawned ones must be told.


def _serve(relay: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    become_child()
    import cloudpickle
    import torch

    from .device import torch_device

    with suppress(EOFError):
        while request := relay.recv_bytes():
            try:
                job, choice = pickle.loads(request)
                answer = cloudpickle.dumps((job(torch_device(choice)), None))
            except Exception as error:
                answer = cloudpickle.dumps((None, error))
            if torch.cuda.is_initialized():
                torch.cuda.synchronize()  # After a fault that CUDA cannot recover from, this ends the process.
                torch.cuda.empty_cache()
            relay.send_bytes(answer)


class _Relay:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._owner: Any = None
        self._pipe: Any = None

    def run(self) -> None:
        while True:
            with suppress(EOFError, OSError, AuthenticationError), self._listener.accept() as sender:
                sender.send_bytes(self._answer(sender.recv_bytes(), sender))

    def _answer(self, request: bytes, sender: Any) -> bytes:
        if not (self._owner and self._owner.is_alive()):
            self._pipe, far_end = SPAWN.Pipe()
            self._owner = SPAWN.Process(target=_serve, args=[far_end], daemon=True)
            self._owner.start()
            far_end.close()
        with suppress(EOFError, OSError):
            self._pipe.send_bytes(request)
            # A sender says nothing more, so it is ready only when it has gone.
            if self._pipe in wait([self._pipe, self._owner.sentinel, sender]):
                return self._pipe.recv_bytes()
        self._owner.kill()
        self._owner.join()
        return pickle.dumps((None, RuntimeError("the process that owns the device ended")))


def in_owner(job: "Callable[[torch.device], Value]", choice: str) -> Value:
    import cloudpickle

    global link
    request = cloudpickle.dumps((job, choice))
    if link is None:
        key = os.urandom(32)
        listener = Listener(backlog=_WAITING, authkey=key)
        threading.Thread(target=_Relay(listener).run, daemon=True).start()
        link = Link(listener.address, key)
    with Client(link.address, authkey=link.key) as relay:
        relay.send_bytes(request)
        value, error = relay.recv()
    if error:
        raise error
    return value


def _can_differentiate() -> bool:
    """Not in a forked child of a process that has differentiated on a machine with a GPU."""
    import torch

    try:
        with torch.enable_grad():
            torch.zeros((), requires_grad=True).backward()
    except RuntimeError:
        return False
    return True


def on_device(job: "Callable[[torch.device], Value]", choice: str) -> Value:
    """`job(device)` for `--device auto|cpu|cuda`. The job must pickle, and its value must hold no GPU tensor.

    With `auto`, a job that fails on the GPU, as for lack of memory, is run on the CPU.
    """
    from .device import has_gpu, torch_device

    if choice != "cpu" and has_gpu():
        try:
            return in_owner(job, choice)
        except Exception as error:
            if choice == "cuda" or isinstance(error, InputError | TimeoutError):
                raise
        choice = "cpu"
    device = torch_device(choice)
    if not _can_differentiate():
        return in_owner(job, "cpu")
    with one_thread():
        return job(device)


def _kind(device: "torch.device") -> str:
    return device.type


def device_kind(choice: str) -> str:
    """`cpu` or `cuda`. Ask before starting workers, so that they share one owner and its start is off their clocks."""
    return "cpu" if choice == "cpu" else on_device(_kind, choice)
