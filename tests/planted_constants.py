"""Planted claims with hidden constants. Each family gives a statement, its hypotheses and any declared constants."""

from known_functions import ORDERS, N, X

# A statement that is true with C(a), and false with one C for all a; and its hypotheses.
UNEVEN = [
    ("x^a <= C*exp(x)", "x >= 0", "a > 0"),
    ("log(x) <= C*x^a", "x >= 1", "a > 0"),
    ("(x + y)^a <= C*(x^a + y^a)", "x > 0", "y > 0", "a >= 1"),
    ("exp(-a*x) <= C/x", "x > 0", "a > 0"),
    ("Sum(1/k^a, (k, 1, n)) <= C", "n >= 1", "a > 1"),
    ("Integral(t^(a - 1), (t, 0, x)) <= C*x^a", "x > 0", "a > 0"),
    ("1/(a + x^2) <= C/(1 + x^2)", "a > 0"),
]
# A statement, hypotheses under which it is true, and weaker ones that reach a zero of its right side or a pole.
EDGES = [
    ("Sum(1/k, (k, 1, n)) <~ log(n)", "n >= 2", "n >= 1"),
    ("log(1 + x) <~ log(x)", "x >= 2", "x > 1"),
    ("x <~ sin(x)", "0 <= x <= 3", "0 <= x < pi"),
    ("ceiling(x) <~ x", "x >= 10^-9", "x > 0"),
    ("x <~ floor(x)", "x >= 1", "x >= 1 - 10^-40"),
    ("Integral(exp(t)/t, (t, x, 2*x)) <~ x", "1/9 <= x <= 1", "0 < x <= 1"),
    ("1 <~ Integral(1/t, (t, x, 2*x))", "x > 0", "x >= 0"),
]


def growth(rng, is_true):
    """Two rates, with terms of lower order added, compared the right or the wrong way round."""
    x, places = rng.choice([X, X, N, 1 / X]), sorted(rng.sample(range(len(ORDERS)), 2))
    slow, fast = (ORDERS[i](x) + rng.choice([0, 1, 10**6]) * rng.choice(ORDERS[: i + 1])(x) for i in places)
    return f"{slow} <~ {fast}" if is_true else f"{fast} <~ {slow}", [f"{x} >= 3"]


def dependence(rng, is_true):
    statement, *given = rng.choice(UNEVEN)
    return statement, given, "C(a)" if is_true else "C"


def edges(rng, is_true):
    statement, enough, too_weak = rng.choice(EDGES)
    return statement, [enough if is_true else too_weak]


FAMILIES = (growth, dependence, edges)
