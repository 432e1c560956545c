"""Measure how much each signature changes with the samples."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.stability import measure_stability
from glassbiome.validation.bootstrap import Bootstrap
from glassbiome.validation.held_out import load_held_out

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    bootstrap = Bootstrap(Roster.read(snakemake.input.roster), **snakemake.params.bootstrap)
    measure_stability(load_held_out(snakemake.input.fits), bootstrap, **snakemake.output)
