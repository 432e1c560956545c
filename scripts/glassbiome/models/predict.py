"""`glassbiome predict`: score users' tables with a saved model."""

import logging
from collections.abc import Sequence
from pathlib import Path

from glassbiome.errors import UserError
from glassbiome.models.alignment import GOOD_COVERAGE, LEAST_COVERAGE
from glassbiome.models.saved import FILE, load_model
from glassbiome.tables.importing import read_table
from glassbiome.tables.tsv import write_tsv

log = logging.getLogger(__name__)


def predict_files(model_dir: Path, tables: Sequence[Path], output: Path) -> None:
    """Write each sample's probability, coverage and contributions to `output`."""
    if output.resolve() in {path.resolve() for path in (*tables, model_dir, model_dir / FILE)}:
        raise UserError(f"{output} is also an input. Name another file with --output.")
    saved = load_model(model_dir)
    scores = saved.predict(read_table(tables, features=saved.features, kind=saved.about.get("kind")).T)
    output.parent.mkdir(parents=True, exist_ok=True)
    write_tsv(scores, output)

    names, coverage = scores.iloc[:, 0], scores.iloc[:, 2]  # by position: a feature may be named like either
    case = " or ".join(saved.about.get("labels", {}).get("case", ["a case"]))
    log.info(
        "Wrote the probability of %s for %d samples; median coverage %.0f%%.", case, len(names), 100 * coverage.median()
    )
    for limit, low, consequence in (
        (LEAST_COVERAGE, coverage < LEAST_COVERAGE, "so they have no score"),
        (GOOD_COVERAGE, coverage.between(LEAST_COVERAGE, GOOD_COVERAGE, "left"), "so doubt their scores"),
    ):
        if low.any():
            message = "%d samples have under %.0f%% of their abundance on the model's features, %s: %s"
            log.warning(message, low.sum(), 100 * limit, consequence, ", ".join(names[low][:10]))
