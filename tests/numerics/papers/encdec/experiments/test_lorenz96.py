import numpy as np
import pytest
import torch
from scipy.integrate import solve_ivp

from boundcheck.numerics.papers.encdec.experiments import lorenz96
from boundcheck.numerics.papers.encdec.experiments.lorenz96 import System
from boundcheck.numerics.papers.encdec.experiments.lorenz_training import SYSTEMS


def sample(system, paths):
    generator = torch.Generator().manual_seed(1)
    return lorenz96.random_start(system, generator), lorenz96.random_forcing(system, paths, generator)


def indexed_tendency(_, state, x):
    """(133) and (134) with their indices written out."""
    y, z = state[: len(x)], state[len(x) :].reshape(-1, len(x))
    k, j = np.arange(len(y)), np.arange(len(z))
    dy = -y[(k - 1) % len(y)] * (y[(k - 2) % len(y)] - y[(k + 1) % len(y)]) - y + x - z.sum(0) / len(z)
    dz = -z[(j + 1) % len(z)] * (z[(j + 2) % len(z)] - z[(j - 1) % len(z)]) - z + y
    return np.concatenate([dy, dz.ravel()])


@pytest.mark.parametrize("system", SYSTEMS, ids=str)
def test_responses_agree_with_scipy(system):
    start, forcing = sample(system, 2)
    state, expected = start.numpy().ravel(), []
    for x in forcing[:, 1].numpy():
        span = (0, lorenz96.TIME_STEP)
        state = solve_ivp(indexed_tendency, span, state, "DOP853", args=(x,), rtol=1e-11, atol=1e-12).y[:, -1]
        expected.append(state[: system.outputs])
    np.testing.assert_allclose(lorenz96.respond(start, forcing)[:, 1], expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("system", SYSTEMS, ids=str)
def test_energy_changes_only_by_forcing_and_damping(system):
    generator = torch.Generator().manual_seed(2)
    state = torch.randn(1 + system.hidden, system.outputs, 4, generator=generator, dtype=torch.float64)
    x = torch.randn(system.outputs, 4, generator=generator, dtype=torch.float64)

    def energy(state):
        return (state[0].square() + state[1:].square().mean(0)).sum(0) / 2

    def power(state):
        return (x * state[0]).sum(0) - 2 * energy(state)

    _, rate = torch.autograd.functional.jvp(energy, state, lorenz96.tendency(state, x))
    torch.testing.assert_close(rate, power(state), rtol=0, atol=1e-12)
    step = lorenz96.TIME_STEP
    middle, end = (lorenz96.advance(state, x, time) for time in (step / 2, step))
    simpson = step / 6 * (power(state) + 4 * power(middle) + power(end))
    torch.testing.assert_close(energy(end) - energy(state), simpson, rtol=0, atol=1e-6)


def test_paths_in_later_chunks_match_paths_run_alone():
    start, forcing = sample(System(5, 100), 70)
    torch.testing.assert_close(lorenz96.respond(start, forcing)[:, -2:], lorenz96.respond(start, forcing[:, -2:]))


def test_forcing_has_the_stated_covariance():
    forcing = sample(System(20, 1), 500)[1].flatten(1) / lorenz96.FORCING_DEVIATION
    lag = round(lorenz96.FORCING_CORRELATION_TIME / lorenz96.TIME_STEP)
    assert forcing.square().mean() == pytest.approx(1, abs=0.04)
    assert (forcing[lag:] * forcing[:-lag]).mean() == pytest.approx(np.exp(-0.5), abs=0.04)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    start, forcing = sample(System(5, 15), 8)
    torch.testing.assert_close(lorenz96.respond(start.cuda(), forcing.cuda()).cpu(), lorenz96.respond(start, forcing))
