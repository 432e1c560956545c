"""Stop if a feature of an imported table is a column of the sheet under another name."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.logs import logged
from glassbiome.tables.sheet_copies import refuse_sheet_copies

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    refuse_sheet_copies(snakemake.input.profile, snakemake.input.sheets, snakemake.params.keep)
    Path(snakemake.output.passed).touch()
