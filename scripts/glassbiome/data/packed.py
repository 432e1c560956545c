"""A model's inputs on disk. A profile is stored closed, so that any number of jobs can map it without parsing it.

Every block has a row for each of the sheet's samples, sorted by name as the roster is.
"""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glassbiome.data.abundances import Abundances
from glassbiome.data.clinical import Clinical
from glassbiome.data.dataset import Inputs
from glassbiome.tables.profiles import profile_kind, read_profile
from glassbiome.tables.tsv import TEXT_COLUMNS, read_tsv

log = logging.getLogger(__name__)


def pack_profile(
    profile: str, name: str, kind: str | None, samples: Sequence[str], proportions: str, about: str
) -> None:
    """Close a profile and store it, with zeros for the `samples` that it lacks. Its kind is inferred unless given."""
    frame = read_profile(profile)
    table = Abundances.close(frame.to_numpy().T, frame.index.tolist())
    rows = pd.Index(sorted(samples)).get_indexer(frame.columns)
    del frame
    kind = kind or profile_kind(table.features)
    log.info("%d samples, %d features, of kind %s", *table.proportions.shape, kind)
    stored = np.lib.format.open_memmap(proportions, "w+", np.float32, (len(samples), len(table.features)))
    totals, are_counts = np.zeros(len(samples)), np.ones(len(samples), bool)
    stored[rows], totals[rows], are_counts[rows] = table.proportions, table.totals, table.are_counts
    stored.flush()
    facts = {"name": name, "kind": kind, "totals": totals.tolist(), "are_counts": are_counts.tolist()}
    Path(about).write_text(json.dumps(facts | {"features": table.features}))


def read_inputs(files: Mapping[str, Any]) -> Inputs:
    """From a rule's inputs: the lists `proportions` and `about` of its profiles, and `clinical` if it has columns."""
    profiles = {}
    for proportions, about in zip(files.get("proportions", []), files.get("about", []), strict=True):
        facts, values = json.loads(Path(about).read_bytes()), np.asarray(np.load(proportions, mmap_mode="r"))
        totals, are_counts = np.array(facts["totals"]), np.array(facts["are_counts"], bool)
        profiles[facts["name"]] = Abundances(values, totals, are_counts, facts["features"])
    return Inputs(profiles, Clinical.of(read_columns(files["clinical"])) if files.get("clinical") else None)


def read_kinds(files: Mapping[str, Any]) -> dict[str, str]:
    """The kind of each of those profiles, such as "taxa"."""
    facts = [json.loads(Path(about).read_bytes()) for about in files.get("about", [])]
    return {each["name"]: each["kind"] for each in facts}


def read_columns(path: str | Path) -> pd.DataFrame:
    """Samples x columns of the sheet, from a table such as results/study/columns.tsv."""
    frame = read_tsv(path).set_index("sample").sort_index()
    # A user's column may share its name with one that is always text in a result table, such as `test` or `block`.
    for name in frame.columns.intersection(list(TEXT_COLUMNS)):
        cells = frame[name].mask(frame[name] == "")
        numbers = pd.to_numeric(cells, errors="coerce")
        frame[name] = numbers if numbers.count() == cells.count() else cells
    return frame
