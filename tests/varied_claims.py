"""Claims past scalars by the thousand: true ones with varied terms, and their mutants, whose truth is not known."""

import random
import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.library.entries import library
from boundcheck.theory.terms.claim import SortedClaim
from boundcheck.theory.terms.renaming import canonical
from boundcheck.theory.terms.term import call, substitute

CASES = Path(__file__).parent / "cases"
LONG_SHARE = 0.04  # Of the draws, those from the library and the case files. The templates are far quicker to decide.
TRUE_SHARE, VARIED_SHARE, TWICE_SHARE = 0.25, 0.6, 0.3
# A kind of slip, a pattern in the text, and what may take its place.
SLIPS = [
    ("relation", r"<=", ["<", ">=", "=="]),
    ("relation", r">=", [">", "<=", "=="]),
    ("relation", r"(?<!-)>(?!=)", [">=", "!="]),
    ("relation", r"<(?!=)", ["<=", "!="]),
    ("relation", r"==", ["<=", ">=", "!="]),
    ("sign", r" \+ ", [" - "]),
    ("sign", r" - ", [" + "]),
    ("constant", r"\b\d+\b", [r"(\g<0> + 1)", r"(\g<0> - 1)", r"(\g<0>/2)", "0", "1", "3", "(-1)"]),
    ("index or range", r"(?<=[a-zA-DF-OQ-Z])\[(\w)\]", [r"[\1 + 1]", r"[\1 - 1]", "[1]", "[n]"]),
    ("index or range", r"(\w)\.\.(\w)\b", [r"(\1 + 1)..\2", r"\1..(\2 - 1)", r"\1..(\2 + 1)"]),
    ("index or range", r"\((\w), (\w), (\w)\)\)", [r"(\1, \2 + 1, \3))", r"(\1, \2, \3 - 1))", r"(\1, \3, \2))"]),
    ("order of factors", r"\b([A-Z])\*([A-Z])\b", [r"\2*\1"]),
    ("operation", r"\b(transpose|inv|abs|sqrt)\(", ["("]),
    ("operation", r"\b(Max|Sup)\b", ["Min", "Inf", "Sum"]),
    ("operation", r"\b(Min|Inf|Sum)\b", ["Max", "Sup", "Product"]),
    ("operation", r"\b(convex|increasing)\b", ["concave", "decreasing"]),
    ("operation", r"\b(and|or)\b", ["and", "or"]),
    ("operation", r"for all", ["for some"]),
    ("dependence", r"\b(same_law|iid)\b", ["independent"]),
    ("dependence", r"\bindependent\b", ["same_law", "known"]),
    ("dependence", r" \| [^\]\[]*\]", ["]"]),
]


class Text(NamedTuple):
    area: str
    declare: tuple[str, ...]
    integers: tuple[str, ...]
    formulas: tuple[str, ...]  # The statement, and then the hypotheses.


class Varied(NamedTuple):
    area: str
    change: str  # Empty if it is true by construction.
    claim: SortedClaim

    def __str__(self):
        claim = self.claim
        declared = [*claim.declarations, *(f"integer {name}" for name in sorted(claim.integers))]
        return f"[{'; '.join(declared)}] {'; '.join(claim.hypotheses)} |- {claim.text}"


@cache
def templates():
    found = []
    for line in (CASES / "templates.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            area, declared = line[1:].split("] ")
        elif line and not line.startswith("#"):
            given, statement = line.split("|- ")
            found.append(Text(area, (declared,), (), (statement, *filter(str.strip, given.split(";")))))
    return found


def _text(area, entry):
    formulas = entry["statement"], *entry.get("given", ())
    return Text(area, tuple(entry.get("declare", ())), tuple(entry.get("integers", ())), formulas)


@cache
def long_texts():
    found = [_text("library", lemma.entry) for lemma in library().values()]
    for path in (CASES / "structured.toml", *sorted(CASES.glob("fresh_structured/*.toml"))):
        entries = tomllib.loads(path.read_text(encoding="utf-8"))["claim"]
        found += (_text("case files", x) for x in entries if x.get("expect") == "holds" and "constants" not in x)
    return found


