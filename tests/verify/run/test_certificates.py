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
        lambda text: text[: len(text) // 2],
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


def later(text):
    return json.dumps(json.loads(text) | {"format": 99})


@pytest.mark.parametrize(
    "other", [later, *(lambda _, text=text: text for text in ("", "[" * 100_000, '{"format": 1, "name": "log-upper"}'))]
)
def test_another_file_is_neither_replaced_nor_removed(boundcheck, kept, other):
    path = kept / "log-upper.json"
    path.write_text(text := other(path.read_text()))
    done = boundcheck("check", "claims.toml", "--certificates", kept)
    assert done.status == 2 and "will not replace it" in done.err and "2 claims in" in done.out
    Path("claims.toml").write_text(CLAIMS.replace('"x > -1"', '"x > 1", "x < 0"'))
    assert boundcheck("check", "claims.toml", "--certificates", kept).status == 1
    assert path.read_text() == text and boundcheck("recheck", path).status == 1


def test_a_certificate_goes_when_its_claim_is_no_longer_established(boundcheck, kept):
    Path("claims.toml").write_text(CLAIMS.replace('"x > -1"', '"x > 1", "x < 0"'))
    assert boundcheck("check", "claims.toml", "--certificates", kept).status == 1
    assert sorted(path.name for path in kept.iterdir()) == ["argued.json", "strict.json"]


@pytest.mark.parametrize(("given", "stays"), [("x > -1", True), ("x > -2", False)])
def test_a_run_that_is_cut_short_keeps_only_what_still_applies(boundcheck, kept, monkeypatch, given, stays):
    monkeypatch.setattr("boundcheck.verify.run.tasks.recall", None)
    Path("claims.toml").write_text(CLAIMS.replace("x > -1", given))
    assert boundcheck("check", "claims.toml", "argued.py", "--certificates", kept).out.count("crash: ") == 3
    assert (kept / "log-upper.json").exists() == stays and (kept / "argued.json").exists()


@pytest.mark.parametrize("command", [["check", "x^2 >= 0"], ["best", "1 <= C"], ["show", "strict", "claims.toml"]])
def test_a_failed_write_still_prints_the_result(boundcheck, command):
    Path("claims.toml").write_text(CLAIMS)
    done = boundcheck(*command, "--certificates", "claims.toml/kept")
    assert done.status == 2 and done.out and "cannot keep certificates here" in done.err


@pytest.mark.parametrize(("verdict", "way"), [("proved", "holds"), ("refuted", "fails")])
def test_no_edit_makes_prose_replay_as_more_than_argued(boundcheck, kept, verdict, way):
    content = json.loads((kept / "argued.json").read_text())
    content["claim"]["verdict"] = verdict
    (kept / "argued.json").write_text(json.dumps(content | {"digest": digest(content)}))
    [result] = boundcheck("recheck", kept / "argued.json", "--format", "json").json["results"]
    assert (result["verdict"], result["concludes"]) == ("argued", way)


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
