"""Turn a user's profile tables into one profile of the sheet's samples."""

from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.notes import noted
from glassbiome.tables.importing import import_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), noted(snakemake.output.notes, profile=snakemake.wildcards.profile):
    import_table(
        snakemake.input.tables,
        snakemake.params.samples,
        snakemake.output.profile,
        sheet_columns=snakemake.params.sheet_columns,
        **snakemake.params.settings,
    )
