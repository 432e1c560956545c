"""Removal of host reads. BWA decides every removal; the screen spares it the plainly microbial fragments."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray
from pysam import AlignmentFile

from glassbiome.reads.alignments import bwa_mem, matched_references
from glassbiome.reads.files import write_json
from glassbiome.reads.host.screen import SHORT, SUSPECT, classify
from glassbiome.reads.kernels.bits import Bytes
from glassbiome.reads.kernels.threads import map_in_order
from glassbiome.reads.programs import Command, check_accounted, output_of
from glassbiome.reads.seeds.index import open_index
from glassbiome.reads.sequences.batches import Fragments
from glassbiome.reads.sequences.fragments import as_fastq, compress, read_fragments, write_compressed

log = logging.getLogger(__name__)

# BWA's defaults miss one in fifty human reads of 50 bases at 2% difference. So short fragments get shorter seeds, a
# milder mismatch penalty and a lower score to reach; and their match may be shorter, since its ends can be clipped.
OPTIONS = {SUSPECT: (), SHORT: ("-k", "13", "-B", "3", "-T", "22")}
SIZE_ALLOWANCE = {SUSPECT: 0, SHORT: 10}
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
        classes = screen(reads, screen_index, files, threads)
        is_host = np.zeros(len(classes), bool)
        for kind, file in files.items():
            judged = classes == kind
            if count := int(judged.sum()):
                file.seek(0)
                bwa = bwa_mem(bwa_index, "-", threads, *OPTIONS[kind])
                samtools: Command = ["samtools", "view", "-u", "--expr", KEPT_RECORDS, "-"]
                with output_of(bwa, samtools, stdin=file) as bam, AlignmentFile(bam) as records:
                    matches = matched_references(records, min_size - SIZE_ALLOWANCE[kind], min_identity)
                    verdicts = np.fromiter(map(bool, matches), bool)
                check_accounted("bwa", len(verdicts), count)
                is_host[judged] = verdicts
    bases = _copy_without(reads, is_host, output, threads)
    log.info("BWA judged %d of %d fragments, and %d are the host's", (classes > 0).sum(), len(classes), is_host.sum())
    write_json({"reads_host": int(is_host.sum()), "bases_host": bases}, tally)


def screen(reads: Path, screen_index: Path | None, files: Mapping[int, IO[bytes]], threads: int) -> Bytes:
    """Return each fragment's class, and write those of some classes to their `files`.

    The screen's index leaves memory when this returns, before BWA loads its own.
    """
    index = open_index(screen_index) if screen_index else None

    def sort(fragments: Fragments) -> tuple[Bytes, list[bytes]]:
        classes = classify(fragments, index)
        return classes, [as_fastq(fragments.select(classes == kind).reads) for kind in files]

    every = bytearray()
    for classes, records in map_in_order(sort, read_fragments(reads), threads):
        every += classes.data
        for file, fastq in zip(files.values(), records, strict=True):
            file.write(fastq)
    return np.frombuffer(every, np.uint8)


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
