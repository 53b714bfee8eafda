import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from hypothesis import strategies as st

from boundcheck.numerics.search import device, device_owner
from boundcheck.numerics.search.device_owner import in_owner, on_device
from boundcheck.numerics.search.processes import QUICKEST
from boundcheck.numerics.search.threads import one_thread
from boundcheck.theory.errors import InputError
from boundcheck.verify import Interval, Measurement, Sampled, Screen, check_all
from boundcheck.verify.run.workers import perform_all

NOTEBOOK = """
import os, torch
from hypothesis import strategies as st
from boundcheck.verify import Interval, Measurement, Sampled, Screen, check_all

torch.ones(3, device="cuda", requires_grad=True).sum().backward()
screen = Screen([0], [1], lambda rows: rows[:, 0] / 2, lambda row: row[0])
theorem = Sampled("t", "x <= 2", st.floats(0, 1), lambda x: Measurement(Interval.of(x), Interval.of(2)), screen=screen)
for device in ("auto", "cuda", "cpu"):
    print(*(result.screened.device for result in check_all([theorem] * 2, device=device, jobs=2, timeout=60)))
"""


def owner():
    return in_owner(lambda _: os.getpid(), "cpu")


class Asking:
    def __len__(self):
        return 4

    def preload(self):
        return ()

    def time_limit(self, position):
        return 60

    def perform(self, position):
        return os.getpid(), owner()


def test_all_workers_share_one_owner():
    first = owner()
    workers, owners = zip(*(value for _, value in perform_all(Asking(), jobs=2)), strict=True)
    assert set(owners) == {first} and first not in (os.getpid(), *workers)


@pytest.mark.skipif(device.has_gpu(), reason="the real owner is tested instead")
def test_a_run_sends_its_screens_to_the_owner(monkeypatch, tmp_path):
    """This process is told of a GPU. The owner finds none, and so uses its CPU."""

    def ratio(rows):
        if not rows.requires_grad and len(rows) > 100:
            (tmp_path / str(os.getpid())).touch()
        return rows[:, 0]

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    screen = Screen([0], [1], ratio, lambda row: round(row[0]))
    theorem = Sampled("t", "words", st.just(0), lambda x: Measurement(Interval.of(x), Interval.of(1)), screen=screen)
    assert [result.worst_ratio for result in check_all([theorem] * 3, jobs=2, timeout=60)] == [1] * 3
    assert os.listdir(tmp_path) == [str(owner())]


def test_an_error_comes_back_and_costs_one_job():
    first = owner()
    with pytest.raises(ZeroDivisionError):
        in_owner(lambda _: 1 / 0, "cpu")
    assert owner() == first


def test_the_owner_is_replaced_when_a_sender_is_stopped(tmp_path):
    first, begun = owner(), tmp_path / "begun"
    sender = QUICKEST.Process(target=in_owner, args=[lambda _: (Path.touch(begun), time.sleep(600)), "cpu"])
    sender.start()
    while not begun.exists():
        time.sleep(0.01)
    os.kill(sender.pid, signal.SIGKILL)
    assert owner() != first


@pytest.mark.skipif(device.has_gpu(), reason="CUDA starts here")
def test_auto_uses_the_cpu_if_cuda_cannot_start(monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("CUDA error: out of memory\nadvice")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", refuse)
    assert device.torch_device("auto") == device.CPU
    with pytest.raises(InputError, match=r"CUDA cannot start \(CUDA error: out of memory\)"):
        device.torch_device("cuda")
    monkeypatch.setattr(device_owner, "in_owner", refuse)
    assert on_device(str, "auto") == "cpu"
    with pytest.raises(RuntimeError):
        on_device(str, "cuda")


def test_the_callers_threads_are_limited_and_restored(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    with one_thread():
        inside = torch.get_num_threads()
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert (inside, after) == (1, 2)


@pytest.mark.skipif(not device.has_gpu(), reason="no GPU")
def test_checks_run_from_a_process_that_has_used_cuda(tmp_path):
    (tmp_path / "notebook.py").write_text(NOTEBOOK)
    done = subprocess.run([sys.executable, "notebook.py"], cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert done.stdout.split() == ["cuda"] * 4 + ["cpu"] * 2, done.stderr
