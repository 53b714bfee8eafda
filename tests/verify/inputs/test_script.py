from pathlib import Path

import pytest

from boundcheck.verify.inputs.arguments import read_file

OPENING = "from boundcheck.verify import *\nfine = claim('x^2 >= 0')\n"
FALSE = "claim('x^2 >= x')"


@pytest.fixture
def read(tmp_path):
    def collect(script, name="main.py"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(OPENING + script.replace("FALSE", FALSE))
        return read_file(path)

    return collect


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ("lemmas = {'a': FALSE}", "lemmas-a"),
        ("lemmas = {FALSE: 'a'}", "x^2 >= x"),
        ("lemmas = {FALSE}", "lemmas-1"),
        ("lemmas = [[], [(1, FALSE)]]", "lemmas-2-1-2"),
        ("lemmas = (FALSE for _ in 'a')", "lemmas-1"),
        ("lemmas = {'a': map(claim, ['x^2 >= x'])}", "lemmas-a-1"),
        ("class Lemmas:\n    first = FALSE", "Lemmas.first"),
        ("import types\nlemmas = types.SimpleNamespace(first=FALSE)", "lemmas.first"),
        ("class Box:\n    __slots__ = ['a']\nbox = Box()\nbox.a = FALSE", "x^2 >= x"),
        ("import numpy\nlemmas = numpy.array([FALSE])", "x^2 >= x"),
        ("_hidden = FALSE", "_hidden"),
        ("loop = []\nloop += [loop, [FALSE]]", "loop-2-1"),
        ("FALSE", "x^2 >= x"),
        ("a = FALSE\na = fine", "x^2 >= x"),
        ("def local():\n    a = FALSE\nlocal()", "x^2 >= x"),
        ("a = Formula('lost', FALSE)\na = None", "lost"),
        ("a = Fails(FALSE)", "a"),
        ("_a = {1: FALSE}\nshown = Table('t', 'c', ['h'], [[_a[1]]])", "_a-1"),
    ],
)
def test_a_claim_is_found_wherever_it_is(read, script, name):
    found = read(script)
    assert not found.errors
    assert [(c.name, c.heading().statement) for c in found.checks] == [("fine", "x^2 >= 0"), (name, "x^2 >= x")]


@pytest.mark.parametrize(
    "script",
    [
        "_a = FALSE\nwhole = Reduction('whole', 'Words', 'Plain.', [Fails(_a)])",
        "_a = FALSE\nwhole = Reduction('whole', 'Words', 'Plain.', lambda: [Fails(_a), claim('1 < 2')])",
        "wrong = {'a': [FALSE]}\nwhole = Reduction('whole', 'Words', 'Plain.', [fine], spoiled=wrong)",
        "whole = Cited('whole', 'Words', Formula('case', FALSE))",
        "import dataclasses\nwhole = dataclasses.replace(Formula('draft', FALSE), name='whole')",
        "whole = claim('1 < 2')\nshown = Table('t', 'c', ['h'], [[FALSE]])\nTABLES = {'t': lambda: FALSE}",
        "import itertools, sys\nwhole, others = claim('1 < 2'), [itertools.count(), sys.stdin]",
        "def bound(c):\n    return claim(f'1 < {c}')\nwhole = claim('1 < 2')",
    ],
)
def test_a_part_of_a_check_is_not_checked_alone(read, script):
    found = read(script)
    assert not found.errors and [check.name for check in found.checks] == ["fine", "whole"]


def test_a_check_that_takes_one_claim_from_a_container_does_not_hide_the_rest(read):
    found = read("all = {'a': claim('1 < 2'), 'b': FALSE}\nwhole = Reduction('whole', 'W', 'P', lambda: [all['a']])")
    assert [check.name for check in found.checks] == ["fine", "all-b", "whole"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("def lemmas():\n    yield FALSE", "main.py:4: this claim is never made"),
        ("lemmas = {'a': lambda: FALSE}", "main.py:3: this claim is never made"),
        ("class A:\n    @property\n    def a(self):\n        return FALSE", "main.py:6: this claim is never made"),
        ("if __name__ == '__main__':\n    a = FALSE", "that block is not run"),
        ("import itertools\na = itertools.repeat(fine)", "yields more than 10,000"),
        ("a = (claim(text) for text in ['x <'])", "main.py:3: "),
        ("a = [Cited('a', 'W'), Cited('a', 'V'), Cited('b', 'U', rests_on='a')]", "2 checks have that name"),
        ("1/0", "main.py:3: ZeroDivisionError"),
        ("def", "main.py:3: SyntaxError"),
    ],
)
def test_what_cannot_be_checked_is_an_error(read, script, message):
    [error] = read(script).errors
    assert message in str(error)


def test_each_script_imports_its_own_neighbour(read):
    for folder, text in (("one", "1 < 2"), ("two", "2 < 1")):
        read(f"lemma = claim('{text}')", f"{folder}/neighbour_lemmas.py")
        found = {check.name: check for check in read("import neighbour_lemmas as near", f"{folder}/main.py").checks}
        assert found["near.lemma"].heading().statement == text


def test_the_command_checks_them_and_gives_their_lines(boundcheck):
    Path("main.py").write_text(f"{OPENING}print('noise')\nmore = [fine, {{'a': {FALSE}}}]")
    done = boundcheck("check", "main.py", "--format", "json")
    assert (done.status, done.verdicts) == (1, {"fine": "proved", "more-2-a": "refuted"})
    assert [result["location"] for result in done.json["results"]] == ["main.py:2", "main.py:4"]
    Path("main.py").write_text("x = 1")
    assert "nothing to check" in boundcheck("check", "main.py").err
