"""Damaged claims files, comments and certificates. Each trial says what came of one, and raises on a fault."""

import copy
import json
import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path

from both_ways import is_provable, is_refutable
from sorted_formulas import DECLARE, assert_reads_back, formula

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.lemma_names import as_sorted
from boundcheck.theory.formula.sorted_reader import read_sorted
from boundcheck.theory.formula.statement_latex import claim_latex
from boundcheck.theory.terms.claim import SortedClaim
from boundcheck.verify.checks.linking import linked
from boundcheck.verify.checks.settle import settle_with
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.inputs.claims_file import read_claims
from boundcheck.verify.inputs.manuscript.load import read_manuscript
from boundcheck.verify.kernel.certificate import describe, replay
from boundcheck.verify.kernel.goal import Holds, RejectedError
from boundcheck.verify.kernel.theorem import RULES
from boundcheck.verify.records.settings import Settings

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
SEARCH_WORK = 40
_VOCABULARY = r"""
    ( ) [ ] { } , ; : | .. -> = == != <= < <~ + - * / ^ ! 0 1 -1 1/2 10^40 oo -oo e x t n T X A f a[t] f(x) E[X] P
    and or not implies iff for all some in with let vector matrix(n,2) sequence random function set event filtration
    integer real Sum Integral Derivative Sup Max norm dot grad proj card Piecewise otherwise Vector expm use by skip
    constant Id Ones $ \ \le é
"""
WORDS = _VOCABULARY.split()
ODD_DATA = [None, True, 0, 1, -1, 2, 10**30, 0.5, "", "x", "oo", "-oo", "1/0", "x < oo", "9^9^9^9", "open", [], {}]


def places(data):
    """Each container in the data, with each of its keys."""
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places(data[key])


def garbled(rng, text):
    """With one word changed for one of its kind, or else with words dropped, added or moved."""
    tokens = re.findall(r"\\?\w+|[<>=!]=|\.\.|->|.", text) or [""]
    i, j = (rng.choice([k for k, token in enumerate(tokens) if token != " "] or [0]) for _ in range(2))
    way = rng.random()
    if way < 0.5:
        alike = [word for word in (*tokens * 3, *WORDS) if word[-1:].isalnum() == tokens[i][-1:].isalnum()]
        tokens[i] = rng.choice(alike)
    elif way < 0.65:
        del tokens[min(i, j) : max(i, j) if rng.random() < 0.3 else min(i, j) + 1]
    elif way < 0.85:
        tokens.insert(i, f" {rng.choice(WORDS)} ")
    else:
        tokens[i], tokens[j] = tokens[j], tokens[i]
    return "".join(tokens)


def searched(claim):
    """The verdict of a glance. Its certificate must replay from the printed claim."""
    assert_reads_back(claim)
    if isinstance(claim, SortedClaim):
        claim_latex(claim)
    settings = Settings(device="cpu", certificates=Path())
    result = settle_with(Prover(TACTICS, most_work=SEARCH_WORK), claim, settings).result
    if result.certificate:
        assert replay(json.loads(json.dumps(result.certificate))).goal.stated == claim
    return result.verdict


@cache
def _claims_files():
    paths = [CASES / "structured.toml", *ROOT.glob("examples/*.toml"), *ROOT.glob("theory/**/*.toml")]
    keys = ("name", "statement", "declare", "given", "integers", "constants", "steps", "use", "by")
    files = (tomllib.loads(path.read_text())["claim"] for path in sorted(paths))
    return [
        [{key: entry[key] for key in keys if key in entry} for entry in file if "for" not in entry] for file in files
    ]


def try_claims_file(rng, folder):
    entries = rng.choice([file for file in _claims_files() if file])
    entry = copy.deepcopy(rng.choice(entries))
    holder, key = rng.choice([place for place in places(entry) if place[1] not in ("name", "by")])
    is_text = isinstance(holder[key], str) and rng.random() < 0.95
    holder[key] = garbled(rng, holder[key]) if is_text else rng.choice(ODD_DATA[1:-1])
    used = [other for other in entries if other["name"] != entry["name"] and other["name"] in str(entry)]
    lines = (("[[claim]]", *(f"{key} = {json.dumps(value)}" for key, value in own.items())) for own in (entry, *used))
    (path := folder / "claims.toml").write_text("\n".join(map("\n".join, lines)))
    try:
        check, *others = read_claims(path).checks
        claim = check.claim
        if isinstance(claim, SortedClaim):
            claim = linked(claim, {other.name: [other] for other in others})
    except InputError as error:
        assert error.location.startswith(str(path)) and error.cause, error
        return "refused"
    return searched(claim)


def try_formula(rng, _folder):
    """Well sorted, and seldom sensible."""
    statement, *given = (formula(rng, depth=depth) for depth in (3, *[2] * rng.randrange(3)))
    try:
        claim = read_sorted([statement], Declarations(given, declare=[DECLARE]))
    except InputError:
        return "refused"
    verdict = searched(claim)
    assert verdict != "refuted" or not is_provable(claim, is_sampled=False), describe(Holds(claim))
    return verdict


@cache
def _steps():
    return tomllib.loads((CASES / "steps.toml").read_text())["step"]


def try_comment(rng, folder):
    first, step = rng.sample(_steps(), 2)
    comment = garbled(rng, step["comment"] + rng.choice(["", "", "; use eq:a", "; use eq:a with x = 1", "; by a book"]))
    (path := folder / "paper.tex").write_text(
        f"% check: {first['comment']}\n\\begin{{equation}}\\label{{eq:a}} {first['latex']} \\end{{equation}}\n"
        f"% check: {comment}\n\\[ {step['latex']} \\]\n"
    )
    manuscript = read_manuscript(path)
    errors = [*manuscript.errors]
    for check in manuscript.checks:
        try:
            check.heading()
        except InputError as error:
            errors.append(error)
    assert all(error.location.startswith(str(path)) and error.cause for error in errors), errors
    return "refused" if any(error.location != f"{path}:1" for error in errors) else "read"


@cache
def _certificates():
    stored = (json.loads(path.read_text()) for path in sorted((CASES / "certificates").glob("*.json")))
    return [content for content in stored if "declare" in content["claim"]]


def try_certificate(rng, _folder):
    """Past scalars. If its claim was changed and it still replays, a search must not find the opposite."""
    original = rng.choice(_certificates())
    data = copy.deepcopy(original)
    step = rng.choice([step for step in data["steps"] if step.get("with")])
    holder, key = rng.choice(list(places(rng.choice([data["steps"], data["claim"], step["with"], step["with"]]))))
    old, way = holder[key], rng.random()
    if way < 0.15:
        del holder[key]
    elif way < 0.5 or not isinstance(old, str | int):
        holder[key] = copy.deepcopy(rng.choice([*ODD_DATA, *(other[k] for other, k in places(step))]))
    elif key in ("rule", "verdict"):
        holder[key] = rng.choice(sorted(RULES) if key == "rule" else ["proved", "refuted"])
    else:
        holder[key] = garbled(rng, old) if isinstance(old, str) else old + rng.choice([-2, -1, 1, 2])
    with suppress(RejectedError):
        goal = replay(data).goal
        if data["claim"] == original["claim"]:
            return "replayed"
        assert not (is_refutable if isinstance(goal, Holds) else is_provable)(as_sorted(goal.stated)), data["claim"]
        return "replayed another claim"
    return "rejected"


TRIALS = {"claims": try_claims_file, "formulas": try_formula, "comments": try_comment, "certificates": try_certificate}
