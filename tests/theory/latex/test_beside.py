"""A step beside facts from the text."""

from dataclasses import replace

from boundcheck.theory.latex.reading.beside import read_beside
from boundcheck.theory.latex.reading.links import contents
from boundcheck.theory.latex.reading.names import Names
from boundcheck.theory.latex.reading.surroundings import Context
from boundcheck.theory.latex.syntax.tokens import tokenize

DESCENT = r"f(x_{t+1}) \le f(x_t) - \frac{\eta}{2} \|\nabla f(x_t)\|^2"


def links_of(latex):
    return contents(list(tokenize(latex)), guessing=True).links


def beside(latex, *items):
    links = links_of(latex)
    return read_beside(links[-1], Context(links, Names(), guessing=True), items)


def test_any_of_the_facts_make_a_claim():
    step = beside(DESCENT, "smooth(f, L)", r"$x_{t+1} = x_t - \eta \nabla f(x_t)$ for all t", r"$0 < \eta \le 1/L$")
    assert not step.dropped
    assert step.claim([2]).hypotheses == ("0 < eta <= 1/L",)
    assert step.claim([0, 1]).hypotheses == ("smooth(f, L)", "x[t + 1] == x[t] - eta*grad(f, x[t]) for all integer t")


def test_a_fact_that_clashes_or_cannot_be_read_is_dropped():
    step = beside(r"a + 1 \le b", r"$\|a\| \le 1$ and $a^\top a = 1$", "b >= (", "vector b", "b >= 2")
    assert (sorted(step.dropped), str(step.claim([3]).given[0])) == ([0, 1, 2], "b >= 2")
    assert step.claim().text == "a + 1 <= b"


def test_lets_are_written_out_and_named():
    step = beside(r"B \ge 0", "let B = $A^2$", "let C = 3", "let A = $x + 1$")
    assert (step.claim().text, step.lets) == ("(x + 1)^2 >= 0", (0, 2))


def test_an_edit_keeps_the_sorts():
    step = beside(r"\|A x\| \le \|A\|_2 \|x\| + t", "matrix(m, n) A", r"$y_t = 1$ for all t")
    [other] = links_of(r"\|A x\| \ge \|x\| - t")
    edit = step.edited(other.lhs, other.sign, other.rhs)
    assert edit.text == "norm(A*x) >= norm(x) - t"
    assert edit.symbols.items() <= step.alone.symbols.items()
    assert step.edited(links_of("x + 1 = 0")[0].lhs, replace(other.sign, text="="), other.rhs) is None


def test_the_step_s_constant_may_depend_on_a_fact_s():
    claim = beside(r"a \lesssim c", r"$a \lesssim b$", "b <= c").claim([0, 1])
    assert [*map(str, claim.constants)] == ["C(K_of_fact_0)"]


def test_an_edit_s_hidden_constant_is_no_letter_of_the_facts():
    step, [other] = beside(r"a = O(b)", "C >= 5"), links_of(r"a = O(b^2)")
    assert step.edited(other.lhs, other.sign, other.rhs).constant_names == step.alone.constant_names == {"C1"}
