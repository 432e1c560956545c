"""Draw and save the splits on which every model of a profile is judged."""

from typing import TYPE_CHECKING

from glassbiome.data.packed import PackedProfile
from glassbiome.logs import logged
from glassbiome.study.roster import Roster
from glassbiome.validation.planning import make_splits

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    roster = Roster.read(snakemake.input.samples, snakemake.params.external)
    profile = PackedProfile(snakemake.input.proportions, snakemake.input.about)
    make_splits(roster, profile, snakemake.params.plan, **snakemake.output)
