"""A study's final model: trained on every sample with a known outcome, saved, and explained."""

import json
import logging
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glassbiome.data.dataset import Inputs
from glassbiome.data.packed import read_inputs, read_kinds
from glassbiome.data.roster import Roster
from glassbiome.data.training import TrainingSet
from glassbiome.errors import UserError
from glassbiome.models.additive import Model
from glassbiome.models.alignment import Layout
from glassbiome.models.clinical import ClinicalModel
from glassbiome.models.combining import ModelFit
from glassbiome.models.estimator import signature
from glassbiome.models.glass_box import GlassBox, Samples
from glassbiome.models.saved import SavedModel
from glassbiome.models.scoring.drivers import driver_table
from glassbiome.models.scoring.summary import TrainingSummary
from glassbiome.models.scoring.thresholds import summarise_held_out
from glassbiome.tables.tsv import write_tsv

log = logging.getLogger(__name__)
DIGITS = "%.8g"
_OF_WHOLE_MODEL = ("model", "signature", "scores", "explanations", "drivers")


def train_final_model(
    learner: GlassBox, files: Mapping[str, Any], about: dict[str, Any], outputs: Mapping[str, str]
) -> None:
    """Write the model, its signature, its terms and every sample's explanation. `files` are the rule's inputs."""
    inputs, roster, references = read_inputs(files), Roster.read(files["roster"]), files["references"]
    folder, trained, kinds = Path(outputs["model"]).parent, roster.trainable & inputs.present, read_kinds(files)
    training = roster.dataset(inputs).training(np.flatnonzero(trained))
    if not training.outcome.varies:
        found = ", ".join(f"{count} {name}" for name, count in training.outcome.counts().items())
        raise UserError(
            f"The samples that are left to train on ({found}) do not differ in their outcome. Look for samples that "
            "are missing from the profile's table, excluded in results/qc/samples.tsv, or in `external_cohorts`."
        )
    fit = next(learner.fit_models(inputs, [training]))
    about = about | {
        "kind": next(iter(kinds.values()), None),
        "kinds": kinds,
        "settings": learner.get_params(),
        "training": _summary(fit, inputs, training, roster),
        "references": json.loads(Path(references[0]).read_text()) if references else {},
    }
    saved = SavedModel(
        fit.model,
        roster.outcome.take(np.arange(0)),
        Layout.of(inputs, training.rows),
        about,
        TrainingSummary.of(fit.model, inputs, training),
        summarise_held_out(learner.fit_models, inputs, training, learner.random_state),
    )
    saved.save(folder)
    write_tsv(signature(fit, learner.term_names(inputs)), folder / "signature.tsv", DIGITS)

    rows = np.flatnonzero(inputs.present)
    scored = saved.score(saved.layout.of_training_table(inputs, rows, roster.samples[rows].tolist()), rows)
    explanations = saved.table(scored)
    write_tsv(driver_table(saved.model, scored), folder / "drivers.tsv.gz", DIGITS)
    write_tsv(explanations, folder / "explanations.tsv.gz", DIGITS)
    predictions = explanations.iloc[:, 1 : list(explanations).index("coverage") + 1]
    predictions = predictions.assign(flag=scored.flags, **saved.outcome.score_columns(scored.scores))
    sheet = roster.sheet.loc[rows, ["sample", "condition", "cohort"]].assign(trained=trained[rows])
    write_tsv(pd.concat([sheet.reset_index(drop=True), predictions], axis=1), folder / "scores.tsv", DIGITS)
    tables = _term_tables(learner, fit.model, inputs, training, roster)
    for path in (Path(path) for key, path in outputs.items() if key not in _OF_WHOLE_MODEL):
        table = tables.get(path.name, pd.DataFrame(columns=["feature", "class", "block"]))
        write_tsv(table, path, None if path.name == "contrasts.tsv" else DIGITS)  # coefficients must sum to zero
    log.info("Saved a model of %d terms, trained on %d samples", len(fit.model.terms), trained.sum())


def _summary(fit: ModelFit, inputs: Inputs, training: TrainingSet, roster: Roster) -> dict[str, Any]:
    informative = np.any([each.balancing_weights > 0 for each in training.by_target()], axis=0)
    totals = [table.totals[training.rows] for table in inputs.profiles.values()]
    return training.outcome.counts() | {
        "in_mixed_cohorts": informative.sum(),
        "subjects": len(np.unique(training.subjects)),
        "cohorts": roster.cohort_names[np.unique(training.cohorts)],
        "median_total": np.median(totals[0]) if len(totals) == 1 else None,
        "selected": fit.selected,
        "passed_fdr": fit.passed if fit.passed >= 0 else None,
    }


def _term_tables(
    learner: GlassBox, model: Model, inputs: Inputs, training: TrainingSet, roster: Roster
) -> Mapping[str, pd.DataFrame]:
    """The learner's own tables and that of the clinical terms, each with the rows of every class and block."""
    tables = defaultdict(list)
    closed = inputs.closed_over(model.seen, np.arange(len(roster)))
    for (target, score), own in zip(model.scores.items(), training.by_target(), strict=True):
        for block, part in score.parts.items():
            if isinstance(part, ClinicalModel):
                found = {"clinical.tsv": part.table()}
            else:
                table = closed.profiles[block]
                rows = np.flatnonzero(table.present)
                intercept = score.intercept if len(score.parts) == 1 else np.nan
                samples = Samples(table, own.subset(table.present[own.rows]), rows, roster.samples[rows], intercept)
                found = learner.result_tables(part, samples)
            for name, frame in found.items():
                tables[name].append(frame.assign(**{"class": target, "block": block}))
    return {name: pd.concat(frames) for name, frames in tables.items()}
