"""Each test hands a rule the false goal that it would prove if a side condition were missed."""

import random
import time
from itertools import permutations

import pytest

from boundcheck.numerics.search.floats import numpy_function
from boundcheck.theory.formula.reader import read_relation, read_term
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.kernel.cones import cones_of
from boundcheck.verify.kernel.goal import Goal, RejectedError
from boundcheck.verify.kernel.rules.polynomials import after, reparametrise, substitute_differences, sum_of_squares

T, R = read_term, read_relation
DONE = ("done", ())


def goal(target, *given, integers=""):
    return Goal(tuple(map(R, given)), R(target), frozenset(integers))


def accepts(statement, rule, **parameters):
    return Prover(TACTICS, time.monotonic() + 60).by(statement, rule, **parameters) is not None


def closing(cone, depth):
    """Moves that close the cone, from trying all of them with no regard for truth."""
    if cone.shows(cone.target):
        return [DONE]
    moves = [("contradict", (k,)) for k in range(len(cone.facts))]
    moves += [(kind, (k, main)) for kind in ("terms", "norm") for k in range(len(cone.roots)) for main in range(3)]
    moves += [("split", (i, j, 1, 1)) for i, j in permutations(cone.variables, 2)]
    for move in moves if depth else ():
        try:
            found = [move]
            for child in after(cone, move):
                found += closing(child, depth - 1)
            return found
        except RejectedError:
            continue
    raise RejectedError


def some_moves_prove(statement, depth=3):
    try:
        moves = [move for cone in cones_of(statement) for move in closing(cone, depth)]
    except RejectedError:
        return False
    return accepts(statement, substitute_differences, moves=tuple(moves))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (("x^2 + y^2 >= x*y",), ("x^2 + y^2 > x*y",)),
        (("x + y > 0", "x > 0", "y >= 0"), ("x + y > 0", "x >= 0", "y >= 0")),
        (("x^2 + y^2 > x*y", "x + y > 0"), ("x^2 + y^2 > x*y", "x + y >= 0")),
        (("x^2 + y^2 >= 2*x*y", "x > 0", "y > 0"), ("x^2 + y^2 > 2*x*y", "x > 0", "y > 0")),
        (("x^3 + y^3 >= 0", "x >= 0", "y >= 0"), ("x^3 + y^3 >= 0", "x >= 0")),
        (("x^3 > y^3", "x > y", "y > 0"), ("x^3 > y^3", "x >= y", "y > 0")),
        (("x^2/y + y >= 2*x", "y > 0"), ("x^2/y + y >= 2*x", "y != 0")),
        (("x*z^2 + y*z^2 > 0", "x > 0", "y > 0", "z < 0"), ("x*z^2 + y*z^2 > 0", "x > 0", "y > 0")),
        (("sqrt(x^2 + y^2) >= x", "y > 0"), ("x >= sqrt(x^2 - y^2)", "y > 0")),
        (("sqrt(x + y) > sqrt(x)", "x >= 0", "y > 0"), ("sqrt(x + y) > sqrt(x)", "x >= 0", "y >= 0")),
        (("x + y*sqrt(x + y) > 0", "x > 0", "y >= 0"), ("y*sqrt(x + y) > 0", "x > 0", "y >= 0")),
        # The norm of the false one is zero: its three parts are equal where x = 1.
        (("1 + x^(2/3) >= 2*x^(1/3)", "x > 0"), ("-1 - x^(1/3) - x^(2/3) >= 0", "x == 1")),
        (("x*y >= y^2", "x >= y", "y >= 0"), ("x*y >= y^2", "(x - y)*z^2 >= 0", "y >= 0")),
    ],
    ids=str,
)
def test_moves_prove_the_true_goal_and_not_its_false_neighbour(true, false):
    assert some_moves_prove(goal(*true))
    assert not some_moves_prove(goal(*false))


