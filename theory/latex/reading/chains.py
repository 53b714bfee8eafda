"""Splitting the lines of a display into runs of relations, each with the clauses that stand beside it."""

import re
from dataclasses import dataclass, field

from ...errors import InputError
from ..syntax.nodes import Node, Row, has_relation, latex, letters
from ..syntax.rows import GAPS, ends_operand, finished, is_punctuation, without_gaps
from ..syntax.symbols import IMPLICATIONS
from .clauses import COMMA, Clause, as_integers, clauses
from .prose import CONDITION, CONSEQUENCE, JUSTIFICATION, undoes, with_prose_opened, words_of
from .respelling import as_indicator

_NO_OPERATOR = "a line goes on without an operator; start it with +, - or \\cdot"
_NAME = re.compile(r"\\mathrm\{[A-Z][a-z]{3,}[A-Za-z-]*\}")
_AIM = re.compile("m(in|ax)imi[sz]e|find|solve")


@dataclass
class Chain:
    """One run of sides and relations, over any number of lines."""

    nodes: list[Node] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)  # These bear on all its steps.
    is_closed: bool = False  # Punctuation or a condition followed it.
    conditions: list[tuple[int, Clause]] = field(default_factory=list)  # With the number of nodes before each.

    @property
    def is_complete(self) -> bool:
        return has_relation(tuple(self.nodes)) and ends_operand(self.nodes[-1])

    def clauses_at(self, position: int) -> list[Clause]:
        """Of the conditions after this node, those past the nearest are meant for later steps."""
        nearest = min((at for at, _ in self.conditions if at > position), default=len(self.nodes))
        later = {id(clause) for at, clause in self.conditions if at > nearest}
        return [Clause("doubt", text=latex(c.row)) if id(c) in later else c for c in self.clauses]

    def refuse(self, cause: str, source: Row = ()) -> None:
        self.clauses.append(Clause("refusal", text=cause, source=source))


