"""Could a model be reading something other than the disease: richness, depth, host reads or a covariate?"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from glassbiome.data.packed import PackedProfile
from glassbiome.data.training import Training
from glassbiome.study.roster import Roster
from glassbiome.tables.tsv import read_tsv
from glassbiome.validation.held_out import Bootstrap, Draws, average, by_cohort, interval
from glassbiome.validation.results import Results, write_analysis
from glassbiome.validation.splits import CASE, Split, read_splits

log = logging.getLogger(__name__)
MOST_LEVELS = 20  # of a text covariate; rarer ones are pooled
_STATISTICS = ("alone", "within_strata", "gain")
_COLUMNS = ["profile", "model", "scheme", "factor", "cohort", "model_auroc"]
_COLUMNS += [f"{name}{end}" for name in _STATISTICS for end in ("", "_low", "_high")]


def check_shortcuts(
    everything: Sequence[Results], bootstrap: Bootstrap, files: Mapping[str, Any], covariates: Sequence[str], path: str
) -> None:
    """Write every check. `files` lists each profile's packed table and splits, and the read QC if there is one."""
    roster = bootstrap.roster
    rows: list[dict] = []
    qc = read_tsv(files["qc"][0]) if files["qc"] else None
    for k, name in enumerate(dict.fromkeys(results.profile for results in everything)):
        factors = find_factors(PackedProfile(files["proportions"][k], files["about"][k]), roster, covariates, qc)
        splits, _ = read_splits(files["index"][k], files["members"][k], roster)
        rows += compare_with_factors([each for each in everything if each.profile == name], factors, splits, bootstrap)
        log.info("%s: checked %s", name, ", ".join(factors.columns))
    write_analysis(rows, _COLUMNS, path)


def find_factors(
    profile: PackedProfile, roster: Roster, covariates: Sequence[str], qc: pd.DataFrame | None
) -> pd.DataFrame:
    """A column for each factor that varies. Depth is the sheet's, else the clean reads, else a count table's totals."""
    table, rows = profile.table, profile.rows_of(roster.samples)
    richness = np.array([np.count_nonzero(sample) for sample in table.proportions])
    factors = pd.DataFrame({"richness": np.where(rows >= 0, richness[rows], np.nan)})
    if table.are_counts.all():
        factors["depth"] = np.where(rows >= 0, table.totals[rows], np.nan)
    if qc is not None:
        reads = qc.set_index("sample").reindex(roster.samples).reset_index()
        factors["depth"] = reads["reads_clean"]
        factors["host_fraction"] = reads["reads_host"] / reads["reads_trimmed"]
    for name in ["depth", *covariates]:
        if name in roster.sheet:
            factors[name] = roster.sheet[name]
    if "depth" in factors:
        factors["depth"] = np.log1p(pd.to_numeric(factors["depth"], errors="coerce"))
    return factors.loc[:, factors.nunique() > 1]


def compare_with_factors(
    models: Sequence[Results], factors: pd.DataFrame, splits: Sequence[Split], bootstrap: Bootstrap
) -> Iterator[dict]:
    """For each factor, and all together: its AUROC alone, a model's within its strata, and the model's gain over it.

    Each cohort has a row, and their mean has one with no cohort. Cross-validation shows a shortcut inside a cohort;
    lopo shows one that travels.
    """
    roster = bootstrap.roster
    designs = {name: _design(factors[name]) for name in factors.columns}
    strata = {name: _strata(factors[name], roster) for name in factors.columns}
    if len(designs) > 1:
        designs["all together"] = np.hstack(list(designs.values()))
    for scheme in ("cv", "lopo"):
        alone = {
            number: _score_alone(designs, split, roster)
            for number, split in enumerate(splits)
            if split.scheme == scheme
        }
        for results in models:
            part = results.only(scheme)
            if not len(part.fits):
                continue
            by_factor = np.vstack([alone[number] for number in part.fits["split"]])
            cohorts = dict(by_cohort(part.scores.reset_index(drop=True), roster))
            own = {cohort: bootstrap.auroc(scores) for cohort, scores in cohorts.items()}
            for column, factor in enumerate(designs):
                statistics: dict[str, dict[str, Draws]] = {}
                for cohort, scores in cohorts.items():
                    if factor in factors and factors[factor].iloc[scores["row"]].isna().all():
                        continue  # a cohort that lacks the factor would dilute the mean with an AUROC of 0.5
                    factor_auroc = bootstrap.auroc(scores.assign(score=by_factor[scores.index, column]))
                    statistics[cohort] = {"alone": factor_auroc, "gain": own[cohort] - factor_auroc}
                    if factor in strata:
                        statistics[cohort]["within_strata"] = bootstrap.auroc(scores, strata[factor])
                yield from _rows(results.key | {"scheme": scheme, "factor": factor}, statistics, own)


def _rows(key: Mapping[str, str], statistics: dict[str, dict[str, Draws]], own: dict[str, Draws]) -> Iterator[dict]:
    names = next(iter(statistics.values()), {})
    overall = average(own[cohort] for cohort in statistics)
    means = {name: average(found[name] for found in statistics.values()) for name in names}
    for cohort, found in ({"": means} | statistics).items():
        row = {**key, "cohort": cohort, "model_auroc": (own[cohort] if cohort else overall)[0]}
        yield row | {column: value for name, draws in found.items() for column, value in interval(draws, name).items()}


def _design(factor: pd.Series) -> np.ndarray:
    """Samples x columns: a number as it is, NaN if missing; text as one indicator for each level."""
    if pd.api.types.is_numeric_dtype(factor):
        return factor.to_numpy(float)[:, None]
    return (factor.to_numpy(object)[:, None] == factor.value_counts().index[:MOST_LEVELS].to_numpy(object)).astype(
        float
    )


def _strata(factor: pd.Series, roster: Roster) -> np.ndarray:
    """Thirds of a number within each cohort, or the levels of anything else. The missing form one more."""
    if pd.api.types.is_numeric_dtype(factor) and factor.nunique() > 3:
        factor = np.ceil(3 * factor.groupby(roster.cohorts).rank(pct=True))
    return pd.factorize(factor, use_na_sentinel=False)[0]


def _score_alone(designs: Mapping[str, np.ndarray], split: Split, roster: Roster) -> np.ndarray:
    """Test rows x factors: a ridge regression of the label on each, fitted on the training rows as the models are."""
    cases = split.train_labels == CASE
    weights = Training(split.train, cases, roster.cohorts[split.train], roster.subjects[split.train]).balancing_weights
    scores = np.zeros((len(split.test), len(designs)))
    for column, design in enumerate(designs.values()):
        known = ~np.isnan(design[split.train])
        centre = np.nansum(design[split.train], axis=0) / np.maximum(known.sum(axis=0), 1)
        train, test = (np.nan_to_num(design[rows] - centre) for rows in (split.train, split.test))
        products = (train.T * weights) @ train
        ridge = np.diag(np.diag(products) / len(train) + 1e-12)
        scores[:, column] = test @ np.linalg.solve(products + ridge, (weights * (cases - cases.mean())) @ train)
    return scores
