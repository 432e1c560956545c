"""Index the host's genome for the minimap2 screen."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.references.indexes import index_screen

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    fasta, screen = Path(snakemake.input.fasta[0]), Path(snakemake.output.screen)
    index_screen(fasta, screen, snakemake.threads, snakemake.resources.mem_mb)
