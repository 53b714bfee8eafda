from pathlib import Path

import numpy as np
import pytest

from boundcheck.verify import KernelProblem, approximate_kernel

POLYNOMIAL = Path(__file__).parents[3] / "examples/kernels/polynomial.toml"


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setattr("boundcheck.numerics.papers.rademacher.monte_carlo._WORK", 1e8)
    monkeypatch.setattr("boundcheck.numerics.papers.rademacher.construction._WORK", 1e10)


def polynomial_error(found):
    x = np.linspace(0, 1, 10001)
    exact = (
        np.array([[3, 4, 3 / 2], [1, 2, 9 / 10], [-1, -4 / 5, -1 / 10], [-3 / 5, -6 / 5, -33 / 70]]) @ x ** np.c_[:3]
    )
    nodes = np.array(found["nodes"])
    return abs(exact - 3 / len(nodes) * np.array(found["signs"]) @ (1 + nodes * x) ** 2).max()


@pytest.mark.parametrize("method", ["best", "iid"])
def test_json_describes_the_approximation(boundcheck, method):
    found = boundcheck("kernel", POLYNOMIAL, "--nodes", 20, "--method", method, "--format", "json").json
    mass, error, bound = ([float(end) for end in found[key]] for key in ("mass", "error", "bound"))
    assert mass[0] <= 3 <= mass[1] and error[0] <= polynomial_error(found) <= error[1] <= 1.05 * error[0]
    complexity = np.array(found["rademacher"]["interval"], dtype=float)
    promised = 8 * (2 + 0.5**0.5) * 3 * np.sqrt(np.maximum(((complexity + 4) / 8) ** 2, np.log(4)) / 20)
    assert bound == pytest.approx(promised, rel=1e-4) and found["rademacher"]["confidence"] == 0.999
    assert found["parameters"]["shared"] == {"nodes": 20, "reals": 20, "bits": 80}


def test_the_seed_fixes_the_result(boundcheck):
    runs = [boundcheck("kernel", POLYNOMIAL, "--nodes", 5, "--method", "iid", "--seed", s).out for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2] and "certified over the whole box" in runs[0]


def test_a_tolerance_is_met_with_few_nodes_or_reported_as_missed(boundcheck):
    met = boundcheck("kernel", POLYNOMIAL, "--tolerance", "1/2", "--format", "json")
    assert met.status == 0 and float(met.json["error"][1]) <= 0.5 and len(met.json["nodes"]) <= 10
    missed = boundcheck("kernel", POLYNOMIAL, "--tolerance", "1e-4", "--nodes", 4)
    assert missed.status == 1 and "was not met" in missed.out


def test_four_dimensions_get_no_upper_bound_and_say_so(boundcheck):
    Path("p.toml").write_text('domain = [[0,1],[0,1],[0,1],[0,1]]\nkernel = "x1*t1 + x4*t4"\nweights = ["t2"]')
    found = boundcheck("kernel", "p.toml", "--nodes", 8, "--method", "iid", "--format", "json").json
    assert float(found["error"][0]) > 0 and found["error"][1] == "inf" and not found["certified"]
    assert "No upper bound on the error was certified" in found["notes"][0]


def test_the_picture_is_written(boundcheck):
    assert boundcheck("kernel", POLYNOMIAL, "--nodes", 8, "--method", "iid", "--plot", "out/p.svg").status == 0
    assert "<svg" in Path("out/p.svg").read_text()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('kernel = "1"\nweights = ["2*t"]', [], "p.toml: weight 1 is outside [-1, 1] at t = 1"),
        ('kernal = "1"\nweights = ["1"]', [], "did you mean 'kernel'"),
        ('kernel = "1"', [], "'weights' is missing"),
        ('kernel = "1"\nweights = ["1"]', ["--nodes", "0"], "whole number from 1 to 100,000"),
        ('kernel = "1"\nweights = ["1"]', ["--nodes", "5/2"], "whole number"),
        ('kernel = "1"\nweights = ["1"]', ["--tolerance", "0"], "must be positive"),
        ('kernel = "1"\nweights = ["1"]', ["--tolerance", "1e-30"], "the least that can be certified"),
        ('kernel = "exp(x*t)"\nweights = ["t"]', ["--timeout", "1/100"], "not finished in 0.01 s of processor time"),
        ('kernel = "1"\nweights = ["1"]', ["--plot", "p.toml"], "must end in"),
    ],
)
def test_bad_input_is_explained(boundcheck, text, options, message):
    Path("p.toml").write_text(f"domain = [[0, 1]]\n{text}")
    finished = boundcheck("kernel", "p.toml", *options)
    assert finished.status == 2 and message in finished.err and not finished.out


def test_from_python_the_result_is_a_function():
    found = approximate_kernel(KernelProblem.of([[-1, 1], [0, 2]], "x1*t1 + x2", "1/4", ["t1", "1"]), 12)
    assert abs(found([[0.6, 1.5], [-1, 0]]) - [[0.2, 1.5], [-1 / 3, 0]]).max() <= float(found.error.hi) < 1e-4


@pytest.mark.parametrize("method", ["best", "iid"])
def test_a_signed_density_puts_its_sign_into_the_signs(method):
    found = approximate_kernel(KernelProblem.of([[-1, 2]], "1 + x*t", "t", ["1", "-1/2"]), 40, method=method)
    x = np.linspace(-1, 2, 7)
    seen = abs(found(x) - np.outer(3 / 2 + 3 * x, [1, -1 / 2])).max()
    assert 5 / 2 in found.mass and float(found.error.lo) <= seen <= float(found.error.hi) < float(found.bound.lo)
    if method == "iid":
        assert (found.signs[0] == np.sign(found.nodes[:, 0])).all()
    else:
        assert seen < 1e-4
