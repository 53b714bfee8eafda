"""Subdivisions and tangent planes that would prove something false are rejected."""

import pytest

from boundcheck.theory.formula.reader import read_relation, read_relations, read_term
from boundcheck.verify.kernel.goal import Goal, RejectedError
from boundcheck.verify.kernel.rules.boxes import subdivide
from boundcheck.verify.kernel.rules.convexity import above_tangent


def goal(target, *given, integers=""):
    facts = tuple(fact for text in given for fact in read_relations(text))
    return Goal(facts, read_relation(target), frozenset(integers))


def subdivided(goal, cells, constraints=(), holes=()):
    holes = tuple({name: tuple(map(read_term, ends)) for name, ends in hole.items()} for hole in holes)
    return subdivide(goal, constraints=tuple(map(read_relation, constraints)), holes=holes, cells=cells, bits=128)


@pytest.mark.parametrize("cells", ["*", "a**", "aa***", "aaa.**."])
def test_sound_subdivisions_are_accepted(cells):
    assert subdivided(goal("x*(1 - x) <= 0.26", "0 <= x <= 1"), cells).subgoals == ()


@pytest.mark.parametrize("cells", ["", "a", "a*", "**", "b**", "?", "A.", "a*?"])
def test_malformed_subdivisions_are_rejected(cells):
    with pytest.raises(RejectedError):
        subdivided(goal("x*(1 - x) <= 0.26", "0 <= x <= 1"), cells)


@pytest.mark.parametrize(
    "false_goal",
    [
        goal("x*(1 - x) < 1/4", "0 <= x <= 1"),
        goal("x*(1 - x) != 1/4", "0 <= x <= 1"),
        goal("x == 0", "0 <= x <= 1"),
        goal("x < 10^400", "x >= 0"),
        goal("x > 1/3", "1/3 <= x <= 1"),
        goal("x - floor(x) > 1/4", "1/2 <= x <= 7/5"),
        goal("1/x > -2", "-1 <= x <= 1"),
        goal("-1/x > -2", "-1 <= x <= 1"),
        goal("abs(x) > 1/2", "-1 <= x <= 1"),
        goal("tan(x) > 0", "1 <= x <= 2"),
        goal("(x - 1/2)^2 > 1/100", "0 <= x <= 1"),
        goal("x != 1", "0 <= x <= 3", integers="x"),
        goal("x != 2", "0 <= x <= 3", integers="x"),
    ],
)
@pytest.mark.parametrize("cells", [".", "*", "A.", "A*", "a..", "a**", "aAA..", "aaa....", "aaa****"])
def test_false_goals_are_rejected(false_goal, cells):
    with pytest.raises(RejectedError):
        subdivided(false_goal, cells)


def test_only_integer_variables_skip_the_gaps():
    assert subdivided(goal("(x - 1/2)^2 > 0.2", "0 <= x <= 1", integers="x"), "a..")
    with pytest.raises(RejectedError):
        subdivided(goal("(x - 1/2)^2 > 0.2", "0 <= x <= 1"), "a..")


@pytest.mark.parametrize("constraint", ["x + y <= 3", "3 >= x + y", "x + y < 3", "x + y != 3", "x - y == 0"])
@pytest.mark.parametrize("cells", [".", "*"])
def test_a_constraint_that_can_hold_excuses_nothing(constraint, cells):
    with pytest.raises(RejectedError):
        subdivided(goal("x + y > 1", "0 <= x <= 1", "0 <= y <= 1", constraint), cells, [constraint])


def test_a_multiplier_has_the_sign_of_its_constraint():
    square = ("-1 <= x <= 1", "-1 <= y <= 1")
    assert subdivided(goal("x + y < 0.1", *square, "x + y <= 0"), "*", ["x + y <= 0"])
    with pytest.raises(RejectedError):
        subdivided(goal("x + y < 0.1", *square, "x + y >= 0"), "*", ["x + y >= 0"])


def test_a_constraint_must_be_a_hypothesis():
    with pytest.raises(RejectedError):
        subdivided(goal("x > 1", "0 <= x <= 1"), ".", ["x > 2"])


def test_a_face_is_not_excused_by_a_constraint_or_a_hole():
    false_goal = goal("x > 0.9", "0 <= x <= 1", "x^2 >= 1/4")
    for cells in ("A.", "A*"):
        with pytest.raises(RejectedError):
            subdivided(false_goal, cells, ["x^2 >= 1/4"], [{"x": ("-1/4", "1/4")}])


def test_a_hole_is_left_as_a_subgoal_and_covers_only_itself():
    start = goal("x^2 > 1/10", "0 <= x <= 1")
    (left,) = subdivided(start, "a..", holes=[{"x": ("0", "1/2")}]).subgoals
    assert left == start.assuming(*read_relations("0 <= x <= 1/2"))
    for ends in [("0", "0.49"), ("1/10^50", "1/2"), ("0", "x"), ("0", "1/0"), ("log(0)", "1")]:
        with pytest.raises(RejectedError):
            subdivided(start, "a..", holes=[{"x": ends}])


def tangent(goal, x="0", y="0"):
    return above_tangent(goal, point={"x": read_term(x), "y": read_term(y)}, penalty=read_term("0"))


NEAR_ORIGIN = ("-1/8 <= x <= 1/8", "-1/8 <= y <= 1/8")


def test_a_convex_gap_passes_to_its_tangent_plane():
    assert tangent(goal("x^2 + x*y + y^2 + x >= 0", *NEAR_ORIGIN)).subgoals[-1].target.free == {"x", "y"}


@pytest.mark.parametrize(
    "false_goal, x",
    [
        (goal("x^2 + 3*x*y + y^2 >= 0", *NEAR_ORIGIN), "0"),
        (goal("x^2 + y^2 - 9*x^3 >= 0", *NEAR_ORIGIN), "0"),
        (goal("x^2 + y^2 - abs(x) >= 0", *NEAR_ORIGIN), "0"),
        (goal("x^2 + y^2 + floor(x) >= 0", *NEAR_ORIGIN), "0"),
        (goal("x^2 + y^2 == 0", *NEAR_ORIGIN), "0"),
        (goal("x^2 + y^2 - x^4 >= 0", NEAR_ORIGIN[1]), "0"),
        (goal("y^2 - cos(x) >= 1/2", *NEAR_ORIGIN), "pi"),  # It is not convex on the way to the point.
    ],
)
def test_a_gap_that_is_not_convex_is_rejected(false_goal, x):
    with pytest.raises(RejectedError):
        tangent(false_goal, x)
