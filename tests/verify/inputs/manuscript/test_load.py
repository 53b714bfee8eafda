"""Which steps a manuscript gives, at which lines and under which hypotheses."""

import random
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from boundcheck.theory.errors import InputError
from boundcheck.verify.inputs.manuscript.load import has_marks, read_manuscript
from boundcheck.verify.inputs.manuscript.survey import survey

FUZZ_ROUNDS = 1_000
PIECES = r"""
    { } ( ) [ ] | \| ^ _ & \\ , . ' ! = - / $ # \quad \left \right \frac \sqrt \sum \int \max \mathbb{E} \Pr \mathbf
    \text \top T d O e \forall \in \dots \def \let \begin \nabla \partial \langle \rangle \le {} () || ^\top \text{for}
    \text{and} \overset \underbrace \over \sup_x \log \exp := \label \operatorname \cdot _i f(x) \|x\| x^\top \mathbb{R}
"""
PREAMBLE_PIECES = r"""
    { } {} {a} [ ] $ # #1 * = ` 1 & \a \b \def \edef \let \global \newcommand \providecommand \newenvironment \newif
    \ifa \atrue \ifx \ifnum \unless \ifdefined \iffalse \else \fi \expandafter \csname \endcsname \noexpand \begin \end
    {document} \begingroup \endgroup \catcode \input \import \usepackage \documentclass \endinput \InputIfFileExists
    \AtBeginDocument \foo \@foo \csdef \iftoggle \foreach \loop \repeat \string \NewDocumentCommand \toks \subfile
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, **others):
        for name, content in {"paper_tex": text, **others}.items():
            Path(name.replace("_", ".")).write_text(content, encoding="utf-8", newline="")
        return read_manuscript(Path("paper.tex"))

    return load


def steps(manuscript):
    return [(h.location, h.statement, *h.given) for h in (check.heading() for check in manuscript.checks)]


def test_steps_keep_their_lines_inside_a_macro_in_another_file(load):
    manuscript = load(
        "\\documentclass{article}\\usepackage{amsmath,mine}\\begin{document}\n\\input{part}\\end{document}",
        mine_sty="\\newcommand{\\al}[1]{\\begin{align}#1\\end{align}}\n\\def\\my@two{2}\\def\\two{\\my@two}",
        part_tex="% check: x > 0\n\\al{\\label{eq}\n x &\\le \\two x \\\\\n &\\le 3x \\\\ % check: x < 1\n &\\le 4x}",
    )
    assert steps(manuscript) == [
        ("part.tex:3", "x <= 2*x", "x > 0"),
        ("part.tex:4", "2*x <= 3*x", "x > 0", "x < 1"),
        ("part.tex:5", "3*x <= 4*x", "x > 0"),
    ]
    assert [check.name for check in manuscript.checks] == ["eq.1", "eq.2", "eq.3"]
    assert [path.name for path in manuscript.files] == ["paper.tex", "mine.sty", "part.tex"]


def test_a_comment_finds_its_step(load):
    text = r"""\begin{align}
        a &\le b \\
          &\quad + c \\ % check: c > 0
          % check: d > 0
          &\le d \\
          &\le f
    \end{align}"""
    manuscript = load(text + "\n\\[ x \\le 1 \\] % check: x < 0")
    assert [step[1:] for step in steps(manuscript)] == [
        ("a <= b + c", "c > 0"),
        ("b + c <= d", "d > 0"),
        ("x <= 1", "x < 0"),
    ]
    assert manuscript.skipped == 1


def test_check_all_ends_with_its_environment_or_section(load):
    manuscript = load(
        "\\section{A}\n% check-all: x > 0\n\\begin{proof}\n% check-all: $y > 0$\n\\[ x \\le y \\]\\end{proof}\n"
        "\\subsection{B}\\[ x \\le 2y \\]\n\\section{C}\\[ x \\le 3y \\]"
    )
    assert [step[1:] for step in steps(manuscript)] == [("x <= y", "x > 0", "y > 0"), ("x <= 2*y", "x > 0")]
    assert manuscript.summary.startswith("1 display had no comment")


def test_hidden_text_is_not_checked(load):
    hidden = "% check:\n\\[ 1 \\le 0 \\]\n"
    manuscript = load(
        f"\\iffalse\n{hidden}\\fi\\begin{{verbatim}}\n{hidden}\\end{{verbatim}}\\newif\\iflong\\iflong\n{hidden}\\fi"
        "50\\% of $a$$b$ \\\\[2pt]\n% check:\n$$ 0 \\le 1 $$"
    )
    assert steps(manuscript) == [("paper.tex:12", "0 <= 1")]
    assert not manuscript.errors and not manuscript.unmarked


def test_definitions_have_their_scope(load):
    manuscript = load(
        "% check-all:\n\\def\\a{x}\\let\\b\\a \\providecommand{\\a}{z}"
        "{\\def\\a{y}\\[ \\a \\le \\b \\]}\\[ \\a \\le 1 \\]"
        "\\newenvironment{eq}{\\begin{equation}}{\\end{equation}}"
        "\\let\\old\\epsilon\\def\\epsilon{\\old_0}"
        "\\begin{eq} \\epsilon \\le 2 \\end{eq}\\ifx\\a\\b \\def\\c{1}\\else\\def\\c{2}\\fi \\[ \\c \\le 3 \\]"
    )
    assert [step[1] for step in steps(manuscript)] == ["y <= x", "x <= 1", "epsilon_0 <= 2"]
    assert "two definitions" in manuscript.errors[0].cause


def test_a_byte_order_mark_and_crlf_change_nothing(load):
    assert steps(load("\ufeff% check: β > 0\r\n\\[\r\nβ ≥ −1\r\n\\]\r\n")) == [
        ("paper.tex:3", "beta >= -1", "beta > 0")
    ]


@pytest.mark.parametrize(
    ("bad", "line", "hint"),
    [
        ("% check:\n\\[ f(x+1) \\le 1 \\]", 2, "function f"),
        ("% check:\n\\[ (x \\le 1 \\]", 2, "never closed"),
        ("% check:\n\\[ x + 1 \\]", 2, "no relation"),
        ("% check:\n\\begin{align} x \\le 1", 2, "never closed"),
        ("% check: intger n\n\\[ n \\le 1 \\]", 1, "did you mean 'integer'"),
        ("% check: x >\n\\[ x \\le 1 \\]", 1, "in the comment"),
        ("% check: use eq:none\n\\[ x \\le 1 \\]", 2, "no earlier"),
        ("% check: constant C\n\\[ x \\le C_1 \\]", 2, "constant C_1"),
        ("% check: x > 0\nWe have \\[ x \\le 1 \\]", 1, "not just above"),
        ("\\input{absent}", 1, "cannot find"),
        ("\\input{paper}", 1, "includes itself"),
        ("\\def\\a{\\a}\n% check:\n\\[ \\a \\le 1 \\]", 3, "calls itself"),
        ("\\def\\a#1{\\a{#1#1}}\n% check:\n\\[ \\a x \\le 1 \\]", 3, "calls itself"),
        ("\\def\\a{\\b\\b}\\def\\b{\\a\\a}\n% check:\n\\[ \\a \\le 1 \\]", 3, "calls itself"),
    ],
)
def test_one_fault_is_reported_at_its_line_and_stops_nothing_else(load, bad, line, hint):
    manuscript = load(bad + "\n% check:\n\\[ 0 \\le 1 \\]")
    assert [step[1] for step in steps(manuscript)] == ["0 <= 1"]
    assert [(error.location, hint in error.cause) for error in manuscript.errors] == [(f"paper.tex:{line}", True)]


def test_files_that_multiply_are_refused(load):
    files = {f"f{i}_tex": f"\\input{{f{i + 1}}}" * 2 for i in range(20)} | {"f20_tex": ""}
    with pytest.raises(InputError, match="files are read"):
        load("\\input{f0}", **files)


def test_a_manuscript_without_comments_is_no_success(load):
    assert "nothing to check" in load("\\[ 0 \\le 1 \\]").errors[0].cause


def test_the_survey_offers_a_comment_that_can_be_pasted(load):
    display = "\\[ \\sum_{t=1}^T \\frac{\\log x}{t} \\le \\frac{\\sqrt{x}}{y} \\]"
    load(f"{display}\n\\[ f(x+1) \\le 1 \\]\n% check:\n\\[ 0 \\le 1 \\]")
    readable, unreadable = survey(Path("paper.tex"))
    assert "`function f`" in unreadable.problem and unreadable.location == "paper.tex:2"
    assert steps(load(f"{readable.comment}\n{display}"))[0][2:] == ("T >= 1", "x > 0", "y != 0")


def test_damaged_manuscripts_are_read_or_refused(load):
    cases = Path(__file__).parents[3] / "cases" / "latex-more.toml"
    formulas = [case["latex"] for case in tomllib.loads(cases.read_text(encoding="utf-8"))["formula"]]
    pieces = PIECES.split()
    items = [
        "",
        "vector x",
        "matrix A",
        "function f",
        "set n",
        "let A = $x$",
        "constant C",
        "by it",
        "$x \\in",
        "use a",
    ]
    generator, readable = random.Random(1), 0
    for _ in range(FUZZ_ROUNDS):
        text = generator.choice(formulas)
        for _ in range(generator.randint(1, 4)):
            start = generator.randrange(len(text) + 1)
            text = f"{text[:start]} {generator.choice(pieces)} {text[start + generator.choice([0, 0, 1, 5, 50]) :]}"
        comment = generator.choice(items) + generator.choice(["", "", f"; ${text}$"])
        try:
            manuscript = load(f"% check: {comment}\n\\[ {text} \\]")
        except InputError as error:
            assert error.location
        else:
            assert manuscript.checks or all(error.location for error in manuscript.errors) and manuscript.errors
            readable += bool(steps(manuscript))
    assert readable > FUZZ_ROUNDS // 20


@pytest.mark.parametrize(
    "remark",
    [
        "% check this later",
        "% Check the constant against Lemma 3",
        "% checked: fine",
        "% TODO: check",
        "% chunk: two",
        "% check all the signs",
        "% x &\\le 2 \\\\ % check: x > 0",
    ],
)
def test_a_note_above_a_display_is_no_mark(load, remark):
    manuscript = load(f"{remark}\n\\[ x \\le 1 \\]\n% check:\n\\[ 0 \\le 1 \\]")
    assert not manuscript.errors and manuscript.unmarked == 1


def test_a_mark_that_is_commented_out_with_its_display_is_no_error(load):
    text = "% % check: x > 0\n% \\[ x \\le 1 \\]\nA\nb.\n% Check: is it?\nC\nd.\n% check:\n\\[ 0 \\le 1 \\]"
    assert not load(text).errors


def test_check_all_passes_over_a_display_that_claims_nothing(load):
    manuscript = load("% check-all:\n\\[ \\min_{x \\ge 0} \\left( x + 1 \\right) \\]\\[ 0 \\le 1 \\] $x \\le \\{1\\}$")
    assert not manuscript.errors and manuscript.unmarked == 1


def test_a_display_that_is_not_read_can_be_skipped(load):
    manuscript = load("% check-all:\n\\[ 0 \\le 1 \\]\n% check: skip\n\\begin{empheq}{align} 1 \\le 0 \\end{empheq}")
    assert not manuscript.errors and manuscript.skipped == 1


def test_odd_bytes_matter_only_in_what_is_marked(load):
    Path("part.tex").write_bytes(
        "Hölder\n% check: by Hölder\n\\[ 0 \\le 1 \\]\n% check:\n\\[ 0 \\le µ \\]".encode("latin-1")
    )
    manuscript = load("\\input{part}")
    assert steps(manuscript) == [("part.tex:3", "0 <= 1")]
    assert [(error.location, "not UTF-8" in error.cause) for error in manuscript.errors] == [("part.tex:5", True)]


def test_a_utf_16_file_is_not_taken_for_one_without_marks(load):
    Path("part.tex").write_text("% check:\n\\[ 1 \\le 0 \\]", encoding="utf-16")
    assert "save it as UTF-8" in load("\\input{part}\n% check:\n\\[ 0 \\le 1 \\]").errors[0].cause


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\\input{part}", True),
        ("% Check: x > 0\n\\[ x \\le 1 \\]", True),
        ("% check-all:\nNothing.", True),
        ("% check this later\n\\[ x \\le 1 \\]\\input{absent}", False),
        ("\\iffalse\\input{part}\n% check:\n\\[ x \\le 1 \\]\\fi", False),
    ],
)
def test_marks_are_found_where_check_finds_them(load, text, expected):
    load(text, part_tex="% check:\n\\[ 0 \\le 1 \\]")
    assert has_marks(Path("paper.tex")) is expected


@pytest.mark.parametrize("package", ["natbib.sty", "fancyhdr.sty", "amsart.cls"])
def test_a_copy_of_a_large_package_leaves_the_authors_macros_known(load, package):
    found = shutil.which("kpsewhich") and subprocess.run(["kpsewhich", package], capture_output=True, text=True).stdout
    if not found:
        pytest.skip(f"{package} is not installed")
    shutil.copy(found.strip(), package)
    manuscript = load(
        "\\documentclass{amsart}\\usepackage{natbib,fancyhdr}\\newcommand{\\eps}{\\varepsilon}\\begin{document}"
        "\\maketitle\\fancyhead[L]{A}\\citep[p. 1]{b}\\begin{proof}\n% check:\n\\[ \\eps \\le 1 \\]\\end{proof}"
    )
    assert Path(package) in manuscript.files and not manuscript.errors
    assert [step[1] for step in steps(manuscript)] == ["varepsilon <= 1"]


def test_commands_that_only_typeset_leave_macros_and_displays_alone(load):
    manuscript = load(
        "\\newcommand\\eps{\\ensuremath{\\varepsilon}}\\def\\k{2}\\STATE\\eps \\toprule\\k \\ref{a} [0, 1) "
        "\\def\\k{3} $a \\iff \\begin{matrix} b \\end{matrix}$\n% check:\n\\[ 2[\\eps + 1] \\le \\k \\]"
    )
    assert [step[1] for step in steps(manuscript)] == ["2*(varepsilon + 1) <= 3"] and not manuscript.errors


@pytest.mark.parametrize(
    "text",
    ["\\iffalse a " * 200, "\\expandafter" * 500, "\\def\\a{\\csname\\a\\endcsname}\\a", "\\def\\a{\\b{\\a}}\\a"],
    ids=range(4),
)
def test_control_past_a_limit_is_refused(load, text):
    with pytest.raises(InputError, match="more than 100"):
        load(text)


def test_damaged_preambles_are_read_or_refused(load):
    pieces = PREAMBLE_PIECES.split()
    generator = random.Random(2)
    for _ in range(FUZZ_ROUNDS // 2):
        preamble = " ".join(generator.choices(pieces, k=generator.randint(1, 12)))
        try:
            manuscript = load(f"{preamble}\n% check:\n\\[ 0 \\le 1 \\]")
        except InputError as error:
            assert error.location
        else:
            assert manuscript.checks or manuscript.errors
