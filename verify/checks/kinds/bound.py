"""A claim about named quantities, used as the measurement of a sampled theorem."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, SupportsFloat

from ....numerics.certified.arb import precision
from ....numerics.certified.enclosure import enclose
from ....numerics.certified.interval import Interval
from ....theory.errors import InputError
from ....theory.terms.claim import Claim
from ....theory.terms.relation import below
from ..tightening import tightenings
from .measurement import CrossCheck, Measurement, is_multiprecision

_BITS = 128


@dataclass(frozen=True)
class Quantity:
    """An enclosure, and other evaluators' values by name. Each must agree with it as a `CrossCheck` does."""

    enclosure: Interval
    estimates: Mapping[str, SupportsFloat] = field(default_factory=dict)
    rtol: float = 1e-9
    atol: float = 0.0
    digits: int = 0  # If set, mpmath's numbers must agree to this many digits instead, as in `CrossCheck.to_digits`.
    scale: float = 0.0

    def cross_checks(self, name: str) -> Iterator[CrossCheck]:
        for evaluator, estimate in self.estimates.items():
            label = f"{evaluator}, for {name},"
            if self.digits and is_multiprecision(estimate):
                yield CrossCheck.to_digits(label, estimate, self.enclosure, self.digits, self.scale)
            else:
                yield CrossCheck(label, estimate, self.enclosure, self.rtol, self.atol)


Quantities = Mapping[str, Quantity | Interval | Fraction | int]


def _as_quantity(value: Quantity | Interval | Fraction | int) -> Quantity:
    if isinstance(value, Quantity):
        return value
    return Quantity(value if isinstance(value, Interval) else Interval.of(value))


@dataclass(frozen=True)
class Bound:
    """Measures `claim`, given a function from an instance to the value of each symbol.

    An instance counts only if it certainly meets the claim's hypotheses, and the function does not return None.
    """

    claim: Claim
    quantities: Callable[[Any], Quantities | None]
    tolerance: float = 1e-9

    def __post_init__(self) -> None:
        if self.claim.constants or any(relation.op not in ("<=", ">=", "==") for relation in self.claim.statement):
            raise InputError(f"to be measured, {self.claim.text} must use <=, >= or ==, and have explicit constants")

    def tightened(self) -> Iterator[tuple[str, "Bound"]]:
        """Each change in words, with the smaller bound that it gives."""
        for relation in self.claim.statement:
            small, large = relation.sides
            for change, term in tightenings(large, self.claim.given) if relation.is_inequality else ():
                yield change, replace(self, claim=replace(self.claim, statement=(below(small, term),)))

    def __call__(self, instance: Any) -> list[Measurement]:
        found = self.quantities(instance)
        if found is None:
            return []
        if missing := [name for name in self.claim.variables if name not in found]:
            raise InputError(f"nothing was measured for {', '.join(missing)} in {self.claim.text}")
        with precision(_BITS):
            quantities = {name: _as_quantity(value) for name, value in found.items()}
            box = {name: quantity.enclosure for name, quantity in quantities.items()}
            for hypothesis in self.claim.given:
                gap = enclose(hypothesis.gap, box)
                if not (gap.total and gap.signs <= hypothesis.signs):
                    return []
            checks = [check for name, quantity in quantities.items() for check in quantity.cross_checks(name)]
            return [
                Measurement(
                    enclose(relation.sides[0], box),
                    enclose(relation.sides[1], box),
                    "==" if relation.op == "==" else "<=",
                    str(relation) if len(self.claim.statement) > 1 else "",
                    () if link else checks,
                    self.tolerance,
                    quantities=box,
                )
                for link, relation in enumerate(self.claim.statement)
            ]
