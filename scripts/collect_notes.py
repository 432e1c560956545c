"""List what validation changed, skipped or found wanting."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.notes import note, noted, read_notes
from glassbiome.validation.held_out import load_held_out
from glassbiome.validation.notes import note_fits

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.table):
    for earlier in read_notes(snakemake.input.notes):
        note(earlier.note, profile=earlier.profile, analysis=earlier.analysis)
    note_fits(load_held_out(snakemake.input.fits))
