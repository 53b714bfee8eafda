import json
import pickle
import random
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from sorted_formulas import DECLARE, assert_reads_back, formula

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.lemma_names import using
from boundcheck.theory.formula.sorted_reader import read_sorted
from boundcheck.theory.formula.term_trees import term_from, tree_of
from boundcheck.theory.terms.claim import Claim, SortedClaim

CASES = tomllib.loads((Path(__file__).parents[2] / "cases" / "structured.toml").read_text())["claim"]


def read(statement, declare="", *given, integers=(), constants=()):
    return read_claim(statement, Declarations(given, integers, constants, [declare]))


def assert_prints_as_itself(claim):
    assert_reads_back(claim)
    assert pickle.loads(pickle.dumps(claim)) == claim
    for part in claim.parts:
        assert term_from(json.loads(json.dumps(tree_of(part)))) is part


def test_every_case_is_read_and_prints_as_itself():
    for case in CASES:
        keys = ("given", "integers", "constants", "declare")
        assert_prints_as_itself(read_claim(case["statement"], Declarations(*(case.get(key, ()) for key in keys))))


@pytest.mark.parametrize(
    ("declare", "typed", "reading"),
    [
        ("", "not x > 0 and y > 0 or z > 0 implies w > 0 implies v > 0 iff u > 0", None),
        ("", "(x > 0 implies y > 0) implies not (z > 0 or w > 0)", None),
        ("", "Piecewise((x, x > 0), (0, otherwise)) == max(x, 0) + 0*sign(x)*xlogy(x, x)", None),
        (
            "",
            "Sup(x*y, (y, -1, 1)) == Inf(z, z with z >= abs(x))",
            "Sup(x*y, (y, -1, 1)) == Inf(z, z with z >= abs(x))",
        ),
        ("sequence a", "a[t] >= 0 for all t >= 1", "a[t] >= 0 for all integer t >= 1"),
        ("sequence a", "a[t] >= 0 for all 0 < t <= T", "a[t] >= 0 for all integer t with 0 < t <= T"),
        (
            "sequence a",
            "a[i][j] == 0 for all i, j in 1..n-1 with i != j",
            "a[i, j] == 0 for all j in 1..n - 1 with i != j for all i in 1..n - 1",
        ),
        ("sequence a", "Sum(a[i], (i, 1, n) with i != j) <= Max(a[i], (i, 1, n))", None),
        ("sequence a", "(a[t] > 0 for some t in 1..T) and a[0] > 0", None),
        ("sequence a", "a[2^k] >= 0", "a[floor(2^k)] >= 0"),
        ("sequence vector(n) w; matrix(n) A", "(A*w[t])[i] == w[t][i]*A[i, i]", None),
        ("matrix A; vector x", "(Id - eta*A)^k*x == 0", None),
        ("matrix(m, n) A", "transpose(A)*A + Id >= 0", None),
        ("matrix(m, n) A", "trace(Id(m)) >= rank(A)", None),
        ("vector(n) x; vector(m) y", "dot(Ones, x) == dot(y, Ones)", None),
        ("vector x", "norm(x, 2) <= sqrt(dim(x))*norm(x, oo)", "norm(x) <= sqrt(dim(x))*norm(x, oo)"),
        ("vector x", "norm(x) <= dim", None),
        ("vector x; function f", "f(0) <= f(y) + f(x) for all y", "f(0) <= f(y) + f(x) for all vector y"),
        ("vector u; function f", "Sup(f(u), u with norm(u) <= 1) >= 0", "Sup(f(u), vector u with norm(u) <= 1) >= 0"),
        ("set function H; random X", "E[h(X)] <= Sup(E[g(X)], (g, H)) for all h in H", None),
        ("random function f; vector x", "E[grad(f, x)] == 0", None),
        ("sequence event A", "P[A[i] for some i in 1..n] <= Sum(P[A[i] | A[1] or not A[2]], (i, 1, n))", None),
        ("random X, Y; filtration F", "Cov[X, Y | F[t], Y] <= Var[X | X > 0]", None),
        ("vector x, y; function f; let D(x, y) = f(x) - f(y)", "D(y, x) >= 0", "f(y) - f(x) >= 0"),
        ("sequence a; let S(x) = Sum(x*a[i], (i, 1, n))", "S(a[i]) >= 0", "Sum(a[i]*a[i1], (i1, 1, n)) >= 0"),
        ("vector x; let g(x) = norm(x)^2", "convex(g)", "convex((vector x -> norm(x)^2))"),
        ("sequence P, E", "P[t] <= E[t]*e", "P[t] <= E[t]*exp(1)"),
        ("real E", "E*eta >= 2*eta", None),
        ("vector x; function f", "dot(grad(f, 0), x) >= f(0)", None),
        ("vector x, matrix A", "A*x == x", None),
        ("matrix A", "trace(A) <= dim(A)*eigmax(A)", "trace(A) <= dim(Ones)*eigmax(A)"),
        ("set function H", "h in H implies h(x) <= Sup(g(x), (g, H))", None),
        ("sequence a", "Sum(a[t], t in 1..T) >= Max(a[t], t in 1..T)", "Sum(a[t], (t, 1, T)) >= Max(a[t], (t, 1, T))"),
        ("sequence a", "a[2^k + 1] >= 0", "a[floor(2^k) + 1] >= 0"),
        ("vector y; let g(x) = norm(x)^2", "grad(g, y) == 2*y", "grad((vector x -> norm(x)^2), y) == 2*y"),
        ("sequence w; set S", "Sum(w[e], (e, S)) <= card(S)", None),
        ("vector(2) x", "dot([1, -1/2], x) >= trace([[1, 0], [0, a]])", None),
    ],
)
def test_reading(declare, typed, reading):
    claim = read(typed, declare)
    assert claim.text == (reading or typed)
    assert_prints_as_itself(claim)


