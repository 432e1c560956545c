"""Remove a sample's host reads."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.host.removal import remove_host

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    remove_host(
        Path(snakemake.input.reads),
        Path(snakemake.output.reads),
        Path(snakemake.output.tally),
        Path(snakemake.params.prefix),
        Path(snakemake.params.screen) if snakemake.params.screen else None,
        threads=snakemake.threads,
        **snakemake.params.settings,
    )
