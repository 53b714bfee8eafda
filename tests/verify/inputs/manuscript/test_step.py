"""The verdicts on steps, above all those that must not be given."""

import pickle
from pathlib import Path

import pytest

from boundcheck.verify.inputs.manuscript import step
from boundcheck.verify.inputs.manuscript.load import read_manuscript
from boundcheck.verify.kernel.certificate import describe, replay
from boundcheck.verify.records.settings import Settings

EXAMPLE = Path(__file__).parents[4] / "examples" / "manuscript"


def decided(path):
    manuscript = read_manuscript(path)
    assert manuscript.errors == []
    return [pickle.loads(pickle.dumps(check)).decide(Settings(timeout=30)) for check in manuscript.checks]


@pytest.fixture
def results(tmp_path):
    def results(*displays):
        path = tmp_path / "paper.tex"
        path.write_text("".join(f"% check: {comment}\n\\[ {latex} \\]\n" for comment, latex in displays))
        return decided(path)

    return results


def test_the_planted_step_is_the_only_one_that_breaks():
    found = decided(EXAMPLE / "paper.tex")
    [broken] = [result for result in found if result.verdict not in ("proved", "cited")]
    file, line = broken.location.rsplit(":", 1)
    assert "planted mistake" in Path(file).read_text().splitlines()[int(line) - 1]
    assert broken.verdict == "refuted" and {"v", "xi", "eta"} <= set(broken.witness)
    assert [result.verdict for result in found].count("proved") == 6


@pytest.mark.parametrize(
    ("comment", "latex", "verdict"),
    [
        ("", r"\|x\| \le \|x\| + \|y\|", "proved"),
        ("", r"\Pr[A] \le 1", "proved"),
        (r"let A = $\mathbb{E}[X]$; A <= 1", r"\mathbb{E}[X] \le 2", "proved"),
        ("f(x) >= 1", r"f(x) \ge 0", "proved"),
        ("", r"A := x^2 \ge 0", "proved"),
        ("", r"x \le 0", "refuted"),
        ("by Lemma 2", r"x \le 0", "refuted"),
        ("by Lemma 2", r"x \le x + 1", "proved"),
        ("by the triangle inequality", r"\|x + y\| \le \|x\| + \|y\|", "proved"),
        ("by assumption", r"\|\nabla f(x)\| \le G", "cited"),
        ("", r"\mathbb{E}[X]^2 \le \mathbb{E}[X^2]", "proved"),
        (r"$\|x\| \le t$; $\langle x, x \rangle \ge 1$", r"t \ge 1", "proved"),
        ("sequence a", r"a_1 \le a_2", "refuted"),
        ("random X", r"X \le 1", "refuted"),
        ("$x > 1$ or $x < 0$", r"x^2 > x", "proved"),
        ("", r"x > 1 \implies x^2 > 1", "proved"),
        ("", r"x^2 > 1 \implies x > 1", "refuted"),
        ("", r"\epsilon_{g_i + 1} \le \epsilon_{g_i}", "refuted"),
        (r"$0 \le E(S_1, S_2) \le a$", r"2 E(S_1, S_2) \le a", "refuted"),
        ("by Lemma 2", r"A \preceq B", "cited"),
        ("by Lemma 2; x > 1; x < 0", r"x \le 0", "undecided"),
        ("x >= 0", r"2x = x + O(x)", "proved"),
        ("$x > 1$ and $y > 1$", r"xy > 1", "proved"),
        (r"$x \in \{-1, 1\}$", r"x^2 = 1", "proved"),
        (r"$x \in \{-1, 1\}$", r"x = 1", "refuted"),
        ("real e; $0 < e < 1$", r"e^2 \le e", "proved"),
        ("", r"x^2 \le 1 \quad \text{convexity of } f", "refuted"),
    ],
)
def test_verdicts(results, comment, latex, verdict):
    assert [result.verdict for result in results((comment, latex))] == [verdict]


