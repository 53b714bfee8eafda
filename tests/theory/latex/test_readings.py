"""Formulas of known meaning: nearly all are read, and none is misread."""

import random
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest

from boundcheck.numerics.search.reference import reference_value
from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.declarations import read_glossary
from boundcheck.theory.formula.reader import read_relations
from boundcheck.theory.formula.syntax import parse
from boundcheck.theory.latex.reading.assumptions import Formula, Setting
from boundcheck.theory.latex.reading.chains import Splitter
from boundcheck.theory.latex.reading.links import contents
from boundcheck.theory.latex.reading.names import Names
from boundcheck.theory.latex.reading.steps import read_step
from boundcheck.theory.latex.reading.surroundings import Context
from boundcheck.theory.latex.syntax.displays import find_displays
from boundcheck.theory.latex.syntax.preprocessor import Expander
from boundcheck.theory.latex.syntax.tokens import Stream, tokenize

CASES = Path(__file__).parents[2] / "cases"


def read(latex, preamble="", **setting):
    is_display = latex.startswith(("\\begin", "\\be ", "\\[", "$$"))
    expander = Expander()
    tokens = expander.expand(Stream(tokenize(preamble + (latex if is_display else f"\\[ {latex}\n\\]"))))
    links = [link for display in find_displays(expander, tokens) for link in contents(display.tokens).links]
    context = Context(links, Names())
    return [read_step(link, context, Setting(**setting)) for link in links]


def declared(text):
    return read_glossary([text]).symbols


def agree(ours, theirs):
    if ours is theirs:
        return True
    generator = random.Random(0)
    points = [
        {name: generator.randint(2, 6) if name.isupper() else Fraction(generator.randint(1, 96), 97) for name in names}
        for names in [sorted(theirs.free)] * 2
    ]
    values = [
        [reference_value(term, point, 20) for term in (ours, theirs)] for point in points if ours.free == theirs.free
    ]
    return bool(values) and all(None not in pair and abs(pair[0] - pair[1]) < 1e-12 for pair in values)


def outcome(case):
    try:
        readings = read(case["latex"], case.get("preamble", ""))
    except InputError:
        return "right" if case.get("ambiguous") else "refused"
    ours, theirs = [link for reading in readings for link in reading.claim.statement], read_relations(case["means"])
    given = {link for text in case.get("given", []) for link in read_relations(text)}
    is_right = (
        len(ours) == len(theirs)
        and all(a.op == b.op and agree(a.lhs, b.lhs) and agree(a.rhs, b.rhs) for a, b in zip(ours, theirs, strict=True))
        and all(set(reading.claim.given) == given and not reading.unknowns for reading in readings)
        and set(case.get("exists", [])) <= {c.name for reading in readings for c in reading.claim.constants}
    )
    return "right" if is_right else "misread"


@pytest.mark.parametrize("name", ["latex", "latex-more"])
def test_cases_are_read_and_none_is_misread(name):
    cases = tomllib.loads((CASES / f"{name}.toml").read_text(encoding="utf-8"))["formula"]
    outcomes = {case["latex"]: outcome(case) for case in cases}
    assert {latex: found for latex, found in outcomes.items() if found != "right"} == {}


def test_the_audit_refuses_whatever_the_splitter_loses(monkeypatch):
    monkeypatch.setattr(Splitter, "_tail", lambda *_: None)
    with pytest.raises(InputError, match="is part of no relation, condition or remark"):
        read(r"x^2 \ge x \quad \text{for } x \ge 1")


def test_a_misreading_would_be_noticed():
    assert outcome({"latex": r"\frac{a}{b} \le 1", "means": "b/a <= 1"}) == "misread"


