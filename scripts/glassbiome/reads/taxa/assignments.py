"""A sample's stored classification: the fragments that Centrifuge assigned to each set of taxa, or sylph's genomes."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from glassbiome.errors import UserError
from glassbiome.reads.files import write_json

CENTRIFUGE_FORMAT, SYLPH_FORMAT = 2, 1

# A taxid stands for the genome filed under it, and its negative for a read that hit so many genomes that Centrifuge
# promoted it to that taxon. The empty set holds the unclassified fragments.
Assignments = Counter[tuple[int, ...]]


def save_assignments(assignments: Assignments, path: Path) -> None:
    sets = {",".join(map(str, taxids)): count for taxids, count in sorted(assignments.items())}
    write_json({"format": CENTRIFUGE_FORMAT, "fragments": sets}, path)


def load_assignments(path: Path) -> Assignments:
    """Format 1 has no negative taxids, so its promoted reads cannot be told from the others."""
    stored = read_stored(path, CENTRIFUGE_FORMAT)
    return Counter({tuple(map(int, filter(None, key.split(",")))): count for key, count in stored["fragments"].items()})


def read_stored(path: Path, latest_format: int) -> dict[str, Any]:
    stored = json.loads(path.read_text(encoding="utf-8"))
    if stored["format"] > latest_format:
        raise UserError(f"{path} has format {stored['format']}, from a later release. Upgrade glassbiome.")
    return stored
