import random
from pathlib import Path

import pytest
from canned_review import manuscript

from boundcheck.theory.latex.narrative.narration import narrate
from boundcheck.verify.tools.review.edits import edits
from boundcheck.verify.tools.review.quotation import Quotation, Sources
from boundcheck.verify.tools.review.rewriting import rewritten

MACROS = (
    r"\newcommand{\norm}[1]{\left\|#1\right\|}\newcommand{\ip}[2]{\langle #1, #2\rangle}\newcommand{\half}{\frac12}"
    r"\newcommand{\sq}[1]{#1^2}\newcommand{\twice}[1]{#1 + #1}\newcommand{\at}[1]{^{(#1)}}\newcommand{\xx}[1]{x_#1}"
    r"\newcommand{\bw}{\mathbf{w}}\def\l{\left}\def\r{\right}\newcommand{\claim}{a + 1 \le b}\let\lesser\leq"
)
STEPS = [
    r"\norm{v}_2 \leq \half \ip{u}{\bw - v}^2 - \norm u",
    r"\sq{a} + \twice{b} \lesser \sq{ab} - \xx{t} y\at{i}",
    r"\frac12 x^2_t - 10.5\eta \bar{x}' \geqslant \l( a - b \r)^\frac{1}{n} \exp\big(-2t\big)",
    r"\bigl| a \bigr| + ||v||_1 <= \sum_{i=1}^n {x_i^*}^2 \log{nT} + \sqrt[3]{y} - {a \over b}",
    r"\underbrace{a + b}_{A} \overset{(a)}{\le} \underset{j}{\max}\, {\bf x}_j + \operatorname{tr}(\textcolor{red}{M})",
    "f(x) % a remark\n \\le 2 f(y)\n - g_{t + 1}",
]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def quoted(*displays):
    return [Quotation(scene, Sources()) for scene in narrate(manuscript(*displays, preamble=MACROS)).scenes]


def sides(step):
    return step.lhs, step.sign, step.rhs


@pytest.mark.parametrize("written", STEPS)
def test_the_changed_source_reads_as_the_edit(written):
    [step] = quoted(written)
    source, start = step.sources["paper.tex"], step.sources["paper.tex"].index(written)
    chosen = random.Random(0).sample(possible := edits(step.scene), min(len(possible), 30))
    repairs, changed = [rewritten(step, edit) for edit in chosen], []
    for repair in repairs:
        text = source[: start + len(written)]
        for change in reversed(repair.changes):
            assert text[change.span.start : change.span.end] == change.old
            text = text[: change.span.start] + change.new + text[change.span.end :]
        changed.append(text[start:])
    for texts in (changed, [repair.latex for repair in repairs]):
        for text, again, edit in zip(texts, quoted(*texts), chosen, strict=True):
            assert sides(again.scene.link) == sides(edit), text


@pytest.mark.parametrize(
    ("written", "repair", "change"),
    [
        (r"\norm{v}_2 \le 1", r"\norm{v}_2^2 \le 1", ("", "^2")),
        (r"\ip{a}{b-c} \leq 1", r"\ip{a}{b+c} \leq 1", ("-", "+")),
        (r"a \leqslant b", r"a \geqslant b", (r"\leqslant", r"\geqslant")),
        (r"\bw_{t} = u", r"\bw_{t + 1} = u", ("", " + 1")),
        (r"x_t = u", r"x_{t + 1} = u", ("t", "{t + 1}")),
        (r"\norm{u} = \bw", r"\norm{\bw} = \bw", ("u", r"\bw")),
        (r"\half a = u", r"\frac{1}{4} a = u", (r"\half", r"\frac{1}{4}")),
    ],
)
def test_the_change_is_the_smallest_and_keeps_the_macros(written, repair, change):
    [step] = quoted(written)
    repairs = {found.latex: found for found in (rewritten(step, edit) for edit in edits(step.scene))}
    assert [(c.old, c.new) for c in repairs[repair].changes] == [change]


def test_a_change_has_its_own_line():
    [step] = quoted("a \\le b\n + c\n - d")
    repairs = {found.latex: found for found in (rewritten(step, edit) for edit in edits(step.scene))}
    assert (step.scene.location, repairs[r"a \le b + c + d"].changes[0].location) == ("paper.tex:4", "paper.tex:6")


def test_a_step_inside_one_macro_is_spelt_out():
    [step] = quoted(r"\claim")
    repair = rewritten(step, edits(step.scene)[0])
    assert (step.latex, repair.latex, repair.changes) == (r"\claim", r"a+1 \ge b", ())


def test_a_step_is_quoted_without_its_layout():
    table = r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"
    lines = rf"a &= \big(b\big) \nonumber \\[2pt] &\quad + c \label{{x}} \\ &\le {table} \tag{{why}}"
    Path("aligned.tex").write_text(rf"\begin{{align}} {lines} \end{{align}} \[ \le 2 \] \[ a \le b^1^2 \]")
    found = [Quotation(scene, Sources()).latex for scene in narrate(Path("aligned.tex")).scenes]
    assert found == [
        r"a = \big(b\big) \quad + c",
        rf"\big(b\big) \quad + c \le {table}",
        rf"{table} \le 2",
        r"a \le b^1^2",
    ]