@pytest.mark.parametrize("text", ["not - or >= implies*in", "rank + trace + Id + P >= for", "det*sign >= with - iff"])
def test_new_words_are_still_variables(text):
    claim = read(text)
    assert isinstance(claim, Claim) and claim.text == text


def test_a_claim_that_needs_only_scalars_is_a_scalar_claim():
    assert read("S <= n^2", "let S = Sum(k, (k, 1, n))", "n >= 1") == read("Sum(k, (k, 1, n)) <= n^2", "", "n >= 1")
    assert read("n^2 >= n", "integer n").integers == {"n"}


def test_indices_are_whole_unless_they_belong_to_a_set():
    assert read("a[t + s] <= x for all k in m..n", "sequence a").integers == {"t", "s", "m", "n"}
    claim = read("L[h] <= Sup(L[g], (g, H)) + L[h_hat]", "sequence L; set H; random h_hat", "h_hat in H")
    assert claim.integers == set() and claim.declarations == ("random h_hat", "sequence L", "set H")
    assert "set integer S" in read("Sum(x[i], (i, S)) >= 0", "vector x; set S").declarations
    assert "random integer N" in read("a[N] >= 0", "sequence a; random N").declarations


def test_random_relations_hold_almost_surely_for_each_value():
    (statement,) = read("X >= c or X <= -c for all c", "random X").statement
    assert [statement.op, statement.args[0].op, statement.args[0].args[0].op] == ["forall", "surely", "or"]
    (statement,) = read("X >= 0 for all X", "random X").statement
    assert not statement.args[1].sort.random


def test_hidden_constants():
    claim = read("a[t] <~ 1/t for all t >= 1", "sequence a", "a[1] <~ b")
    assert claim.text == "a[t] <= C*(1/t) for all integer t >= 1"
    assert claim.hypotheses == ("a[1] <= K*b", "K > 0") and list(map(str, claim.constants)) == ["C(K)"]