def test_whatever_some_moves_prove_is_true_on_a_grid():
    rng, proved = random.Random(0), 0
    atoms = ["x", "y", "x*y", "x^2", "y^2", "sqrt(x^2 + 2*y^2)", "(x^2)^(1/3)", "1/(1 + x^2)", "x/(1 + y^2)"]
    grid = [{"x": x / 2, "y": y / 2} for x in range(-4, 5) for y in range(-4, 5)]
    for _ in range(150):
        terms = " + ".join(f"{rng.choice([-2, -1, 1, 1, 2])}*{atom}" for atom in rng.sample(atoms, 3))
        given = rng.sample(["x >= 0", "y > 0", "y >= 0", "x >= y", "x + y > 0", "2*y > x", "x < 0"], 2)
        statement = goal(f"{terms} {rng.choice(['>', '>='])} 0", *given)
        if some_moves_prove(statement, depth=2):
            proved += 1
            relations = (statement.relation, *statement.given)
            for point in grid:
                gaps = numpy_function(*(relation.gap for relation in relations))(point)
                target, *met = (
                    gap > 0 if r.is_strict else gap > -1e-12 for r, gap in zip(relations, gaps, strict=True)
                )
                assert target or not all(met), (statement, point)
    assert proved > 15


@pytest.mark.parametrize(
    "moves",
    [
        (),
        (DONE,),
        (("split", (0, 1, 1, 1)), DONE),
        (("split", (0, 1, 1, 1)), DONE, DONE, DONE),
        (("split", (0, 0, 1, 1)), DONE, DONE),
        (("split", (0, 1, 0, 1)), DONE, DONE),
        (("split", (0, -1, 1, 1)), DONE, DONE),
        (("split", (0, 1)), DONE, DONE),
        (("contradict", (0,)), DONE),
        (("norm", (0, 0)), DONE, DONE),
    ],
    ids=str,
)
def test_malformed_moves_are_rejected(moves):
    statement = goal("x^2 + y^2 >= x*y", "x > 0", "y > 0")
    assert accepts(statement, substitute_differences, moves=(("split", (0, 1, 1, 1)), DONE, DONE))
    assert not accepts(statement, substitute_differences, moves=moves)


def test_new_coordinates_must_reach_every_point():
    squares = {"images": {"x": T("t^2")}, "inverse": {"t": T("sqrt(abs(x))")}, "given": ()}
    assert accepts(goal("x^3 + x >= 0", "x >= 0"), reparametrise, **squares)
    assert not accepts(goal("x^3 + x >= 0"), reparametrise, **squares)
    assert not accepts(goal("x >= 0"), reparametrise, images={"x": T("t^2")}, inverse={"t": T("sqrt(x)")}, given=())
    assert not accepts(goal("x >= 0"), reparametrise, images={}, inverse={}, given=(R("x >= 0"),))


def test_new_coordinates_may_not_capture_an_old_variable():
    assert not accepts(goal("x >= y"), reparametrise, images={"x": T("y")}, inverse={"y": T("x")}, given=())


def test_new_coordinates_are_not_whole_numbers():
    halves = {"images": {"n": T("2*k")}, "inverse": {"k": T("n/2")}, "given": ()}
    assert not accepts(goal("n >= 2", "n > 0", integers="nk"), reparametrise, **halves)


def test_a_sum_of_squares_needs_its_identity_signs_and_facts():
    def proves(statement, scale, *parts):
        written = tuple((T(weight), tuple(map(R, facts))) for weight, *facts in parts)
        return accepts(statement, sum_of_squares, scale=T(scale), parts=written)

    assert proves(goal("x^2 + y^2 >= 2*x*y"), "1", ["(x - y)^2"])
    assert not proves(goal("x^2 + y^2 > 2*x*y"), "1", ["(x - y)^2"])
    assert not proves(goal("x^2 + y^2 >= 3*x*y"), "1", ["(x - y)^2"])
    assert not proves(goal("x^2 + y^2 <= 2*x*y"), "-1", ["(x - y)^2"])
    assert proves(goal("x^3 >= 0", "x >= 0"), "1", ["x^2", "x >= 0"])
    assert not proves(goal("x^3 >= 0"), "1", ["x^2", "x >= 0"])
    assert not proves(goal("x^2 > 0"), "1/x^2", ["x^4"])
