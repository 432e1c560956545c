"""Draw and save the splits on which every model of a profile is judged."""

from typing import TYPE_CHECKING

from glassbiome.data.packed import read_inputs
from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.validation.planning import make_splits

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes, profile=snakemake.wildcards.profile):
    roster, inputs = Roster.read(snakemake.input.roster), read_inputs(snakemake.input)
    make_splits(roster, inputs, snakemake.params.plan, snakemake.output.index, snakemake.output.members)
