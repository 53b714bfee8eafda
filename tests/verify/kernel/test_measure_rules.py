"""Each rule goes through on true goals, and not on the false ones that a missed condition would admit."""

from functools import partial

import pytest
from sequent_reading import read_sequent

from boundcheck.theory.terms.term import call
from boundcheck.verify.engines.reasoning.methods import METHODS, SOURCES
from boundcheck.verify.engines.reasoning.reasoner import Reasoner
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import RejectedError, Sequent
from boundcheck.verify.kernel.rules.sequent_logic import lemma_instance
from boundcheck.verify.kernel.rules.sequent_measures import (
    exchange_totals,
    finite_as_written,
    partial_sums,
    substitute_variable,
)
from boundcheck.verify.kernel.sequents.linear_form import linear_form

DECLARED = "sequence a; function f, g; random function X; random Y; random integer N; integer n"
read = partial(read_sequent, DECLARED)


def goes_through(goal, rule, **parameters):
    reasoner = Reasoner(Prover(TACTICS), METHODS, SOURCES)
    reasoner.prover.work = 150
    with reasoner.at(3):
        return reasoner.by(goal, rule, **parameters) is not None


def both_orders(body, outer, inner):
    """Each of `outer` and `inner` is a total with `{}` for its body."""
    return f"{outer.format(inner.format(body))} == {inner.format(outer.format(body))}"


OVER_X, OVER_Y = "Integral({}, (x, 0, 1))", "Integral({}, (y, 0, 1))"
OVER_I, OVER_J = "Sum({}, (i, 1, oo))", "Sum({}, (j, 1, oo))"


@pytest.mark.parametrize(
    ("body", "outer", "inner", "sign"),
    [
        ("f(x, y)", OVER_X, OVER_Y, "f(x, y) >= 0 for all x, y"),
        ("a[i, j]", OVER_I, OVER_J, "a[i, j] >= 0 for all i, j"),
        ("f(i, x)", OVER_I, OVER_X, "f(i, x) >= 0 for all i, x"),
        ("X(x)", "E[{}]", OVER_X, "X(x) >= 0 for all x"),
        ("X(i)", OVER_I, "E[{}]", "X(i) >= 0 for all i"),
    ],
)
def test_that_both_orders_converge_is_not_enough(body, outer, inner, sign):
    statement = both_orders(body, outer, inner)
    assert goes_through(*read(statement, sign), exchange_totals, is_signed=True)
    assert not goes_through(*read(statement), exchange_totals, is_signed=True)
    assert not goes_through(*read(statement), exchange_totals)


def test_absolute_convergence_serves_for_a_sign():
    given = OVER_X.format(OVER_Y.format("abs(f(x, y))")) + " <= 1"
    assert goes_through(*read(both_orders("f(x, y)", OVER_X, OVER_Y), given), exchange_totals)


@pytest.mark.parametrize(
    ("swapped", "is_true"),
    [
        ("Sum(Sum(a[i, j], (i, j, n)), (j, 1, n))", True),
        ("Sum(Sum(a[i, j], (i, j + 1, n)), (j, 1, n))", False),
        ("Sum(Sum(a[i, j], (i, j, n)), (j, 0, n))", False),
        ("Sum(Sum(a[j, i], (i, j, n)), (j, 1, n))", False),
        ("Sum(Sum(a[i, j], (i, 1, n)), (j, 1, i))", False),
    ],
)
def test_both_orders_cover_one_region(swapped, is_true):
    assert goes_through(*read(f"Sum(Sum(a[i, j], (j, 1, i)), (i, 1, n)) == {swapped}"), exchange_totals) == is_true


def test_an_integral_with_its_limits_reversed_is_no_empty_region():
    statement = (
        "Integral(Integral(f(x, y)^2, (y, 0, x)), (x, 0, T)) == Integral(Integral(f(x, y)^2, (x, y, {})), (y, 0, T))"
    )
    assert goes_through(*read(statement.format("T"), "T >= 0"), exchange_totals, is_signed=True)
    assert not goes_through(*read(statement.format("2*T"), "T < 0"), exchange_totals, is_signed=True)


@pytest.mark.parametrize(
    "statement",
    [
        both_orders("X(i)^2", "E[{}]", "Sum({}, (i, 1, N))"),
        both_orders("X(x)^2", "E[{}]", "Integral({}, (x, 0, Y))"),
        both_orders("X(x)^2", "E[{} | Y]", OVER_X),
        both_orders("f(x, y)^2", "Sup({}, (y, 0, 1))", OVER_X),
        "Integral(Sum(f(x, i)^2, (i, 0, 1)), (x, 0, 1)) == Integral(Sum(f(x, i)^2, (x, 0, 1)), (i, 0, 1))",
    ],
)
def test_only_fixed_measures_are_exchanged(statement):
    with pytest.raises(RejectedError):
        exchange_totals(*read(statement), is_signed=True)


