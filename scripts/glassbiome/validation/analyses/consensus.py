"""The leading terms on which the leave-one-cohort-out fits agree, with each feature's own association beside it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from glassbiome.data.outcome import Outcome
from glassbiome.tables.tsv import read_tsv
from glassbiome.validation.held_out import HeldOut, write_analysis
from glassbiome.validation.leading import leading_terms

_TERM = ["class", "block", "feature"]


def signature(relevances: pd.DataFrame, fits: int) -> pd.DataFrame:
    """The paper's score: the sum over fits of relevance / that fit's largest, divided by 1 + the fits without it."""
    used = relevances[relevances["relevance"] > 0]
    scaled = used["relevance"] / used.groupby(["split", "class"])["relevance"].transform("max")
    features = used.assign(scaled=scaled, signed=scaled * used["direction"]).groupby(_TERM)
    votes = features.size()
    table = pd.DataFrame(
        {
            "signature": features["scaled"].sum() / (fits - votes + 1),
            "direction": np.sign(features["signed"].sum()).astype(int),
            "votes": votes,
        }
    )
    return table.sort_values("signature", ascending=False, kind="stable").reset_index()


def find_consensus(everything: Sequence[HeldOut], outcome: Outcome, associations: Mapping[str, str], path: str) -> None:
    """Write every model's consensus. Without lopo it is that of the first repeat of cross-validation.

    `agreement` is the share of cohorts, of those where the feature differs at all, in which it goes in `direction`.
    """
    prevalences = [f"prevalence_{end}" for end in next(iter(outcome.targets.values())).ends]
    own = [
        outcome.metric_name,
        "p_value",
        "q_value",
        *prevalences,
        "cohorts_higher",
        "cohorts_lower",
        "log2_fold_change",
    ]
    tests = pd.concat(
        read_tsv(file, ["class"])[["class", "feature", *own]].assign(block=name) for name, file in associations.items()
    )
    tables = []
    for results in everything:
        scheme = "lopo" if len(results.only("lopo").fits) > 1 else "cv"
        basis = results.only(scheme, repeat=0)
        leading = leading_terms(basis.relevances, results.term_count, ["split", "class"])
        if len(leading):
            table = signature(leading, len(basis.fits)).merge(tests, "left", _TERM)
            agreeing = table["cohorts_higher"].where(table["direction"] > 0, table["cohorts_lower"])
            agreement = agreeing / (table["cohorts_higher"] + table["cohorts_lower"])
            tables.append(table.assign(**results.key, agreement=agreement, fits=len(basis.fits), scheme=scheme))
    columns = ["profile", "model", "feature", "signature", "direction", "agreement", "votes", "fits", "scheme"]
    write_analysis(tables, [*columns, *own, "class", "block"], path)
