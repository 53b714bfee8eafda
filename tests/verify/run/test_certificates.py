import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from boundcheck.verify.run.certificates import digest, file_name

STORED = Path(__file__).parents[2] / "cases" / "certificates"
CLAIMS = """
[[claim]]
name = "log-upper"
statement = "log(1 + x) <= x"
given = ["x > -1"]

[[claim]]
name = "strict"
statement = "x^2 > 0"
expect = "fails"
"""
SCRIPT = """
from boundcheck.verify import claim
from boundcheck.verify import Reduction
argued = Reduction("argued", "In words.", "Because.", [claim("log(1 + x) <= x", "x > -1")])
"""


@pytest.fixture
def kept(boundcheck):
    Path("claims.toml").write_text(CLAIMS)
    Path("argued.py").write_text(SCRIPT)
    assert boundcheck("check", "claims.toml", "argued.py", "--certificates", "kept").status == 0
    return Path("kept")


def test_certificates_replay(boundcheck, kept):
    done = boundcheck("recheck", kept, "--format", "json")
    assert (done.status, done.verdicts) == (0, {"argued": "argued", "log-upper": "proved", "strict": "refuted"})


def test_saved_certificates_need_no_search(boundcheck, kept, monkeypatch):
    monkeypatch.setattr("boundcheck.verify.checks.settle.Prover", None)
    arguments = ["check", "claims.toml", "argued.py", "--timeout", "1e-6"]
    assert boundcheck(*arguments, "--certificates", kept).status == 0
    assert boundcheck(*arguments).status == 1


def test_a_certificate_is_not_reused_for_a_changed_claim(boundcheck, kept):
    Path("claims.toml").write_text(CLAIMS.replace("<=", "<"))
    assert (
        boundcheck("check", "claims.toml", "--certificates", kept, "--format", "json").verdicts["log-upper"]
        == "refuted"
    )


def forged(text):
    content = json.loads(text.replace("x > -1", "x > -2"))
    return json.dumps(content | {"digest": digest(content)})


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace("<= x", "<= 2*x"),
        lambda text: text.replace('"format": 2', '"format": 3'),
        lambda text: text[: len(text) // 2],
        lambda text: "",
        lambda text: "[]",
        lambda text: "[" * 100_000,
        lambda text: Path("kept/strict.json").read_text(),
        forged,
    ],
)
def test_a_spoiled_certificate_is_rejected_and_then_replaced(boundcheck, kept, spoil):
    path = kept / "log-upper.json"
    path.write_text(spoil(path.read_text()))
    done = boundcheck("recheck", kept, "--format", "json")
    assert done.status == 1
    assert [r["reason"]["word"] for r in done.json["results"] if r["verdict"] == "undecided"] == ["rejected"]
    assert boundcheck("check", "claims.toml", "--certificates", kept).status == 0
    assert boundcheck("recheck", path).status == 0


def test_nothing_to_recheck_is_bad_input(boundcheck):
    assert boundcheck("recheck", ".").status == boundcheck("recheck", "absent").status == 2


def test_file_names_stay_inside_the_folder_and_apart():
    files = [file_name(name) for name in ("../up", "a/b", "a-b", "A-b", "", ".", "x" * 999, "x" * 998, "é")]
    assert len({name.lower() for name in files}) == len(files)
    assert all(Path(name).name == name and not name.startswith(".") and len(name) < 100 for name in files)


def test_stored_certificates_of_format_1_replay_with_no_engine(tmp_path):
    shutil.copytree(STORED, tmp_path / "kept")
    command = [sys.executable, "-X", "importtime", "-m", "boundcheck.verify", "recheck", tmp_path / "kept"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert f"{len(list(STORED.iterdir()))} certificates accepted" in done.stdout
    assert "boundcheck.verify.kernel" in done.stderr
    assert not [name for name in ("verify.engines", "verify.decide", "sympy", "torch") if name in done.stderr]
