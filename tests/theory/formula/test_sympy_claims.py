import pytest
import sympy
from sympy import Eq, Function, Ge, Idx, IndexedBase, Integral, MatrixSymbol, Rational, Sum, Symbol, Trace

from boundcheck.verify import InputError, claim

m, n, k = sympy.symbols("m n k", integer=True)
s, t = sympy.symbols("s t")
A, B, M = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("M", m, n)
x, y, r = MatrixSymbol("x", n, 1), MatrixSymbol("y", n, 1), MatrixSymbol("r", 1, n)
a, f, i = IndexedBase("a"), Function("f"), Idx("i", (1, n))
SORTS = "matrix(n, n) A, B; matrix(m, n) M; vector(n) x, y, r; sequence a; function f; integer k"


@pytest.mark.parametrize(
    ("statement", "text"),
    [
        (Eq(A * B, B * A), "A*B == B*A"),
        (Ge(M.T * M, 0, evaluate=False), "transpose(M)*M >= 0"),
        (Ge(x.T * A * y, x.T * x, evaluate=False), "dot(x, A*y) >= dot(x, x)"),
        (Eq(x * y.T * x, -2 * A.inv() * x), "dot(y, x)*x == -2*inv(A)*x"),
        (Eq(A * x * r, t * sympy.Identity(n)), "A*outer(x, r) == t*Id(n)"),
        (Eq(r * A, x.T), "transpose(A)*r == x"),
        (Trace(A * B) >= sympy.det(A) + Trace(x.T * y), "trace(A*B) >= det(A) + dot(x, y)"),
        (Eq(A**k, A ** Rational(-1, 2)), "A^k == inv(sqrt(A))"),
        (Eq(sympy.sqrt(x.T * x), (r * x) ** -1), "sqrt(dot(x, x)) == dot(r, x)^(-1)"),
        (Eq(sympy.HadamardProduct(x, y), sympy.OneMatrix(n, 1)), "entrywise(x, y) == Ones(n)"),
        (A[0, 1] >= x[k, 0] * r[0, n - 1], "A[1, 2] >= r[n]*x[k + 1]"),
        ((x.T * y)[0] >= 0, "Sum(x[i_1]*y[i_1], (i_1, 1, n)) >= 0"),
        (Sum(k * x[k, 0], (k, 0, n - 2)) >= 0, "Sum((k - 1)*x[k], (k, 1, n - 1)) >= 0"),
        (Sum(a[i], i) >= a[0], "Sum(a[i], (i, 1, n)) >= a[0]"),
        (Eq(Integral(f(t).diff(t), (t, 0, s)), f(s)), "Integral(Derivative(f(t), t), (t, 0, s)) == f(s)"),
        (f(t).diff(t, 2).subs(t, 0) >= 0, "DerivativeAt(Derivative(f(t), t), t, 0) >= 0"),
        (Ge(f(x + y), 0, evaluate=False), "f(x + y) >= 0"),
        (sympy.Implies(t > 0, (s > 0) | ~((s > 1) & (t > 1))), "t > 0 implies s > 0 or not (s > 1 and t > 1)"),
        (sympy.Piecewise((t, t > 0), (0, True)) >= sympy.sign(t), "Piecewise((t, t > 0), (0, otherwise)) >= sign(t)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sympy_states_what_text_does(statement, text):
    assert claim(statement).statement == claim(text, declare=SORTS).statement


def test_assumptions_become_hypotheses():
    p, g = IndexedBase("p", positive=True), Function("g", nonnegative=True, integer=True)
    stated = claim(Ge(p[i, 1], g(x) + Symbol("ν", integer=True, negative=True), evaluate=False))
    assert stated.hypotheses == (
        "g(z) >= 0 for all vector(n) z",
        "1 <= i <= n",
        "nu < 0",
        "p[i1, i2] > 0 for all integer i1 for all integer i2",
    )
    assert stated.integers == {"i", "nu"} and "function integer g" in stated.declarations


def test_text_and_declarations_mix_with_sympy():
    assert claim(Trace(A * B) >= 0, ["A >= 0", "B >= 0"]) == claim(
        "trace(A*B) >= 0", ["A >= 0", "B >= 0"], declare=SORTS
    )
    assert claim("E[X] >= 0", Symbol("X") > 1, declare="random X") == claim("E[X] >= 0", "X > 1", declare="random X")
    assert claim(Trace(A) >= 0, declare="random matrix(n, n) A").declarations == ("random matrix(n, n) A",)
    gamma = Symbol("gamma")
    assert claim(sympy.gamma(1 - gamma) >= 1) == claim("Gamma(1 - gamma) >= 1")


@pytest.mark.parametrize(
    ("arguments", "declare", "words"),
    [
        ([Symbol("q", even=True) > t], (), "assumptions on q"),
        ([Symbol("q", complex=True) > t], (), "assumptions on q"),
        ([Eq(Symbol("q", zero=False), t)], (), "assumptions on q"),
        ([Eq(s * t, t + s)], "matrix s, t", "use a MatrixSymbol"),
        ([Trace(A) >= n], "random matrix A", r"matrix\(n, n\) A"),
        ([Trace(MatrixSymbol("C", n + 1, n + 1)) >= 0], (), "one symbol or number"),
        ([A[-1, 0] >= 0], (), "count it from 0"),
        ([Trace(A) >= Symbol("A")], (), "share the name A"),
        ([Function("log")(t) >= sympy.log(t)], (), "both SymPy's"),
        ([sympy.airyai(t) >= 0], (), "no meaning"),
        ([Sum(Symbol("x_k"), (k, 1, n)) >= 0], (), r"x\[k\]"),
        (["gamma(1 - t) >= 1", Symbol("gamma") > t], (), "both a variable and a function"),
        ([t >= 2, "E >= 1"], (), "real E"),
        ([t >= 2, "t <= min(s, 10,000)"], (), "without a comma"),
    ],
)
def test_refusals(arguments, declare, words):
    with pytest.raises(InputError, match=words):
        claim(*arguments, declare=declare)
