import numpy as np
import pandas as pd
import pytest

from glassbiome.data.abundances import Abundances
from glassbiome.study.roster import Roster
from glassbiome.validation.planning import Planner
from glassbiome.validation.runner import Runner


@pytest.fixture(scope="session")
def plan():
    """A planner for a study given as columns. Samples keep their order."""

    def make(conditions, cohorts="all", subjects=None, external=(), present=True, seed=0):
        samples = [f"S{row:05}" for row in range(len(conditions))]
        sheet = pd.DataFrame({"sample": samples, "condition": conditions, "cohort": cohorts})
        sheet["subject"] = samples if subjects is None else subjects
        sheet["role"] = sheet["condition"].map({"CRC": "case", "control": "control"}).fillna("other")
        roster = Roster(sheet.astype(str), external)
        return Planner(roster, np.broadcast_to(present, len(roster)), seed)

    return make


@pytest.fixture(scope="session")
def runner():
    def make(estimator, values, planner, name="model"):
        table = Abundances.close(np.asarray(values), list(pd.DataFrame(values).columns.astype(str)))
        return Runner("profile", name, estimator, table, planner.roster, np.arange(len(values)))

    return make
