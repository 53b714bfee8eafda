import pytest

from boundcheck.numerics.certified.arrays.interval_arrays import INTERVAL_ARRAYS
from boundcheck.numerics.certified.balls import REAL_BALLS
from boundcheck.numerics.certified.derivative import NoDerivativeError, derivative
from boundcheck.numerics.certified.enclosure import INTERVALS
from boundcheck.numerics.certified.taylor import SERIES
from boundcheck.numerics.search.floats import NUMPY
from boundcheck.numerics.search.reference import _MPMATH
from boundcheck.theory.terms.definedness import domain
from boundcheck.theory.terms.operations import FUNCTIONS
from boundcheck.theory.terms.renaming import canonical, resized
from boundcheck.theory.terms.sort import INTEGER, REAL, IllFormedError, Sort, matrix, vector
from boundcheck.theory.terms.term import OO, OPERATIONS, PrivateOperation, Term, call, substitute, sym

x, n, k = sym("x"), sym("n", INTEGER), sym("k", INTEGER)
v, A, X = sym("v", vector("n")), sym("A", matrix("n", "n")), sym("X", REAL.randomised())


@pytest.mark.parametrize(
    "make",
    [
        lambda: call("frobnicate", x),
        lambda: call("exp", x, x),
        lambda: call("polygamma", x, x),
        lambda: call("polygamma", -1, x),
        lambda: call("Sum", x, x, OO, 3),
        lambda: call("Integral", x, x, OO, OO),
        lambda: call("Sum", x, x + 1, 1, 3),
        lambda: Term("num"),
        lambda: Term("sym", (x,), "x"),
        lambda: Term("exp", (x,), sort=INTEGER),
        lambda: x + v,
        lambda: call("norm", v) + sym("v"),
        lambda: call("norm", v) + sym("n"),
        lambda: call("Sum", call("norm", v), n, 1, 3),
        lambda: call("forall", call("<", X, 1), X, Term("true")),
        lambda: call("Integral", k, k, 0, 1),
        lambda: Sort("vector"),
        lambda: substitute(call("norm", v), {"n": 3}),
        lambda: substitute(call("mean", x * X), {"x": X}),
        lambda: substitute(call("entry", v, k), {"k": x}),
    ],
)
def test_an_ill_formed_term_cannot_be_made(make):
    with pytest.raises(IllFormedError):
        make()


@pytest.mark.parametrize("term", [call("inv", A), call("sign", x), call(PrivateOperation("private"), x)])
def test_an_operation_that_scalar_rules_do_not_know_is_not_taken_as_defined(term):
    assert not term.is_scalar
    with pytest.raises(IllFormedError):
        domain(term)


@pytest.mark.parametrize("arithmetic", [INTERVALS, INTERVAL_ARRAYS, REAL_BALLS, SERIES, NUMPY, _MPMATH])
def test_each_evaluator_has_every_scalar_operation(arithmetic):
    wanted = {name for name, row in OPERATIONS.items() if row.is_scalar and not row.scope}
    assert wanted <= arithmetic.operations.keys()


def test_each_function_has_a_domain_and_all_but_the_listed_ones_a_derivative():
    lacking = set()
    for name, count in FUNCTIONS.items():
        term = call(name, *[1] * ((count or 2) - 1), x)
        assert domain(term)
        try:
            derivative(term, "x")
        except NoDerivativeError:
            lacking.add(name)
    assert lacking <= {"zeta"}


def test_bound_variables_compare_up_to_renaming():
    def total(variable, other):
        return call("Sum", call("Sum", variable * other * x, other, 1, variable), variable, 1, n)

    assert canonical(total(k, sym("j", INTEGER))) is canonical(total(sym("j"), k))
    assert canonical(total(k, sym("j"))) is not canonical(substitute(total(k, sym("j")), {"x": k}))


def test_sizes_change_together():
    changed = resized(call("dot", v, A * v) / n, {"n": 3})
    assert str(changed) == "dot(v, A*v)/3" and changed.free == {"v", "A"}