@pytest.mark.parametrize(
    ("latex", "hint"),
    [
        (r"f(x+1) \le 2", "`real f` or `function f`"),
        (r"w^T x \le 1", "`real w` or `vector w`"),
        (r"\int_0^1 f^2 dx \le 1", "may be a function of x"),
        (r"\sum_{k=1}^n k + k \le 1", "brackets"),
        (r"\prod_{k=1}^n k x \le 1", "brackets"),
        (r"\frac{d}{dx} (x^2) x \le 1", "brackets"),
        (r"x^10 \ge 0", "add braces"),
        (r"{a+b}^2 \ge 0", "braces do not show"),
        (r"log x \le x", "product of letters"),
        (r"|e^{i\theta}| = 1", "complex"),
        (r"x = \tilde{O}(n)", "only O"),
        (r"x = e^{O(x)}", "summand"),
        (r"\mathbb{E}[O(1)] = 0", "summand"),
        (r"x^2 \le y \text{ or } y \le 1", "qualify"),
        (r"x^2 \le y, \quad 0 < x \le 1/n", "condition or a claim"),
        (r"x y \le 1 \quad \forall 0 < x, y < 1", "both letters"),
        (r"\begin{align} a &\le b \\ & c \end{align}", "without an operator"),
        (r"\begin{align} a &\le b \\ & - c \le d \end{align}", "new statement"),
        (r"\begin{align} a &\le b - \\ & - c \end{align}", "keep one"),
        (r"x \le 5e-3", "power of 10"),
        (r"\cos \theta r \le 1", "brackets"),
        (r"\int_0^1 d n u \, du \le 1", "end of the integral"),
        (r"\int_0^1 x u \, dx \le 1 \quad \text{where } u = x^2", "bound variable"),
        (r"w_* \le w^*", "star"),
        (r"\foo \le 1", "unknown command"),
        (r"\log{1+x} \le x", "braces do not show"),
        (r"\sum_{k=1}^n{k+1} \le 1/{n+1}", "braces do not show"),
        (r"\ln{2}x \le 1", "brackets"),
        (r"\sin(n+1)x \le 1", "brackets"),
        (r"\log x/y \le 1", "brackets"),
        (r"\eta(1-\gamma) \le 1", "`real eta`"),
        (r"\sigma^2(X+Y) \le 1", "`real sigma`"),
        (r"\sigma^2(t+1) \le 1", "`real sigma`"),
        (r"f^2(1+x) \le 1", "`real f`"),
        (r"\zeta(1-\eta) \le 2", "`real zeta`"),
        (r"(x^2-1)^{(n)} \le 1", "scripts"),
        (r"EX^2 \ge (EX)^2", "expectation"),
        (r"\frac{\Delta x}{\Delta t} = \frac{x}{t}", "`real Delta`"),
        (r"\mathsf{R} = R", "upright"),
        (r"\{x\} < 1", "fractional part"),
        (r"z^2 \ge 0 \quad \forall z \in \mathbb{C}", "complex"),
        (r"\mathbb{I}_d \le 1", "matrix"),
        (r"X \overset{d}{=} Y", "changes the meaning"),
        (r"T \ge O(n)", "no lower bound"),
        (r"a, b \le c", "share a relation"),
        (r"1,000 \le c", "share a relation"),
        (r"0 \le a, b \le 1", "share a relation"),
        (r"x^2 \le n \text{ polylog}(n)", "may be a factor"),
        (r"x^2 \le n \quad (n \text{ even})", "qualify"),
        (r"x^2 \le n \quad (1 + x)", "after the formula"),
        (r"x^2 \le y \text{ for } x > 0, \quad x^3 \le y \text{ for } x < 0", "second claim"),
        (r"\begin{align} a &\le b & c &\le d \\ &\le g & &\le h \end{align}", "several statements"),
        (r"e^2 \le e \quad \forall e \in (0, 1)", "`real e`"),
    ],
)
def test_what_is_unclear_is_refused_with_the_remedy(latex, hint):
    with pytest.raises(InputError) as refusal:
        read(latex)
    assert hint in refusal.value.cause


