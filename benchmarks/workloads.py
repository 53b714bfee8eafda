"""Inputs of any size for `overhead.py`. Each claim, display or row differs from the others, so no cache can serve."""

import json
import random
from itertools import cycle, islice
from pathlib import Path

# A statement, its declarations and its hypotheses.
ONE_LINERS = {
    "scalar, proved": ("log(1 + x) <= x", "", ["x > -1"]),
    "scalar, refuted": ("sin(x) >= x - x^3/7", "", ["x >= 0"]),
    "vectors, proved": ("norm(x + y)^2 <= 3*norm(x)^2 + 3/2*norm(y)^2", "vector x, y", []),
    "vectors, refuted": ("norm(x - y)^2 <= norm(x)^2 + norm(y)^2", "vector x, y", []),
    "matrices, proved": ("trace(A*B) >= 0", "matrix A, B", ["A >= 0", "B >= 0"]),
    "matrices, refuted": ("det(A + B) == det(A) + det(B)", "matrix A, B", []),
    "functions, proved": ("dot(grad(f, x) - grad(f, y), x - y) >= 0", "function f; vector x, y", ["convex(f)"]),
    "sums, proved": ("Sum(a[i], (i, 1, n))^2 <= n*Sum(a[i]^2, (i, 1, n))", "sequence a", ["n >= 1"]),
    "sums, refuted": ("Sum(a[i], (i, 1, n))^2 <= Sum(a[i]^2, (i, 1, n))", "sequence a", ["n >= 1"]),
    "chance, proved": ("P[abs(X - E[X]) >= 2*t] <= Var[X]/(4*t^2)", "random X", ["t > 0"]),
    "chance, refuted": ("Var[X + Y] <= Var[X] + Var[Y]", "random X, Y", []),
}
# Each is true for every whole number K from 2 on.
_CLAIMS = (
    ("x^2 + K*y > 0", "", ["y > 0"]),
    ("2*a*b <= K*a^2 + b^2/K", "", []),
    ("exp(-K*x) <= 1/(1 + K*x)", "", ["x >= 0"]),
    ("norm(x - K*y)^2 == norm(x)^2 - 2*K*dot(x, y) + K^2*norm(y)^2", "vector x, y", []),
    ("E[(X - K)^2] >= Var[X]", "random X", []),
)
_DISPLAYS = (
    ("x > 0", "Let $x > 0$.", r"\frac{x}{K + x} \le \frac{x}{K}"),
    ("real a, b", "Let $a, b$ be real numbers.", r"2 a b \le K a^2 + \frac{b^2}{K}"),
    ("t \\ge 0", r"Let $t \ge 0$.", r"\sqrt{K + t} \le K + \sqrt{t}"),
    (
        "vector u, v",
        r"Let $u, v \in \mathbb{R}^d$.",
        r"\|u - K v\|^2 = \|u\|^2 - 2 \cdot K \langle u, v \rangle + K^2 \|v\|^2",
    ),
    ("random X", "Let $X$ be a random variable.", r"\mathbb{E}[(X - K)^2] \ge \operatorname{Var}[X]"),
)


def _numbered(templates: tuple, count: int) -> enumerate:
    return enumerate(islice(cycle(templates), count), 2)


def _written(path: Path, text: str) -> str:
    path.write_text(text)
    return str(path)


def claims(count: int) -> list[dict]:
    return [
        {"statement": statement.replace("K", str(k)), "given": given, "declare": [declare] if declare else []}
        for k, (statement, declare, given) in _numbered(_CLAIMS, count)
    ]


def claims_file(folder: Path, count: int) -> str:
    entries = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in claim.items()) for claim in claims(count))
    return _written(folder / f"claims-{count}.toml", "".join(f"[[claim]]\n{entry}" for entry in entries))


def python_file(folder: Path, count: int) -> str:
    text = f"from boundcheck.verify import claim\nCLAIMS = [claim(**keys) for keys in {claims(count)}]\n"
    return _written(folder / f"claims_{count}.py", text)


def manuscript(folder: Path, count: int, comments: bool) -> str:
    lines = [r"\documentclass{article}", r"\begin{document}"]
    for k, (comment, sentence, display) in _numbered(_DISPLAYS, count):
        lines += [r"\begin{proof}", f"{sentence} Then"]
        if comments:
            lines.append("% check: " + comment.replace(r"\ge", ">="))
        lines += [rf"\[ {display.replace('K', str(k))}. \]", r"\end{proof}"]
    return _written(folder / f"paper-{count}-{comments}.tex", "\n".join([*lines, r"\end{document}", ""]))


def kernel_model(folder: Path, count: int) -> str:
    draw = random.Random(0)
    points = [[draw.random(), draw.random()] for _ in range(count)]
    coefficients = [[draw.gauss(0, 1) for _ in range(4)] for _ in range(count)]
    text = f'kernel = "1/(1 + 2*r^2)"\npoints = {points}\ncoefficients = {coefficients}\n'
    return _written(folder / f"model-{count}.toml", text)


def kernel_problem(folder: Path) -> str:
    text = 'domain = [[0, 2]]\nkernel = "1/(1 + 3*r^2)"\ndensity = "1 + t"\nweights = ["cos(2*t)", "t - 1"]\n'
    return _written(folder / "problem.toml", text)
