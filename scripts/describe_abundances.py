"""Describe each feature's abundance by cohort and class."""

from typing import TYPE_CHECKING

from glassbiome.data.packed import read_inputs
from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.tables.tsv import read_tsv
from glassbiome.validation.analyses.abundances import describe_abundances

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes, profile=snakemake.wildcards.profile):
    (profile,) = read_inputs(snakemake.input).profiles.values()
    roster, ranked = Roster.read(snakemake.input.roster), read_tsv(snakemake.input.associations)["feature"].unique()
    describe_abundances(profile, roster, snakemake.params.stages, list(ranked), snakemake.output.table)
