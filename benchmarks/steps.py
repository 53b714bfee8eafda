"""Scores files of manuscript steps whose truth is known, at so many CPU seconds a step.

    python benchmarks/steps.py [FILE...] [--timeout 10] [--name REGEX] [--only true|false] [--each] [--read]

Each step is written into a manuscript under its comment, and so is its broken twin. Deadlines count CPU time, so that
the figures do not depend on what else the machine is doing. The exit status is 1 if a verdict is wrong.
"""

import argparse
import re
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from boundcheck.verify.inputs.manuscript.load import read_manuscript
from boundcheck.verify.records.settings import Settings

STEPS = Path(__file__).parent.parent / "tests" / "cases" / "steps.toml"
COLUMNS = ("right", "open", "refused", "wrong")


class Case(NamedTuple):
    name: str
    comment: str
    latex: str
    is_true: bool
    is_outside: bool


def cases(path: Path) -> Iterator[Case]:
    for step in tomllib.loads(path.read_text(encoding="utf-8"))["step"]:
        is_outside = step.get("outside", False)
        yield Case(step["name"], step["comment"], step["latex"], step["expect"] == "holds", is_outside)
        if "broken" in step:
            yield Case(f"{step['name']}-broken", step["comment"], step["broken"], False, is_outside)


def scored(case: Case, folder: Path, settings: Settings | None) -> tuple[str, str]:
    """Its column, and how it was read. Without settings it is only read."""
    path = folder / "step.tex"
    path.write_text(f"% check: {case.comment}\n\\[ {case.latex} \\]\n", encoding="utf-8")
    manuscript = read_manuscript(path)
    if manuscript.errors:
        return "refused", manuscript.errors[0].cause
    results = [check.decide(settings) if settings else check.heading() for check in manuscript.checks]
    verdicts = {result.verdict for result in results}
    verdict = "refuted" if "refuted" in verdicts else "proved" if verdicts == {"proved"} else ""
    column = "open" if not verdict else "right" if (verdict == "proved") == case.is_true else "wrong"
    last = next((result for result in results if result.verdict != "proved"), results[-1])
    reading = [last.statement, "; ".join((*last.declare, *last.given)), last.reason.sentence if last.reason else ""]
    return column, " | ".join(filter(None, (*reading, *(note for note in last.notes if "unknown" in note))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[STEPS])
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--name", default="")
    parser.add_argument("--only", choices=("true", "false"))
    parser.add_argument("--each", action="store_true", help="print each step that is not decided rightly")
    parser.add_argument("--read", action="store_true", help="print each reading, and decide nothing")
    options = parser.parse_args()
    time.monotonic = time.process_time
    settings = None if options.read else Settings(timeout=options.timeout)
    counts = Counter[tuple[bool, bool, str]]()
    with tempfile.TemporaryDirectory() as folder:
        for case in (case for path in options.files for case in cases(path)):
            if re.search(options.name, case.name) and options.only in (None, str(case.is_true).lower()):
                column, reading = scored(case, Path(folder), settings)
                counts[case.is_outside, case.is_true, column] += 1
                if options.read or column == "wrong" or (options.each and column != "right"):
                    print(f"{case.name}: {column}: {reading}", flush=True)
    print(f"| steps | all | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 2)}")
    for is_outside, is_true in ((False, True), (False, False), (True, True), (True, False)):
        row = [counts[is_outside, is_true, column] for column in COLUMNS]
        name = ("true" if is_true else "false or broken") + (", outside the language" if is_outside else "")
        print(f"| {name} | {sum(row)} | {' | '.join(map(str, row))} |")
    return int(any(column == "wrong" and count for (_, _, column), count in counts.items()))


if __name__ == "__main__":
    raise SystemExit(main())
