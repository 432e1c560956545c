"""Paired designs, such as before and after a treatment: comparing a person with themself is another, easier task."""

from collections.abc import Sequence

import numpy as np

from glassbiome.validation.bootstrap import Bootstrap, interval_columns
from glassbiome.validation.estimate import average
from glassbiome.validation.held_out import HeldOut, by_cohort, write_analysis

SCHEMES = ("cv", "lopo", "external")
STATISTICS = ("across_people", "within_person")
FEWEST_PEOPLE = 4
PAIRED_SHARE = 0.1  # of a cohort's people; a stray few with two outcomes are more likely mislabelled than paired


def compare_within_people(everything: Sequence[HeldOut], bootstrap: Bootstrap, path: str) -> None:
    """Write both figures for each cohort in which people's own samples differ in the outcome, and their means."""
    rows = []
    for results in everything:
        for scheme in SCHEMES:
            cohorts, people = {}, {}
            for name, scores in by_cohort(results.only(scheme).scores, bootstrap.roster):
                paired = scores["value"].groupby(bootstrap.roster.subjects[scores["row"]]).nunique() > 1
                if paired.sum() >= FEWEST_PEOPLE and paired.mean() >= PAIRED_SHARE:
                    found = bootstrap.metric(scores), bootstrap.within_person(scores)
                    cohorts[name], people[name] = dict(zip(STATISTICS, found, strict=True)), paired.sum()
            if cohorts:
                means = {name: average(found[name] for found in cohorts.values()) for name in STATISTICS}
                for name, statistics in ({"": means} | cohorts).items():
                    key = {"scheme": scheme, "cohort": name, "people": people.get(name, sum(people.values()))}
                    rows.append(results.key | key | bootstrap.intervals(statistics))
    columns = np.ravel([interval_columns(name) for name in STATISTICS])
    write_analysis(rows, ["profile", "model", "scheme", "cohort", *columns, "people"], path)
