"""What each command and API call costs, start-up included: alone, and on a small and a large input.

Give words, as in `overhead.py review one-line`, to time only the rows that hold one of them.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import workloads

BOUNDCHECK = str(Path(sys.executable).with_name("boundcheck"))
ROOT = Path(__file__).parents[1]
QUICK_REPEATS = 3
Command = list[str]


class Cost(NamedTuple):
    wall: float
    cpu: float  # Of the command and its workers.
    megabytes: float  # The peak of the largest process.


def cost(command: Command, status: int = 0) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        raise SystemExit(f"{command} did not exit with status {status}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def best(command: Command, status: int = 0) -> Cost:
    return min(cost(command, status) for _ in range(QUICK_REPEATS))


def command(*arguments: object) -> Command:
    return [BOUNDCHECK, *map(str, arguments)]


def call(code: str) -> Command:
    return [sys.executable, "-c", f"import boundcheck.verify as b; {code}"]


def quick_jobs() -> Iterator[tuple[str, Command, int]]:
    yield "`--help`", command("--help"), 0
    yield "`lemmas`", command("lemmas"), 0
    for name, (statement, declare, given) in workloads.ONE_LINERS.items():
        options = [f"--given={hypothesis}" for hypothesis in given]
        if declare:
            options.append(f"--declare={declare}")
        arguments = command("check", statement, *options, "--fail-on=undecided,supported")
        yield f"one-line claim: {name}", arguments, 1 if "refuted" in name else 0
    yield "one-line `check()`", call("b.assert_holds('atan(x) <= x', 'x >= 0', proved=True)"), 0
    yield "`best`", command("best", "x^3*exp(-x) <= C", "--given=x >= 0"), 0
    yield "`best()`", call("assert b.best('n^3 <= C*3^n', 'C', given='n >= 0', integers='n').exact == '1'"), 0


def single_jobs(folder: Path) -> Iterator[tuple[str, Command]]:
    yield "`verify --list`", command("verify", "--list")
    yield "`verify` of one formula", command("verify", "rademacher.thm-4.1-constant")
    yield "`show` of a theorem that cites two lemmas", command("show", "rademacher.thm-4.1")
    yield "`figure encdec.fig-1`", command("figure", "encdec.fig-1", "--out", folder)


def scaling_jobs(folder: Path) -> Iterator[tuple[str, tuple[int, int], Callable[[int], Command]]]:
    """Each runs on one core, but for the row that needs two idle ones."""

    def claims(n: int) -> str:
        return workloads.claims_file(folder, n)

    def paper(n: int, comments: bool = False) -> str:
        return workloads.manuscript(folder, n, comments)

    one, saving, target = "--jobs=1", f"--certificates={folder}/saved-", "exp(-t - 2*s)/(2 + t + s^2)"
    yield "`check`: claims in TOML", (50, 500), lambda n: command("check", claims(n), one, f"{saving}{n}")
    yield "`recheck`: certificates of that `check`", (50, 500), lambda n: command("recheck", f"{folder}/saved-{n}")
    yield "`check --jobs 2`: claims in TOML", (50, 500), lambda n: command("check", claims(n), "--jobs=2")
    yield "`check`: claims in Python", (20, 200), lambda n: command("check", workloads.python_file(folder, n), one)
    yield "`check_file()`: claims", (20, 200), lambda n: call(f"assert b.check_file({claims(n)!r}, jobs=1)")
    yield "`table`: claims", (20, 200), lambda n: command("table", claims(n), "--out", folder, one)
    yield "`check`: displays", (25, 250), lambda n: command("check", paper(n, comments=True), one)
    page = f"--out={folder}/page.html"
    yield "`review`: displays", (25, 250), lambda n: command("review", paper(n), page, one)
    yield "`review()`: displays, cached by that `review`", (25, 250), lambda n: call(f"assert b.review({paper(n)!r})")
    yield "`encdec`: width", (4, 40), lambda n: command("encdec", target, "--width", n)
    problem = workloads.kernel_problem(folder)
    yield "`kernel`: nodes", (20, 200), lambda n: command("kernel", problem, "--nodes", n)
    model = workloads.kernel_model
    yield "`kernel`: points of data", (400, 4000), lambda n: command("kernel", model(folder, n), "--nodes=32")


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def main(words: list[str], folder: Path) -> None:
    def is_wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    for source in ("theory", "numerics", "verify"):  # As an installation does.
        compileall.compile_dir(ROOT / source, quiet=1)
    os.environ["BOUNDCHECK_CACHE_DIR"] = str(folder / "cache")
    sympy = best([sys.executable, "-c", "import sympy"])

    def against_sympy(name: str, found: Cost) -> None:
        row(name, found.wall, found.cpu, found.wall / sympy.wall, found.cpu / sympy.cpu)

    heading("job", "wall s", "CPU s", "wall over SymPy's", "CPU over SymPy's")
    against_sympy("`import sympy`", sympy)
    for name, arguments, status in quick_jobs():
        if is_wanted(name):
            against_sympy(name, best(arguments, status))
    for name, arguments in single_jobs(folder):
        if is_wanted(name):
            against_sympy(name, cost(arguments))
    heading("job: size", "sizes", "wall s", "CPU s", "MB")
    for name, sizes, job in scaling_jobs(folder):
        if is_wanted(name):
            small, large = (cost(job(size)) for size in sizes)
            pairs = (f"{a:.{digits}f}, {b:.{digits}f}" for a, b, digits in zip(small, large, (2, 2, 0), strict=True))
            row(name, f"{sizes[0]}, {sizes[1]}", *pairs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1:], Path(temporary))
