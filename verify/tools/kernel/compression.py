"""A kernel model compressed to a few nodes, as text, JSON, a function and a picture."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....numerics.certified.array import Array
from ....numerics.certified.interval import Interval
from ....numerics.certified.rounding import outward
from ....numerics.papers.rademacher.guarantees import as_interval
from ....numerics.papers.rademacher.kernel_model import paired_tables
from ....numerics.papers.rademacher.reduced_set import Reduced, Reducer
from ....numerics.search.threads import one_thread
from ....theory.errors import InputError
from .approximation import counted, missed_tolerance, shown_error, unit_points

# An enclosure is called wide if its ends are this far apart, unless the error is this small beside the outputs.
_WIDE, _NEGLIGIBLE = 2, 1e-7


@dataclass(frozen=True, repr=False, eq=False)
class KernelCompression:
    """Output m is approximated by the sum over i of coefficients[i, m] * K(x, nodes[i])."""

    method: str
    nodes: Array  # (n, d)
    coefficients: Array  # (n, k)
    error: Interval  # Over the whole box and all outputs. Its upper end is infinite if none was certified.
    estimate: float  # The largest error at some thousands of points, in floats.
    tolerance: float | None
    meets_tolerance: bool
    builder: Reducer = field(compare=False)

    @property
    def certified(self) -> bool:
        return self.error.is_bounded

    @property
    def domain(self) -> list[list[float]]:
        return self.builder.model.problem.corners.T.tolist()

    @property
    def largest_value(self) -> float:
        """Of the model's outputs, at the same points as `estimate`."""
        return float(self.builder.checking_probes[1].abs().max())

    def __call__(self, points: Any) -> Array:
        """The compressed model at `points` (m, d), as an array (m, k)."""
        places = unit_points(self.builder.target.problem, points)
        return self.builder.values(places, Reduced(self.nodes, self.coefficients)).cpu().numpy()

    @one_thread()
    def error_of(self, nodes: Any, coefficients: Any) -> Interval:
        """The certified error of any other approximation of the same model, to compare with this one."""
        nodes, coefficients = paired_tables(nodes, coefficients, "nodes")
        wanted = self.nodes.shape[1], self.coefficients.shape[1]
        if (nodes.shape[1], coefficients.shape[1]) != wanted:
            raise InputError("the nodes need {} columns and the coefficients {}".format(*wanted))
        lo, hi = self.builder.model.problem.corners
        if (outside := ((nodes < lo) | (nodes > hi)).any(axis=1)).any():
            raise InputError(
                f"node {outside.argmax() + 1} is outside the box {self._box}; give the model a wider domain"
            )
        return as_interval(self.builder.error(Reduced(nodes, coefficients)))

    @property
    def notes(self) -> list[str]:
        notes = []
        if not self.certified:
            notes.append(
                "No upper bound on the error was certified, as the box has more than three dimensions and the kernel "
                "was not recognised as positive definite."
            )
            if self.tolerance is not None:
                notes.append("The tolerance was held against the largest error seen.")
        elif self.error.hi > max(_WIDE * float(self.error.lo), _NEGLIGIBLE * self.largest_value):
            notes.append(f"The enclosure is wide; the largest error seen is {self.estimate:.3g}.")
            if not self.builder.certifier.on_a_grid:
                notes.append("Past three dimensions the upper end comes from the error's norm in the kernel's space.")
        if self.certified and self.error.hi > self.largest_value:
            notes.append("The upper end exceeds the model's own values, so it says little; ask for more nodes.")
        return notes + missed_tolerance(self.tolerance, self.meets_tolerance)

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "method": self.method,
            "domain": self.domain,
            "nodes": self.nodes.tolist(),
            "coefficients": self.coefficients.tolist(),
            "error": outward(self.error, 8),
            "certified": self.certified,
            "estimate": self.estimate,
            "largest_value": self.largest_value,
            **({} if self.tolerance is None else {"meets_tolerance": self.meets_tolerance}),
            "notes": self.notes,
        }

    @property
    def _box(self) -> str:
        return " x ".join(f"[{lo:.4g}, {hi:.4g}]" for lo, hi in self.domain)

    def __repr__(self) -> str:
        model, (n, d), k = self.builder.model, self.nodes.shape, self.coefficients.shape[1]
        how = "drawn i.i.d." if self.method == "iid" else "optimised"
        rows = {
            "sup error": shown_error(self.error, self.estimate),
            "largest value": f"{self.largest_value:.4g}  seen among the model's outputs",
            "box": textwrap.fill(self._box, 100, initial_indent=" " * 17, subsequent_indent=" " * 17).lstrip(),
            "model": f"{counted(len(model.points), 'point')}: {counted(len(model.points) * (d + k), 'real')}",
            "compressed": f"{counted(n, 'node')}: {counted(n * (d + k), 'real')}",
        }
        lines = [f"{counted(n, 'shared node')}, {how}, for {counted(k, 'output')} in {counted(d, 'dimension')}"]
        lines += [f"  {name:<14} {text}" for name, text in rows.items()]
        lines.append("The nodes and coefficients are in the output of --format json.")
        return "\n".join(lines + [textwrap.fill(note, 100) for note in self.notes])

    def plot(self, path: Path | str, inputs: Iterable[Path] = ()) -> None:
        """Draw the nodes and the errors, as .pdf, .png or .svg."""
        from ...reports.figure_style import save_picture
        from .picture import compression_picture

        save_picture(compression_picture(self), Path(path), inputs)
