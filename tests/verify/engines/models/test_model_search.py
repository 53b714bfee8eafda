import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from boundcheck.numerics.search.models.gauss_newton import samples
from boundcheck.numerics.search.models.layout import Choices
from boundcheck.numerics.search.models.traits import Traits
from boundcheck.numerics.search.models.violation import Problem
from boundcheck.theory.formula.claim_reader import read_claim
from boundcheck.theory.formula.declarations import Declarations
from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.library.entries import library
from boundcheck.theory.terms.sort import INTEGER
from boundcheck.theory.terms.term import call, sym
from boundcheck.verify.checks.settle import settle, settle_with
from boundcheck.verify.engines.models import certification, model_search
from boundcheck.verify.engines.models.model_search import ModelSearch, Stage, met
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import Prover
from boundcheck.verify.engines.toolkit.search import Doubt, ModelsTried
from boundcheck.verify.inputs.claims_file import read_claims
from boundcheck.verify.kernel.certificate import encode, replay
from boundcheck.verify.kernel.goal import Fails
from boundcheck.verify.kernel.models.concrete_model import Model
from boundcheck.verify.records.settings import Settings

CASES = Path(__file__).parents[3] / "cases"
FILES = [CASES / "structured.toml", *sorted((CASES / "fresh_structured").glob("false-*.toml"))]
ENTRIES = {entry.name: entry for path in FILES for entry in read_claims(path).checks}
TRUE = [name for name, entry in ENTRIES.items() if entry.entry.values.get("expect", "holds") == "holds"]
# One for each kind of model.
KINDS = """v-entropy-boundary m-frobenius-dimension-free m-smallest-singular-wide m-golden-thompson-three
f-gd-nonconvex-last-iterate v-projection-sup-norm chung-rate-borderline multiplicative-chernoff-upper-any-deviation
l1-dimension-free normalising-lipschitz supremum-attained summable-squares-summable pairwise-product doob-constant-one
wald-without-independence selected-arm-unbiased mean-inverse-below random-gradient-decorrelated mirror-step-euclidean
gaussian-tail-halved-twice lipschitz-is-convex zero-product sign-gap delayed-recurrence density-mean-below-one
class-supremum-of-means kl-nearly-symmetric gaussian-mills-lower
tower-without-nesting f-convex-gap-half"""


def claim_of(statement, declare="", given=(), **rest):
    return read_claim(statement, Declarations(given, declare=declare.split("; ") if declare else (), **rest))


def searched(claim, **options):
    search = ModelSearch(claim, Prover(TACTICS), **options)
    return next(filter(None, map(search.round, range(3))), None), search


@pytest.fixture
def briefly(monkeypatch):
    stage = (Stage((0, 1, 2), 40, 8, 2, 1),)
    monkeypatch.setattr(model_search, "_ROUNDS", (stage, (), ()))


@pytest.mark.parametrize("name", KINDS.split())
def test_a_false_claim_is_refuted_and_its_certificate_replays(name):
    claim = ENTRIES[name].claim
    theorem, _ = searched(claim)
    assert replay(json.loads(json.dumps(encode(theorem)))).goal == Fails(claim)


def test_a_function_may_be_defined_for_one_index_and_on_part_of_the_line():
    claim = claim_of("f[t](x) > 0", "sequence function f", ["f[t](u) == log(u) for all u > 0", "x > 0"])
    assert searched(claim)[0].goal == Fails(claim)


def test_a_random_supremum_over_a_ball_is_taken_at_its_ends():
    claim = claim_of("E[Sup(dot(g, u), vector u with norm(u) <= 1)] <= norm(E[g])", "random vector g")
    assert searched(claim)[0].goal == Fails(claim)


def test_the_hypotheses_of_every_true_claim_are_met_and_none_is_refuted_at_a_glance():
    for claim in (ENTRIES[name].claim for name in TRUE):
        assert met(claim, Prover(TACTICS)).goal == Fails(claim.vacuity), claim.name
        assert claim.constants or not ModelSearch(claim, Prover(TACTICS)).round(0), claim.name


