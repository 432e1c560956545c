"""Test each feature on its own against the outcome."""

from typing import TYPE_CHECKING

from glassbiome.data.clinical import Clinical
from glassbiome.data.packed import read_columns, read_inputs
from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.associations import associate_features

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    (profile,) = read_inputs(snakemake.input).profiles.values()
    covariates = Clinical.of(read_columns(snakemake.input.columns)[snakemake.params.covariates])
    associate_features(profile, Roster.read(snakemake.input.roster), covariates, snakemake.output.table)
