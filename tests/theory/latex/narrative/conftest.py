import re

import pytest

from boundcheck.theory.latex.narrative.narration import narrate

_ENVIRONMENTS = {"t": "theorem", "p": "proof", "a": "assumption", "d": "definition", "l": "lemma", "e": "enumerate"}


@pytest.fixture
def narrated(tmp_path):
    """`<t>` opens a theorem, and `STEP(x)` is a display on x."""

    def narrative(text):
        text = re.sub(
            r"<(/?)(\w+)>", lambda m: f"\\{'end' if m[1] else 'begin'}{{{_ENVIRONMENTS.get(m[2], m[2])}}}", text
        )
        text = re.sub(r"STEP(?:\((\S*)\))?", lambda m: f"\\[ Q + {m[1] or 1} \\le 77 \\]", text)
        (tmp_path / "paper.tex").write_text(r"\newcommand{\R}{\mathbb{R}}\newcommand{\E}{\mathbb{E}}" + text)
        return narrate(tmp_path / "paper.tex")

    return narrative
