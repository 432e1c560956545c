"""What was changed, skipped or found wanting, in one table for the report."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from glassbiome.data.abundances import Abundances
from glassbiome.models.alignment import GOOD_COVERAGE
from glassbiome.study.roster import Roster
from glassbiome.tables.tsv import read_tsv
from glassbiome.validation.results import Results, write_analysis


def collect_notes(everything: Sequence[Results], planned: Mapping[str, str], path: str) -> None:
    """Join each profile's notes on its splits with notes on the fits. A note with no model holds for all."""
    rows = [
        {"profile": profile, "analysis": analysis, "note": note}
        for profile, file in planned.items()
        for analysis, note in read_tsv(file).itertuples(index=False)
    ]
    rows += [results.key | note for results in everything for note in _fit_notes(results)]
    write_analysis(rows, ["profile", "model", "analysis", "note"], path)


def coverage_notes(table: Abundances, rows: np.ndarray, roster: Roster) -> Iterator[tuple[str, str]]:
    """Name each cohort that the other cohorts' features do not describe, as when it was profiled another way."""
    cohorts = {name: (roster.cohorts == code) & (rows >= 0) for code, name in enumerate(roster.cohort_names)}
    seen = {name: table.seen(rows[inside & roster.trainable]) for name, inside in cohorts.items()}
    anywhere = np.sum(list(seen.values()), axis=0)
    for name, inside in cohorts.items():
        elsewhere = anywhere > seen[name]
        if (
            elsewhere.any()
            and inside.any()
            and (share := np.median(table.share_on(elsewhere, rows[inside]))) < GOOD_COVERAGE
        ):
            yield (
                "coverage",
                f"Only {share:.0%} of a usual sample of {name} falls on features that the other cohorts' training "
                "samples have, so doubt its scores. Check that it was profiled with the same program and database.",
            )


def _fit_notes(results: Results) -> Iterator[dict[str, str]]:
    for scheme in ("cv", "cross", "lopo", "external", "subsample", "stages"):
        fits = results.fits[results.fits["scheme"] == scheme]
        empty = fits["selected"] == 0
        for found, note in (
            (
                (fits["passed"] == 0) & ~empty,
                "no feature passed a false discovery rate of 5%, so the strongest were kept",
            ),
            (empty, "no feature was useful, so every sample got the same score"),
        ):
            if found.any():
                cohorts = ", ".join(filter(None, fits["cohort"][found].unique()))
                where = f" ({cohorts})" if cohorts else ""
                yield {"analysis": scheme, "note": f"In {found.sum()} of {len(fits)} fits{where} {note}."}
