"""Every torch path, on a pretend GPU that catches mixed tensors, and on a real one if there is one."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from second_device import DEVICE, SecondDevice

from boundcheck.numerics.papers.encdec.experiments import lorenz_training
from boundcheck.numerics.papers.encdec.experiments.linear_model import LinearTraining
from boundcheck.numerics.papers.encdec.experiments.lorenz96 import System
from boundcheck.numerics.papers.encdec.experiments.sine_targets import power_spectrum
from boundcheck.numerics.papers.rademacher import levenberg_marquardt, reduced_set
from boundcheck.numerics.papers.rademacher.construction import Builder
from boundcheck.numerics.papers.rademacher.examined_problem import Target
from boundcheck.numerics.papers.rademacher.kernel_model import KernelModel
from boundcheck.numerics.papers.rademacher.monte_carlo import complexity
from boundcheck.numerics.papers.rademacher.problem import Problem
from boundcheck.numerics.search import graphs
from boundcheck.numerics.search.device import CPU, has_gpu
from boundcheck.numerics.search.draws import uniform_rows
from boundcheck.numerics.search.screening import Box, leaders, scores
from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.engines.refute import screen
from boundcheck.verify.engines.toolkit.points.region import Region
from boundcheck.verify.papers import catalogue

SCREENED = {name: check for name, check in catalogue().items() if getattr(check, "screens", ())}
PROBLEMS = {
    "analytic": Problem.of([[0, 1]] * 2, "exp(-(x1 - t1)^2 - (x2 - t2)^2)", "1 + t1", ["cos(3*t1)", "t2"]),
    "convolution": Problem.of([[0, 1]], "exp(-abs(x - t))", "1", ["t"]),
    "kinked": Problem.of([[0, 1]], "min(x, t)", "1", ["t"]),
    "four dimensions": Problem.of([[0, 1]] * 4, "x1*t1 + x2*t2 + x3*t3 + x4*t4", "1", ["t1"]),
}


@pytest.fixture
def pretend(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (2**28, 2**28))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: 0)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: 0)
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: False)
    monkeypatch.setattr(graphs, "_Replayed", lambda step: step)
    return SecondDevice()


@pytest.fixture(params=["pretend", pytest.param("cuda", marks=pytest.mark.skipif(not has_gpu(), reason="no GPU"))])
def on_both(request):
    """The values of `job(device)` on the second device and on the CPU."""
    if request.param == "cuda":
        return lambda job: (job(torch.device("cuda")), job(CPU))
    mode = request.getfixturevalue("pretend")

    def run(job):
        before = mode.operations
        with mode:
            there = job(DEVICE)
        assert mode.operations > before
        return there, job(CPU)

    return run


@pytest.mark.parametrize(
    "slip",
    [
        lambda x: x + torch.ones(3),
        lambda x: x.sin()[None] @ torch.eye(3),
        lambda x: torch.stack([x.sum(), torch.tensor(1.0)]),
        lambda x: torch.ones(3)[x.argsort()],
        lambda x: x.cpu() * x.double(),
        np.asarray,
        lambda x: torch.rand(3, device=x.device, generator=torch.Generator()),
    ],
)
def test_the_pretend_device_refuses_what_cuda_does(on_both, slip):
    with pytest.raises((RuntimeError, TypeError), match="device"):
        on_both(lambda device: slip(torch.ones(3, device=device)))


def test_a_seed_draws_the_same_on_both(on_both):
    there, here = on_both(lambda device: uniform_rows(-7, range(5, 500), 3, device).tolist())
    assert there == here


@pytest.mark.parametrize("name", SCREENED)
def test_the_screens_of_the_catalogue(on_both, name):
    def ratios(device):
        found = []
        for family in pickle.loads(pickle.dumps(SCREENED[name].screens)):
            _, score = Box(family.ratio, *family.ends).placed(device)
            found += scores(score, uniform_rows(0, range(8), len(family.lower), device)).tolist()
        return found

    there, here = on_both(ratios)
    assert max(here) > 0 and there == pytest.approx(here, rel=1e-3, abs=1e-6)


def test_screening_moves_nothing_between_batches(pretend):
    box = Box(lambda rows: (rows[:, :1] * torch.arange(4096, device=rows.device)).sin().sum(1), [0, 0], [1, 1])
    with pretend:
        there, place = leaders(box, 2000, 3, 0, math.inf, DEVICE)
    assert (there, place) == (leaders(box, 2000, 3, 0, math.inf, CPU)[0], "cuda")
    assert (pretend.uploaded, pretend.downloaded) == (4, 6)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_kernel_tool(on_both, name):
    target = Target(PROBLEMS[name])

    def build(device):
        builder, found = Builder(target, 1, device), complexity(target, 8, 1, device, samples=200)
        drawn, best = builder.iid(8), builder.best(8, effort=0.01)
        return drawn.nodes.tolist(), (found.lo, found.hi, builder.estimate(drawn)), float(builder.error(best).lo)

    there, here = on_both(build)
    assert there[0] == here[0] and there[1] == pytest.approx(here[1], rel=1e-8) and there[2] < here[1][2]


def test_the_iterative_solver_of_the_kernel_tool(on_both, monkeypatch):
    monkeypatch.setattr(levenberg_marquardt, "_MAX_DIRECT_NODES", 0)
    target = Target(PROBLEMS["analytic"])
    there, here = on_both(lambda device: Builder(target, 0, device).best(16, effort=0.01).estimate)
    assert there < 3 * here


@pytest.mark.parametrize("dimension", [1, 4])
def test_compressing_a_kernel_model(on_both, monkeypatch, dimension):
    monkeypatch.setattr(reduced_set, "_WORK", 0)
    generator = np.random.default_rng(0)
    model = KernelModel.of("exp(-4*r^2)", generator.random((40, dimension)), generator.normal(size=(40, 2)))

    def error(device):
        reducer = reduced_set.Reducer(model, Target(model.problem), 0, device)
        return float(reducer.error(reducer.best(3)).hi)

    there, here = on_both(error)
    assert there == pytest.approx(here, rel=0.1)


def test_training_for_figure_2(on_both):
    def errors(device):
        training = LinearTraining(np.array([power_spectrum(1, 4)] * 2), [1, 3], 16, 0, device)
        for step in range(5):
            training.step(step / 5)
        return training.errors()

    there, here = on_both(errors)
    assert there == pytest.approx(here, rel=1e-3)


def test_training_for_figure_3(on_both):
    systems = (System(1, 4), System(5, 4))
    protocol = replace(lorenz_training.REDUCED, training_paths=18, batch=4, held_out_paths=4, width=8, systems=systems)

    def errors(device):
        training = lorenz_training.Training(protocol, 0, device)
        for _ in range(3):
            training.run_epoch()
        return np.array(training.errors)

    np.testing.assert_allclose(*on_both(errors), rtol=1e-4)


def test_the_formula_screen(on_both, monkeypatch):
    claim = make_claim("gamma(x) + besselj(0, y) + max(x, pi) > erf(y)", ["0 < x < 9", "0 < y < 9", "x*y < 20"])
    region = Region(claim.given, claim.integers, frozenset(claim.variables))
    monkeypatch.setattr(screen, "_CHUNK_POINTS", 1000)

    def nearest(device):
        monkeypatch.setattr(screen, "on_device", lambda job, _: job(device))
        return next(screen.screened(region, claim.statement, np.random.default_rng(0), 3, "auto")).x

    there, here = (set(map(tuple, x.T)) for x in on_both(nearest))
    assert len(there & here) > 0.9 * len(here)
