import json
import math
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
import sympy
import torch

from boundcheck.numerics.papers.encdec.l1 import model_error
from boundcheck.numerics.papers.encdec.model import build_model
from boundcheck.theory.papers.encdec.repaired_bounds import parameter_count
from boundcheck.verify import InputError
from boundcheck.verify.commands.cli import run
from boundcheck.verify.tools.encdec import analyse, load_module

RHO = "exp(-t - s)/(1 + t + s)"
UNIT = ["--alpha", "1", "--beta", "1"]


def test_json_saved_model_and_plot(tmp_path, capsys):
    saved, picture = tmp_path / "model.safetensors", tmp_path / "picture.svg"
    sizes = ["--encoder-width", "8", "--decoder-width", "6", "--rank", "2"]
    outputs = ["--save", str(saved), "--plot", str(picture), "--format", "json"]
    assert run(["encdec", RHO, *UNIT, "--digits", "20", *sizes, *outputs]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [found[key] for key in ("encoder_width", "decoder_width", "rank", "parameters")] == [8, 6, 2, 142]
    values = [list(map(Fraction, pair)) for pair in found["singular_values"]]
    assert len(values) == 8 and all(0 < hi - lo <= lo / 10**20 for lo, hi in values)
    assert float(found["error"][1]) <= min(1.25 * float(found["error"][0]), float(found["bound"][0]))
    assert float(found["bound"][0]) == pytest.approx(6 * 2**0.5 * 2 * (1 / 64 + 1 / 36) ** 0.5, rel=1e-3)
    assert {name: value.tolist() for name, value in load_module(saved).state_dict().items()} == found["model"]
    assert picture.read_text().count("<image") >= 2


def test_tolerance_finds_the_fewest_parameters():
    t, s = sympy.symbols("t s")
    analysis = analyse(
        sympy.exp(-t - 2 * s) * (1 + t * s), alpha=1, beta="3/4", digits=2, tolerance=0.05, relative=True
    )
    model, goal = analysis.approximation.model, 0.05 * analysis.norm.lo
    assert analysis.approximation.error.hi <= goal
    cheaper = [
        z for z in product(range(1, 7), repeat=3) if z[2] <= min(z[:2]) and parameter_count(*z) < model.parameters
    ]
    largest = [z for z in cheaper if not any(z != y and all(map(int.__le__, z, y)) for y in cheaper)]
    assert largest
    assert all(model_error(analysis.target, build_model(analysis.target, *z), 1.05).hi > goal for z in largest)


def test_discrete_file_and_files_that_are_not_models(tmp_path):
    found, path = analyse(RHO, alpha=1, beta=1, digits=2, width=4).approximation, tmp_path / "model.safetensors"
    found.save(path, dt="1/4")
    inputs = torch.arange(6.0).reshape(6, 1)
    assert torch.allclose(load_module(path)(inputs), found.module().discrete(0.25)(inputs), rtol=0, atol=1e-14)
    path.write_bytes(b"not a model")
    for bad in (path, tmp_path / "missing"):
        with pytest.raises(InputError, match="cannot load"):
            load_module(bad)


def test_a_failed_hypothesis_with_finite_gamma_is_a_warning(capsys):
    assert run(["encdec", "-exp(-t - s)", *UNIT, "--width", "2"]) == 0
    out, err = capsys.readouterr()
    assert "decay (35) fails" in err and "so it stands" in err
    assert "bound            [5.999, 6.001]" in out


def test_poles_relative_error_and_the_note_on_the_bound(capsys):
    found = {}
    for poles in ("paper", "adapted"):
        arguments = ["exp(-t - s)*cos(4*(t + s))", "--width", "4", "--digits", "2", "--poles", poles]
        assert run(["encdec", *arguments, "--format", "json"]) == 0
        found[poles] = json.loads(capsys.readouterr().out)
        assert found[poles]["poles"] == poles and found[poles]["bound_exceeds_norm"]
    paper, adapted = found.values()
    assert float(paper["relative_error"][1]) == pytest.approx(float(paper["error"][1]) / float(paper["norm"][0]))
    assert "% of the target's norm" in paper["warnings"][-1]
    assert float(adapted["error"][1]) < 1e-14 and adapted["bound"] == paper["bound"]
    assert "exceeds the target's norm" in str(analyse(RHO, alpha=1, beta=1, digits=2, width=2))
    assert "exceeds" not in str(analyse("exp(-2*t - 2*s)", alpha=1, beta=1, digits=2, width=128))
    with pytest.raises(InputError, match="poles must be adapted or paper"):
        analyse(RHO, poles="best")


def test_a_power_law_gets_a_model_that_saves_and_runs(tmp_path):
    analysis = analyse("1/(1 + t + s)^4", tolerance=1e-2, relative=True)
    found, document = analysis.approximation, analysis.as_json()
    assert analysis.norm.lo < 1 / 6 < analysis.norm.hi and found.relative_error.hi <= 1e-2
    assert document["singular_values"] == [] and document["bound"][1] == "inf" and document["encoder_width"] <= 6
    analysis.plot(tmp_path / "picture.svg")
    found.save(tmp_path / "model.safetensors", dt=1)
    # The response at time 0 to a unit input over the last 20 steps is the integral of rho(0, s) over them.
    output = load_module(tmp_path / "model.safetensors")(torch.ones(20, 1), steps=1)
    assert output.item() == pytest.approx((1 - 21.0**-3) / 3, rel=1e-2)


def test_a_model_saved_by_the_first_release_opens():
    module = load_module(Path(__file__).parents[2] / "cases" / "encdec-width-8.safetensors")
    value = module.kernel(torch.tensor([0.5]), torch.tensor([0.25])).item()
    assert value == pytest.approx(math.exp(-0.75) / 1.75, rel=1e-3)


def test_a_jump_leaves_no_bound():
    analysis = analyse("exp(-2*t - 2*s)*min(1, floor(t))", alpha=1, beta=1, digits=2, width=2)
    assert analysis.as_json()["bound"][1] == analysis.as_json()["gamma"][1] == "inf"
    assert "The theorems give no bound" in analysis.warnings[0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["exp(-t)"], "does not decay, so no stable model can approach it: rho does not tend to 0 as s grows"),
        (["1/(1 + t + s)^4", "--poles", "paper"], "does not decay exponentially"),
        (["1/(1 + t + s)^2"], "could not be shown to be integrable"),
        (["1/(1 + t + s)^3", "--width", "2", "--poles", "best"], "is not one of"),
        (["exp(-t - s)", "--alpha", "1", "--beta", "2"], "Try alpha = 1 and beta = "),
        (["exp(-2*t - 2*s)/(t - 1)", *UNIT], "no bound on rho was found near (t, s) = (1, "),
        (["exp(-t - s)/(t - s)"], "it has a pole there"),
        (["binomial(t + s, t)*exp(-3*t - 3*s)"], "no decaying bound was found for large t or s"),
        (["exp(-t - s)*cos(77*t*s)", "--timeout", "1/10"], "not finished in 0.1 s of processor time"),
        (["exp(-t - s)*sqrt(t - 1)^2"], "no real value"),
        (["exp(-t - s)", "exp(-x)"], "channel 2: rho must be a formula in t and s"),
        (["Integral(exp(-x), (x, t + s, oo))"], "no integrals"),
        (["1e300*exp(-t - s)"], "between 1e-60 and 1e60"),
        ([RHO, "--alpha", "3/2"], "alpha must be a whole number"),
        ([RHO, "--alpha", "99"], "alpha must be a whole number from 1 to 8"),
        ([RHO, "--beta", "0"], "beta must be between"),
        ([RHO, "--digits", "999"], "digits must be a whole number from 1 to"),
        ([RHO, "--width", "100000"], "width must be from 1 to 256"),
        ([RHO, "--width", "4", "--rank", "5"], "rank must be from 1 to the smaller width"),
        ([RHO, RHO, "--width", "1"], "at least the number of channels"),
        ([RHO, "--tolerance", "0"], "must be positive"),
        ([RHO, *UNIT, "--tolerance", "1e-30"], "float64"),
        ([RHO, "--tolerance", "0.1", "--rank", "2"], "chooses the widths and the rank"),
        ([RHO, "--relative"], "none was given"),
        ([RHO, "--save", "model.safetensors"], "--save needs a model"),
        ([RHO, "--width", "2", "--dt", "1"], "needs --save"),
        ([RHO, "--plot", "picture.txt"], "must end in"),
    ],
)
def test_refusals(arguments, words, capsys):
    assert run(["encdec", *arguments]) == 2
    assert words in capsys.readouterr().err
