import pickle
import random

import pytest
from generated import random_term, seeded

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_relations, read_term
from boundcheck.theory.terms.term import substitute, sym


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("-x^2", "-(x^2)"),
        ("a^b^c", "a^(b^c)"),
        ("2^-x^2", "2^(-(x^2))"),
        ("a/b/c", "(a/b)/c"),
        ("a/b*c", "(a/b)*c"),
        ("a - b - c", "(a - b) - c"),
        ("x**2", "x^2"),
        ("0.1 + 1e-1 + 2.5E2 + .5", "1/10 + 1/10 + 250 + 1/2"),
        ("e^x + ln(x)", "E^x + log(x)"),
        ("n!^2", "factorial(n)^2"),
        ("β·x − λ", "beta*x - lambda"),
        ("\ufeffπ\u00a0× Δ", "pi*Delta"),
        ("Derivative(f, x, 2)", "Derivative(Derivative(f, x), x)"),
        ("Sum(i*j, (i, 1, j), (j, 1, n))", "Sum(Sum(i*j, (i, 1, j)), (j, 1, n))"),
    ],
)
def test_reading(typed, meant):
    assert read_term(typed) is read_term(meant)


def test_nothing_is_simplified():
    for text in ["(x - 4)/(x - 4)", "sqrt(x - 2)^2", "0*log(x)", "1/0", "x^0"]:
        assert str(read_term(text)) == text


def test_names_that_sympy_reserves_are_variables():
    assert read_term("beta + lambda + N + S + I + gamma").free == {"beta", "lambda", "N", "S", "I", "gamma"}


def test_printing_and_pickling_give_back_the_same_term():
    for rng in seeded(1500):
        term = random_term(rng, 4)
        assert read_term(str(term)) is term
        assert pickle.loads(pickle.dumps(term)) is term


@pytest.mark.parametrize(
    ("text", "cause", "column"),
    [
        ("2x < 1", "operator is missing", 1),
        ("log x < 1", "with brackets", 4),
        ("sinn(x) < 1", "did you mean 'sin'", 0),
        ("x < (1 + y", "never closed", 4),
        ("x + 1", "ends early", 5),
        ("|x| < 1", "abs", 0),
        ("x != y != z", "chain", 2),
        ("n!! > 0", "ambiguous", 2),
        ("1 < log(x, 2, 3)", "takes 1 argument", 4),
        ("Sum(k, k) > 0", "write Sum", 0),
        ("x < 1e999999999", "digits", 4),
        ("__import__('os') > 0", "unexpected character", 0),
        ("(" * 20_000 + "x" + ")" * 20_000 + " > 0", "nested", 100),
    ],
)
def test_errors_point_at_the_place(text, cause, column):
    with pytest.raises(InputError, match=cause) as caught:
        read_relations(text)
    assert caught.value.column == column


@pytest.mark.parametrize("text", ["x + oo > 0", "x == oo", "oo < x", "x" + "^x" * 500 + " > 0", "x" * 200_000, " "])
def test_refusals(text):
    with pytest.raises(InputError):
        read_relations(text)


def test_noise_is_read_or_refused():
    pieces = [
        "x",
        "1",
        "2.5e",
        "(",
        ")",
        ",",
        "+",
        "-",
        "*",
        "/",
        "^",
        "<",
        "=",
        "!",
        " ",
        "log",
        "Sum",
        "oo",
        "~",
        "é",
    ]
    rng, read = random.Random(0), 0
    for _ in range(4000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 5))) + rng.choice(["<x", ""])
        try:
            claim = make_claim(text)
        except InputError:
            continue
        read += 1
        assert read_relations(claim.text) == claim.statement
    assert read > 50


def test_substitution_does_not_capture():
    moved = substitute(read_term("Sum(k*x, (k, 1, n))"), {"x": sym("k"), "k": 7})
    assert moved is read_term("Sum(k1*k, (k1, 1, n))")


def test_limits_of_sums_are_integers_unless_rounded():
    claim = make_claim("Sum(Sum(x, (j, k, m)), (k, 1, n + floor(t))) >= Integral(x, (x, 0, b))")
    assert claim.integers == {"m", "n"}


def test_hidden_constants():
    claim = make_claim("C*x <~ y", ["x <~ y"])
    assert claim.text == "C*x <= C1*y"
    assert list(map(str, claim.given)) == ["x <= K*y", "K > 0"]
    assert list(map(str, claim.constants)) == ["C1(K)"]


@pytest.mark.parametrize("constants", [["D"], ["C(beta)"], ["C", "C(x)"], ["2"], ["C(C)"]])
def test_bad_constants(constants):
    with pytest.raises(InputError):
        make_claim("x <= C*y", constants=constants)
