"""A model's values as a reader would write them: tables for sequences, and lists of outcomes for random things."""

from ...theory.terms.propositions import FALSE, TRUE
from ...theory.terms.term import Term
from ..kernel.models.concrete_model import Model


def _branches(term: Term, op: str, subject: Term) -> tuple[list[tuple[int, Term]], Term]:
    """The values for `subject op k`, each with its k, and the value otherwise."""
    found = []
    while term.op == "Piecewise" and len(term.args) == 3:
        value, condition, rest = term.args
        if condition.op != op or condition.args[0] is not subject or condition.args[1].value is None:
            break
        found.append((int(condition.args[1].value), value))
        term = rest
    return found, term


def _outcomes(model: Model, draw: Term) -> int:
    while draw.op == "index":
        draw = draw.args[0]
    law = dict(model.draws).get(draw)
    while law and law.op in ("sequence", "Piecewise"):
        law = law.args[0]
    return len(law.args) if law and law.op == "list" else 0


def _table(model: Model, body: Term, index: Term) -> str:
    rows, rest = _branches(body, "<=" if index.sort.whole else "==", index)
    if not rows:
        return value_text(model, body) if index.name not in body.free else f"{index} -> {value_text(model, body)}"
    keys = [str(k) for k, _ in rows] + ["else"]
    if index.sort.whole:
        starts = [None, *(k + 1 for k, _ in rows)]
        keys = [
            f"..{k}" if a is None else str(k) if a == k else f"{a}..{k}"
            for a, (k, _) in zip(starts, rows, strict=False)
        ]
        keys.append(f"{starts[-1]}..")
    values = [*(value for _, value in rows), rest]
    table = ", ".join(f"{key}: {value_text(model, value)}" for key, value in zip(keys, values, strict=True))
    return f"{index} -> {{{table}}}" if any(index.name in value.free for value in values) else f"{{{table}}}"


def value_text(model: Model, term: Term) -> str:
    if term.op == "sequence":
        body, index = term.args
        text = _table(model, body, index)
        if index.name not in body.free or (body.op == "sequence" and text.startswith("{")):
            return f"{index} -> {text}"
        return text
    if term.op == "function":
        return f"{term.args[1]} -> {value_text(model, term.args[0])}"
    if term.op == "members":
        return "{" + ", ".join(value_text(model, member) for member in term.args) + "}"
    if term.op == "set":
        return f"{{{term.args[1]} : {term.args[0]}}}"
    if term.op == "Piecewise" and term.args[1].op in ("==", "<="):
        subject = term.args[1].args[0]
        if count := _outcomes(model, subject):
            rows, rest = _branches(term, "==", subject)
            values = (dict(rows).get(k, rest) for k in range(1, count + 1))
            return f"({', '.join(value_text(model, value) for value in values)})[{subject}]"
        if subject.op == "sym" and _branches(term, "<=" if subject.sort.whole else "==", subject)[0]:
            return f"({_table(model, term, subject).removeprefix(f'{subject} -> ')} by {subject})"
    return "always" if term is TRUE else "never" if term is FALSE else str(term)


def draw_text(model: Model, draw: Term, law: Term | None) -> str:
    each = "independent, each " if draw.sort.kind == "sequence" else ""
    if law is None:
        return f"({each}standard normal)"
    count = _outcomes(model, draw)
    values = "1 or 2" if count == 2 else f"one of 1..{count}"
    return f"({each}{values}, with probabilities {value_text(model, law)})"


def filtration_text(model: Model, name: str) -> str:
    sequences = {draw.name for draw, _ in model.draws if draw.sort.kind == "sequence"}
    known = [
        f"{draw}[s] for s <= t{f' - {delay}' if delay else ''}" if draw in sequences else f"{draw} if t >= {delay}"
        for draw, delay in model.reveals[name].items()
    ]
    return f"t -> sigma({'; '.join(known)})" if known else "t -> the trivial sigma-algebra"
