"""Nothing on the page is dropped or guessed: each row is a comment, a display and what must become of its steps."""

import pytest

from boundcheck.verify.inputs.manuscript.load import read_manuscript
from boundcheck.verify.records.settings import Settings


@pytest.fixture
def outcome(tmp_path):
    """The verdicts, with the reason's word in place of `undecided`, and then each refusal."""

    def outcome(*displays, text=""):
        path = tmp_path / "paper.tex"
        parts = (f"% check: {comment}\n\\begin{{align}} {latex} \\end{{align}}\n" for comment, latex in displays)
        path.write_text(text.replace("DISPLAY", "".join(parts)) if "DISPLAY" in text else f"{text}\n{''.join(parts)}")
        manuscript = read_manuscript(path)
        results = [check.decide(Settings(timeout=60)) for check in manuscript.checks]
        words = [result.reason.word if result.verdict == "undecided" else result.verdict for result in results]
        return " ".join(words + [f"refused: {error.cause}" for error in manuscript.errors])

    return outcome


def assert_outcome(found, expected):
    verdicts, _, hint = expected.partition("refused: ")
    assert found.partition("refused: ")[0] == verdicts and hint in found, found


AM_GM = r"x^2 + 1 &\ge 2x"


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        (r"\quad \text{(by AM-GM)} \quad \ge 3x", "proved refuted"),
        (r"\quad \text{(AM-GM)} \quad \ge x", "proved proved"),
        (r"\quad \text{by \eqref{eq:not-for-x}} + 5", "refuted"),
        (r"\\ \text{(by Jensen)} \quad &\ge 3x", "proved refuted"),
        (r"\\ \text{(by Jensen)} \quad &+ 1", "refuted"),
        (r"\\ \text{(II)} &\ge 3x", "refused: cut off"),
        (r"\\ \text{(by Jensen)} \quad x^3 &\ge 3x", "proved refuted"),
        (r"\quad (\text{by Jensen}) \quad \ge 3x", "proved refused: not read"),
        (r"\quad \text{(by Jensen)} \quad - 5", "refused: cut off"),
        (r"\quad \text{(by Jensen)} \quad x", "refused: not read"),
        (r"\quad \text{(by Jensen)} \quad x^2 \ge 3", "proved refuted"),
        (r"\quad \text{by Jensen, and} \quad x^2 \ge 3", "remark"),
        (r"\quad \text{(by Jensen)} \text{ and } x^2 \ge 3", "proved refuted"),
        (r", \quad \text{so that} \quad x + 1/x \ge 3", "proved refuted"),
        (r", \text{ i.e., } x + 1/x \ge 2", "proved proved"),
        (r"\text{ for } x > 1, \text{ so } x \ge 3", "proved refuted"),
        (r"\text{ for } x > 1, \text{ and } x^3 \ge 5", "refused: second claim"),
        (r"\quad \text{which shows} \quad x^2 \ge 3", "refused: qualify"),
        (r"\quad \text{showing } y^2 \ge 3", "refused: a reason or a claim"),
        (r"\quad \text{by Jensen, so } y^2 \ge 3", "refused: a reason or a claim"),
        (r"\quad \text{since } x^2 \ge 3x", "remark"),
        (r"\quad \text{(since $(x-1)^2 \ge 0$)}", "proved"),
        (r"\quad \text{(using $\log u \le u - 1$)}", "proved"),
        (r"\quad \text{(using $u \ge u + 1$)}", "remark"),
        (r"\quad \text{(by concavity of $\log$)}", "proved"),
        (r"\quad \text{is false}", "refused: qualify"),
        (r"\quad \text{false}", "refused: qualify"),
        (r"\quad \textbf{Wrong}", "refused: qualify"),
        (r"\quad \text{(does not hold)}", "refused: qualify"),
        (r"\quad \text{by Lemma 2 this fails}", "refused: qualify"),
        (r"\quad \text{plus 1}", "refused: qualify"),
        (r"\quad \text{(strictly)}", "refused: qualify"),
        (r"\quad \text{with equality at } x = 2", "refused: qualify"),
        (r"\quad \text{hence x > 3}", "refused: between dollars"),
        (r"\quad \text{(by Jensen)}^2", "refused: not read"),
        (r"\quad (2x)", "refused: not read"),
        (r"\quad (3a)", "proved"),
        (r"\quad (1) \quad \ge 5", "refused: a label or a side"),
        (r"\quad \text{and is bounded by } x", "refused: qualify"),
        (r"\text{, which is smaller than } x", "refused: qualify"),
        (r"\quad \text{(and so is $x$)}", "refused: qualify"),
        (r"\quad \text{dominating } x", "refused: may claim"),
        (r"\quad \text{which follows from Lemma 2}", "proved"),
        (r"\quad \text{by $x^2 \nleq 3$}", "refused: in the remark"),
        (r"\\ y", "refused: without an operator"),
        (r"\displaybreak[0] \\ &\ge x", "proved proved"),
        (r"\phantom{+ 5} \color[rgb]{1,0,0} + \textcolor{red}{1}", "refuted"),
        (r"\tag{by AM-GM}", "proved"),
        (r"\tag{$*$}", "proved"),
        (r"\tag{so $x \ge 3$}", "refused: own line"),
        (r"\tag{$x^2 \ge 3x$}", "remark"),
        (r"\footnote{This is false.}", "refused: qualify"),
        (r"\\ \intertext{and hence $x^2 \ge 3$, so} &\ge x", "proved refused: "),
        (r"\\ \intertext{which simplifies to} &\ge x", "proved proved"),
        (r"\\ \intertext{which, by the lemma, is} &\ge x", "proved proved"),
        (r"\\ \intertext{and, if $x \ge 2$,} &\ge 4", "proved proved"),
        (r"\shortintertext{For $x \ge 2$ we have} x^2 &\ge 4", "proved proved"),
        (r"\\ \intertext{for $x \ge 2$. Next,} x^2 &\ge 4", "proved refused: qualify"),
        (r"\\ \intertext{and for large $x$} &\ge 4", "proved abstraction"),
        (r"\\ &\ge 4 \tag{if $x \ge 2$}", "proved proved"),
        (r", \qquad x \le 0.1", "remark"),
        (r", \qquad x \in [0, 1]", "remark"),
        (r", \qquad x \ge 0", "proved"),
        (r", \qquad y \le 1", "refused: no letter"),
        (r", \qquad 3 \le 2", "proved refuted"),
    ],
)
def test_what_follows_a_true_step(outcome, tail, expected):
    assert_outcome(outcome(("x > 0", f"{AM_GM} {tail}")), expected)


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        (r"\tag{for $x \ge 1$}", "proved"),
        (r"\tag*{($x \ge 1$)}", "proved"),
        (r"\tag{$x \ge 1$}", "proved"),
        (r"\eqno{(x \ge 1)}", "proved"),
        (r"\footnote{Provided that $x \ge 1$.}", "proved"),
        (r"\footnote{Here we assume that $x \ge 1$.}", "abstraction"),
        (r"\quad \text{by Lemma 2} \quad \text{for } x \ge 1", "proved"),
        (r"\quad \text{(by Lemma 2)}, \quad x \ge 1", "proved"),
        (r"\quad \text{(by Lemma 2, for $x \ge 1$)}", "abstraction"),
        (r"\quad \text{(since $x \ge 1$)}", "remark"),
        (r"\quad \text{(since $x$ is a count)}", "abstraction"),
        (r"\quad \text{(integer case)}", "abstraction"),
        (r"\tag{for large $x$}", "abstraction"),
        (r"\tag{unless $0 < x < 1$}", "abstraction"),
        (r"\tag{w.h.p.}", "abstraction"),
        (r"\quad \text{if } A", "abstraction"),
        (r"\quad \text{unless } 0 < x < 1", "refused: qualify"),
        (r"\quad \text{except for } 0 < x < 1", "refused: qualify"),
        (r"\quad \text{for some } x", "refused: qualify"),
        (r"\quad \text{for } x = 1, y", "refused: left over"),
        (r"\tag{Smoothness}", "refuted"),
        (r"\quad \text{(by the definition of $f$)}", "refuted"),
        (r"\quad \text{(using $u^2 \ge 0$)}", "refuted"),
    ],
)
def test_what_follows_a_step_that_needs_a_condition(outcome, tail, expected):
    assert_outcome(outcome(("", rf"x^2 \ge x {tail}")), expected)