@pytest.mark.parametrize(
    ("declare", "text", "words", "column"),
    [
        ("vector x", "x + 1 == x", ["x is a vector", "1 is a real number", "norm(x)"], 2),
        ("vector x, y", "x*y >= 0", ["x is a vector and y is a vector", "dot(x, y)"], 2),
        ("matrix A", "A + 1 >= 0", ["c*Id"], 2),
        ("matrix(m, n) A", "A*A == 0", ["matrix(m, n)", "transpose"], 2),
        ("vector(m) x; vector(n) y", "dot(x, y) >= 0", ["vector(m)", "vector(n)", "same sizes"], 0),
        ("vector x", "x >= 0", ["x[i] >= 0"], 2),
        ("vector x", "x^2 >= 0", ["norm(x)^2"], 1),
        ("matrix A", "A^(1/2) >= 0", ["sqrt(A)"], 1),
        ("matrix A, B", "A/B == Id", ["inv(A)"], 1),
        ("sequence a", "a + 1 >= 0", ["a[t]"], 2),
        ("sequence a", "a[t/2] >= 0", ["floor"], 0),
        ("sequence a", "a[1] >= a[1, 2]", ["numbers of indices"], 8),
        ("function f; vector x", "f(x) >= f(1)", ["takes the sort vector"], 8),
        ("", "a[t] >= 0", ["declare 'sequence a'"], 0),
        ("", "f(x) >= 0", ["declare 'function f'"], 0),
        ("", "trace(A) >= 0", ["declare 'matrix A'"], 0),
        ("random X", "not X > 0", ["P[...] == 1"], 0),
        ("random X", "c > 0 implies X > 0", ["P[...] == 1"], 6),
        ("random X", "bernoulli(X, X)", ["constant"], 0),
        ("function f", "Max(f(t), (t, 0, 1)) >= 0", ["Sup"], 0),
        ("vector(n) x", "Sum(x[n], (n, 1, 3)) >= 0", ["n is a size"], 11),
        ("sequence a; let S = a[t]", "S >= 0 for all t in 1..T", ["parameter"], 0),
        ("let S = S + 1", "S >= 0", ["itself"], 8),
        ("random X; let g(c) = E[c*X]", "not (g(1) <~ 1)", ["hidden constant"], 10),
        ("sequence a", "a[t] > 0 for all t >= 1 and x > 0", ["brackets"], 24),
        ("vector x; matrix A", "x^T*A*x >= 0", ["dot(x, A*y)"], 1),
        ("vector x; matrix A", "transpose(x)*A*x >= 0", ["dot(x, A*y)"], 0),
        ("", "dot(x, y)^2 == norm(x)^2*norm(y)^2", ["x is a real number", "'vector x, y'"], 0),
        ("vector x", "norm(x, inf) >= 0", ["norm(x, oo)"], 0),
        ("vector x; set C", "x in C", ["'set vector C'"], 2),
        ("function f", "f(x) >= 0 for all x in R", ["'for all x'"], 10),
        ("function f", "f(x) >= 0 for all x in 0.5..1", ["whole numbers"], 23),
        ("vectr x", "x == x", ["did you mean 'vector'"], 0),
        ("vector x; random x", "x == x", ["declared twice"], 7),
        ("vector(0) x", "x == x", ["from 1 to"], 0),
        ("random set S", "card(S) >= 1", ["do not go together"], 7),
    ],
)
def test_errors_name_the_place_the_sorts_and_the_remedy(declare, text, words, column):
    with pytest.raises(InputError) as caught:
        read(text, declare)
    assert all(word in caught.value.cause for word in words), caught.value.cause
    assert caught.value.column == column


def test_definitions_cannot_blow_up():
    doubling = "; ".join(f"let a{i + 1} = a{i} + a{i}*x" for i in range(28))
    with pytest.raises(InputError, match="expands to more"):
        read("a28 >= 0", doubling)


@pytest.mark.parametrize("text", ["f({0}x)", "a[{0}x]", "Piecewise({1}(0, otherwise))", "Sum(a[k], {2}(k, 1, 2))"])
def test_long_lists_that_nest_are_refused(text):
    with pytest.raises(InputError, match="fewer than 100"):
        read(text.format("x, " * 1000, "(1, x > 0), " * 1000, "(k, 1, 2), " * 1000) + " > 0", "function f; sequence a")


def test_deep_gradients_and_long_products_are_read_at_once():
    assert read("grad(f, " * 60 + "x" + ")" * 60 + " == 0", "vector x; function f").statement
    assert read("A*" * 5000 + "A == A" + " + Id" * 20, "matrix A").statement


def test_every_form_prints_as_itself():
    rng, count = random.Random(0), 0
    for _ in range(600):
        with suppress(InputError):
            claim = read_sorted([formula(rng)], Declarations(declare=[DECLARE]))
            count += 1
        assert_prints_as_itself(claim)
    assert count > 450


def test_a_bound_variable_does_not_take_the_name_of_a_free_one_of_another_sort():
    claim = read("Sum(L[s], (s, S)) >= a[s]", "set S; sequence a, L")
    assert claim.text == "Sum(L[s1], (s1, S)) >= a[s]"


