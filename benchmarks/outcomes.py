"""Accuracy with a number, three classes and combinations: python benchmarks/outcomes.py"""

import logging
import time
from collections.abc import Iterator, Sequence

import pandas as pd
from model_data import build, read_study

from glassbiome.data.abundances import Abundances
from glassbiome.data.clinical import Clinical
from glassbiome.data.dataset import Inputs
from glassbiome.data.roster import Roster
from glassbiome.validation.held_out import mean_metrics
from glassbiome.validation.planning import Planner
from glassbiome.validation.runner import Runner

MODELS = ("ebm", "ebm_panel", "deepcoda", "forest")
CRC = {"kind": "two classes", "names": ["control", "CRC"]}


def compare(
    folder: str, outcome: dict, profiles: Sequence[str], combinations: Sequence[Sequence[str]], cohort: str = ""
) -> Iterator[dict]:
    """Each model's mean metric with one cohort left out or, within one `cohort`, under cross-validation."""
    read = {profile: read_study(folder, profile) for profile in profiles}
    sheet = read[profiles[0]][0].sort_index()
    sheet = sheet[sheet["cohort"] == cohort] if cohort else sheet
    conditions = sheet[outcome["names"][0]].astype(str) if outcome["kind"] == "number" else sheet["condition"]
    roles = conditions.map({"CRC": "case", "control": "control"}).fillna("other")
    roster = Roster(sheet.assign(condition=conditions, role=roles).reset_index(), outcome)
    tables = {
        name: Abundances.close(values.reindex(sheet.index, fill_value=0).to_numpy(), list(values))
        for name, (_, values) in read.items()
    }
    for parts in combinations:
        columns = [part for part in parts if part not in tables]
        chosen = {part: tables[part] for part in parts if part in tables}
        inputs = Inputs(chosen, Clinical.of(sheet[columns]) if columns else None)
        planner = Planner(roster, inputs.present)
        splits = dict(enumerate(planner.cv(3, 10) if cohort else planner.lopo()))
        row: dict = {"study": f"{folder} {cohort}", "inputs": " + ".join(parts)}
        for model in MODELS:
            learner, start = build(model), time.process_time()
            runner = Runner("", model, roster.dataset(inputs), learner.fit_models, learner.term_names(inputs))
            row[model] = mean_metrics(runner.run([splits]), roster).mean()
            row[f"{model}, CPU s"] = (time.process_time() - start) / len(splits)
        yield row


if __name__ == "__main__":
    logging.getLogger("glassbiome").addHandler(logging.NullHandler())
    clinical, three = ["age", "BMI", "sex"], {"kind": "classes", "names": ["control", "UC", "CD"]}
    rows = [
        *compare("crc", CRC, ["species", "cazy"], [["species"], clinical, ["species", *clinical], ["species", "cazy"]]),
        *compare("cohorts/crc_16s", CRC, ["genus"], [["genus"], ["FIT"], ["genus", "FIT"]], cohort="Baxter"),
        *compare("cohorts/child_age_16s", {"kind": "number", "names": ["age"]}, ["genus"], [["genus"]]),
        *compare("cohorts/ibd3_shotgun", three, ["species"], [["species"]]),
        *compare("cohorts/ibd3_16s", three, ["genus"], [["genus"]]),
    ]
    table = pd.DataFrame(rows).set_index(["study", "inputs"])
    print(table[[*MODELS, *table.columns.drop(list(MODELS))]].to_string(float_format="%.3f"))
