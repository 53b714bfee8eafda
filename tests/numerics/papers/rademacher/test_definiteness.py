import numpy as np
import pytest

from boundcheck.numerics.papers.rademacher.definiteness import is_positive_definite
from boundcheck.numerics.papers.rademacher.problem import Problem
from boundcheck.numerics.search.floats import numpy_function

DEFINITE = [
    "exp(-r^2/0.08)", "2*exp(-r/0.5)", "exp(-(r/3)^2)", "exp(-r^1.5)", "exp(-abs(x1 - t1) - 2*abs(t2 - x2))",
    "exp(-((x1 - t1)/2)^2 - (3*x2 - 3*t2)^2)", "1/(1 + r^2)", "(1 + r^2/4)^(-2.5)", "1/sqrt(2 + r^2)",
    "(1 + x1*t1 + x2*t2)^3", "exp(x1*t1/2)", "cos(3*(x1 - t1))*exp(-r) + 1/2", "sin(x1)*sin(t1)*exp(1 - r^2)",
]  # fmt: skip
INDEFINITE = [
    "exp(r^2)", "exp(-r^3)", "exp(-r^4)", "-exp(-r^2)", "exp(-r^2) - 1/2", "r", "1 + r^2", "1/(20 - r^2)",
    "1/(1 + r^3)", "1/(1 + r^2)^(-1)", "(x1*t1 - 1)^3", "sqrt(2 + x1*t1)", "x1*t2", "x1*t1^2", "exp(-(x1 + t1)^2)",
    "exp(-(x1 - t2)^2)", "exp(-(x1 - 2*t1)^2)", "exp(-(x1 - t1 - 1)^2)", "cos(3*r)", "cos(x1 - t1 + 1)",
    "sin(x1 - t1)", "exp(-x1*t1)", "exp(-r^2/(1 - sqrt(2)))", "exp(-r^2)/(2 + x1)", "1/(2 + x1*t1)",
    "abs(cos(3*(x1 - t1)))", "exp(-r^2*r^2)", "(1 - pi)*x1*t1", "exp(-(x1 - t1)^3)",
    "exp(-abs(x1 - t1)*abs(x2 - t2)*4)",
]  # fmt: skip


@pytest.mark.parametrize("formula", DEFINITE + INDEFINITE)
def test_recognition_agrees_with_a_gram_matrix(formula):
    problem = Problem.of([[-1, 1]] * 2, formula)
    u, v = np.random.default_rng(0).uniform(-1, 1, (2, 60))
    gram = numpy_function(problem.kernel)({"x1": u[:, None], "x2": v[:, None], "t1": u, "t2": v})[0]
    definite = np.allclose(gram, gram.T) and np.linalg.eigvalsh(gram).min() > -1e-9
    assert is_positive_definite(problem.kernel, problem.xs, problem.ts) == definite == (formula in DEFINITE)
