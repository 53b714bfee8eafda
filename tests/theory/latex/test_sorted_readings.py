"""Each row is a comment, a display, and the claim that it must be read as."""

import tomllib
from pathlib import Path

import pytest

from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.verify.inputs.manuscript.load import read_manuscript

STEPS = tomllib.loads((Path(__file__).parents[2] / "cases" / "steps.toml").read_text(encoding="utf-8"))["step"]


@pytest.fixture
def read(tmp_path):
    def read(comment, latex, text=""):
        (tmp_path / "a.tex").write_text(f"{text}\n% check: {comment}\n\\[ {latex} \\]")
        manuscript = read_manuscript(tmp_path / "a.tex")
        return manuscript.errors[0].cause if manuscript.errors else manuscript.checks[0].reading

    return read


@pytest.mark.parametrize(
    ("comment", "latex", "means"),
    [
        (
            "",
            r"\bigl\lVert x \bigr\rVert^2_{2} + ||x||_1 + \|x\|_{\ell_\infty}",
            "norm(x)^2 + norm(x, 1) + norm(x, oo)",
        ),
        ("", r"\|\eta g\|", "norm(eta*g)"),
        ("matrix A; vector x", r"x^T A x + \|x\|_{A^{-1}}^2", "dot(x, A*x) + dot(x, inv(A)*x)"),
        ("matrix A", r"\mathrm{tr}(A^\top A) \lambda_{\max}(A)", "trace(transpose(A)*A)*eigmax(A)"),
        ("matrix A", r"\log\det(I + A^{1/2}) + \|A\|_F", "log(det(Id + sqrt(A))) + frobenius(A)"),
        ("vector x, y", r"x \cdot y + \mathbf{1}^\top (x \odot y)", "dot(x, y) + dot(Ones, entrywise(x, y))"),
        ("vector x, y", r"\|x y^\top x\|", "norm(outer(x, y)*x)"),
        ("vector x, y", r"\|x y^\top\|_2", "norm(outer(x, y))"),
        ("matrix(m, n) A", r"\sum_{i,j} A_{ij}^2", "Sum(Sum(A[i, j]^2, (j, 1, n)), (i, 1, m))"),
        ("vector w", r"w_t^T u", "dot(w_t, u)"),
        ("function f", r"\|x^{(t+1)} - \nabla f(x^{(t)}) - x^*\|", "norm(x[t + 1] - grad(f, x[t]) - x_star)"),
        ("sequence vector x^k", r"x_i^{k+1}", "x[k + 1][i]"),
        (
            "function f; vector(d) x",
            r"\nabla_i f(x) + x^\top \nabla^2 f(x) x",
            "grad(f, x)[i] + dot(x, hessian(f, x)*x)",
        ),
        ("function f", r"f^2(x) + f'(x)", "f(x)^2 + grad(f, x)"),
        ("function f; vector theta", r"\sup_\theta f_\theta(x)", "Sup(f(theta, x), vector theta)"),
        ("", r"\sum_{t=1}^T \ell_t(w) - \ell_t(u)", "Sum(ell[t](w) - ell[t](u), (t, 1, T))"),
        ("", r"\sum_{1 \le i < j \le n} a_i a_j", "Sum(Sum(a[i]*a[j], (j, i + 1, n)), (i, 1, n))"),
        (
            "",
            r"\sum_{j=1}^n a_j + \sum_{1 \le i < j \le n} 1",
            "Sum(a[j], (j, 1, n)) + Sum(Sum(1, (j, i + 1, n)), (i, 1, n))",
        ),
        ("", r"\sum_{i=1}^n \sum_{j \ne i} a_j", "Sum(Sum(a[j], (j, 1, n) with j != i), (i, 1, n))"),
        ("", r"\prod_{i=1}^n a_i \prod_{j=1}^n b_j", "Product(a[i], (i, 1, n))*Product(b[j], (j, 1, n))"),
        ("set S", r"\frac{1}{|S|} \sum_{i \in S} a_i", "1/card(S)*Sum(a[i], (i, S))"),
        ("", r"(y_n - y_{n-1}) + \cdots + (y_1 - y_0)", "Sum(y[k] - y[k - 1], (k, 1, n))"),
        ("", r"1^2 + 2^2 + \dots + n^2", "Sum(k^2, (k, 1, n))"),
        ("", r"\min_{r \in \{1, 2\}} r x", "min(1*x, 2*x)"),
        ("vector x", r"\sup_{\|u - x\| \le 1} \|u\|", "Sup(norm(u), vector u with norm(u - x) <= 1)"),
        ("random X", r"\mathbb{E}(X - m)^2 - (\mathbb{E} X)^2", "E[(X - m)^2] - E[X]^2"),
        ("random X, Y", r"\mathbb{P}\Big(X \ge t \,|\, Y\Big)", "P[X >= t | Y]"),
        (
            "filtration F; sequence random g",
            r"\mathbb{E}_t g_t - \mathbb{E}[g_t \mid \mathcal{F}_0]",
            "E[g[t] | F[t]] - E[g[t] | F[0]]",
        ),
        ("random X, Y; independent(X, Y)", r"\mathbb{E}_X[XY]", "E[X*Y | Y]"),
        ("sequence random X", r"\Pr[\exists i \in [n]: X_i > t]", "P[X[i] > t for some i in 1..n]"),
        ("event A, B", r"\Pr(A \cap B^c) + \mathbb{1}_A", "P[A and not B] + indicator(A)"),
        ("vector(n) x", r"x[1] + \sum_{j > 1} x_j", "x[1] + Sum(x[j], (j, 1 + 1, n))"),
        ("", r"\sum_{i=1}^n u_i [v_i]_+ - \max_i u_i", "Sum(u[i]*max(v[i], 0), (i, 1, n)) - Max(u[i], (i, 1, n))"),
        ("", r"a_t + \sum_{s < t} a_s + \min_{k \le T} a_k", "a[t] + Sum(a[s], (s, 1, t - 1)) + Min(a[k], (k, 1, T))"),
        ("vector(d) x", r"\sum_{i < j} x_i x_j", "Sum(Sum(x[i]*x[j], (j, 1, d) with i < j), (i, 1, d))"),
        ("set vector C", r"\|\Pi_C(x)\|", "norm(proj(C, x))"),
    ],
)
def test_a_term_is_read_as_what_it_means(read, comment, latex, means):
    reading = read(comment, latex + r"\le 1")
    assert (reading.claim.text, reading.unknowns) == (f"{means} <= 1", ())


