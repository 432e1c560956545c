"""Align a sample to the gene catalogue, and count its fragments per set of genes."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.genes.catalog import map_catalog

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    map_catalog(
        Path(snakemake.input.reads),
        Path(snakemake.output.hits),
        Path(snakemake.params.prefix),
        threads=snakemake.threads,
        **snakemake.params.settings,
    )
