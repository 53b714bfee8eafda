"""A finished approximation, as text, JSON, a function and a picture."""

import textwrap
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ....numerics.certified.array import Array
from ....numerics.certified.interval import Interval
from ....numerics.certified.rounding import outward
from ....numerics.papers.rademacher.construction import Builder
from ....numerics.papers.rademacher.guarantees import Parameters, as_interval
from ....numerics.papers.rademacher.monte_carlo import Complexity
from ....numerics.papers.rademacher.problem import Problem
from ....numerics.papers.rademacher.sketch import Sketch
from ....numerics.search.threads import one_thread
from ....theory.errors import InputError

_LISTED_SIGNS = 128


def _range(interval: Interval, digits: int) -> str:
    return "[{}, {}]".format(*outward(interval, digits))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def shown_error(error: Interval, estimate: float) -> str:
    if error.is_bounded:
        return f"{_range(error, 4)}  certified over the whole box"
    return f"at least {outward(error, 4)[0]}, certified; the largest seen is {estimate:.3g}"


def missed_tolerance(tolerance: float | None, met: bool) -> list[str]:
    return [] if met else [f"The tolerance {tolerance:.3g} was not met. This is the most accurate attempt."]


def unit_points(problem: Problem, points: Any) -> Array:
    """A user's points, as a tensor in the cube's coordinates."""
    points, d = np.asarray(points, dtype=float), problem.dimension
    if d > 1 and points.shape[-1:] != (d,):
        raise InputError(f"each point must have {d} coordinates, but the shape is {points.shape}")
    return torch.from_numpy(problem.to_unit(points.reshape(-1, d)))


@dataclass(frozen=True, repr=False, eq=False)
class KernelApproximation:
    """Component m is approximated by mass/n times the sum over i of signs[m, i] * K(x, nodes[i]), as in (4.23)."""

    method: str
    nodes: Array  # (n, d)
    signs: Array  # (k, n)
    mass: Interval
    tau: Interval  # The largest size of the kernel.
    error: Interval  # Over the whole box and all components. Its upper end is infinite if none was certified.
    estimate: float  # The largest error at some thousands of points, in floats.
    rademacher: Complexity
    bound: Interval  # (4.18), with the confidence of `rademacher`.
    shared: Parameters
    componentwise: Parameters  # By (4.3), for the same guarantee as `bound`.
    tolerance: float | None
    meets_tolerance: bool
    builder: Builder = field(compare=False)

    @property
    def certified(self) -> bool:
        return self.error.is_bounded

    @one_thread()
    def __call__(self, points: Any) -> Array:
        """The approximation at `points` (m, d), as an array (m, k)."""
        target = self.builder.target
        probes, nodes = unit_points(target.problem, points), unit_points(target.problem, self.nodes)
        sums = Sketch(target, probes, probes.new_zeros((len(self.signs), 1))).residual(
            nodes, torch.from_numpy(self.signs)
        )
        return sums.T.numpy() * float(target.mass.middle) / len(self.nodes)

    @property
    def notes(self) -> list[str]:
        notes = []
        if not self.certified:
            notes.append(
                "No upper bound on the error was certified, as the box has more than three dimensions. "
                "For the same reason, the upper ends for R_n and the bound are the trivial ones."
            )
            if self.tolerance is not None:
                notes.append("The tolerance was held against the largest error seen.")
        elif self.error.hi > 2 * self.error.lo and self.error.hi > 1e-7 * self.builder.target.scale:
            notes.append(
                f"The enclosure is wide; the largest error seen is {self.estimate:.3g}. Kinks, and poles near the box, "
                "limit how tightly the error can be certified."
            )
        return notes + missed_tolerance(self.tolerance, self.meets_tolerance)

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "method": self.method,
            "mass": outward(self.mass),
            "tau": outward(self.tau, 8),
            "nodes": self.nodes.tolist(),
            "signs": self.signs.tolist(),
            "error": outward(self.error, 8),
            "certified": self.certified,
            "estimate": self.estimate,
            "bound": outward(self.bound, 6),
            "rademacher": {
                "interval": outward(as_interval(self.rademacher), 6),
                "confidence": self.rademacher.confidence,
                "samples": self.rademacher.samples,
            },
            "parameters": {"shared": asdict(self.shared), "componentwise": asdict(self.componentwise)},
            **({} if self.tolerance is None else {"meets_tolerance": self.meets_tolerance}),
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        (k, n), d = self.signs.shape, self.nodes.shape[1]
        how = "drawn i.i.d." if self.method == "iid" else "optimised"
        rows = {
            "sup error": shown_error(self.error, self.estimate),
            "bound (4.18)": f"{_range(self.bound, 3)}  with C = 2 + 1/sqrt(2)",
            "R_n": f"{_range(as_interval(self.rademacher), 3)}  Monte Carlo, {self.rademacher.samples:,} draws, "
            f"{self.rademacher.confidence:.1%} confidence",
            "mass": _range(self.mass, 10),
            "tau": _range(self.tau, 6),
            "shared": self._parameters(self.shared),
            "componentwise": f"{self._parameters(Parameters(k * n, k * n * d, k * n))}  with {n:,} for each component",
            "": f"{self._parameters(self.componentwise)}  by (4.3), for an error as large as the bound",
        }
        lines = [f"{counted(n, 'shared node')}, {how}, for {counted(k, 'component')} in {counted(d, 'dimension')}"]
        lines += [f"  {name:<14} {text}" for name, text in rows.items()]
        if self.signs.size <= _LISTED_SIGNS and n <= 16:
            for node, signs in sorted(zip(self.nodes.tolist(), self.signs.T.tolist(), strict=True)):
                marks = " ".join("+" if sign > 0 else "-" for sign in signs)
                lines.append(f"  node ({', '.join(f'{x:.6f}' for x in node)})  {marks}")
        else:
            lines.append("The nodes and signs are in the output of --format json.")
        return "\n".join(lines + [textwrap.fill(note, 100) for note in self.notes])

    @staticmethod
    def _parameters(counts: Parameters) -> str:
        return f"{counted(counts.nodes, 'node')}: {counted(counts.reals, 'real')} and {counted(counts.bits, 'bit')}"

    def plot(self, path: Path | str, inputs: Iterable[Path] = ()) -> None:
        """Draw the nodes and the errors, as .pdf, .png or .svg."""
        from ...reports.figure_style import save_picture
        from .picture import picture

        save_picture(picture(self), Path(path), inputs)
