"""Build a Centrifuge index, or unpack a published one."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.taxa.centrifuge_index import index_centrifuge

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    index_centrifuge(list(map(Path, snakemake.input.sources)), Path(snakemake.params.prefix), snakemake.threads)
