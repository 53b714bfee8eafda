"""A proof past scalars as a paper would write it: numbered lines, each with its reason, and no side conditions."""

import re
from collections.abc import Callable, Iterable

from ...theory.terms.term import ZERO, Term, add, all_subterms, call, fresh_name, has_minus_sign, replace
from ..engines.reasoning.pool import is_arithmetic
from ..engines.reasoning.structure import has_two_ranges
from ..kernel.goal import Sequent
from ..kernel.sequents.linear_form import linear_form
from ..kernel.sequents.totals import is_linear_total
from ..kernel.theorem import Theorem, worded

_SIDE_CONDITIONS = ("defined", "finite", "differentiable", "true")
_ADDING = {"mean": "taking expectations in", "Integral": "integrating"}
_HYPOTHESIS = "a hypothesis"
_MEANINGS = dict.fromkeys(("first", "last", "split"), "splitting the range") | {"shift": "shifting the index"}
_SMALL = 6  # The size of a relation between numbers that needs no line.
_MADE_UP = re.compile(r"\b([a-z]+)(?:_\d+)?_(?!\w)")  # The names that the search and the normal form invent.
Reasons = list[str]


def _listed(items: Iterable[str]) -> str:
    *others, last = [*dict.fromkeys(items)] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _readable(statement: Term) -> Term:
    """A sum of differences, compared with 0, as two sides."""
    if statement.op not in (">=", ">", "==") or statement.args[1] is not ZERO:
        return statement
    gap = statement.args[0]
    gap = linear_form().term(gap) if is_linear_total(gap) or gap.op == "add" else gap
    parts = gap.args if gap.op == "add" else ()
    more, less = ([part for part in parts if has_minus_sign(part) == minus] for minus in (False, True))
    if not (more and less):
        return statement
    return call(statement.op.replace(">", "<"), add(*(-part for part in less)), add(*more))


def _plain_indices(term: Term) -> Term:
    places = (node.args[1] for node in all_subterms(term) if node.op == "index" and node.args[1].op == "add")
    return replace(term, {place: linear_form().term(place) for place in places if place.free <= term.free})


