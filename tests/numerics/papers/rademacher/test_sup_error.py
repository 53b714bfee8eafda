"""The certificate, against errors found with no code of ours."""

import numpy as np
import pytest
import torch
from scipy import integrate, special

from boundcheck.numerics.papers.rademacher.construction import Builder
from boundcheck.numerics.papers.rademacher.examined_problem import Target
from boundcheck.numerics.papers.rademacher.monte_carlo import Suprema
from boundcheck.numerics.papers.rademacher.plane_waves import plane_waves
from boundcheck.numerics.papers.rademacher.problem import Problem
from boundcheck.numerics.papers.rademacher.sup_error import sup_error

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


def gaussian_wave(x, frequency, width2):
    """The integral over [0, 1] of exp(-(x - t)^2/width2 + i frequency t)."""
    width, centre = width2**0.5, x + 0.5j * frequency * width2
    scale = np.exp(1j * frequency * x - frequency**2 * width2 / 4) * width * np.pi**0.5 / 2
    return scale * (special.erf((1 - centre) / width) + special.erf(centre / width))


@pytest.mark.parametrize("device", DEVICES)
def test_optimised_plane_waves_are_certified_tightly_and_beat_the_proofs_draws(device):
    builder = Builder(Target(plane_waves(8)), device=device)
    built = builder.best(192, effort=0.12)
    x = np.linspace(0, 1, 401)
    first, second = (np.exp(-((x[:, None] - built.nodes[:, j]) ** 2) / 0.08) for j in range(2))
    largest = 0
    for m, signs in enumerate(built.signs):
        waves = np.outer(gaussian_wave(x, 3 * m % 8 + 1, 0.08), gaussian_wave(x, 5 * m % 8 - 3, 0.08))
        largest = max(largest, abs((waves * np.exp(1j * (m % 7))).real - (first * signs) @ second.T / 192).max())
    error = builder.error(built)
    assert error.lo <= largest * 1.001 and largest <= error.hi <= 1.1 * error.lo
    assert set(built.signs.flat) == {-1, 1} and error.hi < builder.error(builder.iid(192)).lo / 60


@pytest.mark.parametrize(
    ("kernel", "function"),
    [
        ("exp(-3*abs(x - t))", lambda x, t: np.exp(-3 * abs(x - t))),
        ("min(x, t)", np.minimum),
        ("1/(1 + 9*(x - t)^2)", lambda x, t: 1 / (1 + 9 * (x - t) ** 2)),
        ("max(0, 1 - abs(x - t))^2*cos(x*t)", lambda x, t: np.maximum(0, 1 - abs(x - t)) ** 2 * np.cos(x * t)),
        ("abs(x - t)*besselk(1, 2*abs(x - t))", lambda x, t: (z := abs(x - t) + 1e-30) * special.kv(1, 2 * z)),
        ("exp(x - t)*abs(x - t)", lambda x, t: np.exp(x - t) * abs(x - t)),
    ],
)
def test_on_a_line_with_kinks_and_jumps(kernel, function, monkeypatch):
    monkeypatch.setattr("boundcheck.numerics.papers.rademacher.sup_error._WORK", 2**11)
    target = Target(Problem.of([[-1, 2]], kernel, "abs(t)", ["(t - 1/3)/abs(t - 1/3)*cos(t)"]))
    built = Builder(target).iid(12)
    nodes, largest = built.nodes[:, 0], 0
    for x in np.concatenate([nodes, np.linspace(-1, 2, 91)]):
        points = np.unique(np.clip([0, 1 / 3, x - 1, x, x + 1], -1, 2).round(12))
        component, _ = integrate.quad(
            lambda t, x=x: function(x, t) * abs(t) * np.sign(t - 1 / 3) * np.cos(t), -1, 2, points=points
        )
        largest = max(largest, abs(component - 2.5 * function(x, nodes) @ built.signs[0] / 12))
    error = sup_error(target, target.problem.to_unit(built.nodes), built.signs, 2 * largest)
    assert error.lo <= largest * 1.002 and largest <= error.hi <= 1.25 * error.lo


def test_a_peak_between_the_grid_points_is_counted():
    target = Target(Problem.of([[0, 1]], "exp(-(x - t)^2*10^12)", 1, [0]))
    assert sup_error(target, np.array([[0.1234567]]), np.array([[1]])).hi >= 1


@pytest.mark.parametrize("dimension", [2, 3])
def test_a_cone_whose_tip_is_the_worst_point(dimension, monkeypatch):
    monkeypatch.setattr("boundcheck.numerics.papers.rademacher.sup_error._WORK", 2**15)
    radius = "sqrt(" + " + ".join(f"(x{j} - t{j})^2" for j in range(1, dimension + 1)) + ")"
    target = Target(Problem.of([[0, 1]] * dimension, f"exp(-{radius})", 1, [0]))
    error = sup_error(target, np.array([[0.31, 0.77, 0.53][:dimension]]), np.array([[-1]]))
    assert 0.5 < error.lo <= 1 <= error.hi < 1.5


def test_a_product_of_sums_in_three_dimensions():
    kernel = "(1 + x1*t1 + x3*t3)*(2 - x2*t2)"
    target = Target(Problem.of([[0, 1]] * 3, kernel, 1, ["t1"]))
    error = sup_error(target, np.array([[1.0, 0.0, 0.5]]), np.array([[-1]]))
    exact = 2 * (1 / 2 + 1 / 3 + 1 / 4) + 2 * 2.5  # At x = (1, 0, 1).
    assert exact * (1 - 1e-3) <= error.lo <= exact <= error.hi


def test_past_three_dimensions_the_lower_bound_is_nearly_the_error():
    kernel = " + ".join(f"x{j}*t{j}" for j in range(1, 6))
    builder = Builder(Target(Problem.of([[0, 1]] * 5, kernel, 1, [1])))
    built = builder.iid(10)
    gaps = built.nodes.mean(0) - 0.5
    exact = max(gaps.clip(0).sum(), -gaps.clip(None, 0).sum())
    assert 0.8 * exact <= builder.error(built).lo <= exact


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("power", [1, 2])
def test_each_draw_of_the_complexity_brackets_its_supremum(power, device):
    generator = torch.Generator().manual_seed(0)
    kernel = "exp(-4*abs(x - t))" if power == 1 else "exp(-16*(x - t)^2)"
    suprema = Suprema(Target(Problem.of([[0, 1]], kernel)), 50, generator, 0.01, torch.device(device))
    nodes = suprema.sampler.nodes(20, 50).to(device)
    signs = (nodes[..., 0] * 1e4).floor() % 2 * 2 - 1
    lower, upper = suprema.bracket(nodes, signs)
    x = torch.cat([nodes, torch.linspace(0, 1, 2001).to(nodes).expand(20, -1)[..., None]], dim=1)
    largest = ((-((4 * (x - nodes.mT).abs()) ** power)).exp() @ signs[..., None]).abs().amax((1, 2)) / 50**0.5
    assert (lower <= largest + 1e-5).all() and (largest <= upper).all() and (upper - lower).max() < 0.04
