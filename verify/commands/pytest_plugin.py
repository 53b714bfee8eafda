"""Files of claims as pytest items. Until one is asked for, nothing else is imported."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("boundcheck").addoption(
        "--boundcheck", action="store_true", help="collect every file of claims under the test paths"
    )
    parser.addini("boundcheck_files", "glob patterns of files of claims to collect", type="args")


def _is_for_pytest(path: Path, config: pytest.Config) -> bool:
    """A module of tests, whose claims may be false on purpose."""
    return path.name == "conftest.py" or any(map(path.match, config.getini("python_files")))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config, suffix = parent.config, file_path.suffix.lower()
    if suffix not in (".toml", ".tex", ".py") or (suffix == ".py" and _is_for_pytest(file_path, config)):
        return None
    is_argument = suffix != ".py" and parent.session.isinitpath(file_path)
    named = is_argument or any(map(file_path.match, config.getini("boundcheck_files")))
    if not named and not config.getoption("boundcheck"):
        return None
    from .discovery import may_have_claims
    from .pytest_items import ClaimsFile

    return ClaimsFile.from_parent(parent, path=file_path, named=named) if named or may_have_claims(file_path) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """A part of a manuscript is checked through the file that includes it, with that file's macros."""
    parents = {item.parent for item in items if item.parent and hasattr(item.parent, "included")}
    included: dict[Path, set[Path]] = {parent.path.resolve(): vars(parent)["included"] for parent in parents}
    parts = {part for whole, files in included.items() for part in files if whole not in included.get(part, ())}
    if parts:
        items[:] = [item for item in items if item.path.resolve() not in parts or item.session.isinitpath(item.path)]
