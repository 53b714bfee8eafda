"""The built-in papers. Each is a package with `checks()`, `TABLES` and `OVERVIEW`, and prefixes its claims' names."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType

from ...theory.errors import InputError, did_you_mean
from ...theory.papers import PAPERS
from ..records.highlights import Overview
from ..records.protocol import Check


def paper(name: str) -> ModuleType:
    return import_module(f".{name}", __name__)


def overviews() -> dict[str, Overview]:
    return {name: paper(name).OVERVIEW for name in PAPERS}


def catalogue(selectors: Sequence[str] = ("",)) -> dict[str, Check]:
    """The checks, by name, of each paper that a selector could match."""
    wanted = [name for name in PAPERS if any(name.startswith(selector.partition(".")[0]) for selector in selectors)]
    return {check.name: check for name in wanted for check in paper(name).checks()}


def unknown_name(name: str) -> InputError:
    known = catalogue()
    within = [full for full in known if full.partition(".")[2] == name]
    hint = did_you_mean(within[0] if within else name, known) or "; `boundcheck verify --list` gives the names"
    return InputError(f"no built-in claim matches {name!r}{hint}")


def select(selectors: Sequence[str], known: Mapping[str, Check]) -> list[Check]:
    """The checks whose names start with a selector."""
    for selector in selectors:
        if not any(name.startswith(selector) for name in known):
            raise unknown_name(selector)
    return [check for name, check in known.items() if name.startswith(tuple(selectors))]
