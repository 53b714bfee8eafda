"""The rule for counterexamples past scalars, on the false goals that a missed condition would let through."""

import pytest

from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.sorted_reader import read_sorted
from boundcheck.theory.terms.propositions import FALSE, TRUE
from boundcheck.theory.terms.relation import Relation
from boundcheck.theory.terms.sort import INTEGER, REAL, vector
from boundcheck.theory.terms.term import call, num, sym
from boundcheck.verify.engines.models.certification import certify
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import Fails, RejectedError
from boundcheck.verify.kernel.models.concrete_model import Model
from boundcheck.verify.kernel.rules.models import on_model, with_growing_size

DRAWS = ["random integer w, w2", "sequence random integer c", "random g", "integer t, n"]
W, W2, C, G = (
    read_sorted(["w + w2 + c[1] + g == 0"], Declarations(declare=DRAWS)).symbols[name] for name in ("w", "w2", "c", "g")
)
VARIABLES = {"x": sym("x"), "v": sym("v", vector(2)), "t": sym("t", INTEGER), "n": sym("n", INTEGER)}
NEVER = "0 == 1"


def term(text):
    """`x -> ...` is a function of a number, `v -> ...` one of a vector, and `t -> ...` a sequence."""
    if not isinstance(text, str):
        return text
    name, arrow, body = text.partition(" -> ")
    if arrow:
        return call("sequence" if name in "tn" else "function", term(body), VARIABLES[name])
    (relation,) = read_sorted([f"({text}) == ({text})"], Declarations(declare=[*DRAWS, "vector(2) v"])).statement
    return (relation.args[0] if relation.op == "surely" else relation).args[0]


FAIR = term("[1/2, 1/2]")


def claim_of(declare, given, statement, constants=()):
    return read_sorted([statement], Declarations(given, constants=constants, declare=declare.split("; ")))


def refutes(declare, given, statement, values, constants=(), **rest):
    values = {name: term(value) for name, value in values.items()}
    rest |= {"picks": tuple((name, term(value)) for name, value in rest.get("picks", ()))}
    claim = claim_of(declare, given, statement, constants)
    return bool(certify(claim, Model(values, **rest), 0, Prover(TACTICS, most_work=20_000)).theorem)


def meets(declare, given, values, **rest):
    return refutes(declare, given, NEVER, values, **rest)


