"""List the samples for every modelling step, with those that look like repeats as one subject."""

from typing import TYPE_CHECKING

from glassbiome.data.packed import read_inputs, read_kinds
from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.tables.tsv import read_tsv
from glassbiome.validation.subjects import group_repeats

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes):
    params, profiles = snakemake.params, read_inputs(snakemake.input).profiles
    roster = Roster(read_tsv(snakemake.input.samples), params.outcome, params.external)
    roster = group_repeats(roster, profiles, read_kinds(snakemake.input), params.join, snakemake.output.pairs)
    roster.save(snakemake.output.roster)
