"""Inputs that invite a wrong answer: what is false never exits with 0, and what is true is never refuted."""

import tomllib
from pathlib import Path

import pytest

CASES = [
    case
    for path in sorted((Path(__file__).parent / "cases").glob("misreadings*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_no_case_misleads(case, boundcheck):
    for name, text in case.get("files", {}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="latin-1" if name in case.get("latin1", ()) else "utf-8")
    finished = boundcheck("check", *case["args"], "--format", "json", "--jobs", "1")
    assert "Traceback" not in finished.err
    if case["truth"] == "false":
        assert finished.status in (1, 2)
    elif case.get("passes"):
        assert finished.status == 0
    else:
        assert not finished.out or "refuted" not in finished.verdicts.values()
    assert case.get("says", "") in finished.out + finished.err