@pytest.mark.parametrize(
    ("latex", "setting", "text"),
    [
        (r"f(x+1) \le 2", {"declared": declared("real f")}, "f*(x + 1) <= 2"),
        (r"f_t(x+1) \le 2", {"declared": declared("function f")}, "f_t(x + 1) <= 2"),
        (r"f(x+1) \le f(x)", {}, "f(x + 1) <= f(x)"),
        (r"f(x+1) \le 2", {"formulas": [Formula(parse("f > 0"))]}, "f*(x + 1) <= 2"),
        (r"x \le C(\alpha) y", {"constants": {"C": ["alpha"]}}, "x <= C*y"),
        (r"w^T x \le 1", {"declared": declared("vector w")}, "dot(w, x) <= 1"),
        (r"e \le \exp(x)", {"declared": declared("real e_")}, "e_ <= exp(x)"),
        (r"a \le b && \text{($L$-smoothness)}", {}, "a <= b"),
        (r"a \le b \quad \text{(as $a < 0$)}", {}, "a <= b"),
        (r"\|f\|_{L^2(\mu)} \le L", {}, "unknown1 <= L"),
        (r"\begin{align} a &\le \\ &\le (b - 1)^+ \end{align}", {}, "a <= max(b - 1, 0)"),
        (r"\lambda_1(A) \le \lambda", {}, "lambda_1(A) <= lambda"),
        (r"2{a+b} \ge 0", {}, "2*a + b >= 0"),
        (r"\[ \boxed{\begin{aligned} a &\le b \\ c &\le d \end{aligned}} \]", {}, "a <= b; c <= d"),
        (r"\begin{align} a^2 &\le b & c^2 &\le d \\ -a &\le 1 \end{align}", {}, "a^2 <= b; c^2 <= d; -a <= 1"),
        (r"\sum_{i=1}^n \|x\| \le 1", {}, "Sum(norm(x), (i, 1, n)) <= 1"),
        (r"\sigma^2(1 + \log T) \le \lambda^2(b-a)^2", {}, "sigma^2*(1 + log(T)) <= lambda^2*(b - a)^2"),
        (r"(1+\delta)^{(1+\delta)} \le n^{(1-\alpha)}", {}, "(1 + delta)^(1 + delta) <= n^(1 - alpha)"),
        (r"\gamma^T R \le 1 - \gamma", {}, "gamma^T*R <= 1 - gamma"),
        (r"\Delta T \le 1/\Delta", {}, "Delta*T <= 1/Delta"),
        (r"\log{nT} \le \exp{-x} + 1/{2n}", {}, "log(n*T) <= exp(-x) + 1/(2*n)"),
        (r"\log{(1+x)(1-x)} \le 0", {}, "log((1 + x)*(1 - x)) <= 0"),
        (r"\log T/\sqrt{T} \le \log n \, \sigma \qed", {}, "log(T)/sqrt(T) <= log(n)*sigma"),
        (r"\tan^{-1} x \le exp(x) + ln(y)", {}, "atan(x) <= exp(x) + log(y)"),
        (r"Pr[X > t] \le Var(X) + f^{-1}(t)", {}, "P[X > t] <= Var[X] + unknown1"),
        (r"\sum_{1 \le k < n} k \le n", {}, "Sum(k, (k, 1, n - 1)) <= n"),
        (r"n + O(1) \lesssim n", {}, "n <= C*n and abs(1) <= C1*n"),
    ],
)
def test_declarations_and_usage_settle_the_reading(latex, setting, text):
    assert "; ".join(reading.claim.text for reading in read(latex, **setting)) == text


def test_conditions_may_name_integers_and_define_letters():
    [reading] = read(r"x^2 \le n \quad \text{for all integers } n \ge 2, \text{ where } x := 1/n")
    assert (set(map(str, reading.claim.given)), reading.claim.integers) == ({"n >= 2", "x == 1/n"}, {"n"})


@pytest.mark.parametrize(
    "latex",
    [
        "(" * 20_000 + "x" + ")" * 20_000,
        "{" * 20_000 + "x" + "}" * 20_000,
        r"\log" * 2_000 + " x",
        r"\hat" * 2_000 + " x",
    ]
    + [r"\sum_i " * 2_000 + "x + i", r"\int " * 2_000 + "x", "x" + "/x" * 2_000, "x+" * 60_000 + "x", "|" * 4_000],
    ids=range(9),
)
def test_input_past_a_limit_is_refused(latex):
    with pytest.raises(InputError):
        read(latex + r"\le 1")