@pytest.mark.parametrize(
    ("comment", "latex", "means"),
    [
        ("", r"\sum_{i=1}^n x_i x_i^\top \succeq 0", "Sum(outer(x[i], x[i]), (i, 1, n)) >= 0"),
        ("", r"(a \pm b)^2 \ge 0", "(a + b)^2 >= 0 and (a - b)^2 >= 0"),
        (
            "",
            r"y = \begin{cases} x & \text{if } x > 0, \\ 0 & \text{otherwise} \end{cases}",
            "(x > 0 implies y == x) and (not x > 0 implies y == 0)",
        ),
        ("random X", r"X \le t \quad \text{with probability at least } 1 - \delta", "P[X <= t] >= 1 - delta"),
        ("set C; function g", r"x = \arg\min_{y \in C} g(y)", "x in C and (g(x) <= g(y) for all y in C)"),
        ("", r"x \ge 1 \iff 2x \ge 2", "x >= 1 iff 2*x >= 2"),
    ],
)
def test_a_statement_is_read_as_what_it_means(read, comment, latex, means):
    assert read(comment, latex).claim.text == means


@pytest.mark.parametrize(
    ("text", "comment", "latex", "declarations"),
    [
        ("", "matrix U; vector x", r"\|U^\top U x\| \le 1", ("matrix(dim, dim2) U", "vector(dim2) x")),
        ("", "matrix U; vector x", r"\|U x - x\| \le 1", ("matrix U", "vector x")),
        (r"Let $x \in \mathbb{R}^d$.", "", r"\|x\|_1 \le d", ("vector(d) x",)),
        ("", "vector g", r"\mathbb{E} \|g\|^2 = \|\mathbb{E} g\|^2", ("random vector g",)),
        ("", "random X", r"\mathbb{E}[XY] = 0", ("random X, Y",)),
        ("", "random g; y == x - g", r"y \le 1", ("random g, y",)),
    ],
)
def test_sorts_are_inferred_and_no_narrower_than_use_shows(read, text, comment, latex, declarations):
    assert read(comment, latex, text).claim.declarations == declarations


