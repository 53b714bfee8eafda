"""A package's command, or a sign in another font, is read as what it puts on the page. The pairs are model-labelled."""

import pytest

from boundcheck.theory.latex.narrative.narration import narrate
from boundcheck.theory.latex.reading.beside import read_beside
from boundcheck.theory.latex.reading.names import Names
from boundcheck.theory.latex.reading.surroundings import Context

COMMATH, PHYSICS = r"\usepackage{commath}", r"\usepackage{physics}"
PAIRS = [
    (COMMATH, r"2\del{a+b}^2 \sbr[2]{a-b} \cbr{a+1}", r"2(a+b)^2 (a-b) (a+1)"),
    (COMMATH, r"\envert{a} + \enVert[1]{x}", r"|a| + \|x\|"),
    (COMMATH, r"\int_0^1 x \dif x + \od[2]{y^3}{y}", r"\int_0^1 x dx + \frac{d^2 y^3}{d y^2}"),
    (COMMATH + r"\newcommand{\del}{\delta}", r"\del + 1", r"\delta + 1"),
    (r"\newcommand{\grad}{g}" + PHYSICS, r"\grad + 1", "g + 1"),
    (PHYSICS, r"2\qty(a+b) \qty[a-b] \qty{a+1} \qty\Big{a+2} \pqty{a+3}", "2(a+b)(a-b)(a+1)(a+2)(a+3)"),
    (PHYSICS, r"\ip{\grad f(x)}{y} + \ip{y}", r"\langle \nabla f(x), y\rangle + \langle y, y\rangle"),
    (PHYSICS, r"\Tr{A+B} + \tr(A)", r"\mathrm{tr}(A+B) + \mathrm{tr}(A)"),
    (PHYSICS, r"\int_0^1 x \dd{x} + \dv{y^2}{y}", r"\int_0^1 x dx + \frac{d y^2}{dy}"),
    (PHYSICS, r"\dv{y}(y^2)", r"\frac{d}{dy}(y^2)"),
    (r"\usepackage{braket}", r"\braket{x|y}", r"\langle x, y\rangle"),
    ("", r"2\paren*{a + \abs{b}}", "2(a + |b|)"),
    ("", r"\boldsymbol{\nabla} f(x)^{\mathbf{\top}} y", r"\nabla f(x)^\top y"),
    ("", r"\|\vec\nabla f(x) - \bm{\nabla f}(y)\|", r"\|\nabla f(x) - \nabla f(y)\|"),
    ("", r"x^{\mathbf{T}} y + x^{\mathsf{T}} z + \|x - \mathbf{0}\|", r"x^\top y + x^\top z + \|x - 0\|"),
    ("", r"\int_{s=0}^1 s^2 ds", r"\int_0^1 s^2 ds"),
    ("", r"y^\top \mathbf{H}_f(x) y", r"y^\top \nabla^2 f(x) y"),
]


def reading(path, preamble, side):
    path.write_text(rf"{preamble}\begin{{document}} We have \[ {side} \le 7 \] \end{{document}}")
    [scene] = narrate(path).scenes
    return read_beside(scene.link, Context(scene.links, Names(), [], guessing=True), []).claim().text


@pytest.mark.parametrize(("preamble", "written", "plain"), PAIRS)
def test_it_is_read_as_its_plain_form(tmp_path, preamble, written, plain):
    found = reading(tmp_path / "a.tex", preamble, written)
    assert found == reading(tmp_path / "b.tex", "", plain)
    assert "unknown" not in found


@pytest.mark.parametrize(("preamble", "written"), [("", r"2\del{a}"), (PHYSICS, r"\pdv{x y}{x}{y}")])
def test_what_is_not_known_stays_unknown(tmp_path, preamble, written):
    assert reading(tmp_path / "a.tex", preamble, written).startswith("unknown")
