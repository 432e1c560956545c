"""`glassbiome predict`: score users' tables with a saved model."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from glassbiome.errors import UserError
from glassbiome.models.alignment import GOOD_COVERAGE, LEAST_COVERAGE
from glassbiome.models.new_samples import read_new_samples
from glassbiome.models.saved import FILE, load_model
from glassbiome.notes import note
from glassbiome.spelling import listing
from glassbiome.tables.tsv import write_tsv

log = logging.getLogger(__name__)


def predict_files(model_dir: Path, tables: Sequence[Path], output: Path, sheet: Path | None = None) -> None:
    """Write each sample's prediction, coverage and contributions to `output`. `sheet` has any clinical columns."""
    if output.resolve() in {path.resolve() for path in (*tables, model_dir, model_dir / FILE, sheet) if path}:
        raise UserError(f"{output} is also an input. Name another file with --output.")
    saved = load_model(model_dir)
    scores = saved.predict(read_new_samples(saved, tables, sheet))
    output.parent.mkdir(parents=True, exist_ok=True)
    write_tsv(scores, output)

    # By position, since a feature may be named like either column.
    names, coverage = scores.iloc[:, 0], scores.iloc[:, list(scores).index("coverage")]
    summary: tuple[Any, ...] = saved.outcome.predicts, len(names), 100 * coverage.median()
    log.info("Wrote %s for %d samples; median coverage %.0f%%.", *summary)
    for limit, low, consequence in (
        (LEAST_COVERAGE, coverage < LEAST_COVERAGE, "so they have no score"),
        (GOOD_COVERAGE, coverage.between(LEAST_COVERAGE, GOOD_COVERAGE, "left"), "so doubt their scores"),
    ):
        if low.any():
            note(
                f"{low.sum()} samples have under {limit:.0%} of their abundance on the model's features, "
                f"{consequence}: {listing(names[low])}"
            )
