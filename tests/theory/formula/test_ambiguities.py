import pytest

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations


def read(statement, *given, declare=()):
    return read_claim(statement, Declarations(given, declare=declare))


@pytest.mark.parametrize(
    ("claim", "remedy"),
    [
        (["Sum(x_i, (i, 1, n))^2 >= n*Sum(x_i^2, (i, 1, n))"], r"x\[i\]"),
        (["Product(1 - η_t, (t, 1, T)) >= 0"], r"eta\[t\]"),
        (["Sum(a_ij, (i, 1, n), (j, 1, n)) >= 0"], "sequence a"),
        (["Sum(w_t1 - w, (t, 1, n)) >= 0"], "sequence w"),
        (["Sum(k*ak, (k, 1, n)) >= 0"], r"a\[k\]"),
        (["Sum(xi, (i, 1, n)) >= 0"], r"x\[i\]"),
        (["Integral(f_t, (t, 0, 1)) >= 0"], r"f\(t\)"),
        (["Derivative(y_x, x) == 0"], "function y"),
        (["y >= 0", "Sum(p_k, (k, 1, n)) == 1"], r"p\[k\]"),
        (["x_t >= 0 for all t in 1..T"], r"x\[t\]"),
        (["gamma(1-gamma) >= 1"], r"gamma\*\(...\).*Gamma"),
        (["γ(1 - x) >= 1", "0 < γ < 1"], "both a variable and a function"),
        (["zeta(2 + zeta) >= 1"], "both a variable and a function"),
        (["E*eta >= 2*eta", "E >= 1"], "real E"),
        (["e*x <= x", "0 < e < 1 <= x"], "real e"),
        (["e*x <= x", "x > 0 and log(e) < 2"], "real e"),
        (["pi*x >= 3*x", "pi > 0"], "real pi"),
        (["min(n, 10,000) <= 100"], "without a comma"),
        (["max(n, 1,500*x) <= 100"], "without a comma"),
        (["min(x, 0,5) <= 0"], "without a comma"),
        (["log(2,500) <= 1"], "without a comma"),
        (["Sum(k, (k, 1,000)) == 0"], "without a comma"),
        (["sin^2(x) <= 1"], r"sin\(x\)\^2"),
        (["sin^2*(x) >= 0"], r"sin\(x\)\^2"),
        (["log^-1(x) <= 1"], "inverse function"),
        (["sin²(x) <= 1"], r"sin\(x\)\^2"),
        (["exp^x > 0"], r"exp\(x\) or"),
        (["x/2n > 0"], r"1/\(2\*n\)"),
        (["e^-2x > 0"], "exponent in brackets"),
        (["x^{2} >= 0"], "round"),
        (["2*[x + 1] >= 0"], "round"),
        (["Derivative(y, x) == 0", "y == x^2"], r"let y\(x\)"),
        (["Sum(a, (k, 1, n)) == n*a", "1/k == a"], r"let a\(k\)"),
        (["Sum(y, (i, 1, n)) == n*y", "y == x_i"], r"let y\(i\)"),
        (["n!=n*(n-1)!"], "may be a factorial"),
        (["x + 5 >= 1\n-x >= 0"], "another relation"),
        (["min(n,0,5) <= 0"], "without a comma"),
        (["np.inf > x"], "write oo"),
        (["log_b(x) > 0"], r"log\(x, b\)"),
        (["nonincreasing(f)"], r"write decreasing"),
        (["sqtr(x) + factoral(n) >= 0"], "did you mean 'sqrt'"),
        (["Sum(a_2k, (k, 1, n)) >= 0"], "sequence a"),
        (["Sum(Q_ia, (i, 1, n)) >= a*Sum(a*Q_ia, (i, 1, n))"], "sequence Q"),
        (["E >= 1 implies E*x >= 2*x"], "real E"),
        (["E*x >= 2*x", "E in 1..5"], "real E"),
        (["E*x >= 2*x", "Sum(k, (k, 1, E)) >= 1"], "real E"),
        (["min(n, 10, 000) <= 100"], "without a comma"),
        (["min(n,10,000) <= 100"], "without a comma"),
        (["max(n, 1,000!) <= 100"], "without a comma"),
        (["np.exp(x) > 0"], "write exp without 'np.'"),
        (["sinc(x) <= 1"], r"sin\(x\)/x"),
        (["log1p(x) <= x"], r"log\(1 \+ x\)"),
        (["erfinv(x) <= x"], "declare 'function erfinv'"),
        (["E(X) <= 1"], r"E\[X\]"),
    ],
)
def test_refusals_give_the_remedy(claim, remedy):
    with pytest.raises(InputError, match=remedy):
        read(*claim)


@pytest.mark.parametrize(
    "name", ["eta", "gamma_t", "gamma1", "zeta_1", "rgamma", "isqrt", "sinhc", "nonconvex", "strongly_concave", "nlog"]
)
def test_no_hint_names_a_different_function(name):
    with pytest.raises(InputError, match=rf"write {name}\*\(...\) for a product"):
        read(f"{name}(1 - x) >= 0")


@pytest.mark.parametrize(
    "claim",
    [
        ["Sum(k*x_0 + lambda_min + a_max, (k,1,100)) >= x_k"],
        ["Sum(xi^i + mu*pi, (i, 1, n)) >= 0"],
        ["Integral(eta*t + beta, (t, 0, 1), (a, 0, 1)) >= 0"],
        ["Gamma(1 - gamma) >= 1", "0 < gamma < 1"],
        ["gamma(x) >= 0", "x >= E"],
        ["min(n, 10, 100) <= max(1,2) + binomial(200,100)"],
        ["sign(x) <= 1"],
        ["n! != n", "n!=1"],
        ["0 <= x +\n 1 -\n y <= 2\n - z"],
        ["Sum(k*a, (k, 1, n)) >= 0", "a == n^2", "k <= a"],
        ["max(1,2,3) >= max(0,100*x)"],
        ["Sum(a_max + x_min, (a, 1, n), (m, 1, x)) >= 0"],
    ],
)
def test_their_lookalikes_are_read(claim):
    assert read(*claim).statement


def test_a_declaration_settles_it():
    assert read("Sum(x_i, (i, 1, n)) == n*x_i", declare=["real x_i"]).variables == ("n", "x_i")
    assert read("E*eta >= 2*eta", "E >= 1", declare=["real E"]).variables == ("E", "eta")
