"""What a sampled check tried, beyond the number of its instances."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Screened:
    """The search in torch. Its ratio is an estimate: the instances that it proposes are then certified."""

    count: int
    device: str  # cpu or cuda
    worst_ratio: float

    def __str__(self) -> str:
        return f"screened {self.count:,} in torch on {self.device}; worst estimated ratio {self.worst_ratio:.4g}"


@dataclass(frozen=True)
class FittedExponent:
    """The slope of log(value) against log(size) on a family of certified instances."""

    family: str
    variable: str
    sizes: tuple[int, ...]
    fitted: float
    stated: float

    def __str__(self) -> str:
        span = f"{self.variable} = {min(self.sizes)} to {max(self.sizes)}"
        return f"fitted exponent {self.fitted:.3f}, stated {self.stated:.4g}, for {span} on {self.family}"
