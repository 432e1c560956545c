"""Sketch genomes into a sylph database."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.taxa.sylph import sketch_genomes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    index = snakemake.params.shared
    index.make_in_turn(lambda: sketch_genomes(index.source_paths, Path(index.prefix)))
