"""Removal of host reads. BWA judges them; the screen spares it the plainly microbial fragments."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pysam import AlignmentFile

from glassbiome.reads.alignments import bwa_mem, matched_references
from glassbiome.reads.files import write_json
from glassbiome.reads.host.screen import CLEARED, MATCHED, SHORT, SUSPECT, classify
from glassbiome.reads.kernels.bits import Bytes
from glassbiome.reads.kernels.threads import map_in_order
from glassbiome.reads.programs import Command, check_accounted, output_of
from glassbiome.reads.seeds.index import open_index
from glassbiome.reads.seeds.search import MatchRule
from glassbiome.reads.sequences.batches import Fragments
from glassbiome.reads.sequences.fragments import as_fastq, compress, read_fragments, write_compressed

log = logging.getLogger(__name__)


class Judging(NamedTuple):
    """BWA's options for a class of fragments, and by how much a match may fall short of the usual size and identity."""

    options: tuple[str, ...]
    size_allowance: int
    identity_allowance: int


# BWA's defaults miss one in fifty human reads of 50 bases at 2% difference, and five differences or a clipped end take
# such a read below the usual match. So short fragments get shorter seeds, milder penalties and a looser match. Their
# mates are not paired, which would double the time.
JUDGING = {
    SUSPECT: Judging((), 0, 0),
    SHORT: Judging(("-k", "11", "-B", "3", "-O", "4", "-T", "22", "-S", "-P"), 10, 5),
}
# Behind the screen nearly all suspects are the host's, and BWA spends half its time seeding their second-best places.
SCREENED = JUDGING | {SUSPECT: Judging(("-r", "10", "-y", "0"), 0, 0)}
# One record of each fragment is kept, so that all can be counted, and of the others only those that are aligned.
KEPT_RECORDS = "!flag.unmap || !flag.read2"


def remove_host(
    reads: Path,
    output: Path,
    tally: Path,
    bwa_index: Path,
    screen_index: Path | None,
    min_size: int,
    min_identity: float,
    threads: int,
) -> None:
    """Copy `reads` without the fragments of which either mate matches the host."""
    # These files have no name, so that no human read outlives a killed job.
    with TemporaryFile(dir=reads.parent) as suspects, TemporaryFile(dir=reads.parent) as short:
        files = {SUSPECT: suspects, SHORT: short}
        classes = screen(reads, screen_index, MatchRule.of(min_size, min_identity), files, threads)
        is_host, judging = classes == MATCHED, SCREENED if screen_index else JUDGING
        for kind, file in files.items():
            if count := int((classes == kind).sum()):
                verdicts = _judge(file, bwa_index, judging[kind], min_size, min_identity, threads)
                check_accounted("bwa", len(verdicts), count)
                is_host[classes == kind] = verdicts
    bases = _copy_without(reads, is_host, output, threads)
    log.info(
        "Of %d fragments, %d were cleared and %d are the host's",
        len(classes),
        (classes == CLEARED).sum(),
        is_host.sum(),
    )
    write_json({"reads_host": int(is_host.sum()), "bases_host": bases}, tally)


def screen(
    reads: Path, screen_index: Path | None, rule: MatchRule, files: Mapping[int, IO[bytes]], threads: int
) -> Bytes:
    """Return each fragment's class, and write those of some classes to their `files`.

    The screen's index leaves memory when this returns, before BWA loads its own.
    """
    index = open_index(screen_index) if screen_index else None

    def sort(fragments: Fragments) -> tuple[Bytes, list[bytes]]:
        classes = classify(fragments, index, rule)
        return classes, [as_fastq(fragments.select(classes == kind).reads) for kind in files]

    every = bytearray()
    for classes, records in map_in_order(sort, read_fragments(reads), threads):
        every += classes.data
        for file, fastq in zip(files.values(), records, strict=True):
            file.write(fastq)
    return np.frombuffer(every, np.uint8)


def _judge(
    fastq: IO[bytes], index: Path, judging: Judging, min_size: int, min_identity: float, threads: int
) -> NDArray[np.bool_]:
    """Whether each fragment that BWA reports is the host's."""
    fastq.seek(0)
    samtools: Command = ["samtools", "view", "-u", "--expr", KEPT_RECORDS, "-"]
    with (
        output_of(bwa_mem(index, "-", threads, *judging.options), samtools, stdin=fastq) as bam,
        AlignmentFile(bam) as records,
    ):
        size, identity = min_size - judging.size_allowance, min_identity - judging.identity_allowance
        return np.fromiter(map(bool, matched_references(records, size, identity)), bool)


def _copy_without(reads: Path, is_host: NDArray[np.bool_], output: Path, threads: int) -> int:
    """Write the other fragments, and return the number of bases left out."""
    removed = 0

    def batches() -> Iterator[Fragments]:
        nonlocal removed
        done = 0
        for fragments in read_fragments(reads):
            clean = fragments.select(~is_host[done : done + fragments.total()])
            done += fragments.total()
            removed += int(fragments.reads.lengths.sum() - clean.reads.lengths.sum())
            yield clean

    write_compressed(map_in_order(lambda clean: compress(as_fastq(clean.reads)), batches(), threads), output)
    return removed
