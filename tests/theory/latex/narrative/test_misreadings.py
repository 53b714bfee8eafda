"""Readings and facts from which a false step would follow, and steps that look like hypotheses. Model-labelled."""

import pytest

from boundcheck.theory.errors import InputError
from boundcheck.theory.latex.reading.beside import read_beside
from boundcheck.theory.latex.reading.names import Names
from boundcheck.theory.latex.reading.surroundings import Context

CALCULATION = r"<align>f(y) &= a + b \\ &\le a + c \\ &\le 2d</align>"


def reading(scene):
    context = Context(scene.links, Names(), scene.display.nearby, guessing=True)
    return read_beside(scene.link, context, [fact.item for fact in scene.facts]).claim().text


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (rf"Consider $x$ such that $x>0$ {CALCULATION}", ["step"] * 3),
        (rf"Assume $x>0$ and {CALCULATION}", ["step"] * 3),
        (r"Suppose that <align>x_{t+1} &= x_t-g_t \\ &= x_t/2</align>", ["assumption", "step"]),
        (r"Assume that \[ 0 < a+b < c+d < 1. \]", ["assumption"] * 3),
        (r"Let us expand $K(p,q)$: \[ K(p,q) = p^2+q. \]", ["step"]),
        (r"Let us write \[ M = p^2+q. \]", ["definition"]),
    ],
)
def test_a_calculation_is_no_hypothesis(narrated, text, roles):
    scenes = narrated(rf"<l>We have $K(p,q)\le 1$.</l><p>{text}</p>").scenes
    assert [scene.role for scene in scenes] == roles


@pytest.mark.parametrize(
    "words", [r"Let $z$ be a complex number.", r"Let $z\in\mathbb{C}$.", r"Let $z\in\mathbb{C}^n$."]
)
def test_a_complex_letter_is_refused(narrated, words):
    with_z, without = narrated(rf"<l>{words} Then $q\le 1$.</l><p>We have \[ z^2\ge 0 \] and \[ a^2\ge 0 \]</p>").scenes
    with pytest.raises(InputError, match="complex"):
        reading(with_z)
    assert reading(without) == "a^2 >= 0"


@pytest.mark.parametrize(
    ("words", "wrong"),
    [
        (r"Let $\mathbf z\in[\mathbf x,\mathbf y]$.", ("\\le", "real")),
        (r"Let $x,y\in\R^d$ and $z\in[x,y]$.", ("\\le", "real")),
        (r"Let $p$ be the law of $z$ given $Y=y$.", ("Y=y",)),
        (r"Then for every $\lambda>0$, as $x\mapsto\exp(\lambda x)$ is increasing, we are done.", ("increasing",)),
    ],
)
def test_what_is_not_said_is_no_fact(narrated, words, wrong):
    scene = narrated(rf"<p>{words} Next, STEP(z+Y+\lambda)</p>").scenes[-1]
    assert not [fact.item for fact in scene.facts if any(part in fact.item for part in wrong)]


@pytest.mark.parametrize(
    ("display", "means"),
    [
        (r"2\frac12 \le 1", "unknown1 <= 1"),
        (r"O(n) - O(n) \le 0", "unknown1*n - unknown2*n <= 0"),
        (r"\sum_{j\le i} a_j \ge a_0", "Sum(a[j], (j, first, i)) >= a[0]"),
        (r"\sum_{j\le i} a_j \ge x_0", "Sum(a[j], (j, 1, i)) >= x_0"),
    ],
)
def test_what_has_two_readings_gets_neither(narrated, display, means):
    assert reading(narrated(rf"<p>We have \[ {display} \]</p>").scenes[-1]) == means


@pytest.mark.parametrize(
    ("definitions", "facts"),
    [
        ("Define $B_f(u,v)=f(u)-f(v)$.", ["$B_g(u,v)=g(u)-g(v)$ for all u, v"]),
        ("Define $B_f(u,v)=f(u)-L f(v)$.", []),  # L may be f's own.
        ("Define $B_f(u,v)=f(u)-f^*(v)$.", []),
        ("Define $B_f(u,v)=f(u)-f(v)$ and $B_g(u,v)=u v$.", []),
    ],
)
def test_a_definition_for_any_function_serves_another(narrated, definitions, facts):
    scene = narrated(rf"{definitions}<p>We have \[ B_g(x,y)+B_g(y,x)\le 0 \]</p>").scenes[-1]
    assert [fact.item for fact in scene.facts if "g(u)" in fact.item] == facts


def test_a_function_in_a_subscript_is_no_index(narrated):
    assert "[R[t]]" not in reading(narrated(r"<p>We have \[ B_{R_t}(x,y) \le R_t(x) - R_t(y) \]</p>").scenes[-1])
