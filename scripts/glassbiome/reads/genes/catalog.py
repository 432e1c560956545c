"""Matching a sample to the gene catalogue, with the seed index or with an outside aligner."""

import logging
from pathlib import Path

import numpy as np

from glassbiome.reads.genes.hits import GeneHits, catalog_fingerprint
from glassbiome.reads.genes.seeded import match_genes
from glassbiome.reads.kernels.threads import map_in_order
from glassbiome.reads.seeds.index import open_index
from glassbiome.reads.seeds.search import MatchRule
from glassbiome.reads.sequences.fragments import read_fragments

log = logging.getLogger(__name__)


def map_catalog(
    reads: Path, output: Path, index: Path, aligner: str, min_size: int, min_identity: float, threads: int
) -> None:
    """Store how many fragments match each set of genes, from which every counting rule works."""
    if aligner == "seeds":
        seeds, rule = open_index(index), MatchRule.of(min_size, min_identity)
        catalog = catalog_fingerprint(np.diff(seeds.starts))
        batches = map_in_order(
            lambda fragments: match_genes(seeds, fragments, rule, catalog), read_fragments(reads), threads
        )
        hits = GeneHits.merge(batches, catalog)
    else:
        from glassbiome.reads.genes.aligned import align_to_genes

        hits = align_to_genes(reads, index, aligner, min_size, min_identity, threads)
    log.info("%d fragments hit %d distinct sets of genes", hits.fragments.sum(), len(hits.fragments))
    hits.save(output)