class Splitter:
    def __init__(self, guessing: bool = False) -> None:
        self.guessing = guessing
        self.goes_on = False  # The next line starts with a relation.
        self.chains = [Chain()]
        self.lines: list[Row] = []  # With their prose opened.
        self.local: list[list[Clause]] = []  # For each line, the clauses that bear on its own steps alone.
        self.leading: list[Clause] = []  # These bear on every chain from here on.
        self.abreast: list[Chain] = []  # The chains on the last line.

    def line(self, line: Row, following: Row = ()) -> None:
        self.local.append([])
        self.goes_on = any(node.is_relation for node in without_gaps(following)[:1])
        line = self._without_interjections(line)
        line = self._as_usually_meant(line) if self.guessing else with_prose_opened(line)
        self.lines.append(line)
        content = without_gaps(line)
        if not content:
            return
        if content[0].kind == "text":
            line = self._after_opening_words(line[line.index(content[0]) :])
        elif self._starts_a_chain(line):
            self._open()
        elif len(self.abreast) > 1 and not self.guessing and content[0].kind == "sign":
            for chain in self.abreast:
                chain.refuse("a line goes on from one with several statements; put brackets round a condition")
        chain, first = self.chains[-1], len(self.chains) - 1
        if content[0].is_sign(*IMPLICATIONS) and chain.is_closed and not self.guessing:
            chain.refuse(f"what {content[0].text} starts from is unclear; end the line before with its formula")
        if chain.nodes and chain.nodes[-1] == content[0] and content[0].kind == "sign":
            # Some styles repeat the sign at which a line breaks.
            if content[0].is_sign("-"):
                chain.refuse("a minus sign both ends a line and starts the next; keep one")
            elif content[0].is_relation or content[0].is_sign("\\cdot"):
                chain.clauses.append(Clause("remark", source=(chain.nodes.pop(),)))
        cut = self._end_of_formula(line)
        chain.nodes += without_gaps(line[:cut])
        chain.is_closed = cut < len(line)
        self._tail(line[cut:], first)

    def _as_usually_meant(self, line: Row) -> Row:
        """Text is a term where one must stand, and a line of dots says only that steps were left out."""
        line = tuple(map(as_indicator, line))
        content = without_gaps(line)
        if all(node.is_sign("\\vdots", "\\dots", ",") for node in content):
            return ()
        terms: set[int] = set()
        padded = (*self.chains[-1].nodes[-1:], *content) if self.chains[-1].nodes else (COMMA, *content)
        for before, node, after in zip(padded, content, (*content[1:], COMMA), strict=False):
            words = words_of(node) if node.kind == "text" else ""
            is_first = node is content[0] and (after.is_relation or after.is_sign("+", "-", *IMPLICATIONS))
            is_operand = before.is_relation or before.is_sign("+", "-", "\\cdot", "/")
            is_connective = any(kind.fullmatch(words) for kind in (CONDITION, CONSEQUENCE, JUSTIFICATION))
            if words and words != "and" and not is_connective and (is_first or is_operand or node.has_scripts):
                terms.add(id(node))
        opened: list[Node] = []
        for node in line:
            if _is_closing_remark(content, node):
                opened.append(Node("sign", "\\quad"))
            try:
                opened += (Node("bracket", "(", ((node,),), ")"),) if id(node) in terms else with_prose_opened((node,))
            except InputError:
                opened.append(node)
        return tuple(opened)

    def _tail(self, tail: Row, first: int) -> None:
        chain = self.chains[first]
        try:
            found = clauses(tail, tuple(chain.nodes), guessing=self.guessing)
        except InputError as error:
            if not has_relation(tuple(chain.nodes)):
                chain.nodes += without_gaps(tail)  # So that the refusal has a step to fall on.
            found = [Clause("refusal", text=error.cause, source=tail)]
        for clause in found:
            if clause.kind == "statement":
                self._open()
                self.chains[-1].nodes += clause.row
                self.chains[-1].clauses.append(Clause("remark", source=clause.source))
                self.chains[-1].is_closed = True
        if self.guessing and has_relation(tuple(chain.nodes)):
            found = self._kept_to_its_line(found, tail)
        self.local[-1] += [clause for clause in found if clause.kind == "reason"]
        self.abreast = self.chains[first:]
        for chain in self.abreast:
            chain.clauses += [clause for clause in found if clause.kind not in ("statement", "reason")]
            chain.conditions += [(len(chain.nodes), c) for c in found if c.kind in ("condition", "range")]
        conditions = [clause.row for clause in found if clause.kind in ("condition", "range")]
        for chain in self.chains[:first]:
            # One condition at the end often covers the lines above it.
            if not any(clause.kind in ("condition", "range") for clause in chain.clauses):
                shared = [row for row in conditions if letters(row) & letters(tuple(chain.nodes))]
                chain.clauses += [Clause("doubt", text=latex(row)) for row in shared]

    def _kept_to_its_line(self, found: list[Clause], tail: Row) -> list[Clause]:
        """A refusal, or a remark in brackets, is taken to be about its own line. Returns what bears on the others."""
        first = next(iter(without_gaps(tail)), COMMA)
        is_aside = first.is_bracket("(") or (first.kind == "text" and first.text.lstrip().startswith(("(", "[")))
        own = ("refusal", "doubt") if is_aside else ("refusal",)
        self.local[-1] += [clause for clause in found if clause.kind in own]
        doubts = [Clause("doubt", text=latex(tail)) for clause in found if clause.kind == "refusal" and not is_aside]
        return [clause for clause in found if clause.kind not in own] + doubts

    def _without_interjections(self, line: Row) -> Row:
        """Takes out each remark after which the formula goes on, as in `a \\quad \\text{(by Jensen)} \\quad \\le b`."""
        kept: list[Node] = []
        for i, node in enumerate(line):
            before = (*self.chains[-1].nodes, *without_gaps(tuple(kept))) if _is_interjection(line, i) else ()
            if before and before[-1].kind != "text" and ends_operand(before[-1]):
                try:
                    self.local[-1] += clauses(with_prose_opened((node,)), before, "brackets", self.guessing)
                except InputError as error:
                    self.local[-1].append(Clause("refusal", text=error.cause))
            else:
                kept.append(node)
        return tuple(kept)

    def _open(self) -> None:
        self.chains.append(Chain(clauses=list(self.leading)))

    def _lead(self, *found: Clause) -> None:
        self.leading += found
        self.chains[-1].clauses += found

    def _after_opening_words(self, line: Row) -> Row:
        """Takes `\\forall x > 0:` from the start of a display, and `(i)` or `and` from the start of any line."""
        words, rest = words_of(line[0]), without_gaps(line[1:])
        is_label = re.fullmatch(r"\(\w+\)", line[0].text.strip()) and has_relation(line) and not rest[0].is_relation
        if not line[0].has_scripts and (words in ("", "and") or CONSEQUENCE.fullmatch(words) or is_label):
            if self._starts_a_chain(line[1:]):
                self._open()
            self._tail(line[:1], len(self.chains) - 1)
            return line[1:]
        if self.guessing and self.chains[-1].is_complete and _opens_a_statement(line):
            self.leading = []
            self._open()
        if self.chains[-1].nodes:
            return line
        ends = [i for i, node in enumerate(line) if i > 1 and node.is_sign(":", *GAPS) and has_relation(line[i:])]
        cut = ends[0] if ends else max((i for i, node in enumerate(line) if node.is_sign(",")), default=0)
        others = [found for node in line[1:cut] if node.kind == "text" and (found := words_of(node))]
        unread = [found for found in others if found not in ("and", "then", "we have", "for all", "and for all")]
        if unread or not cut or not CONDITION.fullmatch(words):
            cause = f"the words '{[*unread, words][0]}' at the start are not read"
            is_left_out = self.guessing and not cut and not undoes(words, False) and not _AIM.search(words)
            self._lead(
                Clause("doubt", (), f"'{words}'", line[:1]) if is_left_out else Clause("refusal", (), cause, line[:1])
            )
            return line[1:]
        condition = finished(tuple(COMMA if node.kind == "text" else node for node in line[1:cut]))
        self._lead(Clause("condition", condition, source=line[:cut]))
        if "integer" in words:
            self._lead(Clause("condition", as_integers(condition)))
        rest = line[cut + 1 :]
        start = next((i for i, node in enumerate(rest) if not node.is_sign(*GAPS)), 0)
        is_another = rest[start:] and rest[start].kind == "text" and _opens_a_statement(rest[start:])
        return self._after_opening_words(rest[start:]) if is_another else rest

    def _starts_a_chain(self, line: Row) -> bool:
        chain, content = self.chains[-1], without_gaps(line)
        if not content or not chain.nodes or content[0].is_relation or content[0].is_sign(*IMPLICATIONS):
            return False
        if not chain.is_complete:
            is_factor = self.guessing and content[0].kind == "bracket"
            if ends_operand(chain.nodes[-1]) and not content[0].is_sign("+", "-", "\\cdot", "/") and not is_factor:
                chain.refuse(_NO_OPERATOR)
            return False
        if content[0].is_sign("+", "\\cdot", "/"):
            return False
        states = has_relation(line[: self._end_of_formula(line, fresh=True)])
        if content[0].is_sign("-") and states and not chain.is_closed:
            is_aligned = line[0] is content[0] and any(node.is_sign("&") for node in line)
            if not is_aligned:
                chain.refuse("a line that starts with - may be a new statement; end the one before with a comma")
            return is_aligned
        if self.guessing and not states and not content[0].is_sign("-") and (self.goes_on or chain.is_closed):
            if not chain.is_closed:  # It may as well be a factor of the line before.
                self.local[-1].append(Clause("refusal", text=_NO_OPERATOR))
            return True
        if not states and not content[0].is_sign("-") and not (self.guessing and content[0].kind == "bracket"):
            chain.refuse(_NO_OPERATOR)
        return states

    def _end_of_formula(self, line: Row, fresh: bool = False) -> int:
        nodes = [] if fresh else self.chains[-1].nodes
        is_stated, last = has_relation(tuple(nodes)), None
        for i, node in enumerate(line):
            if node.kind == "text" or is_punctuation(line, i):
                return i
            if not node.is_sign(*GAPS):
                is_stated, last = is_stated or node.is_relation, node
            elif is_stated and last and ends_operand(last) and (rest := without_gaps(line[i:])):
                goes_on = rest[0].is_relation or rest[0].is_sign("+", "\\cdot", "/", *IMPLICATIONS)
                if not goes_on and (not rest[0].is_sign("-") or has_relation(rest)):
                    return i
        return len(line)


