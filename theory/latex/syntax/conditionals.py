"""TeX's `\\if ... \\else ... \\fi`. The branches of a test that is not decided here are both read, in doubt."""

from dataclasses import dataclass

from .command_names import chooses, reads_a_file
from .includes import LimitError
from .macros import Macro
from .marks import Marks
from .scopes import Doubt, Scopes
from .symbols import GREEK
from .tokens import Stream, Token

MAX_UNCLOSED = 100
ENDINGS = ("\\else", "\\or", "\\fi")
_SWITCHES = {"\\iftrue": True, "\\iffalse": False}


@dataclass
class _Branch:
    test: Token
    doubt: Doubt | None = None  # None if TeX surely runs it.


class Conditionals:
    def __init__(self, scopes: Scopes, marks: Marks) -> None:
        self.scopes, self.marks = scopes, marks
        self.branches: list[_Branch] = []
        self._unclosed = 0  # Each costs a search to the end of its file.

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.branches) and self.branches[-1].doubt is not None

    def is_test(self, name: str) -> bool:
        macro = self.scopes.macros.get(name)
        if macro and macro.fault and macro.versions:
            macro = macro.versions[0]
        if macro and not macro.fault:
            name = macro.body[0] if macro.primitive else ""
        return name.startswith("\\if") and name != "\\iff" and not chooses(name)

    def begin(self, test: Token, stream: Stream, negated: bool = False) -> bool:
        """Enters a conditional, and says whether it is known which branch TeX takes."""
        outcome = None if test.fault else self._outcome(test.text, stream)
        self.branches.append(_Branch(test))
        if outcome is None or (self.scopes.is_deferred and test.text != "\\ifx"):
            self._doubt()
            return False
        return outcome != negated or self._skip(stream, "\\else", "\\fi")

    def end(self, ending: str, stream: Stream) -> bool:
        """Leaves a branch, and says whether TeX surely ran it."""
        if not self.branches:
            return False
        if doubt := self.branches[-1].doubt:
            self.scopes.end_doubt(doubt)
        if ending == "\\fi":
            self.branches.pop()
        elif doubt:
            self._doubt()
        else:
            return self._skip(stream, "\\fi")
        return doubt is None

    def abandon(self, depth: int) -> None:
        """Ends the conditionals whose `\\fi` never came."""
        while len(self.branches) > depth:
            self.end("\\fi", Stream(()))

    def _doubt(self) -> None:
        test = self.branches[-1].test
        cause = f"it may have two definitions, and the conditional at {test.place} chooses between them"
        self.branches[-1].doubt = self.scopes.begin_doubt(cause)

    def _outcome(self, name: str, stream: Stream) -> bool | None:
        if name == "\\ifx":
            stream.peek()
            first = next(stream, Token(" "))
            if first.is_command:
                stream.peek()
            return self._are_same(first, next(stream, Token(" ")))
        if name == "\\ifdefined":
            macro = self.scopes.meaning(next(stream).text) if stream.peek() else None
            return True if macro and macro.is_sure and not macro.primitive else None
        if name == "\\ifmmode":
            return self.scopes.in_math or None
        return _SWITCHES.get(name)

    def _are_same(self, first: Token, second: Token) -> bool | None:
        if first.text == second.text and self.scopes.meaning(first.text) == self.scopes.macros.get(first.text):
            return True
        if self.scopes.is_deferred:
            return None
        meanings = [self._meaning(token) for token in (first, second)]
        return False if None not in meanings and meanings[0] != meanings[1] else None

    def _meaning(self, token: Token) -> str | None:
        """A text that is the same for any two tokens that `\\ifx` takes for equal."""
        macro: Macro | None = self.scopes.meaning(token.text)
        if macro:
            is_known = macro.is_sure and macro.is_plain and not macro.primitive
            return "macro " + "".join(macro.body).replace(" ", "") if is_known else None
        if token.text in ("\\undefined", "\\@undefined", "\\relax"):
            return "undefined"
        return token.text if not token.is_command or token.text in GREEK else None

    def _skip(self, stream: Stream, *endings: str) -> bool:
        """Passes over a branch that TeX does not take. One with marks is read, unless a switch leaves it out."""
        skipped: list[Token] = []
        depth, before, is_complete = 0, "", False
        for token in stream:
            skipped.append(token)
            if is_complete := depth == 0 and token.text in endings:
                break
            is_new_name = before in ("\\newif", "\\let", "\\def") and token.text not in self.scopes.macros
            depth += (self.is_test(token.text) and not is_new_name) - (token.text == "\\fi")
            before = before if token.text == " " else token.text
        is_switch = self.branches[-1].test.text in _SWITCHES
        may_have_marks = any(token.is_comment or (token.is_command and reads_a_file(token.text)) for token in skipped)
        self._unclosed += not is_complete
        if self._unclosed > MAX_UNCLOSED:
            raise LimitError(f"more than {MAX_UNCLOSED} conditionals have no \\fi", self.branches[-1].test.place)
        if not is_complete or (may_have_marks and not is_switch):
            stream.push(skipped)
            self._doubt()
            return False
        self.marks.hide(skipped)
        if skipped[-1].text == "\\fi":
            self.branches.pop()
        return True
