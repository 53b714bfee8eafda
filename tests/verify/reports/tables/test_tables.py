import random
import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from sorted_formulas import DECLARE, formula

from boundcheck.numerics.certified.interval import Interval
from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.sorted_reader import read_sorted
from boundcheck.theory.terms.claim import SortedClaim
from boundcheck.verify import Section, Table, about, lower, read_term, upper, write_tables
from boundcheck.verify.checks.settle import heading_of
from boundcheck.verify.inputs.claims_file import read_claims
from boundcheck.verify.records.highlights import MainTheorem, Overview
from boundcheck.verify.records.report import Report
from boundcheck.verify.records.result import Result
from boundcheck.verify.reports.tables.booktabs import fragment
from boundcheck.verify.reports.tables.cells import Content
from boundcheck.verify.reports.tables.inline_math import with_math
from boundcheck.verify.reports.tables.paper_tables import errata_table, summary_table
from boundcheck.verify.reports.tables.table_record import Math
from boundcheck.verify.reports.tables.verdicts import statement_cell, verdict_table

CASES = Path(__file__).parents[3] / "cases"
TABLES = r"""
[[table]]
name = "rates"
grid = { n = [3, 1000], d = [10] }
symbols = { d = 'd_{\mathrm{VC}}', n = "sample size" }
rows = [
  { label = 'a_b%&#\', formula = "sqrt(d/n)", cite = "key" },
  { label = "Below", formula = "log(n - 3)", round = "down" },
]
"""


@pytest.mark.parametrize(
    ("value", "below", "nearest", "above"),
    [
        (Fraction(2, 3), "0.666", "0.667", "0.667"),
        (Fraction(-2, 3), "-0.667", "-0.667", "-0.666"),
        (Interval.of(Fraction(1, 3)), "0.333", "0.333", "0.334"),
        (0.1, "0.100", "0.100", "0.101"),  # The float is a little above one tenth.
        (Fraction(9999, 10**11), r"9.99 \times 10^{-8}", r"1.00 \times 10^{-7}", r"1.00 \times 10^{-7}"),
        (64, "64", "64", "64"),
        (0, "0", "0", "0"),
        (float("inf"), r"\infty", r"\infty", r"\infty"),
    ],
)
def test_rounding_is_in_the_safe_direction(value, below, nearest, above):
    assert [cell(value).latex for cell in (lower, about, upper)] == [below, nearest, above]


def test_a_tables_file(boundcheck):
    Path("tables.toml").write_text(TABLES)
    assert boundcheck("table", "tables.toml", "--out", "out", "--bare").status == 0
    assert Path("out/rates.tex").read_text().splitlines() == [
        r"\begin{tabular}{@{}llrr@{}}",
        r"\toprule",
        r" & Bound & $n = 3$ & $n = 1000$ \\",
        r"\midrule",
        r"a\_b\%\&\#\textbackslash{}~\cite{key} & $\sqrt{\frac{d_{\mathrm{VC}}}{n}}$ & $1.83$ & $0.100$ \\",
        r"Below & $\log(n - 3)$ & {\textendash} & $6.90$ \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sqrt(d/n)", "sqrt(d/m)", "variable m, which is not in the grid"),
        ("sqrt(d/n)", "sqrt(d/n", "never closed"),
        ("grid", "gird", "did you mean 'grid'"),
        ("[3, 1000]", "[]", "must list finite numbers"),
        ("[3, 1000]", "[inf]", "must list finite numbers"),
        ("[3, 1000]", str([*range(1001)]), "more than 1,000 points"),
        ('"key"', r"'}\input{x'", "may hold only"),
        (r"\mathrm", r"\input", "must be plain LaTeX"),
        ("{VC}}", "{VC}}}", "must be plain LaTeX"),
    ],
)
def test_a_bad_tables_file(boundcheck, old, new, message):
    Path("tables.toml").write_text(TABLES.replace(old, new))
    done = boundcheck("table", "tables.toml", "--out", "out")
    assert done.status == 2 and "tables.toml:2" in done.err and message in done.err
    assert not Path("out").exists()


def test_a_table_never_replaces_a_file_that_it_did_not_write(boundcheck):
    Path("tables.toml").write_text(TABLES)
    Path("tables.tex").write_text("An author's own work.")
    done = boundcheck("table", "tables.toml", "--out", ".")
    assert (done.status, Path("tables.tex").read_text()) == (2, "An author's own work.")
    assert [boundcheck("table", "tables.toml", "--out", "out", *bare).status for bare in ([], ["--bare"], [])] == [
        0
    ] * 3


FAULT = Result("p.eq-1", "refuted", "x^2 > 0", expect="fails", witness={"x": "0"}, notes=("both sides are 0",))
REPAIRED = Report([FAULT, replace(FAULT, name="p.eq-2"), Result("p.eq-1.corrected", "proved", "x^2 >= 0")])


def test_errata_stand_once_under_their_kind_and_beside_their_repairs():
    overview = Overview("A paper", [], {}, slips={"eq-1": "gamma forgets 0"}, repeats={"eq-2": "eq-1"})
    heading, tested, fault, repair = fragment(errata_table({"p": overview}, REPAIRED), bare=True).splitlines()[4:-2]
    assert "p: slips" in heading and tested.startswith(r"eq-1, eq-2 & Tested & $x^{2} > 0$ & refuted")
    assert r"& Fault & $\gamma$ forgets 0. At $x = 0$." in fault and r"& Holds & $x^{2} \ge 0$ & proved" in repair