def test_the_new_inner_total_must_converge_everywhere():
    """Tonelli's theorem gives that only almost everywhere."""
    (goal,) = read(both_orders("f(x, y)^2", OVER_X, OVER_Y))
    lhs, rhs = goal.target.args
    known = Sequent((call("defined", lhs),), goal.target)
    (need,) = (part.target for part in exchange_totals(known, is_signed=True).subgoals if "defined" in str(part.target))
    assert need.op == "forall" and need.args[0].args[0].op == rhs.args[0].op == "Integral"


def test_a_factor_that_may_vanish_shows_no_convergence():
    (goal,) = read(both_orders("c*f(x, y)^2", OVER_X, OVER_Y))
    assert "c != 0" in {str(part.target) for part in exchange_totals(Sequent((), goal.target)).subgoals}


RAY = "Integral(f(x), (x, 0, oo)) == Integral({}, (u, {}))"


def substitutes(statement, formula, inverse, is_increasing, given=""):
    goal, *functions = read(statement, given, formula, inverse)
    parameters = dict(zip(("formula", "inverse"), functions, strict=True))
    return goes_through(goal, substitute_variable, is_increasing=is_increasing, **parameters)


def test_a_substitution_on_a_ray():
    assert substitutes(RAY.format("c*f(-c*log(u))/u", "0, 1"), "u -> -c*log(u)", "x -> exp(-x/c)", False, "c > 0")


@pytest.mark.parametrize(
    ("statement", "formula", "inverse", "is_increasing"),
    [
        (RAY.format("f(-log(u))", "0, 1"), "u -> -log(u)", "x -> exp(-x)", False),
        (RAY.format("-f(-log(u))/u", "0, 1"), "u -> -log(u)", "x -> exp(-x)", True),
        (RAY.format("f(-log(u))/u", "0, 1/2"), "u -> -log(u)", "x -> exp(-x)", False),
        (RAY.format("f(-log(u))/u", "0, 2"), "u -> -log(u)", "x -> exp(-x)", False),
        (RAY.format("f(-log(u))/u", "1, 0"), "u -> -log(u)", "x -> exp(-x)", False),
        (RAY.format("f(-log(u))/u", "0, 1/2"), "u -> -log(u)", "x -> 1/4", False),
        (RAY.format("2*u*f(u^2)", "-1, oo"), "u -> u^2", "x -> sqrt(x)", True),
        ("Integral(f(x), (x, 0, 1)) == Integral(f(u - floor(u)), (u, 0, 2))", "u -> u - floor(u)", "x -> x", True),
        ("Integral(f(x), (x, 1, 0)) == Integral(f(u), (u, 2, 0))", "u -> u", "x -> x", True),
    ],
)
def test_a_substitution_is_smooth_monotone_and_onto(statement, formula, inverse, is_increasing):
    assert not substitutes(statement, formula, inverse, is_increasing)


@pytest.mark.parametrize(
    ("enough", "too_little"),
    [
        ("Sum(a[i]^2, (i, 1, n)) <= 1 for all n", "Sum(a[i]^2, (i, 1, n)) <= 1 for all n <= 9"),
        ("Sum(a[i]^2, (i, 1, n)) <= 1 for all n >= 1", "Sum(a[i]^2, (i, 2, n)) <= 1 for all n"),
    ],
)
def test_every_partial_sum_is_bounded(enough, too_little):
    assert goes_through(*read("Sum(a[i]^2, (i, 1, oo)) <= 1", enough), partial_sums, is_signed=True)
    assert not goes_through(*read("Sum(a[i]^2, (i, 1, oo)) <= 1", too_little), partial_sums, is_signed=True)


@pytest.mark.parametrize("is_signed", [False, True])
def test_bounded_partial_sums_of_both_signs_need_not_converge(is_signed):
    (goal,) = read("Sum(a[i], (i, 1, oo)) <= 1", "Sum(a[i], (i, 1, n)) <= 1 for all n")
    assert goes_through(goal, partial_sums)
    assert not goes_through(Sequent(goal.given[:1], goal.target), partial_sums, is_signed=is_signed)


@pytest.mark.parametrize(
    ("body", "is_shown"), [("3*g(x)*f(x)", True), ("c*f(x)*g(x)", False), ("f(x)*g(x) - g(x)", False)]
)
def test_a_finite_total_shows_only_a_piece_that_it_is_a_multiple_of(body, is_shown):
    _, written, piece = read("1 > 0", "", OVER_X.format(body), OVER_X.format("f(x)*g(x)"))
    goal = Sequent((call("finite", written),), call("finite", linear_form().term(piece)))
    assert goes_through(goal, finite_as_written, total=written) == is_shown


def test_a_formula_that_is_said_to_be_defined_everywhere_must_be():
    lemma, value = read("f(0) - f(0) == 0", "", "x -> 1/x")
    _, needs = lemma_instance(lemma, (("f", value),), is_everywhere=True)
    assert needs == [call("defined", value)]