def _is_closing_remark(content: Row, node: Node) -> bool:
    """As in `\\ \\ (\\text{by Jensen})`, where only thin spaces set the brackets apart from the formula."""
    row = content[:-1] if content[-1].is_sign(",", ".", ";") else content
    if len(row) < 2 or node is not row[-1] or not node.is_bracket("(", "[") or node.has_scripts or not node.inside:
        return False
    is_applied = row[-2].stem in ("P", "Pr", "E", "I", "1", "O") and (row[-2].is_name or row[-2].is_sign("\\Pr"))
    has_words = node.inside[0].kind == "text" or bool(_NAME.fullmatch(latex(node.inside)))
    is_said = has_words and bool(JUSTIFICATION.fullmatch(words_of(node.inside[0])))
    return ends_operand(row[-2]) and not is_applied and (is_said or (node.spaced and has_words))


def _opens_a_statement(line: Row) -> bool:
    """As `\\forall x \\in C \\quad f(x) \\ge 0` does, and a line with only a condition does not."""
    gaps = (i for i, node in enumerate(line) if i > 1 and node.is_sign(":", *GAPS) and not line[i - 1].is_sign(","))
    return words_of(line[0]).startswith("for") and any(has_relation(line[i:]) for i in gaps)


def _is_interjection(line: Row, i: int) -> bool:
    """Other words in brackets may name a term, as `(LHS)` does, unless a gap sets them apart."""
    node = line[i]
    if node.kind != "text" or node.has_scripts:
        return False
    rest, words = without_gaps(line[i + 1 :]), words_of(node)
    if not rest or not (rest[0].is_relation or rest[0].is_sign("+", "\\cdot")):
        return False
    is_apart = line[i + 1].is_sign("\\quad") and not re.fullmatch("[lr]hs|[ivx]+|.", words)
    return bool(JUSTIFICATION.fullmatch(words) or (is_apart and re.fullmatch(r"\s*\(.*\)\s*", node.text)))
