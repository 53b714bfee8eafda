import subprocess
import sys
from pathlib import Path

import pytest

CLAIMS = """# [[claim]] in a comment is no entry
[[claim]]
name = "square"
statement = "x^2 >= 0"
source = '''
[[claim]]
'''

[[ claim ]]
name = "false"
statement = "x^2 > 0"
"""


def test_a_formula_may_begin_with_a_minus_sign(boundcheck):
    done = boundcheck("check", "-x^2 <= 0", "--x <= 2", "--given", "-1 < x < 1", "--timeout", "9/2", "--format", "json")
    assert (done.status, [*done.verdicts.values()]) == (0, ["proved", "proved"])
    assert done.json["results"][0]["given"] == ["-1 < x", "x < 1"]


def test_a_malformed_formula_is_pointed_at(boundcheck):
    done = boundcheck("check", "lgo(x) <= x")
    assert (done.status, done.out) == (2, "")
    assert done.err.splitlines()[1:] == ["    lgo(x) <= x", "    ^"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["1 < 2", "--timeout", "0"], "above 0"),
        (["1 < 2", "--timeout", "1/0"], "not a number"),
        (["1 < 2", "--timeout", "1e999999999"], "not a number"),
        (["1 < 2", "--jobs", "1/2"], "whole number"),
        (["1 < 2", "--fail-on", "refutd"], "did you mean 'refuted'"),
        (["1 < 2", "--formt", "json"], "--format"),
        (["missing.toml"], "missing.toml: cannot read"),
        (["notes.txt"], "expected a formula, or a file"),
        (["."], "expected a formula, or a file"),
        (["claims.toml", "--given", "x > 0"], "apply to a formula"),
        ([""], "empty"),
        (["1 < 2", "-j", "2"], "No such option: -j"),
        (["x", "<=", "1"], "put each in quotes"),
        (["x^2 > 0", "--given", "x"], "'x' is not a relation; put each in quotes"),
        (["encdec.thm-4.2"], "goes to `boundcheck verify`"),
    ],
)
def test_bad_arguments(boundcheck, arguments, message):
    done = boundcheck("check", *arguments)
    assert done.status == 2 and message in done.err


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_claims_file_gives_lines_and_witnesses(boundcheck, saved):
    Path("claims.toml").write_bytes(saved(CLAIMS))
    done = boundcheck("check", "claims.toml", "--format", "json")
    found = [(r["name"], r["verdict"], r["location"], r.get("witness")) for r in done.json["results"]]
    assert found == [("square", "proved", "claims.toml:2", None), ("false", "refuted", "claims.toml:9", {"x": "0"})]
    assert done.status == 1


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('statment = "1 < 2"', "did you mean 'statement'"),
        ('name = "empty"', "'statement' is missing"),
        ("statement = 3", "must be text"),
        ('statement = "1 < 2"\ngiven = [1]', "list of texts"),
        ('statement = "1 < 2"\nexpect = "fail"', "did you mean 'fails'"),
        ('statement = "1 <"', "ends early"),
        ('name = "square"\nstatement = "1 < 2"', "already used at claims.toml:2"),
    ],
)
def test_a_bad_claim_does_not_stop_the_others(boundcheck, entry, message):
    Path("claims.toml").write_text(f"{CLAIMS}[[claim]]\n{entry}\n")
    done = boundcheck("check", "claims.toml", "--format", "json")
    [error] = done.json["errors"]
    assert (done.status, len(done.verdicts), error["location"]) == (2, 2, "claims.toml:12")
    assert message in error["message"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no [[claim]] entry"),
        ('[[claims]]\nstatement = "1 < 2"', "did you mean 'claim'"),
        ('[claim]\nstatement = "1 < 2"', "double brackets"),
        ("[[claim]]\nstatement = 1 < 2", "claims.toml:2: not valid TOML"),
        ("claim = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_bad_file(boundcheck, text, message):
    Path("claims.toml").write_text(text)
    done = boundcheck("check", "claims.toml")
    assert done.status == 2 and message in done.err


@pytest.mark.parametrize(
    ("statement", "expect", "fail_on", "status"),
    [
        ("1 < 2", "holds", "refuted", 0),
        ("1 < 2", "holds", "proved", 1),
        ("1 < 2", "fails", "none", 1),
        ("2 < 1", "fails", "refuted", 0),
        ("2 < 1", "holds", "refuted", 1),
        ("2 < 1", "holds", "undecided", 1),
        ("2 < 1", "holds", "supported", 1),
        ("2 < 1", "holds", "none", 0),
        ("2 < 1", "holds", "none,cited", 2),
        ("2 < 1", "holds", "", 2),
    ],
)
def test_exit_status(boundcheck, statement, expect, fail_on, status):
    Path("claims.toml").write_text(f'[[claim]]\nstatement = "{statement}"\nexpect = "{expect}"')
    assert boundcheck("check", "claims.toml", "--fail-on", fail_on).status == status


def test_each_fail_on_counts(boundcheck):
    assert boundcheck("check", "1 < 2", "--fail-on", "proved", "--fail-on", "cited").status == 1


def test_defaults_come_from_the_nearest_pyproject(boundcheck, monkeypatch, tmp_path):
    Path("pyproject.toml").write_text('[tool.boundcheck]\nformat = "json"\nfail-on = ["proved"]\ncertificates = "kept"')
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    done = boundcheck("check", "1 < 2")
    assert (done.status, done.verdicts) == (1, {"1 < 2": "proved"})
    assert len([*(tmp_path / "kept").iterdir()]) == 1
    assert boundcheck("check", "1 < 2", "--fail-on", "refuted").status == 0


@pytest.mark.parametrize(
    ("line", "message"), [("timout = 3", "did you mean 'timeout'"), ("jobs = 0", "jobs: 0 is not")]
)
def test_bad_defaults_name_their_file(boundcheck, line, message):
    Path("pyproject.toml").write_text(f"[tool.boundcheck]\n{line}")
    done = boundcheck("check", "1 < 2")
    assert done.status == 2 and message in done.err and "pyproject.toml" in done.err


def test_show_explains_a_claim_of_a_file(boundcheck):
    Path("claims.toml").write_text(CLAIMS)
    assert "Proof\n    x^2 >= 0: This follows" in boundcheck("show", "square", "claims.toml").out
    assert "did you mean 'square'" in boundcheck("show", "sqare", "claims.toml").err


def test_cuda_without_a_gpu_is_an_error(boundcheck, monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    done = boundcheck("check", "1 < 2", "--device", "cuda")
    assert done.status == 2 and "no CUDA device" in done.err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"lark", "flint", "numpy", "pebble"}),
        (["check", "x^2 >= 0"], {"torch", "sympy", "scipy", "hypothesis", "matplotlib"}),
    ],
)
def test_start_up_imports_nothing_heavy(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "boundcheck.verify", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported and not imported & unwanted


@pytest.mark.parametrize(
    ("arguments", "note"),
    [
        (["xy <= x^2 + y^2"], "xy was read as a variable; did you mean x*y?"),
        (["logx < x"], "logx was read as a variable; did you mean log(x)?"),
        (["x < Inf"], "Inf was read as a variable; did you mean oo?"),
        (["n^2 >= n", "--integers", "m"], "m is declared an integer, but it is not a free variable of the claim."),
        (["(eps*m_E*gamma*β)^2 >= 0", "--integers", "β"], None),
    ],
)
def test_likely_slips_get_a_note(boundcheck, arguments, note):
    assert boundcheck("check", *arguments, "--format", "json").json["notes"] == ([note] if note else [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[claim]]\nstatement = "Pi^2 >= 0"', "Pi was read as a variable; did you mean pi?"),
        ('[[claim]]\nstatement = "\\nu - u == 0"', "f.toml:2: TOML reads \\n in \\nu as an escape"),
        ('[[claim]]\nstatement = "\\alpha > 0"', "only within 'single quotes'"),
        ('[[claim]]\nstatement = "1 <\\n2" # "\\nu"\nsource = "\\\\tau"\ngroup = \'\\rho\'', "1 proved"),
        ('[[claim]]\nstatement\xa0= "1 < 2"', "no-break space"),
        ('```toml\n[[claim]]\nstatement = "1 < 2"\n```', "Markdown"),
        ('[[table]]\nname = "a"', "this is a file for `boundcheck table`"),
        ('domain = [[0, 1]]\nkernel = "1"', "this is a file for `boundcheck kernel`"),
    ],
)
def test_slips_in_a_file(boundcheck, text, words):
    Path("f.toml").write_text(text, encoding="utf-8")
    done = boundcheck("check", "f.toml")
    assert words in done.out + done.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["verify", "claims.toml"], "go to `boundcheck check`"),
        (["show", "x^2 >= 0"], "go to `boundcheck check`"),
        (["best", "x <= C", "--digits", "400/2"], "digits must be from 1 to 100"),
    ],
)
def test_other_commands_say_what_they_take(boundcheck, arguments, words):
    done = boundcheck(*arguments)
    assert done.status == 2 and words in done.err
