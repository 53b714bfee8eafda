"""All that the judgement on one step depends on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from ....theory.latex.narrative.scenes import Fact, Gap, Scene
from ....theory.latex.reading.hints import Hints, hints
from ....theory.latex.syntax.nodes import latex, letters

_MOST_STATEMENTS, _MOST_SORTS, _ROUNDS = 24, 30, 3


@dataclass(frozen=True, eq=False)
class Question:
    scene: Scene
    facts: tuple[Fact, ...] = ()  # Those that share letters with it, the nearest first.
    gaps: tuple[Gap, ...] = ()

    @cached_property
    def key(self) -> str:
        """It names no place, so it stays the same when the text round the step moves."""
        scene = self.scene
        links = [
            (latex((*link.lhs, link.sign, *link.rhs)), [(c.kind, latex(c.row), c.text) for c in link.clauses])
            for link in scene.links
        ]
        facts = [(fact.item, fact.kind, fact.is_cited, fact.is_local, fact.is_hedged) for fact in self.facts]
        gaps = [(gap.text, gap.is_cited) for gap in self.gaps]
        parts = scene.position, scene.role, scene.is_meant_false, scene.problem, links, facts, gaps, self._hints
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def _hints(self) -> list[object]:
        if self.scene.role != "step" or not self.scene.links:
            return []
        used = frozenset[str]().union(*(letters(link.lhs + link.rhs) for link in self.scene.links))
        used = used.union(*(fact.letters for fact in self.facts))
        found: Hints = hints(self.scene.display.nearby)
        own = [(name, hint, found.sizes.get(name)) for name, hint in found.items() if name.split("_")[0] in used]
        return [sorted(own), sorted(found.described & used), found.has_other_norm]


def _promise(fact: Fact, distance: int, known: frozenset[str]) -> float:
    """Higher for a fact that is mostly about the letters at hand, and near."""
    shared = len(fact.letters & known)
    nearness = 1 / (1 + distance / 8)
    return 3 * fact.is_cited + 2 * shared / len(fact.letters) + fact.is_local + nearness + min(shared, 4) / 4


def question_for(scene: Scene) -> Question:
    if scene.role != "step" or not scene.links:
        return Question(scene)
    own = known = letters(scene.link.lhs + scene.link.rhs)
    statements = {k: fact for k, fact in enumerate(scene.facts) if fact.kind != "sort" and fact.letters}
    distance = {k: n for n, k in enumerate(statements)}
    chosen: set[int] = set()
    for turn in range(1, _ROUNDS + 1):
        near = (k for k, fact in statements.items() if k not in chosen and fact.letters & known)
        ranked = sorted(near, key=lambda k, known=known: -_promise(statements[k], distance[k], known))
        chosen.update(ranked[: _MOST_STATEMENTS * (turn + 1) // (_ROUNDS + 1) - len(chosen)])
        known = known.union(*(statements[k].letters for k in chosen))
    chosen.update(
        [k for k, fact in enumerate(scene.facts) if fact.kind == "sort" and fact.letters & known][:_MOST_SORTS]
    )
    gaps = tuple(gap for gap in scene.gaps if gap.is_cited or gap.letters & own)
    return Question(scene, tuple(scene.facts[k] for k in sorted(chosen)), gaps)