@pytest.mark.parametrize(
    ("comment", "latex", "expected"),
    [
        ("", r"x^2 &\ge x \\ &\ge 1 \tag{for $x \ge 1$}", "abstraction proved"),
        ("", r"x^2 \overset{x \ge 1}{\ge} x \ge x - 1", "remark proved"),
        ("x >= 1", r"x^2 \overset{x \ge 1}{\ge} x", "proved"),
        ("", r"x^2 \stackrel{\text{a.s.}}{\ge} x", "abstraction"),
        ("", r"x^2 \overset{\text{not}}{\ge} 0", "refused: qualify"),
        ("", r"x^2 \overset{(a)}{\ge} x \overset{\eqref{b}}{\ge} x - 1", "refuted proved"),
        ("", r"\overset{\sim}{\lambda} \ge \lambda", "refused: only on a relation"),
        ("", r"\underbrace{x^2}_{\ge 0} + 1 \ge 1", "proved"),
        ("", r"\underbrace{x^2}_{\ge 1} + 1 \ge 1", "remark"),
        ("", r"\underbrace{x}_{\ge 0} + 1 \ge 1", "remark"),
        ("", r"\overbrace{x + x}^{3x} \ge 2x", "remark"),
        ("", r"\underbrace{\underbrace{x^2}_{\le 0} + 1}_{\text{bias}} \ge 1", "remark"),
        ("", r"\underbrace{x^2}_\text{bias} + \underbrace{1}_{(b)} \ge 2", "refuted"),
        ("", r"\underbrace{x^2}_{=: a} + 1 = a + 1", "proved"),
        ("", r"\underbrace{x^2}_{a} + 1 = a + 1", "abstraction"),
        ("", r"\MoveEqLeft[3] x \le x + 1", "proved"),
        ("", r"x +^2 1 \ge x", "refused: scripts"),
        ("", r"\text{for } x > 1 \text{ or } x < 0: \quad x^2 > x", "refused: 'or'"),
        ("", r"y, \\ x^2 \ge 0", "refused: "),
        ("x > 0", r"(x+1)^2 \overset{\text{by def.}}{=} x^2 + 1 \ge 2x", "refuted proved"),
        ("x > 0", r"(x+1)^2 \overset{\mathrm{def}}{=} x^2 + 1 \ge 2x", "refuted proved"),
        ("", r"2x \triangleq x + x \ge 2x", "proved proved"),
        ("", r"x := x + 1 \ge x", "refuted proved"),
        ("", r"a(b + c) := a b + c \ge a b + c", "refuted proved"),
        ("", r"y \overset{\text{by def.}}{=} x^2 \ge 0", "abstraction proved"),
        ("", r"y \overset{\text{def}}{=} x^2, \\ y &\ge 0", "proved"),
        ("y = 2*x", r"y \overset{\text{def}}{=} x^2 \ge 0", "abstraction proved"),
        ("", r"y := x, \\ y := x^2 \ge 0", "abstraction proved"),
        ("", r"f(x) := x^2 \ge 0", "proved"),
        ("", r"x' := x + 1, \\ x' &\ge x", "proved"),
        ("a > 0; b > 0; a + b = 1", r"a^2 + b^2 \ge \frac12, \qquad a \le 0.1", "remark"),
        ("a > 0", r"a^2 + c^2 \ge 0, \quad a \le 0.1, c > 0", "remark"),
        ("", r"x^2 \le x, \quad 0 < x, \quad x < 1", "proved"),
        ("", r"y := x^2 \ge 0, \quad y \le 1", "remark"),
        ("", r"\pi \doteq 3 \ge 1", "abstraction proved"),
        ("n >= 1", r"x^2 \le n^2 + x^2, \qquad x \le n", "proved"),
        ("integer n; n >= 1", r"k^2 \le n^2, \quad k = 1, \dots, n", "proved"),
    ],
)
def test_labels_definitions_and_ranges(outcome, comment, latex, expected):
    assert_outcome(outcome((comment, latex)), expected)


