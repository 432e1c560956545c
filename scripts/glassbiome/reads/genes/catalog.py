"""Alignment of a sample to the gene catalogue. The SAM stream never touches the disk."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pysam import AlignmentFile

from glassbiome.errors import UserError
from glassbiome.reads.alignments import bwa_mem, matched_fragments
from glassbiome.reads.genes.hits import GeneHits, catalog_fingerprint
from glassbiome.reads.programs import Command, output_of

log = logging.getLogger(__name__)

# The short-read preset wants two seeds, and so misses reads that bwa finds at a few percent divergence.
MINIMAP2 = ("-x", "sr", "-n1", "-m20", "-a", "-Q", "--sam-hit-only")


@contextmanager
def aligned(reads: Path, index: Path, aligner: str, threads: int) -> Iterator[AlignmentFile]:
    """The aligner's records for `reads`, under a header that lists every gene."""
    minimap2: Command = ["minimap2", *MINIMAP2, "-t", threads, index, reads]
    with (
        output_of(bwa_mem(index, reads, threads, "-a") if aligner == "bwa" else minimap2) as sam,
        AlignmentFile(sam, check_sq=False) as records,
    ):
        if not records.nreferences:
            raise UserError(f"{index} is empty or in several parts. Give the catalogue's FASTA file instead.")
        yield records


def map_catalog(
    reads: Path, output: Path, index: Path, aligner: str, min_size: int, min_identity: float, threads: int
) -> None:
    """Store how many fragments match each set of genes, from which every counting rule works."""
    with aligned(reads, index, aligner, threads) as records:
        fingerprint = catalog_fingerprint(records.lengths)
        hits = GeneHits.tally((genes for _, genes in matched_fragments(records, min_size, min_identity)), fingerprint)
    log.info("%d fragments hit %d distinct sets of genes", hits.fragments.sum(), len(hits.fragments))
    hits.save(output)
