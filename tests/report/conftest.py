"""The workflow writes the result tables once for each study. Tests then draw from copies, changed as they need."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from glassbiome.models.names import is_baseline
from glassbiome.report.headline import Headline
from glassbiome.report.page import write_report
from glassbiome.report.results import Results
from glassbiome.tables.tsv import write_tsv

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
QUICK = {
    "permutations": 20,
    "repeats": {"cv": 1, "folds": 3, "subsamples": 3, "stages": 3, "bootstrap": 100},
    "model_settings": {"forest": {"trees": 10}},
}
CASE, EARLY, CONTROL = "<i>ill</i> $_$", "early & mild", "_well"
ODD_SAMPLES = ["</script><img src=x onerror=alert(1)>", "007", "7", "NA", "1e5", 'a "b" {c}']
ODD_FEATURES = ["<img src=x onerror=alert(2)>", "$x^$ _y", "sample", "K00001", "k__B|f__Famaceae|g__Gen|s__Gen_sp"]


@dataclass(frozen=True)
class Run:
    """A finished study's folder."""

    folder: Path

    @classmethod
    def of(cls, folder, config):
        (folder / "config.yaml").write_text(json.dumps(QUICK | config))
        run = cls(folder)
        run.snakemake()
        return run

    @property
    def page(self):
        return self.folder / "results/report.html"

    def snakemake(self, *arguments):
        command = [sys.executable, "-m", "snakemake", "-s", SNAKEFILE, "--configfile", "config.yaml", "--cores", "2"]
        done = subprocess.run([*command, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr[-6000:]

    def results(self, **changes):
        config = json.loads((self.folder / "results/run.json").read_text())["config"] | changes
        saved = [model for model in config["models"] if not is_baseline(model)]
        labels = (config[key] for key in ("case", "control", "stages"))
        return Results(self.folder / "results", list(config["tables"]), config["models"], saved, *labels)

    def headline(self, **primary):
        return Headline.of(self.results(), primary)

    def change(self, table, where=None, **values):
        """Set columns of a validation table, in the rows that match the query `where`."""
        rows = self.results().table(table)
        chosen = rows.eval(where) if where else pd.Series(True, rows.index)
        changed = rows.assign(**{column: rows[column].mask(chosen, value) for column, value in values.items()})
        self.write(table, changed)

    def keep(self, table, where):
        self.write(table, self.results().table(table).query(where))

    def write(self, table, rows):
        write_tsv(rows, self.folder / f"results/validation/{table}.tsv")

    def rewrite_page(self, **changes):
        write_report(self.results(**changes), self.folder / "results/figures", [], self.page)
        return " ".join(self.page.read_text().split())


def run_tables(folder, sheet, table, **config):
    write_tsv(sheet, folder / "samples.tsv")
    write_tsv(table.rename_axis("feature").reset_index(), folder / "table.tsv")
    labels = {"case": CASE, "control": CONTROL}
    return Run.of(
        folder, {"samples": "samples.tsv", "tables": {"mixed": {"path": "table.tsv", "keep": "*"}}, **labels, **config}
    )


def make_sheet(cohorts):
    """From each cohort's numbers of controls, early and cases."""
    labels = (CONTROL, EARLY, CASE)
    rows = [(name, label) for name, sizes in cohorts.items() for label in np.repeat(labels, sizes).tolist()]
    sheet = pd.DataFrame(rows, columns=["cohort", "condition"])
    sheet["sample"] = [*ODD_SAMPLES, *(f"S{number}" for number in range(len(ODD_SAMPLES), len(sheet)))]
    return sheet.assign(subject=[f"P{number}" for number in range(len(sheet))])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share a run on one worker."""
    for item in items:
        if {"odd", "flat"} & set(getattr(item, "fixturenames", ())) and item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("report"))


@pytest.fixture(scope="session")
def odd(tmp_path_factory):
    """Strong markers, names that look like markup, a cohort of controls, an external cohort and oLOPO."""
    sheet = make_sheet({"<b>one</b>": (16, 4, 16), "_two $a$": (16, 4, 16), "007": (5, 0, 0), "outside": (8, 0, 8)})
    sheet.loc[sheet["sample"] == "S16", "subject"] = "P1"  # an early sample from the subject of 007
    rng = np.random.default_rng(0)
    logs = rng.normal(5, 1, (40, len(sheet)))
    logs[: len(ODD_FEATURES)] += 1.5 * sheet["condition"].map({CONTROL: 0, EARLY: 0.5, CASE: 1}).to_numpy()
    features = [*ODD_FEATURES, *(f"F{number}" for number in range(len(ODD_FEATURES), len(logs)))]
    logs[len(ODD_FEATURES) :][rng.random((len(logs) - len(ODD_FEATURES), len(sheet))) < 0.1] = -np.inf
    table = pd.DataFrame(100 * np.exp(logs) / np.exp(logs).sum(axis=0), features, sheet["sample"])
    folder = tmp_path_factory.mktemp("odd")
    (folder / "descriptions.tsv").write_text("feature\tdescription\nK00001\t<u>alcohol</u> dehydrogenase\n")
    return run_tables(
        folder,
        sheet,
        table,
        stages=[CONTROL, EARLY, CASE],
        external_cohorts=["outside"],
        descriptions="descriptions.tsv",
        analyses=["cv", "cross", "lopo", "permutation", "stability", "stages", "olopo"],
    )


@pytest.fixture(scope="session")
def flat(tmp_path_factory):
    """One cohort with three cases, in which every sample has the same composition."""
    sheet = make_sheet({"only": (9, 0, 3)})
    table = pd.DataFrame(np.outer([1, 2, 5], 2 ** np.arange(len(sheet))), ["A", "B", "C"], sheet["sample"])
    return run_tables(tmp_path_factory.mktemp("flat"), sheet, table, models=["ebm"], model_settings={})


@pytest.fixture(scope="session")
def crc(public_data, tmp_path_factory):
    """The real cohorts. Fewer repeats leave the page as large as it is with all of them."""
    data = public_data / "crc"
    config = {
        "samples": str(data / "samples.tsv"),
        "columns": {"subject": "subject_id"},
        "case": "CRC",
        "control": "control",
        "stages": ["control", "small_adenoma", "adenoma", "CRC"],
        "tables": {name: str(data / f"{name}.tsv.gz") for name in ("species", "cazy")},
        "permutations": 1,
    }
    return Run.of(tmp_path_factory.mktemp("crc"), config)


@pytest.fixture
def copy(odd, tmp_path):
    """The odd study's results, to change."""
    shutil.copytree(odd.folder / "results", tmp_path / "results", ignore=shutil.ignore_patterns("work", "*.png"))
    return Run(tmp_path)
