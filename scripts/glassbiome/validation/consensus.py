"""The signature on which the leave-one-cohort-out fits agree, with each feature's own association beside it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from glassbiome.tables.tsv import read_tsv
from glassbiome.validation.results import Results, write_analysis

_COLUMNS = [
    *("profile", "model", "feature", "signature", "direction", "agreement", "votes", "fits", "scheme"),
    *("auroc", "p_value", "q_value", "prevalence_case", "prevalence_control", "cohorts_higher", "cohorts_lower"),
]


def signature(relevances: pd.DataFrame, fits: int) -> pd.DataFrame:
    """The paper's score: the sum over fits of relevance / that fit's largest, divided by 1 + the fits without it."""
    used = relevances[relevances["relevance"] > 0]
    scaled = used["relevance"] / used.groupby("split")["relevance"].transform("max")
    features = used.assign(scaled=scaled, signed=scaled * used["direction"]).groupby("feature")
    votes = features.size()
    table = pd.DataFrame(
        {
            "signature": features["scaled"].sum() / (fits - votes + 1),
            "direction": np.sign(features["signed"].sum()).astype(int),
            "votes": votes,
        }
    )
    return table.sort_values("signature", ascending=False, kind="stable").reset_index()


def find_consensus(everything: Sequence[Results], associations: Mapping[str, str], path: str) -> None:
    """Write every model's consensus. Without lopo it is that of the first repeat of cross-validation.

    `agreement` is the share of cohorts, of those where the feature differs at all, in which it goes in `direction`.
    """
    tests = {profile: read_tsv(file) for profile, file in associations.items()}
    tables = []
    for results in everything:
        scheme = "lopo" if len(results.only("lopo").fits) > 1 else "cv"
        basis = results.only(scheme, repeat=0)
        if len(basis.relevances):
            table = signature(basis.relevances, len(basis.fits)).merge(tests[results.profile], "left", "feature")
            agreeing = table["cohorts_higher"].where(table["direction"] > 0, table["cohorts_lower"])
            agreement = agreeing / (table["cohorts_higher"] + table["cohorts_lower"])
            tables.append(table.assign(**results.key, agreement=agreement, fits=len(basis.fits), scheme=scheme))
    write_analysis(tables, _COLUMNS, path)
