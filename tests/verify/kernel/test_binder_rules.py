"""Each rule about sums, integrals and derivatives refuses the false step that a missed side condition would allow."""

import time

import pytest

from boundcheck.theory.formula.reader import read_relation, read_term
from boundcheck.theory.terms.term import BINDERS, subterms
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import Goal, Regular, Undefined
from boundcheck.verify.kernel.rules import binder_regularity as regularity
from boundcheck.verify.kernel.rules import binders

t = read_term


def goal_of(target, *given, integers=""):
    target = read_relation(target) if isinstance(target, str) else target
    return Goal(tuple(map(read_relation, given)), target, frozenset(integers))


def defined(text, *given, integers=""):
    return goal_of(Regular(t(text)), *given, integers=integers)


def smooth(text, *given, grade="differentiable"):
    return goal_of(Regular(t(text), grade, "a"), *given)


def continuous(text, *given):
    return smooth(text, *given, grade="continuous")


def no_derivative(body, *given):
    return goal_of(Undefined(t(f"DerivativeAt({body}, x, 0)")), *given)


def follows(goal, rule, **parameters):
    if "part" in rule.types:
        term = goal.target.term if isinstance(goal.target, Regular) else goal.target.gap
        parameters["part"] = next(node for node in subterms(term) if node.op in BINDERS)
    prover = Prover(TACTICS, time.monotonic() + 120)
    prover.begin_round(0)
    return prover.by(goal, rule, **parameters) is not None


def gamma_integral(a, s):
    return ((t("1"), "gamma integral", {"a": t(a), "s": t(s), "q": t("1")}),)


