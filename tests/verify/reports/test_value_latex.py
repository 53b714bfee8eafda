import pytest

from boundcheck.verify import check, claim
from boundcheck.verify.reports.value_latex import value_latex

CLAIM = claim("f(x) + a[1] + P[B] <= E[X]", declare="vector x; function f; sequence a; random X; event B")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("x", "[1, -1/2]", r"x = (1, -1/2)^{\top}"),
        ("f", "x -> x[1] + norm(x)^2", r"f(x) = x_{1} + \lVert x \rVert^{2}"),
        ("a", "t -> 1/t", r"a_{t} = \frac{1}{t}"),
        ("a", "{..0: 1, 1..: 0}", r"a = \{ {\le}0\colon 1,\ {\ge}1\colon 0 \}"),
        ("X", "(0, 2)[omega]", r"X = (0,\ 2)_{\omega}"),
        ("B", "omega == 1", r"B = \{ \omega = 1 \}"),
        ("omega", "(standard normal)", r"\omega\colon \text{standard}\ \text{normal}"),
        ("X", "50%$}", r"X = \text{50   }"),
    ],
)
def test_values(name, text, expected):
    assert value_latex(name, text, CLAIM) == expected


def test_a_notebook_sets_the_claim_and_its_counterexample():
    shown = check("A*B == B*A", declare="matrix A, B", timeout=60)._repr_latex_()
    assert r"A B = B A, \quad \text{where } A, B \in \mathbb{R}^{d \times d}" in shown
    assert r"A = \begin{pmatrix}" in shown