@pytest.mark.parametrize(
    "latex",
    [
        r"\sum_{i=1}^n \Pr(\text{arm $i$ wins})",
        r"\sum_{i=1}^n \|\unknown\|",
        r"\sum_{i=1}^n \mathrm{KL}(p_i \| q)",
        r"\sum_{i=1}^n \mathbb{E}_{a \sim p_i}[a]",
        r"\sum_{i=1}^n \frac{d}{dt} y",
    ],
)
def test_an_unknown_term_changes_with_its_bound_variable(read, latex):
    reading = read("", latex + r"\le 1")
    assert f"{reading.unknowns[-1].name}(i)" in reading.claim.text


@pytest.mark.parametrize(
    ("latex", "facts"),
    [
        (r"\|X\|", 1),
        (r"\Pr[\text{it rains}]", 2),
        (r"\mathrm{KL}(p \| q)", 1),
        (r"\lim_{n \to \infty} |a_n|", 1),
        (r"\lim_{n \to \infty} a_n", 0),
        (r"\langle X, Y \rangle", 0),
        (r"|\mathbf{A}|", 0),
        (r"\int_0^1 x\,d\mu(x)", 0),
    ],
)
def test_only_what_is_certain_is_known_of_an_unknown_term(read, latex, facts):
    reading = read("", latex + r"\le 1")
    assert (len(reading.unknowns), len(reading.claim.given)) == (1, facts)


@pytest.mark.parametrize(
    ("comment", "latex", "hint"),
    [
        ("vector x, y", r"x \times y = y \times x", "not read with these vectors"),
        ("vector x", r"x \le 1", "where a number is needed"),
        ("matrix(m, n) A; vector(m) x", r"\|A x\| \le 1", "must agree"),
        ("sequence a", r"\max_{i \in [n]} a_i - a_i \ge 0", "brackets"),
        ("sequence a", r"\sum_{t=1}^n a_t + \sum_{s < t} a_s \ge 0", "brackets"),
        ("sequence a", r"a_1 + a_3 + \dots + a_n \ge 0", "step between the terms"),
        (r"$x = 1 \pm y$", r"x \le 1 + |y|", "two values or an interval"),
    ],
)
def test_what_has_no_one_meaning_is_refused(read, comment, latex, hint):
    assert hint in read(comment, latex)


def test_real_steps_are_read_without_unknowns_into_claims_that_read_back(read):
    for step in (step for step in STEPS if not step.get("outside")):
        reading = read(step["comment"], step["latex"])
        claim = reading.claim
        declared = Declarations(claim.hypotheses, [*claim.integers], [*map(str, claim.constants)], claim.declarations)
        assert not reading.unknowns and read_claim(claim.text, declared).text == claim.text, step["name"]


@pytest.mark.parametrize(
    ("comment", "latex", "cause"),
    [
        ("random vector(2) X; independent(X)", r"\mathbb{E}[X_1 X_2] = 0", "says nothing"),
        ("random X, Y; E[X*Y] == 0 for all Y", r"\mathbb{E}[X^2] = 0", "a bound variable is never random"),
        ("random X; filtration F; E[X | F] == 0", r"\mathbb{E}[X] = 0", "names no time"),
        ("sequence a; let M = Max(a[t], (t, 1, T), b)", r"M \ge b", "does not occur"),
    ],
)
def test_a_comment_that_says_less_than_it_seems_to_is_refused(read, comment, latex, cause):
    assert cause in read(comment, latex)
