"""Exponentials, matrices by their entries, and equations under sums. Each claim has a false twin."""

import pytest
from both_ways import is_provable, is_refutable

from boundcheck.theory.formula.claim_reader import Declarations, read_claim

DECLARED = ["matrix(n, n) A, B", "vector(n) x, y", "sequence a, b", "function f, g", "integer k"]
CASES = "Piecewise((a[k], k < n), (b[k], k == n), (0, otherwise))"


@pytest.mark.parametrize(
    ("given", "statement", "right", "wrong"),
    [
        ([], "expm(A)*expm(2*A) == expm(A + 2*A)", "2*A", "2*B"),
        ([], "transpose(expm(A)) == expm(transpose(A))", "expm(transpose(A))", "expm(A)"),
        ([], "abscissa(A) <= norm(A)", "norm(A)", "trace(A)"),
        ([], "diag(x + 2*y) == diag(x) + 2*diag(y)", "+ 2*diag", "+ diag"),
        ([], "transpose(Matrix(n, n, i -> j -> i*j)) == Matrix(n, n, i -> j -> i*j)", "i*j", "i*j^2"),
        (["x[i] == y[i] for all i in 1..n"], "x == y", "1..n", "2..n"),
        (["k >= n + 1"], f"{CASES} == 0", "n + 1", "n"),
        (["k >= n", "b[k] >= 0"], f"{CASES} >= 0", "k >= n", "k >= 0"),
        (
            ["a[i] == b[i]^2 for all i in 1..n"],
            "Sum(Sum(sin(a[i]*a[j]), (j, 1, n)), (i, 1, n)) == Sum(Sum(sin(b[i]^2*b[j]^2), (j, 1, n)), (i, 1, n))",
            "in 1..n",
            "in 2..n",
        ),
        (
            ["f(s) == 2*g(s) for all s >= 0"],
            "Integral(sin(f(s)), (s, 0, 1)) == Integral(sin(2*g(s)), (s, 0, 1))",
            "0, 1",
            "-1, 1",
        ),
    ],
)
def test_a_claim_is_proved_and_its_twin_is_not(given, statement, right, wrong):
    def claim(change):
        return read_claim(change(statement), Declarations([*map(change, given)], declare=DECLARED))

    assert is_provable(claim(str), 400)
    twin = claim(lambda text: text.replace(right, wrong))
    assert not is_provable(twin, 100)
    assert is_refutable(twin, scale=4)
