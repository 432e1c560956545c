"""What became of the samples' reads."""

from typing import Any

import pandas as pd

from glassbiome.report.results import Results, records


def read_steps(qc: pd.DataFrame, profiles: list[str]) -> list[dict[str, Any]]:
    """For each step, the median and range of a sample's reads, and the median share of the step before."""
    steps = [
        ("Raw", "raw", None),
        ("After quality trimming", "trimmed", "raw"),
        ("Host, removed", "host", "trimmed"),
        ("Clean", "clean", "trimmed"),
        *((f"Counted in {profile}", profile, "clean") for profile in profiles),
    ]
    rows: list[dict] = []
    for step, column, before in steps:
        reads = qc[f"reads_{column}"]
        share = (reads / qc[f"reads_{before}"]).median() if before else None
        rows.append({"step": step, "share": share, "of": before, **reads.agg(["median", "min", "max"]).to_dict()})
    return rows


def exclusions(results: Results, qc: pd.DataFrame) -> list[dict[str, Any]]:
    """The samples that are out of the study or of a profile, with their labels."""
    out = qc[(qc["excluded"] != "") | (qc["left_out"] != "")]
    return records(out.merge(results.samples[["sample", "condition", "cohort"]], on="sample"))
