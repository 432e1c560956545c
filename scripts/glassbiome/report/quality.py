"""What became of the samples' reads."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glassbiome.report.results import Results, records


class Measure(NamedTuple):
    """A sample is no outlier within `margin` of its cohort's median. For a count that is a factor."""

    title: str
    margin: float
    is_count: bool = False


MEASURES = {
    "reads_clean": Measure("Clean fragments", 3, is_count=True),
    "bases_clean": Measure("Clean bases", 3, is_count=True),
    "kept_percent": Measure("Bases kept by trimming, %", 10),
    "host_percent": Measure("Host fragments, %", 10),
    "adapter_percent": Measure("Raw reads with adapter, %", 10),
    "q30_percent_raw": Measure("Raw bases at Q30 or better, %", 5),
    "length_trimmed": Measure("Mean length after trimming", 10),
    "gc_percent_trimmed": Measure("GC after trimming, %", 5),
}
OUTLIER_DEVIATIONS = 5
SMALLEST_COHORT = 5  # the samples of a smaller one are compared with the whole study
MAD_TO_DEVIATION = 1.4826  # for a normal distribution


def read_steps(qc: pd.DataFrame, profiles: list[str]) -> list[dict[str, Any]]:
    """For each step, the median and range of a sample's fragments, their share of the step before, and the bases."""
    steps = [
        ("Raw", "raw", None),
        ("After trimming", "trimmed", "raw"),
        ("Host, removed", "host", "trimmed"),
        ("Clean", "clean", "trimmed"),
        *((f"Counted in {profile}", profile, "clean") for profile in profiles),
    ]
    rows: list[dict] = []
    for step, column, before in steps:
        reads = qc[f"reads_{column}"]
        share = (reads / qc[f"reads_{before}"]).median() if before else None
        bases = qc[f"bases_{column}"].median() if f"bases_{column}" in qc else None
        summary = reads.agg(["median", "min", "max"]).to_dict()
        rows.append({"step": step, "share": share, "of": before, "bases": bases, **summary})
    return rows


def exclusions(results: Results, qc: pd.DataFrame) -> list[dict[str, Any]]:
    """The samples that are out of the study or of a profile, with their labels."""
    out = qc[(qc["excluded"] != "") | (qc["left_out"] != "")]
    return records(out.merge(results.samples[["sample", "condition", "cohort"]], on="sample"))


def sample_measures(results: Results) -> pd.DataFrame:
    """A row for each sample and measure that it has, with its cohort's median and whether it is an outlier there."""
    qc = results.samples[["sample", "cohort"]].merge(results.read("qc/samples.tsv"), on="sample")
    qc = qc.reindex(columns=["sample", "cohort", "bases_raw", "bases_trimmed", *MEASURES])
    qc["kept_percent"] = 100 * qc["bases_trimmed"] / qc["bases_raw"]
    table = qc.sort_values("cohort", kind="stable").melt(["sample", "cohort"], list(MEASURES), "measure").dropna()
    return pd.concat(_with_outliers(rows, MEASURES[str(name)]) for name, rows in table.groupby("measure", sort=False))


def outliers(results: Results) -> list[dict[str, Any]]:
    table = sample_measures(results)
    titles = {name: measure.title for name, measure in MEASURES.items()}
    table["title"] = table["measure"].map(titles)
    return records(table[table["outlier"]].sort_values("sample", kind="stable"))


def _with_outliers(rows: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """Cohorts differ in their sequencing, so a sample is compared with its own. Counts are compared by their logs."""

    def median(values: pd.Series) -> pd.Series:
        cohorts = values.groupby(rows["cohort"])
        return cohorts.transform("median").where(cohorts.transform("size") >= SMALLEST_COHORT, values.median())

    values = rows["value"].astype(float)
    scaled, margin = (values.apply(np.log1p), np.log(measure.margin)) if measure.is_count else (values, measure.margin)
    distance = (scaled - median(scaled)).abs()
    limit = (OUTLIER_DEVIATIONS * MAD_TO_DEVIATION * median(distance)).clip(lower=margin)
    return rows.assign(median=median(values), outlier=distance > limit)