@pytest.mark.parametrize(
    ("comment", "latex"),
    [
        ("", r"\mathrm{KL}(p \| q) \le 1"),
        ("", r"\|A\| \le 1"),
        ("", r"\|A x\| \le \|x\|"),
        ("", r"\mathbb{E}[XY] = \mathbb{E}[X] + 1"),
        ("", r"\|x\|_1 \le \sqrt{d} \|x\|_2"),
        ("$f(x) \\ge 0$", r"f(y) \ge 0"),
        ("sequence random x", r"\mathbb{E}_t[x_t] = x_t"),
        ("sequence a; n >= 2; a[1] == 0; Sum(a[j], (j, 1, n)) == 1", r"\sum_{j > 1} a_j = 1"),
        ("vector x; x_1 = 0", r"x_1 + \|x\| \le 1"),
        (r"$\eta_t = 1/t$; t >= 1", r"\eta_t \le \eta_1"),
        ("constant C(d)", r"\kappa_d \le C"),
        (r"$x_i \ge 0$", r"x_1 \ge 0"),
        ("", r"x^2 \le 1 \quad \text{at } x = 0"),
        ("", r"x^2 \le 1 \quad \text{on } A"),
        ("", r"x^2 \le 1 \quad \forall x \in \mathcal{X}"),
    ],
)
def test_a_counterexample_to_the_abstraction_refutes_nothing(results, comment, latex):
    [result] = results((comment, latex))
    assert (result.verdict, result.reason.word, result.witness) == ("undecided", "abstraction", None)


def test_a_citation_does_not_cover_a_search_that_was_cut_short(tmp_path):
    (tmp_path / "a.tex").write_text("% check: x >= 1; by it\n\\[ \\log^3 x \\le 10^6 x^{1/100} \\]")
    assert read_manuscript(tmp_path / "a.tex").checks[0].decide(Settings(timeout=1e-6)).cut_short


def test_the_missing_relation_names_the_terms_that_matter(results):
    [result] = results(("", r"\|U\| + \|X + Y\| \le \|U\| + \|X\| + \|Y\|"))
    assert r"a relation between \|X+Y\|, \|X\| and \|Y\| " in result.reason.sentence


def test_a_standing_hypothesis_on_other_letters_does_not_hide_a_wrong_step(tmp_path):
    (tmp_path / "a.tex").write_text("% check-all: $\\|g\\| \\le G$\n\\[ x \\le 0 \\]")
    assert decided(tmp_path / "a.tex")[0].verdict == "refuted"


def test_a_closing_condition_may_cover_the_lines_above(results):
    first, _ = results(("", r"\begin{aligned} x^3 &\ge 0, \\ x^5 &\ge 0 \quad \forall x > 0 \end{aligned}"))
    assert first.verdict == "undecided"


def test_a_hypothesis_may_name_a_letter_by_its_macro(tmp_path):
    (tmp_path / "a.tex").write_text("\\def\\eps{\\varepsilon}\n% check: eps > 0\n\\[ \\eps^3 > 0 \\]")
    assert decided(tmp_path / "a.tex")[0].verdict == "proved"


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("% check: $x > 1$ if $x < 0$\n\\[ x^2 > x \\]", "the word 'if'"),
        ("% check: E*x >= 1\n\\[ E x > 0 \\]", "`real E`"),
        (
            "% check: by it\n\\[ \\label{a} x^2 \\le 1 \\quad \\forall x \\in X \\]\n% check: use a\n\\[ x \\le 1 \\]",
            "was not read",
        ),
    ],
)
def test_a_hypothesis_is_never_half_read(tmp_path, text, hint):
    (tmp_path / "a.tex").write_text(text)
    assert hint in read_manuscript(tmp_path / "a.tex").errors[0].cause


def test_a_finite_point_does_not_refute_an_order(results):
    point, path = results(("n >= 1", r"1 + \log n = O(\log n)"), ("n >= 1", r"n^2 = O(\log n)"))
    assert (point.verdict, point.reason.word) == ("undecided", "range")
    assert path.verdict == "refuted" and path.path


