"""Each test hands a rule the false goal that it would prove if a side condition were missed."""

import time

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_relation, read_term
from boundcheck.theory.terms.relation import Relation
from boundcheck.theory.terms.term import MINUS_OO, ONE, OO, ZERO, sym
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import Fails, Goal, Holds, Regular, RejectedError, Undefined
from boundcheck.verify.kernel.queries.polynomial_query import Query
from boundcheck.verify.kernel.rules import algebra, binders, claims, classical, logic, monotonicity, regularity, smt
from boundcheck.verify.kernel.theorem import Theorem

T, R = read_term, read_relation


def goal(target, *given, integers=""):
    return Goal(tuple(map(R, given)), R(target), frozenset(integers))


def accepts(statement, rule, **parameters):
    return Prover(TACTICS, time.monotonic() + 60).by(statement, rule, **parameters) is not None


def leaves_open(statement, rule, **parameters):
    """Whether the rule refuses, or asks for a subgoal that cannot be proved."""
    return not accepts(statement, rule, **parameters)


def rising(lower, upper=(OO, "open"), strict=False):
    return {"variable": "x", "lower": lower, "upper": upper, "facts": (), "way": 1, "strict": strict}


@pytest.mark.parametrize(
    "false",
    [
        goal("sqrt(x^2) == x"),
        goal("log(x^2) == 2*log(abs(x)) + 1"),
        goal("x^2 > 0"),
        goal("x^2 - x*y + y^2 > 0"),
        goal("x^2 - 2.001*x*y + y^2 + 1 >= 0"),
        goal("x^2 - 2*x*y + y^2 + z^2 > 0", "x > 0"),
        goal("x^3 - x^2*y + x*y^2 + z^2 >= 0"),
        goal("y >= 0", "x^2*y >= 0"),
        goal("(x^2)^(1/2)*y >= 0", "x*y >= 0"),
        goal("x >= 1", "x > 0"),
        goal("0^x == 0", "x >= 0"),
        goal("sin(x) > 0", "x > 0", "x <= pi"),
        goal("(-1)^(2*x) == 1"),
        goal("(log(6) - log(2) - log(3))^2 > 0"),
        goal("1 - x >= 3*sqrt(-x)", "x < 0"),
        goal("1 + (-x)^(-3) >= 3*(-x)^(-3/2)", "x < 0"),
    ],
)
def test_evident_and_z3(false):
    assert leaves_open(false, algebra.evident)
    assert leaves_open(false, smt.real_arithmetic, resources=10**5)


def test_z3_takes_only_the_goals_own_query():
    true = goal("x^2 + y^2 >= x*y")
    assert accepts(true, smt.real_arithmetic, resources=10**5)


def test_a_definite_quadratic_is_evident_on_either_side_of_zero():
    assert accepts(goal("1 + x > 3/2*sqrt(x)", "x > 0"), algebra.evident)
    assert accepts(goal("1 - x > 3/2*sqrt(-x)", "x < 0"), algebra.evident)


def test_numbers_too_long_to_write_out_are_left_alone():
    assert leaves_open(goal("x*y + y^2 > x", "x >= 0", "x <= exp(-10^12)"), algebra.evident)
    with pytest.raises(RejectedError, match="too long"):
        Query(goal("x^2 + y^2 >= sqrt(1e5000 + 1)*x*y"))


def test_nothing_equals_or_differs_from_infinity():
    assert leaves_open(goal("x == x"), logic.lemma, fact=Relation(OO, "!=", ONE))


def test_a_lemma_or_case_or_weight_must_be_defined():
    assert leaves_open(goal("x >= 0"), logic.lemma, fact=R("sqrt(x) >= 0"))
    assert leaves_open(goal("x > 0"), logic.cases, test=R("log(x) >= 0"))
    assert leaves_open(goal("x^2 > 0"), algebra.combine, parts=((ONE, R("x^4/x^2 > 0")),))
    assert leaves_open(goal("x >= 0"), algebra.combine, parts=((T("sqrt(x)"), R("sqrt(x) >= 0")),))


def test_generalising_checks_the_instance():
    general = {"given": (R("u > 0"),), "target": R("u >= 1"), "integers": ("u",), "values": {"u": sym("x")}}
    assert accepts(goal("x >= 1", "x > 0", integers="x"), logic.generalise, **general)
    assert leaves_open(goal("x >= 1", "x > 0"), logic.generalise, **general)
    assert leaves_open(goal("x >= 1", integers="x"), logic.generalise, **general)


