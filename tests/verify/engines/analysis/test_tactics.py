"""Each tactic proves a goal of its own kind, and fails on a near miss."""

import math

import pytest

from boundcheck.theory.formula.reader import read_relation, read_relations
from boundcheck.verify.checks.explain import explanation_of
from boundcheck.verify.engines.analysis import (
    angles,
    both_sides,
    changes_of_variable,
    function_bounds,
    monotone_elimination,
    range_cuts,
    sign_cases,
    solved_hypotheses,
)
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.engines.toolkit.variable_range import by_elimination
from boundcheck.verify.kernel.goal import Goal

CASES = [
    (monotone_elimination.by_monotonicity, "x > 0", "log(1 + x) > 2*x/(2 + x)", "log(1 + x) > 2.01*x/(2 + x)"),
    (monotone_elimination.by_concavity, "0 <= x <= 1", "sin(pi*x/2) >= x", "sin(pi*x/2) >= 1.001*x"),
    (monotone_elimination.by_zero_derivative, "x > 0", "atan(x) + atan(1/x) == pi/2", "atan(x) + atan(1/x) == 1.5708"),
    (range_cuts.by_points_of_equality, "x > 0", "x*log(x) >= x - 1", "x*log(x) > x - 1"),
    (range_cuts.by_special_points, "x > 0 and a > 0", "a*log(x) <= x + a*log(a/E)", "a*log(x) <= x + a*log(a/3)"),
    (range_cuts.by_taylor_expansion, "0 <= x <= 1", "cos(x) <= exp(-x^2/2)", "cos(x) <= exp(-x^2/1.99)"),
    (range_cuts.by_cutting_off_an_end, "x >= 1", "exp(x) >= 2*x^2 - 0.7", "exp(x) >= 2*x^2"),
    (sign_cases.by_kinks, "x >= -1", "abs(atan(x)) <= abs(x)", "abs(atan(x)) < abs(x)"),
    (sign_cases.by_factors, "x > 0", "(x - 1)*(x*log(x) + x - 1) >= 0", "(x - 1)*(x*log(x) + x - 2) >= 0"),
    (both_sides.by_logarithms, "x > 0", "x^(1/x) <= exp(1/E)", "x^(1/x) <= 1.444"),
    (both_sides.by_exponentials, "a > 0", "log(1 + a^2) >= log(2) + log(a)", "log(1 + a^2) >= log(3) + log(a)"),
    (both_sides.by_powers, "x >= 0", "sqrt(1 - exp(-x)) <= 1 - exp(-x)/2", "sqrt(1 - exp(-x)) <= 1 - exp(-x)/1.9"),
    (both_sides.by_inverting, "x >= 0", "LambertW(x) <= log(1 + x)", "LambertW(x) <= log(1 + x)/2"),
    (function_bounds.by_classical_bounds, "x > 0", "digamma(x) < log(x) - 1/(2*x)", "digamma(x) < log(x) - 1/x"),
    (angles.by_addition_formulas, "x > 0", "cos(2*x) == 1 - 2*sin(x)^2", "cos(2*x) == 1 - sin(x)^2"),
    (angles.by_sines, "1 > 0", "atan(1/2) + atan(1/3) == pi/4", "atan(2) + atan(3) == -pi/4"),
    (by_elimination, "x + y == 1", "exp(x) >= 2 - y", "exp(x) >= 2.01 - y"),
    (solved_hypotheses.by_solving_hypotheses, "x^3 >= 8", "exp(x) >= 3*x", "exp(x) >= 4*x"),
    (changes_of_variable.by_symmetry, "0 < b < a", "log(a/b)*(a + b) > 2*(a - b)", "log(a/b)*(a + b) > 2.1*(a - b)"),
    (
        changes_of_variable.by_new_variable,
        "0 < x < y",
        "exp(y) - exp(x) >= (y - x)*exp(x)",
        "exp(y) - exp(x) >= (y - x)*exp(y)",
    ),
]


def run(tactic, given, target, effort):
    prover = Prover(TACTICS, math.inf)
    prover.begin_round(effort)
    goal = Goal(read_relations(given), read_relation(target))
    theorem = tactic(goal, prover)
    assert theorem is None or theorem.goal == goal
    return theorem


@pytest.mark.parametrize(("tactic", "given", "true", "false"), CASES, ids=[case[0].__name__ for case in CASES])
def test_tactic(tactic, given, true, false):
    assert run(tactic, given, true, effort=2)
    assert not run(tactic, given, false, effort=0)


def test_a_symmetric_case_is_proved_once():
    explanation = explanation_of(run(range_cuts.by_points_of_equality, "1 > 0", "cosh(x) >= 1 + x^2/2", effort=1))
    assert explanation[-1].strip() == "If x > 0: This is the other case, by symmetry."


def test_a_proof_names_the_derivative_and_the_end():
    explanation = explanation_of(run(monotone_elimination.by_monotonicity, "x >= 0", "sin(x) <= x", effort=0))
    assert explanation == ("x - sin(x) increases in x, its derivative being 1 - cos(x), and is 0 at x = 0.",)
