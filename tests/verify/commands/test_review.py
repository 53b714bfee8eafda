import json
import os
from pathlib import Path

import pytest
from canned_review import CannedJudge, manuscript

from boundcheck.verify import InputError, review
from boundcheck.verify.tools.review import judgement_cache, reviewer

EXAMPLE = Path(__file__).parents[3] / "examples" / "review" / "paper.tex"


@pytest.fixture
def judge(boundcheck, monkeypatch, tmp_path_factory):
    return CannedJudge(monkeypatch, tmp_path_factory.mktemp("judge"))


def statuses(done):
    return [step["status"] for step in done.json["steps"]]


def test_the_example_has_one_slip_and_one_missing_condition(boundcheck):
    done = boundcheck("review", EXAMPLE, "--format", "json", "--timeout", 60)
    [slip], [conditional] = (
        [s for s in done.json["steps"] if s["status"] == kind] for kind in ("suspect", "conditional")
    )
    assert done.status == 1 and done.json["counts"]["follows"] == 6
    assert slip["location"] == f"{EXAMPLE}:45" and slip["witness"]
    assert slip["repair"] == slip["latex"] + "^2" and slip["latex"].endswith(r"\eta^2 \norm{\nabla f(x)}")
    assert conditional["needs"] == ["eta <= 1/L"]
    facts = {fact["statement"]: fact["location"] for step in done.json["steps"] for fact in step["facts"]}
    assert facts["smooth(f, L)"] == f"{EXAMPLE}:15"
    lines = EXAMPLE.read_text().split("\n")
    lines[30] += conditional["comment"]
    lines[44] += slip["comment"]
    Path("pasted.tex").write_text("\n".join(lines))
    results = boundcheck("check", "pasted.tex", "--format", "json", "--timeout", 60).json["results"]
    assert [(r["location"], r["verdict"]) for r in results] == [
        ("pasted.tex:31", "proved"),
        ("pasted.tex:45", "refuted"),
    ]


def test_json_has_the_promised_keys_and_the_line_of_each_relation(boundcheck, judge):
    done = boundcheck("review", manuscript("a \\leq f\n + 1\n \\leq s % why\n + 2"), "--format", "json")
    assert (done.status, done.json["format"], done.json["counts"]["suspect"]) == (1, 1, 1)
    first, second = done.json["steps"]
    assert (first["location"], first["needs"], first["witness"], first["repair"]) == ("paper.tex:4", [], None, None)
    assert (second["location"], second["witness"], second["rank"]) == ("paper.tex:6", {"a": "1"}, 1)
    assert (second["latex"], second["repair"]) == (r"f + 1 \leq s + 2", r"f + 1 \geq s + 2")
    assert second["changes"] == [{"location": "paper.tex:6", "old": r"\leq", "new": r"\geq"}]
    assert os.listdir() == ["paper.tex"]


def test_the_terminal_ranks_the_suspects_and_says_what_was_not_checked(boundcheck, judge):
    done = boundcheck("review", manuscript("a < s", "a < s + 1", "a < o", "a < u", "a < f", "a < c"))
    assert [line.split(": ")[0] for line in done.out.splitlines() if ": suspect" in line] == [
        "paper.tex:5",
        "paper.tex:4",
    ]
    assert (
        "    repair:  a > s + 1\n    change:  < becomes >  (paper.tex:5)\n" in done.out
        and "counterexample: a = 1" in done.out
    )
    assert "1 follows, 1 conditional, 2 suspect, 1 open, 1 unread" in done.out
    assert "The 1 open and 1 unread steps were not checked" in done.out


def test_one_slip_that_breaks_two_links_is_one_finding(boundcheck, judge):
    done = boundcheck("review", manuscript("a < m + 1\n < m_2"), "--out", "page.html")
    assert done.out.count(": suspect (") == 1 and "it also mends the suspect step at paper.tex:5" in done.out
    assert "2 suspect" in done.out and Path("page.html").read_text().count('<li class="suspect">\n') == 1
    assert [step["rank"] for step in boundcheck("review", "paper.tex", "--format", "json").json["steps"]] == [1, 1]


