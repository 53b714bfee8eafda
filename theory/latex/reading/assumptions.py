"""What a step may assume: what its comments say, and those of its clauses that are surely conditions."""

from dataclasses import dataclass, field

from ...errors import InputError
from ...terms.relation import Relation
from ...terms.term import Term
from ..syntax.nodes import Row, latex, letters
from ..syntax.symbols import DEFINITION
from .conditions import Conditions
from .links import Link
from .names import identity


@dataclass
class Setting(Conditions):
    """All that is assumed for a step."""

    given: list[Relation] = field(default_factory=list)  # Hypotheses in formula syntax.
    constants: dict[str, list[str]] = field(default_factory=dict)  # With what each may depend on.
    lets: dict[str, Row | Term] = field(default_factory=dict)
    standing: list[Row] = field(default_factory=list)  # Comparisons that count only where they bear on the step.

    def obey(self, link: Link, mentioned: frozenset[str], definitions: list[Row]) -> list[Row]:
        """Takes in the link's conditions. Returns the relations beside it that must be shown, and not assumed."""
        if refusal := next((clause for clause in link.clauses if clause.kind == "refusal"), None):
            raise InputError(refusal.text)
        offered, ranges = Conditions(), Conditions()
        for clause in link.clauses:
            if clause.kind == "range" and not letters(clause.row) & mentioned:
                raise InputError(f"{latex(clause.row)} has no letter of the formula; put \\text{{for}} before it")
            if clause.kind == "doubt":
                self.unread.append(clause.text)
            elif target := {"reason": offered, "range": ranges, "condition": self}.get(clause.kind):
                target.add(clause.row)
        self.unread += offered.unread + [f"that {name} is whole" for name in sorted(offered.integers - self.integers)]
        if (link.sign.text == DEFINITION or link.is_by_definition) and letters(link.lhs) != letters(link.rhs):
            self.unread.append("the definition that it rests on")
        return offered.comparisons + self._take_ranges(ranges, mentioned, definitions)

    def _take_ranges(self, ranges: Conditions, mentioned: frozenset[str], definitions: list[Row]) -> list[Row]:
        """A bare range is a condition if it is the first word on some letter. Any other may be a second conclusion."""
        known = {"pi_", "e_"}.union(self.lets, *(relation.free for relation in self.given))
        known = known.union(*map(_names, self.comparisons + self.standing), *(_names(row[:1]) for row in definitions))
        concluded = [row for row in ranges.comparisons if _names(row) <= known - ranges.integers]
        for row in ranges.comparisons:
            news = {name.split("_")[0] for name in _names(row) - known}
            if row not in concluded and not news & mentioned and not _names(row) & ranges.integers:
                raise InputError(
                    f"{latex(row)} may be a condition or a claim; put \\text{{for}} or \\text{{and}} before it"
                )
        self.comparisons += [row for row in ranges.comparisons if row not in concluded]
        self.roles |= ranges.roles
        self.integers |= ranges.integers
        self.unread += ranges.unread
        return concluded


def _names(row: Row) -> set[str]:
    """Those in subscripts are left out."""
    return {identity(node) for node in row if node.is_name}.union(*(_names(part) for node in row for part in node.rows))