def test_an_endless_random_recurrence_is_met_at_a_fixed_point():
    given = ["x[t + 1] == x[t] - g[t] for all t >= 0", "E[g[t] | F[t]] == x[t] for all t >= 0"]
    claim = claim_of("E[x[1]] == 0", "sequence random x, g; filtration F", given)
    assert met(claim, Prover(TACTICS)).goal == Fails(claim.vacuity)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("norm(x[t + 1] - x[t])^2 == eta*norm(grad(f, x[t]))^2", []),
        ("f(x[t + 1]) <= f(x[t]) - eta*norm(grad(f, x[t]))^2", ["smooth(f, L)", "0 < eta <= 1/L"]),
    ],
)
def test_a_recurrence_with_no_start_is_refuted_on_a_run_that_moves(statement, given):
    step = "x[t + 1] == x[t] - eta*grad(f, x[t]) for all integer t"
    claim = claim_of(statement, "sequence vector x; function f", [step, *given])
    assert replay(json.loads(json.dumps(encode(searched(claim)[0])))).goal == Fails(claim)


def test_a_run_that_breaks_a_bound_only_far_out_is_no_counterexample():
    claim = claim_of("a[0] == 0", "sequence a", ["a[t + 1] == a[t]/2 for all t", "abs(a[t]) <= 100 for all t"])
    t = sym("t", INTEGER)
    assert certification.certify(claim, Model({"a": call("sequence", 2**-t, t)}), 0, Prover(TACTICS)).word == "cleared"


def test_hypotheses_that_cannot_be_met_give_no_support(briefly):
    claim = claim_of("norm(x) <= 1", "vector x", ["norm(x) < 0"])
    assert met(claim, Prover(TACTICS)) is None
    assert searched(claim)[1].evidence().word == "no-point"


def test_a_survivor_is_supported_with_what_was_tried(briefly):
    claim = claim_of("f(x) - f(y) <= dot(grad(f, x), x - y)", "vector x, y; function f", ["convex(f)"])
    result = settle_with(Prover(TACTICS), claim, Settings(), lambda c, prover, _: [ModelSearch(c, prover)]).result
    assert (result.verdict, result.instances > 100) == ("supported", True)
    assert result.notes[0].startswith("Tried dim from 1 to ")
    assert "quadratic functions" in result.notes[0]


def test_a_search_that_is_cut_short_gives_no_support():
    search = ModelSearch(claim_of("norm(x) >= 0", "vector x"), Prover(TACTICS))
    assert (search.round(0), search.evidence()) == (None, None)


