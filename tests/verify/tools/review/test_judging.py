"""The status of single steps, in short proofs. The work is counted, so the clock decides nothing."""

import pytest

from boundcheck.theory.latex.narrative.narration import narrate
from boundcheck.verify import check_file
from boundcheck.verify.records.settings import Settings
from boundcheck.verify.tools.review.edits import edits
from boundcheck.verify.tools.review.judging import judge
from boundcheck.verify.tools.review.questions import question_for

VECTORS = r"Let $x, y \in \mathbb{R}^d$."
EUCLIDEAN = ("the norm is Euclidean",)
DESCENT = r"Let $x_t \in \mathbb{R}^d$, $\eta > 0$ and $x_{t+1} = x_t - \eta \nabla f(x_t)$ for all $t$."


def written(tmp_path, text, step, comment=""):
    path = tmp_path / "paper.tex"
    body = f"\\begin{{proof}}\n{text} Then\n{comment}\n\\begin{{align}}\n{step}\n\\end{{align}}\n\\end{{proof}}"
    path.write_text(f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n")
    return path


def judged(tmp_path, text, step):
    scene = narrate(written(tmp_path, text, step)).scenes[-1]
    return scene, judge(question_for(scene), Settings(timeout=600))


@pytest.mark.parametrize(
    ("text", "step", "kind", "repaired"),
    [
        (VECTORS, r"\|x - y\|^2 = \|x\|^2 + 2\langle x, y\rangle + \|y\|^2", "sign", "-"),
        (VECTORS, r"\langle x, y\rangle \le \frac{1}{4}\|x\|^2 + \frac{1}{2}\|y\|^2", "constant", "1/2*norm(x)^2"),
        (VECTORS, r"\langle x, y\rangle \ge \|x\| \|y\|", "direction", "<="),
        (DESCENT, r"\|x_{t+1} - x_t\|^2 = \eta \|\nabla f(x_t)\|^2", "exponent", "eta^2"),
        (DESCENT, r"x_{t+1} - x_t = -\eta \nabla f(x_{t+1})", "index", "grad(f, x[t])"),
        (r"Let $L > 0$ and $|a - b| \le r$.", r"L |a - b| \le r", "factor", "abs(a - b) <= "),
        (r"Let $c > 0$ and define $W = c + a b$.", r"a b = W + c", "sign", "- c"),
        (r"Let $n \ge 1$.", r"\sum_{k=1}^n k = \frac{n(n-1)}{2}", "sign", "n + 1"),
    ],
)
def test_a_slip_is_suspect_and_its_repair_is_named(tmp_path, text, step, kind, repaired):
    scene, found = judged(tmp_path, text, step)
    assert found.status == "suspect" and found.witness and found.explanation
    assert edits(scene)[found.edit].kind == kind and repaired in found.repaired


@pytest.mark.parametrize(
    ("text", "step"),
    [
        (VECTORS, r"\|x\| \le R"),  # A sign would make it trivial.
        (VECTORS, r"f(x) \le f(y)"),  # So would a letter.
        (VECTORS, r"\|x\|^2 + \|y\|^2 \le \|x\|^2 + G^2"),
        (VECTORS, r"f(x) - f(y) \ge \frac{\mu}{2} \|x - y\|^2"),
        (r"Let $0 < a < b$.", r"\left(1 - \frac{a}{b}\right) u \le \left(1 - \frac{a}{b}\right)^2 v"),
        (r"Let $x > 0$.", r"\log(1 + x) \approx x"),
    ],
)
def test_a_step_that_rests_on_something_unseen_is_open(tmp_path, text, step):
    assert judged(tmp_path, text, step)[1].status == "open"


@pytest.mark.parametrize(
    ("text", "step", "needs"),
    [
        ("", r"\frac{a c}{c} = a", ("c != 0",)),
        (r"Let $a \le b$.", r"c a \le c b", ("c >= 0",)),
        (r"Let $L > 0$ and $\eta > 0$.", r"-\eta + \frac{L \eta^2}{2} \le -\frac{\eta}{2}", ("eta <= 1/L",)),
        (r"Let $L > 0$ and $\eta > 0$.", r"-\eta + \frac{L \eta^2}{2} \le 0", ("eta <= 2/L",)),
    ],
)
def test_the_weakest_condition_is_named(tmp_path, text, step, needs):
    found = judged(tmp_path, text, step)[1]
    assert (found.status, found.needs) == ("conditional", needs)


def test_a_miscopied_term_is_seen_though_a_fact_is_missing(tmp_path):
    found = judged(tmp_path, VECTORS, r"f(x) + \|y\|^2 + 2 \|x\|^2 = g(x) + \|y\|^2 - 2 \|x\|^2")[1]
    assert found.status == "suspect" and "the same on both sides" in found.reason and not found.explanation


def test_a_link_that_runs_against_its_chain_is_suspect(tmp_path):
    found = judged(tmp_path, VECTORS, r"f(x) \le g(x) \le h(x) \ge h(y) + 1")[1]
    assert found.status == "suspect" and "<=" in found.repaired


def test_a_slip_is_found_through_a_fact_about_means(tmp_path):
    text = r"Let $X$ be a random variable and $c > 0$. We have \[ \mathbb{E}[X^2] \le b - 2 c a. \]"
    found = judged(tmp_path, text, r"a \le \frac{1}{4 c} (b - \mathbb{E}[X^2])")[1]
    assert found.status == "suspect" and found.explanation and "constant" in found.reason


def test_only_the_facts_that_are_needed_are_listed(tmp_path):
    text = rf"{DESCENT} Let $f$ be convex, and $\|x_t\| \le R$."
    found = judged(tmp_path, text, r"\|x_{t+1} - x_t\|^2 = \eta^2 \|\nabla f(x_t)\|^2")[1]
    assert found.status == "follows" and [text.split(" == ")[0] for _, text in found.facts] == ["x[t + 1]"]


def test_a_fact_that_excuses_a_step_is_met_by_any_counterexample(tmp_path):
    step = r"\|x + y\|^2 = \|x - y\|^2"
    assert judged(tmp_path, rf"{VECTORS} Suppose $\langle x, y \rangle = 0$.", step)[1].status == "follows"


def test_a_false_identity_proves_no_later_step(tmp_path):
    text = r"Let $a \in \mathbb{R}$. We have \[ (a + 1)^2 = a^2 + 3a + 1. \]"  # It would force a = 0.
    assert judged(tmp_path, text, r"a^2 + 5 \le 5")[1].status in ("open", "suspect")


@pytest.mark.parametrize(("power", "verdict"), [("^2", "proved"), ("", "refuted")])
def test_the_comment_makes_check_agree(tmp_path, power, verdict):
    step = rf"\|x_{{t+1}} - x_t\|^2 = \eta{power} \|\nabla f(x_t)\|^2"
    comment = judged(tmp_path, DESCENT, step)[1].comment
    assert [x.verdict for x in check_file(written(tmp_path, DESCENT, step, comment), timeout=60)] == [verdict]


@pytest.mark.parametrize(
    ("text", "step", "status", "needs"),
    [
        (r"We know that $a + b \le c$.", r"2a + 2b \le 2c", "follows", ()),
        (r"We know that $a + b \le c^2$ on the good event.", r"2a + 2b \le 2c^2", "open", ()),
        (r"We know that $a \le 1$ on the good event.", r"2a \le 2", "conditional", ("a <= 1",)),
        (r"Let $\|\cdot\|$ be any norm.", r"\langle x, y\rangle \le \|x\| \|y\|", "conditional", EUCLIDEAN),
        (
            r"Let $\|\cdot\|$ be the $\ell_\infty$ norm.",
            r"\langle x, y\rangle \le \|x\| \|y\|",
            "conditional",
            EUCLIDEAN,
        ),
        ("", r"a \ge 0", "open", ()),  # No step is conditional on itself.
    ],
)
def test_no_step_follows_from_a_hedged_fact(tmp_path, text, step, status, needs):
    _, found = judged(tmp_path, text, step)
    assert (found.status, found.needs) == (status, needs)
