"""What the search found, in words, and the independent check of a counterexample."""

from collections.abc import Mapping
from dataclasses import replace

from ...numerics.certified.arb import Ball, precision
from ...numerics.certified.balls import ball_program
from ...numerics.certified.enclosure import enclose
from ...numerics.certified.interval import UndefinedError
from ...theory.terms.relation import Relation
from ...theory.terms.term import ZERO, Term, has_binder, is_infinite, substitute, subterms
from ..engines.toolkit.search import Survival
from ..engines.toolkit.simple_numbers import of_float
from ..kernel.goal import Fails, RejectedError
from ..kernel.normal.context import context_for
from ..kernel.rules.claims import counterexample, undefined_at
from ..kernel.theorem import Theorem
from ..records.result import Reason, Result

_DIGITS, _MAX_DIGITS = 6, 24
_MAX_EXACT_LENGTH, _MAX_SIMPLIFIED_SIZE = 16, 300


def _decimal(x: Ball, digits: int) -> str:
    mantissa, e, exponent = x.mid().str(digits, radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent.lstrip("+")


def simplified(term: Term) -> Term:
    try:
        return term if term.size > _MAX_SIMPLIFIED_SIZE or has_binder(term) else context_for(()).normal.simplified(term)
    except RejectedError:
        return term


def _value(term: Term, x: Ball, digits: int) -> str:
    """Exactly if that is short, and as a decimal unless the exact form is one."""
    simple = simplified(term)
    exact = str(simple) if simple.size < _MAX_EXACT_LENGTH and len(str(simple)) <= _MAX_EXACT_LENGTH else ""
    if is_infinite(term) or (exact and simple.value is not None and simple.value.denominator < 100):
        return exact
    if not x.is_finite():
        return exact or "beyond the range of Arb"
    if not x.rad() < 1e-4 * abs(x):
        return f"within {_decimal(x.rad(), 2)} of {_decimal(x, 3)}"
    decimal = _decimal(x, min(digits, max(4, int(min(x.rel_accuracy_bits(), 1000) * 0.3))))
    return decimal if exact == decimal else f"{exact} (about {decimal})" if exact else f"about {decimal}"


def _enough_bits(relation: Relation) -> int:
    options = (64, 128) if has_binder(relation.gap) else (256, 2048, 8192)
    for bits in options:
        with precision(bits):
            if ball_program(relation.gap)({})[0].rel_accuracy_bits() > 20:
                return bits
    return options[-1]


def both_sides(relation: Relation) -> str:
    """For a relation with no variable: its sides, to enough digits to tell them apart."""
    with precision(_enough_bits(relation)):
        left, right = ball_program(relation.lhs, relation.rhs)({})
        difference = abs(left - right)
        lost = float((abs(left).max(abs(right)) / difference).log_base(10)) if difference > 0 else 0
        close = lost > _MAX_DIGITS - 3
        digits = _DIGITS if close or not lost > 3 else int(lost) + 4
        if simplified(relation.gap) is ZERO:
            return f"both sides are {_value(relation.rhs, right, _DIGITS)}"
        text = f"the left side is {_value(relation.lhs, left, digits)}"
        text += f" and the right side is {_value(relation.rhs, right, digits)}"
        larger = "left" if left > right else "right"
        return text + (f"; the {larger} is larger by about {_decimal(difference, 3)}" if close else "")


def _undefined_part(term: Term, point: dict[str, Term]) -> Term | None:
    """The innermost part of the term that plainly has no value at the point."""
    for part in subterms(term):
        value = substitute(part, point)
        try:
            if not value.free:
                enclose(value)
                if value.size <= _MAX_SIMPLIFIED_SIZE:
                    context_for(()).normal.form(value)
        except (UndefinedError, RejectedError):
            return part
    return None


def _point_text(point: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in sorted(point.items()))


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _where(point: dict[str, Term]) -> str:
    return f" at {_point_text(point)}" if point else ""


def refutation(heading: Result, theorem: Theorem) -> Result:
    """The heading, with what a reader needs to check the theorem if that is a counterexample."""
    step = theorem.step
    if not isinstance(theorem.goal, Fails) or step.rule not in (counterexample, undefined_at):
        return heading
    claim, point = theorem.goal.claim, step.parameters["point"]
    relation = claim.statement[step.parameters["link"]]
    if step.rule is undefined_at:
        part = _undefined_part(relation.gap, point)
        cause = f"{part} has no real value" if part else "a sum, integral or derivative in it has no finite value"
        return replace(heading, reason=Reason("undefined", f"the statement is undefined{_where(point)}: {cause}"))
    if (closed := relation.substitute(point)).free:
        return heading
    which = f"In {relation}, " if len(claim.statement) > 1 else "There " if point else ""
    return replace(heading, notes=(*heading.notes, sentence(which + both_sides(closed))))


def support(heading: Result, survival: Survival) -> Result:
    claim, tally = survival.claim, survival.tally
    relation, ranges = claim.statement[tally.link], sorted(tally.ranges.items())
    point = {name: of_float(x) for name, x in tally.tightest.items()}
    shown = _point_text({name: f"{x:.8g}" for name, x in tally.tightest.items()})
    notes = (
        ["Tried " + ", ".join(f"{name} from {lo:.3g} to {hi:.3g}" for name, (lo, hi) in ranges) + "."] if point else []
    )
    closed, bits = relation.substitute(point), 64 if has_binder(relation.gap) else 256
    which = f" for {relation}" if len(claim.statement) > 1 else ""
    notes.append(sentence(f"tightest{which} at {shown}: {both_sides(closed)}" if point else both_sides(closed)))
    with precision(bits):
        small, large = ball_program(*closed.sides)({})
        ratio = float(small / large) if relation.is_inequality and large > 0 and small >= 0 else None
    return replace(
        heading,
        verdict="supported",
        method="sampling" if point else "numerical agreement",
        constants={name: str(value) for name, value in survival.constants.items()} or heading.constants,
        instances=tally.count,
        worst_ratio=ratio,
        notes=(*heading.notes, *notes),
    )
