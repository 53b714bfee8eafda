"""Moves the poles to bring a family of functions closer to the span of the states: Levenberg-Marquardt steps."""

import numpy as np

from ....certified.array import Array
from .dynamics import Dynamics
from .time_axis import TimeAxis

_PROBE, _LONGEST_STEP = 1e-4, 0.4
_DAMPINGS = 10.0 ** np.arange(-4, 1)
_LEAST_GAIN = 0.99


def _moved(dynamics: Dynamics, step: Array) -> Dynamics:
    """Each entry of `step` is relative to its pair of states, as their rates may be many powers of ten apart."""
    inputs, spins = dynamics.inputs, dynamics.spins
    rates = np.add.reduceat((inputs**2).sum(axis=1), np.arange(0, len(inputs), 2))
    sizes = np.repeat(np.sqrt(rates), 2)[: len(inputs), None]
    turns = np.minimum(rates[: len(spins)], np.hypot(spins, rates[: len(spins)] / 8))
    return Dynamics(inputs + sizes * step[: inputs.size].reshape(inputs.shape), spins + turns * step[inputs.size :])


def refined(axis: TimeAxis, dynamics: Dynamics, scales: Array, functions: Array, steps: int) -> Dynamics:
    """`functions` already has its rows multiplied by `scales`. Every step keeps the form, and so the stability."""

    def residual(trial: Dynamics) -> Array:
        basis = np.linalg.qr(scales[:, None] * axis.states(trial))[0]
        return (functions - basis @ (basis.T @ functions)).ravel()

    misses, probes = residual(dynamics), _PROBE * np.eye(dynamics.inputs.size + len(dynamics.spins))
    for _ in range(steps):
        jacobian = np.array([residual(_moved(dynamics, probe)) - misses for probe in probes]) / _PROBE
        curvatures, directions = np.linalg.eigh(jacobian @ jacobian.T)
        slopes, size = directions.T @ (jacobian @ misses), float(misses @ misses)
        if not size:
            break
        trials = []
        for damping in _DAMPINGS:
            step = -directions @ (slopes / (abs(curvatures) + 100 * damping * size))
            trial = _moved(dynamics, step / max(1, abs(step).max() / _LONGEST_STEP))
            trials.append((trial, residual(trial)))
        trial, found = min(trials, key=lambda pair: pair[1] @ pair[1])
        if found @ found < size:
            dynamics, misses = trial, found
        if not found @ found < _LEAST_GAIN * size:
            break
    return dynamics
