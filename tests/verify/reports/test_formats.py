import json
from importlib import import_module
from pathlib import Path
from xml.etree import ElementTree

import pytest

from boundcheck.theory.errors import InputError
from boundcheck.verify.records.report import Report
from boundcheck.verify.records.result import Reason, Result
from boundcheck.verify.reports import github, junit, text
from boundcheck.verify.reports import json as json_report

NASTY = "a<b>&\x1b[2J\n::error::x,%"
REPORT = Report(
    [
        Result("easy", "proved", "x^2 <= C", "algebra", "c.toml:1", given=("0 <= x", "x < 1"), constants={"C": "1"}),
        Result(NASTY, "refuted", "x < 0", "a point", "c.toml:5", witness={"x": "1/2"}, notes=("1/2 is not below 0",)),
        Result("sampled", "supported", "in words", "sampling", "c.toml:9", instances=1200, worst_ratio=0.75),
        Result("hard", "undecided", "n > 0", "", "c.toml:13", expect="fails", reason=Reason("timeout", "no time")),
    ],
    [InputError("unexpected ')'", "c.toml:17", "x)", 1)],
    ["2 displays had no comment"],
    1.23,
)


def test_text():
    assert text.render(REPORT).splitlines() == [
        "c.toml:1: easy: proved (algebra)",
        "    x^2 <= C  for 0 <= x < 1",
        "    with C = 1",
        r"c.toml:5: a<b>&\x1b[2J\n::error::x,%: refuted (a point)",
        "    x < 0",
        "    counterexample: x = 1/2",
        "    1/2 is not below 0",
        "c.toml:9: sampled: supported (sampling; 1,200 instances; worst ratio 0.75)",
        "    in words",
        "c.toml:13: hard: undecided, but expected to fail",
        "    n > 0",
        "    timeout: no time",
        "",
        "2 displays had no comment",
        "5 claims in 1.2 s: 1 proved, 1 refuted, 1 supported, 1 undecided, 1 unreadable; 2 failed",
    ]


def test_a_long_reading_breaks_between_hypotheses_on_a_terminal(monkeypatch):
    given = ("alpha > 0", "m >= min(alpha, beta)", "beta > 0")
    result = Result("a", "proved", "m^(-alpha) <= n + beta", given=given, integers=("m", "n"), rests_on=("b",))
    assert len(text.result_text(result).splitlines()) == 3
    monkeypatch.setattr(text, "columns", lambda: 45)
    assert text.result_text(result).splitlines()[1:] == [
        "    m^(-alpha) <= n + beta",
        "      for alpha > 0, m >= min(alpha, beta),",
        "          beta > 0, integers m, n",
        "    rests on: b",
    ]


def test_json():
    data = json.loads(json_report.render(REPORT))
    assert [result["passed"] for result in data["results"]] == [True, False, True, False]
    assert data["results"][1]["name"] == NASTY and "witness" not in data["results"][0]
    assert data["results"][3]["reason"] == {"word": "timeout", "sentence": "no time"}
    assert data["errors"] == [{"location": "c.toml:17", "message": "unexpected ')'", "text": "x)", "column": 2}]


def test_junit():
    suite = ElementTree.fromstring(junit.render(REPORT))[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["5", "2", "1"]
    assert [case[0].tag for case in suite] == ["system-out", "failure", "system-out", "failure", "error"]
    assert (suite[1].get("file"), suite[1].get("line")) == ("c.toml", "5") and "x = 1/2" in suite[1][0].get("message")


def test_github():
    lines = github.render(REPORT).splitlines()
    assert [line.split("::")[1] for line in lines[:-2]] == [
        r"error file=c.toml,line=5,title=a<b>&\x1b[2J\n%3A%3Aerror%3A%3Ax%2C%25",
        "error file=c.toml,line=17,title=unreadable",
        "error file=c.toml,line=13,title=hard",
        "notice file=c.toml,line=9,title=sampled",
    ]
    assert lines[0].endswith("::refuted (a point)%0Ax < 0%0Acounterexample: x = 1/2%0A1/2 is not below 0")


def test_github_gets_paths_from_the_repository_and_a_job_summary(boundcheck, monkeypatch, tmp_path):
    for folder in (".git", "paper"):
        Path(folder).mkdir()
    monkeypatch.chdir("paper")
    Path("c.toml").write_text('[[claim]]\nname = "a|<b>"\nstatement = "2 < 1"')
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    summary.write_text("earlier\n")
    assert boundcheck("check", "c.toml", "--format", "github").out.startswith("::error file=paper/c.toml,line=1,")
    assert summary.read_text().startswith("earlier\n### boundcheck\n\n1 claim in ")
    assert "| error | paper/c.toml:1 | a&#124;&#60;b&#62; | refuted (" in summary.read_text()
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path))
    done = boundcheck("check", "1 < 2", "--format", "github")
    assert done.status == 2 and "1 proved" in done.out and "cannot write the job summary" in done.err


def test_a_job_summary_stays_within_what_github_takes():
    report = Report([Result("a", "refuted", "x" * 1000)] * 2000)
    summary = github.job_summary(report.summary, github.entries_of(report))
    assert len(summary) < 2**20 and "more are in the log" in summary


@pytest.mark.parametrize("format", ["text", "json", "junit", "github"])
def test_every_format_has_the_declarations_and_what_was_assumed(format):
    result = Result("jensen", "supported", "E[X]^2 <= E[X^2]", declare=("random X",), assumes=("E[X^2] is finite",))
    text = import_module(f"boundcheck.verify.reports.{format}").render(Report([result]))
    assert "random X" in text and "E[X^2] is finite" in text
