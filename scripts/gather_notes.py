"""Gather the notes of the start-up check and of every step."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.notes import read_notes, write_notes

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_notes(read_notes(snakemake.input.notes, snakemake.params.at_start), snakemake.output.notes)
