from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import strategies as st

from boundcheck.verify import Bound, Sampled, Screen, Table, claim, upper
from boundcheck.verify.checks.kinds import Cited, Formula
from boundcheck.verify.records.highlights import MainTheorem, Overview


@pytest.fixture(autouse=True)
def small_paper(monkeypatch):
    checks = [
        Cited("small.thm-1", "A quoted theorem."),
        Formula("small.eq-2", claim("x^2 > 0"), expect="fails"),
        Formula("small.eq-2.corrected", claim("x^2 >= 0"), rests_on=("small.thm-1",)),
        Formula("small.cor-3", claim("x^2 + 1 > 0"), rests_on=("small.eq-2.corrected",), source="Corollary 3"),
        Formula("small.cor-4", claim("x^2 + 2 > 0"), rests_on=("small.eq-2",)),
    ]
    tables = {"small.values": lambda settings: Table("small.values", "Seeds", ["seed"], [[upper(settings.seed)]])}
    theorems = [MainTheorem("eq-2", "squares", "allow 0"), MainTheorem("thm-1", "quoted"), MainTheorem("gone", "")]
    overview = Overview("A small paper", theorems, {"eq-2": "0 is a square"})
    paper = SimpleNamespace(checks=lambda: checks, TABLES=tables, OVERVIEW=overview)
    for module in ("papers", "commands.table_files"):
        monkeypatch.setattr(f"boundcheck.verify.{module}.PAPERS", ("small",))
        monkeypatch.setattr(f"boundcheck.verify.{module}.paper", lambda name: paper)


def test_a_selection_is_judged_with_its_premises_and_reported_without_them(boundcheck):
    done = boundcheck("verify", "small.cor", "--format", "json")
    assert (done.status, done.verdicts) == (1, {"small.cor-3": "proved", "small.cor-4": "undecided"})


def test_the_summary_gives_main_theorems_faults_and_failures(boundcheck):
    done = boundcheck("verify")
    lines = [" ".join(line.split()) for line in done.out.splitlines()]
    assert lines[2:8] == [
        "eq-2 squares refuted counterexample",
        "repaired allow 0 proved a certificate, from 1 cited lemma",
        "thm-1 quoted cited",
        "gone not checked",
        "Substantive fault",
        "eq-2 refuted 0 is a square",
    ]
    assert done.status == 1 and "small.cor-4: undecided" in done.out and "small.cor-3" not in done.out
    assert "small.cor-3: proved" in boundcheck("verify", "--all").out
    assert len(boundcheck("verify", "--format", "json").verdicts) == 5


def test_an_expected_erratum_passes(boundcheck):
    assert boundcheck("verify", "small.eq-2").status == 0


@pytest.mark.parametrize("command", [["verify", "small.eq", "cor-3"], ["show", "small.cor3"]])
def test_an_unknown_name_is_bad_input(boundcheck, command):
    done = boundcheck(*command)
    assert done.status == 2 and "did you mean 'small.cor-3'" in done.err


def test_show_draws_what_a_claim_rests_on(boundcheck):
    out = boundcheck("show", "small.cor-3").out
    assert "Source\n    Corollary 3" in out
    assert "Rests on\n    small.eq-2.corrected: proved" in out and "\n        small.thm-1: cited" in out


def test_built_in_tables(boundcheck):
    assert boundcheck("table", "--out", "all", "--seed", 42).out.split() == [
        f"all/{name}.tex" for name in ("summary", "errata", "verdicts", "evidence", "small.values", "tables")
    ]
    assert "$42$" in Path("all/small.values.tex").read_text()
    assert "did you mean 'errata'" in boundcheck("table", "erata").err


def test_the_table_of_evidence_tells_which_constructions_were_refuted(boundcheck, latex_faults, monkeypatch):
    def erring(share):
        return Bound(claim("error <= m"), lambda case: {"m": case["m"], "error": share * case["m"] // 4})

    theorem = Sampled(
        "small.thm-5",
        "words",
        st.fixed_dictionaries({"m": st.sampled_from([4, 8, 64])}),
        erring(1),
        screen=Screen([0], [1], lambda rows: rows[:, 0] / 4, lambda _: {"m": 128}),
        spoiled={"construction: far off": erring(8), "construction: near": erring(2), "a lower bound": erring(8)},
    )
    monkeypatch.setattr("boundcheck.verify.commands.table_files.catalogue", lambda: {theorem.name: theorem})
    assert boundcheck("table", "evidence", "verdicts", "--device", "cpu").status == 0
    (row,) = (line for line in Path("tables/evidence.tex").read_text().splitlines() if line.startswith("small"))
    _, screened, certified, ranges, ratio, _, refuted = row.removesuffix(r" \\").split(" & ")
    assert (screened, certified, ratio) == ("$100{,}000$", "$4$", "$0.250$") and "128" in ranges
    assert refuted == "far off; NOT near (supported)"
    assert "construction" not in Path("tables/verdicts.tex").read_text()
    assert not latex_faults(Path("tables/tables.tex").resolve())
