import math

import pytest

from boundcheck.numerics.certified.arrays.cubature import integral, interpolant
from boundcheck.theory.formula.reader import read_term

NAMES = [f"t{j}" for j in range(1, 11)]


@pytest.mark.parametrize(
    ("formula", "value", "width"),
    [
        ("cos(30*t1)", math.sin(30) / 30, 1e-10),
        ("sqrt(t1)", 2 / 3, 1e-9),
        ("floor(7*t1)*t2", 1.5, 1e-9),
        ("abs(t1 - 1/2)*(t1 + t2)^2", 3 / 32 + 1 / 8 + 1 / 12, 1e-9),
        ("abs(t1 - t2)", 1 / 3, 5e-3),
        ("exp(-(t1 - 0.3)^2*10^8)", math.sqrt(math.pi) / 1e4, 1e-9),
        ("exp(-(" + " + ".join(NAMES) + ")/2)", (2 - 2 * math.exp(-0.5)) ** 10, 1e-9),
        ("1 - cos(t1 + t2 + t3 + t4 + t5)", 1 - (2 * math.sin(0.5)) ** 5 * math.cos(2.5), 1e-9),
    ],
)
def test_integrals_are_enclosed(formula, value, width):
    found = integral(read_term(formula), NAMES, 1e-11, 10**6)
    assert found.lo <= value <= found.hi and found.hi - found.lo < width


def test_a_starved_budget_widens_the_enclosure_but_keeps_it():
    found = integral(read_term("cos(9*t1*t2*t3*t4)^2 + sin(9*t1*t2*t3*t4)^2"), NAMES, 1e-11, 100)
    assert found.lo < 0.999 and found.hi > 1.001


def test_a_step_function_needs_one_node_on_each_piece():
    model = interpolant(read_term("floor(5*t1)"), NAMES[:1], 1e-11, 10**4)
    assert model.axes[0].order == 1 and model.error < 1e-11
    assert model.masses.sum() == pytest.approx(2, abs=1e-11)
