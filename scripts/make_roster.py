"""List the samples with their outcome, cohort and subject, for every modelling step."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.tables.tsv import read_tsv

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    roster = Roster(read_tsv(snakemake.input.samples), snakemake.params.outcome, snakemake.params.external)
    roster.save(snakemake.output.roster)
