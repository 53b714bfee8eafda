import pytest

from boundcheck.theory.formula.statement_latex import claim_latex
from boundcheck.verify import claim

SORTS = (
    "vector x, y; matrix A, B; sequence a; sequence vector w; function f; random X; event D; set S; filtration F;"
    "set vector C"
)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("dot(x, A*y) <= norm(x, 1)^2", r"\langle x, A y \rangle \le \lVert x \rVert_{1}^{2}"),
        ("0 < transpose(A*B) <= inv(A)^2", r"0 \prec (A B)^{\top} \preceq (A^{-1})^{2}"),
        ("outer(x + y, x) == sqrt(A) + Id", r"(x + y) x^{\top} = A^{1/2} + I"),
        ("A*entrywise(x, y) == Ones/dim(x)", r"A (x \odot y) = \frac{\mathbf{1}}{d}"),
        ("w[t][i] == (A*x)[i]*d/dim(x)", r"(w_{t})_{i} = \frac{(A x)_{i} d}{p}"),
        ("E[X | F[t]]^2 <= 1", r"(\mathbb{E}[X \mid \mathcal{F}_{t}])^{2} \le 1\ \text{a.s.}"),
        ("P[not D | X > 0] < 1", r"\mathbb{P}(D^{c} \mid X > 0) < 1"),
        ("Sum(a[i] + 1, (i, S))*2 >= 0", r"\left( \sum_{i \in S} (a_{i} + 1) \right) \cdot 2 \ge 0"),
        ("Sup(f(y), y with norm(y) <= 1) > 0", r"\sup_{y \in \mathbb{R}^{d},\, \lVert y \rVert \le 1} f(y) > 0"),
        ("a[i] > a[j] for all i, j in 1..n", r"a_{i} > a_{j}\ \text{for all}\ i, j \in \{ 1, \dots, n \}"),
        ("c > b for some c for all b > 0", r"(c > b\ \text{for some}\ c \in \mathbb{R})\ \text{for all}\ b > 0"),
        ("not (b > 0 or c > 0) implies x in C", r"\text{not}\ (b > 0\ \text{or}\ c > 0) \implies x \in C"),
        ("Piecewise((1, c > 0)) > 0", r"\begin{cases} 1 & \text{if}\ c > 0 \end{cases} > 0"),
        ("smooth(f, 2*L)", r"f\ \text{is}\ (2 L)\text{-smooth}"),
    ],
)
def test_statements(statement, expected):
    assert claim_latex(claim(statement, declare=SORTS))[0] == expected


def test_declarations_come_before_hypotheses_and_a_chain_runs_one_way():
    stated = claim("f(w[T]) <= E[X]", ["s > 0", "0 < r < 1", "w[t] == x for all t >= 0"], declare=SORTS)
    assert claim_latex(stated)[1] == [
        r"X \in \mathbb{R}\ \text{random}",
        r"f \colon \mathbb{R}^{d} \to \mathbb{R}",
        r"w_{t} \in \mathbb{R}^{d}",
        r"x \in \mathbb{R}^{d}",
        r"T \in \mathbb{Z}",
        "s > 0",
        "0 < r < 1",
        r"w_{t} = x\ \text{for all}\ t \ge 0",
    ]
    assert stated.hypotheses[:2] == ("s > 0", "0 < r < 1")
