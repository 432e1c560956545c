"""Fit and score a baseline on a share of the splits."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.models.baselines import ForestLearner, LassoLearner
from glassbiome.validation.jobs import run_job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    learner = ForestLearner if snakemake.wildcards.model == "forest" else LassoLearner
    run_job(learner(**snakemake.params.settings), snakemake.params.job, snakemake.input, snakemake.output.fits)
