"""How often the verdict is wrong, and intervals miss, on simulated studies: python benchmarks/verdicts.py [RUNS]"""

import logging
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from verdict_studies import Simulation, Study

from glassbiome.data.metrics import concordance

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


def planted_shift(markers: int) -> float:
    """The shift at which the mean log share of the true markers, as they were counted, has an AUROC of 0.8."""

    def excess(shift: float) -> float:
        aurocs = []
        for simulation in map(Simulation, range(20)):
            study = simulation.planted(200, markers, shift)
            shares = (study.values + 0.5) / study.values.sum(axis=1, keepdims=True)
            scores = np.log(shares[:, simulation.markers(markers)]).mean(axis=1)
            cases, cohorts = (study.sheet["condition"] == "case").to_numpy(), study.sheet["cohort"].to_numpy()
            aurocs.append(concordance(scores, cases, cohorts))
        return np.mean(aurocs) - 0.8

    return brentq(excess, 0, 4, xtol=0.01)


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
    planted = {
        f"a planted AUROC of 0.8, in {markers} of 100 features": measure(
            partial(Simulation.planted, markers=markers, shift=planted_shift(markers)), 2 * runs
        )
        for markers in (1, 4, 10)
    }
    means = {name: rows.mean() for name, rows in (nulls | planted).items()}
    print(pd.DataFrame(means).T.to_string(float_format="%.3f"))