def test_the_summary_sets_a_theorem_beside_its_repair():
    overview = Overview("A paper", [MainTheorem("eq-1", "squares", "allow 0", "x^2 > 0")], {"eq-1": "it forgets 0"})
    report = Report([FAULT, replace(REPAIRED.results[-1], cites=("p.jensen",))])
    text = fragment(summary_table({"p": overview}, report), bare=True)
    assert "Printed & $x^2 > 0$ & refuted" in text
    assert r"Repaired & $x^{2} \ge 0$. Repair: allow 0 & proved, citing 1 lemma" in text


def test_a_section_keeps_its_symbols_to_itself():
    rows = [Section(["one"], {"mass": "M"}), [read_term("mass")], Section(["two"]), [read_term("mass")]]
    assert re.findall(r"\$(.*)\$", fragment(Table("t", "", ["a"], rows), bare=True)) == ["M", r"\mathrm{mass}"]


def test_a_line_breaks_outside_brackets_sooner_than_within_them():
    text = Content(Math(r"P(aaaaaa + bbbbbb \le 2 (cccccc + dddddd) + e) \ge 1"), {}).latex(18)
    assert re.findall(r"penalty(\d+)", text.replace("penalty900", "")) == ["600", "600", "1000", "600", "2200"]


@pytest.mark.parametrize(
    ("sentence", "latex"),
    [
        (
            "A model of (30)-(32), by Lemma B.2, is a one-to-one map.",
            r"A model of (30){\textendash}(32), by Lemma B.2, is a one-to-one map.",
        ),
        ("For n >= 1, it is 2 alpha^(k + 1).", r"For $n \ge 1$, it is $2 \alpha^{k + 1}$."),
        ("It has error <= C*sqrt(h/n).", r"It has $\mathrm{error} \le C \sqrt{\frac{h}{n}}$."),
        ("where f[k] is bounded", "where $f_{k}$ is bounded"),
        ("at most n^-(a + b)", "at most $n^{- ( a + b )}$"),
        ("the s-derivative on [0, 1] in L1", "the $s$-derivative on $[ 0 , 1 ]$ in $L^1$"),
        (r"x = \input{a} $ % y", r"$x =$ \textbackslash{}input\{a\} \$ \% $y$"),
    ],
)
def test_formulas_in_a_sentence_are_set_as_mathematics(sentence, latex):
    assert fragment(Table("t", "", [with_math(sentence)], []), bare=True).splitlines()[2] == rf"{latex} \\"


def test_any_sentence_compiles(tmp_path, latex_faults):
    rng = random.Random(0)
    parts = [*"x^_'()[]|*/-=<  \\{}$%&#~", "sqrt", "alpha", "L1", "x_1", "2", "...", " the ", "exp", "_E"]
    rows = [[with_math("".join(rng.choices(parts[:14] if i % 2 else parts, k=9)))] for i in range(600)]
    assert latex_faults(write_tables([Table("t", "", ["sentence"], rows)], tmp_path)[-1]) == []


def test_a_name_breaks_only_at_its_hyphens_and_dots():
    rows = [["rademacher.prop-5.1-unconditional.corrected", "word " * 150, "word " * 150]] * 9
    assert "penalty900" not in fragment(Table("t", "", ["a", "b", "c"], rows))


def test_hard_tables_compile_with_no_overfull_line(tmp_path, latex_faults):
    results = [check.heading() for name in ("claims", "traps") for check in read_claims(CASES / f"{name}.toml").checks]
    letters = [*range(0x250), *range(0x370, 0x440), *range(0x2000, 0x2300)]
    rows = [["[x]", "".join(map(chr, letters[i : i + 60]))] for i in range(0, len(letters), 60)]
    rows += [Section(["*" + "W" * 300]), ["m" * 5000, read_term("1/(" + "+".join(["x^2"] * 3000) + ")")]]
    wide = Table("wide", "a_b % & # \\", ["n"] * 30, [[upper(Fraction(1, 3**40))] * 30] * 3, "W" * 300)
    tables = [verdict_table(Report(results)), Table("text", "", ["*", "[a]"], rows), wide]
    tables += [replace(wide, name="long", rows=[*wide.rows] * 20), errata_table({}, Report([]))]
    caption = ("The bound ", read_term("sqrt(" + "+".join(f"x^{k}" for k in range(2, 30)) + ")"), " [1]")
    tables += [Table(f"caption-{count}", caption, ["n"], [[1]] * count) for count in (1, 60)]
    assert latex_faults(write_tables(tables, tmp_path)[-1]) == []


def test_sorted_claims_are_set_as_mathematics_with_no_overfull_line(tmp_path, latex_faults):
    results = [check.heading() for check in read_claims(CASES / "structured.toml").checks]
    rng, declared = random.Random(0), Declarations(declare=[DECLARE])
    for _ in range(120):
        with suppress(InputError):
            results.append(heading_of(read_sorted([formula(rng)], declared)))
    wide = str([[1] * 12] * 2)
    witness = {"u": "[1, -1/2]", "v": wide, "A": "[[1, 0], [0, 2]]", "f": "x -> abs(x)", "X": "0 or 1 & so on"}
    results.append(replace(results[0], verdict="refuted", witness=witness))
    assert all(isinstance(statement_cell(result), SortedClaim) for result in results if result.declare)
    paths = write_tables([verdict_table(Report(results))], tmp_path)
    text = paths[0].read_text()
    assert r"\begin{pmatrix} 1 & 0 \\ 0 & 2 \end{pmatrix}" in text
    assert "too long" not in text and latex_faults(paths[-1]) == []


def test_a_sympy_statement_about_matrices_keeps_its_sorts():
    a, b = sympy.MatrixSymbol("A", 2, 2), sympy.MatrixSymbol("B", 2, 2)
    text = fragment(Table("t", "", ["claim"], [[sympy.Le(a, b, evaluate=False)]]), bare=True)
    assert r"\preceq B$, where $A, B \in \mathbb{R}^{2 \times 2}$" in text
