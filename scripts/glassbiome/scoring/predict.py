"""`glassbiome predict`: score users' tables with a saved model."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from glassbiome.errors import UserError
from glassbiome.models.saved import FILE, SavedModel, load_model
from glassbiome.models.scoring.decision import Decision
from glassbiome.models.scoring.flags import GOOD_COVERAGE, LOW_COVERAGE
from glassbiome.models.scoring.scored import Scored
from glassbiome.notes import note
from glassbiome.scoring.new_samples import read_new_samples
from glassbiome.spelling import listing
from glassbiome.tables.tsv import write_tsv

log = logging.getLogger(__name__)


def predict_files(
    model_dir: Path,
    tables: Sequence[Path],
    output: Path,
    sheet: Path | None = None,
    *,
    specificity: float | None = None,
    prevalence: float | Mapping[str, float] | None = None,
    total: float | None = None,
) -> None:
    """Write each sample's prediction, flag and contributions to `output`. `sheet` has any clinical columns."""
    refuse_to_overwrite([output], model_dir, tables, sheet)
    saved = load_model(model_dir)
    decision = saved.decision(specificity, prevalence)
    scored = saved.score(saved.align(read_new_samples(saved, tables, sheet), total))
    output.parent.mkdir(parents=True, exist_ok=True)
    write_tsv(saved.table(scored, decision), output)
    counts = (~scored.withheld).sum(), len(scored.names), 100 * np.median(scored.coverage)
    log.info("Wrote %s for %d of %d samples; median coverage %.0f%%.", saved.outcome.predicts, *counts)
    _tell_decisions(decision, scored)
    note_flags(saved, scored)


def refuse_to_overwrite(outputs: Iterable[Path], model_dir: Path, tables: Sequence[Path], sheet: Path | None) -> None:
    named = [Path(str(table).partition("=")[2]) for table in tables if "=" in str(table)]
    inputs = {path.resolve() for path in (*tables, *named, model_dir, model_dir / FILE, sheet) if path}
    for output in outputs:
        if output.resolve() in inputs:
            raise UserError(f"{output} is also an input. Name another place with --output.")


def note_flags(saved: SavedModel, scored: Scored) -> None:
    """Sum up the flags, with a sentence for each reason."""
    for reason, flagged in scored.by_reason().items():
        withheld = (flagged & scored.withheld).sum()
        note(
            f"{flagged.sum()} of {len(flagged)} samples are flagged as {reason!r}"
            f"{f', and {withheld} of them have no score' if withheld else ''}: {listing(scored.names[flagged])}."
        )
    if (partial := (scored.coverage >= LOW_COVERAGE) & (scored.coverage < GOOD_COVERAGE)).any():
        note(
            f"{partial.sum()} samples have under {GOOD_COVERAGE:.0%} of their abundance on the model's features, "
            f"so doubt their scores: {listing(scored.names[partial])}."
        )
    if not saved.summary or saved.summary.profiles.keys() < saved.layout.features.keys():
        note(
            "The model is from glassbiome 0.1 or had very few samples, so it cannot tell whether these are like its "
            "own. Only coverage was checked. Train it again for the other flags."
        )


def _tell_decisions(decision: Decision, scored: Scored) -> None:
    for threshold, calls in decision.calls(scored.scores):
        log.info(
            "%d samples are positive for %s at the threshold for %.0f%% specificity, "
            "which found %.0f%% of those held out in training.",
            *((calls == "positive").sum(), decision.class_name(threshold)),
            *(100 * threshold.aim, 100 * (threshold.sensitivity or 0)),
        )
        if values := decision.predictive_values(threshold):
            log.info(
                "At this prevalence, the predictive value of a positive call is %.1f%%, and of a negative one %.1f%%.",
                *(100 * value for value in values.values()),
            )
    if decision.shares is not None and not decision.thresholds:
        note("The model has no thresholds, so there are no calls or predictive values.")
