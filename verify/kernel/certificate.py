"""A theorem as JSON data, and its replay."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from ...theory.errors import InputError
from ...theory.formula.declarations import Declarations
from ...theory.formula.sorted_reader import read_sorted
from ...theory.terms.claim import Claim, Constant, Expectation, SortedClaim
from ...theory.terms.relation import Relation
from .citation import citations, cited
from .goal import Fails, Goal, Holds, Reduced, RejectedError, Statement, require
from .parameters import Text, plain, typed
from .rules.binder_regularity import likely_singular
from .rules.regularity import open_conditions  # Importing any rule fills RULES with them all.
from .theorem import RULES, Theorem

FORMAT = 2


def describe(statement: Statement) -> dict[str, Any]:
    """What a certificate establishes, in formula syntax."""
    if isinstance(statement, Reduced):
        obligations = [describe(obligation) for obligation in statement.obligations]
        words = {"statement": statement.statement, "argument": statement.argument}
        return {"verdict": "argued", "concludes": statement.concludes, **words, "obligations": obligations}
    assert isinstance(statement, Holds | Fails)
    claim = statement.stated
    return {
        "verdict": "proved" if isinstance(statement, Holds) else "refuted",
        **({"declare": list(claim.declarations)} if isinstance(claim, SortedClaim) else {}),
        "statement": [str(part) for part in claim.statement],
        "given": [str(part) for part in claim.given],
        "integers": sorted(claim.integers),
        "constants": {constant.name: list(constant.parameters) for constant in claim.constants},
    }


def _described_claim(data: Mapping[str, Any]) -> Holds | Fails:
    constants = typed(data["constants"], dict[str, tuple[str, ...]])
    hidden = tuple(Constant(name, parameters) for name, parameters in constants.items())
    integers = typed(data["integers"], tuple[str, ...])
    if "declare" in data:
        statement, given, declare = (typed(data[key], tuple[Text, ...]) for key in ("statement", "given", "declare"))
        claim = read_sorted(statement, Declarations(given, integers, [*map(str, hidden)], declare))
    else:
        statement, given = (typed(data[key], tuple[Relation, ...]) for key in ("statement", "given"))
        claim = Claim(statement, given, frozenset(integers), hidden)
    return Holds(claim) if typed(data["verdict"], Literal["proved", "refuted"]) == "proved" else Fails(claim)


def _described(data: Mapping[str, Any]) -> Statement:
    if "obligations" not in data:
        return _described_claim(data)
    # Certificates from before the verdict `argued` give the conclusion as their verdict.
    verdict = typed(data["verdict"], Literal["argued", "proved", "refuted"])
    concludes = {"proved": "holds", "refuted": "fails"}.get(verdict) or data["concludes"]
    statement, argument = (typed(data[key], Text) for key in ("statement", "argument"))
    obligations = tuple(map(_described_claim, data["obligations"]))
    return Reduced(statement, typed(concludes, Expectation), argument, obligations)


def steps_of(theorem: Theorem, named: Mapping[Theorem, str] | None = None) -> list[dict[str, Any]]:
    """`premises` gives the step that settles each of a step's subgoals. A `named` theorem is only referred to."""
    named = named or {}
    index = {part: i for i, part in enumerate(theorem.walk(stop_at=named))}
    return [
        {"theorem": named[part]}
        if part in named
        else {
            "rule": part.step.rule.name,
            "with": plain(part.step.parameters),
            "premises": [index[p] for p in part.premises],
        }
        for part in index
    ]


def encode(theorem: Theorem) -> dict[str, Any]:
    """`steps[0]` applies to the claim."""
    quoted = citations(theorem)
    cites = [{"name": name, **describe(Holds(claim)), "verdict": "cited"} for name, claim in quoted.values()]
    steps = steps_of(theorem, {part: f"cites[{i}]" for i, part in enumerate(quoted)})
    return {"claim": describe(theorem.goal), **({"cites": cites} if cites else {}), "steps": steps}


def _cited(data: Mapping[str, Any]) -> dict[str, Theorem]:
    return {
        f"cites[{i}]": cited(typed(item["name"], Text), _described_claim(item | {"verdict": "proved"}).sorted_claim)
        for i, item in enumerate(data.get("cites", ()))
    }


def _from_format_1(rule: str, goal: Statement, parameters: dict[str, Any]) -> dict[str, Any]:
    """Format 1 listed the choices of `regular` in order, named no singular points, and held z3's query as text."""
    if rule == "regular" and isinstance(goal, Goal):
        nodes, choices = open_conditions(goal), parameters["choices"]
        require(len(nodes) == len(choices), "each open condition needs a choice")
        return parameters | {"choices": dict(zip(nodes, choices, strict=True))}
    if rule == "smooth_integral" and isinstance(goal, Goal):
        return parameters | {"singular": likely_singular(goal)}
    return {name: value for name, value in parameters.items() if name != "query"}


def replay(
    data: Mapping[str, Any], statement: Statement | None = None, named: Callable[[str], Theorem | None] = lambda _: None
) -> Theorem:
    """Apply every rule again, with no search. Raises `RejectedError` unless that establishes the statement, which is
    by default the certificate's claim. `named` gives the theorems that the steps only refer to."""
    done: dict[int, Theorem | None] = {}

    def run(i: int, goal: Statement) -> Theorem:
        if i not in done and "theorem" in data["steps"][i]:
            done[i] = quoted.get(name := data["steps"][i]["theorem"]) or named(name)
        elif i not in done:
            done[i] = None
            entry = data["steps"][i]
            require(entry["rule"] in RULES, f"there is no rule {entry['rule']!r}")
            rule = RULES[entry["rule"]]
            parameters = _from_format_1(rule.name, goal, entry["with"]) if data.get("format") == 1 else entry["with"]
            step = rule(goal, **parameters)
            premises = typed(entry["premises"], tuple[int, ...])
            require(len(premises) == len(step.subgoals), f"step {i} leaves goals open")
            done[i] = Theorem(step, tuple(map(run, premises, step.subgoals)))
        theorem = done[i]
        if theorem is None or theorem.goal != goal:
            raise RejectedError(f"step {i} does not establish the goal that it is used for")
        return theorem

    try:
        quoted = _cited(data)
        return run(0, statement or _described(data["claim"]))
    except (LookupError, TypeError, AttributeError, RecursionError, InputError) as error:
        raise RejectedError(f"the certificate is malformed ({type(error).__name__}: {error})") from None