# Each row has a hypothesis, a value that meets it, and one that nearly does.
@pytest.mark.parametrize(
    ("declare", "given", "good", "bad"),
    [
        ("matrix(2, 2) A", "A >= 0", "[[1, 1], [1, 1]]", "[[0, 1], [1, 5]]"),
        ("matrix(2, 2) A", "A >= 0", "[[1, 0], [0, 0]]", "[[1, 1], [0, 1]]"),
        ("matrix(2, 2) A", "A > 0", "[[2, 1], [1, 1]]", "[[1, 1], [1, 1]]"),
        ("matrix(2, 2) A", "not A >= 0", "[[1, 1], [0, 1]]", "[[0, 0], [0, 0]]"),
        ("matrix(2, 2) A", "0*inv(A) == 0", "[[0, 1], [1, 0]]", "[[1, 2], [2, 4]]"),
        ("matrix(2, 2) A", "eigmin(A) < 5", "[[0, 1], [1, 0]]", "[[0, 1], [0, 0]]"),
        ("matrix(2, 2) A", "trace(sqrt(A)) >= 0", "[[1, 1], [1, 1]]", "[[1, 2], [2, 1]]"),
        ("matrix(2, 2) A", "singular(A, 2) == 1", "[[0, 3], [1, 0]]", "[[0, 1], [1/2, 0]]"),
        ("matrix(3, 3) A", "det(A) == -1", "[[0, 1, 0], [1, 0, 0], [0, 0, 1]]", "[[0, 1, 0], [0, 0, 1], [1, 0, 0]]"),
        (
            "matrix(3, 3) A",
            "norm(A) < 2.247",
            "[[1, 1, 1], [1, 1, 0], [1, 0, 0]]",
            "[[1, 1, 1], [1, 1, 0], [1, 0, 0.01]]",
        ),
        ("vector(2) A", "A[3] == A[3] or A[1] == 1", "[1, 0]", "[0, 0]"),
        ("function A", "convex(A) and A(0) == A(0)", "x -> abs(x) + max(x, 0)^2", "x -> x^2 - abs(x)/100"),
        ("function A", "convex(A) and A(0) == A(0)", "x -> x^4", "x -> x^4 - x^2/1000"),
        ("function A", "convex(A) and A(0) == A(0)", "x -> max(x, -x, 1)", "x -> x^2 + indicator(x == 7)"),
        ("function A", "concave(A) and A(0) == A(0)", "x -> -abs(x)", "x -> abs(x)"),
        ("function A", "strongly_convex(A, 2) and A(0) == A(0)", "x -> x^2 + abs(x)", "x -> x^2 - max(0, x - 99)^2/9"),
        ("function A", "smooth(A, 2) and A(0) == A(0)", "x -> max(0, x)^2", "x -> abs(x)"),
        ("function A", "smooth(A, 1) and A(0) == A(0)", "x -> cos(x)", "x -> -x^2"),
        ("function A", "smooth(A, 1) and A([0, 0]) == 0", "v -> v[1]*v[2]", "v -> (v[1] + v[2])^2/2"),
        ("function A", "lipschitz(A, 1) and A([0, 0]) == 0", "v -> max(v[1], v[2])", "v -> v[1] + v[2]"),
        ("function A", "lipschitz(A, 1) and A(0) == 0", "x -> min(x, 1)", "x -> floor(x)"),
        ("function A", "increasing(A) and A(0) == 0", "x -> x^3", "x -> x - 2*floor(x)"),
        ("function A", "grad(A, 1) == 1", "x -> x", "x -> abs(x)"),
        ("function A", "hessian(A, 1) == 2", "x -> x^2", "x -> max(0, x)^2"),
        ("function A", "A(1) == 1", "x -> 2/(1 + x^2)", "x -> 1/x"),
        ("function A", "subgradient(1, A, 0)", "x -> abs(x)", "x -> x - x^2"),
        ("function A", "A(z) >= 0 for all z", "x -> (x - 1)^2", "x -> (x - 1000)^2 - 1/1000"),
        ("function A", "Integral(A(s), (s, 0, 2)) == 1", "x -> abs(x - 1)", "x -> x - 1"),
        ("function A", "Integral(A(s), (s, 2, 0)) < 0", "x -> 1", "x -> -1"),
        ("function A", "Integral(A(s) - A(s), (s, 0, oo)) == 0", "x -> exp(-x)", "x -> 1"),
        ("function A", "Sup(A(s), s) == 0", "x -> -x^2", "x -> x^2"),
        ("sequence A", "A[k] > 0 for all k >= 1", "t -> 1/(1 + t^2)", "t -> 1000 - t"),
        ("sequence A", "A[k] >= 0 for all k", "t -> t^2", "t -> t + 1000"),
        ("sequence A", "increasing(A)", "t -> min(t, 5)", "t -> -abs(t - 50)"),
        ("sequence A", "Sum(A[k], (k, 1, oo)) < 2", "t -> (1/2)^t", "t -> (-1)^t/(1 + abs(t))"),
        ("sequence A", "Sum((A[k] - 1)^2, (k, 1, oo)) == 0 or A[1] == 0", None, "t -> 1"),
        ("sequence A", "Max(A[k], (k, 1, 0)) == 0 or A[1] == 1", "t -> 1", "t -> 0"),
        ("set A", "card(A) == 2", "{1, 2}", "{1, 2/2}"),
        ("set A", "card(A) == 1 or 5 in A", "{5}", "{real z : z >= 1}"),
        ("set A", "z > 5 for all z in A", "{6}", "{real z : z^2 < 0}"),
        ("set vector(2) A", "convex(A)", "{vector(2) z : norm(z) <= 1}", "{vector(2) z : norm(z) < 1}"),
        ("set vector(2) A", "convex(A)", "{[0, 1]}", "{[0, 1], [1, 0]}"),
        ("set vector(2) A", "convex(A)", "{vector(2) z : dot([1, 1], z) <= 1}", "{vector(2) z : norm(z) >= 1}"),
        (
            "set vector(2) A",
            "proj(A, [3, 4]) == [3/5, 4/5]",
            "{vector(2) z : norm(z) <= 1}",
            "{vector(2) z : norm(z, oo) <= 1}",
        ),
    ],
)
def test_a_hypothesis_is_met_only_by_what_meets_it(declare, given, good, bad):
    assert good is None or meets(declare, [given], {"A": good})
    assert not meets(declare, [given], {"A": bad})