@pytest.mark.parametrize(
    ("text", "comment", "latex", "expected"),
    [
        ("", "sequence x; $0 < x^k < 1$", r"x^{k+1} \le x^k", "refused: `sequence x^k`"),
        ("", "sequence x^k; $0 < x^k < 1$", r"x^{k+1} \le x^k", "abstraction"),
        ("", r"sequence x^k; $x^{k+1} \le x^k/2$; $x^k > 0$", r"x^{k+1} < x^k", "proved"),
        ("", "sequence x", r"x_t^2 \ge 0", "proved"),
        ("", "sequence x; $x_t > 0$", r"(x_t)^k > 0", "proved"),
        ("", "", r"\beta_i^0 \ge 1", "refused: index or a power"),
        ("The iterates $x^k$ decrease.", "0 < x < 1", r"x^{k+1} \le x^k", "refused: index or a power"),
        ("", "0 < x < 1; k >= 1", r"x^{k+1} \le x^k", "proved"),
        ("", "", r"u - a u = (I - a) u", "refused: `real I`"),
        ("", "", r"u = I_d u", "refused: `real I_d`"),
        ("", "real I", r"I u = u I", "proved"),
        ("", "", r"I_1 + I_2 = I_2 + I_1", "proved"),
        ("", "", r"(A + B)^2 = A^2 + 2AB + B^2", "refused: undeclared capitals"),
        ("", "", r"(A + B)(A - B) = A^2 - B^2", "refused: `real A, B`"),
        ("", "", r"e^{A + B} = e^A e^B", "refused: capitals"),
        ("", "", r"\Sigma \Lambda = \Lambda \Sigma", "refused: capitals"),
        ("", "real A, B", r"AB = BA", "proved"),
        ("", "D > 0; G > 0", r"2DG \le D^2 + G^2", "proved"),
        (r"Let $A, B \in \mathbb{R}^{n \times n}$.", "A > 0; B > 0", r"AB = BA", "refuted"),
        (r"Let $A, B \in \mathbb{R}^{n \times n}$.", "real A, B", r"AB = BA", "proved"),
        ("Let $a$ and $b$ be two $n$-by-$n$ real matrices.", "", r"ab = ba", "abstraction"),
        ("DISPLAY where $a$ and $b$ are matrices.", "", r"ab = ba", "abstraction"),
        ("Take any square matrix $M$.", "", r"M^2 \ge 0", "abstraction"),
        (r"Let $P, Q \succ 0$.", "P > 0; Q > 0", r"PQ > 0", "abstraction"),
        (r"For \(x, y \in \mathbb{R}^d\),", "", r"(x \cdot y)^2 = (x \cdot x)(y \cdot y)", "refuted"),
        ("For unit vectors $u$, $v$ and $w$,", "", r"(u \cdot v) w = u (v \cdot w)", "abstraction"),
        (r"For $x, y \in \mathbb{R}^d$,", "", r"|x + y| + |x - y| = 2\max(|x|, |y|)", "abstraction"),
        (r"For $x, y \in \mathbb{R}^d$,", "", r"2 x_1 y_1 \le x_1^2 + y_1^2", "proved"),
        (r"For $x, y \in \mathbb{R}^d$,", "", r"\eta (x - y) + \eta y = \eta x", "proved"),
        (r"Once $x, y \in \mathbb{R}^d$. Now $x, y \in \mathbb{R}$.", "", r"xy = yx", "proved"),
        (r"Let $x, y \in \mathbb{R}^d$. \section{Scalars}", "", r"xy = yx", "proved"),
        ("Let $n$ and $m$ be the sizes of the matrix.", "", r"nm = mn", "proved"),
    ],
)
def test_a_letter_is_not_taken_for_a_number_against_the_signs(outcome, text, comment, latex, expected):
    assert_outcome(outcome((comment, latex), text=text), expected)


