"""A simulated study that starts from a table of counts, of any size, for tests and benchmarks."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from glassbiome.tables.profiles import write_profile
from glassbiome.tables.tsv import write_tsv

STAGES = {"control": 0.0, "adenoma": 0.5, "CRC": 1.0}  # how much of a marker's effect each has


@dataclass(frozen=True)
class TableStudy:
    """Counts, the sheet, and the truth."""

    counts: pd.DataFrame  # samples x features
    sheet: pd.DataFrame  # sample, condition, cohort, subject
    markers: pd.Series  # the log fold change in cases of each planted feature

    def write(self, folder: Path, **config: object) -> None:
        """Write the table, the sheet and a config.yaml with the further keys `config`."""
        folder.mkdir(parents=True, exist_ok=True)
        write_profile(self.counts.T, folder / "table.tsv.gz")
        write_tsv(self.sheet, folder / "samples.tsv")
        keys = {"samples": "samples.tsv", "case": "CRC", "control": "control", "tables": {"table": "table.tsv.gz"}}
        (folder / "config.yaml").write_text(json.dumps(keys | config))


def simulate_table(
    samples: int, features: int, cohorts: int = 3, markers: int = 8, effect: float = 1.0, seed: int = 0
) -> TableStudy:
    """Log-normal abundances with cohort effects, counted at uneven depths, so that about half the cells are zero.

    Two samples in five are controls, two are cases and one is an adenoma. The markers are among the commoner features,
    and alternately rise and fall by `effect`, in natural logs.
    """
    rng = np.random.default_rng(seed)
    cohort = np.arange(samples) * cohorts // samples
    condition = np.resize(["control", "CRC", "control", "CRC", "adenoma"], samples)
    usual = rng.normal(0, 2, features)
    planted = rng.choice(np.argsort(-usual)[: max(markers, features // 5)], markers, replace=False)
    changes = np.zeros(features)
    changes[planted] = np.resize([effect, -effect], markers)
    batches = rng.normal(0, 0.5, (cohorts, features))
    counts = np.empty((samples, features), np.int32)
    for row in range(samples):
        amounts = np.exp(usual + batches[cohort[row]] + STAGES[condition[row]] * changes + rng.normal(size=features))
        counts[row] = rng.poisson(amounts / amounts.sum() * features * rng.lognormal(2.3, 0.4))
    ids, names = [f"S{row:05}" for row in range(samples)], np.char.mod("COG%06d", np.arange(features))
    sheet = pd.DataFrame({"sample": ids, "condition": condition, "cohort": np.char.mod("cohort%d", cohort + 1)})
    table = pd.DataFrame(counts, ids, names, copy=False)
    return TableStudy(table, sheet.assign(subject=ids), pd.Series(changes[planted], names[planted]))
