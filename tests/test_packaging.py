"""A wheel holds every file of the source, and asks for every package that it imports."""

import re
import sys
import tomllib
from fnmatch import fnmatch
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SETUPTOOLS = PROJECT["tool"]["setuptools"]
FILES = [
    path
    for folder in SETUPTOOLS["package-dir"].values()
    for path in (ROOT / folder).rglob("*")
    if path.is_file() and path.suffix != ".pyc" and not path.name.startswith(".")
]


def test_every_data_file_is_package_data():
    patterns = ["*.py", *SETUPTOOLS["package-data"]["*"]]
    assert any(path.suffix == ".json" for path in FILES)
    assert [path for path in FILES if not any(fnmatch(path.name, pattern) for pattern in patterns)] == []


def distribution(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_every_import_is_a_declared_dependency():
    extras = PROJECT["project"]["optional-dependencies"]
    # Only pytest itself loads the plugin.
    declared = set(map(distribution, [*PROJECT["project"]["dependencies"], *extras["dask"], "pytest"]))
    sources = "\n".join(path.read_text() for path in FILES if path.suffix == ".py")
    imported = set(
        re.findall(r"^ *(?:from (?=[\w.]+ import )|import (?=[\w.]+(?: as \w+)?(?:$|  #)))(\w+)", sources, re.M)
    )
    assert {"flint", "torch"} <= imported
    owners = packages_distributions()
    others = imported - sys.stdlib_module_names
    assert {name for name in others if not declared & set(map(distribution, owners.get(name, [name])))} == set()
