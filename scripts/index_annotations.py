"""Join the catalogue's genes to their annotations."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.genes.gene_map import build_gene_map
from glassbiome.reads.sequences.fasta import sequence_lengths

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    genes = sequence_lengths(Path(snakemake.input.catalog))
    build_gene_map(genes, snakemake.input.catalog, Path(snakemake.input.annotations), Path(snakemake.params.prefix))
