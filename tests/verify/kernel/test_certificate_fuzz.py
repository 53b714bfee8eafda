"""An edited certificate is rejected cleanly, or else it establishes something true."""

import copy
import json
import re
from contextlib import suppress
from fractions import Fraction

import pytest
from fuzzing import ODD_DATA, places
from generated import VALUES, random_term, seeded, value_at

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.kernel.certificate import encode, replay
from boundcheck.verify.kernel.goal import Holds, RejectedError
from boundcheck.verify.kernel.theorem import RULES
from boundcheck.verify.records.settings import Settings

CLAIMS = [
    ("log(1 + x) <= x", ["x > -1"]),
    ("sin(x) >= 2*x/pi", ["0 <= x <= pi/2"]),
    ("x^3 + y^3 >= x^2*y + x*y^2", ["x >= 0", "y >= 0"]),
    ("x + y + z >= 3*(x*y*z)^(1/3)", ["x > 0", "y > 0", "z > 0"]),
    ("x^2 + y^2 + 1 >= x*y + x + y", []),
    ("sin(3*x) + cos(x*y) < 1.999", ["1 <= x <= 2", "1 <= y <= 2"]),
    ("abs(x + y) <= abs(x) + abs(y)", []),
    ("2^n >= n^2", ["n >= 4"]),
    ("Sum(k, (k, 1, n)) == n*(n + 1)/2", ["n >= 0"]),
    ("Integral(exp(-x*t), (t, 0, oo)) == 1/x", ["x > 0"]),
    ("exp(x) > 1 + x", []),
    ("log(x^2) <= x^2", ["x < 1"]),
]
TOKENS = ["x", "y", "n", "t", "0", "1", "2", "(1/2)", "(-1)", "10^40", "oo", "abs", "exp", "floor", "sqrt"]
OPERATORS = ["<", "<=", ">", ">=", "==", "!=", "+", "-", "*", "/", "^"]


def reworded(rng, text):
    tokens = re.findall(r"\w+|[<>=!]=|.", text) or [""]
    i = rng.choice([i for i, token in enumerate(tokens) if token not in "(), "] or [0])
    tokens[i] = rng.choice(OPERATORS if tokens[i] in OPERATORS else TOKENS)
    return rng.choice(["".join(tokens)] * 4 + [str(random_term(rng, 2))])


def mutant(rng, certificate):
    data = copy.deepcopy(certificate)
    step = rng.choice([step for step in data["steps"] if step["with"]])
    holder, key = rng.choice(list(places(rng.choice([data, data["claim"], data["claim"], step["with"], step["with"]]))))
    old, kind = holder[key], rng.random()
    if kind < 0.1:
        del holder[key]
    elif kind < 0.3 or not isinstance(old, str | int):
        holder[key] = copy.deepcopy(rng.choice([*ODD_DATA, *(other[k] for other, k in places(step))]))
    elif key in ("rule", "verdict"):
        holder[key] = rng.choice(sorted(RULES) if key == "rule" else ["proved", "refuted"])
    else:
        holder[key] = reworded(rng, old) if isinstance(old, str) else old + rng.choice([-2, -1, 1, 2])
    return data


def status(relation, point):
    """True or False where that is certain, and None elsewhere."""
    gap = value_at(relation.gap, point, bits=64)
    if gap is None or not gap.signs & relation.signs:
        return False
    return True if gap.total and gap.signs <= relation.signs else None


def assert_true(theorem, rng):
    """A proved claim has no counterexample among some points, and a refuted one does not hold at its witness."""
    claim = theorem.goal.claim
    if not isinstance(theorem.goal, Holds):
        point = {name: value_at(value, {}).ball for name, value in theorem.step.parameters["point"].items()}
        assert False not in [status(fact, point) for fact in claim.given], claim
        assert not all(status(relation, point) for relation in claim.statement), claim
        return
    for _ in range(30):
        point = {name: rng.choice(VALUES) for name in claim.variables}
        point |= {name: Fraction(rng.randint(-2, 6)) for name in claim.integers}
        if all(status(fact, point) for fact in claim.given):
            assert False not in [status(relation, point) for relation in claim.statement], (claim, point)


@pytest.mark.parametrize(("statement", "given"), CLAIMS)
def test_mutants(statement, given):
    original = settle(make_claim(statement, given, ["n"]), Settings(timeout=120)).theorem
    certificate, accepted = json.loads(json.dumps(encode(original))), 0
    for rng in seeded(60):
        with suppress(RejectedError):
            theorem = replay(mutant(rng, certificate))
            accepted += 1
            if theorem.goal != original.goal:
                assert_true(theorem, rng)
    assert accepted < 30
