"""With nobody to ask, what is ambiguous gets its usual reading, and what is clear keeps the one that it has."""

import re
import tomllib
from pathlib import Path

import pytest

from boundcheck.theory.errors import InputError
from boundcheck.theory.latex.reading.assumptions import Setting
from boundcheck.theory.latex.reading.beside import read_beside
from boundcheck.theory.latex.reading.directions import setting_of
from boundcheck.theory.latex.reading.links import contents
from boundcheck.theory.latex.reading.names import Names
from boundcheck.theory.latex.reading.steps import read_step
from boundcheck.theory.latex.reading.surroundings import Context
from boundcheck.theory.latex.syntax.preprocessor import ENTER, LEAVE, Expander
from boundcheck.theory.latex.syntax.tokens import Stream, tokenize


def cases(name, table):
    return tomllib.loads((Path(__file__).parents[2] / "cases" / f"{name}.toml").read_text(encoding="utf-8"))[table]


def guessed(latex, facts=(), text=""):
    """Each step, or the cause of its refusal."""
    links, found = contents(list(tokenize(latex)), guessing=True).links, []
    for link in links:
        try:
            found.append(read_beside(link, Context(links, Names(), list(tokenize(text)), guessing=True), facts))
        except InputError as error:
            found.append(error.cause)
    return found


def texts(latex):
    return [None if isinstance(step, str) else step.claim().text for step in guessed(latex)]


def strictly(latex, setting=None):
    links = contents(list(tokenize(latex))).links
    return [read_step(link, Context(links, Names()), setting or Setting()).claim.text for link in links]


@pytest.mark.parametrize("case", cases("guesses", "step"), ids=lambda case: case["latex"])
def test_the_usual_reading(case):
    [step] = guessed(case["latex"], case.get("facts", ()), case.get("text", ""))
    assert re.sub(r"unknown\d+", "U", step.claim().text) == case["means"]
    assert "declares" not in case or case["declares"] in step.claim().declarations
    [link] = contents(list(tokenize(case["latex"])), guessing=True).links
    assert step.edited(link.lhs, link.sign, link.rhs).statement == step.alone.statement


def test_what_is_clear_is_read_as_check_reads_it():
    compared = 0
    for case in cases("latex-more", "formula"):
        if not (case.get("ambiguous") or case.get("preamble") or case["latex"].startswith(("\\begin", "\\[", "$$"))):
            assert texts(case["latex"]) == strictly(case["latex"]), case["latex"]
            compared += 1
    assert compared > 80


@pytest.mark.parametrize("latex", [r"F(x+1) \ge 0", r"\eta(x+1) \ge 0", r"w^T x \ge 0", r"x^{k+1} \le x^0"])
def test_the_guessed_items_make_check_read_it_so(latex):
    [step] = guessed(latex)
    assert step.guesses
    with pytest.raises(InputError):
        strictly(latex)
    assert strictly(latex, setting_of.__wrapped__("; ".join(step.guessed_items))) == [step.claim().text]


@pytest.mark.parametrize(
    "words",
    [
        r"\quad \text{for some } x",
        r"\quad \text{or} \quad b \le 0",
        r"\quad \text{does not hold}",
        r"\quad \text{(this is false)}",
        r"\tag{not true}",
        r"\quad \text{s.t.} \quad x \ge 0",
        r"\quad \text{if and only if} \quad x \ge 0",
        r"\text{ plus one}",
    ],
)
def test_words_that_undo_a_step_refuse_it(words):
    assert texts(rf"a \le x {words}")[0] is None


def test_a_remark_that_cannot_be_read_is_left_out_of_its_own_line():
    first, second = guessed(r"a &\le b \quad \text{(for odd $k$, w.h.p.)} \\ &\le c")
    assert (first.claim().text, second.claim().text) == ("a <= b", "b <= c")
    assert first.unread
    assert not second.unread


def test_a_bad_line_costs_only_its_own_steps():
    assert texts(r"a &\le b \\ &\le (c + d)) \\ &\le e_1 \\ &\le 2 e_1") == ["a <= b", None, None, "e_1 <= 2*e_1"]


@pytest.mark.parametrize("line", [r"&\quad + (c))", r"&\quad \log c"])
def test_no_step_is_read_without_the_line_that_may_go_on_from_it(line):
    assert texts(rf"a &\le b \\ {line} \\ &\le d")[0] is None


def test_a_formula_in_a_remark_may_hold_text_with_dollars():
    [step] = guessed(r"a \le z \quad \text{(since $z \stackrel{\mbox{$\Delta$}}{=} 2a$)}")
    assert [*map(str, step.reasons)] == ["z == 2*a"]


def test_several_quantifiers_may_open_a_display():
    latex = r"\forall T \ge 1 \quad \forall u > 0 \qquad u \le u T"
    assert texts(latex) == strictly(latex) == ["u <= u*T"]
    assert guessed(latex)[0].claim().hypotheses == ("T >= 1", "u > 0")


