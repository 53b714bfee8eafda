"""Stock phrases of optimisation and probability, as declarations and properties of the claim language."""

import re
from collections.abc import Iterator, Mapping

from ...errors import InputError
from ..reading.names import family, identity
from ..syntax.nodes import Node, Row, latex
from .assertions import Assertion, gap, relation, sort
from .descriptions import Description
from .function_phrases import FunctionPhrase
from .memberships import described, distribution, membership
from .notation import COUNTERS, index_rows, row_of, symbol, written
from .phrases import PREPOSITION, filled

_SUBGAUSSIAN = "sub-?gaussian"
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
    r"an?|the|and|all|respectively|taking|any|some|two|both|also|has|have|that|which|is|are|arbitrary|fixed|given"
    r"|general"
    r"|generic|real|valued"
    r"|(continuous|different|measur|twice|close|proper|lower|semi|non|empty|compact|finite|variable|parameter|point"
    r"|initial|sequence|iterate|loss|clear|obvious|evident|strict|mutual|joint|square|sample|draw|dimension|indeed|thus"
    r"|scalar|number|constant|index|round|time|step|iteration|horizon|sub|gaussian|bounded)\w*|[^a-z]*"
)

_NARROWS = re.compile(r"\b(or|given|near|except|wise|almost(?! surely)|lipschitz(.continuous)? hessian)\b")
_APART = re.compile(r"\b(?:and|with(?! (?:high|prob|resp))|from|drawn|sampled)\b")  # What follows says something more.


def _is_harmless(words: str) -> bool:
    return all(map(_HARMLESS.fullmatch, re.findall(r"[a-z]+", words)))


def stock_assertions(subject: Row, description: Description, domains: Mapping[str, Row]) -> list[Assertion]:
    """`domains` has those of the functions so far, the latest last."""
    try:
        return list(_StockPhrase(subject, description, domains).assertions()) if subject else []
    except InputError:
        return [gap(f"{written(subject)}: {description.sentence.quoted(description.start, description.end)}", subject)]