@cache
def claim_of(text):
    """None if the language refuses it, or if it is about scalars alone."""
    with suppress(InputError):
        claim = read_claim(text.formulas[0], Declarations(text.formulas[1:], text.integers, (), text.declare))
        return claim if isinstance(claim, SortedClaim) and not claim.constants else None
    return None


def _mutations(text, rng):
    """Each kind of change, with a text that has it."""
    formulas, symbols = text.formulas, claim_of(text).symbols

    def with_formula(place, *new):
        return text._replace(formulas=(*formulas[:place], *new, *formulas[place + 1 :]))

    for place, formula in enumerate(formulas):
        if place:
            yield "dropped hypothesis", with_formula(place)
        if place and (found := re.fullmatch(r"\s*independent\((\w(?:, \w){2,})\)\s*", formula)):
            pairs = (f"independent({a}, {b})" for a, b in combinations(found[1].split(", "), 2))
            yield "dependence", with_formula(place, *pairs)
        for kind, pattern, replacements in SLIPS:
            for found in re.finditer(pattern, formula):
                new = found.expand(rng.choice(replacements))
                yield kind, with_formula(place, formula[: found.start()] + new + formula[found.end() :])
        for found in (found for found in re.finditer(r"\b[A-Za-z]\b", formula) if found[0] in symbols):
            name = rng.choice([name for name, other in symbols.items() if other.sort == symbols[found[0]].sort])
            yield "symbol", with_formula(place, formula[: found.start()] + name + formula[found.end() :])
    if any(symbol.sort.random for symbol in symbols.values()):
        for name in (name for name, symbol in symbols.items() if str(symbol.sort) == "real"):
            yield "random for fixed", text._replace(declare=(*text.declare, f"random {name}"))


def _mutated(text, rng):
    by_kind = {}
    for kind, mutant in _mutations(text, rng):
        if mutant != text:
            by_kind.setdefault(kind, []).append(mutant)
    kind = rng.choice(sorted(by_kind)) if by_kind else ""
    return kind, rng.choice(by_kind.get(kind, [text]))


def _with_other_terms(claim, rng):
    """An instance: a term that is always defined takes the place of one symbol, in all parts."""
    symbols = [symbol for name, symbol in claim.symbols.items() if symbol.sort.is_linear and name not in claim.sizes]
    if not symbols:
        return claim
    x, k = rng.choice(symbols), rng.choice((2, 3, -2))
    y = rng.choice([other for other in symbols if other.sort == x.sort])
    terms = [-x, k * x, x + y, x - k * y, y]
    if x.sort.kind == "real":
        terms += (x + k, x - 1, x * y, call("abs", x), call("max", x, y))
    elif x.sort.is_square:
        terms += (x * y, call("transpose", x), x + call("transpose", y))
    value = {x.name: rng.choice(terms)}
    statement, given = (tuple(substitute(part, value) for part in parts) for parts in (claim.statement, claim.given))
    return replace(claim, statement=statement, given=given)


def _drawn(rng):
    text, changes = rng.choice(long_texts() if rng.random() < LONG_SHARE else templates()), []
    for _ in range(0 if rng.random() < TRUE_SHARE else 2 if rng.random() < TWICE_SHARE else 1):
        if claim_of(text):
            change, text = _mutated(text, rng)
            changes.append(change)
    if not (claim := claim_of(text)):
        return None
    with suppress(InputError):
        for _ in range(0 if rng.random() > VARIED_SHARE else 2 if rng.random() < TWICE_SHARE else 1):
            claim = _with_other_terms(claim, rng)
        return Varied(text.area, changes[0] if changes else "", claim)
    return None


def varied_claims(seed):
    """Without end, and none twice, whatever its bound variables are called."""
    rng, seen = random.Random(seed), set()
    while True:
        if case := _drawn(rng):
            key = tuple(map(canonical, case.claim.statement)), frozenset(map(canonical, case.claim.given))
            if key not in seen:
                seen.add(key)
                yield case
