"""The genes that each fragment matches, by BWA or minimap2. The SAM stream never touches the disk."""

from collections.abc import Iterator
from pathlib import Path

from pysam import AlignmentFile

from glassbiome.errors import UserError
from glassbiome.reads.alignments import bwa_mem, matched_references
from glassbiome.reads.genes.hits import GeneHits, catalog_fingerprint
from glassbiome.reads.programs import Command, check_accounted, output_of
from glassbiome.reads.sequences.fragments import read_fragments

# The short-read preset wants two seeds, and so misses reads that bwa finds at a few percent divergence.
MINIMAP2 = ("-x", "sr", "-n1", "-m20", "-a", "-Q")
EVERY_GENE = ("--secondary=yes", "-N", "500", "-p", "0.1")  # the preset reports only a read's best


def align_to_genes(
    reads: Path, index: Path, aligner: str, min_size: int, min_identity: float, threads: int
) -> GeneHits:
    minimap2: Command = ["minimap2", *MINIMAP2, *EVERY_GENE, "-t", threads, index, reads]
    reported = 0

    def gene_sets(records: AlignmentFile) -> Iterator[set[int]]:
        nonlocal reported
        for genes in matched_references(records, min_size, min_identity):
            reported += 1
            if genes:
                yield genes

    with (
        output_of(bwa_mem(index, reads, threads, "-a") if aligner == "bwa" else minimap2) as sam,
        AlignmentFile(sam, check_sq=False) as records,
    ):
        if not records.nreferences:
            raise UserError(f"{index} is empty or in several parts. Give the catalogue's FASTA file instead.")
        hits = GeneHits.tally(gene_sets(records), catalog_fingerprint(records.lengths))
    check_accounted(aligner, reported, sum(fragments.total() for fragments in read_fragments(reads)))
    return hits
