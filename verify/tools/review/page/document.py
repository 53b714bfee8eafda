"""Putting the page together. All the manuscript's text is escaped, by the template or by the converter."""

import os
import re
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from .....theory.errors import InputError
from .....theory.latex.narrative.scenes import Block, Inline, Scene
from .....theory.latex.syntax.displays import Display
from .....theory.latex.syntax.tokens import Token, tokenize
from ....reports.terminal import printable
from ....run.files import write_text
from ..reviewed import Review, ReviewedStep
from .display_rows import DisplayRow, display_rows, whole_row
from .highlighting import highlighted
from .mathml import formula
from .text_mode import OTHER, Break, Label, Other, Printed, Reference, Words, printed

_FOLDER = Path(__file__).parent
_STATEMENTS = ("theorem", "assumption", "definition", "proof")  # Shown whole, with or without steps.
_SHORT_SIDE = 24  # Tokens. The relations of a chain are aligned after a left side of at most this many.


@dataclass
class ShownRow:
    lhs: Markup
    indent: Markup  # The chain's left side, unseen.
    lines: list[Markup]
    remarks: list[Markup]
    labels: list[str]
    number: int | None = None  # Of its step.


@dataclass
class Paragraph:
    parts: list[Markup] = field(default_factory=list)
    is_item: bool = False


@dataclass
class ShownBlock:
    anchor: str
    block: Block
    title: Markup
    content: list[Paragraph | list[ShownRow]]
    labels: list[str]
    counts: Counter[str] = field(default_factory=Counter)  # Of a heading: the statuses up to the next.


def refuse_bad_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError("the page needs a file name that ends in .html", str(path))


def write_page(review: Review, path: Path) -> None:
    refuse_bad_name(path)
    write_text(path, page_of(review), review.narrative.files)


def page_of(review: Review) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    style, script = (Markup((_FOLDER / name).read_text(encoding="utf-8")) for name in ("page.css", "page.js"))
    allowed_script = b64encode(sha256(script.encode()).digest()).decode()
    template = environment.get_template("page.html")
    return template.render(review=review, page=_Page(review), style=style, script=script, allowed_script=allowed_script)


def _printed(block: Block) -> Iterator[Printed | Display]:
    """A display that a stray command took for its argument comes last."""
    others = {n: part for n, part in enumerate(block.parts) if not isinstance(part, Token)}
    for item in printed(p if isinstance(p, Token) else Token(OTHER, line=n) for n, p in enumerate(block.parts)):
        part = others.pop(item.token.line) if isinstance(item, Other) else item
        yield part.tokens if isinstance(part, Inline) else part
    yield from (part for part in others.values() if isinstance(part, Display))


def _labels(tokens: list[Token]) -> list[str]:
    return [item.name for item in printed(tokens) if isinstance(item, Label)]


