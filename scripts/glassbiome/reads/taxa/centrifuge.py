"""Classification of a sample with Centrifuge, stored as the number of fragments assigned to each set of taxa.

Centrifuge's own report is not used: its abundances count only perfect matches, and its read counts count a fragment
once per assignment. Its binaries are called directly, since its wrappers split paths at spaces and make pipes in /tmp.
"""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

from glassbiome.errors import UserError
from glassbiome.reads.files import write_json
from glassbiome.reads.programs import output_of
from glassbiome.reads.sequences.fragments import BATCH, read_fragments

log = logging.getLogger(__name__)

FORMAT = 1
OPTIONS = ("--tab5", "-", "--tab-fmt-cols", "readID,taxID,hitLength", "--no-abundance", "--report-file", os.devnull)

Assignments = Counter[tuple[int, ...]]  # the empty set holds the unclassified fragments


def classify(reads: Path, output: Path, index: Path, min_size: int, threads: int) -> None:
    fed = 0

    def rows() -> Iterator[bytes]:
        """Centrifuge's one-line format is the only one in which pairs and single reads can share a stream."""
        nonlocal fed
        fragments = read_fragments(reads)
        while batch := list(islice(fragments, BATCH)):
            mates = ("".join([f"\t{read.sequence}\t{read.qualities}" for read in fragment]) for fragment in batch)
            yield "".join([f"{number}{fields}\n" for number, fields in enumerate(mates, fed)]).encode()
            fed += len(batch)

    with output_of(["centrifuge-class", "-x", index, "-p", threads, *OPTIONS], feed=rows()) as table:
        assignments = tally_assignments(islice(table, 1, None), min_size)
    if assignments.total() > fed:
        raise RuntimeError(f"Centrifuge reported {assignments.total()} fragments of {fed}")
    assignments[()] += fed - assignments.total()  # version 1.0.3 prints nothing for an unclassified fragment
    log.info("Classified %d of %d fragments", fed - assignments[()], fed)
    sets = {",".join(map(str, taxids)): count for taxids, count in sorted(assignments.items())}
    write_json({"format": FORMAT, "fragments": sets}, output)


def tally_assignments(lines: Iterable[bytes], min_size: int) -> Assignments:
    """Count each fragment once, under all its equally good taxa whose hits cover `min_size` bases."""
    rows = (line.split(b"\t") for line in lines)
    return Counter(
        tuple(sorted({int(taxid) for _, taxid, size in hits if int(size) >= min_size} - {0}))
        for _, hits in groupby(rows, lambda row: row[0])
    )


def load_assignments(path: Path) -> Assignments:
    stored = json.loads(path.read_text(encoding="utf-8"))
    if stored["format"] > FORMAT:
        raise UserError(f"{path} has format {stored['format']}, from a later release. Upgrade glassbiome.")
    return Counter({tuple(map(int, filter(None, key.split(",")))): count for key, count in stored["fragments"].items()})
