"""Fit DeepCoDA's transformer on the final training samples."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.models.contrasts.final_parts import write_parts
from glassbiome.models.deepcoda import DeepCoDA
from glassbiome.models.final import FinalSet

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    final = FinalSet.read(snakemake.input, snakemake.params.external)
    write_parts(DeepCoDA(**snakemake.params.settings), final, **snakemake.output)
