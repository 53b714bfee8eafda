import pytest
import sympy

from boundcheck.verify import Cited, Formula, InputError, Reduction, Result, assert_holds, check, check_all, claim

pytest_plugins = ["pytester"]


def test_a_result_is_true_only_if_it_came_out_as_expected():
    results = check_all(["x^2 >= 0", "x^2 > 0", claim("x^2 > 0", expect="fails")])
    assert [(r.verdict, bool(r)) for r in results] == [("proved", True), ("refuted", False), ("refuted", True)]


def test_a_list_of_results_is_true_only_if_each_is():
    results = check_all({"square": "x^2 >= 0", "strict": "x^2 > 0"})
    assert isinstance(results, list) and [result.name for result in results] == ["square", "strict"]
    assert results[:1] and not results and not results[1:] and not results[:1] + results[1:]


PRIMES = Reduction("primes", "There are finitely many primes", "Plain.", [claim("1 < 2")])


def test_prose_is_never_proved_and_nor_is_what_rests_on_it():
    results = check_all([PRIMES, Formula("next", claim("1 < 3"), rests_on="primes")])
    assert results and [(result.verdict, result.concludes) for result in results] == [("argued", "holds")] * 2
    with pytest.raises(AssertionError, match="argued to hold"):
        assert_holds(PRIMES, proved=True)


@pytest.mark.parametrize(
    ("item", "options"),
    [
        (Reduction("against", "Words", "Plain.", [claim("1 < 2")], concludes="refuted"), {}),
        (Reduction("expected", "Words", "Plain.", [claim("1 < 2", expect="fails")]), {}),
        (Reduction("weak", "Words", "Plain.", [claim("1 < 2")], spoiled={"same": [claim("1 < 3")]}), {"mutate": True}),
        (Cited("false", "Words", claim("2 < 1")), {}),
        (Cited("hurried", "Words", claim("log(x)^3 <= 10^6*x^(1/100)", "x >= 1")), {"timeout": 1e-6}),
        (Cited("empty", "Words", claim("x > 0", ["x > 1", "x < 0"])), {}),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_words_that_are_false_or_untried_do_not_pass(item, options):
    assert not check(item, **options)
    with pytest.raises(AssertionError):
        assert_holds(item, **options)


def test_a_formula_keeps_its_claims_expectation():
    assert not check(Formula("true", claim("1 < 2", expect="fails")))


def test_a_verdict_that_nothing_knows_is_refused():
    with pytest.raises(ValueError, match="a verdict is one of"):
        Result("mine", "Refuted", "Words")


def test_sympy_symbols_bring_their_assumptions():
    n, x, C = sympy.Symbol("n", integer=True), sympy.Symbol("x", positive=True), sympy.Symbol("C", positive=True)
    stated = claim(x * n <= C * x, given=[x > 0, n < 1], constants=C)
    assert stated == claim("n*x <= C*x", ["x > 0", "n < 1"], "n", "C")


def test_the_assertion_gives_the_counterexample():
    assert assert_holds("x >= 0", given="x > 1", proved=True).verdict == "proved"
    with pytest.raises(AssertionError, match="counterexample: x = 0"):
        assert_holds("x^2 > 0")


@pytest.mark.parametrize(
    "call",
    [
        lambda: check("x <"),
        lambda: check(True),
        lambda: check_all(iter([])),
        lambda: check("1 < 2", fail_on="none"),
        lambda: Cited("typo", "Words", expect="fail"),
        lambda: Reduction("typo", "Words", "Plain.", [], concludes="false"),
        lambda: check("1 < 2", timout=1),
        lambda: check("1 < 2", timeout=float("nan")),
        lambda: check(claim("x > 0"), given="x > 1"),
    ],
)
def test_bad_input_raises(call):
    with pytest.raises(InputError):
        call()


def test_results_render_in_a_notebook():
    result = check(claim("n^2 > 0", "-1 <= n <= 1", "n", name="<b>"))
    assert r"$$n^{2} > 0 \quad \text{for } -1 \le n \le 1,\ n \in \mathbb{Z}$$" in result._repr_markdown_()
    assert "<b>" not in result._repr_markdown_()
    assert result._repr_latex_().endswith(r"\textbf{refuted},\ n = 0$")


def test_every_public_name_exists():
    import boundcheck.verify as package

    assert all(getattr(package, name) is not None for name in package.__all__) and callable(package.check)


def test_the_pytest_plugin_collects_only_when_asked(pytester):
    entries = [("true", "1 < 2"), ("false", "x^2 > 0"), ("unreadable", "1 <")]
    pytester.makefile(".toml", claims="".join(f'[[claim]]\nname = "{n}"\nstatement = "{s}"\n' for n, s in entries))
    pytester.makefile(".toml", other="key = 1")

    def outcomes(*arguments):
        done = pytester.runpytest_subprocess("-p", "no:hypothesispytest", "-p", "no:xdist", *arguments)
        return done.parseoutcomes(), done.stdout.str()

    assert outcomes()[0] == {}
    counts, output = outcomes("--boundcheck")
    assert counts == {"passed": 1, "failed": 2} and "counterexample: x = 0" in output and "ends early" in output
    assert outcomes("claims.toml::true")[0] == {"passed": 1}


def test_the_pytest_plugin_collects_the_files_that_check_finds_claims_in(pytester):
    display = "% check:\n\\[ x^2 \\ge \\zero \\]\n"
    files = {
        "inline.toml": 'claim = [{statement = "2 < 1"}]',
        "quoted.TOML": '[["claim"]]\nstatement = "2 < 1"',
        "misspelt.toml": '[[claims]]\nstatement = "2 < 1"',
        "other.toml": 'help = """\n[[claim]]\n"""\n[claims]\nissuer = "me"',
        "main.tex": "\\newcommand{\\zero}{0}\n\\input{part}\n",
        "part.tex": display,
        "alone.tex": display.replace("\\zero", "1"),
        "letter.tex": "\\documentclass{letter}",
        "lemmas.py": "from boundcheck.verify import claim\nlemma = claim('2 < 1')",
        "tool.py": "import boundcheck.verify",
        "setup.py": "raise SystemExit",
    }
    for name, text in files.items():
        (pytester.path / name).write_text(text)
    run = pytester.inline_run("--boundcheck", "--collect-only", "-p", "no:hypothesispytest")
    items = run.getcall("pytest_collection_finish").session.items
    collected = ["alone.tex", "inline.toml", "lemmas.py", "main.tex", "misspelt.toml", "quoted.TOML"]
    assert sorted(item.path.name for item in items) == collected
