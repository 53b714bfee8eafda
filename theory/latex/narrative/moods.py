"""What a sentence does with each of its formulas: whether it assumes, defines, asserts, wants or denies it."""

import re
from dataclasses import dataclass, replace

from .cues import CONDITIONS, CUE, Mention, Mood
from .governing import attach
from .qualifying import ends_a_count, qualify
from .sentences import FORMULA, REFERENCE, Formula, Sentence, just_after, just_before

_SUBORDINATE: dict[str, Mood] = {
    "if": "if",
    "reason": "reason",
    "purpose": "goal",
    "deny": "deny",
    "where": "where",
    "relative": "doubt",
}
_MAIN: dict[str, Mood] = {"goal": "goal", "doubt": "doubt", "assume": "assume", "define": "define", "recall": "recall"}
_THAT_IS = r"(i\.e\.?|that is|namely)"
_RESTATES, _RESTATED = re.compile(rf"{_THAT_IS}(?=,| §)"), re.compile(rf"{_THAT_IS}$")
_OWN_CONDITION = re.compile(r" (if|when|for|otherwise)\b")
_JOINED = re.compile(r" ?,? ?(and |as well as )?((all|any|every|each|an?|the|some) )?(\w+ ){0,2}")
_FARTHEST_RANGE = 4  # Words between a cue and the formula that it governs.


@dataclass
class _Phrase:
    mood: Mood
    cue: str = ""
    start: int = 0
    is_short: bool = False  # It governs only the formulas that follow at once.
    is_used: bool = False


