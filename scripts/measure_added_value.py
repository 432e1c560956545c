"""Measure what each combination gains over its parts."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.validation.analyses.added_value import measure_added_value
from glassbiome.validation.bootstrap import Bootstrap
from glassbiome.validation.held_out import load_held_out
from glassbiome.validation.study_files import StudyFiles

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes):
    study = StudyFiles(snakemake.input, snakemake.params.modelled)
    combinations = {
        name: (study.inputs(name), study.splits(name)) for name in study.names if len(study.inputs(name).blocks) > 1
    }
    bootstrap = Bootstrap(study.roster, **snakemake.params.bootstrap)
    measure_added_value(load_held_out(snakemake.input.fits), combinations, bootstrap, snakemake.output.table)