def test_sides_must_lie_where_the_function_increases():
    assert leaves_open(goal("1 <= -2"), algebra.raise_sides, exponent=2)
    assert leaves_open(goal("1 == -1"), algebra.raise_sides, exponent=2)
    assert leaves_open(goal("pi == 0"), algebra.apply_increasing, function="sin")
    assert leaves_open(goal("x >= 0"), algebra.apply_increasing, function="log")


def test_monotonicity_needs_an_unbroken_segment():
    assert accepts(goal("exp(x) >= 1 + x", "x >= 0"), monotonicity.monotone, **rising((ZERO, "closed")))
    for false, start in [
        (goal("-1/x >= 0", "x >= -1"), (-ONE, "closed")),
        (goal("-1/x >= 0", "x^2 >= 1"), (MINUS_OO, "open")),
        (goal("-floor(x) >= 0", "x >= 0"), (ZERO, "closed")),
        (goal("-ceiling(x) >= 0", "x >= 0", "x <= 1"), (ZERO, "closed")),
        (goal("0^x >= 1", "x >= 0"), (ZERO, "closed")),
        (goal("x >= 0"), (ZERO, "closed")),
        (goal("cos(2*pi*x)*x >= x - sin(pi*x)", "x >= 0", integers="x"), (ZERO, "closed")),
    ]:
        assert leaves_open(false, monotonicity.monotone, **rising(start)), false


def test_strictness_needs_distance_from_the_end():
    assert accepts(goal("exp(x) > 1", "x > 0"), monotonicity.monotone, **rising((ZERO, "touching"), strict=True))
    for kind in ("closed", "touching", "open"):
        assert leaves_open(goal("exp(x) > 1", "x >= 0"), monotonicity.monotone, **rising((ZERO, kind), strict=True))


def test_concavity_checks_the_slope_and_both_ends():
    def hump(slope):
        ends = {"lower": (ZERO, "closed"), "upper": (ONE, "closed")}
        return {"variable": "x", **ends, "facts": (), "slope": T(slope), "weight": ONE, "strict": False}

    assert accepts(goal("x - x^2 >= 0", "x >= 0", "x <= 1"), monotonicity.rises_then_falls, **hump("1 - 2*x"))
    assert leaves_open(goal("x^2 - x >= 0", "x >= 0", "x <= 1"), monotonicity.rises_then_falls, **hump("1 - 2*x"))
    assert leaves_open(goal("x - 2*x^2 >= 0", "x >= 0", "x <= 1"), monotonicity.rises_then_falls, **hump("1 - 4*x"))


def test_taylor_needs_an_exact_zero_and_a_small_remainder():
    near, at_zero = ("x >= -1/2", "x <= 1/2"), {"variable": "x", "centre": ZERO, "order": 2}
    assert accepts(goal("cosh(x) >= 1", *near), monotonicity.taylor, **at_zero)
    assert leaves_open(goal("cosh(x) > 1", *near), monotonicity.taylor, **at_zero)
    assert leaves_open(goal("cosh(x) >= 1 + x/10^60", *near), monotonicity.taylor, **at_zero)
    assert leaves_open(goal("x^2 >= 10^9*x^20", *near), monotonicity.taylor, **at_zero)


def test_a_fact_needs_its_conditions():
    assert leaves_open(goal("x >= -1/E"), classical.quote, fact="lambert", values={"x": sym("x")})


def test_substitution_needs_an_equation_that_holds_around_the_point():
    at_zero = (R("x == 0"),)
    assert accepts(goal("cos(x) >= 1", "x == 0"), logic.eliminate, variable="x", value=ZERO)
    assert leaves_open(goal("cos(x) >= 1", "x >= 0"), logic.eliminate, variable="x", value=ZERO)
    assert leaves_open(goal("x >= 0"), logic.rewrite, old=sym("x"), new=T("sqrt(x)^2"))
    kink = Goal(at_zero, Regular(T("abs(x)"), "differentiable", "x"))
    assert leaves_open(kink, logic.rewrite, old=T("abs(x)"), new=ZERO)
    assert leaves_open(kink, logic.eliminate, variable="x", value=ZERO)


def test_only_a_contradiction_is_absurd():
    assert accepts(goal("x > 5", "x > 1", "x < 1"), logic.absurd)
    assert leaves_open(goal("x > 5", "x >= 1", "x <= 1"), logic.absurd)


