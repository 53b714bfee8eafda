"""The commands that change a macro, and what those that are not followed may change."""

import re
from collections.abc import Callable
from dataclasses import replace

from .command_names import (
    KERNEL,
    PACKAGED,
    STANDARD,
    declares_a_font,
    defines,
    defines_locally,
    is_built_in,
    is_layout,
    only_typesets,
    target_prefix,
)
from .expansion import Expansion
from .macros import DEFINERS, WILDCARD, Macro, Manner
from .scopes import EVERYTHING, either, unknown
from .tokens import Stream, Token, spelling

_ALIASES = ("\\let", "\\NewCommandCopy", "\\RenewCommandCopy", "\\DeclareCommandCopy", "\\LetLtxMacro")
_CODES = ("\\catcode", "\\mathcode", "\\delcode")
ASSIGNMENTS = {*DEFINERS, *_ALIASES, *_CODES, "\\newif", "\\globaldefs"}
PREFIXES = ("\\global", "\\long", "\\outer", "\\protected")
_HARMLESS_CATEGORIES = ("3", "4", "7", "8", "10", "11", "12", "13", "\\active", "\\other")


class Definitions:
    def __init__(self, expansion: Expansion, may_run_later: Callable[[Macro, Token], None]) -> None:
        self.expansion, self.scopes, self.may_run_later = expansion, expansion.scopes, may_run_later
        self.prefixes: set[str] = set()
        self.prefix_is_in_doubt = False
        self.called_later: set[str] = set()  # Names in text that may yet run, with whatever they then mean.
        self.in_package = False

    def drop_prefixes(self) -> None:
        self.prefixes, self.prefix_is_in_doubt = set(), False

    def obey(self, token: Token, stream: Stream) -> None:
        name = token.text
        if not name.endswith(("def", "let", "code")):
            self.drop_prefixes()  # They are spent on the first assignment inside LaTeX's command.
        if name in ("\\gdef", "\\xdef"):
            self.prefixes.add("\\global")
        if name in DEFINERS:
            read, manner = DEFINERS[name]
            for defined, macro in read(stream):
                if name in ("\\edef", "\\xdef") and not macro.fault:
                    macro = self.expansion.frozen(macro, token)
                self.define(
                    defined, replace(macro, robust=macro.robust or "\\protected" in self.prefixes), token, manner
                )
        elif name in _ALIASES:
            self._alias(token, stream)
        elif name in _CODES:
            self._recode(token, stream)
        elif name == "\\newif":
            switch = spelling(stream.argument())
            self.define(switch, Macro(("\\iffalse",), primitive=True), token)
            for value in ("true", "false"):
                self.define(f"\\{switch[3:]}{value}", Macro(("\\let", switch, f"\\if{value}")), token)
        else:
            self.scopes.assign(EVERYTHING, Macro(fault=f"{name} at {token.place} is not followed"), everywhere=True)

    def define(self, name: str, macro: Macro, at: Token, manner: Manner = "replace") -> None:
        if WILDCARD in name:
            self._forget(name, f"the definition at {at.place}, whose name is not known, may replace it")
            return
        # LaTeX may call one of its own commands at any time. Packages redefine hundreds, for ends of their own.
        is_latexs = name in STANDARD and len(name) > 2 and not self.in_package
        if is_layout(name) or is_latexs or name in self.called_later:
            self.may_run_later(macro, at)
        is_inactive = len(name) == 1 and name.isascii() and (name != "~" or self.in_package)
        if is_layout(name) or not name or is_inactive:
            return
        previous = self.scopes.macros.get(name)
        value = macro if manner == "replace" else self._beside(name, previous, macro, at, manner)
        if value is previous:
            return
        if self.prefix_is_in_doubt:
            value = unknown(f"a conditional decides whether its definition at {at.place} is global", previous, value)
        if previous and not previous.is_plain:
            # LaTeX keeps the body of such a macro under a second name, which its copies share.
            for copy in [other for other, held in self.scopes.macros.items() if held is previous and other != name]:
                self.scopes.forget(copy, f"it is a copy of {name}, which is redefined at {at.place}", everywhere=False)
        self.scopes.assign(name, value, everywhere="\\global" in self.prefixes)

    def _beside(self, name: str, previous: Macro | None, macro: Macro, at: Token, manner: Manner) -> Macro | None:
        """The outcome of a definition that does not replace an earlier one."""
        if previous and previous.is_undefined:
            return macro
        if manner == "new":
            # Where it is not sure that the name is taken, the manuscript is taken to compile. So it is for an accent.
            is_taken = previous.is_sure if previous else name in KERNEL and len(name) > 2
            cause = f"{at.text} at {at.place} cannot replace the meaning that it has"
            return either(name, previous, macro, cause) if is_taken else macro
        cause = f"{at.text} at {at.place} does nothing if it has a meaning, and it may have one"
        if previous:
            return previous if previous.is_sure else either(name, previous, macro, cause)
        if name in KERNEL:
            return None
        return unknown(cause, macro) if name in PACKAGED or self.scopes.may_exist(name) else macro

    def _alias(self, token: Token, stream: Stream) -> None:
        if token.text == "\\let":
            alias = next(stream).text if stream.peek() else ""
            stream.take("=")
            original = next(stream).text if stream.peek() else "\\relax"
        else:
            alias, original = spelling(stream.argument()), spelling(stream.argument()) or "\\relax"
        macro = self.scopes.meaning(original) or Macro((original,), primitive=True)
        is_whole_copy = token.text != "\\let" and not macro.is_plain
        self.define(alias, replace(macro) if is_whole_copy else macro, token)

    def _recode(self, token: Token, stream: Stream) -> None:
        """A character whose code changes is unknown; if it changes how TeX divides the text, every macro is."""
        cause = f"{token.text} at {token.place} is not followed"
        if stream.take("`") and stream.peek():
            character = next(stream).text[-1]
        else:
            digits = _digits(stream)
            character = chr(int(digits)) if 0 < len(digits) < 4 else ""
        is_assignment = stream.take("=")
        category = _digits(stream) or (stream.peek() if is_assignment or stream.peek() == "\\active" else "")
        if character == "@" or (character and not category):
            return
        keeps_tokens = token.text != "\\catcode" or (category in _HARMLESS_CATEGORIES and character not in "\\{}#%")
        if self.in_package and token.text == "\\catcode" and category not in ("13", "\\active"):
            return  # A package puts back the codes that it changes for its own use, in ways that are not followed.
        if character and keeps_tokens:
            self.scopes.forget(character, cause, everywhere="\\global" in self.prefixes)
        elif not self.in_package:
            self.scopes.assign(EVERYTHING, Macro(fault=cause), everywhere="\\global" in self.prefixes)

    def passed_to(self, command: Token, argument: list[Token], is_first: bool) -> str:
        """A command that is not followed may assign to a name that it is given. Returns the one that it defines."""
        name, parts = command.text, [token for token in argument if token.text != " "]
        cause = f"{name} at {command.place} is not followed, and may change it"
        if is_first and defines(name) and parts:
            target = parts[0].text if len(parts) == 1 else ""
            if prefix := target_prefix(name):
                target = prefix + self.expansion.spelt(argument)
            if is_built_in(target) and (declares_a_font(name) or (self.in_package and "Symbol" in name)):
                self.scopes.assign(target, None)
            elif target and not is_layout(target) and (len(target) > 1 or "Symbol" in name):
                self._forget(target, cause, everywhere=not defines_locally(name))
                return target
        elif not self.scopes.in_math and not only_typesets(name):
            for target in _assignable(parts):
                macro = self.scopes.macros.get(target)
                if _holds_a_value(macro) if macro else not is_built_in(target) and WILDCARD not in target:
                    self._forget(target, cause)
        return ""

    def may_be(self, name: str, body: list[Token]) -> None:
        """Notes a body that an unknown macro may have."""
        if (held := self.scopes.macros.get(name)) and held.fault:
            version = Macro(tuple(token.text for token in body if not token.is_comment))
            self.scopes.macros[name] = unknown(held.fault, held, version)

    def _forget(self, name: str, cause: str, everywhere: bool = True) -> None:
        if WILDCARD in name and not self.in_package:
            self.scopes.patterns.append(re.compile(".*".join(map(re.escape, name.split(WILDCARD)))))
        self.scopes.forget(name, cause, everywhere)


def _digits(stream: Stream) -> str:
    digits = ""
    stream.peek()
    for token in stream:
        if not (token.text.isascii() and token.text.isdigit()):
            stream.push([token])
            break
        digits += token.text
    return digits


def _assignable(argument: list[Token]) -> list[str]:
    """A command that is the whole argument, or is set in it, as in `\\k = 1` and `.store in=\\k`."""
    if len(argument) == 1:
        return [token.text for token in argument if token.is_command]
    if any(token.text in ("$", "\\(", "\\[", "\\begin", *ASSIGNMENTS) for token in argument):
        return []
    return [
        token.text
        for k, token in enumerate(argument)
        if token.is_command
        and (spelling(argument[k + 1 : k + 2]) == "=" or spelling(argument[max(k - 3, 0) : k]) == "in=")
    ]


def _holds_a_value(macro: Macro) -> bool:
    """Whether it is the kind of macro that a package stores a result in, rather than an action or a word."""
    acts = ("\\ensuremath", "\\xspace", "\\begin", "\\end", "\\[", "\\]", "$", *ASSIGNMENTS)
    return not macro.parameters and not any(text in acts for text in macro.body)