def test_a_cube_root_of_a_negative_number_refutes_nothing(results):
    [result] = results(("", r"\sqrt[3]{x} \le 1 + x^2"))
    assert (result.verdict, result.reason.word) == ("undecided", "undefined")


def test_a_lemma_is_used_only_where_its_hypotheses_hold(results):
    lemma = ("x >= 1; by a reference", r"\label{lem} x \le \|Y\|")
    _, inside, outside = results(
        lemma, ("t >= 2; use lem with x = t/2", r"t \le 2\|Y\|"), ("t >= 0; use lem with x = t/2", r"t \le 2\|Y\|")
    )
    assert (inside.verdict, inside.rests_on) == ("cited", ("lem.1",)) and "a reference" in inside.trusted
    assert (outside.verdict, outside.reason.word) == ("undecided", "lemma")


def test_a_lemma_on_integers_needs_an_integer(results):
    lemma = ("integer n; by a reference", r"\label{lem} n \le \|Y\|")
    found = results(lemma, ("integer k; use lem with n = 2*k", r"2k \le \|Y\|"), ("use lem with n = t", r"t \le \|Y\|"))
    assert [result.verdict for result in found] == ["cited", "cited", "undecided"]


def test_a_proved_lemma_is_recorded_and_a_false_one_proves_nothing(results):
    found = results(
        ("", r"\label{true} x \le x + 1"),
        ("expect fails", r"\label{false} x \le 0"),
        ("use true with x = t", r"t \le t + 2"),
        ("use false with x = t", r"t \le 1"),
    )
    assert [(result.verdict, result.rests_on) for result in found[2:]] == [("proved", ("true.1",)), ("refuted", ())]
    assert found[1].expect == "fails"


def test_the_certificate_covers_the_printed_step_and_not_its_lemmas_as_hypotheses(tmp_path):
    (tmp_path / "a.tex").write_text(r"""
        % check: constant C; x > 0
        \[ \label{a} \log x \le C x \]
        % check: constant D; t > 1; use a with x = t - 1
        \[ \label{b} \log(t - 1) \le D t + \|W\| \]
        % check: constant M; s > 2; use b with t = s
        \[ \log(s - 1) \le M s^2 + \|W\| \]""")
    last = read_manuscript(tmp_path / "a.tex").checks[-1].decide(Settings(timeout=60, certificates=tmp_path))
    assert (last.verdict, last.rests_on, last.given) == ("proved", ("b.1",), ("s > 2", "unknown1 >= 0"))
    covered = describe(replay(last.certificate).goal)
    assert (covered["statement"], tuple(covered["given"])) == ([last.statement], last.given)
    assert [step["rule"] for step in last.certificate["steps"]].count("use") == 2


def test_a_value_that_is_undefined_does_not_narrow_the_step(results):
    found = results(("", r"\label{l} x \le x + 1"), ("use l with x = sqrt(t)", r"t \ge 0"))
    assert found[1].verdict == "refuted" and "sqrt(t) is defined" in found[1].notes[-1]


def test_a_variable_inside_an_unknown_term_is_not_replaced(tmp_path):
    text = "% check: by it\n\\[ \\label{a} H(x \\mid y) \\le x \\]\n% check: use a with x = 0\n\\[ f(x) \\le 0 \\]"
    (tmp_path / "a.tex").write_text(text)
    assert "cannot be replaced" in read_manuscript(tmp_path / "a.tex").errors[0].cause


def test_steps_that_share_a_constant_need_one_value(results):
    together = results(("constant C; x > 0", r"2x \le Cx \le 8x"))
    assert [result.verdict for result in together] == ["proved", "proved"]
    assert together[0].constants == together[1].constants
    apart = results(("constant C; x > 0", r"2x \le Cx \le x"))
    assert [(result.verdict, result.reason.word) for result in apart] == [("undecided", "constant")] * 2