def test_a_suspect_that_the_kernel_cannot_take_forbids_support(briefly):
    claim = claim_of("norm(x) <= 1", "vector x")
    assert searched(claim)[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("boundcheck.verify.kernel.models.cases.MAX_WORK", 0)
        theorem, search = searched(claim)
    assert (theorem, type(search.evidence())) == (None, Doubt)


def test_a_counterexample_that_mpmath_disputes_is_withheld(briefly, monkeypatch):
    monkeypatch.setattr("boundcheck.numerics.search.reference.reference_value", lambda *_: -1.0)
    theorem, search = searched(claim_of("exp(norm(x)) <= 1/2 + pi/10", "vector x"))
    assert theorem is None
    assert "mpmath disagrees" in search.evidence().sentence


@pytest.mark.parametrize(
    ("claim", "witness", "note"),
    [
        (
            claim_of("A^2 <= B^2", "matrix A, B", ["0 <= A <= B"]),
            {"A", "B"},
            "which is negative on [",
        ),
        (
            claim_of("norm(x) + 1 <= norm(x)", "vector x"),
            {"x": "[0]"},
            "There the left side is 1 and the right side is 0.",
        ),
        (
            claim_of("Var[X] == 0", "random X", ["X >= 0"]),
            {"X": "(1, 0)[omega]", "omega": "(1 or 2, with probabilities [1/2, 1/2])"},
            "There the left side is 1/4 and the right side is 0.",
        ),
        (
            claim_of("a[t] <= a[1] for all t in 1..2", "sequence a", ["a[1] >= 0"]),
            {"a": "{..1: 0, 2..: 1}"},
            "There, for t = 2, the left",
        ),
    ],
)
def test_a_counterexample_can_be_checked_with_a_pencil(claim, witness, note):
    result = settle(claim, Settings(timeout=600)).result
    assert result.verdict == "refuted"
    assert (result.witness if isinstance(witness, dict) else set(result.witness)) == witness
    assert note in result.notes[0]


def test_an_undefined_statement_names_its_part():
    result = settle(claim_of("trace(inv(A)*A) >= 0", "matrix A"), Settings(timeout=600)).result
    assert (result.verdict, result.witness) == ("refuted", {"A": "[[0]]"})
    assert result.reason.sentence.endswith("inv(A) has no value")


def test_torch_and_numpy_agree_on_every_kind_of_model():
    rng = np.random.default_rng(0)
    for name in [*KINDS.split(), *TRUE[::6]]:
        search = ModelSearch(ENTRIES[name].claim, Prover(TACTICS))
        problem = next(filter(None, (search.problem(Choices(seed, 2)) for seed in range(50))))
        x = rng.uniform(0.2, 1.3, size=(3, problem.size))
        expected, problem.device = problem(x), "cpu"
        found = problem(x)
        np.testing.assert_allclose(found.rows, expected.rows, atol=1e-7, err_msg=name)
        np.testing.assert_allclose(found.gaps, expected.gaps, atol=1e-7, err_msg=name)


def test_the_wide_search_finds_and_counts(monkeypatch):
    monkeypatch.setattr(model_search, "_ROUNDS", ((), (), ()))
    monkeypatch.setattr("boundcheck.numerics.search.models.wide._JOBS", 3)
    monkeypatch.setattr("boundcheck.numerics.search.models.wide._CPU_FLOATS", 2**13)
    assert searched(claim_of("norm(x, 1) <= norm(x)", "vector x"), device="cpu")[0]
    tried = searched(claim_of("norm(x) <= norm(x, 1)", "vector x"), device="cpu")[1].evidence()
    assert (type(tried), tried.count > 100) == (ModelsTried, True)


def test_the_plainest_models_are_sampled_first():
    problem = Problem(Traits(claim_of("norm(A) <= c", "matrix(2, 2) A")), Choices(0, 0))
    assert samples(problem, 2, np.random.default_rng(0)).tolist() == [[1, 0, 0, 1, 1], [0, 0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("statement", "verdict"), [("A*B == B*A", "refuted"), ("2*dot(x, y) <= 3*norm(x)^2 + norm(y)^2/3", "proved")]
)
def test_a_one_line_claim_imports_no_heavy_library(statement, verdict):
    command = [sys.executable, "-X", "importtime", "-m", "boundcheck.verify", "check", statement, "--timeout", "600"]
    done = subprocess.run([*command, "--declare", "matrix A, B; vector x, y"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith(verdict)
    assert imported & {"numpy", "torch", "sympy", "scipy", "mpmath", "hypothesis"} == {"numpy"}


def test_a_symmetric_matrix_is_chosen_afresh_when_shrinking_makes_it_oblong():
    search = ModelSearch(library()["matrix-times-matrix"].claim, Prover(TACTICS))
    square = {"m": 2, "n": 2, "p": 2, "i": 1, "k": 1}
    found = (search.problem(Choices(seed, 2, square)).layout for seed in range(99))
    layout = next(layout for layout in found if layout.cells["A", ()].family.kind == "symmetric")
    assert search.problem(Choices(0, 2, layout.choose.made | {"m": 1})).layout.cells["A", ()].family.kind != "symmetric"


@pytest.mark.parametrize(
    ("given", "word"), [(["Integral(abs(f(s)), (s, 0, oo)) < oo"], "cleared"), (["f(0) > 0"], "uncertified")]
)
def test_a_divergent_integral_clears_a_model_only_if_a_hypothesis_needs_it(given, word):
    claim = claim_of("f(0) < 0*Integral(f(s), (s, 0, oo))", "function f", given)
    faint = Model({"f": call("function", read_term("1/10^7"), sym("x"))})
    assert certification.certify(claim, faint, 0, Prover(TACTICS)).word == word


def test_a_gap_that_only_rough_quadrature_sees_is_cleared():
    claim = claim_of("Integral(grad(f, x), (x, 0, 1)) == f(1) - f(0)", "function f")
    wave = Model({"f": call("function", read_term("cos(25*x - 1)"), sym("x"))})
    assert certification.certify(claim, wave, 0, Prover(TACTICS)).word == "cleared"


@pytest.mark.parametrize(
    ("statement", "evidence"), [("E[X^2] < oo", Doubt), ("E[X^2] >= 0", ModelsTried), ("X^2 < oo", ModelsTried)]
)
def test_light_tails_are_no_evidence_that_a_moment_is_finite(statement, evidence, monkeypatch):
    monkeypatch.setattr(model_search, "_ROUNDS", model_search._ROUNDS[:1] * 3)
    assert isinstance(searched(claim_of(statement, "random X"))[1].evidence(), evidence)


def test_no_model_is_built_past_the_largest_size():
    theorem, search = searched(claim_of("trace(Id(1000000)) <= 5"))
    assert theorem is None and "at most 64" in search.evidence().sentence


def test_no_model_is_sought_against_the_existence_of_a_function():
    claim = read_claim("(f(x) > g(x) for all x) for some f", Declarations(declare=["function f, g"]))
    search = ModelSearch(claim, Prover(TACTICS))
    assert search.round(0) is None and search.evidence().word == "unproved"
