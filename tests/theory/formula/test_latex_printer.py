import pytest

from boundcheck.theory.formula.latex_printer import latex
from boundcheck.theory.formula.reader import read_relations, read_term


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(x - 4)/(x - 4)", r"\frac{x - 4}{x - 4}"),
        ("a - (b + c)", "a - (b + c)"),
        ("a*(-b)", "a (-b)"),
        ("(-x)^2 - x^2", "(-x)^{2} - x^{2}"),
        ("(a^b)^c + a^b^c", "(a^{b})^{c} + a^{b^{c}}"),
        ("2*3^n*(1/2)", r"2 \cdot 3^{n} \frac{1}{2}"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("exp(-(a + b)/(2*c))^2", "(e^{-(a + b)/(2 c)})^{2}"),
        ("x^(a/b/c)", r"x^{\frac{a}{b}/c}"),
        ("log(x)^2", r"(\log(x))^{2}"),
        ("factorial(2*n)", "(2 n)!"),
        ("Sum(k + 1, (k, 1, n))*k", r"\left( \sum_{k=1}^{n} (k + 1) \right) k"),
        ("Integral(t, (t, 0, oo))", r"\int_{0}^{\infty} t \, dt"),
        ("mu_tilde_1 + x2 + m_E + delta_prime + rate", r"\tilde{\mu}_{1} + x_{2} + m_{E} + {\delta'} + \mathrm{rate}"),
        ("37e-10 + 1e40", r"37 \cdot 10^{-10} + 10^{40}"),
        ("abs(x/2) + besselk(1/2, x)", r"\left\lvert \frac{x}{2} \right\rvert + K_{1/2}(x)"),
    ],
)
def test_terms(formula, expected):
    assert latex(read_term(formula)) == expected


def test_chains_and_chosen_symbols():
    assert latex(read_relations("0 < d <= 1"), {"d": r"\delta^*"}) == r"0 < {\delta^*} \le 1"
