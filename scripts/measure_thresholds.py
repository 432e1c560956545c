"""Measure what each model's thresholds give in samples that had no part in setting them."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.thresholds import measure_thresholds
from glassbiome.validation.held_out import load_held_out

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    measure_thresholds(load_held_out(snakemake.input.fits), Roster.read(snakemake.input.roster), snakemake.output.table)
