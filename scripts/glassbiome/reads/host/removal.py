"""Removal of host reads. BWA decides every removal; a fast screen can spare it the plainly microbial fragments."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from pysam import AlignmentFile

from glassbiome.reads.alignments import bwa_mem, matched_fragments
from glassbiome.reads.files import write_json
from glassbiome.reads.programs import output_of
from glassbiome.reads.sequences.fastq import Fragment
from glassbiome.reads.sequences.fragments import as_fastq, read_fragments, write_fragments

log = logging.getLogger(__name__)

# One shared seed is enough for a chain. Seeds that occur over twice in the host are not chained, but show in rl:i.
SCREEN = ("-x", "sr", "-n1", "-m15", "-f", "2,2", "--q-occ-frac", "0", "--paf-no-hit")
NO_SEED = b"\t*\t*\t0\t0\t0\t0\t0\t0\trl:i:0\n"
# A few differences can spoil every seed of a short stretch, so the absence of seeds clears only long ones.
MIN_LONGER_MATE = 70
MIN_INSERT = 140
PROBE = 10  # bases that overlapping mates must share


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
    with TemporaryFile(dir=reads.parent) as suspects, TemporaryFile(dir=reads.parent) as host_numbers:
        if screen_index:
            suspects.writelines(map(as_fastq, screen(reads, screen_index, threads)))
            suspects.seek(0)
        bwa = bwa_mem(bwa_index, "-" if screen_index else reads, threads)
        host = 0
        with (
            output_of(bwa, ["samtools", "view", "-u", "--exclude-flags", "UNMAP", "-"], stdin=suspects) as bam,
            AlignmentFile(bam) as records,
        ):
            for number, _ in matched_fragments(records, min_size, min_identity):
                host_numbers.write(f"{number}\n".encode())
                host += 1
        host_numbers.seek(0)
        clean = write_fragments(_without(read_fragments(reads), host_numbers), output)
    log.info("Removed %d host fragments and kept %d", host, clean)
    write_json({"reads_host": host}, tally)


def screen(reads: Path, index: Path, threads: int) -> Iterator[Fragment]:
    """The fragments that could be the host's: all but long pairs that share no seed with it."""
    seen = suspects = 0
    with output_of(["minimap2", *SCREEN, "-t", threads, index, reads]) as paf:
        verdicts = groupby(paf, lambda line: line.partition(b"\t")[0].partition(b"/")[0])
        for fragment, (_, lines) in zip(read_fragments(reads), verdicts, strict=True):
            seen += 1
            if not _is_cleared(fragment, lines):
                suspects += 1
                yield fragment
    log.info("The screen sent %d of %d fragments on to BWA", suspects, seen)


def _is_cleared(fragment: Fragment, lines: Iterable[bytes]) -> bool:
    """A single read is never cleared, since nothing tells how much of it is adapter."""
    if len(fragment) == 1 or max(map(len, fragment)) < MIN_LONGER_MATE:
        return False
    return [line.endswith(NO_SEED) for line in lines] == [True, True] and not has_short_insert(fragment)


def has_short_insert(pair: Fragment) -> bool:
    """Whether the mates overlap within MIN_INSERT bases. Then they are one chance at a seed, and the rest is adapter.

    A probe that ends `depth` bases into the second mate, and starts `i` bases into the first, spans `i + depth`.
    """
    first, second = pair[0].sequence, pair[1].reverse_complement().sequence
    for depth in range(PROBE, min(len(second), MIN_INSERT) + 1, PROBE):
        start = len(second) - depth
        if second[start : start + PROBE] in first[: MIN_INSERT - depth + PROBE]:
            return True
    return False


def _without(fragments: Iterable[Fragment], numbers: IO[bytes]) -> Iterator[Fragment]:
    """Leave out the fragments whose `numbers` stand one to a line, in the same order."""
    number = numbers.readline().decode().strip()
    for fragment in fragments:
        if fragment[0].id.removesuffix("/1") == number:
            number = numbers.readline().decode().strip()
        else:
            yield fragment
    if number:
        raise RuntimeError(f"BWA reported fragment {number} out of order")
