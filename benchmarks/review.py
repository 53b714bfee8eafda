"""Scores `boundcheck review` on manuscripts with known slips.

    python benchmarks/review.py FOLDER... [--jobs N] [--timeout 10]

Each folder has a `planted.toml`: `main`, the `[[planted]]` slips (`file`, `line`, `old`, `new`) and the `[[real]]`
errors (`file`, `line`). The manuscript is reviewed as printed, and then with all the slips planted, where the cache
spares the steps that they leave alone. A slip is found if a step with a symbol on its line newly becomes suspect.
A suspect that is no listed error is printed, to be read: the lists are not complete.
"""

import argparse
import os
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boundcheck.theory.latex.syntax.nodes import walk
from boundcheck.verify import review
from boundcheck.verify.tools.review.reviewed import Review, ReviewedStep

Place = tuple[str, int]


def suspects(found: Review, folder: Path) -> Iterator[tuple[ReviewedStep, set[Place]]]:
    """Each with the lines on which it stands."""
    for step, scene in zip(found.steps, found.narrative.scenes, strict=True):
        if step.status == "suspect":
            tokens = (node.token for node in walk((*scene.link.lhs, scene.link.sign, *scene.link.rhs)))
            yield step, {(os.path.relpath(token.file, folder), token.line) for token in tokens if token.file}


def plant(folder: Path, slips: list[dict[str, Any]]) -> None:
    for slip in slips:
        lines = (folder / slip["file"]).read_bytes().split(b"\n")
        before = lines[slip["line"] - 1]
        lines[slip["line"] - 1] = before.replace(slip["old"].encode(), slip["new"].encode(), 1)
        if lines[slip["line"] - 1] == before:
            raise SystemExit(f"{slip['file']}:{slip['line']} does not have {slip['old']}")
        (folder / slip["file"]).write_bytes(b"\n".join(lines))


def score(source: Path, folder: Path, options: argparse.Namespace) -> None:
    shutil.copytree(source, folder, copy_function=shutil.copyfile)
    listed = tomllib.loads((folder / "planted.toml").read_text(encoding="utf-8"))
    real = {(error["file"], error["line"]) for error in listed.get("real", ())}
    printed = review(folder / listed["main"], jobs=options.jobs, timeout=options.timeout)
    before = list(suspects(printed, folder))
    unlisted = [step for step, lines in before if not lines & real]
    print(f"{source.name}: {printed.summary}")
    print(f"  listed errors found: {sum(any(x in lines for _, lines in before) for x in real)} of {len(real)}")
    print(f"  other suspects: {len(unlisted)}")
    for step in unlisted:
        print(f"    {os.path.relpath(step.location, folder)}: {step.latex}\n      -> {step.repair}")
    plant(folder, listed["planted"])
    known = [(step.location, step.statement) for step, _ in before]
    planted = review(folder / listed["main"], jobs=options.jobs, timeout=options.timeout)
    after = [(step, lines) for step, lines in suspects(planted, folder) if (step.location, step.statement) not in known]
    slips = {(slip["file"], slip["line"]) for slip in listed["planted"]}
    missed = sorted(slip for slip in slips if not any(slip in lines for _, lines in after))
    print(f"  planted: {planted.summary}")
    print(f"  slips found: {len(slips) - len(missed)} of {len(slips)}")
    print(f"  missed: {', '.join(f'{file}:{line}' for file, line in missed)}")
    print(f"  new suspects elsewhere: {sum(not lines & slips for _, lines in after)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--timeout", type=float, default=10)
    options = parser.parse_args()
    folders = [x.parent for folder in options.folders for x in sorted(folder.rglob("planted.toml"))]
    if not folders:
        raise SystemExit("no planted.toml was found")
    for source in folders:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["BOUNDCHECK_CACHE_DIR"] = str(Path(scratch) / "cache")
            score(source, Path(scratch) / source.name, options)


if __name__ == "__main__":
    main()
