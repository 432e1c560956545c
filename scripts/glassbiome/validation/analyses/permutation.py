"""The permutation test: does a model do better than the whole pipeline does on a shuffled outcome?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glassbiome.data.roster import Roster
from glassbiome.validation.held_out import HeldOut, mean_metrics, write_analysis
from glassbiome.validation.shuffling import shuffle_outcome
from glassbiome.validation.splits import named_rng


def p_value(observed: float, null: np.ndarray) -> float:
    """(b + 1) / (n + 1), where b shuffles of n do as well (Phipson and Smyth 2010). A tie counts against us."""
    return float((1 + (null >= observed - 1e-12).sum()) / (1 + len(null)))


def judge_permutations(
    everything: Sequence[HeldOut], roster: Roster, external_shuffles: int, seed: int, tests: str, nulls: str
) -> None:
    """Write each test, and the metric of each shuffle. `p_inverted` is that of doing as badly as the model did."""
    rows, shuffles, metric = [], [], roster.outcome.metric_name
    for results in everything:
        schemes = {scheme: results.only(f"permutation_{scheme}") for scheme in ("lopo", "cv", "olopo")}
        if external_shuffles:
            schemes["external"] = _shuffled_scores(results.only("external"), roster, external_shuffles, seed)
        for scheme, shuffled in schemes.items():
            found = mean_metrics(shuffled, roster).rename(metric)
            if 0 in found.index:
                key: dict[str, Any] = results.key | {"scheme": scheme, "optimistic": scheme == "olopo"}
                observed, null = found[0], found.drop(0).to_numpy()
                p_values = {"p_value": p_value(observed, null), "p_inverted": p_value(-observed, -null)}
                null_mean = found.drop(0).mean()
                rows.append(key | p_values | {metric: observed, "permutations": len(null), "null_mean": null_mean})
                shuffles.append(found.drop(0).reset_index().assign(**key))
    columns = ["profile", "model", metric, "p_value", "permutations", "null_mean", "scheme", "optimistic", "p_inverted"]
    write_analysis(rows, columns, tests)
    write_analysis(shuffles, ["profile", "model", "scheme", "repeat", metric, "optimistic"], nulls)


def _shuffled_scores(results: HeldOut, roster: Roster, count: int, seed: int) -> HeldOut:
    """The external cohorts trained no model, so their outcome is shuffled against fixed scores. Repeat 0 is true."""
    scores = results.scores.dropna(subset="value")
    if scores.empty:
        return results
    values, groups = scores["value"].to_numpy(), (roster.subjects[scores["row"]], roster.cohorts[scores["row"]])
    shuffles = [shuffle_outcome(values, *groups, named_rng(seed, "external", repeat)) for repeat in range(count)]
    repeats = [scores.assign(split=repeat, value=each) for repeat, each in enumerate([values, *shuffles])]
    fits = pd.DataFrame({"split": range(count + 1), "repeat": range(count + 1)})
    return replace(results, fits=fits, scores=pd.concat(repeats))
