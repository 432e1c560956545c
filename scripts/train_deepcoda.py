"""Train, save and explain the final DeepCoDA model."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.models.deepcoda import DeepCoDALearner
from glassbiome.models.final import train_final_model

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    train_final_model(
        DeepCoDALearner(**snakemake.params.settings), snakemake.input, snakemake.params.about, snakemake.output
    )
