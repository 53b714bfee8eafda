"""Scaling analysis: under a symmetry of the problem, every term of a bound should scale as its left side does."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

from ...theory.errors import InputError
from ...theory.formula.scaled_bound import Instance, ScaledBound, Symmetry
from ...theory.terms.claim import Claim, Constant
from ...theory.terms.definedness import is_integer
from ...theory.terms.relation import positive
from ...theory.terms.term import BINDERS, ONE, ZERO, Term, add, fresh_name, mul, rebuild, substitute, subterms, sym
from ..kernel.goal import Fails
from ..kernel.normal.context import context_for
from ..records.result import Reason, Result
from ..records.settings import Settings
from .kinds.reduction import Reduction
from .settle import heading_of, impossibility, settle

MAX_TERMS = 200
_MAX_REMEDIES = 3
_PATH_SHARE = 0.6  # Of the time-out. The rest is for the instance's evidence.
_PLAIN = context_for(()).normal.simplified


def degree(term: Term, powers: Mapping[str, Term]) -> Term | None:
    """The power of a symmetry's factor by which the term is multiplied; None if there is no such power."""
    if not term.free & powers.keys():
        return ZERO
    if term.op in BINDERS:
        return _binder_degree(term, powers)
    found = [degree(arg, powers) for arg in term.args]
    known = [part for part in found if part is not None]
    if len(known) < len(found):
        return None
    match term.op:
        case "sym":
            return _PLAIN(powers[term.name])
        case "mul":
            return _PLAIN(add(*known))
        case "div":
            return _PLAIN(known[0] - known[1])
        case "sqrt":
            return _PLAIN(known[0] / 2)
        case "pow" if known[1] is ZERO:
            return _PLAIN(known[0] * term.args[1])
        case "add" | "neg" | "abs" | "min" | "max":
            return _common(term.args, known)
    return ZERO if set(known) == {ZERO} else None


def _common(parts: Sequence[Term], degrees: Sequence[Term | None]) -> Term | None:
    """Zero and infinity suit any degree."""
    found = {
        own for part, own in zip(parts, degrees, strict=True) if part is not ZERO and "oo" not in (part.op, (-part).op)
    }
    return None if len(found) > 1 else next(iter(found), ZERO)


def _binder_degree(term: Term, powers: Mapping[str, Term]) -> Term | None:
    body, index, *limits = term.args
    step = _common(limits, [degree(limit, powers) for limit in limits])
    inner = None if step is None else degree(body, {**powers, index.name: step})
    if step is None or inner is None:
        return None
    if term.op in ("Integral", "Derivative"):
        return _PLAIN(inner + step if term.op == "Integral" else inner - step)
    return inner if step is ZERO and (term.op == "Sum" or inner is ZERO) else None


def _terms(term: Term, symmetries: Sequence[Symmetry]) -> list[Term]:
    """The term as a sum, up to constant factors, taken apart only as far as its parts scale differently."""
    if all(degree(term, dict(symmetry.powers)) is not None for symmetry in symmetries):
        return [term]
    if term.op in ("add", "min", "max"):
        found = [part for arg in term.args for part in _terms(arg, symmetries)]
    elif term.op in ("mul", "div", "neg", "abs", "sqrt", "pow"):
        split = len(term.args) if term.op != "pow" else 1
        options = [_terms(arg, symmetries) if i < split else [arg] for i, arg in enumerate(term.args)]
        found = [rebuild(term, args) for args, _ in zip(product(*options), range(MAX_TERMS + 1), strict=False)]
    else:
        found = [term]
    if len(found) > MAX_TERMS:
        raise InputError(f"the bound multiplies out to more than {MAX_TERMS} terms that scale differently")
    return found


