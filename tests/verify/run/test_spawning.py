"""As on macOS and Windows, where workers are spawned; and from inside another pool."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from boundcheck.numerics.search.processes import SPAWN
from boundcheck.verify import check
from boundcheck.verify.run import workers

EXAMPLE = Path(__file__).parents[3] / "examples" / "linear_rnn.py"
UNGUARDED = """
from boundcheck.numerics.search.processes import SPAWN
from boundcheck.verify import Result, check_all
from boundcheck.verify.run import workers

class Own:
    name = "own"
    def heading(self):
        return Result("own", "undecided", "words")
    def decide(self, settings):
        return Result("own", "cited", "words")

workers._CONTEXT = SPAWN
print(*(result.verdict for result in check_all([Own(), "x^2 >= 0", "x^2 > 0"], jobs=1, timeout=60)))
"""
UNSENDABLE = """
import threading
from boundcheck.verify import Sampled
lock = threading.Lock()
theorem = Sampled("locked", "words", None, lambda _: lock)
"""


@pytest.fixture
def spawning(monkeypatch):
    monkeypatch.setattr(workers, "_CONTEXT", SPAWN)


def test_the_documented_script(boundcheck, spawning):
    done = boundcheck("check", EXAMPLE, "--timeout", 60, "--jobs", 1, "--format", "json", "--certificates", "kept")
    assert done.verdicts == {"rnn.weights": "proved", "rnn.rate": "supported"}
    assert boundcheck("recheck", "kept", "--jobs", 1).status == 0


def test_a_table_from_a_script(boundcheck, spawning):
    Path("own.py").write_text(
        'from boundcheck.verify import Table\nTABLES = {"t": lambda _: Table("t", "c", ["a"], [[7]])}'
    )
    assert boundcheck("table", "own.py", "--jobs", 1).status == 0 and "7" in Path("tables/t.tex").read_text()


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "plain.py").write_text(UNGUARDED)
    done = subprocess.run([sys.executable, "plain.py"], cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert (done.stdout, done.stderr) == ("cited proved refuted\n", "")


def test_a_check_that_cannot_be_sent_is_refused(boundcheck, spawning):
    Path("locked.py").write_text(UNSENDABLE)
    done = boundcheck("check", "locked.py")
    assert done.status == 2 and "cannot pickle '_thread.lock'" in done.err


@pytest.mark.parametrize(
    "pool", [lambda: multiprocessing.Pool(1), lambda: SPAWN.Pool(1), lambda: ProcessPoolExecutor(1)]
)
def test_check_works_inside_a_process_pool(pool):
    with pool() as running:
        assert [result.verdict for result in running.map(check, ["x^2 >= 0", "x^2 > 0"])] == ["proved", "refuted"]
