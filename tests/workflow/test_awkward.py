"""Studies that support only some analyses run what they can, and say what they skipped."""

import dataclasses

import numpy as np
import pytest

from glassbiome.demo.tables import simulate_table
from glassbiome.models.saved import load_model
from glassbiome.tables.profiles import write_profile
from glassbiome.tables.tsv import read_tsv

QUICK = {"permutations": 4, "repeats": {"cv": 2, "folds": 5, "subsamples": 3, "stages": 3, "bootstrap": 100}}


def read(study, name):
    return read_tsv(study.folder / "results" / name)


def test_three_cases_in_one_cohort_with_no_useful_feature(empty):
    simulated = simulate_table(24, 10, cohorts=1)
    sheet = simulated.sheet.assign(condition=["CRC"] * 3 + ["control"] * 21)
    dataclasses.replace(simulated, counts=simulated.counts * 0 + 1, sheet=sheet).write(empty.folder, **QUICK)
    empty.run()
    assert set(read(empty, "validation/auroc.tsv")["auroc"]) == {0.5}
    assert set(read(empty, "validation/permutation.tsv")["p_value"]) == {1}
    notes = " ".join(read(empty, "validation/notes.tsv")["note"])
    assert all(phrase in notes for phrase in ("3 folds, not 5", "untested", "no feature was useful"))
    assert "untested" in (empty.folder / "results/report.html").read_text()


def test_a_control_cohort_an_external_one_missing_samples_and_the_optimistic_analyses(empty):
    simulated = simulate_table(160, 30, cohorts=4, markers=4, effect=1.5)
    sheet = simulated.sheet
    sheet.loc[sheet["cohort"] == "cohort3", "condition"] = "control"
    sheet.loc[0, "condition"] = ""
    simulated.counts["COG999999"] = np.where(sheet.index == 0, 10**6, 0)
    simulated.write(
        empty.folder,
        **QUICK,
        models=["deepcoda"],
        model_settings={"deepcoda": {"zeros": "gbm"}},
        analyses=["lopo", "olopo", "permutation"],
        external_cohorts=["cohort4"],
    )
    write_profile(simulated.counts[:-2].T, empty.folder / "table.tsv.gz")
    empty.run()

    aurocs = read(empty, "validation/auroc.tsv").set_index(["scheme", "test"])
    assert np.isnan(aurocs["auroc"]["lopo", "cohort3"]) and aurocs["auroc"]["external", "cohort4"] > 0.7
    assert aurocs["optimistic"].groupby("scheme").all().to_dict() == {"external": False, "lopo": False, "olopo": True}
    assert read(empty, "validation/permutation.tsv")["optimistic"].tolist() == [False, True, False]
    assert "2 of the sheet's 160 samples" in " ".join(read(empty, "validation/notes.tsv")["note"])

    scores = read(empty, "models/table/deepcoda/scores.tsv")
    assert scores["trained"].equals(scores["condition"].isin(["CRC", "control"]) & (scores["cohort"] != "cohort4"))
    saved = load_model(empty.folder / "results/models/table/deepcoda").predict(simulated.counts[:-2])
    assert saved["probability"].tolist() == pytest.approx(scores["probability"].tolist(), abs=1e-7, nan_ok=True)
    assert scores["probability"].isna().tolist() == (scores["coverage"] < 0.2).tolist() == [True] + [False] * 157
    external = read(empty, "validation/predictions.tsv.gz").query("scheme == 'external'")
    assert external["probability"].tolist() == pytest.approx(scores["probability"][120:].tolist(), abs=1e-4)
