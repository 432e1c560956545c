"""A closed profile on disk, in a form that any number of jobs can map without parsing it."""

import json
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from glassbiome.data.abundances import Abundances
from glassbiome.tables.profiles import profile_kind, read_profile

log = logging.getLogger(__name__)


def pack_profile(profile: str, kind: str | None, proportions: str, about: str) -> None:
    """Close a profile and store it. Its kind is inferred from its features' names unless given."""
    frame = read_profile(profile)
    table = Abundances.close(frame.to_numpy().T, frame.index.tolist())
    kind = kind or profile_kind(table.features)
    log.info("%d samples, %d features, of kind %s", *table.proportions.shape, kind)
    np.save(proportions, table.proportions)
    facts = {
        "kind": kind,
        "samples": frame.columns.tolist(),
        "totals": table.totals.tolist(),
        "are_counts": table.are_counts.tolist(),
        "features": table.features,
    }
    Path(about).write_text(json.dumps(facts))


@dataclass(frozen=True)
class PackedProfile:
    """The two files that `pack_profile` wrote."""

    proportions: str | Path
    about: str | Path

    @property
    def kind(self) -> str:
        return self._facts["kind"]

    @property
    def samples(self) -> list[str]:
        return self._facts["samples"]

    @cached_property
    def table(self) -> Abundances:
        facts, values = self._facts, np.asarray(np.load(self.proportions, mmap_mode="r"))
        return Abundances(values, np.array(facts["totals"]), np.array(facts["are_counts"], bool), facts["features"])

    def rows_of(self, samples: np.ndarray) -> np.ndarray:
        """Each sample's row in the table; -1 if it is not there, or is empty."""
        rows = {name: row for row, name in enumerate(self.samples) if self._facts["totals"][row] > 0}
        return np.array([rows.get(name, -1) for name in samples], np.intp)

    @cached_property
    def _facts(self) -> dict:
        return json.loads(Path(self.about).read_text())
