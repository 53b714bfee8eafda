"""Each rule for matrices, on the false goals that a missed condition would prove."""

import numpy as np
import pytest

from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.sorted_reader import sorted_claim
from boundcheck.theory.formula.syntax import parse, parse_statement
from boundcheck.theory.terms.propositions import TRUE
from boundcheck.theory.terms.term import sym
from boundcheck.verify.kernel.goal import RejectedError, Sequent
from boundcheck.verify.kernel.rules.sequent_matrices import (
    EIGENVALUES,
    add_congruences,
    factor_determinant,
    spectral,
)

DECLARED = Declarations(
    integers=["k"],
    declare=["matrix(n, n) A, B, Z", "matrix(m, n) X", "vector(n) x", "random matrix(n, n) R", "random Y"],
)
VALUES = sym("l", EIGENVALUES)


def read(target, given=(), terms=()):
    """A sequent with its random statements as they stand, and some terms."""
    statements = [parse_statement(text) for text in (target, *given)]
    claim = sorted_claim(statements[:1], statements[1:], DECLARED, [], [parse(text) for text in terms])
    bare = [part.args[0] if part.op == "surely" else part for part in (*claim.statement, *claim.given)]
    return Sequent(tuple(bare[1:]), bare[0]), *claim.steps


def asked(step):
    return [str(goal.target) for goal in step.subgoals]


def square(target, given, weight, factor):
    goal, *terms = read(target, [given] if given else [], [weight, factor])
    return add_congruences(goal, squares=((terms[0], goal.given[0] if given else TRUE, terms[1]),))


def test_a_congruence_leaves_an_identity():
    assert asked(square("transpose(B)*A*B >= 0", "A >= 0", "1", "B")) == ["transpose(B)*A*B == 1*transpose(B)*A*B"]


@pytest.mark.parametrize(
    ("target", "given", "weight", "factor", "need"),
    [
        ("c*A >= 0", "A >= 0", "c", "Id(n)", "c >= 0"),
        ("c*A > 0", "A > 0", "c", "Id(n)", "c > 0"),
        ("transpose(B)*A*B > 0", "A > 0", "1", "B", "det(B) != 0"),
        ("dot(x, A*x) > 0", "A > 0", "1", "x", "dot(x, x) > 0"),
        ("trace(transpose(X)*X) > 0", "", "1", "X", "trace(transpose(X)*X) > 0"),
        ("B <= B + A", "A >= 0", "1", "Id(n)", "symmetric(B)"),
    ],
)
def test_a_congruence_asks_for_its_conditions(target, given, weight, factor, need):
    assert need in asked(square(target, given, weight, factor))


@pytest.mark.parametrize(
    ("target", "given", "weight", "factor"),
    [
        ("A > 0", "A >= 0", "1", "Id(n)"),
        ("A == 0", "A >= 0", "1", "Id(n)"),
        ("A != 0", "A >= 0", "1", "Id(n)"),
        ("outer(x, x) > 0", "", "1", "x"),
        ("transpose(X)*X > 0", "", "1", "X"),
        ("outer(x, x) >= 0", "A >= 0", "1", "x"),
        ("A >= 0", "A == B", "1", "Id(n)"),
        ("B*A >= 0", "A >= 0", "B", "Id(n)"),
        ("c^2 >= 0", "", "1", "c"),
    ],
)
def test_what_is_no_congruence_is_rejected(target, given, weight, factor):
    with pytest.raises(RejectedError):
        square(target, given, weight, factor)


def test_a_strict_order_needs_a_square_and_a_fact_needs_a_proof():
    with pytest.raises(RejectedError):
        add_congruences(read("A > A")[0])
    goal, one, identity = read("A >= 0", [], ["1", "Id(n)"])
    assert "A >= 0" in asked(add_congruences(goal, squares=((one, goal.target, identity),)))


def vanishing(target, given, context):
    goal, hole, context = read(target, [given], ["Z", context])
    return add_congruences(goal, zeros=((goal.given[0], hole, context),))


def test_a_context_counts_only_for_what_the_equation_changes():
    assert asked(vanishing("B == 0", "A == 0", "Z + B")) == ["B == A + B - (0 + B)"]


@pytest.mark.parametrize(
    ("target", "given", "context"),
    [("A == B", "A <= B", "Z"), ("E[R] == 0", "R == 0", "E[Z]"), ("E[Y*A] == 0", "A == 0", "E[Y*Z]")],
)
def test_only_an_equation_vanishes_and_not_under_an_expectation(target, given, context):
    with pytest.raises(RejectedError):
        vanishing(target, given, context)