def _solved(rows: list[list[Term]]) -> list[Term] | None:
    """Gauss-Jordan elimination. The last column is the right side; None unless there is exactly one solution."""
    unknowns = len(rows[0]) - 1
    for j in range(unknowns):
        pivot = next((row for row in rows[j:] if row[j] is not ZERO), None)
        if pivot is None:
            return None
        rows.remove(pivot)
        rows = [[_PLAIN(x - row[j] * y / pivot[j]) for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows.insert(j, [_PLAIN(y / pivot[j]) for y in pivot])
    return [row[-1] for row in rows[:unknowns]] if all(row[-1] is ZERO for row in rows[unknowns:]) else None


def _remedies(term: Term, shortfalls: Sequence[Term], bound: ScaledBound) -> Iterator[dict[str, Term]]:
    """The fewest quantities whose exponents can be changed, with the change in each. The term's own come first."""
    tables = [dict(symmetry.powers) for symmetry in bound.symmetries]
    scaled = bound.claim.statement[0].rhs.free & {name for table in tables for name in table}
    for pool in ([node.name for node in subterms(term) if node.name in scaled], sorted(scaled)):
        for count in range(1, min(len(tables), 3) + 1):
            systems = (
                (
                    names,
                    _solved(
                        [
                            [*(_PLAIN(t.get(name, ZERO)) for name in names), s]
                            for t, s in zip(tables, shortfalls, strict=True)
                        ]
                    ),
                )
                for names in combinations(pool, count)
            )
            if found := [dict(zip(names, changes, strict=True)) for names, changes in systems if changes]:
                yield from found
                return


@dataclass(frozen=True)
class Mismatch:
    """`degrees` has each symmetry that the term breaks, with the term's degree (None for none) and the left side's."""

    term: Term
    degrees: tuple[tuple[Symmetry, Term | None, Term], ...]
    remedies: tuple[dict[str, Term], ...]  # Each is a factor that would balance it: quantities and their exponents.

    def _remedy(self, changes: dict[str, Term]) -> str:
        def worded(name: str, change: Term) -> str:
            old = degree(self.term, {name: ONE})
            if old is None or old is ZERO:
                return f"a factor {sym(name) if change is ONE else sym(name) ** change}"
            return f"the exponent {_PLAIN(old + change)} on {name}, not {old}"

        return " and ".join(worded(name, change) for name, change in changes.items())

    def __str__(self) -> str:
        breaks = (
            f"{'is not homogeneous' if own is None else f'has degree {own}'} under '{symmetry.name}', "
            f"where the left side has degree {left}"
            for symmetry, own, left in self.degrees
        )
        remedies = "; or ".join(map(self._remedy, self.remedies))
        advice = f" It would balance with {remedies}." if remedies else ""
        return f"The term {self.term} {'; and '.join(breaks)}." + advice


def mismatches(bound: ScaledBound) -> list[Mismatch]:
    """The terms of the right side that scale differently from the left. That casts doubt, and refutes nothing."""
    (relation,), found = bound.claim.statement, []
    lefts = [degree(relation.lhs, dict(symmetry.powers)) for symmetry in bound.symmetries]
    for term in _terms(relation.rhs, bound.symmetries):
        rows = []
        for symmetry, left in zip(bound.symmetries, lefts, strict=True):
            if left is None:
                raise InputError(f"the left side is not homogeneous under {symmetry.name!r}", bound.claim.location)
            rows.append((symmetry, degree(term, dict(symmetry.powers)), left))
        if broken := tuple(row for row in rows if row[1] is not row[2] and term is not ZERO):
            shortfalls = [_PLAIN(left - own) for _, own, left in rows if own is not None]
            remedies = list(_remedies(term, shortfalls, bound)) if len(shortfalls) == len(rows) else []
            found.append(Mismatch(term, broken, tuple(remedies[:_MAX_REMEDIES])))
    return found


def _factors(bound: ScaledBound) -> dict[str, Symmetry]:
    factors: dict[str, Symmetry] = {}
    for symmetry in bound.symmetries:
        taken = {*bound.claim.variables, *(constant.name for constant in bound.claim.constants), *factors}
        factors[fresh_name("s", taken)] = symmetry
    return factors


def scaled_instance(bound: ScaledBound, instance: Instance) -> Claim:
    """What the bound says of the instance's images under the symmetries. Its unknown quantities become constants."""
    claim, factors = bound.claim, _factors(bound)
    known = {fact.lhs.name: fact.rhs for fact in instance.facts}
    unknown = {name for name in claim.variables if name not in known and name not in instance.free}
    values = {}
    for name in claim.variables:
        powers = ((sym(s), dict(symmetry.powers).get(name, ZERO)) for s, symmetry in factors.items())
        scales = (s if p is ONE else s ** substitute(p, known) for s, p in powers if p is not ZERO)
        values[name] = mul(known.get(name, sym(name)), *scales)
    # A free integer stays one by declaration, unless a symmetry scales it.
    moved = (name for name in sorted(claim.integers) if name not in instance.free or values[name] is not sym(name))
    whole = [is_integer(sym(name)) for name in moved]
    hypotheses = (fact.substitute(values) for fact in (*claim.given, *whole))
    # The instance meets the hypotheses, so those that speak only of its unknown quantities are no concern.
    given = (
        *(fact for fact in hypotheses if not fact.free or not fact.free <= unknown),
        *map(positive, map(sym, factors)),
    )
    statement = claim.statement[0].substitute(values)
    present = statement.free.union(*(fact.free for fact in given))
    constants = [
        Constant(c.name, tuple(sorted({name for p in c.parameters for name in values[p].free} - unknown)))
        for c in claim.constants
    ]
    constants = [c for c in (*constants, *map(Constant, sorted(unknown))) if c.name in present]
    return Claim((statement,), given, claim.integers & set(instance.free) & present, tuple(constants))


def _mapping(symmetry: Symmetry) -> str:
    factor = sym(fresh_name("s", {name for quantity, power in symmetry.powers for name in (quantity, *power.free)}))
    return ", ".join(f"{name} -> {(factor if p is ONE else factor**p) * sym(name)}" for name, p in symmetry.powers)


def _argument(bound: ScaledBound, instance: Instance) -> str:
    facts = ", ".join(map(str, instance.facts)) + (f", for all {', '.join(instance.free)}" if instance.free else "")
    scalings = "; ".join(f"{symmetry.name}, with the factor {s}" for s, symmetry in _factors(bound).items())
    return (
        f"{instance.argument} One problem has {facts}. Apply the symmetries: {scalings}. "
        "For the problems that result, the bound implies the last obligation, which is false."
    ).strip()


@dataclass(frozen=True)
class ScalingCheck:
    bound: ScaledBound
    rests_on: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.heading().name

    def heading(self) -> Result:
        return replace(heading_of(self.bound.claim), rests_on=self.rests_on)

    def _refuted(self, instance: Instance, heading: Result, settings: Settings) -> Result:
        scaled, deadline = scaled_instance(self.bound, instance), time.monotonic() + settings.timeout
        outcome = settle(scaled, replace(settings, timeout=_PATH_SHARE * settings.timeout))
        if outcome.theorem is None or outcome.theorem.goal != Fails(scaled):
            if outcome.result.reason and outcome.result.reason.word == "timeout":
                return replace(heading, reason=Reason("timeout", "the search for a path was cut short"))
            return replace(heading, reason=Reason("scaling", "no path was found from the declared instance"))
        obligations = [*instance.evidence, Fails(scaled)]
        reduction = Reduction(
            self.name, heading.statement, _argument(self.bound, instance), obligations, concludes="fails"
        )
        known = {**settings.known, scaled: outcome.theorem}
        result = reduction.decide(replace(settings, timeout=max(deadline - time.monotonic(), 0), known=known))
        if not result.shown_false:
            return replace(heading, reason=result.reason)
        legend = "; ".join(f"{s} is the factor of '{symmetry.name}'" for s, symmetry in _factors(self.bound).items())
        argued = replace(
            heading,
            verdict=result.verdict,
            concludes=result.concludes,
            method=f"scaling, {outcome.result.method}",
            witness=outcome.result.witness,
            path=outcome.result.path,
            notes=(*heading.notes, f"Here {legend}.", *outcome.result.notes),
            explanation=result.explanation,
            trusted=(*heading.trusted, f"a problem with {', '.join(map(str, instance.facts))}", *result.trusted),
            certificate=result.certificate,
        )
        if instance.argument:
            return argued
        # With no prose, every fact is a formula. To say `refuted`, the kernel must also see the printed formula fail.
        printed = settle(self.bound.claim, replace(settings, timeout=max(deadline - time.monotonic(), 0))).result
        if printed.verdict == "refuted":
            return replace(argued, verdict="refuted", concludes=None, certificate=printed.certificate)
        if printed.verdict == "proved":
            return replace(heading, reason=Reason("scaling", "the formula is true, so no problem is as declared"))
        return argued

    def decide(self, settings: Settings) -> Result:
        bound, found = self.bound, mismatches(self.bound)
        trusted = tuple(f"the symmetry '{symmetry.name}': {_mapping(symmetry)}" for symmetry in bound.symmetries)
        result = replace(self.heading(), method="scaling", notes=tuple(map(str, found)), trusted=trusted)
        if bound.instance:
            result = self._refuted(bound.instance, result, settings)
        if result.shown_false or (result.reason and result.reason.word == "timeout"):
            return result
        if found:
            why = result.reason.sentence if result.reason else "no instance is declared"
            return replace(
                result, reason=Reason("scaling", f"a term is out of balance, which alone refutes nothing; {why}")
            )
        if bound.by:
            reason = settle(impossibility(bound.claim), replace(settings, timeout=settings.timeout / 2)).result.reason
            if reason and reason.word == "contradictory":
                return replace(result, reason=Reason("impossible", "no values make it true, so it cannot be cited"))
            return replace(
                result, verdict="cited", reason=None, notes=(f"Every term balances. Taken on trust: {bound.by}",)
            )
        return replace(
            result, reason=Reason("balanced", "every term scales as the left side does, which proves nothing")
        )