def test_an_array_behind_a_brace_is_a_list_of_cases():
    body = r"1 & \text{if } x > 0 \\ 0 & \text{otherwise}"
    written = Expander().expand(Stream(tokenize(rf"y \le \left\{{ \begin{{array}}{{ll}} {body} \end{{array}} \right.")))
    links = contents([token for token in written if token.text not in (ENTER, LEAVE)], guessing=True).links
    step = read_beside(links[0], Context(links, Names(), guessing=True), [])
    assert step.claim().text == "(x > 0 implies y <= 1) and (not x > 0 implies y <= 0)"


@pytest.mark.parametrize("latex", [r"a \approx b", r"a \le \tilde O(b)", r"a = b + o(x)", r"1 - O(x) \ge a"])
def test_a_loose_relation_is_marked_and_is_no_fact(latex):
    [step] = guessed(latex)
    [other] = guessed(r"a \le b", [f"${latex}$"])
    assert step.is_loose
    assert not other.is_loose
    assert [*other.dropped] == [0]


def test_a_definition_is_no_hypothesis_of_itself():
    [step] = guessed(r"A := x + 1")
    assert not step.alone.given


def test_unknowns_are_shared_only_where_they_are_written_alike():
    [step] = guessed(r"H(X|Y) + \lim_n a_n \le H(X, Y) + \lim_n b_n", [r"$\lim_n a_n = 0$"])
    (left, right), (fact,) = (side.args for side in step.alone.statement[0].args), step.facts[0]
    assert len({*left, *right}) == 4
    assert fact.args[0] is left[1]


def test_each_relation_of_a_derivation_with_arrows_is_a_step():
    latex = "a &= b + c \\\\\n &\\le d \\\\\n \\implies 2a &\\le 2d \\\\\n &= e_1"
    links = contents(list(tokenize(latex)), guessing=True).links
    assert texts(latex) == ["a == b + c", "b + c <= d", "2*a <= 2*d", "2*d == e_1"]
    assert [link.sign.token.line for link in links] == [1, 2, 3, 4]
    assert [link.is_consequence for link in links] == [False, False, True, True]


@pytest.mark.parametrize("start", [r"x > 0 \implies", r"x &> 0 \\ \implies", r"x - 1 &= 0 \\ \implies"])
def test_a_supposition_is_no_step_and_stays_a_premise(start):
    first, second = guessed(rf"{start} a x &\le b \\ &\le c")
    assert (first.claim().text, second.claim().text) == ("a*x <= b", "b <= c")
    assert first.claim().hypotheses == second.claim().hypotheses != ()


def test_an_unknown_is_one_function_in_a_step_and_in_a_fact_for_all_times():
    [step] = guessed(
        r"\lim_n a_{n,k} \le 2", [r"$\lim_n a_{n,s} \le 1$ for all s", r"$\lim_n a_{n,k} \ge 0$ for all k"]
    )
    assert step.claim([0]).text == "unknown1(k) <= 2"
    assert [unknown.name for unknown in step.unknowns] == ["unknown1"]


def test_a_relation_between_differentials_is_no_fact():
    [step] = guessed(r"t \le u", [r"$dt = \frac{du}{u}$", "$d t = 2$"])
    assert [*step.dropped] == [0]


def test_a_gradient_in_the_first_argument_is_one_function_however_it_is_marked():
    [step] = guessed(r"\nabla_w f(w, z) = \nabla f(v, z) + \nabla_z f(w, z)")
    assert re.fullmatch(r"(unknown\d+)\(w, z\) == \1\(v, z\) \+ grad\(.*z -> f\(w, z\)\), z\)", step.claim().text)


def test_a_condition_between_the_lines_holds_for_what_is_drawn_from_it():
    steps = guessed(
        r"a &\le b + c \\ \intertext{Case 1: If $c \le 0$ then $2c \le 0$, and} a &\le b + 0 \\ \implies 2a &\le 2b \\"
        r"\intertext{Case 2: If $c > 0$,} a &\le b + 2c \\ \intertext{Summing from $k = 0$ to $n$,} a &\le b + 2|c|"
    )
    assert [step.claim().hypotheses for step in steps] == [(), ("c <= 0",), ("c <= 0",), ("c > 0",), ()]
    assert not steps[-1].reasons


def test_a_mean_over_one_draw_takes_neither_it_nor_the_next_iterate_for_a_constant():
    [step] = guessed(
        r"\mathbb{E}_{z_k}[\langle \nabla f(w_k, z_k), w_{k+1} \rangle] \le \|w_k\|", ["sequence vector w"]
    )
    assert step.alone.symbols["w"].sort.random
    assert step.alone.symbols["z"].sort.random
    assert step.claim().hypotheses == ("known(w[k], history[k])",)
