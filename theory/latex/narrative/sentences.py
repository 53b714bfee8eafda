"""A passage as sentences, in which one character stands for each formula, reference or citation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..syntax.displays import Display
from ..syntax.tokens import Token
from .outline import Passage
from .plain_formulas import Content, content_of
from .scenes import Inline
from .text_parts import PARAGRAPH, Part

FORMULA, REFERENCE, CITATION, LABEL, ITEM, LIST, END_OF_LIST = "§¶†‡•⟦⟧"
REFERS = re.compile(r"\\(?!hyper|href|page)[A-Za-z]*ref")
_SPELT = {
    "~": " ", "\\ ": " ", "\\,": " ", "\\quad": " ", "\\\\": " ", PARAGRAPH: "\n", "\\item": ITEM, "\\paragraph": "\n",
    "\\ie": "i.e.", "\\eg": "e.g.", "\\iid": "i.i.d.", "\\dots": "…", "\\ldots": "…", "\\QED": ".", "\\qed": ".",
    **dict.fromkeys((FORMULA, REFERENCE, CITATION, LABEL, ITEM, LIST, END_OF_LIST, "{", "}", "`"), ""),
    **{f"\\{side}{{{name}}}": mark for name in ("itemize", "enumerate", "description", "compactitem", "compactenum")
       for side, mark in (("begin", LIST), ("end", END_OF_LIST))},
}  # fmt: skip
_IN_ALGORITHMS = {
    "\\state": "\n", "\\statex": "\n", "\\;": "\n", "\\\\": "\n", "\\return": "\nOutput ", "\\ensure": "\nOutput ",
    "\\require": "\nGiven ", "\\input": "\nGiven ", "\\kwin": "\nGiven ", "\\kwdata": "\nGiven ",
    "\\for": "\nFor each ", "\\forall": "\nFor each ", "\\foreach": "\nFor each ", "\\to": " to ", "\\kwto": " to ",
    "\\while": "\nWhether ", "\\until": "\nWhether ", "\\endif": END_OF_LIST, "\\else": f"{ITEM}Otherwise\n",
    **dict.fromkeys(("\\if", "\\eif", "\\uif", "\\lif"), f"{LIST}{ITEM}If "),
    **dict.fromkeys(("\\elsif", "\\elseif", "\\uelseif"), f"{ITEM}Otherwise, if "),
}  # fmt: skip
_UNSPOKEN = re.compile(
    r"\\(footnote(text)?|caption|[vh]space|includegraphics|index|todo|sout|marginpar|(text)?color|Comment|COMMENT|tc[cp]"
    r"|bibliography(style)?|set(length|counter)|title|author)"
)
_PICTURE = re.compile(r"\\(begin|end)\{(tikzpicture|tabular[x*]?|thebibliography|picture)\}")
_WORDS_IN_FORMULAS = {
    "\\forall": " for all ", "\\exists": " there exists ", "\\quad": " ", "\\qquad": " ", "\\implies": " implies ",
    "\\Rightarrow": " implies ", "\\Longrightarrow": " implies ", "\\iff": " iff ", "\\Leftrightarrow": " iff ",
}  # fmt: skip
_CONNECTIVE = re.compile(r" *(and|or|if|for( all| any| every| some)?|where|when|with|s\.t\.|such that) *")
_ABBREVIATION = re.compile(
    r"(\b([a-z]\.)+[a-z]|\b(cf|eqn?s?|resp|thm|def|fig|sec|lem|prop|cor|alg|al|vs|ineq|app|ch|pp?))$", re.IGNORECASE
)
_BREAK = re.compile(rf"[.?!]\)?(?=\s)|\n|(?=[{ITEM}{LIST}{END_OF_LIST}])|(?<={FORMULA})(?= +[A-Z][a-z])")
_GLANCE = 40  # Characters round a formula in which the words next to it are sought.
_ENDING = 80  # Tokens at the end of a display that may hold its full stop, a label and a tag.
ASSIGNS = ("\\gets", "\\leftarrow", "\\longleftarrow")


@dataclass(eq=False)
class Formula:
    location: str
    text: str = ""
    display: Display | None = None

    @cached_property
    def content(self) -> Content:
        return Content() if self.display else content_of(self.text)


@dataclass(eq=False)
class Sentence:
    text: str
    formulas: dict[int, Formula] = field(default_factory=dict)  # By offset.
    references: dict[int, list[str]] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    opening: str = ""  # What comes before it: the ends of paragraphs and lists, and items.
    location: str = ""

    def joined(self, other: "Sentence") -> "Sentence":
        text = self.text.rstrip(". ") + " ; "
        return Sentence(
            text + other.text,
            self.formulas | {len(text) + at: formula for at, formula in other.formulas.items()},
            self.references | {len(text) + at: labels for at, labels in other.references.items()},
            self.labels + other.labels,
            self.opening,
            self.location,
        )

    def quoted(self, start: int = 0, end: int | None = None) -> str:
        def spelt(at: int, character: str) -> str:
            if formula := self.formulas.get(at):
                return "..." if formula.display else f"${formula.text}$"
            return ", ".join(self.references[at]) if at in self.references else character.replace(CITATION, "[cited]")

        return " ".join("".join(spelt(at, c) for at, c in enumerate(self.text[start:end], start)).split()).strip(" ,.;")


def just_before(text: str, at: int) -> str:
    return text[max(at - _GLANCE, 0) : at]


def just_after(text: str, at: int) -> str:
    return text[at : at + _GLANCE]


def source(tokens: list[Token]) -> str:
    """So that it gives the same tokens again."""
    return "".join(f"{token.text} " if token.text[1:].isalpha() else token.text for token in tokens).strip()


def sentences(parts: list[Part], is_algorithm: bool = False) -> Iterator[Sentence]:
    script = _Script(parts, is_algorithm)
    text, start, opening = "".join(script.characters) + "\n", 0, ""
    for cut in _BREAK.finditer(text):
        if cut.start() < start or not _is_an_end(text, cut, script.marks, is_algorithm):
            continue
        said = text[start : cut.start()]
        words = said.lstrip(f" \n{ITEM}{LIST}{END_OF_LIST}")
        first, opening = cut.start() - len(words), opening + said[: len(said) - len(words)].replace(" ", "")
        if words:
            sentence = Sentence(words.replace("\n", " ").replace(LABEL, " "), opening=opening)
            sentence.location = script.places[first]
            for at in range(first, cut.start()):
                if isinstance(mark := script.marks.get(at), Formula):
                    sentence.formulas[at - first] = mark
                elif mark and text[at] == LABEL:
                    sentence.labels += mark
                elif mark:
                    sentence.references[at - first] = mark
            yield sentence
            opening = ""
        start, opening = cut.end(), opening + ("\n" if cut[0] == "\n" else "")
    if END_OF_LIST in opening:
        yield Sentence("", opening=opening)


def _is_an_end(text: str, cut: re.Match[str], marks: dict[int, Formula | list[str]], is_algorithm: bool) -> bool:
    before, following = just_before(text, cut.start()), just_after(text, cut.end()).lstrip()
    if cut[0] == "\n":  # Blank lines round a display end no sentence.
        is_next_to_one = following[:1] == FORMULA or (before.rstrip(", ")[-1:] == FORMULA and following[:1].islower())
        return is_algorithm or not is_next_to_one or not before.strip() or before.rstrip()[-1] in ".?!"
    if cut[0]:
        return not _ABBREVIATION.search(before) or bool(re.match("The|We|Let|Hence|Thus|Now|If|In|By|For", following))
    formula = marks.get(cut.start() - 1)
    return text[cut.start()] != " " or (isinstance(formula, Formula) and formula.display is not None)


class _Script:
    def __init__(self, parts: list[Part], is_algorithm: bool) -> None:
        self.characters: list[str] = []
        self.places: list[str] = []
        self.marks: dict[int, Formula | list[str]] = {}
        self.parts, self.at, self.place, self.is_algorithm = parts, 0, "", is_algorithm
        self.statement_end = -1  # Of the condition of a loop or a branch, which its body follows with no word.
        pictures = 0
        while self.at < len(parts):
            self._say("\n" if self.at == self.statement_end else "")
            part = parts[self.at]
            self.at += 1
            if isinstance(part, Display):
                self._display(part)
            elif isinstance(part, Token) and part.is_command and (picture := _PICTURE.fullmatch(part.text)):
                pictures = max(pictures + (1 if picture[1] == "begin" else -1), 0)
            elif not pictures:
                self._inline(part.tokens) if isinstance(part, Inline) else self._token(part)

    def _say(self, text: str, mark: Formula | list[str] | None = None) -> None:
        if mark:
            self.marks[len(self.characters)] = mark
        text = text.lstrip(" ") if self.characters[-1:] == [" "] else text
        self.characters += text
        self.places += [self.place] * len(text)

    def _argument(self, opening: str = "{", closing: str = "}") -> list[Part]:
        start, depth = self.at, 0
        for at in range(start, len(self.parts)):
            text = part.text if isinstance(part := self.parts[at], Token) else ""
            depth += (text == opening) - (text == closing)
            if not depth and text not in (" ", "*"):
                self.at = at + 1 if text == closing else start
                break
        return self.parts[start : self.at]

    def _token(self, token: Token) -> None:
        text, self.place = token.text, token.place
        if len(text) == 1:
            self._say(_SPELT.get(text, text))
        elif REFERS.fullmatch(text) or text == "\\label":
            labels = "".join(part.text for part in self._argument() if isinstance(part, Token)).strip("* ")[1:-1]
            self._say(LABEL if text == "\\label" else REFERENCE, [label.strip() for label in labels.split(",")])
        elif "cite" in text or text == "\\hyperref" or _UNSPOKEN.fullmatch(text):
            while self._argument("[", "]"):
                pass
            for part in self._argument() if text != "\\hyperref" else ():
                if isinstance(part, Display):
                    self._display(part)
            self._say(CITATION if "cite" in text else "\n" if self.is_algorithm else "")
        elif self.is_algorithm and text.lower() in _IN_ALGORITHMS:
            self._say(_IN_ALGORITHMS[text.lower()])
            start = self.at
            self._argument()
            self.statement_end, self.at = self.at if self.at > start else self.statement_end, start
        else:
            if text.startswith("\\begin{"):
                self._argument("[", "]")
            self._say(_SPELT.get(text, ""))

    def _display(self, display: Display) -> None:
        self.place = display.opening.place
        self._say(" ")
        self._say(FORMULA, Formula(self.place, display=display))
        ending = re.sub(r"\\(label|tag|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|[ ~}&]", "", source(display.tokens[-_ENDING:]))
        self._say(
            ending[-1] + " " if ending.endswith((".", ",")) and "\\right ." not in source(display.tokens[-3:]) else ""
        )

    def _inline(self, tokens: list[Token]) -> None:
        """Quantifiers, arrows and punctuation in it belong to the sentence."""
        self.place = tokens[0].place
        if fault := next((token for token in tokens if token.fault), None):
            tokens = [token._replace(text="\\?") if token.text == fault.text else token for token in tokens]
        depth, start, is_quantified, pause = 0, 0, False, 0
        for i, token in enumerate(tokens):
            depth += (token.text in ("{", "(", "[", "\\{")) - (token.text in ("}", ")", "]", "\\}"))
            words = "" if depth or i < start else _WORDS_IN_FORMULAS.get(token.text, "")
            end = i + 1
            if not depth and token.text in ("\\text", "\\mbox", "\\textrm"):
                end = next((k + 1 for k in range(i, len(tokens)) if tokens[k].text == "}"), end)
                said = "".join(own.text for own in tokens[i + 1 : end]).strip("{ }")
                words = f" {said} " if _CONNECTIVE.fullmatch(said) else ""
            if words:
                self._formula(tokens[start:i])
                self._say(words)
                start, is_quantified, pause = end, token.text == "\\forall" and not i, 0
            elif is_quantified and not depth and token.text in (",", ":", "\\colon"):
                pause = i
        if pause and content_of(source(tokens[pause + 1 :])).states and not content_of(source(tokens[start:])).is_range:
            self._formula(tokens[start:pause])
            self._say(", we have ")
            start = pause + 1
        self._formula(tokens[start:])

    def _formula(self, tokens: list[Token]) -> None:
        text = source([token._replace(text=":=") if token.text in ASSIGNS else token for token in tokens])
        body = re.sub(r"(?:(?<!\\right )(?<!\.)\.|[,;:~ -]|\\[,;! ]?)+$", "", text)
        if body:
            self._say(FORMULA, Formula(self.place, body))
        self._say(re.sub(r"\\.|[~ \\]", "", text[len(body) :]))


def runs(passage: Passage) -> Iterator[Sentence | Passage]:
    """Its sentences, and the passages within it."""
    run: list[Part] = []
    for part in (*passage.parts, None):
        if part is not None and not isinstance(part, Passage):
            run.append(part)
            continue
        yield from sentences(run, passage.kind == "algorithm")
        if part:
            yield part
        run = []
