import pytest

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.slips import slips


def read(declare, statement, *given):
    return read_claim(statement, Declarations(given, declare=[declare]))


@pytest.mark.parametrize(
    ("claim", "remedy"),
    [
        (["", "E[X^2] <= E[X]^2"], "declare 'random X'"),
        (["vector g", "E[norm(g)^2] <= norm(E[g])^2"], "declare 'random vector g'"),
        (["random X", "E[X*Y] == E[X]*E[Y]"], "declare 'random Y'"),
        (["random X", "E[X | y] == E[X]"], "declare 'random y'"),
        (["random X", "E[X*s] == s*E[X]", "subgaussian(s, 1)"], "declare 'random s'"),
        (["sequence X", "Var[X[1]] == 0"], "declare 'sequence random X'"),
        (["random X; filtration F", "E[X | F_t] == E[X]"], r"write F\[t\]"),
        (["sequence random X; filtration F", "E[X[2] | F[1]] == X[2]", "known(X, F)"], r"known\(X\[t\], F\[t\]\)"),
        (["random X_i", "Var[Sum(X_i, (i, 1, n))] == n^2*Var[X_i]"], r"write X\[i\]"),
        (["matrix A", "A*I == A"], "write Id"),
        (["matrix A", "A^T*A == A*A^T", "Sum(t, (t, 1, T)) > 0"], r"transpose\(A\)"),
        (["sequence a", "Max(a[t], t) >= t"], "Sup or Inf"),
        (["sequence a", "a[1] <= a[2]", "a[i] <= a[j] for all i < j"], "for all i, j with i < j"),
        (["sequence a", "a[1] >= 0", "a[t] >= 0 for all T >= t"], "only T is quantified"),
        (["sequence a", "a[1] >= 0", "a[s] >= 0 for all t in 1..T for all s in 1..t"], "exchange the two"),
        (["sequence w; sequence random g", "Var[g[1]] == 0", "w[t + 1] == w[t] - g[t] for all t"], "sequence random w"),
        (["random X", "E[X*Y] == Y*E[X]", "Y == X^2"], "declare 'random Y'"),
        (["random X, Y", "E[X*Y] == E[X]*E[Y] for all Y"], "drop the quantifier"),
        (["random X", "Var[y] <= Var[X] for all random y"], "drop the quantifier"),
        (["", "E[x^2] == E[x]^2 for all x"], "drop the quantifier"),
        (["random X, Y", "Inf(E[(X - Y)^2], Y) >= Var[X]"], "never random"),
        (["random vector X", "Cov[X[1], X[2]] == 0", "independent(X)"], "says nothing"),
        (["sequence random X", "Cov[X[1], X[2]] == 0", "independent(X[i]) for all i"], "says nothing"),
        (["random X; filtration F", "E[X | F] == X"], r"write F\[t\]"),
        (["sequence a", "Max(a[t], (t, 1, T), b) >= b"], r"write max\("),
    ],
)
def test_what_was_likely_forgotten_is_refused_at_its_place(claim, remedy):
    with pytest.raises(InputError, match=remedy) as caught:
        read(*claim)
    assert caught.value.column is not None


@pytest.mark.parametrize(
    "claim",
    [
        ["random X", "E[c + X] == E[c] + E[X]"],
        ["random X", "E[E[X]] == E[X]"],
        ["real C", "E[C] == C"],
        ["random X, Y", "E[X] == m", "m == E[X | Y]", "abs(Y) == r"],
        ["random X", "E[(X - c)^2] >= Var[X] for all c"],
        ["random X, Y", "E[X*Y] == Y*E[X] for all real Y"],
        ["random t; function f", "E[f(t)] <= 1", "f(t) <= 1 for all t"],
        ["real x", "norm(x) >= x"],
        ["matrix A", "Sum(A^t, (t, 0, T - 1))*(Id - A) == Id - A^T"],
        ["matrix A; integer T", "A^T*A == A*A^T"],
        ["sequence a", "a[1] <= a[T]", "a[t] <= a[T] for all t <= T"],
        ["sequence a", "max(a[t], t) >= t"],
        ["sequence eta", "eta[t] <= eta_0 + eta_max"],
    ],
)
def test_their_lookalikes_are_read(claim):
    assert read(*claim).statement


@pytest.mark.parametrize(
    ("claim", "note"),
    [
        (["vector x", "norm(x, 1) <= sqrt(d)*norm(x)"], "for the dimension write dim(x)"),
        (["matrix A", "trace(A) <= d*norm(A)"], "for the dimension write dim(A)"),
        (["vector(d) x", "norm(x, 1) <= sqrt(d)*norm(x)"], ""),
        (["vector x", "norm(x, 1) <= sqrt(d)*norm(x)", "d == dim(x)"], ""),
        (["vector x", "x_1 <= norm(x)"], "did you mean x[1]?"),
        (["sequence a", "Sum(a[t], (t, 1, T)) >= 0", "a[t] >= 0"], "'... for all t'"),
        (["sequence a", "a[t + 1] >= 0", "a[t] >= 0"], ""),
        (["", "Derivative(f, x) == 0"], "did you mean f(x)"),
    ],
)
def test_slips_are_noted(claim, note):
    assert [note in found for found in slips(read(*claim))] == ([True] if note else [])