@pytest.mark.parametrize(
    ("comment", "latex", "expected"),
    [
        (r"$\mathbb{E}[X - \mu] = 0$", r"\mathbb{E}[X - \mu]^2 = 0", "ambiguous"),
        (r"$\mathbb{E}[X]^2 \le 1$", r"\mathbb{E}[X] \le 1", "proved"),
        (r"$\mathbb{E}[X] = 1$", r"\mathbb{E}\left[X\right]^{3} = 1", "ambiguous"),
        (r"$\mathbb{E}[X] = 0$", r"(\mathbb{E}[X])^2 = 0", "proved"),
        (r"$\mathbb{E}[X] = 0$", r"\mathbb{E}[X^2] - \mathbb{E}[X]^2 = \mathbb{E}[X^2]", "ambiguous"),
        (r"$\mathbb{E}[X \mid Y] = 0$", r"\mathbb{E}[X \mid Y]^2 = 0", "ambiguous"),
        (r"$\mathbb{E}[X] = 1$", r"\mathbb{E}[X]^{2k} = 1", "ambiguous"),
        (r"$\mathbb{E}[X^2] = 4$", r"\mathbb{E}[X^2]^{1/2} = 2", "proved"),
        ("", r"\mathbb{E}[X - \mu]^2 \ge 0", "proved"),
        ("by Lemma 3", r"\|x\| \le -1", "impossible"),
        ("by Lemma 3; t > 0", r"\Pr[X > t] \ge 1 + t", "impossible"),
        ("by Lemma 3; constant C", r"\mathbb{E}[X^2] \le -C", "impossible"),
        (r"by Lemma 3; $\|x\| \le 1$", r"\|x\|^2 > 2", "impossible"),
        ("by Lemma 3", r"\mathrm{Var}(X) + \mathrm{KL}(p \| q) < 0", "impossible"),
        ("by Lemma 3", r"f(x) \ge f(x) + 1", "impossible"),
        ("by Lemma 3", r"\mathbb{1}\{X > 0\} = 1/2", "impossible"),
        ("by Lemma 3", r"\mathbb{E}[\mathbb{1}\{X > 0\}] \ge 2", "impossible"),
        ("by Lemma 3", r"\langle x, x \rangle \le -1", "impossible"),
        ("by Lemma 3", r"\|x\| \le 1 \quad \text{(since $\|y\| < 0$)}", "impossible"),
        ("by Lemma 3", r"\|x\| \le -1 \quad \text{with probability } 1/2", "impossible"),
        ("by Lemma 3", r"x^2 \le -1 \quad \text{(since $A \succeq B$)}", "impossible"),
        ("by Lemma 3", r"\|x\| \le 1 \quad \text{with probability } 1/2", "cited"),
        ("by assumption", r"\|x\| \le R", "cited"),
    ],
)
def test_means_and_citations(outcome, comment, latex, expected):
    assert_outcome(outcome((comment, latex)), expected)


