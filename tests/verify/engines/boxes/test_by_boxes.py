"""The search for subdivisions."""

import math

import pytest

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.engines.boxes.subdivision import by_boxes
from boundcheck.verify.engines.refute.refuter import Refuter
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.goal import Goal


def searched(claim, work=2500):
    prover = Prover(TACTICS, math.inf)
    prover.begin_round(2)
    start = prover.work
    theorem = by_boxes(Goal(claim.given, claim.statement[0], claim.integers), prover, work)
    return theorem, prover, start - prover.work


def cube(lo, hi, names):
    return [f"{lo} <= {name} <= {hi}" for name in names]


@pytest.mark.parametrize(
    "statement, good, bad, given, integers",
    [
        ("sin(x + y) + (x - y)^2 - 1.5*x + 2.5*y + 1 >= {}", "-1.913223", "-1.9132229", cube(-3, 3, "xy"), ""),
        ("abs(exp(x) - 1 - x - x^2/2) <= {}", "1.7092/10^4", "1.709/10^4", cube(-0.1, 0.1, "x"), ""),
        ("a^2 + b^2 + c^2 + d^2 + f^2 + g^2 - a*b - b*c - c*d - d*f - f*g - a > {}", "-0.4286", "-0.4285",
         cube(-1, 1, "abcdfg"), ""),
        ("x + 2*y <= {}", "2.23607", "2.23606", ["x^2 + y^2 <= 1"], ""),
        ("exp(x)*y <= {}", "1.4586", "1.4585", ["x^2 + y^2 == 1"], ""),
        ("sin(x)/x + exp(-x) >= {}", "-0.2064", "-0.206", ["x >= 1"], ""),
        ("abs(sin(n)) > {}", "1/40000", "1/30000", ["1 <= n <= 400"], "n"),
        ("(cos(x) - x)*(cos(x) - x) + x - x > {}", "-1/10^30", "1/10^30", cube(0, 1, "x"), ""),
        ("exp(x - 1) - x + cosh(y) - 1 + (x - 1)*sin(y)/2 >= {}", "0", "1/10^9", cube(-1, 2, "xy"), ""),
    ],
)  # fmt: skip
def test_a_tight_bound_is_proved_and_its_neighbour_is_not(statement, good, bad, given, integers):
    assert searched(make_claim(statement.format(good), given, integers))[0]
    assert not searched(make_claim(statement.format(bad), given, integers), work=300)[0]


@pytest.mark.parametrize(
    "statement, given",
    [
        ("sin(x) <= x", ["0 <= x <= 1"]),
        ("exp(x) > x^2", ["x >= 0"]),
        ("x^2 + y^2 >= 2*x*y", cube(-1, 1, "xy")),
        ("x*exp(y) + 1 > x", ["x >= 0", "y >= 0"]),
    ],
)
def test_a_hopeless_goal_is_given_up_at_once(statement, given):
    theorem, _, work = searched(make_claim(statement, given))
    assert theorem is None and work < 20


def test_a_violating_cell_gives_the_refuter_a_counterexample():
    claim = make_claim("sin(5*x) + x^2/100 > -0.999", ["-2 <= x <= 2", "y > x"])
    theorem, prover, _ = searched(claim)
    refuter = Refuter(claim, prover)
    refuter.round(prover.effort)
    assert theorem is None and refuter.examine_suspects()
