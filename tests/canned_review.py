"""A judge that looks at no mathematics, for the tests of all that surrounds the real one."""

import os
import time
from pathlib import Path

from boundcheck.theory.latex.syntax.nodes import latex
from boundcheck.verify.tools.review import reviewer
from boundcheck.verify.tools.review.edits import edits
from boundcheck.verify.tools.review.judgement import Judgement


class CannedJudge:
    """The first letter of a step's right side says what becomes of it. Workers are forked, so they keep a log."""

    def __init__(self, monkeypatch, folder):
        self.log = Path(folder) / "judged.log"
        self.log.write_text("")
        monkeypatch.setattr(reviewer, "judge", self)
        monkeypatch.setattr(reviewer._Judging, "preload", lambda self: ())
        monkeypatch.setenv("BOUNDCHECK_CACHE_DIR", str(Path(folder) / "cache"))

    def judged(self):
        """The right sides that were judged since the last call."""
        found = sorted(self.log.read_text().splitlines())
        self.log.write_text("")
        return found

    def __call__(self, question, settings):
        scene = question.scene
        if not scene.links:
            return Judgement("unread", scene.problem)
        rhs = latex(scene.link.rhs)
        with self.log.open("a") as log:
            print(rhs, file=log)
        read = {
            "statement": latex((*scene.link.lhs, scene.link.sign, *scene.link.rhs)),
            "facts": tuple((k, fact.item) for k, fact in enumerate(question.facts)),
            "comment": "% check: a > 0",
        }
        match rhs[0]:
            case "s":
                edit = next(k for k, edit in enumerate(edits(scene)) if edit.kind == "direction")
                return Judgement("suspect", "it is false", witness={"a": "1"}, edit=edit, weight=len(rhs), **read)
            case "m":  # The middle of a chain, or what follows it, is mended by turning a plus sign round.
                edit = next(k for k, edit in enumerate(edits(scene)) if "m-1" in (latex(edit.lhs), latex(edit.rhs)))
                return Judgement("suspect", "it is false", witness={"a": "1"}, edit=edit, **read)
            case "c":
                return Judgement("conditional", "algebra", needs=("a > 0",), **read)
            case "o":
                return Judgement("open", "no proof was found", **read)
            case "u":
                return Judgement("unread", "it is not read")
            case "d":
                return Judgement("definition", "it defines a symbol")
            case "r":
                raise ZeroDivisionError("division by zero")
            case "k":
                os._exit(3)
            case "t":
                time.sleep(600)
        return Judgement("follows", "algebra", explanation=("Both sides are the same.",), **read)


def manuscript(*displays, name="paper.tex", preamble="", before=""):
    """The first display is on line 4, and each takes one line."""
    body = "\n".join(f"Then \\[ {display} \\]" for display in displays)
    opening = f"\\documentclass{{article}}{preamble}\n\\begin{{document}}{before}\n\\begin{{proof}}\n"
    Path(name).write_text(f"{opening}{body}\n\\end{{proof}}\n\\end{{document}}\n")
    return Path(name)
