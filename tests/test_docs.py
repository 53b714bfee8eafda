"""Every example in the README and the docs runs.

A `toml`, `latex` or `python` block whose first line is a comment naming a file is written as that file. The other
`python` blocks of a page are run in order, as one program. In a `console` block, each `$ boundcheck` line is run, and
must report the verdicts that are shown beneath it. `sh` blocks are not run.
"""

import re
import shlex
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

from boundcheck.verify.kernel.certificate import RULES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def verdicts(output):
    pattern = r"^(?:\S.*: )?(proved|refuted|argued to \w+|supported|undecided|cited|suspect)(?: \(|, |$)"
    return re.findall(pattern, output, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, boundcheck, monkeypatch):
    if (ROOT / "examples").is_dir():
        shutil.copytree(ROOT / "examples", "examples")
    program = ModuleType("documented")
    monkeypatch.setitem(sys.modules, program.__name__, program)
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if named := re.match(r"[#%] ([\w.-]+\.(toml|tex|sty|py))\n", block):
            Path(named[1]).write_text(block)
        elif language == "python":
            exec(compile(block, page.name, "exec"), vars(program))
        elif language == "console":
            for command, shown in re.findall(
                r"^\$ boundcheck (.*)\n((?:(?!\$ ).*\n)*)", block.replace("\\\n", ""), re.MULTILINE
            ):
                done = boundcheck(*shlex.split(command, comments=True))
                assert (done.status == 2) == ("error:" in shown), f"{command}\n{done.err}"
                printed = iter(verdicts(done.out))
                assert all(verdict in printed for verdict in verdicts(shown)), f"{command}\n{done.out}"


def test_every_rule_is_described():
    described = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "trust.md").read_text()))
    assert RULES.keys() <= described
