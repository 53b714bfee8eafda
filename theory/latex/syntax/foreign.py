"""Commands that are not followed: a package's, most of LaTeX's, and macros that are unknown.

Such a command may run any of its arguments, now or later, and may assign to a name that it is given. So its arguments
are read in doubt, as is each body that an unknown macro may have.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from ...errors import InputError
from . import command_names
from .assignments import ASSIGNMENTS, Definitions
from .conditionals import ENDINGS
from .expansion import Expansion
from .internals import is_program, possible_targets
from .loading import Loader
from .macros import UNKNOWN, WILDCARD, Macro
from .symbols import RELATIONS
from .tokens import REPLACED_BYTE, Stream, Token, spelling

UNSEEN_DISPLAY = "\\?display"  # Follows an unknown macro that may open a display.
MAX_BRANCHES = 4  # The arguments of a test. Most have one fewer.
MAX_REHEARSALS = 2  # Unknown macros within one another, beyond which only their text is looked at.
_LONGEST_OPTION = 2_000  # Tokens.
_LONGEST_LEAD_IN = 16
_LEAD_IN = re.compile(r"<[-+.,\d ]+>|\\?[-\w@]+? *to")
_BRACKETS = {"{": "}", "[": "]"}


class Foreign:
    def __init__(
        self,
        expansion: Expansion,
        definitions: Definitions,
        loader: Loader,
        expand: Callable[[Stream], Iterator[Token]],
    ) -> None:
        self.expansion, self.definitions, self.loader, self.expand = expansion, definitions, loader, expand
        self.scopes = expansion.scopes
        self._rehearsing: list[Macro] = []

    def command(self, token: Token, macro: Macro | None, stream: Stream) -> Iterator[Token]:
        yield token
        if macro and self._rehearse(macro, token, stream):
            yield token._replace(text=UNSEEN_DISPLAY)
        if token.text == "\\loop":
            yield from self._in_doubt(token, [*stream.until("\\repeat"), token._replace(text="\\fi")])
        elif token.is_command and not command_names.takes_no_text(token.text):
            if "foreach" in token.text and stream.following().startswith("\\"):
                for variable in filter(lambda part: part.is_command, stream.until("i", "n")):
                    self.definitions.passed_to(token, [variable], is_first=True)
                stream.argument()
            is_rehearsed = macro is not None and bool(macro.versions) and not any(map(is_program, macro.versions))
            yield from self._arguments(token, stream, is_rehearsed)

    def _arguments(self, command: Token, stream: Stream, is_rehearsed: bool) -> Iterator[Token]:
        name, arguments, defined = command.text, list[list[Token]](), ""
        is_test = command_names.chooses(name) or (name.startswith("\\if") and name != "\\iff")
        is_opaque = not command_names.only_typesets(name) and not self.scopes.in_math
        while following := stream.following():
            if not arguments and not self.scopes.in_math and _leads_to_an_argument(name, following, is_opaque):
                yield from stream.argument()
                continue
            if is_opaque and not arguments and (lead := _lead_in(name, following, stream)):
                yield from lead
                continue
            if following == "{" or (following == "[" and not self.scopes.in_math and _is_an_option(stream)):
                argument, brackets = self._bracketed(stream)
                if not brackets:
                    break
            elif following[0] == "\\" and self._takes_bare(name, following, len(arguments), is_test, is_opaque):
                argument, brackets = stream.argument(), []
            else:
                break
            is_first = not arguments and following != "["
            is_target = is_first and command_names.defines(name)
            if defined and any(token.text in ("\\[", "\\begin") for token in argument):
                self.definitions.may_be(defined, argument)
            if is_target or not (is_rehearsed or is_test):
                defined = self.definitions.passed_to(command, argument, is_first) or defined
            if following != "[" or spelling(argument).endswith(".tex"):
                arguments.append(argument)
            if is_target and sum(token.text != " " for token in argument) == 1:
                continue
            yield from brackets[:1]
            yield from self._in_doubt(command, argument, is_test)
            yield from brackets[1:]
        yield from self.loader.named_by(command, arguments)

    def _bracketed(self, stream: Stream) -> tuple[list[Token], list[Token]]:
        """The next argument, and the brackets round it. If they never close, nothing is taken."""
        closing, opening = _BRACKETS[stream.peek()], next(stream)
        try:
            argument = stream.until(closing)
        except InputError:
            self.expansion.spend(len(stream.pending), opening)
            stream.push([opening])
            return [], []
        return argument, [opening, (argument or [opening])[-1]._replace(text=closing, fault="")]

    def _takes_bare(self, name: str, following: str, position: int, is_test: bool, is_opaque: bool) -> bool:
        """Whether the command that follows, without braces, may be an argument and matter as one."""
        if following in (*ENDINGS, "\\expandafter") or self.expansion.conditionals.is_test(following):
            return False
        if position == 0 and command_names.defines(name):
            return True
        macro = self.scopes.macros.get(following)
        if is_test and macro:
            return position < MAX_BRANCHES - bool(macro.parameters)
        if is_test:
            return position == 0 and following not in ASSIGNMENTS and not command_names.is_layout(following)
        return is_opaque and position == 0 and macro is not None and not macro.parameters and not macro.primitive

    def _in_doubt(self, command: Token, text: list[Token], is_test: bool = False) -> Iterator[Token]:
        macros = self.scopes.macros
        if not any(token.is_command or token.text in macros or token.text == REPLACED_BYTE for token in text):
            yield from text
            return
        is_deferred = not is_test and not command_names.only_typesets(command.text)
        if is_deferred and not self.scopes.in_math:
            self.definitions.called_later.update(token.text for token in text if token.is_command)
        last = next(token for token in reversed(text) if token.text != " ")
        if (macro := macros.get(last.text)) and macro.parameters and (is_test or is_deferred):
            self._rehearse(macro, last, Stream(()))  # The command supplies its arguments.
        cause = f"it is defined in an argument of {command.text} at {command.place}, which is not followed"
        yield from self._apart(text, command, cause, is_deferred)

    def _apart(self, text: list[Token], at: Token, cause: str, is_deferred: bool) -> Iterator[Token]:
        """Reads, in doubt, text that cannot reach past its own end."""
        conditionals, groups = self.expansion.conditionals, len(self.scopes.groups)
        branches, conditionals.branches = conditionals.branches, []
        with self.expansion.nested(at), self.scopes.doubting(cause, is_deferred):
            yield from self.expand(Stream(text))
            conditionals.abandon(0)
            while len(self.scopes.groups) > groups and self.scopes.in_math:
                self.scopes.abandon()
        conditionals.branches = branches

    def _rehearse(self, macro: Macro, call: Token, stream: Stream, is_deferred: bool = False) -> bool:
        """Reads each body that a macro may have, for what it defines. Says whether one opens a display."""
        opens_a_display, was_rehearsing = False, self.loader.is_rehearsing
        for version in macro.versions if macro.fault else (macro,):
            if version in self._rehearsing or not any(text[0] == "\\" for text in version.body):
                continue
            if is_program(version) or len(self._rehearsing) >= MAX_REHEARSALS:
                self._distrust(version, call, stream, is_deferred)
                continue
            arguments = [[call._replace(text=UNKNOWN)]] * len(version.parameters)
            if call.text not in version.body:  # Else it may loop over all that follows.
                with stream.looking_ahead(), suppress(InputError):
                    given = ([token for token in part if not token.is_comment] for part in version.arguments(stream))
                    arguments = [part or default for part, default in zip(given, arguments, strict=True)]
            body = list(version.replacement(call, arguments))
            self.expansion.spend(len(body) + len(stream.pending), call)
            self._rehearsing.append(version)
            self.loader.is_rehearsing = was_rehearsing or is_deferred
            for token in self._apart(body, call, f"{call.text} at {call.place} may define it", is_deferred):
                environment = token.text.removeprefix("\\begin{").removesuffix("}")
                opens_a_display |= token.text == "\\[" or bool(command_names.DISPLAYS.fullmatch(environment))
            self._rehearsing.pop()
        self.loader.is_rehearsing = was_rehearsing
        return opens_a_display

    def _distrust(self, macro: Macro, call: Token, stream: Stream, is_deferred: bool) -> None:
        targets = possible_targets(macro, self.scopes.macros)
        if UNKNOWN in targets:  # A name that is wholly an argument comes from this call.
            targets.remove(UNKNOWN)
            with stream.looking_ahead(), suppress(InputError):
                given = macro.arguments(stream)
                given += [stream.argument()] if stream.peek() == "{" else []
                names = {part.strip() for argument in given for part in spelling(argument).split(",")}
                targets |= {*names, *(f"\\{name}" for name in names)} & self.scopes.macros.keys()
        cause = f"{call.text} at {call.place} is not followed, and may change it"
        with self.scopes.doubting(cause, is_deferred):
            for name in targets:
                # Packages reassign LaTeX's own commands for the moment, and put them back.
                is_held = name in self.scopes.macros or WILDCARD in name
                if is_held or not command_names.is_built_in(name) or name in RELATIONS:
                    self.scopes.forget(name, cause)

    def may_run_later(self, macro: Macro, at: Token) -> None:
        prefixes, self.definitions.prefixes = self.definitions.prefixes, set()
        self._rehearse(macro, at, Stream(()), is_deferred=True)
        self.definitions.prefixes = prefixes


def _lead_in(name: str, following: str, stream: Stream) -> list[Token]:
    """Takes the slides of `\\only<2->{...}`, or the channel of `\\read 16 to \\k`."""
    if following != "<" and name != "\\read":
        return []
    ahead = list(islice(stream, _LONGEST_LEAD_IN))
    ends = (k for k in range(len(ahead) + 1) if _LEAD_IN.fullmatch(spelling(ahead[:k])))
    end = next(ends, 0)
    stream.push(ahead[end:])
    return ahead[:end]


def _is_an_option(stream: Stream) -> bool:
    """Whether the `[` that follows closes soon, unlike that of an interval in the text."""
    ahead: list[Token] = []
    for token in islice(stream, _LONGEST_OPTION):
        ahead.append(token)
        if token.text in ("]", "\\["):
            break
    stream.push(ahead)
    return ahead[-1].text == "]"


def _leads_to_an_argument(name: str, following: str, is_opaque: bool) -> bool:
    """A star, or what stands before the text in `\\toks0=\\expandafter{...}`."""
    is_register = "toks" in name or name.startswith("\\every")
    return (
        following == "*"
        or (is_opaque and following == "=")
        or (is_register and following in (*"0123456789", "\\expandafter"))
    )
