"""Test each feature on its own against the label."""

from typing import TYPE_CHECKING

from glassbiome.data.packed import PackedProfile
from glassbiome.logs import logged
from glassbiome.study.roster import Roster
from glassbiome.validation.associations import associate_features

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    roster = Roster.read(snakemake.input.samples, snakemake.params.external)
    profile = PackedProfile(snakemake.input.proportions, snakemake.input.about)
    associate_features(profile, roster, snakemake.output.table)
