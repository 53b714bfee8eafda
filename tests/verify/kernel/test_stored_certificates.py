"""Certificates outlive the release that wrote them."""

import json
from pathlib import Path

import pytest
import z3

from boundcheck.verify.kernel.certificate import FORMAT, RULES, encode, replay
from boundcheck.verify.kernel.goal import RejectedError
from boundcheck.verify.kernel.normal.context import Context
from boundcheck.verify.kernel.queries.polynomial_query import Query

CASES = Path(__file__).parents[2] / "cases"
STORED = {path.stem: json.loads(path.read_text()) for path in sorted((CASES / "certificates").glob("*.json"))}
RULES_OF_FORMAT_1 = 58


def in_todays_format(content):
    return json.loads(json.dumps({"format": FORMAT, **encode(replay(content))}))


def test_every_rule_of_format_1_has_a_stored_certificate():
    used = {step["rule"] for content in STORED.values() if content["format"] == 1 for step in content["steps"]}
    assert len(used) == RULES_OF_FORMAT_1
    assert used <= RULES.keys()


@pytest.mark.parametrize("name", STORED)
def test_a_stored_certificate_replays_and_so_does_its_rewriting(name):
    assert replay(in_todays_format(STORED[name])).goal == replay(STORED[name]).goal


def test_a_certificate_survives_a_normal_form_that_finds_more_evident(monkeypatch):
    old = STORED["limits-meet-at-a-root"]
    new = in_todays_format(old)
    steps = [part.step for part in replay(old).walk() if part.step.rule.name == "regular"]
    proved = {(goal.given, goal.target) for step in steps for goal in step.subgoals}

    def learning(context, given, integers, start=Context.__init__):
        context.known = {fact for hypotheses, fact in proved if hypotheses == given}
        start(context, given, integers)

    shows = Context.shows
    monkeypatch.setattr(Context, "__init__", learning)
    monkeypatch.setattr(Context, "shows", lambda context, fact: fact in context.known or shows(context, fact))
    monkeypatch.setattr("boundcheck.verify.kernel.normal.context.context_for", Context)
    assert replay(new)
    with pytest.raises(RejectedError, match="each open condition needs a choice"):
        replay(old)


def test_a_certificate_survives_another_wording_of_the_query(monkeypatch):
    text = Query.__str__
    monkeypatch.setattr(Query, "__str__", lambda query: text(query) + "\n(assert true)")
    assert "z3" in replay(STORED["limits-meet-at-a-root"]).trusted


def test_a_replay_gives_z3_no_time_limit(monkeypatch):
    options, set_options = [], z3.Solver.set

    def recording(solver, **given):
        options.append(given)
        set_options(solver, **given)

    monkeypatch.setattr(z3.Solver, "set", recording)
    for rule in ("real_arithmetic", "integer_arithmetic", "compare_orders"):
        options.clear()
        replay(next(content for content in STORED.values() if rule in {step["rule"] for step in content["steps"]}))
        assert {name for given in options for name in given} == {"rlimit"}


@pytest.mark.parametrize(
    ("name", "why"), [("log-two-is-zero", "meet at a pole"), ("one-above-two", "'#x' is not a name")]
)
def test_a_forged_certificate_is_rejected(name, why):
    with pytest.raises(RejectedError, match=why):
        replay(json.loads((CASES / "forged" / f"{name}.json").read_text()))