def test_the_certificate_of_a_shared_constant_has_the_value_that_is_shown(tmp_path):
    (tmp_path / "a.tex").write_text("% check: constant C; x > 0\n\\[ 2x \\le Cx, \\quad 7x \\le Cx \\]")
    for check in read_manuscript(tmp_path / "a.tex").checks:
        result = check.decide(Settings(timeout=30, certificates=tmp_path))
        theorem = replay(result.certificate | {"format": 2})
        assert theorem.goal.claim.statement == check.reading.claim.statement
        assert str(theorem.step.parameters["constants"]["C"]) == result.constants["C"]
        assert float(result.constants["C"]) >= 7


@pytest.mark.parametrize(
    ("remark", "verdict"),
    [
        ("Young's inequality and rearranging", "refuted"),
        ('H\\"older', "refuted"),
        ("in the bulk", "undecided"),
        ("roughly", "undecided"),
    ],
)
def test_only_a_remark_in_harmless_words_leaves_a_counterexample_standing(results, remark, verdict):
    [result] = results(("x > 0", rf"x^2 + 1 \ge 3x \quad \text{{({remark})}}"))
    assert result.verdict == verdict


def test_an_order_is_not_refuted_for_being_negative(results):
    negative, large = results(("-1 < x < 1", r"\sin x = O(x)"), ("x > 0", r"x = O(\log x)"))
    assert (negative.verdict, negative.reason.word, large.verdict) == ("undecided", "range", "refuted")


def test_a_lemma_and_an_update_rule_are_used_at_the_instance_that_is_needed(results):
    smooth = r"\label{s} f(y) \le f(x) + \langle \nabla f(x), y - x \rangle + \frac L2 \|y - x\|^2 \quad \forall x, y"
    update = r"\label{u} w_{t+1} = w_t - \eta \nabla f(w_t)"
    descent = r"f(w_{k+1}) \le f(w_k) - \frac\eta2 \|\nabla f(w_k)\|^2"
    *_, last = results(
        ("by smoothness", smooth), ("by definition", update), ("use s; use u; L > 0; 0 < eta <= 1/L", descent)
    )
    assert (last.verdict, last.rests_on) == ("cited", ("s.1", "u.1"))


def test_a_cited_bound_is_not_taken_for_every_value_of_its_letters(results):
    _, other = results(("by assumption", r"\label{g} \|g\| \le G"), ("use g", r"\|h\| \le G"))
    assert other.verdict in ("refuted", "undecided")


def test_a_definition_is_used_without_a_comment(tmp_path):
    (tmp_path / "a.tex").write_text("\\[ \\label{d} g(x) := x^2 + 1 \\]\n% check: use d\n\\[ g(2y) \\ge 1 \\]")
    assert [result.verdict for result in decided(tmp_path / "a.tex")] == ["cited"]


def test_a_display_that_starts_with_a_relation_continues_the_one_before(tmp_path):
    (tmp_path / "a.tex").write_text("\\[ y = x^2 + 1 \\] and so\n% check:\n\\[ \\ge 2x \\]")
    assert [(r.statement, r.verdict) for r in decided(tmp_path / "a.tex")] == [("x^2 + 1 >= 2*x", "proved")]


def test_steps_that_share_a_constant_are_searched_a_few_times_each(tmp_path, monkeypatch):
    displays = "".join(f"\\[ {k} x \\le C (1 + x^2) \\]\n" for k in range(1, 21))
    (tmp_path / "a.tex").write_text(f"% check-all: constant C\n{displays}")
    calls, settle = [], step.settle
    monkeypatch.setattr(step, "settle", lambda claim, settings: calls.append(claim) or settle(claim, settings))
    found = decided(tmp_path / "a.tex")
    assert {(result.verdict, result.constants["C"]) for result in found} == {("proved", found[0].constants["C"])}
    assert len(calls) <= 6 * len(found)
