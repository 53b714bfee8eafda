"""The claims in the README's picture: `boundcheck table examples/verdicts.py --out tables`."""

from boundcheck.verify import Reduction, claim

logarithm = claim("log(1 + x) <= x", "x > -1")
descent = claim(
    "f(x - eta*grad(f, x)) <= f(x) - eta/2*norm(grad(f, x))^2",
    ["smooth(f, L)", "L > 0", "0 < eta <= 1/L"],
    declare="vector x; function f",
)
regret = claim(
    "Sum(dot(g[t], w[t] - u), (t, 1, T)) <= norm(w[1] - u)^2/(2*eta) + eta/2*Sum(norm(g[t])^2, (t, 1, T))",
    ["eta > 0", "w[t + 1] == w[t] - eta*g[t] for all t in 1..T"],
    declare="sequence vector w, g; vector u",
)
squaring = claim("A^2 <= B^2", "0 <= A <= B", declare="matrix A, B", expect="fails")
variance = claim("Var[X - Y] == Var[X] - Var[Y]", "independent(X, Y)", declare="random X, Y", expect="fails")
halving = Reduction(
    "halving",
    "The halving algorithm makes at most 20 mistakes with a million experts, one of them perfect.",
    "Each mistake removes at least half of the experts, and the perfect one stays. So 21 would leave less than one.",
    [claim("10^6/2^21 < 1")],
)