def test_a_proof_from_a_suspect_step_says_so(boundcheck, judge):
    done = boundcheck("review", manuscript("b < f", "a < s", "a < f"), "--out", "page.html")
    assert "A suspect step is among the facts behind 1 proved step." in done.out
    assert Path("page.html").read_text().count("It rests on the suspect step at") == 1
    assert [step.rests_on for step in review("paper.tex").steps] == [(), (), ("paper.tex:5",)]


def test_no_suspect_is_status_0(boundcheck, judge):
    assert boundcheck("review", manuscript("a < f", "a < o", "a < c")).status == 0


@pytest.mark.parametrize(
    ("displays", "before", "message"),
    [
        ((), "", "no step to review"),
        (("a = d",), "", "no step to review"),
        (("a < u", "a = d"), "", "no step could be read; at paper.tex:4"),
        (("a < f",), r"\input{lost}", "paper.tex:2: cannot find 'lost'"),
    ],
)
def test_what_was_not_read_is_no_success(boundcheck, judge, displays, before, message):
    done = boundcheck("review", manuscript(*displays, before=before), "--format", "json")
    assert done.status == 2 and message in done.err and len(done.json["errors"]) == 1
    with pytest.raises(InputError, match=message):
        review("paper.tex")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lost.tex"], "lost.tex: cannot read"),
        (["paper.pdf"], "main .tex file"),
        (["paper.tex", "--out", "paper.tex"], "ends in .html"),
        (["paper.tex", "--format", "junit"], "junit"),
        (["paper.tex", "--timeout", "0"], "not a time"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(boundcheck, judge, arguments, message):
    manuscript("a < f")
    done = boundcheck("review", *arguments)
    assert done.status == 2 and message in done.err and not judge.judged()


def test_a_page_that_cannot_be_written_loses_no_result(boundcheck, judge):
    done = boundcheck("review", manuscript("a < f"), "--out", "paper.tex/page.html")
    assert done.status == 2 and "1 follows" in done.out and "cannot write" in done.err and "wrote" not in done.out


def test_a_crash_or_a_time_out_costs_one_step(boundcheck, judge, monkeypatch):
    asking = reviewer.question_for
    monkeypatch.setattr(reviewer, "question_for", lambda scene: asking(scene) if scene.location[-1] != "4" else 1 / 0)
    monkeypatch.setattr(reviewer._Judging, "time_limit", lambda self, k: 0.3 if k == 2 else 60)
    manuscript("a < f", "a < r", "a < k", "a < t", "a < f + 1")
    done = boundcheck("review", "paper.tex", "--format", "json", "--jobs", 1)
    assert statuses(done) == ["unread", "open", "open", "open", "follows"]
    assert ["ZeroDivisionError" in step["reason"] for step in done.json["steps"][:2]] == [True, True]
    judge.judged()
    assert "Time ran out on 1 open step" in boundcheck("review", "paper.tex", "--jobs", 1).out
    assert judge.judged() == ["k", "r"]


def test_ctrl_c_keeps_what_was_judged(boundcheck, judge, monkeypatch):
    def interrupted(work, jobs):
        yield 0, work.perform(0)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(reviewer, "perform_all", interrupted)
        done = boundcheck("review", manuscript("a < f", "b < f + 1"), "--format", "json")
    assert (done.status, statuses(done), done.json["unfinished"]) == (130, ["follows", "open"], 1)
    assert review("paper.tex").reused == 1


def test_github_gets_annotations_in_which_text_stays_text(boundcheck, judge, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    paper = manuscript("a < c", "a < s + \\mathrm{x}_{\\text{\x1b[2J 5\\% <b>}}", name="a,b\n::error::.tex")
    lines = boundcheck("review", paper, "--format", "github").out.splitlines()
    assert lines[0].startswith(r"::error file=a%2Cb\n%3A%3Aerror%3A%3A.tex,line=5,title=suspect step::it is false%0A")
    assert lines[1].startswith("::notice ") and "needs: a > 0" in lines[1] and len(lines) == 3
    assert "<b>" not in Path("summary.md").read_text() and "1 suspect" in Path("summary.md").read_text()
    assert "\x1b" not in "".join(lines) + boundcheck("review", paper).out


def test_defaults_come_from_pyproject(boundcheck, judge, monkeypatch):
    Path("pyproject.toml").write_text('[tool.boundcheck]\nseed = 7\nformat = "junit"\nmutate = true\n')
    assert "1 follows" in boundcheck("review", manuscript("a < f")).out
    assert [review("paper.tex", seed=seed).reused for seed in (0, 7)] == [0, 1]


def test_python_gets_the_steps_and_a_page(judge):
    found = review(manuscript("a < f", "a < s"), out="out/page.html", jobs=1)
    assert not found and [step.repair for step in found.suspects] == ["a > s"] and found.counts["follows"] == 1
    assert "suspect 1" in Path("out/page.html").read_text()
    assert review(manuscript("a < f"))
    with pytest.raises(InputError, match="jobs"):
        review("paper.tex", jobs=0)


def entries():
    return sorted(Path(os.environ["BOUNDCHECK_CACHE_DIR"]).rglob("*.json"))


def test_a_second_run_redoes_only_what_changed(judge):
    first = review(manuscript("a < f", "b < s", "g < o"))
    assert judge.judged() == ["f", "o", "s"]
    assert review("paper.tex").steps == first.steps and not judge.judged()
    moved = review(manuscript("a < f", "b  <  s", "g < o + 1", before="\n\n"))
    assert judge.judged() == ["o+1"] and moved.reused == 2
    assert (moved.suspects[0].location, moved.suspects[0].repair) == ("paper.tex:7", "b > s")


def test_a_changed_fact_redoes_the_steps_that_it_bears_on(judge):
    for sign in "><":
        found = review(manuscript("a < f", "b < o", before=f" Let $a {sign} 0$."))
    assert judge.judged() == ["f", "f", "o"]
    assert found.steps[0].facts[0].location == "paper.tex:2"


def test_the_cache_is_keyed_by_the_settings_and_the_code(judge, monkeypatch):
    paper = manuscript("a < f")
    assert [review(paper, **given).reused for given in ({}, {"seed": 1}, {"timeout": 3}, {})] == [0, 0, 0, 1]
    monkeypatch.setattr(judgement_cache, "code_digest", lambda: "another release")
    assert review(paper).reused == 0


def test_the_cache_can_be_turned_off(boundcheck, judge):
    boundcheck("review", manuscript("a < f"), "--no-cache")
    assert not entries()
    assert [review("paper.tex", cache=cache).reused for cache in (True, False)] == [0, 0]


@pytest.mark.parametrize(
    "damage", [lambda text: text[:20], lambda text: "[]", lambda text: text.replace("open", "follows")]
)
def test_a_damaged_entry_is_judged_again(judge, damage):
    review(manuscript("a < o"))
    [entry] = entries()
    entry.write_text(damage(entry.read_text()))
    again = review("paper.tex")
    assert (again.reused, again.steps[0].status) == (0, "open")
    assert json.loads(entry.read_text())["judgement"]["status"] == "open"


def test_an_unwritable_cache_changes_nothing(judge, monkeypatch):
    monkeypatch.setenv("BOUNDCHECK_CACHE_DIR", str(manuscript("a < f")))
    assert review("paper.tex").counts["follows"] == 1


def test_the_cache_drops_what_went_unused_longest(judge, monkeypatch):
    monkeypatch.setattr(judgement_cache, "MAX_ENTRIES", 2)
    review(manuscript("a < f", "b < o"))
    for entry in entries():
        os.utime(entry, (0, 0))
    review(manuscript("a < f", "g < c"))
    assert len(entries()) == 2 and review("paper.tex").reused == 2
