"""When an alignment is a match, by NGLess's definitions of size and identity."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from pysam import CDIFF, CEQUAL, CMATCH, AlignedSegment

from glassbiome.reads.programs import Command

ALIGNED = (CMATCH, CEQUAL, CDIFF)
BWA_BATCH_BASES = 100_000_000  # bwa estimates insert sizes per batch, whose size would otherwise follow the threads


def bwa_mem(index: Path, reads: Path | str, threads: int, *options: str) -> Command:
    """The paper's command, for interleaved reads."""
    return ["bwa", "mem", "-t", threads, "-K", BWA_BATCH_BASES, "-p", *options, index, reads]


def is_match(record: AlignedSegment, min_size: int, min_identity: float) -> bool:
    """Size counts aligned bases, not clips or gaps. Identity, in percent, is (size - edit distance) / size."""
    size = 0
    for operation, length in record.cigartuples or ():
        if operation in ALIGNED:
            size += length
    if size < min_size or record.is_unmapped or not record.has_tag("NM"):
        return False
    return 100 * (size - int(record.get_tag("NM"))) >= min_identity * size


def matched_references(records: Iterable[AlignedSegment], min_size: int, min_identity: float) -> Iterator[set[int]]:
    """For each fragment in turn, the numbers of the references that either mate matches in any record."""
    for _, group in groupby(records, attrgetter("query_name")):
        yield {record.reference_id for record in group if is_match(record, min_size, min_identity)}
