import pytest
import sympy

from boundcheck.verify import InputError, assert_holds, check, check_all, claim

pytest_plugins = ["pytester"]


def test_a_result_is_true_only_if_it_came_out_as_expected():
    results = check_all(["x^2 >= 0", "x^2 > 0", claim("x^2 > 0", expect="fails")])
    assert [(r.verdict, bool(r)) for r in results] == [("proved", True), ("refuted", False), ("refuted", True)]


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
