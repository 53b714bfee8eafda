"""Each test hands a rule the false goal that it would prove if a side condition were missed."""

import time
from itertools import product

import pytest

from boundcheck.theory.formula.reader import read_relation, read_term
from boundcheck.theory.terms.relation import Relation
from boundcheck.theory.terms.term import ONE, ZERO
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover, attempt
from boundcheck.verify.engines.toolkit.samples import is_plausible
from boundcheck.verify.kernel.goal import Goal
from boundcheck.verify.kernel.normal.context import context_of
from boundcheck.verify.kernel.rules import induction, symbolic_sums

T, R = read_term, read_relation


def goal(target, *given, integers="mn"):
    return Goal(tuple(map(R, given)), R(target), frozenset(integers))


def prover():
    return Prover(TACTICS, time.monotonic() + 60)


def survives(statement, rule, **parameters):
    """Whether the rule applies and asks for nothing that is seen to be false or undefined."""
    step = attempt(statement, rule, **parameters)
    checks = (
        (is_plausible if isinstance(own.target, Relation) else prover().prove for own in step.subgoals) if step else ()
    )
    return step is not None and all(check(own) for check, own in zip(checks, step.subgoals, strict=True))


def telescoping(statement, primitive, first, last, op="==", like=None, factor="1", shift=0):
    terms = {"primitive": T(primitive), "first": T(first), "last": T(last), "factor": T(factor)}
    return {"part": statement.relation.lhs, "op": op, "like": like and T(like), "shift": shift, **terms}


@pytest.mark.parametrize(
    ("target", "true", "false", "arguments"),
    [
        ("Sum(k, (k, 6, n)) == n*(n + 1)/2 - 15", "n >= 5", "n >= 1", ("k*(k + 1)/2", "6", "n")),
        ("Sum(1, (k, 1, n)) > 0", "n >= 1", "n >= 0", ("0", "1", "n", ">")),
        ("Sum(x^k, (k, 1, 9)) == (x^10 - x)/(x - 1)", "x > 1", "x >= 1", ("x^(k + 1)/(x - 1)", "1", "9")),
        ("Sum(1, (k, 1, n)) >= m", "0 <= m and m <= n", "0 <= m and 0 <= n", ("k", "1", "m")),
        ("Sum(1/(k*(k + 1)), (k, m, oo)) == 1/m", "m >= 1", "m <= -2", ("-1/(k + 1)", "m", "oo")),
    ],
)
def test_telescoping_needs_ordered_limits_and_no_poles(target, true, false, arguments):
    for given, expected in ((true, True), (false, False)):
        statement = goal(target, *given.split(" and "))
        assert survives(statement, symbolic_sums.telescope, **telescoping(statement, *arguments)) is expected


@pytest.mark.parametrize(
    ("target", "arguments"),
    [
        ("Sum(1, (k, 1, n)) == n - 1/2", ("k", "3/2", "n")),
        ("Sum(1/2^k, (k, 1, n)) == 1", ("-1/2^k", "1", "oo")),
        ("Sum(1, (k, 1, n)) <= 0", ("0", "1", "n", "<=", "Sum(0, (j, 1, n))")),
        ("Sum(k, (k, 1, n)) == k*n", ("0", "1", "n", "==", "Sum(k, (j, 1, n))")),
        ("Sum(k, (k, 1, n)) == 0", ("0", "k", "k - 1")),
        ("Product(2, (k, 1, n)) == 2*n", ("2*k", "1", "n")),
    ],
)
def test_telescoping_refuses_bad_ranges_and_captured_indices(target, arguments):
    statement = goal(target, "n >= 1")
    assert not survives(statement, symbolic_sums.telescope, **telescoping(statement, *arguments))


@pytest.mark.parametrize(("body", "primitive"), [("1/k", "log(k)"), ("sqrt(k)", "2*k*sqrt(k)/3")])
def test_of_the_two_directions_euler_maclaurin_asks_for_the_true_one(body, primitive):
    part = T(f"Sum({body}, (k, 2, 9))")
    statement = Goal((), Relation(part, "<=", ZERO))
    for order, (first, last) in product((1, -1, 2, 4, 6), (("2", "9"), ("4", "8"), ("1", "10"))):
        verdicts = []
        for op in ("<", ">"):
            ends = {"first": T(first), "last": T(last)}
            step = symbolic_sums.euler_maclaurin(
                statement, part=part, op=op, primitive=T(primitive), order=order, **ends
            )
            *sides, rest = step.subgoals
            verdicts.append(all(map(is_plausible, sides)))
            assert verdicts[-1] == context_of(statement).shows(Relation(part, op, rest.given[-1].rhs))
        assert sorted(verdicts) == [False, True]


