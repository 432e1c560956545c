"""Check whether depth, richness or a covariate could do as well as the models."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.validation.analyses.shortcuts import check_shortcuts
from glassbiome.validation.bootstrap import Bootstrap
from glassbiome.validation.held_out import load_held_out
from glassbiome.validation.study_files import StudyFiles

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes):
    study = StudyFiles(snakemake.input, snakemake.params.modelled)
    profiles = {name: (study.factors(name, snakemake.params.covariates), study.splits(name)) for name in study.names}
    bootstrap = Bootstrap(study.roster, **snakemake.params.bootstrap)
    check_shortcuts(load_held_out(snakemake.input.fits), profiles, bootstrap, snakemake.output.table)
