"""Give the study's answer, and the figures that it rests on."""

from typing import TYPE_CHECKING

from glassbiome.data.roster import Roster
from glassbiome.logs import logged
from glassbiome.validation.summary import write_summary

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_summary(
        Roster.read(snakemake.input.roster), snakemake.params.primary, snakemake.input, snakemake.output.summary
    )
