"""Claims files and manuscripts as pytest items. Until one is asked for, nothing else is imported."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("boundcheck").addoption(
        "--boundcheck", action="store_true", help="collect every claims file and manuscript under the test paths"
    )
    parser.addini("boundcheck_files", "glob patterns of claims files and manuscripts to collect", type="args")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix not in (".toml", ".tex"):
        return None
    config = parent.config
    named = parent.session.isinitpath(file_path) or any(map(file_path.match, config.getini("boundcheck_files")))
    if not named and not config.getoption("boundcheck"):
        return None
    from .pytest_items import ClaimsFile, has_claims

    return ClaimsFile.from_parent(parent, path=file_path) if named or has_claims(file_path) else None
