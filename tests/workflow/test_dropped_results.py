"""A study from tables: its results follow its sheet, tables and config, and what these drop is removed."""

import csv
import gzip
import hashlib
import json
import os
import shutil
from dataclasses import replace

import pytest

from glassbiome.demo.tables import simulate_table
from glassbiome.tables.profiles import read_profile, write_profile
from glassbiome.tables.tsv import read_tsv, write_tsv

FORMULAS = {"S00000": "=1+1", "S00001": "@SUM(1,1)"}
TABLES = {"table": "table.tsv.gz", "second": "second.tsv.gz"}


@pytest.fixture(scope="session")
def table_study(new_study, tmp_path_factory):
    """Seventy samples in seven cohorts, with two profiles. Do not change it."""
    study = new_study(tmp_path_factory.mktemp("tables"))
    simulated = simulate_table(70, 10, cohorts=7, markers=2, effect=2)
    simulated = replace(simulated, counts=simulated.counts.rename(FORMULAS), sheet=simulated.sheet.replace(FORMULAS))
    simulated.write(study.folder, tables=TABLES, models=["ebm"], analyses=["lopo"], repeats={"bootstrap": 100})
    write_profile(simulated.counts.T[:5], study.folder / "second.tsv.gz")
    study.run()
    return study


@pytest.fixture
def tables(table_study, tmp_path):
    return table_study.copy(tmp_path / "study")


def test_new_labels_and_a_dropped_cohort_and_profile_give_a_fresh_runs_tables(tables, tmp_path):
    shutil.rmtree(tables.folder / ".snakemake")
    sheet = read_tsv(tables.folder / "samples.tsv")
    sheet["condition"] = sheet["condition"].replace({"adenoma": "control"})
    write_tsv(sheet[sheet["cohort"] != "cohort7"], tables.folder / "samples.tsv")
    os.utime(tables.folder / "samples.tsv", (10**9, 10**9))
    tables.configure(tables={"table": "table.tsv.gz"})
    fresh = tables.copy(tmp_path / "fresh", finished=False)
    for study in (tables, fresh):
        study.run()
    assert len(read_tsv(tables.folder / "results/models/table/ebm/scores.tsv")) == 60
    assert tables.differences(fresh) == []
    assert tables.files().keys() == fresh.files().keys()


def test_without_models_the_report_and_models_go_and_a_users_own_file_stays(tables):
    (tables.folder / "results/models/table/ebm/mine.txt").touch()
    table = tables.folder / "table.tsv.gz"
    write_profile(read_profile(table) + 1, table)
    os.utime(table, (10**9, 10**9))
    tables.configure(models=[])
    assert "Results that the study no longer asks for are removed" in tables.run()
    results = tables.folder / "results"
    assert [path.name for path in (results / "models").rglob("*.*")] == ["mine.txt"]
    assert not any((results / name).exists() for name in ("report.html", "figures", "validation"))
    assert read_profile(results / "profiles/table.tsv.gz").min().min() >= 1
    recorded = json.loads((results / "run.json").read_bytes())["inputs"]["table.tsv.gz"]["sha256"]
    assert recorded == hashlib.sha256(table.read_bytes()).hexdigest()


def test_a_sheet_that_is_edited_during_the_run_is_not_recorded_beside_the_old_labels(tables, checkout):
    with (checkout / "scripts/write_samples.py").open("a") as script:
        script.write("open('samples.tsv', 'a').write('\\n')\n")
    tables.configure(models=[])
    output = tables.using(*tables.launcher[:-1], checkout / "Snakefile").run(succeeds=False)
    assert "'samples.tsv' changed during the run" in output
    assert not (tables.folder / "results/run.json").exists()


def test_a_sample_named_like_a_formula_is_text_in_every_table_and_keeps_its_name(table_study):
    found = 0
    for path in (table_study.folder / "results").rglob("*.tsv*"):
        if path.suffix in (".tsv", ".gz"):
            with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
                cells = {cell for row in csv.reader(file, delimiter="\t") for cell in row}
            assert not [cell for cell in cells if cell.startswith(("=", "@"))], path
            found += "'=1+1" in cells
    assert found >= 8
    assert set(FORMULAS.values()) < set(read_tsv(table_study.folder / "results/models/table/ebm/scores.tsv")["sample"])