COINS = {"draws": ((W, FAIR), (W2, FAIR), (C, FAIR), (G, None)), "window": (0, 3)}
SIGN, OTHER = "(3 - 2*w)", "(3 - 2*w2)"


@pytest.mark.parametrize(
    ("declare", "given", "good", "bad"),
    [
        ("random X", "rademacher(X)", {"X": SIGN}, {"X": f"{SIGN}*indicator(w2 == 1)"}),
        ("random X", "X > 0", {"X": "w"}, {"X": "w*w2 - 1"}),
        ("random X", "E[1/X] > 0", {"X": "w"}, {"X": "w - 1"}),
        ("random X", "X == 1 or X == 2", {"X": "w"}, {"X": "w + w2"}),
        ("random X", "normal(X, 1, 4)", {"X": "1 - 2*g"}, {"X": "1 + 4*g"}),
        ("random X", "normal(X, 0, 1)", {"X": "g"}, {"X": "abs(g)"}),
        ("random X", "normal(X, 0, 1)", {"X": "-g"}, {"X": SIGN}),
        ("random X", "E[X^4] == 3", {"X": "g"}, {"X": "g^2"}),
        ("random X", "P[X > 1] < 0.16", {"X": "g"}, {"X": "1.01*g"}),
        ("random X", "E[X - X] == 0", {"X": "exp(g)"}, {"X": "exp(g^2)"}),
        ("random X", "subgaussian(X, 1)", {"X": SIGN}, {"X": f"1.01*{SIGN}"}),
        ("random X", "subgaussian(X, 1)", {"X": "g"}, {"X": "2*g"}),
        ("random X, Y", "independent(X, Y)", {"X": SIGN, "Y": f"{SIGN}*{OTHER}"}, {"X": SIGN, "Y": "w*w2"}),
        ("random X, Y", "independent(X, Y, X*Y)", {"X": SIGN, "Y": "0"}, {"X": SIGN, "Y": OTHER}),
        ("random X, Y", "same_law(X, Y)", {"X": "w", "Y": "3 - w2"}, {"X": "w", "Y": "min(w, w2)"}),
        ("random X, Y", "E[X | Y] == Y", {"X": f"w + {OTHER}", "Y": "w"}, {"X": "w2", "Y": "w"}),
        ("random X, Y", "known(X, Y)", {"X": "w", "Y": "2*w + w2"}, {"X": "w", "Y": "w + w2"}),
        ("random X", "P[X > 1 | X > 0] == 1", {"X": "2*w - 2"}, {"X": "0"}),
        ("sequence random X", "independent(X)", {"X": "t -> c[t]"}, {"X": "t -> c[min(t, 50)]"}),
        ("sequence random X", "independent(X)", {"X": "t -> t*c[t]"}, {"X": "t -> c[t] + c[t + 9]"}),
        ("sequence random X", "iid(X)", {"X": "t -> c[t]"}, {"X": "t -> c[t]*max(1, t - 50)"}),
        (
            "sequence random X; random Y",
            "independent(X, Y)",
            {"X": "t -> c[t]", "Y": "w"},
            {"X": "t -> c[t]", "Y": "c[77]"},
        ),
        ("sequence random X", "P[X[k] == 1 for all k >= 9] > 0", {"X": "t -> w"}, {"X": "t -> c[t]"}),
        ("sequence random X", "Var[Sum(X[k]/2^k, (k, 9, oo))] > 2^(-19)", None, {"X": "t -> c[t]"}),
    ],
)
def test_a_hypothesis_about_chance_is_met_only_by_what_meets_it(declare, given, good, bad):
    assert good is None or meets(declare, [given], good, **COINS)
    assert not meets(declare, [given], bad, **COINS)


@pytest.mark.parametrize(
    ("given", "good", "bad"),
    [
        ("known(X[k], F[k]) for all k", "t -> c[t] + c[t - 1]", "t -> c[t + indicator(t > 50)]"),
        ("E[X[k] | F[k - 1]] == 0 for all k", "t -> c[t - 1]*(3 - 2*c[t])", "t -> 3 - 2*c[t - 1]"),
    ],
)
def test_a_filtration_knows_what_it_has_been_shown(given, good, bad):
    rest = COINS | {"reveals": {"F": {"c": 0}}}
    assert meets("sequence random X; filtration F", [given], {"X": good}, **rest)
    assert not meets("sequence random X; filtration F", [given], {"X": bad}, **rest)


