"""List samples of different subjects that look like one specimen."""

from typing import TYPE_CHECKING

from glassbiome.data.packed import read_inputs
from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.analyses.duplicates import find_duplicates

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    find_duplicates(Roster.read(snakemake.input.roster), read_inputs(snakemake.input).profiles, snakemake.output.table)
