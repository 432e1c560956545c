"""Classify a sample with Centrifuge, and count its fragments per set of taxa."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.reads.taxa.centrifuge import classify

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    classify(
        Path(snakemake.input.reads),
        Path(snakemake.output.assignments),
        Path(snakemake.params.prefix),
        threads=snakemake.threads,
        **snakemake.params.settings,
    )
