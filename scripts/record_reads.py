"""List the checksum of each raw FASTQ file, as it was when it was trimmed."""

from pathlib import Path
from typing import TYPE_CHECKING

from glassbiome.launcher.record import record_reads
from glassbiome.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    record_reads(snakemake.params.files, snakemake.input.tallies, Path(snakemake.output.checksums))
