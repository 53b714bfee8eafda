"""Stock phrases of optimisation and probability, as declarations and properties of the claim language."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...errors import InputError
from ..reading.names import family, identity
from ..syntax.nodes import Node, Row, latex, letters
from .assertions import Assertion, gap, relation, sort
from .descriptions import Description
from .notation import COUNTERS, head_of, index_rows, is_plain, symbol, written
from .plain_formulas import content, described, distribution, function_name, row_of, subgradient

OBJECTIVE = "the objective"  # Among the domains: the function of the last problem that was posed.
CALLED = "()"  # After a name among the domains: the function as it was last written with its arguments.
_VALUE = r"(?:§(?=[- ])|\d+(?=-))[- ]+"  # Before an adjective, as in "$L$-smooth" and "1-Lipschitz".
_WITH = r"(?: \w+){0,2}? with (?:an? |the )?(?:\w+ )?(?:constant|parameter|modulus|coefficient) §"
_SCALED = {
    "smooth": r"(?:strongly[- ])?smooth|lipschitz[- ]smooth|gradient[- ]lipschitz"
    r"|lipschitz(?:[- ]continuous)? gradients?",
    "lipschitz": r"lipschitz(?:[- ]continuous)?",
    "strongly_convex": r"strongly[- ]convex",
    "subgaussian": r"sub-?gaussian",
}
_RELATIONS = {
    r"positive[- ]semi-? ?definite|psd|non-?negative[- ]definite": r"@ \succeq 0",
    r"positive[- ]definite": r"@ \succ 0",
    r"negative[- ]semi-? ?definite": r"@ \preceq 0",
    r"negative[- ]definite": r"@ \prec 0",
    r"invertible|non-?singular": r"\det(@) \ne 0",
    r"(?:orthogonal|orthonormal|rotation)(?= matri)": r"@^\top @ = \mathbf{I}",
    r"unit(?:[- ](?:norm|length))?(?= (?:eigen)?vectors?)|unit[- ](?:norm|length)": r"\|@\| = 1",
    r"mean[- ]zero|zero[- ]mean|cent(?:e?red)": r"\mathbb{E}[@] = 0",
    r"unit variance": r"\operatorname{Var}(@) = 1",
    r"probability$|failure probability": r"0 \le @ \le 1",
}
_SIGNS = {
    r"non-?negative": r"\ge",
    r"non-?positive": r"\le",
    r"non-?zero": r"\ne",
    r"(?:strictly )?positive": ">",
    r"(?:strictly )?negative": "<",
    r"step[- ]?sizes?|learning rates?": ">",
}
_NOUNS = {
    "set": r"(?:sub)?sets?|domain|body|region",
    "function": r"functions?|objective|regulari[sz]er",
    "matrix": r"matri(?:x|ces)|hessian|(?:semi-? ?)?definite|psd",
    "vector": r"(?:eigen)?vectors?|subgradients?",
    "integer": r"integers?|natural numbers?|number(?= of)",
    "real": r"reals?(?![- ](?:valued|vector|matri|symm))|scalars?|numbers?|constants?|step[- ]?sizes?|learning rates?",
    "event": r"events?",
}
_HARMLESS = re.compile(
    r"an?|the|and|any|some|two|both|also|has|have|that|which|is|are|arbitrary|fixed|given|general|generic|real|valued"
    r"|(continuous|different|measur|twice|close|proper|lower|semi|non|empty|compact|finite|variable|parameter|point"
    r"|initial|sequence|iterate|loss|clear|obvious|evident|strict|mutual|joint|square|sample|draw|dimension|indeed|thus"
    r"|scalar|number|constant|index|round|time|step|iteration|horizon)\w*|[^a-z]*"
)
_PREPOSITION = re.compile(
    r"\b(of|on|in|over|with|for|to|between|from|at|by|under|than|not|as|except|w\.r\.t|m..imi[sz]es|attains"
    r"|containing)\b"
)
_BEFORE = r"(?<![\w-])(?<!non )(?<!quasi )(?<!(?<!strict)(?<!clear)(?<!obvious)(?<!evident)(?<!mutual)(?<!joint)ly )"
_OPTIMUM = (
    r"(?:unique |global |optimal )*(?P<side>min|max)imi[sz]ers?|(?:unique |global )+(?P<other>min|max)imum"
    r"|optim(?:al (?:solution|point)|um)"
)
_WHOLE_SPACE = re.compile(r"\\mathbb\{R\}(\^.*)?")


def stock_assertions(subject: Row, description: Description, domains: Mapping[str, Row]) -> list[Assertion]:
    """`domains` has those of the functions so far, the latest last."""
    try:
        return list(_Phrase(subject, description, domains).assertions()) if subject else []
    except InputError:
        return [gap(f"{written(subject)}: {description.sentence.quoted(description.start, description.end)}", subject)]


def _filled(template: str, **rows: Row) -> list[Assertion]:
    for name, row in rows.items():
        template = template.replace("@" if name == "subject" else f"<{name}>", f"{{{written(row)[1:-1]}}}")
    return list(content(row_of(template)).assertions)


class _Phrase:
    def __init__(self, subject: Row, description: Description, domains: Mapping[str, Row]) -> None:
        self.is_gradient = len(subject) > 1 and subject[0].is_sign("\\nabla") and not subject[0].sup
        self.subject, self.description, self.domains = subject, description, domains
        self.head = head_of(subject[1:] if self.is_gradient else subject)
        self.words = description.words.lower()
        self.call = subject[self.is_gradient :]
        if self.head and not self.head.arguments and (call := domains.get(identity(self.head.node) + CALLED)):
            self.call = call
        self.node = subject[0] if len(subject) == 1 and subject[0].is_name else None

    def _take(self, pattern: str, is_anywhere: bool = False) -> re.Match[str] | None:
        """An adjective after a preposition describes something else. What is taken is blanked out."""
        match = re.search(rf"{_BEFORE}(?:{pattern})(?![\w-])", self.words.rstrip())
        if not match or (not is_anywhere and _PREPOSITION.search(self.words, 0, match.start())):
            return None
        self.words = self.words[: match.start()] + " " * len(match[0]) + self.words[match.end() :]
        return match

    def _value(self, match: re.Match[str] | None) -> Row:
        if match and (digits := re.match(r"\d+", match[0])):
            return row_of(digits[0])
        return self.description.row(match.start() + match[0].rindex("§")) if match and "§" in match[0] else ()

    def assertions(self) -> Iterator[Assertion]:
        self._take(r"(?:sequence|collection|pair|family) of")
        if self._take(r"(?:with respect to|w\.r\.t\.?(?: to)?|in) (?:the )?(?:euclidean|§-?) ?norm", is_anywhere=True):
            is_euclidean = (
                "euclidean" in self.description.words.lower() or "ell _2" in self.description.sentence.quoted()
            )
            self.words = self.words if is_euclidean else self.description.words.lower()
        found = [*self._optimum(), *self._moments(), *self._constructions()]
        nouns = [noun for noun, pattern in _NOUNS.items() if self._is_called(pattern)]
        if self.head and not re.search(r"respect to|w\.r\.t|norm|relative", self.words.replace("respect to §", "")):
            found += self._convex_set() if "set" in nouns or self._is_a_set() else self._properties()
        found += self._chance()
        for pattern, template in _RELATIONS.items():
            found += _filled(template, subject=self.subject) if self._take(pattern) else []
        if self._take("symmetric") and self.node and self.node.stem[0].isupper():
            found += [sort("matrix", self.node), described("symmetric", self.subject)]
        found += self._signs(nouns)
        for pattern in _NOUNS.values():
            self._take(pattern)
        if nouns and self.head and nouns[0] != "set" and (self.node or nouns[0] == "function"):
            is_term = bool(index_rows(self.head.node) or self.head.node.sub)
            found += [] if nouns[0] == "real" and is_term else [sort(nouns[0], self.head.node)]
        yield from found
        is_unread = not all(map(_HARMLESS.fullmatch, re.findall(r"§|[a-z]+", self.words))) or "§" in self.words
        if is_unread and (self.description.is_predicate or (found and "§" in self.words)):
            words = self.description.sentence.quoted(self.description.start, self.description.end)
            yield gap(f"{written(self.subject)}: {words}", self.subject)

    def _is_called(self, pattern: str) -> bool:
        match = re.search(rf"(?<![\w-])(?:{pattern})(?![\w-])", self.words)
        if not match or _PREPOSITION.search(self.words, 0, match.start()):
            return False
        rest = self.words[match.end() :].split()
        # Before a formula only the last word is its noun, and "the number of" names a whole number.
        return not rest or (self.description.is_predicate and not re.match("value|class|space|norm", rest[0]))

    def _is_a_set(self) -> bool:
        node = self.node
        return bool(
            node and identity(node) not in self.domains and (node.marks == ("\\mathcal",) or node.stem in _SETS)
        )

    def _convex_set(self) -> Iterator[Assertion]:
        if self.node and not self.node.sub and self._take("convex"):
            yield sort("set vector", self.node)
            yield described("convex", self.subject, spelt=identity(self.node))
        if (diameter := self._value(self._take(r"(?:with |of |has )?diameter (?:at most )?§", True))) and self.node:
            yield from _diameter(self.subject, diameter)

    def _signs(self, nouns: list[str]) -> Iterator[Assertion]:
        for pattern, sign in _SIGNS.items():
            is_number = not {"matrix", "vector", "set"} & {*nouns} or sign == "\\ne"
            if is_number and self._take(pattern):
                if self.node and ("function" in nouns or identity(self.node) in self.domains):
                    yield from (own.for_all("u") for own in _filled(f"@(u) {sign} 0", subject=self.subject))
                else:
                    yield from _filled(f"@ {sign} 0", subject=self.subject)
        if (bound := self._value(self._take(r"(?:upper[- ])?bounded (?:above )?by §|at most §"))) and self.node:
            yield from _filled(r"@ \le <b>", subject=self.subject, b=bound) if not nouns else ()
        if bound := self._value(self._take(r"upper bound (?:on|for|of) (?:\w+ ){0,3}§")):
            yield from _filled(r"<b> \le @", subject=self.subject, b=bound) if bound[0].kind == "bracket" else ()
        if members := self._value(self._take(r"diameter of (?:\w+ ){0,3}§")):
            yield from _diameter(members, self.subject)
        if self.node and self._take(r"probability (?:vector|distribution)s?|distributions?(?= +(?:on|over) §)"):
            if "vector" in self.description.words:
                yield from distribution(self.node)
            else:
                yield gap(f"{written(self.subject)} is a probability distribution", self.subject)

    def _function(self) -> tuple[str, Row]:
        """As a property names it, and the row with its letters."""
        assert self.head
        node, arguments = self.head.node, (head_of(self.call) or self.head).arguments
        if len(arguments) < 2:
            return function_name(node), (node,)
        named = self._value(self._take(r"(?:in|with respect to|w\.r\.t\.?|as a function of) §", is_anywhere=True))
        whole, named = self.call, named or arguments[0]
        if (Node("sign", "\\cdot"),) in arguments:
            named, whole = row_of("u"), row_of(re.sub(r"\\cdot", " u", latex(whole), count=1))
        is_named = len(named) == 1 and is_plain(named[0])
        return (f"{identity(named[0])} -> {written(whole)}" if is_named else ""), (node,)

    def _properties(self) -> Iterator[Assertion]:
        assert self.head
        before, (name, row) = self.words, self._function()
        arguments = (head_of(self.call) or self.head).arguments
        if len(arguments) == 1:
            self._take("in §", is_anywhere=True)
        name = "" if re.search(r"\bin (§|its|the \w+ (arg|var))", self.words) and "first" not in self.words else name
        place = self._take(r"(?:on|over) (?:\w+ ){0,4}?§", is_anywhere=True)
        domain, own = self._value(place), self.domains.get(identity(self.head.node))
        is_whole = not place or domain == own or _WHOLE_SPACE.fullmatch(latex(domain)) or "domain" in place[0]
        found: list[tuple[str, tuple[Row, ...]]] = []
        for word, pattern in _SCALED.items():
            match = self._take(rf"{_VALUE}(?:{pattern})") or self._take(rf"(?:{pattern}){_WITH}")
            if value := self._value(match):
                found.append(("smooth" if word == "lipschitz" and self.is_gradient else word, (value,)))
        if re.search("strongly[- ]convex", self.words):
            found.append(("convex", ()))
        for word, pattern in (("convex",) * 2, ("concave",) * 2, *_MONOTONE):
            found += [(word, ())] if not self.is_gradient and self._take(f"(?:strictly )?{pattern}") else []
        if found and found[0][0] == "subgaussian":
            yield from (sort("random", self.head.node), described("subgaussian", self.subject, *found[0][1]))
            return
        is_set = len(domain) == 1 and domain[0].is_name and not domain[0].has_scripts
        is_sequence = bool(index_rows(self.head.node)) and not self.head.arguments and "function" not in before
        found = [(word, values) for word, values in found if not (is_sequence and word.endswith("creasing"))]
        if not found or not name or not (is_whole or (is_set and all("con" in word for word, _ in found))):
            self.words = before
            return
        yield sort("function", self.head.node)
        points = [row[0] for row in arguments if len(row) == 1 and is_plain(row[0])]
        others = [own for own in points if not name.startswith(f"{identity(own)} ")]
        for word, values in found:
            said = described(word, row, *values, *(() if is_whole else (domain,)), spelt=name)
            names = {identity(own) for own in others} if "->" in name else set[str]()
            said = replace(said, symbols=said.symbols | names, letters=said.letters | names)
            yield said.for_all(names)

    def _optimum(self) -> Iterator[Assertion]:
        reached = self._take(
            r"(?:attain|achieve|admit|ha)\w+ (?:its|an?) (?:unique |global )*(?P<side>min|max)im\w+ (?:\w+ ){0,4}§",
            True,
        )
        if reached and self.head:
            point, function, side = self._value(reached), (self.head.node,), reached["side"]
        elif best := self._take(
            rf"(?:(?:{_OPTIMUM})|(?P<verb>min|max)imi[sz]es?)(?:(?:(?<=[sz]e)|(?<=[sz]es)| of)(?: \w+){{0,3}} §)?"
        ):
            side, point = best["side"] or best["other"] or best["verb"], self.subject
            function = self._value(best)[:1] if side else ()
            if (
                not function
                and "§" not in best[0]
                and side != "max"
                and not _PREPOSITION.search(self.words.replace("of the problem", ""))
            ):
                only = [name for name in self.domains if side and len(name) == 1]
                only = only if len(only) == 1 else []
                function, side = self.domains.get(OBJECTIVE) or tuple(Node("letter", name) for name in only), "min"
            if not function or not head_of(function) or len(self._value(best)) > 2 or len(latex(function)) > 40:
                self.words = self.description.words.lower()
                return
        else:
            return
        domain = self._value(self._take(r"(?:on|over|in) (?:\w+ ){0,3}§", True)) or self.domains.get(
            identity(function[0])
        )
        name = next(letter for letter in "uvz" if letter not in letters(point + function) or letter == "z")
        members = rf"\in {latex(domain)}" if domain and not _WHOLE_SPACE.fullmatch(latex(domain)) else ""
        if len(point) == 1:
            yield from _filled(rf"@ \in \arg\{side}_{{{name} {members}}} <f>({name})", subject=point, f=function)

    def _constructions(self) -> Iterator[Assertion]:
        for name, joint in (("subgradient", "at"), ("projection", "(?:on|onto|on to)")):
            if match := self._take(rf"(?:euclidean |orthogonal )?{name} of § {joint} (?:\w+ ){{0,3}}§"):
                first, second = self.description.row(match.start() + match[0].index("§")), self._value(match)
                if name == "subgradient" and len(first) == 1 and second:
                    yield from (sort("function", first[0]), subgradient(self.subject, first[0], second))
                elif first and second:
                    yield from _filled(r"@ = \Pi_<c>(<y>)", subject=self.subject, c=second, y=first)
        if self.node and (bound := self._value(self._take("(?:lower[- ]bounded|bounded (?:from )?below) by §"))):
            is_function = identity(self.node) in self.domains or self.node.stem in "fF"
            template = r"@(u) \ge <b>" if is_function else r"@ \ge <b>"
            yield from (own.for_all("u") for own in _filled(template, subject=self.subject, b=bound))
        is_sequence = self.node and latex(self.node.sub) in COUNTERS and "function" not in self.words
        for (_, pattern), sign in zip(_MONOTONE, (r"\ge", r"\le"), strict=True) if is_sequence and self.node else ():
            if self.node and self.node.stem not in "fgFh" and self._take(pattern):
                following = (replace(self.node, sub=self.node.sub + row_of("+1")),)
                yield from _filled(f"<n> {sign} @", subject=self.subject, n=following)

    def _moments(self) -> Iterator[Assertion]:
        moments = {"(?:mean|expectation|expected value)s?": r"\mathbb{E}[@]", "variances?": r"\operatorname{Var}(@)"}
        is_random = re.search("random|gaussian|independent|i\\.?i\\.?d|^ ?(has|have|with) ", self.words)
        if is_random and (proxy := self._value(self._take(r"with variance (?:proxy|parameter|factor) §", True))):
            root = (Node("command", "\\sqrt", (proxy,)),)
            yield from [described("subgaussian", self.subject, root)] if self._take(_SCALED["subgaussian"]) else []
        for pattern, moment in moments.items() if is_random else ():
            match = self._take(rf"(?:with )?(?:finite |common )?{pattern} (?P<most>at most |bounded by )?§", True)
            if (value := self._value(match)) and match and "mathbb" not in latex(value) and "Var" not in latex(value):
                yield from _filled(moment + (r" \le <v>" if match["most"] else " = <v>"), subject=self.subject, v=value)
        if is_random and self._take("with (?:mean zero|zero mean)", is_anywhere=True):
            yield from _filled(r"\mathbb{E}[@] = 0", subject=self.subject)

    def _chance(self) -> Iterator[Assertion]:
        if not self.node or "linearly" in self.words:
            return
        whole, is_sequence = family(self.node), bool(index_rows(self.node))
        found: list[Assertion] = []
        if other := self._value(self._take(r"independent of §")):
            found += [described("independent", self.subject, other)] if len(other) == 1 and self._is_random() else []
        if self._take(r"i\.?i\.?d\.?|independent(?:ly)?,? (?:and )?identically distributed") and is_sequence:
            found.append(described("iid", (Node("letter", self.node.text),), spelt=whole))
        elif is_sequence and self._take(r"independent(?! of)"):
            found.append(described("independent", (Node("letter", self.node.text),), spelt=whole))
        if self._take("rademacher(?! complexit)"):
            found.append(described("rademacher", self.subject))
        if "vector" not in self.words and self._take("standard (?:normal|gaussian)s?"):
            found.append(described("normal", self.subject, row_of("0"), row_of("1")))
        if self._take("random(?= +(?:variable|vector|matri|sign))") or found:
            yield from (sort("random", self.node), *found)

    def _is_random(self) -> bool:
        """A constant too is said to be independent of a letter."""
        return bool(self.node and ("random" in self.description.sentence.text or self.node.stem in "XYZ"))


_MONOTONE = (("increasing", "(?:increasing|non-?decreasing)"), ("decreasing", "(?:decreasing|non-?increasing)"))
_SETS = ("C", "K", "S", "X", "Omega", "Theta")


def _diameter(members: Row, diameter: Row) -> Iterator[Assertion]:
    if len(members) == 1 and members[0].is_name and symbol(members[0]) not in "uv":
        ranges = [relation(row_of(rf"{name} \in {latex(members)}")) for name in "uv"]
        yield from (own.for_all("uv", ranges) for own in _filled(r"\|u - v\| \le @", subject=diameter))
