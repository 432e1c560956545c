"""Find a sample's genomes and their abundances with sylph."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.taxa.sylph import profile_sample

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    reads, database = Path(snakemake.input.reads), Path(snakemake.params.prefix)
    profile_sample(reads, Path(snakemake.output.genomes), database, snakemake.threads)
