"""Defaults from `[tool.boundcheck]` in the nearest pyproject.toml."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import typer

from ...theory.errors import InputError, did_you_mean
from ...theory.source import read_source
from ..inputs.toml_file import read_toml
from . import options


def _one_of(choices: Iterable[str]) -> Callable[[object], object]:
    words = [str(choice) for choice in choices]

    def parse(value: object) -> object:
        if value not in words:
            raise typer.BadParameter(f"{value!r} is not one of {', '.join(words)}")
        return value

    return parse


def _of_type(kind: type, wanted: str) -> Callable[[object], object]:
    def parse(value: object) -> object:
        if not isinstance(value, kind):
            raise typer.BadParameter(f"{value!r} is not {wanted}")
        return value

    return parse


_PARSERS: dict[str, Callable[[Any], object]] = {
    "format": _one_of(options.Formats),
    "timeout": options.seconds,
    "jobs": options.job_count,
    "seed": options.seed_value,
    "device": _one_of(options.Devices),
    "effort": _one_of(options.Efforts),
    "certificates": _of_type(str, "a path in quotes"),
    "scheduler": _of_type(str, "an address in quotes"),
    "mutate": _of_type(bool, "true or false"),
    "explain": _of_type(bool, "true or false"),
    "fail-on": lambda value: [options.verdict_list(",".join(map(str, value)) if isinstance(value, list) else value)],
}


def validated(values: Mapping[str, object]) -> dict[str, Any]:
    """Option values by parameter name."""
    found: dict[str, Any] = {}
    for key, value in values.items():
        parser = _PARSERS.get(key.replace("_", "-"))
        if parser is None:
            raise InputError(f"unknown option {key!r}{did_you_mean(key, _PARSERS)}")
        try:
            if value is not None:
                found[key.replace("-", "_")] = parser(value)
        except typer.BadParameter as error:
            raise InputError(f"{key}: {error.message}") from None
    return found


def defaults(folder: Path) -> dict[str, Any]:
    """From the nearest pyproject.toml that has the table. A path is relative to that file."""
    for path in (parent / "pyproject.toml" for parent in (folder, *folder.parents)):
        if path.is_file() and "boundcheck" in read_source(path):
            tools = read_toml(path).data.get("tool")
            if isinstance(tools, dict) and (section := tools.get("boundcheck")) is not None:
                try:
                    if not isinstance(section, dict):
                        raise InputError("this must be one table, in single brackets")
                    found = validated(section)
                except InputError as error:
                    raise error.at(f"{path}: [tool.boundcheck]") from None
                return found | {key: path.parent / found[key] for key in {"certificates"} & set(found)}
    return {}
