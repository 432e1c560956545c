"""Take a combination's clinical columns from the sheet, and refuse any that gives the outcome away."""

from typing import TYPE_CHECKING

from glassbiome.data.giveaways import select_columns
from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.tables.tsv import read_tsv

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes, profile=snakemake.wildcards.profile):
    roster = Roster(read_tsv(snakemake.input.samples), snakemake.params.outcome, snakemake.params.external)
    select_columns(snakemake.input.columns, snakemake.params.columns, roster, snakemake.output.clinical)
