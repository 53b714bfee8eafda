"""What reaches the kernel must say something."""

import pytest

from boundcheck.theory.formula.lemma_names import as_sorted
from boundcheck.theory.papers.formulas import claim_of, entries
from boundcheck.theory.terms.renaming import canonical
from boundcheck.theory.terms.sorted_operations import RELATIONS
from boundcheck.verify import claim
from boundcheck.verify.checks.kinds import Reduction
from boundcheck.verify.checks.kinds.formula import FormulaEntry
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.kernel.sequents.linear_form import linear_form
from boundcheck.verify.papers import catalogue
from boundcheck.verify.records.settings import Settings


def says_nothing(stated):
    """Some part is X == X, or is a hypothesis, perhaps multiplied out."""

    def key(part):
        return (part.op, linear_form().term(part.args[0] - part.args[1])) if part.op in RELATIONS else canonical(part)

    def is_reflexive(part):
        return part.op in RELATIONS and canonical(part.args[0]) is canonical(part.args[1])

    stated = as_sorted(stated)
    given = {key(part) for part in stated.given}
    return any(is_reflexive(part) or key(part) in given for part in stated.statement)


def test_empty_claims_are_recognised():
    assert says_nothing(claim(["m == m", "d*m == d*m"]))
    assert says_nothing(claim("abs(f - (p + a - b)) <= c", "abs((f - p) - (a - b)) <= c"))
    assert not says_nothing(claim("(a + b)^2 == a^2 + 2*a*b + b^2"))


def test_no_formula_or_obligation_is_empty():
    checks = catalogue().values()
    stated = [(check.name, check.claim) for check in checks if isinstance(check, FormulaEntry)]
    assert len(stated) > len(checks) / 2
    stated += [(check.name, goal.stated) for check in checks if isinstance(check, Reduction) for goal in check.goals()]
    assert [name for name, item in stated if says_nothing(item)] == []


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("encdec.rem-c.2", "<= m_E", "< m_E"),
        ("rademacher.rem-4.2-convex", "mass >= 0", "mass <= 0"),
        ("rademacher.thm-4.5-constant", "(2 + 1/sqrt(2))", "2.7"),
    ],
)
def test_a_false_version_of_a_formula_is_refuted(name, right, wrong):
    paper, _, own = name.partition(".")
    entry = entries(paper)[own]
    changed = {key: [text.replace(right, wrong) for text in entry.get(key, ())] for key in ("given", "declare")}
    false = claim_of({**changed, "statement": entry["statement"].replace(right, wrong)})
    assert settle(false, Settings(timeout=120, device="cpu")).result.verdict == "refuted"