class _StockPhrase(FunctionPhrase):
    def assertions(self) -> Iterator[Assertion]:
        is_a_class = self.node and self.node.marks == ("\\mathcal",) and not self.node.sub
        if self.node and is_a_class and re.search(r"functions ?$|(class|family|set) of .*functions", self.words):
            yield sort("set function", self.node)
            yield from (
                [gap(f"{written(self.subject)}: {self.words}", self.subject)] if self.description.is_predicate else []
            )
            return
        self.take(r"(?:sequence|collection|pair|family) of")
        if self.take(r"(?:with respect to|w\.r\.t\.?(?: to)?|in) (?:the )?(?:euclidean|§-?) ?norm", is_anywhere=True):
            is_euclidean = (
                "euclidean" in self.description.words.lower() or "ell _2" in self.description.sentence.quoted()
            )
            self.words = self.words if is_euclidean else self.description.words.lower()
        found = [*self.optimum(), *self._moments(), *self.constructions()]
        nouns = [noun for noun, pattern in _NOUNS.items() if self._is_called(pattern)]
        if self.head and not re.search(r"respect to|w\.r\.t|norm|relative", self.words.replace("respect to §", "")):
            found += self._convex_set() if "set" in nouns or self._is_a_set() else self.properties()
        found += self._chance()
        for pattern, template in _RELATIONS.items():
            found += filled(template, subject=self.subject) if self.take(pattern) else []
        if self.take("symmetric") and self.node and self.node.stem[0].isupper():
            found += [sort("matrix", self.node), described("symmetric", self.subject)]
        found += self._signs(nouns)
        for pattern in _NOUNS.values():
            self.take(pattern)
        if nouns and self.head and nouns[0] != "set" and (self.node or nouns[0] == "function"):
            is_term = bool(index_rows(self.head.node) or self.head.node.sub)
            found += [] if nouns[0] == "real" and is_term else [sort(nouns[0], self.head.node)]
        if (place := re.search(r"\bon §", self.words)) and latex(self.value(place)).startswith("\\mathbb{R}"):
            self.take("on §", is_anywhere=True)
        is_narrowed, is_strange = self._is_narrowed(), not _is_harmless(_APART.split(self.words)[0])
        yield from (
            own.hedged(is_narrowed or (is_strange and (not own.is_range or "succ" in own.body))) for own in found
        )
        is_unread = not _is_harmless(self.words) or "§" in self.words
        if is_unread and (self.description.is_predicate or (found and "§" in self.words)):
            words = self.description.sentence.quoted(self.description.start, self.description.end)
            yield gap(f"{written(self.subject)}: {words}", self.subject)

    def _is_narrowed(self) -> bool:
        """As by "convex or concave", "independent given Y" and "increasing if x > 1"."""
        following = self.description.sentence.text[self.description.end :]
        is_conditional = self.description.is_predicate and re.match(r"(if|when)\b", following)
        return bool(is_conditional or _NARROWS.search(self.description.words.lower()))

    def _is_called(self, pattern: str) -> bool:
        match = re.search(rf"(?<![\w-])(?:{pattern})(?![\w-])", self.words)
        if not match or PREPOSITION.search(self.words, 0, match.start()):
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
        if self.node and not self.node.sub and self.take("convex"):
            yield sort("set vector", self.node)
            yield described("convex", self.subject, spelt=identity(self.node))
        if (diameter := self.value(self.take(r"(?:with |of |has )?diameter (?:at most )?§", True))) and self.node:
            yield from _diameter(self.subject, diameter)

    def _signs(self, nouns: list[str]) -> Iterator[Assertion]:
        for pattern, sign in _SIGNS.items():
            is_number = not {"matrix", "vector", "set"} & {*nouns} or sign == "\\ne"
            if is_number and self.take(pattern):
                if self.node and ("function" in nouns or identity(self.node) in self.domains):
                    yield from (own.for_all("u") for own in filled(f"@(u) {sign} 0", subject=self.subject))
                else:
                    yield from filled(f"@ {sign} 0", subject=self.subject)
        if (bound := self.value(self.take(r"(?:upper[- ])?bounded (?:above )?by §|at most §"))) and self.node:
            yield from filled(r"@ \le <b>", subject=self.subject, b=bound) if not nouns else ()
        if (bound := self.value(self.take("at least §"))) and self.node and not nouns:
            yield from filled(r"@ \ge <b>", subject=self.subject, b=bound)
        if self.node and (
            inside := re.search(r"(?:^ *|sequence |numbers? |values |lies? )in §|belongs? to §", self.words)
        ):
            space, self.words = self.value(inside), self.words.replace(inside[0], " " * len(inside[0]))
            yield from membership(self.subject, space) if space else ()
        if bound := self.value(self.take(r"upper bound (?:on|for|of) (?:\w+ ){0,3}§")):
            yield from filled(r"<b> \le @", subject=self.subject, b=bound) if bound[0].kind == "bracket" else ()
        if members := self.value(self.take(r"diameter of (?:\w+ ){0,3}§")):
            yield from _diameter(members, self.subject)
        if self.node and self.take(r"probability (?:vector|distribution)s?|distributions?(?= +(?:on|over) §)"):
            if "vector" in self.description.words:
                yield from distribution(self.node)
            else:
                yield gap(f"{written(self.subject)} is a probability distribution", self.subject)

    def _moments(self) -> Iterator[Assertion]:
        moments = {"(?:mean|expectation|expected value)s?": r"\mathbb{E}[@]", "variances?": r"\operatorname{Var}(@)"}
        is_random = re.search("random|gaussian|independent|i\\.?i\\.?d|^ ?(has|have|with) ", self.words)
        if is_random and (proxy := self.value(self.take(r"with variance (?:proxy|parameter|factor) §", True))):
            root = (Node("command", "\\sqrt", (proxy,)),)
            yield from [described("subgaussian", self.subject, root)] if self.take(_SUBGAUSSIAN) else []
        for pattern, moment in moments.items() if is_random else ():
            match = self.take(rf"(?:with )?(?:finite |common )?{pattern} (?P<most>at most |bounded by )?§", True)
            if (value := self.value(match)) and match and "mathbb" not in latex(value) and "Var" not in latex(value):
                yield from filled(moment + (r" \le <v>" if match["most"] else " = <v>"), subject=self.subject, v=value)
        if is_random and self.take("with (?:mean zero|zero mean)", is_anywhere=True):
            yield from filled(r"\mathbb{E}[@] = 0", subject=self.subject)

    def _chance(self) -> Iterator[Assertion]:
        if self.node and symbol(self.node) in COUNTERS and "time" not in self.words:
            return  # As in "X_i, for i in S, that are independent".
        if scale := self.scale(_SUBGAUSSIAN):
            is_a_variance = len(scale) == 1 and latex(scale[0].sup) == "2"
            scale = (Node("command", "\\sqrt", (scale,)),) if is_a_variance else scale
            yield from [sort("random", self.node)] if self.node else []
            yield described("subgaussian", self.subject, scale)
        if not self.node or "linearly" in self.words:
            return
        whole, is_sequence = family(self.node), bool(index_rows(self.node))
        found: list[Assertion] = []
        if other := self.value(self.take(r"independent of §")):
            found += [described("independent", self.subject, other)] if len(other) == 1 and self._is_random() else []
        if self.take(r"i\.?i\.?d\.?|independent(?:ly)?,? (?:and )?identically distributed") and is_sequence:
            found.append(described("iid", (Node("letter", self.node.text),), spelt=whole))
        elif is_sequence and self.take(r"independent(?! of)"):
            found.append(described("independent", (Node("letter", self.node.text),), spelt=whole))
        if self.take("rademacher(?! complexit)"):
            found.append(described("rademacher", self.subject))
        if "vector" not in self.words and self.take("standard (?:normal|gaussian)s?"):
            found.append(described("normal", self.subject, row_of("0"), row_of("1")))
        if self.take("random(?= +(?:variable|vector|matri|sign|index|time|integer))|stopping times?") or found:
            yield from (sort("random", self.node), *found)

    def _is_random(self) -> bool:
        """A constant too is said to be independent of a letter."""
        return bool(self.node and ("random" in self.description.sentence.text or self.node.stem in "XYZ"))


_SETS = ("C", "K", "S", "X", "Omega", "Theta")


def _diameter(members: Row, diameter: Row) -> Iterator[Assertion]:
    if len(members) == 1 and members[0].is_name and symbol(members[0]) not in "uv":
        ranges = [relation(row_of(rf"{name} \in {latex(members)}")) for name in "uv"]
        yield from (own.for_all("uv", ranges) for own in filled(r"\|u - v\| \le @", subject=diameter))
