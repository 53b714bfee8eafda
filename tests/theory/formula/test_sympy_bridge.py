import pytest
import sympy

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.formula.sympy_bridge import from_sympy, relations_from_sympy, to_sympy

x, y, k = sympy.symbols("x y k", real=True)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (-2 * x / (3 * sympy.sqrt(y)), "-2*x/(3*sqrt(y))"),
        (sympy.Float("0.1") * x, "0.1*x"),
        (sympy.Max(x, abs(y)), "max(x, abs(y))"),
        (sympy.Sum(1 / k**2, (k, 1, sympy.oo)), "Sum(1/k^2, (k, 1, oo))"),
        (sympy.Derivative(sympy.exp(x * y), x, y), "Derivative(exp(x*y), x, y)"),
    ],
)
def test_conversion(expression, text):
    assert from_sympy(expression) is read_term(text)
    assert sympy.simplify(to_sympy(read_term(text)) - expression.doit()).is_zero


@pytest.mark.parametrize("expression", [sympy.I * x, sympy.Function("log")(x), sympy.nan, sympy.airyai(x)])
def test_what_is_no_real_formula_is_refused(expression):
    with pytest.raises(InputError):
        from_sympy(expression)


def test_a_comparison_that_sympy_has_decided_is_refused():
    with pytest.raises(InputError, match="evaluate=False"):
        relations_from_sympy(x**2 >= 0)


def test_different_symbols_never_become_one():
    dummy = sympy.Dummy("x")
    captures = [sympy.Integral(dummy * x, (dummy, 0, 1)), sympy.Derivative(dummy * x, dummy)]
    for expression in [*captures, x - dummy, sympy.Symbol("β") - sympy.Symbol("beta")]:
        with pytest.raises(InputError, match="share the name"):
            from_sympy(expression)
    assert from_sympy(x + sympy.Integral(dummy, (dummy, 0, 1))).free == {"x"}


@pytest.mark.parametrize("symbol", [*map(sympy.Symbol, ["e", "pi", "x-1", "x'"]), sympy.Symbol("A", commutative=False)])
def test_a_symbol_that_is_no_real_variable_is_refused(symbol):
    with pytest.raises(InputError):
        from_sympy(symbol)


def test_symbols_get_the_names_that_formulas_give_them():
    assert from_sympy(sympy.Symbol("β")) is read_term("beta")
    assert from_sympy(sympy.Symbol(r"\ell_{1}")) is read_term("ℓ_1")