class Narrator:
    def __init__(self, method_of: Callable[[Theorem], str]) -> None:
        self.lines: list[str] = []
        self._method_of, self._count, self._indent = method_of, 0, ""
        self._told: dict[Theorem, Reasons] = {}
        self._labels: dict[Term, Reasons] = {}  # Of the statements that were shown, and then assumed.

    def _line(self, statement: Term, reason: str) -> Reasons:
        self._count += 1
        self.lines.append(f"{self._indent}({self._count}) {_plain_indices(_readable(statement))}, {reason}.")
        return [f"({self._count})"]

    def _within(self, heading: str, theorem: Theorem) -> Reasons:
        indent, count = self._indent, len(self.lines)
        self.lines.append(indent + heading)
        self._indent += "  "
        reasons = self.tell(theorem)
        self._indent = indent
        if len(self.lines) == count + 1:
            self.lines.pop()
        return reasons

    def conclude(self, theorem: Theorem) -> None:
        """Tell a whole proof, which ends with its statement."""
        assert isinstance(theorem.goal, Sequent)
        reasons, target = self.tell(theorem), theorem.goal.target
        if not self.lines or not self.lines[-1].startswith(f"({self._count}) {_plain_indices(_readable(target))}, "):
            self._line(target, f"by {_listed(reasons) or 'algebra'}")

    def tell(self, theorem: Theorem) -> Reasons:
        """Write its lines, and return what a later line calls it."""
        goal = theorem.goal
        if not isinstance(goal, Sequent) or goal.target.op in _SIDE_CONDITIONS:
            return []
        if theorem not in self._told:
            is_plain = bool(self._told) and is_arithmetic(goal.target) and goal.target.size <= _SMALL
            is_plain |= goal.target.op == "exists" and goal.target.args[0].size <= _SMALL and len(self._told) > 1
            self._told[theorem] = []
            self._told[theorem] = [] if is_plain else self._reasons(theorem, goal)
        return self._told[theorem]

    def _called(self, fact: Term, goal: Sequent) -> Reasons:
        """What to call a fact that a step uses, if it is among the goal's hypotheses."""
        return self._labels.get(fact, [_HYPOTHESIS]) if fact in goal.given and not is_arithmetic(fact) else []

    def _all(self, theorems: Iterable[Theorem]) -> Reasons:
        return [reason for theorem in theorems for reason in self.tell(theorem)]

    def _reasons(self, theorem: Theorem, goal: Sequent) -> Reasons:
        step, premises, target = theorem.step, theorem.premises, goal.target
        given, says = step.parameters, worded(step.rule.says, step.parameters)
        match step.rule.name:
            case "introduce" if not premises:
                return self._called(target, goal)
            case "introduce" if target.op in ("forall", "implies", "not"):
                heading = says.rstrip(".") if target.op == "forall" else "Suppose"
                if target.op == "forall" and _new(premises[-1], goal):
                    heading += " with"
                return self._within(f"{heading} {_new(premises[-1], goal)}".strip() + ":", premises[-1])
            case "introduce" if target.op == "exists" and given.get("value"):
                return self._line(target, f"at {given['value']}, by {_listed(self._all(premises)) or 'algebra'}")
            case "have":
                self._labels[given["fact"]] = self.tell(premises[0])
                return self.tell(premises[1])
            case "take_cases" if has_two_ranges(goal) and given["fact"] is goal.given[-1]:
                return self._all(case for case in premises if case.step.rule.name != "contradict")
            case "take_cases":
                cases = [p for p in premises if isinstance(p.goal, Sequent) and p.goal.given != goal.given]
                source = _listed(self._all(p for p in premises if p not in cases))
                start = f"By {source}, take {given['variable']} with" if given.get("variable") else "If"
                return [reason for case in cases for reason in self._within(f"{start} {_new(case, goal)}:", case)]
            case "induct":
                assert isinstance(premises[-1].goal, Sequent)
                self._labels[premises[-1].goal.given[-1]] = ["the induction hypothesis"]
                reasons = self._within(says.rstrip(".") + ":", premises[-1])
                return self._line(target, f"by induction from {_listed(reasons) or 'that'}")
            case "characterise":
                return [_MEANINGS.get(given["name"], f"the meaning of {given['term']}")]
            case "use_lemma":
                needs = _listed(self._all(premises[1:]))
                return self._line(target, f"by {given['name'] or 'a lemma'}" + (f", as {needs}" if needs else ""))
            case "eliminate_fact" if given["values"]:
                sources = [*self._called(given["fact"], goal), *self._all(premises)]
                is_numbered = sources and (sources[0][0] == "(" or sources[0] == _HYPOTHESIS)
                at = f" at {', '.join(map(str, given['values']))}" if is_numbered else ""
                return self._line(target, f"by {_listed(sources[:1])}{at}" + "".join(f", {s}" for s in sources[1:]))
            case "aggregate":
                total, source = target.args[0], _listed(self._all(premises))
                body = _readable(call(target.op, total.args[0], target.args[1]))
                return self._line(target, f"by {_ADDING.get(total.op, 'summing')} {source or body}")
            case "normalise":
                squares = (f"norm({linear_form().term(vector)})^2 >= 0" for vector in given.get("squares", ()))
                known = (reason for fact in given["facts"] for reason in self._called(fact, goal))
                sources, method = [*self._all(premises), *known, *squares], self._method_of(theorem)
                if (
                    not sources
                    and not method
                    and len(self._told) > 1
                    and (target.size <= _SMALL or ZERO in target.args)
                ):
                    return []
                if len(sources) == 1 and sources[0][0] == "(" and not method and len(self._told) > 1:
                    return sources
                how = f" ({method})" if method else ""
                return self._line(target, f"by {_listed(sources) or 'algebra'}{how}")
            case "forget" | "introduce" | "eliminate_fact" | "substitute_equal":
                return self._all(premises)
        source = _listed(self._all(premises))
        return self._line(target, "; ".join(filter(None, (source and f"by {source}", says[:1].lower() + says[1:-1]))))


def with_plain_names(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    taken, names = set(re.findall(r"\w+", text)), dict[str, str]()
    for match in _MADE_UP.finditer(text):
        if match[0] not in names:
            options = {"v": [*"jklsr"], "n": [*"nmk"]}.get(match[1], [match[1]])
            names[match[0]] = next((name for name in options if name not in taken), fresh_name(options[0], taken))
            taken.add(names[match[0]])
    return _MADE_UP.sub(lambda match: names[match[0]], text).splitlines()


def _new(case: Theorem, outer: Sequent) -> str:
    assert isinstance(case.goal, Sequent)
    return _listed(str(fact) for fact in case.goal.given if fact not in outer.given)
