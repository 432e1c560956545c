"""The permutation test: does a model do better than the whole pipeline does on a shuffled outcome?"""

from collections.abc import Sequence

import numpy as np

from glassbiome.data.roster import Roster
from glassbiome.validation.held_out import HeldOut, mean_metrics, write_analysis


def p_value(observed: float, null: np.ndarray) -> float:
    """(b + 1) / (n + 1), where b shuffles of n do as well (Phipson and Smyth 2010). A tie counts against us."""
    return float((1 + (null >= observed - 1e-12).sum()) / (1 + len(null)))


def judge_permutations(everything: Sequence[HeldOut], roster: Roster, tests: str, nulls: str) -> None:
    """Write each test, and the metric of each shuffle."""
    rows, shuffles, metric = [], [], roster.outcome.metric_name
    for results in everything:
        for scheme in ("lopo", "cv", "olopo"):
            found = mean_metrics(results.only(f"permutation_{scheme}"), roster).rename(metric)
            if 0 in found.index:
                key = results.key | {"scheme": scheme, "optimistic": scheme == "olopo"}
                observed, null = found[0], found.drop(0)
                test = {metric: observed, "p_value": p_value(observed, null.to_numpy()), "permutations": len(null)}
                rows.append(key | test | {"null_mean": null.mean()})
                shuffles.append(null.reset_index().assign(**key))
    columns = ["profile", "model", metric, "p_value", "permutations", "null_mean", "scheme", "optimistic"]
    write_analysis(rows, columns, tests)
    write_analysis(shuffles, ["profile", "model", "scheme", "repeat", metric, "optimistic"], nulls)
