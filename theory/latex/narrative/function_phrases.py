"""Stock phrases on functions: convex, smooth, Lipschitz, a minimiser, a subgradient."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..reading.names import identity
from ..syntax.nodes import Node, Row, latex, letters, walk
from .assertions import Assertion, sort
from .memberships import described, function_name, subgradient
from .notation import COUNTERS, head_of, index_rows, is_plain, row_of, written
from .phrases import OBJECTIVE, PREPOSITION, Phrase, filled

_VALUE = r"(?:§(?=[- ])|\d+(?=-))[- ]+"  # Before an adjective, as in "$L$-smooth" and "1-Lipschitz".
_WITH = r"(?: \w+){0,2}? with (?:an? |the )?(?:\w+ )?(?:constant|parameter|modulus|coefficient) §"
_SCALED = {
    "smooth": r"(?:strongly[- ])?smooth(?:ness)?|lipschitz[- ]smooth|gradient[- ]lipschitz"
    r"|lipschitz(?:[- ]continuous)? gradients?",
    "lipschitz": r"lipschitz(?:ness|[- ]continuous|[- ]continuity)?",
    "strongly_convex": r"strong(?:ly)?[- ]convex(?:ity)?",
}
_CONSTANTS = {"smooth": "smoothness", "lipschitz": "lipschitz", "strongly_convex": "strong[- ]convexity"}
_MONOTONE = (("increasing", "(?:increasing|non-?decreasing)"), ("decreasing", "(?:decreasing|non-?increasing)"))
_OPTIMUM = (
    r"(?:unique |global |optimal )*(?P<side>min|max)imi[sz]ers?|(?:unique |global )+(?P<other>min|max)imum(?! value)"
    r"|optim(?:al (?:solution|point)|um|i[sz]er)"
)
_WHOLE_SPACE = re.compile(r"\\mathbb\{R\}(\^.*)?")


class FunctionPhrase(Phrase):
    def scale(self, pattern: str) -> Row:
        """The constant of "$L$-smooth", or of "smooth with constant $L$"."""
        match = self.take(rf"(?:with (?:an? )?)?{_VALUE}(?:{pattern})") or self.take(rf"(?:{pattern}){_WITH}")
        value = self.value(match)
        return () if any(node.is_sign(",") for node in walk(value)) else value

    def _function(self) -> tuple[str, Row]:
        """As a property names it, and the row with its letters."""
        assert self.head
        node, arguments = self.head.node, (head_of(self.call) or self.head).arguments
        if len(arguments) < 2:
            return function_name(node), (node,)
        named = self.value(self.take(r"(?:in|with respect to|w\.r\.t\.?|as a function of) §", is_anywhere=True))
        whole, named = self.call, named or arguments[0]
        if (Node("sign", "\\cdot"),) in arguments:
            named, whole = row_of("u"), row_of(re.sub(r"\\cdot", " u", latex(whole), count=1))
        is_named = len(named) == 1 and is_plain(named[0])
        return (f"{identity(named[0])} -> {written(whole)}" if is_named else ""), (node,)

    def properties(self) -> Iterator[Assertion]:
        assert self.head
        before, (name, row) = self.words, self._function()
        arguments = (head_of(self.call) or self.head).arguments
        if len(arguments) == 1:
            self.take("in §", is_anywhere=True)
        name = "" if re.search(r"\bin (§|its|the \w+ (arg|var))", self.words) and "first" not in self.words else name
        place = self.take(r"(?:on|over) (?:\w+ ){0,4}?§", is_anywhere=True)
        domain, own = self.value(place), self.domains.get(identity(self.head.node))
        is_whole = not place or domain == own or _WHOLE_SPACE.fullmatch(latex(domain)) or "domain" in place[0]
        found: list[tuple[str, tuple[Row, ...]]] = []
        for word, pattern in _SCALED.items():
            if value := self.scale(pattern):
                found.append(("smooth" if word == "lipschitz" and self.is_gradient else word, (value,)))
        if re.search("strong(ly)?[- ]convex", self.words):
            found.append(("convex", ()))
        for word, pattern in (("convex", "(?<!strong )convex(?:ity)?"), ("concave", "concav(?:e|ity)"), *_MONOTONE):
            found += [(word, ())] if not self.is_gradient and self.take(f"(?:strictly )?{pattern}") else []
        is_set = len(domain) == 1 and domain[0].is_name and not domain[0].has_scripts
        is_sequence = bool(index_rows(self.head.node)) and not self.head.arguments and "function" not in before
        found = [(word, values) for word, values in found if not (is_sequence and word.endswith("creasing"))]
        if not found or not name or not (is_whole or (is_set and all("con" in word for word, _ in found))):
            self.words = before
            return
        yield sort("function", self.head.node)
        is_confined = bool(space := domain or own) and not _WHOLE_SPACE.fullmatch(latex(space or ()))
        points = [row[0] for row in arguments if len(row) == 1 and is_plain(row[0])]
        others = [own for own in points if not name.startswith(f"{identity(own)} ")]
        for word, values in found:
            said = described(word, row, *values, *(() if is_whole else (domain,)), spelt=name)
            names = {identity(own) for own in others} if "->" in name else set[str]()
            said = replace(said, symbols=said.symbols | names, letters=said.letters | names)
            # What is smooth on a set need not be so beyond it, where a gradient step may lead.
            yield said.for_all(names).hedged(word == "smooth" and is_confined)

    def optimum(self) -> Iterator[Assertion]:
        reached = self.take(
            r"(?:attain|achieve|admit|ha)\w+ (?:its|an?) (?:unique |global )*(?P<side>min|max)im\w+ (?:\w+ ){0,4}§",
            True,
        )
        if reached and self.head:
            point, function, side = self.value(reached), (self.head.node,), reached["side"]
        elif best := self.take(
            rf"(?:(?:{_OPTIMUM})|(?P<verb>min|max)imi[sz]es?)(?:(?:(?<=[sz]e)|(?<=[sz]es)| of)(?: \w+){{0,3}} §)?"
        ):
            side, point = best["side"] or best["other"] or best["verb"], self.subject
            function = self.value(best)[:1]
            side = side or ("min" if function == self.domains.get(OBJECTIVE) else "")
            function = function if side else ()
            is_bare = "§" not in best[0] and not PREPOSITION.search(self.words.replace("of the problem", ""))
            if not function and is_bare and side != "max":
                only = [name for name in self.domains if side and len(name) == 1]
                only = only if len(only) == 1 else []
                function, side = self.domains.get(OBJECTIVE) or tuple(Node("letter", name) for name in only), "min"
            if not function or not head_of(function) or len(self.value(best)) > 2:
                self.words = self.description.words.lower()
                return
        else:
            return
        domain = self.value(self.take(r"(?:on|over|in) (?:\w+ ){0,3}§", True)) or self.domains.get(
            identity(function[0])
        )
        name = next(letter for letter in "uvz" if letter not in letters(point + function) or letter == "z")
        members = rf"\in {latex(domain)}" if domain and not _WHOLE_SPACE.fullmatch(latex(domain)) else ""
        if len(point) == 1:
            yield from filled(rf"@ \in \arg\{side}_{{{name} {members}}} <f>({name})", subject=point, f=function)

    def constructions(self) -> Iterator[Assertion]:
        value = self.value(re.fullmatch(" ?§ ?,? ?", self.words)) if self.description.is_predicate else ()
        if value and self.head and not re.search(r"\\times|O\}?\(", written(value)):  # As in "write $a$ for $b$".
            self.words = ""
            yield from filled("@ = <v>", subject=self.subject, v=value)
        for name, joint in (("subgradient", "at"), ("projection", "(?:on|onto|on to)")):
            if match := self.take(rf"(?:euclidean |orthogonal )?{name} of § {joint} (?:\w+ ){{0,3}}§"):
                first, second = self.description.row(match.start() + match[0].index("§")), self.value(match)
                if name == "subgradient" and len(first) == 1 and second:
                    yield from (sort("function", first[0]), subgradient(self.subject, first[0], second))
                elif first and second:
                    yield from filled(r"@ = \Pi_<c>(<y>)", subject=self.subject, c=second, y=first)
        if self.node and (bound := self.value(self.take("(?:lower[- ]bounded|bounded (?:from )?below) by §"))):
            is_function = identity(self.node) in self.domains or self.node.stem in "fF"
            template = r"@(u) \ge <b>" if is_function else r"@ \ge <b>"
            yield from (own.for_all("u") for own in filled(template, subject=self.subject, b=bound))
        if self.node and (
            least := self.take(r"(?:global |optimal )?(?:minimum|minimal|optimal) values?(?: of (?:\w+ ){0,3}§)?")
        ):
            function = self.value(least)[:1] or self.domains.get(OBJECTIVE, ())
            if function and head_of(function):
                domain = self.domains.get(identity(function[0]), ())
                members = (
                    [] if not domain or _WHOLE_SPACE.fullmatch(latex(domain)) else filled(r"u \in @", subject=domain)
                )
                yield from (
                    own.for_all("u", members) for own in filled(r"<f>(u) \ge @", subject=self.subject, f=function)
                )
        for word, pattern in _CONSTANTS.items():
            if match := self.take(rf"{pattern} (?:constant|parameter|modulus)(?: (?:of|for) (?:\w+ ){{0,3}}§)?"):
                function = self.value(match) if "§" in match[0] else self.domains.get(OBJECTIVE, ())
                is_gradient = len(function) > 1 and function[0].is_sign("\\nabla")
                head = head_of(function[1:] if is_gradient else function)
                if head and len(head.arguments) < 2 and not re.search("norm|gradient|hessian", self.words + match[0]):
                    yield sort("function", head.node)
                    name = "smooth" if is_gradient and word == "lipschitz" else word
                    yield described(name, (head.node,), self.subject, spelt=function_name(head.node))
        is_sequence = self.node and latex(self.node.sub) in COUNTERS and "function" not in self.words
        for (_, pattern), sign in zip(_MONOTONE, (r"\ge", r"\le"), strict=True) if is_sequence and self.node else ():
            if self.node and self.node.stem not in "fgFh" and self.take(pattern):
                following = (replace(self.node, sub=self.node.sub + row_of("+1")),)
                yield from filled(f"<n> {sign} @", subject=self.subject, n=following)