def _in_words(sentence: Sentence, phrase: _Phrase) -> Mention:
    return Mention(Formula(sentence.location), phrase.start, phrase.mood, phrase.cue, phrase.start)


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
        self.outside: list[tuple[_Phrase, list[_Phrase]]] = []  # Of each open bracket.
        self.last = 0  # The end of the last cue or formula.
        for match in CUE.finditer(self.text):
            if match.lastgroup:
                self._cue(match.lastgroup, match)
                self.last = match.end()
            elif match[0] == FORMULA and match.start() in sentence.formulas:
                self._formula(match.start())
                self.last = match.end()
            elif match[0] == REFERENCE:
                self.references[match.start()] = self._phrase.mood
            elif match[0] in "()":
                self._bracket(match)
            else:
                self._pause(match)
        self._turn_to(self.main)
        self.mentions.sort(key=lambda mention: mention.at)
        self.leading = attach(self.text, self.mentions)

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
            self.mentions.append(_in_words(self.sentence, phrase))

    def _cue(self, name: str, match: re.Match[str]) -> None:
        while name != "such" and self.inner and self.inner[-1].is_short and not self._goes_on(name, match):
            self._end_phrase()
        words = _Phrase("plain", match[0].lower(), match.start())
        if self.is_definition and name in ("if", "iff", "doubt"):
            self._turn_to(replace(words, mood="define" if name == "doubt" else "assume"))
        elif name in ("all", "for"):
            self.inner.append(replace(words, mood="all" if name == "all" else "for", is_short=True))
        elif name == "with" and not self._goes_on(name, match):
            self._with(words)
        elif name in _SUBORDINATE:
            self._subordinate(replace(words, mood=_SUBORDINATE[name]))
        elif name == "such" or (name == "so" and self.mentions and not self.mentions[-1].states):
            self._such_that(replace(words, mood="assume"), match)
        elif name in ("then", "so"):
            self._then(replace(words, mood="assert"))
        elif name == "have":
            self._have(replace(words, mood="assert"))
        elif name == "iff":
            self._equivalence(replace(words, mood="doubt"))
        elif name == "otherwise":
            self._otherwise(replace(words, mood="doubt"))
        elif name == "exists":
            self._exists(replace(words, mood="exists"))
        elif name in _MAIN:
            self._main_verb(replace(words, mood=_MAIN[name]))

    def _turn_to(self, phrase: _Phrase) -> None:
        """What is supposed in words alone is mentioned as a formula with no text."""
        self._end_phrases()
        main = self.main
        is_in_words = not re.search(f"[{FORMULA}{REFERENCE}]|following|:", self.text[main.start :].split(", ")[0])
        if main.cue in ("suppose", "assume") and is_in_words and (phrase.mood == "assert" or phrase is main):
            is_said = any(mention.at >= main.start for mention in self.mentions)
            self.mentions += [] if is_said else [_in_words(self.sentence, main)]
        self.main = phrase

    def _with(self, phrase: _Phrase) -> None:
        follows_a_reference = re.search(rf"{REFERENCE}[^,;{FORMULA}]{{0,12}}$", just_before(self.text, phrase.start))
        if self._phrase.mood in ("if", "goal", "deny", "doubt", "exists"):
            phrase.mood = self._phrase.mood
        elif follows_a_reference and phrase.cue in ("with", "at"):
            phrase.mood = "instance"
        else:
            phrase.mood = "for" if phrase.cue == "at" else "where"
        self.inner.append(replace(phrase, is_short=True))

    def _subordinate(self, phrase: _Phrase) -> None:
        current = self._phrase.mood
        if phrase.cue in ("by", "as", "from") and current in ("define", "if", "assume"):
            return  # As in "defined by".
        is_idle = phrase.mood in ("reason", "where") and current in ("doubt", "deny", "if")
        is_idle |= phrase.mood == "reason" and current == "goal"
        is_idle |= phrase.mood == "if" and current == "deny" and not self.text[self.last : phrase.start].strip()
        self.inner.append(replace(phrase, mood=current) if is_idle else phrase)

    def _such_that(self, phrase: _Phrase, match: re.Match[str]) -> None:
        current = self._phrase
        if current.mood in CONDITIONS:
            current.is_short = current.is_used = False
        elif current.mood not in ("goal", "doubt", "deny", "exists") and not self._is_outcome(match):
            self._turn_to(phrase)

    def _then(self, phrase: _Phrase) -> None:
        """A goal or a doubt covers its consequences too."""
        if phrase.cue.startswith("impl") and self.mentions and self.last == self.mentions[-1].at + 1:
            self._premise(phrase.start)
        is_denied = (
            self._phrase.mood == "deny" and not self._phrase.is_used and "," not in self.text[self.last : phrase.start]
        )
        if is_denied or (self._phrase.mood == "where" and phrase.cue == "follows"):
            return
        is_new_clause = self.main.cue != "otherwise" and self.text[: phrase.start].endswith((", ", ", and "))
        is_held = self.main.mood == "goal" or (self.main.mood == "doubt" and not is_new_clause)
        self._turn_to(self.main if is_held else phrase)

    def _exists(self, phrase: _Phrase) -> None:
        is_held, is_short = self.main.mood in ("goal", "doubt"), phrase.cue == "for some"
        if is_held or self._phrase.mood in ("all", "if"):
            self.inner.append(replace(phrase, mood="doubt", is_short=is_short))
        elif self.inner or (is_short and self.main.mood != "assume"):
            self.inner.append(replace(phrase, is_short=is_short))
        elif self.main.mood != "assume":
            self._turn_to(phrase)

    def _main_verb(self, phrase: _Phrase) -> None:
        current = self._phrase
        if current.mood == "deny" and not current.is_used and not self.text[self.last : phrase.start].strip():
            return  # As in "we do not assume".
        if self.inner and current.mood == "if" and phrase.mood in ("define", "assume") and not current.is_used:
            self.inner.pop()  # "If we let" is no condition.
            self._turn_to(phrase)
        elif self.inner and phrase.mood == "define" and current.mood in ("where", "if", "reason"):
            self.inner[-1] = current if current.mood == "if" else replace(phrase, mood="where")
        else:
            self._turn_to(phrase)

    def _bracket(self, match: re.Match[str]) -> None:
        """What a remark in brackets does to the mood ends with it."""
        if match[0] == "(":
            self.outside.append((self.main, self.inner))
            self.inner = [*self.inner]
        elif self.outside:
            main, inner = self.outside.pop()
            self.inner = [own for own in self.inner if all(own is not other for other in inner)]
            self._end_phrases()
            self.main, self.inner = main, inner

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
            self._turn_to(phrase)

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
        self._turn_to(phrase)

    def _pause(self, match: re.Match[str]) -> None:
        following = just_after(self.text, match.end()).lstrip()
        if match[0] == ";":
            self._end_phrases()
            self.main = _Phrase(self.default) if self.main.mood != "assume" or following[:1].isupper() else self.main
            return
        if _RESTATES.match(following) or _RESTATED.search(just_before(self.text, match.start())):
            return
        formula = self.sentence.formulas.get(self.text.find(FORMULA, match.end()))
        is_listed = match[0] == "," and following.startswith(FORMULA) and formula and not formula.display
        is_listed = is_listed and self._phrase.is_used
        if is_listed and formula and self._phrase.mood != "where":
            rest = self.text[self.text.find(FORMULA, match.end()) + 1 :]
            is_listed = bool(re.match(rf" ?(,|and) .*{FORMULA}", rest)) or (
                self._phrase.mood in ("all", "for") and formula.content.is_range and self._is_trailing()
            )
        is_more = following.startswith("and ") and (
            self._phrase.mood == "where" or following.startswith(f"and {FORMULA}")
        )
        if not (is_listed or is_more or (self._phrase.cue in ("where", "here") and not self._phrase.is_used)):
            self._end_phrases()

    def _is_trailing(self) -> bool:
        return any(mention.states and mention.mood not in CONDITIONS for mention in self.mentions)

    def _formula(self, at: int) -> None:
        formula, between = self.sentence.formulas[at], self.text[self.last : at]
        while self.inner and self._is_over(self.inner[-1], at, between):
            self._end_phrase()
        phrase, earlier = self._phrase, self.mentions[-1] if self.mentions else None
        mention = Mention(formula, at, phrase.mood, phrase.cue, phrase.start, is_joined=phrase.is_used)
        if not (earlier and ends_a_count(earlier, formula, between)):
            qualify(mention, earlier, self.text, between)
            phrase.is_used = True
            self.mentions.append(mention)

    def _is_over(self, phrase: _Phrase, at: int, between: str) -> bool:
        formula = self.sentence.formulas[at]
        if phrase.is_used and "and" in between and _OWN_CONDITION.match(self.text, at + 1) and self._is_trailing():
            return phrase.mood in CONDITIONS and formula.content.states and not formula.content.is_range
        is_apart = formula.display and not re.search(r"\b(and|that) $", between)
        if phrase.is_used and is_apart and (phrase.is_short or phrase.mood != "where"):
            return phrase.mood not in ("goal", "deny")
        if not phrase.is_short:
            is_source = phrase.mood == "reason" and formula.display and not re.search(r"(that|y|ion) $|^ $", between)
            return bool(is_source)
        if not phrase.is_used:
            is_range = phrase.mood in ("all", "for") or (phrase.cue.endswith("ing") and bool(between.strip()))
            return len(between.split()) > _FARTHEST_RANGE or (is_range and formula.display is not None)
        is_a_range = formula.content.is_range or self.text[: self.last].endswith("with")
        is_other = phrase.mood in ("all", "for") and not is_a_range and (self._is_trailing() or "and" not in between)
        return is_other or not _JOINED.fullmatch(between)
