"""The keys of a claims file that declare symmetries and an instance."""

from typing import Any

from ...theory.errors import InputError
from ...theory.formula.name_lists import names
from ...theory.formula.scaled_bound import Instance, ScaledBound, Symmetry, instance, symmetry
from ...theory.formula.statement import state
from ...theory.terms.claim import Claim
from ..checks.scaling import ScalingCheck
from .toml_file import Entry

_EXAMPLE = 'symmetries = { "multiply the target by eps" = { error = 1, variance = 2 } }'


def _table(entry: Entry, values: Any, wanted: str) -> Entry:
    if not isinstance(values, dict) or not values:
        raise entry.error(wanted)
    return Entry(values, entry.location)


def _symmetry(entry: Entry, name: str, powers: Any) -> Symmetry:
    table = _table(entry, powers, f"the symmetry {name!r} must give each quantity's power, as in {_EXAMPLE}").values
    if not all(type(power) in (int, float, str) for power in table.values()):
        raise entry.error(f"a power in the symmetry {name!r} must be a number, or a formula in quotes")
    return symmetry(name, {quantity: str(power) for quantity, power in table.items()})


def _instance(entry: Entry) -> Instance:
    entry.allow("facts", "free", "argument", "evidence")
    evidence = map(state, entry.texts("evidence"))
    return instance(entry.texts("facts"), names(entry.texts("free")), entry.text("argument", ""), evidence)


def scaling_check(claim: Claim, entry: Entry) -> ScalingCheck:
    try:
        declared = _table(entry, entry.values.get("symmetries"), f"declare the symmetries, as in {_EXAMPLE}")
        symmetries = tuple(_symmetry(entry, name, powers) for name, powers in declared.values.items())
        known = None
        if "instance" in entry.values:
            known = _instance(_table(entry, entry.values["instance"], 'write instance = { facts = ["error >= 1"] }'))
        return ScalingCheck(ScaledBound(claim, symmetries, known, entry.text("by", "")))
    except InputError as error:
        raise error.at(entry.location) from None