MEAN = r"\mathbb{E}[Y] \ge 0"


@pytest.mark.parametrize(
    ("lemma", "step", "expected"),
    [
        (("let Y = $X^2$", MEAN), ("let Y = $-1$; use l", MEAN), "proved refuted"),
        (("let Y = X^2; by it", MEAN), ("let Y = X^3; use l", MEAN), "proved refuted"),
        (("let Y = $X^2$", MEAN), ("use l", MEAN), "proved refuted"),
        (("by it", MEAN), ("use l", r"\mathbb{E}[-X^2] \ge 0"), "cited refuted"),
        (("let Z = $X^3$; let Y = $Z$; by it", MEAN), ("let Z = $X$; let Y = $Z$; use l", MEAN), "cited refuted"),
        (("let Y = $X^3$; by it", MEAN), ("use l", r"\mathbb{E}[X^3] \ge -1"), "cited cited"),
        (("let Y = X^3; by it", MEAN), ("let Y = X^3; use l", MEAN), "cited cited"),
        (("let u = 1; by it", r"f(u) \le 1"), ("let u = 2; use l", r"f(u) \le 1"), "cited refuted"),
        (("sequence a; let k = 1; by it", r"a_k \le 1"), ("let k = 2; use l", r"a_k \le 1"), "cited refuted"),
        (("x >= 1; by it", r"x \le \|y\|"), ("let s = t^2 + 1; use l with x = s", r"s \le \|y\|"), "cited cited"),
        (("x >= 1; by it", r"x \le \|y\|"), ("let x = t^2 + 1; use l", r"x \le \|y\|"), "cited cited"),
        (("by it", r"t \le \|y\| \quad \text{(as $t \le 1$)}"), ("use l", r"t \le \|y\|"), "cited refused: condition"),
        (("by it", r"\|x\| \ge 2"), ("use l; by it", r"\|x\| \le 1"), "cited impossible"),
        (("by it", r"\mathbb{E}[X]^2 \le 1"), ("use l", r"\mathbb{E}[X] \le 1"), "cited refused: power"),
    ],
)
def test_a_lemma_is_about_what_its_letters_stood_for(outcome, lemma, step, expected):
    assert_outcome(outcome((lemma[0], rf"\label{{l}} {lemma[1]}"), step), expected)
