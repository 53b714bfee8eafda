"""A description from which known phrases are taken one by one, so that what is left is what was not read."""

import re
from collections.abc import Mapping

from ..reading.names import identity
from ..syntax.nodes import Row
from .assertions import Assertion
from .descriptions import Description
from .notation import head_of, row_of, written
from .plain_formulas import content

OBJECTIVE = "the objective"  # Among the domains: the function of the last problem that was posed.
CALLED = "()"  # After a name among the domains: the function as it was last written with its arguments.
PREPOSITION = re.compile(
    r"\b(of|on|in|over|with|for|to|between|from|at|by|under|than|not|as|except|w\.r\.t|m..imi[sz]es|attains"
    r"|containing)\b"
)
_BEFORE = r"(?<![\w-])(?<!non )(?<!quasi )(?<!(?<!strict)(?<!clear)(?<!obvious)(?<!evident)(?<!mutual)(?<!joint)ly )"


def filled(template: str, **rows: Row) -> list[Assertion]:
    for name, row in rows.items():
        template = template.replace("@" if name == "subject" else f"<{name}>", f"{{{written(row)[1:-1]}}}")
    return list(content(row_of(template)).assertions)


class Phrase:
    def __init__(self, subject: Row, description: Description, domains: Mapping[str, Row]) -> None:
        self.is_gradient = len(subject) > 1 and subject[0].is_sign("\\nabla") and not subject[0].sup
        self.subject, self.description, self.domains = subject, description, domains
        self.head = head_of(subject[1:] if self.is_gradient else subject)
        self.words = description.words.lower()
        self.call = subject[self.is_gradient :]
        if self.head and not self.head.arguments and (call := domains.get(identity(self.head.node) + CALLED)):
            self.call = call
        self.node = subject[0] if len(subject) == 1 and subject[0].is_name else None

    def take(self, pattern: str, is_anywhere: bool = False) -> re.Match[str] | None:
        """An adjective after a preposition describes something else. What is taken is blanked out."""
        match = re.search(rf"{_BEFORE}(?:{pattern})(?![\w-])", self.words.rstrip())
        if not match or (not is_anywhere and PREPOSITION.search(self.words, 0, match.start())):
            return None
        self.words = self.words[: match.start()] + " " * len(match[0]) + self.words[match.end() :]
        return match

    def value(self, match: re.Match[str] | None) -> Row:
        if match and (digits := re.match(r"\d+", match[0])):
            return row_of(digits[0])
        return self.description.row(match.start() + match[0].rindex("§")) if match and "§" in match[0] else ()