def test_noise_is_read_or_refused():
    atoms = ["x", "A", "a[t]", "f(x)", "X", "0", "Id", "c", "B", "S", "oo", "Ones", "a", "f", "F[t]", "t"]
    forms = ["{} + {}", "{}*{}", "{}/{}", "{}^{}", "norm({}, {})", "dot({}, {})", "E[{} | {}]", "Sup({}, {})", "{}[{}]"]
    forms += [
        "Sum({}, (t, {}))",
        "P[{} < {}]",
        "grad({}, {})",
        "[{}, {}]",
        "({}) - ({})",
        "{}({})",
        "Max({}, (t, 1, {}))",
    ]
    ends = ["{} <= {}", "{} == {}", "{} in {}", "convex({}, {})", "{} > 0 for all {}", "{} or {}", "known({}, {})"]
    declare = "vector x; matrix A; sequence a; function f; random X; event B; set S; filtration F"
    rng, count = random.Random(0), 0

    def noise(depth):
        return (
            rng.choice(forms).format(noise(depth - 1), noise(depth - 1))
            if rng.random() < depth / 3
            else rng.choice(atoms)
        )

    for _ in range(2500):
        try:
            claim = read(rng.choice(ends).format(noise(2), noise(1)), declare)
        except InputError:
            continue
        count += 1
        if isinstance(claim, SortedClaim):
            assert_prints_as_itself(claim)
    assert count > 40


@pytest.mark.parametrize(
    ("statement", "declare"),
    [
        ("Sum(a[k], (k, 1, x)) == x", "real x; sequence a"),
        ("Sum(1, (k, 1, N)) >= 0", "random real N"),
        ("Sum(1, (k, 1, x)) == x for all real x", ""),
        ("Sup(Sum(1, (k, 1, x)), (real x, S)) > 0", "set S"),
        ("Sum(x, real x with 0 <= x <= 1 and x^2 == x) > 0", ""),
    ],
)
def test_a_real_that_would_be_inferred_whole_prints_as_real(statement, declare):
    assert_prints_as_itself(read(statement, declare))


def test_a_real_limit_stays_real_when_the_claim_uses_a_lemma():
    assert not using(read("Sum(1, (k, 1, x)) == x", "real x", "x >= 1"), ["any"]).integers


def test_what_is_always_whole_does_not_make_its_argument_so():
    assert not read("a[sign(x)] >= a[rank(y*A)]", "sequence a; matrix A").integers
    assert read("Sum(1, (k, 1, card(S))) >= x", "set S", "x in S").declarations == ("set S",)


def test_a_step_cannot_narrow_a_function_of_vectors_to_one_of_numbers():
    declared = Declarations(["smooth(f, L)"], declare=["function f"])
    assert read_claim("L >= 0", declared, ["f(y) == f(y) for all vector y"]).steps
    with pytest.raises(InputError, match=r"steps give f the arguments \(real\)"):
        read_claim("L >= 0", declared, ["f(1) == f(1)"])


def test_too_many_steps_are_refused():
    with pytest.raises(InputError, match="at most 400 steps"):
        read_claim("x <= x", Declarations(), ["x <= x"] * 401)


@pytest.mark.parametrize(
    ("statement", "given", "integers"),
    [
        ("x^2 >= x", "x in 1..n", {"n", "x"}),
        ("x^2 >= x", "2*x in 1..n", {"n"}),
        ("x^2 >= x", "x in 1..n or x < 1", {"n"}),
        ("x in 1..n", "1 <= x <= n", {"n"}),
        ("indicator(x in 1..n) == 1", "1 <= x <= n", {"n"}),
    ],
)
def test_a_range_makes_its_member_whole_only_where_it_is_assumed(statement, given, integers):
    assert read(statement, "", given).integers == integers


@pytest.mark.parametrize(
    ("total", "is_whole"),
    [
        ("Sum(x, x in {1/2, 1})", False),
        ("Product(x, x with x in {1, y})", False),
        ("Sum(x, x in {z : z^2 == 2})", False),
        ("Sum(x, x in {1, 2})", True),
        ("Sum(x, (integer x, {1/2, 1}))", True),
    ],
)
def test_a_sum_over_a_set_that_is_written_out_misses_no_member(total, is_whole):
    claim = read(f"{total} == 1")
    assert claim.statement[0].args[0].args[1].sort.whole == is_whole
    assert_prints_as_itself(claim)
