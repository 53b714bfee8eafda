"""The words that say what a sentence does with the formulas after them."""

import re
from dataclasses import dataclass, field
from typing import Literal

from .plain_formulas import Content
from .sentences import Formula

# plain: no word says.  all, for: a quantifier, and a range that may be a case.  instance: a value for a lemma's letter.
Mood = Literal[
    "plain", "assert", "reason", "recall", "define", "where", "assume", "exists", "if", "all", "for", "instance",
    "goal", "doubt", "deny",
]  # fmt: skip
CONDITIONS = ("if", "all", "for")

_VERB = (
    r"(?:^|(?<=[,;:(] )|(?<=\()|(?<=\bwe )|(?<=\band )|(?<=\bnow )|(?<=\bthen )|(?<=\bus )|(?<=ly )|(?<=\bcan )"
    r"|(?<=\balso ))"
)
_ADVERBS = r"(?:(?:will|shall|now|first|next|then|also|further|finally|only|just|still|thus|therefore|must|'ll) )*"
_PROVE = r"(?:show|prove|establish|verify|check|argue|demonstrate)"
_WORK_OUT = (
    r"(?:expand|compute|calculate|evaluate|(?:upper[- ]|lower[- ])?bound|estimate|control|rewrite|rearrange|simplify"
    r"|decompose|split|derive|analy[sz]e|examine|apply|combine|sum|integrate|differentiate)\b"
)
_CUES = {
    "chance": r"(?:with (?:\w+ )?probability|w\.p\.)(?: (?:of )?(?:at (?:least|most)|(?:greater|more|less) than"
    r"|exceeding))?"
    r"(?: §)?(?: over [\w ]*§?)?",
    "relative": r"(?:events?|probability|chance|(?:first|last) (?:time|round|step|iteration)) (?:that|when|where"
    r"|\w+ which)"
    r"|(?:(?:first|last|smallest|largest)|(?:set|number|fraction|collection) of) (?:\w+ ){0,3}?(?:§ )?(?:\w+ which"
    r"|where|when)"
    r"|(?:(?:first|last|smallest|largest) (?:\w+ ){0,2}§|(?:set|number|fraction|collection) of (?:\w+ ){0,3}?(?:\w+|§))"
    r" (?:such that|with|satisfying|that)",
    "otherwise": r"otherwise",
    "purpose": rf"(?:^|(?<=[,;] )|in order )to (?:{_PROVE}|see|bound|get|obtain|conclude|derive|complete|finish)"
    r"|to (?:ensure|guarantee|make|achieve|enforce|satisfy)|(?:proving|showing) that|for (?:proving|showing)",
    "goal": rf"(?:we|let us|let's) ?{_ADVERBS}(?:{_PROVE}|claim|(?:need|want|wish|aim|seek|require"
    r"|hope)(?! (?:an?|some|the following|to (?:define|introduce)) ))"
    r"|(?:suffices|sufficient|enough|remains?|left|have|going|like|try|able|turn|proceed|is|induction"
    rf"|needs?) to {_PROVE}"
    r"|(?:is|sufficient|enough) to (?:get|obtain|have)"
    r"|it suffices|is (?:enough|sufficient) that|(?:is|what's) left is|(?:goal|aim|claim)(?=:)|in order for"
    r"|(?:goal|aim|objective|plan|task|claim|statement|hypothesis) (?:is|becomes|reads|states)"
    r"|claim(?: that|:)"
    r"|(?:reduces?|boils down|amounts) to (?:proving|showing)|(?:by|start with|begin with) (?:proving|showing)"
    rf"|^{_PROVE}"
    r"|(?:will|would) (?:imply|follow|give|yield)|(?:will|to|must) be (?:shown|proved|proven)",
    "doubt": r"would|could|might|ideally|hopefully|whether|unless|suggests?|roughly|approximately|informally"
    r"|intuitively"
    r"|heuristically|(?:low|high)(?:er)?-order"
    r"|ignoring|neglecting|asymptotically|eventually|on average|in the limit|infinitely often"
    r"|conjecture|expect|tempting|instead of|rather than|e\.g|such as|typically|usually|often|sometimes"
    r"|either|may (?:be|not|have)|in the (?:best|worst) case|is said|we say",
    "deny": r"(?<!if )not(?! (?:hard|difficult|only|depend))|never|cannot|\w+n't|false|fails?|impossible|neither"
    r"|(?:remov|dropp?|relax)(?:e|ing)? the (?:assumption|condition)(?: that)?"
    r"|unlike|regardless of|without(?! loss)|wrong|contradicts?|rules? out"
    r"|nor|there (?:is|are|exists?) no|no(?! (?:more|less|\w+er|loss))",
    "iff": r"if and only if|iff|only (?:if|when)|equivalent(?:ly| to)?|in other words|(?:re)?written as",
    "such": r"such that|(?:large|small) enough (?:so )?that|s\.t|satisfying|subject to|for which|with the property"
    r"|obeying",
    "so": r"so that|so as to",
    "exists": r"there (?:must )?(?:exists?|is|are)|for some"
    r"|(?:we|one) can (?:find|pick|choose)(?= (?:an?|some|§))",
    "all": r"for (?:all|any|every|each|arbitrary)|(?:at|in|on) (?:each|every|any) (?:round|iteration|step|time)"
    r"|given any"
    r"|(?:against|over) (?:any|all|every)",
    "if": r"if|when(?:ever)?|provided|as soon as|as long as|so long as"
    r"|in (?:the (?:special |particular )?)?case(?: where| when| that)?|once|assuming"
    r"|on the event|^(?:on|under)(?= §)|condition(?:ed|al|ally|ing) on|under the (?:condition|assumption) that",
    "for": r"for(?! (?:now|the moment|the time being|simplicity|convenience))",
    "assume": r"suppose|assume[sd]?|without loss of generality|w\.?l\.?o\.?g|hypothesi[sz]e",
    "define": rf"let(?!(?: us| me|'s) {_ADVERBS}{_WORK_OUT})"
    r"|define[sd]?|denote[sd]?|introduce|fix|consider|given(?! that)|initiali[sz]e[sd]?|(?<=we )update"
    r"|(?:use|write)(?= §(?: and §)? (?:to|for) )"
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
    r"|leads? to|leading to|shows?|proves?|means|note|notice|observe|clearly|indeed|becomes|in particular"
    r"|we (?:\w+ )?(?:get|obtain|see|find|conclude|deduce|arrive|know|derive|bound|compute)|one (?:gets|obtains|can)"
    r"|(?:and|to) (?:get|obtain|find|conclude|see|deduce|arrive)",
    "have": r"we (?:\w+ )?have|one has|it holds|there holds|the following holds|satisf(?:y|ies)|achieves|guarantees",
}
CUE = re.compile(
    "|".join([*(rf"(?<![\w-])(?P<{name}>{pattern})(?![\w-])" for name, pattern in _CUES.items()), "[§¶,;:()]"]),
    re.IGNORECASE,
)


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
    is_hedged: bool = False  # Words round it that were not read may restrict it.
    is_announced: bool = False  # The text goes on to prove it.
    counted: Content | None = None  # For "$t = 1$ to $T$".

    @property
    def content(self) -> Content:
        return self.counted or self.formula.content

    @property
    def states(self) -> bool:
        return self.formula.display is not None or self.content.states
