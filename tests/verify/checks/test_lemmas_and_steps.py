import json
import tomllib

import pytest

from boundcheck.verify import check, claim
from boundcheck.verify.checks import settle as settling
from boundcheck.verify.kernel.certificate import replay
from boundcheck.verify.kernel.goal import RejectedError
from boundcheck.verify.records.result import Reason, Result
from boundcheck.verify.records.settings import Settings

DOUBLING = """
[[claim]]
name = "doubling"
declare = ["function h"]
given = ["x >= 0", "convex(h)", "h(0) == 0"]
statement = "h(2*x) >= 2*h(x)"
"""


def entry(name, statement, **keys):
    fields = {"name": name, "statement": statement} | keys
    return "[[claim]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())


@pytest.fixture
def run(boundcheck, tmp_path):
    def checked(text, *options):
        (tmp_path / "claims.toml").write_text(text)
        return boundcheck("check", "claims.toml", "--format", "json", *options)

    return checked


def test_the_certificate_holds_the_proof_of_a_used_claim(run, boundcheck, tmp_path):
    given = ["a >= 0", "convex(g)", "g(0) == 0"]
    user = entry("user", "g(4*a) >= 4*g(a)", declare=["function g"], given=given, use=["doubling with x = 2*a"])
    assert run(DOUBLING + user, "--certificates", "kept").verdicts == {"doubling": "proved", "user": "proved"}
    (tmp_path / "kept" / "doubling.json").unlink()
    assert boundcheck("recheck", "kept").status == 0


def test_a_false_lemma_proves_nothing(run):
    false = entry("false", "abs(sin(1000*x)*x) < 10^6", by="nobody")
    user = entry("user", "abs(sin(1000*y)*y) < 10^6 + 1", use=["false with x = y"])
    found = run(false + user, "--timeout", "2")
    assert found.verdicts["false"] == "refuted" and found.verdicts["user"] != "proved" and found.status == 1


def test_a_citation_is_named_and_stated_in_the_certificate(run, boundcheck, tmp_path):
    deep = entry("deep", "abs(sin(n)) >= n^(-42)", given=["n >= 2"], integers=["n"], by="Mahler (1953)")
    user = entry("user", "2*abs(sin(m)) >= m^(-42)", given=["m >= 5"], integers=["m"], use=["deep"])
    found = run(deep + user, "--timeout", "10", "--certificates", "kept")
    assert found.verdicts == {"deep": "cited", "user": "proved"}
    assert "citing deep" in found.json["results"][1]["method"]
    assert "it takes deep on trust: abs(sin(n))" in boundcheck("recheck", "kept").out
    saved = json.loads((tmp_path / "kept" / "user.json").read_text())
    for forged in ({"cites": []}, {"steps": [saved["steps"][0] | {"rule": "cite"}]}):
        with pytest.raises(RejectedError):
            replay(saved | forged)


def test_a_failed_step_is_named_even_with_a_saved_proof(run):
    assert run(entry("a", "x <= x + 2", steps=["x <= x + 1"]), "--certificates", "kept").status == 0
    found = run(entry("a", "x <= x + 2", steps=["x <= x + 1", "x <= x^2"]), "--certificates", "kept", "--timeout", "2")
    assert found.status == 1 and "step 2, x <= x^2, is false at x = " in found.json["results"][0]["reason"]["sentence"]


@pytest.mark.parametrize(
    ("uses", "message"),
    [
        (["b"], "a claim uses itself: a uses b uses a"),
        (["cauchy-shwarz"], "did you mean 'cauchy-schwarz'"),
        (["doubling with y = x"], "doubling has no y"),
        (["doubling with h = x"], "has the sort function"),
        (["doubling with x"], "write a lemma's values"),
    ],
)
def test_a_bad_use_is_an_error(run, uses, message):
    found = run(entry("a", "x <= x + 1", use=uses) + entry("b", "x <= x + 2", use=["a"]) + DOUBLING)
    assert found.status == 2 and message in found.err + found.out


def test_a_cited_claim_from_python_is_checked_too():
    false = claim("x^2 >= x", name="false", by="nobody")
    assert not check(claim("(y/1000)^2 + 10^-9 >= y/1000", use=false), timeout=2)
    assert check(claim("y^2 + 1 >= y", use=claim("x^2 + 1/4 >= x"), steps="y^2 + 1/4 >= y")).verdict == "proved"


def test_the_list_of_lemmas_is_a_claims_file(boundcheck):
    listed = tomllib.loads(boundcheck("lemmas", "triangle").out)["claim"]
    assert listed and all("triangle" in json.dumps(lemma).lower() for lemma in listed)
    assert boundcheck("lemmas", "no-such-word").status == 2


def test_an_explanation_has_numbered_lines_with_their_reasons():
    result = check("Var[X] <= b*E[X]", ["0 <= X <= b"], declare="random X")
    assert result.assumes == ("E[(X - E[X])^2] is finite",)
    assert any("taking expectations" in line for line in result.explanation)
    assert result.explanation[-1].startswith(f"({len(result.explanation)}) Var[X] <= b*E[X], by ")


@pytest.mark.parametrize("word", ["timeout", "uncertified", "unbounded", "no-point"])
def test_a_citation_excuses_no_doubt_and_no_unfinished_search(word, monkeypatch):
    result = Result("a", "undecided", "x <= 1", reason=Reason(word, "..."))
    monkeypatch.setattr(settling, "settle_with", lambda *_: settling.Outcome(result))
    assert settling.settle(claim("x <= 1", by="somebody"), Settings()).result == result


def test_the_longest_proof_in_steps_is_found_and_replayed(run, boundcheck):
    steps = [f"{k} <= {k + 1} from algebra" for k in range(400)]
    found = run(entry("long", "x <= x + 1", steps=steps), "--certificates", "kept", "--timeout", "60")
    assert found.verdicts == {"long": "proved"} and boundcheck("recheck", "kept").status == 0
