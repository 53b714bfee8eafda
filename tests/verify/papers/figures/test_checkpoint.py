from dataclasses import replace

import pytest
import torch

from boundcheck.numerics.papers.encdec.experiments.lorenz96 import System
from boundcheck.numerics.papers.encdec.experiments.lorenz_training import Protocol, Training
from boundcheck.theory.errors import InputError
from boundcheck.verify.papers.figures.checkpoint import train

TINY = Protocol(8, 2, 2, batch=4, held_out_paths=4, width=4, longest_code=2, systems=(System(2, 4),))
CPU = torch.device("cpu")


@pytest.mark.parametrize("epochs_saved", [1, 2, 3])
def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(tmp_path, monkeypatch, epochs_saved):
    expected, run_epoch, calls = train(TINY, 0, CPU, None).errors, Training.run_epoch, []

    def interrupted_once(training):
        run_epoch(training)
        calls.append(training.epochs_done)
        if len(calls) == epochs_saved + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Training, "run_epoch", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train(TINY, 0, CPU, tmp_path / "checkpoint")
    assert train(TINY, 0, CPU, tmp_path / "checkpoint").errors == expected
    assert calls == sorted([1, 2, 3, 4, epochs_saved + 1])


@pytest.mark.parametrize(("protocol", "seed"), [(TINY, 1), (replace(TINY, width=6), 0)])
def test_a_checkpoint_of_other_settings_is_refused(tmp_path, protocol, seed):
    train(TINY, 0, CPU, tmp_path / "checkpoint")
    with pytest.raises(InputError, match="other settings"):
        train(protocol, seed, CPU, tmp_path / "checkpoint")


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"some text", lambda saved: saved[: len(saved) // 2]])
def test_a_damaged_checkpoint_is_refused(tmp_path, damage):
    path = tmp_path / "checkpoint"
    train(TINY, 0, CPU, path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="cannot be read"):
        train(TINY, 0, CPU, path)