def test_a_determinant_is_factored_where_it_is_defined():
    assert asked(factor_determinant(read("det(c*A*transpose(B)) == c^n*det(A)*det(B)")[0])) == []
    assert asked(factor_determinant(read("det(inv(A)) == 1/det(A)")[0])) == ["det(inv(A)) is defined"]


@pytest.mark.parametrize(
    "target",
    ["det(c*A) == c*det(A)", "det(A + B) == det(A) + det(B)", "det(-A) == det(A)", "det(transpose(X)*X) == det(A)^2"],
)
def test_a_determinant_is_not_linear(target):
    with pytest.raises(RejectedError):
        factor_determinant(read(target)[0])


def diagonalised(target, given=(), matrix="A", values=VALUES):
    goal, term = read(target, given, [matrix])
    return spectral(goal, matrix=term, values=values)


def test_the_matrix_must_be_symmetric():
    assert asked(diagonalised("A*A >= 0")) == ["symmetric(A)", "l[i]*l[i] >= 0 for all i in 1..n"]


@pytest.mark.parametrize(
    "target",
    [
        "A*B == B*A",
        "A != 0",
        "not (inv(A) >= 0)",
        "dot(x, A*x) >= 0",
        "trace(A*B) >= 0",
        "trace(X*A*transpose(X)) >= 0",
        "trace(Id(m)) == n",
        "A[1, 1] >= 0",
        "singular(A, 1) >= 0",
        "E[Y*trace(A)] >= 0",
        "trace(R*A) >= 0",
    ],
)
def test_what_is_no_function_of_the_matrix_stays(target):
    step = diagonalised(target, ["symmetric(A)"])
    assert step.subgoals[-1].target is step.goal.target


@pytest.mark.parametrize("matrix", ["R", "X", "A + B", "x"])
def test_only_a_fixed_square_matrix_is_diagonalised(matrix):
    with pytest.raises(RejectedError):
        diagonalised("A >= 0", ["R*x == x", "X*x == X*x"], matrix)


@pytest.mark.parametrize("target", ["l*A >= 0", "Sum(A^l, (l, 1, k)) >= 0"])
def test_the_eigenvalues_need_a_fresh_name(target):
    with pytest.raises(RejectedError):
        diagonalised(target)


def test_the_index_captures_nothing():
    (*_, goal) = diagonalised("Sum(A^i, (i, 1, k)) >= 0").subgoals
    assert str(goal.target) == "Sum(l[i1]^i, (i, 1, k)) >= 0 for all i1 in 1..n"


def _at(term, values):
    """A translated number, by NumPy, with one array for all the values of the index."""
    if term.op == "index":
        return values
    if term.value is not None:
        return float(term.value) + 0 * values
    totals = {"Sum": np.sum, "Product": np.prod, "MaxOver": np.max, "MinOver": np.min}
    if term.op in totals:
        return totals[term.op](_at(term.args[0], values))
    args = [_at(arg, values) for arg in term.args]
    operations = {"add": np.add, "mul": np.multiply, "div": np.divide, "neg": np.negative, "pow": np.power}
    operations |= {"indicator": np.float64, "!=": np.not_equal}
    return (operations.get(term.op) or getattr(np, term.op))(*args)


@pytest.mark.parametrize(
    ("name", "evaluate"),
    [
        ("trace", np.trace),
        ("det", np.linalg.det),
        ("rank", np.linalg.matrix_rank),
        ("norm", lambda m: np.linalg.norm(m, 2)),
        ("frobenius", np.linalg.norm),
        ("eigmin", lambda m: np.linalg.eigvalsh(m)[0]),
        ("eigmax", lambda m: np.linalg.eigvalsh(m)[-1]),
    ],
)
def test_each_number_agrees_with_numpy(name, evaluate):
    values, (basis, _) = np.array([3.0, 0.5, -4.0]), np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))
    a = basis * values @ basis.T
    (*_, goal) = diagonalised(f"{name}(A^3/2 - transpose(inv(A + Id))*A) >= 0").subgoals
    expected = evaluate(a @ a @ a / 2 - np.linalg.inv(a + np.eye(3)).T @ a)
    assert _at(goal.target.args[0], values) == pytest.approx(expected)
