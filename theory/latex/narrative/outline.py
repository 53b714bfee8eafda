"""The nesting of a manuscript's headings, theorems and proofs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..syntax.command_names import SECTIONS
from ..syntax.displays import Display
from ..syntax.preprocessor import ENTER, LEAVE
from ..syntax.tokens import Token, spelling
from .scenes import Block, BlockKind, Inline
from .text_parts import PARAGRAPH, Part, parts_of, place_of, plain

_KINDS: list[tuple[BlockKind, str, str]] = [
    ("proof", "Proof", r".*proof.*|pf.?|prf|solution"),
    ("assumption", "Assumption", r"assum.*|ass[mnpu]*t?|asm.{0,3}|asp|hyp(o|othesis)?|cond(ition)?|setting|model"),
    ("definition", "Definition", r"def(i|n|in|inition)?|dfn|de?f|notation|problem"),
    ("theorem", "Theorem", r".*theorem|thm.?|theo?|result"),
    ("theorem", "Lemma", r".*lemma|lem[am]?|lmm?a?"),
    ("theorem", "Proposition", r"prop(o|n|os|osition|erty)?"),
    ("theorem", "Corollary", r"cor(o|ol|oll|ollary|r)?"),
    ("theorem", "Claim", r"claim|clm"),
    ("theorem", "Fact", r"fact|obs(ervation)?"),
    ("remark", "Remark", r"rem(ark)?|rmk|note|conj(ecture)?|question|abstract"),
    ("remark", "Example", r"exa?(m|mp|mple)?|eg|exer(cise)?|xca"),
    ("algorithm", "Algorithm", r"alg(o|orithm|orithmic|orithm2e)?|procedure|protocol"),
]
_DECLARES = re.compile(r"\\(sp)?newtheorem|\\newmdtheoremenv|\\newtcbtheorem|\\declaretheorem")
_STYLE = re.compile(r"\\((sub)?paragraph|text(bf|it|sc|sl)|emph|underline|bf|it|em|sc|bfseries|itshape|scshape)")
_END_OF_PROOF = re.compile(
    r"(\\(hfill|q?quad) *)*\\(qed(symbol)?|QED[a-z]*|(black)?square|Box|BlackBox|Halmos|endproof)"
)
_STYLED = re.compile(
    r"Proof(?=$|[.: ]*(of|for|\(|[Ss]ketch))"
    r"|(Theorem|Lemma|Proposition|Corollary|Claim|Assumption|Definition)(?=( [A-Z]?[\d.]+)? ?(\(.*\))?$)"
)
_LONGEST_STYLE = 5  # Tokens, as in `{\bf Proof`.
_CAPITALS = frozenset("PTLCAD")
_LONGEST_ARGUMENT = 600  # Tokens of a title.


@dataclass(eq=False)
class Passage:
    kind: BlockKind
    name: str
    location: str
    title: list[Part] = field(default_factory=list)
    parts: "list[Part | Passage]" = field(default_factory=list)
    level: int = 0  # Of a heading.
    original: "Passage | None" = None  # That it restates.

    @property
    def has_words(self) -> bool:
        return any(not isinstance(part, Token) or part.text.isalnum() for part in self.parts)


def outline(tokens: list[Token], displays: list[Display]) -> Passage:
    """The whole text, without its preamble."""
    return _Outliner(parts_of(tokens, displays)).document()


def blocks(passage: Passage) -> Iterator[Block]:
    """A passage that another interrupts goes on in a block with no title."""
    title, note = passage.name, plain(passage.title)
    if note:
        stands_alone = passage.kind == "heading" or (passage.kind == "proof" and "proof" in note.lower())
        title = note if stands_alone else f"{title} {note}" if note.startswith("of ") else f"{title} ({note})"
    block = Block(passage.kind, title, passage.location)
    for part in (*passage.parts, None):
        if part is not None and not isinstance(part, Passage):
            block = block if block.location else Block(passage.kind, "", place_of(part))
            block.parts.append(part)
            continue
        if block.title or any(not isinstance(own, Token) or own.text.isalnum() for own in block.parts):
            yield block
        if part:
            yield from blocks(part)
        block = Block(passage.kind, "", "")


def _kind_of(name: str) -> tuple[BlockKind, str] | None:
    word = re.sub(r"^(my|rep|restate|inner|custom|named|manual|main|informal|sub|num)+|[^a-z2]", "", name.lower())
    return next(((kind, title) for kind, title, pattern in _KINDS if re.fullmatch(pattern, word)), None)


class _Outliner:
    def __init__(self, parts: list[Part]) -> None:
        self.parts, self.at = parts, 0
        self.texts = [part.text if isinstance(part, Token) else "" for part in parts]
        self.titles: dict[str, str] = {}  # Of the environments that the author declared.
        self.restated: dict[str, Passage] = {}  # By the command that states each again.
        self.open = [Passage("text", "", "")]
        self.environments: list[tuple[str, Passage | None]] = []

    def document(self) -> Passage:
        root = self.open[0]
        while self.at < len(self.parts):
            part, text = self.parts[self.at], self.texts[self.at]
            self.at += 1
            if text == "\\begin{document}":
                root.parts.clear()
                self.open, self.environments = [root], []
            elif isinstance(part, Token) and (part.is_command or text in _CAPITALS) and self._is_structure(part):
                continue
            elif _END_OF_PROOF.fullmatch(spelling(part.tokens) if isinstance(part, Inline) else text):
                self.open[-1].parts.append(part)
                self._close_bare()
            else:
                self.open[-1].parts.append(part)
                if (
                    text == PARAGRAPH
                    and self.open[-1].kind != "proof"
                    and self.open[-1].has_words
                    and self._is_at_a_stop()
                ):
                    self._close_bare()
        return root

    def _is_at_a_stop(self) -> bool:
        return self.texts[self.at - 3] in (".", "}", "") and self.texts[self.at : self.at + 1] != [""]

    def _is_structure(self, token: Token) -> bool:
        text = token.text
        if _DECLARES.fullmatch(text):
            self._declare()
        elif text in SECTIONS:
            self._close_bare()
            self._argument("[", "]")
            heading = Passage("heading", "", token.place, self._argument("{", "}"), level=SECTIONS.index(text))
            self.open[-1].parts.append(heading)
        elif text == ENTER or text.startswith("\\begin{"):
            return self._begin(token, token.environment or text[len("\\begin{") : -1])
        elif text == LEAVE or text.startswith("\\end{"):
            return self._end(text[len("\\end{") : -1])
        elif original := self.restated.get(text):
            self.open[-1].parts.append(Passage(original.kind, original.name, token.place, original=original))
        elif text == "\\proof":
            self._bare_proof(token, self._argument("{", "}"))
        elif text in _CAPITALS:
            return self._styled(token)
        else:
            return False
        return True

    def _argument(self, opening: str, closing: str) -> list[Part]:
        start = self.at
        while start < len(self.texts) and self.texts[start] in (" ", "*"):
            start += 1
        end = self._closing(start + 1, closing) if self.texts[start : start + 1] == [opening] else 0
        self.at = end + 1 if end else self.at
        return self.parts[start + 1 : end]

    def _closing(self, start: int, closing: str) -> int:
        braces = brackets = 0
        for i, text in enumerate(self.texts[start : start + _LONGEST_ARGUMENT], start):
            if text == closing and not braces and (closing == "}" or not brackets):
                return i
            braces += (text == "{") - (text == "}")
            brackets += (text == "[") - (text == "]") if not braces else 0
        return 0

    def _declare(self) -> None:
        options = plain(self._argument("[", "]"))
        name = plain(self._argument("{", "}"))
        options += plain(self._argument("[", "]"))
        named = re.search(r"(?:name|title) *= *(\w+)", options)
        self.titles[name] = plain(self._argument("{", "}")) or (named[1] if named else name)

    def _begin(self, token: Token, name: str) -> bool:
        title, command, written = list[Part](), "", name
        if name.startswith("restatable") and token.text != ENTER:
            title, written = self._argument("[", "]"), plain(self._argument("{", "}"))
            command = "\\" + plain(self._argument("{", "}"))
        declared = self.titles.get(written, "")
        kinds = (_kind_of(word) for word in (*declared.split()[::-1], written))
        kind, usual = next(filter(None, kinds), ("remark", declared))
        outer = self.open[-1]
        is_inner = kind == outer.kind and (kind == "algorithm" or not outer.has_words) and len(self.open) > 1
        if usual and token.text != ENTER and not command:
            options = self._argument("[", "]")
            title = [] if kind == "algorithm" else options + (self._argument("{", "}") if _is_named(name) else [])
        if not usual or is_inner:
            self.environments.append((name, None))
            outer.title += title
            return token.text == ENTER
        if usual != "Claim" and kind in ("theorem", "definition", "proof"):
            self._close_bare()
        self._open(Passage(kind, declared or usual, token.place, title))
        if command:
            self.restated[command] = self.open[-1]
        self.environments.append((name, self.open[-1]))
        return True

    def _end(self, name: str) -> bool:
        names = [own for own, _ in self.environments[-_LONGEST_ARGUMENT:]]
        if not names or (name and name not in names):
            return not name
        own, passage = self.environments.pop()
        while name and own != name:
            self._close(passage)
            own, passage = self.environments.pop()
        self._close(passage)
        return passage is not None or not name

    def _open(self, passage: Passage) -> None:
        self.open[-1].parts.append(passage)
        self.open.append(passage)

    def _close(self, passage: Passage | None) -> None:
        if passage and passage in self.open:
            del self.open[self.open.index(passage) :]

    def _styled(self, token: Token) -> bool:
        """`\\paragraph{Proof of Lemma 2.}`, `{\\bf Proof:}` or `\\textbf{Lemma 2.}`."""
        before = [text for text in self.texts[max(self.at - _LONGEST_STYLE, 0) : self.at - 1] if text != " "][-2:]
        end = self._closing(self.at, "}") if "{" in before and any(map(_STYLE.fullmatch, before)) else 0
        title = self.parts[self.at - 1 : end]
        named = _STYLED.match(plain(title))
        kind, passage = named and _kind_of(named[0]), self.open[-1]
        # Within a sentence, a bold "Lemma 2" only refers to one.
        is_heading = (
            any(isinstance(part, Token) and part.text in ".:" for part in title[-2:]) or "\\paragraph" in before
        )
        if not kind or not (kind[0] == "proof" or is_heading):
            return False
        own = passage.parts
        while own and isinstance(last := own[-1], Token) and (last.text in "{ " or _STYLE.fullmatch(last.text)):
            own.pop()
        self.at = end + 1
        if passage.kind == kind[0] and not passage.has_words:
            passage.title += title if kind[0] == "proof" else []
        elif kind[0] == "proof":
            self._bare_proof(token, title)
        else:
            self._close_bare()
            self._open(Passage(kind[0], plain(title), token.place))
        return True

    def _bare_proof(self, token: Token, title: list[Part]) -> None:
        self._close_bare()
        self._open(Passage("proof", "Proof", token.place, title))

    def _close_bare(self) -> None:
        """A passage that no environment bounds ends at its box, or where something else begins."""
        passage = self.open[-1]
        if len(self.open) > 1 and all(passage is not own for _, own in self.environments):
            self.open.pop()


def _is_named(name: str) -> bool:
    """As in `\\begin{proofof}{Theorem 1}` and `\\begin{reptheorem}{thm:main}`."""
    return bool(re.search("proofof|^(rep|custom|named|manual)", name))