OPEN, CLOSED = (False, False), (True, True)
# A rule, its parameters, a goal that it proves, and one that it must not.
# fmt: off
CASES = {
    "a pole inside": (binders.antiderivative, {"primitive": t("-1/x"), "closed": CLOSED},
        goal_of("Integral(1/x^2, (x, 1, 2)) == 1/2"), defined("Integral(1/x^2, (x, -1, 1))")),
    "a jump in the primitive": (binders.antiderivative, {"primitive": t("atan(tan(x))"), "closed": CLOSED},
        defined("Integral(1, (x, 0, 1))"), goal_of("Integral(1, (x, 0, pi)) == 0")),
    "a jump at a closed end": (binders.antiderivative, {"primitive": t("x + floor(x)"), "closed": CLOSED},
        defined("Integral(1, (x, 1/4, 1/2))"), goal_of("Integral(1, (x, 1/2, 1)) == 3/2")),
    "limits the wrong way round": (binders.antiderivative, {"primitive": t("x^2"), "closed": CLOSED},
        goal_of("Integral(2*x, (x, 0, 1)) == 1"), goal_of("Integral(5, (x, 1, 0)) == -1")),
    "open ends that meet": (binders.antiderivative, {"primitive": t("abs(x)/x"), "closed": OPEN},
        defined("Integral(0, (x, 0, 1))"), goal_of("Integral(0, (x, 0, 0)) == -2")),
    "an infinite limit": (binders.antiderivative, {"primitive": t("x^(1 - p)/(1 - p)"), "closed": (True, False)},
        defined("Integral(x^(-p), (x, 1, oo))", "p > 1"), defined("Integral(x^(-p), (x, 1, oo))", "p < 1")),
    "divergent summands": (binders.linearity, {"parts": ((t("1"), t("1/x")), (t("-1"), t("1/(x + 1)")))},
        defined("Integral(1/(x*(x + 1)), (x, 1, 2))"), defined("Integral(1/(x*(x + 1)), (x, 1, oo))")),
    "a cancelled pole in a sum": (binders.linearity, {"parts": ((t("1"), t("1")),)},
        defined("Sum(k/k, (k, 1, 3))"), defined("Sum(k/k, (k, 0, 3))")),
    "a cut beyond the end": (binders.split_range, {"at": t("3"), "extend": False},
        goal_of("Sum(k, (k, 1, 4)) == 10"), goal_of("Sum(k, (k, 1, 1)) == 3")),
    "a cut between integers": (binders.split_range, {"at": t("c"), "extend": False},
        defined("Sum(1/k, (k, 1, 4))", "c == 2"), defined("Sum(1/(k - 2), (k, 1, 4))", "c == 5/2")),
    "extending an empty sum": (binders.split_range, {"at": t("0"), "extend": True},
        goal_of("Sum(k, (k, 3, 4)) == 7"), goal_of("Sum(k, (k, 3, 1)) == -2")),
    "a fractional shift": (binders.change_variable, {"shift": t("1/2"), "scale": t("1"), "way": 1},
        defined("Integral(x, (x, 0, 1))"), defined("Sum(1/k, (k, -1, 1))")),
    "a negative scale": (binders.change_variable, {"shift": t("0"), "scale": t("a"), "way": 1},
        defined("Integral(exp(-x), (x, 0, oo))", "a > 0"), defined("Integral(exp(x), (x, 0, oo))", "a < 0")),
    "a fact's conditions": (binders.tabulated, {"instances": gamma_integral("1", "s")},
        defined("Integral(x^(s - 1)*exp(-x), (x, 0, oo))", "s > 0"),
        defined("Integral(x^(s - 1)*exp(-x), (x, 0, oo))", "-1 < s", "s < 0")),
    "a fact's limits": (binders.tabulated, {"instances": gamma_integral("1", "1")},
        goal_of("Integral(exp(-x), (x, 0, oo)) == 1"), goal_of("Integral(exp(-x), (x, 1, oo)) == 1")),
    "a fact that captures the variable": (binders.tabulated, {"instances": gamma_integral("1", "1 + 0*x")},
        None, defined("Integral(exp(-x), (x, 0, oo))")),
    "orientation": (binders.compare_bodies, {},
        goal_of("Integral(exp(x^2), (x, 0, a)) >= 0", "a >= 0"), goal_of("Integral(exp(x^2), (x, 0, a)) >= 0")),
    "a strict empty integral": (binders.compare_bodies, {},
        goal_of("Integral(exp(x^2), (x, 0, a)) > 0", "a > 0"), goal_of("Integral(exp(x^2), (x, 0, a)) > 0", "a >= 0")),
    "a strict empty sum": (binders.compare_bodies, {},
        goal_of("Sum(1, (k, 1/3, 4/3)) > 0"), goal_of("Sum(1, (k, 1/3, 2/3)) > 0")),
    "a kink": (binders.differentiate, {},
        defined("Derivative(floor(x) + abs(x), x)", "x == 1/2"), defined("Derivative(floor(x), x)", "x == 1")),
    "a kink at a point": (binders.differentiate, {},
        defined("DerivativeAt(floor(x), x, 1/2)", "x == 1"), defined("DerivativeAt(floor(x), x, 1)", "x == 1/2")),
    "a pole among the terms": (regularity.termwise, {},
        defined("Sum(1/k, (k, 1, n))", integers="n"), defined("Sum(1/(k - 3), (k, 1, n))", integers="n")),
    "a moving limit": (regularity.termwise, {}, smooth("Sum(a^2*k, (k, 1, 9))"), smooth("Sum(k, (k, 1, a))")),
    "slow decay": (regularity.convergent, {"powers": (None, t("p"))},
        defined("Sum(1/k^p, (k, 1, oo))", "p > 1"), defined("Sum(1/k^p, (k, 1, oo))", "p >= 1")),
    "a singular end": (regularity.convergent, {"powers": (t("3/2"), None)},
        defined("Integral(a/sqrt(x), (x, 0, 1))"), defined("Integral(a/x, (x, 0, 1))", "a > 0")),
    "a singular end taken as closed": (regularity.convergent, {"powers": (None, None)},
        defined("Integral(a/x, (x, 1, 2))"), defined("Integral(a/x, (x, 0, 2))")),
    "a bound on one side only": (regularity.dominated, {"bound": t("1/k^2")},
        defined("Sum(sin(a*k)/k^2, (k, 1, oo))"), defined("Sum(-1/k, (k, 1, oo))")),
    "a jump at the moving end": (regularity.smooth_integral, {},
        smooth("Integral(exp(x^2), (x, 0, a))"), smooth("Integral(floor(x), (x, 0, a))", "a == 1")),
    "limits that may meet": (regularity.smooth_integral, {},
        continuous("Integral(1/t, (t, a, 2*a))", "a > 0"), continuous("Integral(1/t, (t, a, 2*a))", "a == 0")),
    "limits that meet at a pole": (regularity.smooth_integral, {"singular": (t("0"),)},
        continuous("Integral(1/sqrt(t), (t, a, 2*a))", "a == 0"), continuous("Integral(1/t, (t, a, 2*a))", "a == 0")),
    "a pole on one side of the meeting": (regularity.smooth_integral, {"singular": (t("0"),)},
        continuous("Integral(exp(-1/t^2), (t, a, 2*a))", "a == 0"),
        continuous("Integral(exp(-1/t), (t, a, 2*a))", "a == 0")),
    "a pole that is not listed": (regularity.smooth_integral, {"singular": (t("0"),)},
        continuous("Integral(1/(t - 1), (t, a, 2*a))", "a == 0"),
        continuous("Integral(1/(t - 1), (t, a, 2*a - 1))", "a == 1")),
    "an undefined singular point": (regularity.smooth_integral, {"singular": (t("1/a"),)},
        None, continuous("Integral(1/t, (t, a, 2*a))", "a == 0")),
    "barely too large to integrate": (regularity.smooth_integral, {"singular": (t("0"),)},
        continuous("Integral(1/(t*log(t)^2), (t, a^2, a))", "a == 0"),
        continuous("Integral(1/(t*log(t)), (t, a^2, a))", "a == 0")),
    "an infinite range": (regularity.smooth_integral, {},
        smooth("Integral(sin(a*x), (x, 0, 1))"),
        smooth("Integral(sin(a*x)/x, (x, 0, oo))", "a == 0", grade="continuous")),
    "a kink in the first derivative": (regularity.smooth_derivative, {},
        smooth("Derivative(a*abs(a), a)", "a > 0"), smooth("Derivative(a*abs(a), a)", "a >= 0")),
    "a pole outside the range": (regularity.pole, {"at": t("0"), "way": 1},
        goal_of(Undefined(t("Integral(1/x, (x, 0, 1))"))), goal_of(Undefined(t("Integral(1/x, (x, 1/2, 1))")))),
    "a mild singularity": (regularity.pole, {"at": t("0"), "way": 1},
        None, goal_of(Undefined(t("Integral(1/sqrt(x), (x, 0, 1))")))),
    "a pole on the other side": (regularity.pole, {"at": t("0"), "way": -1},
        None, goal_of(Undefined(t("Integral(exp(-1/x), (x, 0, 1))")))),
    "divergence for only some parameters": (regularity.undefined_by_enclosure, {},
        goal_of(Undefined(t("Sum(a^k, (k, 0, oo))")), "a >= 2", "a <= 3"),
        goal_of(Undefined(t("Sum(a^k, (k, 0, oo))")), "a >= 1/2", "a <= 3")),
    "an unbounded slope": (regularity.slope_jumps, {"ways": (1,), "width": t("1/2")},
        no_derivative("Integral(1/sqrt(abs(t)), (t, 0, x))"), no_derivative("Integral(sqrt(abs(t)), (t, 0, x))")),
    "two limits of the slope": (regularity.slope_jumps, {"ways": (1, -1), "width": t("1/2")},
        no_derivative("abs(x)"), no_derivative("x*abs(x)")),
    "one side twice": (regularity.slope_jumps, {"ways": (1, 1), "width": t("1/2")}, None, no_derivative("x*abs(x)")),
    "limits that differ for only some parameters": (regularity.slope_jumps, {"ways": (1, -1), "width": t("1/2")},
        no_derivative("a*abs(x)", "a > 0"), no_derivative("a*abs(x)", "a >= 0")),
    "no values on one side": (regularity.one_sided, {"way": -1, "width": t("1/2")},
        no_derivative("Integral(sqrt(t), (t, 0, x))"), no_derivative("Integral(sqrt(t + 1/4), (t, 0, x))")),
    "a side of no width": (regularity.one_sided, {"way": -1, "width": t("0")}, None, no_derivative("x")),
    "a stretch outside the range": (regularity.undefined_stretch, {"low": t("-1"), "high": t("0")},
        goal_of(Undefined(t("Integral(sqrt(x), (x, 1, -1))"))), goal_of(Undefined(t("Integral(sqrt(x), (x, 0, 1))")))),
    "a stretch of one point": (regularity.undefined_stretch, {"low": t("0"), "high": t("0")},
        None, goal_of(Undefined(t("Integral(x/x, (x, -1, 1))")))),
    "a true identity": (regularity.precisely, {"bits": 256},
        goal_of("Sum(1/k^2, (k, 1, oo)) > pi^2/6 - 1e-45"), goal_of("Sum(1/k^2, (k, 1, oo)) != pi^2/6")),
}
# fmt: on


@pytest.mark.parametrize("name", CASES)
def test_the_rule_tells_the_two_apart(name):
    rule, parameters, true, false = CASES[name]
    assert true is None or follows(true, rule, **parameters)
    assert not follows(false, rule, **parameters)


@pytest.mark.parametrize(
    "divergent",
    [
        "Integral(x^(1 - x)*Integral(1/t^3, (t, x, 2*x)), (x, 0, 2))",
        "Integral(x^(1 - x) + Integral(exp(t)/t^2, (t, x, 2*x)), (x, 0, 2))",
    ],
)
def test_an_inner_range_that_closes_on_a_pole_does_not_converge(divergent):
    assert not follows(defined(divergent), regularity.convergent, powers=(None, None))
    assert follows(defined(divergent.replace("(x, 0, 2)", "(x, 1, 2)")), regularity.convergent, powers=(None, None))
