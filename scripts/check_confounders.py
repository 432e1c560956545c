"""Check whether any column of the sheet, or read depth, explains a model's skill."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.validation.analyses.confounders import check_confounders
from glassbiome.validation.bootstrap import Bootstrap
from glassbiome.validation.held_out import load_held_out
from glassbiome.validation.study_files import StudyFiles

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes):
    study = StudyFiles(snakemake.input, snakemake.params.modelled)
    # Richness is a feature of the microbiome itself, so it is no confounder.
    factors = {
        name: study.factors(name, study.columns.columns).drop(columns="richness", errors="ignore")
        for name in study.names
    }
    bootstrap = Bootstrap(study.roster, **snakemake.params.bootstrap)
    check_confounders(
        load_held_out(snakemake.input.fits), factors, snakemake.params.declared, bootstrap, snakemake.output.table
    )
