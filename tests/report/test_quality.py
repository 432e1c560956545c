"""Read QC in the report: which samples are outliers, and the figure that names them."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from glassbiome.report import quality
from glassbiome.report.figures import canvas
from glassbiome.report.figures.quality import read_quality


@pytest.fixture
def results(tmp_path):
    """A deep cohort of long reads and a shallow one of short reads. The last sample was stored by release 0.1.0."""
    rng, deep = np.random.default_rng(0), np.arange(40) < 20
    samples = pd.DataFrame({"sample": [f"s{i}" for i in range(40)], "cohort": np.where(deep, "deep", "shallow")})
    qc = samples[["sample"]].assign(
        reads_clean=(np.where(deep, 2e7, 1e6) * rng.lognormal(0, 0.2, 40)).round(),
        host_percent=rng.uniform(0, 0.1, 40),
        length_trimmed=np.where(deep, 148, 98) + rng.normal(0, 1, 40),
    )
    qc.loc[3, "reads_clean"], qc.loc[25, "host_percent"], qc.loc[26, "host_percent"] = 1e6, 60, 2
    qc.loc[39, "length_trimmed"] = np.nan
    (tmp_path / "qc").mkdir()
    (tmp_path / "qc/samples.tsv").touch()
    return SimpleNamespace(folder=tmp_path, samples=samples, read={"qc/samples.tsv": qc}.get)


def test_an_outlier_is_far_from_its_own_cohort_by_a_margin_that_matters(results):
    found = {(row["sample"], row["measure"]) for row in quality.outliers(results)}
    assert found == {("s3", "reads_clean"), ("s25", "host_percent")}


def test_the_figure_has_every_measured_sample_and_names_the_outliers(results):
    with canvas.style():
        figure, data = read_quality(results)
    assert data["measure"].value_counts().to_dict() == {"reads_clean": 40, "host_percent": 40, "length_trimmed": 39}
    assert [[text.get_text() for text in axes.texts] for axes in figure.axes] == [["s3"], ["s25"], []]


def test_a_study_of_tables_has_no_such_figure(results):
    (results.folder / "qc/samples.tsv").unlink()
    assert read_quality(results) is None
