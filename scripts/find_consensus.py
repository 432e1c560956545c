"""Find the signature on which the leave-one-cohort-out fits agree."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.consensus import find_consensus
from glassbiome.validation.held_out import load_held_out

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    associations = dict(zip(snakemake.params.profiles, snakemake.input.associations, strict=True))
    outcome = Roster.read(snakemake.input.roster).outcome
    find_consensus(load_held_out(snakemake.input.fits), outcome, associations, snakemake.output.table)
