"""What a reader would refuse is refused by the kernel too, when a statement is made or a rule is applied."""

import copy
import json
from pathlib import Path

import pytest

from boundcheck.theory.formula.reader import read_relation
from boundcheck.theory.terms.claim import Claim, Constant
from boundcheck.theory.terms.relation import Relation, below, positive
from boundcheck.theory.terms.term import MINUS_OO, ONE, OO, call, sym
from boundcheck.verify.kernel.certificate import RULES, encode, replay
from boundcheck.verify.kernel.goal import Fails, Goal, Holds, Regular, RejectedError, Undefined
from boundcheck.verify.kernel.limits.series import ARGUMENT, VARIABLE
from boundcheck.verify.kernel.parameters import Text, typed

X, TRUE = sym("x"), read_relation("x^2 >= 0")
STORED = sorted((Path(__file__).parents[2] / "cases" / "certificates").glob("*.json"))
NO_NAMES = [VARIABLE.name, ARGUMENT.name, "~0", "pi", "E", "oo", "x y", " x", "(x)", "x+1", "1", "β"]
BAD_TERMS = [
    *map(sym, NO_NAMES),
    call("Sum", ONE, VARIABLE, 1, 2),
    X + OO,
    0 * OO,
    call("exp", MINUS_OO),
    call("Integral", OO, X, 0, 1),
    call("Integral", X, X, 0, OO + 1),
    call("Derivative", X, X, OO),
]
BAD_RELATIONS = [
    *map(positive, BAD_TERMS),
    *(Relation(X, op, ONE) for op in ("<~", "=", "=>", "")),
    *(Relation(X, op, OO) for op in ("==", "!=", ">", ">=")),
    below(MINUS_OO, OO),
    below(OO, OO),
]


@pytest.mark.parametrize("relation", BAD_RELATIONS, ids=str)
def test_a_bad_relation_is_in_no_statement(relation):
    for make in (
        lambda: Goal((relation,), TRUE),
        lambda: Goal((), relation),
        lambda: Holds(Claim((relation,))),
        lambda: Fails(Claim((TRUE,), (relation,))),
        lambda: RULES["lemma"](Goal((), TRUE), fact=relation),
    ):
        with pytest.raises(RejectedError):
            make()


@pytest.mark.parametrize("kind", [Regular, Undefined])
def test_a_bad_term_is_in_no_target(kind):
    for term in (*BAD_TERMS, OO):
        with pytest.raises(RejectedError):
            kind(term)


@pytest.mark.parametrize("name", [*NO_NAMES, ""])
def test_a_bad_name_is_declared_nowhere(name):
    for make in (
        lambda: Goal((), TRUE, frozenset({name})),
        lambda: Regular(X, "continuous", name),
        lambda: Holds(Claim((TRUE,), integers=frozenset({name}))),
        lambda: Holds(Claim((TRUE,), constants=(Constant(name),))),
        lambda: Fails(Claim((TRUE,), constants=(Constant("C", (name,)),))),
    ):
        with pytest.raises(RejectedError, match="is not a name"):
            make()


@pytest.mark.parametrize("kind", [Holds, Fails])
@pytest.mark.parametrize(
    ("claim", "why"),
    [
        (Claim(()), "states nothing"),
        (Claim((TRUE,), constants=(Constant("C"), Constant("C", ("x",)))), "twice"),
        (Claim((TRUE,), integers=frozenset("C"), constants=(Constant("C"),)), "integer"),
        (Claim((TRUE,), constants=(Constant("C", ("K",)), Constant("K"))), "depend on a constant"),
    ],
)
def test_a_malformed_claim(kind, claim, why):
    with pytest.raises(RejectedError, match=why):
        kind(claim)


def test_finiteness_and_infinite_limits_are_well_formed():
    given = tuple(map(read_relation, ["x > -oo", "Sum(2^-k, (k, 0, oo)) < oo"]))
    assert Goal(given, given[1]).names == {"x"}


@pytest.mark.parametrize(
    ("data", "kind"), [(True, int), (1.0, int), (1, bool), (1, Text), ("ab", tuple[str, ...]), ([1], tuple[int, int])]
)
def test_a_parameter_is_held_to_its_type(data, kind):
    with pytest.raises(RejectedError, match="expected"):
        typed(data, kind)


def with_a_private_string(data):
    """The data with one string, or one key, replaced."""
    if isinstance(data, str):
        yield VARIABLE.name
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        if isinstance(key, str):
            yield {VARIABLE.name if own == key else own: item for own, item in data.items()}
        for item in with_a_private_string(data[key]):
            changed = copy.copy(data)
            changed[key] = item
            yield changed


def test_no_parameter_of_any_rule_takes_a_private_name():
    tried = {("use_lemma", "name")}  # It is only printed.
    for path in STORED:
        theorem = replay(json.loads(path.read_text()))
        for part, written in zip(theorem.walk(), encode(theorem)["steps"], strict=True):
            rule, parameters = part.step.rule, written["with"]
            for name in [name for name in parameters if rule.name != "reduction" and (rule.name, name) not in tried]:
                for value in with_a_private_string(parameters[name]):
                    tried.add((rule.name, name))
                    with pytest.raises(RejectedError):
                        rule(part.goal, **parameters | {name: value})
    assert {("along_path", "parameter"), ("holds", "point"), ("monotone", "variable"), ("quote", "values")} <= tried


@pytest.mark.parametrize(
    ("rule", "target", "parameters"),
    [
        ("rewrite", "polygamma(1, 2) > 0", {"old": "1", "new": "x/x"}),
        ("change_variable", "x > 0", {"part": "Sum(k, (k, 1, -oo))", "shift": "0", "scale": "1", "way": -1}),
        ("generalise", "x > 0", {"given": [], "target": "x > 0", "integers": [], "values": {"x": "oo"}}),
        ("cases", "x > 0", {"test": "x < oo"}),
    ],
)
def test_no_rule_builds_what_a_reader_would_refuse(rule, target, parameters):
    with pytest.raises(RejectedError):
        RULES[rule](Goal((), read_relation(target)), **parameters)
