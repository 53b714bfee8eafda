import gc
import json
import re
import shutil
import subprocess
from dataclasses import dataclass

import pytest

from boundcheck.numerics.search.threads import load_with_one_thread
from boundcheck.verify.commands.cli import collect_garbage_rarely, run

# As the command does. With threads that spin, the workers of a parallel run slow one another several times over.
load_with_one_thread()
collect_garbage_rarely()


def pytest_collection_finish():
    """Otherwise each full collection walks torch, SymPy and every test."""
    gc.collect()
    gc.freeze()


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def verdicts(self):
        return {result["name"]: result["verdict"] for result in self.json["results"]}


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOUNDCHECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def boundcheck(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, from a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Finished(status, *capsys.readouterr())

    return command


@pytest.fixture
def latex_faults():
    """Compiles a document, and returns its errors and overfull lines."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def faults(document):
        command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", document.name]
        subprocess.run(command, cwd=document.parent, capture_output=True, timeout=300)
        log = document.with_suffix(".log").read_text(errors="replace")
        return re.findall(r"^(?:!|Overfull|LaTeX Warning: Float too large).*\n.*", log, re.MULTILINE)

    return faults