@pytest.mark.parametrize(
    ("target", "primitive", "op"),
    [
        ("Sum(sin(pi*k)^2, (k, 1, n)) >= (n - 1)/2", "k/2 - sin(2*pi*k)/(4*pi)", ">="),
        ("Sum(1/(k - 5/2)^2, (k, 1, n)) <= 4/9 - 2/3 - 1/(n - 5/2)", "-1/(k - 5/2)", "<="),
        ("Sum(1/k, (k, 1, n)) <= 1", "0", "<="),
        ("Sum(1/k, (k, 1, n)) < 1 + log(n)", "log(k)", "<"),
    ],
)
def test_an_integral_needs_a_smooth_monotone_body_and_a_true_primitive(target, primitive, op):
    statement = goal(target, "n >= 1")
    parameters = {"part": statement.relation.lhs, "op": op, "first": ONE, "last": T("n"), "order": 1}
    assert not survives(statement, symbolic_sums.euler_maclaurin, primitive=T(primitive), **parameters)


@pytest.mark.parametrize(
    ("statement", "rule", "parameters"),
    [
        (goal("Sum(k, (k, 1, n)) == 0", "n <= 1", "n >= 0"), symbolic_sums.short_range, {"count": 0}),
        (goal("Sum(k, (k, 1, n)) == 1", "n <= 1", "n >= 0"), symbolic_sums.short_range, {"count": 1}),
        (goal("Product(-k, (k, 1, n)) > 0", "n >= 1"), symbolic_sums.sum_of_logarithms, {}),
        (goal("Product(2, (k, 1, n + 1)) >= 2", "n >= -3"), symbolic_sums.peel, {"inner": T("Product(2, (k, 1, n))")}),
        (goal("Product(1, (k, 1, n)) >= 2", "n >= 1"), symbolic_sums.peel, {"inner": T("Product(2, (k, 1, n))")}),
    ],
)
def test_rewriting_a_range_needs_its_true_length_and_body(statement, rule, parameters):
    assert not survives(statement, rule, part=statement.relation.lhs, **parameters)


@pytest.mark.parametrize(("given", "expected"), [("n >= 0", True), ("n >= -1", False)])
def test_a_classical_sum_needs_its_conditions(given, expected):
    statement = goal("Sum(binomial(n, k)*2^k*1^(n - k), (k, 0, n)) == 3^n", given)
    values = {"n": T("n"), "x": T("2"), "y": ONE}
    assert survives(statement, symbolic_sums.classical_sum, fact="binomial theorem", link=0, values=values) is expected


@pytest.mark.parametrize(
    ("statement", "start", "weight"),
    [
        (goal("n >= 1", "n >= 0"), "1", "1"),  # The start is not the least value.
        (goal("n >= 1", "n >= 0"), "0", "1"),  # The base is false.
        (goal("n >= 1", "n >= 0"), "n", "1"),
        (goal("(-1)^n >= 0", "n >= 0"), "0", "-1"),
        (goal("1 - n > 0", "n >= 0", "n <= 1"), "0", "0"),
        (goal("sin(pi*n) == 0", "n >= 0", integers=""), "0", "-1"),
        (goal("cos(2*pi*n) <= 0", "n >= 1/2"), "1/2", "1"),
        (goal("(n - 1)*(n - 2) <= 0", "n >= 1", "n != 3", "n <= 4"), "1", "0"),  # The hypotheses skip a value.
        (goal("1/(3 - n) >= 0", "n >= 0"), "0", "abs((3 - n)/(2 - n))"),  # The chain breaks at a pole.
    ],
)
def test_induction_needs_a_base_and_an_unbroken_chain(statement, start, weight):
    assert not survives(statement, induction.induction, variable="n", start=T(start), way=1, weight=T(weight))


def test_induction_runs_down_as_well_as_up():
    statement = goal("2^n <= 2^m", "n <= m")
    assert prover().by(statement, induction.induction, variable="n", start=T("m"), way=-1, weight=ONE)
    assert not survives(
        goal("2^n >= 2^m", "n <= m"), induction.induction, variable="n", start=T("m"), way=-1, weight=ONE
    )


def test_residues_cover_every_class_of_an_integer():
    assert not survives(goal("floor(n/3) >= (n - 1)/3"), induction.residues, variable="n", modulus=3)
    assert survives(goal("floor(n/3) >= (n - 2)/3"), induction.residues, variable="n", modulus=3)
    assert not attempt(goal("floor(x) == x"), induction.residues, variable="x", modulus=2)


def test_only_integers_are_whole_for_z3():
    assert attempt(goal("2*n != 2*m + 1"), induction.integer_arithmetic)
    assert not attempt(goal("2*x != 2*m + 1"), induction.integer_arithmetic)
    assert not attempt(goal("2*2^n != 1"), induction.integer_arithmetic)
