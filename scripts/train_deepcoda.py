"""Train, save and explain the final DeepCoDA model."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.models.contrasts.final_parts import train_on_parts
from glassbiome.models.deepcoda import DeepCoDA
from glassbiome.models.final import FinalSet, publish

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    estimator = DeepCoDA(**snakemake.params.settings)
    final = FinalSet.read(snakemake.input, snakemake.params.external)
    fit = train_on_parts(estimator, final, snakemake.input.limits, snakemake.input.table)
    publish(estimator, fit, final, snakemake.params.about, snakemake.input.references, snakemake.output.model)
