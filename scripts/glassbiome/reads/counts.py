"""One profile's counts for every sample, before any sample is excluded."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glassbiome.reads.files import whole

Tallies = dict[str, dict[str, int]]  # for each sample, its columns of the QC table


def save_counts(path: Path, features: Sequence[str], values: NDArray[np.float32], tallies: Tallies) -> None:
    """`values` is samples x features."""
    labels = json.dumps({"features": features, "tallies": tallies}).encode()
    with whole(path) as draft:
        np.savez(draft, labels=np.frombuffer(labels, np.uint8), values=values)


def save_abundances(path: Path, abundances: Sequence[Mapping[str, float]], tallies: Tallies) -> None:
    """`save_counts`, from each sample's features and their values."""
    features = sorted(set().union(*abundances))
    values = np.zeros((len(abundances), len(features)), np.float32)
    for row, sample in zip(values, abundances, strict=True):
        row[:] = [sample.get(feature, 0) for feature in features]
    save_counts(path, features, values, tallies)


def load_labels(path: Path) -> tuple[list[str], Tallies]:
    with np.load(path) as stored:
        labels = json.loads(stored["labels"].tobytes())
    return labels["features"], labels["tallies"]


def load_values(path: Path) -> NDArray[np.float32]:
    with np.load(path) as stored:
        return stored["values"]