@pytest.mark.parametrize("law", ["[1/2, 1/3]", "[2, -1]"])
def test_probabilities_must_be_a_law(law):
    assert not meets("random X", ["X >= 0"], {"X": "w"}, draws=((W, term(law)),))


def test_an_outcome_of_no_probability_refutes_nothing():
    assert refutes("random X", [], "X < 2", {"X": "w"}, draws=((W, FAIR),))
    assert not refutes("random X", [], "X < 2", {"X": "w"}, draws=((W, term("[1, 0]")),))
    assert not refutes("random X", [], "1/X^2 > 0", {"X": "g"}, draws=((G, None),))


@pytest.mark.parametrize(
    ("statement", "fails"),
    [
        ("1/x > 0", True),
        ("not 1/x > 0", True),
        ("1/x > 0 or x == 0", False),
        ("1/x > 0 implies x == 0", False),
        ("1/x > 0 implies x == 1", True),
        ("x > 0 implies 1/x > 0", False),
        ("not (1/x > 0 and x == 1)", False),
        ("1/x > 0 iff 1/x > 0", True),
        ("1/z > 0 for all z > x", False),
        ("Piecewise((1/x, x > 0), (1, otherwise)) > 0", False),
        ("Piecewise((1, x > 0)) > 0", True),
        ("xlogy(x, x) == 0", False),
        ("indicator(1/x > 0) >= 0", True),
        ("z > x for some z", False),
    ],
)
def test_the_logic_has_three_values(statement, fails):
    assert refutes("real x", [], statement, {"x": "0"}, picks=[("z", "0")]) == fails


@pytest.mark.parametrize(
    ("declare", "values"),
    [
        ("integer x", {"x": "1/2"}),
        ("real x", {"x": "w"}),
        ("real x", {"x": "1/0"}),
        ("real x", {"x": "y"}),
        ("real x", {"x": "[1]"}),
        ("real x", {}),
    ],
)
def test_a_value_has_its_symbols_sort(declare, values):
    assert not refutes(declare, [], "sign(x) > 1", values, draws=((W, FAIR),))


def test_what_is_taken_for_granted_holds_even_where_nothing_is_evaluated():
    for statement, good, bad in [
        ("grad(f, 1) == 0", "x -> x", "x -> abs(x)"),
        ("Sup(f(s), s) == 5", "x -> 0", "x -> x"),
        ("Integral(f(k*s), (s, 0, oo)) == 5 for all k in 0..1", "x -> 0", "x -> exp(-x)"),
    ]:
        vacuity = claim_of("function f", [], statement).vacuity
        met = [bool(certify(vacuity, Model({"f": term(f)}), 0, Prover(TACTICS)).theorem) for f in (good, bad)]
        assert met == [True, False], statement


def test_a_total_that_is_compared_with_infinity_may_diverge():
    assert refutes("sequence a", [], "Sum(a[k], (k, 1, oo)) < oo", {"a": "t -> 1"})
    assert not refutes("sequence a", [], "Sum(a[k], (k, 1, oo)) < oo", {"a": "t -> (1/2)^t"})


@pytest.mark.parametrize(
    ("given", "is_met"),
    [
        (["a[k + 1] == a[k]^2 + 1 for all k >= 0"], True),
        (["a[k + 1] == a[k]^2 + 1 for all k"], False),
        (["a[k] == a[k + 1]^2 + 1 for all k >= 0"], False),
        (["a[k] == a[k] + 1 for all k >= 0"], False),
        (["a[k + 1] == 1/(a[k] - 2) for all k >= 0"], False),
        (["a[k + 1] == a[k] + 1 for all k >= 0", "a[k] < 100 for all k >= 0"], False),
        (["a[k + 1] == a[k] + 1 for all k >= 0", "a[k + 1] == a[k] for all k >= 50"], False),
    ],
)
def test_a_recurrence_must_run_forward_for_ever(given, is_met):
    numbers = tuple(number for number, fact in enumerate(given) if "==" in fact)
    assert meets("sequence a", given, {"a": "t -> 0"}, recurrences=numbers) == is_met