def test_the_angles_must_add_up():
    double = {"wave": T("sin(2*x)"), "angles": (sym("x"), sym("x"))}
    assert accepts(goal("sin(2*x) == 2*sin(x)*cos(x)"), algebra.add_angles, **double)
    assert leaves_open(goal("sin(2*x) == sin(x)"), algebra.add_angles, wave=T("sin(2*x)"), angles=(sym("x"),))


@pytest.mark.parametrize("term", ["1/x", "0*log(x)", "(x/x)^0", "x^(y - 1)", "gamma(x)", "Sum(1/(x + k), (k, 0, 2))"])
def test_one_bad_end_is_not_defined(term):
    reaching_zero = Goal(tuple(map(R, ["x >= 0", "x <= 1", "y >= 0", "y <= 1"])), Regular(T(term)))
    assert leaves_open(reaching_zero, regularity.defined_by_enclosure)
    nodes = regularity.open_conditions(reaching_zero)
    for choices in [{}, *(dict.fromkeys(nodes, choice) for choice in range(-1, 4))]:
        assert leaves_open(reaching_zero, regularity.regular, choices=choices)


def test_undefined_means_that_every_way_fails():
    def undefined(term):
        return Goal((), Undefined(T(term)))

    assert accepts(undefined("sqrt(-1)"), regularity.outside_domain, choices=(0,))
    assert leaves_open(undefined("sqrt(0)"), regularity.outside_domain, choices=(0,))
    for choices in [(0,), (0, 0)]:
        assert leaves_open(undefined("gamma(-1/2)"), regularity.outside_domain, choices=choices)
    assert accepts(undefined("1 + log(0)"), regularity.undefined_part, part=T("log(0)"))
    assert leaves_open(undefined("1 + log(2)"), regularity.undefined_part, part=T("log(0)"))
    assert leaves_open(undefined("Sum(log(0), (k, 1, 0))"), regularity.undefined_part, part=T("log(0)"))


@pytest.mark.parametrize(
    ("rule", "part", "right", "wrong"),
    [
        (binders.write_out, "Sum(k, (k, 1/2, 5/2))", 3, 6),
        (binders.write_out, "Sum(k, (k, 3, 1))", 0, -2),
        (binders.reverse_range, "Integral(t, (t, 2, 0))", -2, 2),
        (binders.reverse_range, "Sum(k, (k, 3, 1))", None, -6),
    ],
)
def test_limits_keep_their_meaning(rule, part, right, wrong):
    assert right is None or accepts(goal(f"{part} == {right}"), rule, part=T(part))
    assert leaves_open(goal(f"{part} == {wrong}"), rule, part=T(part))


def test_a_claim_needs_definedness_and_a_point():
    assert leaves_open(Holds(make_claim("x/x == 1")), claims.holds, point={}, constants={})
    assert leaves_open(Holds(make_claim("x < 0", ["x > 1", "x < 0"])), claims.holds, point={"x": ONE}, constants={})
    hidden = Holds(make_claim("x <= C", ["x > 0"], constants=["C"]))
    assert leaves_open(hidden, claims.holds, point={"x": ONE}, constants={"C": sym("x")})


@pytest.mark.parametrize(
    ("given", "integers", "is_met"),
    [
        (["cos(x) == x"], [], True),
        (["cos(x) == x", "x > 0.9"], [], False),
        (["cos(x) == x"], ["x"], False),
        (["cos(x) == x", "sin(x) == x"], [], False),
        (["cos(x) == x + 2"], [], False),
        (["1/(2*x - 1) == 0"], [], False),
        (["floor(2*x) == 1/2"], [], False),
    ],
)
def test_an_equation_is_solved_only_by_a_continuous_crossing(given, integers, is_met):
    claim = Holds(make_claim("x^2 >= 0", given, integers))
    assert accepts(claim, claims.holds, point={}, constants={}, crossing=("x", ZERO, ONE)) == is_met


def test_a_counterexample_must_be_admissible():
    claim = Fails(make_claim("n >= 1", ["log(n) > -9"], integers=["n"]))
    for value in ("1/2", "0", "-1", "1/0", "n"):
        assert leaves_open(claim, claims.counterexample, point={"n": T(value)}, link=0)
        assert leaves_open(claim, claims.undefined_at, point={"n": T(value)}, link=0)


def test_a_theorem_needs_every_premise():
    with pytest.raises(RejectedError):
        Theorem(logic.cases(goal("x >= 0"), test=R("x > 1")))
