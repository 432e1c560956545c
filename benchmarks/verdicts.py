"""How often the verdict is wrong, and intervals miss, on simulated studies: python benchmarks/verdicts.py [RUNS]"""

import logging
import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtri
from verdict_studies import Simulation, Study

NULL_DESIGNS: dict[str, Callable[[Simulation], Study]] = {
    "3 cohorts of 40": Simulation.plain,
    "2 cohorts of 6": lambda simulation: simulation.plain(2, 6),
    "12 people": Simulation.twelve_people,
    "30 cohorts of 10, lopo alone": Simulation.many_cohorts,
    "60 cohorts of 10, lopo alone": lambda simulation: simulation.many_cohorts(60),
    "everyone in two cohorts": Simulation.twins,
    "four visits, no subjects": Simulation.visits,
    "before and after": Simulation.paired,
    "a batch, 90/10": Simulation.batch,
    "storage time": Simulation.drift,
}
# Four markers with a standard deviation of 1.5 lie 2 shifts / 1.5 apart, so the best possible AUROC is 0.8.
SHIFT = np.sqrt(2) * ndtri(0.8) * 1.5 / 2


def measure(design: Callable[[Simulation], Study], runs: int) -> pd.DataFrame:
    """A confounded study does predict its label, so there the interval that must cover 0.5 is that within strata."""
    rows = []
    for seed in range(runs):
        found = design(Simulation(seed)).run(permutations=39)
        adjusted = found["tables"]["confounders"].query("column in ['batch', 'storage']")
        bounds = adjusted[["within_strata_low", "within_strata_high"]].to_numpy(float)
        low, high = bounds[0] if len(bounds) else (found["ci_low"], found["ci_high"])
        answers = {answer: found["answer"] == answer for answer in ("yes", "perhaps", "inverted")}
        rows.append(answers | {"covers 0.5": low <= 0.5 <= high, "auroc": found["value"], "width": high - low})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    logging.getLogger("glassbiome").addHandler(logging.NullHandler())
    runs = int(sys.argv[1]) if sys.argv[1:] else 20
    nulls = {name: measure(design, runs) for name, design in NULL_DESIGNS.items()}
    nulls[f"all {runs * len(nulls)} null studies"] = pd.concat(nulls.values())
    planted = measure(lambda simulation: simulation.planted(shift=SHIFT), 3 * runs)
    means = {name: rows.mean() for name, rows in (nulls | {"a planted AUROC of 0.8": planted}).items()}
    print(pd.DataFrame(means).T.to_string(float_format="%.3f"))
