"""What a sentence does with each of its formulas: whether it assumes, defines, asserts, wants or denies it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from .plain_formulas import Content, content_of
from .sentences import FORMULA, REFERENCE, Formula, Sentence

# plain: no word says.  all, for: a quantifier, and a range that may be a case.  instance: a value for a lemma's letter.
Mood = Literal[
    "plain", "assert", "reason", "recall", "define", "where", "assume", "exists", "if", "all", "for", "instance",
    "goal", "doubt", "deny",
]  # fmt: skip
CONDITIONS = ("if", "all", "for")

_VERB = (
    r"(?:^|(?<=[,;:(] )|(?<=\()|(?<=\bwe )|(?<=\band )|(?<=\bnow )|(?<=\bthen )|(?<=\bus )|(?<=\bcan )|(?<=\balso ))"
)
_ADVERBS = r"(?:(?:will|shall|now|first|next|then|also|further|finally|only|just|still|thus|therefore|must|'ll) )*"
_PROVE = r"(?:show|prove|establish|verify|check|argue|demonstrate)"
_CUES = {
    "chance": r"(?:with (?:\w+ )?probability|w\.p\.)(?: (?:of )?(?:at (?:least|most)|(?:greater|more|less) than"
    r"|exceeding))?"
    r"(?: §)?(?: over [\w ]*§?)?",
    "otherwise": r"otherwise",
    "purpose": rf"(?:^|(?<=[,;] )|in order )to (?:{_PROVE}|see|bound|get|obtain|conclude|derive|complete|finish)"
    r"|to (?:ensure|guarantee|make|achieve|enforce|satisfy)|(?:proving|showing) that|for (?:proving|showing)",
    "goal": rf"(?:we|let us|let's) ?{_ADVERBS}(?:{_PROVE}|claim|need|want|wish|aim|seek|require|hope)"
    r"|(?:suffices|sufficient|enough|remains?|left|have|going|like|try|able|turn|proceed|is|induction"
    rf"|needs?) to {_PROVE}"
    r"|it suffices|(?:goal|aim|objective|plan|task|claim|statement|hypothesis) (?:is|becomes|reads|states)"
    r"|claim(?: that|:)"
    r"|(?:reduces?|boils down|amounts) to (?:proving|showing)|(?:by|start with|begin with) (?:proving|showing)"
    rf"|^{_PROVE}"
    r"|(?:will|would) (?:imply|follow|give|yield)|(?:will|to|must) be (?:shown|proved|proven)",
    "doubt": r"would|could|might|ideally|hopefully|whether|unless|suggests?|roughly|approximately|informally"
    r"|intuitively"
    r"|heuristically|conjecture|expect|tempting|instead of|rather than|e\.g|such as|typically|usually|often|sometimes"
    r"|either|may (?:be|not|have)|in the (?:best|worst) case|is said|we say",
    "deny": r"(?<!if )not(?! (?:hard|difficult|only|depend))|never|cannot|\w+n't|false|fails?|impossible|no longer",
    "iff": r"if and only if|iff|only (?:if|when)|equivalent(?:ly| to)?|in other words|(?:re)?written as",
    "such": r"such that|s\.t|satisfying|subject to|for which|with the property|obeying",
    "so": r"so that|so as to",
    "exists": r"there (?:must )?(?:exists?|is|are)|for some|we can (?:find|pick|choose)",
    "all": r"for (?:all|any|every|each|arbitrary)|(?:at|in|on) (?:each|every|any) (?:round|iteration|step|time)"
    r"|given any"
    r"|(?:against|over) (?:any|all|every)",
    "if": r"if|when(?:ever)?|provided|as long as|so long as|in (?:the )?case(?: where| when| that)?|once|assuming"
    r"|on the event|condition(?:ed|al|ally|ing) on|under the (?:condition|assumption) that",
    "for": r"for",
    "assume": r"suppose|assume[sd]?|without loss of generality|w\.?l\.?o\.?g|hypothesi[sz]e",
    "define": r"let|define[sd]?|denote[sd]?|introduce|fix|consider|given(?! that)|initiali[sz]e[sd]?|(?<=we )update"
    rf"|{_VERB}(?:set|put|take|choose|pick|select)|is (?:set|chosen)|known as|stands? for|shorthand",
    "with": r"with|letting|setting|defining|denoting|taking|choosing|picking|putting|writing|fixing|choice(?: of)?"
    r"|at(?= §)"
    r"|starting (?:from|at)|(?:substituting|plugging)(?: in)?(?= §)",
    "where": r"where|here|in which",
    "recall": r"recall(?:ing)?|remember(?:ing)?",
    "reason": r"since|because|as(?= §)|given that|using|use[sd]?|by|from|due to|thanks to|owing to|in view of|noting"
    r"|applying|appl(?:y|ied)|combining|combined?|invoking|observing|the fact that|according to|substituting|plugging",
    "then": r"then|hence|thus|therefore|consequently|so|whence|(?<!as )follows|impl(?:y|ies|ying)|gives?|giving"
    r"|yield(?:s|ing)?"
    r"|leads? to|leading to|shows?|proves?|means|note|notice|observe|clearly|indeed|becomes|i\.e|that is|in particular"
    r"|we (?:\w+ )?(?:get|obtain|see|find|conclude|deduce|arrive|know|derive|bound|compute)|one (?:gets|obtains|can)"
    r"|(?:and|to) (?:get|obtain|find|conclude|see|deduce|arrive)",
    "have": r"we (?:\w+ )?have|one has|it holds|there holds|the following holds|satisf(?:y|ies)|achieves|guarantees",
}
_CUE = re.compile(
    "|".join([*(rf"(?<![\w-])(?P<{name}>{pattern})(?![\w-])" for name, pattern in _CUES.items()), "[§¶,;:]"]),
    re.IGNORECASE,
)
_JOINED = re.compile(r" ?,? ?(and |as well as )?((all|any|every|each|an?|the|some) )?(\w+ ){0,2}")
_TRAILS = re.compile(r"[ ,(]*((which|that) )?((is|are) )?(holds?|true|valid|satisfied)?[ ,(]*(almost surely |a\.s\. )?")
_DENIED_AFTER = re.compile(
    r"[ ,]*(which )?((does|do|can|need|may|is) ?(not|n't) (hold|true|be)|is false|fails|is imposs)"
)
_SETTLED = re.compile(r"\b(holds?|true|trivial|obvious|clear|satisfied|immediate|done|to prove)(ly)?( \w+){0,2} $")
_VAGUE = re.compile(r"(large|small|big|close)( enough)? (\w+ )?§|§ (is )?(sufficiently )?(large|small|close)")
_CHANCE = re.compile(r"with (\w+ )?probability(?! (one|1|§ ?[,.]))|w\.h\.p|w\.p\.|whp", re.IGNORECASE)
_FARTHEST_RANGE, _FARTHEST_DEFINITION = 4, 16  # Words between a cue and the formula that it governs.


@dataclass(eq=False)
class Mention:
    formula: Formula
    at: int
    mood: Mood
    cue: str = ""  # The words that gave it its mood.
    start: int = 0  # Of the cue.
    is_joined: bool = False  # It goes on from the mention before, in the same phrase.
    before: "list[Mention]" = field(default_factory=list)  # The conditions that govern it.
    after: "list[Mention]" = field(default_factory=list)
    is_only_likely: bool = False
    counted: Content | None = None  # For "$t = 1$ to $T$".

    @property
    def content(self) -> Content:
        return self.counted or self.formula.content

    @property
    def states(self) -> bool:
        return self.formula.display is not None or self.content.states


@dataclass
class _Phrase:
    mood: Mood
    cue: str = ""
    start: int = 0
    is_short: bool = False  # It governs only the formulas that follow at once.
    is_used: bool = False


class Parse:
    def __init__(
        self, sentence: Sentence, default: Mood = "plain", previous: Mood = "plain", is_definition: bool = False
    ) -> None:
        """`previous` is the mood of the last relation before the sentence, which an equivalent one shares."""
        self.sentence, self.text, self.previous = sentence, sentence.text, previous
        self.mentions: list[Mention] = []
        self.references: dict[int, Mood] = {}
        self.main, self.inner = _Phrase(default), list[_Phrase]()
        self.default: Mood = default
        self.is_definition = is_definition
        self.last = 0  # The end of the last cue or formula.
        for match in _CUE.finditer(self.text):
            if match.lastgroup:
                self._cue(match.lastgroup, match)
                self.last = match.end()
            elif match[0] == FORMULA and match.start() in sentence.formulas:
                self._formula(match.start())
                self.last = match.end()
            elif match[0] == REFERENCE:
                self.references[match.start()] = self._phrase.mood
            else:
                self._pause(match)
        self._end_phrases()
        self._attach()

    @property
    def _phrase(self) -> _Phrase:
        return self.inner[-1] if self.inner else self.main

    @property
    def final_mood(self) -> Mood:
        return self.main.mood

    def is_about(self, mention: Mention, display: Mention) -> bool:
        """Whether it gives a reason for the display before it, or says what a letter in that is."""
        between = self.text[display.at : mention.at]
        if re.search(r"\b(which(?! (follows|holds|uses|is (due|because)))|so|hence|thus|therefore)\b", between):
            return False
        is_explanation = " ; " in between and mention.mood in ("plain", "define")
        return is_explanation or mention.mood in ("where", "reason", "instance")

    def _end_phrases(self) -> None:
        while self.inner:
            self._end_phrase()

    def _end_phrase(self) -> None:
        """A condition in words alone is mentioned as a formula with no text."""
        phrase = self.inner.pop()
        if phrase.mood == "if" and not phrase.is_used:
            self.mentions.append(Mention(Formula(self.sentence.location), phrase.start, "if", phrase.cue, phrase.start))

    def _cue(self, name: str, match: re.Match[str]) -> None:
        def phrase(mood: Mood, is_short: bool = False) -> _Phrase:
            return _Phrase(mood, match[0].lower(), match.start(), is_short)

        while name != "such" and self.inner and self.inner[-1].is_short and not self._goes_on(name, match):
            self._end_phrase()
        current, is_held = self._phrase, self.main.mood in ("goal", "doubt")
        if name == "otherwise":
            self._otherwise(phrase("doubt"))
        elif self.is_definition and name in ("if", "iff", "doubt"):
            self._end_phrases()
            self.main = phrase("define" if name == "doubt" else "assume")
        elif name in ("all", "for"):
            self.inner.append(phrase("all" if name == "all" else "for", is_short=True))
        elif name == "with" and not self._goes_on(name, match):
            is_instance = re.search(rf"{REFERENCE}[^,;{FORMULA}]{{0,12}}$", self.text[: match.start()][-16:])
            mood = "instance" if is_instance and match[0] in ("with", "at") else "for" if match[0] == "at" else "where"
            self.inner.append(
                phrase(
                    current.mood if current.mood in ("if", "goal", "deny", "doubt", "exists") else mood, is_short=True
                )
            )
        elif name in ("if", "reason", "purpose", "deny", "where"):
            if (
                name == "reason"
                and current.mood in ("define", "if", "assume")
                and match[0].lower() in ("by", "as", "from")
            ):
                return
            moods: dict[str, Mood] = {"if": "if", "purpose": "goal", "deny": "deny", "where": "where"}
            is_idle = name in ("reason", "where") and current.mood in ("doubt", "deny", "if")
            self.inner.append(phrase(current.mood if is_idle else moods.get(name, "reason")))
        elif name == "such" or (name == "so" and self.mentions and not self.mentions[-1].states):
            if current.mood in ("all", "for", "if"):
                current.is_short, current.is_used, current.mood = False, False, current.mood
            elif current.mood not in ("goal", "doubt", "deny", "exists") and not self._is_outcome(match):
                self._end_phrases()
                self.main = phrase("assume")
        elif name == "iff":
            self._equivalence(phrase("doubt"))
        elif name == "have":
            self._have(phrase("assert"))
        elif name in ("then", "so"):
            if match[0].lower().startswith("impl") and self.mentions and self.last == self.mentions[-1].at + 1:
                self._premise(match.start())
            if current.mood == "where" and match[0].lower() == "follows":
                return
            self._end_phrases()
            is_released = (
                self.main.mood == "doubt"
                and self.main.cue != "otherwise"
                and self.text[: match.start()].endswith((", ", ", and "))
            )
            self.main = self.main if is_held and not is_released else phrase("assert")
        elif name in ("goal", "doubt", "assume", "define", "recall", "exists"):
            if current.mood == "if" and name in ("define", "assume") and not current.is_used:
                self.inner.pop()  # "If we let" is no condition.
            moods = {"goal": "goal", "doubt": "doubt", "assume": "assume", "define": "define", "recall": "recall"}
            if name == "exists" and self.main.mood == "assume" and not self.inner:
                return
            if name == "exists" and (is_held or self.inner or match[0].lower() == "for some"):
                is_free = current.mood in ("all", "if") or is_held
                self.inner.append(phrase("doubt" if is_free else "exists", match[0].lower() == "for some"))
            elif self.inner and current.mood in ("where", "if", "reason") and name == "define":
                self.inner[-1] = current if current.mood == "if" else phrase("where")
            else:
                self._end_phrases()
                self.main = phrase(moods.get(name, "exists"))

    def _is_outcome(self, match: re.Match[str]) -> bool:
        """As in "the method gives iterates satisfying", with nothing after it for that to be a condition of."""
        rest = re.split(r"\b(where|for|with)\b", self.text[match.end() :])[0]
        is_claiming = self.main.mood == "assert" or (self.main.mood == "plain" and match[0] == "satisfying")
        return is_claiming and not self.inner and not re.search(r"§.*\b(is|are|has|have|satisf\w+)\b", rest)

    def _otherwise(self, phrase: _Phrase) -> None:
        """At the start of a sentence it opens a case, which is not for the sentence to follow."""
        if self.mentions and not self.text[self.mentions[-1].at + 1 : phrase.start].strip():
            self.mentions[-1].mood = "doubt"
        elif phrase.start > len("Now, "):
            self._end_phrases()
            self.main = phrase

    def _goes_on(self, name: str, match: re.Match[str]) -> bool:
        """As in "for all x with", where the words belong to the range at hand."""
        return name == "with" and match[0] == "with" and self._phrase.mood in ("all", "for") and self._phrase.is_used

    def _have(self, asserted: _Phrase) -> None:
        is_verb = not re.search("have|has|holds", asserted.cue)
        mood = self._phrase.mood if self.inner else "plain"
        if (is_verb and mood in ("if", "where", "reason")) or (mood in ("if", "where") and not self._phrase.is_used):
            return
        self._end_phrases()
        is_supposed = self.main.mood in ("assume", "define", "exists", "recall")
        is_new_clause = self.main.is_used and "," in self.text[self.last : asserted.start]
        if self.main.mood == "plain" or (is_supposed and (is_new_clause or (self.main.is_used and not is_verb))):
            self.main = asserted

    def _premise(self, end: int) -> None:
        """In "A implies B", A need not hold."""
        last = self.mentions[-1]
        if last.mood in ("plain", "assert") and last.states and not self.text[last.at + 1 : end].strip():
            last.mood = "if" if not last.formula.display else last.mood

    def _equivalence(self, phrase: _Phrase) -> None:
        """What restates a goal is a goal. Two sides that are only said to be equivalent are neither of them known."""
        last = next((mention for mention in reversed(self.mentions) if mention.states), None)
        between = self.text[last.at + 1 if last else 0 : phrase.start].lower()
        is_restated = re.search(r"which|this|^[ ,(]*(or )?$", between) and not phrase.cue.startswith(("if", "only"))
        if is_restated:
            mood = last.mood if last else self.previous
            phrase.mood = mood if mood in ("goal", "doubt", "deny", "assume", "if") else "assert"
        elif "written" in phrase.cue:
            return
        elif last and last.mood in ("plain", "assert", "recall"):
            last.mood = "doubt"
        self._end_phrases()
        self.main = phrase

    def _pause(self, match: re.Match[str]) -> None:
        following = self.text[match.end() :][:24].lstrip()
        if match[0] == ";":
            self._end_phrases()
            self.main = _Phrase(self.default) if self.main.mood != "assume" or following[:1].isupper() else self.main
            return
        formula = self.sentence.formulas.get(self.text.find(FORMULA, match.end()))
        is_listed = match[0] == "," and following.startswith(FORMULA) and formula and not formula.display
        is_listed = is_listed and self._phrase.is_used
        if is_listed and formula and self._phrase.mood != "where":
            rest = self.text[self.text.find(FORMULA, match.end()) + 1 :]
            is_listed = bool(re.match(rf" ?(,|and) .*{FORMULA}", rest)) or (
                self._phrase.mood in ("all", "for") and formula.content.is_range and self._is_trailing()
            )
        is_more = following.startswith("and ") and (self._phrase.mood == "where" or FORMULA in following[:5])
        if not (is_listed or is_more or (self._phrase.mood == "where" and not self._phrase.is_used)):
            self._end_phrases()

    def _is_trailing(self) -> bool:
        return any(mention.states and mention.mood not in CONDITIONS for mention in self.mentions)

    def _formula(self, at: int) -> None:
        formula, between = self.sentence.formulas[at], self.text[self.last : at]
        while self.inner and self._is_over(self.inner[-1], formula, between):
            self._end_phrase()
        phrase = self._phrase
        is_far = formula.display and len(between.split()) > _FARTHEST_DEFINITION
        mention = Mention(formula, at, "plain" if is_far and phrase.mood == "define" else phrase.mood, phrase.cue)
        mention.start, mention.is_joined = phrase.start, phrase.is_used
        if re.fullmatch(r",? or (else )?", between) and self.mentions and mention.states:
            for own in (self.mentions[-1], mention):
                own.cue, own.mood = "or", own.mood if own.mood in CONDITIONS else "doubt"
        elif _DENIED_AFTER.match(self.text, at + 1) and mention.states:
            mention.cue, mention.mood = "not", mention.mood if mention.mood in CONDITIONS else "deny"
        is_limit = phrase.cue == "as" and re.search(r"\\(to|rightarrow)\b", formula.text)
        is_vague = _VAGUE.search(f"{between}§{self.text[at + 1 : at + 24]}".split(",")[0])
        if is_limit or (is_vague and mention.mood in ("for", "all")):
            mention.cue, mention.mood = "or", "if"  # Either way, the condition cannot be stated.
        mention.is_only_likely = bool(_CHANCE.search(self.text))
        last = self.mentions[-1] if self.mentions else None
        first = re.fullmatch(r"(\\?[a-z]+) *:?= *\S+", last.formula.text) if last else None
        if last and first and re.fullmatch(" ?(up )?(to|through) ", between) and not formula.display:
            counted = content_of(f"{last.formula.text}, \\dots, {formula.text.split('=')[-1]}")
            last.counted = counted if last.mood in CONDITIONS else Content()
            return
        phrase.is_used = True
        self.mentions.append(mention)

    def _is_over(self, phrase: _Phrase, formula: Formula, between: str) -> bool:
        if phrase.is_used and formula.display and phrase.mood != "where" and not re.search(r"\b(and|that) $", between):
            return phrase.mood != "goal" and phrase.mood != "deny"
        if not phrase.is_short:
            is_source = phrase.mood == "reason" and formula.display and not re.search(r"(that|y|ion) $|^ $", between)
            return bool(is_source)
        if not phrase.is_used:
            is_range = phrase.mood in ("all", "for")
            return len(between.split()) > _FARTHEST_RANGE or (is_range and formula.display is not None)
        is_other = phrase.mood in ("all", "for") and not formula.content.is_range and "with" not in self.text[
            self.last - 5 : self.last
        ]  # fmt: skip
        return (
            not _JOINED.fullmatch(between) or (is_other and self._is_trailing()) or (is_other and "and" not in between)
        )

    def _is_of_words(self, condition: Mention, k: int) -> bool:
        """As in "this is trivial for $x = 0$, so we assume", where it governs no formula."""
        end = next((own.at for own in self.mentions[k:] if own.mood not in CONDITIONS), len(self.text))
        is_ended = end == len(self.text) or re.search(
            r"\b(hence|so|thus|therefore|but)\b|;", self.text[condition.at : end]
        )
        return bool(is_ended and _SETTLED.search(self.text[: condition.start][-60:]))

    def _attach(self) -> None:
        """A condition governs what stands just before it, or else all that follows."""
        self.mentions.sort(key=lambda mention: mention.at)
        leading: list[Mention] = []
        governed: list[Mention] = []
        is_trailing = False
        for k, mention in enumerate(self.mentions):
            mention.before = list(leading) if mention.mood not in CONDITIONS or mention.formula.display else []
            if mention.mood not in CONDITIONS:
                is_parallel = governed and not governed[-1].after and governed[-1].mood == mention.mood
                governed = (
                    [*governed, mention] if is_parallel else [mention] if mention.states or not governed else governed
                )
                continue
            if not mention.is_joined:
                end = self.mentions[k - 1].at + 1 if k else 0
                is_last = all(other.mood in (*CONDITIONS, "where") or not other.states for other in self.mentions[k:])
                is_next = bool(k and _TRAILS.fullmatch(self.text, min(end, mention.start), mention.start))
                follows_one = k and (self.mentions[k - 1].mood not in CONDITIONS or is_trailing)
                is_trailing = bool(governed) and (is_last or bool(is_next and follows_one and governed[-1].states))
            if is_trailing:
                for own in governed:
                    own.after.append(mention)
            else:
                is_rival = (
                    not mention.is_joined
                    and mention.mood != "all"
                    and any(own.before and own.states for own in governed)
                )
                leading = [own for own in leading if own.mood == "all" or not is_rival]
                leading += [] if self._is_of_words(mention, k) else [mention]
        self.leading = leading
