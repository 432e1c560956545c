"""In a paired design, set each model's skill within a person beside its skill across people."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.within_person import compare_within_people
from glassbiome.validation.bootstrap import Bootstrap
from glassbiome.validation.held_out import load_held_out

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    bootstrap = Bootstrap(Roster.read(snakemake.input.roster), **snakemake.params.bootstrap)
    compare_within_people(load_held_out(snakemake.input.fits), bootstrap, snakemake.output.table)
