"""Measure held-out accuracy against the size of the panel."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.validation.analyses.panel_sizes import compare_panel_sizes
from glassbiome.validation.bootstrap import Bootstrap
from glassbiome.validation.study_files import StudyFiles

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    study = StudyFiles(snakemake.input, snakemake.params.modelled)
    bootstrap = Bootstrap(study.roster, **snakemake.params.bootstrap)
    compare_panel_sizes(study, snakemake.params.settings, bootstrap, snakemake.output.table)
