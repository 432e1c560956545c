"""Record the run's config, seed, software versions and input checksums."""

from typing import TYPE_CHECKING

from glassbiome.launcher.record import record_run, refuse_changed_files
from glassbiome.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    params = snakemake.params
    refuse_changed_files(params.at_start)
    record_run(snakemake.output.record, params.config, params.versions, params.software, dict(snakemake.input.items()))
