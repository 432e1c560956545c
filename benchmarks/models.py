"""Accuracy and speed of the models beside the published recipes and the baselines: python benchmarks/models.py"""

import numpy as np
import pandas as pd
import torch
from model_data import DataSet, build, cohort_sets, discovery_sets, evaluate
from threadpoolctl import threadpool_limits

SEEDS = range(3)


def across_cohorts(sets: list[DataSet]) -> None:
    rows = {}
    for model in ("ebm", "deepcoda", "deepcoda_linear", "forest", "lasso"):
        outcomes = [[evaluate(build(model, random_state=seed), data) for data in sets] for seed in SEEDS]
        aurocs = pd.DataFrame(
            [[np.mean(each.aurocs) for each in row] for row in outcomes], columns=[d.name for d in sets]
        )
        aurocs["mean"] = aurocs.mean(axis=1)
        rows[model] = {name: f"{a.mean():.3f} ({a.min():.3f}-{a.max():.3f})" for name, a in aurocs.items()}
        rows[model]["seconds"] = np.mean([row[0].seconds for row in outcomes])
        rows[model]["terms"] = np.mean([fit.selected for fit in outcomes[0][0].fits])
    for bins in (2, 20):
        paper = evaluate(build("ebm_paper", bins=bins), sets[0])
        rows[f"ebm_paper, {bins} bins"] = {sets[0].name: f"{np.mean(paper.aurocs):.3f}", "seconds": paper.seconds}
        rows[f"ebm_paper, {bins} bins"]["times ebm's"] = paper.seconds / rows["ebm"]["seconds"]
    print(
        f"\nLeave one cohort out: mean AUROC (range over {len(SEEDS)} seeds); CPU seconds and terms on {sets[0].name}"
    )
    print(pd.DataFrame(rows).T.infer_objects().to_string(na_rep="", float_format="%.3g"))


def within_sets(sets: list[DataSet]) -> None:
    models = {name: build(name) for name in ("deepcoda", "deepcoda_linear", "deepcoda_paper", "ebm")}
    models["forest, 200 trees"] = build("forest", trees=200)
    outcomes = {name: [evaluate(model, data) for data in sets] for name, model in models.items()}
    table = pd.DataFrame(
        {name: [np.mean(o.aurocs) for o in row] for name, row in outcomes.items()}, [d.name for d in sets]
    ).T
    table["mean"] = table.mean(axis=1)
    table["seconds"] = [np.mean([each.seconds for each in row]) for row in outcomes.values()]
    print("\nDiscovery sets: mean AUROC of 20 splits, and CPU seconds for each fit")
    print(table.to_string(float_format="%.3f"))
    parts = [
        (part.model.coefficients != 0).sum(axis=1).max()
        for each in outcomes["deepcoda"]
        for fit in each.fits
        for part in fit.parts.values()
    ]
    print(f"Most parts in a contrast of deepcoda: {max(parts)}")
    alone = np.mean([evaluate(build("deepcoda_paper"), data, splits=1).seconds for data in sets])
    print(
        f"deepcoda_paper, one model at a time: {alone:.2f} s; deepcoda is {alone / table['seconds']['deepcoda']:.0f}x"
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        within_sets(list(discovery_sets()))
        across_cohorts(list(cohort_sets()))
