import numpy as np
import pytest
import torch

from boundcheck.numerics.papers.rademacher.construction import Builder
from boundcheck.numerics.papers.rademacher.examined_problem import Target
from boundcheck.numerics.papers.rademacher.node_draws import Sampler, even_nodes
from boundcheck.numerics.papers.rademacher.problem import Problem
from boundcheck.numerics.papers.rademacher.rewriting import for_floats, second_derivative, tamed
from boundcheck.numerics.search.floats import numpy_function
from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.reader import read_term


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"weights": ["1", "t"]}, r"weight 2 is outside \[-1, 1\] at t = 2, where it is 2"),
        ({"weights": ["1.5*exp(-(t - 0.77)^2*10^10)"]}, r"weight 1 is outside \[-1, 1\] at t = 0.7[67]"),
        ({"weights": ["sqrt(1 - t)"]}, "weight 1 is undefined at t = 2"),
        ({"weights": ["(-1)^t"]}, "weight 1 is undefined at t = "),
        ({"density": "0"}, "positive mass"),
        ({"density": "1/sqrt(t)"}, "the density is unbounded or undefined near t = 0"),
        ({"kernel": "1/(x - t)"}, r"the kernel is unbounded or undefined near x = (\S+), t = \1$"),
        ({"kernel": "x/(t - 2/3)"}, "the kernel is unbounded or undefined near x = .*, t = 0.66666"),
        ({"kernel": "log(abs(x - t))"}, "the kernel is unbounded"),
        ({"kernel": "sqrt(x - t)"}, "the kernel is undefined at x = 0, t = "),
        ({"kernel": "0"}, "the kernel is zero"),
        ({"kernel": "x*y"}, "the kernel uses 'y', but it may use only x and t"),
        ({"density": "x"}, "the density uses 'x'"),
        ({"kernel": "exp(x"}, "in the kernel: "),
        ({"kernel": ["x"]}, "the kernel must be a formula"),
        ({"weights": []}, "weights must be a list"),
        ({"domain": [0, 1]}, "the domain must list"),
        ({"domain": [[1, 1]]}, "side 1 of the domain"),
        ({"domain": [[0, float("inf")]]}, "side 1 of the domain"),
        ({"domain": [[0, 1]] * 17}, "the limit is 16"),
    ],
)
def test_a_broken_hypothesis_is_named_with_its_point(changes, message):
    with pytest.raises(InputError, match=message):
        Target(Problem.of(**{"domain": [[0, 2]], "kernel": "x*t"} | changes))


@pytest.mark.parametrize("weight", ["2*t - 1", "cos(t)^2 + sin(t)^2", "4*t*(1 - t)", "sqrt(1 - t^2)", "sqrt(t - t^2)"])
def test_weights_that_only_touch_the_limit_are_accepted(weight):
    assert Target(Problem.of([[0, 1]], "x*t", "t*(1 - t)", [weight])).weight_bound < 1.01


@pytest.mark.parametrize(
    ("kernel", "stationary"),
    [("exp(-abs(x - t))", True), ("cos(pi*t - pi*x + 1)", True), ("abs((2*x - 2*t)/3)", True), ("abs(x + t)", False),
     ("abs(x - 2*t)", False), ("abs(x - t)*x", False), ("abs(pi*x - E*t)", False), ("min(x, t)", False)],
)  # fmt: skip
def test_kernels_of_the_difference_are_recognised(kernel, stationary):
    assert (Target(Problem.of([[-1, "pi"]], kernel)).profile is not None) == stationary


@pytest.mark.parametrize(
    "formula",
    ["x/abs(x)", "(-1)^floor(floor(8*x)/2)", "ceiling(ceiling(5*x)/3)", "3*abs(x)*besselk(1, 2*abs(x))",
     "(x^2)^(3/4)*besselk(3/2, sqrt(x^2)/2)", "abs(2*x)^2*besselk(2, abs(2*x))*x", "x*besselk(1, abs(x))"],
)  # fmt: skip
def test_taming_keeps_values_and_second_derivatives(formula):
    def at(term, x):
        return numpy_function(for_floats(term))({"x": x})[0]

    term, x, h = read_term(formula), np.array([-0.93, -0.31, 0.27, 0.55]), 1e-4
    assert at(tamed(term), x) == pytest.approx(at(term, x))
    bend = (at(term, x + h) - 2 * at(term, x) + at(term, x - h)) / h**2
    assert at(second_derivative(tamed(term), "x"), x) + 0 * x == pytest.approx(bend, abs=1e-4)


def test_drawn_and_even_nodes_follow_the_density():
    target, generator = Target(Problem.of([[0, 1]] * 3, "1", "t1^2 + t3", ["t2 - 1"])), torch.Generator().manual_seed(0)
    sampler, means = Sampler(target, generator), [0.6, 0.5, 0.6]
    drawn = sampler.nodes(40_000)
    assert drawn.mean(0).tolist() == pytest.approx(means, abs=0.006)
    assert sampler.signs(drawn).double().mean() == pytest.approx(-0.5, abs=0.015)
    even, ratio = even_nodes(target, 4096, generator)
    assert even.mean(0).tolist() == pytest.approx(means, abs=0.001) and ratio.mean() == pytest.approx(1, abs=0.001)


def test_a_density_that_cannot_be_drawn_from_is_refused_at_once():
    with pytest.raises(InputError, match="too concentrated"):
        Builder(Target(Problem.of([[0, 1]] * 2, "1", "exp(-(t1^2 + t2^2)*10^9)")))


@pytest.mark.parametrize("kernel", ["1", "x", "t", "exp(-(x - t)^2*10^9)"])
@pytest.mark.parametrize("count", [1, 3])
def test_degenerate_kernels_still_give_nodes_in_the_box(kernel, count):
    built = Builder(Target(Problem.of([[0.1, 0.7]], kernel, 1, ["t", "-1"]))).best(count, effort=0.005)
    assert built.signs.shape == (2, count) and ((built.nodes >= 0.1) & (built.nodes <= 0.7)).all()


@pytest.mark.parametrize(
    ("dimension", "density", "mass", "width"),
    [
        (1, "t - 1/4", 5 / 16, 1e-9),
        (1, "-1", 1, 1e-9),
        (2, "1 - t1 - t2", 1 / 3, 1e-5),
        (3, "t1 - t2*t3", 13 / 36, 2e-4),
    ],
)
def test_the_mass_of_a_signed_density_is_that_of_its_size(dimension, density, mass, width):
    found = Target(Problem.of([[0, 1]] * dimension, "1", density)).mass
    assert found.lo <= mass <= found.hi < found.lo + width


def test_a_narrow_negative_spike_counts_toward_the_mass():
    found = Target(Problem.of([[0, 2]], "1", "1 - 10^5*exp(-(t - 1.3)^2*10^10)")).mass
    assert found.lo - 1e-3 < 2 + np.pi**0.5 < found.hi + 1e-3


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("exp(-(r/2)^2)", lambda r: np.exp(-r * r / 4)),
        ("r^3 + (-3*r)^4 + (r + 1)^2", lambda r: r**3 + 81 * r**4 + (r + 1) ** 2),
    ],
)
def test_r_is_the_distance(short, long):
    kernel = Problem.of([[0, 1]] * 2, short).kernel
    assert numpy_function(kernel)({"x1": 0.1, "x2": 0.9, "t1": 0.4, "t2": 0.5})[0] == pytest.approx(long(0.5))
