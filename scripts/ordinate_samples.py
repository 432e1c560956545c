"""Place the samples by their profiles, and measure what cohort and outcome each explain."""

from typing import TYPE_CHECKING

from glassbiome.data.packed import read_inputs
from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.ordination import ordinate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    ordinate(read_inputs(snakemake.input).profiles, Roster.read(snakemake.input.roster), **snakemake.output)