class _Page:
    def __init__(self, review: Review) -> None:
        self.review, self.name = review, Path(review.path).name
        self.files = re.compile("|".join(re.escape(str(file)) for file in review.narrative.files))
        self.numbers = {id(step): number for number, step in enumerate(review.steps)}
        self.in_display: dict[int, list[int]] = defaultdict(list)
        for number, scene in enumerate(review.narrative.scenes):
            self.in_display[id(scene.display)].append(number)
        self.anchors: dict[str, str] = {}  # Of the places and labels that are on the page.
        chosen = [(f"b{n}", block, self._chosen(block)) for n, block in enumerate(self._blocks())]
        chosen = [(anchor, block, items) for anchor, block, items in chosen if items or block.kind == "heading"]
        for anchor, block, items in chosen:
            self._note_anchors(anchor, block, items)
        self.blocks = self._under_headings([self._shown(*entry) for entry in chosen])

    def _blocks(self) -> list[Block]:
        """Every step is shown, even that of a display in a title or the preamble."""
        blocks = self.review.narrative.blocks
        placed = {id(part) for block in blocks for part in block.parts if isinstance(part, Display)}
        stray = {id(s.display): s.display for s in self.review.narrative.scenes if id(s.display) not in placed}
        return [*blocks, *(Block("text", "", display.opening.place, [display]) for display in stray.values())]

    def _chosen(self, block: Block) -> list[Printed | Display]:
        """Of running text, only the paragraphs that lead to a step, or follow on from one."""
        paragraphs: list[list[Printed | Display]] = [[]]
        for item in _printed(block):
            if isinstance(item, Break):
                paragraphs.append([])
            paragraphs[-1].append(item)
        has_steps = [any(id(part) in self.in_display for part in paragraph) for paragraph in paragraphs]
        if block.kind in _STATEMENTS or (block.kind != "text" and any(has_steps)):
            return [item for paragraph in paragraphs for item in paragraph]
        return [item for paragraph, is_kept in zip(paragraphs, has_steps, strict=True) if is_kept for item in paragraph]

    def _note_anchors(self, anchor: str, block: Block, items: list[Printed | Display]) -> None:
        self.anchors[block.location] = anchor
        if block.kind in _STATEMENTS:
            self.anchors |= {part.place: anchor for part in block.parts if isinstance(part, Token)}
        for item in items:
            if isinstance(item, Label):
                self.anchors[item.name] = anchor
            elif isinstance(item, list):
                self.anchors |= {token.place: anchor for token in item[:1]}
            elif isinstance(item, Display):
                numbers = self.in_display.get(id(item), [])
                names = [item.opening.place, *_labels(item.tokens)]
                self.anchors |= dict.fromkeys(names, f"s{numbers[0]}" if numbers else anchor)
                self.anchors |= {self.review.steps[number].location: f"s{number}" for number in numbers[::-1]}

    def _shown(self, anchor: str, block: Block, items: list[Printed | Display]) -> ShownBlock:
        content: list[Paragraph | list[ShownRow]] = []
        paragraph = Paragraph()
        for item in (*items, Break()):
            if not isinstance(item, Break | Display):
                paragraph.parts.append(self._inline(item))
                continue
            content += [paragraph] if any(part.strip() for part in paragraph.parts) else []
            content += [list(self._rows(item))] if isinstance(item, Display) else []
            paragraph = Paragraph(is_item=isinstance(item, Break) and item.is_item)
        labels = [item.name for item in items if isinstance(item, Label)] if block.kind in _STATEMENTS else []
        # A title has lost its commands, but kept the labels that it refers to.
        words = (f"\\ref{{{w}}}" if w in self.anchors and not w.isalpha() else w for w in block.title.split())
        return ShownBlock(anchor, block, self._text(list(tokenize(" ".join(words)))), content, labels[:1])

    def _under_headings(self, blocks: list[ShownBlock]) -> list[ShownBlock]:
        """A heading with nothing under it is left out."""
        kept: list[ShownBlock] = []
        heading = None
        for shown in blocks:
            if shown.block.kind == "heading":
                heading = shown
                continue
            if heading and not heading.counts:
                kept.append(heading)
            if heading:
                numbers = (row.number for part in shown.content if isinstance(part, list) for row in part)
                heading.counts.update(["block", *(self.review.steps[n].status for n in numbers if n is not None)])
            kept.append(shown)
        return kept

    def _text(self, tokens: list[Token]) -> Markup:
        return Markup().join(map(self._inline, printed(tokens)))

    def _inline(self, item: Printed) -> Markup:
        if isinstance(item, Words):
            text = escape("".join(c for c in item.text if c.isprintable() or c.isspace()))
            for style in dict.fromkeys(item.styles):
                text = Markup("<{0}>{1}</{0}>").format(style, text)
            return text
        if isinstance(item, Reference):
            return self._link(item.label, item.label, "reference")
        return formula(item) if isinstance(item, list) else Markup()

    def _link(self, target: str, text: str, kind: str) -> Markup:
        if anchor := self.anchors.get(target):
            return Markup('<a class="{}" href="#{}">{}</a>').format(kind, anchor, printable(text))
        return Markup('<span class="{}">{}</span>').format(kind, printable(text))

    def _rows(self, display: Display) -> Iterator[ShownRow]:
        numbers = self.in_display.get(id(display), [])
        scenes = [self.review.narrative.scenes[number] for number in numbers]
        rows = display_rows(display.tokens, [scene.link for scene in scenes]) if scenes and scenes[0].links else None
        if rows is None:
            yield self._row(whole_row(display.tokens), Markup(), numbers[0] if len(numbers) == 1 else None)
            for number in numbers if len(numbers) > 1 else ():
                yield ShownRow(Markup(), Markup(), [self.as_read(self.review.steps[number])], [], [], number)
            return
        indent = Markup()
        for row, number in zip(rows, numbers, strict=True):
            if row.lhs:
                indent = formula(row.lhs, is_display=True) if len(row.lhs) <= _SHORT_SIDE else Markup()
            yield self._row(row, indent, number)

    def _row(self, row: DisplayRow, indent: Markup, number: int | None) -> ShownRow:
        has_sign = number is not None and bool(self.review.narrative.scenes[number].links)
        lines = [formula(line, True, has_sign or n > 0) for n, line in enumerate(row.lines)]
        remarks = [self._text(remark) for remark in row.remarks]
        return ShownRow(formula(row.lhs, is_display=True), indent, lines, remarks, row.labels, number)

    def _scene(self, step: ReviewedStep) -> Scene:
        return self.review.narrative.scenes[self.numbers[id(step)]]

    # The rest is for the template.

    def as_read(self, step: ReviewedStep, is_repaired: bool = False) -> Markup:
        link = self._scene(step).link
        edit = step.rewritten.edit if step.rewritten else link
        old, new = (*link.lhs, link.sign, *link.rhs), (*edit.lhs, edit.sign, *edit.rhs)
        return highlighted(new, old) if is_repaired else highlighted(old, new)

    def short(self, text: str) -> str:
        """With each file named from the manuscript's folder, so that the page tells nothing of the machine."""
        return self.files.sub(lambda file: os.path.relpath(file.group(), Path(self.review.path).parent), text)

    def place(self, location: str) -> Markup:
        return self._link(location, self.short(location), "place")

    def anchor(self, step: ReviewedStep) -> str:
        return f"s{self.numbers[id(step)]}"
