"""The profile tables of a study of reads."""

import logging
from itertools import chain
from pathlib import Path

import numpy as np

from glassbiome.errors import UserError
from glassbiome.reads.counts import load_labels, load_values
from glassbiome.reads.files import whole
from glassbiome.reads.qc.samples import usable_samples
from glassbiome.tables.profiles import write_profile_rows

log = logging.getLogger(__name__)


def merge_profile(counts: Path, qc: Path, output: Path) -> None:
    """Write the usable samples that are not empty in this profile, and the features that any of them has."""
    features, tallies = load_labels(counts)
    usable, values = usable_samples(qc), load_values(counts)
    samples = {row: sample for row, sample in enumerate(tallies) if sample in usable and values[row].any()}
    if not samples:
        raise UserError(f"No sample is left for {output}. The reasons are in {qc}.")
    rows = np.array(list(samples))
    seen = np.zeros(len(features), bool)
    for row in rows:
        seen |= values[row] > 0
    columns = np.flatnonzero(seen)
    blocks = (values[np.ix_(rows, block)].T for block in np.array_split(columns, len(columns) // 1000 + 1))
    with whole(output) as draft:
        write_profile_rows([features[i] for i in columns], samples.values(), chain.from_iterable(blocks), draft)
    log.info("Wrote %d features of %d samples", len(columns), len(rows))