def test_definitions_are_checked_like_any_hypothesis():
    assert meets("vector(2) x", ["x[i] == exp(i) for all i in 1..2"], {"x": "[0, 0]"}, definitions=(0,))
    assert not meets("vector(2) x", ["x[i] == i for all i in 1..3"], {"x": "[0, 0]"}, definitions=(0,))
    assert not meets("real a", ["a == b + 1", "b == a"], {"a": "0", "b": "0"}, definitions=(0, 1))
    assert not meets("real a", ["a == 1", "a == 2"], {"a": "0"}, definitions=(0, 1))
    entrywise = ["x[k + 1][i] == x[k][1] for all k >= 0 for all i in 1..3"]
    assert not meets("sequence vector(2) x", entrywise, {"x": "t -> [0, 0]"}, recurrences=(0,))


def test_a_limit_must_be_a_bound_and_be_approached():
    claim = claim_of("sequence a", [], "Sup(a[k], k with k >= 1) == 5")

    def has_value(limit):
        limits = ((claim.statement[0].args[0], term(f"n -> [n, {limit}]")),)
        return bool(certify(claim, Model({"a": term("t -> -1/max(t, 1)")}, limits=limits), 0, Prover(TACTICS)).theorem)

    assert [has_value(limit) for limit in ("0", "1", "-1/2")] == [True, False, False]


def test_an_event_is_given_by_a_statement():
    assert refutes("event A", [], "P[A] > 0", {"A": FALSE})
    assert not refutes("event A", [], "P[A] > 0", {"A": TRUE})


def test_a_model_must_defeat_every_constant():
    assert refutes("vector(1) x", [], "1 <= C*norm(x)", {"x": "[0]"}, constants=["C"])
    assert not refutes("vector(1) x", [], "norm(x) <= C", {"x": "[1000000]"}, constants=["C"])
    assert not refutes("vector(1) x", [], "norm(x) <= C", {"x": "[C + 1]"}, constants=["C"])


def test_a_region_passes_on_what_each_constant_may_depend_on():
    s = sym("s")
    for constant, parameters in (("C", ()), ("C(x)", ("s",))):
        claim = claim_of("vector(1) x", [], "x[1] <= C", [constant])
        step = on_model(Fails(claim), values={"x": call("list", s)}, link=0, region=(Relation(s, ">", sym("C")),))
        assert [hidden.parameters for hidden in step.subgoals[-1].claim.constants] == [parameters]


def test_a_growing_size_is_restated_by_entries():
    (restated,) = with_growing_size(Fails(claim_of("matrix(n, n) A", ["A >= 0"], "trace(A) <= 2")), size="n").subgoals
    assert restated.sorted_claim.symbols["A"].sort.inner == REAL
    for statement in ("trace(outer(x, x)) == 0", "not inv(A) >= 0", "A[1, 2] == 0", "f(x) == 0", "(inv(A)*x)[1] == 0"):
        with pytest.raises(RejectedError):
            with_growing_size(Fails(claim_of("matrix A; vector x; function f", [], statement)), size="dim")


@pytest.mark.parametrize(
    ("declare", "statement", "values", "why"),
    [
        ("vector(n) x", "norm(x) < 0", {"n": num(65), "x": call("Ones", 65)}, "a size is 1 to 64"),
        ("sequence a", "Sum(a[k], (k, 1, 10^9)) < 0", {"a": "t -> 1"}, "at most 4,096 terms"),
        ("sequence random X", "E[Sum(X[k], (k, 1, 40))] < 0", {"X": "t -> c[t]"}, "at most 4,096 outcomes"),
        ("sequence a", "Sum(Sum(a[j], (j, 1, 4000)), (k, 1, 4000)) < 0", {"a": "t -> 1"}, "operations"),
    ],
)
def test_a_model_past_a_limit_is_refused(declare, statement, values, why, monkeypatch):
    monkeypatch.setattr("boundcheck.verify.kernel.models.cases.MAX_WORK", 10_000)
    values = {name: term(value) for name, value in values.items()}
    with pytest.raises(RejectedError, match=why):
        on_model(Fails(claim_of(declare, [], statement)), values=values, link=0, draws=((C, FAIR),))
