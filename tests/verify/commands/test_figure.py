import csv
from dataclasses import replace

import pytest

from boundcheck.theory.errors import InputError
from boundcheck.verify.commands.subcommands.figure import figure
from boundcheck.verify.papers.figures import encdec_lorenz, encdec_spectra


def drawn(name, folder, **options):
    figure(name, folder, **options)
    assert (folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    return list(csv.DictReader((folder / f"{name}.csv").read_text().splitlines()))


def test_figure_1_reports_both_ranks(tmp_path, capsys):
    rows = drawn("encdec.fig-1", tmp_path / "new")
    assert len(rows) == 6 * 30
    assert float(rows[0]["low_rank_output"]) == pytest.approx(float(rows[2]["low_rank_output"]))
    text = capsys.readouterr().out
    assert "rank 30" in text and "rank exactly 2" in text and "88.1332455 and 67.4880801" in text


def test_figure_2_puts_both_fits_beside_the_floor(tmp_path, monkeypatch):
    monkeypatch.setattr(encdec_spectra, "STEPS", 2)
    monkeypatch.setattr(encdec_spectra, "LONGEST_CODE", 2)
    rows = drawn("encdec.fig-2", tmp_path)
    assert len(rows) == 9 * 2
    for row in rows:
        assert float(row["least_squares"]) == pytest.approx(float(row["floor"]), abs=1e-11)
        assert float(row["trained"]) > float(row["floor"]) + 0.01


@pytest.mark.parametrize("kind", ["reduced", "full"])
def test_figure_3_is_labelled_and_only_a_full_run_keeps_a_checkpoint(tmp_path, monkeypatch, capsys, kind):
    small = {"training_paths": 4, "held_out_paths": 2, "first_epochs": 1, "later_epochs": 1, "longest_code": 2}
    monkeypatch.setattr(encdec_lorenz, kind.upper(), replace(encdec_lorenz.FULL, width=4, **small))
    rows = drawn("encdec.fig-3", tmp_path, full=kind == "full")
    assert [row["run"] for row in rows] == [kind] * 8 * 2
    assert len(list(tmp_path.glob("*.checkpoint"))) == (kind == "full")
    text = capsys.readouterr().out
    assert text.startswith(f"{kind.capitalize()} run") and "did not show" in text


def test_an_unknown_name_gets_a_suggestion(tmp_path):
    with pytest.raises(InputError, match="did you mean 'encdec.fig-1'"):
        figure("encdec.fig1", tmp_path)


def test_an_unwritable_folder_is_refused_before_training(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write in this folder"):
        figure("encdec.fig-3", tmp_path / "file")
