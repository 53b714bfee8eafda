"""A TOML file of claims."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...theory.errors import InputError, did_you_mean
from ...theory.formula.claim_reader import read_claim
from ...theory.formula.declarations import Declarations
from ...theory.formula.lemma_names import used_name, using
from ...theory.formula.name_lists import names
from ...theory.formula.outline_reader import is_directed
from ...theory.formula.slips import slips
from ...theory.terms.claim import AnyClaim, Claim, names_used
from ..checks.settle import ClaimCheck
from ..records.collection import Collection
from ..records.result import Result
from ..records.settings import Settings
from .toml_file import Entry, read_toml

_KEYS = ("name", "statement", "declare", "given", "integers", "constants", "expect", "group", "source", "witness")
_PROOF_KEYS = ("steps", "use", "by")
_SCALING_KEYS = ("symmetries", "instance")


@dataclass(frozen=True, slots=True)
class ClaimEntry:
    """A claim that is read only when its turn comes, so that workers share the reading and a long file stays small."""

    name: str
    entry: Entry

    @property
    def declared(self) -> Declarations:
        texts = self.entry.texts
        return Declarations(texts("given"), names(texts("integers")), names(texts("constants")), texts("declare"))

    @property
    def is_scaled(self) -> bool:
        return any(key in self.entry.values for key in _SCALING_KEYS)

    @property
    def uses(self) -> list[str]:
        try:
            if any(map(is_directed, self.entry.texts("steps"))):
                return list(names_used(self.claim))
            return [used_name(text) for text in self.entry.texts("use")]
        except InputError:  # Reading the claim reports it.
            return []

    @property
    def claim(self) -> AnyClaim:
        entry = self.entry
        entry.allow(*_KEYS, *_PROOF_KEYS, *_SCALING_KEYS)
        expect = entry.text("expect", "holds")
        if expect != "holds" and expect != "fails":
            raise entry.error(f"expect is 'holds' or 'fails', not {expect!r}{did_you_mean(expect, ['holds', 'fails'])}")
        try:
            claim = read_claim(entry.text("statement"), self.declared, entry.texts("steps"))
            claim = using(claim, entry.texts("use"), self.declared.declare)
        except InputError as error:
            raise error.at(entry.location) from None
        return replace(
            claim,
            name=entry.text("name", "") or self.name,
            location=entry.location,
            expect=expect,
            by="" if self.is_scaled else entry.text("by", ""),
            group=str(entry.values.get("group", "")),
            source=str(entry.values.get("source", "")),
        )

    def heading(self) -> Result:
        return ClaimCheck(self.claim).heading()

    def decide(self, settings: Settings) -> Result:
        claim = self.claim
        result = ClaimCheck(claim).decide(settings)
        return replace(result, notes=(*result.notes, *slips(claim, self.declared.integers)))


@dataclass(frozen=True, slots=True)
class ScalingEntry:
    """A claim that declares the symmetries of its problem."""

    plain: ClaimEntry

    @property
    def name(self) -> str:
        return self.plain.name

    def heading(self) -> Result:
        return self.plain.heading()

    def decide(self, settings: Settings) -> Result:
        from .scaling_file import scaling_check

        claim = self.plain.claim
        if not isinstance(claim, Claim):
            raise self.plain.entry.error("symmetries go with a claim about real numbers")
        return scaling_check(claim, self.plain.entry).decide(settings)


def read_claims(path: Path) -> Collection:
    found = Collection()
    first_use: dict[str, Entry] = {}
    for number, entry in enumerate(read_toml(path).entries("claim"), 1):
        name = str(entry.values.get("name", "")) or f"{path.stem}-{number}"
        if first_use.setdefault(name, entry) is entry:
            check = ClaimEntry(name, entry)
            found.checks.append(ScalingEntry(check) if check.is_scaled else check)
        else:
            found.errors.append(entry.error(f"the name {name!r} is already used at {first_use[name].location}"))
    return found
