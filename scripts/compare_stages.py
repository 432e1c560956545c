"""Test whether scores rise through the ordered stages."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.stages import compare_stages
from glassbiome.validation.bootstrap import Bootstrap
from glassbiome.validation.held_out import load_held_out

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    bootstrap = Bootstrap(Roster.read(snakemake.input.roster), **snakemake.params.bootstrap)
    compare_stages(load_held_out(snakemake.input.fits), bootstrap, snakemake.params.stages, **snakemake.output)
