import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from boundcheck.verify.records.result import Result
from boundcheck.verify.run.premises import propagate
from boundcheck.verify.run.workers import perform_all

SCRIPT = """
import os, signal
from pathlib import Path
from boundcheck.verify import Result, claim

class Does:
    def __init__(self, name, action):
        self.name, self.action = name, action
    def heading(self):
        return Result(self.name, "undecided", "words")
    def decide(self, settings):
        self.action()
        return Result(self.name, "cited", "words")

def spin():
    os.write(2, b"spinning %d\\n" % os.getpid())
    sum(range(10**15))  # One call into C, which no handler in Python can interrupt.

checks = [claim("x^2 >= 0", name="before"), {}, claim("1 < 2", name="after")]
"""
TROUBLE = """
    Does("spins", spin),
    Does("killed", lambda: os.kill(os.getpid(), signal.SIGKILL)),
    Does("exits", lambda: os._exit(3)),
    Does("raises", lambda: 1 / 0),
    Does("greedy", lambda: bytes(2**60)),
    Does("noisy", lambda: os.write(1, b"noise"))
"""
OUTCOMES = {
    "before": "proved",
    "spins": "timeout",
    "killed": "crash",
    "exits": "crash",
    "raises": "crash",
    "greedy": "memory",
    "noisy": "cited",
    "after": "proved",
}


def outcomes(report):
    return {r["name"]: r["reason"]["word"] if r["verdict"] == "undecided" else r["verdict"] for r in report["results"]}


@pytest.mark.parametrize("jobs", [1, 3])
def test_trouble_costs_one_result(boundcheck, jobs):
    Path("trouble.py").write_text(SCRIPT.format(TROUBLE))
    done = boundcheck("check", "trouble.py", "--timeout", 1, "--jobs", jobs, "--format", "json")
    assert [*outcomes(done.json).items()] == [*OUTCOMES.items()]


class Squares:
    def __len__(self):
        return 3000

    def preload(self):
        return ()

    def time_limit(self, position):
        return 60

    def perform(self, position):
        return os._exit(1) if position in (0, 1234, 1235) else position**2


def test_a_crash_within_a_batch_is_blamed_on_the_right_task():
    values = sorted(perform_all(Squares(), jobs=2), key=lambda outcome: outcome[0])
    assert [position for position, _ in values] == [*range(3000)]
    assert {i: value.word for i, value in values if value != i**2} == dict.fromkeys((0, 1234, 1235), "crash")


def test_a_cluster_gives_the_same_results(boundcheck):
    distributed = pytest.importorskip("distributed")
    Path("trouble.py").write_text(SCRIPT.format(TROUBLE))
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        arguments = ["--scheduler", cluster.scheduler_address, "--timeout", 1, "--certificates", "kept"]
        done = boundcheck("check", "trouble.py", *arguments, "--format", "json")
    assert [*outcomes(done.json).items()] == [*OUTCOMES.items()]
    assert sorted(os.listdir("kept")) == ["after.json", "before.json"]


def heed_ctrl_c():
    """A shell starts a background job with SIGINT ignored, and the job's children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_prints_the_results_so_far_and_ends_the_workers(tmp_path, sent):
    pause = "Does('pauses', lambda: __import__('time').sleep(0.5))"
    (tmp_path / "slow.py").write_text(SCRIPT.format(f"{pause}, Does('spins', spin)"))
    command = [sys.executable, "-m", "boundcheck.verify", "check", "slow.py", "--jobs", "1", "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=heed_ctrl_c, **pipes) as process:
        worker = int(process.stderr.readline().split()[1])
        process.send_signal(sent)
        report = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 130
    assert outcomes(report)["before"] == "proved" and report["unfinished"] >= 2
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def result(name, verdict, *rests_on):
    return Result(name, verdict, "words", rests_on=rests_on, instances=7 * (verdict == "supported"))


@pytest.mark.parametrize(
    ("premise", "verdict"),
    [
        ("proved", "proved"),
        ("cited", "proved"),
        ("supported", "supported"),
        ("undecided", "undecided"),
        ("refuted", "undecided"),
    ],
)
def test_a_proof_is_no_stronger_than_what_it_rests_on(premise, verdict):
    top, middle, _ = propagate(
        [result("top", "proved", "mid"), result("mid", "proved", "base"), result("base", premise)]
    )
    assert top.verdict == middle.verdict == verdict
    assert top.instances == middle.instances == 0
    said = str((middle.notes, middle.reason))
    assert (f"base ({premise})" in said) == (premise != "proved")
    assert ("base (cited)" in top.trusted) == (top.cites == ("base",)) == (premise == "cited")


def test_missing_and_circular_premises_prove_nothing():
    results = [result("a", "proved", "b"), result("b", "proved", "a"), result("c", "proved", "a")]
    results += [result("d", "proved", "absent"), result("e", "proved", "e")]
    assert {r.verdict for r in propagate(results)} == {"undecided"}


def test_a_shared_name_means_the_last_one_before():
    results = [
        result("eq", "refuted"),
        result("a", "proved", "eq"),
        result("eq", "proved"),
        result("b", "proved", "eq"),
    ]
    assert [r.verdict for r in propagate(results)] == ["refuted", "undecided", "proved", "proved"]


def test_an_argument_falls_with_what_it_needs():
    against = Result("against", "argued", "Words", expect="fails", concludes="fails", rests_on=("step",))
    partly = Result("partly", "supported", "Words", "reduction", rests_on=("step",))
    found = propagate([against, partly, Result("step", "undecided", "Words")])
    assert [r.reason.word for r in found[:2]] == ["premise", "premise"]
    found = propagate([against, partly, Result("step", "refuted", "Words", expect="fails")])
    assert [r.verdict for r in found[:2]] == ["argued", "undecided"]
