import pytest

from boundcheck.theory.papers import PAPERS
from boundcheck.verify.papers import paper


@pytest.mark.parametrize("name", PAPERS)
def test_an_overview_names_the_papers_claims_and_every_repair(name):
    overview = paper(name).OVERVIEW
    expected = {check.name.removeprefix(f"{name}."): check.heading().expect for check in paper(name).checks()}
    assert {expected[fault] for fault in overview.faults} == {"fails"}
    for theorem in overview.theorems:
        assert bool(theorem.repair) == (expected[theorem.name] == "fails") == (theorem.name in overview.faults)
        assert not theorem.repair or expected[f"{theorem.name}.corrected"] == "holds"


@pytest.mark.parametrize("name", PAPERS)
def test_each_claim_that_fails_is_under_exactly_one_fault(name):
    overview = paper(name).OVERVIEW
    failing = [check.name.removeprefix(f"{name}.") for check in paper(name).checks() if check.expect == "fails"]
    faults = [fault for kind in overview.errata.values() for fault in kind]
    assert sorted([*faults, *overview.repeats]) == sorted(failing)
    assert set(overview.repeats.values()) <= set(faults)
